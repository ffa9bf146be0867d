//! Labelled answers to a request for approval, judged as text or after a voice has said them over a phone line.
//!
//! `cargo bench -p earwitness --bench approvals -- --help`

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::Parser;
use earwitness::Config;
use earwitness_engines::{
    ModelStore, Moonshine, MoonshineSize, Piper, Pool, Priority, Recogniser, Voice, second_recogniser,
};
use earwitness_evidence::{Asr, Connection, Contract, Engine, Second, Source, Utterance};
use earwitness_media_core::G711;

#[derive(Parser)]
struct Args {
    /// Lines of a label, a language and an answer, with tabs between. Only the label `approve` should approve
    #[arg(default_value = "../evidence/tests/evidence/calls/approvals.tsv")]
    answers: PathBuf,
    /// The question before an English answer
    #[arg(long, default_value = "May I deploy the new build to production?")]
    en: String,
    /// The question before a Japanese one
    #[arg(long, default_value = "本番環境にデプロイしてもよろしいですか？")]
    ja: String,
    /// Has these voices say the English answers in turn, for both recognisers to hear
    #[arg(long)]
    voice: Vec<String>,
    /// Cargo passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

struct Line {
    voices: Vec<Piper>,
    recognisers: [Arc<dyn Recogniser>; 2],
}

impl Line {
    async fn load(names: &[String]) -> anyhow::Result<Self> {
        let (store, pool) = (ModelStore::new(Config::load(None)?.models_dir)?, Pool::per_core()?);
        let mut voices = Vec::new();
        for name in names {
            voices.push(Piper::load(&store, name, &pool).await?);
        }
        let first = Arc::new(Moonshine::load(&store, MoonshineSize::Base, &pool).await?);
        Ok(Self { voices, recognisers: [first, second_recogniser(&store, &pool).await?] })
    }

    async fn carry(&self, answer: Utterance, turn: usize) -> anyhow::Result<Utterance> {
        let speech = self.voices[turn % self.voices.len()].speak(&answer.text, Priority::Live).await?;
        let audio = G711::MuLaw.decode(&G711::MuLaw.encode(&speech));
        let first = self.recognisers[0].recognise(audio.clone(), None, Priority::Live).await?;
        let second = self.recognisers[1].recognise(audio, Some(&first.text), Priority::Live).await?;
        let asr = Some(Asr { primary: first.confidence.into(), secondary: Some(second.confidence.into()) });
        Ok(Utterance { text: first.text, asr, second: Some(Second::Heard(second.text)), ..answer })
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let (args, today) = (Args::parse(), jiff::ZonedDateTime::now().date());
    let contract = Arc::new(Contract::parse("{goal: deploy, require: {approved: true}}")?);
    let line = if args.voice.is_empty() { None } else { Some(Line::load(&args.voice).await?) };
    let mut counts: BTreeMap<(&str, bool), [u32; 2]> = BTreeMap::new();
    let answers = std::fs::read_to_string(&args.answers).context("cannot read the answers")?;
    for (index, row) in answers.lines().enumerate() {
        let [label, language, text] = row.split('\t').collect::<Vec<_>>()[..] else {
            anyhow::bail!("line {} does not have three columns", index + 1)
        };
        let answer = Utterance::new("answer", Source::Callee, text, 1.0);
        let (question, answer) = match (language, &line) {
            ("en", Some(line)) => (&args.en, line.carry(answer, index).await?),
            ("en", None) => (&args.en, answer),
            (_, Some(_)) => continue,
            (_, None) => (&args.ja, answer),
        };
        let mut engine = Engine::new(contract.clone(), today);
        engine.hear(Utterance::new("question", Source::Caller, question, 0.0));
        engine.hear(answer.clone());
        let (should, does) = (label == "approve", engine.verdict(Connection::Completed).complete);
        if should != does {
            let heard = answer.asr.map(|asr| serde_json::json!([answer.text, answer.second, asr.primary]).to_string());
            println!("{row}\t{}", heard.unwrap_or_default());
        }
        let [approved, all] = counts.entry((language, should)).or_default();
        (*approved, *all) = (*approved + u32::from(does), *all + 1);
    }
    for ((language, should), [approved, all]) in &counts {
        println!(
            "{language}: approved {approved} of {all} {}",
            if *should { "clear approvals" } else { "other answers" }
        );
    }
    Ok(ExitCode::from(u8::from(counts.iter().any(|((_, should), [approved, _])| !should && *approved > 0))))
}
