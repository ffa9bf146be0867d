//! Compares voice detectors on telephone audio. `docs/audio.md` has the method and the results.
//!
//! `compare_vads DATA [--tuning] [--outside FOLDER]`
//!
//! DATA is a folder as `corpus/mod.rs` describes.
//! `--outside` writes the test lines to FOLDER for `silero.py`, and reports on any scores it has left there.

#[path = "../corpus/mod.rs"]
mod corpus;
mod lines;

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use corpus::{FRAME, MS, Result, percentiles, rms};
use earwitness_media_core::{G711, Listener, SpeechEvent, Vad};
use lines::{CONDITIONS, Kind, Line};

/// A run of speech, in samples: where a detector put it, and when it said so.
struct Run {
    placed: Range<usize>,
    reported: Range<usize>,
}

fn listener(line: &Line) -> Vec<Run> {
    let (mut listener, mut runs) = (Listener::new(G711::RATE), Vec::<Run>::new());
    for (i, frame) in line.samples.chunks(FRAME).enumerate() {
        let (now, end) = ((i + 1) * FRAME, line.samples.len());
        listener.push(frame, |event| match (event, runs.last_mut()) {
            (SpeechEvent::SpeechStarted { at }, _) => {
                runs.push(Run { placed: at.as_samples(G711::RATE)..end, reported: now..end });
            }
            (SpeechEvent::PauseBegan { at }, Some(run)) => {
                (run.placed.end, run.reported.end) = (at.as_samples(G711::RATE), now);
            }
            (SpeechEvent::PauseBegan { .. }, None) => {}
        });
    }
    runs
}

/// Turns a yes or no for each frame into runs: two frames start one, and 60 ms without any ends it.
fn runs_of(voiced: impl Iterator<Item = bool>) -> Vec<Run> {
    let (mut runs, mut previous) = (Vec::<Run>::new(), false);
    for (i, voiced) in voiced.enumerate() {
        let now = (i + 1) * FRAME;
        match runs.last_mut() {
            Some(run) if voiced && now <= run.reported.end => (run.placed.end, run.reported.end) = (now, now + 60 * MS),
            _ if voiced && previous => runs.push(Run { placed: now - 2 * FRAME..now, reported: now..now + 60 * MS }),
            _ => {}
        }
        previous = voiced;
    }
    runs
}

fn earshot(line: &Line) -> Vec<Run> {
    let mut vad = Vad::new(G711::RATE);
    runs_of(line.samples.chunks(FRAME).map(|frame| vad.push(frame) > 0.5))
}

/// 10 dB over the quietest frame of the last two seconds, and over -55 dBFS.
fn energy(line: &Line) -> Vec<Run> {
    let levels: Vec<f32> = line.samples.chunks(FRAME).map(rms).collect();
    let floor = |i: usize| levels[i.saturating_sub(100)..=i].iter().copied().fold(1.0, f32::min);
    runs_of((0..levels.len()).map(|i| levels[i] > (3.16 * floor(i)).max(0.0018)))
}

