#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::time::Instant;

use earwitness_media_core::{
    Audio, ClipId, G711, Listener, MediaClock, Playout, PlayoutConfig, PlayoutEvent, Region, SampleRate, Signal,
    SoundDetector, key_tones, recording_tap,
};

use crate::playout::clip;
use crate::signals::{FRAME, at, hiss, louder, ms, quiet, rms, talk, voice};

thread_local! {
    // Per thread, because other tests run beside this one.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes unchanged to the system allocator. Growing and zeroing default to `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn the_20_ms_path_allocates_nothing_after_its_first_frame() {
    let line = Audio::new(G711::RATE, [voice(1_000), hiss(0.003, 1_000), quiet(2_000)].concat().repeat(20));
    let (line, reply, start) = (G711::MuLaw.encode(&line), clip(2_500), Instant::now());
    let (mut clock, mut listener) = (MediaClock::new(start), Listener::new(G711::RATE));
    let (mut playout, mut samples) = (Playout::new(PlayoutConfig::default()), Vec::new());
    let (mut tap, mut disk) = recording_tap(G711::RATE, ms(1_000));
    let (mut heard, mut finished, mut flushed, mut recorded, mut after_first) = (0, 0, 0, 0, 0);

    for (i, frame) in (0..).zip(line.chunks(FRAME)) {
        let (at, instant) = (listener.position(), start + ms(20 * i + 20));
        G711::MuLaw.decode_into(frame, &mut samples);
        listener.set_sent(playout.played(at, samples.len()));
        listener.push(&samples, |_| heard += 1);
        clock.observe(instant, listener.position());
        tap.push(at, &samples, playout.played(at, samples.len()));
        let now = clock.at(instant);
        match i % 400 {
            10 | 210 => playout.enqueue(ClipId(i), reply.clone()).unwrap(),
            220 => flushed += playout.flush(now).count(),
            _ => {}
        }
        while let Some(event) = playout.poll(now) {
            match event {
                PlayoutEvent::SendMark(mark) => playout.handle_mark(now, mark),
                PlayoutEvent::Finished { .. } => finished += 1,
                _ => {}
            }
        }
        disk.drain(|block| recorded += block.len());
        if i == 0 {
            after_first = ALLOCATIONS.get();
        }
    }

    assert!(after_first > 0, "the counter works");
    assert_eq!(ALLOCATIONS.get(), after_first);
    assert!(heard >= 40);
    assert_eq!((finished, flushed, recorded), (10, 10, line.len()));
}

#[test]
fn naming_sounds_allocates_nothing() {
    for rate in [G711::RATE, SampleRate::HZ_16000] {
        let signals = [Signal::Ringback(Region::Britain), Signal::Sit, Signal::FaxAnswer, Signal::Music { seed: 1 }];
        let parts =
            [vec![key_tones("42", rate).unwrap()], signals.map(|it| it.audio(rate, ms(6_000))).to_vec()].concat();
        let (mut detector, mut events, before) = (SoundDetector::new(rate), 0, ALLOCATIONS.get());
        for frame in parts.iter().flat_map(|part| part.samples().chunks(FRAME)) {
            detector.push(frame, |_| events += 1);
        }
        assert_eq!((events, ALLOCATIONS.get()), (9, before));
    }
}

#[test]
fn finding_and_cancelling_an_echo_allocates_nothing() {
    let sent = talk(10_000);
    let echo = [quiet(200), louder(&sent, -10.0)].concat();
    let (mut listener, before) = (Listener::new(G711::RATE), ALLOCATIONS.get());
    for (sent, received) in sent.chunks(FRAME).zip(echo.chunks(FRAME)) {
        listener.set_sent(sent);
        listener.push(received, |_| {});
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(rms(listener.excerpt(at(5_000)..at(9_000)).samples()) < rms(&echo) / 30.0, "the canceller ran");
}
