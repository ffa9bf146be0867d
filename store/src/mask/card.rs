//! Tells a payment card's number by its digits alone.

use super::scan::Run;

/// The fewest digits that, near the word "card", are taken for its number whatever they are.
pub(super) const SHORTEST: usize = 12;
/// Two phone numbers in a row. In a longer run, a card's number is looked for everywhere.
const LONGEST_ORDINARY: usize = 22;

/// Whether the digits have an issuer's prefix, a length that this issuer uses, and the right check digit.
pub(super) fn is_card(digits: &str) -> bool {
    let Some(prefix) = digits.get(..4).and_then(|prefix| prefix.parse::<u32>().ok()) else { return false };
    let issued = match digits.len() {
        // Diners Club.
        14 => matches!(prefix, 3000..=3059 | 3600..=3699 | 3800..=3999),
        // American Express.
        15 => matches!(prefix, 3400..=3499 | 3700..=3799),
        // Mir, Mastercard, JCB, Visa, Maestro, Discover, UnionPay and RuPay.
        16 => matches!(prefix, 2200..=2204 | 2221..=2720 | 3000..=3059 | 3528..=3699 | 3800..=6999 | 8100..=8299),
        19 => matches!(prefix, 3528..=3589 | 4000..=5099 | 5600..=6999),
        _ => false,
    };
    let luhn = digits.bytes().rev().enumerate().map(|(place, digit)| {
        let value = u32::from(digit - b'0') << (place % 2);
        value / 10 + value % 10
    });
    issued && luhn.sum::<u32>().is_multiple_of(10)
}

/// The card number in a run. A stray digit or two may come before it, and its expiry date and code after.
pub(super) fn card_in(run: &Run) -> Option<&str> {
    let starts = [0].into_iter().chain(run.breaks.iter().copied().take_while(|start| *start <= 2));
    let ends = || run.breaks.iter().rev().copied().take_while(|end| run.digits.len() - end <= 8);
    let mut likely = starts.flat_map(|start| ends().filter_map(move |end| run.digits.get(start..end)));
    likely.find(|digits| is_card(digits)).or_else(|| card_among_others(run))
}

/// The card number among other digits, as when it is said twice or straight after a phone number.
fn card_among_others(run: &Run) -> Option<&str> {
    let in_fours = |start: &usize| (1..=4).all(|group| run.breaks.binary_search(&(start + group * 4)).is_ok());
    let starts = [0].into_iter().chain(run.breaks.iter().copied());
    let starts = starts.filter(|start| run.digits.len() > LONGEST_ORDINARY || in_fours(start));
    let spans = starts.flat_map(|start| [14, 15, 16, 19].map(|length| start..start + length));
    let whole_groups = spans.filter(|span| run.breaks.binary_search(&span.end).is_ok());
    whole_groups.filter_map(|span| run.digits.get(span)).find(|digits| is_card(digits))
}

/// The card number that ends with the last of these runs, if each stops where a printed group does.
pub(super) fn card_across(runs: &[&str]) -> Option<String> {
    (2..=runs.len().min(5)).find_map(|count| {
        let parts = &runs[runs.len() - count..];
        let digits = parts.concat();
        let mut breaks = parts[..count - 1].iter().scan(0, |length, part| {
            *length += part.len();
            Some(*length)
        });
        let grouped = breaks.all(|at| if digits.len() < 16 { at == 4 || at == 10 } else { at.is_multiple_of(4) });
        (grouped && is_card(&digits)).then_some(digits)
    })
}
