//! `earwitness mcp`, at the wire. `make test-mcp` does the same with the official Python SDK.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};
use tokio::task::{block_in_place, spawn_blocking};

use super::{answer, command, rig};
use crate::command::Shell;
use crate::support::{CALLEE, dials, order};

struct Mcp {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    requests: u32,
    progress: usize,
}

impl Mcp {
    fn start(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut mcp = Self { child, lines, requests: 0, progress: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(mcp.request("initialize", hello)["result"]["serverInfo"]["name"], "earwitness");
        mcp.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}));
        loop {
            let message: Value = serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap();
            if message["method"] != "notifications/progress" {
                return message;
            }
            self.progress += 1;
        }
    }

    fn try_call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments, "_meta": {"progressToken": 1}}))
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let reply = self.try_call(name, arguments);
        assert_eq!(reply["result"]["isError"], false, "{reply}");
        reply["result"]["structuredContent"].clone()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn the_local_tools_need_no_contact_and_no_server() {
    let shell = Shell::new();
    let mut mcp = Mcp::start(shell.command(&["mcp"]));
    let tools = mcp.request("tools/list", json!({}));
    let names: Vec<_> = tools["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect();
    assert_eq!(
        names,
        ["list_scenarios", "simulate_call", "verify_transcript", "list_calls", "inspect_call", "place_call"]
    );
    assert!(mcp.call("list_scenarios", json!({}))["items"][0]["title"].is_string());

    let played = mcp.call("simulate_call", json!({}));
    assert_eq!((&played["complete"], &played["falseCompletion"]), (&json!(true), &json!(false)));
    mcp.call("simulate_call", json!({"save": false}));
    let listed = mcp.call("list_calls", json!({}));
    assert_eq!((listed["items"].as_array().unwrap().len(), &listed["items"][0]["callId"]), (1, &played["callId"]));
    let inspected = mcp.call("inspect_call", json!({"callId": played["callId"]}));
    assert_eq!((&inspected["callId"], &inspected["evidence"]), (&played["callId"], &played["evidence"]));
    assert_eq!(mcp.call("inspect_call", json!({"callId": played["callId"], "at": 0}))["verified"], json!({}));

    let contract = json!({"goal": "x", "require": {"confirmed": true}});
    let document = json!({"contract": contract, "referenceDate": "2027-03-01", "connection": "completed",
        "utterances": [{"id": "a", "source": "caller", "text": "It's booked.", "t": 0}]});
    let verdict = mcp.call("verify_transcript", document);
    assert_eq!((&verdict["missing"], verdict.get("graph")), (&json!(["confirmed"]), None));

    for (name, arguments) in [
        ("simulate_call", json!({"scenario": "../secret.yaml"})),
        ("inspect_call", json!({"callId": "../.."})),
        ("list_calls", json!({"limit": 101})),
        ("verify_transcript", json!({})),
    ] {
        assert_eq!(mcp.try_call(name, arguments)["result"]["isError"], true, "{name}");
    }
    assert_eq!(mcp.try_call("call_me", json!({"question": "Hello?"}))["error"]["code"], -32602);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_contact_can_be_called_and_texted_and_any_other_call_is_only_drafted() {
    let ((rig, twilio), shell) = (rig(json!({})).await, Shell::new());
    let mut mcp = block_in_place(|| Mcp::start(command(&rig, &shell, &["mcp"])));
    let session = spawn_blocking(move || {
        assert_eq!(mcp.call("place_call", order("+12025550144"))["status"], "draft");
        assert_eq!(mcp.call("text_me", json!({"body": "Done."}))["delivered"], true);
        let elsewhere = json!({"question": "Hello?", "to": "sim:owner"});
        assert_eq!(mcp.try_call("call_me", elsewhere)["result"]["isError"], true);
        (mcp.call("call_me", json!({"question": "May I merge?", "approve": true})), mcp.progress)
    });
    let (outcome, progress) = tokio::select! {
        ended = session => ended.unwrap(),
        never = async { answer(&rig, &twilio, "Yes, merge it.").await; std::future::pending().await } => never,
    };
    assert!(outcome["approved"] == true && progress > 0, "{outcome} after {progress} reports");
    assert_eq!([dials(&twilio, CALLEE), dials(&twilio, "+12025550144")], [1, 0]);
}
