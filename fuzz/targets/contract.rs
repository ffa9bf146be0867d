//! A contract, in YAML or JSON. One that is accepted must survive being saved, and give the agent words.

#![no_main]

use std::sync::Arc;

use earwitness_call::{Agent, BuiltIn};
use earwitness_evidence::{Connection, Contract, Engine};
use earwitness_fuzz::{TODAY, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(contract) = Contract::parse(text).map(Arc::new).map_err(|error| error.to_string()) else { return };
    let saved = serde_json::to_string(&contract).unwrap();
    serde_json::from_str::<Contract>(&saved).expect("a contract that was saved can be read");
    check(&Engine::new(contract.clone(), TODAY).verdict(Connection::Completed));
    _ = BuiltIn::new(contract, TODAY).map(|agent| agent.likely_lines());
});
