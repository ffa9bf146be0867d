//! A text to a contact, followed until the carrier says whether it arrived.

use std::time::Duration;

use earwitness_sip_bridge::SmsStatus;
use earwitness_store::Medium;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::desk::{Desk, Refusal};

const MAX_CHARS: usize = 2000;
/// Carriers take 1,600 UTF-16 units at most, and the sender's name goes in front.
const PART_UNITS: usize = 1400;
const DELIVERY: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_secs(1);

/// A text for a contact.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Text {
    /// A contact's name, or `sim:owner`. The default is the only contact, or else `owner`.
    pub to: Option<String>,
    #[schema(min_length = 1, max_length = 2000, example = "The deploy is out.")]
    pub body: String,
    /// The agent's name. It goes in front of the text, and names the thread that replies come to.
    #[schema(max_length = 80)]
    pub from: Option<String>,
    /// Refuses to send if the contact was called or texted within this time.
    #[serde(default)]
    pub quiet_seconds: u32,
}

/// How far a text got in ten seconds.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Sent {
    /// For `/v1/messages/{id}`. Of a text that went in parts, it is the part that got least far.
    pub id: String,
    /// `queued`, `sent`, `delivered`, `failed` or `simulated`.
    pub status: String,
    /// True only if the carrier says that the handset has it.
    pub delivered: bool,
    /// For `/v1/replies`, to get only what comes after this text.
    pub cursor: u64,
}

impl Desk {
    pub(crate) async fn text_contact(&self, text: &Text) -> Result<Sent, Refusal> {
        let body = text.body.trim();
        if body.is_empty() || body.chars().count() > MAX_CHARS {
            return Err(Refusal::Invalid(format!("body must have from 1 to {MAX_CHARS} characters")));
        }
        let (thread, contact) = self.thread(text.to.as_deref(), text.from.as_deref())?;
        let (id, cursor) = (format!("text_{}", Uuid::now_v7().simple()), self.store().latest_reply().await?);
        let Some(contact) = contact else {
            let words = super::simulated::words(&thread.contact).unwrap_or("Thanks, carry on.");
            self.store().add_reply(&id, &thread, Medium::Text, words).await?;
            return Ok(Sent { id, status: "simulated".into(), delivered: false, cursor });
        };
        self.policy.permit(contact.phone(), None).await?;
        self.pace(&id, &thread, contact, Medium::Text, text.quiet_seconds).await?;
        let mut ids = Vec::new();
        for part in parts(body) {
            ids.push(self.text(contact.phone(), format!("{}: {part}", thread.from)).await?);
        }
        let reached = join_all(ids.iter().map(|id| self.delivery(id))).await;
        let ((_, status), id) = reached.into_iter().zip(ids).min().unwrap_or_default();
        Ok(Sent { id, status: status.into(), delivered: status == "delivered", cursor })
    }

    /// The carrier's last word on a message, after its rank from worst to best.
    async fn delivery(&self, id: &str) -> (u8, &'static str) {
        let mut reached = (1, "queued");
        let follow = async {
            loop {
                match self.text_status(id).await {
                    Ok(SmsStatus::Failed { .. }) => return (0, "failed"),
                    Ok(SmsStatus::Sent) => reached = (2, "sent"),
                    Ok(SmsStatus::Delivered) => return (3, "delivered"),
                    Ok(SmsStatus::Queued) | Err(_) => {}
                }
                sleep(POLL).await;
            }
        };
        let last_word = timeout(DELIVERY, follow).await;
        last_word.unwrap_or(reached)
    }
}

fn parts(body: &str) -> Vec<String> {
    let (mut parts, mut units) = (vec![String::new()], 0);
    for c in body.chars() {
        units += c.len_utf16();
        match parts.last_mut().filter(|_| units <= PART_UNITS) {
            Some(part) => part.push(c),
            None => {
                parts.push(c.into());
                units = c.len_utf16();
            }
        }
    }
    parts
}
