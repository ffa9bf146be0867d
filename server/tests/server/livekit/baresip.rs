//! baresip as a telephone that a test can work: its microphone is a pipe, and its ear a file that grows.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::process::Stdio;
use std::time::Duration;

use earwitness_media_core::{sample_from_i16, sample_to_i16};
use earwitness_sip_bridge::livekit::stand_in::{FRAME_SAMPLES as FRAME, THEIR_NUMBER};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedWriteHalf;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio::time::{Interval, interval, sleep, timeout};

const WAV_HEADER: usize = 44;

pub struct Baresip {
    /// Where it takes SIP over UDP.
    pub address: String,
    /// The keys that the other end has pressed.
    pub keys: String,
    /// Why the call ended, once it has.
    pub closed: Option<String>,
    folder: TempDir,
    control: OwnedWriteHalf,
    events: mpsc::UnboundedReceiver<Value>,
    microphone: File,
    ear: Option<File>,
    unplayed: Vec<u8>,
    beat: Interval,
    _process: Child,
}

impl Baresip {
    pub async fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let (path, pipe) = (folder.path().display(), folder.path().join("microphone"));
        let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let control = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let modules = std::env::var("BARESIP_MODULES").unwrap_or("/usr/lib/baresip/modules".into());
        let config = format!(
            "sip_listen {address}\nnet_interface 127.0.0.1\nctrl_tcp_listen {control}\nsnd_path {path}\n\
             audio_source alsa,pipe\naudio_player aubridge,nowhere\naudio_alert aubridge,nowhere\n\
             audio_path {path}\nstatmode_default off\njitter_buffer_delay 0-0\nmodule_path {modules}\n\
             module g711.so\nmodule alsa.so\nmodule aubridge.so\nmodule sndfile.so\n\
             module_app account.so\nmodule_app menu.so\nmodule_app ctrl_tcp.so\n"
        );
        let alsa = format!("pcm.pipe {{ type file slave.pcm {{ type null }} file /dev/null infile {pipe:?} }}");
        let account = format!("<sip:{THEIR_NUMBER}@127.0.0.1>;regint=0;audio_codecs=PCMU\n");
        for (name, text) in [("config", config), ("alsa", alsa), ("accounts", account)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        assert!(Command::new("mkfifo").arg(&pipe).status().await.unwrap().success());
        let microphone = File::options().read(true).write(true).open(&pipe).unwrap();
        let mut command = Command::new("baresip");
        command.arg("-f").arg(folder.path()).env("ALSA_CONFIG_PATH", folder.path().join("alsa"));
        let log = || File::options().create(true).append(true).open(folder.path().join("log")).unwrap();
        command.stdin(Stdio::null()).stdout(log()).stderr(log()).kill_on_drop(true);
        let process = command.spawn().expect("baresip must be installed: see docs/livekit.md");

        let connect = async {
            loop {
                match TcpStream::connect(control).await {
                    Ok(socket) => return socket.into_split(),
                    Err(_) => sleep(Duration::from_millis(50)).await,
                }
            }
        };
        let (reader, control) = timeout(Duration::from_secs(20), connect).await.expect("baresip did not start");
        let (sender, events) = mpsc::unbounded_channel();
        // Each message is a netstring: its length, a colon, the JSON and a comma.
        tokio::spawn(async move {
            let mut reader = BufReader::new(reader);
            loop {
                let mut length = Vec::new();
                reader.read_until(b':', &mut length).await.ok()?;
                let mut message = vec![0; str::from_utf8(&length).ok()?.trim_end_matches(':').parse::<usize>().ok()?];
                reader.read_exact(&mut message).await.ok()?;
                reader.read_u8().await.ok()?;
                if sender.send(serde_json::from_slice(&message).ok()?).is_err() {
                    return Some(());
                }
            }
        });
        Self {
            keys: String::new(),
            closed: None,
            ear: None,
            unplayed: Vec::new(),
            beat: interval(Duration::from_millis(20)),
            _process: process,
            address,
            folder,
            control,
            events,
            microphone,
        }
    }

    /// One of `dial`, `accept`, `sndcode` and `hangup`.
    pub async fn command(&mut self, command: &str, params: &str) {
        let message = json!({"command": command, "params": params}).to_string();
        self.control.write_all(format!("{}:{message},", message.len()).as_bytes()).await.unwrap();
    }

    /// Waits for an event such as `CALL_ESTABLISHED`. False if the call closed first.
    pub async fn until(&mut self, kind: &str) -> bool {
        while self.closed.is_none() {
            let event = timeout(Duration::from_secs(40), self.events.recv()).await;
            let event = event.ok().flatten().unwrap_or_else(|| panic!("no {kind} from baresip"));
            self.note(&event);
            if event["type"] == kind {
                self.beat.reset();
                return true;
            }
        }
        kind == "CALL_CLOSED"
    }

    /// Takes 20 ms: says `said`, and gives what was heard meanwhile. None once the call is over.
    pub async fn tick(&mut self, said: &[f32; FRAME]) -> Option<[f32; FRAME]> {
        self.beat.tick().await;
        while let Ok(event) = self.events.try_recv() {
            self.note(&event);
        }
        if self.closed.is_some() {
            return None;
        }
        self.microphone.write_all(said.map(|sample| sample_to_i16(sample).to_le_bytes()).as_flattened()).unwrap();
        if self.ear.is_none() {
            let files = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
            let mut heard = files.filter(|path| path.to_string_lossy().ends_with("-dec.wav"));
            self.ear = heard.next().and_then(|path| {
                let mut file = File::open(path).unwrap();
                file.read_exact(&mut [0; WAV_HEADER]).ok().map(|()| file)
            });
        }
        if let Some(ear) = &mut self.ear {
            ear.read_to_end(&mut self.unplayed).unwrap();
        }
        let mut heard = [0.0; FRAME];
        // Audio that has piled up is caught up with in its silences.
        while self.unplayed.len() >= 2 * FRAME {
            let bytes: Vec<u8> = self.unplayed.drain(..2 * FRAME).collect();
            heard = std::array::from_fn(|i| sample_from_i16(i16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]])));
            if self.unplayed.len() < 4 * FRAME || heard.iter().any(|sample| sample.abs() > 0.002) {
                break;
            }
        }
        Some(heard)
    }

    /// baresip cannot end a call while it waits for its microphone, so that is fed until it has.
    pub async fn hang_up(&mut self) {
        self.command("hangup", "").await;
        while self.tick(&[0.0; FRAME]).await.is_some() {}
    }

    fn note(&mut self, event: &Value) {
        let detail = event["param"].as_str().unwrap_or_default();
        match event["type"].as_str() {
            Some("CALL_DTMF_START") => self.keys += detail,
            Some("CALL_CLOSED") => {
                self.closed = Some(detail.into());
                self.microphone.write_all(&[0; 20 * FRAME]).unwrap();
            }
            _ => {}
        }
    }
}

impl Drop for Baresip {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.folder.path().join("log")).unwrap_or_default());
        }
    }
}
