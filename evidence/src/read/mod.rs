//! Reads dates, times, amounts and codes from speech, in English and Japanese at once.
//!
//! One pass finds values with each language's grammar and notes the cue words before them. A second joins
//! neighbours: a weekday to its date, "evening" to its hour, the two ends of a range.

mod answer;
pub(crate) mod calendar;
mod code;
pub(crate) mod correction;
pub(crate) mod cursor;
pub(crate) mod figures;
pub(crate) mod grammar;
mod link;
mod mention;
mod relate;
mod scan;
pub(crate) mod spelled;

use jiff::civil::Date;

pub(crate) use answer::SHORTEST_CODE;
pub use answer::{agreed_value, value_in};
pub(crate) use mention::whole;
pub use mention::{Aside, Bound, Clock, DayPart, Mention, Reading, Role};

use crate::lang::{en, ja};
use crate::text::Folded;
use grammar::Grammar;

static GRAMMARS: [&Grammar; 2] = [&en::values::GRAMMAR, &ja::values::GRAMMAR];

/// The mentions in `text`, in order and never overlapping. Relative dates count from `today`.
///
/// ```
/// use earwitness_evidence::read::mentions;
/// use earwitness_evidence::text::Folded;
///
/// let text = Folded::new("Four of us, tomorrow at half past seven in the evening");
/// let found = mentions(&text, jiff::civil::date(2027, 3, 1));
/// let values: Vec<_> = found.iter().filter_map(|m| m.reading.value()).map(|v| v.to_string()).collect();
/// assert_eq!(values, ["4", "2027-03-02", "19:30"]);
/// assert_eq!(text.quote(found[0].range.clone()), "Four of us");
/// ```
pub fn mentions(text: &Folded, today: Date) -> Vec<Mention> {
    link::link(text.as_str(), scan::scan(text, today))
}
