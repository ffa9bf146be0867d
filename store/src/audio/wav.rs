//! The one WAV layout that recordings have: a fixed header, then 16-bit samples. It is made from a length alone,
//! so a recording that is still growing, or lies in pieces, can be served as one file.

use earwitness_media_core::{SampleRate, StereoSample};

/// The header's length in bytes.
pub(crate) const HEADER: u64 = 44;
/// The bytes of one moment of a stereo recording.
pub(crate) const FRAME: u64 = 4;

/// The header for `bytes` of samples.
pub(crate) fn header(rate: SampleRate, channels: u16, bytes: u64) -> Vec<u8> {
    let size = |bytes: u64| u32::try_from(bytes).unwrap_or(u32::MAX).to_le_bytes();
    let (pcm, bits, frame) = (1u16, 16u16, 2 * channels);
    [
        &b"RIFF"[..],
        &size(bytes + HEADER - 8),
        b"WAVEfmt ",
        &size(16),
        &pcm.to_le_bytes(),
        &channels.to_le_bytes(),
        &rate.hz().to_le_bytes(),
        &(rate.hz() * u32::from(frame)).to_le_bytes(),
        &frame.to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &size(bytes),
    ]
    .concat()
}

/// The rate of a stereo recording that starts with these bytes, if it has this layout.
pub(crate) fn rate_in(start: &[u8; HEADER as usize]) -> Option<SampleRate> {
    let rate = SampleRate::new(u32::from_le_bytes(*start[24..].first_chunk()?)).ok()?;
    (header(rate, 2, 0)[8..40] == start[8..40]).then_some(rate)
}

pub(crate) fn encode(samples: &[StereoSample], bytes: &mut Vec<u8>) {
    bytes.extend(samples.iter().flat_map(|sample| {
        let ([a, b], [c, d]) = (sample.callee.to_le_bytes(), sample.agent.to_le_bytes());
        [a, b, c, d]
    }));
}
