//! API tokens. Only their hashes are kept; with 256 random bits each, a fast hash is enough.

use std::sync::Arc;

use earwitness_evidence::Budget;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::calls::new_id;
use crate::db::{Row, Transaction, sql};
use crate::error::check_name;
use crate::{NewCall, Result, Store, StoreError, secret};

/// What a token may do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Everything.
    Full,
    /// Read, and change nothing.
    Read,
    /// Read the metrics.
    Metrics,
    /// Place a few calls.
    Trial(Trial),
}

/// What a trial token covers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    /// How many calls. One is spent when it is accepted, and is never given back.
    pub calls: u32,
    /// The longest that each may last.
    pub minutes: u32,
    /// The numbers that it may call.
    pub numbers: Vec<String>,
    /// No call is dialled after this time.
    pub until: Timestamp,
}

/// Why a trial token does not cover a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TrialRefusal {
    /// It is over or revoked, or will be over when the call is due.
    #[error("the trial token is not valid at the time of the call")]
    Expired,
    /// The number is not one of its own.
    #[error("the trial token does not cover this number")]
    Number,
    /// All its calls are spent.
    #[error("the trial token has no calls left")]
    Spent,
}

/// A token, without its secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    /// Its id, which is no secret.
    pub id: String,
    /// Its name, for people.
    pub name: String,
    /// What it may do.
    pub scope: Scope,
    /// How many calls it has created.
    pub calls_used: u32,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it was revoked.
    pub revoked_at: Option<Timestamp>,
}

impl Token {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            scope: row.document("scope")?,
            calls_used: row.get("calls_used")?,
            created_at: row.time("created_at")?,
            revoked_at: row.optional_time("revoked_at")?,
        })
    }

    fn trial_is_over(&self, at: Timestamp) -> bool {
        matches!(&self.scope, Scope::Trial(trial) if self.revoked_at.is_some() || at > trial.until)
    }
}

/// Counts a call against the token, and holds a trial's call to its minutes and the usual cost. A refusal must roll `tx` back.
pub(crate) async fn spend(tx: &mut Transaction, id: &str, call: &mut NewCall, due: Timestamp) -> Result<()> {
    let spent = sql!("UPDATE tokens SET calls_used = calls_used + 1 WHERE id = $1 RETURNING *", id);
    let token = Token::from_row(&spent.optional(tx).await?.ok_or(StoreError::NotFound)?)?;
    let Scope::Trial(trial) = &token.scope else { return Ok(()) };
    if token.trial_is_over(due) {
        Err(TrialRefusal::Expired.into())
    } else if !trial.numbers.contains(&call.to) {
        Err(TrialRefusal::Number.into())
    } else if token.calls_used > trial.calls {
        Err(TrialRefusal::Spent.into())
    } else {
        let budget = &mut Arc::make_mut(&mut call.contract).budget;
        budget.max_duration_ms = budget.max_duration_ms.min(u64::from(trial.minutes) * 60_000);
        budget.max_cost_usd = budget.max_cost_usd.min(Budget::default().max_cost_usd);
        Ok(())
    }
}

/// Whether the token is a trial that may no longer dial.
pub(crate) async fn trial_is_over(tx: &mut Transaction, id: Option<&str>) -> Result<bool> {
    let Some(id) = id else { return Ok(false) };
    let row = sql!("SELECT * FROM tokens WHERE id = $1", id).optional(tx).await?;
    Ok(row.as_ref().map(Token::from_row).transpose()?.is_some_and(|token| token.trial_is_over(Timestamp::now())))
}

impl Store {
    /// Makes a token. Its secret is returned this once.
    pub async fn create_token(&self, name: &str, scope: Scope) -> Result<(Token, String)> {
        check_name("a token's name", name)?;
        if matches!(&scope, Scope::Trial(trial) if trial.calls == 0 || trial.minutes == 0 || trial.numbers.is_empty()) {
            return Err(StoreError::Invalid("a trial needs at least one call, one minute and one number".into()));
        }
        let secret = format!("ew_{}", secret::random());
        let insert = sql!(
            "INSERT INTO tokens (id, name, hash, scope, created_at) VALUES ($1, $2, $3, $4, $5) RETURNING *",
            new_id("tok"),
            name,
            secret::hash(&secret),
            serde_json::to_string(&scope)?,
            Timestamp::now(),
        );
        Ok((Token::from_row(self.db().write(insert).await?.first().ok_or(StoreError::NotFound)?)?, secret))
    }

    /// The token with this secret, unless it is revoked. A trial that is over is still returned, to read its calls.
    pub async fn authenticate(&self, secret: &str) -> Result<Option<Token>> {
        let query = sql!("SELECT * FROM tokens WHERE hash = $1 AND revoked_at IS NULL", secret::hash(secret));
        self.db().query(query).await?.first().map(Token::from_row).transpose()
    }

    /// Every token, oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        self.db().query(sql!("SELECT * FROM tokens ORDER BY id")).await?.iter().map(Token::from_row).collect()
    }

    /// Revokes a token. A trial's queued calls are then cancelled as they come due.
    pub async fn revoke_token(&self, id: &str) -> Result<()> {
        let revoke = sql!(
            "UPDATE tokens SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1 RETURNING id",
            id,
            Timestamp::now()
        );
        self.db().write(revoke).await?.first().map(drop).ok_or(StoreError::NotFound)
    }
}
