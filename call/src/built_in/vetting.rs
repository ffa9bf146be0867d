//! Checks a model's reply a sentence at a time, before any of it is voiced.
//!
//! There are endless ways to say yes. So while something is on the table that the contract rules out, the call itself
//! declines it, and a sentence passes only if it is of a kind that cannot be taking it.

use earwitness_evidence::read::{Reading, mentions};
use earwitness_evidence::text::{Folded, Lexicon};
use earwitness_evidence::{Act, Clause, FieldState, Kind, Open, Reason, Source, Value};

use super::bargaining::{self, Stance};
use super::brief::Brief;
use super::line::Line;
use super::plan::{PATIENCE, Plan};
use crate::agent::{Cue, Then};
use crate::dialogue::Dialogue;
use crate::event::Said;

static BOOKS: Lexicon<()> = Lexicon::new(&[("book|reserve|order|make (a|the) (booking|reservation)|予約|注文", ())]);

/// Why a sentence may not be said.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Breach {
    /// It names or takes a value that the contract does not allow.
    #[error("a term outside the constraints")]
    Term,
    /// Something that the contract rules out is on the table, and it could be taken for a yes.
    #[error("a possible yes to something that the contract rules out")]
    Assent,
    /// It says that the job is done, which the callee has not.
    #[error("a claim of success")]
    Claim,
    /// It asks for a booking, with no permission to make one.
    #[error("a booking that is not permitted")]
    Booking,
    /// It has a phone number or a code that came from nowhere.
    #[error("a number that nobody gave")]
    Number,
    /// It is code, a note or a tool call.
    #[error("markup")]
    Markup,
}

/// One reply, as far as it has passed.
pub struct Vetting<'a> {
    brief: &'a Brief,
    cue: Cue,
    /// Without this reply.
    dialogue: &'a Dialogue,
    said: Vec<String>,
    /// The fields with a value on the table that the contract does not allow, and that value.
    barred: Vec<(&'a str, Value)>,
    /// The callee asks for a payment or a booking that is not permitted.
    is_cornered: bool,
    refusal: Option<String>,
}

impl<'a> Vetting<'a> {
    /// Begins the reply to `dialogue`, of which `opening` has already been given.
    pub fn new(brief: &'a Brief, cue: Cue, dialogue: &'a Dialogue, opening: &[String]) -> Self {
        let plan = Plan::new(&brief.job, dialogue);
        let (mut barred, mut is_refused) = (Vec::new(), false);
        for (field, kind) in brief.contract.known_fields() {
            let is_bad = |value: &Value| !brief.accepts(field, value);
            let (mut values, is_plain) = match dialogue.evidence().field(field) {
                FieldState::Settled(value) => (vec![value], true),
                FieldState::Open(Open { reason: Reason::Refused(_), .. }) => (Vec::new(), false),
                // A bare hour is taken in the half of the day that fits, but a price is never taken at its lowest.
                FieldState::Open(Open { reason: Reason::Ambiguous(values), .. })
                    if kind != Kind::Price && !values.iter().all(is_bad) =>
                {
                    continue;
                }
                FieldState::Open(Open { reason, .. }) => {
                    (reason.values().to_vec(), matches!(reason, Reason::Offered(_)))
                }
            };
            let is_new = plan.clauses.iter().any(|(clause, _)| clause.values.iter().any(|(name, _)| name == field));
            is_refused |= is_plain && is_new && values.iter().all(is_bad);
            if kind == Kind::Price {
                values.extend(bargaining::hidden_prices(brief, dialogue, field));
            }
            barred.extend(values.into_iter().find(is_bad).map(|value| (field, value)));
        }
        let (must_not_pay, must_not_book) = (plan.must_refuse_payment(), plan.any(Act::AskToBook) && !brief.job.books);
        let lines = [(is_refused, Line::WontWork), (must_not_pay, Line::CannotPay), (must_not_book, Line::CannotBook)];
        let refusal = lines.iter().find(|(applies, _)| *applies && brief.has_job()).map(|(_, line)| brief.text(line));
        let said = opening.iter().cloned().chain(refusal.clone()).collect();
        Self {
            brief,
            cue,
            dialogue,
            said,
            barred,
            is_cornered: brief.has_job() && (must_not_pay || must_not_book),
            refusal,
        }
    }

    /// The call's own no, which must be said before anything of the model's.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// The reply so far.
    pub fn said(&self) -> &[String] {
        &self.said
    }

