//! Who or what is at the far end, going by its words and by how they sounded.

mod cues;
pub(crate) mod menu;

use std::sync::LazyLock;
use std::time::Duration;

use earwitness_evidence::text::Folded;
use serde::{Deserialize, Serialize};

use crate::classifier::Classifier;
use cues::{CUES, Cue};

static LEARNED: LazyLock<Classifier<Party>> = LazyLock::new(|| Classifier::learn(include_str!("examples.tsv")));

/// Signs of a machine must outweigh those of a person by this much.
const ENOUGH: i32 = 3;
/// The same in the middle of a conversation, where a person may well use a machine's words.
const ENOUGH_MID_CALL: i32 = 4;
/// The most that the classifier weighs either way.
const MOST_ODDS: f32 = 4.0;
/// Longer than a business takes to say its name.
const SENTENCE: Duration = Duration::from_secs(3);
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
    /// It let us speak, and these words came after ours.
    pub waited: bool,
    /// A person has been conversing with us up to now.
    pub mid_call: bool,
}

impl Party {
    /// Who said `text`, or `None` if nothing shows it.
    pub fn of(text: &str, signs: Signs) -> Option<Self> {
        let weights = Weights::of(text);
        let beep = signs.beep && (weights.machine() > 0 || signs.spoke >= GREETING || signs.spoke.is_zero());
        let heard = match signs {
            Signs { mid_call: true, .. } => i32::from(beep && weights.machine() > 0) * 2,
            _ => i32::from(beep) * 5 + i32::from(signs.spoke >= MONOLOGUE) + i32::from(signs.carrier_heard_machine),
        };
        let enough = if signs.mid_call { ENOUGH_MID_CALL } else { ENOUGH };
        let most = match signs {
            // Of someone who answers us, the classifier can only speak for the person.
            Signs { mid_call: true, .. } | Signs { waited: true, .. } => 0,
            // A few misheard words can look like anything to it, so alone it needs a whole sentence.
            _ if weights.machine() == 0 && signs.spoke < SENTENCE => enough - 1,
            _ => i32::MAX,
        };
        let learned = weights.odds.clamp(if beep { 0 } else { i32::MIN }, most);
        if weights.balance() + learned + heard < enough {
            return (weights.of_cue(Cue::Person) > 0 && weights.balance() <= 0).then_some(Self::Person);
        }
        Some(match weights.kind() {
            // "To leave a message, press 1" needs the key first.
            Self::Screener | Self::Voicemail if !beep && menu::leads_on(&Folded::new(text)) => Self::Menu,
            party @ (Self::Announcement | Self::Screener) => party,
            _ if beep => Self::Voicemail,
            party => party,
        })
    }
}

/// What the words alone show.
struct Weights {
    cues: Vec<(Cue, i32)>,
    chances: Vec<(Party, f32)>,
    /// The classifier's view on the scale of the cues: over zero for a machine.
    odds: i32,
}

impl Weights {
    fn of(text: &str) -> Self {
        let cues = CUES.find_all(Folded::new(text).as_str()).map(|(cue, _)| cue).collect();
        let chances = LEARNED.chances(text);
        let person: f32 = chances.iter().filter(|(party, _)| *party == Party::Person).map(|(_, chance)| chance).sum();
        let odds = ((1.0 - person) / person).ln().clamp(-MOST_ODDS, MOST_ODDS).round() as i32;
        Self { cues, chances, odds }
    }

    fn of_cue(&self, of: Cue) -> i32 {
        self.cues.iter().filter(|(cue, _)| *cue == of).map(|(_, weight)| weight).sum()
    }

    fn machine(&self) -> i32 {
        self.cues.iter().filter(|(cue, _)| *cue != Cue::Person).map(|(_, weight)| weight).sum()
    }

    fn balance(&self) -> i32 {
        self.machine() - self.of_cue(Cue::Person)
    }

    /// Which machine, if it is one.
    fn kind(&self) -> Party {
        // In the order of what must win: a full mailbox takes no message, and a mailbox has keys to press too.
        let kinds = [
            (Cue::Undeliverable, Party::Announcement),
            (Cue::Screener, Party::Screener),
            (Cue::Mailbox, Party::Voicemail),
            (Cue::Menu, Party::Menu),
            (Cue::Queue, Party::Hold),
        ];
        // "The subscriber is not available" may go on to take a message.
        let takes_message = self.of_cue(Cue::Mailbox) > self.of_cue(Cue::Undeliverable);
        let plain = kinds.iter().skip(usize::from(takes_message)).find(|(cue, _)| self.of_cue(*cue) >= ENOUGH);
        let machines = self.chances.iter().filter(|(party, _)| *party != Party::Person);
        let likeliest = machines.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(party, _)| *party);
        plain.map(|(_, party)| *party).or(likeliest).unwrap_or(Party::Voicemail)
    }
}

/// Whether the phrases and the classifier both take the words for a machine's, which is enough to hang up on.
pub(crate) fn is_surely_machine(text: &str) -> bool {
    let weights = Weights::of(text);
    weights.balance() >= ENOUGH && weights.odds > 0
}

/// Whether the words open as those of someone who has just picked up.
pub(crate) fn greets(text: &str) -> bool {
    let folded = Folded::new(text);
    cues::GREETINGS.find_all(folded.as_str()).next().is_some_and(|((), at)| at.start < 6)
}
