//! Calls through LiveKit SIP, and so through any SIP trunk.
//!
//! LiveKit's SIP service puts each phone call in a room of its own. We join that room over WebRTC, publish one
//! audio track, and listen to the phone and to nobody else. [`Settings`] opens the [`Carrier`](crate::Carrier),
//! [makes its trunks](Settings::set_up) and [tests the way to the server](Settings::test_call).
//!
//! A call has two tasks besides its own, so that mending the connection never holds up the audio:
//! `room` keeps the signalling and the peer connections alive, and `line` sends a packet every 20 ms.

mod api;
mod carrier;
mod incoming;
mod line;
mod link;
mod outgoing;
mod pacer;
mod peer;
mod probe;
mod room;
mod settings;
mod setup;
mod signal;
pub mod stand_in;
mod transport;

pub use probe::TestCall;
pub use settings::Settings;
pub use setup::{Login, PLIVO_ADDRESSES, SipTransport, Trunk, TrunkIds, TrunkSurvey};

const NAME: &str = "livekit";

/// Where LiveKit posts its webhooks, under the public URL.
pub const WEBHOOK_PATH: &str = "/livekit/webhook";
