//! A model's tools. What it asks for is checked against the contract here, whatever it was offered.

mod http;
mod ledger;
mod search;

use earwitness_call::Part;
use earwitness_engines::{Tool, ToolCall};
use earwitness_evidence::Action;
use serde_json::{Value as Json, json};
use url::Url;

use super::remote::Case;
use super::settings::Address;
pub(super) use http::HttpTool;
pub(super) use ledger::{Ledger, Run};
use search::Search;

const END: &str = "end_call";
const TRANSFER: &str = "transfer_call";
const KEYS: &str = "press_keys";
const SEARCH: &str = "search";

/// What comes of a model's call of a tool.
pub(super) enum Outcome {
    HangUp,
    /// Something for the call to do once the reply has been heard.
    Deed(Part),
    /// It has been set going, now or earlier, and goes on whether or not anyone waits for it.
    Running(Run),
    /// Nothing was done. The model is told why.
    Refused(String),
}

pub(super) struct Tools {
    transfer_to: Option<Address>,
    search: Option<Search>,
    http: Vec<HttpTool>,
}

impl Tools {
    pub fn new(transfer_to: Option<Address>, search_url: Option<Url>, http: Vec<HttpTool>) -> Result<Self, String> {
        let mut names = vec![END, TRANSFER, KEYS, SEARCH];
        for tool in &http {
            if names.contains(&tool.offer.name.as_str()) {
                return Err(format!("there is already a tool named {:?}", tool.offer.name));
            }
            names.push(&tool.offer.name);
        }
        Ok(Self { transfer_to, search: search_url.map(Search::new), http })
    }

    pub fn missing_keys(&self) -> impl Iterator<Item = &str> {
        self.http.iter().filter_map(|tool| tool.missing_key.as_deref())
    }

    /// The tools that this call's contract permits.
    pub fn offered(&self, case: &Case) -> Vec<Tool> {
        let contract = &case.setup.contract;
        let tool = |name: &str, description: &str, argument: Option<&str>| {
            let properties: serde_json::Map<_, _> =
                argument.iter().map(|name| (name.to_string(), json!({"type": "string"}))).collect();
            let parameters = json!({"type": "object", "properties": properties, "required": argument.as_slice()});
            Tool { name: name.into(), description: description.into(), parameters }
        };
        let can_transfer = case.may_act && self.transfer_to.is_some() && contract.permits(Action::Transfer);
        let can_search = self.search.is_some() && contract.goal.starts_with("chat.");
        let own = [
            (true, tool(END, "Hangs up, once your goodbye has been played.", None)),
            (can_transfer, tool(TRANSFER, "Puts the other party through to a person.", None)),
            (contract.permits(Action::Keypad), tool(KEYS, "Presses keys: 0-9, * and #.", Some("keys"))),
            (can_search, tool(SEARCH, "Looks up a fact or news on the web.", Some("query"))),
        ];
        let users = self
            .http
            .iter()
            .filter(|tool| case.may_act && contract.permits(tool.permission))
            .map(|tool| tool.offer.clone());
        own.into_iter().filter_map(|(is_offered, tool)| is_offered.then_some(tool)).chain(users).collect()
    }

    /// `is_clear` says that nothing is on the table that a key or a request could agree to and the contract rules out.
    pub async fn begin(&self, case: &Case, call: &ToolCall, is_clear: bool) -> Outcome {
        match self.try_to_begin(case, call, is_clear).await {
            Ok(outcome) => outcome,
            Err(why) => {
                let name: String = call.name.chars().take(64).collect();
                case.note("tool", Some(format!("{name} was refused: {why}"))).await;
                Outcome::Refused(format!("Refused: {why}. Nothing was done."))
            }
        }
    }

    async fn try_to_begin(&self, case: &Case, call: &ToolCall, is_clear: bool) -> Result<Outcome, String> {
        let offered = self.offered(case);
        let offer = offered.iter().find(|tool| tool.name == call.name).ok_or("it is not permitted on this call")?;
        let written = Some(call.arguments.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
        let arguments: Json =
            serde_json::from_str(written).ok().filter(Json::is_object).ok_or("its arguments are not a JSON object")?;
        let mut required = offer.parameters["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
        if required.any(|name| arguments[name].is_null()) {
            return Err("a required argument is missing".into());
        }
        let text = |name: &str| arguments[name].as_str().unwrap_or_default().to_owned();
        let ruled_out = "a term outside the constraints is involved";
        match (call.name.as_str(), &self.transfer_to, &self.search) {
            (END, ..) => Ok(Outcome::HangUp),
            (TRANSFER, Some(to), _) => case.transfer.to(to).await.map(Outcome::Deed),
            (KEYS, ..) if !is_clear => Err(ruled_out.into()),
            (KEYS, ..) if !earwitness_sip_bridge::are_keys(&text("keys")) => Err("those are not keys".into()),
            (KEYS, ..) => Ok(Outcome::Deed(Part::Keys(text("keys")))),
            (SEARCH, _, Some(search)) => {
                let work = search.run(text("query"), case.setup.contract.language, case.setup.today);
                case.ledger.run_once(case, SEARCH, &arguments, |_| work).map(Outcome::Running)
            }
            (name, ..) => {
                let tool = self.http.iter().find(|tool| tool.offer.name == name).ok_or("there is no such tool")?;
                if !case.brief.allows(&arguments) || (!is_clear && tool.permission != Action::Ask) {
                    return Err(ruled_out.into());
                }
                let work = |serial| tool.run(&case.setup.call_id, serial, &arguments);
                case.ledger.run_once(case, name, &arguments, work).map(Outcome::Running)
            }
        }
    }
}
