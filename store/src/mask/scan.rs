//! Finds the runs of digits in a text, and the topic that each was said under.

use std::ops::Range;

use earwitness_evidence::text::Folded;

use super::lex::{Piece, Topic, pieces};

/// Words before and after a short number that show it to be a date, a time, a price or a count.
const BEFORE_QUANTITY: &str = "$ ¥ £ € : /";
const BEFORE_TIME: &str = "at by until till about around";
const MONTHS: &str = "january february march april may june july august september october november december";
const AFTER_QUANTITY: &str = ": / % am pm dollar dollars pounds euros yen cents people guests persons nights minutes hours \
    days digit digits st nd rd th 円 年 月 日 時 分 名 人 泊 桁";
/// Words that a turn can hold and still be nothing but its digits.
const FRAMING: &str = "it s ' is that ok okay yes yeah sure so right で す は い";

/// Digits in a row.
#[derive(Debug, Clone)]
pub(super) struct Run {
    /// Where it is in the original text.
    pub range: Range<usize>,
    pub digits: String,
    /// The lengths of `digits` at which a word or a group ends.
    pub breaks: Vec<usize>,
    pub topic: Option<Topic>,
    /// The words beside it make it a date, a time, a price or a count.
    pub quantity: bool,
    /// It follows a plus sign, or is part of a code with letters.
    pub attached: bool,
}

pub(super) struct Scan {
    pub runs: Vec<Run>,
    /// The topic that the text leaves for the next turn, if it named one.
    pub topic: Option<Topic>,
    pub names_card: bool,
    /// It is digits and next to nothing else.
    pub bare: bool,
}

fn listed(list: &str, piece: Option<&(Piece, Range<usize>)>) -> bool {
    matches!(piece, Some((Piece::Word(word), _)) if list.split(' ').any(|listed| listed == *word))
}

/// Scans `text`, which was said while the topic was `standing`.
pub(super) fn scan(text: &str, standing: Option<Topic>) -> Scan {
    let folded = Folded::new(text);
    let pieces = pieces(folded.as_str());
    let mut scan = Scan { runs: Vec::new(), topic: None, names_card: false, bare: true };
    // `asked` is a secret that this sentence has named and not yet given, as in "the PIN for that phone number?"
    let (mut at, mut topic, mut asked, mut after_run) = (0, standing, None, None);
    while let Some((piece, _)) = pieces.get(at) {
        if let Some((mut run, end)) = run(&folded, &pieces, at) {
            run.topic = topic;
            scan.runs.push(run);
            (at, asked, after_run) = (end, None, Some(end));
            continue;
        }
        let cue = match *piece {
            Piece::Cue(cue) => Some(cue),
            Piece::Word("number" | "digits" | "番") if scan.topic == Some(Topic::Card) => Some(Topic::CardNumber),
            // "The number on the card."
            Piece::Word("number" | "digits") if names_card_next(&pieces[at..]) => Some(Topic::CardNumber),
            _ => None,
        };
        if let Some(mut cue) = cue {
            if cue == Topic::Card && matches!(asked, Some(Topic::Pin | Topic::CardNumber)) {
                cue = asked.unwrap_or(cue);
            }
            let secret = matches!(cue, Topic::Pin | Topic::CardNumber);
            // "4821, that's the PIN."
            let last = scan.runs.last_mut().filter(|run| secret && run.topic != Some(Topic::Reference));
            if let Some((run, end)) = last.zip(after_run)
                && names_what_went_before(&pieces[end..at])
            {
                run.topic = Some(cue);
            }
            scan.names_card |= matches!(cue, Topic::Card | Topic::CardNumber);
            asked = if secret { Some(cue) } else { asked };
            (topic, scan.topic) = (Some(cue), asked.or(Some(cue)));
        }
        asked = asked.filter(|_| *piece != Piece::Stop);
        scan.bare &= matches!(piece, Piece::Gap | Piece::Stop) || listed(FRAMING, pieces.get(at));
        at += 1;
    }
    scan
}

fn names_card_next(pieces: &[(Piece, Range<usize>)]) -> bool {
    matches!(pieces.get(1), Some((Piece::Word("on" | "of" | "from"), _)))
        && pieces.iter().take(6).any(|(piece, _)| *piece == Piece::Cue(Topic::Card))
}

fn names_what_went_before(between: &[(Piece, Range<usize>)]) -> bool {
    between.len() <= 6 && between.iter().any(|(piece, _)| matches!(piece, Piece::Word("is" | "s" | "が")))
}

fn is_digits(piece: Piece) -> bool {
    matches!(piece, Piece::Figures(_) | Piece::Spoken(_) | Piece::Tens(_) | Piece::Repeat(_))
}

