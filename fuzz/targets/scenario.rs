//! A scenario file. One that is accepted is played.

#![no_main]

use earwitness_simulator::{AgentKind, Play, Scenario};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(scenario) = Scenario::parse(text).map_err(|error| error.to_string())
        && let Ok(played) = AgentKind::BuiltIn.play(&Play::new(&scenario, scenario.seed))
    {
        earwitness_fuzz::check(&played.record.result);
    }
});
