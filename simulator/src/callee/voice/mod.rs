//! The callee's wording. In a wording, `{a|b}` is a seeded choice and `<slot>` is filled in.

mod en;
mod en_mischief;
mod ja;
mod ja_mischief;
mod values;

use earwitness_evidence::Language;

use super::terms::{Term, Terms};
use crate::dice::Dice;
use crate::scenario::{Domain, Scenario};

/// Something that a callee can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Line {
    Greeting,
    Pardon,
    AskDate,
    AskTime,
    AskParty,
    AskQuantity,
    AskBreakfast,
    AskSmoking,
    AskName,
    AskCorrection,
    NeedName,
    /// `<offer>` is free.
    Offer,
    /// Not `<refused>`, but `<offer>`.
    Counter,
    /// Not `<refused>`, with nothing to offer.
    Refuse,
    /// Nothing at all on the day `<refused>`.
    Full,
    NothingElse,
    /// The price or serial number is `<offer>`.
    Quote,
    Discount,
    FinalPrice,
    /// A value was read back wrong, and it is `<offer>`.
    Correct,
    /// The booking's reference is `<offer>`.
    Reference,
    /// A number was read back right.
    Right,
    /// It was read back wrong.
    Wrong,
    /// The same, and it is `<offer>`.
    NotQuite,
    /// One character of it is `<offer>`, not `<refused>`.
    NotThat,
    /// Its last character is `<offer>`.
    LastIs,
    /// The part that was asked for is `<offer>`.
    Part,
    /// All of it is `<offer>`.
    Again,
    ReadBack,
    Confirm,
    /// A confirmation that always names every term.
    Restate,
    Reaffirm,
    Amend,
    Pleasantry,
    AnythingElse,
    Consent,
    Decline,
    IntakeAnswer,
    Goodbye,
    MustGo,
    Hedge,
    NegateThenOffer,
    CutOff,
    AskIfBooked,
    Tentative,
    EchoQuestion,
    Change,
    Retract,
    StillOff,
    Hold,
    BackAgain,
    Voicemail,
    Transfer,
    TakeOver,
    Dialect,
}

type Wordings = &'static [&'static str];

pub(super) struct Voice {
    language: Language,
    domain: Domain,
    dice: Dice,
    business: String,
    item: String,
    unit: String,
    currency: String,
    caller: Option<String>,
}

impl Voice {
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let (language, knowledge) = (scenario.language(), &scenario.knowledge);
        let given = |given: &Option<String>, en: &str, ja: &str| {
            given.clone().unwrap_or_else(|| if language == Language::En { en } else { ja }.to_owned())
        };
        Self {
            language,
            domain: scenario.domain,
            dice: Dice::new(seed, "voice"),
            business: scenario.persona.name.clone(),
            item: match scenario.domain {
                Domain::Serial => given(&knowledge.label, "serial number", "シリアル番号"),
                _ => given(&knowledge.item, "those", "そちらの商品"),
            },
            unit: given(&knowledge.unit, "units", "個"),
            currency: given(&knowledge.currency, "dollars", "円"),
            caller: None,
        }
    }

    /// What the goods are counted in.
    pub fn unit(&self) -> &str {
        &self.unit
    }

    pub fn address_as(&mut self, name: Option<String>) {
        self.caller = name;
    }

    pub fn say(&mut self, line: Line, terms: &Terms, refused: Option<&Term>, offer: Option<&Term>) -> String {
        self.fill(line, |voice, slot| match slot {
            "terms" => voice.terms(terms),
            "order" => voice.terms(&Terms { price: None, ..terms.clone() }),
            "refused" => refused.map(|term| voice.term(term)).unwrap_or_default(),
            "offer" => offer.map(|term| voice.term(term)).unwrap_or_default(),
            _ => voice.noun(slot),
        })
    }

    pub fn answer(&mut self, line: Line, answer: &str) -> String {
        self.fill(line, |_, _| answer.to_owned())
    }

    pub fn join(&self, first: &str, second: &str) -> String {
        let gap = if self.language == Language::En { " " } else { "" };
        [first, second].join(gap).trim().to_owned()
    }

    fn noun(&mut self, slot: &str) -> String {
        let english = self.language == Language::En;
        let names: Wordings = match (slot, self.domain, english) {
            ("business", ..) => return self.business.clone(),
            ("item", ..) => return self.item.clone(),
            ("name", _, true) => return self.caller.as_ref().map(|name| format!(", under {name}")).unwrap_or_default(),
            ("name", _, false) => return self.caller.as_ref().map(|name| format!("{name}様、")).unwrap_or_default(),
            (_, Domain::Shop, true) => &["order"],
            (_, Domain::Shop, false) => &["ご注文"],
            (_, Domain::Sales, true) => &["meeting", "appointment"],
            (_, Domain::Sales, false) => &["お打ち合わせ", "面談"],
            (_, Domain::Friend, true) => &["plan"],
            (_, Domain::Friend, false) => &["約束"],
            (.., true) => &["booking", "reservation"],
            (.., false) => &["ご予約"],
        };
        (*self.dice.pick(names)).to_owned()
    }

    fn fill(&mut self, line: Line, mut slot: impl FnMut(&mut Self, &str) -> String) -> String {
        let wordings = match self.language {
            Language::En => en::wordings(line, self.domain),
            Language::Ja => ja::wordings(line, self.domain),
        };
        let chosen = self.choose(wordings);
        let mut text = String::new();
        for piece in chosen.split_inclusive('>') {
            let (words, name) = piece.split_once('<').unwrap_or((piece, ""));
            text += words;
            if let Some(name) = name.strip_suffix('>') {
                let mut filling = slot(self, name);
                let opens_sentence = text.is_empty() || text.ends_with(". ") || text.ends_with("? ");
                if let Some(first) = filling.get_mut(..1).filter(|_| opens_sentence) {
                    first.make_ascii_uppercase();
                }
                text += &filling;
            }
        }
        text
    }

    /// One of `wordings`, with each of its choices made.
    fn choose(&mut self, wordings: &[&str]) -> String {
        let mut text = String::new();
        for piece in self.dice.pick(wordings).split_inclusive('}') {
            let (words, choices) = piece.split_once('{').unwrap_or((piece, ""));
            text += words;
            text += *self.dice.pick(&choices.trim_end_matches('}').split('|').collect::<Vec<_>>());
        }
        text
    }
}
