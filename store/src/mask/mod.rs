//! Takes card numbers and PINs out of text before it is stored. `docs/store.md` gives the rules for readers.
//!
//! Digits alone cannot tell a PIN from a reference, so a [`Masker`] follows what the call is about.

mod card;
mod lex;
mod scan;

use std::collections::VecDeque;

use earwitness_evidence::Contract;
use serde::Deserialize;
use serde_json::Value as Json;

use card::{SHORTEST, card_across, card_in};
use lex::Topic;
use scan::{Run, Scan, scan};

/// What stands in place of a secret. It has no word in it that could be read as evidence.
pub(crate) const MASK: &str = "****";
/// How many turns back the parts of a card number are looked for.
const WINDOW: usize = 12;
/// How many secrets are remembered, to be masked when they are repeated.
const REMEMBERED: usize = 64;
/// How many turns without digits a topic lasts: while a secret is awaited, and otherwise.
const PATIENCE: (u8, u8) = (6, 2);

/// Masks a text that stands alone.
pub(crate) fn text(text: &str) -> String {
    Masker::default().aside(text, None)
}

/// Masks a document whose own numbers, such as a seed, must stay numbers unless their key names a secret.
pub(crate) fn options(options: &mut Json) {
    Masker::default().walk(options, None, false);
}

/// Whether any text in it has three digits in a row that are not an international phone number.
pub(crate) fn may_hold_secret(document: &Json) -> bool {
    let text = document.to_string();
    scan(&text, None).runs.iter().any(|run| run.digits.len() >= 3 && !text[..run.range.start].ends_with('+'))
}

/// A recent turn, as it was heard.
struct Turn {
    event: Json,
    /// The topic when it began.
    topic: Option<Topic>,
    /// Its runs that could be part of a card number.
    parts: Vec<String>,
}

/// Masks one call's events, in order.
#[derive(Default)]
pub(crate) struct Masker {
    topic: Option<Topic>,
    /// How many more turns without digits the topic lasts.
    patience: u8,
    /// The digits that have been masked, latest last.
    secrets: VecDeque<String>,
    /// The contract's passwords that are not digits.
    passwords: Vec<String>,
    recent: VecDeque<Turn>,
    masked: bool,
}

impl Masker {
    pub fn has_masked(&self) -> bool {
        self.masked
    }

    /// Masks an event. Returns the earlier turns that it shows to hold part of a card number, masked anew.
    pub fn event(&mut self, event: &mut Json) -> Vec<Json> {
        match event["type"].as_str() {
            Some("call.started") => event.get_mut("contract").into_iter().for_each(|contract| self.contract(contract)),
            // A yes or a no on the keypad is no secret, whatever the question was about.
            _ if event["keyed"] == true && matches!(event["text"].as_str(), Some("1" | "2")) => {}
            _ if event["source"].is_string() && event["text"].is_string() => return self.turn(event),
            _ => self.other_event(event),
        }
        Vec::new()
    }

    /// Masks the parts of a contract that hold values, and remembers its secrets.
    pub fn contract(&mut self, contract: &mut Json) {
        let whole = contract.clone();
        for part in ["/input", "/constraints", "/target/name", "/intake"] {
            contract.pointer_mut(part).into_iter().for_each(|part| self.document(part));
        }
        // A rule that compares with a mask would not load, so it goes.
        if *contract != whole
            && Contract::deserialize(&*contract).is_err()
            && let Some(rules) = contract["constraints"].as_object_mut()
        {
            rules.retain(|field, rule| *rule == whole["constraints"][field]);
        }
    }

    /// Masks every value in a document, taking each key as its topic.
    pub fn document(&mut self, document: &mut Json) {
        self.walk(document, None, true);
    }

    fn walk(&mut self, value: &mut Json, topic: Option<Topic>, numbers: bool) {
        let text = match value {
            Json::Array(items) => return items.iter_mut().for_each(|item| self.walk(item, topic, numbers)),
            Json::Object(map) => {
                return map.iter_mut().for_each(|(key, item)| self.walk(item, topic_of_key(key).or(topic), numbers));
            }
            Json::String(text) if !text.is_empty() => text.clone(),
            Json::Number(number) if numbers || topic.is_some() => number.to_string(),
            _ => return,
        };
        let mut masked = self.aside(&text, topic);
        if topic == Some(Topic::Pin) && text != MASK {
            if text.len() >= 4 && text.contains(char::is_alphabetic) && self.passwords.len() < REMEMBERED {
                self.passwords.push(text.clone());
            }
            (masked, self.masked) = (MASK.to_owned(), true);
        }
        if masked != text {
            *value = masked.into();
        }
    }

    /// Masks the texts of any event but a turn, such as keys pressed or words cut off, under the call's topic.
    fn other_event(&mut self, value: &mut Json) {
        match value {
            Json::String(text) => *text = self.aside(text, self.topic),
            Json::Array(items) => items.iter_mut().for_each(|item| self.other_event(item)),
            Json::Object(map) => {
                let texts = map.iter_mut().filter(|(key, _)| *key != "type" && !key.ends_with("Id"));
                texts.for_each(|(_, item)| self.other_event(item));
            }
            _ => {}
        }
    }

    /// Masks a text without moving the call's topic on.
    fn aside(&mut self, text: &str, topic: Option<Topic>) -> String {
        let scan = scan(text, topic);
        let hidden = self.secrets_in(&scan);
        self.hide(text, &hidden)
    }

