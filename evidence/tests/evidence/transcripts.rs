//! Transcript formats.

use earwitness_evidence::Source::{self, Callee, Caller};
use earwitness_evidence::transcript::{Options, TranscriptError, parse};
use earwitness_evidence::{AudioSpan, Contract};
use jiff::civil::date;

fn options(callees: &[&str]) -> Options {
    Options { callees: callees.iter().map(|label| label.to_string()).collect(), ..Options::new(date(2027, 3, 10)) }
}

#[track_caller]
fn check(text: &str, callees: &[&str], expected: &[(Source, &str)]) {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for text in [text, &windows] {
        let document = parse(text, &options(callees)).unwrap();
        let turns: Vec<_> = document.utterances.iter().map(|turn| (turn.source, turn.text.as_str())).collect();
        assert_eq!(turns, expected);
    }
}

fn error(text: &str, callees: &[&str]) -> TranscriptError {
    parse(text, &options(callees)).unwrap_err()
}

#[test]
fn with_no_contract_the_questions_are_in_the_transcripts_language() {
    for (text, words) in
        [("Agent: A table, please.\nShop: Hmm.", "confirm"), ("Agent: 予約をお願いします。\nShop: ええと。", "予約")]
    {
        let verdict = earwitness_evidence::verify(&parse(text, &options(&["Shop"])).unwrap());
        assert!(verdict.open["confirmed"].question.contains(words), "{:?}", verdict.open);
    }
}

#[test]
fn a_log_keeps_continuation_lines_and_drops_titles() {
    check(
        "Call with the Olive Tree\nDate: 10 March\n\nAgent: Is 7:30 free?\n\nRESTAURANT:\nLet me see.\n7:30 works\n\
         Confirmation number: 4471\n-----\n[call ended]\n",
        &[],
        &[(Caller, "Is 7:30 free?"), (Callee, "Let me see. 7:30 works Confirmation number: 4471")],
    );
}

#[test]
fn timestamps_and_markup_are_no_part_of_a_label() {
    for start in [
        "[00:01:12] Staff:",
        "00:12 Staff:",
        "(7:02 PM) Staff:",
        "2027-03-10 19:02:11 - Staff:",
        "2027-03-10T19:02:11Z Staff:",
        "Staff (0:12):",
        "- **Staff:**",
    ] {
        check(&format!("AI: Hello\n{start} We have 8:15."), &[], &[(Caller, "Hello"), (Callee, "We have 8:15.")]);
    }
}

#[test]
fn japanese_logs_use_full_width_colons() {
    check(
        "ＡＩ：予約をお願いします\nお店：１９：３０で承り\nました\n１９：３０にお待ちしております",
        &[],
        &[(Caller, "予約をお願いします"), (Callee, "１９：３０で承りました１９：３０にお待ちしております")],
    );
}

#[test]
fn an_unclear_callee_is_an_error_that_lists_the_speakers() {
    for [one, other] in [["Speaker 1", "Speaker 2"], ["Agent", "Noor"], ["Staff", "Customer"], ["AI", "Me"]] {
        let log = format!("{one}: Hello\n{other}: Hi");
        assert_eq!(error(&log, &[]), TranscriptError::UnclearCallee { speakers: vec![one.into(), other.into()] });
        check(&log, &[&one.to_lowercase()], &[(Callee, "Hello"), (Caller, "Hi")]);
    }
    check("AI: Hello\nOlive Tree: Hi", &[], &[(Caller, "Hello"), (Callee, "Hi")]);
    assert!(matches!(error("A: Hello\nB: Hi", &["C"]), TranscriptError::UnknownCallee { label, .. } if label == "C"));
    assert_eq!(error("They said it was booked.", &[]), TranscriptError::NoSpeakers);
}

