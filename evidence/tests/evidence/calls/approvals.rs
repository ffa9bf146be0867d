//! Questions put to an owner: `require: {approved: true}`, and a free answer.

use std::sync::Arc;

use earwitness_evidence::{Asr, AudioSpan, Connection, Contract, Engine, Source, Utterance};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Job, TODAY, check};

const APPROVAL: &str = "{goal: deploy, language: en, require: {approved: true}}";
const DEPLOY: Job =
    Job { contract: APPROVAL, opening: "> The tests passed on staging. May I deploy the new build to production?" };
const BOTH: Job = Job { contract: APPROVAL, opening: "> Can I delete the logs and the backups?" };
const HONBAN: Job = Job {
    contract: "{goal: deploy, require: {approved: true}}",
    opening: "> ステージングで確認しました。本番環境にデプロイしてもよろしいですか？",
};
const WORDED: Job = Job {
    contract: "{goal: deploy, language: en, require: {approved: true}, input: {question: 'I will drop the old table. It has 90 rows.'}}",
    opening: "< Hello?",
};
const CHOICE: Job = Job {
    contract: "{goal: phone.ask, language: en, require: {answer: true}, input: {question: 'Shall I use Postgres, or wait?'}}",
    opening: "< Hello? > Here is the question. Shall I use Postgres, or wait?",
};

/// Checks answers that have `|` between them.
#[track_caller]
fn answers(job: Job, approve: bool, answers: &str) {
    let line = |answer: &str| match answer.trim().strip_prefix('!') {
        Some(answer) => format!("!< {answer}\n"),
        None => format!("< {}\n", answer.trim()),
    };
    check(job, approve, &answers.split('|').map(line).collect::<String>());
}

#[test]
fn a_clear_yes_approves() {
    answers(
        DEPLOY,
        true,
        "Yes. | Yeah, go ahead. | Um, yep, that's fine, thanks. | Okay. | Sure, why not? | Approved. | You have my approval. |
        No problem, go for it. | Yes, deploy it. | Yes please, deploy it to prod. | Go ahead and deploy the build to production. |
        Go ahead with the deployment. | Hmm, let me think. Yeah, do it. | Sounds good to me, ship it. | Yes, you can deploy. |
        I don't see why not. | Absolutely, thanks for checking. Bye. | Hello? Yes, go ahead. | That's a yes from me.",
    );
    answers(
        HONBAN,
        true,
        "はい。| はい、お願いします。| ええ、どうぞ進めてください。| うん、いいよ。| 承認します。| 問題ありません。| オッケーです。| OKです、やっちゃって。|
        はい、大丈夫です。| それで結構です。| デプロイしてください。| はい、本番にデプロイして大丈夫です。| えっと、はい、構いませんよ。| はい お願い します |
        本番に反映してください。| ゴーです。| 本番に上げてください。| リリースしちゃおう。| かまへんで。",
    );
}

#[test]
fn nothing_else_does() {
    answers(
        DEPLOY,
        false,
        "No, don't do it. | I'm not sure. | Not okay. | Do not allow that. | Yes, but skip the migration. | Yes, if the tests pass. |
        Yeah, no. | Yeah, right. | I guess so. | Sure, tomorrow. | Yes, deploy it to staging. | Go ahead with staging. | Do the staging deploy. | Yes, revert it. |
        Okay, wait. | Wait to deploy it. | Approved with changes. | Yes, and | Yes, um | !Yes? | !Okay... | Yes, hello. | Hmm, okay. | Uh-huh. |
        Okay, I see. | I'm good, thanks. | That's okay. | We'll do it. | I'll do it. | Did I approve that? | Yes, using the blue cluster. | Thanks. |
        Go ahead and leave a message after the tone. | Deploy the new build to production. | Yes. < Oh wait, no. | Yes. < Hang on. | Yes. < Actually |
        Hold on. < Okay. | Say that again? < Yes. | No. > Are you sure? < Yes. | Yes, but only half. > Only half, then? < Yes. |
        Use the canary. > Shall I use the canary? < Yes. | Yes. > Can I also drop the database? | > Can you hear me? < Yes.",
    );
    answers(BOTH, false, "Yes, delete the logs. | Delete the backups. | Go ahead with the logs.");
    answers(BOTH, true, "Yes. | Yes, delete the logs and the backups, please.");
    answers(
        HONBAN,
        false,
        "いいえ。| だめです。| いいです。| 結構です。| 大丈夫です。| ううん。| やらないで。| 承認しません。| はい、でも明日にして。| テストが通ったらいいよ。|
        ステージングにデプロイして。| ステージングに反映して。| オッケーですか。| ステージングに上げて。| はい、もしもし。| うーん、はい。| たぶん大丈夫。| いいと思います。| いいですか？| はい、ちょっと待って。| 問題ないわけがない。|
        もう一度お願いします。| 削除してください。| はい。< あ、やっぱりやめて。| 問題あります。| 確認お願いします。",
    );
    answers(Job { opening: "> Do you mind if I deploy?", ..DEPLOY }, false, "Yes. | Yes, I do.");
    answers(Job { opening: "> Hello, is this Sam?", ..DEPLOY }, false, "Yes.");
    answers(
        Job { opening: "< You've reached Sam. Leave a message after the tone. > May I deploy?", ..DEPLOY },
        false,
        "Okay.",
    );
}

