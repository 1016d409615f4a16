use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use kalfa_engine::DEFAULT_MAX_STEPS;
use kalfa_protocol::{Mode, Provider, Resolution};
use serde::de::DeserializeOwned;

/// Runs Kalfa's agent in a folder. It shares its history and keys with the Kalfa window.
#[derive(Parser)]
#[command(name = "kalfa-cli", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Carry out a task
    Run(RunArgs),
    /// Show the conversations, oldest first
    List {
        /// One JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Take back what a task changed
    Undo(RestoreArgs),
    /// Bring back the changes of a task that was undone
    Redo(RestoreArgs),
}

#[derive(Args)]
pub struct RestoreArgs {
    /// The task's id, from its receipt
    #[arg(value_name = "TASK_ID")]
    pub task: String,
    /// What happens to a file that was changed again since
    #[arg(long, value_name = "CHOICE", default_value = "keep_mine", value_parser = one_of::<Resolution>(&["keep_mine", "restore", "keep_both"]))]
    pub conflicts: Resolution,
    /// Show what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// One JSON object a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct RunArgs {
    /// What to do
    #[arg(value_parser = task)]
    pub task: String,
    /// The folder to work in [default: the current one, or that of the resumed conversation]
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Who serves the model; "openai" is any Chat Completions server
    #[arg(long, value_name = "NAME", value_parser = one_of::<Provider>(&["anthropic", "openrouter", "openai"]))]
    pub provider: Option<Provider>,
    /// The model's id
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub model: Option<String>,
    /// What may happen without asking
    #[arg(long, default_value = "auto", value_parser = one_of::<Mode>(&["auto", "ask", "read-only"]))]
    pub mode: Mode,
    /// Pause after this many model replies
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_STEPS, value_parser = value_parser!(u32).range(1..))]
    pub max_steps: u32,
    /// Add this task to an earlier conversation
    #[arg(long, value_name = "CONVERSATION")]
    pub resume: Option<String>,
    /// One JSON object a line; the last is the receipt
    #[arg(long)]
    pub json: bool,
}

fn task(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("the task is empty") } else { Ok(text.to_owned()) }
}

/// The names are those that the value has in JSON.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
