//! `earwitness verify` on text.

use serde_json::{Value, json};

use crate::command::Shell;
use crate::support::CONTRACT;

fn document(answer: &str) -> String {
    let utterances = json!([
        {"id": "a", "source": "caller", "text": "May I book a table at 6 pm?", "t": 0},
        {"id": "b", "source": "callee", "text": answer, "t": 2000},
    ]);
    let contract = json!({"goal": "table", "require": {"time": true, "confirmed": true}});
    json!({"contract": contract, "referenceDate": "2027-03-01", "connection": "completed", "utterances": utterances})
        .to_string()
}

#[test]
fn the_exit_code_is_the_verdict() {
    let shell = Shell::new();
    let done = shell.pipe(&["verify", "-"], &document("Of course, that's booked."));
    assert_eq!((done.code, &done.json()["fields"]), (Some(0), &json!({"time": "18:00", "confirmed": true})));
    let open = shell.pipe(&["verify", "-"], &document("I can put you on the waiting list."));
    assert_eq!((open.code, &open.json()["complete"]), (Some(2), &json!(false)));
    shell.pipe(&["verify", "-"], &document("Yes").replace("referenceDate", "refDate")).assert_refused(&["refDate"]);
    shell.run(&["verify", "missing.json"]).assert_refused(&["missing.json"]);
    shell.run(&["verify", "--no-such-flag"]).assert_refused(&["--no-such-flag"]);
}

#[test]
fn lines_stay_in_step_past_a_bad_one() {
    let (done, open) = (document("Of course, that's booked."), document("We're full."));
    let shell = Shell::new();
    let ran = shell.pipe(&["verify", "--lines", "-"], &format!("\u{feff}{done}\r\n\r\n{{oops\r\n{open}"));
    let results: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(results.iter().map(|result| result["complete"] == true).collect::<Vec<_>>(), [true, false, false]);
    assert_eq!((ran.code, &results[1]["line"]), (Some(1), &json!(3)));
    assert_eq!(shell.pipe(&["verify", "--lines", "-"], &format!("{done}\n{open}\n")).code, Some(2));
    shell.pipe(&["verify", "--lines", "-"], "\n").assert_refused(&["no lines"]);
}

#[test]
fn an_unclear_callee_names_the_flag_that_settles_it() {
    let shell = Shell::new();
    shell.write("booking.yaml", CONTRACT);
    shell.write(
        "call.txt",
        "Kim: A table for two on September 12 at 7 pm, please.\r\nLee: Certainly, that's booked.\r\n",
    );
    let args = ["verify", "call.txt", "--contract", "booking.yaml", "--date", "2027-09-01"];
    shell.run(&args).assert_refused(&["Kim", "Lee", "--callee"]);
    assert_eq!(shell.run(&[&args[..], &["--callee", "Lee"]].concat()).code, Some(0));
    assert_eq!(shell.run(&[&args[..], &["--callee", "Kim"]].concat()).code, Some(2));
}

#[test]
fn a_value_stays_open_where_a_recogniser_was_unsure() {
    let shell = Shell::new();
    let verify = |asr: Value, flags: &[&str]| {
        let mut document: Value = serde_json::from_str(&document("Of course, that's booked.")).unwrap();
        document["utterances"][1]["asr"] = asr;
        shell.pipe(&[&["verify", "-"], flags].concat(), &document.to_string())
    };
    assert_eq!(verify(json!({"primary": 0.5}), &[]).code, Some(0));
    for unsure in [json!({"primary": 0.49}), json!({"primary": 0.9, "secondary": 0.49})] {
        let ran = verify(unsure.clone(), &[]);
        assert_eq!((ran.code, &ran.json()["fields"]), (Some(2), &json!({})));
        assert_eq!(verify(unsure, &["--lowest-score", "0.4"]).code, Some(0));
    }
    assert_eq!(verify(json!({"primary": 0.8}), &["--lines", "--lowest-score", "0.9"]).code, Some(2));
    shell.run(&["verify", "-", "--lowest-score", "50"]).assert_refused(&["from 0 to 1"]);
}