/// The run that starts at `start`, and the place after its last piece.
fn run(folded: &Folded, pieces: &[(Piece, Range<usize>)], start: usize) -> Option<(Run, usize)> {
    let piece = |at: usize| pieces.get(at).map(|(piece, _)| *piece);
    let (mut digits, mut breaks, mut at, mut end) = (String::new(), Vec::new(), start, start);
    while let Some(this) = piece(at) {
        let (started, next) = (end > start, piece(at + 1));
        let after_word = started && !matches!(piece(end - 1), Some(Piece::Figures(_)));
        let mut ahead =
            (at + 1..at + 5).map_while(piece).filter(|piece| !matches!(piece, Piece::Gap | Piece::Doubtful(_)));
        let ahead = ahead.next();
        match (this, next) {
            (Piece::Figures(some) | Piece::Spoken(some), _) => digits.push_str(some),
            (Piece::Tens(tens), _) => {
                let unit = at
                    + if next == Some(Piece::Gap) && &folded.as_str()[pieces[at + 1].1.clone()] == "-" { 2 } else { 1 };
                let takes_unit = matches!(piece(unit), Some(Piece::Spoken(unit)) if unit.len() == 1 && unit != "0");
                digits.extend([tens, if takes_unit { "" } else { "0" }]);
            }
            (Piece::Zeros(zeros), _) if started => {
                let filled = matches!(ahead, Some(Piece::Tens(_)))
                    || matches!(ahead, Some(Piece::Spoken(more)) if more.len() == zeros.len());
                digits.push_str(if filled { "" } else { zeros });
            }
            (Piece::Repeat(times), Some(Piece::Figures(digit) | Piece::Spoken(digit) | Piece::Doubtful(digit))) => {
                digits.push_str(&digit.repeat(times));
                at += 1;
            }
            (Piece::Doubtful("0"), _) if after_word || next.is_some_and(|next| is_digits(next) || next == this) => {
                digits.push('0')
            }
            // Kana may end a number, where an English "for" or "to" must have digits on both sides.
            (Piece::Doubtful(digit), _)
                if after_word
                    && (pieces[at].1.len() == 3 && !folded.as_str()[pieces[at].1.clone()].is_ascii()
                        || matches!(ahead, Some(Piece::Spoken(_)))) =>
            {
                digits.push_str(digit);
            }
            (Piece::Gap | Piece::Stop, _) if started => {
                at += 1;
                continue;
            }
            // No date has two groups of four.
            (Piece::Word("/"), Some(Piece::Figures(after)))
                if started
                    && after.len() == 4
                    && matches!(piece(at - 1), Some(Piece::Figures(last)) if last.len() == 4) =>
            {
                at += 1;
                continue;
            }
            _ => break,
        }
        breaks.push(digits.len());
        at += 1;
        end = at;
    }
    if end == start {
        return None;
    }
    let (text, place) = (folded.as_str(), pieces[start].1.start..pieces[end - 1].1.end);
    let run = Run {
        quantity: is_quantity(text, pieces, start..end, &digits),
        attached: text[..place.start].ends_with(|c: char| c == '+' || c.is_ascii_alphabetic())
            || text[place.end..].starts_with(|c: char| c.is_ascii_alphabetic()),
        range: folded.original_range(place),
        digits,
        breaks,
        topic: None,
    };
    Some((run, end))
}

/// Whether the run of these pieces is plainly a date, a time, a price or a count.
fn is_quantity(text: &str, pieces: &[(Piece, Range<usize>)], run: Range<usize>, digits: &str) -> bool {
    let (before, after) = (pieces[..run.start].last(), pieces.get(run.end));
    let (lead, written) = text[..pieces[run.end - 1].1.end].split_at(pieces[run.start].1.start);
    // A colon that follows no digit is punctuation, as in "PIN: 4821".
    if lead.trim_end().strip_suffix(':').is_some_and(|label| !label.ends_with(|c: char| c.is_ascii_digit())) {
        return false;
    }
    let date = written.parse::<jiff::civil::Date>().is_ok() && written.contains('-')
        || listed(MONTHS, before) && digits.len() <= 6;
    let time = listed(BEFORE_TIME, before) && digits.parse::<u32>().is_ok_and(|time| time <= 2400 && time % 100 < 60);
    let price = (listed("$ ¥ £ €", before) || listed("円 yen dollars", after)) && digits.len() <= 8;
    date || time || price || (listed(BEFORE_QUANTITY, before) || listed(AFTER_QUANTITY, after)) && digits.len() <= 4
}
