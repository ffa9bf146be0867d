//! Where a call's job can come from: a scenario, or a contract file.

use std::sync::Arc;

use axum::Json;
use earwitness_evidence::{Contract, Language};
use earwitness_simulator::Scenario;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::auth::{Inspect, Manage, May};
use super::body::Body;
use super::problem::Problem;
use super::view::Items;

/// A job, with a simulated callee who can be rung as `sim:` and the id.
#[derive(Serialize, ToSchema)]
#[schema(as = Scenario)]
pub(super) struct ScenarioView {
    id: String,
    title: String,
    /// What the callee does.
    description: Option<String>,
    /// The job in words.
    brief: Option<String>,
    #[schema(example = "easy")]
    difficulty: String,
    #[schema(value_type = String, example = "en")]
    language: Language,
    #[schema(value_type = Object)]
    contract: Arc<Contract>,
}

/// List the built-in scenarios
#[utoipa::path(get, path = "/v1/scenarios", tag = "practice",
    responses((status = OK, description = "Every scenario, by id", body = Items<ScenarioView>)))]
pub(super) async fn list_scenarios(_: May<Inspect>) -> Json<Items<ScenarioView>> {
    let scenarios = Scenario::all_built_in().iter().map(|scenario| ScenarioView {
        id: scenario.id.clone(),
        title: scenario.title.clone(),
        description: scenario.description.clone(),
        brief: scenario.brief.clone(),
        difficulty: scenario.difficulty.to_string(),
        language: scenario.language(),
        contract: scenario.contract(),
    });
    Json(Items { items: scenarios.collect() })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ContractFile {
    /// YAML or JSON.
    #[schema(example = "{goal: table, language: en, require: {confirmed: true}}")]
    text: String,
}

/// Read a contract file
///
/// Nothing is stored. A mistake is reported with its line.
#[utoipa::path(post, path = "/v1/contracts/parse", tag = "calls", request_body = ContractFile,
    responses((status = OK, description = "The contract, with its defaults filled in", body = Object)))]
pub(super) async fn parse_contract(_: May<Manage>, body: Body) -> Result<Json<Contract>, Problem> {
    let ContractFile { text } = body.parse()?;
    let parsed = tokio::task::spawn_blocking(move || Contract::parse(&text)).await.map_err(Problem::crashed)?;
    parsed.map(Json).map_err(Problem::invalid)
}
