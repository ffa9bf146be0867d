//! The TwiML that we write.

use crate::streaming::Invite;
use crate::xml::{element, response, text};

/// The `<Parameter>` that carries a stream's token. Stream URLs may not have a query.
pub(super) const TOKEN_PARAMETER: &str = "token";

/// Refuses the call without answering it.
pub(super) fn busy() -> String {
    response(&[element("Reject", &[("reason", "busy")], &[])])
}

/// Plays any keys, then streams the call, and ends it when that socket closes.
pub(super) fn stream(digits: Option<&str>, invite: &Invite) -> String {
    let token = element("Parameter", &[("name", TOKEN_PARAMETER), ("value", &invite.token)], &[]);
    let connect = element("Connect", &[], &[element("Stream", &[("url", &invite.url)], &[token])]);
    let keys = digits.map(|digits| element("Play", &[("digits", digits)], &[]));
    response(&keys.into_iter().chain([connect, element("Hangup", &[], &[])]).collect::<Vec<_>>())
}

pub(super) fn transfer(target: &str, from: &str) -> String {
    let noun = element(if target.starts_with("sip:") { "Sip" } else { "Number" }, &[], &[text(target)]);
    let caller_id = [("callerId", from)];
    response(&[element("Dial", if from.starts_with('+') { &caller_id } else { &[] }, &[noun])])
}
