//! What a call needs from whatever does the talking.

use std::time::Duration;

use earwitness_media_core::Audio;

use crate::dialogue::Dialogue;
use crate::message::ReplyId;

/// Decides what to say. It has no say in the verdict.
///
/// The call asks for a reply as soon as the callee pauses, before it knows that the turn is over,
/// and cancels the reply if the callee goes on. So [`Agent::reply`] must do nothing that cannot be
/// undone. What the far end really heard is in the [`Dialogue`] of the next request.
pub trait Agent: Send {
    /// The name in the event log.
    fn name(&self) -> &str;

    /// Starts a reply and returns the parts that are ready now, without blocking.
    ///
    /// The rest arrive later as [`Input::Reply`](crate::Input::Reply) with the same id. A reply is
    /// open until its [`Part::End`].
    fn reply(&mut self, id: ReplyId, cue: Cue, dialogue: &Dialogue) -> Vec<Part>;

    /// Says that no more of this reply will be played.
    fn cancel(&mut self, _id: ReplyId) {}

    /// Offers a key as part of a secret, which is never logged. Returns whether the agent now wants to reply.
    fn secret_key(&mut self, _key: char) -> bool {
        false
    }

    /// Sentences worth rendering before they are needed, the most likely first.
    fn likely_lines(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Why the agent is asked to speak.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cue {
    /// We picked up the phone, and the other party waits for a greeting.
    PickedUp,
    /// The callee took a turn.
    Turn,
    /// The callee spoke, but no words could be made out.
    Unheard,
    /// The callee said nothing.
    Silence,
    /// The callee has not answered for several prompts. The call ends after this reply.
    GivingUp,
    /// The contract's time or turns are used up. The call ends after this reply.
    OutOfBudget,
}

/// A piece of a reply.
#[derive(Debug, Clone)]
pub enum Part {
    /// One sentence. It is evidence of what we proposed only once it has been played whole.
    Say(Speech),
    /// The reply is over.
    End(Then),
}

/// One sentence of a reply.
#[derive(Debug, Clone)]
pub struct Speech {
    /// The words.
    pub text: String,
    /// The agent's own audio for them. Without it, the call's voice reads the words.
    pub audio: Option<Audio>,
}

impl From<String> for Speech {
    fn from(text: String) -> Self {
        Self { text, audio: None }
    }
}

/// What follows a reply, once it has been played.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Then {
    /// Listen, and cue the agent after this much silence.
    Listen(Duration),
    /// The callee asked us to wait. Stay quiet through noise, for at most this long.
    Hold(Duration),
    /// End the call.
    HangUp,
}
