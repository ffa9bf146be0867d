//! Messages from any process to the node that carries a call.

use serde_json::Value as Json;

use super::Node;
use crate::calls::new_id;
use crate::db::{commit, sql};
use crate::{Result, Status, Store, mask};

impl Store {
    /// Leaves a command for the owner of a call that is dialling or live.
    pub async fn push_command(&self, id: &str, command: &Json) -> Result<()> {
        let mut tx = self.db().begin().await?;
        let call = self.hold(&mut tx, id, &[Status::Dialling, Status::Live]).await?;
        // Out of context, any digits to be said could be a PIN.
        let (text, secret) = (command.to_string(), mask::may_hold_secret(command));
        sql!(
            "INSERT INTO commands (id, call_id, owner, json, sealed_json) VALUES ($1, $2, $3, $4, $5)",
            new_id("cmd"),
            id,
            call.owner.unwrap_or_default(),
            (!secret).then_some(&text),
            secret.then(|| self.0.seal.close(id, &text)),
        )
        .run(&mut tx)
        .await?;
        commit(tx).await
    }
}

impl Node {
    /// Takes the commands left for this node, oldest first, each with its call's id. None is given twice.
    ///
    /// One may be for a call that has just been queued again.
    pub async fn take_commands(&self) -> Result<Vec<(String, Json)>> {
        let store = self.store();
        if store.db().query(sql!("SELECT id FROM commands WHERE owner = $1 LIMIT 1", self.id())).await?.is_empty() {
            return Ok(Vec::new());
        }
        let mut rows = store.db().write(sql!("DELETE FROM commands WHERE owner = $1 RETURNING *", self.id())).await?;
        rows.sort_by_cached_key(|row| row.get::<String>("id").ok());
        let mut commands = Vec::new();
        for row in rows {
            let id: String = row.get("call_id")?;
            let sealed = row.get::<Option<String>>("sealed_json")?.and_then(|sealed| store.0.seal.open(&id, &sealed));
            match sealed.or(row.get("json")?) {
                Some(text) => commands.push((id, serde_json::from_str(&text)?)),
                None => {
                    tracing::error!(id, "a command was dropped: it was encrypted with a secret that this node lacks")
                }
            }
        }
        Ok(commands)
    }
}
