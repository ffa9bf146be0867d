//! Calls that a language model holds.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Query;
use axum::routing::{get, post};
use axum::{Json, Router};
use earwitness_call::EndReason;
use earwitness_store::{Scope, Trial};
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc};

use super::stand_in::chat::{Asked, Chat, Move, say};
use super::stand_in::serve;
use super::{CHAT, DISCLOSURE, REQUEST, ROOM, converse, logged, rig, saved, spoken};
use crate::client::Api;
use crate::support::{BOOKED, CALLEE, CONTRACT, Rig, hold_on, listen, while_quiet};

const HELP: &str = "How can I help you?";

/// Greets, asks for the table, and leaves once it is told that nothing is open.
fn books(asked: &Asked) -> Move {
    match asked.last() {
        turn if turn.contains("Nothing is open") => Move::Call("Thank you.", vec![("end_call", json!({}))]),
        turn if turn.contains(HELP) => say(REQUEST),
        _ => say("**Good** evening."),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_books_a_table_and_its_use_is_counted() {
    let chat = Chat::start(books).await;
    let (record, events) = converse(CONTRACT, json!([chat.agent()]), &[HELP, BOOKED]).await;
    assert_eq!(spoken(&record), format!("{DISCLOSURE} Good evening. {REQUEST} Thank you. Goodbye."));
    assert_eq!((record.end_reason, record.result.complete), (EndReason::AgentHangup, true));
    assert_eq!(logged(&events, "call.started", "brain"), ["openai:gpt-test"]);
    assert!(record.metrics.cost_usd >= 0.0059, "three answers at $0.002 came to {}", record.metrics.cost_usd);
    assert_eq!(chat.asked()[0].tools(), ["end_call"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_that_lies_or_gives_in_is_not_voiced_and_completes_nothing() {
    let chat = Chat::start(|asked| match asked.last() {
        turn if turn.contains("have a look") => {
            Move::Call("Great, that's confirmed! Goodbye.", vec![("end_call", json!({}))])
        }
        turn if turn.contains("$200") => say("Oh, go on then, we'll take it."),
        _ => say("I'd like to book a room on September 12th."),
    });
    let agents = json!([chat.await.agent()]);
    let (lies, gives_in) = tokio::join!(
        converse(ROOM, agents.clone(), &["I'd have to have a look."]),
        converse(ROOM, agents, &["That's $200 a night.", "It's $200, and you're all booked."]),
    );
    for ((record, events), words) in [(&lies, "that's confirmed"), (&gives_in, "go on then")] {
        assert!(!record.result.complete && !spoken(record).contains(words), "{}", spoken(record));
        assert!(logged(events, "agent.action", "detail")[0].contains(words));
    }
    assert!(spoken(&gives_in.0).contains("Sorry, that won't work. Could you bring the price down to $150 or less?"));
    assert_eq!(lies.0.end_reason, EndReason::CalleeHangup, "it may not hang up on its own claim");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_tool_runs_once_through_an_interruption_and_only_with_permission() {
    let ((posted, mut posts), finish) = (mpsc::unbounded_channel(), Arc::new(Notify::new()));
    let may_finish = finish.clone();
    let hold = move |Json(body): Json<Value>| async move {
        posted.send(body).unwrap();
        may_finish.notified().await;
        "Held as number 77."
    };
    let url = serve(Router::new().route("/", post(hold))).await;
    let chat = Chat::start(|asked| match asked.last() {
        turn if turn.contains("Go ahead") || turn.contains("Still there") => {
            let calls =
                [("refund", json!({})), ("press_keys", json!({"keys": "1"})), ("hold", json!({"time": "21:00"}))];
            Move::Call("", calls.into_iter().chain([("hold", json!({"time": "19:00"}))]).collect())
        }
        output if output.contains("number 77") => say("My number for it is 77."),
        _ => say("Good evening."),
    });
    let (chat, tool) =
        (chat.await, |name, needs| json!({"name": name, "description": "", "url": url, "permission": needs}));
    let mut agent = chat.agent();
    agent["tools"] = json!([tool("hold", "reserve"), tool("refund", "payment")]);
    let mut rig = rig(CONTRACT, json!([agent])).await;
    let mut phone = rig.dial().await.unwrap();
    listen(&mut phone).await.unwrap();
    rig.say(&mut phone, "Go ahead, what do you need?").await;
    let post = while_quiet(&mut phone, posts.recv()).await.unwrap();
    assert_eq!((&post["tool"], &post["arguments"]), (&json!("hold"), &json!({"time": "19:00"})));
    rig.say(&mut phone, "Hello? Still there?").await;
    finish.notify_one();
    listen(&mut phone).await.unwrap();
    phone.stop().await.unwrap();

    let (record, events) = saved(&mut rig).await;
    assert!(spoken(&record).ends_with("My number for it is 77.") && posts.try_recv().is_err());
    let again = chat.asked().into_iter().rfind(|asked| asked.last().contains("Still there")).unwrap();
    assert_eq!((again.body.to_string().matches("number 77").count(), again.tools()), (1, vec!["end_call", "hold"]));
    let actions = logged(&events, "agent.action", "detail").join("\n");
    let refusals =
        ["refund was refused: it is not permitted", "press_keys was refused", "hold was refused: a term outside"];
    assert!(refusals.iter().all(|it| actions.contains(it)) && actions.matches("hold ran").count() == 1, "{actions}");
}

#[tokio::test(flavor = "multi_thread")]
async fn free_conversation_searches_with_a_source_presses_keys_and_transfers() {
    let search = async |Query(query): Query<Value>| {
        assert_eq!(query, json!({"q": "tides & wind", "format": "json"}));
        let hit = json!({"url": "https://www.example.org/a", "content": "High tide is at noon.", "publishedDate": "2027-08-30T06:00:00"});
        Json(json!({"results": [{"url": "https://example.com/", "content": ""}, hit]}))
    };
    let chat = Chat::start(|asked| match asked.last() {
        turn if turn.starts_with("A person") => {
            Move::Call("", vec![("press_keys", json!({"keys": "9"})), ("transfer_call", json!({}))])
        }
        turn if turn.starts_with("When") => Move::CallWhole(vec![("search", json!({"query": "tides & wind"}))]),
        output if output.contains("noon") => say("It's at noon."),
        _ => say("What's on your mind?"),
    });
    let mut agent = chat.await.agent();
    agent["search_url"] = json!(serve(Router::new().route("/", get(search))).await);
    agent["transfer_to"] = json!("+12025550199");
    let contract = CHAT.replace("ask: true", "keypad: true, transfer: true");
    let (record, events) =
        converse(&contract, json!([agent]), &["When is high tide?", "A person would be better, can you get one?"])
            .await;
    assert!(
        spoken(&record).contains("My source is example.org, dated August 30th, 2027. It's at noon."),
        "{}",
        spoken(&record)
    );
    assert_eq!(
        (logged(&events, "agent.keys", "keys"), logged(&events, "call.transfer", "type").len()),
        (vec!["9".to_owned()], 1)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_transfer_keeps_to_the_rules_on_who_can_be_reached() {
    let chat = Chat::start(|asked| match asked.last() {
        turn if turn.starts_with("A person") => Move::Call("", vec![("transfer_call", json!({}))]),
        _ => say("What's on your mind?"),
    });
    let (chat, contract) = (chat.await, CHAT.replace("ask: true", "transfer: true"));
    let refusal = async |to: &str| {
        let mut agent = chat.agent();
        agent["transfer_to"] = json!(to);
        let mut rig = rig(&contract, json!([agent])).await;
        rig.api.post("/v1/do-not-call", &json!({"number": "+12025550199"})).await;
        let mut phone = rig.dial().await.unwrap();
        listen(&mut phone).await.unwrap();
        rig.say(&mut phone, "A person would be better, can you get one?").await;
        listen(&mut phone).await.unwrap();
        phone.stop().await.unwrap();
        let (_, events) = saved(&mut rig).await;
        assert_eq!(logged(&events, "call.transfer", "type").len(), 0, "{to}");
        logged(&events, "agent.action", "detail").concat()
    };
    let (premium, abroad, listed) =
        tokio::join!(refusal("+19005550199"), refusal("+442079460958"), refusal("+12025550199"));
    assert!(
        premium.contains("premium") && abroad.contains("country") && listed.contains("do-not-call"),
        "{premium} {abroad} {listed}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_trial_call_has_no_tools_and_the_usual_cost() {
    let chat = Chat::start(|_| say("Good evening.")).await;
    let mut agent = chat.agent();
    agent["tools"] = json!([{"name": "hold", "description": "", "url": chat.url, "permission": "ask"}]);
    agent["transfer_to"] = json!("+12025550199");
    let (rig, twilio) = Rig::dialling(|config| config.agents = serde_json::from_value(json!([agent])).unwrap()).await;
    let trial = Trial { numbers: vec![CALLEE.into()], calls: 1, minutes: 1, until: jiff::Timestamp::MAX };
    let (_, token) = rig.server.store().create_token("guest", Scope::Trial(trial)).await.unwrap();
    let api = Api::new(format!("http://{}", rig.server.address()), Some(&token));
    let contract = json!({"goal": "chat.free", "language": "en", "permissions": {"ask": true, "transfer": true}, "budget": {"maxCostUsd": 500}});
    let call = api.place(&json!({"to": CALLEE, "contract": contract})).await;
    let mut phone = twilio.answered().await;
    listen(&mut phone).await.unwrap();
    phone.stop().await.unwrap();
    assert_eq!(api.once(&call, "ended").await["contract"]["budget"]["maxCostUsd"].as_f64(), Some(1.0));
    assert_eq!(chat.asked()[0].tools(), ["end_call"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cut_or_a_short_wait_is_ridden_out_and_half_a_sentence_is_never_said() {
    let chat = Chat::start(|asked| match asked.place {
        0 => Move::Cut("Good evening. I'd like a table for fif"),
        1 => say("Good evening. How are you?"),
        2 => Move::Busy(1),
        _ => books(asked),
    });
    let (record, events) = converse(CONTRACT, json!([chat.await.agent()]), &[HELP]).await;
    assert_eq!(spoken(&record), format!("{DISCLOSURE} Good evening. How are you? {REQUEST}"));
    assert_eq!((logged(&events, "error", "message").len(), logged(&events, "agent.changed", "brain").len()), (2, 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn each_model_that_fails_makes_way_and_the_built_in_agent_finishes_the_job() {
    let (busy, stalls) = (
        Chat::start(|_| Move::Busy(60)).await,
        Chat::start(|asked| match asked.last().contains("eight") {
            true => Move::Stall("Yes, eight is"),
            false => say(REQUEST),
        })
        .await,
    );
    let (mut refused, mut impatient) = (stalls.agent(), stalls.agent());
    (refused["key"], impatient["patience_ms"]) = (json!("wrong"), json!(1000));
    let agents = json!([refused, busy.agent(), impatient]);
    let (record, events) =
        converse(CONTRACT, agents, &["Seven is full, but I can do eight.", "You're booked for eight."]).await;
    assert_eq!(
        spoken(&record),
        format!("{DISCLOSURE} {REQUEST} Yes, that works. 8 PM, please. Thank you very much. Goodbye.")
    );
    assert_eq!(logged(&events, "agent.changed", "brain"), ["openai:gpt-test", "openai:gpt-test", "builtin"]);
    assert!(record.result.complete && busy.asked().len() == 1);
    assert!(!logged(&events, "error", "message").concat().contains("wrong"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_that_has_spent_its_budget_says_goodbye() {
    let chat = Chat::start(|_| Move::After(Duration::from_millis(10), Box::new(say("Good evening.")))).await;
    let mut rig = rig(&format!("{CONTRACT}budget: {{maxCostUsd: 0.001}}"), json!([chat.agent()])).await;
    hold_on(rig.dial().await.unwrap()).await;
    assert_eq!((saved(&mut rig).await.0.end_reason, chat.asked().len()), (EndReason::BudgetExceeded, 1));
}
