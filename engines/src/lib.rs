//! Speech recognisers and voices for Earwitness.
//!
//! A [`Recogniser`] or a [`Voice`] takes a request and returns a [`Job`] at once. The embedded engines,
//! [`Moonshine`], [`Whisper`] and [`Piper`], run their jobs on one shared [`Pool`] and get their files from a
//! [`ModelStore`]. A [`Loader`] puts cloud engines in front of them, as a [`Lineup`] names them.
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

pub mod chat;
pub mod cloud;
pub mod duplex;
mod engine;
mod english;
mod hearing;
mod job;
mod level;
mod lineup;
mod meter;
mod model;
mod models;
mod moonshine;
mod open_jtalk;
mod piper;
mod pool;
mod recognition;
mod speaking;
#[cfg(feature = "stand-ins")]
pub mod stand_in;
mod transformer;
mod vendors;
mod whisper;

pub use engine::{EngineError, Expect, Language, Recogniser, Transcript, Voice};
pub use english::spoken_form;
pub use hearing::{Ears, Recognisers, Request};
pub use job::{Job, Priority, Promoter};
pub use lineup::{Choice, Choices, Lineup, Loader};
pub use meter::{Meter, Reading, Readings};
pub use model::{Endpoint, Price, Tool, ToolCall};
pub use models::{ModelError, ModelFile, ModelStore};
pub use moonshine::{Moonshine, MoonshineSize};
pub use open_jtalk::OpenJtalk;
pub use piper::Piper;
pub use pool::{Pool, PoolLoad, PoolWork, Worker};
pub use speaking::{Piece, Speaking, Voices};
pub use whisper::{Whisper, second_recogniser};
