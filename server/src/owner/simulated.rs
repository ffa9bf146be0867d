//! `sim:owner`: an owner who speaks in real audio on a private line. They follow the agent's turns in the event log.

use std::collections::VecDeque;
use std::sync::Arc;

use earwitness_call::{Asker, EventKind};
use earwitness_engines::{Priority, Voice};
use earwitness_evidence::{Asking, Source};
use earwitness_media_core::G711;
use earwitness_sip_bridge::twilio::FRAME_BYTES;
use earwitness_sip_bridge::{Direction, Leg};
use earwitness_store::StoredCall;

use super::SIMULATED;
use crate::rehearsal::{self, RehearsalError};
use crate::switchboard::{Notice, Switchboard};

const SILENCE: u8 = 0xff;
/// The owner starts to speak this many frames after the agent stops.
const BREATH: usize = 20;

/// What the owner at this address says, if it gives the words.
pub(super) fn words(to: &str) -> Option<&str> {
    to.strip_prefix(SIMULATED)?.strip_prefix(':').filter(|words| words.contains(char::is_alphanumeric))
}

/// Rings the owner, who talks on a task of their own until the agent hangs up.
pub(crate) async fn ring(
    call: &StoredCall,
    board: &Switchboard,
    voice: &Arc<dyn Voice>,
) -> Result<Leg, RehearsalError> {
    let usual = match call.contract.asking() {
        Some(Asking::Approval) => "Yes, go ahead.",
        _ => "That sounds good to me. Please carry on.",
    };
    let mut lines = Vec::new();
    for line in ["Hello?", words(&call.to).unwrap_or(usual), "No, that's all."] {
        let speech = G711::MuLaw.encode(&voice.speak(line, Priority::Live).await?);
        lines.push([&[SILENCE; BREATH * FRAME_BYTES][..], &speech[..]].concat());
    }
    let (id, mut notices) = (call.id.clone(), board.notices());
    let (leg, mut phone) = rehearsal::connect(Direction::Outbound).await?;
    tokio::spawn(async move {
        let mut saying = VecDeque::from(lines[0].clone());
        loop {
            let frame: [u8; FRAME_BYTES] = std::array::from_fn(|_| saying.pop_front().unwrap_or(SILENCE));
            if phone.tick(&frame).await.is_err() {
                return;
            }
            while let Ok(notice) = notices.try_recv() {
                if let Notice::Event(call, event) = notice
                    && let EventKind::Final(said) = &event.kind
                    && *call == *id
                    && said.source == Source::Caller
                    && said.text.ends_with('?')
                {
                    saying = lines[if said.text == Asker::MORE { 2 } else { 1 }].clone().into();
                }
            }
        }
    });
    Ok(leg)
}
