//! Mono Opus for speech, with loss concealment.

use std::time::Duration;

use bytes::Bytes;
use opus::{Application, Bitrate, Channels};

use crate::{Audio, G711, SampleRate};

const FRAME: Duration = Duration::from_millis(20);
/// RFC 6716, sections 3.2.1 and 3.2.5.
const MAX_FRAME_BYTES: usize = 1_276;
const MAX_PACKET: Duration = Duration::from_millis(120);
/// Enough for wideband speech together with the spare copy of the frame before.
const BITS_PER_SECOND: i32 = 32_000;
/// libopus sends no spare copies unless it is told to expect some loss.
const EXPECTED_LOSS_PERCENT: i32 = 10;

/// The size of each packet of [`Codec::Opus`](crate::Codec::Opus): 20 ms at 32 kbit/s.
pub const OPUS_PACKET_BYTES: usize = BITS_PER_SECOND as usize / 8 / 50;
/// The encoder holds this much back, so a clip's last sound needs as much silence after it.
const LOOKAHEAD: Duration = Duration::from_micros(6_500);
/// Of 10. A line that is not cached is encoded while the callee waits for it.
const CLIP_COMPLEXITY: i32 = 3;

/// Why Opus could not be encoded or decoded.
#[derive(Debug, thiserror::Error)]
pub enum OpusError {
    /// Opus has only five rates.
    #[error("Opus works at 8, 12, 16, 24 or 48 kHz, not at {0}")]
    Rate(SampleRate),
    /// The encoder was given something other than 20 ms.
    #[error("an Opus frame needs {expected} samples, not {got}")]
    FrameLength {
        /// The samples in 20 ms.
        expected: usize,
        /// The samples given.
        got: usize,
    },
    /// libopus refused, usually because a packet is damaged.
    #[error("Opus: {0}")]
    Codec(#[from] opus::Error),
}

fn checked(rate: SampleRate) -> Result<u32, OpusError> {
    match rate.hz() {
        hz @ (8_000 | 12_000 | 16_000 | 24_000 | 48_000) => Ok(hz),
        _ => Err(OpusError::Rate(rate)),
    }
}

/// Encodes one stream in 20 ms packets, each with a coarse copy of the one before (in-band FEC).
pub struct OpusEncoder {
    encoder: opus::Encoder,
    frame_samples: usize,
    packet: Box<[u8]>,
}

impl OpusEncoder {
    /// An encoder for audio at `rate`.
    pub fn new(rate: SampleRate) -> Result<Self, OpusError> {
        let mut encoder = opus::Encoder::new(checked(rate)?, Channels::Mono, Application::Voip)?;
        encoder.set_bitrate(Bitrate::Bits(BITS_PER_SECOND))?;
        encoder.set_inband_fec(true)?;
        encoder.set_packet_loss_perc(EXPECTED_LOSS_PERCENT)?;
        Ok(Self { encoder, frame_samples: rate.samples_in(FRAME), packet: vec![0; MAX_FRAME_BYTES].into() })
    }

    /// Encodes exactly 20 ms.
    pub fn encode(&mut self, frame: &[f32]) -> Result<&[u8], OpusError> {
        if frame.len() != self.frame_samples {
            return Err(OpusError::FrameLength { expected: self.frame_samples, got: frame.len() });
        }
        let len = self.encoder.encode_float(frame, &mut self.packet)?;
        Ok(&self.packet[..len])
    }
}

/// A clip's packets, as [`Codec::Opus`](crate::Codec::Opus).
pub(crate) struct Packets {
    encoder: OpusEncoder,
    bytes: Vec<u8>,
}

impl Packets {
    pub fn new() -> Self {
        let mut encoder = OpusEncoder::new(G711::RATE).expect("Opus has this rate");
        let set = encoder.encoder.set_vbr(false).and(encoder.encoder.set_complexity(CLIP_COMPLEXITY));
        set.expect("the settings are fixed");
        Self { encoder, bytes: Vec::new() }
    }

    /// Takes whole frames at 8 kHz, and returns every packet so far.
    pub fn push(&mut self, frames: &[f32]) -> Bytes {
        for frame in frames.chunks_exact(self.encoder.frame_samples) {
            self.bytes.extend_from_slice(self.encoder.encode(frame).expect("libopus takes any samples"));
        }
        Bytes::copy_from_slice(&self.bytes)
    }
}

/// Encodes a whole clip as [`Codec::Opus`](crate::Codec::Opus).
pub(crate) fn encode_packets(audio: &Audio) -> Bytes {
    let (mut packets, mut samples) = (Packets::new(), audio.resampled(G711::RATE).into_samples());
    let len = samples.len() + G711::RATE.samples_in(LOOKAHEAD);
    samples.resize(len.next_multiple_of(packets.encoder.frame_samples), 0.0);
    packets.push(&samples)
}

/// Decodes one stream to mono at a rate of your choice, whatever it was encoded from.
pub struct OpusDecoder {
    decoder: opus::Decoder,
    samples: Box<[f32]>,
    /// A lost packet is taken to be as long as the last one that arrived.
    last_len: usize,
}

impl OpusDecoder {
    /// A decoder that gives audio at `rate`.
    pub fn new(rate: SampleRate) -> Result<Self, OpusError> {
        let decoder = opus::Decoder::new(checked(rate)?, Channels::Mono)?;
        Ok(Self { decoder, samples: vec![0.0; rate.samples_in(MAX_PACKET)].into(), last_len: rate.samples_in(FRAME) })
    }

    /// Decodes the next packet. After an error, treat the packet as lost.
    pub fn decode(&mut self, packet: &[u8]) -> Result<&[f32], OpusError> {
        // Given no bytes, libopus would invent audio to fill the whole 120 ms buffer.
        if packet.is_empty() {
            return self.conceal(None);
        }
        self.last_len = self.decoder.decode_float(packet, &mut self.samples, false)?;
        Ok(&self.samples[..self.last_len])
    }

    /// Stands in for one lost packet: from the spare copy in the `next` packet if that has arrived, or else
    /// by continuing the sound so far. `next` must still be decoded afterwards.
    pub fn conceal(&mut self, next: Option<&[u8]>) -> Result<&[f32], OpusError> {
        let samples = &mut self.samples[..self.last_len];
        let len = self.decoder.decode_float(next.unwrap_or_default(), samples, next.is_some())?;
        Ok(&samples[..len])
    }
}