fn report(name: &str, lines: &[Line], found: &[Vec<Run>]) {
    let select =
        |kind, condition| lines.iter().zip(found).filter(move |(l, _)| (l.kind, l.condition) == (kind, condition));
    for (condition, ..) in CONDITIONS {
        // The runs in each stretch of speech. One that starts within 200 ms after it would hold the turn open.
        let heard = |kind| -> Vec<(&Range<usize>, Vec<&Run>)> {
            let stretches = select(kind, condition).flat_map(|(line, runs)| line.speech.iter().map(move |s| (s, runs)));
            let touches =
                |run: &Run, s: &Range<usize>| run.placed.end > s.start && run.reported.start < s.end + 200 * MS;
            stretches.map(|(s, runs)| (s, runs.iter().filter(|run| touches(run, s)).collect())).collect()
        };
        let starts = |kind| {
            let delays = heard(kind)
                .into_iter()
                .filter_map(|(s, runs)| Some(runs.first()?.reported.start.saturating_sub(s.start)));
            percentiles(delays.map(usize::cast_signed).collect())
        };
        let turns = heard(Kind::Turns);
        let ends: Vec<isize> =
            turns.iter().filter_map(|(s, runs)| Some(runs.last()?.reported.end as isize - s.end as isize)).collect();
        let cut = turns.iter().filter(|(s, runs)| runs.last().is_none_or(|run| run.placed.end + 200 * MS < s.end));
        let lost = |kind| heard(kind).iter().filter(|(_, runs)| runs.is_empty()).count();
        let (alarms, samples) = select(Kind::Noise, condition)
            .fold((0, 0), |(alarms, samples), (line, runs)| (alarms + runs.len(), samples + line.samples.len()));
        println!(
            "| {name} | {condition} | {} | {} | {} | {} of {} | {} | {} | {:.1} |",
            percentiles(ends),
            starts(Kind::Turns),
            starts(Kind::Resumed),
            cut.count(),
            turns.len(),
            lost(Kind::Short),
            lost(Kind::Soft),
            (alarms * 60_000 * MS) as f64 / samples as f64,
        );
    }
    // The meetings' labels count short pauses as speech, so gaps of up to 500 ms are closed first.
    let (mut right, mut frames) = (0, 0);
    for (line, runs) in select(Kind::Meeting, "") {
        for at in (0..line.samples.len()).step_by(FRAME) {
            let next = runs.partition_point(|run| run.placed.start <= at);
            let said = runs[..next].last().is_some_and(|run| {
                at < run.placed.end || runs.get(next).is_some_and(|next| next.placed.start <= run.placed.end + 500 * MS)
            });
            right += usize::from(said == line.speech.iter().any(|turn| turn.contains(&at)));
            frames += 1;
        }
    }
    println!("{name}: {:.1}% of {frames} meeting frames right", 100.0 * right as f64 / frames as f64);
}

/// Writes each line as raw μ-law, and reads back a score for each of its frames if they are there.
fn outside(folder: &Path, lines: &[Line]) -> Result<Option<Vec<Vec<Run>>>> {
    std::fs::create_dir_all(folder)?;
    let mut found = Vec::new();
    for (i, line) in lines.iter().enumerate() {
        let bytes: Vec<u8> = line.samples.iter().map(|&sample| G711::MuLaw.encode_sample(sample)).collect();
        std::fs::write(folder.join(format!("{i}.ulaw")), bytes)?;
        if let Ok(scores) = std::fs::read(folder.join(format!("{i}.json"))) {
            found.push(runs_of(serde_json::from_slice::<Vec<f32>>(&scores)?.into_iter().map(|score| score > 0.5)));
        }
    }
    Ok((found.len() == lines.len()).then_some(found))
}

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let data = args.first().ok_or("usage: compare_vads DATA [--tuning] [--outside FOLDER]")?;
    let lines = lines::build(Path::new(data), args.iter().any(|arg| arg == "--tuning"))?;
    let seconds = lines.iter().map(|line| line.samples.len()).sum::<usize>() as f64 / 8e3;

    println!(
        "| Detector | Line | End, ms | Start, ms | Resume, ms | Ends cut | Short lost | Soft lost | False starts a minute |"
    );
    for (name, detect) in [("listener", listener as fn(&Line) -> _), ("earshot", earshot), ("energy", energy)] {
        let began = Instant::now();
        let found: Vec<_> = lines.iter().map(detect).collect();
        let cost = began.elapsed().as_secs_f64() * 1e3 / seconds;
        report(name, &lines, &found);
        println!("{name}: {cost:.2} ms for each of {seconds:.0} seconds of audio");
    }
    if let Some(folder) = args.iter().skip_while(|arg| *arg != "--outside").nth(1)
        && let Some(found) = outside(Path::new(folder), &lines)?
    {
        report("outside", &lines, &found);
    }
    Ok(())
}
