//! What the built-in agent can say, apart from any language.

use earwitness_evidence::{Language, Value};

use super::job::Job;
use super::{english, japanese};

/// One sentence. Each is short and stands alone, so that its audio can be rendered ahead and used again.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Line<'a> {
    /// That an AI is speaking, and for whom if it may tell.
    Introduction(Option<&'a str>),
    Recorded,
    Request(&'a Job),
    Give(&'a str, Value),
    Works,
    Right,
    ShouldBe(&'a str, Value),
    WontWork,
    /// Asks for something from the first value to the second. One of them may be open.
    Within(Option<Value>, Option<Value>),
    AnyOf(Vec<Value>),
    OnlyThis(&'a str, Value),
    Haggle(Value),
    Name(&'a str),
    Spelled(&'a str),
    /// An entry of the contract's `input`: its key in words, and its value.
    Fact(&'a str, &'a str),
    Unknown,
    NoPhone,
    Private,
    NoPreference,
    FineIfFree,
    CannotPay,
    CanPay,
    CannotBook,
    GoAhead,
    NotYet,
    NothingElse,
    Waiting,
    Pardon,
    /// Leads in a question about a number, and is ready while that is rendered.
    ToBeSure,
    /// The same for a summary.
    ReadingBack,
    CannotDo(&'a str, Value),
    MustBe(&'a str, Vec<Value>),
    /// The limits on a value. One of them may be open.
    MustLie(Option<Value>, Option<Value>),
    /// Asks for another value of the field.
    Instead(&'a str),
    Lost,
    StillThere,
    Here,
    Well,
    /// Leaves without taking anything.
    NoDeal,
    /// Leaves because time is up or nobody answers.
    MustGo,
    /// Leaves because a number could not be made out.
    CannotHear,
    /// Ends a call in which nothing was taken down.
    CannotHelp,
    /// Ends one in which something was.
    Noted,
    Thanks,
    Goodbye,
}

impl Line<'_> {
    pub fn text(&self, language: Language) -> String {
        match language {
            Language::En => english::say(self),
            Language::Ja => japanese::say(self),
        }
    }
}
