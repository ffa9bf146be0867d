//! Agents that answer in their own time, bring their own audio, or fail.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use earwitness_call::{
    Agent, BuiltIn, Call, Cue, Dialogue, EndReason, EventKind, Heard, Input, News, OwnAudio, Part, ReplyId, Speech,
    Then,
};
use earwitness_media_core::{Audio, SampleRate};

use crate::phone::{BOOKING, Phone, REQUEST, TODAY};

const LISTEN: Part = Part::End(Then::Listen(Duration::from_secs(7)));
const OWN_REQUEST: &str = "Could I book a table for two on September 12th at 7 PM?";

#[derive(Debug, PartialEq)]
enum Told {
    Reply(ReplyId),
    Commit(ReplyId),
    Cancel(ReplyId),
    Heard(Heard),
}

/// Has nothing to say at once, as a model across the network would not.
struct Remote(Sender<Told>);

impl Agent for Remote {
    fn name(&self) -> &str {
        "remote"
    }

    fn reply(&mut self, id: ReplyId, _: Cue, _: &Dialogue) -> Vec<Part> {
        self.0.send(Told::Reply(id)).unwrap();
        Vec::new()
    }

    fn commit(&mut self, id: ReplyId) {
        self.0.send(Told::Commit(id)).unwrap();
    }

    fn cancel(&mut self, id: ReplyId) {
        self.0.send(Told::Cancel(id)).unwrap();
    }

    fn heard(&mut self, _: ReplyId, heard: Heard) {
        self.0.send(Told::Heard(heard)).unwrap();
    }
}

/// A call whose last resort is the built-in agent, if that can do the job.
fn prompted_on(contract: &str, line: &str) -> (Phone, Receiver<Told>, ReplyId) {
    let (sender, told) = channel();
    let mut phone = Phone::with_call(contract, false, |setup| {
        let last = BuiltIn::new(setup.contract.clone(), TODAY).map(|it| Box::new(it.standing_in()) as Box<dyn Agent>);
        Call::new(setup, Box::new(Remote(sender))).with_fallbacks(last.ok().into_iter())
    });
    let id = prompt(&mut phone, &told, line);
    (phone, told, id)
}

fn prompted(line: &str) -> (Phone, Receiver<Told>, ReplyId) {
    prompted_on(BOOKING, line)
}

fn prompt(phone: &mut Phone, told: &Receiver<Told>, line: &str) -> ReplyId {
    phone.say(line);
    phone.wait(100);
    loop {
        match told.try_recv() {
            Ok(Told::Reply(id)) => return id,
            Ok(_) => {}
            Err(_) => phone.wait(10),
        }
    }
}

fn sentence(id: ReplyId, text: &str) -> Input {
    Input::Reply(id, Part::Say(text.to_owned().into()))
}

fn answer(phone: &mut Phone, id: ReplyId, text: &str) -> String {
    phone.input(sentence(id, text));
    phone.input(Input::Reply(id, LISTEN));
    phone.listen()
}

fn fail(phone: &mut Phone) {
    phone.input(Input::Agent(News::Failed("it is gone".into())));
}

#[test]
fn sentences_play_as_they_arrive() {
    let (mut phone, _told, id) = prompted("How can I help you?");
    phone.input(sentence(id, "Good evening."));
    assert!(phone.prepared.contains(&"Good evening.".to_owned()), "it is rendered before the turn is over");
    assert_eq!(phone.listen(), "Good evening.");
    let audio = Some(OwnAudio::Whole(Audio::silence(SampleRate::HZ_24000, Duration::from_secs(1))));
    phone.input(Input::Reply(id, Part::Say(Speech { text: "A table, please.".into(), audio })));
    phone.input(Input::Reply(id, Part::End(Then::HangUp)));
    assert_eq!(phone.record().transcript[1].text, "Good evening. A table, please.");
}

#[test]
fn a_yes_to_half_a_new_question_is_no_yes_to_the_one_before() {
    let booked = "So is that table booked for us now?";
    for (cut, is_done) in [
        ("Or could we perhaps come along on some other day?", false),
        ("I'd like a high chair as well, if you have one there.", false),
        ("Thank you very much, thank you, thank you very much.", true),
        (booked, true),
    ] {
        let (mut phone, told, id) = prompted("How can I help you?");
        answer(&mut phone, id, OWN_REQUEST);
        let id = prompt(&mut phone, &told, "Who did you say is calling?");
        answer(&mut phone, id, booked);
        let id = prompt(&mut phone, &told, "Could you speak up?");
        phone.input(sentence(id, cut));
        phone.input(Input::Reply(id, LISTEN));
        phone.wait(1200);
        prompt(&mut phone, &told, "Yes, that's right, we can.");
        let record = phone.hang_up();
        assert_eq!(record.result.complete, is_done, "{cut}: {:#?}", record.transcript);
    }
}

