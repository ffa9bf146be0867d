//! Answers that say the request back: "yes, push it to main". They count only where they are the request, and not
//! another or a part of it.

use super::words::Word;
use crate::text::Lexicon;

/// Verbs that are an order when they are the request's own.
const ACTIONS: &str = "add apply archive book build bump buy change charge clean clear close commit copy create \
    delete deploy disable download edit email enable execute fix force format generate grant install invite launch \
    merge migrate modify move open order overwrite patch pay post promote provision prune publish pull purge push \
    read reboot rebase rebuild redeploy refactor refund release remove rename renew replace rerun reset resize \
    restart restore retry revert revoke rewrite roll rollback rotate run save scale schedule send share ship shut sign \
    squash start submit switch sync tag tear transfer truncate uninstall update upgrade upload use wipe write";
/// The same, but alone they may just as well call the request off.
const HALTS: &str = "abort cancel discard drop kill scrap skip stop terminate";
/// After one of these, an action's word is a verb.
const LEADS: &str =
    "i we ill will to and then also please ahead now just lets can should git npm cargo docker terraform";
/// After one of these, a noun may name what is to be done: "proceed with the migration".
const GO_AHEADS: &str = "ahead proceed continue approve";
const CONSENTS: &str = "approval permission allow confirm ok okay alright fine good yes";
const NAMES: &str = "plan request change changes command action operation proposal it that this";
const PRONOUNS: &str = "it them that this those these em";
const ARTICLES: &str = "the a an my our your";
const PREPOSITIONS: &str = "to into on onto in from for with of at and then";
/// After these, a clause is about something other than what is to be done.
const TURNS: &str =
    "not but except instead rather without that which because since after before so if or while now say";
const NEGATIVES: &str = "not never wont dont cant didnt than instead without or";
const JOINS: &str = "and then or plus also";

#[rustfmt::skip]
static NOUNS: Lexicon<()> = Lexicon::new(&[(
    "デプロイ|マージ|プッシュ|コミット|リリース|リベース|リセット|リバート|ロールバック|マイグレーション|インストール|アップデート|アップグレード|アップロード|ビルド|リスタート|クローズ|コピー|\
     削除|消去|実行|適用|反映|公開|送信|送付|送金|更新|変更|修正|作成|追加|移行|移動|再起動|起動|上書き|購入|注文|発注|予約|返金|投稿|保存|同期|復元|初期化|切り替え|push|merge|deploy|commit",
    (),
)]);
/// What makes an order of such a noun.
static DO: Lexicon<()> = Lexicon::new(&[(
    "して|しちゃって|しといて|しておいて|しよう|しましょう|しちゃおう|しろ|[で|、](お願い|おねがい)[します|いたします]|頼む|頼みます|[は|、](ok|オッケー|オーケー)|\
     進めて|やって|やっちゃって|かけて|実行して|[は](承認|許可)[します|する]",
    (),
)]);
/// Everyday verbs, each with the words of which the request must have one.
static VERBS: Lexicon<&[&str]> = Lexicon::new(&[
    ("(消|け)(して|しちゃって|しといて)", &["削除", "消"]),
    ("(送|おく)(って|っちゃって|っといて)", &["送"]),
    ("出(して|しちゃって)", &["でぷろい", "りりーす", "公開", "出し"]),
    ("(上|あ)げ(て|ちゃって)", &["ぷっしゅ", "あっぷ", "でぷろい", "上げ"]),
    ("流(して|しちゃって)", &["まいぐれーしょん", "流し"]),
    ("入れ(て|ちゃって)", &["まーじ", "いんすとーる", "入れ"]),
]);

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn spelled_out(word: &str) -> &str {
    if word == "prod" { "production" } else { word }
}

/// The words that `text` starts with, up to any punctuation, each with where it ends.
fn words(text: &str) -> Vec<(&str, usize)> {
    let (mut words, mut at) = (Vec::new(), 0);
    loop {
        let length = text[at..].find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len() - at);
        if length == 0 {
            return words;
        }
        let word = &text[at..at + length];
        words.push((spelled_out(word), at + length));
        at += length;
        if !text[at..].starts_with([' ', '-', '.', '/', '_']) {
            return words;
        }
        at += 1;
    }
}

fn stem(word: &str) -> &str {
    &word[..word.len().min(5)]
}

/// Whether `word` is an action or a noun for one: "migration".
fn names_action(word: &str) -> bool {
    !word.ends_with("ed") && ACTIONS.split(' ').any(|action| word.starts_with(stem(action)))
}

