use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use kalfa_engine::{Dialect, Equipment, HostRule, Web};
use kalfa_protocol::{Ceiling, Effort, Limits, Mode, ModelRef, Money, Provider, Resolution, Terms};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::routine::RoutineArgs;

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
    Run(Box<RunArgs>),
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
    /// Save tasks that run again, and run them
    Routine(Box<RoutineArgs>),
}

#[derive(Args)]
pub struct RestoreArgs {
    /// The task's id, from its receipt
    #[arg(value_name = "TASK_ID")]
    pub task: String,
    /// What happens to a file that was changed again since
    #[arg(long, value_name = "CHOICE", default_value = "keep_mine", value_parser = one_of::<Resolution>(&["keep_mine", "restore", "keep_both", "remove_for_good"]))]
    pub conflicts: Resolution,
    /// Where the task's folder is now, if Kalfa can't find it
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Take the folder for the task's own, as after restoring a backup
    #[arg(long)]
    pub same_folder: bool,
    /// Show what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// One JSON object a line
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub task: TaskArgs,
    /// A file that goes with the task; give it once for each
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    /// Add this task to an earlier conversation
    #[arg(long, value_name = "CONVERSATION")]
    pub resume: Option<String>,
    /// Take the folder for that conversation's own, as after restoring a backup
    #[arg(long, requires = "resume")]
    pub same_folder: bool,
    /// One JSON object a line; the last is the receipt
    #[arg(long)]
    pub json: bool,
}

/// What a single task and a routine both take.
#[derive(Args)]
pub struct TaskArgs {
    /// What to do
    #[arg(value_name = "TASK", value_parser = task)]
    pub text: String,
    /// The folder to work in [default: the current one, or that of the resumed conversation]
    #[arg(long, value_name = "DIR")]
    pub folder: Option<PathBuf>,
    /// Who serves the model; "openai" is OpenAI, or any server that speaks as it does
    #[arg(long, value_name = "NAME", value_parser = one_of::<Provider>(&["anthropic", "openrouter", "openai", "local"]))]
    pub provider: Option<Provider>,
    /// The model's id
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    pub model: Option<String>,
    /// What may happen without asking
    #[arg(long, default_value = "auto", value_parser = one_of::<Mode>(&["auto", "ask", "read-only"]))]
    pub mode: Mode,
    /// Pause after this many model replies
    #[arg(long, value_name = "N", default_value_t = Limits::USUAL.max_steps, value_parser = value_parser!(u32).range(1..))]
    pub max_steps: u32,
    /// The most that this task may cost
    #[arg(long, value_name = "USD", default_value = "2", value_parser = money)]
    pub budget: Money,
    /// The most tokens that this task may use [default: 1000000, where the price is unknown]
    #[arg(long, value_name = "N")]
    pub token_budget: Option<u64>,
    /// The most that all tasks of this month may cost [default: the window's setting, at first 20]
    #[arg(long, value_name = "USD", value_parser = money)]
    pub month_budget: Option<Money>,
    /// Let the model search the web and read pages
    #[arg(long)]
    pub web: bool,
    /// How the provider "openai" is spoken to [default: responses at OpenAI itself, else chat]
    #[arg(long, value_name = "NAME", value_parser = protocol())]
    pub protocol: Option<Dialect>,
    /// A host that commands and read_page may reach; give it once for each
    #[arg(long, value_name = "HOST[:PORT]")]
    pub allow_host: Vec<HostRule>,
    /// How hard the model thinks
    #[arg(long, value_name = "LEVEL", default_value = "auto", value_parser = effort())]
    pub effort: Level,
    /// A JSON Schema that the task's result must satisfy
    #[arg(long, value_name = "FILE", value_parser = schema)]
    pub schema: Option<Value>,
}

/// `None` is "auto". The alias keeps clap from taking the option itself for optional.
type Level = Option<Effort>;

impl TaskArgs {
    pub fn equipment(&self) -> Equipment {
        Equipment { web: if self.web { Web::On } else { Web::Off }, dialect: self.protocol, may_propose: false }
    }

    pub fn terms(&self, model: ModelRef) -> Terms {
        let tokens = self.token_budget.unwrap_or(Limits::USUAL.task_tokens);
        let ceiling =
            Ceiling { cost: self.budget, tokens, always_tokens: self.token_budget.is_some(), month: self.month_budget };
        Terms {
            model,
            mode: self.mode,
            max_steps: self.max_steps,
            ceiling,
            effort: self.effort,
            schema: self.schema.clone(),
        }
    }
}

fn protocol() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(["chat", "responses"])
        .map(|name| if name == "chat" { Dialect::ChatCompletions } else { Dialect::Responses })
}

fn effort() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(["auto", "low", "medium", "high", "xhigh", "max"])
        .map(|name| serde_json::from_value(name.into()).ok())
}

fn money(text: &str) -> Result<Money, &'static str> {
    let amount = text.parse().ok().and_then(Money::from_usd).filter(|amount| *amount <= Limits::LARGEST_AMOUNT);
    amount.ok_or("give US dollars from 0 to 1000000, such as 0.50")
}

fn schema(path: &str) -> Result<Value, String> {
    kalfa_engine::read_schema(path.as_ref()).map_err(|failure| failure.details.unwrap_or_default())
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
