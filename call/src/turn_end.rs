//! How much silence ends the callee's turn. It depends on what the words mean.
//!
//! People pause for 150 to 600 ms inside a turn, and longest at commas, so no one figure is both
//! quick and safe. Words that hand over the floor need only a breath; words that promise more get
//! the benefit of the doubt.

use std::time::Duration;

use earwitness_evidence::text::{Folded, Lexicon};
use earwitness_evidence::{Act, Clause};

use crate::dialogue::{Dialogue, Turn};
use crate::spelled::{self, Progress};
use crate::topic::{Topic, Topics};

/// After a question. Anything shorter is also heard between the words of one, and between two sentences.
const ASKED: Duration = Duration::from_millis(280);
/// After a bare yes to our question.
const ANSWERED: Duration = Duration::from_millis(480);
/// After a remark that may be the whole turn or only its start. It is the most that fits the 650 ms budget.
pub(crate) const LIKELY_OVER: Duration = Duration::from_millis(620);
/// After words that only open a turn: "I'm sorry," or "Well,".
const OPENED: Duration = Duration::from_millis(1000);
/// In the middle of a sentence or of a number.
const UNFINISHED: Duration = Duration::from_millis(1400);

/// A clause of fewer bytes than this is a single word.
const SHORT: usize = 8;
/// A clause of more words than this that merely names a detail is more likely a remark than a request.
const LONGEST_HINT: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// No sentence ends on it.
    Dangling,
    /// Only a question ends on it: "What name is it under?"
    Stranded,
    /// The speaker is about to go on.
    Hesitation,
    /// A whole phrase whose last word would otherwise look unfinished.
    Whole,
    /// Turns the values before it into a question, even if the recogniser wrote no question mark.
    Tag,
}

static ENDINGS: Lexicon<Ending> = Lexicon::new(&[
    ("a|an|the|and|but|or|because|if|unless|although|however|my|your|our|their|than|between", Ending::Dangling),
    ("i|we|i'm|we're|i'll|we'll|i've|we've|it's|that's|there's|you're|so|either|only", Ending::Dangling),
    ("(how|what) about|(does|would|will) that|(would|could|do|did) you|(can|could|may|shall) i", Ending::Dangling),
    ("(and|so) (what|which|how|who)", Ending::Dangling),
    ("at|for|to|of|with|from|under|on|about|until|by|is|are|be|have|got|do|need", Ending::Stranded),
    (
        "(thanks|thank you) for (holding|waiting)|sorry (to keep you waiting|about the wait|for the wait)|hi|hey|(hi|hey|hello) there",
        Ending::Hesitation,
    ),
    (
        "um|uh|er|erm|hmm|well|actually|unfortunately|let's see|let me see|えーと|えっと|ええと|あの|あのー",
        Ending::Hesitation,
    ),
    ("(think|hope|guess|afraid|believe|or) so|(hold|hang|go|carry|come) on|(we|i|will|can|sure) do", Ending::Whole),
    (
        "(it|that|there) is|(we|you) are|(we|i) have|(we|i) (need|got)|(like|want|happy|love|able) to|(it|that|this) (under|for)|(as|very) well|know about|(go|good|by) by",
        Ending::Whole,
    ),
    (
        "correct|right|(sound|sounds|all|any) (good|okay|ok)|happy with that|want (it|that)|suits you|works for you",
        Ending::Tag,
    ),
]);

/// Words that announce a read-back, which is not over until it has had its values.
static RECAPS: Lexicon<()> = Lexicon::new(&[(
    "(me|i'll) (read|repeat) (that|it|this|those)|reading (it|that) back|here's what|(just|so) to (check|confirm|recap)|\
     to (summarize|summarise|recap|sum up)",
    (),
)]);

/// Opens like a question, but is the first half of a sentence.
static CONDITIONS: Lexicon<()> = Lexicon::new(&[("should (you|anything|your|there)|were you to|had (i|we|you)", ())]);
/// The words that end a leave-taking. Thanks may only begin one.
static FAREWELLS: Lexicon<()> = Lexicon::new(&[("bye|goodbye|so long|take care|see you|have a|good night|失礼", ())]);
/// The answers that are often the whole turn. "Great" and "lovely" seldom are.
static BARE_ANSWERS: Lexicon<()> =
    Lexicon::new(&[("yes|yeah|yep|correct|right|it is|we do|i (do|can)|はい|ええ|そうです", ())]);