/// Where `clause` first proposes an action. "The deploy failed" proposes none.
fn action(clause: &[&str]) -> Option<usize> {
    let is_verb = |at: usize| {
        let is_subject = clause.get(at + 1).is_some_and(|next| next.ends_with("ed") || listed("is was has", next));
        (listed(ACTIONS, clause[at]) || listed(HALTS, clause[at]))
            && if at == 0 { !is_subject } else { listed(LEADS, clause[at - 1]) }
    };
    let is_named = |at: usize| names_action(clause[at]) && clause[..at].iter().any(|word| listed(GO_AHEADS, word));
    (0..clause.len()).find(|&at| is_verb(at) || is_named(at)).filter(|&at| is_wanted(&clause[..at]))
}

/// The clauses of an English sentence, as words. ", and" goes on with the same one.
fn clauses(sentence: &str) -> Vec<Vec<&str>> {
    let mut clauses: Vec<Vec<&str>> = Vec::new();
    for part in sentence.split(", ") {
        let words = part.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut words: Vec<_> = words.map(spelled_out).collect();
        if let Some(at) = words.windows(2).position(|pair| pair == ["ahead", "and"]) {
            words.remove(at + 1);
        }
        match clauses.last_mut().filter(|_| words.first().is_some_and(|first| listed(JOINS, first))) {
            Some(last) => last.extend(words),
            None => clauses.push(words),
        }
    }
    clauses
}

/// The one clause that says what is to be done. A request for several things has none, as a part is not the whole.
fn proposal(sentences: &[&str]) -> Option<Vec<String>> {
    let acts = |sentence: &&str| {
        let acting =
            clauses(sentence).into_iter().filter(|it| action(it).is_some() && !it.ends_with(&["this", "command"]));
        acting.map(|clause| clause.into_iter().map(str::to_owned).collect()).collect::<Vec<Vec<String>>>()
    };
    // "Shall I go ahead?" points back to what was said before it.
    let points_back = |sentence: &&str| {
        acts(sentence).is_empty()
            && clauses(sentence).concat().iter().any(|word| listed(GO_AHEADS, word) || listed(CONSENTS, word))
    };
    let mut found = match sentences.iter().rfind(|sentence| sentence.ends_with('?') && !points_back(sentence)) {
        Some(question) => acts(question),
        None => sentences.iter().flat_map(acts).collect(),
    };
    found.dedup();
    found.pop().filter(|_| found.is_empty())
}

/// The nouns that Japanese `text` makes verbs of, but for "run", which points to another.
fn verbs(text: &str) -> Vec<&str> {
    let is_verb = |rest: &str| rest.starts_with('し') && !rest.starts_with("しました");
    let found = NOUNS.find_all(text).filter(|((), at)| is_verb(&text[at.end..]));
    found.map(|((), at)| &text[at]).filter(|verb| *verb != "実行").collect()
}

/// The request, in the form in which answers are read.
pub(super) struct Request<'a> {
    /// In Japanese, the last sentence with an action in it, or else all of them.
    sentences: Vec<&'a str>,
    /// In English, the [`proposal`].
    clause: Vec<String>,
}

