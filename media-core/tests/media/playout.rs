use earwitness_media_core::PlayoutEvent::{Finished, SendAudio, SendMark, Started};
use earwitness_media_core::{
    Audio, Clip, ClipEncoder, ClipId, G711, MarkId, Playout, PlayoutConfig, PlayoutEvent, PlayoutFull, SampleRate,
};
use proptest::prelude::*;

use crate::signals::{at, ms, quiet, seeded, voice};

pub fn clip(millis: usize) -> Clip {
    Clip::new(G711::MuLaw, (0..millis * 8).map(|i| (i % 101) as u8).collect())
}

fn playing(clips: &[usize]) -> Playout {
    let mut playout = Playout::new(PlayoutConfig::default());
    for (id, &millis) in (1..).zip(clips) {
        playout.enqueue(ClipId(id), clip(millis)).unwrap();
    }
    playout
}

pub fn drain(playout: &mut Playout, now: u64) -> Vec<PlayoutEvent> {
    std::iter::from_fn(|| playout.poll(at(now))).collect()
}

fn marks(events: &[PlayoutEvent]) -> Vec<MarkId> {
    events.iter().filter_map(|event| if let SendMark(mark) = event { Some(*mark) } else { None }).collect()
}

fn flush(playout: &mut Playout, now: u64) -> Vec<u128> {
    playout.flush(at(now)).map(|flushed| flushed.played.as_millis()).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn late_wake_ups_leave_no_holes_and_the_lead_is_kept(
        clips in prop::collection::vec(0..6_000_usize, 1..5),
        delays in prop::collection::vec(0..1_500_u64, 1..20),
    ) {
        let (mut playout, mut now, mut sent) = (playing(&clips), 0, Vec::new());
        for delay in delays.iter().cycle() {
            for event in drain(&mut playout, now) {
                if let SendAudio(bytes) = event {
                    prop_assert!(sent.len() as u64 / 8 >= now, "the carrier ran dry");
                    sent.extend(bytes);
                    prop_assert!(sent.len() as u64 / 8 <= now + 2_000);
                }
            }
            let Some(wake) = playout.next_wake() else { break };
            prop_assert!(wake > at(now));
            now = wake.as_millis() + delay;
        }
        prop_assert_eq!(sent, clips.iter().flat_map(|&millis| clip(millis).bytes().clone()).collect::<Vec<_>>());
        prop_assert!(playout.is_idle() && playout.underruns() == 0);
    }
}

#[test]
fn audio_goes_at_once_and_a_clip_finishes_only_with_its_mark() {
    let mut playout = playing(&[300, 200]);
    let events = drain(&mut playout, 1_000);
    assert_eq!(events[0], SendAudio(clip(300).bytes().clone()));
    assert_eq!(events.last(), Some(&Started { id: ClipId(1), at: at(1_000) }));
    assert_eq!(drain(&mut playout, 1_350), []);

    playout.handle_mark(at(1_360), marks(&events)[0]);
    let expected =
        [Finished { id: ClipId(1), at: at(1_300), confirmed: true }, Started { id: ClipId(2), at: at(1_300) }];
    assert_eq!(drain(&mut playout, 1_360), expected);
}

#[test]
fn a_mark_that_never_comes_has_a_deadline() {
    let mut playout = playing(&[500]);
    drain(&mut playout, 0);
    assert_eq!(playout.next_wake(), Some(at(5_500)));
    assert_eq!(drain(&mut playout, 5_500), [Finished { id: ClipId(1), at: at(500), confirmed: false }]);
    assert_eq!(playout.next_wake(), None);
}

#[test]
fn a_flush_tells_what_was_played_and_its_echoed_marks_confirm_nothing() {
    let mut playout = playing(&[1_000, 500, 5_000]);
    let stale = marks(&drain(&mut playout, 0));
    assert_eq!(flush(&mut playout, 640), [640, 0, 0]);

    playout.enqueue(ClipId(4), clip(100)).unwrap();
    assert_eq!(drain(&mut playout, 650).last(), Some(&Started { id: ClipId(4), at: at(650) }));
    stale.into_iter().for_each(|mark| playout.handle_mark(at(660), mark));
    assert_eq!(drain(&mut playout, 660), []);
}

#[test]
fn a_carrier_that_is_behind_gets_no_credit_for_unplayed_audio() {
    let mut playout = playing(&[500, 1_000]);
    drain(&mut playout, 0);
    assert_eq!(flush(&mut playout, 1_200), [500, 0], "the first mark never came");

    let mut playout = playing(&[500, 1_000]);
    let first = marks(&drain(&mut playout, 0))[0];
    playout.handle_mark(at(900), first);
    drain(&mut playout, 900);
    assert_eq!(flush(&mut playout, 1_200), [300], "the first mark came 400 ms late");
}

