//! A model's answer as it streams in.

use reqwest::Response;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::events::Events;
use crate::Meter;
use crate::cloud::VendorError;
use crate::model::{Endpoint, Tokens, ToolCall};

/// For a request that ends before the vendor has counted it. English takes about 4 and Japanese 3.
const BYTES_PER_TOKEN: usize = 3;
const MOST_CALLS: usize = 8;
const LONGEST_ARGUMENTS: usize = 16 << 10;

/// A piece of an answer.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// More of its words. The model's reasoning is never among them.
    Text(String),
    /// The words are over.
    End {
        /// The tools that it asks for.
        calls: Vec<ToolCall>,
        /// False if a limit or a filter stopped the model, perhaps in the middle of a word.
        is_whole: bool,
    },
}

/// An answer that has begun.
pub struct Answer<'a> {
    response: Response,
    events: Events,
    /// Each with its index.
    calls: Vec<(u32, ToolCall)>,
    finish_reason: Option<String>,
    bill: Bill<'a>,
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Usage>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    tool_calls: Option<Vec<Fragment>>,
}

#[derive(Deserialize)]
struct Fragment {
    #[serde(default)]
    index: u32,
    id: Option<String>,
    function: Option<Function>,
    extra_content: Option<Json>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    prompt_tokens: u64,
    completion_tokens: u64,
    prompt_tokens_details: Json,
}

impl<'a> Answer<'a> {
    pub(super) fn new(response: Response, bill: Bill<'a>) -> Self {
        Self { response, events: Events::default(), calls: Vec::new(), finish_reason: None, bill }
    }

    /// The next piece, up to [`Piece::End`]. A stream that stops before that is an error. Cancel-safe.
    pub async fn next(&mut self) -> Result<Piece, VendorError> {
        while self.finish_reason.is_none() {
            let cut = || VendorError::Unreachable("the answer was cut short".into());
            let text = self.read().await?.ok_or_else(cut)?;
            if !text.is_empty() {
                return Ok(Piece::Text(text));
            }
        }
        let is_whole = !matches!(self.finish_reason.as_deref(), Some("length" | "content_filter"));
        let calls = self.calls.drain(..).filter(|_| is_whole).enumerate().map(|(place, (_, mut call))| {
            if call.id.is_empty() {
                call.id = format!("call_{place}");
            }
            call
        });
        Ok(Piece::End { calls: calls.collect(), is_whole })
    }

    /// Reads what follows [`Piece::End`]: the vendor's own count of tokens. The connection can then be used again.
    pub async fn finish(mut self) {
        while let Ok(Some(_)) = self.read().await {}
    }

    /// The words in the next event, or none if there is no event.
    async fn read(&mut self) -> Result<Option<String>, VendorError> {
        let data = loop {
            match self.events.pop() {
                Some(data) => break data,
                None => match self.response.chunk().await? {
                    Some(chunk) => self.events.push(&chunk)?,
                    None => return Ok(None),
                },
            }
        };
        if data == b"[DONE]" {
            self.finish_reason.get_or_insert_default();
            return Ok(Some(String::new()));
        }
        let Chunk { choices, usage, error } = serde_json::from_slice(&data)?;
        if error.is_some() {
            return Err(VendorError::Unreachable("the server failed in the middle of its answer".into()));
        }
        if let Some(Usage { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: details }) = usage {
            self.bill.counted = Some(Tokens { input, output, cached: details["cached_tokens"].as_u64().unwrap_or(0) });
        }
        let Some(Choice { delta, finish_reason }) = choices.into_iter().flatten().next() else {
            return Ok(Some(String::new()));
        };
        let Delta { content, tool_calls } = delta.unwrap_or_default();
        tool_calls.into_iter().flatten().try_for_each(|fragment| self.join(fragment))?;
        self.finish_reason = self.finish_reason.take().or(finish_reason.filter(|reason| !reason.is_empty()));
        self.bill.bytes_out += content.as_ref().map_or(0, String::len);
        Ok(Some(content.unwrap_or_default()))
    }

    /// OpenAI sends a call in fragments under one index. Others send whole calls, and may give them all one index.
    fn join(&mut self, Fragment { index, id, function, extra_content }: Fragment) -> Result<(), VendorError> {
        let Function { name, arguments } = function.unwrap_or_default();
        let [id, name, arguments] = [id, name, arguments].map(Option::unwrap_or_default);
        self.bill.bytes_out += arguments.len();
        let goes_on = |call: &ToolCall| name.is_empty() || (!id.is_empty() && call.id == id);
        match self.calls.iter_mut().rfind(|(at, call)| *at == index && goes_on(call)) {
            Some((_, call)) => call.arguments += &arguments,
            None => self.calls.push((index, ToolCall { id, name, arguments, echo: extra_content })),
        }
        if self.calls.len() > MOST_CALLS || self.calls.iter().any(|(_, call)| call.arguments.len() > LONGEST_ARGUMENTS)
        {
            return Err(VendorError::Protocol("its tool calls are too many or too long".into()));
        }
        Ok(())
    }
}

/// Charges for one request, however it ends.
pub(super) struct Bill<'a> {
    endpoint: &'a Endpoint,
    meter: Meter,
    bytes_in: usize,
    bytes_out: usize,
    counted: Option<Tokens>,
}

impl<'a> Bill<'a> {
    pub fn new(endpoint: &'a Endpoint, meter: &Meter, bytes_in: usize) -> Self {
        Self { endpoint, meter: meter.clone(), bytes_in, bytes_out: 0, counted: None }
    }

    /// A request that was refused costs nothing.
    pub fn waive(&mut self) {
        self.counted = Some(Tokens::default());
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        let [input, output] = [self.bytes_in, self.bytes_out].map(|bytes| bytes.div_ceil(BYTES_PER_TOKEN) as u64);
        self.endpoint.charge(&self.meter, self.counted.unwrap_or(Tokens { input, output, cached: 0 }));
    }
}