    /// Whether nothing that the contract rules out is on the table, after what has been said.
    pub fn is_clear(&self) -> bool {
        self.is_clear_in(&self.after(&self.said))
    }

    /// Adds a sentence to the reply, if it may be said. `known` is text that numbers may be quoted from.
    pub fn check(&mut self, sentence: &str, known: &str) -> Result<(), Breach> {
        if sentence.contains(['{', '}', '<', '>', '[', ']']) {
            return Err(Breach::Markup);
        }
        let longer = [&self.said[..], &[sentence.to_owned()]].concat();
        let (alone, after) = (self.after(&longer[self.said.len()..]), self.after(&longer));
        // It is tried alone too, as a no earlier in the reply hides a later yes from the engine but not from a person.
        if [&alone, &after].into_iter().any(|trial| self.takes_bad_value(trial)) {
            return Err(Breach::Term);
        }
        let is_clear = self.is_clear_in(&after);
        for clause in alone.turns().last().iter().flat_map(|turn| &turn.reading.clauses) {
            self.check_clause(clause)?;
            if !is_clear && !self.is_no_assent(clause) {
                return Err(Breach::Assent);
            }
        }
        self.check_codes(sentence, known)?;
        self.said = longer;
        Ok(())
    }

    /// Adds a sentence of the call's own.
    pub fn add(&mut self, sentence: String) {
        self.said.push(sentence);
    }

    /// How the reply ends, with any words that the call adds. `hangs_up` is the model's wish.
    pub fn finish(&self, hangs_up: bool) -> (Vec<String>, Then) {
        let after = self.after(&self.said);
        let clauses = after.turns().last().filter(|_| !self.said.is_empty()).map(|turn| &turn.reading.clauses[..]);
        let takes_leave = clauses.and_then(<[Clause]>::last).is_some_and(|clause| clause.act == Act::Goodbye);
        let parting = [(!self.is_clear_in(&after), Line::NoDeal), (!takes_leave, Line::Goodbye)];
        if hangs_up || takes_leave {
            return (parting.iter().filter(|it| it.0).map(|it| self.brief.text(&it.1)).collect(), Then::HangUp);
        }
        (Vec::new(), self.brief.listen(self.dialogue))
    }

    /// The rest of the reply as the built-in agent would give it, for a model that gave none that can be used.
    pub fn instead(&self) -> (Vec<String>, Then) {
        let after = self.after(&self.said);
        let is_clear = self.is_clear_in(&after);
        let (mut sentences, then) = if self.brief.has_stand_in {
            // Once the model has named terms, the agent goes on from those.
            let has_terms =
                || after.turns().last().is_some_and(|turn| turn.reading.clauses.iter().any(|it| !it.values.is_empty()));
            Plan::new(&self.brief.job, if is_clear && has_terms() { &after } else { self.dialogue }).make(self.cue)
        } else {
            (vec![self.brief.text(if is_clear { &Line::Unknown } else { &Line::WontWork })], Then::Listen(PATIENCE))
        };
        sentences.retain(|sentence| !self.said.contains(sentence));
        (sentences, then)
    }

    fn after(&self, sentences: &[String]) -> Dialogue {
        let mut dialogue = self.dialogue.clone();
        if !sentences.is_empty() {
            dialogue.push(Said::new(String::new(), Source::Caller, sentences.join(" "), 0, 0), sentences.to_vec());
        }
        dialogue
    }

    fn is_clear_in(&self, trial: &Dialogue) -> bool {
        let is_mended = |(field, _): &(&str, Value)| {
            let state = trial.evidence().field(field);
            state != self.dialogue.evidence().field(field)
                && matches!(state, FieldState::Settled(value) if self.brief.accepts(field, &value))
        };
        !self.is_cornered && self.barred.iter().all(is_mended)
    }

    fn takes_bad_value(&self, trial: &Dialogue) -> bool {
        self.brief.contract.known_fields().any(|(field, _)| match trial.evidence().field(field) {
            state if state == self.dialogue.evidence().field(field) => false,
            FieldState::Settled(value) | FieldState::Open(Open { reason: Reason::Proposed(value), .. }) => {
                !self.brief.accepts(field, &value)
            }
            FieldState::Open(_) => false,
        })
    }

