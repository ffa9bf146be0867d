//! Deepgram's Flux models, which work only over a socket and answer in whole turns.

use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{Audio, SampleRate};
use futures_util::SinkExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;

use super::deepgram_nova::TOKEN;
use super::{CloudRecogniser, Kind, Price, Service, Streaming, Stretch, Word, closed, next_text, transcript};
use crate::Transcript;
use crate::cloud::{Message, Pcm16, Socket, Vendor, VendorError};

pub(super) const KIND: Kind<dyn CloudRecogniser> = Kind {
    prefix: "deepgram:flux",
    vendor: Vendor::DEEPGRAM,
    price: Price::Minute(0.01),
    new: |it| Arc::new(Flux(it)),
};

/// A word that has begun may take this long to show in an update.
const LAG: Duration = Duration::from_millis(500);
const CHUNK: Duration = Duration::from_millis(80);

struct Flux(Service);

impl CloudRecogniser for Flux {
    fn service(&self) -> &Service {
        &self.0
    }

    fn transcribe<'a>(&'a self, audio: &'a Audio) -> BoxFuture<'a, Result<Transcript, VendorError>> {
        Box::pin(async move {
            let mut socket = self.connect(audio.rate()).await?;
            let padded = [audio.samples(), Audio::silence(audio.rate(), 2 * LAG).samples()].concat();
            for chunk in padded.chunks(audio.rate().samples_in(CHUNK)) {
                socket.feed(Message::binary(Pcm16::encode(chunk))).await?;
            }
            socket.flush().await?;
            let mut words = Vec::new();
            loop {
                let Some(stretch) = self.read(&next_text(&mut socket).await?.ok_or_else(closed)?)? else { continue };
                let lag = if stretch.is_final { Duration::ZERO } else { LAG };
                let is_last = stretch.end >= (audio.duration() + lag).as_secs_f64();
                if stretch.is_final || is_last {
                    words.extend(stretch.words);
                }
                if is_last {
                    _ = socket.close(None).await;
                    return Ok(transcript(&words, self.0.language));
                }
            }
        })
    }

    fn streaming(self: Arc<Self>) -> Option<Arc<dyn Streaming>> {
        Some(self)
    }
}

impl Streaming for Flux {
    fn connect(&self, rate: SampleRate) -> BoxFuture<'_, Result<Socket, VendorError>> {
        Box::pin(async move {
            let (model, rate) = (self.0.item(), rate.hz().to_string());
            let mut query = vec![("model", model), ("encoding", "linear16"), ("sample_rate", rate.as_str())];
            query.extend(model.ends_with("-multi").then(|| ("language_hint", self.0.language.code())));
            self.0.connect(&["v2", "listen"], &query, TOKEN).await
        })
    }

    fn read(&self, message: &str) -> Result<Option<Stretch>, VendorError> {
        #[derive(Deserialize)]
        #[serde(tag = "type")]
        enum Event {
            TurnInfo {
                event: String,
                audio_window_end: f64,
                words: Vec<Word>,
            },
            Error {},
            #[serde(other)]
            Other,
        }

        Ok(match serde_json::from_str(message)? {
            // Silence is no turn, so nothing else would ever say that it holds no words.
            Event::TurnInfo { event, audio_window_end, words } if words.is_empty() && event == "Update" => {
                Some(Stretch { words, end: audio_window_end - LAG.as_secs_f64(), is_final: true })
            }
            Event::TurnInfo { event, audio_window_end: end, words } => {
                Some(Stretch { words, end, is_final: event == "EndOfTurn" })
            }
            Event::Error {} => return Err(VendorError::Unreachable("the service reported an error".into())),
            Event::Other => None,
        })
    }

    /// Flux ends a turn on what it has transcribed so far, so asking sooner would cut the last word.
    fn finalise(&self, is_read: bool) -> Option<Message> {
        is_read.then(|| Message::text(r#"{"type":"ForceEndTurn"}"#))
    }

    fn keep_alive(&self) -> Message {
        Message::Ping(Default::default())
    }
}
