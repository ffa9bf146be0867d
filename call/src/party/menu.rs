//! Reads a menu's options, and picks the one that leads to the job or else to a person.

use std::ops::Range;

use earwitness_evidence::text::{Folded, Lexicon};
use earwitness_evidence::{Contract, Language};

/// An option this good is taken without hearing the rest.
const PLAIN: i32 = 4;

/// What to do at a menu.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    /// Press this key.
    Press(char),
    /// Say these words.
    Say(String),
    /// Stay on the line.
    Wait,
}

/// What an option is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Use {
    Booking,
    Table,
    Room,
    Appointment,
    Order,
    New,
    Person,
    /// Lets a caller past a spam filter.
    Connect,
    Language(Language),
    Message,
    /// Something that a wrong key might set in motion, or that leads away from the job.
    Other,
}

#[rustfmt::skip]
static USES: Lexicon<Use> = Lexicon::new(&[
    ("reservation|reservations|reserve|book|booking|bookings|予約", Use::Booking),
    ("table|tables|restaurant|dining|dine|dinner|レストラン|お席", Use::Table),
    ("room|rooms|hotel|stay with us|宿泊|客室", Use::Room),
    ("appointment|appointments|schedule|scheduling|診察|診療", Use::Appointment),
    ("order|orders|ordering|sales|purchase|注文", Use::Order),
    ("new|make|place|新規|新しい", Use::New),
    ("operator|representative|agent|associate|person|someone|somebody|human|staff|host|hostess|host stand|maitre|team member|member of|\
      reception|receptionist|front desk|speak (to|with)|talk (to|with)|(all|any|for) other|(anything|everything|something) else|\
      general|customer (service|care|support)|assistance|オペレーター|スタッフ|担当|その他|そのほか|フロント|受付", Use::Person),
    ("(be|get) (connected|put through)|connect|to continue|not a (robot|telemarketer|solicitor|machine)|complete your call", Use::Connect),
    ("english|英語", Use::Language(Language::En)),
    ("japanese|日本語", Use::Language(Language::Ja)),
    ("(leave|record) (a|your) [voice] (message|voicemail)|伝言|メッセージ", Use::Message),
    ("cancel|cancellation|cancellations|change|modify|amend|existing|confirm|status|track|reschedule|pay|payment|billing|\
      accounts|accounting|private|catering|event|events|group|groups|large|banquet|banquets|wedding|weddings|gift|hours|directions|\
      location|takeout|take out|takeaway|to go|pickup|pick up|delivery|room service|spa|emergency|opt out|removed|unsubscribe|\
      text|link|callback|call back|repeat|again|more options|manager|employment|vendor|\
      キャンセル|変更|確認|取り消|宴会|団体|営業時間|テイクアウト|持ち帰り|配達|もう一度", Use::Other),
]);

/// Each key as a recogniser may write it after "press".
static KEYS: Lexicon<char> = Lexicon::new(&[
    ("0|zero|oh|ゼロ", '0'),
    ("1|one|won|一", '1'),
    ("2|two|too|to|二", '2'),
    ("3|three|三", '3'),
    ("4|four|for|四", '4'),
    ("5|five|五", '5'),
    ("6|six|六", '6'),
    ("7|seven|七", '7'),
    ("8|eight|八", '8'),
    ("9|nine|九", '9'),
    ("star|*|米印|こめじるし", '*'),
    ("pound|hash|#|シャープ", '#'),
]);
static PRESS: Lexicon<()> =
    Lexicon::new(&[("(press|dial|select|enter|push|hit|choose) [option|number|the|the number]|option", ())]);
static AFTER_KEY: Lexicon<()> = Lexicon::new(&[("番|を|、|,", ())]);
/// True for a word that opens an option's description.
static OPENERS: Lexicon<bool> = Lexicon::new(&[
    ("for|to|if|otherwise", true),
    ("(thanks|thank you) for|welcome to|listen (carefully|closely) (to|for)|through to", false),
]);
static STAY: Lexicon<()> =
    Lexicon::new(&[("(stay|remain|wait) on the line|(please|just|simply) hold|そのままお待ち", ())]);
static SPOKEN: Lexicon<()> = Lexicon::new(&[(
    "say|would you like|tell (me|us)|describe|in a few words|sentences|how can i help|お話し|おっしゃって",
    (),
)]);

/// The best choice at a menu that has said `text`, and whether it is so plain that the rest need not be heard.
pub fn choose(text: &str, contract: &Contract) -> (Choice, bool) {
    let folded = Folded::new(text);
    let text = folded.as_str();
    let options = options(text);
    let scored = options.iter().map(|(key, label)| (score(&text[label.clone()], contract), *key));
    let (japanese, wanted) = (contract.language == Language::Ja, wanted(contract));
    let said = |english: &str, in_japanese: &str| Choice::Say(if japanese { in_japanese } else { english }.into());
    let choice = match scored.rev().max_by_key(|(score, _)| *score).filter(|(score, _)| *score > 0) {
        Some((score, key)) if score > 1 || STAY.find_all(text).next().is_none() => {
            return (Choice::Press(key), score >= PLAIN);
        }
        _ if STAY.find_all(text).next().is_some() => Choice::Wait,
        _ if !options.is_empty() || SPOKEN.find_all(text).next().is_none() => Choice::Press('0'),
        _ => match (department(contract), wanted) {
            (Some(department), _) => Choice::Say(department.into()),
            (None, _) if has(text, Use::Person) && !has(text, Use::Booking) && !has(text, wanted) => {
                said("Representative.", "オペレーター。")
            }
            (None, Use::Order) => said("Place an order.", "注文。"),
            (None, Use::Appointment) => said("Appointments.", "予約。"),
            (None, Use::Person) => said("Representative.", "オペレーター。"),
            (None, _) => said("Reservations.", "予約。"),
        },
    };
    (choice, false)
}

