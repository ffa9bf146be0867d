//! The search for the most calls that fit the budget: doubles until a run misses, then halves the gap.

/// The gap is not narrowed beyond this share, as runs vary by more.
const PRECISION: u64 = 20;

pub(crate) struct Search {
    /// The most that passed, or zero.
    pub fits: u64,
    too_many: Option<u64>,
    limit: u64,
}

impl Search {
    pub fn up_to(limit: u64) -> Self {
        Self { fits: 0, too_many: None, limit }
    }

    /// Takes a run's result, and gives the size of the next run, if one is needed.
    pub fn next(&mut self, calls: u64, passed: bool) -> Option<u64> {
        if passed {
            self.fits = calls;
        } else {
            self.too_many = Some(calls);
        }
        match self.too_many {
            None => (calls < self.limit).then(|| self.limit.min(2 * calls)),
            Some(over) => (over - self.fits > 1.max(self.fits / PRECISION)).then(|| self.fits.midpoint(over)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_any_capacity_from_any_start() {
        for (start, capacity) in [1, 8, 300].into_iter().flat_map(|start| (0..700).map(move |it| (start, it))) {
            let (mut search, mut next, mut runs) = (Search::up_to(600), Some(start), 0);
            while let Some(calls) = next {
                (next, runs) = (search.next(calls, calls <= capacity), runs + 1);
            }
            let truth = capacity.min(600);
            assert!(search.fits <= truth && truth - search.fits <= truth / PRECISION && runs <= 16, "{capacity}");
        }
    }
}
