//! The people whom agents may reach. They are set in the server's settings.

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use super::AtDesk;
use super::auth::{Inspect, May};
use super::view::Items;

/// Someone whom agents may ask and text.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Contact {
    name: String,
    phone: String,
    /// Whether they key in a PIN on each call. The PIN itself is never given.
    has_pin: bool,
    calls_per_hour: u32,
    texts_per_hour: u32,
}

/// List the contacts
#[utoipa::path(get, path = "/v1/contacts", tag = "owner",
    responses((status = OK, description = "Every contact, by name", body = Items<Contact>)))]
pub(super) async fn list_contacts(State(desk): AtDesk, _: May<Inspect>) -> Json<Items<Contact>> {
    let contacts = desk.board.config.contacts.iter().map(|(name, contact)| Contact {
        name: name.into(),
        phone: contact.phone().into(),
        has_pin: contact.pin().is_some(),
        calls_per_hour: contact.calls_per_hour,
        texts_per_hour: contact.texts_per_hour,
    });
    Json(Items { items: contacts.collect() })
}
