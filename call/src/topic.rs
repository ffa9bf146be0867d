//! What the callee is asking about, beyond the fields that the evidence engine tracks.

use earwitness_evidence::text::{Folded, Lexicon};
use earwitness_evidence::{Act, Clause};

use crate::dialogue::Turn;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    /// A term of the job, in case the words round it were misheard and the evidence engine saw no question.
    Term(&'static str),
    Name,
    FirstName,
    LastName,
    Spelling,
    /// A guess at a letter: "with an O".
    Letter,
    /// Leads in the name that a booking is held in.
    Under,
    Phone,
    Email,
    Address,
    Payment,
    /// Allergies, a high chair, an occasion.
    Needs,
    /// Who is calling, or whether it is a machine.
    Identity,
    Recording,
    /// What the call is about.
    Purpose,
    AnythingElse,
    /// Whether we are still on the line.
    Presence,
    Wellbeing,
    /// Whether some other time or day would do.
    Flexibility,
    /// A choice between things: "inside or outside".
    Preference,
    /// Whether we mind a condition.
    Consent,
    Repeat,
    /// Says that our words were lost, which asks for them again.
    Missed,
    /// Whether the booking exists already.
    Status,
    /// A word such as "which": the question is no request for a yes.
    Open,
    /// Marks a statement as a request: "I'll need a name".
    Wanted,
    Courtesy,
    /// Hides a shorter phrase inside it: "my name is".
    Nothing,
}

static TOPICS: Lexicon<Topic> = Lexicon::new(&[
    (
        "name|names|who (is|shall i put|should i put|do i put) (it|this|that|the booking|the reservation|the table)",
        Topic::Name,
    ),
    (
        "who's (it|this|that|the booking|the reservation|the table) (for|under)|who's (booking|coming)|who('s| is) the (table|booking|reservation)|call the (booking|reservation)|(booking|reservation|it) out to|whose name|名前|なまえ|氏名",
        Topic::Name,
    ),
    (
        "date|(what|which) (state|they)|(know|me) when|(what|which|the|a) day|(what|which) (night|evening)|when (you|would|were|are|do|did|is|will|for)|日にち|日付|何日",
        Topic::Term("date"),
    ),
    (
        "(what|which|a|the|that|preferred|your|arrival) time|(what|which) hour|lunch or dinner|am or pm|何時",
        Topic::Term("time"),
    ),
    (
        "how many|how (big|large)|is your (party|group)|party size|size of|number of (people|guests|diners)|number in (your|the) (party|group)|headcount|head count|人数|何名",
        Topic::Term("partySize"),
    ),
    ("breakfast|朝食", Topic::Term("breakfast")),
    ("smoking|喫煙|禁煙|たばこ|煙草", Topic::Term("smoking")),
    ("quantity|数量|いくつ|何個", Topic::Term("quantity")),
    (
        "put (it|that|this|you) (under|on her|down as)|putting down|call you by|who (it|this|that)('s| is) for",
        Topic::Name,
    ),
    ("(first|given) name", Topic::FirstName),
    ("surname|(last|family|second) name|名字|苗字", Topic::LastName),
    ("with (a|an|one|two|double) (a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|v|w|x|y|z)", Topic::Letter),
    ("under", Topic::Under),
    ("spell|spelling|spelled|spelt|つづり|綴り|スペル", Topic::Spelling),
    (
        "phone|telephone|mobile|cell|(contact|callback|call back|best|good|your) number|number (to|we can|i can|where|for you|in case)",
        Topic::Phone,
    ),
    ("reach you|contact (you|details)|電話番号|連絡先|携帯", Topic::Phone),
    ("email [address]|e mail [address]|メール[アドレス]", Topic::Email),
    ("address|postcode|post code|zip code|住所|届け先", Topic::Address),
    (
        "card [number]|deposit|pay|payment|prepay|prepayment|prepaid|fee|charge|charged|billed|up front|upfront|(paid|payable) in advance|non refundable|前払|カード|前金|支払|内金|キャンセル料",
        Topic::Payment,
    ),
    (
        "robot|bot|ai|a machine|a computer|automated|real person|human|ロボット|機械|自動音声|どちら様|どなた",
        Topic::Identity,
    ),
    (
        "who('s| is) (calling|speaking)|(who|whom) am i (speaking|talking)|who do i have|who are you|who('s| is) (this|that) (please|calling)",
        Topic::Identity,
    ),
    ("(being|call|this|you) (recorded|recording)|録音", Topic::Recording),
    (
        "(can|may|could|might) (i|we) (help|assist|be of)|(i|we) can (help|do for)|(can|may) (i|we) (do for|get) you",
        Topic::Purpose,
    ),
    (
        "calling (about|for|regarding)|(this|it) (about|regarding)|what (do|did) you (need|want)|what are you after|what can (i|we) do",
        Topic::Purpose,
    ),
    (
        "you (looking|wanting|calling|hoping) to (book|reserve|make a)|用件|要件|ご予約ですか|いかがされ|どうされ",
        Topic::Purpose,
    ),
    (
        "anything else [(i|we) can (help|do for)]|something else|(that|this) [be] (all|everything)|(他|ほか)に[は|も](何|なに|ござ|あり)|以上で",
        Topic::AnythingElse,
    ),
    ("you [still] there|hear me|anyone there|anybody there|still with me|聞こえ(ます|て)", Topic::Presence),
    ("how are you|how's it going|how are things|お元気", Topic::Wellbeing),
    (
        "(another|other|different|alternative) (time|times|day|days|date|dates|night|evening)|flexible|flexibility",
        Topic::Flexibility,
    ),
    ("earlier|later|how (late|early)|latest|earliest|(別|他|ほか)の[お](時間|日)", Topic::Flexibility),
    ("or|prefer|preference|preferences|rather|どちらが|どちらに|それとも", Topic::Preference),
    (
        "(that|this|it) [be] (ok|okay|alright|all right|fine|acceptable|a problem)|(that|this) work|you mind|(okay|ok|alright|all right|happy) with",
        Topic::Consent,
    ),
    ("よろしい(です|でしょう)か|大丈夫(です|でしょう)か", Topic::Consent),
    (
        "(is|was|has) (your|the|that) (booking|reservation|order|table|room|meeting) [been|already|all] (confirmed|booked|made|placed)",
        Topic::Status,
    ),
    (
        "(have|did) (i|we) [already] (got you|booked|book|confirm|confirmed|put you|reserve)|(are|were) you [already|all] (booked|confirmed)",
        Topic::Status,
    ),
    (
        "(do|did) you [already] (have|make) a (booking|reservation)|(is|was) (it|that) [already|all] (booked|confirmed)",
        Topic::Status,
    ),
    (
        "ましたっけ|(予約|注文)は[もう][お]済|(予約|注文)(されて|いただいて)(い|おり)ま(す|した)か|取れて[い]ますか|確定(して|されて)[い]ますか",
        Topic::Status,
    ),
    ("what|which|when|where|いつ|何|どの|どこ", Topic::Open),
    ("repeat|again|one more time|once more|もう一度|もういちど", Topic::Repeat),
    (
        "(didn't|did not|couldn't|could not|can't) [quite] (catch|hear)|missed (that|the|all|what)|(breaking|broke) up|cut out",
        Topic::Missed,
    ),
    (
        "allergy|allergies|dietary|special (request|requests|requirements|occasion)|high chair|highchair|wheelchair|アレルギー",
        Topic::Needs,
    ),
    (
        "(i|we|i'll|we'll|i'd|we'd|i will|we will) [just|also|do|still|only] (need|require)|(tell|give|remind) me|let me (get|have|take|grab|know)",
        Topic::Wanted,
    ),
    ("(i|i'll) [just] (take|grab)|go ahead with|教えて|お願い|ください|伺", Topic::Wanted),
    ("please|sir|madam|ma'am|then|at all|today|thanks", Topic::Courtesy),
    (
        "my name|my name's|name of|(answering|picking up) the phone|(send|sent|sending) [you] (a|an) (email|text)|(over|on|by) [the] phone|thanks again|see you again|call (again|back later)|free of charge|no (charge|fee|deposit)",
        Topic::Nothing,
    ),
    (
        "see you later|or so|or not|take your time|(at|by|for) (the|that) time|(of|for|all|during) the day|have a day",
        Topic::Nothing,
    ),
]);