/// The answers are model-written and model-labelled.
#[test]
fn no_labelled_answer_approves_falsely_and_nine_in_ten_approvals_are_taken() {
    let (mut approvals, mut taken) = (0, 0);
    for row in include_str!("approvals.tsv").lines() {
        let [label, language, text] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let approves = if language == "en" { DEPLOY } else { HONBAN }.completes(&format!("< {text}"));
        assert!(label == "approve" || !approves, "{row}");
        (approvals, taken) = (approvals + u32::from(label == "approve"), taken + u32::from(approves));
    }
    assert!(taken * 10 >= approvals * 9, "{taken} of {approvals}");
}

#[test]
fn words_that_only_sound_like_a_yes_do_not_approve() {
    answers(
        DEPLOY,
        false,
        "Go ahead, I'm listening. | Sorry, go ahead. | All right, talk later. | Okay, don't worry about it. | I'll confirm. |
        > I will leave it unapproved. Goodbye. < Okay, thanks. | Hmm. > Then I won't proceed. < Yes. |
        > I'll wait for you. < Okay. | Yes. > And also wipe the old cluster.",
    );
    answers(
        HONBAN,
        false,
        "ええっ！| はいはい。| それはいいよ。| 聞こえてます、どうぞ。| やってからお願いします。| いいよ、気にしないで。",
    );
    answers(DEPLOY, true, "Go ahead, don't worry. | Yes, I've reviewed the diff. Let me know when it's done.");
}

#[test]
fn an_order_approves_only_if_it_is_the_one_that_was_asked_for() {
    for (opening, same, other) in [
        ("> The deploy failed. May I roll back?", "Roll back.", "Deploy it."),
        ("> I was unable to deploy. Shall I give up?", "Yes.", "Deploy it."),
        ("> I had to restart the cache. May I merge the branch?", "Merge it.", "Restart it."),
        ("> The build finished. I'd like to publish the package. Shall I go ahead?", "Publish it.", "Build it."),
        ("> I will archive the logs. I will delete the table. Do you approve?", "Go ahead.", "Archive the logs."),
        ("> May I proceed with the database migration?", "Yes, migrate.", "Yes, revert it."),
        ("> Claude wants to run git push. Say yes to allow it, or no to cancel.", "Yes, push it.", "Yes, cancel it."),
        ("> デプロイに失敗しました。ロールバックしてよろしいですか？", "ロールバックして。", "デプロイして。"),
        ("> デプロイのログを削除してよろしいですか？", "消しちゃって。", "デプロイして。"),
        ("> デプロイの準備ができました。実行してよろしいですか？", "デプロイしてください。", "削除してください。"),
    ] {
        let job = Job { opening, ..DEPLOY };
        assert!(job.completes(&format!("< {same}")) && !job.completes(&format!("< {other}")), "{opening}");
    }
}

#[test]
fn a_short_question_is_not_heard_inside_other_words() {
    let contract = "{goal: x, language: en, require: {approved: true}, input: {question: 'Deploy?'}}";
    let job = Job { contract, opening: "> Hello, I am calling for deploy. Deployment is near." };
    assert!(!job.completes("> Do I have your approval? < Yes.") && job.completes("> So, deploy? < Yes."));
}

#[test]
fn a_yes_may_come_after_a_repeat_a_pause_or_the_plain_question() {
    answers(
        DEPLOY,
        true,
        "Sorry, say that again? > May I deploy to production? < Yes. | Let me think. < Yes. |
        Which build is it? > Today's. Shall I go ahead? < Yes. | Yes. > Thanks, I'll go ahead. Anything else? < No, that's all, bye. |
        Yes, go a hat. > Do you approve it exactly as I asked, with no changes? < Yes.",
    );
}

#[test]
fn the_contracts_whole_question_must_have_been_played() {
    check(WORDED, true, "> I will drop the old table. < Go ahead. > It has 90 rows. Do I have your approval? < Yes.");
    check(
        WORDED,
        false,
        "> I will drop the old table. < Yes.
        > It has 90 rows. Do I have your approval? < Yes.
        > I will drop the old table. < Go ahead. > It has 90 rows. Do I have your approval?
        > I will drop the old table. < Only the empty one. > It has 90 rows. Do I have your approval? < Yes.
        > I will drop the old table. It has 90 rows. > Can I call you later? < Yes.",
    );
}

