//! `doctor`'s findings about this server.

use axum::Json;
use axum::extract::State;

use super::AtDesk;
use super::auth::{Manage, May};
use super::view::Items;
use crate::doctor::{Finding, check_running};

/// Check the server's set-up
///
/// It tries each carrier's credentials and the public URL, and places no call.
#[utoipa::path(post, path = "/v1/doctor", tag = "console",
    responses((status = OK, description = "The findings", body = Items<Finding>)))]
pub(super) async fn run_doctor(State(desk): AtDesk, _: May<Manage>) -> Json<Items<Finding>> {
    Json(Items { items: check_running(&desk).await })
}
