//! How far a call's job is proved, by the call and by records from outside it.

use earwitness_evidence::proof::{ActionProof, Expectation, Level, Observation, prove};
use earwitness_evidence::{Contract, Verdict};
use earwitness_store::{StoreError, StoredCall};
use jiff::Timestamp;
use serde_json::json;

use super::{Desk, Refusal};

const CONFIRMED: &str = "confirmed";

impl Desk {
    /// Keeps an outside record. False means that the same one was already there.
    pub async fn add_proof(&self, call: &StoredCall, record: &Observation) -> Result<bool, Refusal> {
        if record.source.level() <= Level::Conversation {
            return Err(Refusal::Invalid("source must be outside the call, such as `email` or `calendar`".into()));
        }
        expectation(&call.contract, verdict(call)?)?;
        Ok(self.store().add_proof(&call.id, record).await?)
    }

    pub async fn prove(&self, call: &StoredCall) -> Result<ActionProof, Refusal> {
        let (verdict, now) = (verdict(call)?, Timestamp::now());
        let expected = expectation(&call.contract, verdict)?;
        let mut records = self.store().proofs(&call.id).await?;
        // A record of a booking confirms it, unless it says otherwise.
        records.iter_mut().for_each(|record| _ = record.fields.entry(CONFIRMED).or_insert(true.into()));
        // Another node's clock may be ahead of ours.
        records.insert(0, Observation::from_verdict(&expected.action, verdict, call.ended_at.unwrap_or(now).min(now)));
        Ok(prove(&expected, &records, now))
    }
}

fn verdict(call: &StoredCall) -> Result<&Verdict, StoreError> {
    call.result.as_ref().ok_or(StoreError::WrongStatus(call.status))
}

/// What the call settled, and what the contract asked for where it did not. With less, any record would match.
fn expectation(contract: &Contract, verdict: &Verdict) -> Result<Expectation, Refusal> {
    let mut fields = verdict.fields.clone();
    for field in &verdict.missing {
        let wanted = if field == CONFIRMED { Some(json!(true)) } else { contract.wanted(field).map(|it| it.to_json()) };
        let unknown = || Refusal::Conflict(format!("the call settled no {field}, so no record can be matched to it"));
        fields.insert(field.clone(), wanted.ok_or_else(unknown)?);
    }
    Ok(Expectation { action: contract.goal.clone(), fields })
}
