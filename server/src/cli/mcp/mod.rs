//! `earwitness mcp`: the Model Context Protocol on standard input and output. `docs/mcp.md` lists the tools.

mod local;
mod phone;

use std::io;
use std::os::fd::AsFd;
use std::process::ExitCode;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::schemars::JsonSchema;
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::link::Party;
use crate::Config;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    party: Party,
}

struct Tools {
    party: Party,
    config: Config,
}

pub(super) async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    let ends = [io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?];
    let [input, output] = ends.map(|end| tokio::fs::File::from_std(end.into()));
    Tools { party: args.party, config }.serve((input, output)).await?.waiting().await?;
    Ok(ExitCode::SUCCESS)
}

/// What a tool touches, which clients use to decide whether to ask their user first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Reads,
    Saves,
    ReachesAPhone,
}

fn tool<Arguments: JsonSchema + 'static>(name: &'static str, effect: Effect, description: &'static str) -> Tool {
    let hints = ToolAnnotations::new().read_only(effect == Effect::Reads).destructive(false);
    let hints = hints.open_world(effect == Effect::ReachesAPhone);
    Tool::new(name, description, serde_json::Map::<String, Json>::new())
        .with_input_schema::<Arguments>()
        .with_annotations(hints)
}

fn parse<T: DeserializeOwned>(arguments: &Json) -> anyhow::Result<T> {
    Ok(serde_path_to_error::deserialize(arguments)?)
}

impl Tools {
    fn all(&self) -> Vec<Tool> {
        let mut tools = local::tools();
        tools.push(phone::drafting_tool());
        if self.party.is_set(&self.config) {
            tools.extend(phone::contact_tools());
        }
        tools
    }

    async fn call(&self, name: &str, arguments: &Json, context: &RequestContext<RoleServer>) -> anyhow::Result<Json> {
        let (party, config) = (&self.party, &self.config);
        match name {
            "list_scenarios" => Ok(local::list_scenarios()),
            "simulate_call" => local::simulate_call(parse(arguments)?, config),
            "verify_transcript" => local::verify_transcript(arguments),
            "list_calls" => local::list_calls(parse(arguments)?, config).await,
            "inspect_call" => local::inspect_call(parse(arguments)?, config).await,
            "place_call" => phone::place_call(parse(arguments)?, party, config).await,
            "call_me" => phone::call_me(parse(arguments)?, party, config, context).await,
            "text_me" => phone::text_me(parse(arguments)?, party, config, context).await,
            _ => anyhow::bail!("there is no such tool"),
        }
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("earwitness", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.all().iter().any(|tool| tool.name == request.name) {
            return Err(ErrorData::invalid_params(format!("there is no tool called {:?}", request.name), None));
        }
        let arguments = Json::Object(request.arguments.unwrap_or_default());
        let result = match self.call(&request.name, &arguments, &context).await {
            // Structured content must be an object.
            Ok(items @ Json::Array(_)) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(items.to_string())]);
                result.structured_content = Some(json!({"items": items}));
                result
            }
            Ok(object) => CallToolResult::structured(object),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        };
        Ok(result.into())
    }
}
