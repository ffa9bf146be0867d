//! Voices in the order in which they are tried, and a sentence on its way from them.

use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{Audio, SampleRate};
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::time::{Instant, sleep, timeout_at};

use crate::cloud::{Pcm16, VendorError};
use crate::vendors::CloudVoice;
use crate::{EngineError, Meter, Piper, Priority, Promoter, Voice};

/// Vendors limit the requests under way, and live sentences must find room.
const SPECULATIVE_AT_ONCE: usize = 2;
/// A voice that goes on for longer has run away.
const LONGEST: Duration = Duration::from_secs(180);
const SHORT_REST: Duration = Duration::from_secs(2);
/// -50 dBFS. What is quieter at the start of a sentence is only delay.
const SILENCE: f32 = 0.003;

/// A step in the making of one sentence.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// More of it.
    Audio(Audio),
    /// All of it, from its start. Nothing follows.
    Whole(Audio),
    /// It is complete. Pieces that stop with neither this nor [`Self::Whole`] were cut short.
    End,
    /// The audio so far was broken off, and the sentence starts again.
    Again,
    /// What follows is not from the voice of first choice.
    Stopgap,
}

/// A sentence on its way. Dropping its pieces stops the work.
pub struct Speaking {
    /// The pieces as they come. An error is the last of them.
    pub pieces: BoxStream<'static, Result<Piece, EngineError>>,
    /// Makes it live.
    pub promoter: Promoter,
}

/// Any cloud voices, and after them the embedded one. Clones share them.
#[derive(Clone)]
pub struct Voices {
    cloud: Arc<[Arc<dyn CloudVoice>]>,
    embedded: Option<Arc<dyn Voice>>,
    speculation: Arc<Semaphore>,
}

type Sender = mpsc::Sender<Result<Piece, EngineError>>;

impl From<Arc<dyn Voice>> for Voices {
    fn from(voice: Arc<dyn Voice>) -> Self {
        Self::new(Vec::new()).ending_in(voice)
    }
}

impl Voices {
    pub(crate) fn new(cloud: Vec<Arc<dyn CloudVoice>>) -> Self {
        Self { cloud: cloud.into(), embedded: None, speculation: Arc::new(Semaphore::new(SPECULATIVE_AT_ONCE)) }
    }

    /// The same cloud voices, with this one as the last resort.
    #[must_use]
    pub fn ending_in(self, voice: Arc<dyn Voice>) -> Self {
        Self { embedded: Some(voice), ..self }
    }

    /// Their names, in order.
    pub fn names(&self) -> Vec<&str> {
        let cloud = self.cloud.iter().map(|voice| voice.service().name.as_str());
        cloud.chain(self.embedded.iter().map(|voice| voice.name())).collect()
    }

    /// The voice that runs in process, if there is one.
    pub fn embedded(&self) -> Option<&Arc<dyn Voice>> {
        self.embedded.as_ref()
    }

    /// Whether the first choice is across a network.
    pub fn is_cloud(&self) -> bool {
        !self.cloud.is_empty()
    }

    /// Connects to the first choice ahead of a call's first sentence.
    pub fn warm(&self, meter: &Meter) {
        if let Some(voice) = self.cloud.first().filter(|voice| voice.service().is_available(meter)) {
            voice.clone().warm();
        }
    }

    /// Whether to render `text` in case it is needed. If so, its price is set aside.
    pub fn may_prepare(&self, text: &str, meter: &Meter) -> bool {
        self.cloud
            .first()
            .map(|voice| voice.service())
            .is_none_or(|service| service.is_available(meter) && meter.risk(service.cost(text.chars().count() as f64)))
    }

