//! Three nodes, of which one is killed and one is drained while calls come and go.
//!
//! `EARWITNESS_TEST_CLUSTER_CALLS` sets how many calls are placed, up to 1,000.

pub mod nodes;

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use earwitness_sip_bridge::stand_in::{FRAME_BYTES, StandIn, StandInApi, StandInCall};
use earwitness_sip_bridge::twilio::AuthToken;
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use nodes::{Api, Cluster, eventually};

const ACCOUNT_SID: &str = "AC00000000000000000000000000000000";
const AUTH_TOKEN: &str = "test-auth-token";
const AREAS: [u16; 10] = [201, 202, 203, 205, 206, 207, 208, 209, 210, 212];
const SILENCE: [u8; FRAME_BYTES] = [0xff; FRAME_BYTES];

/// A call as its far end knew it.
#[derive(Debug)]
struct Heard {
    began: Instant,
    /// It lasted until the far end hung up.
    whole: bool,
}

#[derive(Default)]
struct Phones {
    heard: Mutex<HashMap<String, Heard>>,
    answered: AtomicUsize,
    talking: AtomicUsize,
    most_talking: AtomicUsize,
}

impl Phones {
    /// Answers each call that the nodes place, and hangs up after two to four seconds.
    async fn answer(self: Arc<Self>, carrier: Arc<StandInApi>) {
        loop {
            let (mut call, phones, began) = (carrier.answered().await, self.clone(), Instant::now());
            let frames = 100 + self.answered.fetch_add(1, Relaxed) * 37 % 100;
            self.most_talking.fetch_max(self.talking.fetch_add(1, Relaxed) + 1, Relaxed);
            tokio::spawn(async move {
                let (sid, whole) = (call.call_sid().to_owned(), keep_quiet(&mut call, frames).await);
                phones.talking.fetch_sub(1, Relaxed);
                phones.heard.lock().unwrap().insert(sid, Heard { began, whole });
                _ = call.stop().await;
            });
        }
    }

    async fn until_answered(&self, count: usize) {
        eventually("calls to be answered", async || (self.answered.load(Relaxed) >= count).then_some(())).await;
    }
}

/// False if the call ends first.
async fn keep_quiet(call: &mut StandInCall, frames: usize) -> bool {
    for _ in 0..frames {
        if call.tick(&SILENCE).await.is_err() {
            return false;
        }
    }
    true
}

fn number(index: usize) -> String {
    format!("+1{}55501{:02}", AREAS[index / 100], index % 100)
}

fn contract() -> Value {
    json!({
        "goal": "restaurant.reservation",
        "language": "en",
        "input": {"name": "Alex Morgan", "date": "2099-09-12", "time": "19:00", "partySize": 2},
        "require": {"confirmed": true},
        "permissions": {"reserve": true, "share_name": true},
    })
}

/// Rings the shared address until `owner` answers, and stays on the line. Returns the call's path.
async fn call_in(router: &Api, owner: &Api) -> (String, JoinHandle<bool>) {
    let webhook = format!("{}/twilio/voice", router.base).parse().unwrap();
    let twilio = StandIn::new(webhook, AuthToken::new(AUTH_TOKEN).unwrap(), None).unwrap();
    let stream = format!("/node/earwitness-{}/twilio/stream", owner.base.rsplit(':').next().unwrap());
    let ring = async || {
        let invitation = twilio.post_webhook(&StandIn::new_call()).await.ok()?;
        let is_owner = invitation.url.ends_with(&stream);
        let mut call = twilio.open(invitation).await.unwrap();
        call.start().await.unwrap();
        if is_owner { Some(call) } else { call.stop().await.map(|()| None).unwrap() }
    };
    let mut call = eventually("the node to take a call", ring).await;
    let sid = call.call_sid().to_owned();
    let line = tokio::spawn(async move { keep_quiet(&mut call, usize::MAX).await });
    let find = async || router.calls().await?.into_iter().find(|call| call["carrierId"] == sid);
    (format!("/v1/calls/{}", eventually("the call to be stored", find).await["id"].as_str().unwrap()), line)
}

