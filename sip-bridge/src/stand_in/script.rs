//! What a test asks of a stand-in, and what it can learn from one.

use crate::CallState;

/// What happens when a number is dialled. By default a person answers and nothing goes wrong.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Script {
    /// Who or what is there.
    pub far_end: FarEnd,
    /// What goes wrong with the request that creates the call.
    pub create: Option<Mishap>,
    /// How the call's progress is reported.
    pub callbacks: Callbacks,
}

impl From<FarEnd> for Script {
    fn from(far_end: FarEnd) -> Self {
        Self { far_end, ..Self::default() }
    }
}

impl From<Mishap> for Script {
    fn from(mishap: Mishap) -> Self {
        Self { create: Some(mishap), ..Self::default() }
    }
}

/// Who or what is at a number.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FarEnd {
    /// A person, who answers at once.
    #[default]
    Answers,
    /// An answering machine.
    Machine,
    /// The line is busy.
    Busy,
    /// It rings, and the carrier gives up at once.
    NoAnswer,
    /// It rings until it is cancelled, or its time is up.
    Rings,
    /// The carrier takes the call and cannot connect it.
    Unreachable,
}

/// What goes wrong with a request to the API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    /// It gets a 400, and nothing is done.
    Refused,
    /// It gets a 500, and nothing is done.
    FailsBefore,
    /// It is carried out, and gets a 500.
    FailsAfter,
    /// It is carried out, and never answered.
    Hangs,
    /// It is carried out, and answered half a second later.
    RepliesLate,
}

/// How a call's progress is reported.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Callbacks {
    /// Each once, as it happens.
    #[default]
    InOrder,
    /// Last first and each twice, once the call is answered or over.
    Shuffled,
    /// Not at all.
    Lost,
}

/// A call as the carrier knows it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallRecord {
    /// The carrier's id for it.
    pub sid: String,
    /// The calling party.
    pub from: String,
    /// The called party.
    pub to: String,
    /// Where it stands. A transferred call is still up.
    pub state: CallState,
    /// The called party's phone rang.
    pub rang: bool,
    /// The keys that the server has pressed.
    pub digits: String,
    /// Where the server transferred it.
    pub transferred_to: Option<String>,
}
