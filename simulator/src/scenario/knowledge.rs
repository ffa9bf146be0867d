//! What the callee knows and the agent does not.

use earwitness_evidence::FormatError;
use jiff::civil::{Date, Time};
use serde_json::{Map, Value as Json};

use super::Domain;

/// The largest price or count, so that sums of them cannot overflow.
const MOST: u64 = 1_000_000_000;

/// The keys that the built-in callees read. Others are kept for callees played by a model.
const KEYS: [&str; 23] = [
    "now",
    "availability",
    "max_party",
    "require_name",
    "intake_consent",
    "intake_answers",
    "standard_price",
    "minimum_price",
    "breakfast_price",
    "non_smoking_available",
    "item",
    "unit",
    "list_price",
    "bulk_qty",
    "bulk_minimum_price",
    "stock",
    "serial",
    "label",
    "reference",
    "date",
    "free_from",
    "currency",
    "read_back",
];

#[derive(Debug, Clone)]
pub(crate) struct Knowledge {
    pub now: Option<Date>,
    /// The times with a free table or a gap in the diary, in order.
    pub free: Vec<Time>,
    /// The only day that the callee can do.
    pub date: Option<Date>,
    pub max_party: Option<u64>,
    pub require_name: bool,
    /// Whether the terms are read back before they are confirmed. Left open, the seed decides.
    pub read_back: Option<bool>,
    pub intake_consent: bool,
    pub intake_answers: Vec<(String, String)>,
    pub list_price: u64,
    pub minimum_price: u64,
    pub breakfast_price: u64,
    pub non_smoking_available: bool,
    /// The quantity from which the lowest price drops, and what it drops to.
    pub bulk: Option<(u64, u64)>,
    pub stock: Option<u64>,
    pub item: Option<String>,
    pub unit: Option<String>,
    /// The currency as it is spoken.
    pub currency: Option<String>,
    pub serial: String,
    pub label: Option<String>,
    /// What the callee gives out on confirming.
    pub reference: Option<String>,
}

impl Knowledge {
    pub fn read(written: &Map<String, Json>, domain: Domain) -> Result<Self, FormatError> {
        let keys = Keys(written);
        if domain.has_callee() {
            keys.refuse_misspellings()?;
        }
        let priced = matches!(domain, Domain::Hotel | Domain::Shop);
        let price_key = if domain == Domain::Hotel { "standard_price" } else { "list_price" };
        let list_price = keys.needed(priced, price_key, keys.number(price_key)?)?;
        let minimum_price = keys.number("minimum_price")?.unwrap_or(list_price);
        let problem = format!("must not be above `{price_key}`");
        FormatError::unless(!priced || minimum_price <= list_price, path("minimum_price"), &problem)?;
        let reference = keys.get("reference", "letters and digits", serial)?;
        let serial = keys.get("serial", "letters and digits", serial)?;
        Ok(Self {
            now: keys.get("now", "a date or timestamp, such as 2026-09-01T12:00:00+09:00", date)?,
            free: keys.free_times(domain)?,
            date: keys.get("date", "a date, such as 2026-10-03", date)?,
            max_party: keys.number("max_party")?,
            require_name: keys.flag("require_name")?.unwrap_or(false),
            read_back: keys.flag("read_back")?,
            intake_consent: keys.flag("intake_consent")?.unwrap_or(true),
            intake_answers: keys.get("intake_answers", "a map of keys to answers", answers)?.unwrap_or_default(),
            list_price,
            minimum_price,
            breakfast_price: keys.number("breakfast_price")?.unwrap_or(0),
            non_smoking_available: keys.flag("non_smoking_available")?.unwrap_or(true),
            bulk: keys.number("bulk_qty")?.zip(keys.number("bulk_minimum_price")?),
            stock: keys.number("stock")?,
            item: keys.text("item")?,
            unit: keys.text("unit")?,
            currency: keys.text("currency")?,
            serial: keys.needed(domain == Domain::Serial, "serial", serial)?,
            label: keys.text("label")?,
            reference,
        })
    }
}

struct Keys<'a>(&'a Map<String, Json>);

