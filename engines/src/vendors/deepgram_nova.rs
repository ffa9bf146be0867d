//! Deepgram's Nova models: a socket for a call, and a request for one utterance.

use std::sync::Arc;

use earwitness_media_core::{Audio, SampleRate};
use futures_util::future::BoxFuture;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;

use super::service::Auth;
use super::{CloudRecogniser, Kind, Price, Service, Streaming, Stretch, Word, transcript, wav};
use crate::Transcript;
use crate::cloud::{self, Message, Socket, Vendor, VendorError};

pub(super) const KIND: Kind<dyn CloudRecogniser> =
    Kind { prefix: "deepgram:", vendor: Vendor::DEEPGRAM, price: Price::Minute(0.01), new: |it| Arc::new(Nova(it)) };

pub(super) const TOKEN: Auth = ("authorization", "Token ");
const PATH: &[&str] = &["v1", "listen"];

struct Nova(Service);

#[derive(Deserialize)]
struct Channel {
    alternatives: Vec<Alternative>,
}

#[derive(Deserialize)]
struct Alternative {
    words: Vec<Word>,
}

impl Channel {
    fn words(self) -> Vec<Word> {
        self.alternatives.into_iter().next().map(|best| best.words).unwrap_or_default()
    }
}

impl Nova {
    /// Numbers stay in words: with `smart_format`, a string of digits can hold the final result back for seconds.
    fn query(&self) -> [(&str, &str); 3] {
        [("model", self.0.item()), ("language", self.0.language.code()), ("punctuate", "true")]
    }
}

impl CloudRecogniser for Nova {
    fn service(&self) -> &Service {
        &self.0
    }

    fn transcribe<'a>(&'a self, audio: &'a Audio) -> BoxFuture<'a, Result<Transcript, VendorError>> {
        #[derive(Deserialize)]
        struct Answer {
            results: Results,
        }
        #[derive(Deserialize)]
        struct Results {
            channels: (Channel,),
        }

        Box::pin(async move {
            let request = self.0.post(PATH, &self.query(), TOKEN).header(CONTENT_TYPE, "audio/wav").body(wav(audio));
            let answer: Answer = serde_json::from_slice(&cloud::body(cloud::send(request).await?).await?)?;
            Ok(transcript(&answer.results.channels.0.words(), self.0.language))
        })
    }

    fn streaming(self: Arc<Self>) -> Option<Arc<dyn Streaming>> {
        Some(self)
    }
}

impl Streaming for Nova {
    fn connect(&self, rate: SampleRate) -> BoxFuture<'_, Result<Socket, VendorError>> {
        Box::pin(async move {
            let rate = rate.hz().to_string();
            let audio = [("encoding", "linear16"), ("sample_rate", rate.as_str())];
            let results = [("interim_results", "true"), ("endpointing", "300")];
            self.0.connect(PATH, &[&self.query()[..], &audio, &results].concat(), TOKEN).await
        })
    }

    fn read(&self, message: &str) -> Result<Option<Stretch>, VendorError> {
        #[derive(Deserialize)]
        #[serde(tag = "type")]
        enum Event {
            Results {
                start: f64,
                duration: f64,
                #[serde(default)]
                is_final: bool,
                channel: Channel,
            },
            #[serde(other)]
            Other,
        }

        Ok(match serde_json::from_str(message)? {
            Event::Results { start, duration, is_final, channel } => {
                Some(Stretch { words: channel.words(), end: start + duration, is_final })
            }
            Event::Other => None,
        })
    }

    fn finalise(&self, _: bool) -> Option<Message> {
        Some(Message::text(r#"{"type":"Finalize"}"#))
    }

    fn keep_alive(&self) -> Message {
        Message::text(r#"{"type":"KeepAlive"}"#)
    }
}
