//! What every operation in the OpenAPI document shares. The rest comes from the handlers.

use axum::body::Bytes;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};

use super::problem::{PROBLEM_JSON, Problem};
use super::view::CallStatus;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(title = "Earwitness", description = "Place phone calls, and get a verdict drawn from the other party's words."),
    components(schemas(Problem, CallStatus, super::view::Direction)),
    security(("token" = []))
)]
struct Base;

pub(super) fn base() -> OpenApi {
    <Base as utoipa::OpenApi>::openapi()
}

pub(super) fn finish(mut document: OpenApi) -> Bytes {
    document.info.contact = None;
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    let paths = document.paths.paths.values_mut();
    for operation in paths.flat_map(|path| [&mut path.get, &mut path.post, &mut path.delete]).flatten() {
        for (status, meaning) in [("4XX", "The request is refused"), ("5XX", "The server or a carrier cannot do it")] {
            let content = Content::new(Some(Ref::from_schema_name("Problem")));
            let response = ResponseBuilder::new().description(meaning).content(PROBLEM_JSON, content).build();
            operation.responses.responses.insert(status.into(), response.into());
        }
    }
    document.to_json().expect("the document is plain data").into()
}