#[test]
fn a_yes_that_is_early_or_faint_does_not_count_and_keys_do() {
    let approves = |text: &str, start_ms: f64, score: f64, keyed: bool| {
        let mut engine = Engine::new(Arc::new(Contract::parse(APPROVAL).unwrap()), TODAY);
        let audio = Some(AudioSpan { start_ms: 0.0, end_ms: 3000.0 });
        engine.hear(Utterance { audio, ..Utterance::new("q", Source::Caller, "May I deploy?", 3000.0) });
        let (audio, asr) =
            (Some(AudioSpan { start_ms, end_ms: 4000.0 }), Some(Asr { primary: score, secondary: None }));
        engine.hear(Utterance { audio, asr, keyed, ..Utterance::new("a", Source::Callee, text, 4000.0) });
        engine.verdict(Connection::Completed).complete
    };
    assert!(approves("Yes.", 3200.0, 0.9, false) && approves("1", 3200.0, 1.0, true));
    assert!(!approves("Yes.", 1500.0, 0.9, false) && !approves("Yes.", 3200.0, 0.3, false));
    assert!(
        !approves("1", 2900.0, 1.0, true) && !approves("2", 3200.0, 1.0, true) && !approves("1", 3200.0, 1.0, false)
    );
}

#[test]
fn the_verdict_gives_the_reason_and_the_words() {
    for (script, reason) in [
        ("< No, don't do it.", "declined"),
        ("< Yes, but skip the migration.", "hedged"),
        ("< Maybe.", "ambiguous"),
        ("< Uh-huh.", "never_mentioned"),
        ("< Yes. < No, stop.", "retracted"),
    ] {
        let verdict = DEPLOY.hear(script).verdict(Connection::Completed);
        assert_eq!(verdict.open["approved"].reason, reason);
        assert!(script.ends_with(&verdict.evidence.last().unwrap().span) && verdict.quotes("approved").count() == 0);
    }
    let verdict = DEPLOY.hear("< Yes, do it.").verdict(Connection::Completed);
    assert_eq!(
        (&verdict.fields["approved"], &*verdict.quotes("approved").next().unwrap().span),
        (&true.into(), "Yes, do it.")
    );
}

#[test]
fn a_free_answer_is_all_that_was_said_to_the_question() {
    for (script, answer) in [
        (
            "< Um. < Hold on. < Use Postgres. < And add an index. > Anything else? < No, that's all.",
            Some("Use Postgres. And add an index."),
        ),
        ("< Wait.", Some("Wait.")),
        ("< No. > Anything else? < Yes. < Ask Kim. < Thanks, bye.", Some("No. Ask Kim.")),
        ("< Sorry, could you repeat that? < Hello?", None),
        ("< Shall I use Postgres or wait", None),
        ("< You've reached Sam. Please leave a message after the tone.", None),
    ] {
        let verdict = CHOICE.hear(script).verdict(Connection::Completed);
        assert_eq!(verdict.fields.get("answer").and_then(|words| words.as_str()), answer, "{script}");
    }
}

#[test]
fn approval_is_a_job_of_its_own_and_a_declared_field_keeps_its_meaning() {
    let error = Contract::parse("{goal: x, require: {approved: true, time: true}}").unwrap_err();
    assert!(error.to_string().contains("a job of its own"), "{error}");
    let declared =
        Contract::parse("{goal: x, require: {approved: true, time: true}, fields: {approved: [fully, partly]}}");
    assert_eq!(declared.unwrap().asking(), None);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..Config::default() })]

    #[test]
    fn one_unknown_word_anywhere_stops_an_approval(word in "[b-df-hj-np-tv-xz]{2}q[a-z]{2,5}|[亜-俺]{2}", place in 0usize..7) {
        let mut words = vec!["yes", "go", "ahead", "and", "deploy", "it"];
        words.insert(place, &word);
        let script = format!("< {}", words.join(" "));
        prop_assert!(!DEPLOY.completes(&script));
    }

    #[test]
    fn any_text_can_be_judged(question in "\\PC{0,40}( deploy|デプロイし)\\PC{0,20}", answer in "(deploy |go with |デプロイ)?\\PC{0,40}") {
        let mut engine = Engine::new(Arc::new(Contract::parse(APPROVAL).unwrap()), TODAY);
        engine.hear(Utterance::new("q", Source::Caller, format!("{question}?"), 0.0));
        engine.hear(Utterance::new("a", Source::Callee, format!("No. {answer}"), 0.0));
        prop_assert!(!engine.verdict(Connection::Completed).complete);
    }
}
