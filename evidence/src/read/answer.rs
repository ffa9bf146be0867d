//! Words that are known to answer a question for one kind of value.

use jiff::civil::Date;

use super::{Bound, mentions, spelled};
use crate::text::Folded;
use crate::value::{Kind, Value};

/// A shorter run is a word of the sentence: "one moment".
pub(crate) const SHORTEST_CODE: usize = 3;

/// The one value of `kind` in `text`, or `None` if it has none or several. A code keeps its leading zeros.
pub fn value_in(kind: Kind, text: &str, today: Date) -> Option<Value> {
    let folded = Folded::new(text);
    let mut values: Vec<Value> = if kind.is_code() {
        let runs = spelled::runs(&folded, &[]).into_iter();
        runs.filter(|run| run.chars.len() >= SHORTEST_CODE && run.has_digit())
            .map(|run| Value::Text(run.chars))
            .collect()
    } else {
        let exact = mentions(&folded, today).into_iter().filter(|mention| mention.bound == Bound::Exact);
        exact.flat_map(|mention| mention.reading.candidates(kind)).collect()
    };
    values.dedup();
    values.pop().filter(|_| values.is_empty())
}

/// The value of `kind` that two recognisers' texts agree on, however each wrote it.
///
/// ```
/// use earwitness_evidence::{Kind, Value, agreed_value};
///
/// let today = jiff::civil::date(2027, 3, 1);
/// let agreed = agreed_value(Kind::Reference, "0-44. 19", "OH DOUBLE FOUR ONE NINE", today);
/// assert_eq!(agreed, Some(Value::Text("04419".into())));
/// assert_eq!(agreed_value(Kind::Price, "It's $15.", "it's fifty dollars", today), None);
/// ```
pub fn agreed_value(kind: Kind, first: &str, second: &str, today: Date) -> Option<Value> {
    let (first, second) = (value_in(kind, first, today)?, value_in(kind, second, today)?);
    first.agrees(&second).then_some(first)
}