impl<'a> Request<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends = |(at, mark): &(usize, &str)| *mark != "." || text[at + 1..].starts_with(' ');
        let (mut sentences, mut start) = (Vec::new(), 0);
        for (at, mark) in text.match_indices(['.', '?', '!', ';', '。']).filter(ends) {
            sentences.push(&text[start..at + mark.len()]);
            start = at + mark.len();
        }
        sentences.push(&text[start..]);
        let clause = proposal(&sentences).unwrap_or_default();
        let last = sentences.iter().copied().rfind(|sentence| !verbs(sentence).is_empty());
        Self { sentences: last.map_or(sentences, |last| vec![last]), clause }
    }

    /// The meaning and length of the restatement that `answer` starts with.
    pub fn restated(&self, answer: &str) -> Option<(Word, usize)> {
        self.in_english(answer).or_else(|| Some((Word::Order, self.in_japanese(answer)?)))
    }

    /// The length of the name for the request that `answer` starts with: "database migration".
    pub fn named(&self, answer: &str) -> Option<usize> {
        let said = words(answer);
        let length = |head: usize| {
            let is_own = said.get(..head)?.iter().all(|(word, _)| self.clause.iter().any(|asked| asked == word));
            self.repeats(&said[head..]).filter(|_| is_own && names_action(said[head].0))
        };
        (0..3).filter_map(length).max().or(said.first().filter(|(word, _)| listed(NAMES, word)).map(|(_, end)| *end))
    }

    fn in_english(&self, answer: &str) -> Option<(Word, usize)> {
        let said = words(answer);
        let verb = said.first()?.0;
        let (_, meaning) =
            [(ACTIONS, Word::Order), (HALTS, Word::Courtesy)].into_iter().find(|(list, _)| listed(list, verb))?;
        Some((meaning, self.repeats(&said)?))
    }

    /// Where `said`, an action and what follows it, stops repeating the proposal.
    fn repeats(&self, said: &[(&str, usize)]) -> Option<usize> {
        let clause: Vec<&str> = self.clause.iter().map(String::as_str).collect();
        let (first, (verb, _)) = (action(&clause)?, said.first()?);
        // "Run git push" is a request to push.
        let last = if listed("run execute start", clause[first]) { clause.len() - 1 } else { first };
        let is_same = |asked: &str| {
            asked == *verb || (names_action(asked) && (asked.starts_with(stem(verb)) || verb.starts_with(asked)))
        };
        let at = (first..=last).find(|&at| is_same(clause[at]))?;
        follows(said, &clause[at + 1..]).filter(|_| is_wanted(&clause[..at]))
    }

    fn in_japanese(&self, answer: &str) -> Option<usize> {
        let asked: Vec<&str> = self.sentences.iter().flat_map(|sentence| verbs(sentence)).collect();
        let is_asked = |head: &str| {
            let is_in = |sentence: &&str| {
                sentence.split_once(head).is_some_and(|(before, after)| {
                    let others =
                        ["しな", "せず", "しません", "しました", "済", "は", "が", "と", "や", "に", "で", "じゃ"];
                    !before.ends_with(['と', 'や']) && !others.iter().any(|ending| after.starts_with(ending))
                })
            };
            asked.iter().all(|verb| head.contains(verb)) && self.sentences.iter().any(is_in)
        };
        let order = |((), noun): ((), std::ops::Range<usize>)| {
            let ((), ending) = DO.longest(&answer[noun.end..])?;
            // Both are everyday words for deploying.
            let is_loose = matches!(&answer[noun.clone()], "反映" | "りりーす");
            let meant = ["でぷろい", "りりーす"].into_iter().filter(|_| is_loose);
            let mut heads = meant.chain([&answer[noun.clone()]]).map(|verb| format!("{}{verb}", &answer[..noun.start]));
            heads.any(|head| is_asked(&head)).then_some(noun.end + ending)
        };
        let is_sign = |sign: &&str| match asked[..] {
            [] => self.sentences.iter().any(|sentence| sentence.contains(sign)),
            [verb] => verb.contains(sign),
            _ => false,
        };
        let everyday = |start: usize| {
            let (signs, length) = VERBS.longest(&answer[start..])?;
            let is_there = start == 0 || asked.iter().any(|verb| is_asked(&format!("{}{verb}", &answer[..start])));
            (is_there && signs.iter().any(is_sign)).then_some(start + length)
        };
        let after_place = || everyday(answer.find('に')? + 'に'.len_utf8());
        NOUNS.find_all(answer).filter_map(order).max().or_else(|| everyday(0)).or_else(after_place)
    }
}

/// Whether what comes after these words of a clause is asked for, and is not the second of two things.
fn is_wanted(before: &[&str]) -> bool {
    let is_second = before.iter().skip_while(|word| !listed(ACTIONS, word)).any(|word| listed(JOINS, word));
    !is_second && !before.iter().rev().take(3).any(|word| listed(NEGATIVES, word))
}

/// Where `said`, a verb and what follows it, stops repeating `asked`, which follows that verb in the request.
fn follows(said: &[(&str, usize)], asked: &[&str]) -> Option<usize> {
    let asked = &asked[..asked.iter().position(|word| *word == "say").unwrap_or(asked.len())];
    let mut joins = asked.iter().filter(|word| listed(JOINS, word)).count();
    let mut asked =
        &asked[..asked.iter().skip(1).position(|word| listed(TURNS, word)).map_or(asked.len(), |at| at + 1)];
    let (mut end, mut last) = (said.first().map(|(_, end)| *end).filter(|_| joins == 0), "");
    for &(word, word_end) in said.iter().skip(1) {
        let place = asked.iter().position(|asked| *asked == word);
        // "To staging" is not in "to production, as it passed on staging".
        let skips = |place: usize| asked[..place].iter().any(|word| !listed(ARTICLES, word));
        let is_particle = listed(PRONOUNS, last) && listed("all up out through over in", word);
        let is_whole = match place.filter(|&place| !listed(PREPOSITIONS, last) || !skips(place)) {
            _ if listed(ARTICLES, word) => continue,
            _ if listed(PRONOUNS, word) && (last.is_empty() || listed(ACTIONS, last)) => true,
            Some(place) => {
                asked = &asked[place + 1..];
                joins = joins.saturating_sub(usize::from(listed(JOINS, word)));
                !listed(PREPOSITIONS, word)
            }
            None if is_particle || (last.is_empty() && word == "away") => true,
            None => break,
        };
        last = word;
        if is_whole && joins == 0 {
            end = Some(word_end);
        }
    }
    end
}
