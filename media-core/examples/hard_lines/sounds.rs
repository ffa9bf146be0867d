//! What the sound detector finds, and what it must not.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use earwitness_media_core::{G711, Region, Signal, Sound, SoundDetector, SoundEvent, key_tones};

use crate::corpus::{FRAME, MS, Result, percentiles, read_wav, scaled};
use crate::{Data, at_speech_level, carried, gain, pick};

/// The level of the noise against that of speech, and the frames lost in 100.
const LINES: [(f32, usize); 3] = [(-99.0, 0), (-30.0, 2), (-15.0, 5)];
const TRIES: usize = 200;

/// Each event, after the sample at which it was reported.
fn detect(line: &[f32]) -> Vec<(usize, SoundEvent)> {
    let (mut detector, mut events) = (SoundDetector::new(G711::RATE), Vec::new());
    for (i, frame) in line.chunks(FRAME).enumerate() {
        detector.push(frame, |event| events.push(((i + 1) * FRAME, event)));
    }
    events
}

fn began(events: &[(usize, SoundEvent)]) -> impl Iterator<Item = (usize, Sound)> {
    events.iter().filter_map(|&(when, event)| match event {
        SoundEvent::Began { sound, .. } => Some((when, sound)),
        _ => None,
    })
}

fn made(signal: Signal, millis: usize) -> Vec<f32> {
    signal.audio(G711::RATE, Duration::from_millis(millis as u64)).into_samples()
}

