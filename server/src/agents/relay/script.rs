//! What the application has asked for and the call has yet to be given, in order.

use std::collections::VecDeque;
use std::time::Duration;

use earwitness_call::{OwnAudio, Sentences, Speech, UNKNOWN_WORDS, time_to_say};
use earwitness_media_core::Audio;
use tokio::time::Instant;

/// Some applications never send `last`. Their text is over once no token has come for this long.
const TOKEN_GAP: Duration = Duration::from_millis(700);
/// Any more than this is refused, until some has been played.
const LONGEST: Duration = Duration::from_secs(600);
const MOST_ITEMS: usize = 500;

pub(super) enum Item {
    Say {
        speech: Speech,
        is_preemptible: bool,
    },
    Keys(String),
    /// The end of one answer.
    Last,
}

#[derive(Default)]
pub(super) struct Script {
    items: VecDeque<Item>,
    sentences: Sentences,
    /// Of an answer whose `last` has not come: when to stop waiting, and whether the next may cut it short.
    unfinished: Option<(Instant, bool)>,
    /// Tokens carry no turn, so those of an answer that was interrupted are dropped until it ends.
    is_stale: bool,
}

impl Script {
    pub fn add_text(&mut self, token: &str, last: bool, is_preemptible: bool) {
        if self.is_stale {
            self.is_stale = !last;
            return;
        }
        let is_preemptible = is_preemptible || self.unfinished.is_some_and(|(_, earlier)| earlier);
        self.unfinished = Some((Instant::now() + TOKEN_GAP, is_preemptible));
        let sentences = self.sentences.push(token).into_iter();
        self.items.extend(sentences.map(|text| Item::Say { speech: text.into(), is_preemptible }));
        if last {
            self.finish();
        }
    }

    pub fn add_audio(&mut self, audio: Audio, is_preemptible: bool) {
        self.finish();
        let speech = Speech { text: UNKNOWN_WORDS.into(), audio: Some(OwnAudio::Whole(audio)) };
        self.items.extend([Item::Say { speech, is_preemptible }, Item::Last]);
    }

    pub fn add_keys(&mut self, keys: String) {
        self.finish();
        self.items.push_back(Item::Keys(keys));
    }

    /// Ends the answer that is coming in, if there is one.
    pub fn finish(&mut self) {
        if let Some((_, is_preemptible)) = self.unfinished.take() {
            let rest = self.sentences.finish().map(|text| Item::Say { speech: text.into(), is_preemptible });
            self.items.extend(rest.into_iter().chain([Item::Last]));
        }
    }

    /// When to [finish](Self::finish) the answer that is coming in.
    pub fn finishes_at(&self) -> Option<Instant> {
        self.unfinished.map(|(at, _)| at)
    }

    pub fn pop(&mut self) -> Option<Item> {
        self.items.pop_front()
    }

    pub fn has_items(&self) -> bool {
        !self.items.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.unfinished.is_none()
    }

    /// Whether a token of this many bytes would be too much.
    pub fn is_full(&self, bytes: usize) -> bool {
        let length = |item: &Item| if let Item::Say { speech, .. } = item { length(speech) } else { Duration::ZERO };
        self.items.len() >= MOST_ITEMS || self.items.iter().map(length).sum::<Duration>() + time_to_say(bytes) > LONGEST
    }

    pub fn drop_preemptible(&mut self) {
        self.items.retain(|item| !matches!(item, Item::Say { is_preemptible: true, .. }));
    }

    /// The callee has taken the floor.
    pub fn interrupt(&mut self) {
        *self = Self { is_stale: self.unfinished.is_some(), ..Self::default() };
    }

    /// The application has been told something new, so what it sends from now on answers that.
    pub fn begin_turn(&mut self) {
        self.is_stale = false;
    }
}

/// About how long it takes to play.
pub(super) fn length(speech: &Speech) -> Duration {
    match &speech.audio {
        Some(OwnAudio::Whole(audio)) => audio.duration(),
        _ => time_to_say(speech.text.len()),
    }
}
