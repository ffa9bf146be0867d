//! A call that puts one question: how much of it has been played, and what was said in answer.

use std::sync::Arc;

use super::memory::letters;
use super::record::{Node, NodeId};
use super::{Engine, Reason};
use crate::contract::{Asking, Contract, Language};
use crate::document::{Source, Utterance};
use crate::speech::{Reading, Sense};
use crate::stance::{self, Answer, Bar, Cue, Stance};
use crate::text::{Folded, is_latin, sentences};
use crate::value::Value;

/// Speech that starts this many milliseconds before the end of the question is still an answer to it.
const EAGER_MS: f64 = 400.0;
/// This many letters of the caller's own are an echo if they end a sentence, and twice as many wherever they are.
const ECHO_LETTERS: usize = 10;
/// Only this many bytes of what the caller has asked are kept.
const LONGEST_REQUEST: usize = 8 * 1024;

/// What the callee's last words asked of the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    /// To hear the question again.
    Repeat,
    /// Time to think.
    Time,
    /// To end the call.
    End,
}

#[derive(Clone, Debug)]
enum State {
    Open,
    /// What was said may have held a condition, so a yes counts only after the plain question.
    Unclear,
    Approved(NodeId),
    /// Nothing that follows can approve.
    Closed(Reason),
}

/// How far a question has got. See [`Engine::ask`].
#[derive(Clone, Debug)]
pub struct Ask {
    asking: Asking,
    slot: usize,
    /// The letters of each sentence of `input.question`.
    question: Arc<[String]>,
    played: usize,
    /// The callee has been told that the question is coming, or has heard some of it.
    begun: bool,
    /// A yes would now answer the question.
    awaited: bool,
    /// Where in the audio it was first and last put.
    put_at: Option<(f64, f64)>,
    /// The words that a yes may repeat: `input.question`, or else the caller's own.
    request: String,
    /// The letters of the last turn that put the question.
    last_put: String,
    /// That turn was such that a yes could mean either thing.
    is_two_edged: bool,
    /// The caller has said something else since, which "okay" may only acknowledge.
    has_remarked: bool,
    last_said: Option<Arc<Utterance>>,
    asked_for_more: bool,
    is_machine: bool,
    state: State,
    wish: Option<Wish>,
    words: Vec<NodeId>,
}

impl Ask {
    /// Said before `input.question`. Whatever the callee says from then on is part of the answer.
    pub const LEAD_IN: &str = "Here is the question.";

    /// Builds the tables by which answers are read, which the first answer would otherwise wait for.
    pub fn warm_up() {
        stance::cue(Self::LEAD_IN);
        Answer::new("yes", Self::LEAD_IN);
    }

    pub(super) fn new(contract: &Contract) -> Option<Self> {
        let asking = contract.asking()?;
        Some(Self {
            asking,
            slot: contract.known_fields().position(|(name, _)| name == asking.field())?,
            question: contract.question().into_iter().map(letters_of).collect(),
            played: 0,
            begun: false,
            awaited: false,
            put_at: None,
            request: contract.question().join(" "),
            last_put: String::new(),
            is_two_edged: false,
            has_remarked: false,
            last_said: None,
            asked_for_more: false,
            is_machine: false,
            state: State::Open,
            wish: None,
            words: Vec::new(),
        })
    }

    /// How many sentences of [`Contract::question`] have been played, in order.
    pub fn played(&self) -> usize {
        self.played
    }

    /// What the callee has just asked for.
    pub fn wish(&self) -> Option<Wish> {
        self.wish
    }

    /// Whether the keys 1 and 2 would now mean yes and no.
    pub(super) fn takes_keys(&self) -> bool {
        self.asking == Asking::Approval && self.begun && self.played == self.question.len()
    }

