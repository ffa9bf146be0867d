//! A question, as an ordinary stored call with a contract and an agent of its own.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use earwitness_call::Asker;
use earwitness_evidence::{Asking, Contract};
use earwitness_store::{Idempotency, Limits, Medium, NewCall, Status, StoreError, StoredCall, Token};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{sleep, timeout};
use utoipa::ToSchema;

use super::outcome::Outcome;
use super::speakable::{Detail, speakable};
use super::{Contacts, SIMULATED, USUAL_SENDER};
use crate::desk::{Desk, Options, Refusal};
use crate::job::Job;

const MAX_CHARS: usize = 2000;
/// Code is longer when it is spoken. This much takes about four minutes.
const MAX_SPOKEN_CHARS: usize = 3000;
const TIMEOUTS: RangeInclusive<u32> = 30..=300;
const USUAL_TIMEOUT: u32 = 120;
/// The time for the opening and the goodbye, and for each character of the question.
const FORMALITIES_MS: u64 = 25_000;
const CHAR_MS: u64 = 80;
/// How long a call that is overdue is given to hang up.
const HANG_UP: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(200);

/// A question for a contact.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Question {
    /// A contact's name, or `sim:owner`. The default is the only contact, or else `owner`.
    pub to: Option<String>,
    /// What to read out. It may be Markdown.
    #[schema(min_length = 1, max_length = 2000, example = "May I deploy `main` to production?")]
    pub question: String,
    /// Judges the answer as an approval.
    #[serde(default)]
    pub approve: bool,
    /// The agent's name. It is read out, and names the thread that replies come to.
    #[schema(max_length = 80)]
    pub from: Option<String>,
    /// How long the contact has to answer, once the question has been read.
    #[schema(minimum = 30, maximum = 300, default = 120)]
    pub timeout_seconds: Option<u32>,
    /// Refuses to ring if the contact was called or texted within this time.
    #[serde(default)]
    pub quiet_seconds: u32,
}

impl Question {
    pub fn timeout(&self) -> u32 {
        self.timeout_seconds.unwrap_or(USUAL_TIMEOUT)
    }

    fn contract(&self, contact: &str, from: &str) -> Result<Arc<Contract>, Refusal> {
        if self.question.chars().count() > MAX_CHARS {
            return Err(Refusal::Invalid(format!("the question must have at most {MAX_CHARS} characters")));
        }
        if !TIMEOUTS.contains(&self.timeout()) {
            return Err(Refusal::Invalid("the timeout must be from 30 to 300 seconds".into()));
        }
        let (asking, detail) =
            if self.approve { (Asking::Approval, Detail::Exact) } else { (Asking::Answer, Detail::Gist) };
        let spoken = speakable(&self.question, detail);
        let length = spoken.chars().count();
        let unreadable = spoken.chars().filter(|c| c.is_alphabetic() && *c > '\u{24f}').count();
        let problem = match length {
            _ if !spoken.contains(char::is_alphanumeric) => "the question has no words to read out",
            // The voice would pass over them, and half a question must not be answered.
            _ if unreadable > if self.approve { 0 } else { length / 10 } => "the voice reads English only",
            _ if length > MAX_SPOKEN_CHARS => "the question would take too long to read out; shorten its code",
            _ => {
                let limit = u64::from(self.timeout()) * 1000 + FORMALITIES_MS + length as u64 * CHAR_MS;
                return Ok(contract(asking, contact, from, &spoken, limit));
            }
        };
        Err(Refusal::Invalid(problem.into()))
    }
}

pub(super) fn contract(asking: Asking, contact: &str, from: &str, question: &str, limit_ms: u64) -> Arc<Contract> {
    let contract = json!({
        "goal": "phone.ask",
        "language": "en",
        "target": {"name": contact},
        "input": {"from": from, "question": question},
        "require": {(asking.field()): true},
        "budget": {"maxDurationMs": limit_ms},
    });
    Arc::new(serde_json::from_value(contract).expect("a question with words in it makes a valid contract"))
}

/// The job for a stored question, or why it must not ring now.
pub(crate) fn job(call: &StoredCall, contacts: &Contacts) -> Result<Job, &'static str> {
    let contract = call.contract.clone();
    if Timestamp::now().duration_since(call.created_at).as_millis() > i128::from(contract.budget.max_duration_ms) {
        return Err("the question waited too long for a line, and nobody is waiting for the answer now");
    }
    let pin = match contract.target.name.as_deref().and_then(|name| contacts.get(name)) {
        _ if call.to.starts_with(SIMULATED) => None,
        Some(contact) => contact.pin(),
        None => return Err("the contact is not in this server's settings"),
    };
    let from = contract.input.get("from").and_then(|from| from.as_str()).unwrap_or(USUAL_SENDER);
    let asker = Asker::calling(speakable(from, Detail::Gist).trim_end_matches('.'), pin);
    Ok(Job::asking(contract, asker))
}

impl Desk {
    /// Queues the call, or gives back the one that `idempotency` already names.
    pub(crate) async fn ask(
        &self,
        question: &Question,
        token: Option<&Token>,
        idempotency: Option<Idempotency>,
    ) -> Result<StoredCall, Refusal> {
        let token_id = token.map(|token| token.id.clone());
        if let Some(idempotency) = &idempotency
            && let Some(call) = self.store().find_by_key(idempotency).await?
        {
            return Ok(call);
        }
        self.board.accepting().map_err(|why| Refusal::Unavailable(why.to_string()))?;
        let (thread, contact) = self.thread(question.to.as_deref(), question.from.as_deref())?;
        let mut call = NewCall::new(&thread.contact, question.contract(&thread.contact, &thread.from)?);
        if let Some(contact) = contact {
            let callee = self.policy.permit(contact.phone(), None).await?;
            self.pace(&call.id, &thread, contact, Medium::Voice, question.quiet_seconds).await?;
            call.from = callee.caller_id();
            call.to = callee.number;
        }
        let call = NewCall { options: json!(Options::default()), token_id, idempotency, ..call };
        // The contact's own limit takes the place of the one for strangers.
        let created = self.store().create(call, &Limits { per_number: u32::MAX, ..self.limits() }).await?;
        self.due.notify_one();
        Ok(created.call)
    }

    /// The longest that a question can need: to wait for a line or to ring, and then to be answered.
    pub(crate) fn longest_ask(&self, call: &StoredCall) -> Duration {
        let ringing = Duration::from_secs(self.policy.settings.ring_seconds.get().into());
        Duration::from_millis(call.contract.budget.max_duration_ms) + ringing + HANG_UP
    }

    /// Waits for the call to end, and ends it once `patience` is up.
    pub(crate) async fn outcome(&self, call: &StoredCall, patience: Duration) -> Outcome {
        if let Ok(ended) = timeout(patience, self.ended(&call.id)).await {
            return Outcome::of(ended.as_ref().unwrap_or(call), false);
        }
        let hang_up = async {
            _ = self.cancel(&call.id).await;
            self.ended(&call.id).await
        };
        Outcome::of(timeout(HANG_UP, hang_up).await.ok().flatten().as_ref().unwrap_or(call), true)
    }

    /// The call once it has ended on any node, or none if it is deleted.
    async fn ended(&self, id: &str) -> Option<StoredCall> {
        loop {
            match self.store().get(id).await {
                Ok(call) if call.status == Status::Ended => return Some(call),
                Err(StoreError::NotFound) => return None,
                _ => sleep(POLL).await,
            }
        }
    }
}
