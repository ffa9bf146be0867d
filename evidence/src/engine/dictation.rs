//! Calls in which the agent takes things down or hands them over: names and messages, the summary that is
//! read back, and the acknowledgement of a message. Each question counts once it has been played whole.

use std::ops::Range;

use super::Engine;
use super::answer::{agreed_yes, clean_yes, only_answers, says_no};
use super::asking::ends_with;
use super::confirmation::Standing;
use super::memory::letters;
use super::record::Relation;
use super::slot::{Claim, Offer, Slot};
use super::state::Reason;
use super::turn::{Said, Term, Turn, cross};
use crate::contract::Contract;
use crate::lang::Prompt;
use crate::lang::names::name_in;
use crate::speech::{Marks, Sense};
use crate::text::{Folded, Lexicon, sentences};
use crate::value::{Kind, Value};

/// A message that is this many bytes long takes no more.
const LONGEST_TEXT: usize = 2000;

/// What people call the parts of a summary.
static PARTS: Lexicon<Kind> = Lexicon::new(&[
    ("name|名前|なまえ", Kind::Name),
    ("message|伝言|用件|内容|メッセージ", Kind::Text),
    ("date|day|日にち|日付", Kind::Date),
    ("time|時間|時刻", Kind::Time),
    ("number of (people|guests)|people|party|人数", Kind::Count),
    ("phone|number|番号", Kind::Phone),
    ("price|値段|金額", Kind::Price),
    ("quantity|数量", Kind::Quantity),
]);

type Items = Vec<(usize, Value)>;

/// What the caller last put to the callee.
#[derive(Clone, Debug)]
pub(super) enum Put {
    /// The question for a name or a text.
    Field(usize),
    /// The callee has answered that for a text, and may go on.
    More(usize),
    Summary(Items),
    WhichPart,
    /// Whether our message was heard.
    Received,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Dictation {
    /// The letters of each sentence of our message that the callee has yet to hear.
    unsaid: Vec<String>,
    /// The summary that the callee last agreed to.
    agreed: Items,
    /// One that they said was wrong, without saying where.
    faulted: Option<Items>,
}

impl Dictation {
    pub fn new(contract: &Contract) -> Self {
        let unsaid = contract.message().into_iter().map(|sentence| letters(Folded::new(sentence).as_str()));
        Self { unsaid: unsaid.collect(), ..Self::default() }
    }
}

impl Engine {
    /// The sentences that read back what the callee has dictated, and ask whether it is right. There are none
    /// once the callee has agreed to it as it stands.
    pub fn summary(&self) -> Vec<String> {
        let (items, language) = (self.items(), self.contract.language);
        let lapsed = self.slots[self.confirmed].wanted && self.has_all() && self.confirmation().is_err();
        if items.is_empty() || (items == self.dictation.agreed && !lapsed) {
            return Vec::new();
        }
        if self.dictation.faulted.as_ref() == Some(&items) {
            return vec![Prompt::WhichPart.spoken(language)];
        }
        // A number that has had a read-back of its own needs no second one.
        let is_checked = |(slot, _): &&(usize, Value)| self.slots[*slot].is_code() && self.slots[*slot].doubt.confirmed;
        let only_checked = items.iter().all(|item| is_checked(&item));
        let prompts = items.iter().filter(|item| only_checked || !is_checked(item)).map(|(slot, value)| Prompt::Item {
            field: &self.slots[*slot].name,
            kind: self.slots[*slot].kind,
            value,
        });
        let texts: Vec<String> = prompts.chain([Prompt::AllRight]).map(|prompt| prompt.spoken(language)).collect();
        texts.iter().flat_map(|text| sentences(text)).map(str::to_owned).collect()
    }

    /// Whether `slot` is for the callee to fill, and for the summary to read back.
    fn is_taken_down(&self, slot: &Slot) -> bool {
        let name = slot.name.as_str();
        let needed =
            self.contract.required().any(|field| field == name) || self.contract.constraints.contains_key(name);
        needed && slot.kind != Kind::Confirmed && (slot.kind.is_dictated() || self.contract.errand().takes_down())
    }

    /// The values that the callee has given and the contract allows, in the contract's order.
    fn items(&self) -> Items {
        let item = |index: usize| {
            let value = match self.value(index) {
                Ok(value) => value,
                Err(Reason::Offered(mut values)) if values.len() == 1 => values.remove(0),
                Err(Reason::Proposed(value)) if !self.slots[index].offers.is_empty() => value,
                Err(_) => return None,
            };
            self.contract.allows(&self.slots[index].name, &value).then_some((index, value))
        };
        let mut items: Items =
            (0..self.slots.len()).filter(|&slot| self.is_taken_down(&self.slots[slot])).filter_map(item).collect();
        items
            .sort_by_key(|(slot, _)| self.contract.require.get_index_of(&self.slots[*slot].name).unwrap_or(usize::MAX));
        items
    }

