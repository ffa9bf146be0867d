//! Any words at all, a turn to a line. Lines that begin with `>` are the agent's.

#![no_main]

use earwitness_evidence::{Connection, Engine, Kind, Source, Utterance, value_in};
use earwitness_fuzz::{CONTRACTS, TODAY, check};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let contract = &CONTRACTS[usize::from(!text.is_ascii())];
    let [mut both, mut agent_alone] = [(); 2].map(|()| Engine::new(contract.clone(), TODAY));
    for (index, line) in text.lines().enumerate() {
        let utterance = |source, text| Utterance::new(index.to_string(), source, text, index as f64);
        match line.strip_prefix('>') {
            Some(line) => [&mut both, &mut agent_alone].map(|it| _ = it.hear(utterance(Source::Caller, line)))[0],
            None => _ = both.hear(utterance(Source::Callee, line)),
        }
        value_in(Kind::BUILT_IN[line.len() % Kind::BUILT_IN.len()].1, line, TODAY);
    }
    check(&both.verdict(Connection::Completed));
    assert!(agent_alone.verdict(Connection::Completed).fields.is_empty(), "the agent's own words settled a field");
});
