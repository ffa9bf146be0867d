//! Who or what is at the far end, going by its words and by how they sounded.

mod cues;
pub(crate) mod menu;

use std::time::Duration;

use earwitness_evidence::text::Folded;
use serde::{Deserialize, Serialize};

use cues::{CUES, Cue};

/// Signs of a machine must outweigh those of a person by this much.
const ENOUGH: i32 = 3;
/// The same in the middle of a conversation, where a person may well use a machine's words.
const ENOUGH_MID_CALL: i32 = 4;
/// People who pick up stop within a few seconds, to let the other side speak.
const MONOLOGUE: Duration = Duration::from_secs(7);
/// A beep after less speech than this is more likely a recorder's than a mailbox's.
const GREETING: Duration = Duration::from_millis(1500);

/// Who or what is at the far end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    /// A live person.
    Person,
    /// A mailbox, or a recording that takes no calls.
    Voicemail,
    /// A robot that asks who is calling before a person picks up.
    Screener,
    /// A menu, worked by keypad or by voice.
    Menu,
    /// Hold music, or a queue's recordings.
    Hold,
    /// A ringing phone.
    Ringback,
    /// The carrier, saying that the call cannot be put through.
    Announcement,
    /// A fax or a modem.
    Fax,
}

/// What is known beside the words.
#[derive(Debug, Clone, Copy, Default)]
pub struct Signs {
    /// How long the far end has spoken without waiting for us.
    pub spoke: Duration,
    /// A beep followed the words.
    pub beep: bool,
    /// The carrier's own detector heard a machine.
    pub carrier_heard_machine: bool,
    /// A person has been conversing with us up to now.
    pub mid_call: bool,
}

impl Party {
    /// Who said `text`, or `None` if nothing shows it.
    pub fn of(text: &str, signs: Signs) -> Option<Self> {
        let folded = Folded::new(text);
        let cues: Vec<(Cue, i32)> = CUES.find_all(folded.as_str()).map(|(cue, _)| cue).collect();
        let weight = |of: Cue| cues.iter().filter(|(cue, _)| *cue == of).map(|(_, weight)| weight).sum::<i32>();
        let person = weight(Cue::Person);
        let worded: i32 = cues.iter().filter(|(cue, _)| *cue != Cue::Person).map(|(_, weight)| weight).sum();
        let beep = signs.beep && (worded > 0 || signs.spoke >= GREETING || signs.spoke.is_zero());
        let heard = match signs {
            Signs { mid_call: true, .. } => i32::from(beep && worded > 0) * 2,
            _ => i32::from(beep) * 5 + i32::from(signs.spoke >= MONOLOGUE) + i32::from(signs.carrier_heard_machine),
        };
        if worded + heard - person < if signs.mid_call { ENOUGH_MID_CALL } else { ENOUGH } {
            return (person > 0 && person >= worded).then_some(Self::Person);
        }
        // In the order of what must win: a full mailbox takes no message, and a mailbox has keys to press too.
        let kinds = [
            (Cue::Undeliverable, Self::Announcement),
            (Cue::Screener, Self::Screener),
            (Cue::Mailbox, Self::Voicemail),
            (Cue::Menu, Self::Menu),
            (Cue::Queue, Self::Hold),
        ];
        // "The subscriber is not available" may go on to take a message.
        let takes_message = weight(Cue::Mailbox) > weight(Cue::Undeliverable);
        let plain = kinds.iter().skip(usize::from(takes_message)).find(|(cue, _)| weight(*cue) >= ENOUGH);
        let likeliest = || kinds.iter().rev().filter(|(cue, _)| weight(*cue) > 0).max_by_key(|(cue, _)| weight(*cue));
        Some(match plain.or_else(likeliest).map(|(_, party)| *party) {
            // "To leave a message, press 1" needs the key first.
            Some(Self::Screener | Self::Voicemail) if !beep && menu::leads_on(&folded) => Self::Menu,
            Some(party @ (Self::Announcement | Self::Screener)) => party,
            Some(party) if !beep => party,
            _ => Self::Voicemail,
        })
    }
}

/// Whether the words open as those of someone who has just picked up.
pub(crate) fn greets(text: &str) -> bool {
    let folded = Folded::new(text);
    cues::GREETINGS.find_all(folded.as_str()).next().is_some_and(|((), at)| at.start < 6)
}
