//! What every engine across a network shares.

use std::time::Duration;

use earwitness_engines::cloud::{self, Pcm16, Rest, VendorError};
use earwitness_engines::{Meter, Reading};
use url::Url;

use crate::mock_hub::{MockHub, Reply};

#[tokio::test]
async fn a_status_means_the_same_to_a_request_and_to_a_socket() {
    let busy = |retry_after| VendorError::Busy { retry_after };
    for (head, expected) in [
        ("401 Unauthorized", VendorError::Refused(401)),
        ("429 Slow\r\nretry-after: 7", busy(Some(Duration::from_secs(7)))),
        ("429 Slow\r\nretry-after: 1e999", busy(None)),
        ("503 Down\r\nretry-after: Wed, 21 Oct 2015 07:28:00 GMT", busy(None)),
        ("307 Elsewhere\r\nlocation: /other", VendorError::Rejected(307)),
        ("502 Bad Gateway", VendorError::Unreachable("HTTP 502".into())),
    ] {
        let url: Url = MockHub::start(&[Reply::Head(head)]).await.endpoint.parse().unwrap();
        assert_eq!(cloud::send(cloud::client(&url).get(url.clone())).await.unwrap_err(), expected);
        assert_eq!(cloud::connect(&url, &[("authorization", "Token k")]).await.unwrap_err(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_first_cut_is_tried_again_at_once_and_further_ones_back_off() {
    let (rest, cut) = (Rest::default(), VendorError::Unreachable("reset".into()));
    for seconds in [0, 1, 2, 4, 8, 16, 32, 60, 60] {
        rest.failed(&cut);
        assert_eq!(rest.remaining(), Duration::from_secs(seconds));
        tokio::time::advance(rest.remaining()).await;
    }
    rest.succeeded();
    rest.failed(&cut);
    assert!(!rest.is_resting());

    rest.failed(&VendorError::Busy { retry_after: Some(Duration::from_secs(90)) });
    rest.failed(&cut);
    rest.succeeded();
    assert_eq!(rest.remaining(), Duration::from_secs(90));
}

#[test]
fn samples_survive_chunks_of_any_length() {
    let samples = [0.5, -0.25, 0.125, -1.0, 0.0];
    for length in 1..6 {
        let mut pcm = Pcm16::default();
        assert_eq!(Pcm16::encode(&samples).chunks(length).flat_map(|it| pcm.push(it)).collect::<Vec<_>>(), samples);
    }
}

#[tokio::test]
async fn a_meter_loses_no_use_while_the_call_is_not_reading() {
    let (meter, mut readings) = Meter::new(250.0);
    for _ in 0..1_000 {
        assert!(meter.can_spend());
        meter.used("ear", "seconds", 1.0, 0.25);
    }
    assert!(!meter.can_spend());
    assert_eq!(
        readings.next().await,
        [Reading::Used { engine: "ear".into(), unit: "seconds", amount: 1e3, usd: 250.0 }]
    );
}
