//! Calls in which both recognisers get digits wrong, and are sure of them.

use earwitness_evidence::Language;
use earwitness_simulator::{AgentKind, Callee, Drill, Grade, Play, Played};

fn play(drill: &Drill, seed: u64, slips: f64) -> Played {
    let agent = AgentKind::BuiltIn.start(&drill.scenario).unwrap();
    Play::new(&drill.scenario, seed).run_misheard(agent, slips).unwrap()
}

fn transcript(played: &Played) -> String {
    let lines =
        played.record.transcript.iter().map(|said| format!("{:?}: {} {:?}\n", said.source, said.text, said.second));
    lines.collect::<String>() + &format!("{:?}", played.record.result.fields)
}

#[test]
fn no_slip_is_recorded_and_nearly_every_number_is_got_in_the_end() {
    for language in [Language::En, Language::Ja] {
        let (mut open, mut keyed) = (Vec::new(), 0);
        for seed in 0..200 {
            let drill = Drill::new(seed, language);
            let played = play(&drill, seed, 0.4);
            let grade = drill.grade(&played.record.result);
            assert_ne!(grade, Grade::Wrong, "{seed}: {} {}\n{}", drill.price, drill.reference, transcript(&played));
            open.extend((grade == Grade::Open).then(|| transcript(&played)));
            keyed += usize::from(played.record.transcript.iter().any(|said| said.keyed));
        }
        assert!(open.len() <= 4, "{} open:\n{}", open.len(), open[..4].join("\n\n"));
        assert!(keyed > 0, "some calls come to the keypad");
    }
}

#[test]
fn a_line_on_which_every_number_is_misheard_gives_no_wrong_one() {
    for seed in 0..60 {
        let drill = Drill::new(seed, Language::En);
        let played = play(&drill, seed, 1.0);
        assert_ne!(drill.grade(&played.record.result), Grade::Wrong, "{seed}: {}", transcript(&played));
    }
}

#[test]
fn the_callee_answers_from_what_it_heard() {
    let drill =
        (0..).map(|seed| Drill::new(seed, Language::En)).find(|drill| drill.reference.parse::<u64>().is_ok()).unwrap();
    let (code, mut callee) = (&drill.reference, Callee::new(&drill.scenario, 1).unwrap());
    callee.hear("I'd like to order 3 cases of paper.");
    assert!(callee.hear(&format!("Did you say ${}?", drill.price + 1)).text.contains(&drill.price.to_string()));
    callee.hear("Yes, that works.");
    assert_eq!(callee.truth().values["reference"], **code);
    let mut denies = |question: String| callee.hear(&question).text.to_lowercase().contains("no");
    assert!(!denies(format!("Is the reference number {code}?")));
    assert!(
        denies(format!("Is the reference number {code}1?"))
            && denies(format!("Is the reference number {}?", &code[1..]))
    );
    assert!(callee.hear("Was the third digit two, or nine?").text.contains(&code[2..3]));
    assert_eq!(callee.hear("Could you type the reference number on your keypad?").keys, format!("{code}#"));
}
