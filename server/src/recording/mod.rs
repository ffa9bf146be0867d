//! Turns a two-channel recording of a call into the utterances that the evidence engine judges.

mod decode;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use earwitness_call::Said;
use earwitness_engines::{EngineError, Expect, Priority, Recogniser, Transcript};
use earwitness_evidence::text::{Folded, Lexicon};
use earwitness_evidence::{Asr, Connection, Contract, Document, Engine, FormatError, Kind, Second, Source, Utterance};
use earwitness_media_core::{Audio, UnsupportedRate, utterances};
use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use jiff::civil::Date;

use crate::engines;
use crate::session::score;
pub(crate) use decode::mixed;

/// A pause this long ends an utterance. Commas take up to about 600 ms.
const GAP: Duration = Duration::from_millis(700);
/// Utterances being recognised at once: enough to keep every inference thread busy.
const AT_ONCE: usize = 16;

/// Words that only the party who wants something says.
static REQUESTS: Lexicon<()> = Lexicon::new(&[
    ("(i'd|we'd|i would|we would) like to (book|reserve|order|arrange|schedule|make a|make an)", ()),
    ("(i'm|i am|i was) (calling|hoping|looking) to (book|reserve|order|arrange|schedule|make a|make an)", ()),
    ("(can|could) (i|we) (book|reserve) (a|an)", ()),
]);

/// Why a recording cannot be judged.
#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    /// Both voices are in one signal.
    #[error(
        "the recording is mono: both voices share one signal, so the callee's words cannot be told from the agent's \
         own claims; record the call with one party on each channel"
    )]
    Mono,
    /// There are more channels than parties.
    #[error("the recording has {0} channels; it must have two, one for each party")]
    Channels(usize),
    /// It is over the limit.
    #[error("the recording is longer than the limit of {} minutes", decode::LONGEST.as_secs() / 60)]
    TooLong,
    /// The file holds less than its header says.
    #[error("the file is cut short by {0:.1?}, and its last words may change the outcome; copy it again")]
    Truncated(Duration),
    /// A channel holds no speech.
    #[error("nobody speaks on the {0} channel; the recording must have one party on each channel")]
    Silent(Channel),
    /// The words do not show which side is which.
    #[error(
        "it is not clear which channel is the callee; say so with `--callee left` or `--callee right`\n  \
         left begins:  {0:?}\n  right begins: {1:?}"
    )]
    WhichCallee(String, String),
    /// The file cannot be opened.
    #[error(transparent)]
    Open(std::io::Error),
    /// The file is not audio that can be read.
    #[error("cannot read the recording as WAV, FLAC, MP3 or Ogg")]
    Format(#[from] symphonia::core::errors::Error),
    /// Its sample rate is out of range.
    #[error(transparent)]
    Rate(#[from] UnsupportedRate),
    /// Its words, or its contract, cannot be judged.
    #[error(transparent)]
    Document(#[from] FormatError),
    /// The recogniser failed.
    #[error(transparent)]
    Engine(#[from] EngineError),
}

/// One of a recording's two channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Channel {
    /// The first.
    #[value(alias = "1")]
    Left,
    /// The second.
    #[value(alias = "2")]
    Right,
}

impl std::fmt::Display for Channel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::Left { "left" } else { "right" })
    }
}

/// A recording, cut into each channel's utterances.
#[derive(Debug)]
pub struct Recording {
    speech: Vec<(Channel, earwitness_media_core::Utterance)>,
    priority: Priority,
}

impl Recording {
    /// Reads a WAV, FLAC, MP3 or Ogg file at any rate.
    pub fn open(path: &Path) -> Result<Self, RecordingError> {
        let mut speech = Vec::new();
        for (channel, track) in [Channel::Left, Channel::Right].into_iter().zip(decode::tracks(path)?) {
            let found = utterances(&track, GAP);
            if found.is_empty() {
                return Err(RecordingError::Silent(channel));
            }
            speech.extend(found.into_iter().map(|utterance| (channel, utterance)));
        }
        // By their ends, so that a "yes" in the middle of a proposal does not answer all of it.
        speech.sort_by_key(|(_, utterance)| utterance.end);
        Ok(Self { speech, priority: Priority::Live })
    }

    /// Has it recognised one utterance at a time, and only when no live call is waiting for the engines.
    pub(crate) fn beside_calls(self) -> Self {
        Self { priority: Priority::Speculative, ..self }
    }

