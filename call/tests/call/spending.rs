//! What paid engines cost, and the contract's limit on it.

use earwitness_call::{EndReason, Input, Usage};

use crate::phone::{BOOKING, Phone};

fn usage(engine: &str, amount: f64, usd: f64) -> Usage {
    Usage { engine: engine.into(), unit: "seconds".into(), amount, usd }
}

#[test]
fn use_is_summed_for_each_engine_up_to_the_calls_last_moment() {
    let mut phone = Phone::asked(BOOKING);
    for _ in 0..12 {
        phone.input(Input::Used(usage("ear", 1.0, 0.031_25)));
        phone.wait(1000);
    }
    phone.input(Input::Used(usage("voice", 3.0, 0.125)));
    let record = phone.hang_up();
    assert_eq!(record.metrics.usage, [usage("ear", 12.0, 0.375), usage("voice", 3.0, 0.125)]);
    assert_eq!((record.metrics.cost_usd, record.end_reason), (0.5, EndReason::CalleeHangup));
}

#[test]
fn the_agent_says_goodbye_once_the_money_is_spent() {
    let mut phone = Phone::asked(BOOKING);
    phone.input(Input::Used(usage("ear", 1.0, 1.0)));
    assert!(phone.listen().ends_with("Goodbye."));
    assert_eq!(phone.record().end_reason, EndReason::BudgetExceeded);
}
