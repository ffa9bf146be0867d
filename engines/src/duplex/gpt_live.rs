//! GPT-Live. It has no turns, so an answer is a run of sound, which ends at a pause.

use std::ops::Range;
use std::time::Duration;

use earwitness_media_core::{Audio, Resampler};
use serde_json::{Value as Json, json};
use tokio::time::Instant;

use super::{Opened, Opening, Output, Protocol, RATE, Wire, connect_to_openai, encode};
use crate::Endpoint;
use crate::cloud::VendorError;
use crate::vendors::closed;
use crate::vendors::openai_realtime::failure;

/// -40 dBFS. Between answers it sends silence, or nothing.
const SOUND: f32 = 0.01;
/// The pause that ends an answer. After a question it is short, so that a prompt "yes" is no interruption.
const AFTER_QUESTION: Duration = Duration::from_millis(200);
const AFTER_SENTENCE: Duration = Duration::from_millis(500);
/// The transcript may be behind.
const AFTER_ANYTHING: Duration = Duration::from_millis(1000);
/// A transcript whose span differs from the sound's by more than this is behind it, or ahead.
const IN_STEP: Duration = Duration::from_millis(500);
/// An appended text may have 500 tokens.
const NOTE_CHARS: usize = 400;

pub(super) async fn open(endpoint: &Endpoint, Opening { instructions, voice }: Opening<'_>) -> Opened {
    let audio =
        json!({"format": {"type": "audio/pcm", "rate": RATE.hz()}, "output": {"voice": voice.unwrap_or("marin")}});
    let session = json!({"model": endpoint.model, "instructions": instructions, "audio": audio, "delegation": {"type": "client"}});
    let socket = connect_to_openai(endpoint, &endpoint.at("live/sessions")).await?;
    let live = GptLive { resampler: None, paid_to: Instant::now(), answer: None, early_words: None };
    Ok((socket, json!({"type": "session.start", "session": session}), Box::new(live)))
}

struct GptLive {
    resampler: Option<Resampler>,
    paid_to: Instant,
    answer: Option<Answer>,
    /// Words that have no sound yet, and when the last came.
    early_words: Option<(Words, Instant)>,
}

struct Words {
    text: String,
    /// On the session's clock.
    span_ms: Range<u64>,
}

struct Answer {
    began: Instant,
    /// When all that has come would have been played, and when the last of its sound would.
    plays_to: Instant,
    sounds_to: Instant,
    last_letter: Option<char>,
    written_ms: Option<Range<u64>>,
    is_cut: bool,
}

