//! A full disk and a database that is down: new calls are refused, and live ones go on.

use std::fs;
use std::process::Command;

use earwitness_sip_bridge::twilio::{StandIn, StandInError};
use earwitness_store::testing::Postgres;
use serde_json::json;
use tokio::task::block_in_place;

use crate::client::{Api, eventually};
use crate::serving::{Serving, dialling_shell};
use crate::support::{BOOKED, CALLEE, Rig, dials, hold_on, listen, order, phone_company, stand_in, while_quiet};

const OTHER: &str = "+12025550144";

async fn readiness(api: &Api, status: u16) -> String {
    eventually("/readyz", async || Some(api.get("/readyz").await).filter(|reply| reply.status == status)).await.text()
}

async fn assert_refuses_calls(api: &Api, webhook: &str) {
    println!("{}", readiness(api, 503).await);
    api.place_with_key(&order(OTHER), "refused").await.assert_problem(503, "unavailable", "no new calls");
    assert!(matches!(stand_in(webhook).dial(&StandIn::new_call()).await, Err(StandInError::Busy)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_outlives_the_database_and_is_stored_whole_afterwards() {
    let postgres = Postgres::start();
    let (rig, twilio) = Rig::dialling(|config| config.store.database_url = Some(postgres.url())).await;
    let (api, call) = (&rig.api, rig.api.place(&order(CALLEE)).await);
    let mut phone = twilio.answered().await;
    listen(&mut phone).await.unwrap();
    let postgres = while_quiet(&mut phone, async {
        tokio::task::spawn_blocking(move || (postgres.stop(), postgres).1).await.unwrap()
    })
    .await;

    rig.say(&mut phone, "How can I help you?").await;
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, BOOKED).await;
    hold_on(phone).await;
    assert_refuses_calls(api, rig.server.webhook().as_str()).await;
    api.get(&call).await.assert_problem(503, "unavailable", "database");
    assert_eq!(api.get("/metrics").await.status, 200);

    block_in_place(|| postgres.resume());
    let ended = api.once(&call, "ended").await;
    assert_eq!((&ended["endReason"], &ended["result"]["complete"]), (&json!("agent_hangup"), &json!(true)));
    readiness(api, 200).await;
    assert_eq!((api.get("/v1/calls").await.json["items"].as_array().unwrap().len(), dials(&twilio, OTHER)), (1, 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_can_be_hung_up_while_the_database_is_down() {
    let postgres = Postgres::start();
    let (rig, twilio) = Rig::dialling(|config| config.store.database_url = Some(postgres.url())).await;
    let (api, call) = (&rig.api, rig.api.place(&order(CALLEE)).await);
    let mut phone = twilio.answered().await;
    listen(&mut phone).await.unwrap();
    let cancel = async {
        let postgres = tokio::task::spawn_blocking(move || (postgres.stop(), postgres).1).await.unwrap();
        api.post(&format!("{call}/cancel"), &json!({})).await.assert_problem(503, "unavailable", "database");
        postgres
    };
    let (postgres, _) = tokio::join!(cancel, hold_on(phone));
    block_in_place(|| postgres.resume());
    assert_eq!(api.once(&call, "ended").await["endReason"], "cancelled");
}

/// The data folder is a small tmpfs that only the server sees. Where the system allows no such mount, the server's
/// limit on file size drops to nothing instead.
#[tokio::test(flavor = "multi_thread")]
async fn a_call_outlives_a_full_disk() {
    let twilio = phone_company().await;
    let shell = dialling_shell(&twilio, "[store]\nmin_free_mb = 1\n");
    let mount = "mkdir -p data && mount -t tmpfs -o size=16m none data";
    let probe = Command::new("unshare").args(["-rm", "sh", "-c", mount]).current_dir(shell.path()).output();
    let can_mount = probe.is_ok_and(|probe| probe.status.success());
    let script =
        format!("{} && exec \"$0\" serve --config earwitness.toml", if can_mount { mount } else { "trap '' XFSZ" });
    let wrapper = ["unshare", "-rm", "sh", "-c", &script, env!("CARGO_BIN_EXE_earwitness")];
    let wrapper = &wrapper[if can_mount { 0 } else { 2 }..];
    let server = Serving::start(&mut shell.program(wrapper[0], &wrapper[1..]));
    let filler = format!("/proc/{}/cwd/data/filler", server.id());
    let set_full = |full: bool| match (can_mount, full) {
        (true, true) => assert!(fs::write(&filler, vec![0; 16 << 20]).is_err()),
        (true, false) => fs::remove_file(&filler).unwrap(),
        (false, _) => {
            let limit = if full { "--fsize=0:" } else { "--fsize=unlimited:" };
            assert!(
                Command::new("prlimit").args([limit, "--pid", &server.id().to_string()]).status().unwrap().success()
            );
        }
    };

    let api = server.api();
    let call = api.place(&order(CALLEE)).await;
    let mut phone = twilio.answered().await;
    while_quiet(&mut phone, api.once(&call, "live")).await;
    set_full(true);
    listen(&mut phone).await.unwrap();
    while_quiet(&mut phone, assert_refuses_calls(&api, &server.webhook)).await;
    listen(&mut phone).await.unwrap();
    phone.stop().await.unwrap();

    set_full(false);
    assert_eq!(api.once(&call, "ended").await["endReason"], "callee_hangup");
    readiness(&api, 200).await;
    assert_eq!(dials(&twilio, OTHER), 0);
}
