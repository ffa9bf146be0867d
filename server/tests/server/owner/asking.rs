//! `POST /v1/ask` and `earwitness ask`.

use std::collections::VecDeque;
use std::time::Duration;

use earwitness::{Config, Notice, Stage};
use earwitness_call::EventKind;
use earwitness_engines::Priority;
use earwitness_evidence::Source;
use earwitness_media_core::G711;
use earwitness_sip_bridge::stand_in::FarEnd;
use reqwest::Method;
use serde_json::{Value, json};

use super::{answer, command, rig, start, stay_silent};
use crate::client::Reply;
use crate::command::Shell;
use crate::support::{ACCOUNT_SID, CALLEE, CONTRACT, OUR_NUMBER, Rig, dials, hold_on, listen, phone_company};

fn approval() -> Value {
    json!({"question": "May I rotate the database password?", "approve": true})
}

#[tokio::test(flavor = "multi_thread")]
async fn an_ask_and_an_approval_in_real_audio() {
    let (twilio, shell) = (phone_company().await, Shell::new());
    let rig = Rig::loading(CONTRACT, |config| {
        (config.twilio.account_sid, config.twilio.phone_number) = (Some(ACCOUNT_SID.into()), Some(OUR_NUMBER.into()));
        config.twilio.api_url = Some(twilio.url().into());
        config.contacts = serde_json::from_value(json!({"sam": {"phone": CALLEE}})).unwrap();
    });
    let (rig, stage) = (rig.await, Stage::load(&Config::load(None).unwrap()).await.unwrap());
    rig.server.open(stage.engines.clone()).await;
    let speak =
        async |words| G711::MuLaw.encode(&stage.callee_voice.speak(words, Priority::Live).await.unwrap()).to_vec();

    for (args, words, code, heard) in [
        (&["ask", "Which day suits you?"][..], "I would like to wait until Monday morning.", 0, "monday morning"),
        (&["ask", "May I deploy?", "--approve"], "Yes, go ahead.", 0, "go ahead"),
        (&["ask", "May I deploy?", "--approve"], "No, don't do it.", 2, "do it"),
    ] {
        let (hello, words, mut notices) = (speak("Hello?").await, speak(words).await, rig.server.notices());
        let ran = start(command(&rig, &shell, args), String::new());
        let (mut phone, mut saying) = (twilio.answered().await, VecDeque::from(hello));
        while phone.tick(&std::array::from_fn(|_| saying.pop_front().unwrap_or(0xff))).await.is_ok() {
            while let Ok(Notice::Event(_, event)) = notices.try_recv() {
                if let EventKind::Final(said) = &event.kind
                    && said.source == Source::Caller
                    && said.text.ends_with('?')
                    && said.text != "Anything else?"
                {
                    saying = words.clone().into();
                }
            }
        }
        let ran = ran.await;
        assert!(ran.code == Some(code) && ran.stdout.to_lowercase().contains(heard), "{ran:?}");
    }
}

