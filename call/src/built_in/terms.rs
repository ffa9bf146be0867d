//! Offers, refusals and read-backs: take what the contract allows, and nothing else.

use earwitness_evidence::read::{Bound, Reading, mentions};
use earwitness_evidence::text::Folded;
use earwitness_evidence::{Act, Action, Clause, FieldState, Kind, Open, Reason, Value};

use super::job;
use super::line::Line;
use super::plan::{Floor, Plan, TRIES};
use crate::topic::{Topic, Topics};

/// Rounds of bargaining over a price. A seller comes down in steps.
const HAGGLES: usize = 6;

/// What the agent makes of one field that the callee has just spoken of.
enum Stance {
    /// It is what we asked for.
    Same,
    /// It is new, and the contract allows it. The flag says that it was one of several.
    Take(Value, bool),
    /// The contract does not allow it.
    Decline(Value),
    /// The callee cannot do what we asked for, and offers nothing.
    Refused,
    /// It has to be asked about before anything can be said of it.
    Doubt(String),
}

impl<'a> Plan<'a> {
    pub(super) fn weigh_terms(&mut self) -> Floor {
        let stances: Vec<(&'a str, Stance)> =
            self.contract.known_fields().filter_map(|(field, kind)| Some((field, self.stance(field, kind)?))).collect();
        // One bad term spoils an offer, and a "yes" would be heard as accepting all of it.
        if let Some((field, Stance::Decline(value))) =
            stances.iter().find(|(_, stance)| matches!(stance, Stance::Decline(_)))
        {
            return self.decline(field, value);
        }
        if stances.iter().any(|(_, stance)| matches!(stance, Stance::Refused)) {
            return self.after_refusal();
        }
        if let Some((_, Stance::Doubt(question))) =
            stances.iter().find(|(_, stance)| matches!(stance, Stance::Doubt(_)))
        {
            if self.is_spent(question, TRIES) {
                return Floor::Leave;
            }
            self.say_text(question.clone());
            return Floor::Theirs;
        }
        if let Some(correction) = self.stray_term(&stances).filter(|line| !self.is_spent(&self.text(line), 1)) {
            return self.ask(&correction);
        }
        self.agree(stances)
    }

    /// The evidence engine passes over the values in a clause that it cannot read. The callee may
    /// still have written them down, so a date or a party that is not ours is put right.
    fn stray_term(&self, stances: &[(&str, Stance)]) -> Option<Line<'a>> {
        let is_taken =
            |field: &str| stances.iter().any(|(name, stance)| *name == field && matches!(stance, Stance::Take(..)));
        let unread = self.clauses.iter().filter(|(clause, topics)| {
            clause.act == Act::Other
                && !topics.has(Topic::Purpose)
                && !topics.has(Topic::AnythingElse)
                && !self.is_done()
        });
        let mut said = unread.flat_map(|(clause, _)| mentions(&Folded::new(&clause.text), self.job.today));
        said.find_map(|mention| {
            let (field, kind) = match mention.reading {
                Reading::Date(day) if day != self.job.today => ("date", Kind::Date),
                Reading::Party(_) => ("partySize", Kind::Count),
                _ => return None,
            };
            let ours = self.target(field).filter(|ours| !is_taken(field) && !mention.reading.fits(kind, ours))?;
            (mention.bound == Bound::Exact).then_some(Line::ShouldBe(field, ours))
        })
    }

