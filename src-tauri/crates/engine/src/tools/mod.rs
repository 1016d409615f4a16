//! The tools that the model sees, one to a file. Each has typed arguments, from which its schema is derived.
//!
//! A tool says what it would do, and then does it with what it was granted. What is allowed is the gate's to decide.

mod advice;
mod documents;
mod edit_file;
mod help;
mod job;
mod list_files;
mod pages;
mod parsed;
mod propose_routine;
mod propose_skill;
mod read_file;
mod read_page;
mod run_command;
mod run_script;
mod schema;
mod search_files;
mod submit_result;
mod use_tool;
mod web_search;
mod write_document;
mod write_file;

use std::pin::Pin;
use std::sync::Arc;
use std::sync::LazyLock;
use std::time::Duration;

pub(crate) use advice::advice;
use kalfa_documents::{Made, Reader, Text};
use kalfa_folder::Stop;
use kalfa_model::{Sight, ToolSpec};
use kalfa_protocol::{Action, CallResult, ToolCall};
use kalfa_web::{Address, Body};
use parking_lot::Mutex;
pub(crate) use read_file::ReadFile;
pub(crate) use run_script::with_new_files;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
pub(crate) use submit_result::SubmitResult;
pub use submit_result::read_schema;

use crate::attachments::AttachmentStore;
use crate::gate::{Grant, Plan, PlanContext, Refusal};
use crate::{Equipment, Web};

/// No result is longer.
pub(crate) const LONGEST_RESULT: usize = 50 << 10;

/// The order is part of every request's prefix.
static TOOLS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    vec![
        define::<list_files::ListFiles>(),
        define::<ReadFile>(),
        define::<search_files::SearchFiles>(),
        define::<write_file::WriteFile>(),
        define::<edit_file::EditFile>(),
        define::<write_document::WriteDocument>(),
        define::<run_script::RunScript>(),
        define::<run_command::RunCommand>(),
        define::<job::JobCall>(),
        define::<use_tool::UseTool>(),
    ]
});

static WEB_TOOLS: LazyLock<[Definition; 2]> =
    LazyLock::new(|| [define::<web_search::WebSearch>(), define::<read_page::ReadPage>()]);

static PROPOSALS: LazyLock<[Definition; 2]> =
    LazyLock::new(|| [define::<propose_routine::ProposeRoutine>(), define::<propose_skill::ProposeSkill>()]);

/// A call whose arguments have been read.
pub(crate) trait Call: Send + 'static {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal>;
    fn run(self, grant: Grant<'_>) -> impl Future<Output = CallResult> + Send;
}

/// A call's arguments, with what the model is told of its tool.
trait Tool: Call + DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
}

/// [`Call`] in a form that can be boxed.
pub(crate) trait AnyCall: Send {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal>;
    fn run_boxed<'a>(self: Box<Self>, grant: Grant<'a>) -> Pin<Box<dyn Future<Output = CallResult> + Send + 'a>>;
}

impl<C: Call> AnyCall for C {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        Call::plan(self, context)
    }

    fn run_boxed<'a>(self: Box<Self>, grant: Grant<'a>) -> Pin<Box<dyn Future<Output = CallResult> + Send + 'a>> {
        Box::pin((*self).run(grant))
    }
}

/// What the model can take in one result.
#[derive(Clone, Copy)]
pub(crate) struct ResultLimits {
    /// What a tool may fill with content. Its remarks come on top.
    pub bytes: usize,
    pub sight: Sight,
}

/// What turning a document or a picture into a result takes.
pub(crate) struct Reading {
    pub limits: ResultLimits,
    pub attachments: AttachmentStore,
    /// For one document.
    pub patience: Duration,
    pub parsed: Arc<ParsedDocuments>,
}

#[derive(Default)]
pub(crate) struct ParsedDocuments {
    texts: parsed::Parsed<Text>,
    layouts: parsed::Parsed<Made>,
    pub last_page: Mutex<Option<(Address, Arc<Body>)>>,
}

impl Reading {
    fn reader<'a>(&self, stop: Stop<'a>) -> Reader<'a> {
        Reader::new(self.patience, stop)
    }
}

struct Definition {
    spec: ToolSpec,
    parse: fn(&str) -> Result<Box<dyn AnyCall>, String>,
}

fn define<T: Tool>() -> Definition {
    let parse = |text: &str| {
        let value: Value = serde_json::from_str(text).map_err(|error| format!("they are not valid JSON ({error})"))?;
        if !value.is_object() {
            return Err("they are not a JSON object".to_owned());
        }
        let call: T = serde_path_to_error::deserialize(value).map_err(|error| error.to_string())?;
        Ok(Box::new(call) as Box<dyn AnyCall>)
    };
    Definition { spec: ToolSpec { name: T::NAME, description: T::DESCRIPTION, schema: schema::strict::<T>() }, parse }
}

/// For an argument that holds JSON in a string. Models often leave the quotes out.
fn object_or_text<'a, D: Deserializer<'a>>(argument: D) -> Result<String, D::Error> {
    Value::deserialize(argument).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn offered(Equipment { web, may_propose, .. }: Equipment) -> impl Iterator<Item = &'static Definition> {
    let web_tools = WEB_TOOLS.iter().filter(move |_| web != Web::Off);
    TOOLS.iter().chain(web_tools).chain(PROPOSALS.iter().filter(move |_| may_propose))
}

pub(crate) fn specs(equipment: Equipment) -> Vec<ToolSpec> {
    offered(equipment).map(|tool| tool.spec.clone()).collect()
}

/// A refusal tells the model how to make the call properly.
pub(crate) fn parse(call: &ToolCall, submit: &SubmitResult, equipment: Equipment) -> Result<Box<dyn AnyCall>, Refusal> {
    if call.name == SubmitResult::NAME {
        return submit.parse(&call.arguments);
    }
    let invalid = |advice| Refusal::new(Action::Invalid { tool: call.name.clone() }, advice);
    let Some(tool) = offered(equipment).find(|tool| tool.spec.name == call.name) else {
        let names: Vec<_> = offered(equipment).map(|tool| tool.spec.name).chain([SubmitResult::NAME]).collect();
        return Err(invalid(format!("there is no tool called {}. Use one of: {}.", call.name, names.join(", "))));
    };
    (tool.parse)(&call.arguments).map_err(|reason| {
        let names = schema::argument_names(&tool.spec.schema);
        invalid(format!(
            "the arguments don't fit {}: {reason}. Nothing was done. Call it again with: {names}.",
            call.name
        ))
    })
}
