//! One answered call, from the carrier's side.

use std::fmt;
use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{G711, MediaTime};
use futures_util::{SinkExt, StreamExt};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::{Error as WsError, Message as Frame};

use super::exchange::{Control, Tether};
use super::network::{Network, Socket};
use super::persona::{Heard, Ids, Persona, Said};
use super::speaker::Speaker;
use super::{FRAME_BYTES, Invitation, StandInError, TIMEOUT};
use crate::Fault;
use crate::secret::random_hex;
use crate::streaming::CLOSE_TIMEOUT;

/// One socket of a call.
pub(super) struct Stream {
    socket: Socket,
    persona: Arc<dyn Persona>,
    ids: Ids,
    started: Instant,
    last_heard: Instant,
    chunks: u64,
    /// The carrier hangs up when the server closes it.
    pub is_last: bool,
}

impl Stream {
    pub(super) async fn open(
        network: &Network,
        persona: Arc<dyn Persona>,
        to: Invitation,
    ) -> Result<Self, StandInError> {
        let socket = network.connect(&to.url, persona.upgrade_headers(&to.url)).await?;
        let ids = Ids {
            call: to.call_sid,
            stream: format!("MZ{}", random_hex()),
            parameters: to.parameters,
            sequence: 1,
            is_accepted: false,
        };
        Ok(Self { socket, persona, ids, started: Instant::now(), last_heard: Instant::now(), chunks: 0, is_last: true })
    }

    pub(super) async fn start(&mut self) -> Result<(), StandInError> {
        self.started = Instant::now();
        for message in self.persona.opening(&self.ids) {
            timeout(TIMEOUT, self.socket.send(message.to_string().into())).await??;
        }
        Ok(())
    }

    fn frame(&mut self, said: Said<'_>) -> Option<Frame> {
        self.ids.sequence += 1;
        self.persona.say(&self.ids, said)
    }

    /// Ends the stream from the carrier's side.
    async fn stop(mut self) -> Result<(), StandInError> {
        if let Some(stop) = self.frame(Said::Stop) {
            timeout(TIMEOUT, self.socket.send(stop)).await??;
        }
        _ = self.socket.close(None).await;
        // Closing with frames unread would reset the connection, and the server might never see the stop.
        tokio::spawn(timeout(CLOSE_TIMEOUT, self.socket.take_while(|frame| std::future::ready(frame.is_ok())).count()));
        Ok(())
    }
}

/// A call that a stand-in has connected. Any error means that the call is over.
///
/// It acts only while one of its methods runs: that is when it follows a replaced stream, and answers pings.
pub struct StandInCall {
    sid: String,
    /// Absent while the carrier plays keypad digits.
    stream: Option<Stream>,
    tether: Option<Tether>,
    started: Instant,
    frames: usize,
    speaker: Speaker,
}

impl StandInCall {
    pub(super) fn new(stream: Stream, tether: Option<Tether>) -> Self {
        let (sid, started) = (stream.ids.call.clone(), stream.started);
        Self { sid, stream: Some(stream), tether, started, frames: 0, speaker: Speaker::default() }
    }

    /// The call's id.
    pub fn call_sid(&self) -> &str {
        &self.sid
    }

    /// Where the next tick's audio starts.
    pub fn position(&self) -> MediaTime {
        MediaTime::from_samples(self.frames * FRAME_BYTES, G711::RATE)
    }

