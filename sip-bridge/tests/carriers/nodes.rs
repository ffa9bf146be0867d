//! One of several nodes behind a shared address.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::map_request;
use earwitness_sip_bridge::stand_in::{FarEnd, StandInApi};
use earwitness_sip_bridge::{DialFailure, Limits, Reception};

use crate::rig::{CALLEE, dial, open};
use crate::server::{host, listen, serve};

#[tokio::test]
async fn only_a_calls_first_webhook_needs_the_shared_address() {
    for name in ["twilio", "telnyx", "plivo", "wavix", "sinch"] {
        let (api, (shared, address), (own, node)) = (StandInApi::named(name).await, listen().await, listen().await);
        let (env, (host, _places, mut legs, mut faults)) = (api.env().into_iter().collect(), host());
        let carrier = open(name, &env, Limits::default(), &address.with_node(node), Reception::new(host));
        let carrier = carrier.unwrap().unwrap();
        // Anything else that is sent there would reach some other node.
        let only_webhooks = async |request: Request| match request.uri().path().contains("/voice") {
            true => Ok(request),
            false => Err(StatusCode::BAD_GATEWAY),
        };
        serve(shared, carrier.routes().layer(map_request(only_webhooks)));
        serve(own, carrier.routes());

        let _incoming = (api.call_in(&carrier.webhook().unwrap()).await.unwrap(), legs.recv().await.unwrap());
        let _outgoing = carrier.dial(dial()).answered().await.unwrap();
        api.script(CALLEE, FarEnd::Busy);
        assert_eq!(carrier.dial(dial()).answered().await.unwrap_err().reason, DialFailure::Busy, "{name}");
        assert!(faults.try_recv().is_err(), "{name}");
    }
}