#[test]
fn holes_inside_a_line_are_counted_and_are_not_time_played() {
    let mut playout = playing(&[5_000]);
    drain(&mut playout, 0);
    drain(&mut playout, 2_700);
    assert_eq!((playout.underruns(), flush(&mut playout, 3_000)), (1, vec![2_300]));

    playout.enqueue(ClipId(2), clip(100)).unwrap();
    drain(&mut playout, 4_000);
    assert_eq!(playout.underruns(), 1, "silence between lines is no fault");
}

#[test]
fn a_full_queue_refuses_the_new_clip() {
    assert_eq!(playing(&[20; 64]).enqueue(ClipId(0), clip(20)), Err(PlayoutFull));
    let mut playout = playing(&[299_000]);
    assert_eq!(playout.enqueue(ClipId(0), clip(2_000)), Err(PlayoutFull));
    assert_eq!(playout.flush(at(0)).map(|flushed| flushed.duration).collect::<Vec<_>>(), [ms(299_000)]);
}

#[test]
fn a_clip_resumes_at_the_gap_before_the_word_that_was_cut() {
    let words = Audio::new(G711::RATE, [voice(600), quiet(20), voice(600)].concat());
    let clip = Clip::encode(G711::MuLaw, &words);
    assert_eq!(clip.resumed_at(ms(850)).bytes(), &clip.bytes().slice(600 * 8..));
    assert_eq!(clip.resumed_at(ms(0)), clip);
    assert!(clip.resumed_at(ms(9_000)).duration() <= ms(320));
    assert_eq!(self::clip(0).resumed_at(ms(100)).duration(), ms(0));
}

#[cfg(feature = "opus")]
#[test]
fn an_opus_clip_goes_out_in_whole_packets_and_is_recorded_as_it_sounds() {
    use earwitness_media_core::{Codec, OPUS_PACKET_BYTES};

    let speech = Audio::new(G711::RATE, voice(995));
    let clip = Clip::encode(Codec::Opus, &speech);
    assert_eq!((clip.duration(), clip.bytes().len()), (ms(1_020), 51 * OPUS_PACKET_BYTES));

    let mut playout = Playout::new(PlayoutConfig { chunk: ms(50), ..PlayoutConfig::default() });
    playout.enqueue(ClipId(1), clip.clone()).unwrap();
    let chunks = drain(&mut playout, 0).into_iter().filter_map(|event| match event {
        SendAudio(bytes) => Some(bytes),
        _ => None,
    });
    let sent = chunks.inspect(|bytes| assert_eq!(bytes.len() % OPUS_PACKET_BYTES, 0)).collect::<Vec<_>>();
    assert_eq!(sent.concat(), clip.bytes().to_vec());
    assert_eq!(flush(&mut playout, 99), [99]);
    assert!(crate::signals::error(playout.played(at(0), 792), &speech.samples()[..792]) < 0.01);
}

#[test]
fn a_growing_clip_plays_at_once_and_gets_its_mark_only_when_whole() {
    let mut playout = playing(&[100]);
    playout.grow(clip(100), false);
    assert_eq!(drain(&mut playout, 0), [SendAudio(clip(100).bytes().clone()), Started { id: ClipId(1), at: at(0) }]);
    assert_eq!((drain(&mut playout, 150), playout.next_wake()), (vec![], None));

    playout.grow(clip(300), true);
    assert_eq!(drain(&mut playout, 150), [SendAudio(clip(300).bytes().slice(800..)), SendMark(MarkId(1))]);
    assert_eq!((flush(&mut playout, 250), playout.underruns()), (vec![200], 1));
}

#[test]
fn a_clip_is_the_same_however_its_audio_was_split() {
    let (rate, samples) =
        (SampleRate::HZ_24000, (0..12_345).map(|at| 0.3 * (at as f32 * 0.1).sin()).collect::<Vec<_>>());
    let codecs = [
        G711::ALaw.into(),
        #[cfg(feature = "opus")]
        earwitness_media_core::Codec::Opus,
    ];
    for codec in codecs {
        let [whole, split] = [samples.len(), 701].map(|length| {
            let mut encoder = ClipEncoder::new(codec);
            let so_far: Vec<_> = samples.chunks(length).map(|it| encoder.push(&Audio::new(rate, it.into()))).collect();
            let clip = encoder.finish();
            assert!(so_far.iter().all(|part| clip.bytes().starts_with(part.bytes())));
            clip
        });
        assert_eq!((whole.codec(), whole.duration()), (codec, ms(540)));
        assert_eq!(whole, split);
    }
}
