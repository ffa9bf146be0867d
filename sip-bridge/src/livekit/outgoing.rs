//! Calls that we place. We are in the room, with audio flowing, before the phone is dialled.

use std::sync::Arc;
use std::time::Duration;

use livekit_protocol::{CreateSipParticipantRequest, SipOutboundConfig, SipParticipantInfo};
use tokio::time::{Instant, timeout};

use super::NAME;
use super::api::{Failure, TIMEOUT};
use super::line::Line;
use super::room::{End, Progress, Seat, Status};
use super::settings::Client;
use crate::leg::is_address;
use crate::{CallInfo, CarrierError, Dial, DialError, DialFailure, DialProgress, Direction, Leg, Rang, Reception};

const PHONE: &str = "phone";
/// The server gives up on the request after 80 s, and then cannot say how the call went.
const MAX_RINGING: Duration = Duration::from_secs(75);

pub(super) async fn place(
    client: Arc<Client>,
    reception: Reception,
    dial: Dial,
    progress: DialProgress,
) -> Result<Leg, DialError> {
    let not_dialled = |why: String| DialError::new(DialFailure::Failed, Rang::No, why);
    let cancelled = |rang| DialError::new(DialFailure::Cancelled, rang, "the call was cancelled");
    let ringing = dial.ring_timeout.min(MAX_RINGING);
    let failed = |error: CarrierError| not_dialled(error.to_string());
    let request = reception.noted(NAME, request(&client, &dial, ringing).await).map_err(failed)?;
    let room = reception.noted(NAME, client.api.create_room(&request.room_name).await).map_err(failed)?;
    let mut line = Line::open(Seat::new(&client, request.room_name.clone(), PHONE.into()), ());
    let joined = tokio::select! {
        biased;
        () = progress.cancelled() => Err(cancelled(Rang::No)),
        joined = line.until(Status::is_ready) => joined.map_err(|end| not_dialled(explain(end))),
    };
    if let Err(error) = joined {
        line.close().await;
        return Err(error);
    }

    let call =
        CallInfo { sid: room.sid, from: request.sip_number.clone(), to: dial.to, direction: Direction::Outbound };
    progress.placed(NAME, &call.sid);
    let rings_until = Instant::now() + ringing;
    // On a task of its own, since LiveKit may drop the call if we drop the request.
    let mut reply = tokio::spawn(async move {
        let room = request.room_name.clone();
        client.api.call::<SipParticipantInfo>("SIP/CreateSIPParticipant", &room, request, ringing + TIMEOUT).await
    });
    let (mut rang, mut is_in_room) = (false, true);
    let outcome = loop {
        tokio::select! {
            biased;
            reply = &mut reply => break match reply {
                Ok(Ok(_)) => Ok(()),
                Ok(Err(failure)) => Err(classify(failure, rang, rings_until <= Instant::now())),
                Err(_) => Err(CarrierError::Uncertain("the task that placed the call stopped".into()).into()),
            },
            news = line.until(|status| match status.phone {
                Some(Progress::Ringing) => !rang,
                phone => phone == Some(Progress::Answered),
            }), if is_in_room => match news {
                Ok(()) if line.status.borrow().phone == Some(Progress::Answered) => break Ok(()),
                Ok(()) => {
                    rang = true;
                    progress.ringing();
                }
                // The reply will say why.
                Err(End::HungUp) => is_in_room = false,
                Err(end) => break Err(DialError::new(DialFailure::Failed, rang_if(rang), explain(end))),
            },
            () = progress.cancelled() => {
                // A room deleted before the SIP service has joined it is made anew, and the phone rings for nobody.
                _ = timeout(TIMEOUT, line.until(|status| status.phone.is_some() || reply.is_finished())).await;
                break Err(cancelled(rang_if(rang)));
            }
        }
    };
    match outcome {
        Ok(()) => Ok(line.into_leg(call, Some(reception))),
        Err(error) => {
            line.close().await;
            reply.abort();
            Err(error)
        }
    }
}

async fn request(client: &Client, dial: &Dial, ringing: Duration) -> Result<CreateSipParticipantRequest, CarrierError> {
    let invalid = |why: &str| CarrierError::Invalid(why.into());
    let from = dial.from.clone().or_else(|| client.phone_number.clone());
    let request = CreateSipParticipantRequest {
        sip_number: from.ok_or_else(|| invalid("set EARWITNESS_LIVEKIT_PHONE_NUMBER to the trunk's number"))?,
        room_name: client.new_room("out"),
        participant_identity: PHONE.into(),
        ringing_timeout: Some(ringing.into()),
        max_call_duration: dial.time_limit.map(|limit| (limit + ringing).into()),
        wait_until_answered: true,
        ..Default::default()
    };
    if dial.to.starts_with('+') && is_address(&dial.to) {
        let sip_trunk_id = match &client.outbound_trunk {
            Some(id) => id.clone(),
            None => client.our_outbound_trunk().await?.ok_or_else(|| invalid("LiveKit has no outbound trunk of ours: run `earwitness setup`, or set EARWITNESS_LIVEKIT_OUTBOUND_TRUNK"))?,
        };
        return Ok(CreateSipParticipantRequest { sip_trunk_id, sip_call_to: dial.to.clone(), ..request });
    }
    let address = dial.to.strip_prefix("sip:").filter(|address| is_address(&dial.to) && !address.contains(';'));
    let (user, host) = (address.and_then(|address| address.split_once('@'))).ok_or_else(|| {
        invalid("LiveKit dials an E.164 number, or an address such as sip:user@host with no parameters")
    })?;
    let trunk = Some(SipOutboundConfig { hostname: host.into(), ..Default::default() });
    Ok(CreateSipParticipantRequest { trunk, sip_call_to: user.into(), ..request })
}

fn rang_if(seen: bool) -> Rang {
    if seen { Rang::Yes } else { Rang::Maybe }
}

fn explain(end: End) -> String {
    match end {
        End::Lost(why) => why,
        End::HungUp | End::Taken => "the call's room was closed".into(),
    }
}

/// Not every version of the SIP service reports ringing, so only a refusal of the request itself shows that the
/// phone did not ring.
fn classify(Failure { error, sip_status }: Failure, rang: bool, is_time_up: bool) -> DialError {
    let Some(status) = sip_status else {
        return match &error {
            _ if is_time_up && !matches!(error, CarrierError::Unreachable(_)) => {
                DialError::new(DialFailure::NoAnswer, rang_if(rang), "nobody answered")
            }
            CarrierError::Refused { status: 401 | 403 | 404, .. } | CarrierError::Unreachable(_) if !rang => {
                error.into()
            }
            _ => DialError::new(DialFailure::Unknown, rang_if(rang), error.to_string()),
        };
    };
    // RFC 3261, section 21.
    let (reason, rang, what) = match status {
        486 | 600 | 603 => (DialFailure::Busy, Rang::Yes, "the line was busy, or the call was declined"),
        408 | 480 | 487 => (DialFailure::NoAnswer, rang_if(rang), "nobody answered"),
        _ if rang => (DialFailure::Failed, Rang::Yes, "the trunk dropped the call"),
        404 | 410 | 484 | 604 => (DialFailure::Failed, Rang::No, "there is no such number"),
        401 | 402 | 403 | 407 => {
            (DialFailure::Failed, Rang::No, "the trunk refused the call: check its login and balance")
        }
        _ => (DialFailure::Failed, Rang::Maybe, "the trunk could not connect the call"),
    };
    DialError::new(reason, rang, format!("{what} (SIP {status})"))
}
