//! The ways in which the far end can end a call.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::script::simulated::Cast;
use crate::sound::{self, Frame};

const VOICEMAIL: &str = "You have reached our voicemail. Please leave a message after the tone.";
const DO_NOT_CALL: &str = "Please do not call this number again.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    /// Play the script to its end
    Finish,
    /// Hang up in the middle of our own sentence
    HangUp,
    /// Talk over the agent, and hang up
    BargeIn,
    /// Say nothing until the agent leaves
    Silence,
    /// Be a voicemail
    Voicemail,
    /// Be a fax
    Fax,
    /// Ask not to be called again
    DoNotCall,
    /// Cancel the call through the API
    Cancel,
    /// Cut the socket with no goodbye
    Cut,
    /// Neither send nor read any more
    Freeze,
    /// Send a message that is not JSON
    Garbage,
    /// Open the socket, and never start the stream
    NoStart,
    /// Post the webhook, and never open the socket
    NoStream,
}

/// The endings that calls take in turn, with what the far end says in them.
pub(crate) struct Endings(Vec<(Ending, Option<Arc<[Frame]>>)>);

impl Endings {
    pub async fn new(endings: &[Ending], cast: &Cast) -> anyhow::Result<Self> {
        let mut all = Vec::new();
        for &ending in endings {
            let fax = || sound::synthesise(Duration::from_secs(3), |time| 0.2 * (TAU * 2100.0 * time).sin());
            let sound = match ending {
                Ending::Voicemail => cast.say(&[VOICEMAIL]).await?.pop().map(|phrase| phrase.frames),
                Ending::DoNotCall => cast.say(&[DO_NOT_CALL]).await?.pop().map(|phrase| phrase.frames),
                Ending::Fax => Some(sound::frames(&fax())),
                _ => None,
            };
            all.push((ending, sound));
        }
        Ok(Self(all))
    }

    pub fn of(&self, call: u64) -> (Ending, &[Frame]) {
        let (ending, sound) = &self.0[call as usize % self.0.len()];
        (*ending, sound.as_deref().unwrap_or_default())
    }
}
