//! The crate's behaviour, as the two ends of a call would hear it.

mod allocation;
mod codecs;
mod echo;
#[cfg(feature = "opus")]
mod jitter;
mod listening;
mod playout;
mod recording;
mod resampling;
mod signals;
mod sounds;