impl Keys<'_> {
    fn refuse_misspellings(&self) -> Result<(), FormatError> {
        for key in self.0.keys().filter(|key| key.len() < 64 && !KEYS.contains(&key.as_str())) {
            let slips = |known: &&&str| strsim::osa_distance(&key.to_lowercase(), known);
            if let Some(near) = KEYS.iter().filter(|known| slips(known) <= 1 + known.len() / 8).min_by_key(slips) {
                return Err(FormatError::new(path(key), format!("unknown key `{key}`; did you mean `{near}`?")));
            }
        }
        Ok(())
    }

    fn get<T>(&self, key: &str, form: &str, read: fn(&Json) -> Option<T>) -> Result<Option<T>, FormatError> {
        let unreadable = |written| FormatError::new(path(key), format!("{written} is not {form}"));
        self.0.get(key).map(|written| read(written).ok_or_else(|| unreadable(written))).transpose()
    }

    fn number(&self, key: &str) -> Result<Option<u64>, FormatError> {
        self.get(key, "a whole number up to 1000000000", number)
    }

    fn flag(&self, key: &str) -> Result<Option<bool>, FormatError> {
        self.get(key, "true or false", Json::as_bool)
    }

    fn text(&self, key: &str) -> Result<Option<String>, FormatError> {
        self.get(key, "text", text)
    }

    fn needed<T: Default>(&self, needed: bool, key: &str, value: Option<T>) -> Result<T, FormatError> {
        FormatError::unless(!needed || value.is_some(), "callee.knowledge", &format!("this domain needs `{key}`"))?;
        Ok(value.unwrap_or_default())
    }

    fn free_times(&self, domain: Domain) -> Result<Vec<Time>, FormatError> {
        const TIME: &str = "a time, such as 19:30";
        if domain == Domain::Friend {
            let from = self.get("free_from", TIME, |written| time(written.as_str()?))?.unwrap_or(Time::MIN);
            let half_hours = Time::MIN.series(jiff::Span::new().minutes(30)).take_while(|at| at.hour() < 23);
            return Ok(std::iter::once(from).chain(half_hours.filter(|at| *at > from)).collect());
        }
        let slots =
            self.get("availability", "a map of times to free places", |written| written.as_object().cloned())?;
        let needed = matches!(domain, Domain::Restaurant | Domain::Sales);
        let mut free = Vec::new();
        for (at, places) in &self.needed(needed, "availability", slots)? {
            let wrong = |problem| FormatError::new(path(&format!("availability.{at}")), problem);
            let at = time(at).ok_or_else(|| wrong(format!("is not {TIME}")))?;
            if number(places).ok_or_else(|| wrong(format!("{places} is not a number of free places")))? > 0 {
                free.push(at);
            }
        }
        free.sort();
        Ok(free)
    }
}

fn path(key: &str) -> String {
    format!("callee.knowledge.{key}")
}

fn text(written: &Json) -> Option<String> {
    match written {
        Json::String(text) => Some(text.clone()),
        Json::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn number(written: &Json) -> Option<u64> {
    let amount: f64 = text(written)?.trim().parse().ok()?;
    (amount.fract() == 0.0 && (0.0..=MOST as f64).contains(&amount)).then_some(amount as u64)
}

/// The day as it is written: a timestamp's offset is the callee's own.
fn date(written: &Json) -> Option<Date> {
    written.as_str()?.trim().split(['T', 't', ' ']).next()?.parse().ok()
}

fn time(written: &str) -> Option<Time> {
    let forms = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I %p"];
    forms.into_iter().find_map(|form| Time::strptime(form, written.trim()).ok())
}

fn serial(written: &Json) -> Option<String> {
    let code = text(written)?.replace([' ', '-'], "").to_ascii_uppercase();
    ((1..=64).contains(&code.len()) && code.bytes().all(|b| b.is_ascii_alphanumeric())).then_some(code)
}

fn answers(written: &Json) -> Option<Vec<(String, String)>> {
    written.as_object()?.iter().map(|(key, answer)| Some((key.clone(), text(answer)?))).collect()
}
