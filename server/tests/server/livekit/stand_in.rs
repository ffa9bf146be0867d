//! What only the stand-in can be made to do.

use std::time::Duration;

use earwitness_sip_bridge::livekit::stand_in::{OUR_NUMBER, StandIn, THEIR_NUMBER};
use earwitness_sip_bridge::livekit::{Login, PLIVO_ADDRESSES, Settings, Trunk, WEBHOOK_PATH};
use earwitness_sip_bridge::{CarrierError, Dial, DialEvent, DialFailure, Fault, LegCommand, LegEvent, Rang};
use serde_json::json;
use tokio::time::{sleep, timeout};

use super::gateway::{Gateway, Telephone, trunk};
use super::legs::Rig;
use crate::client::eventually;

const ROOMS: &str = "earwitness-test-in";

#[tokio::test(flavor = "multi_thread")]
async fn a_webhook_needs_its_signature_and_starts_one_call_however_often_it_comes() {
    let gateway = Gateway::stand_in().await;
    let (mut rig, server) = (Rig::start(&gateway).await, gateway.stand_in.as_ref().unwrap());
    let url = format!("http://{}{WEBHOOK_PATH}", rig.address).parse().unwrap();
    let phone = server.ring(ROOMS);
    let (body, token) = server.webhook_for(&phone);
    let foreign = StandIn::start().await.unwrap().webhook_for(&phone);
    for forged in [(body.replace("EV_", "EW_"), token.clone()), (body.clone(), "x".into()), foreign] {
        assert_eq!(StandIn::post(&url, forged).await, Some(403));
        assert_eq!(rig.faults.try_recv(), Ok(Fault::WrongLiveKitKey));
    }
    let post = || StandIn::post(&url, (body.clone(), token.clone()));
    assert_eq!(tokio::join!(post(), post()), (Some(200), Some(200)));
    let mut call = rig.take(Telephone::StandIn(Box::new(phone))).await;
    post().await;
    call.pause(25).await;

    drop(call.leg);
    call.phone.stops_ringing().await;
    post().await;
    sleep(Duration::from_millis(500)).await;
    assert!(rig.legs.is_empty() && server.rooms().is_empty());
    assert!(!server.was_asked_for_stun());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_with_no_webhook_is_found_by_one_server_and_other_rooms_are_left_alone() {
    let gateway = Gateway::stand_in().await;
    let (mut one, mut two) = tokio::join!(Rig::start(&gateway), Rig::start(&gateway));
    let server = gateway.stand_in.as_ref().unwrap();
    let others = ["support", "earwitness-in", "earwitness-test-in-in", "earwitness-test-out"].map(|p| server.ring(p));
    for other in &others {
        let url = format!("http://{}{WEBHOOK_PATH}", one.address).parse().unwrap();
        assert_eq!(StandIn::post(&url, server.webhook_for(other)).await, Some(200));
    }
    let mut phone = server.ring(ROOMS);
    assert!(timeout(Duration::from_secs(40), phone.connect()).await.unwrap());
    let _leg = tokio::select! { leg = one.legs.recv() => leg, leg = two.legs.recv() => leg };
    sleep(Duration::from_secs(1)).await;
    assert_eq!((phone.agents(), one.legs.len() + two.legs.len(), server.rooms().len()), (1, 0, 5));
    assert!(others.iter().all(|other| other.agents() == 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_fails_to_join_leaves_the_call_to_the_one_that_did() {
    let gateway = Gateway::stand_in().await;
    let (server, mut unlucky) = (gateway.stand_in.as_ref().unwrap(), Rig::start(&gateway).await);
    let (mut stalled, phone) = (server.stall_next_join(), server.ring(ROOMS));
    stalled.recv().await;
    let mut lucky = Rig::start(&gateway).await;
    let mut call = lucky.take(Telephone::StandIn(Box::new(phone))).await;
    drop(stalled);
    assert!(matches!(unlucky.faults.recv().await, Some(Fault::LiveKit(_))));
    unlucky.carrier.settle().await;
    call.converse().await;
    assert_eq!(server.rooms().len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_outlives_its_session_and_takes_keys_from_the_phone_alone() {
    let gateway = Gateway::stand_in().await;
    let mut rig = Rig::start(&gateway).await;
    let mut call = rig.call_in(&gateway).await;
    call.converse().await;
    let Telephone::StandIn(phone) = &call.phone else { unreachable!() };
    phone.press_as_stranger('1');
    phone.press('2');
    call.until("key", |call| !call.events.is_empty()).await;
    assert_eq!(std::mem::take(&mut call.events), [LegEvent::Digit('2')]);

    let Telephone::StandIn(phone) = &call.phone else { unreachable!() };
    phone.evict_agent();
    call.pause(25).await;
    call.converse().await;
    assert!(rig.faults.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_transfer_on_plivo_names_the_trunks_own_domain() {
    let gateway = Gateway::stand_in().await;
    gateway.settings.set_up(&trunk("127.0.0.1", "123.zt.plivo.com:5061")).await.unwrap();
    let mut call = Rig::start(&gateway).await.call_in(&gateway).await;
    call.leg.send(LegCommand::Transfer("+12025550199")).await;
    call.until("end", |call| call.end.is_some()).await;
    let Telephone::StandIn(phone) = &call.phone else { unreachable!() };
    assert_eq!(phone.transferred_to.as_deref(), Some("sip:+12025550199@123.zt.plivo.com"));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_sip_failure_has_its_ending_and_none_denies_that_a_ringing_phone_rang() {
    let mut gateway = Gateway::stand_in().await;
    let rig = Rig::start(&gateway).await;
    for (status, reason) in [
        (486, DialFailure::Busy),
        (603, DialFailure::Busy),
        (480, DialFailure::NoAnswer),
        (404, DialFailure::Failed),
        (503, DialFailure::Failed),
    ] {
        let mut dialling = rig.carrier.dial(Dial::new("call", THEIR_NUMBER));
        let phone = gateway.stand_in.as_mut().unwrap().dialled().await;
        while !matches!(timeout(Duration::from_secs(40), dialling.next()).await.unwrap(), DialEvent::Ringing) {}
        phone.refuse(status);
        let error = dialling.answered().await.unwrap_err();
        assert_eq!((error.reason, error.rang), (reason, Rang::Yes), "{error}");
        assert!(error.detail.contains(&format!("SIP {status}")), "{error}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_trunks_outright_refusal_lets_the_next_route_be_tried() {
    let gateway = Gateway::stand_in().await;
    let rig = Rig::start(&gateway).await;
    for (status, rang) in [(403, Rang::No), (404, Rang::No), (500, Rang::Maybe), (503, Rang::Maybe)] {
        gateway.stand_in.as_ref().unwrap().refuse_next_call(status);
        let error = rig.carrier.dial(Dial::new("call", THEIR_NUMBER)).answered().await.unwrap_err();
        assert_eq!((error.reason, error.rang), (DialFailure::Failed, rang), "{error}");
    }
}

#[tokio::test]
async fn a_trunk_is_closed_to_all_but_its_carrier() {
    let server = StandIn::start().await.unwrap();
    let blank = Some(Login { username: "us".into(), password: String::new() });
    let open = ["0.0.0.0/0", "::/0", "10.0.0.0/33", "plivo.com"].map(|allowed| trunk(allowed, "example.com"));
    let odd =
        [Trunk::default(), trunk("192.0.2.1", "sip:example.com"), Trunk { inbound_login: blank, ..Trunk::default() }];
    for trunk in open.iter().chain(&odd) {
        assert!(matches!(server.settings().set_up(trunk).await, Err(CarrierError::Invalid(_))));
    }
    assert_eq!(server.trunks(), [json!([]), json!([]), json!([])]);

    server.settings().set_up(&trunk("192.0.2.1", "example.com")).await.unwrap();
    let ids = server.settings().set_up(&Trunk::plivo()).await.unwrap();
    let [inbound, rules, outbound] = server.trunks();
    assert_eq!([&inbound, &rules, &outbound].map(|list| list.as_array().unwrap().len()), [1; 3]);
    assert_eq!(
        [&inbound[0]["allowedAddresses"], &inbound[0]["numbers"]],
        [&json!(PLIVO_ADDRESSES), &json!([OUR_NUMBER])]
    );
    assert_eq!(rules[0]["trunkIds"], json!([ids.inbound_trunk]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_setting_that_cannot_work_is_named() {
    let server = StandIn::start().await.unwrap();
    let taken = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let text = |text: &str| Some(text.to_owned());
    for (settings, name) in [
        (Settings { url: text("example.com"), ..server.settings() }, "LIVEKIT_URL"),
        (Settings { api_secret: text(" "), ..server.settings() }, "LIVEKIT_API_SECRET"),
        (Settings { room_prefix: text("a_b"), ..server.settings() }, "room_prefix"),
        (Settings { public_address: text("192.0.2.1:5000"), ..server.settings() }, "public_address"),
        (Settings { udp_ports: text("5001-5000"), ..server.settings() }, "udp_ports"),
        (Settings { udp_ports: Some(format!("{}-{port}", port - 1)), ..server.settings() }, "udp_ports"),
    ] {
        let error = settings.test_call().await.unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
    }
    assert_eq!(server.rooms(), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_that_have_ended_leave_no_tasks_and_no_rooms() {
    let gateway = Gateway::stand_in().await;
    let mut rig = Rig::start(&gateway).await;
    let tasks = || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    let before = tasks();
    for turn in 0..4 {
        let mut call = rig.call_in(&gateway).await;
        call.pause(10).await;
        if turn % 2 == 0 {
            call.phone.hang_up().await;
            while !matches!(call.leg.recv().await, LegEvent::Ended(_)) {}
        }
    }
    let is_tidy = || tasks() <= before && gateway.stand_in.as_ref().unwrap().rooms().is_empty();
    eventually("every task to end", async || is_tidy().then_some(())).await;
}
