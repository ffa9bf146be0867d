//! Tones, keys and music, as they arrive over a telephone line.

use earwitness_media_core::SoundEvent::{Began, Ended, Key};
use earwitness_media_core::{
    Audio, G711, NoSuchKey, Region, SampleRate, Signal, Sound, SoundDetector, SoundEvent, key_tones,
};
use proptest::prelude::*;

use crate::signals::{FRAME, carried, hiss, louder, mixed, ms, quiet, seeded, talk, voice};

fn made(signal: Signal, millis: u64) -> Vec<f32> {
    signal.audio(G711::RATE, ms(millis)).into_samples()
}

fn beep(hz: u16, millis: u64) -> Vec<f32> {
    made(Signal::Beep { hz }, millis)
}

/// Each event, with the millisecond at which it was reported.
fn detect(line: &[f32], frame: usize) -> Vec<(u64, SoundEvent)> {
    let (mut detector, mut events, mut now) = (SoundDetector::new(G711::RATE), Vec::new(), 0);
    for frame in line.chunks(frame) {
        now += frame.len() as u64;
        detector.push(frame, |event| events.push((now / 8, event)));
    }
    events
}

/// One sound from its beginning to its end: where each was placed, and when it was reported.
#[derive(Debug)]
struct Heard {
    sound: Sound,
    placed: [u64; 2],
    reported: [u64; 2],
}

/// The sounds in the parts, which are sent one after another with noise and lost frames.
fn heard(parts: &[Vec<f32>]) -> Vec<Heard> {
    let events = detect(&carried(&parts.concat()), FRAME);
    let pair = |pair: &[(u64, SoundEvent)]| match *pair {
        [(first, Began { sound, at: start }), (last, Ended { sound: ended, at: end })] if sound == ended => {
            Heard { sound, placed: [start.as_millis(), end.as_millis()], reported: [first, last] }
        }
        _ => panic!("{events:?}"),
    };
    events.chunks(2).map(pair).collect()
}

fn names(parts: &[Vec<f32>]) -> Vec<Sound> {
    heard(parts).iter().map(|heard| heard.sound).collect()
}

fn only(sound: Sound, parts: &[Vec<f32>]) -> Heard {
    let mut heard = heard(parts);
    assert!(heard.len() == 1 && heard[0].sound == sound, "{heard:?} for {sound:?}");
    heard.remove(0)
}

fn keys(line: &[f32]) -> String {
    detect(line, FRAME).iter().map(|(_, event)| if let Key { key, .. } = event { *key } else { '?' }).collect()
}

fn press(hz: [u16; 2], millis: u64) -> Vec<f32> {
    mixed(&beep(hz[0], millis), &beep(hz[1], millis))
}

#[test]
fn a_beep_after_a_greeting_is_reported_once_it_has_ended() {
    for hz in [400, 440, 700, 850, 1_000, 1_100, 1_400, 2_000] {
        for length in [150, 500, 2_000] {
            let found = only(Sound::Beep, &[talk(2_000), quiet(200), beep(hz, length), quiet(1_500)]);
            let end = 2_200 + length;
            assert!(found.placed[0].abs_diff(2_200) <= 30 && found.placed[1].abs_diff(end) <= 30, "{found:?}");
            // A tone that may be the start of another signal is held back until that would have shown.
            let wait = if hz < 450 { 800 } else { 100 };
            assert!((end..=end + wait).contains(&found.reported[1]), "{hz} Hz: {found:?}");
        }
    }
}

#[test]
fn ringback_lasts_through_its_gaps_and_ends_when_someone_answers() {
    for region in Region::ALL {
        let found = only(Sound::Ringback, &[made(Signal::Ringback(region), 14_500), talk(2_000)]);
        assert!(found.placed[0] <= 30 && found.reported[0] <= 1_200, "{region:?}: {found:?}");
        assert!((14_500..15_000).contains(&found.reported[1]), "{region:?}: {found:?}");
    }
}

#[test]
fn busy_and_reorder_tones_are_never_taken_for_a_beep() {
    for signal in Region::ALL.into_iter().flat_map(|region| [Signal::Busy(region), Signal::Reorder(region)]) {
        let found = only(Sound::Busy, &[quiet(300), made(signal, 4_500), quiet(2_000)]);
        assert!(found.reported[0] <= 2_000 && found.placed[1] >= 4_200, "{signal:?}: {found:?}");
    }
}

#[test]
fn ringing_that_turns_into_a_busy_signal_or_a_voicemail_is_renamed() {
    for region in Region::ALL {
        let ringing = made(Signal::Ringback(region), 5_800 - 3_000 * u64::from(region == Region::Europe));
        let busy = [ringing.clone(), made(Signal::Busy(region), 3_000), quiet(2_000)];
        assert_eq!(names(&busy), [Sound::Ringback, Sound::Busy], "{region:?}");
        let voicemail = [ringing, talk(2_000), beep(1_000, 400), quiet(500)];
        assert_eq!(names(&voicemail), [Sound::Ringback, Sound::Beep], "{region:?}");
    }
}

#[test]
fn special_information_tones_are_one_sound_in_every_variant() {
    let north_american = [beep(914, 274), beep(1_429, 380), beep(1_777, 380)].concat();
    let with_gaps = [beep(950, 330), quiet(30), beep(1_400, 330), quiet(30), beep(1_800, 330)].concat();
    for tones in [made(Signal::Sit, 1_000), north_american, with_gaps] {
        only(Sound::Sit, &[quiet(200), tones, quiet(100), talk(2_000)]);
    }
}

