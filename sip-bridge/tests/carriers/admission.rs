use earwitness_sip_bridge::twilio::{Invitation, StandIn, StandInError};
use earwitness_sip_bridge::{CallInfo, Direction, Fault};

use crate::server::{PLACES, SHORT, Server};

async fn refusal(server: &mut Server, invitation: Invitation) -> &'static str {
    let mut call = server.twilio.open(invitation).await.unwrap();
    call.start().await.unwrap();
    server.closing_fault(&mut call).await
}

#[tokio::test]
async fn the_leg_knows_who_is_calling() {
    let mut server = Server::start().await;
    let call = CallInfo { from: "client:a&b é".into(), direction: Direction::Outbound, ..StandIn::new_call() };
    let _call = server.twilio.dial(&call).await.unwrap();
    assert!(*server.legs.recv().await.unwrap().call() == call);
}

#[tokio::test]
async fn a_retried_webhook_never_makes_a_second_call() {
    let mut server = Server::with(|config| config.limits.connect_timeout = 10 * SHORT).await;
    let call = StandIn::new_call();
    let (first, retry) = tokio::join!(server.twilio.post_webhook(&call), server.twilio.post_webhook(&call));
    assert_eq!(first.unwrap(), retry.unwrap());
    assert_eq!(server.places.available_permits(), PLACES - 1);

    let _live = (server.twilio.dial(&call).await.unwrap(), server.legs.recv().await.unwrap());
    tokio::time::sleep(11 * SHORT).await;
    let late = server.twilio.post_webhook(&call).await.unwrap();
    assert_eq!(refusal(&mut server, late).await, "wrong_token");
    assert!(server.legs.is_empty());
}

#[tokio::test]
async fn a_stream_needs_its_own_calls_token_and_a_wrong_one_spoils_nothing() {
    let mut server = Server::start().await;
    let ours = server.twilio.post_webhook(&StandIn::new_call()).await.unwrap();
    let theirs = server.twilio.post_webhook(&StandIn::new_call()).await.unwrap();
    assert_eq!(refusal(&mut server, Invitation { parameters: [].into(), ..ours.clone() }).await, "missing_token");
    assert_eq!(refusal(&mut server, Invitation { parameters: theirs.parameters, ..ours.clone() }).await, "wrong_token");

    server.twilio.open(ours.clone()).await.unwrap().start().await.unwrap();
    assert_eq!(server.legs.recv().await.unwrap().call().sid, ours.call_sid);
}

#[tokio::test]
async fn a_stream_that_never_comes_loses_its_place_and_its_token() {
    let mut server = Server::with(|config| config.limits.connect_timeout = SHORT).await;
    let invitation = server.twilio.post_webhook(&StandIn::new_call()).await.unwrap();
    assert_eq!(server.faults.recv().await, Some(Fault::NeverConnected));
    assert_eq!(server.places.available_permits(), PLACES);
    assert_eq!(refusal(&mut server, invitation).await, "wrong_token");
}

#[tokio::test]
async fn waiting_calls_and_waiting_sockets_are_bounded() {
    let mut server = Server::with(|config| config.limits.max_pending = 1).await;
    let invitation = server.twilio.post_webhook(&StandIn::new_call()).await.unwrap();
    assert!(matches!(server.twilio.dial(&StandIn::new_call()).await, Err(StandInError::Busy)));
    assert_eq!(server.faults.try_recv(), Ok(Fault::TooManyPending));

    let mut call = server.twilio.open(invitation.clone()).await.unwrap();
    assert!(matches!(server.twilio.open(invitation).await, Err(StandInError::Refused { status: 503, .. })));
    call.start().await.unwrap();
    let _live = server.legs.recv().await.unwrap();
    server.call().await;
}
