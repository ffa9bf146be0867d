//! The duplex models that the config can name.

use earwitness_engines::Price;
use earwitness_engines::duplex::Dialect;

use crate::agents::model::{Keys, Model, OPENAI, Vendor};

/// The protocol and the vendor that a name such as `gemini-live` stands for.
pub(in crate::agents) fn vendor(name: &str) -> Option<(Dialect, Vendor)> {
    let gemini = Vendor {
        url: "https://generativelanguage.googleapis.com",
        url_env: "EARWITNESS_GEMINI_LIVE_URL",
        key_env: Some("GEMINI_API_KEY"),
        price: Price::tokens(5.0, 20.0),
    };
    match name {
        "openai-realtime" => Some((Dialect::Realtime, Vendor { price: Price::tokens(40.0, 80.0), ..OPENAI })),
        "openai-live" => {
            Some((Dialect::GptLive, Vendor { price: Price { minute: 0.1, ..Price::default() }, ..OPENAI }))
        }
        "gemini-live" => Some((Dialect::GeminiLive, gemini)),
        _ => None,
    }
}

pub(in crate::agents) struct Settings {
    pub model: Model,
    pub(super) dialect: Dialect,
    pub(super) voice: Option<String>,
}

impl Settings {
    pub fn new(label: &str, (dialect, vendor): (Dialect, Vendor), mut keys: Keys) -> Result<Self, String> {
        if keys.are_for_chat() {
            return Err("a duplex model takes no `tools`, `transfer_to`, `search_url` or `options`".into());
        }
        let voice = keys.voice.take();
        let model = Model::new(label, &vendor, keys)?;
        // A price of the other kind would count nothing towards `maxCostUsd`.
        let Price { input, output, minute, .. } = model.endpoint.price;
        match dialect.is_continuous() {
            true if input + output > 0.0 => Err("this model's `price` is by the `minute`".into()),
            false if minute > 0.0 => Err("this model's `price` is by `input` and `output` tokens".into()),
            _ => Ok(Self { model, dialect, voice }),
        }
    }
}