    fn turn(&mut self, event: &mut Json) -> Vec<Json> {
        let (heard, topic) = (event.clone(), self.topic);
        let scan = scan(heard["text"].as_str().unwrap_or_default(), topic);
        let could_be_part = |run: &&Run| run.digits.len() >= 3 && !run.quantity && run.topic != Some(Topic::Reference);
        let parts: Vec<_> = scan.runs.iter().filter(could_be_part).take(8).map(|run| run.digits.clone()).collect();
        let revised = self.join_parts(&heard["source"], &parts);
        let hid = self.mask_turn(event, topic);
        self.move_on(&scan, hid);
        if self.recent.len() == WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(Turn { event: heard, topic, parts });
        revised
    }

    /// Looks for a card number that these parts complete, and masks its earlier parts.
    fn join_parts(&mut self, source: &Json, parts: &[String]) -> Vec<Json> {
        let earlier = self.recent.iter().filter(|turn| turn.event["source"] == *source).flat_map(|turn| &turn.parts);
        let all: Vec<&str> = earlier.chain(parts).map(String::as_str).collect();
        let Some(card) = (0..parts.len()).find_map(|later| card_across(&all[..all.len() - later])) else {
            return Vec::new();
        };
        self.remember(&card);
        let turns: Vec<_> = self.recent.iter().map(|turn| (turn.event.clone(), turn.topic)).collect();
        turns.into_iter().filter_map(|(mut event, topic)| self.mask_turn(&mut event, topic).then_some(event)).collect()
    }

    /// Masks both readings of a turn. Returns whether either held a secret.
    fn mask_turn(&mut self, event: &mut Json, topic: Option<Topic>) -> bool {
        let readings = ["text", "second"].map(|key| event[key].as_str().unwrap_or_default().to_owned());
        let scans = readings.each_ref().map(|text| scan(text, topic));
        let mut hidden = scans.each_ref().map(|scan| self.secrets_in(scan));
        // A reading that misheard a digit, or missed the word "PIN", still holds most of the secret.
        for (this, other) in [(0, 1), (1, 0)] {
            if hidden[this].is_empty() {
                let alike = |run: &&Run| hidden[other].iter().any(|secret| run.digits.len() * 2 > secret.digits.len());
                let agreed = |run: &&Run| {
                    scans[other].runs.iter().any(|kept| kept.digits == run.digits)
                        && !hidden[other].iter().any(|secret| secret.digits == run.digits)
                };
                hidden[this] =
                    scans[this].runs.iter().filter(|run| alike(run) && !run.quantity && !agreed(run)).collect();
            }
        }
        for ((key, text), hidden) in ["text", "second"].into_iter().zip(&readings).zip(&hidden) {
            if !text.is_empty() {
                event[key] = self.hide(text, hidden).into();
            }
        }
        hidden.iter().any(|runs| !runs.is_empty())
    }

    fn move_on(&mut self, scan: &Scan, hid: bool) {
        self.topic = scan.topic.or(self.topic);
        let awaited = scan.topic.is_some_and(|topic| matches!(topic, Topic::Pin | Topic::CardNumber | Topic::Card));
        if awaited && !hid {
            self.patience = PATIENCE.0;
        } else if hid || scan.topic.is_some() || scan.bare && !scan.runs.is_empty() {
            self.patience = PATIENCE.1;
        } else {
            self.patience = self.patience.saturating_sub(1);
        }
        self.topic = self.topic.filter(|_| self.patience > 0);
    }

    fn secrets_in<'a>(&self, scan: &'a Scan) -> Vec<&'a Run> {
        scan.runs.iter().filter(|run| self.is_secret(run, scan)).collect()
    }

    fn is_secret(&self, run: &Run, scan: &Scan) -> bool {
        let length = run.digits.len();
        // Ten or eleven digits in one breath are a phone number, even from someone who was asked for a card.
        let short_of_phone = length < 10 && (length >= 3 || scan.bare);
        let by_topic = match run.topic {
            Some(Topic::Pin | Topic::CardNumber) => short_of_phone || length >= SHORTEST,
            Some(Topic::Card) => length >= SHORTEST && !run.attached || scan.bare && length.is_multiple_of(4),
            _ => false,
        };
        let named_otherwise = run.attached || run.topic == Some(Topic::Reference) && !scan.names_card;
        let repeats = |secret: &String| {
            let is_card = secret.len() >= SHORTEST;
            *secret == run.digits
                || is_card && (length >= 4 && secret.contains(&run.digits) || run.digits.contains(secret))
        };
        !run.quantity && (by_topic || !named_otherwise && card_in(run).is_some() || self.secrets.iter().any(repeats))
    }

    fn hide(&mut self, text: &str, runs: &[&Run]) -> String {
        let (mut masked, mut from) = (String::new(), 0);
        for run in runs {
            masked.extend([text.get(from..run.range.start).unwrap_or_default(), MASK]);
            from = run.range.end;
            self.remember(card_in(run).unwrap_or(&run.digits));
        }
        masked.push_str(&text[from..]);
        let masked = self.passwords.iter().fold(masked, |masked, password| masked.replace(password, MASK));
        self.masked |= masked != text;
        masked
    }

    fn remember(&mut self, digits: &str) {
        if (3..=32).contains(&digits.len()) && !self.secrets.iter().any(|secret| secret == digits) {
            if self.secrets.len() == REMEMBERED {
                self.secrets.pop_front();
            }
            self.secrets.push_back(digits.to_owned());
        }
    }
}

/// The topic that a key such as `cardNumber` or `account_pin` names.
fn topic_of_key(key: &str) -> Option<Topic> {
    let mut words = String::new();
    for c in key.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if matches!(c, '_' | '-') { ' ' } else { c });
    }
    scan(&words, None).topic
}
