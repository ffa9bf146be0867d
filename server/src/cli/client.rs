//! The command line's way to a server's API.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use earwitness_call::{Event, EventKind};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::Value as Json;
use tokio::time::sleep;
use url::Url;

pub(super) use crate::sockets::local_url;

/// Holds the address of the server that is running on this data folder, and is locked while it runs.
const ADDRESS_FILE: &str = "server-address";
/// A stream that breaks is taken up again once a second, for long enough to outlast a restart.
const RECONNECTS: u32 = 30;
/// The server sends a comment every 15 seconds on a quiet stream.
const SILENCE: Duration = Duration::from_secs(45);

/// Tells commands where this server is, for as long as the file is held. Of several servers, the first does.
pub(super) fn announce(data_dir: &Path, address: SocketAddr) -> io::Result<File> {
    let mut options = File::options();
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).append(true).open(data_dir.join(ADDRESS_FILE))?;
    if file.try_lock().is_ok() {
        file.set_len(0)?;
        file.write_all(local_url(address).as_str().as_bytes())?;
    }
    Ok(file)
}

/// The server that is running on this data folder, if there is one.
pub(super) fn running(data_dir: &Path) -> Option<Url> {
    let path = data_dir.join(ADDRESS_FILE);
    let is_held = matches!(File::open(&path).ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
    fs::read_to_string(path).ok().filter(|_| is_held)?.parse().ok()
}

pub(super) struct Client {
    http: reqwest::Client,
    server: Url,
    token: String,
}

impl Client {
    pub fn new(server: Url, token: String) -> anyhow::Result<Self> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with a C compiler alone")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().read_timeout(SILENCE);
        // A proxy would be shown the token of any request that is not encrypted.
        let http = if server.scheme() == "https" { http } else { http.no_proxy().tls_certs_only([]) };
        Ok(Self { http: http.build()?, server, token })
    }

    /// One request under `/v1/calls`. A problem comes back as an error with its detail.
    pub async fn calls(&self, method: Method, path: &str, body: Option<&Json>) -> anyhow::Result<Json> {
        let response = self.v1(method, &format!("/calls{path}"), body).await?;
        if response.status() == StatusCode::NO_CONTENT {
            return Ok(Json::Null);
        }
        serde_json::from_slice(&response.bytes().await?).with_context(|| format!("{} is not Earwitness", self.server))
    }

    /// One request under `/v1`, whose answer is yet to be read.
    pub async fn v1(&self, method: Method, path: &str, body: Option<&Json>) -> anyhow::Result<Response> {
        let request = self.request(method, path).header("content-type", "application/json");
        self.send(request.body(body.map(Json::to_string).unwrap_or_default())).await
    }

    /// Reports each of a call's events once, up to its result.
    pub async fn follow(&self, id: &str, mut on_event: impl FnMut(&Event)) -> anyhow::Result<()> {
        let (mut last, mut failures) = (None, 0);
        loop {
            let before = last;
            let Err(error) = self.stream(id, &mut last, &mut on_event).await else { return Ok(()) };
            failures = if last == before { failures + 1 } else { 1 };
            if failures > RECONNECTS {
                return Err(error.context(format!("lost sight of the call; see `earwitness calls show {id}`")));
            }
            sleep(Duration::from_secs(1)).await;
        }
    }

    async fn stream(&self, id: &str, last: &mut Option<u64>, on_event: &mut impl FnMut(&Event)) -> anyhow::Result<()> {
        let resume = last.map(|seq| seq.to_string()).unwrap_or_default();
        let request = self.request(Method::GET, &format!("/calls/{id}/events")).header("last-event-id", resume);
        let (mut response, mut pending) = (self.send(request).await?, Vec::new());
        while let Some(chunk) = response.chunk().await? {
            pending.extend_from_slice(&chunk);
            let whole = pending.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            for data in pending[..whole].split(|byte| *byte == b'\n').filter_map(|line| line.strip_prefix(b"data:")) {
                let event: Event = serde_json::from_slice(data)?;
                *last = Some(event.seq);
                on_event(&event);
                if matches!(event.kind, EventKind::Result { .. }) {
                    return Ok(());
                }
            }
            pending.drain(..whole);
        }
        bail!("the events stopped short")
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}/v1{path}", self.server.as_str().trim_end_matches('/'));
        self.http.request(method, url).bearer_auth(&self.token)
    }

    async fn send(&self, request: RequestBuilder) -> anyhow::Result<Response> {
        let response = request.send().await.with_context(|| format!("cannot reach the server at {}", self.server))?;
        let status = response.status();
        if status == StatusCode::UNAUTHORIZED {
            bail!("the server at {} has another token; set EARWITNESS_API_TOKEN to it", self.server);
        } else if !status.is_success() {
            let problem: Json = serde_json::from_slice(&response.bytes().await?).unwrap_or_default();
            bail!("{}", problem["detail"].as_str().unwrap_or(&format!("the server answered {status}")));
        }
        Ok(response)
    }
}