    /// Whether a receptionist has a value for every required field.
    fn has_all(&self) -> bool {
        let items = self.items();
        let has = |name: &str| name == "confirmed" || items.iter().any(|(slot, _)| self.slots[*slot].name == name);
        self.contract.errand().takes_down() && self.contract.required().all(has)
    }

    /// Whether the job is only to have our message heard.
    fn only_delivers(&self) -> bool {
        !self.contract.message().is_empty() && self.contract.required().all(|field| field == "confirmed")
    }

    /// The question for a slot that only a summary or an acknowledgement settles.
    pub(super) fn dictation_question(&self, index: usize) -> Option<String> {
        let slot = &self.slots[index];
        let summed_up = match slot.kind {
            Kind::Confirmed if self.only_delivers() => return Some(Prompt::Received.spoken(self.contract.language)),
            Kind::Confirmed => self.has_all(),
            kind => kind.is_dictated() && !slot.offers.is_empty(),
        };
        summed_up.then(|| self.summary().join(" ")).filter(|summary| !summary.is_empty())
    }

    /// Which of these questions the caller's `turn` ends with. It is then about nothing else.
    pub(super) fn hear_put(&mut self, turn: &mut Turn) -> Option<Put> {
        if !self.dictation.unsaid.is_empty() {
            let said = letters(turn.folded.as_str());
            self.dictation.unsaid.retain(|sentence| !said.contains(sentence));
        }
        let asks = |prompt: Prompt| ends_with(turn, &prompt.spoken(self.contract.language)).is_some();
        let asks_for = |slot: &Slot| {
            slot.kind.is_dictated() && asks(Prompt::Value { field: &slot.name, kind: slot.kind, choices: &[] })
        };
        let put = if let Some(slot) = self.slots.iter().position(asks_for) {
            Put::Field(slot)
        } else if self.only_delivers() && self.dictation.unsaid.is_empty() && asks(Prompt::Received) {
            Put::Received
        } else if self.dictation.faulted.is_some() && asks(Prompt::WhichPart) {
            Put::WhichPart
        } else {
            self.slots.iter().find(|slot| self.is_taken_down(slot))?;
            ends_with(turn, &self.summary().join(" "))?;
            Put::Summary(self.items())
        };
        turn.drop_terms(|_| true);
        turn.spend(|_| true);
        Some(put)
    }

    /// Takes from the callee's `turn` whatever answers the question that was put.
    pub(super) fn hear_dictation<'a>(&mut self, turn: &mut Turn<'a>, second: Option<&mut Turn<'a>>) {
        let put = self.floor.put.take();
        if let Some(Put::Field(slot) | Put::More(slot)) = put
            && self.slots[slot].kind == Kind::Text
        {
            return self.take_text(turn, second, slot, matches!(put, Some(Put::More(_))));
        }
        let renamed = self.take_name(turn, if let Some(Put::Field(slot)) = put { Some(slot) } else { None });
        match put {
            Some(Put::Summary(items)) => self.hear_verdict_on(items, turn, second.as_deref(), renamed),
            Some(Put::WhichPart) => {
                self.dictation.faulted = None;
                self.forget_named_parts(turn, renamed);
            }
            Some(Put::Received) => {
                let thanks =
                    turn.find(|said| matches!(said.sense, Sense::Thanks | Sense::Promise)).filter(|_| is_content(turn));
                let yes = clean_yes(turn).or(thanks.map(|said| said.frame.range.clone()));
                let other = second.as_deref().and_then(clean_yes);
                if let Some(yes) = agreed_yes(turn, second.as_deref(), yes, other) {
                    self.confirm(turn, yes, &[]);
                    turn.spend(|_| true);
                    turn.unclear = false;
                }
            }
            _ => {}
        }
    }

