//! What goes into a call, and what comes out.

use std::time::Duration;

use earwitness_evidence::Kind;
use earwitness_media_core::{MediaTime, SoundEvent};

use crate::agent::{News, Part, Speech};
use crate::ending::EndReason;
use crate::event::Event;
use crate::spending::Usage;

/// One request to the recogniser.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct JobId(pub u64);

/// One playing of one sentence. A sentence that is played again gets a new id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LineId(pub u64);

/// One answer from the agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ReplyId(pub u64);

/// Which recogniser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ear {
    /// The one that hears everything.
    First,
    /// The independent one that checks numbers.
    Second,
}

/// What the carrier's own detector thinks picked up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnsweredBy {
    /// A person.
    Person,
    /// A machine.
    Machine,
    /// A machine, which has just beeped.
    MachineAfterBeep,
    /// A fax.
    Fax,
}

/// What a recogniser heard.
#[derive(Debug, Clone, PartialEq)]
pub struct Transcript {
    /// The words, or nothing for noise.
    pub text: String,
    /// From 0 to 1, if the recogniser gives one.
    pub confidence: Option<f64>,
}

/// The line that was playing when playback stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    /// Which line.
    pub line: LineId,
    /// How much of it the far end heard.
    pub played: Duration,
}

/// Something that happened outside the call.
#[derive(Debug, Clone)]
pub enum Input {
    /// The callee began to speak, or went on after a pause.
    SpeechStarted(MediaTime),
    /// The callee's speech stopped at this point. It may be a breath or the end of the turn.
    SpeechPaused(MediaTime),
    /// A sound has begun that may prove to be more speech.
    Stirring,
    /// The carrier lost enough of the callee's speech to hold a word.
    AudioLost,
    /// The answer to [`Command::Recognise`], or why there is none.
    Recognised(JobId, Result<Transcript, String>),
    /// The callee wrote these words in place of saying them. They are taken as written.
    Typed(String),
    /// The callee is writing, so their silence needs no prompt yet.
    Typing,
    /// The callee pressed a key.
    Key(char),
    /// A tone or music began or ended.
    Sound(SoundEvent),
    /// The carrier's verdict on who picked up. It is one sign among others.
    AnsweredBy(AnsweredBy),
    /// The call's owner wants this said, once the floor is free.
    Say(String),
    /// The call's owner wants the callee put through to this address, once they have been told.
    Transfer(String),
    /// The answer to [`Command::Transfer`] if it did not work, with the cause. If it did, the call ends.
    TransferFailed(String),
    /// More of a reply, from an agent that did not have it all at once.
    Reply(ReplyId, Part),
    /// Anything else from the agent.
    Agent(News),
    /// The far end has begun to hear a line of this length.
    LineStarted(LineId, Duration),
    /// The line that is playing is this long after all. More of its audio has arrived since it started.
    LineLength(LineId, Duration),
    /// The far end has heard a line to its end.
    LinePlayed(LineId),
    /// The answer to [`Command::Flush`]. Lines that were heard whole are reported before it.
    Flushed(Option<Cut>),
    /// A paid engine did some work for this call.
    Used(Usage),
    /// Something failed, and the call goes on without it.
    Trouble(String),
    /// The call must end: the callee hung up, or the server is stopping.
    Ended(EndReason),
    /// The call cannot go on, with what went wrong.
    Failed(EndReason, String),
}

/// Something for the driver to do.
#[derive(Debug, Clone)]
pub enum Command {
    /// Recognise this span of the callee's audio, and answer with [`Input::Recognised`].
    Recognise {
        /// Names the answer.
        job: JobId,
        /// Which recogniser.
        ear: Ear,
        /// The kind of number that the speech is expected to hold.
        expect: Option<Kind>,
        /// Where the speech starts.
        from: MediaTime,
        /// Where it ends.
        to: MediaTime,
        /// A guess at the words: an earlier, shorter reading, or the first recogniser's.
        draft: Option<String>,
    },
    /// Nobody wants this recognition any more.
    CancelRecognition(JobId),
    /// Render this sentence when there is time, as it may soon be said.
    Prepare(String),
    /// Play this after the lines before it.
    Say(LineId, Speech),
    /// The same for a sentence that was stopped for nothing: play it from about this far in.
    Resume(LineId, Speech, Duration),
    /// Press these keys.
    Digits(String),
    /// Put the callee through to this address.
    Transfer(String),
    /// Stop playing, drop every queued line, and answer with [`Input::Flushed`].
    Flush,
    /// End the phone call. The last events may still follow.
    HangUp,
    /// Append this to the event log.
    Log(Event),
}
