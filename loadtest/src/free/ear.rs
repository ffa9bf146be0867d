//! A recogniser that looks speech up instead of recognising it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use earwitness_engines::{Job, Priority, Recogniser, Transcript};
use earwitness_media_core::Audio;

use super::Lines;
use crate::script::QUESTIONS;

/// It serves as both recognisers, which therefore agree.
#[derive(Default)]
pub(crate) struct Ear {
    lines: RwLock<Arc<Lines>>,
    asked: AtomicUsize,
}

impl Ear {
    pub fn learn(&self, lines: Lines) {
        *self.lines.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(lines);
    }
}

impl Recogniser for Ear {
    fn name(&self) -> &str {
        "lookup"
    }

    fn recognise(&self, audio: Audio, draft: Option<&str>, _: Priority) -> Job<Transcript> {
        let lines = self.lines.read().unwrap_or_else(PoisonError::into_inner).clone();
        let text = lines.words_in(&audio).unwrap_or_else(|| {
            // A draft is of the same utterance, which must not change its question as it grows or is read again.
            let next = || QUESTIONS[self.asked.fetch_add(1, Ordering::Relaxed) % QUESTIONS.len()];
            draft.filter(|draft| QUESTIONS.contains(draft)).unwrap_or_else(next).into()
        });
        Job::ready(Ok(Transcript { confidence: if text.is_empty() { 0.0 } else { 0.99 }, text }))
    }
}
