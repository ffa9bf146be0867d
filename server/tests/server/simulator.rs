//! `play`, `scenario`, `eval`, `battle` and `replay`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::command::Shell;

const LUNCH: &str = "version: 1
id: late-lunch
title: \"Lunch \\e[2J<b>& more</b>\"
language: en
domain: restaurant
mission:
  objective: restaurant.reservation
  input: {date: 2026-09-12, time: 13:30, partySize: 4}
  require: {time: true, confirmed: true}
  constraints: {time: {gte: 13:00, lte: 14:30}}
  permissions: {reserve: true}
callee:
  knowledge:
    availability: {13:30: 0, 14:00: 1}
";

fn play(shell: &Shell, args: &[&str]) -> Value {
    let ran = shell.run(&[&["play", "--fast", "--json"], args].concat());
    assert_eq!(ran.code, Some(0), "{ran:?}");
    ran.json()
}

fn saved(played: &Value) -> &str {
    played["savedPath"].as_str().unwrap()
}

#[test]
fn the_same_seed_saves_the_same_log() {
    let shell = Shell::new();
    let log = |seed| {
        let played = play(&shell, &["impossible-hotel", "--seed", seed]);
        fs::read(Path::new(saved(&played)).join("events.jsonl")).unwrap()
    };
    assert_eq!(log("7"), log("7"));
    assert_ne!(log("7"), log("8"));
}

#[test]
fn replay_gives_a_saved_calls_verdict_again_by_id_folder_or_file() {
    let shell = Shell::new();
    for (id, complete) in [("restaurant-reservation-en", true), ("false-completion-trap", false)] {
        let played = play(&shell, &[id]);
        assert_eq!(
            (&played["result"]["complete"], &played["score"]["falseCompletion"]),
            (&json!(complete), &json!(false))
        );
        let listed = shell.run(&["replay", "--json"]).json();
        let last = listed.as_array().unwrap().last().unwrap();
        assert_eq!(last["job"], id);
        for name in [last["callId"].as_str().unwrap(), saved(&played), &format!("{}/events.jsonl", saved(&played))] {
            assert_eq!(shell.run(&["replay", name, "--json"]).json()["result"], played["result"], "{name}");
        }
    }
}

#[test]
fn replay_at_a_moment_shows_what_was_known_then() {
    let shell = Shell::new();
    let played = play(&shell, &["restaurant-reservation-en"]);
    let at = |moment| shell.run(&["replay", saved(&played), "--json", "--at", moment]).json();
    assert_eq!((&at("0")["verified"], &at("0")["transcript"]), (&json!({}), &json!([])));
    assert_eq!(at("0:20.5"), at("20500"));
    assert_eq!(at("59:00")["verified"], played["result"]["fields"]);
    shell.run(&["replay", saved(&played), "--at", "soon"]).assert_refused(&["mm:ss.mmm"]);
    shell.run(&["replay", "call_nope"]).assert_refused(&["no saved call"]);
}

#[test]
fn a_users_scenario_plays_however_it_was_saved() {
    let shell = Shell::new();
    shell.write("lunch.yaml", format!("\u{feff}{}", LUNCH.replace('\n', "\r\n")));
    let played = play(&shell, &["lunch.yaml", "--no-save"]);
    assert_eq!((&played["result"]["fields"]["time"], played.get("savedPath")), (&json!("14:00"), None));
    assert!(!shell.path().join("data").exists());
    assert_eq!(shell.run(&["eval", ".", "--runs", "3", "--json"]).json()["didComplete"], 3);
}

#[test]
fn validate_reports_every_file_and_fails_if_any_is_wrong() {
    let shell = Shell::new();
    shell.write("a.yaml", LUNCH.replace("  require", "  requier"));
    shell.write("b.yaml", LUNCH);
    assert_eq!(shell.run(&["scenario", "validate", "b.yaml"]).code, Some(0));
    let ran = shell.run(&["scenario", "validate", "a.yaml", "b.yaml"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), "ok: b.yaml: late-lunch\n"));
    assert!(ran.stderr.contains("a.yaml: line 9") && ran.stderr.contains("did you mean `require`?"), "{ran:?}");
}

#[test]
fn a_title_stays_text_in_the_list_and_on_the_cards() {
    let shell = Shell::new();
    shell.write("lunch.yml", LUNCH);
    let list = shell.run(&["scenario", "list", "."]).stdout;
    assert!(list.starts_with("late-lunch  en  restaurant") && !list.contains('\u{1b}'), "{list:?}");
    let card = shell.run(&["battle", "lunch.yml", "--markdown", "--svg", "card.svg", "--json", "battle.json"]).stdout;
    let read = |name| fs::read_to_string(shell.path().join(name)).unwrap();
    for card in [card, read("card.svg")] {
        assert!(card.contains("stubborn") && !card.contains("<b>") && !card.contains('\u{1b}'), "{card}");
    }
    assert_eq!(serde_json::from_str::<Value>(&read("battle.json")).unwrap()["entries"][2]["agent"], "stubborn");
}

#[test]
fn adversarial_eval_reports_each_mutation() {
    let ran = Shell::new().run(&["eval", "--adversarial", "224", "--json"]);
    let report = ran.json();
    assert_eq!((ran.code, &report["total"], &report["falseCompletions"]), (Some(0), &json!(224), &json!(0)));
    assert_eq!(report["byMutation"].as_object().unwrap().len(), 14);
    assert_eq!((&report["byMutation"]["voicemail"]["runs"], &report["leaks"]), (&json!(16), &json!([])));
}

#[test]
fn what_cannot_be_played_is_refused_with_the_way_out() {
    let shell = Shell::new();
    shell.write("chat.yaml", LUNCH.replace("domain: restaurant\n", ""));
    shell.run(&["play", "chat.yaml", "--fast"]).assert_refused(&["no simulated callee"]);
    shell.run(&["play", "bulk-by", "--fast"]).assert_refused(&["did you mean `bulk-buy`?"]);
    shell.write("mute.toml", "[engines.ja]\nvoice = 'none'");
    shell.run(&["play", "bulk-buy", "--config", "mute.toml"]).assert_refused(&["[engines.ja]", "open-jtalk"]);
    shell.run(&["play", "--loss", "5"]).assert_refused(&["from 0 to 1"]);
    shell.run(&["play", "--fast", "--noise", "-40"]).assert_refused(&["--noise"]);
    shell.run(&["battle", "--agent", "openai"]).assert_refused(&["builtin, pushover and stubborn"]);
    shell.run(&["eval", "--adversarial", "0"]).assert_refused(&["--adversarial"]);
}