#[test]
fn a_reply_is_cancelled_and_never_committed_when_the_turn_goes_on() {
    let (mut phone, told, id) = prompted("Good evening.");
    phone.input(sentence(id, "Too soon."));
    phone.say("How can I help you?");
    assert_eq!(told.try_recv(), Ok(Told::Cancel(id)));
    phone.input(sentence(id, "Too late."));
    assert_eq!(phone.listen(), "");
    assert!(matches!(told.try_iter().collect::<Vec<_>>()[..], [Told::Reply(a), Told::Commit(b)] if a == b && a != id));
}

#[test]
fn an_agent_that_claims_success_proves_nothing() {
    let (mut phone, _told, id) = prompted("How can I help you?");
    phone.input(sentence(id, "Great, the table for 2 people on September 12th at 7 PM is booked and confirmed."));
    phone.input(Input::Reply(id, Part::End(Then::HangUp)));
    assert!(!phone.record().result.complete);
}

#[test]
fn an_interrupted_agent_learns_what_was_heard_and_its_keys_are_not_pressed() {
    let (mut phone, told, id) = prompted("How can I help you?");
    for part in
        [Part::Say("Hello.".to_owned().into()), Part::Say(REQUEST.to_owned().into()), Part::Keys("1".into()), LISTEN]
    {
        phone.input(Input::Reply(id, part));
    }
    phone.wait(1500);
    phone.say("Sorry, who is this?");
    phone.wait(200);
    let heard =
        told.try_iter().find_map(|told| if let Told::Heard(heard) = told { Some(heard) } else { None }).unwrap();
    assert_eq!((heard.sentences, heard.is_whole, phone.pressed.as_str()), (vec!["Hello.".to_owned()], false, ""));
    assert!(REQUEST.starts_with(&heard.cut_off.unwrap()));
    assert_eq!(heard.played, Duration::from_millis(phone.flushes[0] - phone.starts[0]));
}

#[test]
fn keys_and_a_transfer_follow_the_words() {
    let (mut phone, _told, id) = prompted("How can I help you?");
    phone.input(Input::Reply(id, Part::Keys("12#".into())));
    phone.input(Input::Reply(id, Part::Transfer("+12025550199".into())));
    assert!(answer(&mut phone, id, "One moment.").starts_with("One moment. Please hold"));
    assert_eq!((phone.pressed.as_str(), &phone.transfers[..]), ("12#", &["+12025550199".to_owned()][..]));
}

#[test]
fn an_agent_can_speak_unasked_and_take_its_words_back() {
    let (mut phone, told, id) = prompted("How can I help you?");
    answer(&mut phone, id, "Let me look.");
    told.try_iter().count();
    phone.input(Input::Agent(News::HasMore));
    let Ok(Told::Reply(id)) = told.try_recv() else { panic!("a free floor is given at once") };
    phone.input(sentence(id, REQUEST));
    phone.wait(500);
    phone.input(Input::Agent(News::Withdraws(id)));
    assert_eq!(phone.listen(), "");
    assert!(matches!(told.try_iter().last(), Some(Told::Heard(Heard { is_whole: false, .. }))));
}

#[test]
fn the_built_in_agent_answers_the_turn_that_another_failed_on() {
    for (fails_after_ms, stalls) in [(0, false), (1000, false), (15_000, true)] {
        let (mut phone, told, id) = prompted("How can I help you?");
        answer(&mut phone, id, OWN_REQUEST);
        prompt(&mut phone, &told, "Seven is full, but I can do eight.");
        phone.wait(fails_after_ms);
        if !stalls {
            fail(&mut phone);
        }
        let reply = phone.listen();
        assert!(reply.ends_with("Yes, that works. 8 PM, please."), "{reply}");
        phone.turn("You're booked for eight.");
        assert!(phone.record().result.complete);
        let took_over = |kind: &EventKind| matches!(kind, EventKind::AgentChanged { brain } if brain == "builtin");
        assert!(phone.events.iter().any(|event| took_over(&event.kind)));
    }
}

#[test]
fn the_built_in_agent_makes_a_request_only_if_the_other_did_not() {
    let (mut phone, _told, _) = prompted("How can I help you?");
    fail(&mut phone);
    assert!(phone.listen().ends_with(REQUEST));

    let (mut phone, told, id) = prompted("How can I help you?");
    answer(&mut phone, id, OWN_REQUEST);
    prompt(&mut phone, &told, "Certainly, you're booked.");
    fail(&mut phone);
    assert!(!phone.listen().contains("book"));
    assert!(phone.record().result.complete);
}

#[test]
fn with_no_agent_left_the_call_says_so_and_ends() {
    let (mut phone, _told, _) = prompted_on("{goal: chat.free, language: en}", "Hello, how are you?");
    fail(&mut phone);
    assert!(phone.listen().contains("technical problem"));
    assert_eq!(phone.record().end_reason, EndReason::Error);
}
