//! Carriers for Earwitness, each reduced to one kind of call leg.
//!
//! The server implements [`Host`] and opens each [`Carrier`] from its [`CarrierSettings`]. For each call that
//! comes in, or that it [dials](Carrier::dial), it gets a [`Leg`], which the call's own task drives:
//!
//! ```
//! use earwitness_sip_bridge::{Leg, LegCommand, LegEnd, LegEvent};
//!
//! async fn run(mut leg: Leg) -> LegEnd {
//!     loop {
//!         match leg.recv().await {
//!             LegEvent::Audio { at, samples } => println!("{} samples at {at}", samples.len()),
//!             LegEvent::Digit('#') => leg.send(LegCommand::HangUp).await,
//!             LegEvent::Ended(end) => return end,
//!             _ => {}
//!         }
//!     }
//! }
//! ```
//!
//! Set `TCP_NODELAY` on the sockets that the server accepts, or small messages can wait 40 ms.

mod call;
mod carrier;
mod dial;
mod fault;
mod leg;
mod limits;
#[cfg(feature = "livekit")]
pub mod livekit;
pub mod plivo;
mod public_url;
mod rest;
mod routing;
mod secret;
mod settings;
pub mod sinch;
pub mod stand_in;
mod streaming;
pub mod telnyx;
pub mod twilio;
pub mod wavix;
mod xml;

pub use call::{Admission, CallInfo, Direction, Host, IncomingText, Reception};
pub use carrier::{CallState, Carrier, CarrierError, Reply, Sms, SmsStatus};
pub use dial::{Dial, DialError, DialEvent, DialFailure, DialProgress, Dialling, Rang};
pub use fault::Fault;
pub use leg::{AnsweredBy, Leg, LegCommand, LegEnd, LegEvent, Received, Transport, are_keys, is_address};
pub use limits::Limits;
pub use public_url::{BadPublicUrl, PublicUrl};
pub use routing::dial_in_order;
pub use settings::{CarrierSettings, SettingsError};
