//! Markdown, code and paths, as words that a voice can read.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A block of code with more characters than this is only mentioned, unless it is to be approved.
const SHORT_CODE: usize = 80;

#[rustfmt::skip]
const SIGNS: [(&str, &str); 29] = [
    ("&&", "and then"), ("||", "or else"), (">>", "appended to"), ("://", "colon slash slash"), ("::", ""), ("/", "slash"),
    ("\\", "backslash"), (".", "dot"), ("-", "dash"), ("_", "underscore"), ("~", "tilde"), ("*", "star"), ("|", "pipe"),
    (">", "greater than"), ("<", "less than"), ("=", "equals"), ("$", "dollar"), ("#", "hash"), ("@", "at"), ("&", "ampersand"),
    (";", "semicolon"), (":", "colon"), ("!", "exclamation mark"), ("?", "question mark"), ("%", "percent"), ("+", "plus"),
    ("^", "caret"), ("`", "backtick"), (",", ","),
];

/// How much is read out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Long code is only mentioned, and of a path or a link only the name is read.
    Gist,
    /// Everything, since nobody can approve what they did not hear.
    Exact,
}

struct Reader {
    detail: Detail,
    spoken: String,
    /// Text that is yet to be read. The parser may cut it inside a word.
    pending: String,
}

pub(super) fn speakable(markdown: &str, detail: Detail) -> String {
    let mut reader = Reader { detail, spoken: String::new(), pending: String::new() };
    let (mut numbers, mut link) = (Vec::new(), String::new());
    for (event, at) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let is_in_name = || {
            let after = markdown[at.end..].trim_start_matches('.');
            markdown[..at.start].ends_with(|c: char| c.is_alphanumeric() || c == '/')
                || after.starts_with(|c: char| c.is_alphanumeric() || c == '/')
        };
        match event {
            // The marks in `__init__.py` and `a*b*c` are no emphasis.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if is_in_name() => {
                reader.pending += &markdown[at.start..][..1];
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if is_in_name() => {
                reader.pending += &markdown[at.start..][..2];
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => reader.pending += &text,
            Event::SoftBreak => reader.pending.push(' '),
            Event::Code(code) => {
                reader.prose();
                reader.code(&code);
            }
            Event::Start(Tag::List(first)) => numbers.push(first),
            Event::End(TagEnd::List(_)) => _ = numbers.pop(),
            Event::Start(Tag::Item) => {
                reader.stop();
                if let Some(Some(number)) = numbers.last_mut() {
                    reader.say(&format!("Number {number},"));
                    *number += 1;
                }
            }
            Event::Start(Tag::Link { dest_url, .. }) if detail == Detail::Exact => link = dest_url.to_string(),
            Event::End(TagEnd::Link) if !reader.pending.ends_with(&link) => reader.pending += &format!(" at {link}"),
            Event::End(TagEnd::TableCell) => reader.pending += ", ",
            Event::Start(Tag::CodeBlock(_)) => reader.stop(),
            Event::End(TagEnd::CodeBlock) => reader.block(),
            Event::HardBreak
            | Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableHead | TagEnd::TableRow,
            ) => {
                reader.stop();
            }
            _ => {}
        }
    }
    reader.stop();
    reader.spoken
}

impl Reader {
    fn say(&mut self, words: &str) {
        if !self.spoken.is_empty() && words.starts_with(|c: char| !",.?!:;)".contains(c)) {
            self.spoken.push(' ');
        }
        self.spoken += words;
    }

    /// Ends the sentence.
    fn stop(&mut self) {
        self.prose();
        self.spoken.truncate(self.spoken.trim_end_matches([',', ';', ':']).len());
        if !self.spoken.is_empty() && !self.spoken.ends_with(['.', '?', '!']) {
            self.spoken.push('.');
        }
    }

    fn prose(&mut self) {
        for word in std::mem::take(&mut self.pending).split_whitespace() {
            let bare = word.trim_end_matches([',', '.', '?', '!', ':', ';', ')', '"']);
            if is_code(bare) {
                self.code(bare);
                self.say(&word[bare.len()..]);
            } else {
                self.say(word);
            }
        }
    }

    fn block(&mut self) {
        let code = std::mem::take(&mut self.pending);
        if self.detail == Detail::Gist && code.len() > SHORT_CODE {
            self.say("A block of code is left out");
            return self.stop();
        }
        for line in code.lines() {
            self.code(line);
            self.stop();
        }
    }

    fn code(&mut self, code: &str) {
        for word in code.split_whitespace() {
            let mut rest = if self.detail == Detail::Gist { gist(word) } else { word };
            let mut after_letters = false;
            while let Some(first) = rest.chars().next() {
                let run = &rest[..rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len())];
                let sign = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign));
                let length =
                    if run.is_empty() { sign.map_or(first.len_utf8(), |(sign, _)| sign.len()) } else { run.len() };
                rest = &rest[length..];
                let joins = after_letters && matches!(first, '-' | '_') && rest.starts_with(char::is_alphanumeric);
                match sign {
                    None => pieces(run).iter().for_each(|piece| self.say(piece)),
                    Some((_, name)) if !joins => self.say(name),
                    Some(_) => {}
                }
                after_letters = !run.is_empty();
            }
        }
    }
}

/// Whether a word of prose is a path, a flag or a name from a program.
fn is_code(word: &str) -> bool {
    let has_pair = |test: fn(char, char) -> bool| word.chars().zip(word.chars().skip(1)).any(|(a, b)| test(a, b));
    let is_file = word.len() > 4 && !word.contains('@') && has_pair(|a, b| a == '.' && b.is_ascii_lowercase());
    word.contains(['_', '\\', '|', '*', '~', '<', '>', ';'])
        || (word.contains('/') && !word.starts_with(|c: char| c.is_ascii_digit()) && word != "and/or")
        || (word.starts_with('-') && word.contains(char::is_alphabetic))
        || word == "&&"
        || is_file
}

/// A link's host, a deep path's last name, or the start of a hash.
fn gist(word: &str) -> &str {
    let names = || word.split('/').filter(|name| !name.is_empty());
    match word.split_once("://") {
        Some((_, address)) => address.split('/').next().unwrap_or(address),
        None if names().count() > 2 => names().next_back().unwrap_or(word),
        None if word.len() >= 20 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) => &word[..7],
        None => word,
    }
}

/// The words of a name in camel case. A short one with no vowel is spelled.
fn pieces(name: &str) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for c in name.chars() {
        match pieces.last_mut().filter(|last| !(c.is_uppercase() && last.ends_with(char::is_lowercase))) {
            Some(last) => last.push(c),
            None => pieces.push(c.into()),
        }
    }
    let spell = |piece: String| {
        let is_spelled = piece.len() <= 5 && piece.chars().all(|c| c.is_ascii_lowercase() && !"aeiouy".contains(c));
        if is_spelled { piece.to_uppercase().chars().map(String::from).collect::<Vec<_>>().join(" ") } else { piece }
    };
    pieces.into_iter().map(spell).collect()
}