/// Whether a key leads on from this recording: to a person, or to the mailbox itself.
pub(super) fn leads_on(folded: &Folded) -> bool {
    let text = folded.as_str();
    let onward = [Use::Booking, Use::Appointment, Use::Person, Use::Connect, Use::Message];
    let records_anyway = text.contains("the tone") || text.contains("the beep") || text.contains("発信音");
    !records_anyway && options(text).iter().any(|(_, label)| onward.iter().any(|it| has(&text[label.clone()], *it)))
}

/// Each key with the words that describe it, which may come before it or after.
fn options(text: &str) -> Vec<(char, Range<usize>)> {
    let pressed = PRESS.find_all(text).filter_map(|((), at)| {
        let rest = text[at.end..].trim_start_matches([' ', ',']);
        let (key, length) = KEYS.longest(rest)?;
        Some((key, at.start..text.len() - rest.len() + length))
    });
    let japanese = KEYS.find_all(text).filter(|(_, at)| {
        let is_alone = !text[..at.start].ends_with(|c: char| c.is_ascii() && c != ' ');
        is_alone && !text.is_ascii() && AFTER_KEY.longest(text[at.end..].trim_start()).is_some()
    });
    // "Press 1 for hours, 2 for bookings", "Sales, 1. Parts, 2." and "1, sales. 2, parts."
    let bare = KEYS.find_all(text).filter(|(_, at)| {
        let (before, after) = (text[..at.start].trim_end(), text[at.end..].trim_start());
        let is_listed =
            before.ends_with([',', '.']) || [" or", " and", " is"].iter().any(|word| before.ends_with(word));
        let is_closed =
            after.is_empty() || after.starts_with([',', '.']) || after.starts_with("for ") || after.starts_with("to ");
        is_listed && is_closed && !matches!(&text[at.clone()], "to" | "too" | "for" | "oh" | "won")
    });
    let mut keys: Vec<_> = pressed.chain(japanese).chain(bare).collect();
    keys.sort_by_key(|(_, at)| at.start);
    keys.dedup_by(|(_, later), (_, earlier)| later.start < earlier.end);

    let (mut options, mut taken) = (Vec::new(), 0);
    for (index, (key, at)) in keys.iter().enumerate() {
        let next = keys.get(index + 1).map_or(text.len(), |(_, next)| next.start);
        let lead = text[taken..at.start].trim_end_matches(['.', ' ']);
        let before = taken + lead.rfind(['.', '?', '!']).map_or(0, |stop| stop + 1)..at.start;
        let opens = |words: &str| OPENERS.find_all(words).find(|(opens, _)| *opens).map(|(_, at)| at.start);
        let after = &text[at.end..next];
        let follows = opens(after).is_some_and(|start| matches!(after[..start].trim(), "" | "," | "now" | "key"));
        let heads_item = after.starts_with(',') && text[before.clone()].trim().is_empty();
        let label = if heads_item || follows && opens(&text[before.clone()]).is_none() {
            at.end..at.end + after.find(['.', '?', '!']).unwrap_or(after.len())
        } else {
            before
        };
        taken = label.end.max(at.end);
        options.push((*key, label));
    }
    options
}

fn has(text: &str, wanted: Use) -> bool {
    USES.find_all(text).any(|(found, _)| found == wanted)
}

/// The contract's own word for the option to take.
fn department(contract: &Contract) -> Option<&str> {
    contract.input.get("department")?.as_str().map(str::trim).filter(|words| !words.is_empty())
}

fn wanted(contract: &Contract) -> Use {
    let goal = contract.goal.to_lowercase().replace(['.', '_'], " ");
    [Use::Order, Use::Appointment, Use::Table, Use::Room, Use::Booking]
        .into_iter()
        .find(|it| has(&goal, *it))
        .unwrap_or(Use::Person)
}

fn score(label: &str, contract: &Contract) -> i32 {
    if department(contract).is_some_and(|words| label.contains(Folded::new(words).as_str())) {
        return 10;
    }
    let (is, wanted) = (|it| has(label, it), wanted(contract));
    let books = !matches!(wanted, Use::Order | Use::Person);
    let elsewhere = [Use::Table, Use::Room, Use::Order].into_iter().any(|it| it != wanted && is(it)) && !is(wanted);
    let job = i32::from(books && is(Use::Booking)) * 3 + i32::from(wanted != Use::Person && is(wanted)) * 3;
    // With a department to look for, nothing else is taken before the menu has been heard out.
    let best = if department(contract).is_some() { PLAIN - 1 } else { i32::MAX };
    best.min(match () {
        () if is(Use::Language(contract.language)) || is(Use::Connect) && !is(Use::Other) => PLAIN,
        () if job > 0 && !elsewhere && (!is(Use::Other) || is(Use::New) && is(Use::Booking)) => {
            job + i32::from(is(Use::New))
        }
        () if is(Use::Person) && !is(Use::Other) && !is(Use::Message) && !elsewhere => 2,
        () if is(Use::Message) => 1,
        () => 0,
    })
}
