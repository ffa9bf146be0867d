//! Our own voice, coming back.

use earwitness_media_core::{Audio, G711, Listener, SampleRate, SpeechEvent};

use crate::signals::{at, carried, error, louder, mixed, ms, quiet, rms, talk, voice};

/// The call stops its playback after this much unbroken speech.
const BARGE_IN: u64 = 160;
const DELAYS: [u64; 4] = [50, 137, 320, 500];
const GAINS_DB: [f32; 3] = [-10.0, -18.0, -25.0];

fn sent() -> Vec<f32> {
    [talk(9_000), quiet(1_000)].concat()
}

/// What was sent, late, fainter and a little smeared.
fn echo(delay: u64, gain_db: f32) -> Vec<f32> {
    let smeared: Vec<f32> = sent().windows(4).map(|last| 0.9 * last[3] + 0.25 * last[2] - 0.2 * last[0]).collect();
    [quiet(delay), louder(&smeared, gain_db)].concat()
}

/// Each run of speech in ms: where it began, when that was reported, and when its pause was.
fn listen(line: &[f32], rate: SampleRate) -> (Vec<[u64; 3]>, Listener) {
    listen_while(sent(), line, rate)
}

fn listen_while(sent: Vec<f32>, line: &[f32], rate: SampleRate) -> (Vec<[u64; 3]>, Listener) {
    let [sent, line] = [sent, line.to_vec()].map(|samples| Audio::new(G711::RATE, samples).resampled(rate));
    let (mut listener, mut runs, frame) = (Listener::new(rate), Vec::<[u64; 3]>::new(), rate.samples_in(ms(20)));
    for (now, (sent, received)) in
        (20..).step_by(20).zip(sent.samples().chunks(frame).zip(line.samples().chunks(frame)))
    {
        listener.set_sent(sent);
        listener.push(received, |event| match event {
            SpeechEvent::SpeechStarted { at } => runs.push([at.as_millis(), now, u64::MAX]),
            SpeechEvent::PauseBegan { .. } => runs.last_mut().unwrap()[2] = now,
        });
    }
    (runs, listener)
}

/// When playback would be stopped.
fn barge_in(line: &[f32], rate: SampleRate) -> Option<u64> {
    let stop = |[began, reported, paused]: [u64; 3]| Some(reported.max(began + BARGE_IN)).filter(|&at| at < paused);
    listen(&carried(line), rate).0.into_iter().find_map(stop)
}

fn with_talker(echo: &[f32], from: u64, gain_db: f32) -> Vec<f32> {
    mixed(echo, &[quiet(from), louder(&voice(800), gain_db)].concat())
}

#[test]
fn the_agents_own_echo_is_never_speech() {
    for (delay, gain_db) in DELAYS.into_iter().flat_map(|delay| GAINS_DB.map(|gain_db| (delay, gain_db))) {
        for line in [echo(delay, gain_db), carried(&echo(delay, gain_db))] {
            assert_eq!(listen(&line, G711::RATE).0, [[0; 3]; 0], "{delay} ms, {gain_db} dB");
        }
    }
}

#[test]
fn real_speech_over_the_echo_interrupts_within_200_ms_even_if_it_is_fainter() {
    for (delay, gain_db) in DELAYS.into_iter().flat_map(|delay| GAINS_DB.map(|gain_db| (delay, gain_db))) {
        for (from, talker_db) in [(300, 3.0), (3_000, 0.0), (5_000, -14.0)] {
            let stop = barge_in(&with_talker(&echo(delay, gain_db), from, talker_db), G711::RATE);
            assert!(stop.is_some_and(|at| (from..=from + 200).contains(&at)), "{delay} ms, {gain_db} dB: {stop:?}");
        }
    }
}

#[test]
fn on_a_line_with_no_echo_a_faint_talker_is_heard_over_us() {
    let (runs, _) = listen(&with_talker(&quiet(10_000), 2_000, -20.0), G711::RATE);
    assert!(matches!(runs[..], [[1_980..=2_040, ..]]), "{runs:?}");
}

#[test]
fn an_echo_is_cancelled_on_a_wideband_line_too() {
    let stop = barge_in(&with_talker(&echo(200, -10.0), 5_000, -14.0), SampleRate::HZ_16000);
    assert!(matches!(stop, Some(5_000..=5_200)), "{stop:?}");
}

#[test]
fn an_outage_or_a_change_of_delay_stops_no_playback() {
    let (before, after) = (echo(200, -12.0), echo(260, -12.0));
    let shifted = [&before[..32_000], &after[32_000..]].concat();
    assert_eq!(barge_in(&shifted, G711::RATE), None);
    let interrupted = [&before[..32_000], &quiet(600), &before[36_800..]].concat();
    assert_eq!(listen(&interrupted, G711::RATE).0, [[0; 3]; 0]);
}

#[test]
fn the_echo_of_a_later_reply_is_no_speech_even_if_it_comes_at_a_new_delay() {
    let reply = [talk(4_000), quiet(2_000)].concat();
    for (delay, gain_db) in [(110, -12.0), (130, -20.0), (170, -12.0), (190, -20.0)] {
        let line = [quiet(150), reply[..5_850 * 8].to_vec(), quiet(delay), reply.clone()].concat();
        let (runs, _) = listen_while(reply.repeat(2), &carried(&louder(&line, gain_db)), G711::RATE);
        assert_eq!(runs, [[0; 3]; 0], "{delay} ms, {gain_db} dB");
    }
}

#[test]
fn a_recogniser_is_given_the_talker_without_the_echo() {
    let (echo, talker) = (echo(300, -10.0), with_talker(&quiet(10_000), 5_000, -6.0));
    let (_, listener) = listen(&mixed(&echo, &talker), G711::RATE);
    let alone = Audio::new(G711::RATE, talker[4_800 * 8..6_000 * 8].to_vec()).resampled(SampleRate::HZ_16000);
    let left = error(listener.excerpt(at(5_000)..at(5_800)).samples(), alone.samples());
    assert!(left < rms(&echo) / 10.0, "{left}");
    assert!(rms(listener.excerpt(at(2_000)..at(4_500)).samples()) < rms(&echo) / 100.0);
}
