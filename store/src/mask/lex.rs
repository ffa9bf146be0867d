//! Cuts folded text into the pieces that masking cares about: digits, however they are written, and the words around.

use std::ops::Range;

/// What the talk is about, and so what digits are taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// A PIN, a password or a card's security code.
    Pin,
    /// A card's number.
    CardNumber,
    /// A card, whose number may follow.
    Card,
    /// A phone number or a reference, which may well pass for a card's.
    Reference,
    /// Something else.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece<'a> {
    /// Digits, as figures.
    Figures(&'a str),
    /// Digits, as a word.
    Spoken(&'a str),
    /// "Forty", which may take the next digit.
    Tens(&'a str),
    /// "Hundred": zeros, unless more follows.
    Zeros(&'a str),
    /// "Double".
    Repeat(usize),
    /// A word that is a digit only among others: "oh", "for".
    Doubtful(&'a str),
    /// It may stand between the digits of one number.
    Gap,
    /// A gap that also ends a sentence.
    Stop,
    /// A word that sets the topic.
    Cue(Topic),
    /// Any other word or mark.
    Word(&'a str),
}

const CUES: [(Topic, &str); 5] = [
    (
        Topic::Reference,
        "loyalty card|membership card|member card|rewards card|library card|insurance card|id card|ポイントカード|\
         reference|ref|confirmation|tracking|serial|imei|invoice|id|order number|order code|booking number|booking code|\
         reservation number|reservation code|ticket number|case number|policy number|room number|phone|telephone|mobile|\
         cell|fax|callback|call back|call me|call us|reach me|reach you|reach us|your number|my number|our number|\
         contact number|best number|good number|zip|postcode|postal|extension|電話|携帯|連絡先|予約番号|受付番号|注文番号|\
         確認番号|整理番号|管理番号|追跡|伝票|製造番号|シリアル|郵便",
    ),
    (
        Topic::Pin,
        "pin|pins|p i n|p.i.n|passcode|pass code|password|security code|security number|security digits|cvv|cvc|csc|\
         c v v|c v c|c.v.v|c.v.c|verification code|access code|one time code|one-time code|otp|on the back|暗証|\
         セキュリティコード|セキュリティーコード|パスワード|パスコード|認証コード|裏面",
    ),
    (
        Topic::CardNumber,
        "card number|card no.|long number|card details|card digits|sixteen digit|カード番号|カードの番号",
    ),
    (Topic::Card, "card|visa|mastercard|amex|american express|カード|クレジット"),
    (
        Topic::Other,
        "pin accepted|how many|how much|what time|what day|what date|which day|party size|address|何名|何時|何日|住所",
    ),
];

const WORDS: [(Piece<'static>, &str); 41] = [
    (Piece::Spoken("0"), "zero|nought|〇|零|ぜろ|れい|まる"),
    (Piece::Spoken("1"), "one|一|いち"),
    (Piece::Spoken("2"), "two|二|にい|にー"),
    (Piece::Spoken("3"), "three|三|さん"),
    (Piece::Spoken("4"), "four|四|よん"),
    (Piece::Spoken("5"), "five|五|ごー"),
    (Piece::Spoken("6"), "six|六|ろく"),
    (Piece::Spoken("7"), "seven|七|なな|しち"),
    (Piece::Spoken("8"), "eight|八|はち"),
    (Piece::Spoken("9"), "nine|niner|九|きゅう"),
    (Piece::Spoken("10"), "ten"),
    (Piece::Spoken("11"), "eleven"),
    (Piece::Spoken("12"), "twelve"),
    (Piece::Spoken("13"), "thirteen"),
    (Piece::Spoken("14"), "fourteen"),
    (Piece::Spoken("15"), "fifteen"),
    (Piece::Spoken("16"), "sixteen"),
    (Piece::Spoken("17"), "seventeen"),
    (Piece::Spoken("18"), "eighteen"),
    (Piece::Spoken("19"), "nineteen"),
    (Piece::Tens("2"), "twenty"),
    (Piece::Tens("3"), "thirty"),
    (Piece::Tens("4"), "forty"),
    (Piece::Tens("5"), "fifty"),
    (Piece::Tens("6"), "sixty"),
    (Piece::Tens("7"), "seventy"),
    (Piece::Tens("8"), "eighty"),
    (Piece::Tens("9"), "ninety"),
    (Piece::Zeros("0"), "十"),
    (Piece::Zeros("00"), "hundred|百"),
    (Piece::Zeros("000"), "thousand|千"),
    (Piece::Repeat(2), "double"),
    (Piece::Repeat(3), "triple|treble"),
    (Piece::Doubtful("0"), "oh|o"),
    (Piece::Doubtful("1"), "won"),
    (Piece::Doubtful("2"), "to|too|に"),
    (Piece::Doubtful("4"), "for"),
    (Piece::Doubtful("5"), "ご"),
    (Piece::Doubtful("8"), "ate"),
    (Piece::Gap, "um|umm|uh|er|erm|ah|and|then|dash|space|,|-|(|)|#|、|・|ー|の|えーと|えっと"),
    (Piece::Stop, ".|?|!|。"),
];

type Table = std::collections::HashMap<char, Vec<(String, Piece<'static>)>>;

/// Every phrase, folded, by its first character and longest first.
static PHRASES: std::sync::LazyLock<Table> = std::sync::LazyLock::new(|| {
    let mut table = Table::new();
    for (piece, phrases) in CUES.map(|(topic, phrases)| (Piece::Cue(topic), phrases)).into_iter().chain(WORDS) {
        for phrase in
            phrases.split('|').map(|phrase| earwitness_evidence::text::Folded::new(phrase).as_str().to_owned())
        {
            table.entry(phrase.chars().next().unwrap_or_default()).or_default().push((phrase, piece));
        }
    }
    table.values_mut().for_each(|phrases| phrases.sort_by_key(|(phrase, _)| std::cmp::Reverse(phrase.len())));
    table
});

/// The pieces of folded text, each with its place.
pub(super) fn pieces(text: &str) -> Vec<(Piece<'_>, Range<usize>)> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let run = |within: fn(&char) -> bool| rest.find(|c| !within(&c)).unwrap_or(rest.len());
        let whole = |phrase: &str| {
            let splits_word = |after: &str| {
                phrase.ends_with(|c: char| c.is_ascii_alphabetic())
                    && after.starts_with(|c: char| c.is_ascii_alphabetic())
            };
            rest.strip_prefix(phrase).is_some_and(|after| !splits_word(after))
        };
        let (piece, length) =
            match PHRASES.get(&first).and_then(|phrases| phrases.iter().find(|(phrase, _)| whole(phrase))) {
                Some((phrase, piece)) => (*piece, phrase.len()),
                None if first.is_ascii_digit() => {
                    (Piece::Figures(&rest[..run(char::is_ascii_digit)]), run(char::is_ascii_digit))
                }
                None => {
                    let length = run(char::is_ascii_alphabetic).max(first.len_utf8());
                    (Piece::Word(&rest[..length]), length)
                }
            };
        if first != ' ' {
            pieces.push((piece, at..at + length));
        }
        at += length;
    }
    pieces
}
