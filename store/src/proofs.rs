//! Outside records of what a call led to.

use earwitness_evidence::proof::Observation;
use jiff::Timestamp;
use serde_json::{Value as Json, json};

use crate::db::{commit, sql};
use crate::error::check_name;
use crate::mask::Masker;
use crate::{Result, Status, Store, StoreError};

/// The most records that one call keeps.
const MAX_PROOFS: i64 = 100;

impl Store {
    /// Keeps a record with the call, its fields masked. Returns false if the same one is there already.
    pub async fn add_proof(&self, id: &str, observation: &Observation) -> Result<bool> {
        check_name("a record's id", &observation.id)?;
        let mut masked = json!(observation);
        Masker::default().document(&mut masked["fields"]);
        let mut tx = self.db().begin().await?;
        self.hold(&mut tx, id, &[Status::Draft, Status::Queued, Status::Dialling, Status::Live, Status::Ended]).await?;
        let earlier = sql!("SELECT json FROM proofs WHERE call_id = $1 AND id = $2", id, observation.id);
        if let Some(earlier) = earlier.optional(&mut tx).await? {
            return if earlier.document::<Json>("json")? == masked { Ok(false) } else { Err(StoreError::KeyReused) };
        }
        if sql!("SELECT COUNT(*) AS n FROM proofs WHERE call_id = $1", id).number(&mut tx).await? >= MAX_PROOFS {
            return Err(StoreError::Invalid(format!("a call keeps at most {MAX_PROOFS} outside records")));
        }
        sql!(
            "INSERT INTO proofs (call_id, id, json, created_at) VALUES ($1, $2, $3, $4)",
            id,
            observation.id,
            masked.to_string(),
            Timestamp::now(),
        )
        .run(&mut tx)
        .await?;
        commit(tx).await?;
        Ok(true)
    }

    /// The call's outside records, oldest first.
    pub async fn proofs(&self, id: &str) -> Result<Vec<Observation>> {
        let rows =
            self.db().query(sql!("SELECT json FROM proofs WHERE call_id = $1 ORDER BY created_at, id", id)).await?;
        rows.iter().map(|row| row.document("json")).collect()
    }
}
