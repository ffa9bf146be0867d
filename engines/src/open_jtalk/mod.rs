//! Open JTalk, the local Japanese voice. It is the system's own program, run once for each clause.

mod reading;

use std::env;
use std::error::Error;
use std::io::{Cursor, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::{Audio, SampleRate, sample_from_i16};

use crate::piper::finish;
use crate::{EngineError, Job, ModelError, Piper, Pool, Priority, Voice};

const PROGRAM: &str = "open_jtalk";
/// Each variable, and where Debian and Ubuntu put what it names.
const DICTIONARY: [&str; 2] = ["EARWITNESS_OPEN_JTALK_DICTIONARY", "/var/lib/mecab/dic/open-jtalk/naist-jdic"];
const VOICE: [&str; 2] =
    ["EARWITNESS_OPEN_JTALK_VOICE", "/usr/share/hts-voice/nitech-jp-atr503-m001/nitech_jp_atr503_m001.htsvoice"];
const RATE: SampleRate = SampleRate::HZ_16000;
const PAUSE: Duration = Duration::from_millis(160);

/// Japanese speech on this machine. The same text always gives the same audio.
#[derive(Clone)]
pub struct OpenJtalk {
    files: Arc<[PathBuf; 2]>,
    pool: Pool,
}

impl OpenJtalk {
    /// Its name in the config.
    pub const NAME: &str = "open-jtalk";
    /// What to install to have it.
    pub const PACKAGES: &str = "open-jtalk open-jtalk-mecab-naist-jdic hts-voice-nitech-jp-atr503-m001";

    /// Whether the program, its dictionary and a voice are there.
    pub fn is_installed() -> bool {
        let is_on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|it| it.join(PROGRAM).exists());
        is_on_path && files().iter().all(|path| path.exists())
    }

    /// Checks that it speaks.
    pub async fn load(name: &str, pool: &Pool) -> Result<Self, ModelError> {
        if name != Self::NAME {
            let expected = "a Japanese voice: open-jtalk, or a vendor's, such as openai:marin";
            return Err(ModelError::UnknownName { name: name.to_owned(), expected });
        }
        let voice = Self { files: Arc::new(files()), pool: pool.clone() };
        let unusable = |cause| ModelError::unusable(name, format_args!("{cause}; install {}", Self::PACKAGES));
        voice.speak("はい。", Priority::Live).await.map_err(unusable)?;
        Ok(voice)
    }
}

fn files() -> [PathBuf; 2] {
    [DICTIONARY, VOICE]
        .map(|[name, usual]| env::var_os(name).filter(|it| !it.is_empty()).unwrap_or(usual.into()).into())
}

impl Voice for OpenJtalk {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn speak(&self, text: &str, priority: Priority) -> Job<Audio> {
        if let Err(too_long) = Piper::check_length(text) {
            return Job::ready(Err(too_long));
        }
        let (files, mut clauses, mut speech) = (self.files.clone(), reading::clauses(text).into_iter(), Vec::new());
        self.pool.submit(priority, move |_| {
            if let Some(clause) = clauses.next() {
                let audio = render(&files[0], &files[1], &clause).map_err(EngineError::inference)?;
                finish::append(&mut speech, audio.resampled(RATE).samples(), RATE, PAUSE);
            }
            Ok(match clauses.len() {
                0 => ControlFlow::Break(Audio::new(RATE, std::mem::take(&mut speech))),
                _ => ControlFlow::Continue(()),
            })
        })
    }
}

fn render(dictionary: &Path, voice: &Path, clause: &str) -> Result<Audio, Box<dyn Error>> {
    let mut command = Command::new(PROGRAM);
    // Quieter than its default, which clips, and slower, as numbers then come through a telephone line.
    command.arg("-x").arg(dictionary).arg("-m").arg(voice).args(["-g", "-6", "-r", "0.9", "-ow", "/dev/stdout"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    // A write fails only if the program has already gone, and its status then says so.
    _ = child.stdin.take().map(|mut input| input.write_all(clause.as_bytes()));
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(format!("open_jtalk ended with {}", output.status).into());
    }
    let mut wav = hound::WavReader::new(Cursor::new(output.stdout))?;
    let samples = wav.samples().map(|sample| sample.map(sample_from_i16)).collect::<Result<_, _>>()?;
    Ok(Audio::new(SampleRate::new(wav.spec().sample_rate)?, samples))
}
