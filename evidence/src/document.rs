//! What was said on a call: the input of `verify`.

use std::collections::HashSet;

use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use crate::contract::{Contract, Language};
use crate::error::{FormatError, without_bom};

/// The longest utterance that a document may hold, in bytes of UTF-8.
pub const MAX_UTTERANCE_BYTES: usize = 32 * 1024;
/// The most utterances that a document may hold.
pub const MAX_UTTERANCES: usize = 20_000;
/// The largest document or transcript that is read, in bytes.
pub const MAX_DOCUMENT_BYTES: usize = 16 * 1024 * 1024;

/// Who spoke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// Our agent, whoever dialled.
    Caller,
    /// The other party.
    Callee,
}

/// The state of the line. A job is only done on a call that ended normally.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Connection {
    /// Not dialled yet.
    Idle,
    /// Ringing.
    Dialing,
    /// In progress.
    Active,
    /// Ended normally.
    Completed,
    /// Never connected, or cut off by a fault.
    Failed,
}

/// Where an utterance is in the recording.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AudioSpan {
    /// Milliseconds from the start of the call.
    #[serde(serialize_with = "plain_number")]
    pub start_ms: f64,
    /// Milliseconds from the start of the call.
    #[serde(serialize_with = "plain_number")]
    pub end_ms: f64,
}

/// How sure the recognisers were, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asr {
    /// The score of the recogniser that gave the text.
    pub primary: f64,
    /// The score of a second one, if it listened too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secondary: Option<f64>,
}

/// What a second recogniser made of the same audio. In JSON it is the text, or `false` where it is missing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Json", try_from = "Json")]
pub enum Second {
    /// It was late, down or never asked, so a new number needs a read-back.
    Missing,
    /// Its words. Their score is [`Asr::secondary`].
    Heard(String),
}

impl From<Second> for Json {
    fn from(second: Second) -> Self {
        match second {
            Second::Missing => false.into(),
            Second::Heard(text) => text.into(),
        }
    }
}

impl TryFrom<Json> for Second {
    type Error = &'static str;

    fn try_from(written: Json) -> Result<Self, Self::Error> {
        match written {
            Json::Bool(false) => Ok(Self::Missing),
            Json::String(text) => Ok(Self::Heard(text)),
            _ => Err("expected the second recogniser's text, or false if it gave none"),
        }
    }
}

/// One stretch of speech by one party.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Utterance {
    /// Unique within the call.
    pub id: String,
    /// Who spoke.
    pub source: Source,
    /// The words.
    pub text: String,
    /// Milliseconds from the start of the call.
    #[serde(serialize_with = "plain_number")]
    pub t: f64,
    /// The language that a recogniser took it for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    /// Where it is in the recording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audio: Option<AudioSpan>,
    /// How sure the recognisers were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asr: Option<Asr>,
    /// The second reading, for speech. With `None` the text is taken as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second: Option<Second>,
    /// The text is the keys that were pressed, which are exact.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keyed: bool,
    /// The callee had just heard part of a sentence that is not on record, so a yes may answer that.
    #[serde(default, rename = "afterCut", skip_serializing_if = "std::ops::Not::not")]
    pub after_cut: bool,
}

/// Writes 2400 rather than 2400.0.
pub(crate) fn plain_number<S: serde::Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *number as i64;
    if whole as f64 == *number { serializer.serialize_i64(whole) } else { serializer.serialize_f64(*number) }
}

impl Utterance {
    /// An utterance with no language, audio or scores.
    pub fn new(id: impl Into<String>, source: Source, text: impl Into<String>, t: f64) -> Self {
        let (id, text) = (id.into(), text.into());
        Self {
            id,
            source,
            text,
            t,
            language: None,
            audio: None,
            asr: None,
            second: None,
            keyed: false,
            after_cut: false,
        }
    }

    /// The second recogniser's words, if it gave any.
    pub fn second_text(&self) -> Option<&str> {
        match &self.second {
            Some(Second::Heard(text)) => Some(text),
            _ => None,
        }
    }

