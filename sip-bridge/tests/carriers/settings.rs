use earwitness_sip_bridge::stand_in::StandInApi;
use earwitness_sip_bridge::{Limits, PublicUrl, Reception};

use crate::rig::{Env, open};
use crate::server::host;

/// The caller id and the webhook, or the complaint.
fn opened(name: &str, env: &Env) -> Result<Option<(Option<String>, String)>, String> {
    let address = "https://calls.example.com/a".parse().unwrap();
    let carrier = open(name, env, Limits::default(), &address, Reception::new(host().0)).map_err(|error| error.0)?;
    Ok(carrier.map(|carrier| (carrier.caller_id().map(String::from), carrier.webhook().unwrap().into())))
}

#[tokio::test]
async fn each_wrong_setting_is_named_and_pasted_ones_are_understood() {
    for name in ["twilio", "telnyx", "plivo", "wavix", "sinch"] {
        let env: Env = StandInApi::named(name).await.env().into_iter().collect();
        let (number, url) =
            (format!("{name}_PHONE_NUMBER").to_uppercase(), format!("EARWITNESS_{name}_API_URL").to_uppercase());
        assert_eq!(opened(name, &env.keys().map(|variable| (variable.clone(), " ".into())).collect()), Ok(None));

        let mut pasted: Env = env.iter().map(|(variable, value)| (variable.clone(), format!(" {value}\r\n"))).collect();
        pasted.insert(number.clone(), "+1 (202) 555-0100".into());
        assert_eq!(opened(name, &pasted), opened(name, &env));
        assert!(
            opened(name, &env).unwrap().unwrap().1.starts_with(&format!("https://calls.example.com/a/{name}/voice"))
        );

        let needed = ["TELNYX_PUBLIC_KEY", "PLIVO_AUTH_ID", "SINCH_KEY_ID", "SINCH_SERVICE_ID", "SINCH_SERVICE_SECRET"];
        let wrong = [
            (&*number, "2025550100"),
            (&url, "localhost:9"),
            ("TELNYX_PUBLIC_KEY", "AAAA"),
            ("SINCH_SERVICE_SECRET", "!"),
        ];
        for (variable, value) in needed.map(|variable| (variable, "")).into_iter().chain(wrong) {
            let mut env = env.clone();
            if env.insert(variable.into(), value.into()).is_some() {
                assert!(opened(name, &env).unwrap_err().contains(variable), "{variable}");
            }
        }
    }
}

#[test]
fn a_real_carrier_needs_a_public_https_address() {
    for (public, api, serves) in [
        ("https://calls.example.com", "https://api.example.com", true),
        ("http://127.0.0.1:4242", "http://127.0.0.1:9", true),
        ("http://server:4242", "http://stand-in:9", true),
        ("http://calls.example.com", "https://api.example.com", false),
        ("https://localhost", "https://api.example.com", false),
        ("http://0.0.0.0:4242", "http://stand-in:9", false),
    ] {
        assert_eq!(public.parse::<PublicUrl>().unwrap().serves(&api.parse().unwrap()), serves, "{public} {api}");
    }
}
