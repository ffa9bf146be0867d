//! Plays a carrier's side of calls, for the demo and for tests. It follows the carriers' documentation and
//! refuses what that forbids; it is not the carriers.
//!
//! [`StandIn`] calls a server as Twilio would. [`StandInApi`] is a whole carrier on loopback, with an API.

mod api;
mod call;
mod caller;
mod error;
mod exchange;
mod network;
mod persona;
mod script;
mod speaker;

use std::collections::BTreeMap;
use std::time::Duration;

pub use api::StandInApi;
pub use call::StandInCall;
pub use caller::StandIn;
pub use error::StandInError;
pub use script::{CallRecord, Callbacks, FarEnd, Mishap, Script};

/// The μ-law bytes in one 20 ms frame.
pub const FRAME_BYTES: usize = 160;

/// Twilio's own ceiling on a request.
const TIMEOUT: Duration = Duration::from_secs(15);

/// What a carrier was asked to connect to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invitation {
    /// The call that it is for.
    pub call_sid: String,
    /// The stream's URL.
    pub url: String,
    /// The stream's `<Parameter>`s.
    pub parameters: BTreeMap<String, String>,
}
