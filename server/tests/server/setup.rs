//! `earwitness setup`, against stand-ins on loopback.

use earwitness_sip_bridge::stand_in::StandInApi;
use tokio::task::block_in_place;

use crate::command::{Ran, Shell};

const PUBLIC_URL: &str = "EARWITNESS_PUBLIC_URL";
const WEBHOOK: &str = "https://calls.example.com/twilio/voice";

/// Runs a command with a stand-in's account, and `more` over that.
pub fn run(shell: &Shell, api: &StandInApi, more: &[(&str, &str)], args: &[&str], stdin: &str) -> Ran {
    block_in_place(|| Ran::of(shell.command(args).envs(api.env()).envs(more.iter().copied()), stdin))
}

#[track_caller]
pub fn assert_says(ran: &Ran, code: i32, words: &[&str]) {
    assert!(ran.code == Some(code) && words.iter().all(|word| ran.stdout.contains(word)), "{words:?} in {ran:#?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_twilio_number_is_pointed_at_the_server_and_a_second_run_changes_nothing() {
    let (shell, twilio) = (Shell::new(), StandInApi::named("twilio").await);
    let setup = |url| run(&shell, &twilio, &[(PUBLIC_URL, url), ("TWILIO_PHONE_NUMBER", "")], &["setup", "twilio"], "");
    let tunnel = "https://old.trycloudflare.com";
    assert_says(&setup(tunnel), 0, &["now points", "TWILIO_PHONE_NUMBER=+12025550100", "console"]);
    assert_says(&setup("https://calls.example.com/"), 0, &[WEBHOOK, &format!("it was {tunnel}/twilio/voice")]);
    assert_says(&setup("https://calls.example.com"), 0, &["already points"]);
    setup("https://staging.example.com").assert_refused(&[WEBHOOK, "--replace"]);
    assert_eq!(twilio.webhook_of(StandInApi::NUMBER).as_deref(), Some(WEBHOOK));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_number_is_guessed_at_or_taken_from_another_program_unasked() {
    let (shell, twilio, other) = (Shell::new(), StandInApi::named("twilio").await, "+12025550101");
    twilio.add_number(other, Some("https://shop.example.com/ivr"));
    let setup = |more: &[(&str, &str)], args: &[&str]| {
        let env = [&[(PUBLIC_URL, "https://calls.example.com"), ("TWILIO_PHONE_NUMBER", "")], more].concat();
        run(&shell, &twilio, &env, &[&["setup", "twilio"], args].concat(), "")
    };
    setup(&[], &[]).assert_refused(&["--number", StandInApi::NUMBER, other]);
    setup(&[], &["--number", "+1202555010"]).assert_refused(&["no such number"]);
    setup(&[], &["--number", other]).assert_refused(&["shop.example.com", "--replace"]);
    setup(&[("TWILIO_AUTH_TOKEN", "wrong")], &[]).assert_refused(&["TWILIO_AUTH_TOKEN", "401"]);
    setup(&[("TWILIO_ACCOUNT_SID", "")], &[]).assert_refused(&["TWILIO_ACCOUNT_SID"]);
    assert_eq!(twilio.webhook_of(other).as_deref(), Some("https://shop.example.com/ivr"));

    assert_says(&setup(&[], &["--number", "+1 (202) 555-0101", "--replace"]), 0, &["it was https://shop"]);
    assert_eq!((twilio.webhook_of(other).as_deref(), twilio.webhook_of(StandInApi::NUMBER)), (Some(WEBHOOK), None));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_other_carriers_get_their_webhook_as_a_step_for_a_person() {
    let shell = Shell::new();
    for (command, name) in [("telnyx", "telnyx"), ("plivo-stream", "plivo"), ("wavix", "wavix"), ("sinch", "sinch")] {
        let api = StandInApi::named(name).await;
        let ran = run(&shell, &api, &[(PUBLIC_URL, "https://calls.example.com")], &["setup", command], "");
        assert_says(&ran, 0, &["credentials work", "Left for you", &format!("https://calls.example.com/{name}/voice")]);
        shell.run(&["setup", command]).assert_refused(&[&name.to_uppercase()]);
    }
}

#[cfg(feature = "livekit")]
pub async fn livekit_shell() -> (Shell, earwitness_sip_bridge::livekit::stand_in::StandIn) {
    let (shell, livekit) = (Shell::new(), earwitness_sip_bridge::livekit::stand_in::StandIn::start().await.unwrap());
    let settings = livekit.settings();
    let [url, key, secret] = [settings.url, settings.api_key, settings.api_secret].map(Option::unwrap);
    let table = format!("url = '{url}'\napi_key = '{key}'\napi_secret = '{secret}'\nphone_number = '+12025550100'");
    shell.write("earwitness.toml", format!("[livekit]\nbind_address = '127.0.0.1'\n{table}"));
    (shell, livekit)
}

#[cfg(feature = "livekit")]
#[tokio::test(flavor = "multi_thread")]
async fn a_trunk_is_made_once_and_is_closed_to_all_but_its_carrier() {
    let (shell, livekit) = livekit_shell().await;
    let setup = |words: &str, password: Option<&str>| {
        let args: Vec<_> = "--config earwitness.toml setup".split(' ').chain(words.split(' ')).collect();
        let password = password.map(|password| ("EARWITNESS_SIP_OUTBOUND_PASSWORD", password));
        block_in_place(|| Ran::of(shell.command(&args).envs(password), ""))
    };
    let counts = || livekit.trunks().map(|list| list.as_array().map_or(0, Vec::len));
    let dialling = "plivo --outbound-address trunk.example.com --outbound-user me";
    setup("sip", None).assert_refused(&["addresses or the login"]);
    setup("sip --allow 0.0.0.0/0", None).assert_refused(&["/8"]);
    setup(dialling, None).assert_refused(&["EARWITNESS_SIP_OUTBOUND_PASSWORD"]);
    assert_eq!(counts(), [0, 0, 0]);

    assert_says(
        &setup("plivo", None),
        0,
        &["dispatch rule", "transport=tcp", "/livekit/webhook", "--outbound-address"],
    );
    let (first, second) = (setup(dialling, Some("hunter2")), setup(dialling, Some("hunter2")));
    assert_says(&first, 0, &["outbound trunk"]);
    assert!(first.stdout == second.stdout && !first.stdout.contains("hunter2") && counts() == [1, 1, 1]);

    assert_says(&setup("sip --allow 192.0.2.7,198.51.100.0/24", None), 0, &["At the carrier"]);
    assert!(counts() == [1, 1, 1] && livekit.trunks()[0].to_string().contains(r#"["192.0.2.7","198.51.100.0/24"]"#));
}
