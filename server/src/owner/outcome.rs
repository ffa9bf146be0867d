//! What came of a question.

use earwitness_call::EndReason;
use earwitness_evidence::Asking;
use earwitness_store::StoredCall;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::SIMULATED;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AskStatus {
    /// The contact answered.
    Completed,
    /// Nobody picked up, or a machine did.
    Missed,
    /// The contact rejected the call, or hung up with no answer.
    Declined,
    /// The time ran out.
    Timeout,
    /// The call could not be placed, or broke, or the PIN was wrong.
    Failed,
}

/// What came of a question.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Outcome {
    /// The call's id.
    pub id: String,
    pub status: AskStatus,
    /// All that the contact said or keyed in answer. It never has a machine's words.
    pub answer: String,
    /// True only for a clear, unconditional yes to a request for approval.
    pub approved: bool,
    /// Why a request was not approved: `declined`, `retracted`, `hedged`, `ambiguous` or `never_mentioned`.
    pub reason: Option<String>,
    #[schema(value_type = Option<String>, example = "agent_hangup")]
    pub end_reason: Option<EndReason>,
    /// No person was asked.
    pub simulated: bool,
}

impl Outcome {
    /// `is_overdue` says that we ended the call, as its time was up.
    pub(super) fn of(call: &StoredCall, is_overdue: bool) -> Self {
        use EndReason::*;
        let (verdict, approval) = (call.result.as_ref(), Asking::Approval.field());
        let words = verdict.iter().flat_map(|verdict| &verdict.evidence).map(|evidence| evidence.span.trim());
        let answer = words.collect::<Vec<_>>().join(" ");
        let reason = verdict.and_then(|verdict| verdict.open.get(approval)).map(|open| open.reason.clone());
        // "Hold on", or a yes that came too early, is returned but answers nothing.
        let is_answered = !answer.is_empty() && reason.as_deref() != Some("never_mentioned");
        let status = match call.end_reason {
            Some(NoAnswer | Voicemail | Screened | MenuFailed | HoldLimit) => AskStatus::Missed,
            Some(AgentHangup | CalleeHangup | Silence | BudgetExceeded | DoNotCall) if is_answered => {
                AskStatus::Completed
            }
            Some(Busy | CalleeHangup | DoNotCall) => AskStatus::Declined,
            Some(Silence | BudgetExceeded | CutOff) => AskStatus::Timeout,
            None | Some(Cancelled) if is_overdue => AskStatus::Timeout,
            _ => AskStatus::Failed,
        };
        let is_yes = verdict.is_some_and(|verdict| verdict.complete && verdict.fields.contains_key(approval));
        Self {
            id: call.id.clone(),
            status,
            answer: if status == AskStatus::Missed { String::new() } else { answer },
            approved: is_yes && status == AskStatus::Completed,
            reason,
            end_reason: call.end_reason,
            simulated: call.to.starts_with(SIMULATED),
        }
    }

    /// Whether the contact said no.
    pub fn is_refused(&self) -> bool {
        self.status == AskStatus::Completed && matches!(self.reason.as_deref(), Some("declined" | "retracted"))
    }
}