#[test]
fn a_fax_is_known_by_any_of_its_tones() {
    let reversing = [beep(2_100, 450), beep(2_100, 450).iter().map(|sample| -sample).collect()].concat().repeat(3);
    let handshake = [made(Signal::FaxAnswer, 3_000), quiet(75), made(Signal::FaxPreamble, 1_000)].concat();
    for tones in [handshake, made(Signal::FaxPreamble, 1_000), reversing] {
        assert!(only(Sound::Fax, &[tones, quiet(5_000)]).reported[0] <= 600);
    }
    // Until it comes again, a calling tone is just what a voicemail's beep is.
    assert_eq!(names(&[made(Signal::FaxCalling, 11_000), quiet(5_000)]), [Sound::Beep, Sound::Fax]);
}

#[test]
fn each_press_is_one_key_despite_lost_frames() {
    let all = "1123456789*00#ABCD";
    assert_eq!(keys(&carried(key_tones(all, G711::RATE).unwrap().samples())), all);
    assert_eq!(keys(&carried(&press([770, 1_336], 3_000))), "5");
    assert_eq!(key_tones("12x", G711::RATE), Err(NoSuchKey('x')));
}

#[test]
fn the_quickest_presses_are_told_apart_wherever_they_fall() {
    for offset in (0..80).step_by(7) {
        let line = [vec![0.0; offset], [press([697, 1_209], 40), quiet(50)].concat().repeat(3)].concat();
        assert_eq!(keys(&line), "111", "{offset}");
    }
}

#[test]
fn a_key_may_be_a_little_off_but_no_more() {
    let uneven = mixed(&beep(852, 100), &louder(&beep(1_477, 100), -8.0));
    for near in [press([865, 1_499], 100), press([839, 1_455], 100), louder(&press([852, 1_477], 100), -22.0), uneven] {
        assert_eq!(keys(&near), "9");
    }
    let chord = mixed(&press([852, 1_477], 100), &beep(426, 100));
    for far in [press([882, 1_477], 100), press([852, 1_529], 100), press([852, 1_477], 15), chord] {
        assert_eq!(keys(&[far, quiet(200)].concat()), "");
    }
}

#[test]
fn hold_music_is_known_within_seconds_and_ends_when_a_person_speaks_or_it_stops() {
    for seed in 0..12 {
        let after = if seed % 2 == 0 { talk(3_000) } else { quiet(3_000) };
        let found = only(Sound::Music, &[made(Signal::Music { seed }, 12_000), after]);
        assert!(found.reported[0] <= 6_000 && (12_000..13_000).contains(&found.reported[1]), "{seed}: {found:?}");
    }
}

#[test]
fn speech_noise_and_hum_are_none_of_these() {
    let hum = [150, 250, 350].into_iter().fold(quiet(10_000), |sum, hz| mixed(&sum, &beep(hz, 10_000)));
    let over_a_radio = mixed(&talk(10_000), &louder(&made(Signal::Music { seed: 1 }, 10_000), -20.0));
    for line in [talk(20_000), voice(5_000), hiss(0.1, 10_000), hum, over_a_radio, beep(1_000, 10_000)] {
        assert_eq!(names(&[line, quiet(1_000)]), []);
    }
    for damaged in [f32::NAN, f32::INFINITY, 0.3] {
        assert_eq!(keys(&[vec![damaged; 8_000], quiet(50), press([697, 1_209], 100)].concat()), "1");
    }
}

#[test]
fn a_wideband_line_gives_the_same_sounds() {
    for rate in [SampleRate::HZ_16000, SampleRate::HZ_48000] {
        let parts = [key_tones("7", rate).unwrap(), Signal::Sit.audio(rate, ms(1_500)), Audio::silence(rate, ms(100))];
        let (mut detector, mut events) = (SoundDetector::new(rate), Vec::new());
        parts.iter().for_each(|part| detector.push(part.samples(), |event| events.push(event)));
        assert!(matches!(events[..], [Key { key: '7', .. }, Began { sound: Sound::Sit, .. }, Ended { .. }]));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn sounds_take_turns_in_time_order_however_the_audio_is_split(
        parts in prop::collection::vec((0..8_usize, 0..5_usize, 50..3_500_u64), 1..6),
        size in 1..3_000_usize,
    ) {
        let part = |&(kind, region, millis): &(usize, usize, u64)| {
            let (region, music) = (Region::ALL[region], Signal::Music { seed: millis });
            let signals = [Signal::Ringback(region), Signal::Busy(region), Signal::Sit, Signal::FaxAnswer, music];
            signals.get(kind).map_or_else(|| [beep(1_000, millis / 4), talk(millis)][kind % 2].clone(), |&it| made(it, millis))
        };
        let line = [parts.iter().flat_map(part).collect(), quiet(6_000)].concat();
        let times: Vec<u64> = heard(std::slice::from_ref(&line)).iter().flat_map(|heard| heard.placed).collect();
        prop_assert!(times.is_sorted());
        let events = |size| detect(&line, size).into_iter().map(|(_, event)| event).collect::<Vec<_>>();
        prop_assert_eq!(events(size), events(FRAME));
    }
}
