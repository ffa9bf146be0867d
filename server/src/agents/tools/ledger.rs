//! The tools that have run on one call. It outlives any reply and any agent, so that none runs twice.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use earwitness_call::{Input, News};
use earwitness_engines::cloud::VendorError;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use serde_json::{Value as Json, json};
use tokio::time::timeout;
use tracing::Instrument;

use crate::agents::remote::Case;

const PATIENCE: Duration = Duration::from_secs(5);
const MOST_RUNS: usize = 32;
const OUTPUT_CHARS: usize = 2000;

/// What a tool gave.
#[derive(Clone)]
pub(in crate::agents) struct Output {
    /// For the model.
    pub text: String,
    /// A sentence that says where it is from, which the callee must hear.
    pub source: Option<String>,
}

pub(in crate::agents) type Run = Shared<BoxFuture<'static, Output>>;

#[derive(Default)]
pub(in crate::agents) struct Ledger(Mutex<Vec<(String, Json, Run)>>);

impl Ledger {
    /// Starts `work`, with the run's number on this call, unless the tool has already had these arguments.
    pub(super) fn run_once<F>(
        &self,
        case: &Case,
        name: &str,
        arguments: &Json,
        work: impl FnOnce(usize) -> F,
    ) -> Result<Run, String>
    where
        F: Future<Output = Result<Output, VendorError>> + Send + 'static,
    {
        let mut runs = self.runs();
        if let Some((.., run)) = runs.iter().find(|(other, given, _)| other == name && given == arguments) {
            return Ok(run.clone());
        }
        if runs.len() >= MOST_RUNS {
            return Err("this call has used too many tools".into());
        }
        let (work, inputs, label) = (work(runs.len() + 1), case.inputs.clone(), name.to_owned());
        let run = async move {
            let output = timeout(PATIENCE, work).await.unwrap_or(Err(VendorError::Stalled));
            let detail = Some(
                output.as_ref().map_or_else(|error| format!("{label} failed: {error}"), |_| format!("{label} ran")),
            );
            _ = inputs.send(Input::Agent(News::Did { action: "tool".into(), detail })).await;
            let failed =
                |error| Output { text: format!("Failed: {error}. It may still have taken effect."), source: None };
            output.map_or_else(failed, |output| Output {
                text: output.text.chars().take(OUTPUT_CHARS).collect(),
                ..output
            })
        };
        let run = run.boxed().shared();
        tokio::spawn(run.clone().in_current_span());
        runs.push((name.into(), arguments.clone(), run.clone()));
        Ok(run)
    }

    /// Notes keys that the call has pressed.
    pub fn pressed(&self, keys: &str) {
        let (mut runs, done) = (self.runs(), Output { text: "done".into(), source: None });
        if runs.len() < MOST_RUNS {
            runs.push((super::KEYS.into(), json!({"keys": keys}), std::future::ready(done).boxed().shared()));
        }
    }

    /// Each run with its output, for the model, once all are over.
    pub async fn history(&self) -> String {
        let (runs, mut history) = (self.runs().clone(), String::new());
        for (name, arguments, run) in runs {
            history += &format!("You have already run {name} with {arguments}, which gave: {}\n", run.await.text);
        }
        history
    }

    /// What the runs that are over gave.
    pub fn outputs(&self) -> String {
        self.runs().iter().filter_map(|(.., run)| run.peek()).map(|output| output.text.as_str()).collect()
    }

    fn runs(&self) -> MutexGuard<'_, Vec<(String, Json, Run)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
