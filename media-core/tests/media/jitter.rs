use std::time::Duration;

use bytes::Bytes;
use earwitness_media_core::{Audio, Codec, G711, JitterBuffer, JitterStats, OPUS_PACKET_BYTES, RtpPacket};
use proptest::prelude::*;

use crate::signals::{error, ms, quiet, rms, seeded, voice};

/// Each packet with its arrival in milliseconds.
type Arrivals = Vec<(u64, RtpPacket)>;

/// A packet every 20 ms, with both counters about to wrap.
fn sent(samples: Vec<f32>) -> Arrivals {
    let bytes = Codec::Opus.encode(&Audio::new(G711::RATE, samples));
    let packet = |(i, payload): (u32, &[u8])| {
        let (sequence, timestamp) = (65_500_u16.wrapping_add(i as u16), (u32::MAX - 50_000).wrapping_add(i * 960));
        (u64::from(i + 1) * 20, RtpPacket { source: 7, sequence, timestamp, payload: bytes.slice_ref(payload) })
    };
    (0..).zip(bytes.chunks(OPUS_PACKET_BYTES)).map(packet).collect()
}

#[derive(Default)]
struct Heard {
    samples: Vec<f32>,
    /// For each frame, how long after its end it came out, and the hole that it was part of.
    delays: Vec<Duration>,
    holes: Vec<Duration>,
    stats: JitterStats,
}

impl Heard {
    fn millis(&self) -> u64 {
        self.samples.len() as u64 / 8
    }

    fn loud_millis(&self) -> usize {
        self.samples.chunks(160).filter(|frame| rms(frame) > 0.01).count() * 20
    }
}

/// Runs a buffer as its owner would, until a little after the last arrival.
fn hear(mut arrivals: Arrivals) -> Heard {
    arrivals.sort_by_key(|(at, _)| *at);
    let end = ms(arrivals.last().map_or(0, |(at, _)| at + 200));
    let (mut buffer, mut heard) = (JitterBuffer::new().unwrap(), Heard::default());
    let (mut arrivals, mut now) = (arrivals.into_iter().peekable(), Duration::ZERO);
    while now <= end {
        while let Some((_, packet)) = arrivals.next_if(|(at, _)| ms(*at) <= now) {
            buffer.push(now, packet);
        }
        while let Some((at, frame)) = buffer.pop(now) {
            assert_eq!(at.as_samples(G711::RATE), heard.samples.len());
            heard.samples.extend(frame);
            heard.delays.push(now.saturating_sub(G711::RATE.duration_of(heard.samples.len())));
            heard.holes.push(buffer.hole());
        }
        assert!(buffer.next_wake() > now);
        now = arrivals.peek().map_or(Duration::MAX, |(at, _)| ms(*at)).min(buffer.next_wake());
    }
    Heard { stats: buffer.stats(), ..heard }
}

fn sentence() -> Vec<f32> {
    [quiet(500), voice(1_000), quiet(300), voice(700), quiet(2_500)].concat()
}

#[test]
fn a_packet_of_no_frames_counts_as_lost() {
    let mut arrivals = sent(sentence());
    // RFC 6716, section 3.2.5: code 3, with a frame count of zero. The packet after it never comes.
    arrivals[40].1.payload = Bytes::from_static(&[0x0b, 0]);
    arrivals.remove(41);
    assert_eq!(hear(arrivals).millis(), 5_020);
}

#[test]
fn a_clean_network_adds_no_delay() {
    let heard = hear(sent(sentence()));
    assert_eq!((heard.millis(), heard.stats.concealed), (5_020, 0));
    assert!(heard.delays[3..].iter().all(Duration::is_zero), "{:?}", heard.delays);
    assert!(error(&heard.samples[52..], &sentence()) < rms(&sentence()) / 2.0);
}

#[test]
fn repeated_packets_are_heard_once() {
    let packets = sent(sentence());
    let again = packets.iter().zip([0, 30, 900].iter().cycle()).map(|((at, packet), late)| (at + late, packet.clone()));
    let twice = hear(again.filter(|(at, _)| *at < 5_000).chain(packets.clone()).collect());
    assert_eq!(twice.samples, hear(packets).samples);
}

