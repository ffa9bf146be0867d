//! The words around values.

use crate::read::cursor::Cursor;
use crate::read::grammar::{Cue, Joint, Preposition, Subject, Suffix, Tie};
use crate::read::{Aside, Bound, DayPart, Role};
use crate::text::{Lexicon, is_latin};

pub(super) static FILLERS: Lexicon<()> = Lexicon::new(&[("um|umm|ummm|uh|uhh|uhm|er|erm|ah|eh|hm|hmm", ())]);

pub(super) static CUES: Lexicon<Cue> = Lexicon::new(&[
    (
        "(party|group|family) of|(table|booth|seating|seats) (for|of)|party size|head count|headcount",
        Cue::Subject(Subject::Party),
    ),
    ("number of (people|guests|diners|persons)", Cue::Subject(Subject::Party)),
    (
        "price[d|s]|cost[s]|rate|fee|charge|budget|(total|that|it) comes to|total (is|will be)",
        Cue::Subject(Subject::Price),
    ),
    (
        "(phone|telephone|contact|mobile|cell|callback|call back) (number|no[.]|#)|phone|tel[.]|\
         (call|reach|reached|text|ring|contact|contacted) [me|us|them|him|her|you] [back] (at|on)|(my|our|their) number",
        Cue::Subject(Subject::Phone),
    ),
    ("deposit|(cancellation|no show|late) (fee|charge)|discount", Cue::Subject(Subject::Fee)),
    ("date of birth|birth date|birthdate|dob|born", Cue::Subject(Subject::Birth)),
    ("serial [number|no[.]|#|code]|s/n", Cue::Subject(Subject::Serial)),
    (
        "(confirmation|booking|reservation|order|reference|ref|appointment|ticket|case|tracking) \
         (number|no.|#|code|id|reference|ref)|reference|ref[.]|confirmation|conf[.] (#|number)",
        Cue::Subject(Subject::Reference),
    ),
    ("(model|part|item|product) (number|no.|code)|model|sku|size|version", Cue::Subject(Subject::Aside(Aside::Model))),
    (
        "address|located|situated|suite|ste|apartment|apt|floor|gate|terminal|extension|ext[.]|#|zip [code]|postcode|\
         (room|table) (number|no.)|(in|to) room|at table|highway|route|exit",
        Cue::Subject(Subject::Aside(Aside::Address)),
    ),
    ("rated|rating[s]|score", Cue::Subject(Subject::Aside(Aside::Rating))),
    ("age[d|s]", Cue::Subject(Subject::Aside(Aside::Age))),
    ("found|press|option|step|(card|account) ending [in|with]", Cue::Subject(Subject::Aside(Aside::Other))),
    ("(pack|box|case|carton)[s|es] of", Cue::Subject(Subject::Aside(Aside::PackSize))),
    ("at|@|(start|starts|starting|begin|begins) at", Cue::Preposition(Preposition::At)),
    ("for", Cue::Preposition(Preposition::For)),
    ("from", Cue::Preposition(Preposition::From)),
    ("between", Cue::Preposition(Preposition::Between)),
    ("around|about|approximately|approx[.]|roughly|round about|close to", Cue::Bound(Bound::About)),
    (
        "after|later than|(no|not) (earlier|sooner|less|fewer) than|not before|at least|[a] minimum [of]|\
         (we open|doors open|opens) at",
        Cue::Bound(Bound::AtLeast),
    ),
    (
        "before|by|earlier than|(no|not) (later|more) than|up to|at most|[a] (maximum|max) [of]|\
         (close|closes|closing) at|last (order[s]|seating) [is] [at]",
        Cue::Bound(Bound::AtMost),
    ),
    ("until|till|til|through [to]|thru", Cue::Until),
    ("over|above|more than|upwards of", Cue::AmountBound(Bound::AtLeast)),
    ("under|below|(less|fewer) than|within", Cue::AmountBound(Bound::AtMost)),
    (
        "(check|checking|checks) in [date|time] [to]|checkin [date] [to]|arrive|arriving|arrival [date] [to]",
        Cue::Role(Role::CheckIn),
    ),
    (
        "(check|checking|checks) out [date|time] [to]|checkout [date] [to]|leave|leaving|depart[ing]|departure [date] [to]",
        Cue::Role(Role::CheckOut),
    ),
    ("(mov|chang|reschedul)(e|ed|ing)|(switch|push|shift|bump)[ed|ing]|(increas|reduc)(e|ed)", Cue::Change),
    ("is|'s|it's|that's|are|was|(will|would) be|it is|that is", Cue::Copula),
    (
        "the|a|of|on|day|just|only|like|say|maybe|about the|(how|what) about|reservation|booking|table|appointment|slot",
        Cue::Glue,
    ),
    (
        "(one|a) (moment|second|sec|minute)|one more (thing|time|question)|no one|one another|one by one|(look|search)[ing] for one|(good|great|nice|lovely) day today|first (of all|thing)|\
         good (morning|afternoon|evening|night)|(good|great|nice|lovely|wonderful) (morning|afternoon|evening|night|weekend)|\
         (come|stop|drop|swing|pop|coming|stopping) by|(sorry|calling|call|ask|asking) about|\
         ((help|assist)[ing] [you] [with]|do for you|else [for you]|calling [us]|are you [doing]|your call) \
         (today|tonight|this (morning|afternoon|evening))|(the|that|this|which|another|each|any|every) one",
        Cue::Ignore,
    ),
    ("in the [early] morning", Cue::Part(DayPart::Morning, Tie::Both)),
    ("in the [early|late] (afternoon|arvo)", Cue::Part(DayPart::Afternoon, Tie::Both)),
    ("in the [early|late] evening|at night|in the night", Cue::Part(DayPart::Evening, Tie::Both)),
    ("morning", Cue::Part(DayPart::Morning, Tie::Next)),
    ("afternoon", Cue::Part(DayPart::Afternoon, Tie::Next)),
    ("evening|night", Cue::Part(DayPart::Evening, Tie::Next)),
    ("lunch [time]|lunchtime|brunch", Cue::Part(DayPart::Midday, Tie::Loose)),
    ("dinner [time]|dinnertime|supper", Cue::Part(DayPart::Evening, Tie::Loose)),
    (
        "(with|including|includes|include|plus|free|complimentary) [a|the] [free|full|continental|daily|buffet] breakfast|\
         breakfast['s| is| will be] [also] (included|free|complimentary|provided)|bed and breakfast|half board",
        Cue::Breakfast(true),
    ),
    (
        "(no|without|excluding|excludes) [any|the] breakfast [included]|room only|\
         (not|doesn't|don't|won't) (include|including|come with|serve|offer|need|want) [any] breakfast|\
         breakfast (isn't|is not|not|won't be|will not be) (included|provided|available)|breakfast's not included|\
         breakfast (is|costs|would be) [an] (extra|separate|additional)",
        Cue::Breakfast(false),
    ),
    (
        "(non|no) smoking|nonsmoking|smoke free|non smoker[s]|smoking (isn't|is not|not) (allowed|permitted)|\
         smoking is prohibited|(not|don't|doesn't) (allow|permit) smoking",
        Cue::Smoking(false),
    ),
    ("smoking (room[s]|section|area|table|floor|only)|smoking [is] (allowed|permitted)", Cue::Smoking(true)),
]);

