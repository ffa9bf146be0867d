//! The HTTP API.

mod access;
mod control;
mod dialling;
mod errors;
mod incoming;
mod policy;
mod proofs;
mod simulated;

use serde_json::{Value, json};

/// A simulated call that is over at once.
fn in_text(scenario: &str) -> Value {
    json!({"to": format!("sim:{scenario}"), "options": {"audio": false}})
}

/// `base`, with these keys as well.
fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn draft() -> Value {
    with(in_text("restaurant-reservation-en"), json!({"draft": true}))
}
