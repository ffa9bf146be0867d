//! A duplex model's audio on its way to the call's speaker.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use earwitness_engines::Piece;
use earwitness_media_core::{Audio, Codec};
use futures_util::{StreamExt, stream};
use tokio::sync::mpsc;

use crate::rendering::Rendering;

/// One reply seldom has more than one.
const KEPT: usize = 8;

/// One call's latest streams, by number. The lock is taken once for each, never for a frame.
#[derive(Clone, Default)]
pub(crate) struct Streams(Arc<Mutex<VecDeque<(u64, Rendering)>>>);

impl Streams {
    /// Begins a stream, which ends when the sender is dropped. The sender must bound its length.
    pub(super) fn begin(&self, codec: Codec) -> (u64, mpsc::UnboundedSender<Audio>) {
        let (sender, mut audio) = mpsc::unbounded_channel();
        let pieces = stream::poll_fn(move |context| audio.poll_recv(context)).map(Piece::Audio);
        let rendering = Rendering::of(codec, pieces.chain(stream::iter([Piece::End])).map(Ok));
        let mut streams = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let number = streams.front().map_or(0, |(last, _)| last + 1);
        streams.push_front((number, rendering));
        streams.truncate(KEPT);
        (number, sender)
    }

    pub fn get(&self, number: u64) -> Option<Rendering> {
        let streams = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        streams.iter().find(|(other, _)| *other == number).map(|(_, rendering)| rendering.clone())
    }
}
