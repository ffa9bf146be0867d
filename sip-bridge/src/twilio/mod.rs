//! Twilio: the voice webhook, two-way Media Streams and the REST API.

mod api;
mod carrier;
mod config;
mod signature;
mod twiml;

pub use api::{Api, Number};
pub use carrier::{STREAM_PATH, VOICE_PATH, carrier, router};
pub use config::{Config, Settings};
pub use signature::{AuthToken, EmptyAuthToken, SIGNATURE_HEADER};

pub use crate::stand_in::{FRAME_BYTES, Invitation, StandIn, StandInApi, StandInCall, StandInError};
