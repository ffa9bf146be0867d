//! `earwitness serve` as a process.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use earwitness::Store;
use earwitness_call::Record;
use earwitness_sip_bridge::twilio::StandIn;

use crate::command::{Ran, Shell};
use crate::serving::Serving;
use crate::support::{AUTH_TOKEN, CONTRACT, listen, stand_in};

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_server_leaves_a_readable_call_that_is_not_complete() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path().join("etc")).unwrap();
    shell.write("etc/booking.yaml", CONTRACT);
    let config = format!(
        "\u{feff}listen = '127.0.0.1:0'\r\ncontract = 'booking.yaml'\r\n[twilio]\r\nauth_token = '{AUTH_TOKEN}'\r\n"
    );
    shell.write("etc/earwitness.toml", config);
    let server = Serving::start(&mut shell.command(&["serve", "--config", "etc/earwitness.toml"]));
    assert_eq!(server.api().get("/readyz").await.status, 200);

    let mut call = stand_in(&server.webhook).dial(&StandIn::new_call()).await.unwrap();
    listen(&mut call).await.unwrap();
    listen(&mut call).await.unwrap();
    drop(server);

    let folder = std::fs::read_dir(shell.path().join("data/calls")).unwrap().next().unwrap().unwrap().path();
    let record = Record::from_events(&Store::read_events(&folder).unwrap()).unwrap();
    assert!(record.transcript[0].text.contains("AI assistant") && !record.result.complete);
    let recorded_ms = hound::WavReader::open(folder.join(Store::RECORDING)).unwrap().duration() / 8;
    assert!(u64::from(recorded_ms) > record.transcript[0].end_ms);
}

/// The programs are stand-ins that print what the real ones do.
#[test]
fn a_tunnel_gives_the_public_address() {
    let cloudflared = "echo 'INF Requesting new quick Tunnel on trycloudflare.com...' >&2
        echo 'INF see https://www.cloudflare.com/website-terms/' >&2; echo 'INF |  https://a-b.trycloudflare.com  |' >&2";
    let ngrok = r#"echo '{"msg":"starting web service","addr":"127.0.0.1:4040"}'; echo '{"msg":"started tunnel","url":"https://c.ngrok-free.app"}'"#;
    for (program, script, address) in
        [("cloudflared", cloudflared, "a-b.trycloudflare.com"), ("ngrok", ngrok, "c.ngrok-free.app")]
    {
        let shell = Shell::new();
        let path = shell.write(program, format!("#!/bin/sh\necho \"$@\" > args\n{script}\nexec /bin/sleep 120\n"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
        let server =
            Serving::start(shell.command(&["serve", "--listen", "127.0.0.1:0", "--tunnel"]).env("PATH", shell.path()));
        assert_eq!(server.webhook, format!("https://{address}/twilio/voice"));
        assert!(std::fs::read_to_string(shell.path().join("args")).unwrap().contains("http://127.0.0.1:"));
        assert_eq!(server.terminate(), Some(0));
    }
}

#[test]
fn each_mistake_at_start_up_is_named() {
    let shell = Shell::new();
    let serve = |args: &[&str], env: &[(&str, &str)]| {
        let mut command = shell.command(&[&["serve", "--listen", "127.0.0.1:0"], args].concat());
        Ran::of(command.envs(env.iter().copied()), "")
    };
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    shell.run(&["serve", "--listen", &address]).assert_refused(&[&address, "--listen"]);

    for (contract, words) in [
        (CONTRACT.replace("require:", "requires:"), ["line 5", "require"]),
        (CONTRACT.replace("reserve: true", "ask: true"), ["booking.yaml", "reserve: true"]),
    ] {
        shell.write("booking.yaml", contract);
        serve(&["--contract", "booking.yaml"], &[]).assert_refused(&words);
    }
    shell.write("japanese.yaml", CONTRACT.replace("language: en", ""));
    serve(&["--contract", "japanese.yaml"], &[("EARWITNESS_OPEN_JTALK_VOICE", "missing")]).assert_refused(&[
        "openai:marin",
        "open-jtalk",
        "language: en",
    ]);
    serve(&["--contract", "missing.json"], &[]).assert_refused(&["missing.json"]);

    shell.write("bad.toml", "\n[twilio]\nauth_tokn = 'hunter2'\n");
    let ran = serve(&["--config", "bad.toml"], &[]);
    ran.assert_refused(&["line 3", "auth_token"]);
    assert!(!ran.stderr.contains("hunter2"));

    shell.write("chat.yaml", CONTRACT.replace("restaurant.reservation", "chat.casual"));
    for (settings, words) in [
        ("[numbers]\n'+12025550100' = 'chat.yaml'", ["chat.yaml", "chat.casual"]),
        ("[numbers]\n'202-555-0100' = 'chat.yaml'", ["numbers", "country code"]),
        ("[engines]\nvoice = { use = 'openai:marin', key_env = 'EARWITNESS_KEY' }", ["openai:marin", "EARWITNESS_KEY"]),
        ("[engines]\nrecogniser = [{ use = 'deepgram:nova-3', ulr = '' }]", ["line 2", "`url`"]),
        ("[dialling]\ncountries = ['UK']", ["line 2", "GB"]),
        ("[store]\nretention_days = 0", ["line 2", "nonzero"]),
        ("[dialling]\nhours = '9-5'", ["line 2", "09:00-20:00"]),
        ("[dialling]\nroutes = ['twilio']", ["dialling.routes", "phone number"]),
    ] {
        shell.write("bad.toml", settings);
        serve(&["--config", "bad.toml"], &[]).assert_refused(&words);
    }

    serve(&[], &[("EARWITNESS_PUBLIC_URL", "example.com")]).assert_refused(&["public URL", "https://"]);
    serve(&["--tunnel"], &[("PATH", "")]).assert_refused(&["cloudflared", "ngrok"]);

    drop(taken);
    let offline = [("EARWITNESS_MODELS_DIR", "models"), ("HF_ENDPOINT", &format!("http://{address}"))];
    serve(&[], &offline).assert_refused(&["download", "models"]);
}

#[test]
fn a_tilde_in_the_config_is_the_home_folder() {
    let shell = Shell::new();
    let config = earwitness::Config::load(Some(&shell.write("home.toml", "contract = '~/job.yaml'"))).unwrap();
    assert_eq!(config.contract, dirs::home_dir().map(|home| home.join("job.yaml")));
}
