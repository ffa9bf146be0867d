//! What every engine across a network needs: connections, keys, errors, and a rest after a failure.

mod connection;
mod error;
mod key;
mod pcm;
mod rest;
mod vendor;

pub use connection::{Socket, body, client, connect, send};
pub use error::{VendorError, retry_after};
pub use key::Key;
pub use pcm::Pcm16;
pub use rest::Rest;
pub use tokio_tungstenite::tungstenite::Message;
pub use vendor::{Vendor, address};
