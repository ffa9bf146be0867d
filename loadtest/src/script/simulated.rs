//! Scripts from the simulator: each booking is played in text, and the callee's side is then spoken.

use std::path::PathBuf;
use std::sync::Arc;

use earwitness_evidence::Source;
use earwitness_simulator::{AgentKind, Play};
use jiff::civil::Date;

use super::{Original, Phrase, PhraseBook, QUESTIONS, Script, Turn, bookings};

const GREETING: &str = "Good evening, how can I help you?";

/// Who speaks for the far end.
pub(crate) struct Cast {
    pub book: PhraseBook,
    pub voice: String,
    pub models: Option<PathBuf>,
}

impl Cast {
    /// The first `count` bookings.
    pub async fn bookings(&self, count: usize, today: Date) -> anyhow::Result<Vec<Script>> {
        let mut calls = Vec::new();
        for index in 0..count {
            let scenario = bookings::scenario(index, today);
            let record = AgentKind::BuiltIn.play(&Play::new(&scenario, index as u64))?.record;
            let mut lines: Vec<(String, bool)> = Vec::new();
            for said in record.transcript {
                match (said.source, lines.last_mut()) {
                    (Source::Callee, Some((text, false))) => *text = format!("{text} {}", said.text),
                    (Source::Callee, _) => lines.push((said.text, false)),
                    (_, Some((_, is_answered))) => *is_answered = true,
                    (_, None) => {}
                }
            }
            calls.push((lines, Original { contract: scenario.contract(), verdict: Arc::new(record.result) }));
        }
        let texts = calls.iter().flat_map(|(lines, _)| lines).map(|(text, _)| text.as_str());
        let phrases = self.book.speak(&self.voice, self.models.clone(), texts).await?;
        let turn = |(text, is_answered): &(String, bool)| Turn {
            phrase: phrases[text.as_str()].clone(),
            is_answered: *is_answered,
        };
        let script = |(index, (lines, original)): (usize, &(Vec<_>, Original))| Script {
            to: bookings::number(index),
            turns: lines.iter().map(turn).collect(),
            original: Some(original.clone()),
        };
        Ok(calls.iter().enumerate().map(script).collect())
    }

    /// A greeting and then questions that lead nowhere, for a call that goes round and round.
    pub async fn endless(&self) -> anyhow::Result<Script> {
        let texts: Vec<&str> = [GREETING].into_iter().chain(QUESTIONS).collect();
        let turns = self.say(&texts).await?.into_iter().map(|phrase| Turn { phrase, is_answered: true });
        Ok(Script { to: bookings::LONG_NUMBER.into(), turns: turns.collect(), original: None })
    }

    pub async fn say(&self, texts: &[&str]) -> anyhow::Result<Vec<Phrase>> {
        let phrases = self.book.speak(&self.voice, self.models.clone(), texts.iter().copied()).await?;
        Ok(texts.iter().map(|text| phrases[text].clone()).collect())
    }
}
