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

/// The words that `text` starts with, up to any punctuation, each with where it ends.
fn words(text: &str) -> Vec<(&str, usize)> {
    let (mut words, mut at) = (Vec::new(), 0);
    loop {
        let length = text[at..].find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len() - at);
        if length == 0 {
            return words;
        }
        let word = &text[at..at + length];
        words.push((if word == "prod" { "production" } else { word }, at + length));
        at += length;
        if !text[at..].starts_with([' ', '-', '.', '/', '_']) {
            return words;
        }
        at += 1;
    }
}

/// The request, in the form in which answers are read.
pub(super) struct Request<'a> {
    text: &'a str,
    clauses: Vec<Vec<&'a str>>,
}

impl<'a> Request<'a> {
    pub fn new(text: &'a str) -> Self {
        let clause = |clause: &'a str| {
            let words = clause.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let mut words: Vec<_> = words.map(|word| if word == "prod" { "production" } else { word }).collect();
            if let Some(at) = words.windows(2).position(|pair| pair == ["ahead", "and"]) {
                words.remove(at + 1);
            }
            words
        };
        // ", and" goes on with the same request.
        let ends = |(at, mark): &(usize, &str)| {
            let rest = &text[at + mark.len()..];
            rest.starts_with(' ') && !(*mark == "," && rest.split(' ').nth(1).is_some_and(|next| listed(JOINS, next)))
        };
        let (mut clauses, mut start) = (Vec::new(), 0);
        for (at, _) in text.match_indices(['.', ',', '?', '!', ';']).filter(ends) {
            clauses.push(clause(&text[start..at]));
            start = at;
        }
        clauses.push(clause(&text[start..]));
        Self { text, clauses }
    }

    /// The meaning and length of the restatement that `answer` starts with.
    pub fn restated(&self, answer: &str) -> Option<(Word, usize)> {
        self.in_english(answer).or_else(|| Some((Word::Order, self.in_japanese(answer)?)))
    }

    /// The length of the name for the request that `answer` starts with: "database migration".
    pub fn named(&self, answer: &str) -> Option<usize> {
        let said = words(answer);
        let stem = |word: &str| word[..word.len().min(5)].to_owned();
        let length = |head: usize, clause: &Vec<&str>| {
            let (noun, _) = said.get(head)?;
            let is_action = ACTIONS.split(' ').any(|action| noun.starts_with(&stem(action)));
            let at = clause.iter().position(|asked| asked.starts_with(&stem(noun)) && !asked.ends_with("ed"))?;
            let fits =
                is_action && is_wanted(&clause[..at]) && said[..head].iter().all(|(word, _)| clause.contains(word));
            follows(&said[head..], &clause[at + 1..]).filter(|_| fits)
        };
        let own = self.clauses.iter().flat_map(|clause| (0..3).filter_map(move |head| length(head, clause))).max();
        own.or(said.first().filter(|(word, _)| listed(NAMES, word)).map(|(_, end)| *end))
    }

    fn in_english(&self, answer: &str) -> Option<(Word, usize)> {
        let verb = answer.split(|c: char| !c.is_ascii_alphabetic()).next()?;
        let meaning =
            [(ACTIONS, Word::Order), (HALTS, Word::Courtesy)].into_iter().find(|(list, _)| listed(list, verb))?.1;
        let said = words(answer);
        let length = |clause: &Vec<&str>| {
            let at = clause.iter().position(|word| *word == verb)?;
            follows(&said, &clause[at + 1..]).filter(|_| is_wanted(&clause[..at]))
        };
        Some((meaning, self.clauses.iter().filter_map(length).max()?))
    }

    fn in_japanese(&self, answer: &str) -> Option<usize> {
        let verbs = |text: &str| {
            let is_verb = |rest: &str| rest.starts_with('し') && !rest.starts_with("しました");
            NOUNS.find_all(text).filter(|((), at)| is_verb(&text[at.end..])).count()
        };
        let is_asked = |head: &str| {
            self.text.split(['。', '?', '!']).filter(|sentence| verbs(sentence) <= verbs(head) + 1).any(|sentence| {
                sentence.split_once(head).is_some_and(|(before, after)| {
                    let is_other =
                        ["しな", "せず", "しません", "しました", "済", "は", "が", "と", "や", "では", "じゃ"];
                    !before.ends_with(['と', 'や']) && !is_other.iter().any(|ending| after.starts_with(ending))
                })
            })
        };
        let order = |((), noun): ((), std::ops::Range<usize>)| {
            let ((), ending) = DO.longest(&answer[noun.end..])?;
            is_asked(&answer[..noun.end]).then_some(noun.end + ending)
        };
        let everyday = VERBS.longest(answer).filter(|(signs, _)| signs.iter().any(|sign| self.text.contains(sign)));
        NOUNS
            .find_all(answer)
            .filter_map(order)
            .max()
            .or(everyday.filter(|_| verbs(self.text) <= 1).map(|(_, end)| end))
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
