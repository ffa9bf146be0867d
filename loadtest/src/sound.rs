//! Audio as it goes on the wire.

use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{Audio, G711};
pub(crate) use earwitness_sip_bridge::twilio::FRAME_BYTES;

/// 20 ms of μ-law.
pub(crate) type Frame = [u8; FRAME_BYTES];

pub(crate) const FRAME: Duration = G711::RATE.duration_of(FRAME_BYTES);
pub(crate) const SILENCE: Frame = [G711::MuLaw.silence(); FRAME_BYTES];
/// A sound is audible above this RMS level, about -44 dBFS.
pub(crate) const AUDIBLE: f32 = 200.0 / 32_768.0;

pub(crate) fn level(samples: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = samples.len().max(1) as f32;
    (samples.map(|sample| sample * sample).sum::<f32>() / count).sqrt()
}

pub(crate) fn is_audible(mu_law: &[u8]) -> bool {
    level(mu_law.iter().map(|&byte| G711::MuLaw.decode_sample(byte))) > AUDIBLE
}

/// Encodes `audio` from its first audible frame to its last, since replies are timed from there.
pub(crate) fn frames(audio: &Audio) -> Arc<[Frame]> {
    let bytes = G711::MuLaw.encode(audio);
    let all: &[Frame] = bytes.as_chunks().0;
    let end = all.iter().rposition(|frame| is_audible(frame)).map_or(0, |last| last + 1);
    all[..end].iter().copied().skip_while(|frame| !is_audible(frame)).collect()
}

/// `length` of a sound, given as a function of the time in seconds.
pub(crate) fn synthesise(length: Duration, wave: impl Fn(f32) -> f32) -> Audio {
    let at = |index| wave(index as f32 / G711::RATE.hz() as f32);
    Audio::new(G711::RATE, (0..G711::RATE.samples_in(length)).map(at).collect())
}