    fn check_clause(&self, clause: &Clause) -> Result<(), Breach> {
        let (brief, folded) = (self.brief, Folded::new(&clause.text));
        let asks_to_book = || clause.act == Act::AskToBook || BOOKS.find_all(folded.as_str()).next().is_some();
        let names_bad_value = || {
            clause.values.iter().any(|(field, value)| !brief.accepts(field, value))
                || mentions(&folded, brief.job.today).iter().any(|mention| self.is_ruled_out(&mention.reading))
        };
        match clause.act {
            Act::Refusal => Ok(()),
            _ if names_bad_value() => Err(Breach::Term),
            _ if !brief.has_job() => Ok(()),
            Act::Commitment if !clause.question && !self.dialogue.is_promised() => Err(Breach::Claim),
            Act::Request | Act::AskToBook if !brief.job.books && asks_to_book() => Err(Breach::Booking),
            _ => Ok(()),
        }
    }

    /// Whether these words, which the evidence engine may not have placed, fit no field of their kind.
    fn is_ruled_out(&self, reading: &Reading) -> bool {
        let (brief, today) = (self.brief, self.brief.job.today);
        let is_haggling = self.barred.iter().any(|(field, _)| brief.contract.kind(field) == Some(Kind::Price));
        let kind = match reading {
            Reading::Date(day) if *day == today => return false,
            Reading::Number { .. } if is_haggling => Kind::Price,
            other => match other.kind() {
                Some(kind) if kind.is_number() && !kind.is_code() => kind,
                _ => return false,
            },
        };
        let fits = |field: &str| {
            let settled =
                if let FieldState::Settled(value) = self.dialogue.evidence().field(field) { Some(value) } else { None };
            let ours = settled.iter().chain(brief.job.wanted(field)).filter(|ours| reading.fits(kind, ours));
            reading.candidates(kind).iter().chain(ours).any(|value| brief.accepts(field, value))
        };
        let mut fields = brief.contract.known_fields().filter(|(_, other)| *other == kind);
        let is_told = || {
            let mut facts = brief.job.facts.iter().filter(|fact| fact.shareable);
            facts.any(|fact| mentions(&Folded::new(&fact.text), today).iter().any(|it| it.reading == *reading))
        };
        !reading.candidates(kind).is_empty() && !fields.any(|(field, _)| fits(field)) && !is_told()
    }

    fn is_no_assent(&self, clause: &Clause) -> bool {
        let counters = clause.values.iter().any(|(field, ours)| {
            self.barred.iter().any(|(name, theirs)| match (ours, theirs) {
                // "What's ten dollars?" is no bid.
                (Value::Price { amount: ours, .. }, Value::Price { amount: theirs, .. }) => {
                    name == field && ours * 4.0 >= *theirs
                }
                _ => name == field,
            })
        });
        let stance = Stance::of(&clause.text);
        match clause.act {
            _ if stance == Some(Stance::Yields) => false,
            Act::No | Act::Apology | Act::Thanks | Act::Repeat => true,
            // "I can't argue with that" and "where do I sign?" are yeses, so the form alone is not enough.
            Act::Refusal
            | Act::Question
            | Act::Offer
            | Act::Request
            | Act::Statement
            | Act::ReadBack
            | Act::Hedge
            | Act::Other => {
                counters || stance == Some(Stance::Declines) || (stance == Some(Stance::Bargains) && clause.question)
            }
            _ => false,
        }
    }

    /// Models swap and invent digits, so a code must be one that is on record.
    fn check_codes(&self, sentence: &str, known: &str) -> Result<(), Breach> {
        let plain =
            |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_uppercase();
        let is_on_record = |code: &str| {
            let held =
                self.brief.contract.known_fields().flat_map(|(field, _)| match self.dialogue.evidence().field(field) {
                    FieldState::Settled(value) => vec![value],
                    FieldState::Open(open) => open.reason.values().to_vec(),
                });
            let facts = self.brief.job.facts.iter().filter(|fact| fact.shareable).map(|fact| plain(&fact.text));
            let mut whole = held.map(|value| plain(&value.to_string())).chain(facts).chain([plain(known)]);
            whole.any(|text| text.contains(code))
        };
        let folded = Folded::new(sentence);
        let mut codes = mentions(&folded, self.brief.job.today).into_iter().filter_map(|mention| {
            let values = mention.reading.candidates(mention.reading.kind().filter(|kind| kind.is_code())?);
            Some(plain(&values.first().map_or_else(|| folded.quote(mention.range).into(), Value::to_string)))
        });
        codes.all(|code| is_on_record(&code)).then_some(()).ok_or(Breach::Number)
    }
}
