//! The ways in which a call ends.

use earwitness_evidence::Connection;
use serde::{Deserialize, Serialize};

/// Why a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    /// The agent said goodbye.
    AgentHangup,
    /// The other party hung up.
    CalleeHangup,
    /// The other party stopped answering.
    Silence,
    /// The contract's time, turns or money ran out.
    BudgetExceeded,
    /// The other party asked not to be called again, now or on an earlier call.
    DoNotCall,
    /// Voicemail answered.
    Voicemail,
    /// A call screener answered, and nobody took the call from it.
    Screened,
    /// A menu led to no person.
    MenuFailed,
    /// Nobody came back from hold.
    HoldLimit,
    /// The carrier announced that the call cannot be put through.
    Announcement,
    /// A fax or a modem answered.
    Fax,
    /// It rang, and nobody picked up.
    NoAnswer,
    /// The line was busy.
    Busy,
    /// The call could not be placed. The phone did not ring.
    DialFailed,
    /// Placing the call failed, and the phone may have rung.
    DialUnknown,
    /// The call was handed over to a person.
    Transferred,
    /// The contract's time ran out while the callee was speaking.
    CutOff,
    /// The call was cancelled, or the server was told to stop.
    Cancelled,
    /// The carrier's stream broke.
    CarrierError,
    /// The server that held the call died.
    ServerLost,
    /// One of our own parts failed.
    Error,
}

impl EndReason {
    /// The name in logs and metrics.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::AgentHangup => "agent_hangup",
            Self::CalleeHangup => "callee_hangup",
            Self::Silence => "silence",
            Self::BudgetExceeded => "budget_exceeded",
            Self::DoNotCall => "do_not_call",
            Self::Voicemail => "voicemail",
            Self::Screened => "screened",
            Self::MenuFailed => "menu_failed",
            Self::HoldLimit => "hold_limit",
            Self::Announcement => "announcement",
            Self::Fax => "fax",
            Self::NoAnswer => "no_answer",
            Self::Busy => "busy",
            Self::DialFailed => "dial_failed",
            Self::DialUnknown => "dial_unknown",
            Self::Transferred => "transferred",
            Self::CutOff => "cut_off",
            Self::Cancelled => "cancelled",
            Self::CarrierError => "carrier_error",
            Self::ServerLost => "server_lost",
            Self::Error => "error",
        }
    }

    /// A call that we did not hear to its end has failed, since the next words may have been a retraction.
    pub fn connection(self) -> Connection {
        use EndReason::*;
        match self {
            AgentHangup | CalleeHangup | Silence | BudgetExceeded | DoNotCall => Connection::Completed,
            Voicemail | Screened | MenuFailed | HoldLimit => Connection::Completed,
            Announcement | Fax | NoAnswer | Busy | DialFailed | DialUnknown => Connection::Failed,
            Transferred | CutOff | Cancelled | CarrierError | ServerLost | Error => Connection::Failed,
        }
    }
}
