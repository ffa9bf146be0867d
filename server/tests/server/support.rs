//! The real server in this process, with a recogniser and a voice that need no model.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, Mutex};

use earwitness::{Answering, Config, Engines, Job, Notice, Server, Store, TwilioSettings};
use earwitness_call::Record;
use earwitness_engines::{
    self as engines, EngineError, ModelStore, Piper, Pool, Priority, Recogniser, Transcript, Voice,
};
use earwitness_evidence::Contract;
use earwitness_media_core::{Audio, G711, SampleRate};
use earwitness_sip_bridge::twilio::{AuthToken, FRAME_BYTES, StandIn, StandInApi, StandInCall, StandInError};
use futures_util::FutureExt;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::{OnceCell, broadcast};

use crate::client::Api;

pub const ACCOUNT_SID: &str = "AC00000000000000000000000000000000";
pub const OUR_NUMBER: &str = "+12025550100";
pub const CALLEE: &str = "+12025550143";
pub const AUTH_TOKEN: &str = "test-auth-token";
pub const API_TOKEN: &str = "test-api-token";
pub const CONTRACT: &str = r#"
goal: restaurant.reservation
language: en
input: {name: Alex Morgan, date: 2027-09-12, time: "19:00", partySize: 2}
require: {date: true, time: true, partySize: true, confirmed: true}
constraints: {time: {gte: "19:00", lte: "20:30"}}
permissions: {reserve: true, share_name: true}
"#;
pub const BOOKED: &str = "Certainly, you're booked for two on September twelfth at seven.";
pub const SILENCE: [u8; FRAME_BYTES] = [0xff; FRAME_BYTES];

/// Hears whatever the test last said that it would.
struct Told(Arc<Mutex<String>>);

impl Recogniser for Told {
    fn name(&self) -> &str {
        "told"
    }

    fn recognise(&self, _: Audio, _: Option<&str>, _: Priority) -> engines::Job<Transcript> {
        engines::Job::ready(Ok(Transcript { text: self.0.lock().unwrap().clone(), confidence: 0.9 }))
    }
}

/// A tone of 10 ms for each letter. It fails on a name that it cannot say.
pub struct Hum;

impl Voice for Hum {
    fn name(&self) -> &str {
        "hum"
    }

    fn speak(&self, text: &str, _: Priority) -> engines::Job<Audio> {
        let tone =
            Audio::new(SampleRate::HZ_8000, (0..text.len() * 80).map(|n| 0.3 * (n as f32 * 0.35).sin()).collect());
        engines::Job::ready(if text.contains("Unsayable") {
            Err(EngineError::Inference("no such sound".into()))
        } else {
            Ok(tone)
        })
    }
}

/// A word in a real voice, since the server's voice detector is real.
pub async fn a_word() -> &'static [u8] {
    static WORD: OnceCell<Vec<u8>> = OnceCell::const_new();
    let render = async || {
        let pool = Pool::new(NonZeroUsize::MIN).unwrap();
        let voice =
            Piper::load(&ModelStore::new(Config::load(None).unwrap().models_dir).unwrap(), "en_US-john-medium", &pool)
                .await;
        G711::MuLaw.encode(&voice.unwrap().speak("Hello there", Priority::Live).await.unwrap()).to_vec()
    };
    WORD.get_or_init(render).await
}

pub struct Rig {
    pub server: Server,
    pub api: Api,
    pub data: TempDir,
    config: Config,
    notices: broadcast::Receiver<Notice>,
    words: Arc<Mutex<String>>,
}

impl Rig {
    pub async fn ready() -> Self {
        let rig = Self::loading(CONTRACT, |_| {}).await;
        rig.open().await;
        rig
    }

    /// A server that places calls through a stand-in, at any hour.
    pub async fn dialling(adjust: impl FnOnce(&mut Config)) -> (Self, StandInApi) {
        let twilio = phone_company().await;
        let rig = Self::loading(CONTRACT, |config| {
            config.twilio.account_sid = Some(ACCOUNT_SID.into());
            config.twilio.phone_number = Some(OUR_NUMBER.into());
            config.twilio.api_url = Some(twilio.url().to_string());
            config.dialling.hours = "00:00-24:00".parse().unwrap();
            adjust(config);
        });
        let rig = rig.await;
        rig.open().await;
        (rig, twilio)
    }

    /// A server whose engines are not there yet.
    pub async fn loading(contract: &str, adjust: impl FnOnce(&mut Config)) -> Self {
        let job = Job::new(Arc::new(Contract::parse(contract).unwrap())).unwrap().on(jiff::civil::date(2027, 9, 1));
        Self::answering(Some(job).into(), adjust).await
    }

    /// Another node on the same store, with no engines yet.
    pub async fn twin(&self) -> Self {
        Self::loading(CONTRACT, |config| *config = self.config.clone()).await
    }

    pub async fn answering(answering: Answering, adjust: impl FnOnce(&mut Config)) -> Self {
        a_word().await;
        let data = TempDir::new().unwrap();
        let mut config = Config {
            listen: "127.0.0.1:0".parse().unwrap(),
            data_dir: Some(data.path().into()),
            api_token: Some(API_TOKEN.into()),
            twilio: TwilioSettings { auth_token: Some(AUTH_TOKEN.into()), ..TwilioSettings::default() },
            ..Config::default()
        };
        adjust(&mut config);
        let server = Server::start(Server::bind(&config).await.unwrap(), &config, answering).await.unwrap();
        let api = Api::new(format!("http://{}", server.address()), Some(API_TOKEN));
        Self { notices: server.notices(), server, api, data, config, words: Arc::default() }
    }