    /// Recognises it as a finished call with this job, on this day.
    pub(crate) async fn document(
        self,
        recognisers: [&dyn Recogniser; 2],
        (contract, reference_date): (Contract, Date),
        lowest_score: f64,
        callee: Option<Channel>,
        progress: &ProgressBar,
    ) -> Result<(Channel, Document), RecordingError> {
        let engine = Engine::new(Arc::new(contract.clone()), reference_date).with_lowest_score(lowest_score);
        let (callee, utterances) = self.transcribe(recognisers, engine, callee, progress).await?;
        let document = Document { contract, reference_date, connection: Connection::Completed, utterances };
        document.validate()?;
        Ok((callee, document))
    }

    /// Each channel's utterances, in the order in which they end.
    pub fn utterances(&self) -> &[(Channel, earwitness_media_core::Utterance)] {
        &self.speech
    }

    /// Recognises both sides. Without `callee`, it is the channel that does not ask for the booking.
    ///
    /// `engine` follows the call, to say where the callee gave or was asked for a number. As in a live call, both
    /// recognisers read those turns.
    pub async fn transcribe(
        self,
        recognisers: [&dyn Recogniser; 2],
        mut engine: Engine,
        callee: Option<Channel>,
        progress: &ProgressBar,
    ) -> Result<(Channel, Vec<Utterance>), RecordingError> {
        // Each utterance is counted again once its numbers are checked.
        progress.set_length(2 * self.speech.len() as u64);
        let (priority, at_once) = (self.priority, if self.priority == Priority::Live { AT_ONCE } else { 1 });
        let recognise = async |(channel, speech): &(Channel, earwitness_media_core::Utterance)| {
            let heard = recognisers[0].recognise(speech.audio.clone(), None, priority).await?;
            progress.inc(1);
            Ok::<_, EngineError>((*channel, heard))
        };
        let turns: Vec<_> = stream::iter(&self.speech).map(recognise).buffered(at_once).try_collect().await?;
        let callee = callee.map_or_else(|| find_callee(&turns), Ok)?;

        let mut utterances = Vec::new();
        for ((channel, speech), (_, heard)) in progress.wrap_iter(self.speech.into_iter().zip(turns)) {
            let source = if channel == callee { Source::Callee } else { Source::Caller };
            let utterance = |first: &Transcript, second: Option<&Transcript>| {
                let (id, text) = (format!("turn_{}", utterances.len() + 1), first.text.clone());
                let secondary = second.map(|second| score(second.confidence));
                let second = second.map_or(Second::Missing, |second| Second::Heard(second.text.clone()));
                let said = Said {
                    asr: Some(Asr { primary: score(first.confidence), secondary }),
                    second: (source == Source::Callee).then_some(second),
                    ..Said::new(id, source, text, speech.start.as_millis(), speech.end.as_millis())
                };
                said.utterance()
            };
            let mut turn = utterance(&heard, None);
            if let Some(kind) = to_check(&engine, &turn) {
                let expect = engines::expect(Some(kind));
                let [first, second] =
                    read_twice(recognisers, &speech.audio, expect, Some(&heard.text), priority).await?;
                turn = utterance(&first, Some(&second).filter(|second| !second.text.is_empty()));
            }
            if !turn.text.trim().is_empty() {
                engine.hear(turn.clone());
                utterances.push(turn);
            }
        }
        Ok((callee, utterances))
    }
}

/// The kind of number that the callee gives in `turn` or was asked for, or the approval that they give.
fn to_check(engine: &Engine, turn: &Utterance) -> Option<Kind> {
    let kind = || engine.clone().hear(turn.clone()).to_check().or(engine.expects().filter(|kind| kind.is_number()));
    (turn.source == Source::Callee).then(kind)?
}

/// What each recogniser makes of the same speech.
pub(crate) async fn read_twice(
    recognisers: [&dyn Recogniser; 2],
    audio: &Audio,
    expect: Expect,
    draft: Option<&str>,
    priority: Priority,
) -> Result<[Transcript; 2], EngineError> {
    let [first, second] = recognisers.map(|it| it.recognise_as(audio.clone(), expect, draft, priority));
    Ok(tokio::try_join!(first, second)?.into())
}

/// A wrong guess would count the agent's own claims as evidence, so only a plain case is decided.
fn find_callee(turns: &[(Channel, Transcript)]) -> Result<Channel, RecordingError> {
    let texts = |side| turns.iter().filter(move |(channel, _)| *channel == side).map(|(_, heard)| &heard.text);
    let requests = |side| texts(side).any(|text| REQUESTS.find_all(Folded::new(text).as_str()).next().is_some());
    let opening = |side| texts(side).find(|text| !text.is_empty()).cloned().unwrap_or_default();
    match (requests(Channel::Left), requests(Channel::Right)) {
        (true, false) => Ok(Channel::Right),
        (false, true) => Ok(Channel::Left),
        _ => Err(RecordingError::WhichCallee(opening(Channel::Left), opening(Channel::Right))),
    }
}