    /// The whole of `turn` is the text, and only a number to call back is read from it besides.
    fn take_text<'a>(&mut self, turn: &mut Turn<'a>, second: Option<&mut Turn<'a>>, slot: usize, more: bool) {
        use Sense::*;
        let is_empty = |said: &Said| {
            let manners = matches!(
                said.sense,
                No | Apology | Thanks | Courtesy | Wait | Repeat | Greeting | Goodbye | Okay | Yes
            );
            manners && !said.strange && said.terms.is_empty()
        };
        if turn.clauses.iter().all(is_empty) {
            return;
        }
        let earlier = self.slots[slot].offers.last().and_then(|offer| offer.claim.value()).filter(|_| more);
        let earlier = earlier.map(Value::to_string).unwrap_or_default();
        if earlier.len() < LONGEST_TEXT {
            let text = format!("{earlier} {}", turn.utterance.text.trim());
            self.take_down(turn, slot, text.trim(), 0..turn.folded.as_str().len());
        }
        self.floor.put = Some(Put::More(slot));
        for turn in [Some(turn), second].into_iter().flatten() {
            turn.drop_terms(|term| self.slots[term.slot].kind != Kind::Phone);
            turn.spend(|said| said.terms.is_empty());
            turn.clauses.iter_mut().filter(|said| !said.spent).for_each(|said| said.sense = State);
        }
    }

    /// Takes the name that was `asked` for, or one that the callee announces. Returns whether it is a new one.
    fn take_name(&mut self, turn: &mut Turn, asked: Option<usize>) -> bool {
        let Some(slot) = asked.or_else(|| self.slots.iter().position(|slot| slot.kind == Kind::Name)) else {
            return false;
        };
        let Some(range) = name_in(turn.folded.as_str(), asked.is_some()) else { return false };
        let around = |said: &Said| cross(&said.frame.range, &range);
        let is_other_talk = |said: &Said| {
            let stalls = matches!(said.sense, Sense::Wait | Sense::Check | Sense::Repeat | Sense::Goodbye | Sense::No);
            around(said) && (stalls || said.has(Marks::OPEN_QUESTION))
        };
        if turn.find(is_other_talk).is_some() {
            return false;
        }
        let name = turn.folded.quote(range.clone());
        turn.drop_terms(|term| cross(&term.range, &range));
        turn.spend(|said| around(said) && said.terms.is_empty());
        let is_new =
            !self.slots[slot].claims().any(|claim| claim.value().is_some_and(|known| known.to_string() == name));
        if is_new {
            self.take_down(turn, slot, name, range);
        }
        is_new
    }

    /// Words are only ever offered: a yes to the summary settles them, however unsure the recogniser was.
    fn take_down(&mut self, turn: &Turn, index: usize, words: &str, range: Range<usize>) {
        let claim =
            Claim { unclear: false, ..self.claim(turn, &Term::new(index, vec![Value::Text(words.into())], range)) };
        let slot = &mut self.slots[index];
        (slot.agreed, slot.proposal) = (None, None);
        slot.offers = vec![Offer { claim, rival: false, read_back: false, repeated: false }];
    }

    /// A clean yes settles the `items` of a summary. Anything else unsettles them.
    fn hear_verdict_on(&mut self, items: Items, turn: &mut Turn, second: Option<&Turn>, renamed: bool) {
        let is_change = |term: &Term| {
            items.iter().any(|(slot, value)| *slot == term.slot && !term.readings.iter().any(|v| v.agrees(value)))
        };
        let changes = renamed || turn.stated().chain(second.into_iter().flat_map(Turn::stated)).any(is_change);
        let yes = agreed_yes(turn, second, clean_yes(turn), second.and_then(clean_yes)).filter(|_| !changes);
        let slots: Vec<usize> = items.iter().map(|(slot, _)| *slot).collect();
        if let Some(yes) = yes {
            for &index in &slots {
                let Some(claim) = self.slots[index].claims().next().cloned() else { continue };
                let by = self.note(turn, index, None, yes.clone(), false);
                let slot = &mut self.slots[index];
                slot.agree(claim, Some((by, Relation::ConfirmedBy)), &mut self.record);
                slot.doubt.confirmed = true;
            }
            if self.slots[self.confirmed].wanted && self.has_all() {
                self.confirm(turn, yes, &slots);
            }
            (self.dictation.agreed, turn.unclear) = (items, false);
        } else if says_no(turn) {
            for slot in slots.iter().filter(|_| !changes) {
                let slot = &mut self.slots[*slot];
                let claim = slot.agreed.take();
                slot.offers.extend(claim.map(|claim| Offer { claim, rival: false, read_back: false, repeated: false }));
            }
            self.withdraw(Standing::NotStated);
            (self.dictation.faulted, self.dictation.agreed) = (Some(items), Vec::new());
            self.forget_named_parts(turn, renamed);
        }
        let text = turn.folded.as_str();
        turn.spend(|said| only_answers(said, text));
    }

    /// Empties each field that `turn` names without giving its value, so that it is asked for again.
    fn forget_named_parts(&mut self, turn: &mut Turn, renamed: bool) {
        let given: Vec<Kind> =
            turn.stated().map(|term| self.slots[term.slot].kind).chain(renamed.then_some(Kind::Name)).collect();
        for (kind, at) in PARTS.find_all(turn.folded.as_str()).filter(|(kind, _)| !given.contains(kind)) {
            turn.spend(|said| cross(&said.frame.range, &at) && said.terms.is_empty());
            for slot in self.slots.iter_mut().filter(|slot| slot.kind == kind) {
                *slot = Slot::new(&slot.name, kind, slot.wanted);
            }
        }
    }
}

/// Whether `turn` neither asks, objects nor puts off.
fn is_content(turn: &Turn) -> bool {
    use Sense::*;
    let objects = |said: &Said| {
        let stalls = matches!(said.sense, Refuse | Decline | Wait | Repeat | Machine | Apology | Hedge);
        stalls || said.is_question() || said.has(Marks::NEGATIVE | Marks::OTHER)
    };
    !says_no(turn) && turn.find(objects).is_none()
}
