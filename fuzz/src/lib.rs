//! What the fuzz targets share.

pub mod carriers;

use std::sync::{Arc, LazyLock};

use earwitness_evidence::{Contract, Verdict};
use jiff::civil::{Date, date};

pub const TODAY: Date = date(2026, 9, 1);

/// A job with a field of every kind, in English and in Japanese.
pub static CONTRACTS: LazyLock<[Arc<Contract>; 2]> = LazyLock::new(|| {
    let english = include_str!("../seeds/contract/everything.yaml");
    let parse = |text: &str| Arc::new(Contract::parse(text).expect("the seed is a valid contract"));
    [parse(english), parse(&english.replace("language: en", "language: ja"))]
});

/// What must hold of any verdict, whatever was said.
pub fn check(verdict: &Verdict) {
    assert!(!verdict.complete || verdict.missing.is_empty(), "complete, with fields missing");
    assert!((0.0..=1.0).contains(&verdict.confidence));
    let json = serde_json::to_string(verdict).expect("a verdict can be written");
    serde_json::from_str::<Verdict>(&json).expect("a verdict that was written can be read");
}
