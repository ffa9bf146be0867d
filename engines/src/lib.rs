//! Speech recognisers and voices for Earwitness.
//!
//! A [`Recogniser`] or a [`Voice`] takes a request and returns a [`Job`] at once. The embedded engines,
//! [`Moonshine`], [`Whisper`] and [`Piper`], run their jobs on one shared [`Pool`] and get their files from a
//! [`ModelStore`].
//!
//! ```no_run
//! use earwitness_engines::{ModelStore, Moonshine, MoonshineSize, Piper, Pool, Priority, Recogniser, Voice};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let (store, pool) = (ModelStore::new(None)?, Pool::per_core()?);
//! let recogniser = Moonshine::load(&store, MoonshineSize::Base, &pool).await?;
//! let voice = Piper::load(&store, Piper::DEFAULT_VOICE, &pool).await?;
//!
//! let audio = voice.speak("A table for 2, please.", Priority::Live).await?;
//! println!("{}", recogniser.recognise(audio, None, Priority::Live).await?.text);
//! # Ok(())
//! # }
//! ```

mod engine;
mod english;
mod job;
mod level;
mod models;
mod moonshine;
mod piper;
mod pool;
mod recognition;
mod transformer;
mod whisper;

pub use engine::{EngineError, Expect, Recogniser, Transcript, Voice};
pub use english::spoken_form;
pub use job::{Job, Priority, Promoter};
pub use models::{ModelError, ModelFile, ModelStore};
pub use moonshine::{Moonshine, MoonshineSize};
pub use piper::Piper;
pub use pool::{Pool, PoolLoad, PoolWork, Worker};
pub use whisper::{Whisper, second_recogniser};