    pub async fn open(&self) {
        self.open_with(Arc::new(Told(self.words.clone())), Arc::new(Hum)).await;
    }

    pub async fn open_with(&self, ear: Arc<dyn Recogniser>, voice: Arc<dyn Voice>) {
        let pool = Pool::new(NonZeroUsize::MIN).unwrap();
        self.server.open(Engines::new(ear.clone(), voice, pool).with_second(ear)).await;
    }

    pub async fn dial(&self) -> Result<StandInCall, StandInError> {
        stand_in(self.server.webhook().as_str()).dial(&StandIn::new_call()).await
    }

    /// Has all speech from now on recognised as `text`.
    pub fn will_hear(&self, text: &str) {
        *self.words.lock().unwrap() = text.into();
    }

    /// Speaks, to be recognised as `text`. Returns which frames had the agent's voice in them meanwhile.
    pub async fn say(&self, call: &mut StandInCall, text: &str) -> Vec<bool> {
        self.play(call, a_word().await, text).await
    }

    /// The same with any μ-law audio.
    pub async fn play(&self, call: &mut StandInCall, audio: &[u8], text: &str) -> Vec<bool> {
        self.will_hear(text);
        let mut heard = Vec::new();
        for frame in audio.as_chunks().0 {
            heard.push(call.tick(frame).await.unwrap() != SILENCE);
        }
        heard
    }

    /// Holds a whole call that ends in a booking.
    pub async fn book(&mut self, mut call: StandInCall) -> (Record, PathBuf) {
        listen(&mut call).await.unwrap();
        self.say(&mut call, "How can I help you?").await;
        listen(&mut call).await.unwrap();
        self.say(&mut call, BOOKED).await;
        assert!(matches!(listen(&mut call).await, Err(StandInError::HungUp { code: 1000, .. })));
        self.saved().await
    }

    /// The next call to end, as it is on disk.
    pub async fn saved(&mut self) -> (Record, PathBuf) {
        loop {
            if let Notice::Saved(_, folder) = self.notices.recv().await.unwrap() {
                let folder = folder.unwrap().unwrap();
                return (Record::from_events(&Store::read_events(&folder).unwrap()).unwrap(), folder);
            }
        }
    }

    /// The value of one series, named without `earwitness_`.
    pub async fn metric(&self, series: &str) -> f64 {
        let (page, name) = (self.api.get("/metrics").await.text(), format!("earwitness_{series} "));
        let value = page.lines().find_map(|line| line.strip_prefix(&name)?.parse().ok());
        value.unwrap_or_else(|| panic!("{series} is not in {page}"))
    }

    pub async fn get(&self, path: &str, token: Option<&str>) -> (u16, String) {
        let reply = self.api.with_token(token).get(path).await;
        (reply.status, reply.text())
    }
}

/// Twilio's side of calls that come in to this webhook.
pub fn stand_in(webhook: &str) -> StandIn {
    let twilio = StandIn::new(webhook.parse().unwrap(), AuthToken::new(AUTH_TOKEN).unwrap(), None).unwrap();
    twilio.with_account_sid(ACCOUNT_SID)
}

/// Twilio's side of calls that go out.
pub async fn phone_company() -> StandInApi {
    StandInApi::start(ACCOUNT_SID, AUTH_TOKEN).await
}

/// How many calls to this number the carrier has taken, whether or not they rang.
pub fn dials(carrier: &StandInApi, number: &str) -> usize {
    carrier.calls().iter().filter(|call| call.to == number).count()
}

/// A request to book a table at this number.
pub fn order(to: &str) -> Value {
    let date = jiff::ZonedDateTime::now().date();
    // "September twelfth" means the one just gone for a month after it.
    let year = date.year() + i16::from((date.month(), date.day()) > (10, 12));
    json!({"to": to, "contract": Contract::parse(&CONTRACT.replace("2027", &year.to_string())).unwrap()})
}

/// Keeps the line open and quiet while `work` is done.
pub async fn while_quiet<T>(call: &mut StandInCall, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Some(done) = (&mut work).now_or_never() {
            return done;
        }
        call.tick(&SILENCE).await.unwrap();
    }
}

/// Keeps quiet until the call is over.
pub async fn hold_on(mut call: StandInCall) {
    while call.tick(&SILENCE).await.is_ok() {}
}

/// Keeps quiet until the agent begins to speak.
pub async fn await_voice(call: &mut StandInCall) -> Result<(), StandInError> {
    while call.tick(&SILENCE).await? == SILENCE {}
    Ok(())
}

/// Keeps quiet until the agent has spoken and stopped.
pub async fn listen(call: &mut StandInCall) -> Result<(), StandInError> {
    await_voice(call).await?;
    let mut quiet = 0;
    while quiet < 40 {
        quiet = if call.tick(&SILENCE).await? == SILENCE { quiet + 1 } else { 0 };
    }
    Ok(())
}