pub fn report_tones(data: &Data) -> Result<()> {
    type Make = fn(usize) -> (Signal, usize);
    let kinds: [(&str, Sound, Make); 8] = [
        ("Beep", Sound::Beep, |i| (Signal::Beep { hz: 400 + pick(i, 1_601) as u16 }, 150 + pick(i + 1, 44).pow(2))),
        ("Ringback", Sound::Ringback, |i| (Signal::Ringback(Region::ALL[i % 5]), 12_000)),
        ("Busy", Sound::Busy, |i| (Signal::Busy(Region::ALL[i % 5]), 6_000)),
        ("Reorder", Sound::Busy, |i| (Signal::Reorder(Region::ALL[i % 5]), 6_000)),
        ("SIT", Sound::Sit, |_| (Signal::Sit, 1_000)),
        ("CNG", Sound::Fax, |_| (Signal::FaxCalling, 8_000)),
        ("CED", Sound::Fax, |_| (Signal::FaxAnswer, 3_000)),
        ("V.21", Sound::Fax, |_| (Signal::FaxPreamble, 1_000)),
    ];
    let line = |i: usize, signal: &[f32], (noise_db, loss)| {
        let before = [&data.clips[pick(i, data.clips.len())].samples[..], &vec![0.0; pick(i, 500 * MS)]].concat();
        let whole = [&before, signal, &[0.0; 1_000 * MS]].concat();
        (before.len(), detect(&carried(&whole, &data.noises[i % data.noises.len()], noise_db, loss, i)))
    };
    println!("| Signal | Of {TRIES}, on each of {LINES:?}: named once and as nothing else; ms to name it, p50 / p95 |");
    for (name, sound, make) in kinds {
        let cells = LINES.map(|condition| {
            let (mut right, mut delays) = (0, Vec::new());
            for i in 0..TRIES {
                let (signal, millis) = make(i);
                let (start, events) = line(i, &made(signal, millis), condition);
                // One calling tone cannot be told from a beep.
                let skipped = |&(_, found): &(usize, Sound)| signal == Signal::FaxCalling && found == Sound::Beep;
                if let [(when, found)] = began(&events).skip_while(skipped).collect::<Vec<_>>()[..]
                    && found == sound
                {
                    right += 1;
                    let from = start + if sound == Sound::Beep { millis * MS } else { 0 };
                    delays.push(when.cast_signed() - from.cast_signed());
                }
            }
            format!("{right}; {}", percentiles(delays))
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
    let keys = "1123456789*0#ABCD";
    let tones = key_tones(keys, G711::RATE)?;
    let cells = LINES.map(|condition| {
        let key = |(_, event)| if let SoundEvent::Key { key, .. } = event { key } else { '?' };
        let heard = |i| line(i, tones.samples(), condition).1.into_iter().map(key).collect::<String>();
        (0..TRIES).filter(|&i| heard(i) == keys).count().to_string()
    });
    println!("| {} keys in a row | {} |", keys.len(), cells.join(" | "));
    Ok(())
}

/// Counts the events by kind.
fn tally(events: &[(usize, SoundEvent)], into: &mut BTreeMap<String, usize>) {
    let keys = events.iter().filter(|(_, event)| matches!(event, SoundEvent::Key { .. })).map(|_| "Key".into());
    for name in began(events).map(|(_, sound)| format!("{sound:?}")).chain(keys) {
        *into.entry(name).or_default() += 1;
    }
}

pub fn report_speech(data: &Data) {
    let mut talks = BTreeMap::<&str, Vec<f32>>::new();
    for clip in &data.clips {
        talks.entry(&clip.speaker).or_default().extend(&clip.samples);
    }
    talks.insert("meetings", data.meetings.concat());
    talks.insert("nobody", vec![0.0; 60_000 * MS]);
    for (name, talk) in talks {
        let (mut found, mut samples) = (BTreeMap::new(), 0);
        for (noise_db, loss) in LINES.into_iter().chain([(-5.0, 0)]) {
            for (i, noise) in data.noises.iter().enumerate() {
                let events = detect(&carried(&talk, noise, noise_db, loss, i));
                tally(&events, &mut found);
                samples += talk.len();
            }
        }
        let mut over_music = BTreeMap::new();
        data.music.iter().for_each(|music| tally(&detect(&carried(&talk, music, -15.0, 0, 0)), &mut over_music));
        println!("{name}: {found:?} in {} minutes; over music 15 dB down, {over_music:?}", samples / (60_000 * MS));
    }
}

/// Each piece follows a sentence. Then it stops, and a person speaks or nobody does.
pub fn report_music(data: &Data, folder: &Path) -> Result<()> {
    let mut files = std::fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let recorded = files.iter().map(|file| Ok(at_speech_level(&read_wav(file)?))).collect::<Result<Vec<_>>>()?;
    let made_up = (0..30).map(|seed| made(Signal::Music { seed }, 30_000)).collect();
    println!(
        "| Music | Noise, loss | Found | Began, ms | Time covered | Ended by speech, ms | By silence, ms | All events |"
    );
    for (name, pieces) in [("Recorded", recorded), ("Made up", made_up)] {
        for (noise_db, loss) in [LINES[0], LINES[1]] {
            let (mut starts, mut ends, mut all) = (Vec::new(), [Vec::new(), Vec::new()], BTreeMap::new());
            let (mut covered, mut played) = (0, 0);
            for (i, piece) in pieces.iter().enumerate() {
                let talk =
                    |from| (from..from + 6).flat_map(|k| &data.clips[pick(i * 13 + k, data.clips.len())].samples);
                let before: Vec<f32> = talk(0).take(3_000 * MS).copied().collect();
                let (start, stop) = (before.len(), before.len() + piece.len());
                for (speaks, ends) in [1.0, 0.0].into_iter().zip(&mut ends) {
                    let after: Vec<f32> = talk(6).take(4_000 * MS).map(|sample| sample * speaks).collect();
                    let whole = [&before[..], &scaled(piece, gain(-6.0)), &after].concat();
                    let events = detect(&carried(&whole, &data.noises[0], noise_db, loss, i));
                    let is_music = |event: &SoundEvent| {
                        matches!(
                            event,
                            SoundEvent::Began { sound: Sound::Music, .. }
                                | SoundEvent::Ended { sound: Sound::Music, .. }
                        )
                    };
                    let edges: Vec<usize> = events
                        .iter()
                        .filter(|(_, event)| is_music(event))
                        .map(|(when, _)| *when)
                        .chain([whole.len()])
                        .collect();
                    let spans = edges.as_chunks::<2>().0;
                    ends.extend(spans.last().and_then(|[_, end]| end.checked_sub(stop)).map(usize::cast_signed));
                    if speaks == 0.0 {
                        starts.extend(spans.first().map(|[first, _]| first.cast_signed() - start.cast_signed()));
                        covered += spans.iter().map(|&[from, to]| to.min(stop).saturating_sub(from)).sum::<usize>();
                        played += piece.len();
                        tally(&events, &mut all);
                    }
                }
            }
            let (found, [speech, silence]) = (starts.len(), ends.map(percentiles));
            println!(
                "| {name} | {noise_db} dB, {loss}% | {found} of {} | {} | {}% | {speech} | {silence} | {all:?} |",
                pieces.len(),
                percentiles(starts),
                100 * covered / played
            );
        }
    }
    Ok(())
}
