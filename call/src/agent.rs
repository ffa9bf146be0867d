//! What a call needs from whatever does the talking.

use std::time::Duration;

use earwitness_media_core::Audio;

use crate::dialogue::Dialogue;
use crate::event::Event;
use crate::message::ReplyId;

/// Decides what to say. It has no say in the verdict.
///
/// The call asks for a reply as soon as the callee pauses, before it knows that the turn is over,
/// and cancels the reply if the callee goes on. So [`Agent::reply`] must do nothing that cannot be
/// undone: that waits for [`Agent::commit`]. What the far end really heard is in the [`Dialogue`] of the next request.
pub trait Agent: Send {
    /// The name in the event log.
    fn name(&self) -> &str;

    /// Starts a reply and returns the parts that are ready now, without blocking.
    ///
    /// The rest arrive later as [`Input::Reply`](crate::Input::Reply) with the same id. A reply is
    /// open until its [`Part::End`].
    fn reply(&mut self, id: ReplyId, cue: Cue, dialogue: &Dialogue) -> Vec<Part>;

    /// Says that the turn is over, and that this reply has the floor.
    fn commit(&mut self, _id: ReplyId) {}

    /// Says that no more of this reply will be played.
    fn cancel(&mut self, _id: ReplyId) {}

    /// Offers a key as part of a secret, which is never logged. Returns whether the agent now wants to reply.
    fn secret_key(&mut self, _key: char) -> bool {
        false
    }

    /// Says that a reply that had the floor is over, and how much of it the far end heard.
    fn heard(&mut self, _id: ReplyId, _heard: Heard) {}

    /// Says that the callee pressed a key. True if the agent takes that for an answer, so that it is no silence.
    fn key(&mut self, _key: char) -> bool {
        false
    }

    /// Shows each event as it is logged.
    fn observe(&mut self, _event: &Event) {}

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
    /// The contract's time, turns or money are used up. The call ends after this reply.
    OutOfBudget,
}

/// A piece of a reply.
#[derive(Debug, Clone)]
pub enum Part {
    /// One sentence. It is evidence of what we proposed only once it has been played whole.
    Say(Speech),
    /// The words so far of the last [`OwnAudio::Stream`].
    Words {
        /// All of them, from its start.
        text: String,
        /// No more will come, and its audio has them all.
        is_whole: bool,
    },
    /// Keys to press once the whole reply has been heard.
    Keys(String),
    /// Where to put the callee through to, once the whole reply has been heard.
    Transfer(String),
    /// The reply is over.
    End(Then),
}

/// What the far end heard of a reply.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Heard {
    /// The sentences that were played whole.
    pub sentences: Vec<String>,
    /// An estimate of the words that were played of the next one.
    pub cut_off: Option<String>,
    /// How far into that one the playing got.
    pub cut_at: Duration,
    /// How long all of that took.
    pub played: Duration,
    /// Nothing was left out.
    pub is_whole: bool,
}

/// What an agent can tell the call without being asked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum News {
    /// It has something to say, and wants to be asked once the floor is free.
    HasMore,
    /// It wants no more of this reply played.
    Withdraws(ReplyId),
    /// It did something that the log should show.
    Did {
        /// What, in a word.
        action: String,
        /// Any more that there is to know.
        detail: Option<String>,
    },
    /// It cannot go on, for this cause. The next agent takes over.
    Failed(String),
}

/// One sentence of a reply.
#[derive(Debug, Clone)]
pub struct Speech {
    /// The words.
    pub text: String,
    /// The agent's own audio for them. Without it, the call's voice reads the words.
    pub audio: Option<OwnAudio>,
}

/// Audio that an agent brings.
#[derive(Debug, Clone)]
pub enum OwnAudio {
    /// All of it.
    Whole(Audio),
    /// The driver has it under this number, as it arrives. It may hold many sentences.
    Stream(u64),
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