    fn agree(&mut self, stances: Vec<(&'a str, Stance)>) -> Floor {
        let (restated, summed_up) = (!stances.is_empty(), stances.len() > 1);
        let taken: Vec<(&str, Value, bool)> = (stances.into_iter())
            .filter_map(|(field, stance)| match stance {
                Stance::Take(value, among_several) => Some((field, value, among_several)),
                _ => None,
            })
            .collect();
        let asks_to_book = self.any(Act::AskToBook);
        if self.must_refuse_payment() {
            return Floor::Ours;
        }
        if asks_to_book && !self.job.books {
            return self.ask(&Line::CannotBook);
        }
        if !taken.is_empty() {
            if taken.iter().all(|(_, _, among_several)| !among_several) {
                self.say(&Line::Works);
            }
            taken.into_iter().for_each(|(field, value, _)| self.say(&Line::Give(field, value)));
            return if self.any(Act::Commitment) { Floor::Ours } else { Floor::Theirs };
        }
        if asks_to_book {
            return self.ask(&Line::GoAhead);
        }
        let checks = self
            .clauses
            .iter()
            .any(|(clause, _)| clause.question && clause.asks.is_empty() && !clause.values.is_empty());
        let offers = self.clauses.iter().any(|(clause, _)| clause.act == Act::Offer && !clause.values.is_empty());
        if restated && offers && !self.is_done() {
            self.say(&Line::Works);
        } else if restated
            && (checks || self.any(Act::ReadBack) || ((summed_up || self.any(Act::Statement)) && !self.is_done()))
        {
            self.say(&Line::Right);
        }
        Floor::Ours
    }

    fn stance(&self, field: &str, kind: Kind) -> Option<Stance> {
        let mentions = |acts: fn(Act) -> bool| {
            self.clauses.iter().any(|(c, _)| acts(c.act) && c.values.iter().any(|(name, _)| name == field))
        };
        let required = self.contract.required().any(|name| name == field);
        if kind == Kind::Confirmed || !(required || self.job.minds(self.contract, field)) {
            return None;
        }
        let accepts = |value: &Value| self.job.accepts(self.contract, field, value);
        let is_choice = |(clause, topics): &(&Clause, Topics)| {
            clause.question && topics.has(Topic::Preference) && clause.values.iter().any(|(name, _)| name == field)
        };
        if let Some(ours) = self.target(field).filter(|_| matches!(kind, Kind::Breakfast | Kind::Smoking))
            && self.clauses.iter().any(is_choice)
        {
            return Some(Stance::Take(ours, true));
        }
        let Open { reason, question } = match self.dialogue.evidence().field(field) {
            FieldState::Settled(value) if !accepts(&value) => return Some(Stance::Decline(value)),
            FieldState::Settled(_) => return mentions(|_| true).then_some(Stance::Same),
            FieldState::Open(open) => open,
        };
        match reason {
            // A code is read back, as a wrong letter cannot be told from a right one by its sense.
            Reason::Offered(_) if kind.is_code() || kind.is_dictated() => Some(Stance::Doubt(question)),
            Reason::Offered(values) => match self.best(field, values.iter().filter(|value| accepts(value))) {
                Some(best) if values.len() == 1 && self.target(field).is_some_and(|ours| ours.agrees(best)) => {
                    Some(Stance::Same)
                }
                Some(best) => Some(Stance::Take(best.clone(), values.len() > 1)),
                None => values.into_iter().next_back().map(Stance::Decline),
            },
            Reason::Refused(_) if mentions(|_| true) || self.any(Act::Refusal) || self.any(Act::No) => {
                Some(Stance::Refused)
            }
            Reason::Ambiguous(values) if !values.iter().any(accepts) => {
                values.into_iter().next_back().map(Stance::Decline)
            }
            // Reading back a value that we could not take would sound like asking for it.
            Reason::Unclear(value) if !accepts(&value) => Some(Stance::Doubt(self.text(&Line::Pardon))),
            Reason::Proposed(value) if !accepts(&value) => Some(Stance::Decline(value)),
            Reason::Ambiguous(_) | Reason::Unclear(_) => Some(Stance::Doubt(question)),
            _ => mentions(|act| act != Act::Refusal).then_some(Stance::Same),
        }
    }

    /// The offer nearest to what we want. Among prices, the lowest.
    fn best<'v>(&self, field: &str, offers: impl Iterator<Item = &'v Value>) -> Option<&'v Value> {
        let distance = |offer: &Value| match (offer, self.job.wanted(field)) {
            (Value::Price { amount, .. }, _) => *amount,
            (Value::Time(a), Some(Value::Time(b))) => a.duration_since(*b).as_secs_f64().abs(),
            (Value::Date(a), Some(Value::Date(b))) => a.duration_since(*b).as_secs_f64().abs(),
            (_, wanted) => f64::from(u8::from(!wanted.is_some_and(|wanted| wanted.agrees(offer)))),
        };
        offers.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// The value that we now stand on: the one agreed, else our last word on it, else the one wanted.
    pub(super) fn target(&self, field: &str) -> Option<Value> {
        let accepts = |value: &&Value| self.job.accepts(self.contract, field, value);
        if let FieldState::Settled(value) = self.dialogue.evidence().field(field)
            && accepts(&&value)
        {
            return Some(value);
        }
        let clauses = self.dialogue.agent_turns().rev().flat_map(|turn| turn.reading.clauses.iter().rev());
        let ours = clauses.flat_map(|clause| &clause.values).filter(|(name, _)| name == field).map(|(_, value)| value);
        let mut ours = ours.filter(accepts).filter(|value| self.times(&Line::Give(field, (*value).clone())) > 0);
        ours.next().or(self.job.wanted(field)).cloned()
    }