impl Protocol for GptLive {
    fn read(&mut self, message: &Json, wire: &mut Wire) -> Result<(), VendorError> {
        match message["type"].as_str().unwrap_or_default() {
            "session.started" => wire.is_ready = true,
            "session.output_audio.delta" => {
                let audio = wire.decode(&message["delta"])?;
                self.add_audio(audio, wire);
            }
            "session.output_transcript.delta" => {
                let [start, end] = ["start_ms", "end_ms"].map(|key| message[key].as_u64().unwrap_or(0));
                let text = message["delta"].as_str().unwrap_or_default().into();
                self.add_words(Words { text, span_ms: start..end }, wire);
            }
            "session.delegation.created" => {
                let (id, content) = (&message["delegation"]["id"], "There is nobody to delegate to. Answer yourself.");
                wire.send(json!({"type": "session.thinking.append", "delegation_id": id, "content": content}));
            }
            "session.closed" => return Err(closed()),
            // A later error refuses one message, and the session goes on.
            "error" if !wire.is_ready => return Err(failure(&message["error"])),
            "error" => wire.meter.fault(&wire.endpoint.label, &failure(&message["error"])),
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, text: &str, wire: &mut Wire) {
        let letters: Vec<char> = text.chars().collect();
        letters.chunks(NOTE_CHARS).for_each(|part| append("thinking", &String::from_iter(part), wire));
    }

    /// It has already heard any turn.
    fn ask(&mut self, turn: Option<&Audio>, wire: &mut Wire) {
        if turn.is_none() {
            append("commentary", "Speak now, as your instructions and notes say.", wire);
        }
    }

    fn cut(&mut self, _: Duration, wire: &mut Wire) {
        if let Some(answer) = self.answer.as_mut().filter(|answer| !answer.is_cut) {
            answer.is_cut = true;
            append("instructions", "Stop this answer now, and listen.", wire);
        }
    }

    fn follow(&mut self, audio: &Audio, wire: &mut Wire) {
        let (now, mut samples) = (Instant::now(), Vec::new());
        let resampler = self.resampler.get_or_insert_with(|| Resampler::new(audio.rate(), RATE));
        resampler.push(audio.samples(), |ready| samples.extend_from_slice(ready));
        if !samples.is_empty() {
            wire.send(json!({"type": "session.input_audio.append", "audio": encode(&samples)}));
        }
        // Each second is charged as it begins, so that the call's last one is in its log.
        while self.paid_to <= now {
            wire.meter.used(&wire.endpoint.label, "seconds", 1.0, wire.endpoint.price.minute / 60.0);
            self.paid_to += Duration::from_secs(1);
        }
        if let Some(answer) = self.answer.take_if(|answer| answer.sounds_to + answer.pause() <= now)
            && !answer.is_cut
        {
            wire.give(Output::Done { is_whole: answer.pause() < AFTER_ANYTHING });
        }
    }
}

impl GptLive {
    fn add_audio(&mut self, audio: Audio, wire: &mut Wire) {
        let (now, last_sound) = (Instant::now(), audio.samples().iter().rposition(|sample| sample.abs() > SOUND));
        if self.answer.is_none() && last_sound.is_some() {
            self.answer = Some(Answer {
                began: now,
                plays_to: now,
                sounds_to: now,
                last_letter: None,
                written_ms: None,
                is_cut: false,
            });
            if let Some((words, _)) = self.take_early_words() {
                self.add_words(words, wire);
            }
        }
        let Some(answer) = &mut self.answer else { return };
        let start = answer.plays_to.max(now);
        answer.plays_to = start + audio.duration();
        answer.sounds_to = last_sound.map_or(answer.sounds_to, |at| start + RATE.duration_of(at));
        if !answer.is_cut {
            wire.give(Output::Audio(audio));
        }
    }

    fn add_words(&mut self, mut words: Words, wire: &mut Wire) {
        match &mut self.answer {
            Some(answer) if answer.is_cut => {}
            Some(answer) => {
                answer.last_letter = words.text.trim_end().chars().next_back().or(answer.last_letter);
                answer.written_ms.get_or_insert(words.span_ms.clone()).end = words.span_ms.end;
                wire.give(Output::Words(words.text));
            }
            None => {
                if let Some((earlier, _)) = self.take_early_words() {
                    (words.text, words.span_ms.start) = (earlier.text + &words.text, earlier.span_ms.start);
                }
                self.early_words = Some((words, Instant::now()));
            }
        }
    }

    /// Any that are older belong to an answer that is over.
    fn take_early_words(&mut self) -> Option<(Words, Instant)> {
        self.early_words.take().filter(|(_, at)| at.elapsed() < AFTER_SENTENCE)
    }
}

impl Answer {
    fn pause(&self) -> Duration {
        let written =
            Duration::from_millis(self.written_ms.as_ref().map_or(0, |span| span.end.saturating_sub(span.start)));
        match self.last_letter {
            _ if self.is_cut => AFTER_QUESTION,
            _ if written.abs_diff(self.sounds_to - self.began) > IN_STEP => AFTER_ANYTHING,
            Some('?' | '？') => AFTER_QUESTION,
            Some('.' | '!' | '。' | '！') => AFTER_SENTENCE,
            _ => AFTER_ANYTHING,
        }
    }
}

fn append(kind: &str, content: &str, wire: &mut Wire) {
    wire.send(json!({"type": format!("session.{kind}.append"), "delegation_id": null, "content": content}));
}
