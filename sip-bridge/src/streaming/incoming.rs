//! An incoming call, from its webhook to its stream.

use std::sync::Arc;

use tokio::time::timeout;

use super::lines::{Line, News};
use super::link::Link;
use super::{Gateway, Instruction, Invite, stream};
use crate::{CallInfo, Fault};

/// Asks the host to take a call, and returns the answer to its webhook.
pub(super) fn admit(gateway: &Arc<Gateway>, call: CallInfo) -> String {
    let admitted = gateway.lines.admit(&call.sid, || {
        let place = Arc::clone(&gateway.waiting_calls).try_acquire_owned();
        let place = place.inspect_err(|_| gateway.reception.report(Some(&call.sid), &Fault::TooManyPending)).ok()?;
        Some((gateway.reception.admit(&call)?, place))
    });
    let task_gateway = Arc::clone(gateway);
    let Some((token, first)) = admitted else {
        tokio::spawn(async move {
            if let Err(error) = task_gateway.ask(task_gateway.vendor.refuse(&call.sid)).await {
                tracing::warn!(call_sid = call.sid, "could not turn the call away: {error}");
            }
        });
        return gateway.vendor.instruct(Instruction::Busy);
    };
    let invite = gateway.invite(token);
    let answer = gateway.vendor.instruct(Instruction::Connect(&invite));
    if let Some((mut line, (admission, place))) = first {
        tokio::spawn(async move {
            let gateway = task_gateway;
            let link =
                timeout(gateway.profile.limits.connect_timeout, connect(&gateway, &call.sid, &invite, &mut line));
            let link = link.await.unwrap_or(Err(Some(Fault::NeverConnected)));
            drop(place);
            match link {
                Ok(link) => admission(stream::leg(gateway, line, link, call, None)),
                Err(fault) => {
                    drop((admission, line));
                    fault.inspect(|fault| gateway.reception.report(Some(&call.sid), fault));
                    gateway.release_stray(&call.sid);
                }
            }
        });
    }
    answer
}

/// Answers the call and waits for its stream. An error holds the fault that is still to be reported, if any.
async fn connect(gateway: &Gateway, sid: &str, invite: &Invite, line: &mut Line) -> Result<Link, Option<Fault>> {
    let (mut answer, mut is_asking) = (Box::pin(gateway.ask(gateway.vendor.answer(sid, invite))), true);
    loop {
        tokio::select! {
            reply = &mut answer, if is_asking => match reply {
                Err(error) if !error.may_have_acted() => {
                    tracing::warn!(call_sid = sid, "could not answer the call: {error}");
                    return Err(Some(Fault::NotAnswered));
                }
                _ => is_asking = false,
            },
            news = line.news.recv() => match news {
                Some(News::Stream(link)) => return Ok(*link),
                Some(News::State(state)) if state.is_over() => return Err(None),
                Some(News::Unusable(_)) | None => return Err(None),
                Some(_) => {}
            },
        }
    }
}