    pub(super) fn decline(&mut self, field: &'a str, value: &Value) -> Floor {
        let is_offer = match value {
            Value::Price { .. } => true,
            // Nobody offers a different party: it was misheard.
            Value::Count(_) => false,
            _ => self.any(Act::Offer) || self.any(Act::Refusal) || self.has_just_checked(),
        };
        if let Some(target) = self.target(field).filter(|_| !is_offer) {
            let correction = Line::ShouldBe(field, target);
            return if self.is_spent(&self.text(&correction), TRIES) { Floor::Leave } else { self.ask(&correction) };
        }
        self.say(&Line::WontWork);
        self.seek_alternative(field, Some(value))
    }

    /// "We're full" refuses every term at once, so the one with room to move is asked about.
    pub(super) fn after_refusal(&mut self) -> Floor {
        let is_refused = |field: &&str| {
            matches!(self.dialogue.evidence().field(field), FieldState::Open(Open { reason: Reason::Refused(_), .. }))
        };
        let refused = self.contract.known_fields().map(|(field, _)| field).filter(is_refused);
        match refused.min_by_key(|field| self.job.alternatives(self.contract, field).is_none()) {
            Some(field) => self.seek_alternative(field, None),
            None => Floor::Leave,
        }
    }

    /// Asks for something else inside the constraints, until it is plain that there is nothing.
    fn seek_alternative(&mut self, field: &'a str, offered: Option<&Value>) -> Floor {
        let line = match (offered, job::bounds(self.contract, field).1) {
            (Some(Value::Price { currency, .. }), Some(Value::Price { amount, currency: own })) => {
                let limit = Value::Price { amount, currency: own.or(*currency) };
                Some(if self.contract.permits(Action::Negotiate) {
                    Line::Haggle(limit)
                } else {
                    Line::Within(None, Some(limit))
                })
            }
            _ => self.job.alternatives(self.contract, field),
        };
        let Some(line) = line.or_else(|| self.job.wanted(field).map(|wanted| Line::OnlyThis(field, wanted.clone())))
        else {
            return Floor::Leave;
        };
        let still_talking = offered.is_some() || self.clauses.iter().any(|(_, topics)| topics.are_asked());
        let tries = match line {
            Line::Haggle(_) => HAGGLES,
            _ if still_talking || !(self.any(Act::Refusal) || self.any(Act::No)) => TRIES + 1,
            _ => 1,
        };
        if self.is_spent(&self.text(&line), tries) { Floor::Leave } else { self.ask(&line) }
    }

    /// A deposit or a card is being asked for, which a "yes" to the rest would also agree to.
    pub(super) fn must_refuse_payment(&self) -> bool {
        let speaks_of_paying = self.clauses.iter().any(|(_, topics)| topics.has(Topic::Payment));
        let asks = self
            .clauses
            .iter()
            .any(|(clause, topics)| topics.are_asked() || matches!(clause.act, Act::Hedge | Act::Offer));
        let priced =
            self.contract.constraints.contains_key("price") || self.contract.required().any(|field| field == "price");
        speaks_of_paying && asks && !self.contract.permits(Action::Payment) && !(priced && self.any(Act::Offer))
    }

    pub(super) fn any(&self, act: Act) -> bool {
        self.clauses.iter().any(|(clause, _)| clause.act == act)
    }
}
