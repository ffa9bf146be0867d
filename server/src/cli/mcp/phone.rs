//! The tools that lead to a phone. The model never chooses whom `call_me` and `text_me` reach.

use std::pin::pin;
use std::time::Duration;

use anyhow::{bail, ensure};
use reqwest::Method;
use rmcp::RoleServer;
use rmcp::model::{ProgressNotificationParam, Tool};
use rmcp::schemars::{self, JsonSchema};
use rmcp::service::RequestContext;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use tokio::time::{Instant, timeout};

use super::{Effect, tool};
use crate::Config;
use crate::cli::link::{Link, Party};

/// Clients that see no progress give up on a request after about a minute.
const PROGRESS: Duration = Duration::from_secs(2);
const MAX_WAIT_SECONDS: u32 = 3600;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Draft {
    /// A phone number with its country code, or sim: and a scenario's id.
    to: String,
    /// The job, such as {"goal": "restaurant.reservation", "language": "en", "input": {"name": "Alex Morgan",
    /// "date": "tomorrow", "time": "19:00", "partySize": 2}, "require": {"date": true, "time": true, "partySize": true,
    /// "confirmed": true}, "permissions": {"reserve": true, "share_name": true}}. A scenario has its own by default.
    contract: Option<Map<String, Json>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Question {
    /// One or two sentences of English that make sense to someone who cannot see the screen.
    question: String,
    /// True to ask for permission. Go ahead only if the result's `approved` is true.
    #[serde(default)]
    approve: bool,
    /// How long they have to answer. The default is 120.
    #[schemars(range(min = 30, max = 300))]
    timeout_seconds: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Text {
    /// Up to 2,000 characters.
    body: String,
    /// Then waits this long for a reply.
    #[schemars(range(max = 3600))]
    wait_seconds: Option<u32>,
}

pub(super) fn drafting_tool() -> Tool {
    let description = "Draft a phone call, such as to book a table. Nothing is dialled until your user approves the \
        draft, which you must leave to them. inspect_call gives the verdict afterwards.";
    tool::<Draft>("place_call", Effect::Saves, description)
}

pub(super) fn contact_tools() -> [Tool; 2] {
    let call = "Ring your user's phone, read out a question, and return their spoken answer. It interrupts them, so \
        use it only when you cannot go on without them. A status other than `completed` means that there is no answer.";
    let text = "Send your user a text message, say whether it was delivered, and optionally wait for their reply.";
    [tool::<Question>("call_me", Effect::ReachesAPhone, call), tool::<Text>("text_me", Effect::ReachesAPhone, text)]
}

pub(super) async fn place_call(draft: Draft, party: &Party, config: &Config) -> anyhow::Result<Json> {
    let link = Link::open(party, config, false).await?;
    let order = json!({"to": draft.to, "contract": draft.contract, "draft": true});
    let call = link.client.calls(Method::POST, "", Some(&order)).await;
    link.close().await;
    let call = call?;
    let id = call["id"].as_str().unwrap_or_default();
    let next =
        format!("Ask your user to read it with `earwitness calls show {id}`, and then to approve it themselves.");
    Ok(json!({"callId": id, "status": call["status"], "to": call["to"], "next": next}))
}

pub(super) async fn call_me(
    question: Question,
    party: &Party,
    config: &Config,
    context: &RequestContext<RoleServer>,
) -> anyhow::Result<Json> {
    let mut link = None;
    let call = async {
        let (_, outcome) = link.insert(Link::open(party, config, true).await?).ask(json!(question)).await?;
        outcome.await
    };
    let outcome = with_progress(context, "Calling", call).await;
    if let Some(link) = link {
        link.close().await;
    }
    Ok(json!(outcome?))
}

pub(super) async fn text_me(
    text: Text,
    party: &Party,
    config: &Config,
    context: &RequestContext<RoleServer>,
) -> anyhow::Result<Json> {
    let (link, wait) = (Link::open(party, config, false).await?, text.wait_seconds.unwrap_or_default());
    ensure!(wait <= MAX_WAIT_SECONDS, "waitSeconds is at most {MAX_WAIT_SECONDS}");
    ensure!(
        wait == 0 || link.hears_replies(),
        "nothing was sent: waiting for a reply needs `earwitness serve` running"
    );
    let sent = link.text(json!({"body": text.body})).await?;
    let reply = link.reply(sent.cursor, Duration::from_secs(wait.into()));
    let reply = with_progress(context, "Waiting for a reply", reply).await?;
    link.close().await;
    Ok(json!({"id": sent.id, "status": sent.status, "delivered": sent.delivered, "reply": reply}))
}

/// Reports the seconds that `work` has taken, and drops it if the client cancels.
async fn with_progress<T>(
    context: &RequestContext<RoleServer>,
    message: &str,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let (mut work, began) = (pin!(work), Instant::now());
    loop {
        match context.ct.run_until_cancelled(timeout(PROGRESS, &mut work)).await {
            None => bail!("cancelled"),
            Some(Ok(done)) => return done,
            Some(Err(_)) => {}
        }
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, began.elapsed().as_secs_f64()).with_message(message);
            _ = context.peer.notify_progress(progress).await;
        }
    }
}
