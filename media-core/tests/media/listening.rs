use earwitness_media_core::SpeechEvent::{PauseBegan, SpeechStarted};
use earwitness_media_core::{Audio, G711, Listener, SampleRate, SpeechEvent, Vad, utterances};
use proptest::prelude::*;

use crate::signals::{FRAME, at, error, hiss, louder, mixed, ms, quiet, seeded, talk, tone, voice};

/// Each event, with the millisecond at which it was reported.
fn listen(line: &[f32], frame: usize) -> Vec<(u64, SpeechEvent)> {
    let (mut listener, mut events) = (Listener::new(G711::RATE), Vec::new());
    for frame in line.chunks(frame) {
        let now = listener.position() + G711::RATE.duration_of(frame.len());
        listener.push(frame, |event| events.push((now.as_millis(), event)));
    }
    events
}

fn over(line: &[f32], noise: &[f32]) -> Vec<f32> {
    line.iter().zip(noise.iter().cycle()).map(|(voice, noise)| voice + noise).collect()
}

fn two_phrases() -> Vec<f32> {
    [quiet(3_000), voice(800), quiet(160), voice(600), quiet(1_000)].concat()
}

#[test]
fn pauses_and_resumed_speech_are_reported_promptly_with_or_without_noise() {
    for noise in [0.0, 0.003] {
        let events = listen(&over(&two_phrases(), &hiss(noise, 2_000)), FRAME);
        let expected = [
            (120, SpeechStarted { at: at(3_000) }),
            (80, PauseBegan { at: at(3_800) }),
            (40, SpeechStarted { at: at(3_960) }),
            (80, PauseBegan { at: at(4_560) }),
        ];
        assert_eq!(events.len(), expected.len(), "{events:?}");
        for ((reported, event), (within, truth)) in events.iter().zip(expected) {
            let ((SpeechStarted { at: placed }, SpeechStarted { at }) | (PauseBegan { at: placed }, PauseBegan { at })) =
                (*event, truth)
            else {
                panic!("{events:?}");
            };
            assert!(placed.as_millis().abs_diff(at.as_millis()) <= 10, "{events:?}");
            assert!(*reported <= at.as_millis() + within, "{events:?}");
        }
    }
}

#[test]
fn a_short_word_in_the_very_first_frame_is_heard() {
    let events = listen(&[voice(150), quiet(500)].concat(), FRAME);
    assert!(matches!(events[..], [(_, SpeechStarted { at: start }), (_, PauseBegan { .. })] if start == at(0)));
}

/// Five other people, who together are 15 dB under the talker.
fn chatter(millis: u64) -> Vec<f32> {
    let all = talk(5 * millis);
    louder(&all.chunks(all.len() / 5).fold(quiet(millis), |sum, one| mixed(&sum, one)), -22.0)
}

/// Each run of speech that begins after `from`, in ms.
fn runs(line: &[f32], from: u64) -> Vec<[u64; 2]> {
    let times = listen(line, FRAME).into_iter().map(|(_, SpeechStarted { at } | PauseBegan { at })| at.as_millis());
    times.chain([u64::MAX]).collect::<Vec<_>>().as_chunks().0.iter().copied().filter(|run| run[0] >= from).collect()
}

#[test]
fn chatter_behind_the_talker_neither_starts_speech_nor_holds_it_open() {
    let line = [quiet(4_000), voice(1_000), quiet(3_000), voice(1_000), quiet(3_000)].concat();
    let runs = runs(&mixed(&line, &chatter(12_000)), 2_000);
    assert!(matches!(runs[..], [[3_900..=4_050, 4_950..=5_200], [7_900..=8_050, 8_950..=9_200]]), "{runs:?}");
}

#[test]
fn a_short_yes_and_a_soft_last_digit_are_heard_in_loud_noise() {
    let line = [quiet(4_000), voice(150), quiet(1_850), voice(900), quiet(600), louder(&voice(300), -8.0), quiet(900)];
    for noise in [chatter(9_000), hiss(0.018, 9_000)] {
        let runs = runs(&mixed(&line.concat(), &noise), 2_000);
        for middle in [4_075, 6_450, 7_650] {
            assert!(runs.iter().any(|&[start, end]| (start..end).contains(&middle)), "{middle}: {runs:?}");
        }
    }
}

#[test]
fn a_bang_is_ignored_or_shorter_than_a_word() {
    let bang: Vec<f32> =
        hiss(0.4, 400).iter().enumerate().map(|(i, noise)| noise * (i as f32 / -250.0).exp()).collect();
    for noise in [0.0, 0.003, 0.018] {
        let runs = runs(&mixed(&hiss(noise, 5_000), &[quiet(3_000), bang.clone()].concat()), 2_000);
        assert!(runs.iter().all(|[start, end]| end - start < 150), "{runs:?}");
    }
}

