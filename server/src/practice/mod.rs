//! A call that a person answers in a browser. It runs over a private telephone line, and is stored like any other.

mod handset;
mod microphone;

use std::sync::Arc;
use std::time::Duration;

use earwitness_evidence::Contract;
use earwitness_media_core::{G711, SampleRate};
use earwitness_sip_bridge::Direction;
use earwitness_store::{Live, NewCall, StoreError};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::desk::{Options, Refusal};
use crate::job::Job;
use crate::rehearsal;
use crate::switchboard::{Connected, Switchboard};
pub(crate) use handset::Handset;
use microphone::Microphone;

/// The number that such calls are stored under.
const NUMBER: &str = "sim:you";
const ROUTE: &str = "practice";
const STORING: Duration = Duration::from_secs(2);

/// What to practise.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Order {
    contract: Arc<Contract>,
    /// The sample rate of the person's audio.
    rate: Option<u32>,
}

/// Starts the call, if the node has room for one, and returns the person's end of it.
pub(crate) async fn ring(board: &Arc<Switchboard>, order: Order) -> Result<Handset, Refusal> {
    let rate = order.rate.map_or(Ok(G711::RATE), SampleRate::new).map_err(|bad| Refusal::Invalid(bad.to_string()))?;
    if order.contract.asking().is_some() {
        return Err(Refusal::Invalid(
            "a question for a contact is practised with `earwitness ask --to sim:owner`".into(),
        ));
    }
    let job = Job::for_agents(order.contract, &board.config.agents, "")?.voiced_by(&board.config.engines)?;
    let line = board.readiness().and_then(|()| board.take_line())?;
    // A receptionist is the one who picks up.
    let direction = if job.contract.errand().takes_down() { Direction::Inbound } else { Direction::Outbound };
    let (leg, phone) = rehearsal::connect(direction).await.map_err(|error| Refusal::Unavailable(error.to_string()))?;
    let options = json!(Options { audio: Some(true), ..Options::default() });
    let row = NewCall { route: Some(ROUTE.into()), options, ..NewCall::new(NUMBER, job.contract.clone()) };
    let id = Arc::<str>::from(row.id.as_str());
    let call = Connected { id: id.clone(), leg, job, transport: ROUTE, row: Live::New(row.into()), record: true };
    let talker = board.clone();
    board.start(id.clone(), line, async move |control| talker.talk(call, control).await);
    let control = board.control(&id).ok_or_else(|| Refusal::Unavailable("the call ended at once".into()))?;
    // Its row is written with its first events, and whoever gets the id will ask for it at once.
    let stored = async {
        while matches!(board.store.get(&id).await, Err(StoreError::NotFound)) {
            sleep(STORING / 100).await;
        }
    };
    _ = timeout(STORING, stored).await;
    Ok(Handset { call_id: id, phone, control, microphone: Microphone::new(rate) })
}
