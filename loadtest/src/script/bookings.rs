//! A thousand different bookings, each on a number of its own. The generator and the server both work them out.

use std::sync::Arc;

use earwitness_evidence::Contract;
use earwitness_simulator::Scenario;
use jiff::ToSpan;
use jiff::civil::{Date, time};
use serde_json::json;

pub(crate) const COUNT: usize = FIRST_NAMES.len() * LAST_NAMES.len();
/// The number whose contract allows a call to last for hours.
pub(crate) const LONG_NUMBER: &str = "+12025550199";
pub(crate) const LONGEST_CALL_HOURS: u64 = 24;

#[rustfmt::skip]
const FIRST_NAMES: [&str; 40] = [
    "Alice", "Ben", "Clara", "David", "Emma", "Frank", "Grace", "Henry", "Iris", "Jack", "Karen", "Leo", "Maria",
    "Nathan", "Olivia", "Peter", "Rachel", "Simon", "Tina", "Victor", "Wendy", "Adam", "Bella", "Colin", "Diana",
    "Eric", "Fiona", "George", "Hannah", "Ian", "Julia", "Kevin", "Laura", "Martin", "Nina", "Oscar", "Paula", "Robert",
    "Sarah", "Thomas",
];
#[rustfmt::skip]
const LAST_NAMES: [&str; 25] = [
    "Baker", "Carter", "Dawson", "Ellis", "Foster", "Garcia", "Harris", "Jensen", "Keller", "Lawson", "Miller",
    "Nelson", "Owens", "Parker", "Roberts", "Sanders", "Turner", "Walker", "Bishop", "Cooper", "Fisher", "Gibson",
    "Hudson", "Murphy", "Palmer",
];
const RESTAURANTS: [&str; 4] = ["The Olive Tree", "Harbor Kitchen", "The Copper Pot", "Garden House"];

/// The number of booking `index`. In every area code, 555-0100 to 555-0199 are reserved for fiction.
pub(crate) fn number(index: usize) -> String {
    format!("+1{}55501{:02}", 301 + index / 100, index % 100)
}

/// Booking `index`. It stays the same for a calendar month, and always lies in the future.
///
/// The strides share no factor with their ranges, so 300 dates and 108 times pass before one comes again.
pub(crate) fn scenario(index: usize, today: Date) -> Scenario {
    let (round, place) = (index / FIRST_NAMES.len(), index % FIRST_NAMES.len());
    let name = format!("{} {}", FIRST_NAMES[place], LAST_NAMES[(round + place) % LAST_NAMES.len()]);
    let month = today.first_of_month();
    let date = month + (45 + index as i64 * 37 % 300).days();
    let wanted = time(12, 0, 0, 0) + (index as i64 * 29 % 108 * 5).minutes();
    let at = |minutes: i64| (wanted + minutes.minutes()).strftime("%H:%M").to_string();
    let party = 2 + index % 7;
    let file = json!({
        "version": 1, "id": format!("booking-{index}"), "title": "A table", "language": "en", "domain": "restaurant",
        "mission": {
            "objective": "restaurant.reservation",
            "input": {"name": name, "date": date, "time": at(0), "partySize": party},
            "require": {"date": true, "time": true, "partySize": true, "confirmed": true},
            "constraints": {"date": {"eq": date}, "time": {"gte": at(0), "lte": at(90)}, "partySize": {"eq": party}},
            "permissions": {"ask": true, "reserve": true, "share_name": true},
        },
        "callee": {
            "persona": {"name": RESTAURANTS[index % RESTAURANTS.len()]},
            "knowledge": {
                "now": format!("{month}T12:00:00-04:00"),
                // Every other restaurant has to offer another time.
                "availability": {at(0): index % 2, at(30): 1},
                "max_party": 8,
                "require_name": true,
            },
        },
        "win": {"confirmed": true},
    });
    Scenario::parse(&file.to_string()).expect("every booking is a valid scenario")
}

/// The first `count` bookings' numbers and contracts, and the long call's.
pub(crate) fn contracts(count: usize, today: Date) -> impl Iterator<Item = (String, Arc<Contract>)> {
    let mut long = Contract::clone(&scenario(0, today).contract());
    // An hour to spare, so that the far end is the one to hang up.
    (long.budget.max_duration_ms, long.budget.max_turns) = ((LONGEST_CALL_HOURS + 1) * 3_600_000, 100_000);
    let bookings = (0..count).map(move |index| (number(index), scenario(index, today).contract()));
    bookings.chain([(LONG_NUMBER.into(), Arc::new(long))])
}