/// The silence after which the last turn of `dialogue` is taken to be over.
pub(crate) fn silence_needed(dialogue: &Dialogue) -> Duration {
    let Some(turn) = dialogue.turns().last() else { return LIKELY_OVER };
    let clauses = Topics::of(turn);
    // "…, please" and "…, sir" trail the clause that matters.
    let last = clauses.iter().rfind(|(clause, topics)| !is_tail(clause, topics)).or(clauses.last());
    let Some((last, topics)) = last else { return LIKELY_OVER };
    let (asked, marked) = (topics.are_plainly_asked(), turn.said.text.ends_with(['?', '？']));
    let we_asked = dialogue.agent_asked();
    let says = |act| clauses.iter().any(|(clause, _)| clause.act == act);
    let has_values = clauses.iter().any(|(clause, _)| !clause.values.is_empty());
    let only = |acts: &[Act]| !has_values && clauses.iter().all(|(clause, _)| acts.contains(&clause.act));
    let trails = turn.said.text.ends_with([',', '、']);
    let is_brief = turn.said.text.split_whitespace().count() <= 2;
    let has = |phrases: &Lexicon<()>, text: &str| phrases.find_all(Folded::new(text).as_str()).next().is_some();
    let recaps = has(&RECAPS, &turn.said.text);
    let is_hint = topics.are_asked() && last.text.split_whitespace().count() <= LONGEST_HINT && !has_number(&last.text);
    match spelled::progress(dialogue) {
        Some(Progress::Partial) => return UNFINISHED,
        Some(Progress::Whole) => return ASKED,
        None => {}
    }
    match (ending(&turn.said.text), last.act) {
        (Some(Ending::Dangling), _) => UNFINISHED,
        (Some(Ending::Stranded), _) if !topics.are_asked() => UNFINISHED,
        (Some(Ending::Hesitation), _) if !marked => OPENED,
        (Some(Ending::Tag), _) if has_values => ASKED,
        _ if !marked && is_partial_read_back(dialogue, recaps) => OPENED,
        _ if !marked && recaps => LIKELY_OVER,
        _ if only(&[Act::Apology]) => OPENED,
        _ if trails && !last.values.is_empty() => OPENED,
        _ if trails || has(&CONDITIONS, &last.text) => LIKELY_OVER,
        // "Hello?", "Sorry?" and "What?" are often followed by the real question.
        _ if last.text.len() < SHORT && last.asks.is_empty() && !has_values && asked => LIKELY_OVER,
        (_, Act::ReadBack) if !marked && !last.values.is_empty() => LIKELY_OVER,
        (_, Act::Repeat) if !marked => LIKELY_OVER,
        _ if asked => ASKED,
        // Nobody is waiting for the reply to "let me check", and the result often follows.
        _ if says(Act::Wait) && only(&[Act::Wait, Act::Yes, Act::Thanks, Act::Other]) && !topics.are_asked() => OPENED,
        _ if only(&[Act::Yes, Act::Thanks, Act::Apology]) && is_brief && !we_asked && !dialogue.is_done() => OPENED,
        // A bare answer to our question. A "no" is nearly always explained.
        _ if only(&[Act::Yes]) && we_asked && clauses.len() == 1 && has(&BARE_ANSWERS, &last.text) => ANSWERED,
        (_, Act::Goodbye) if has(&FAREWELLS, &last.text) => ASKED,
        _ if is_hint => ASKED,
        // One word that means nothing to us is most likely an "ah" or a name, with the real turn to come.
        _ if we_asked && only(&[Act::Other]) && !turn.said.text.contains(' ') && turn.said.text.is_ascii() => OPENED,
        _ => LIKELY_OVER,
    }
}

/// Whether the last turn is the start of a read-back: it has announced one, or lists only some of the terms that we gave.
fn is_partial_read_back(dialogue: &Dialogue, announced: bool) -> bool {
    let values = |turn: &Turn| turn.reading.clauses.iter().flat_map(|clause| &clause.values).count();
    let ours = dialogue.agent_turns().map(values).max().unwrap_or_default();
    dialogue.turns().last().is_some_and(|turn| {
        let lists = turn.reading.clauses.last().is_some_and(|last| {
            let checks = last.text.contains("you") || last.text.contains("just");
            !last.values.is_empty() && !checks && !matches!(last.act, Act::Commitment | Act::Promise | Act::Refusal)
        });
        let repeats = lists && turn.reading.new_number.is_none() && !dialogue.agent_asked();
        values(turn) < ours && (repeats || announced)
    })
}

fn is_tail(clause: &Clause, topics: &Topics) -> bool {
    clause.act == Act::Other && !topics.are_asked() && topics.has(Topic::Courtesy) && clause.text.len() < SHORT
}

/// Whether a recogniser may start afresh after these words. A number may go on after any pause.
pub(crate) fn closes_sentence(text: &str) -> bool {
    let folded = Folded::new(text);
    let words = folded.as_str().trim_end_matches(|c: char| !c.is_alphanumeric());
    let mentions = earwitness_evidence::read::mentions(&folded, jiff::civil::Date::ZERO);
    let ends_on_value = mentions.last().is_some_and(|mention| mention.range.end >= words.len());
    text.ends_with(['.', '?', '!', '。', '？'])
        && !ends_on_value
        && matches!(ending(text), None | Some(Ending::Whole | Ending::Tag))
}

/// Whether the words may hold a number.
pub(crate) fn has_number(text: &str) -> bool {
    !earwitness_evidence::read::mentions(&Folded::new(text), jiff::civil::Date::ZERO).is_empty()
}

fn ending(text: &str) -> Option<Ending> {
    if text.ends_with("...") || text.ends_with(['-', '…']) {
        return Some(Ending::Hesitation);
    }
    let folded = Folded::new(text);
    let words = folded.as_str().trim_end_matches(|c: char| !c.is_alphanumeric());
    ENDINGS.find_all(words).last().filter(|(_, at)| at.end == words.len()).map(|(ending, _)| ending)
}
