//! Which engines to use, as the config names them.

mod loader;

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::Language;
use crate::cloud::Key;
use crate::vendors;
pub use loader::Loader;

/// The engines for one language. Whatever is left empty is the embedded one.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lineup {
    /// What hears every turn.
    pub recogniser: Choices,
    /// What checks numbers.
    pub second: Choices,
    /// What speaks.
    pub voice: Choices,
}

impl Lineup {
    /// This line-up, with the cloud engines of `usual` that know `language` wherever it names none.
    #[must_use]
    pub fn or(&self, usual: &Self, language: Language) -> Self {
        let fits = |choice: &&Choice| choice.is_cloud() && vendors::knows(&choice.name, language);
        let or = |own: &Choices, usual: &Choices| match own.0.as_slice() {
            [] => Choices(usual.0.iter().filter(fits).cloned().collect()),
            _ => own.clone(),
        };
        Self {
            recogniser: or(&self.recogniser, &usual.recogniser),
            second: or(&self.second, &usual.second),
            voice: or(&self.voice, &usual.voice),
        }
    }
}

/// Engines for one job, in the order in which they are tried. It is written as a name, a table or a list of either.
#[derive(Debug, Clone, Default)]
pub struct Choices(pub Vec<Choice>);

/// One engine. Only a cloud engine takes more than its name.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    /// An embedded engine, or `vendor:name`.
    #[serde(rename = "use")]
    pub name: String,
    /// The model behind a voice.
    pub model: Option<String>,
    /// Another server that speaks the vendor's protocol. The vendor's usual key is never sent to it.
    pub url: Option<Url>,
    /// The key.
    pub key: Option<Key>,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// US dollars for a minute of recognition, or for 1,000 characters of speech.
    pub price: Option<f64>,
    /// How long to wait for it before the next engine takes over.
    pub patience_ms: Option<u64>,
}

impl Choice {
    fn is_cloud(&self) -> bool {
        self.name.contains(':')
    }
}

impl From<&str> for Choice {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

impl From<&str> for Choices {
    fn from(name: &str) -> Self {
        Self(vec![name.into()])
    }
}

impl<'de> Deserialize<'de> for Choices {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyForm)
    }
}

/// An untagged enum would hide which key of a table is wrong.
struct AnyForm;

impl<'de> Visitor<'de> for AnyForm {
    type Value = Choices;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an engine's name, a table with `use`, or a list of them")
    }

    fn visit_str<E>(self, name: &str) -> Result<Choices, E> {
        Ok(name.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Choices, A::Error> {
        Ok(Choices(vec![Choice::deserialize(MapAccessDeserializer::new(table))?]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Choices, A::Error> {
        let mut all = Vec::new();
        while let Some(Choices(more)) = list.next_element()? {
            all.extend(more);
        }
        Ok(Choices(all))
    }
}
