//! Answers to the caller's questions about a number: each goes by what the callee heard, right or not.

use super::ear::Query;
use super::{Answer, Callee, Heard, Line, Term};

impl Callee {
    /// The answer to `heard`, if it only checks something that the callee has said.
    pub(super) fn answer_check(&mut self, heard: &Heard) -> Option<Answer> {
        let code = self.reference.clone().or(self.terms.serial.clone()).filter(|_| !heard.about_amount);
        let (Some(query), Some(code)) = (&heard.query, code) else { return self.check_term(heard) };
        let part = |from: usize, to: usize| Term::Spelled(code.get(from..to.min(code.len())).unwrap_or(&code).into());
        let (line, refused, offer) = match query {
            // A read-back of a serial number is the whole job, which the desk sees to.
            Query::Is(read) if *read == code && self.reference.is_none() => return None,
            Query::Is(read) if read.replace('O', "0") == code.replace('O', "0") => (Line::Right, None, None),
            Query::Is(read) => self.correction(read, &code),
            Query::At(at) => (Line::Part, None, Some(part(*at, at + 1))),
            Query::First(count) => (Line::Part, None, Some(part(0, *count))),
            Query::Last(count) => (Line::Part, None, Some(part(code.len().saturating_sub(*count), code.len()))),
            Query::Whole | Query::Rest => (Line::Again, None, Some(Term::Serial(code.clone()))),
            Query::Keypad if code.bytes().all(|b| b.is_ascii_digit()) => return Some(keyed(&code)),
            Query::Slowly | Query::Keypad => (Line::Again, None, Some(Term::Spelled(code.clone()))),
        };
        Some(self.voice.say(line, &self.terms, refused.as_ref(), offer.as_ref()).into())
    }

    /// People put one wrong character right in many ways, and say the whole code again for more.
    fn correction(&mut self, read: &str, code: &str) -> (Line, Option<Term>, Option<Term>) {
        let differing = read.bytes().zip(code.bytes()).enumerate().filter(|(_, (theirs, ours))| theirs != ours);
        let one = |character: u8| Some(Term::Spelled(char::from(character).into()));
        match (differing.collect::<Vec<_>>().as_slice(), self.dice.between(0..=3)) {
            (_, 0) => (Line::Wrong, None, None),
            (&[(at, (_, ours))], 1 | 2) if read.len() == code.len() && at + 1 == code.len() => {
                (Line::LastIs, None, one(ours))
            }
            (&[(_, (theirs, ours))], 1 | 2) if read.len() == code.len() => (Line::NotThat, one(theirs), one(ours)),
            _ => (Line::NotQuite, None, Some(Term::Serial(code.into()))),
        }
    }

    /// "Did you say eight?" asks what was said, and takes nothing.
    fn check_term(&mut self, heard: &Heard) -> Option<Answer> {
        let terms = self.terms.list();
        let told = self.told.iter().chain(&terms);
        let same_kind = |a: &Term, b: &Term| std::mem::discriminant(a) == std::mem::discriminant(b);
        let read = heard.terms.list().into_iter().next().filter(|_| heard.quoting);
        let Some(read) = read else {
            let price = Term::Price(self.terms.price?);
            let digits = self.terms.price?.to_string();
            let (line, offer) = match heard.query.as_ref().filter(|_| heard.about_amount) {
                Some(Query::Keypad) => return Some(keyed(&digits)),
                Some(Query::Slowly) => (Line::Again, Term::Spelled(digits)),
                _ if heard.quoting => (Line::Again, price),
                _ => return None,
            };
            return Some(self.voice.say(line, &self.terms, None, Some(&offer)).into());
        };
        let ours: Vec<Term> = told.filter(|ours| same_kind(ours, &read)).cloned().collect();
        let line = if *ours.first()? == read { Line::Right } else { Line::NotQuite };
        Some(self.voice.say(line, &self.terms, None, ours.first()).into())
    }
}

fn keyed(digits: &str) -> Answer {
    Answer { keys: format!("{digits}#"), ..Answer::default() }
}
