//! The stand-in's HTTP API.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use livekit_api::access_token::Claims;
use livekit_protocol as proto;
use livekit_protocol::{
    update_sip_dispatch_rule_request as rule, update_sip_inbound_trunk_request as inbound,
    update_sip_outbound_trunk_request as outbound,
};
use prost::Message;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::super::api::TwirpError;
use super::{Happening, Phone, Server};
use crate::secret::random_hex;

type Refusal = (StatusCode, Json<TwirpError>);

fn refusal(status: StatusCode, code: &str, msg: &str) -> Refusal {
    (status, Json(TwirpError { code: code.into(), msg: msg.into(), meta: HashMap::new() }))
}

fn not_found() -> Refusal {
    refusal(StatusCode::NOT_FOUND, "not_found", "object cannot be found")
}

fn sip_refusal(code: u16) -> Refusal {
    let mut refusal = refusal(StatusCode::TOO_MANY_REQUESTS, "resource_exhausted", "unexpected SIP status");
    refusal.1.meta.insert("sip_status_code".into(), code.to_string());
    refusal
}

pub(super) fn claims(server: &Server, headers: &HeaderMap) -> Option<Claims> {
    server.api.verifier().verify(headers.get("authorization")?.to_str().ok()?.strip_prefix("Bearer ")?).ok()
}

fn read<T: Message + Default>(body: &[u8]) -> Result<T, Refusal> {
    T::decode(body).map_err(|_| refusal(StatusCode::BAD_REQUEST, "malformed", "the request could not be decoded"))
}

/// Adds `item` under a new id, or in the place of the one that has the id `old`.
fn store<T: Message + Clone>(
    items: &mut Vec<T>,
    id_of: fn(&mut T) -> &mut String,
    old: Option<String>,
    item: Option<T>,
) -> Result<Vec<u8>, Refusal> {
    let mut item = item.ok_or_else(not_found)?;
    items.retain_mut(|other| Some(&*id_of(other)) != old.as_ref());
    *id_of(&mut item) = old.unwrap_or_else(random_hex);
    items.push(item.clone());
    Ok(item.encode_to_vec())
}

pub(super) async fn serve(
    State(server): State<Arc<Server>>,
    Path((_, method)): Path<(String, String)>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Vec<u8>, Refusal> {
    let denied = || refusal(StatusCode::UNAUTHORIZED, "unauthenticated", "permissions denied");
    let claims = claims(&server, &headers).ok_or_else(denied)?;
    let existing = |name: &str| match server.state().rooms.get(name) {
        _ if claims.video.room != name => Err(denied()),
        room => room.cloned().ok_or_else(not_found),
    };
    Ok(match method.as_str() {
        "CreateRoom" => server.room(&read::<proto::CreateRoomRequest>(&body)?.name).info().encode_to_vec(),
        "ListRooms" => {
            let rooms = server.state().rooms.values().map(|room| room.info()).collect();
            proto::ListRoomsResponse { rooms }.encode_to_vec()
        }
        "ListParticipants" => {
            let participants = existing(&read::<proto::ListParticipantsRequest>(&body)?.room)?.participants();
            proto::ListParticipantsResponse { participants }.encode_to_vec()
        }
        "DeleteRoom" => {
            let room = existing(&read::<proto::DeleteRoomRequest>(&body)?.room)?;
            server.state().rooms.remove(&room.name);
            room.tell("", Happening::Deleted);
            Vec::new()
        }
        "CreateSIPParticipant" => dial(&server, read(&body)?).await?,
        "TransferSIPParticipant" => {
            let request: proto::TransferSipParticipantRequest = read(&body)?;
            let (reply, mut replies) = mpsc::unbounded_channel();
            existing(&request.room_name)?.tell("", Happening::Transfer(request.transfer_to, reply));
            if replies.recv().await == Some(true) { Vec::new() } else { return Err(sip_refusal(603)) }
        }
        method => trunks(&server, method, &body)?,
    })
}

async fn dial(server: &Arc<Server>, request: proto::CreateSipParticipantRequest) -> Result<Vec<u8>, Refusal> {
    let is_known = server.state().outbound.iter().any(|trunk| trunk.sip_trunk_id == request.sip_trunk_id);
    if !is_known && request.trunk.is_none() {
        return Err(not_found());
    }
    if let Some(status) = server.state().next_refusal.take() {
        return Err(sip_refusal(status));
    }
    let (room, (reply, outcome)) = (server.room(&request.room_name), oneshot::channel());
    _ = server.dials.send(Phone::join(server, room, &request.participant_identity, &request.sip_call_to, Some(reply)));
    let ringing = request.ringing_timeout.and_then(|time| time.try_into().ok()).unwrap_or(Duration::from_secs(180));
    match timeout(ringing, outcome).await {
        Ok(Ok(200)) => Ok(proto::SipParticipantInfo::default().encode_to_vec()),
        Ok(Ok(code)) => Err(sip_refusal(code)),
        _ => Err(refusal(StatusCode::REQUEST_TIMEOUT, "canceled", "sip request timed out")),
    }
}

fn trunks(server: &Server, method: &str, body: &[u8]) -> Result<Vec<u8>, Refusal> {
    let mut state = server.state();
    match method {
        "ListSIPInboundTrunk" => {
            Ok(proto::ListSipInboundTrunkResponse { items: state.inbound.clone() }.encode_to_vec())
        }
        "ListSIPDispatchRule" => Ok(proto::ListSipDispatchRuleResponse { items: state.rules.clone() }.encode_to_vec()),
        "ListSIPOutboundTrunk" => {
            Ok(proto::ListSipOutboundTrunkResponse { items: state.outbound.clone() }.encode_to_vec())
        }
        "CreateSIPInboundTrunk" => {
            let new = read::<proto::CreateSipInboundTrunkRequest>(body)?.trunk;
            store(&mut state.inbound, |trunk| &mut trunk.sip_trunk_id, None, new)
        }
        "CreateSIPDispatchRule" => {
            let new = read::<proto::CreateSipDispatchRuleRequest>(body)?.dispatch_rule;
            store(&mut state.rules, |rule| &mut rule.sip_dispatch_rule_id, None, new)
        }
        "CreateSIPOutboundTrunk" => {
            let new = read::<proto::CreateSipOutboundTrunkRequest>(body)?.trunk;
            store(&mut state.outbound, |trunk| &mut trunk.sip_trunk_id, None, new)
        }
        "UpdateSIPInboundTrunk" => {
            let request: proto::UpdateSipInboundTrunkRequest = read(body)?;
            let Some(inbound::Action::Replace(new)) = request.action else { return Err(not_found()) };
            store(&mut state.inbound, |trunk| &mut trunk.sip_trunk_id, Some(request.sip_trunk_id), Some(new))
        }
        "UpdateSIPDispatchRule" => {
            let request: proto::UpdateSipDispatchRuleRequest = read(body)?;
            let Some(rule::Action::Replace(new)) = request.action else { return Err(not_found()) };
            store(
                &mut state.rules,
                |rule| &mut rule.sip_dispatch_rule_id,
                Some(request.sip_dispatch_rule_id),
                Some(new),
            )
        }
        "UpdateSIPOutboundTrunk" => {
            let request: proto::UpdateSipOutboundTrunkRequest = read(body)?;
            let Some(outbound::Action::Replace(new)) = request.action else { return Err(not_found()) };
            store(&mut state.outbound, |trunk| &mut trunk.sip_trunk_id, Some(request.sip_trunk_id), Some(new))
        }
        _ => Err(refusal(StatusCode::NOT_FOUND, "bad_route", "no such method")),
    }
}