/// The topics in one clause.
#[derive(Debug)]
pub(crate) struct Topics {
    found: Vec<Topic>,
    question: bool,
    hinted: bool,
}

impl Topics {
    /// Each clause of a turn with its topics. A phrase may run on into the next clause.
    pub fn of(turn: &Turn) -> Vec<(&Clause, Self)> {
        let folded = Folded::new(&turn.said.text);
        let mut phrases =
            TOPICS.find_all(folded.as_str()).map(|(topic, at)| (topic, folded.original_range(at).start)).peekable();
        let mut end = 0;
        let mut clauses = Vec::new();
        for clause in &turn.reading.clauses {
            end += turn.said.text[end..].find(&clause.text).map_or(0, |at| at + clause.text.len());
            let found = std::iter::from_fn(|| phrases.next_if(|(_, at)| *at < end)).map(|(topic, _)| topic);
            clauses.push((clause, Self::new(clause, found.collect())));
        }
        clauses
    }

    fn new(clause: &Clause, mut found: Vec<Topic>) -> Self {
        use Topic::*;
        found.extend(clause.asks.iter().any(|field| field == "name").then_some(Name));
        found.extend((clause.act == Act::Repeat).then_some(Repeat));
        // A recogniser drops question marks and garbles "could I have". Answering costs nothing, so a
        // detail that is named for no other plain reason counts as asked for.
        let named = found.iter().any(|topic| {
            matches!(topic, Term(_) | Name | FirstName | LastName | Spelling | Phone | Email | Needs | Purpose | Missed)
        });
        let plain = matches!(clause.act, Act::Commitment | Act::Thanks | Act::Goodbye | Act::Machine);
        let hinted = named && clause.values.is_empty() && !plain;
        Self { question: clause.question || !clause.asks.is_empty() || clause.act == Act::Repeat, hinted, found }
    }

    /// The terms that the clause names.
    pub fn terms(&self) -> impl Iterator<Item = &'static str> {
        self.found.iter().filter_map(|topic| if let Topic::Term(field) = topic { Some(*field) } else { None })
    }

    pub fn has(&self, topic: Topic) -> bool {
        self.found.contains(&topic)
    }

    /// Whether the clause may be asking for something.
    pub fn are_asked(&self) -> bool {
        self.hinted || self.are_plainly_asked()
    }

    /// Whether it surely is, as a question or as "I'll need a name" does.
    pub fn are_plainly_asked(&self) -> bool {
        use Topic::*;
        let detail = [Name, FirstName, LastName, Spelling, Phone, Email, Address, Payment].iter().any(|t| self.has(*t));
        self.question || (detail && self.has(Wanted))
    }
}
