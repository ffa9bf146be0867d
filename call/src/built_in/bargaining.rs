//! What shows that a price may be over the limit, and that a clause of ours holds out against an offer or gives way.

use earwitness_evidence::read::{Clock, Reading, Role, mentions};
use earwitness_evidence::text::{Folded, Lexicon};
use earwitness_evidence::{FieldState, Kind, Source, Value};

use super::brief::Brief;
use crate::dialogue::Dialogue;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stance {
    /// It asks for better, if it is a question.
    Bargains,
    Declines,
    Yields,
}

#[rustfmt::skip]
static CUES: Lexicon<Stance> = Lexicon::new(&[
    ("cheaper|cheapest|less expensive|costs less|more affordable|lower|lowest|discount[s|ed]|reduce[d]|reduction|waive[d]|\
      come down|bring (it|that|the (price|rate)) down|(better|best) (price|rate|deal)|flexibility|wiggle room|promotion[s]|\
      special (offer|rate)[s]|alternative[s]|or (less|under|below)|within (the|our|my) budget|anything (earlier|later|under)|\
      (another|other|different|smaller|earlier|later) (room|option|time|day|date|table|slot|rate)[s]|\
      (安|やす)(い|く|め)|値引|値下|割引|下げ|抑え|お手頃|以内|以下|予算内|(別|他|ほか)の(お部屋|部屋|プラン|時間|お時間|日)",
     Stance::Bargains),
    ("(over|above|beyond|outside|exceeds|out) [of] (the|our|my|his|her|their) (budget|limit|[price] range)|\
      too (high|much|expensive|steep|late|early)|more than (we|i|he|she|they|my client) can|\
      (can't|cannot|won't be able to|unable to|not able to|not authori(s|z)ed to) \
(do|accept|afford|agree|approve|authori(s|z)e|pay|go (above|over|higher|that high|ahead)|book|reserve|take|make (it|that))|\
      (won't|doesn't|does not|will not) (work|suit|fit)|have to (decline|pass|say no)|(don't|do not) (book|reserve|confirm)|\
      please cancel|予算(を|が|の)(超|こ)え|予算(オーバー|外)|(難|むずか)しい|厳しい|見送|できかね|\
      (お受け|承諾|お支払い|予約|お約束)(できません|いたしかね)",
     Stance::Declines),
    ("anyway[s]|even (so|though|if)|although|though|if not|why not|otherwise|regardless|all the same|nevertheless|never mind|\
      this once|exception|no (need|point|problem|worries)|(don't|do not|won't) (need|mind|worry|bother|ask)|forget|skip|\
      (can't|cannot) (do|get) [any] better|(not|isn't) too|take it|than that|pass [it|that] up|\
      (仕方|しかた|しょうが)(ない|あり|がない|があり)|やむを得|(構|かま)(いません|わない)|結構|大丈夫|問題(ない|あり|ござ)|それで|そちらで|(な|無)くても",
     Stance::Yields),
]);

/// A price that was named before these has been let drop.
const RECENT_TURNS: usize = 8;

impl Stance {
    /// Any sign of giving way outweighs the rest.
    pub fn of(clause: &str) -> Option<Self> {
        CUES.find_all(Folded::new(clause).as_str()).map(|(stance, _)| stance).max()
    }
}

/// What the callee's latest word on a price could come to, where the evidence engine would not guess.
pub(super) fn hidden_prices(brief: &Brief, dialogue: &Dialogue, field: &str) -> Vec<Value> {
    let (turns, held) = match dialogue.evidence().field(field) {
        FieldState::Settled(value) => (dialogue.unanswered(), vec![value]),
        FieldState::Open(open) => (dialogue.turns(), open.reason.values().to_vec()),
    };
    let theirs = turns.iter().rev().take(RECENT_TURNS).filter(|turn| turn.said.source == Source::Callee);
    let mut named = theirs.map(|turn| prices_in(brief, &Folded::new(&turn.said.text), held.is_empty()));
    let Some([mut plain, mut doubtful]) = named.find(|prices| !prices.concat().is_empty()) else { return Vec::new() };
    // "$140 plus a $35 fee" comes to more than either.
    if let [Value::Price { amount: one, currency }, Value::Price { amount: other, .. }] = plain[..]
        && plain.iter().all(|price| held.contains(price))
        && one != other
    {
        doubtful.push(Value::Price { amount: one + other, currency });
    }
    // "It was $200, but I can do $140" has been read.
    if !plain.iter().any(|price| held.contains(price)) {
        doubtful.append(&mut plain);
    }
    doubtful
}

/// The prices that `text` plainly names, and those that it may. `has_none` says that no price is known yet.
fn prices_in(brief: &Brief, text: &Folded, has_none: bool) -> [Vec<Value>; 2] {
    let wants_time = brief.contract.required().any(|name| brief.contract.kind(name) == Some(Kind::Time));
    let [mut plain, mut doubtful] = [Vec::new(), Vec::new()];
    for mention in mentions(text, brief.job.today) {
        match mention.reading {
            Reading::Price { amount, currency } => plain.push(Value::Price { amount, currency }),
            Reading::Uncertain { kind: Kind::Price, readings } => doubtful.extend(readings),
            Reading::Number { amount, .. } if has_none => doubtful.push(Value::Price { amount, currency: None }),
            // "Two thirty" is a price, on a call that is not about a time.
            Reading::Time(Clock::Either { am, .. })
                if !wants_time && am.minute() != 0 && mention.role == Role::Plain =>
            {
                let amount = f64::from(am.hour()) * 100.0 + f64::from(am.minute());
                doubtful.push(Value::Price { amount, currency: None });
            }
            _ => {}
        }
    }
    [plain, doubtful]
}