    /// No end of these reads as a yes, so that neither can an echo of one.
    pub(super) fn prompt(&self, language: Language) -> &'static str {
        match (self.asking, &self.state, language) {
            (Asking::Answer, _, Language::En) => "What is your answer?",
            (Asking::Answer, _, Language::Ja) => "お答えをお聞かせください。",
            (_, State::Unclear, Language::En) => "Do you approve it exactly as I asked, with no changes?",
            (_, State::Unclear, Language::Ja) => "変更なしで、お伝えしたとおりに承認されますか？",
            (_, _, Language::En) => "Do I have your approval?",
            (_, _, Language::Ja) => "承認されますか？",
        }
    }

    fn hear_caller(&mut self, utterance: &Arc<Utterance>, said: &str, language: Language) {
        let (text, cue) = (utterance.text.trim(), stance::cue(&utterance.text));
        let is_cut = text.ends_with("..") || text.ends_with(['-', '—', '–', '…']);
        let ends_with = |sentence: &str| after(said, sentence).is_some_and(|rest| letters(rest).is_empty());
        let prompts = ends_with(&letters_of(self.prompt(language)));
        let (puts, repeats) = match self.question.clone().last() {
            Some(last) => {
                let lead_in = after(said, &letters_of(Self::LEAD_IN));
                let mut rest = lead_in.unwrap_or(said);
                while let Some(later) = self.question.get(self.played).and_then(|next| after(rest, next)) {
                    (self.played, rest) = (self.played + 1, later);
                }
                self.begun |= lead_in.is_some() || self.played > 0;
                let repeats = ends_with(last) || (after(said, last).is_some() && cue != Some(Cue::Check));
                (self.played == self.question.len() && (repeats || prompts || cue == Some(Cue::Prompt)), repeats)
            }
            None => {
                let is_approved = matches!(self.state, State::Approved(_));
                let puts = matches!(cue, Some(Cue::Prompt | Cue::Request)) || (cue == Some(Cue::Topic) && !is_approved);
                // With no question in the contract, each request may be a new one.
                if puts && is_approved {
                    self.state = State::Open;
                }
                self.begun |= puts;
                if self.request.len() + text.len() > LONGEST_REQUEST {
                    self.request.clear();
                }
                self.request.extend([" ", &text[..text.floor_char_boundary(LONGEST_REQUEST)]]);
                (puts && !is_cut, !self.last_put.is_empty() && letters(said).contains(&self.last_put))
            }
        };
        if puts && (prompts || repeats) && matches!(self.state, State::Unclear) {
            self.state = State::Open;
        }
        if puts {
            (self.last_put, self.is_two_edged) = (letters(said), stance::is_two_edged(text));
            let first = self.put_at.map(|(first, _)| first);
            self.put_at = utterance.audio.map(|audio| (first.unwrap_or(audio.end_ms), audio.end_ms));
        }
        self.awaited = puts || (self.awaited && !is_cut && matches!(cue, None | Some(Cue::Topic)));
        self.has_remarked = !puts;
        self.asked_for_more = cue == Some(Cue::More) && !puts;
        self.last_said = Some(utterance.clone());
        self.wish = self.wish.filter(|wish| *wish == Wish::Time && !puts);
    }

    /// The least that would now be a yes.
    fn bar(&self) -> Bar {
        match self.is_two_edged {
            true => Bar::Order,
            false if self.has_remarked || self.wish == Some(Wish::Time) => Bar::Yes,
            false => Bar::Okay,
        }
    }

    /// Whether `text` is one of the caller's last questions, whole. A part of one may be the choice that it offers.
    fn is_own_question(&self, text: &str) -> bool {
        let asked = self.last_said.iter().flat_map(|said| sentences(&said.text)).filter(|it| it.ends_with(['?', '？']));
        let heard = letters_of(text);
        heard.len() >= ECHO_LETTERS && asked.map(letters_of).any(|question| question == heard)
    }

    fn is_echo(&self, text: &str) -> bool {
        let (heard, Some(said)) = (letters_of(text), &self.last_said) else { return false };
        let length = heard.chars().count();
        (length >= ECHO_LETTERS && sentences(&said.text).into_iter().any(|it| letters_of(it).ends_with(&heard)))
            || (length >= ECHO_LETTERS * 2 && letters_of(&said.text).contains(&heard))
    }

    /// Whether `utterance` came once the question was over. A key cannot be an echo, so a prompt may still be playing.
    fn is_in_time(&self, utterance: &Utterance) -> bool {
        let over = self.put_at.map(|(first, last)| if utterance.keyed { first } else { last - EAGER_MS });
        self.awaited && over.zip(utterance.audio).is_none_or(|(over, audio)| over <= audio.start_ms)
    }
}

