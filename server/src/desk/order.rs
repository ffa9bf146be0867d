//! Accepting a call. Once it is accepted it is on disk, and some node's dialler will take it.

use std::sync::Arc;

use earwitness_call::BuiltIn;
use earwitness_evidence::{Contract, Language, Value};
use earwitness_simulator::Scenario;
use earwitness_store::Unhealthy::DatabaseDown;
use earwitness_store::{Created, Idempotency, NewCall, Scope, StoredCall, Token};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use utoipa::ToSchema;

use super::{Desk, Refusal};
use crate::job::{Job, JobError};
use crate::policy::Permitted;

/// What `to` starts with for a simulated callee.
pub(crate) const SIMULATOR: &str = "sim:";
const MAX_REDIALS: u32 = 2;
const MAX_METADATA_BYTES: usize = 4096;

/// A call to place.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schema(as = NewCall, example = json!({"to": "sim:restaurant-reservation-en", "options": {"audio": false}}))]
pub(crate) struct Order {
    /// A phone number, or `sim:` and a built-in scenario's id.
    #[schema(examples("+12025550143", "sim:restaurant-reservation-en"))]
    pub to: String,
    /// The job, as in a contract file. A simulated call has its scenario's by default.
    #[schema(value_type = Option<Object>, example = json!({
        "goal": "restaurant.reservation",
        "language": "en",
        "input": {"name": "Alex Morgan", "date": "tomorrow", "time": "19:00", "partySize": 2},
        "require": {"date": true, "time": true, "partySize": true, "confirmed": true},
        "permissions": {"reserve": true, "share_name": true}
    }))]
    pub contract: Option<Arc<Contract>>,
    /// Keeps the call until it is approved.
    #[serde(default)]
    pub draft: bool,
    /// Schedules the call. The time must be within calling hours.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub not_before: Option<Timestamp>,
    #[serde(default)]
    pub options: Options,
}

/// How a call is placed.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Options {
    /// How many more times to dial after a plain no-answer or busy.
    #[serde(default)]
    #[schema(maximum = 2)]
    pub redials: u32,
    /// The callee's IANA time zone, for calling hours and for what day "tomorrow" is.
    #[serde(default, with = "jiff::fmt::serde::tz::optional", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "America/New_York")]
    pub timezone: Option<TimeZone>,
    /// False keeps no audio of this call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<bool>,
    /// Your own data, up to 4 KiB. It comes back with the call and in its webhooks.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub metadata: Option<Map<String, Json>>,
    /// For a simulated call: false plays it at once, in text. A Japanese one is always in text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audio: Option<bool>,
    /// For a simulated call: varies what the callee says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// Set by the server when `notBefore` was given.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schema(read_only)]
    pub scheduled: bool,
    /// Set by the server when a trial token placed the call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schema(read_only)]
    pub trial: bool,
}

impl Options {
    /// Calls that came in have none.
    pub fn of(call: &StoredCall) -> Self {
        Self::deserialize(&call.options).unwrap_or_default()
    }

    fn check(&self) -> Result<(), Refusal> {
        let problem = match self.redials {
            1.. if self.trial => "a trial token's calls are not redialled",
            redials if redials > MAX_REDIALS => "options.redials is at most 2",
            _ if json!(self.metadata).to_string().len() > MAX_METADATA_BYTES => "options.metadata is over 4 KiB",
            _ => return Ok(()),
        };
        Err(Refusal::Invalid(problem.into()))
    }
}

/// A simulated callee, facing a contract.
pub(crate) struct Simulation(pub Scenario);

impl Simulation {
    pub fn new(id: &str, contract: Option<Arc<Contract>>, today: Date) -> Result<Self, Refusal> {
        let scenario = Scenario::built_in(id).map_err(|unknown| Refusal::Invalid(unknown.to_string()))?;
        let Some(contract) = contract.filter(|given| *given != scenario.contract()) else { return Ok(Self(scenario)) };
        if contract.language != scenario.language() {
            let twin = id.strip_suffix("-en").map_or_else(|| format!("{id}-en"), str::to_owned);
            let twin = Scenario::built_in(&twin).map(|_| format!(", or call `{SIMULATOR}{twin}`")).unwrap_or_default();
            let (theirs, ours) = (json!(scenario.language()), json!(contract.language));
            return Err(Refusal::Invalid(format!(
                "the contract's language is {ours}, which this callee does not speak; set `language: {theirs}`{twin}"
            )));
        }
        // A job for a fixed day is played when its scenario is set, if that day is past or is the scenario's own.
        let is_dated = match contract.wanted("date") {
            wanted if wanted == scenario.contract().wanted("date") => wanted.is_some(),
            wanted => matches!(wanted, Some(Value::Date(day)) if day < today),
        };
        let today = if is_dated { scenario.today() } else { today };
        BuiltIn::new(contract.clone(), today).map_err(JobError::from)?;
        Ok(Self(scenario.with_job(contract, today)))
    }
}

