//! The people whom agents may reach.

use std::collections::BTreeMap;
use std::time::Duration;

use earwitness_store::{Medium, Pace, Thread};
use serde::Deserialize;
use subtle::ConstantTimeEq;

use crate::desk::{Desk, Refusal};

/// An owner who needs no carrier. What follows a further colon is what they say.
pub(crate) const SIMULATED: &str = "sim:owner";
/// The name of an agent that gives none.
pub(crate) const USUAL_SENDER: &str = "your agent";
/// Of several contacts, the one that a request gets if it names none.
const USUAL_CONTACT: &str = "owner";
const CALLS_PER_HOUR: u32 = 6;
const TEXTS_PER_HOUR: u32 = 20;
const MAX_SENDER_CHARS: usize = 80;
const MAX_SIMULATED_BYTES: usize = 200;

/// One person, as `[contacts.NAME]` describes them.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contact {
    phone: Phone,
    pin: Option<Pin>,
    #[serde(default = "usual::<CALLS_PER_HOUR>")]
    pub(crate) calls_per_hour: u32,
    #[serde(default = "usual::<TEXTS_PER_HOUR>")]
    pub(crate) texts_per_hour: u32,
}

fn usual<const N: u32>() -> u32 {
    N
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Phone(String);

impl TryFrom<String> for Phone {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let number = written.replace([' ', '-', '.', '(', ')'], "");
        let is_whole = number.strip_prefix('+').is_some_and(|digits| has_digits(digits, 7..=15));
        is_whole.then_some(Self(number)).ok_or("write the number with its country code, such as \"+12025550143\"")
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Pin(String);

impl TryFrom<String> for Pin {
    type Error = &'static str;

    fn try_from(pin: String) -> Result<Self, Self::Error> {
        has_digits(&pin, 4..=12).then_some(Self(pin)).ok_or("a PIN is 4 to 12 digits")
    }
}

fn has_digits(text: &str, count: std::ops::RangeInclusive<usize>) -> bool {
    count.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A part of a URL that is the only credential for the routes under it.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct PathSecret(String);

impl TryFrom<String> for PathSecret {
    type Error = &'static str;

    fn try_from(secret: String) -> Result<Self, Self::Error> {
        let is_fit =
            secret.len() >= 24 && secret.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_fit
            .then_some(Self(secret))
            .ok_or("it must be 24 or more letters, digits, `-` or `_`; try `openssl rand -hex 16`")
    }
}

impl PathSecret {
    pub(crate) fn is(&self, given: &str) -> bool {
        self.0.as_bytes().ct_eq(given.as_bytes()).into()
    }
}

impl Contact {
    pub(crate) fn phone(&self) -> &str {
        &self.phone.0
    }

    pub(crate) fn pin(&self) -> Option<&str> {
        self.pin.as_ref().map(|pin| pin.0.as_str())
    }

    /// The last ten digits of the number, by which /call-me clients know a phone.
    pub(crate) fn short_number(&self) -> String {
        let padded = format!("{:0>10}", &self.phone.0[1..]);
        padded[padded.len() - 10..].to_owned()
    }
}

/// Every contact, by name.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Contacts(BTreeMap<String, Contact>);

impl Contacts {
    /// Gives the contact `owner` this number, and adds them if need be.
    pub fn set_owner(&mut self, phone: String) -> Result<(), &'static str> {
        let phone = Phone::try_from(phone)?;
        let new =
            Contact { phone: phone.clone(), pin: None, calls_per_hour: CALLS_PER_HOUR, texts_per_hour: TEXTS_PER_HOUR };
        self.0.entry(USUAL_CONTACT.into()).or_insert(new).phone = phone;
        Ok(())
    }

    /// The name of the only contact, or else `owner` if there is one.
    pub(crate) fn usual(&self) -> Option<&str> {
        self.0.keys().find(|name| self.0.len() == 1 || *name == USUAL_CONTACT).map(String::as_str)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Contact> {
        self.0.get(name)
    }

    pub(crate) fn find(&self, test: impl Fn(&Contact) -> bool) -> Option<(&str, &Contact)> {
        self.iter().find(|(_, contact)| test(contact))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Contact)> {
        self.0.iter().map(|(name, contact)| (name.as_str(), contact))
    }
}

impl Desk {
    /// The thread between the agent `from` and the contact `to`, and that contact unless they are simulated.
    pub(crate) fn thread(&self, to: Option<&str>, from: Option<&str>) -> Result<(Thread, Option<&Contact>), Refusal> {
        let contacts = &self.board.config.contacts;
        let from =
            from.map(|from| from.replace(char::is_control, " ").trim().to_owned()).filter(|from| !from.is_empty());
        let from = from.unwrap_or_else(|| USUAL_SENDER.into());
        if from.chars().count() > MAX_SENDER_CHARS {
            return Err(Refusal::Invalid(format!("from must have at most {MAX_SENDER_CHARS} characters")));
        }
        let name = to.or(contacts.usual()).ok_or(Refusal::NoContact)?;
        let words = name.strip_prefix(SIMULATED).filter(|words| words.is_empty() || words.starts_with(':'));
        let contact = match words {
            Some(words) if words.len() <= MAX_SIMULATED_BYTES => None,
            _ => Some(contacts.get(name).ok_or(Refusal::NoContact)?),
        };
        Ok((Thread { contact: name.into(), from }, contact))
    }

    /// Counts one call or text against the contact's limit, if their number may be reached at all.
    pub(super) async fn pace(
        &self,
        id: &str,
        thread: &Thread,
        contact: &Contact,
        medium: Medium,
        quiet_seconds: u32,
    ) -> Result<(), Refusal> {
        self.refuse_if_blocked(contact.phone()).await?;
        let per_hour = if medium == Medium::Voice { contact.calls_per_hour } else { contact.texts_per_hour };
        let pace = Pace { per_hour, quiet: Duration::from_secs(quiet_seconds.into()) };
        Ok(self.store().reach(id, thread, medium, pace).await??)
    }
}