#[test]
fn lost_packets_are_concealed_and_reported_by_their_length() {
    let mut packets = sent(sentence());
    let clean = hear(packets.clone());
    packets.drain(100..110);
    packets.remove(50);
    let heard = hear(packets);
    assert_eq!((heard.millis(), heard.stats.concealed), (clean.millis(), 11));
    assert_eq!([50, 51, 100, 109, 110].map(|frame| heard.holes[frame]), [20, 0, 200, 20, 0].map(ms));
    let lost = 50 * 160..51 * 160;
    assert!(error(&heard.samples[lost.clone()], &clean.samples[lost.clone()]) < rms(&clean.samples[lost]) / 2.0);
}

#[test]
fn a_stall_loses_no_speech_and_no_time() {
    let clean = hear(sent(sentence()));
    for (from, to) in [(700, 1_100), (200, 1_400), (900, 3_000)] {
        let held = |(at, packet)| (if (from..to).contains(&at) { to } else { at }, packet);
        let heard = hear(sent(sentence()).into_iter().map(held).collect());
        assert_eq!((heard.millis(), heard.loud_millis()), (clean.millis(), clean.loud_millis()), "{from}..{to}");
        assert_eq!(heard.holes.iter().any(|hole| !hole.is_zero()), to - from > 500);
    }
}

#[test]
fn a_hold_is_silence_whatever_the_sender_does_to_its_counters() {
    let changes: [fn(&mut RtpPacket); 5] = [
        |_| {},
        |packet| packet.timestamp = packet.timestamp.wrapping_add(60_000 * 48),
        |packet| packet.timestamp = packet.timestamp.wrapping_add(1 << 30),
        |packet| packet.timestamp = packet.timestamp.wrapping_sub(1 << 30),
        |packet| (packet.source, packet.sequence) = (8, packet.sequence.wrapping_sub(500)),
    ];
    let clean = hear(sent(sentence()));
    for (case, change) in changes.iter().enumerate() {
        let mut packets = sent(sentence());
        for (at, packet) in &mut packets[84..] {
            *at += 60_000;
            change(packet);
        }
        let heard = hear(packets);
        assert_eq!((heard.millis(), heard.loud_millis()), (clean.millis() + 60_000, clean.loud_millis()), "{case}");
        assert!(heard.delays.iter().all(|delay| *delay <= ms(600)), "{case}");
    }
}

#[test]
fn a_slow_sender_is_kept_to_the_clock_in_its_pauses() {
    let packets = sent([sentence(), sentence()].concat());
    let clean = hear(packets.clone());
    let heard = hear(packets.into_iter().map(|(at, packet)| (at * 105 / 100, packet)).collect());
    assert!(heard.millis().abs_diff(clean.millis() * 105 / 100) <= 140, "{}", heard.millis());
    let loud = |heard: &Heard| heard.samples.chunks(160).map(|frame| rms(frame) > 0.01).collect::<Vec<_>>();
    let words = |heard: &Heard| loud(heard).windows(2).filter(|pair| pair == &[false, true]).count();
    assert_eq!(words(&heard), words(&clean), "silence went into a word");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn the_wait_adapts_to_jitter_so_that_only_lost_packets_are_concealed(
        fates in prop::collection::vec((prop::bool::weighted(0.05), 0..=60_u64), 251),
    ) {
        let lost = fates.iter().filter(|(lost, _)| *lost).count() as u64;
        let arrive = |((at, packet), &(lost, late)): ((u64, _), &(bool, u64))| (!lost).then_some((at + late, packet));
        let heard = hear(sent(sentence()).into_iter().zip(&fates).filter_map(arrive).collect());
        prop_assert!(heard.stats.concealed <= lost + 3, "{:?} with {lost} lost", heard.stats);
        prop_assert!(heard.millis().abs_diff(5_020) <= 80);
        prop_assert!(heard.delays[10..].iter().all(|delay| *delay <= ms(160)));
    }

    #[test]
    fn nonsense_makes_no_more_audio_than_its_packets_and_the_clock_allow(
        packets in prop::collection::vec(
            (0..3_000_u64, 0..2_u32, 0..60_u16, any::<u32>(), prop::collection::vec(any::<u8>(), 0..40)),
            1..60,
        ),
    ) {
        let most = 3_200 + 2_000 + 120 * packets.len() as u64;
        let packet = |(at, source, sequence, timestamp, payload)| {
            (at, RtpPacket { source, sequence, timestamp, payload: Bytes::from(payload) })
        };
        prop_assert!(hear(packets.into_iter().map(packet).collect()).millis() <= most);
    }
}