#[test]
fn a_third_speaker_is_not_taken_for_the_caller() {
    let log = "AI: Eight?\nNoor: Booked.\nManager: No, we're full.";
    assert!(matches!(error(log, &["Noor"]), TranscriptError::UnclearCallee { .. }));
    check(log, &["Noor", "Manager"], &[(Caller, "Eight?"), (Callee, "Booked."), (Callee, "No, we're full.")]);
}

#[test]
fn captions_join_a_sentence_that_is_cut_across_cues() {
    let vtt = "WEBVTT - a call\n\nNOTE made by\na tool --> here\n\n1\n00:01.000 --> 00:02.500 align:start\n\
               <v Caller>A table at <b>eight</b>?</v>\n\n00:03.000 --> 00:04.000\n<v.loud Fish &amp; Co>It's yours\n\n\
               00:00:04.200 --> 00:00:06.000\nif the chef\nagrees.\n";
    check(vtt, &[], &[(Caller, "A table at eight?"), (Callee, "It's yours if the chef agrees.")]);
    let last = parse(vtt, &options(&["Fish & Co"])).unwrap().utterances.pop().unwrap();
    assert_eq!((last.t, last.audio), (3000.0, Some(AudioSpan { start_ms: 3000.0, end_ms: 6000.0 })));
}

#[test]
fn captions_may_use_labels_or_share_a_cue() {
    let expected = [(Caller, "Eight?"), (Callee, "Yes.")];
    check("1\n00:00:01,000 --> 00:00:02,000\nBot: Eight?\nHotel: Yes.\n", &[], &expected);
    check("WEBVTT\n\n00:01.000 --> 00:02.000\n<v Bot>Eight?</v> <v Hotel>Yes.</v>\n", &[], &expected);
    assert!(
        error("WEBVTT\n\n00:01.000 --> 00:02.000\nEight?", &[]).to_string().starts_with("line 4: this cue names no")
    );
    assert!(error("WEBVTT\n\n00:03.000 --> soon\nBot: Hi", &[]).to_string().starts_with("line 3: expected a cue's"));
}

#[test]
fn json_is_a_document_or_a_list_of_utterances() {
    let list = r#"[{"id": "a", "source": "callee", "text": "Booked.", "t": 0}]"#;
    check(list, &[], &[(Callee, "Booked.")]);
    assert!(parse(list, &options(&[])).unwrap().contract.required().eq(["confirmed"]));

    let partial = format!(r#"{{"referenceDate": "2026-05-01", "utterances": {list}}}"#);
    assert!(error(&partial, &[]).to_string().contains("missing field `contract`"));
    let contract = Contract::parse("{goal: g, require: {time: true}}").unwrap();
    let document = parse(&partial, &Options { contract: Some(contract.clone()), ..options(&[]) }).unwrap();
    assert_eq!((document.contract, document.reference_date), (contract, date(2026, 5, 1)));
}

#[test]
fn each_limit_is_named() {
    let speakers: String = (0..40).map(|n| format!("Guest {n}: hello\n")).collect();
    for (text, limit) in [
        (format!("Staff: {}", "la ".repeat(12_000)), "32 KiB"),
        ("Staff: yes\n".repeat(20_001), "20000"),
        (speakers, "limit of 32"),
        (" ".repeat(17 << 20), "the limit is 16777216"),
    ] {
        assert!(error(&text, &[]).to_string().contains(limit), "{limit}");
    }
}

#[test]
fn notes_and_long_labels_never_join_the_callees_turn() {
    let call = [(Caller, "A table, please."), (Callee, "Okay.")];
    for notes in ["## Summary\nThe table is booked.\n", "\nNotes: the table is booked.\n"] {
        check(&format!("Agent: A table, please.\nRestaurant: Okay.\n{notes}"), &[], &call);
    }
    check("Agent: A table, please.\rRestaurant: Okay.\r", &[], &call);
    check(
        "Restaurant: Okay.\nAI Voice Agent (Sam): It's booked.\n",
        &["Restaurant"],
        &[call[1], (Caller, "It's booked.")],
    );
}