impl Desk {
    /// Accepts a call, or gives back the one that `idempotency` already names.
    pub async fn place(
        &self,
        mut order: Order,
        token: Option<&Token>,
        idempotency: Option<Idempotency>,
    ) -> Result<Created, Refusal> {
        let (token_id, accepting) = (token.map(|token| token.id.clone()), self.board.accepting());
        // A repeat gets its call even if the same order would now be refused. Asking a database that is down would
        // only hold up the refusal.
        if let Some(idempotency) = idempotency.as_ref().filter(|_| self.store().health() != Err(DatabaseDown)) {
            match self.store().find_by_key(idempotency).await {
                Ok(Some(call)) => return Ok(Created { call, fresh: false }),
                Err(error) if !error.is_unavailable() => return Err(error.into()),
                _ => {}
            }
        }
        accepting.map_err(|why| Refusal::Unavailable(why.to_string()))?;
        order.options.trial = token.is_some_and(|token| matches!(token.scope, Scope::Trial(_)));
        order.options.check()?;
        order.options.scheduled = order.not_before.is_some();
        let call = match order.to.strip_prefix(SIMULATOR) {
            Some(id) => {
                let Simulation(scenario) = Simulation::new(id, order.contract.clone(), self.board.config.today())?;
                order.options.audio = Some(order.options.audio != Some(false) && scenario.language() == Language::En);
                NewCall::new(order.to, scenario.contract())
            }
            None => self.real_call(&order).await?,
        };
        let (draft, not_before, options) = (order.draft, order.not_before, json!(order.options));
        let call = NewCall { draft, not_before, options, token_id, idempotency, ..call };
        let created = self.store().create(call, &self.limits()).await?;
        self.due.notify_one();
        Ok(created)
    }

    /// Lets a draft be dialled.
    pub async fn approve(&self, id: &str) -> Result<StoredCall, Refusal> {
        let call = self.store().approve(id).await?;
        self.due.notify_one();
        Ok(call)
    }

    /// The job, if it has a voice, and an agent whichever route the call takes.
    pub fn job_for(&self, callee: &Permitted, contract: &Arc<Contract>) -> Result<Job, JobError> {
        let config = &self.board.config;
        let on = |ours: Option<&str>| Job::for_agents(contract.clone(), &config.agents, ours.unwrap_or_default());
        callee.routes.iter().try_for_each(|route| on(route.caller_id()).map(drop))?;
        on(callee.caller_id().as_deref())?.voiced_by(&config.engines)
    }

    async fn real_call(&self, order: &Order) -> Result<NewCall, Refusal> {
        let invalid = |problem: &str| Refusal::Invalid(problem.into());
        if order.options.audio.is_some() || order.options.seed.is_some() {
            return Err(invalid("options.audio and options.seed are for `sim:` calls only"));
        }
        let callee = self.policy.permit(&order.to, order.options.timezone.clone()).await?;
        let contract = order.contract.clone().ok_or_else(|| invalid("a call to a phone needs a contract"))?;
        let job = self.job_for(&callee, &contract)?;
        let due = order.not_before.unwrap_or(Timestamp::MIN).max(Timestamp::now());
        if order.options.scheduled || order.options.redials > 0 {
            let Some(allowed) = self.policy.next_allowed(&callee, due) else {
                return Err(Refusal::Hours("calling hours need the callee's time zone; set options.timezone".into()));
            };
            if order.options.scheduled && allowed != due {
                let hint = if callee.zones.len() > 1 { " in part of the country; set options.timezone" } else { "" };
                let problem = format!("notBefore is outside calling hours{hint}; the next allowed time is {allowed}");
                return Err(Refusal::Hours(problem));
            }
        }
        let from = callee.caller_id();
        let contract = with_fixed_dates(&job.contract, self.day_of(&callee, due));
        Ok(NewCall { from, ..NewCall::new(callee.number, Arc::new(contract)) })
    }
}

/// Writes "tomorrow" as its date, or a call that waits overnight would book the day after.
fn with_fixed_dates(contract: &Contract, today: Date) -> Contract {
    let mut fixed = contract.clone();
    for (field, written) in &mut fixed.input {
        if let Some(day @ Value::Date(_)) = contract.wanted_on(field, today)
            && contract.wanted(field).as_ref() != Some(&day)
        {
            *written = day.to_json();
        }
    }
    fixed
}