pub(super) static SUFFIXES: Lexicon<Suffix> = Lexicon::new(&[
    ("ish|or so|or thereabouts|give or take", Suffix::Bound(Bound::About)),
    (
        "or (later|after|more|above)|onward[s]|and (up|later|after)|at the earliest|minimum",
        Suffix::Bound(Bound::AtLeast),
    ),
    (
        "or (earlier|before|sooner|less|fewer|under)|at the (latest|most)|at most|max|maximum|tops",
        Suffix::Bound(Bound::AtMost),
    ),
    ("(a|per|/|each) (night|head|person|month|hour|day|room)|/night|nightly|each|apiece", Suffix::Role(Role::PerUnit)),
    ("(a|per|to a|in a|in each) (case|box|pack|carton|bag|piece|unit|bottle|kilo|kg|pound)", Suffix::Pack),
    ("deposit|(cancellation|no show|late) (fee|charge)|discount|off", Suffix::Fee),
    ("check in|checkin|arrival", Suffix::Role(Role::CheckIn)),
    ("check out|checkout|departure", Suffix::Role(Role::CheckOut)),
    ("(check (in|out)|checkin|checkout) [date|day|time] (on|is|at|by|from|of|to|will|would)", Suffix::Nothing),
    ("or (later|after|more|earlier|before|less) than|or (after|before) (the|that)", Suffix::Nothing),
]);

pub(super) static JOINTS: Lexicon<Joint> = Lexicon::new(&[
    ("to|until|till|til|through [to]|thru|up to|-|~", Joint::To),
    ("or [at|on|maybe]", Joint::Or),
    ("and|plus|&|with", Joint::And),
]);

/// Words that never name what a number counts, so that a number before one stands alone.
pub(super) static GRAMMATICAL: Lexicon<()> = Lexicon::new(&[(
    "a|an|the|at|on|in|of|for|to|from|by|with|under|until|till|through|after|before|around|about|and|or|but|so|if|then|\
     as|because|is|isn't|was|wasn't|are|were|be|will|won't|would|should|could|can|can't|may|might|has|have|does|doesn't|\
     do|did|works|work|sounds|suits|seems|looks|fits|gives|leaves|means|makes|gets|goes|starts|ends|opens|\
     i|i'm|i'll|i'd|i've|it|it's|we|we're|we'll|we've|you|you're|you'll|he|she|they|that|that's|this|there|there's|\
     which|what|how|let's|let|please|thanks|thank|yes|yeah|no|not|ok|okay|right|correct|sure|fine|perfect|sorry|instead|\
     too|also|only|though|actually|unfortunately|anyway|perhaps|maybe|either|sir|mr|mrs|ms|miss|madam|ma'am|ish|each|total|\
     today|tonight|tomorrow|next|morning|afternoon|evening|onward[s]|check|checking|booked|confirmed|\
     (mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|september|october|\
     november|december",
    (),
)]);

/// What an ordinal ranks when it is no day.
pub(super) static RANKED: Lexicon<()> = Lexicon::new(&[(
    "floor|one|time|option|choice|birthday|anniversary|person|guest|table|seating|sitting|slot|night|week|visit|\
     appointment|available|thing|name|half|door|grade",
    (),
)]);

/// Whether what comes next leaves the number before it standing alone, and is nothing that it counts or ranks.
pub(super) fn ends_value(cursor: &Cursor) -> bool {
    (!cursor.peek().is_some_and(is_latin) || cursor.sees(&GRAMMATICAL)) && cursor.word() != "of"
}
