//! The tools that the model sees. Each has typed arguments, from which its schema is derived.
//! None decides what is allowed: that is the gate's job.

mod advice;
mod documents;
mod edit_file;
mod job;
mod list_files;
mod read_file;
mod run_command;
mod schema;
mod search_files;
mod submit_result;
mod use_tool;
mod write_document;
mod write_file;

use std::sync::LazyLock;

pub(crate) use advice::advice;
pub(crate) use job::JobCall;
use kalfa_folder::{FileError, Folder, Place, Stop};
use kalfa_model::{Sight, ToolSpec};
use kalfa_protocol::{Action, CallResult, ToolCall};
pub(crate) use read_file::ReadFile;
pub(crate) use run_command::{RunCommand, Shell};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
pub(crate) use submit_result::SubmitResult;
pub use submit_result::read_schema;
pub(crate) use use_tool::UseTool;

use crate::attachments::Kept;

/// No result is longer.
pub(crate) const LONGEST_RESULT: usize = 50 << 10;

pub(crate) enum Tool {
    File(Box<dyn FileTool>),
    Command(RunCommand),
    Job(JobCall),
    Own(UseTool),
}

/// A tool that works on one path.
pub(crate) trait FileTool: Send {
    fn path(&self) -> &str;
    /// `path` is the place that was meant, and `is_file` whether a file is there.
    fn action(&self, path: String, is_file: bool) -> Action;
    fn run(&self, target: &Target<'_>) -> Result<CallResult, FileError>;
}

pub(crate) struct Target<'a> {
    pub folder: &'a Folder,
    pub place: &'a Place,
    /// The hash of the content that the model last read or wrote there.
    pub seen: Option<&'a str>,
    /// What paths in this folder start with, for the model.
    pub prefix: &'static str,
    pub intake: &'a Intake,
    pub stop: Stop<'a>,
}

/// What the model can take in one result.
#[derive(Clone)]
pub(crate) struct Intake {
    /// The bytes that a tool may fill with content. Its remarks come on top.
    pub budget: usize,
    pub sight: Sight,
    pub kept: Kept,
}

impl Target<'_> {
    fn name(&self) -> String {
        format!("{}{}", self.prefix, self.place)
    }
}

trait Arguments: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    fn into_tool(self) -> Tool;
}

struct Definition {
    spec: ToolSpec,
    parse: fn(&str) -> Result<Tool, String>,
}

/// The order is part of every request's prefix.
static TOOLS: LazyLock<[Definition; 9]> = LazyLock::new(|| {
    [
        define::<list_files::ListFiles>(),
        define::<ReadFile>(),
        define::<search_files::SearchFiles>(),
        define::<write_file::WriteFile>(),
        define::<edit_file::EditFile>(),
        define::<write_document::WriteDocument>(),
        define::<RunCommand>(),
        define::<JobCall>(),
        define::<UseTool>(),
    ]
});

fn define<A: Arguments>() -> Definition {
    let parse = |text: &str| {
        let value: Value = serde_json::from_str(text).map_err(|error| format!("they are not valid JSON ({error})"))?;
        if !value.is_object() {
            return Err("they are not a JSON object".to_owned());
        }
        serde_path_to_error::deserialize(value).map(A::into_tool).map_err(|error| error.to_string())
    };
    Definition { spec: ToolSpec { name: A::NAME, description: A::DESCRIPTION, schema: schema::strict::<A>() }, parse }
}

/// For an argument that holds JSON in a string. Models often leave the quotes out.
fn object_or_text<'a, D: Deserializer<'a>>(argument: D) -> Result<String, D::Error> {
    Value::deserialize(argument).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

pub(crate) fn specs() -> Vec<ToolSpec> {
    TOOLS.iter().map(|tool| tool.spec.clone()).collect()
}

/// The error tells the model how to make the call properly.
pub(crate) fn parse(call: &ToolCall) -> Result<Tool, String> {
    let Some(tool) = TOOLS.iter().find(|tool| tool.spec.name == call.name) else {
        let names: Vec<_> = TOOLS.iter().map(|tool| tool.spec.name).chain([SubmitResult::NAME]).collect();
        return Err(format!("there is no tool called {}. Use one of: {}.", call.name, names.join(", ")));
    };
    (tool.parse)(&call.arguments).map_err(|reason| {
        let names = schema::argument_names(&tool.spec.schema);
        format!("the arguments don't fit {}: {reason}. Nothing was done. Call it again with: {names}.", call.name)
    })
}
