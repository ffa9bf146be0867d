//! One-time links for browsers, and the sessions that they open. Only hashes are kept.

use std::time::Duration;

use jiff::Timestamp;

use crate::db::{Transaction, commit, sql};
use crate::outbox::after;
use crate::{Result, Store, secret};

/// A store's links and sessions.
#[derive(Clone)]
pub struct SignIns {
    store: Store,
    pepper: String,
}

/// A secret, which is returned this once.
pub struct Issued {
    /// 256 random bits, in hex.
    pub secret: String,
    /// When it stops working.
    pub expires_at: Timestamp,
}

/// A browser that is signed in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Session {
    /// The web origin at which it signed in.
    pub origin: String,
    /// When it must sign in again.
    pub expires_at: Timestamp,
}

/// Nothing outlives the token that asked for it.
const IS_VALID: &str = "hash = $1 AND expires_at > $2
    AND NOT EXISTS (SELECT 1 FROM tokens t WHERE t.id = sign_ins.token_id AND t.revoked_at IS NOT NULL)";

impl Store {
    /// The links and sessions that were made under `pepper`. With another, none of them works.
    pub fn sign_ins(&self, pepper: &str) -> SignIns {
        SignIns { store: self.clone(), pepper: pepper.into() }
    }
}

impl SignIns {
    /// Makes a link's secret, for the stored token `token_id` if one asked.
    pub async fn link(&self, token_id: Option<&str>, lifetime: Duration) -> Result<Issued> {
        let mut tx = self.store.db().begin().await?;
        sql!("DELETE FROM sign_ins WHERE expires_at <= $1", Timestamp::now()).run(&mut tx).await?;
        self.issue(tx, token_id, None, lifetime).await
    }

    /// Spends a link on a session at `origin`. Of any number that try one link, on any nodes, one gets it.
    pub async fn redeem(&self, link: &str, origin: &str, lifetime: Duration) -> Result<Option<Issued>> {
        let (hash, now) = (self.hash(link), Timestamp::now());
        // Anyone can try a link, so a wrong one must not take the writer from live calls.
        let look = sql!("SELECT hash FROM sign_ins WHERE origin IS NULL AND {IS_VALID}", hash, now);
        if self.store.db().query(look).await?.is_empty() {
            return Ok(None);
        }
        let mut tx = self.store.db().begin().await?;
        let spend = sql!("DELETE FROM sign_ins WHERE hash = $1 RETURNING token_id", hash);
        let Some(link) = spend.optional(&mut tx).await? else { return Ok(None) };
        let token_id: Option<String> = link.get("token_id")?;
        self.issue(tx, token_id.as_deref(), Some(origin), lifetime).await.map(Some)
    }

    /// The session with this secret, unless it is over.
    pub async fn session(&self, secret: &str) -> Result<Option<Session>> {
        let query = sql!(
            "SELECT origin, expires_at FROM sign_ins WHERE origin IS NOT NULL AND {IS_VALID}",
            self.hash(secret),
            Timestamp::now()
        );
        let Some(row) = self.store.db().query(query).await?.pop() else { return Ok(None) };
        Ok(Some(Session { origin: row.get("origin")?, expires_at: row.time("expires_at")? }))
    }

    /// Ends the session with this secret.
    pub async fn end(&self, secret: &str) -> Result<()> {
        self.store.db().write(sql!("DELETE FROM sign_ins WHERE hash = $1", self.hash(secret))).await.map(drop)
    }

    async fn issue(
        &self,
        mut tx: Transaction,
        token_id: Option<&str>,
        origin: Option<&str>,
        lifetime: Duration,
    ) -> Result<Issued> {
        let (secret, expires_at) = (secret::random(), after(lifetime));
        let insert = sql!(
            "INSERT INTO sign_ins (hash, token_id, origin, expires_at) VALUES ($1, $2, $3, $4)",
            self.hash(&secret),
            token_id,
            origin,
            expires_at,
        );
        insert.run(&mut tx).await?;
        commit(tx).await?;
        Ok(Issued { secret, expires_at })
    }

    fn hash(&self, secret: &str) -> String {
        secret::hash(&format!("{secret} {}", self.pepper))
    }
}
