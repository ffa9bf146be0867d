//! Judging a call that was held elsewhere. Nothing is stored.

mod upload;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use earwitness_evidence::transcript::{self, Options, TranscriptError};
use earwitness_evidence::{Contract, Document, LOWEST_SCORE, Verdict, verify};
use indicatif::ProgressBar;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;

use super::AtDesk;
use super::auth::{Manage, May};
use super::body::Body;
use super::problem::Problem;
use super::view::VerdictSchema;
use crate::admission::Busy;
use crate::desk::Refusal;
use crate::doctor::causes;
use crate::recording::{Channel, Recording, RecordingError};
use upload::{RecordingForm, Upload};

/// Each mention quotes its whole turn, so a few long turns full of values could make a verdict of gigabytes.
const MAX_QUOTED_BYTES: usize = 16 << 20;

/// A transcript to judge.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Transcript {
    /// "Speaker: text" lines, WebVTT, SubRip, or a `verify` document's JSON.
    #[schema(example = "Agent: A table for two at 7 pm, please.\nRestaurant: You're booked.")]
    transcript: String,
    /// The job. It replaces a document's own; with neither, only `confirmed` is required.
    #[schema(value_type = Option<Object>)]
    contract: Option<Contract>,
    /// The labels of the other party's speakers, where they are not plain.
    #[serde(default)]
    callee: Vec<String>,
    /// The day of the call. The default is today.
    #[schema(value_type = Option<String>, format = Date)]
    date: Option<Date>,
}

/// A call, and the verdict on it.
#[derive(Serialize, ToSchema)]
struct Verified {
    /// The call as it was read: a `verify` document.
    #[schema(value_type = Object)]
    document: Document,
    #[schema(value_type = VerdictSchema)]
    result: Verdict,
    /// For a recording, the callee's channel: `left` or `right`.
    #[serde(skip_serializing_if = "Option::is_none")]
    callee: Option<String>,
}

/// It can take more than a frame, so call it on a blocking thread.
fn judge(document: Document, callee: Option<Channel>) -> Result<Response, Problem> {
    let result = verify(&document);
    if result.evidence.iter().map(|evidence| evidence.transcript.len()).sum::<usize>() > MAX_QUOTED_BYTES {
        return Err(Problem::invalid("the verdict would quote over 16 MiB; cut the longest turns into shorter ones"));
    }
    Ok(Json(Verified { document, result, callee: callee.map(|side| side.to_string()) }).into_response())
}

fn unclear_callee(detail: impl ToString) -> Problem {
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "unclear_callee", detail)
}

/// Judge a transcript
#[utoipa::path(post, path = "/v1/verify", tag = "verify", request_body = Transcript,
    responses((status = OK, description = "The verdict, done or not", body = Verified)))]
pub(super) async fn verify_transcript(State(desk): AtDesk, _: May<Manage>, body: Body) -> Result<Response, Problem> {
    let Transcript { transcript, contract, callee, date } = body.parse()?;
    let reference_date = date.unwrap_or_else(|| desk.board.config.today());
    let read = move || match transcript::parse(&transcript, &Options { contract, reference_date, callees: callee }) {
        Ok(document) => judge(document, None),
        Err(unclear @ (TranscriptError::UnclearCallee { .. } | TranscriptError::UnknownCallee { .. })) => {
            Err(unclear_callee(unclear))
        }
        Err(error) => Err(Problem::invalid(error)),
    };
    spawn_blocking(read).await.map_err(Problem::crashed)?
}

/// Judge a two-channel recording
///
/// A node judges one at a time, and live calls' speech goes first. Closing the connection stops the work.
#[utoipa::path(post, path = "/v1/verify/recording", tag = "verify",
    request_body(content = RecordingForm, content_type = "multipart/form-data"),
    responses((status = OK, description = "The verdict, done or not", body = Verified)))]
pub(super) async fn verify_recording(
    State(desk): AtDesk,
    _: May<Manage>,
    request: Request,
) -> Result<Response, Problem> {
    let form = upload::form(request)?;
    let engines = desk.board.engines().ok_or(Refusal::from(Busy::Loading))?.clone();
    let busy = |why| Problem::new(StatusCode::TOO_MANY_REQUESTS, "busy", format!("{why}; try again later"));
    let turn = desk.upload.clone().try_lock_owned().map_err(|_| busy("another recording is being judged"))?;
    if !desk.board.lines.has_room() {
        return Err(busy("the server has all the calls that it can hold"));
    }
    let Upload { audio, contract, callee, date } = Upload::read(form).await?;
    let job = (contract, date.unwrap_or_else(|| desk.board.config.today()));

    let ((_waiting, abandoned), runtime) = (oneshot::channel::<()>(), Handle::current());
    let hear = move || {
        let (_turn, progress) = (turn, ProgressBar::hidden());
        let recording = Recording::open(audio.path())?.beside_calls();
        let heard = recording.document([&engines.recogniser, &engines.second], job, LOWEST_SCORE, callee, &progress);
        let (callee, document) = runtime.block_on(async {
            tokio::select! {
                heard = heard => heard.map_err(Problem::from),
                _ = abandoned => Err(Problem::invalid("the connection was closed")),
            }
        })?;
        judge(document, Some(callee))
    };
    spawn_blocking(hear).await.map_err(Problem::crashed)?
}

impl From<RecordingError> for Problem {
    fn from(error: RecordingError) -> Self {
        match error {
            RecordingError::WhichCallee(left, right) => unclear_callee(format!(
                "it is not clear which channel is the callee; the left begins {left:?}, and the right {right:?}"
            )),
            RecordingError::Engine(_) | RecordingError::Open(_) => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", error)
            }
            _ => Self::invalid(causes(error)),
        }
    }
}
