use kalfa_protocol::{Action, CallResult, Outcome};
use kalfa_script::Ending;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool};
use crate::gate::{Grant, Plan, PlanContext, Refusal, ScriptRun};

/// The list of changes has to fit in the result too.
const OUTPUT_BUDGET: usize = 34 << 10;
const NOTES_BUDGET: usize = 5 << 10;
const LONGEST_ERROR: usize = 3 << 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RunScript {
    /// JavaScript. Print with console.log.
    code: String,
}

impl Tool for RunScript {
    const NAME: &str = "run_script";
    const DESCRIPTION: &str = "Run JavaScript inside Kalfa, to compute and to make, move, rename or delete many files. \
        It needs nothing installed, starts fresh, and changes the folder only if it ends without an error. No network or npm. \
        require: fs (…Sync, globSync; makes parent folders; rename and copy never overwrite), path, crypto. Globals: \
        table(path) gives a CSV's or workbook's rows as objects with typed values, whatever its separator or number format; \
        table.save(path, rows) writes a new xlsx or a CSV; \
        sql.load(name, pathOrGlob) then sql(query, ...values) for SQLite; text(path) gives a PDF's or Office file's text; \
        hash(path); zip.pack(path, paths), zip.unpack(path, folder); picture.open(path) with .taken, .fit(pixels), .save(path). \
        It edits Office files in place, and makes new ones and PDFs: first read help:xlsx, help:word, help:slides or help:pdf \
        with read_file, along with the files. More: help:scripts, help:tables, help:pictures.";
}

impl Call for RunScript {
    fn plan(&self, _: &PlanContext<'_>) -> Result<Plan, Refusal> {
        Ok(Plan::harmless(Action::Script { code: self.code.clone() }))
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        match grant.run_script(self.code).await {
            Ok(ran) => report(&ran, grant.limits.bytes),
            Err(error) => CallResult::error(
                Outcome::Failed,
                format!("the script could not be started: {error}. Tell the person."),
            ),
        }
    }
}

/// On the script's first line, so that errors keep their line numbers.
pub(crate) fn with_new_files(script: &str, files: &[String]) -> String {
    if files.is_empty() {
        script.to_owned()
    } else {
        format!("globalThis.newFiles = {}; {script}", serde_json::json!(files))
    }
}

pub(super) fn report(
    ScriptRun { ending, limits, output, notes, changes_files }: &ScriptRun,
    budget: usize,
) -> CallResult {
    let mut text = output.text(OUTPUT_BUDGET.min(budget)).trim_end().to_owned();
    let mut room = NOTES_BUDGET;
    let told = notes.iter().take_while(|note| room.checked_sub(note.len()).map(|left| room = left).is_some()).count();
    text.extend(notes[..told].iter().map(|note| format!("\n[{note}]")));
    if told < notes.len() {
        text += &format!("\n[{} more notes. Load fewer files at a time to see them.]", notes.len() - told);
    }
    let (outcome, cause) = match ending {
        Ending::Well if text.is_empty() && !changes_files => {
            return CallResult::done("(It printed and changed nothing.)");
        }
        Ending::Well => return CallResult::done(text.trim_start_matches('\n')),
        Ending::Stopped => (Outcome::Interrupted, "the script was stopped.".to_owned()),
        Ending::Threw(error) => (Outcome::Failed, error[..error.floor_char_boundary(LONGEST_ERROR)].to_owned()),
        Ending::OutOfTime => {
            let seconds = limits.time.as_secs_f32();
            (
                Outcome::Failed,
                format!("the script passed its time limit of {seconds} seconds. Do the work in parts, or with sql."),
            )
        }
        Ending::OutOfMemory => {
            let megabytes = limits.memory / 1_000_000;
            (
                Outcome::Failed,
                format!("the script passed its memory limit of {megabytes} MB. Hold less at a time, or use sql."),
            )
        }
        Ending::Crashed(words) => {
            (Outcome::Failed, format!("the script's process crashed ({words}). Try another way."))
        }
    };
    CallResult::error(outcome, format!("{cause}\nNothing was changed.\n{text}").trim_end())
}