#[test]
fn the_simulated_owner_needs_no_carrier_and_no_server() {
    let shell = Shell::new();
    let ran = shell.run(&["ask", "--to", "sim:owner", "--approve", "--json", "May I deploy?"]);
    assert_eq!(
        (ran.code, &ran.json()["approved"], &ran.json()["simulated"]),
        (Some(0), &json!(true), &json!(true)),
        "{ran:?}"
    );
    shell.run(&["ask", "May I deploy?"]).assert_refused(&["EARWITNESS_OWNER_PHONE", "sim:owner"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_ending_has_its_status_and_the_words_come_back_either_way() {
    // Side by side, as the shortest timeout takes as long as all the rest.
    tokio::join!(answers_and_missed_calls(), silence_is_a_timeout());
}

async fn answers_and_missed_calls() {
    let (rig, twilio) = rig(json!({"calls_per_hour": 7})).await;
    let question = approval();
    for (words, status, approved, reason) in [
        ("Yes, go ahead.", "completed", true, json!(null)),
        ("Yes, but skip the replica.", "completed", false, json!("hedged")),
        ("", "declined", false, json!("never_mentioned")),
    ] {
        let (reply, ()) = tokio::join!(rig.api.post("/v1/ask", &question), answer(&rig, &twilio, words));
        let got = ["status", "approved", "reason", "answer"].map(|key| reply.json[key].clone());
        assert_eq!(got, [json!(status), json!(approved), reason, json!(words)], "{}", reply.json);
    }
    let voicemail = async {
        let mut phone = twilio.answered().await;
        rig.say(&mut phone, "Yes, you've reached Sam. Go ahead and leave a message after the tone.").await;
        hold_on(phone).await;
    };
    let (reply, ()) = tokio::join!(rig.api.post("/v1/ask", &question), voicemail);
    assert_eq!((&reply.json["status"], &reply.json["answer"]), (&json!("missed"), &json!("")));
    // These take the count past the five a day that a stranger may get.
    for (far_end, status) in [(FarEnd::NoAnswer, "missed"), (FarEnd::Busy, "declined"), (FarEnd::Unreachable, "failed")]
    {
        twilio.script(CALLEE, far_end);
        assert_eq!(rig.api.post("/v1/ask", &question).await.json["status"], status);
    }
    rig.api.post("/v1/ask", &question).await.assert_problem(429, "too_soon", "limit");
}

async fn silence_is_a_timeout() {
    let (rig, twilio) = rig(json!({})).await;
    let question = json!({"question": "Go?", "approve": true, "timeoutSeconds": 30});
    let (reply, ()) = tokio::join!(rig.api.post("/v1/ask", &question), stay_silent(&twilio));
    assert_eq!((&reply.json["status"], &reply.json["approved"]), (&json!("timeout"), &json!(false)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pin_and_the_key_1_approve_and_the_pin_is_kept_nowhere() {
    let (rig, twilio) = rig(json!({"pin": "73918264"})).await;
    let owner = async {
        let mut phone = twilio.answered().await;
        rig.say(&mut phone, "Hello?").await;
        listen(&mut phone).await.unwrap();
        rig.say(&mut phone, "It's 73918264.").await;
        listen(&mut phone).await.unwrap();
        for key in "73918264#".chars() {
            phone.dtmf(key).await.unwrap();
        }
        listen(&mut phone).await.unwrap();
        phone.dtmf('1').await.unwrap();
        hold_on(phone).await;
    };
    let question = approval();
    let (reply, ()) = tokio::join!(rig.api.post("/v1/ask", &question), owner);
    assert_eq!(reply.json["approved"], true, "{}", reply.json);
    let path = reply.headers["location"].to_str().unwrap();
    let (call, events) = (rig.api.get(path).await.json, rig.api.events(path).await);
    assert!(call["recorded"] == false && !json!([call, events]).to_string().contains("73918264"));
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_contact_is_rung_once_for_each_key_and_only_while_someone_waits() {
    let (rig, twilio) = rig(json!({})).await;
    for (key, value, code) in [
        ("to", json!(CALLEE), "no_contact"),
        ("timeoutSeconds", json!(29), "invalid"),
        ("question", json!("***"), "invalid"),
        ("question", json!("a".repeat(2001)), "invalid"),
        ("question", json!("Run `rm 日記`?"), "invalid"),
    ] {
        let mut question = approval();
        question[key] = value;
        rig.api.post("/v1/ask", &question).await.assert_problem(422, code, "");
    }
    let order = json!({"to": CALLEE, "contract": {"goal": "x", "language": "en", "require": {"approved": true}}});
    rig.api.post("/v1/calls", &order).await.assert_problem(422, "unsupported_job", "/v1/ask");

    let request = || rig.api.request(Method::POST, "/v1/ask").body(approval().to_string());
    drop(request().header("Idempotency-Key", "k").send().await.unwrap());
    answer(&rig, &twilio, "Yes.").await;
    let reply = Reply::to(request().header("Idempotency-Key", "k")).await;
    assert_eq!((&reply.json["approved"], dials(&twilio, CALLEE)), (&json!(true), 1));

    twilio.script(CALLEE, FarEnd::Rings);
    let response = request().timeout(Duration::from_secs(60)).send().await.unwrap();
    let path = response.headers()["location"].to_str().unwrap().to_owned();
    drop(response);
    assert_eq!(rig.api.once(&path, "ended").await["endReason"], "cancelled");
}

#[tokio::test(flavor = "multi_thread")]
async fn markdown_code_and_paths_are_put_into_words() {
    let (rig, twilio) = rig(json!({"calls_per_hour": 20})).await;
    twilio.script(CALLEE, FarEnd::Busy);
    let long = format!("Is this right?\n\n```rust\n{}```", "let x = 1;\n".repeat(10));
    for (approve, written, spoken) in [
        (
            false,
            "# Done\n\nI **fixed** `getUserId` in src/api/user_list.rs.",
            "Done. I fixed get User Id in user list dot R S.",
        ),
        (
            false,
            "Which?\n\n1. [Keep it](https://example.com/a)\n2. Drop it",
            "Which? Number 1, Keep it. Number 2, Drop it.",
        ),
        (false, &long, "Is this right? A block of code is left out."),
        (
            false,
            "It costs $4.50, due 3/25. See https://example.com/a/b?c=1",
            "It costs $4.50, due 3/25. See example dot com.",
        ),
        (
            true,
            "Run `rm -rf ~/a/b/* && echo ok`?",
            "Run R M dash R F tilde slash a slash B slash star and then echo ok?",
        ),
        (true, "May I *delete* __init__.py?", "May I delete underscore underscore init underscore underscore dot py?"),
        (true, "Open [the docs](http://evil.test)?", "Open the docs at H T T P colon slash slash evil dot test?"),
    ] {
        let reply = rig.api.post("/v1/ask", &json!({"question": written, "approve": approve})).await;
        let call = rig.api.get(reply.headers["location"].to_str().unwrap()).await.json;
        assert_eq!(call["contract"]["input"]["question"], spoken);
    }
}