    /// Starts on `text`. It never blocks. A voice that fails gives way to the next, even in mid-sentence.
    pub fn speak(&self, text: &str, priority: Priority, meter: &Meter) -> Speaking {
        if let (false, Some(voice)) = (self.is_cloud(), &self.embedded) {
            let job = voice.speak(text, priority);
            return Speaking { promoter: job.promoter(), pieces: job.map_ok(Piece::Whole).into_stream().boxed() };
        }
        let (promote, is_live) = watch::channel(priority == Priority::Live);
        let (sender, mut pieces) = mpsc::channel(16);
        let (voices, text, meter) = (self.clone(), text.to_owned(), meter.clone());
        tokio::spawn(async move {
            tokio::select! {
                last = voices.render(&text, is_live, &meter, &sender) => drop(sender.send(last).await),
                () = sender.closed() => {}
            }
        });
        Speaking {
            pieces: stream::poll_fn(move |context| pieces.poll_recv(context)).boxed(),
            promoter: Promoter::new(move || _ = promote.send_replace(true)),
        }
    }

    /// Sends every piece but the last, which it returns.
    async fn render(
        &self,
        text: &str,
        mut is_live: watch::Receiver<bool>,
        meter: &Meter,
        out: &Sender,
    ) -> Result<Piece, EngineError> {
        let length = Piper::check_length(text)?;
        if !text.contains(char::is_alphanumeric) {
            return Ok(Piece::Whole(Audio::new(SampleRate::HZ_8000, Vec::new())));
        }
        let _turn = tokio::select! {
            biased;
            true = promoted(&mut is_live) => None,
            turn = self.speculation.acquire() => turn.ok(),
        };
        let mut failure = EngineError::Unavailable;
        let meter = &if self.embedded.is_some() { meter.clone() } else { meter.overdrawn() };
        // With no voice of our own, the last one is tried once more, if its rest is short.
        let again = self.cloud.last().filter(|_| self.embedded.is_none());
        for (place, voice) in self.cloud.iter().chain(again).enumerate() {
            if place == self.cloud.len() {
                sleep(Some(voice.service().rest.remaining()).filter(|rest| *rest <= SHORT_REST).unwrap_or_default())
                    .await;
            }
            for attempt in voice.service().attempts(meter, length as f64) {
                let mut sent = Duration::ZERO;
                let result = relay(&**voice, text, out, &mut sent).await;
                match attempt.end(result, !sent.is_zero()) {
                    Ok(()) => return Ok(Piece::End),
                    Err(error) => failure = error.into(),
                }
                if !sent.is_zero() {
                    _ = out.send(Ok(Piece::Again)).await;
                }
            }
            _ = out.send(Ok(Piece::Stopgap)).await;
        }
        let priority = if *is_live.borrow() { Priority::Live } else { Priority::Speculative };
        let mut job = self.embedded.as_ref().ok_or(failure)?.speak(text, priority);
        let promoter = job.promoter();
        tokio::select! {
            biased;
            true = promoted(&mut is_live) => promoter.promote(),
            audio = &mut job => return audio.map(Piece::Whole),
        }
        job.await.map(Piece::Whole)
    }
}

/// False once nothing can promote the sentence any more.
async fn promoted(is_live: &mut watch::Receiver<bool>) -> bool {
    is_live.wait_for(|is_live| *is_live).await.is_ok()
}

/// Passes one voice's audio on as it comes, for as long as it keeps up with being played.
async fn relay(voice: &dyn CloudVoice, text: &str, out: &Sender, sent: &mut Duration) -> Result<(), VendorError> {
    let (began, patience) = (Instant::now(), voice.service().patience);
    let (mut chunks, mut pcm) = (voice.speak(text), Pcm16::default());
    loop {
        let due = Instant::now().min(began + *sent) + patience;
        let Some(chunk) = timeout_at(due, chunks.next()).await.map_err(|_| VendorError::Stalled)? else { break };
        let mut samples = pcm.push(&chunk?);
        if sent.is_zero() {
            samples.drain(..samples.iter().take_while(|sample| sample.abs() < SILENCE).count());
        }
        let audio = Audio::new(voice.rate(), samples);
        *sent += audio.duration();
        if *sent > LONGEST || Instant::now() > due {
            return Err(VendorError::Stalled);
        } else if !audio.samples().is_empty() {
            _ = out.send(Ok(Piece::Audio(audio))).await;
        }
    }
    if sent.is_zero() { Err(VendorError::Protocol("it holds no sound".into())) } else { Ok(()) }
}
