//! Things that a person may say on any call, which the call acts on whatever the agent is.

mod phrases;

use std::sync::LazyLock;

use earwitness_evidence::text::Folded;
use serde::{Deserialize, Serialize};

use crate::classifier::Classifier;
use phrases::Phrase::*;
use phrases::{DENIALS, DENIED_AFTER, LIMITS, PHRASES};

/// How urgent words of distress are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertLevel {
    /// Someone should check on the person.
    Concern,
    /// A life may be at risk.
    Emergency,
}

/// What words of distress are about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertCategory {
    /// A threat to life: a heart attack, a fire, an intruder, a cry for help.
    Life,
    /// Suicide or self-harm.
    SelfHarm,
    /// Trouble breathing.
    Breathing,
    /// A fall.
    Fall,
    /// Bad pain.
    Pain,
    /// Feeling ill.
    Illness,
    /// Not eating, drinking or taking medicine.
    Intake,
    /// Despair or fear.
    Mood,
}

impl AlertCategory {
    /// How urgent it is.
    pub fn level(self) -> AlertLevel {
        match self {
            Self::Life | Self::SelfHarm | Self::Breathing => AlertLevel::Emergency,
            _ => AlertLevel::Concern,
        }
    }
}

/// What an example shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Label {
    None,
    DoNotCall,
    Transfer,
    #[serde(untagged)]
    Distress(AlertCategory),
}

static LEARNED: LazyLock<Classifier<Label>> = LazyLock::new(|| Classifier::learn(include_str!("examples.tsv")));
/// The chance at which the classifier is believed where no phrase matches. Ordinary talk very seldom reaches it.
const SURE: f32 = 0.9;
/// The same for "don't call again", which ends the call and blocks the number.
const CERTAIN: f32 = 0.98;

/// What a person's turn asks of the call itself.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Remarks {
    /// They ask never to be called again.
    pub do_not_call: bool,
    /// They are passing us to someone else.
    pub transfer: bool,
    /// They, or someone with them, may be in trouble.
    pub distress: Vec<AlertCategory>,
}

impl Remarks {
    /// Reads a turn.
    pub fn of(text: &str) -> Self {
        let folded = Folded::new(text);
        let text = folded.as_str();
        let mut remarks = Self::default();
        let mut has_phrase = false;
        for (phrase, at) in PHRASES.find_all(text) {
            has_phrase = true;
            let ends = |c: char| ",.?!、。".contains(c);
            let before = text[..at.start].rsplit(ends).next().unwrap_or_default();
            let after = text[at.end..].split(ends).next().unwrap_or_default();
            let near = before.split_whitespace().rev().take(2).any(|word| DENIALS.longest(word).is_some());
            let denied = near || DENIED_AFTER.longest(after).is_some();
            match phrase {
                Stop => remarks.do_not_call |= !near && LIMITS.find_all(after).next().is_none(),
                Transfer => remarks.transfer |= !denied,
                // A missed emergency costs more than a false alarm, so no denial cancels one.
                Distress(category) if denied && category.level() == AlertLevel::Concern => {}
                Distress(category) if !remarks.distress.contains(&category) => remarks.distress.push(category),
                Distress(_) | Nothing => {}
            }
        }
        if has_phrase { remarks } else { Self::guess(text) }
    }

    fn guess(text: &str) -> Self {
        let chances = LEARNED.chances(text);
        let is = |label, least| chances.iter().any(|(other, chance)| *other == label && *chance >= least);
        let distress = || {
            chances
                .iter()
                .filter_map(|(label, chance)| if let Label::Distress(it) = label { Some((*it, *chance)) } else { None })
        };
        let is_distress = distress().map(|(_, chance)| chance).sum::<f32>() >= SURE;
        let likeliest = distress().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| is_distress);
        Self {
            do_not_call: is(Label::DoNotCall, CERTAIN),
            transfer: is(Label::Transfer, SURE),
            distress: likeliest.map(|(category, _)| category).into_iter().collect(),
        }
    }

    /// The level of the worst distress.
    pub fn level(&self) -> Option<AlertLevel> {
        self.distress.iter().map(|category| category.level()).max()
    }
}
