//! A live call's stream. The first byte picks the carrier; each line is a message, in binary if it is not text.

#![no_main]

use std::cell::RefCell;

use earwitness_fuzz::carriers::Rigs;
use earwitness_media_core::{G711, MediaTime};
use earwitness_sip_bridge::LegEvent;

/// Far more than the input can hold and the limit on gaps allows: a few bytes must not buy endless work.
const MOST_SAMPLES: usize = 60 * 8_000;

thread_local!(static RIGS: RefCell<Rigs> = RefCell::default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, messages)) = input.split_first() else { return };
    RIGS.with_borrow_mut(|rigs| {
        rigs.with(choice, &[], async |rig| {
            let mut far = rig.api.call_in(&rig.carrier.webhook().unwrap()).await.unwrap();
            let mut leg = rig.legs.recv().await.unwrap();
            let send = async {
                for message in messages.split(|byte| *byte == b'\n') {
                    let sent = match str::from_utf8(message) {
                        Ok(text) => far.send_raw(text).await,
                        Err(_) => far.send_raw(message.to_vec()).await,
                    };
                    if sent.is_err() {
                        break;
                    }
                }
                _ = far.stop().await;
            };
            let hear = async {
                let mut heard = 0;
                loop {
                    match leg.recv().await {
                        LegEvent::Audio { at, samples } => {
                            assert_eq!(at, MediaTime::from_samples(heard, G711::RATE), "audio has no holes");
                            heard += samples.len();
                            assert!(heard < MOST_SAMPLES && samples.iter().all(|sample| sample.is_finite()));
                        }
                        LegEvent::Ended(_) => break,
                        _ => {}
                    }
                }
            };
            tokio::join!(send, hear);
        });
    });
});
