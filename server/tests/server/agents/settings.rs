//! Which agent gets a call, and mistakes in saying so.

use std::sync::Arc;

use earwitness::{Config, Job};
use earwitness_evidence::Contract;

use super::CHAT;
use crate::command::Shell;

#[test]
fn a_goal_that_the_built_in_agent_cannot_do_needs_a_route_to_another() {
    let shell = Shell::new();
    let routes = r#"
        [[agents]]
        use = "builtin"
        goals = ["chat.private"]

        [[agents]]
        use = "relay"
        url = "ws://127.0.0.1:9"
        goals = ["chat.*"]
        numbers = ["+1 202 555 0100"]
    "#;
    let agents = Config::load(Some(&shell.write("routes.toml", routes))).unwrap().agents;
    let is_taken = |goal: &str, ours: &str| {
        Job::for_agents(Arc::new(Contract::parse(&CHAT.replace("chat.free", goal)).unwrap()), &agents, ours).is_ok()
    };
    assert!(is_taken("chat.free", "+12025550100"));
    assert!(!is_taken("chat.free", "+12025550101") && !is_taken("chat.free", ""));
    assert!(!is_taken("chat.private", "+12025550100"));

    let everything = [earwitness::AgentSettings::relay("ws://127.0.0.1:9").unwrap()];
    for contract in ["{goal: hotel.cancel, require: {confirmed: true}}", "{goal: restaurant.reservation}"] {
        let job = Job::for_agents(Arc::new(Contract::parse(contract).unwrap()), &everything, "");
        assert!(job.is_err(), "no verdict on {contract} would be true");
    }
}

#[test]
fn a_mistake_in_an_agent_is_named() {
    let shell = Shell::new();
    shell.run(&["serve", "--relay", "http://127.0.0.1:9"]).assert_refused(&["ws://"]);
    let relay = "use = 'relay'\nurl = 'ws://127.0.0.1:9'";
    for (entry, words) in [
        ("use = 'rellay'".to_owned(), "no agent \"rellay\""),
        ("use = 'openai'".to_owned(), "openai:MODEL"),
        ("use = 'ollama:a'\nprice = {input = -1}".to_owned(), "negative"),
        (
            "use = 'ollama:a'\ntools = [{name = 'a', description = '', url = 'http://127.0.0.1:9'}]".to_owned(),
            "`permission`",
        ),
        ("use = 'ollama:a'\nvoice = 'marin'".to_owned(), "no `voice`"),
        ("use = 'gemini-live:a'\ntransfer_to = '+12025550199'".to_owned(), "duplex model takes no"),
        ("use = 'openai-live:a'\nprice = {input = 1}".to_owned(), "by the `minute`"),
        ("use = 'relay'".to_owned(), "missing field `url`"),
        ("use = 'builtin'\nurl = 'x'".to_owned(), "unknown field `url`"),
        (format!("{relay}\nevents = ['everything']"), "`speaker-events`"),
        (format!("{relay}\ntransfer_to = '555 0199'"), "`transfer_to`"),
        (format!("{relay}\npatience_ms = 60000"), "12000"),
        (format!("{relay}\nnumbers = ['2025550100']"), "country code"),
    ] {
        shell.write("bad.toml", format!("[[agents]]\n{entry}\n"));
        shell.run(&["serve", "--config", "bad.toml"]).assert_refused(&["bad.toml", words]);
    }
}

#[test]
fn a_model_needs_its_key_before_any_call_is_taken() {
    let shell = Shell::new();
    shell.write(
        "keyless.toml",
        "[[agents]]\nuse = 'openai:gpt-test'\nurl = 'http://127.0.0.1:9'\nkey_env = 'NO_SUCH_KEY'",
    );
    shell.run(&["serve", "--listen", "127.0.0.1:0", "--config", "keyless.toml"]).assert_refused(&["set NO_SUCH_KEY"]);
}
