//! One speaker's prompts are the agent, and come back as echo. The other speakers interrupt.

use std::ops::Range;

use earwitness_media_core::{G711, Listener, MediaTime, SpeechEvent};

use crate::corpus::{FRAME, MS, percentiles, rms, through_mu_law};
use crate::{Clip, Data, carried, gain, pick};

const CALLS: usize = 96;
const LENGTH: usize = 10_000 * MS;
/// The call stops its playback after this much unbroken speech.
const BARGE_IN: usize = 160 * MS;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Path {
    /// The agent says nothing, which shows what the listener can do at best.
    Silent,
    None,
    /// A delayed copy, smeared over a few milliseconds.
    Line,
    /// The same, with reverberation that carries a tenth of the power and dies away in 300 ms.
    Room,
    /// A line whose delay grows by 40 ms after 4 s, as when a jitter buffer adapts.
    Shifting,
}

fn echo_of(sent: &[f32], path: Path, call: usize) -> Vec<f32> {
    let (delay, db) = (50 * MS + pick(call, 450 * MS), -10.0 - 5.0 * (call % 4) as f32);
    let random = |i: usize| pick(call * 977 + i, 2_001) as f32 / 1_000.0 - 1.0;
    let mut taps: Vec<_> =
        (0..24).map(|i| (i, if i == 0 { 1.0 } else { 0.6 * random(i) * 0.8_f32.powi(i as i32) })).collect();
    if path == Path::Room {
        taps.extend((1..60).map(|i| (i * 40 + pick(call + i, 40), 0.3 * random(50 + i) * 0.89_f32.powi(i as i32))));
    }
    let mut echo = vec![0.0; sent.len()];
    for (lag, tap) in taps {
        echo[delay + lag..].iter_mut().zip(sent).for_each(|(echo, sent)| *echo += tap * sent);
    }
    let scale = if matches!(path, Path::Silent | Path::None) {
        0.0
    } else {
        gain(db) * rms(&sent[..sent.len() - delay]) / rms(&echo[delay..])
    };
    if path == Path::Shifting {
        echo.copy_within(3_960 * MS..sent.len() - 40 * MS, 4_000 * MS);
    }
    echo.iter().map(|echo| echo * scale).collect()
}

/// Where a run of speech was placed, and when its start and its pause were reported.
type Run = (usize, Range<usize>);

/// Each run of speech, and the listener after it all.
fn listen(sent: &[f32], line: &[f32]) -> (Vec<Run>, Listener) {
    let (mut listener, mut runs) = (Listener::new(G711::RATE), Vec::<Run>::new());
    for (i, (sent, frame)) in sent.chunks(FRAME).zip(line.chunks(FRAME)).enumerate() {
        listener.set_sent(sent);
        listener.push(frame, |event| match (event, runs.last_mut()) {
            (SpeechEvent::SpeechStarted { at }, _) => {
                runs.push((at.as_samples(G711::RATE), (i + 1) * FRAME..line.len()))
            }
            (SpeechEvent::PauseBegan { .. }, Some((_, reported))) => reported.end = (i + 1) * FRAME,
            (SpeechEvent::PauseBegan { .. }, None) => {}
        });
    }
    (runs, listener)
}

/// When playback would first be stopped, from sample `from` on.
fn barge_in(runs: &[Run], from: usize) -> Option<usize> {
    let stops = runs.iter().map(|(start, reported)| ((start + BARGE_IN).max(reported.start), reported.end));
    stops.filter(|&(stop, end)| stop < end && end > from).map(|(stop, _)| stop.max(from)).next()
}

pub fn report(data: &Data) {
    let longest = data.clips.iter().max_by_key(|clip| clip.samples.len()).map(|clip| &clip.speaker);
    let (agent, others): (Vec<&Clip>, Vec<&Clip>) = data.clips.iter().partition(|clip| Some(&clip.speaker) == longest);
    let agent: Vec<_> = agent.into_iter().filter(|clip| clip.samples.len() > 1_500 * MS).collect();
    let prompts = |call: usize| {
        (0..).flat_map(|i| &agent[pick(call * 31 + i, agent.len())].samples).take(LENGTH).copied().collect::<Vec<_>>()
    };
    println!(
        "| Echo | Noise, loss | Calls with a false start | With a false barge-in | Echo in excerpts, dB | Talker at 0, -10 and -20 dB: within 200 ms; p50 / p95 |"
    );
    for (path, noise_db, loss) in [
        (Path::Silent, -30.0, 2),
        (Path::None, -30.0, 2),
        (Path::Line, -99.0, 0),
        (Path::Line, -30.0, 2),
        (Path::Room, -30.0, 2),
        (Path::Shifting, -30.0, 2),
    ] {
        let (mut starts, mut stops, mut left_db, mut delays) = (0, 0, 0.0, [const { Vec::new() }; 3]);
        for call in 0..CALLS {
            let sent = through_mu_law(prompts(call).into_iter());
            let (echo, noise) = (echo_of(&sent, path, call), &data.noises[call % data.noises.len()]);
            let sent = if path == Path::Silent { vec![0.0; LENGTH] } else { sent };
            let line = carried(&echo, noise, noise_db, loss, call);
            let (runs, listener) = listen(&sent, &line);
            starts += usize::from(!runs.is_empty());
            stops += usize::from(barge_in(&runs, 0).is_some());
            let late = listener.excerpt(MediaTime::from_millis(2_200)..listener.position());
            left_db += 20.0 * (rms(late.samples()) / rms(&line[2_000 * MS..])).log10() / CALLS as f32;

            let (clip, start) = (others[pick(call, others.len())], 1_000 * MS + pick(call + 7, 7_000 * MS));
            for (db, delays) in [0.0, -10.0, -20.0].into_iter().zip(&mut delays) {
                let mut both = echo[..start + 1_000 * MS].to_vec();
                let (voice, gain) = (&clip.samples[clip.audible.start..], gain(db));
                both[start..].iter_mut().zip(voice).for_each(|(sample, voice)| *sample += voice * gain);
                let (runs, _) = listen(&sent, &carried(&both, noise, noise_db, loss, call));
                delays.push(barge_in(&runs, start).map_or(1_000 * MS, |stop| stop - start).cast_signed());
            }
        }
        let talkers = delays.map(|delays| {
            let prompt = delays.iter().filter(|&&delay| delay <= (200 * MS).cast_signed()).count();
            format!("{}%; {}", 100 * prompt / CALLS, percentiles(delays))
        });
        println!(
            "| {path:?} | {noise_db} dB, {loss}% | {starts} of {CALLS} | {stops} | {left_db:.0} | {} |",
            talkers.join(" | ")
        );
    }
}
