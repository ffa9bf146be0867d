//! Links, sessions, and the console's files.

use std::io::{BufRead, BufReader};

use earwitness_store::Scope;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::client::{Api, Reply};
use crate::command::Shell;
use crate::support::{CONTRACT, Rig};

const HOME: &str = "http://127.0.0.1:4242";

async fn link(api: &Api) -> String {
    api.post("/v1/sign-in-links", &Value::Null).await.json["url"].as_str().unwrap().into()
}

fn redeem(api: &Api, link: &str) -> RequestBuilder {
    let secret = link.trim().split_once("#sign-in=").unwrap().1;
    api.with_token(None).request(Method::POST, "/v1/sign-in").body(json!({"secret": secret}).to_string())
}

/// What a browser holds once it has signed in.
struct Browser {
    cookie: String,
    key: String,
}

impl Browser {
    async fn sign_in(api: &Api, link: &str) -> Self {
        let reply = Reply::to(redeem(api, link).header("origin", HOME)).await;
        assert_eq!(reply.status, 201, "{}", reply.text());
        let cookie = reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap().into();
        Self { cookie, key: reply.json["key"].as_str().unwrap().into() }
    }

    fn request(&self, api: &Api, method: Method, path: &str) -> RequestBuilder {
        let request = api.with_token(None).request(method, path);
        request.header("cookie", format!("other=é; {}", self.cookie).into_bytes()).header("session-key", &self.key)
    }

    async fn status(&self, api: &Api) -> u16 {
        Reply::to(self.request(api, Method::GET, "/v1/calls")).await.status
    }
}

#[tokio::test]
async fn a_link_works_once_and_only_from_a_page_of_the_servers_own() {
    let rig = Rig::loading(CONTRACT, |config| config.public_url = Some("https://example.com/phone".into())).await;
    let (api, link) = (&rig.api, link(&rig.api).await);
    assert!(link.starts_with("https://example.com/phone/console/#sign-in="), "{link}");
    let from = |origin| redeem(api, &link).header("origin", origin);
    for request in
        [redeem(api, &link), from("null"), from("https://example.org").header("sec-fetch-site", "cross-site")]
    {
        Reply::to(request).await.assert_problem(403, "origin", "own page");
    }
    let reply = Reply::to(from("https://example.com")).await;
    let cookie = reply.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.ends_with("; Max-Age=604800; HttpOnly; SameSite=Strict; Secure"), "{cookie}");
    Reply::to(from("https://example.com")).await.assert_problem(401, "unauthorized", "has been used");
}

#[tokio::test]
async fn a_session_needs_both_halves_and_its_own_origin_for_changes_and_sockets() {
    let rig = Rig::ready().await;
    let (api, stranger) = (&rig.api, rig.api.with_token(None));
    let browser = Browser::sign_in(api, &link(api).await).await;
    assert_eq!(browser.status(api).await, 200);
    for (header, half) in [("cookie", &browser.cookie), ("session-key", &browser.key)] {
        assert_eq!(stranger.get_with("/v1/calls", header, half).await.status, 401, "{header} alone");
    }
    let in_query = format!("/v1/calls/none/recording?key={}", browser.key);
    stranger.get_with(&in_query, "cookie", &browser.cookie).await.assert_problem(404, "not_found", "");

    let block = || browser.request(api, Method::POST, "/v1/do-not-call").body(r#"{"number": "+12025550199"}"#);
    let socket = || browser.request(api, Method::GET, "/v1/practice").header("upgrade", "websocket");
    let other_port = "http://127.0.0.1:8080";
    for request in [block(), socket(), block().header("origin", other_port), socket().header("origin", other_port)] {
        Reply::to(request).await.assert_problem(403, "origin", "signed in");
    }
    assert_eq!(api.get("/v1/do-not-call").await.json["items"], json!([]));
    assert_eq!(Reply::to(block().header("origin", HOME)).await.status, 201);
    let another = browser.request(api, Method::POST, "/v1/sign-in-links").header("origin", HOME);
    Reply::to(another).await.assert_problem(403, "scope", "only a token");
}

#[tokio::test]
async fn a_session_holds_on_every_node_until_it_signs_out_or_its_token_goes() {
    let rig = Rig::ready().await;
    let (twin, (token, secret)) = (rig.twin().await, rig.server.store().create_token("a", Scope::Full).await.unwrap());
    let ours = Browser::sign_in(&twin.api, rig.server.sign_in_link().await.unwrap().as_str()).await;
    let theirs = Browser::sign_in(&rig.api, &link(&rig.api.with_token(Some(&secret))).await).await;
    assert_eq!((ours.status(&rig.api).await, theirs.status(&twin.api).await), (200, 200));

    rig.server.store().revoke_token(&token.id).await.unwrap();
    assert_eq!(theirs.status(&rig.api).await, 401);
    let data = Some(rig.data.path().into());
    let rotated =
        Rig::loading(CONTRACT, |config| (config.data_dir, config.api_token) = (data, Some("new".into()))).await;
    assert_eq!(ours.status(&rotated.api).await, 401);

    let out = Reply::to(ours.request(&rig.api, Method::POST, "/v1/sign-out").header("origin", HOME)).await;
    assert!(out.headers["set-cookie"].to_str().unwrap().contains("=; Max-Age=0"));
    assert_eq!(ours.status(&twin.api).await, 401);
}

#[tokio::test]
async fn the_files_come_with_a_strict_policy_and_nothing_else_is_served() {
    let rig = Rig::ready().await;
    let stranger = rig.api.with_token(None);
    for path in ["/", "/console", "/console/", "/console/main.js"] {
        let reply = stranger.get(path).await;
        let policy = reply.headers["content-security-policy"].to_str().unwrap();
        assert!(reply.status == 200 && policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        let again = stranger.get_with(path, "if-none-match", reply.headers["etag"].to_str().unwrap()).await;
        assert_eq!(again.status, 304);
    }
    for path in ["none.js", "types.d.ts", "..%2Ftests%2Fbrowser%2Frig.js", "%00.js"] {
        assert_eq!(stranger.get(&format!("/console/{path}")).await.status, 404, "{path}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn serve_shows_a_link_on_a_terminal_and_the_command_gets_another() {
    let shell = Shell::new();
    shell.run(&["console"]).assert_refused(&["earwitness serve"]);
    // `script` gives it a terminal, and ends it with SIGHUP when that closes.
    let serve = format!("exec '{}' serve --listen 127.0.0.1:0", env!("CARGO_BIN_EXE_earwitness"));
    let mut terminal = shell.program("script", &["-qfc", &serve, "/dev/null"]).spawn().unwrap();
    let mut lines = BufReader::new(terminal.stdout.take().unwrap()).lines().map_while(Result::ok);
    let links = [lines.find(|line| line.contains("#sign-in=")).unwrap(), shell.run(&["console"]).stdout];
    let api = Api::new(links[0].split_once("/console/").unwrap().0, None);
    let mut statuses = Vec::new();
    for link in links {
        statuses.push(Reply::to(redeem(&api, &link).header("origin", HOME)).await.status);
    }
    _ = (terminal.kill(), terminal.wait());
    assert_eq!(statuses, [201, 201]);
}
