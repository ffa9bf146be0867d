//! Two nodes behind one address. `loadtest`'s tests have three processes, of which one is killed.

use std::time::Duration;

use earwitness_sip_bridge::twilio::StandIn;
use earwitness_store::testing::Postgres;

use crate::client::eventually;
use crate::support::{ACCOUNT_SID, CONTRACT, Rig, phone_company, stand_in, while_quiet};

#[tokio::test(flavor = "multi_thread")]
async fn a_webhook_that_is_repeated_to_another_node_does_not_end_the_call() {
    let (postgres, twilio) = (Postgres::start(), phone_company().await);
    let node = async || {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let rig = Rig::loading(CONTRACT, |config| {
            (config.listen, config.node_url) = (port, Some(format!("http://{port}")));
            config.store.database_url = Some(postgres.url());
            config.twilio.account_sid = Some(ACCOUNT_SID.into());
            config.twilio.api_url = Some(twilio.url().to_string());
            config.twilio.limits.connect_timeout = Duration::from_secs(3);
            config.twilio.limits.start_timeout = Duration::from_secs(3);
        });
        let rig = rig.await;
        rig.open().await;
        rig
    };
    let (owner, other) = (node().await, node().await);
    let mut call = twilio.call_in(&owner.server.webhook()).await.unwrap();
    let repeat = stand_in(other.server.webhook().as_str());
    let held = earwitness_sip_bridge::CallInfo { sid: call.call_sid().into(), ..StandIn::new_call() };
    repeat.post_webhook(&held).await.unwrap();

    // A later call that no node has is hung up, so by then the first would have been too.
    twilio.lose_new_streams();
    let webhook = other.server.webhook();
    let stray = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        tokio::select! {
            _ = twilio.call_in(&webhook) => {}
            _ = twilio.wait_for(|call| call.state.is_over()) => {}
        }
        eventually("the stray call to be hung up", async || twilio.calls()[1].state.is_over().then_some(())).await;
    };
    while_quiet(&mut call, stray).await;
    assert!(!twilio.calls()[0].state.is_over());
}
