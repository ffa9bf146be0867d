//! When a phone may ring, by the callee's clock.

use std::fs;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use phonenumber::country::Id;
use serde::Deserialize;

/// Zones whose hours overlap at all agree within a day or two.
const ROUNDS: usize = 4;

/// A span of each day, such as `09:00-20:00`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct CallingHours {
    from: Time,
    /// The first moment that is too late; none for midnight.
    until: Option<Time>,
}

impl Default for CallingHours {
    fn default() -> Self {
        Self { from: Time::constant(9, 0, 0, 0), until: Some(Time::constant(20, 0, 0, 0)) }
    }
}

impl FromStr for CallingHours {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let time = |text: &str| Time::strptime("%H:%M", text.trim()).ok();
        let hours = text.split_once(['-', '–']).and_then(|(from, until)| {
            let until = if until.trim() == "24:00" { None } else { Some(time(until)?) };
            Some(Self { from: time(from)?, until })
        });
        let hours = hours.filter(|hours| hours.until.is_none_or(|until| hours.from < until));
        hours.ok_or("write calling hours as one span of the day, such as \"09:00-20:00\" or \"00:00-24:00\"")
    }
}

impl TryFrom<String> for CallingHours {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl CallingHours {
    /// The first moment from `at` on that is within the hours in every one of `zones`, if there is one.
    pub fn next(&self, zones: &[TimeZone], mut at: Timestamp) -> Option<Timestamp> {
        for _ in 0..ROUNDS {
            let later = zones.iter().try_fold(at, |at, zone| self.next_in(zone, at))?;
            if later == at {
                return Some(at);
            }
            at = later;
        }
        None
    }

    fn next_in(&self, zone: &TimeZone, at: Timestamp) -> Option<Timestamp> {
        let local = zone.to_datetime(at);
        let day = match local.time() {
            time if time < self.from => local.date(),
            time if self.until.is_some_and(|until| time >= until) => local.date().tomorrow().ok()?,
            _ => return Some(at),
        };
        Some(zone.to_timestamp(day.to_datetime(self.from)).ok()?.max(at))
    }
}

/// A country's time zones, from the system's time zone database. Empty if that has no table of them.
pub(crate) fn zones_of(country: Id) -> Vec<TimeZone> {
    static TABLE: LazyLock<String> = LazyLock::new(|| {
        let folder = std::env::var_os("TZDIR").map_or_else(|| "/usr/share/zoneinfo".into(), PathBuf::from);
        fs::read_to_string(folder.join("zone.tab")).unwrap_or_default()
    });
    let rows = TABLE.lines().filter(|row| row.starts_with(country.as_ref()));
    rows.filter_map(|row| TimeZone::get(row.split('\t').nth(2)?).ok()).collect()
}
