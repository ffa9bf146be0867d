//! Reply times over recent calls.

use std::cmp::Reverse;

use axum::Json;
use axum::extract::{Query, State};
use earwitness_call::{Latency, REPLY_BUDGET_MS};
use earwitness_store::Replies;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use utoipa::{IntoParams, ToSchema};

use super::AtDesk;
use super::auth::{Inspect, May};
use super::problem::Problem;

/// So that the answer costs the same however many calls are stored.
const MOST_CALLS: u32 = 2000;
const BIN_MS: u64 = 50;
const BINS: usize = 31;
/// The series has at most this many periods, of the shortest of these lengths that covers the calls.
const PERIODS: i64 = 48;
const PERIOD_MINUTES: [i64; 7] = [1, 5, 15, 60, 6 * 60, 24 * 60, 7 * 24 * 60];
const SLOWEST: usize = 5;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Which {
    /// Calls made from this time on.
    #[param(value_type = Option<String>, format = DateTime)]
    since: Option<Timestamp>,
    /// True for simulated and practice calls, in place of real ones.
    simulated: Option<bool>,
}

/// Some times, by nearest rank. Both are null if there are none.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Spread {
    replies: usize,
    p50_ms: Option<u64>,
    p95_ms: Option<u64>,
}

impl FromIterator<u64> for Spread {
    fn from_iter<T: IntoIterator<Item = u64>>(times: T) -> Self {
        let Latency { turns, ttfa_p50_ms, ttfa_p95_ms, .. } = Latency::of(times.into_iter().collect());
        Self { replies: turns, p50_ms: ttfa_p50_ms, p95_ms: ttfa_p95_ms }
    }
}

#[derive(Serialize, ToSchema)]
struct Period {
    #[schema(value_type = String, format = DateTime)]
    start: Timestamp,
    reply: Spread,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SlowCall {
    call_id: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    slowest_ms: u64,
}

/// From the end of the callee's speech to the reply's first audio, as the server timed it.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ReplyTimes {
    /// How many calls are counted: the latest 2,000 at most.
    calls: usize,
    /// Whether earlier calls were left out for that limit.
    truncated: bool,
    budget_ms: u64,
    /// How many replies began within the budget.
    within_budget: usize,
    reply: Spread,
    recognition: Spread,
    turn_end: Spread,
    speech: Spread,
    bin_ms: u64,
    /// How many replies took up to `binMs`, up to twice that, and so on. The last has all that are slower.
    histogram: Vec<usize>,
    period_ms: i64,
    /// Each period that has calls, oldest first.
    series: Vec<Period>,
    /// The calls with the slowest replies.
    slowest: Vec<SlowCall>,
}

fn totals(call: &Replies) -> impl Iterator<Item = u64> {
    call.stages.iter().map(|stages| stages.iter().fold(0, |sum: u64, ms| sum.saturating_add(*ms)))
}

impl ReplyTimes {
    /// `calls` has the newest first.
    fn of(mut calls: Vec<Replies>) -> Self {
        let truncated = calls.len() > MOST_CALLS as usize;
        calls.truncate(MOST_CALLS as usize);
        let all = || calls.iter().flat_map(totals);
        let [recognition, turn_end, speech] =
            [0, 1, 2].map(|stage| calls.iter().flat_map(|call| &call.stages).map(|ms| ms[stage]).collect::<Spread>());
        let mut histogram = vec![0; BINS];
        all().for_each(|ms| histogram[((ms.saturating_sub(1) / BIN_MS) as usize).min(BINS - 1)] += 1);

        let time = |call: &Replies| call.created_at.as_millisecond();
        let span = calls.first().zip(calls.last()).map_or(0, |(newest, oldest)| time(newest) - time(oldest));
        let mut lengths = PERIOD_MINUTES.into_iter().map(|minutes| minutes * 60_000);
        let period_ms = lengths.find(|length| span / length < PERIODS - 1).unwrap_or(span / (PERIODS - 2));
        let start = |call: &Replies| time(call) / period_ms * period_ms;
        let series = calls.chunk_by(|a, b| start(a) == start(b)).rev().map(|calls| Period {
            start: Timestamp::from_millisecond(start(&calls[0])).unwrap_or_default(),
            reply: calls.iter().flat_map(totals).collect(),
        });

        let slow = |call: &Replies| SlowCall {
            call_id: call.call_id.clone(),
            created_at: call.created_at,
            slowest_ms: totals(call).max().unwrap_or_default(),
        };
        let mut slowest: Vec<_> = calls.iter().map(slow).collect();
        slowest.sort_by_key(|call| Reverse(call.slowest_ms));
        slowest.truncate(SLOWEST);
        Self {
            calls: calls.len(),
            truncated,
            budget_ms: REPLY_BUDGET_MS,
            within_budget: all().filter(|ms| *ms <= REPLY_BUDGET_MS).count(),
            reply: all().collect(),
            recognition,
            turn_end,
            speech,
            bin_ms: BIN_MS,
            histogram,
            period_ms,
            series: series.collect(),
            slowest,
        }
    }
}

/// Sum up the reply times of recent calls
///
/// It covers calls that have ended, on any node. Calls in text and typed turns are left out.
#[utoipa::path(get, path = "/v1/latency", tag = "calls", params(Which),
    responses((status = OK, description = "The figures", body = ReplyTimes)))]
pub(super) async fn get_latency(
    State(desk): AtDesk,
    _: May<Inspect>,
    Query(Which { since, simulated }): Query<Which>,
) -> Result<Json<ReplyTimes>, Problem> {
    let (simulated, since) = (simulated.unwrap_or_default(), since.unwrap_or(Timestamp::MIN));
    let calls = desk.store().reply_times(simulated, since, MOST_CALLS + 1).await?;
    spawn_blocking(|| Json(ReplyTimes::of(calls))).await.map_err(Problem::crashed)
}
