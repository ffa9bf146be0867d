//! Holds the calls that were made against the server's own record of them.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use earwitness_call::{EndReason, EventKind, Trace};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;

use super::tally::Sent;
use crate::target::{Listed, Target};

/// The server's clock may be behind ours by this much.
const SKEW: SignedDuration = SignedDuration::from_mins(5);
/// Seconds to wait for the last calls to be saved, or for other nodes to close a dead one's.
const TRIES: u32 = 20;
const EXAMPLES: usize = 10;
/// The most calls whose logs are read for the stages of their replies.
const TRACED: usize = 100;

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Audit {
    /// By the server's reason.
    pub endings: BTreeMap<&'static str, u64>,
    /// The server has no record that they ended.
    pub lost: u64,
    /// They seemed whole at the wire, but the server ended them with an error.
    pub failed: u64,
    pub verdicts_compared: u64,
    pub verdicts_changed: u64,
    /// The first few changes.
    pub changes: Vec<String>,
    /// The server held them under another contract than the original's, so their verdicts say nothing.
    pub other_contract: u64,
    /// The server's own times for the replies of calls from all through the run.
    #[serde(skip)]
    pub traces: Vec<Trace>,
}

impl Audit {
    pub(super) async fn of(sent: &[Sent], target: &Target, since: Timestamp) -> anyhow::Result<Self> {
        let mut tries = 1..TRIES;
        loop {
            let calls = target.calls(since - SKEW).await?;
            let calls: HashMap<_, _> =
                calls.iter().filter_map(|call| Some((call.carrier_id.as_ref()?, call))).collect();
            let mut audit = Self::default();
            sent.iter().for_each(|sent| audit.add(sent, calls.get(&sent.sid).copied()));
            if audit.lost == 0 || tries.next().is_none() {
                let ended = sent.iter().filter_map(|sent| calls.get(&sent.sid).filter(|it| it.end_reason.is_some()));
                for call in ended.step_by(sent.len().div_ceil(TRACED).max(1)) {
                    for event in target.events(&call.id).await? {
                        if let EventKind::Trace { trace } = event.kind {
                            audit.traces.push(trace);
                        }
                    }
                }
                return Ok(audit);
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    fn add(&mut self, sent: &Sent, listed: Option<&Listed>) {
        let Some(Listed { end_reason: Some(reason), result, contract, .. }) = listed else { return self.lost += 1 };
        *self.endings.entry(reason.as_str()).or_default() += 1;
        if !sent.is_whole {
            return;
        }
        self.failed += u64::from(matches!(reason, EndReason::Error | EndReason::CarrierError | EndReason::ServerLost));
        let Some((original, result)) = sent.script.original.as_ref().zip(result.as_ref()) else { return };
        if json!(original.contract) != *contract {
            return self.other_contract += 1;
        }
        self.verdicts_compared += 1;
        let was = &original.verdict;
        if (was.status, &was.fields) != (result.status, &result.fields) {
            self.verdicts_changed += 1;
            if self.changes.len() < EXAMPLES {
                let [was, is] = [json!([was.status, was.fields]), json!([result.status, result.fields])];
                self.changes.push(format!("{}: was {was}, is {is}", listed.map_or("", |call| &call.id)));
            }
        }
    }
}