fn letters_of(text: &str) -> String {
    letters(Folded::new(text).as_str())
}

/// What follows the first clause of folded `text` that starts with the letters `sentence`.
fn after<'a>(text: &'a str, sentence: &str) -> Option<&'a str> {
    let marks = text.match_indices(|c: char| !c.is_alphanumeric() && c != ' ' && c != '\'');
    let clauses = marks.map(|(at, mark)| text[at + mark.len()..].trim_start());
    [text].into_iter().chain(clauses.filter(|clause| clause.starts_with(char::is_alphanumeric))).find_map(|clause| {
        let skip = |rest: &'a str, letter| rest.trim_start_matches(|c: char| !c.is_alphanumeric()).strip_prefix(letter);
        sentence
            .chars()
            .try_fold(clause, skip)
            .filter(|rest| !(sentence.ends_with(is_latin) && rest.starts_with(is_latin)))
    })
}

impl Engine {
    /// How far the question has got, if the contract [is one](Contract::asking).
    pub fn ask(&self) -> Option<&Ask> {
        self.ask.as_ref()
    }

    pub(super) fn hear_ask(&mut self, mut ask: Ask, utterance: &Arc<Utterance>, folded: &Folded) -> Reading {
        let (mut echo, was_approved) = (false, matches!(ask.state, State::Approved(_)));
        match (utterance.source, ask.asking) {
            (Source::Caller, _) => ask.hear_caller(utterance, folded.as_str(), self.contract.language),
            _ if !ask.begun => ask.is_machine |= self.turn(utterance, folded).any(&[Sense::Machine]),
            (_, Asking::Answer) if ask.is_own_question(&utterance.text) => echo = true,
            (_, Asking::Answer) if ask.words.is_empty() && self.turn(utterance, folded).any(&[Sense::Machine]) => {}
            (_, Asking::Answer) => self.hear_any_answer(&mut ask, utterance),
            (_, Asking::Approval) => echo = !self.hear_approval(&mut ask, utterance),
        }
        let approves = !was_approved && !utterance.keyed && matches!(ask.state, State::Approved(_));
        self.ask = Some(ask);
        Reading { echo, approves, ..Reading::default() }
    }

    fn hear_any_answer(&mut self, ask: &mut Ask, utterance: &Arc<Utterance>) {
        let (answer, has_answered) = (Answer::new(&utterance.text, ""), !ask.words.is_empty());
        // "Wait" is an answer to "now, or wait?".
        let is_choice = letters_of(&ask.request).contains(&letters_of(&utterance.text));
        let asked_for_more = std::mem::take(&mut ask.asked_for_more) && has_answered;
        ask.wish = match answer.stance(Bar::Okay) {
            Stance::WantsRepeat => Some(Wish::Repeat),
            Stance::WantsTime if !is_choice => Some(Wish::Time),
            Stance::Musing if answer.is_empty() => Some(Wish::Time),
            _ if has_answered && answer.only_closes(asked_for_more) => Some(Wish::End),
            _ if asked_for_more && answer.only_agrees() => Some(Wish::Time),
            _ if answer.is_empty() || (ask.played < ask.question.len() && answer.only_attends()) => None,
            _ => {
                let words = Value::Text(utterance.text.trim().into());
                self.keep_words(ask, utterance, Some(words), None);
                None
            }
        };
    }

