//! Commands for a call in progress. They reach the node that owns it through the store.

use earwitness_call::{EndReason, Input};
use earwitness_store::{Direction, Status, StoreError, StoredCall};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::mpsc::error::TrySendError;

use super::{Desk, Refusal, SIMULATOR};

const MAX_SAY_CHARS: usize = 500;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Command {
    Cancel,
    Say { text: String },
    Transfer { to: String },
}

impl Command {
    fn input(&self) -> Input {
        match self {
            Self::Cancel => Input::Ended(EndReason::Cancelled),
            Self::Say { text } => Input::Say(text.clone()),
            Self::Transfer { to } => Input::Transfer(to.clone()),
        }
    }
}

impl Desk {
    /// Withdraws a call that is waiting, or has its node end it. One that has ended is left as it is.
    pub async fn cancel(&self, id: &str) -> Result<(), Refusal> {
        // Each further round means that the call moved on between the two steps, which it can do only a few times.
        loop {
            match self.close(id, &[Status::Draft, Status::Queued], EndReason::Cancelled, None).await {
                Ok(_) | Err(StoreError::WrongStatus(Status::Ended)) => return Ok(()),
                Err(StoreError::WrongStatus(_)) => {}
                Err(error) => {
                    // Hanging up needs no database.
                    if let Some(control) = self.board.control(id).filter(|_| error.is_unavailable()) {
                        _ = control.send(Command::Cancel.input()).await;
                    }
                    return Err(error.into());
                }
            }
            match self.send(id, &Command::Cancel).await {
                Err(Refusal::Store(StoreError::WrongStatus(_))) => {}
                sent => return sent,
            }
        }
    }

    /// Has the agent say `text` at its next turn.
    pub async fn say(&self, call: &StoredCall, text: &str) -> Result<(), Refusal> {
        let text = text.replace(char::is_control, " ").trim().to_owned();
        if text.chars().count() > MAX_SAY_CHARS || !text.contains(char::is_alphanumeric) {
            return Err(Refusal::Invalid(format!("text must have words, and at most {MAX_SAY_CHARS} characters")));
        }
        must_be_live(call)?;
        self.send(&call.id, &Command::Say { text }).await
    }

    /// Hands the other party over to a person at `to`.
    pub async fn transfer(&self, call: &StoredCall, to: &str) -> Result<(), Refusal> {
        must_be_live(call)?;
        if call.to.starts_with(SIMULATOR) {
            return Err(Refusal::Conflict("a simulated call cannot be transferred".into()));
        }
        let ours = match call.direction {
            Direction::Inbound => call.to.clone(),
            Direction::Outbound => call.from.clone().unwrap_or_default(),
        };
        let to = self.policy.permit_transfer(to, ours).await?;
        self.refuse_if_blocked(&to).await?;
        self.send(&call.id, &Command::Transfer { to }).await
    }

    /// Passes on what other nodes have left for this one's calls.
    pub async fn collect_commands(&self) -> Result<(), StoreError> {
        for (id, command) in self.board.node.take_commands().await? {
            match (serde_json::from_value(command), self.board.control(&id)) {
                // The call may be back in the queue by now.
                (Ok(Command::Cancel), _) => _ = self.cancel(&id).await,
                (Ok(command), Some(control)) => {
                    if let Err(TrySendError::Full(_)) = control.try_send(command.input()) {
                        tracing::warn!(id, "a command was dropped: too many came at once");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn send(&self, id: &str, command: &Command) -> Result<(), Refusal> {
        match self.board.control(id).map(|control| control.try_send(command.input())) {
            Some(Ok(())) => Ok(()),
            Some(Err(TrySendError::Full(_))) if !matches!(command, Command::Cancel) => Err(Refusal::Flooded),
            _ => Ok(self.store().push_command(id, &json!(command)).await?),
        }
    }
}

fn must_be_live(call: &StoredCall) -> Result<(), StoreError> {
    if call.status == Status::Live { Ok(()) } else { Err(StoreError::WrongStatus(call.status)) }
}
