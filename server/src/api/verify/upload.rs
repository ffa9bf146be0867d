//! The form that carries a recording.

use std::io;
use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use clap::ValueEnum;
use earwitness_evidence::Contract;
use jiff::civil::Date;
use multer::{Constraints, Field, Multipart, SizeLimit};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;
use utoipa::ToSchema;

use crate::api::body;
use crate::api::problem::Problem;
use crate::recording::Channel;

/// An hour of 8 kHz stereo WAV fits.
const MAX_BYTES: u64 = 128 << 20;
/// An upload that stalls must not keep out the next for ever.
const ARRIVAL: Duration = Duration::from_mins(10);

/// A recording to judge.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(in crate::api) struct RecordingForm {
    /// WAV, FLAC, MP3 or Ogg, with one party on each channel: up to 128 MiB and an hour.
    #[schema(format = Binary)]
    audio: String,
    /// The job, in YAML or JSON.
    #[schema(example = "{goal: table, language: en, require: {confirmed: true}}")]
    contract: String,
    /// The other party's channel, `left` or `right`. By default, the one that does not ask for the booking.
    #[schema(nullable = false)]
    callee: Option<String>,
    /// The day of the call. The default is today.
    #[schema(format = Date, nullable = false)]
    date: Option<String>,
}

pub(super) struct Upload {
    /// Only its owner can read it, and it goes when this is dropped.
    pub audio: NamedTempFile,
    pub contract: Contract,
    pub callee: Option<Channel>,
    pub date: Option<Date>,
}

/// Refuses what the headers already show to be wrong, before any of the body is read.
pub(super) fn form(request: Request) -> Result<Multipart<'static>, Problem> {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if header(CONTENT_LENGTH).parse().is_ok_and(|length: u64| length > MAX_BYTES) {
        return Err(multer::Error::StreamSizeExceeded { limit: MAX_BYTES }.into());
    }
    let boundary = multer::parse_boundary(header(CONTENT_TYPE))?;
    let sizes =
        SizeLimit::new().whole_stream(MAX_BYTES).per_field(body::MAX_BYTES as u64).for_field("audio", MAX_BYTES);
    let constraints = Constraints::new().allowed_fields(vec!["audio", "contract", "callee", "date"]).size_limit(sizes);
    Ok(Multipart::with_constraints(request.into_body().into_data_stream(), boundary, constraints))
}

impl Upload {
    pub async fn read(form: Multipart<'static>) -> Result<Self, Problem> {
        timeout(ARRIVAL, Self::read_fields(form)).await.unwrap_or(Err(multer::Error::IncompleteStream.into()))
    }

    async fn read_fields(mut form: Multipart<'static>) -> Result<Self, Problem> {
        let (mut audio, mut contract, mut callee, mut date) = (None, None, None, None);
        while let Some(field) = form.next_field().await? {
            let name = field.name().unwrap_or_default().to_owned();
            if name == "audio" {
                audio = Some(spool(field).await?);
                continue;
            }
            let (text, wrong) = (field.text().await?, |why: String| Problem::invalid(format!("{name}: {why}")));
            match name.as_str() {
                "contract" => contract = Some(Contract::parse(&text).map_err(|why| wrong(why.to_string()))?),
                "date" => date = Some(text.parse::<Date>().map_err(|_| wrong("write it as YYYY-MM-DD".into()))?),
                _ => callee = Some(Channel::from_str(&text, true).map_err(|_| wrong("it is left or right".into()))?),
            }
        }
        let needed = || Problem::invalid("the form needs both `audio` and `contract`");
        let (audio, contract) = audio.zip(contract).ok_or_else(needed)?;
        Ok(Self { audio, contract, callee, date })
    }
}

async fn spool(mut field: Field<'static>) -> Result<NamedTempFile, Problem> {
    let no_room = |cause: io::Error| {
        tracing::error!("an upload could not be written to the temporary folder: {cause}");
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", "the server cannot hold the file; see its log")
    };
    let spooled = NamedTempFile::new().map_err(no_room)?;
    let mut file = tokio::fs::File::from_std(spooled.reopen().map_err(no_room)?);
    while let Some(chunk) = field.chunk().await? {
        file.write_all(&chunk).await.map_err(no_room)?;
    }
    file.flush().await.map_err(no_room)?;
    Ok(spooled)
}

impl From<multer::Error> for Problem {
    fn from(error: multer::Error) -> Self {
        let too_large = |detail: String| Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail);
        match error {
            multer::Error::StreamSizeExceeded { .. } => too_large(format!(
                "the upload is over the limit of {} MiB; save it as FLAC or MP3, or use `earwitness verify`",
                MAX_BYTES >> 20
            )),
            multer::Error::FieldSizeExceeded { .. } => too_large(error.to_string()),
            _ => Self::new(StatusCode::BAD_REQUEST, "bad_request", format!("send multipart/form-data: {error}")),
        }
    }
}
