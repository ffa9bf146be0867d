//! The callee's key presses. They become a turn only where the agent has asked for a number, as any others may be a PIN.

use std::time::Duration;

use earwitness_evidence::Source;
use earwitness_media_core::MediaTime;

use super::Call;
use crate::agent::Cue;
use crate::event::{EventKind, Said};
use crate::time::{CallTime, Moment};

/// An entry with no `#` ends after this long without a key. People look away to find the next digits.
const ENTRY_OVER: Duration = Duration::from_secs(4);
/// A carrier may report a press whose tone we also hear, this far apart at most.
const SAME_PRESS: Duration = Duration::from_millis(700);
/// A 1 means yes only if no other key follows within this time.
const CHOICE_OVER: Duration = Duration::from_secs(1);
/// No number that can be asked for is longer, so a longer entry is dropped.
const MOST_KEYS: usize = 40;

#[derive(Default)]
pub(super) struct Keypad {
    /// The keys so far, where they began, and when the entry is over.
    entry: Option<(String, MediaTime, CallTime)>,
    /// Presses that came one way and may yet come the other: the key, whether by its tone, and when.
    unpaired: Vec<(char, bool, CallTime)>,
    /// When a secret was keyed that the agent has yet to reply to.
    secret_at: Option<CallTime>,
}

impl Keypad {
    pub fn due(&self) -> Option<CallTime> {
        self.secret_at.or(self.entry.as_ref().map(|(.., due)| *due))
    }
}

impl Call {
    pub(super) fn key(&mut self, now: Moment, key: char, by_tone: bool) {
        let unpaired = &mut self.keypad.unpaired;
        unpaired.retain(|(.., at)| now.clock <= *at + SAME_PRESS);
        if let Some(pair) = unpaired.iter().position(|(other, way, _)| *other == key && *way != by_tone) {
            unpaired.remove(pair);
            return;
        }
        if unpaired.len() < MOST_KEYS {
            unpaired.push((key, by_tone, now.clock));
        }
        self.out.log(now, EventKind::Key);
        if self.agent.key(key) {
            self.unanswered = 0;
        }
        if self.agent.secret_key(key) {
            self.keypad.secret_at = Some(now.clock);
        }
        // A question for a number may still be playing, but a request for approval must have been heard whole.
        let is_choice = self.dialogue.evidence().ask().is_some();
        if (self.reply.is_some() && !is_choice) || self.dialogue.evidence().awaits_keys() {
            let (keys, _, due) = self.keypad.entry.get_or_insert((String::new(), now.media, now.clock));
            if keys.len() <= MOST_KEYS {
                keys.push(key);
                let is_over = key == '#' || (is_choice && keys.contains('2'));
                *due = if is_over { now.clock } else { now.clock + if is_choice { CHOICE_OVER } else { ENTRY_OVER } };
            }
        }
    }

    /// Answers a finished entry. The floor must be free.
    pub(super) fn take_keys(&mut self, now: Moment) {
        if self.keypad.secret_at.take().is_some() || self.file_keys(now, false) {
            self.unanswered = 0;
            self.prompt(now, Cue::Turn);
        }
    }

    /// Makes a turn of the entry if it is finished, and says whether it did. Hanging up finishes a yes or a no.
    pub(super) fn file_keys(&mut self, now: Moment, has_hung_up: bool) -> bool {
        let evidence = self.dialogue.evidence();
        let (is_awaited, is_choice) = (evidence.awaits_keys(), evidence.ask().is_some());
        let is_over = |due: CallTime| if has_hung_up { is_choice } else { due <= now.clock || !is_awaited };
        let Some((keys, start, _)) = self.keypad.entry.take_if(|(.., due)| is_over(*due)) else { return false };
        let text = match keys.as_str() {
            _ if !is_awaited || keys.len() > MOST_KEYS => return false,
            _ if !is_choice => keys,
            _ if keys.contains('2') => "2".into(),
            "1" | "1#" => "1".into(),
            _ => return false,
        };
        let said = Said::new(self.out.next_turn_id(), Source::Callee, text, start.as_millis(), now.media.as_millis());
        self.hear_person(now, &said, false);
        self.add_turn(now, Said { keyed: true, ..said }, Vec::new());
        true
    }
}
