//! What LiveKit costs beside Twilio: reply time at our edge, and CPU.
//!
//! The real server takes the same calls from each carrier's stand-in, with engines that cost nothing. The stand-ins
//! run on threads of their own, whose CPU time is left out. That is read from `/proc`, so this needs Linux.

use std::fs;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use earwitness::{Config, Engines, Job, Server, TwilioSettings};
use earwitness_engines::{self as engines, ModelStore, Piper, Pool, Priority, Recogniser, Transcript, Voice};
use earwitness_evidence::Contract;
use earwitness_media_core::{Audio, Codec, G711};
use earwitness_sip_bridge::livekit::WEBHOOK_PATH;
use earwitness_sip_bridge::livekit::stand_in::{self as livekit, FRAME_SAMPLES};
use earwitness_sip_bridge::twilio::{self, AuthToken};
use futures_util::future::try_join_all;
use tokio::runtime::Builder;
use tokio::time::sleep;

const CALLS: u32 = 40;
/// The agent gives up on someone who asks the same thing much more often.
const TURNS: usize = 2;
const FRAME: Duration = Duration::from_millis(20);
const QUIET: Frame = [0.0; FRAME_SAMPLES];
const FAR_END: &str = "far-end";
const QUESTION: &str = "How can I help you?";
const CONTRACT: &str = r#"
goal: restaurant.reservation
language: en
input: {name: Alex Morgan, date: 2027-09-12, time: "19:00", partySize: 2}
require: {confirmed: true}
permissions: {reserve: true, share_name: true}
"#;

type Frame = [f32; FRAME_SAMPLES];

/// Hears the one question, and says everything in the sound of it.
struct Free(Audio);

impl Recogniser for Free {
    fn name(&self) -> &str {
        "free"
    }

    fn recognise(&self, _: Audio, _: Option<&str>, _: Priority) -> engines::Job<Transcript> {
        engines::Job::ready(Ok(Transcript { text: QUESTION.into(), confidence: 0.9 }))
    }
}

impl Voice for Free {
    fn name(&self) -> &str {
        "free"
    }

    fn speak(&self, _: &str, _: Priority) -> engines::Job<Audio> {
        engines::Job::ready(Ok(self.0.clone()))
    }
}

enum Phone {
    Twilio(Box<twilio::StandInCall>),
    LiveKit(Box<livekit::Phone>),
}

impl Phone {
    /// Whether the agent was audible during this frame.
    async fn tick(&mut self, said: &Frame) -> Result<bool> {
        Ok(is_audible(&match self {
            Self::Twilio(call) => {
                let heard = call.tick(&said.map(|sample| G711::MuLaw.encode_sample(sample))).await?;
                heard.map(|byte| G711::MuLaw.decode_sample(byte))
            }
            Self::LiveKit(phone) => phone.tick(said).await.context("the agent hung up")?,
        }))
    }

    /// Waits for the agent to speak and finish, and gives the time until it began.
    async fn listen(&mut self) -> Result<Duration> {
        let (mut waited, mut quiet) = (Duration::ZERO, 0);
        while !self.tick(&QUIET).await? {
            waited += FRAME;
        }
        while quiet < 30 {
            quiet = if self.tick(&QUIET).await? { 0 } else { quiet + 1 };
        }
        Ok(waited)
    }

    /// Gives the reply times and the length of the call.
    async fn talk(mut self, question: &[Frame]) -> Result<(Vec<Duration>, Duration)> {
        let (started, mut replies) = (Instant::now(), Vec::new());
        self.listen().await?;
        for _ in 0..TURNS {
            for frame in question {
                self.tick(frame).await?;
            }
            replies.push(self.listen().await?);
        }
        if let Self::Twilio(call) = self {
            call.stop().await?;
        }
        Ok((replies, started.elapsed()))
    }
}

/// About -44 dBFS, as in rehearsals.
fn is_audible(frame: &Frame) -> bool {
    frame.iter().map(|sample| sample * sample).sum::<f32>() > 0.006 * 0.006 * FRAME_SAMPLES as f32
}

