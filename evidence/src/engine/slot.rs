//! What each side has said about one field, and whether they have met.

use super::doubt::Doubt;
use super::record::{NodeId, Record, Relation};
use crate::value::{Kind, Value};

/// The most alternatives that are kept on offer for a field; older ones lapse.
const MOST_OFFERS: usize = 8;

/// One side's word on a field.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    /// What it could mean: one value, unless it is ambiguous or unreadable.
    pub readings: Vec<Value>,
    pub node: NodeId,
    /// The number of the utterance that it came in.
    pub turn: usize,
    /// The recogniser was unsure of the words.
    pub unclear: bool,
    /// It only holds the place of a number that is in doubt, and lists all that it may be.
    pub doubted: bool,
}

impl Claim {
    /// A claim of `value`, which was heard beyond doubt.
    pub fn clear(value: Value, node: NodeId, turn: usize) -> Self {
        Self { readings: vec![value], node, turn, unclear: false, doubted: false }
    }

    /// Whether it could be one of `readings`.
    pub fn matches(&self, readings: &[Value]) -> bool {
        overlap(&self.readings, readings)
    }

    /// Whether `other` is the same sum in another currency, which is more likely misheard than haggled.
    pub fn differs_in_currency(&self, other: &Claim) -> bool {
        match (self.value(), other.value()) {
            (Some(this @ Value::Price { amount: ours, .. }), Some(that @ Value::Price { amount, .. })) => {
                ours == amount && !this.agrees(that)
            }
            _ => false,
        }
    }

    /// Its value, if it has exactly one.
    pub fn value(&self) -> Option<&Value> {
        match self.readings.as_slice() {
            [value] => Some(value),
            _ => None,
        }
    }
}

/// Whether two sets of readings share one.
pub(super) fn overlap(these: &[Value], those: &[Value]) -> bool {
    these.iter().any(|this| those.iter().any(|that| this.agrees(that)))
}

/// A value that the callee put forward and the caller has not yet taken.
#[derive(Clone, Debug)]
pub(super) struct Offer {
    pub claim: Claim,
    /// It differs from what the caller asked for.
    pub rival: bool,
    /// It was put as a check on what the caller wants.
    pub read_back: bool,
    /// The caller has heard it in an earlier turn.
    pub repeated: bool,
}

/// A value that the callee turned down.
#[derive(Clone, Debug)]
pub(super) struct Refusal {
    pub claim: Claim,
    pub turn: usize,
    /// The callee named the value. Otherwise the fault may lie with any of the terms.
    pub named: bool,
}

/// The state of one field.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: String,
    pub kind: Kind,
    /// The contract requires or constrains it, or gives a value for it.
    pub wanted: bool,
    /// The caller has named a value for it at some point.
    pub raised: bool,
    /// Stated by one side and agreed by the other.
    pub agreed: Option<Claim>,
    /// The caller's, not yet agreed. It leaves `agreed` in place, in case the change is refused.
    pub proposal: Option<Claim>,
    pub offers: Vec<Offer>,
    pub refusal: Option<Refusal>,
    /// The last value or limit named, by which "seven thirty" and "Saturday" are placed.
    pub anchor: Option<Value>,
    /// How the callee's last number for it was heard. While that is in doubt, nothing else settles the field.
    pub doubt: Doubt,
}

impl Slot {
    pub fn new(name: &str, kind: Kind, wanted: bool) -> Self {
        let name = name.to_owned();
        let (offers, doubt) = Default::default();
        let (agreed, proposal, refusal, anchor) = (None, None, None, None);
        Self { name, kind, wanted, raised: false, agreed, proposal, offers, refusal, anchor, doubt }
    }

    /// Whether it says when the job is or how big, so that no booking is the same without it.
    pub fn is_schedule(&self) -> bool {
        matches!(self.kind, Kind::Date | Kind::Time | Kind::Count | Kind::Quantity)
    }

    /// Whether it only identifies someone or something.
    pub fn is_code(&self) -> bool {
        self.kind.is_code()
    }

    /// Whether a confirmation is tied to its value.
    pub fn is_term(&self) -> bool {
        self.is_schedule() || (!self.is_code() && self.kind != Kind::Confirmed && (self.wanted || self.raised))
    }

    /// Where the caller stands: their proposal, or else what was agreed.
    pub fn position(&self) -> Option<&Claim> {
        self.proposal.as_ref().or(self.agreed.as_ref())
    }

