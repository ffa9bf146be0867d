//! Reads an audio file into 16 kHz tracks.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use earwitness_media_core::{Audio, Resampler, SampleRate};
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;
use symphonia_adapter_libopus::OpusDecoder;

use super::RecordingError;

/// The longest recording that is judged. Both tracks are held in memory: 460 MB at this length.
pub(super) const LONGEST: Duration = Duration::from_secs(3600);
const RATE: SampleRate = SampleRate::HZ_16000;
/// Codecs pad or trim a file by less than this.
const PADDING: Duration = Duration::from_millis(200);
/// Channels this alike hold one mix. Two parties who take turns correlate near zero.
const SAME_MIX: f64 = 0.9;

/// One track for each party.
pub(super) fn tracks(path: &Path) -> Result<[Audio; 2], RecordingError> {
    let [left, right] = read(path, |planes| match planes.len() {
        2 => Ok(()),
        1 => Err(RecordingError::Mono),
        count => Err(RecordingError::Channels(count)),
    })?;
    if correlation(left.samples(), right.samples()).abs() > SAME_MIX {
        Err(RecordingError::Mono)
    } else {
        Ok([left, right])
    }
}

/// All the channels as one.
pub(crate) fn mixed(path: &Path) -> Result<Audio, RecordingError> {
    let [mix] = read(path, |planes| {
        let (first, others) = planes.split_first_mut().ok_or(RecordingError::Channels(0))?;
        for plane in &*others {
            first.iter_mut().zip(plane).for_each(|(sum, sample)| *sum += sample);
        }
        first.iter_mut().for_each(|sum| *sum /= (others.len() + 1) as f32);
        Ok(())
    })?;
    Ok(mix)
}

/// The first `N` channels of each packet, once `arrange` has seen them.
fn read<const N: usize>(
    path: &Path,
    arrange: impl Fn(&mut [Vec<f32>]) -> Result<(), RecordingError>,
) -> Result<[Audio; N], RecordingError> {
    let source = MediaSourceStream::new(Box::new(File::open(path).map_err(RecordingError::Open)?), Default::default());
    let mut format =
        symphonia::default::get_probe().probe(&Hint::new(), source, Default::default(), Default::default())?;
    let track = format.default_track(TrackType::Audio).ok_or(Error::Unsupported("no audio track"))?;
    let params = track.codec_params.as_ref().and_then(|params| params.audio()).ok_or(Error::Unsupported("no codec"))?;
    let rate = SampleRate::new(params.sample_rate.unwrap_or_default())?;
    // A file that was written as a stream declares no length or an absurd one, and an MP3's may be a guess.
    let declared = track.num_frames.map(|frames| rate.duration_of(frames.min(u32::MAX.into()) as usize));
    let declared = declared.filter(|length| *length <= LONGEST && params.codec != CODEC_ID_MP3);
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<OpusDecoder>();
    let (id, mut decoder) = (track.id, codecs.make_audio_decoder(params, &Default::default())?);

    let mut sides = [(); N].map(|()| (Resampler::sharp(rate, RATE), Vec::new()));
    let mut planes: Vec<Vec<f32>> = Vec::new();
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id != id => continue,
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            Err(Error::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error.into()),
        };
        decoder.decode(&packet)?.copy_to_vecs_planar(&mut planes);
        arrange(&mut planes)?;
        for ((resampler, samples), plane) in sides.iter_mut().zip(&planes) {
            resampler.push(plane, |block| samples.extend_from_slice(block));
        }
        if sides[0].1.len() > RATE.samples_in(LONGEST) {
            return Err(RecordingError::TooLong);
        }
    }
    let tracks = sides.map(|(resampler, mut samples)| {
        resampler.finish(|block| samples.extend_from_slice(block));
        Audio::new(RATE, samples)
    });
    if let Some(missing) =
        declared.map(|length| length.saturating_sub(tracks[0].duration())).filter(|missing| *missing > PADDING)
    {
        return Err(RecordingError::Truncated(missing));
    }
    Ok(tracks)
}

fn correlation(a: &[f32], b: &[f32]) -> f64 {
    let dot = |x: &[f32], y: &[f32]| x.iter().zip(y).map(|(x, y)| f64::from(x * y)).sum::<f64>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}