    /// Returns false for an echo.
    fn hear_approval(&mut self, ask: &mut Ask, utterance: &Arc<Utterance>) -> bool {
        let read = |text: &str| Answer::new(text, &ask.request);
        let (answer, bar) = (read(&utterance.text), ask.bar());
        let second = utterance.second_text().map(|text| read(text).stance(bar));
        let is_sure = !self.is_unclear(utterance) && second.is_none_or(|second| second == Stance::Approves);
        let is_approved = matches!(ask.state, State::Approved(_));
        let stance = match (utterance.text.trim().trim_end_matches('#'), answer.stance(bar)) {
            ("1", _) if utterance.keyed => Stance::Approves,
            ("2", _) if utterance.keyed => Stance::Refuses,
            // What limits an approval or takes it back counts, even in the caller's own words.
            (_, Stance::Conditional) => Stance::Conditional,
            (_, Stance::Refuses) if is_approved && !ask.asked_for_more => Stance::Refuses,
            _ if ask.is_echo(&utterance.text) => return false,
            _ if is_approved && ask.asked_for_more && answer.only_closes(true) => Stance::Nothing,
            (_, Stance::Approves) if !is_sure && !is_approved => Stance::Unclear,
            (_, stance) => stance,
        };
        ask.wish = match stance {
            Stance::WantsRepeat | Stance::Asks => Some(Wish::Repeat),
            Stance::WantsTime => Some(Wish::Time),
            _ => None,
        };
        let counts = matches!(ask.state, State::Open) && ask.is_in_time(utterance) && !ask.is_machine;
        let (value, note) = match stance {
            Stance::Approves if counts || is_approved => (Some(true), None),
            Stance::Approves => (None, Some("this yes did not answer the whole question as it was asked")),
            Stance::Refuses => (Some(false), None),
            Stance::Conditional => (None, Some("it has a condition or a negative")),
            _ => (None, Some("it is not a clear yes")),
        };
        let is_kept = match stance {
            Stance::Nothing => matches!(ask.state, State::Open) && !answer.is_empty(),
            Stance::Musing | Stance::WantsRepeat => is_approved,
            _ => true,
        };
        let node = is_kept.then(|| self.keep_words(ask, utterance, value.map(Value::Flag), note));
        ask.awaited &= ask.wish != Some(Wish::Repeat);
        ask.state = match (std::mem::replace(&mut ask.state, State::Open), stance, node) {
            (closed @ State::Closed(_), ..) => closed,
            (State::Approved(_), Stance::Refuses, _) => State::Closed(Reason::Retracted),
            (_, Stance::Refuses, _) => State::Closed(Reason::Declined),
            (_, Stance::Conditional, _) => State::Closed(Reason::Hedged),
            (State::Open, Stance::Approves, Some(node)) if counts => State::Approved(node),
            (state, Stance::Approves | Stance::Nothing, _) => state,
            (State::Approved(_), ..) | (_, Stance::Unclear, _) => State::Unclear,
            (state, ..) => state,
        };
        true
    }

    fn keep_words(
        &mut self,
        ask: &mut Ask,
        utterance: &Arc<Utterance>,
        value: Option<Value>,
        note: Option<&'static str>,
    ) -> NodeId {
        let (slot, span, utterance) = (ask.slot, 0..utterance.text.len(), utterance.clone());
        let node = self.record.add(Node { slot, value, utterance, span, explicit: true, agreed_by: None, note });
        ask.words.push(node);
        node
    }

    /// The question that this slot is the answer to, if it is.
    pub(super) fn ask_of(&self, slot: usize) -> Option<&Ask> {
        self.ask.as_ref().filter(|ask| ask.slot == slot)
    }

    pub(super) fn asked_value(&self, ask: &Ask) -> Result<Value, Reason> {
        match (ask.asking, &ask.state) {
            (Asking::Answer, _) if ask.words.is_empty() || ask.is_machine => Err(Reason::NeverMentioned),
            (Asking::Answer, _) => {
                let words = ask.words.iter().map(|&node| self.record.nodes[node].utterance.text.trim());
                Ok(Value::Text(words.collect::<Vec<_>>().join(" ")))
            }
            (_, State::Approved(_)) => Ok(Value::Flag(true)),
            (_, State::Open) => Err(Reason::NeverMentioned),
            (_, State::Unclear) => Err(Reason::Ambiguous(Vec::new())),
            (_, State::Closed(reason)) => Err(reason.clone()),
        }
    }

    /// The words that settle the question.
    pub(super) fn answering_nodes(&self) -> &[NodeId] {
        match self.ask.as_ref().map(|ask| (ask, &ask.state)) {
            Some((_, State::Approved(node))) => std::slice::from_ref(node),
            Some((ask, _)) if ask.asking == Asking::Answer && !ask.is_machine => &ask.words,
            _ => &[],
        }
    }
}