/// The CPU time of the process, less that of the far end's threads.
fn server_cpu() -> Result<Duration> {
    let ticks = |stat: &str| -> Result<u64> {
        // User and system time are the 14th and 15th fields, in hundredths of a second.
        let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
        Ok(fields.map(str::parse::<u64>).sum::<Result<_, _>>()?)
    };
    let mut total = ticks(&fs::read_to_string("/proc/self/stat")?)?;
    for thread in fs::read_dir("/proc/self/task")? {
        let stat = fs::read_to_string(thread?.path().join("stat")).unwrap_or_default();
        if stat.contains(FAR_END) {
            total = total.saturating_sub(ticks(&stat)?);
        }
    }
    Ok(Duration::from_millis(10 * total))
}

async fn measure(name: &str, question: &[Frame], ring: impl AsyncFn() -> Result<Phone>) -> Result<()> {
    let before = server_cpu()?;
    // Calls start out of step with one another and with the 20 ms beat.
    let calls = (0..CALLS).map(async |call| {
        sleep(Duration::from_millis(613) * call).await;
        ring().await?.talk(question).await
    });
    let (replies, lengths): (Vec<_>, Vec<_>) = try_join_all(calls).await?.into_iter().unzip();
    let share = server_cpu()?.saturating_sub(before).div_duration_f64(lengths.iter().sum());
    let mut replies = replies.concat();
    replies.sort();
    let mean = replies.iter().sum::<Duration>() / replies.len() as u32;
    let [p50, p95, most] = [50, 95, 100].map(|percent| replies[(replies.len() * percent).div_ceil(100) - 1]);
    println!(
        "{name}: {} replies, mean {mean:.0?}, p50 {p50:?}, p95 {p95:?}, most {most:?}; {:.2}% of a core for each call",
        replies.len(),
        100.0 * share
    );
    Ok(())
}

fn main() -> Result<()> {
    let ours = Builder::new_multi_thread().enable_all().build()?;
    let theirs = Builder::new_multi_thread().worker_threads(1).thread_name(FAR_END).enable_all().build()?;
    let (gateway, data) = (theirs.block_on(livekit::StandIn::start())?, tempfile::TempDir::new()?);
    let config = Config {
        listen: "127.0.0.1:0".parse()?,
        max_calls: NonZeroUsize::new(2 * CALLS as usize),
        data_dir: Some(data.path().into()),
        twilio: TwilioSettings { auth_token: Some("token".into()), ..TwilioSettings::default() },
        livekit: gateway.settings(),
        ..Config::default()
    };
    let (server, question) = ours.block_on(async {
        // The voice detector is real, so the question needs a real voice.
        let (models, pool) = (ModelStore::new(Config::load(None)?.models_dir)?, Pool::new(NonZeroUsize::MIN)?);
        let spoken = Piper::load(&models, "en_US-john-medium", &pool).await?.speak(QUESTION, Priority::Live).await?;
        let mut frames = spoken.resampled(G711::RATE).samples().as_chunks().0.to_vec();
        frames.truncate(frames.iter().rposition(is_audible).context("the voice is silent")? + 1);
        frames.drain(..frames.iter().position(is_audible).unwrap_or_default());
        let free = Arc::new(Free(Audio::new(G711::RATE, frames.concat())));

        let job = Job::new(Arc::new(Contract::parse(CONTRACT)?))?;
        let server = Server::start(Server::bind(&config).await?, &config, Some(job)).await?;
        server.open(Engines::new(free.clone(), free, pool)).await;
        anyhow::Ok((server, frames))
    })?;

    let (line, started) = (Audio::new(G711::RATE, question.concat().repeat(20)), Instant::now());
    Codec::Opus.encode(&line);
    println!("Opus: {:.1?} to encode a second of a new line", started.elapsed().div_f64(line.duration().as_secs_f64()));

    let twilio = twilio::StandIn::new(server.webhook(), AuthToken::new("token").context("a token")?, None)?;
    let webhook = server.webhook().join(WEBHOOK_PATH)?;
    let handle = theirs.handle().clone();
    let far_end = std::thread::Builder::new().name(FAR_END.into()).spawn(move || {
        handle.block_on(async {
            let ring = async || Ok(Phone::Twilio(twilio.dial(&twilio::StandIn::new_call()).await?.into()));
            measure("Twilio", &question, ring).await?;
            let ring = async || {
                let mut phone = gateway.ring("earwitness-in");
                livekit::StandIn::post(&webhook, gateway.webhook_for(&phone)).await;
                anyhow::ensure!(phone.connect().await, "the call was refused");
                Ok(Phone::LiveKit(phone.into()))
            };
            measure("LiveKit", &question, ring).await
        })
    })?;
    far_end.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