    /// The key at fault and its problem, given the time of the utterance before.
    fn fault(&self, earliest: f64) -> Option<(&'static str, &'static str)> {
        let spans = |audio: AudioSpan| (0.0..=audio.end_ms).contains(&audio.start_ms) && audio.end_ms.is_finite();
        let scores = |asr: Asr| asr.secondary.iter().chain([&asr.primary]).all(|score| (0.0..=1.0).contains(score));
        let second = self.second_text().map_or(0, str::len);
        [
            (!self.id.trim().is_empty(), "id", "must not be empty"),
            (!self.text.trim().is_empty(), "text", "must not be empty"),
            (self.text.len() <= MAX_UTTERANCE_BYTES, "text", "is longer than the limit of 32 KiB"),
            (second <= MAX_UTTERANCE_BYTES, "second", "is longer than the limit of 32 KiB"),
            (self.t.is_finite() && self.t >= 0.0, "t", "must be a number of milliseconds, 0 or more"),
            (self.t >= earliest, "t", "is earlier than the utterance before it"),
            (self.audio.is_none_or(spans), "audio", "must start at 0 or later, and not end before it starts"),
            (self.asr.is_none_or(scores), "asr", "scores must be from 0 to 1"),
        ]
        .into_iter()
        .find_map(|(holds, key, problem)| (!holds).then_some((key, problem)))
    }
}

/// A call to be judged. However it is deserialised, it is also validated.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// The job.
    pub contract: Contract,
    /// The day of the call, from which "tomorrow" is counted.
    pub reference_date: Date,
    /// How the call ended.
    pub connection: Connection,
    /// What was said, in order.
    pub utterances: Vec<Utterance>,
}

#[derive(Deserialize)]
#[serde(remote = "Document", deny_unknown_fields, rename_all = "camelCase")]
#[serde(expecting = "an object with contract, referenceDate, connection and utterances")]
struct Unchecked {
    contract: Contract,
    reference_date: Date,
    connection: Connection,
    utterances: Vec<Utterance>,
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let document = Unchecked::deserialize(deserializer)?;
        document.validate().map_err(serde::de::Error::custom)?;
        Ok(document)
    }
}

impl Document {
    /// Reads a document in JSON.
    pub fn parse(text: &str) -> Result<Document, FormatError> {
        #[derive(Deserialize)]
        struct Shape(#[serde(with = "Unchecked")] Document);

        let Shape(document) = from_json(text)?;
        document.validate()?;
        Ok(document)
    }

    /// Checks a document that was built in code. Loading one does this already.
    pub fn validate(&self) -> Result<(), FormatError> {
        let requires = self.contract.required().next().is_some();
        FormatError::unless(requires, "contract.require", "must require at least one field, such as `confirmed`")?;
        let count = self.utterances.len();
        FormatError::unless((1..=MAX_UTTERANCES).contains(&count), "utterances", "must hold 1 to 20000 utterances")?;
        let mut ids = HashSet::with_capacity(count);
        let mut earliest = 0.0;
        for (index, utterance) in self.utterances.iter().enumerate() {
            let repeated = (!ids.insert(&utterance.id)).then_some(("id", "is used twice"));
            if let Some((key, problem)) = utterance.fault(earliest).or(repeated) {
                return Err(FormatError::new(format!("utterances[{index}].{key}"), problem));
            }
            earliest = utterance.t;
        }
        Ok(())
    }
}

/// Reads JSON of a document's size, with the line and key of any error.
pub(crate) fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    FormatError::check_size(text, MAX_DOCUMENT_BYTES)?;
    let mut json = serde_json::Deserializer::from_str(without_bom(text));
    let parsed = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        FormatError::from_serde(Some(error.path()), Some(error.inner().line()), &error.inner().to_string())
    })?;
    json.end().map_err(|error| FormatError::from_serde(None, Some(error.line()), &error.to_string()))?;
    Ok(parsed)
}
