//! Rewrites what Open JTalk would read figure by figure. It knows the counters, such as 一日, 二人 and 三泊.

use std::sync::LazyLock;

use regex_lite::Regex;

/// The program reads one line into a buffer of 1,024 bytes, at three bytes a character.
const LONGEST: usize = 120;

static REWRITES: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
    [
        (r"\b(20\d\d)[-/]0?(1[0-2]|[1-9])[-/]0?([12]\d|3[01]|[1-9])\b", "${1}年${2}月${3}日"),
        (r"\b0?(1[0-2]|[1-9])/0?([12]\d|3[01]|[1-9])\b", "${1}月${2}日"),
        (r"\b0?(\d{1,2}):00\b", "${1}時"),
        (r"\b0?(\d{1,2}):0?(\d{1,2})\b", "${1}時${2}分"),
        (r"[¥￥]\s*(\d+(?:,\d{3})*)", "${1}円"),
        (r"\$\s*(\d+(?:,\d{3})*(?:\.\d+)?)", "${1}ドル"),
        (r"[\s\x00-\x1f]+", " "),
    ]
    .map(|(pattern, reading)| (Regex::new(pattern).expect("the pattern is valid"), reading))
});

/// What to hand to the program, in order.
pub(super) fn clauses(text: &str) -> Vec<String> {
    let text = REWRITES.iter().fold(text.to_owned(), |text, (from, to)| from.replace_all(&text, *to).into_owned());
    let mut clauses = Vec::new();
    for sentence in text.split_inclusive(['。', '？', '！', '?', '!']) {
        let letters: Vec<char> = sentence.trim().chars().collect();
        let mut rest = letters.as_slice();
        while rest.len() > LONGEST {
            let comma = rest[..LONGEST].iter().rposition(|letter| matches!(letter, '、' | ' '));
            let (clause, later) = rest.split_at(comma.map_or(LONGEST, |at| at + 1));
            clauses.push(String::from_iter(clause));
            rest = later;
        }
        clauses.push(String::from_iter(rest));
    }
    clauses.retain(|clause| clause.contains(char::is_alphanumeric));
    clauses
}

#[cfg(test)]
mod tests {
    use super::clauses;

    #[test]
    fn dates_times_and_prices_get_their_counters() {
        for (written, read) in [
            ("2027-09-02の09:05です。", "2027年9月2日の9時5分です。"),
            ("9/12の19:00から\n19:30まで", "9月12日の19時から 19時30分まで"),
            ("¥12,800か$3.50", "12,800円か3.50ドル"),
            ("090-1234-5678、0120-11-22", "090-1234-5678、0120-11-22"),
        ] {
            assert_eq!(clauses(written), [read]);
        }
    }
}