#[test]
fn a_recogniser_gets_16_khz_at_the_true_speed_whatever_the_line_carries() {
    let expected = tone(SampleRate::HZ_16000, 440.0, 1_000);
    for rate in [G711::RATE, SampleRate::HZ_16000, SampleRate::HZ_48000] {
        let mut listener = Listener::new(rate);
        listener.push(tone(rate, 440.0, 1_000).samples(), |_| {});
        let excerpt = listener.excerpt(at(0)..at(1_000));
        assert_eq!((excerpt.rate(), excerpt.duration()), (SampleRate::HZ_16000, ms(1_000)));
        assert!(error(&excerpt.samples()[1_000..15_000], &expected.samples()[1_000..15_000]) < 0.002, "{rate}");
    }
}

#[test]
fn fluent_speech_is_not_taken_for_the_background() {
    let events = listen(&[quiet(500), voice(8_000), quiet(500)].concat(), FRAME);
    assert!(matches!(events[..], [_, (_, PauseBegan { at: end })] if end >= at(8_490)), "{events:?}");
}

#[test]
fn hiss_clicks_and_an_offset_are_not_speech() {
    let click = [quiet(1_000), vec![0.9; 2], quiet(500)].concat();
    for line in [hiss(0.003, 10_000), click, vec![0.2; 16_000], vec![f32::NAN; 16_000]] {
        assert_eq!(listen(&line, FRAME), []);
    }
}

#[test]
fn a_steady_sound_does_not_hold_speech_open() {
    let hum = tone(G711::RATE, 400.0, 1_000).into_samples();
    // One pitch period of a voice, over and over, is as like a voice as a steady sound gets.
    for noise in [hiss(0.1, 1_000), hum, voice(100)[..44].to_vec()] {
        let events = listen(&[voice(500), over(&quiet(40_000), &noise)].concat(), FRAME);
        assert!(matches!(events[..], [.., (reported, PauseBegan { .. })] if reported < 30_000), "{events:?}");
    }
}

#[test]
fn skipping_digital_silence_changes_no_score() {
    let scores_after = |silence| {
        let mut vad = Vad::new(G711::RATE);
        vad.push(&[voice(480), quiet(silence)].concat());
        voice(400).chunks(FRAME).map(|frame| vad.push(frame)).collect::<Vec<_>>()
    };
    // The first silence is too short for any of it to be skipped.
    assert!(error(&scores_after(960), &scores_after(9_600)) < 0.01);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_frame_size_gives_the_same_events(size in 1..3_000_usize) {
        let line = &two_phrases()[20_000..];
        let events = |size| listen(line, size).into_iter().map(|(_, event)| event).collect::<Vec<_>>();
        prop_assert_eq!(events(size), events(FRAME));
    }
}

#[test]
fn an_excerpt_is_the_speech_with_its_margins_even_after_the_ring_wraps() {
    let line = [hiss(0.01, 44_000), voice(1_000), hiss(0.01, 60)].concat();
    let mut listener = Listener::new(G711::RATE);
    line.chunks(333).for_each(|frame| listener.push(frame, |_| {}));

    let expected = Audio::new(G711::RATE, line[43_800 * 8..].to_vec()).resampled(SampleRate::HZ_16000);
    let excerpt = listener.excerpt(at(44_000)..at(45_000));
    assert_eq!((excerpt.rate(), excerpt.duration()), (SampleRate::HZ_16000, ms(1_260)));
    assert!(error(excerpt.samples(), expected.samples()) < 1e-4);

    assert_eq!(listener.earliest(), at(15_060));
    assert_eq!(listener.excerpt(at(0)..at(99_000)).duration(), ms(30_000));
    assert_eq!(listener.excerpt(at(0)..at(1_000)).duration(), ms(0));
}

#[test]
fn a_recording_at_any_rate_is_cut_at_its_long_pauses() {
    let recording = Audio::new(G711::RATE, [two_phrases(), voice(500)].concat());
    for hz in [8_000, 22_050, 48_000] {
        let found = utterances(&recording.resampled(SampleRate::new(hz).unwrap()), ms(400));
        let tenths = |millis: u64| (millis + 50) / 100;
        let spans: Vec<_> = found.iter().map(|u| (tenths(u.start.as_millis()), tenths(u.end.as_millis()))).collect();
        assert_eq!(spans, [(30, 46), (56, 61)], "{hz} Hz");
        assert!(found[0].audio.duration() > ms(1_900));
    }
}

#[test]
fn a_monologue_is_cut_at_its_longest_pause() {
    let phrases = |count| [voice(1_900), quiet(100)].concat().repeat(count);
    let found = utterances(&Audio::new(G711::RATE, [phrases(6), quiet(200), phrases(7)].concat()), ms(400));
    assert_eq!(found.iter().map(|utterance| utterance.start).collect::<Vec<_>>(), [at(0), at(12_200)]);
}
