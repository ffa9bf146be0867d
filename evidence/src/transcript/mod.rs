//! Transcripts as people have them: JSON, "Speaker: text" logs, and WebVTT or SubRip captions.
//!
//! ```
//! use earwitness_evidence::Source;
//! use earwitness_evidence::transcript::{Options, parse};
//!
//! let log = "Agent: Could I book 7:30 pm?\nRestaurant: Let me look.\n7:30 works, you're booked.";
//! let document = parse(log, &Options::new(jiff::civil::date(2027, 3, 10)))?;
//! assert_eq!(document.utterances[1].source, Source::Callee);
//! assert_eq!(document.utterances[1].text, "Let me look. 7:30 works, you're booked.");
//! # Ok::<(), earwitness_evidence::transcript::TranscriptError>(())
//! ```

mod captions;
mod log;
mod speakers;

use jiff::civil::Date;
use serde::Deserialize;

use crate::contract::Contract;
use crate::document::{
    AudioSpan, Connection, Document, MAX_DOCUMENT_BYTES, MAX_UTTERANCE_BYTES, MAX_UTTERANCES, Utterance, from_json,
};
use crate::error::{FormatError, without_bom};
use crate::text::is_japanese;

/// What a transcript may not say itself.
#[derive(Clone, Debug)]
pub struct Options {
    /// The job. It replaces a document's own; a transcript with neither requires only `confirmed`.
    pub contract: Option<Contract>,
    /// The day of the call, where the file does not give it.
    pub reference_date: Date,
    /// The labels of the other party's speakers. If empty, the usual labels are recognised.
    pub callees: Vec<String>,
}

impl Options {
    /// Options with no contract and no labels.
    pub fn new(reference_date: Date) -> Self {
        Self { contract: None, reference_date, callees: Vec::new() }
    }
}

/// Why a transcript could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TranscriptError {
    /// It is malformed, or past a limit.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// No line says who is speaking.
    #[error("no speakers found; expected JSON, WebVTT, or lines such as \"Restaurant: You're booked\"")]
    NoSpeakers,
    /// The labels do not show who the other party is. [`Options::callees`] settles it.
    #[error("cannot tell which of the speakers {speakers:?} is the callee, the party whose words are the evidence")]
    UnclearCallee {
        /// Every label, in order of first appearance.
        speakers: Vec<String>,
    },
    /// A label in [`Options::callees`] is not in the transcript.
    #[error("no speaker is called {label:?}; the speakers are {speakers:?}")]
    UnknownCallee {
        /// The label that was asked for.
        label: String,
        /// Every label, in order of first appearance.
        speakers: Vec<String>,
    },
}

/// What one speaker said, before it is known which side they are on.
struct Turn {
    speaker: String,
    text: String,
    line: usize,
    audio: Option<AudioSpan>,
}

impl Turn {
    fn append(&mut self, words: &str) -> Result<(), FormatError> {
        let words = words.trim();
        if self.text.len() + words.len() >= MAX_UTTERANCE_BYTES {
            return Err(at_line(self.line, "this turn is longer than the limit of 32 KiB"));
        }
        // Japanese is wrapped without spaces, and one could split a word.
        let wrapped = !self.text.ends_with(|c: char| c.is_ascii()) && !words.starts_with(|c: char| c.is_ascii());
        if !self.text.is_empty() && !words.is_empty() && !wrapped {
            self.text.push(' ');
        }
        self.text.push_str(words);
        Ok(())
    }
}

fn begin(turns: &mut Vec<Turn>, speaker: &str, line: usize, audio: Option<AudioSpan>) -> Result<(), FormatError> {
    if turns.len() == MAX_UTTERANCES {
        return Err(at_line(line, "the transcript has more turns than the limit of 20000"));
    }
    turns.push(Turn { speaker: speaker.to_owned(), text: String::new(), line, audio });
    Ok(())
}

fn at_line(line: usize, problem: &str) -> FormatError {
    FormatError { line: Some(line), ..FormatError::new("", problem) }
}

/// A document whose other keys the options can supply.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Partial {
    contract: Option<Contract>,
    reference_date: Option<Date>,
    connection: Option<Connection>,
    utterances: Vec<Utterance>,
}

/// Reads a transcript in any of the formats, which it tells apart by how the text starts.
pub fn parse(text: &str, options: &Options) -> Result<Document, TranscriptError> {
    FormatError::check_size(text, MAX_DOCUMENT_BYTES)?;
    let text = without_bom(text);
    let start = text.trim_start();
    let list = start.strip_prefix('[').is_some_and(|items| items.trim_start().starts_with(['{', ']']));
    let partial = match start.starts_with('{') {
        true if options.contract.is_none() => return Ok(Document::parse(text)?),
        true => from_json(text)?,
        false if list => Partial { utterances: from_json(text)?, ..Partial::default() },
        false => Partial { utterances: labelled(text, options)?, ..Partial::default() },
    };
    let contract = match options.contract.clone().or(partial.contract) {
        Some(contract) => contract,
        None => {
            let is_in_japanese = partial.utterances.iter().any(|said| said.text.chars().any(is_japanese));
            let language = if is_in_japanese { "ja" } else { "en" };
            Contract::parse(&format!("{{goal: transcript, language: {language}, require: {{confirmed: true}}}}"))?
        }
    };
    let document = Document {
        contract,
        reference_date: partial.reference_date.unwrap_or(options.reference_date),
        connection: partial.connection.unwrap_or(Connection::Completed),
        utterances: partial.utterances,
    };
    document.validate()?;
    Ok(document)
}

fn labelled(text: &str, options: &Options) -> Result<Vec<Utterance>, TranscriptError> {
    let mut turns = if captions::is_captions(text) { captions::turns(text)? } else { log::turns(text)? };
    turns.retain(|turn| !turn.text.is_empty());
    let sources = speakers::sources(&turns, &options.callees)?;
    let mut on_same_line = 0;
    let mut last_line = 0;
    let utterance = |(index, (turn, source)): (usize, (Turn, _))| {
        on_same_line = if turn.line == last_line { on_same_line + 1 } else { 0 };
        last_line = turn.line;
        let id = match on_same_line {
            0 => format!("line-{}", turn.line),
            more => format!("line-{}-{}", turn.line, more + 1),
        };
        let t = turn.audio.map_or(index as f64 * 1000.0, |audio| audio.start_ms);
        Utterance { audio: turn.audio, ..Utterance::new(id, source, turn.text, t) }
    };
    Ok(turns.into_iter().zip(sources).enumerate().map(utterance).collect())
}