    /// Sends the opening messages, and starts the 20 ms clock. Only a call from
    /// [`StandIn::open`](super::StandIn::open) needs this.
    pub async fn start(&mut self) -> Result<(), StandInError> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let sent = stream.start().await;
        self.started = stream.started;
        self.explain(sent).await
    }

    /// Lives through the call's next 20 ms: the far end says `said`, and hears what is returned. Both are μ-law.
    ///
    /// It returns when those 20 ms are over, since a frame cannot be sent before it has been spoken. The server's
    /// audio starts at the sample at which it arrived, so the two directions line up for timing replies.
    /// Late ticks return at once until they have caught up. [`StandInError::HungUp`] is the server hanging up.
    pub async fn tick(&mut self, said: &[u8; FRAME_BYTES]) -> Result<[u8; FRAME_BYTES], StandInError> {
        let began = self.started + self.position().since_start();
        let heard = self.listen().await?;
        if let Some(stream) = self.stream.as_mut().filter(|stream| stream.started <= began) {
            stream.chunks += 1;
            let (chunk, millis) = (stream.chunks, (began - stream.started).as_millis() as u64);
            self.send(Said::Audio { audio: said, chunk, millis }).await?;
        }
        self.echo_marks().await?;
        Ok(heard)
    }

    /// Sends no audio at all for a while, as some networks do on hold. The socket stays alive.
    pub async fn hold(&mut self, duration: Duration) -> Result<(), StandInError> {
        let until = self.position() + duration;
        while self.position() < until {
            self.listen().await?;
            self.echo_marks().await?;
        }
        Ok(())
    }

    /// The far end presses a key. A carrier whose stream has no message for that sends nothing.
    pub async fn dtmf(&mut self, digit: char) -> Result<(), StandInError> {
        self.send(Said::Digit(digit)).await
    }

    /// The far end hangs up.
    pub async fn stop(mut self) -> Result<(), StandInError> {
        self.tether.as_ref().inspect(|tether| tether.hang_up());
        match self.stream.take() {
            Some(stream) => stream.stop().await,
            None => Ok(()),
        }
    }

    /// Sends any frame, for tests of bad input: a string as text, or a `Vec<u8>` as binary.
    pub async fn send_raw(&mut self, frame: impl Into<Frame>) -> Result<(), StandInError> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let sent = timeout(TIMEOUT, stream.socket.send(frame.into())).await?;
        self.explain(sent.map_err(Into::into)).await
    }

    /// Sends nothing more, and waits for the server to end the call.
    pub async fn closed(&mut self) -> StandInError {
        loop {
            let stimulus = self.next().await;
            if let Err(end) = self.handle(stimulus).await {
                return end;
            }
        }
    }

    /// If a send failed, the server may have said why before it went.
    async fn explain(&mut self, sent: Result<(), StandInError>) -> Result<(), StandInError> {
        let Err(error) = sent else { return Ok(()) };
        match timeout(CLOSE_TIMEOUT, self.closed()).await {
            Ok(end @ (StandInError::HungUp { .. } | StandInError::Transferred)) => Err(end),
            _ => Err(error),
        }
    }

    async fn listen(&mut self) -> Result<[u8; FRAME_BYTES], StandInError> {
        let began = self.started + self.position().since_start();
        let mut over = pin!(sleep_until(began + G711::RATE.duration_of(FRAME_BYTES)));
        loop {
            tokio::select! {
                biased;
                stimulus = self.next() => {
                    self.speaker.play_to(G711::RATE.samples_in(began.elapsed()));
                    self.handle(stimulus).await?;
                    self.echo_marks().await?;
                }
                () = &mut over => break,
            }
        }
        if self.stream.as_ref().is_some_and(|stream| stream.last_heard.elapsed() > stream.persona.idle_limit()) {
            return Err(Fault::Protocol("no heartbeat").into());
        }
        self.frames += 1;
        Ok(self.speaker.finish_frame())
    }

    async fn send(&mut self, said: Said<'_>) -> Result<(), StandInError> {
        match self.stream.as_mut().and_then(|stream| stream.frame(said)) {
            Some(frame) => self.send_raw(frame).await,
            None => Ok(()),
        }
    }

    async fn echo_marks(&mut self) -> Result<(), StandInError> {
        while let Some(name) = self.speaker.take_due_mark() {
            self.send(Said::Mark(&name)).await?;
        }
        Ok(())
    }

    /// Cancel-safe.
    async fn next(&mut self) -> Stimulus {
        tokio::select! {
            biased;
            Some(control) = async { self.tether.as_mut()?.controls.recv().await } => Stimulus::Control(control),
            Some(frame) = async { Some(self.stream.as_mut()?.socket.next().await) } => {
                Stimulus::Frame(frame.unwrap_or(Err(WsError::AlreadyClosed)))
            }
            never = pending() => never,
        }
    }

    async fn handle(&mut self, stimulus: Stimulus) -> Result<(), StandInError> {
        let frame = match stimulus {
            Stimulus::Frame(frame) => frame,
            Stimulus::Control(control) => return self.obey(control).await,
        };
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let end = match frame {
            Ok(Frame::Ping(_) | Frame::Pong(_) | Frame::Frame(_)) => return Ok(()),
            Ok(Frame::Close(frame)) => {
                // Sends the answering close frame.
                _ = timeout(CLOSE_TIMEOUT, stream.socket.flush()).await;
                let (code, reason) = frame.map_or((CloseCode::Status, "".into()), |frame| (frame.code, frame.reason));
                StandInError::HungUp { code: code.into(), reason: reason.to_string() }
            }
            Ok(frame) => {
                stream.last_heard = Instant::now();
                match stream.persona.hear(&stream.ids, frame)? {
                    Heard::Audio(audio) => self.speaker.queue_audio(&audio),
                    Heard::Mark(name) => self.speaker.queue_mark(name),
                    Heard::Clear { echo_marks } => self.speaker.clear(echo_marks),
                    Heard::Acceptance => stream.ids.is_accepted = true,
                    Heard::Nothing => {}
                }
                return Ok(());
            }
            Err(error) => error.into(),
        };
        self.tether.as_ref().filter(|_| stream.is_last).inspect(|tether| tether.hang_up());
        Err(end)
    }

    async fn obey(&mut self, control: Control) -> Result<(), StandInError> {
        // Whatever was queued on the old stream is never played, and its marks never come back.
        self.speaker.clear(false);
        if let Some(stream) = self.stream.take() {
            _ = stream.stop().await;
        }
        match control {
            Control::Leave => {}
            Control::Join(stream) => self.stream = Some(*stream),
            Control::Transfer => return Err(StandInError::Transferred),
            Control::HangUp => return Err(StandInError::HungUp { code: CloseCode::Normal.into(), reason: "".into() }),
        }
        Ok(())
    }
}

enum Stimulus {
    Control(Control),
    Frame(Result<Frame, WsError>),
}

impl fmt::Debug for StandInCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StandInCall({} at {})", self.call_sid(), self.position())
    }
}
