//! What each stage costs for one 20 ms frame, and what an excerpt costs a turn.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use earwitness_media_core::{
    Audio, Clip, ClipId, G711, Listener, MediaTime, Playout, PlayoutConfig, Resampler, SampleRate, Signal,
    SoundDetector, recording_tap,
};

const FRAME: Duration = Duration::from_millis(20);

fn sound(rate: SampleRate, duration: Duration) -> Audio {
    Audio::new(rate, (0..rate.samples_in(duration)).map(|i| 0.2 * ((i * i % 997) as f32).sin()).collect())
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let mut stage = |name, run: &mut dyn FnMut()| {
        criterion.bench_function(name, |bencher| bencher.iter(&mut *run));
    };
    let frame = sound(G711::RATE, FRAME);
    let (bytes, frame) = (G711::MuLaw.encode(&frame), frame.samples());

    let mut samples = Vec::new();
    stage("decode", &mut || G711::MuLaw.decode_into(black_box(&bytes), black_box(&mut samples)));

    let mut resampler = Resampler::new(G711::RATE, SampleRate::HZ_16000);
    stage("resample", &mut || resampler.push(black_box(frame), |ready| _ = black_box(ready)));

    let mut listener = Listener::new(G711::RATE);
    stage("listen to silence", &mut || listener.push(black_box(&[0.0; 160]), |event| _ = black_box(event)));
    stage("listen", &mut || listener.push(black_box(frame), |event| _ = black_box(event)));

    // Music, as it never repeats: a frame that did would fit every delay.
    let sent = Signal::Music { seed: 1 }.audio(G711::RATE, Duration::from_secs(20)).into_samples();
    let mut echo: Vec<f32> =
        sent.iter().zip(frame.iter().cycle()).map(|(sent, noise)| 0.2 * sent + 0.01 * noise).collect();
    echo.rotate_right(1_600);
    for (name, sends) in [("listen to music", false), ("listen to its echo", true)] {
        let (mut listener, mut frames) = (Listener::new(G711::RATE), sent.chunks(160).zip(echo.chunks(160)).cycle());
        stage(name, &mut || {
            let (sent, received) = frames.next().unwrap();
            listener.set_sent(if sends { sent } else { &[] });
            listener.push(received, |event| _ = black_box(event));
        });
    }

    let (mut detector, mut frames) = (SoundDetector::new(G711::RATE), sent.chunks(160).cycle());
    stage("name sounds", &mut || detector.push(frames.next().unwrap(), |event| _ = black_box(event)));
    stage("name silence", &mut || detector.push(black_box(&[0.0; 160]), |event| _ = black_box(event)));

    let five_seconds = sound(G711::RATE, Duration::from_secs(5));
    listener.push(five_seconds.samples(), |_| {});
    let turn = listener.position() - five_seconds.duration()..listener.position();
    stage("excerpt of 5 s", &mut || _ = black_box(listener.excerpt(turn.clone())));

    let (mut playout, mut now) = (Playout::new(PlayoutConfig::default()), MediaTime::ZERO);
    let (mut tap, mut drain) = recording_tap(G711::RATE, Duration::from_secs(1));
    let clip = Clip::encode(G711::MuLaw, &five_seconds);
    stage("play and record", &mut || {
        // Refused while the queue is full, which keeps the agent talking all the time.
        _ = playout.enqueue(ClipId(0), clip.clone());
        tap.push(now, frame, playout.played(now, frame.len()));
        now += FRAME;
        while black_box(playout.poll(now)).is_some() {}
        drain.drain(|block| _ = black_box(block));
    });

    #[cfg(feature = "opus")]
    {
        use earwitness_media_core::{OpusDecoder, OpusEncoder};
        let rate = SampleRate::HZ_16000;
        let (mut encoder, mut decoder) = (OpusEncoder::new(rate).unwrap(), OpusDecoder::new(rate).unwrap());
        let frame = sound(rate, FRAME);
        let packet = encoder.encode(frame.samples()).unwrap().to_vec();
        stage("opus encode", &mut || _ = black_box(encoder.encode(frame.samples())));
        stage("opus decode", &mut || _ = black_box(decoder.decode(&packet)));
    }
    criterion.final_summary();
}
