//! Opus packets at any time, in any order, with any timestamps and contents.

#![no_main]

use std::time::Duration;

use earwitness_media_core::{G711, JitterBuffer, MediaTime, RtpPacket};

/// The wait in milliseconds, the source, the steps in sequence and in 2.5 ms, a jump in time, and the payload.
type Arrival<'a> = (u8, bool, i8, i8, Option<u32>, &'a [u8]);

/// The longest that one packet can be.
const PACKET: Duration = Duration::from_millis(120);

libfuzzer_sys::fuzz_target!(|arrivals: Vec<Arrival<'_>>| {
    let mut buffer = JitterBuffer::new().unwrap();
    let (mut now, mut sequence, mut timestamp, mut heard) = (Duration::ZERO, u16::MAX - 5, u32::MAX - 5_000, 0);
    for (count, (wait, source, step, ticks, jump, payload)) in (1..).zip(arrivals) {
        now += Duration::from_millis(wait.into());
        sequence = sequence.wrapping_add_signed(step.into());
        timestamp = timestamp.wrapping_add_signed(120 * i32::from(ticks)).wrapping_add(jump.unwrap_or(0));
        buffer.push(now, RtpPacket { source: source.into(), sequence, timestamp, payload: payload.to_vec().into() });
        while let Some((at, samples)) = buffer.pop(now) {
            assert_eq!(at, MediaTime::from_samples(heard, G711::RATE), "audio has no holes");
            assert!(samples.iter().all(|sample| sample.is_finite()));
            assert!(at.since_start() < now + PACKET * count + Duration::from_secs(10), "audio came from nothing");
            heard += samples.len();
        }
        assert!(buffer.next_wake() > now, "its caller would spin");
    }
});
