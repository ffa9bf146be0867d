//! Words from the far end, read for who said them, for a menu's options, and for remarks that matter.

#![no_main]

use std::time::Duration;

use earwitness_call::{Party, Remarks, Signs, choose_at_menu};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let bit = |index: usize| (text.len() >> index) % 2 == 1;
    let spoke = Duration::from_millis(60) * text.len() as u32;
    Party::of(text, Signs { spoke, beep: bit(0), carrier_heard_machine: bit(1), waited: bit(2), mid_call: bit(3) });
    choose_at_menu(text, &earwitness_fuzz::CONTRACTS[usize::from(!text.is_ascii())]);
    Remarks::of(text).level();
});
