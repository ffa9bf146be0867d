//! Calls that come in.

use std::sync::Arc;

use earwitness::{Answering, Job};
use earwitness_evidence::Contract;
use earwitness_sip_bridge::CallInfo;
use earwitness_sip_bridge::twilio::StandIn;

use crate::support::{CALLEE, CONTRACT, OUR_NUMBER, Rig, listen, stand_in};

#[tokio::test(flavor = "multi_thread")]
async fn each_number_gets_its_own_contract_and_any_other_takes_a_message() {
    let mut answering = Answering::from(None);
    answering.add("+1 202-555-0100", Job::new(Arc::new(Contract::parse(CONTRACT).unwrap())).unwrap());
    let mut rig = Rig::answering(answering, |_| {}).await;
    rig.open().await;
    for (number, goal) in [(OUR_NUMBER, "restaurant.reservation"), ("+12025550101", "phone.inbound")] {
        let info = CallInfo { to: number.into(), ..StandIn::new_call() };
        let mut phone = stand_in(rig.server.webhook().as_str()).dial(&info).await.unwrap();
        listen(&mut phone).await.unwrap();
        phone.stop().await.unwrap();
        rig.saved().await;
        let call = rig.api.get(&format!("/v1/calls?direction=inbound&number={CALLEE}")).await.json["items"][0].take();
        assert_eq!([&call["to"], &call["contract"]["goal"], &call["carrierId"]], [number, goal, &info.sid]);
    }
}
