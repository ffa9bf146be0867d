//! Open JTalk, over a telephone line, to Whisper.

use earwitness_engines::{Language, OpenJtalk, Priority, Recogniser, Voice};

use crate::{engines, line, noise, over_the_line};

/// `make test` installs the voice where the system has a package of it, which CI must.
async fn voice() -> Option<OpenJtalk> {
    if !OpenJtalk::is_installed() && std::env::var_os("CI").is_none() {
        eprintln!("skipped: install {}", OpenJtalk::PACKAGES);
        return None;
    }
    Some(OpenJtalk::load(OpenJtalk::NAME, &engines().await.pool).await.unwrap())
}

#[tokio::test]
async fn dates_counters_and_amounts_come_through() {
    let Some(voice) = voice().await else { return };
    let whisper = engines().await.second.hearing(Language::Japanese);
    for (text, values) in [
        ("2027-09-12の18:30に、2名様ですね。", &["9月12日", "18時30分", "2名"][..]),
        ("料金は¥12,800です。", &["12800円"]),
        ("申し訳ございません、その時間は満席です。", &["申し訳", "満席"]),
    ] {
        let audio = over_the_line(&voice.speak(text, Priority::Live).await.unwrap());
        let heard = whisper
            .recognise(audio, None, Priority::Live)
            .await
            .unwrap()
            .text
            .replace([',', ' '], "")
            .replace('二', "2");
        assert!(values.iter().all(|value| heard.contains(value)), "{text} was heard as {heard}");
    }
}

#[tokio::test]
async fn noise_has_no_japanese_words() {
    let whisper = engines().await.second.hearing(Language::Japanese);
    for level in [0.01, 0.2] {
        assert_eq!(whisper.recognise(line(noise(level).take(12_000)), None, Priority::Live).await.unwrap().text, "");
    }
}

#[tokio::test]
async fn text_that_looks_like_options_or_overflows_a_line_is_only_text() {
    let Some(voice) = voice().await else { return };
    let seconds = async |text: &str| voice.speak(text, Priority::Live).await.unwrap().duration().as_secs_f32();
    assert_eq!(seconds("。、 ").await, 0.0);
    assert!(seconds("-ow\0\nよろしくお願いいたします").await > 1.5);
    assert!(seconds(&"ab ".repeat(130)).await > 20.0);
}
