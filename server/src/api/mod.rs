//! The HTTP API. Only the health checks and the console's own files need no credential.
//! `docs/api.md` describes it for readers.

mod auth;
mod body;
mod call_me;
mod calls;
mod contacts;
mod control;
mod do_not_call;
mod doctor;
mod events;
mod health;
mod jobs;
mod latency;
mod messages;
mod openapi;
mod owner;
mod practice;
mod problem;
mod proofs;
mod recording;
mod session;
mod sign_in;
mod verdict;
mod verify;
mod view;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::{any, get};
use axum::{Extension, Router};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::console;
use crate::desk::Desk;
pub(crate) use auth::Gate;
pub(crate) use sign_in::LINK_MINUTES;
pub(crate) use view::Call as CallView;

/// A handler's way to the desk.
type AtDesk = axum::extract::State<Arc<Desk>>;

pub(crate) fn router(desk: Arc<Desk>, gate: Gate) -> Router {
    // A link is its own credential.
    let (open, links) = OpenApiRouter::new().routes(routes!(sign_in::sign_in)).split_for_parts();
    let (v1, document) = OpenApiRouter::with_openapi(openapi::base())
        .routes(routes!(calls::create_call, calls::list_calls))
        .routes(routes!(calls::get_call, calls::delete_call))
        .routes(routes!(control::approve_call))
        .routes(routes!(control::cancel_call))
        .routes(routes!(control::say))
        .routes(routes!(control::transfer_call))
        .routes(routes!(events::follow_events))
        .routes(routes!(recording::get_recording))
        .routes(routes!(recording::get_waveform))
        .routes(routes!(verdict::get_verdict))
        .routes(routes!(proofs::add_proof, proofs::get_proof))
        .routes(routes!(do_not_call::block_number, do_not_call::list_blocked))
        .routes(routes!(do_not_call::unblock_number))
        .routes(routes!(messages::send_message))
        .routes(routes!(messages::get_message))
        .routes(routes!(owner::ask))
        .routes(routes!(owner::text))
        .routes(routes!(owner::replies))
        .routes(routes!(contacts::list_contacts))
        .routes(routes!(jobs::list_scenarios))
        .routes(routes!(jobs::parse_contract))
        .routes(routes!(practice::practise))
        .routes(routes!(verify::verify_transcript))
        .routes(routes!(verify::verify_recording))
        .routes(routes!(latency::get_latency))
        .routes(routes!(doctor::run_doctor))
        .routes(routes!(sign_in::create_sign_in_link))
        .routes(routes!(sign_in::sign_out))
        .split_for_parts();
    let document = openapi::finish(document.merge_from(links));
    v1.route("/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], document)))
        .route("/metrics", get(health::metrics))
        .route("/v1/{*unknown}", any(StatusCode::NOT_FOUND))
        // Every route above this line needs a token, whatever its handler checks.
        .route_layer(from_fn_with_state(gate.clone(), auth::authenticate))
        .merge(open)
        .merge(console::router())
        .merge(call_me::router(desk.clone()))
        .fallback(StatusCode::NOT_FOUND)
        .layer(Extension(gate))
        .layer(DefaultBodyLimit::max(body::MAX_BYTES))
        .layer(map_response(problem::from_plain))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(health::ready))
        .with_state(desk)
}
