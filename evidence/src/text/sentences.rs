//! Long text, cut into pieces that a voice can say one at a time.

/// A sentence of more bytes than this is cut at its next space or comma, so that its audio is soon ready.
const LONG: usize = 240;
/// Short sentences are joined to stay near this many, as a call can queue only so many.
const MOST: usize = 40;
/// A full stop after these ends no sentence.
const TITLES: [&str; 7] = ["Mr", "Mrs", "Ms", "Dr", "St", "a.m", "p.m"];

/// The sentences of `text`, trimmed and none empty.
///
/// ```
/// use earwitness_evidence::text::sentences;
///
/// assert_eq!(sentences("Dr. Lee is away. It costs $4.50!"), ["Dr. Lee is away.", "It costs $4.50!"]);
/// ```
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, c) in text.char_indices() {
        let (so_far, end) = (&text[start..at], at + c.len_utf8());
        let stopped =
            so_far.strip_suffix(['.', '?', '!']).is_some_and(|words| !TITLES.iter().any(|t| words.ends_with(t)));
        let ends = matches!(c, '。' | '？' | '！' | '\n') || (c == ' ' && stopped);
        if (ends && so_far.len() >= text.len() / MOST)
            || (so_far.len() > LONG && matches!(c, ' ' | '、'))
            || so_far.len() > LONG * 2
        {
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
    sentences
}
