//! The tool that ends a task with a result. Unlike the others, its schema can come from the caller.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use jsonschema::Validator;
use kalfa_model::ToolSpec;
use kalfa_protocol::{Action, CallResult, Failure, Problem};
use serde_json::{Value, json};

use super::{AnyCall, Call};
use crate::gate::{Grant, Plan, PlanContext, Refusal};

const LARGEST_SCHEMA: usize = 100 << 10;
const MOST_FAULTS_NAMED: usize = 5;
/// Arguments are an object, so any other result goes under this name.
const WRAPPER: &str = "result";

pub(crate) struct SubmitResult {
    validator: Validator,
    pub spec: ToolSpec,
    is_wrapped: bool,
}

impl SubmitResult {
    pub const NAME: &str = "submit_result";

    pub fn new(schema: Option<&Value>) -> Result<Self, Failure> {
        let description = match schema {
            Some(_) => "Hand in the task's result. The task ends only with this call.",
            None => "End the task with a report, if you were asked for one. Otherwise just answer.",
        };
        let mut schema = schema.cloned().unwrap_or_else(usual_schema);
        if !schema.is_object() || schema.to_string().len() > LARGEST_SCHEMA {
            return Err(
                Problem::BadSchema.because(format!("a schema is a JSON object of at most {LARGEST_SCHEMA} bytes"))
            );
        }
        let validator = jsonschema::validator_for(&schema).map_err(|error| Problem::BadSchema.because(error))?;
        // Anthropic takes no choice between schemas at the top.
        let is_wrapped =
            schema["type"] != "object" || ["anyOf", "oneOf", "allOf"].iter().any(|word| schema.get(word).is_some());
        if is_wrapped {
            let shared = ["$defs", "definitions"].map(|name| Some((name, schema.as_object_mut()?.remove(name)?)));
            schema = json!({"type": "object", "properties": {WRAPPER: schema}, "required": [WRAPPER], "additionalProperties": false});
            shared.into_iter().flatten().for_each(|(name, definitions)| schema[name] = definitions);
        }
        Ok(Self { validator, spec: ToolSpec { name: Self::NAME, description, schema }, is_wrapped })
    }

    pub(super) fn parse(&self, arguments: &str) -> Result<Box<dyn AnyCall>, Refusal> {
        self.check(arguments).map(|_| Box::new(Submission) as Box<dyn AnyCall>).map_err(|faults| {
            let faults = &faults[..faults.floor_char_boundary(2000)];
            Refusal::new(Action::Submit, format!("the result doesn't fit: {faults}. Correct it, and submit again."))
        })
    }

    /// The result in a call's arguments or a reply's text. The error tells the model what is wrong with it.
    pub fn check(&self, text: &str) -> Result<Value, String> {
        let bare = text.trim().trim_start_matches("```json").trim_matches('`');
        let mut result: Value =
            serde_json::from_str(bare).map_err(|error| format!("it is not valid JSON ({error})"))?;
        if let Some(inner) = result.get_mut(WRAPPER).filter(|_| self.is_wrapped) {
            result = inner.take();
        }
        let faults = self.validator.iter_errors(&result).take(MOST_FAULTS_NAMED);
        let faults: Vec<_> =
            faults.map(|fault| format!("{} {}", fault.instance_path(), fault.masked()).trim().to_owned()).collect();
        if faults.is_empty() { Ok(result) } else { Err(faults.join("; ")) }
    }
}

/// A call with a result that fits. The loop ends the task.
struct Submission;

impl Call for Submission {
    fn plan(&self, _: &PlanContext<'_>) -> Result<Plan, Refusal> {
        Ok(Plan::harmless(Action::Submit))
    }

    async fn run(self, _: Grant<'_>) -> CallResult {
        CallResult::done("Submitted.")
    }
}

fn usual_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "summary": {"type": "string", "description": "What you did."},
            "changed_files": {"type": "array", "items": {"type": "string"}, "description": "Their paths."},
            "confidence": {"type": "integer", "minimum": 0, "maximum": 100, "description": "That it is right, 0-100."},
        },
        "required": ["summary", "changed_files", "confidence"],
        "additionalProperties": false,
    })
}

/// Reads a schema from a file in any encoding, and checks that a task can use it.
pub fn read_schema(path: &Path) -> Result<Value, Failure> {
    let mut bytes = Vec::new();
    // A larger one is refused below, whatever its encoding and indentation.
    let read = File::open(path).and_then(|file| file.take(100 * LARGEST_SCHEMA as u64).read_to_end(&mut bytes));
    read.map_err(|error| Problem::BadSchema.because(error))?;
    let text = kalfa_folder::text_of(&bytes).ok_or_else(|| Problem::BadSchema.because("it is not a text file"))?;
    let schema =
        serde_json::from_str(&text).map_err(|error| Problem::BadSchema.because(format!("it is not JSON: {error}")))?;
    SubmitResult::new(Some(&schema)).map(|_| schema)
}
