//! What contacts send back: texts, and messages left by calling our number.

use std::time::Duration;

use earwitness_call::Asker;
use earwitness_evidence::Asking;
use earwitness_sip_bridge::IncomingText;
use earwitness_store::{Medium, Reply, StoreError, Thread};
use jiff::Timestamp;
use subtle::ConstantTimeEq;
use tokio::time::{Instant, sleep};

use super::{Contacts, Outcome, USUAL_SENDER, ask};
use crate::desk::Desk;
use crate::job::Job;
use crate::switchboard::Switchboard;

pub(crate) const MAX_WAIT_SECONDS: u64 = 55;
const POLL: Duration = Duration::from_millis(250);
const LONGEST_MESSAGE_MS: u64 = 180_000;
/// No cursor of ours is this far ahead of the clock.
const SKEW_MS: u64 = 3_600_000;

impl Desk {
    /// The thread's replies after `cursor` and the cursor after them, as soon as there are any or after `wait`.
    pub(crate) async fn replies(
        &self,
        thread: &Thread,
        mut cursor: u64,
        wait: Duration,
    ) -> Result<(Vec<Reply>, u64), StoreError> {
        let deadline = Instant::now() + wait;
        // It came from somewhere else, and would hide every reply to come.
        if cursor > Timestamp::now().as_millisecond().unsigned_abs() + SKEW_MS {
            cursor = self.store().latest_reply().await?;
        }
        loop {
            let replies = self.store().replies(thread, cursor).await?;
            if !replies.is_empty() || deadline <= Instant::now() {
                let cursor = replies.last().map_or(cursor, |last| last.cursor);
                return Ok((replies, cursor));
            }
            sleep(POLL).await;
        }
    }
}

/// Files a text if it is from a contact. Anyone can forge a sender, so one who has a PIN must start with it.
pub(crate) async fn hear_text(board: &Switchboard, text: &IncomingText) -> Result<(), StoreError> {
    let Some((name, contact)) = board.config.contacts.find(|contact| contact.phone() == text.from) else {
        return Ok(());
    };
    let body = text.body.trim();
    let body = match (contact.pin(), body.split_once(char::is_whitespace)) {
        (None, _) => body,
        (Some(pin), Some((given, rest))) if pin.as_bytes().ct_eq(given.as_bytes()).into() => rest.trim_start(),
        (Some(_), _) => {
            tracing::warn!("a text from a contact did not start with their PIN, and was dropped");
            return Ok(());
        }
    };
    file(board, &text.id, name, Medium::Text, body).await
}

/// The job for a call that comes in from `number`, if that is a contact's.
pub(crate) fn message_job(contacts: &Contacts, number: &str) -> Option<Job> {
    let (name, contact) = contacts.find(|contact| contact.phone() == number)?;
    let contract =
        ask::contract(Asking::Answer, name, USUAL_SENDER, "What shall I tell your agent?", LONGEST_MESSAGE_MS);
    Some(Job::asking(contract, Asker::answering(contact.pin())))
}

/// Files the message that was left in a call with that job.
pub(crate) async fn keep_message(board: &Switchboard, id: &str) -> Result<(), StoreError> {
    let call = board.store.get(id).await?;
    let name = call.contract.target.name.as_deref().unwrap_or_default();
    file(board, id, name, Medium::Voice, &Outcome::of(&call, false).answer).await
}

/// A reply goes to the agent that it names before a colon, or else to the last one that reached the contact.
async fn file(board: &Switchboard, id: &str, contact: &str, medium: Medium, text: &str) -> Result<(), StoreError> {
    let threads = board.store.threads(contact).await?;
    // A name may have a colon of its own, so the longest is taken.
    let addressed = text.rmatch_indices(':').find_map(|(at, _)| {
        let thread = threads.iter().find(|thread| thread.eq_ignore_ascii_case(text[..at].trim()))?;
        Some((thread.as_str(), text[at + 1..].trim()))
    });
    let (from, text) = addressed.unwrap_or((threads.first().map_or(USUAL_SENDER, String::as_str), text));
    if text.is_empty() {
        return Ok(());
    }
    board.store.add_reply(id, &Thread { contact: contact.into(), from: from.into() }, medium, text).await
}
