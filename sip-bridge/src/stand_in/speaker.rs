//! A carrier's play buffer, and the far end's ear.

use std::collections::VecDeque;

use earwitness_media_core::G711;

use super::FRAME_BYTES;

/// Twilio discards audio beyond ten minutes.
const MAX_QUEUED_BYTES: usize = 10 * 60 * 8_000;

#[derive(Default)]
pub(super) struct Speaker {
    queue: VecDeque<u8>,
    /// Bytes that have left the queue, played or cleared.
    consumed: usize,
    /// Each mark, with the value of `consumed` at which it is echoed.
    marks: VecDeque<(usize, String)>,
    /// The current frame, as far as it has been played.
    heard: Vec<u8>,
}

impl Speaker {
    pub(super) fn queue_audio(&mut self, audio: &[u8]) {
        self.queue.extend(audio.iter().take(MAX_QUEUED_BYTES - self.queue.len()));
    }

    pub(super) fn queue_mark(&mut self, name: String) {
        self.marks.push_back((self.consumed + self.queue.len(), name));
    }

    /// Drops the queue. Its marks are due just as if it had played, or are dropped too.
    pub(super) fn clear(&mut self, echo_marks: bool) {
        self.marks.retain(|_| echo_marks);
        self.consumed += self.queue.len();
        self.queue.clear();
    }

    pub(super) fn take_due_mark(&mut self) -> Option<String> {
        self.marks.pop_front_if(|(due, _)| *due <= self.consumed).map(|(_, name)| name)
    }

    /// Plays the current frame up to `offset` samples, with silence when the queue is empty.
    pub(super) fn play_to(&mut self, offset: usize) {
        let offset = offset.clamp(self.heard.len(), FRAME_BYTES);
        let available = self.queue.len().min(offset - self.heard.len());
        self.consumed += available;
        self.heard.extend(self.queue.drain(..available));
        self.heard.resize(offset, G711::MuLaw.silence());
    }

    pub(super) fn finish_frame(&mut self) -> [u8; FRAME_BYTES] {
        self.play_to(FRAME_BYTES);
        let frame = std::array::from_fn(|i| self.heard[i]);
        self.heard.clear();
        frame
    }
}