    /// Every claim that a few words could point back to, the likeliest first.
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        let offers = self.offers.iter().rev().map(|offer| &offer.claim).filter(|claim| !claim.doubted);
        offers.chain(&self.proposal).chain(&self.agreed).chain(self.refusal.iter().map(|refusal| &refusal.claim))
    }

    pub fn has_rival(&self) -> bool {
        self.offers.iter().any(|offer| offer.rival)
    }

    /// Whether the caller has asked to change what was agreed, and has had no answer.
    pub fn is_changing(&self) -> bool {
        matches!((&self.proposal, &self.agreed), (Some(new), Some(old)) if !new.matches(&old.readings))
    }

    /// The caller names a value of their own.
    pub fn propose(&mut self, claim: Claim, record: &mut Record) {
        self.raised = true;
        self.refusal = None;
        self.offers.retain_mut(|offer| {
            let clashes = offer.claim.differs_in_currency(&claim);
            offer.rival |= clashes;
            clashes || offer.claim.matches(&claim.readings)
        });
        if let Some(old) = self.proposal.take().filter(|old| !old.matches(&claim.readings)) {
            record.link(claim.node, old.node, Relation::Supersedes);
        }
        let known =
            self.agreed.as_ref().is_some_and(|agreed| agreed.value().is_some() && agreed.matches(&claim.readings));
        self.proposal = (!known).then_some(claim);
    }

    /// The callee names a value that the caller has yet to take. It unsettles any other.
    pub fn offer(&mut self, claim: Claim, read_back: bool, record: &mut Record) {
        let known =
            self.agreed.as_ref().is_some_and(|agreed| agreed.value().is_some() && agreed.matches(&claim.readings));
        if known && !self.is_changing() {
            return;
        }
        let wished = self.position().or(self.refusal.as_ref().map(|refusal| &refusal.claim));
        let rival = wished.map_or(self.has_rival(), |wished| !wished.matches(&claim.readings));
        if let Some(old) = self.agreed.take().filter(|old| !old.matches(&claim.readings)) {
            record.link(claim.node, old.node, Relation::Supersedes);
            // The caller still wants what was agreed, until they say otherwise.
            self.proposal.get_or_insert(old);
        }
        let repeated = self.offers.iter().any(|old| old.claim.turn < claim.turn && old.claim.matches(&claim.readings));
        self.offers.retain(|offer| offer.claim.turn == claim.turn && !offer.claim.matches(&claim.readings));
        if self.offers.len() == MOST_OFFERS {
            self.offers.remove(0);
        }
        self.offers.push(Offer { claim, rival, read_back, repeated });
    }

    /// The callee named a value that could be any of the readings of `claim`. It unsettles even one of those.
    pub fn hold(&mut self, claim: Claim) {
        if let Some(old) = self.agreed.take().filter(|_| !self.is_code()) {
            self.proposal.get_or_insert(old);
        }
        let rival = self.position().is_some_and(|ours| !ours.matches(&claim.readings));
        let since = self.doubt.since;
        self.offers.retain(|offer| offer.claim.turn >= since && !offer.claim.doubted);
        self.offers.push(Offer { claim, rival, read_back: false, repeated: false });
    }

    /// Settles on `claim`, to which `by` is the other side's agreement.
    pub fn agree(&mut self, mut claim: Claim, by: Option<(NodeId, Relation)>, record: &mut Record) {
        // "Seven" agreed with "7 pm" is 7 pm, and "45" with "$45" has a currency.
        let bare = |value: &Value| matches!(value, Value::Price { currency: None, .. });
        if claim.value().is_none_or(bare)
            && let Some(value) =
                self.claims().filter_map(Claim::value).find(|v| !bare(v) && claim.matches(&[(*v).clone()]))
        {
            claim.readings = vec![value.clone()];
        }
        let refused = self.refusal.take().map(|refusal| refusal.claim);
        for old in [self.agreed.take(), self.proposal.take(), refused].into_iter().flatten() {
            if !old.matches(&claim.readings) {
                record.link(claim.node, old.node, Relation::Supersedes);
            }
        }
        record.agree(claim.node, by, claim.value());
        self.offers.clear();
        self.agreed = Some(claim);
    }

    /// The callee turns down `readings`. Returns whether the caller had wanted them.
    pub fn refuse(&mut self, readings: &[Value], turn: usize, named: bool) -> bool {
        self.offers.retain(|offer| !offer.claim.matches(readings));
        let proposal = self.proposal.take_if(|claim| claim.matches(readings));
        let agreed = self.agreed.take_if(|claim| claim.matches(readings));
        let Some(claim) = proposal.or(agreed) else { return false };
        self.refusal = self.agreed.is_none().then_some(Refusal { claim, turn, named });
        self.refusal.is_some()
    }

    /// Keeps only the readings that pass `test`, in each ambiguous claim where some do.
    pub fn narrow(&mut self, test: impl Fn(&Value) -> bool) {
        let offers = self.offers.iter_mut().map(|offer| &mut offer.claim);
        for claim in offers.chain(&mut self.proposal).chain(&mut self.agreed) {
            if claim.readings.iter().any(&test) {
                claim.readings.retain(&test);
            }
        }
    }
}
