//! What Moonshine makes of poor lines, drafts and bad input.

use std::time::Duration;

use earwitness_engines::{EngineError, Moonshine, MoonshineSize, Priority, Recogniser, Transcript};
use earwitness_media_core::{Audio, G711, SampleRate};

use crate::{engines, heard, line, noise, said, store, words};

const QUESTION: &str = "Would you like a table by the window on Friday evening?";

#[tokio::test]
async fn a_draft_never_changes_the_result() {
    let audio = said("We could do 8:15 PM on Saturday, October 9th, if that suits you. It would be $35 each.").await;
    let plain = heard(&audio).await;
    let earlier = heard(&line(audio.samples().iter().copied().take(audio.samples().len() * 2 / 3))).await;
    assert!(plain.text.contains("Saturday") && earlier.text.len() < plain.text.len());

    let drafts = [
        plain.text.clone(),
        earlier.text,
        plain.text.replace("Saturday", "Sunday the"),
        format!("{} And more that was never said.", plain.text),
        "予約 </s> 🙂 <0x00>".to_owned(),
        "no ".repeat(100_000),
    ];
    for draft in drafts {
        let job = engines().await.recogniser.recognise(audio.clone(), Some(&draft), Priority::Live);
        assert_eq!(job.await.unwrap(), plain);
    }
}

#[tokio::test]
async fn a_short_answer_is_heard_on_a_noisy_line_however_much_silence_is_around_it() {
    for answer in ["Yes.", "Okay.", "Sure."] {
        let speech = said(answer).await;
        for padding in [0, 2_400, 16_000] {
            let silence = vec![0.0; padding];
            let padded = [&silence, speech.samples(), &silence].concat();
            let audio = line(padded.iter().zip(noise(0.005)).map(|(speech, noise)| speech + noise));
            assert_eq!(words(&heard(&audio).await.text), words(answer), "{padding} samples of padding");
        }
    }
}

#[tokio::test]
async fn quiet_and_clipped_lines_are_understood() {
    let speech = said(QUESTION).await;
    for gain in [0.03, 10.0] {
        let transcript = heard(&line(speech.samples().iter().map(|sample| sample * gain))).await;
        assert_eq!(words(&transcript.text), words(QUESTION));
        assert!((0.7..=1.0).contains(&transcript.confidence), "{transcript:?}");
    }
}

#[tokio::test]
async fn soft_words_are_not_cut_off_beside_a_loud_knock() {
    let speech = said(QUESTION).await;
    let knock = noise(0.9).take(160).chain([0.0; 4_000]);
    let audio = line(knock.chain(speech.samples().iter().map(|sample| sample * 0.15)));
    assert_eq!(words(&heard(&audio).await.text), words(QUESTION));
}

#[tokio::test]
async fn any_sample_rate_is_taken() {
    let audio = said(QUESTION).await.resampled(SampleRate::HZ_48000);
    assert_eq!(words(&heard(&audio).await.text), words(QUESTION));
}

#[tokio::test]
async fn sounds_that_are_not_speech_give_no_text() {
    let tone = (0..16_000).map(|at| 0.2 * (at as f32 * 0.35).sin());
    let click = noise(0.002).take(2_400).chain(noise(0.5).take(80)).chain(noise(0.002).take(2_400));
    let sounds = [
        line([].into_iter()),
        line([0.5].into_iter()),
        line([0.0; 8_000].into_iter()),
        line(noise(0.003).take(4_000)),
        line(noise(0.3).take(24_000)),
        line(tone),
        line(click),
        Audio::new(G711::RATE, vec![f32::NAN; 8_000]),
        Audio::new(G711::RATE, vec![f32::INFINITY; 8_000]),
    ];
    for sound in sounds {
        assert_eq!(heard(&sound).await, Transcript::default(), "{sound:?}");
    }
}

#[tokio::test]
async fn audio_past_the_limit_is_refused() {
    let (length, limit) = (Moonshine::MAX_AUDIO + Duration::from_secs(1), Moonshine::MAX_AUDIO);
    let job = engines().await.recogniser.recognise(Audio::silence(G711::RATE, length), None, Priority::Live);
    assert_eq!(job.await, Err(EngineError::AudioTooLong { length, limit }));
}

#[tokio::test]
async fn the_tiny_model_can_be_chosen_by_name() {
    let size: MoonshineSize = "moonshine-tiny".parse().unwrap();
    let tiny: Box<dyn Recogniser> = Box::new(Moonshine::load(&store(), size, &engines().await.pool).await.unwrap());
    let transcript = tiny.recognise(said(QUESTION).await, None, Priority::Live).await.unwrap();
    assert_eq!(words(&transcript.text), words(QUESTION));
    assert!("whisper".parse::<MoonshineSize>().unwrap_err().to_string().contains("moonshine-base"));
}
