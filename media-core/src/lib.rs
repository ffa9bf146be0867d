//! Telephone audio for Earwitness: codecs, resampling, voice detection, echo, tones and playout.
//!
//! Nothing here opens a socket or reads a clock. One call's 20 ms path, which takes no lock and
//! allocates nothing once running:
//!
//! ```
//! use std::time::{Duration, Instant};
//! use earwitness_media_core::*;
//!
//! let mut clock = MediaClock::new(Instant::now());
//! let mut listener = Listener::new(G711::RATE);
//! let mut sounds = SoundDetector::new(G711::RATE);
//! let mut playout = Playout::new(PlayoutConfig::default());
//! let (mut tap, _drain) = recording_tap(G711::RATE, Duration::from_secs(4));
//! let mut samples = Vec::new();
//!
//! // For each frame from the carrier:
//! let (at, frame) = (MediaTime::ZERO, [0xff; 160]);
//! G711::MuLaw.decode_into(&frame, &mut samples);
//! listener.set_sent(playout.played(at, samples.len()));
//! listener.push(&samples, |event| println!("{event:?}"));
//! sounds.push(&samples, |event| println!("{event:?}"));
//! clock.observe(Instant::now(), listener.position());
//! tap.push(at, &samples, playout.played(at, samples.len()));
//!
//! // After any change, and at the wake-up:
//! while let Some(event) = playout.poll(clock.at(Instant::now())) {
//!     println!("{event:?}");
//! }
//! let wake_up = playout.next_wake().map(|at| clock.instant_of(at));
//! ```

mod audio;
mod blocks;
mod clock;
mod dsp;
mod g711;
#[cfg(feature = "opus")]
mod jitter;
mod listen;
#[cfg(feature = "opus")]
mod opus;
mod playout;
mod resample;
mod sounds;
mod tap;
mod time;

#[cfg(feature = "opus")]
pub use self::opus::{OPUS_PACKET_BYTES, OpusDecoder, OpusEncoder, OpusError};
pub use audio::{Audio, sample_from_i16, sample_to_i16};
pub use clock::MediaClock;
pub use g711::G711;
#[cfg(feature = "opus")]
pub use jitter::{JitterBuffer, JitterStats, RtpPacket};
pub use listen::{Listener, ListenerConfig, SpeechEvent, Utterance, Vad, utterances};
pub use playout::{
    Clip, ClipEncoder, ClipId, Codec, Flushed, MarkId, Playout, PlayoutConfig, PlayoutEvent, PlayoutFull,
};
pub use resample::Resampler;
pub use sounds::{NoSuchKey, Region, Signal, Sound, SoundDetector, SoundEvent, key_tones};
pub use tap::{RecordingDrain, RecordingTap, StereoSample, recording_tap};
pub use time::{MediaTime, SampleRate, UnsupportedRate};
