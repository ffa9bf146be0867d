//! Numbers that are never dialled. Neither retention nor deleting a call takes one off the list.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::AnyConnection;

use crate::db::{Row, Transaction, commit, sql};
use crate::error::check_name;
use crate::{Page, Result, Store, StoreError, mask};

/// An entry of the do-not-call list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Blocked {
    /// The number, in E.164.
    pub number: String,
    /// Who put it there: `callee` if they asked during a call.
    pub source: String,
    /// Why.
    pub reason: Option<String>,
    /// The call in which they asked.
    pub call_id: Option<String>,
    /// When it was added.
    pub created_at: Timestamp,
}

impl Blocked {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            number: row.get("number")?,
            source: row.get("source")?,
            reason: row.get("reason")?,
            call_id: row.get("call_id")?,
            created_at: row.time("created_at")?,
        })
    }
}

pub(crate) async fn contains(connection: &mut AnyConnection, number: &str) -> Result<bool> {
    Ok(sql!("SELECT number FROM do_not_call WHERE number = $1", number).optional(connection).await?.is_some())
}

pub(crate) async fn add(
    tx: &mut Transaction,
    number: &str,
    source: &str,
    reason: Option<&str>,
    call_id: Option<&str>,
) -> Result<Blocked> {
    // The update changes nothing, and makes the statement return the entry that is there.
    let insert = sql!(
        "INSERT INTO do_not_call (number, source, reason, call_id, created_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (number) DO UPDATE SET number = excluded.number RETURNING *",
        number,
        source,
        reason.map(mask::text),
        call_id,
        Timestamp::now(),
    );
    Blocked::from_row(&insert.optional(tx).await?.ok_or(StoreError::NotFound)?)
}

impl Store {
    /// Adds a number to the do-not-call list. If it is there already, the first entry stands.
    pub async fn block(
        &self,
        number: &str,
        source: &str,
        reason: Option<&str>,
        call_id: Option<&str>,
    ) -> Result<Blocked> {
        check_name("a number", number)?;
        let mut tx = self.db().begin_alone().await?;
        let entry = add(&mut tx, number, source, reason, call_id).await?;
        commit(tx).await?;
        Ok(entry)
    }

    /// Takes a number off the list. Returns whether it was there.
    pub async fn unblock(&self, number: &str) -> Result<bool> {
        Ok(!self
            .db()
            .write(sql!("DELETE FROM do_not_call WHERE number = $1 RETURNING number", number))
            .await?
            .is_empty())
    }

    /// Whether the number is on the list.
    pub async fn is_blocked(&self, number: &str) -> Result<bool> {
        contains(&mut *self.db().read().await?, number).await
    }

    /// A page of the list, by number.
    pub async fn blocked(&self, cursor: Option<&str>, limit: u32) -> Result<Page<Blocked>> {
        let query = sql!(
            "SELECT * FROM do_not_call WHERE number > $1 ORDER BY number LIMIT $2",
            cursor.unwrap_or_default(),
            Page::<Blocked>::rows_for(limit),
        );
        let entries = self.db().query(query).await?.iter().map(Blocked::from_row).collect::<Result<_>>()?;
        Ok(Page::of(entries, limit, |last| last.number.clone()))
    }
}
