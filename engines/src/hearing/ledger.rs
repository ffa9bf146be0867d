//! The words that a stream has given, by their place in the call, and which span each belongs to.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use earwitness_media_core::MediaTime;

use crate::vendors::{self, Word};
use crate::{Language, Transcript};

/// A vendor's times are not ours, so a span takes words from this far before and after it.
const BEFORE: Duration = Duration::from_millis(400);
const AFTER: Duration = Duration::from_millis(200);
/// Far more than the longest turn has.
const WORDS: usize = 512;
const SPANS: usize = 16;

#[derive(Default)]
pub(super) struct Ledger {
    words: VecDeque<(MediaTime, Word)>,
    /// The words before this are final, or else unknown.
    pub final_to: MediaTime,
    /// Some audio before this never reached the vendor.
    gap_to: MediaTime,
    partial: Vec<(MediaTime, Word)>,
    partial_to: MediaTime,
    /// The end of each span that was answered, and the point up to which it took words.
    answered: VecDeque<(MediaTime, MediaTime)>,
}

impl Ledger {
    pub fn add(&mut self, words: Vec<(MediaTime, Word)>, to: MediaTime, is_final: bool) {
        self.drop_partial();
        if is_final {
            self.words.extend(words);
            self.words.drain(..self.words.len().saturating_sub(WORDS));
            self.final_to = self.final_to.max(to);
        } else {
            (self.partial, self.partial_to) = (words, to);
        }
    }

    /// A new socket hears that audio again.
    pub fn drop_partial(&mut self) {
        (self.partial, self.partial_to) = (Vec::new(), MediaTime::ZERO);
    }

    /// Notes that the audio before `at` will not be sent again.
    pub fn skip_to(&mut self, at: MediaTime) {
        if self.final_to < at {
            (self.final_to, self.gap_to) = (at, at);
        }
    }

    pub fn has_gap(&self, span: &Range<MediaTime>) -> bool {
        span.start < self.gap_to
    }

    /// Whether a partial result reaches past the span.
    pub fn has_read(&self, span: &Range<MediaTime>) -> bool {
        self.partial_to >= span.end + AFTER / 2
    }

    /// The span's words. If some are not final, it is doubted. No later span gets them too.
    pub fn take(&mut self, span: &Range<MediaTime>, language: Language) -> Transcript {
        let earlier = self.answered.iter().filter(|(end, _)| *end <= span.start).map(|(_, to)| *to);
        let (from, is_final) = (earlier.fold(span.start - BEFORE, Ord::max), self.final_to >= span.end);
        let to = (span.end + AFTER).min(if is_final { self.final_to } else { self.partial_to });
        let words = self.words.iter().chain(self.partial.iter().filter(|_| !is_final));
        let heard = vendors::transcript(words.filter(|(at, _)| from < *at && *at <= to).map(|(_, it)| it), language);
        self.close(span.end, to);
        if is_final { heard } else { heard.doubted() }
    }

    /// Notes that another engine answers for the span.
    pub fn give_up(&mut self, span: &Range<MediaTime>) {
        self.close(span.end, span.end);
    }

    fn close(&mut self, end: MediaTime, to: MediaTime) {
        self.answered.push_front((end, to));
        self.answered.truncate(SPANS);
    }
}
