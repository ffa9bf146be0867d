//! Three processes on one PostgreSQL, behind the router that the Kubernetes manifests use.

use std::net::TcpListener;
use std::process::Stdio;
use std::time::Duration;

use earwitness_sip_bridge::stand_in::StandInApi;
use earwitness_store::testing::Postgres;
use reqwest::{Client, Method, Response};
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use crate::support::{TOKEN, loadtest};

const CADDYFILE: &str = include_str!("../../../../deploy/kubernetes/Caddyfile");
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Cluster {
    /// The address that all nodes share.
    pub router: Api,
    pub nodes: [Node; 3],
    /// Whether recordings go to a bucket, as they do under `scripts/test-s3`.
    pub has_bucket: bool,
    _caddy: Child,
    _postgres: Postgres,
    _folder: TempDir,
}

pub struct Node {
    pub api: Api,
    pub process: Child,
}

#[derive(Clone)]
pub struct Api {
    http: Client,
    pub base: String,
}

impl Cluster {
    /// Incoming calls get `contract`, and the nodes together place `at_once` calls at most.
    pub async fn start(carrier: &StandInApi, contract: &Value, at_once: usize) -> Self {
        let (postgres, folder) = (Postgres::start(), TempDir::new().unwrap());
        let listeners = [(); 4].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [shared, ports @ ..] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let (router, bucket) = (Api::at(shared), bucket());
        let settings = format!(
            "public_url = '{}'\ncontract = 'contract.json'\n[dialling]\nhours = '00:00-24:00'\nmax_at_once = {at_once}\n\
             [store]\ndatabase_url = '{}'\n{bucket}",
            router.base,
            postgres.url(),
        );
        std::fs::write(folder.path().join("config.toml"), settings).unwrap();
        std::fs::write(folder.path().join("contract.json"), contract.to_string()).unwrap();
        let nodes = ports.map(|port| {
            let mut serve = loadtest("serve");
            serve.args(["--config=config.toml", &format!("--listen=127.0.0.1:{port}")]).current_dir(&folder);
            serve.envs(carrier.env()).env("EARWITNESS_LOG_LEVEL", "warn");
            serve.env("EARWITNESS_NODE_URL", format!("{}/node/earwitness-{port}", router.base));
            Node { api: Api::at(port), process: serve.env("EARWITNESS_DATA_DIR", port.to_string()).spawn().unwrap() }
        });

        // A node's number is its port here, and Caddy's own checks stand in for the Service's.
        let ready = ports.map(|port| format!("127.0.0.1:{port}")).join(" ");
        let caddyfile = [
            (":8080 {", format!(":{shared} {{\nbind 127.0.0.1")),
            ("earwitness-{re.node.1}.earwitness-nodes:4242", "127.0.0.1:{re.node.1}".into()),
            (
                "earwitness:4242 {",
                format!("{ready} {{\nlb_policy round_robin\nhealth_uri /readyz\nhealth_interval 250ms"),
            ),
        ];
        let caddyfile = caddyfile.iter().fold(CADDYFILE.to_owned(), |text, (theirs, ours)| {
            assert!(text.contains(theirs), "the Caddyfile has no {theirs}");
            text.replace(theirs, ours)
        });
        std::fs::write(folder.path().join("Caddyfile"), caddyfile).unwrap();
        for node in &nodes {
            node.api.until_ready(true).await;
        }
        let mut caddy = Command::new("caddy");
        caddy.envs(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, folder.path())));
        caddy.arg("run").current_dir(&folder).stderr(Stdio::null()).kill_on_drop(true);
        let caddy = caddy.spawn().expect("caddy is on the PATH");
        router.until_ready(true).await;
        Self { router, nodes, has_bucket: !bucket.is_empty(), _caddy: caddy, _postgres: postgres, _folder: folder }
    }
}

fn bucket() -> String {
    let Ok(port) = std::env::var("EARWITNESS_TEST_S3_PORT") else { return String::new() };
    format!(
        "recordings_url = 's3://recordings/cluster'\n[store.s3]\nendpoint = 'http://127.0.0.1:{}'\n\
         allow_http = 'true'\naccess_key_id = 'test'\nsecret_access_key = 'test-secret'\n",
        port.parse::<u16>().unwrap(),
    )
}

impl Api {
    pub fn at(port: u16) -> Self {
        #[allow(deprecated, reason = "it is the provider that the server uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        Self { http, base: format!("http://127.0.0.1:{port}") }
    }

    pub async fn get(&self, path: &str) -> reqwest::Result<Response> {
        self.request(Method::GET, path).send().await?.error_for_status()
    }

    pub async fn json(&self, path: &str) -> Option<Value> {
        serde_json::from_slice(&self.get(path).await.ok()?.bytes().await.ok()?).ok()
    }

    /// Tries until a node takes it, as a careful client would.
    pub async fn post(&self, path: &str, key: &str, body: &Value) {
        let post = async || {
            let request = self.request(Method::POST, path).header("Idempotency-Key", key).body(body.to_string());
            let response = request.send().await.ok().filter(|response| !response.status().is_server_error())?;
            assert!(response.status().is_success(), "{path}: {:?}", response.text().await);
            Some(())
        };
        eventually(path, post).await;
    }

    /// Every call in the store.
    pub async fn calls(&self) -> Option<Vec<Value>> {
        let (mut calls, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.json(&format!("/v1/calls?limit=100{cursor}")).await?;
            calls.extend(page["items"].as_array()?.iter().cloned());
            let Some(next) = page["next"].as_str() else { return Some(calls) };
            cursor = format!("&cursor={}", url::form_urlencoded::byte_serialize(next.as_bytes()).collect::<String>());
        }
    }

    pub async fn until_ready(&self, wanted: bool) {
        eventually("/readyz", async || (self.get("/readyz").await.is_ok() == wanted).then_some(())).await;
    }

    fn request(&self, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base)).bearer_auth(TOKEN)
    }
}

/// Asks until there is an answer.
pub async fn eventually<T, F: Future<Output = Option<T>>>(what: &str, ask: impl Fn() -> F) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(answer) = ask().await {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(200)).await;
    }
}
