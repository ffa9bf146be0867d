//! The client for language models, against all that a server may do to it.

use std::time::Duration;

use earwitness_engines::chat::{ChatModel, Message, Piece};
use earwitness_engines::cloud::VendorError;
use earwitness_engines::{Endpoint, Meter, Price, Reading, Tool, ToolCall};
use serde_json::{Map, json};

use super::stand_in::KEY;
use super::stand_in::chat::{Chat, Move, say};

fn model(chat: &Chat, key: &str) -> ChatModel {
    let price = Price::tokens(1.0, 2.0);
    let endpoint = Endpoint {
        label: "test".into(),
        model: "gpt-test".into(),
        url: chat.url.parse().unwrap(),
        key: Some(key.into()),
        price,
    };
    ChatModel::new(endpoint, Map::from_iter([("temperature".into(), json!(0.2))]))
}

fn hello() -> Vec<Message> {
    vec![Message::System("Be brief.".into()), Message::User("Hello?".into())]
}

/// The words of an answer, and how it ended.
async fn read(
    model: &ChatModel,
    messages: &[Message],
    meter: &Meter,
) -> (String, Result<(Vec<ToolCall>, bool), VendorError>) {
    let tools = [Tool { name: "look".into(), description: "Looks.".into(), parameters: json!({"type": "object"}) }];
    let mut words = String::new();
    let reading = async {
        let mut answer = model.ask(messages, &tools, meter).await?;
        loop {
            match answer.next().await? {
                Piece::Text(text) => words += &text,
                Piece::End { calls, is_whole } => {
                    answer.finish().await;
                    return Ok((calls, is_whole));
                }
            }
        }
    };
    let ending = reading.await;
    (words, ending)
}

async fn answer_to(answer: Move) -> (String, Result<(Vec<ToolCall>, bool), VendorError>) {
    read(&model(&Chat::start(move |_| answer.clone()).await, KEY), &hello(), &Meter::unlimited()).await
}

#[tokio::test]
async fn words_come_whole_and_without_reasoning_and_are_billed_as_counted() {
    let text = "That's $3.50. 合計は12,800円です。".repeat(8);
    let (answer, (meter, mut readings)) = (say(&text), Meter::new(1.0));
    let chat = Chat::start(move |_| answer.clone()).await;
    assert_eq!(read(&model(&chat, KEY), &hello(), &meter).await, (text, Ok((Vec::new(), true))));
    let used = |unit, amount, usd| Reading::Used { engine: "test".into(), unit, amount, usd };
    assert_eq!(readings.next().await, [used("inputTokens", 1000.0, 0.001), used("outputTokens", 500.0, 0.001)]);
    assert_eq!(chat.asked()[0].body["temperature"], 0.2);
}

#[tokio::test]
async fn tool_calls_are_joined_however_they_are_sent_and_can_be_answered() {
    let wanted = vec![("look", json!({"day": "月曜"})), ("look", json!({"day": "Friday"}))];
    for answer in [Move::Call("One moment.", wanted.clone()), Move::CallWhole(wanted.clone())] {
        let is_signed = matches!(answer, Move::CallWhole(_));
        let chat = Chat::start(move |asked| if asked.place == 0 { answer.clone() } else { say("Done.") }).await;
        let (model, meter, mut messages) = (model(&chat, KEY), Meter::unlimited(), hello());
        let (words, ending) = read(&model, &messages, &meter).await;
        let calls = ending.unwrap().0;
        let given: Vec<_> =
            calls.iter().map(|call| (call.name.as_str(), serde_json::from_str(&call.arguments).unwrap())).collect();
        assert_eq!(given, wanted);
        messages.push(Message::Assistant(words, calls.clone()));
        messages.extend(calls.into_iter().map(|call| Message::Tool(call.id, "free".into())));
        assert_eq!(read(&model, &messages, &meter).await.0, "Done.");
        assert_eq!(chat.asked()[1].body["messages"][2]["tool_calls"][0]["extra_content"].is_object(), is_signed);
    }
}

#[tokio::test]
async fn an_answer_that_stops_in_mid_word_never_passes_for_whole() {
    assert!(
        matches!(answer_to(Move::Cut("That is fif")).await, (words, Err(VendorError::Unreachable(_))) if words == "That is fif")
    );
    assert_eq!(answer_to(Move::RunOut("That is fif")).await.1, Ok((Vec::new(), false)));
}

#[tokio::test]
async fn refusals_are_told_apart_and_cost_nothing() {
    assert_eq!(answer_to(Move::Busy(7)).await.1, Err(VendorError::Busy { retry_after: Some(Duration::from_secs(7)) }));
    let (chat, meter) = (Chat::start(|_| say("Hi.")).await, Meter::new(1e-9).0);
    assert_eq!(read(&model(&chat, "wrong"), &hello(), &meter).await.1, Err(VendorError::Refused(401)));
    let unanswerable = [Message::Tool("call_1".into(), "free".into())];
    assert_eq!(read(&model(&chat, KEY), &unanswerable, &meter).await.1, Err(VendorError::Rejected(400)));
    assert!(meter.can_spend());
}

#[tokio::test]
async fn an_answer_that_is_cancelled_is_still_billed() {
    let (chat, meter) = (Chat::start(|_| Move::Stall("Well")).await, Meter::new(1e-9).0);
    let model = model(&chat, KEY);
    let mut answer = model.ask(&hello(), &[], &meter).await.unwrap();
    assert_eq!(answer.next().await, Ok(Piece::Text("Wel".into())));
    drop(answer);
    assert!(!meter.can_spend());
}