#[tokio::test(flavor = "multi_thread")]
async fn no_accepted_call_is_lost_or_dialled_twice_when_one_node_dies_and_another_drains() {
    let total = std::env::var("EARWITNESS_TEST_CLUSTER_CALLS").map_or(30, |calls| calls.parse().unwrap());
    let at_once = usize::max(total / 10, 6);
    let (carrier, phones) = (Arc::new(StandInApi::start(ACCOUNT_SID, AUTH_TOKEN).await), Arc::new(Phones::default()));
    let mut cluster = Cluster::start(&carrier, &contract(), at_once).await;
    let (router, [killed, drained, survivor]) = (cluster.router.clone(), &mut cluster.nodes);
    tokio::spawn(phones.clone().answer(carrier.clone()));
    let orders = tokio::spawn({
        let router = router.clone();
        async move {
            for index in 0..total {
                router.post("/v1/calls", &number(index), &json!({"to": number(index), "contract": contract()})).await;
                sleep(Duration::from_secs(2) / at_once as u32).await;
            }
        }
    });

    phones.until_answered(total / 4).await;
    let (cut_call, _) = call_in(&router, &killed.api).await;
    killed.process.kill().await.unwrap();
    let killed_at = Instant::now();

    phones.until_answered(total / 2).await;
    let (last_call, line) = call_in(&router, &drained.api).await;
    Command::new("kill").arg(drained.process.id().unwrap().to_string()).status().await.unwrap();
    drained.api.until_ready(false).await;
    // The node that drains still has its call, and another can speak in it, end it and follow it.
    let events = survivor.api.get(&format!("{last_call}/events")).await.unwrap();
    survivor.api.post(&format!("{last_call}/say"), "say", &json!({"text": "One moment."})).await;
    sleep(Duration::from_secs(1)).await;
    assert!(drained.process.try_wait().unwrap().is_none() && !line.is_finished());
    survivor.api.post(&format!("{last_call}/cancel"), "cancel", &Value::Null).await;
    assert!(events.text().await.unwrap().contains(r#""reason":"cancelled""#));
    assert!(drained.process.wait().await.unwrap().success());

    orders.await.unwrap();
    let all_ended = async || router.calls().await.filter(|calls| calls.iter().all(|call| call["status"] == "ended"));
    let calls = eventually("every call to end", all_ended).await;
    assert_eq!(router.json(&cut_call).await.unwrap()["endReason"], "server_lost");
    let hung_up = async || carrier.calls().iter().all(|call| call.state.is_over()).then_some(());
    eventually("the carrier to have no call left", hung_up).await;
    if cluster.has_bucket {
        let recording = router.get(&format!("{last_call}/recording")).await.unwrap().bytes().await.unwrap();
        assert!(recording.len() > 32_000, "a second of the drained node's call is in the bucket");
    }

    let (heard, dialled, mut endings) = (phones.heard.lock().unwrap(), carrier.calls(), BTreeMap::<_, usize>::new());
    for number in (0..total).map(number) {
        let stored: Vec<_> =
            calls.iter().filter(|call| call["direction"] == "outbound" && call["to"] == number).collect();
        let dials: Vec<_> = dialled.iter().filter(|call| call.to == number).collect();
        assert!(stored.len() == 1 && dials.len() <= 1, "{number}: {stored:?}, {dials:?}");
        let (ending, heard) =
            (stored[0]["endReason"].as_str().unwrap(), dials.first().and_then(|it| heard.get(&it.sid)));
        match ending {
            "callee_hangup" => assert!(heard.is_some_and(|call| call.whole), "{number}: {heard:?}"),
            // Only the death may cost a call. One that it caught in mid-dial may begin a moment after it.
            "server_lost" | "dial_unknown" => {
                let began = heard.map_or(killed_at, |call| call.began);
                assert!(began < killed_at + Duration::from_secs(2), "{number} was cut by the drain");
            }
            _ => panic!("{number}: {stored:?}"),
        }
        *endings.entry(ending).or_default() += 1;
    }
    let most = phones.most_talking.load(Relaxed);
    println!("{total} accepted, {} dialled, at most {most} at once: {endings:?}", dialled.len());
    assert!(most <= at_once && total - endings["callee_hangup"] <= at_once);
}
