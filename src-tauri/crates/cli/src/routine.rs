//! `kalfa-cli routine`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Subcommand};
use kalfa_engine::{Engine, NewRoutine, Occasion, Timestamp, Timetable, check_file_pattern};
use kalfa_protocol::{Failure, Problem, RoutineNews, RoutinePlan, RoutineView, Status};
use serde_json::json;

use crate::args::TaskArgs;
use crate::follow::Follower;
use crate::receipt::Receipt;
use crate::{run, terminal, words};

const LARGEST_SCRIPT: u64 = 1_000_000;

#[derive(Args)]
pub struct RoutineArgs {
    #[command(subcommand)]
    command: Command,
    /// In place of the clock, as in 2027-03-08T09:00:00+03:00
    #[arg(long, global = true, value_name = "TIME")]
    now: Option<Timestamp>,
    /// One JSON object a line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Save a task to run again
    Add(Box<AddArgs>),
    /// Show the routines, oldest first
    List,
    /// Run one now
    Run { name: String },
    /// Run those whose time has come, or that have new files
    Due,
    /// Keep one from running by itself
    Pause { name: String },
    /// Let one that is paused run again
    Resume { name: String },
    /// Remove one; its conversations stay
    Remove { name: String },
}

#[derive(Args)]
struct AddArgs {
    name: String,
    /// When it runs: five fields, in local time
    #[arg(long, value_name = "EXPR", value_parser = cron)]
    cron: Option<String>,
    /// It runs when a new file fits this
    #[arg(long, value_name = "GLOB", value_parser = pattern)]
    when_new: Option<String>,
    /// A script that runs in place of the model, for as long as it works; a copy is kept
    #[arg(long, value_name = "FILE", value_parser = script)]
    script: Option<String>,
    #[command(flatten)]
    task: TaskArgs,
}

pub async fn routine(RoutineArgs { command, now, json }: RoutineArgs) -> io::Result<ExitCode> {
    let (mut follower, screen) = Follower::new()?;
    let engine = match Engine::open(screen) {
        Ok(engine) => engine,
        Err(failure) => return Ok(report(&failure, json)),
    };
    let now = now.unwrap_or_else(|| engine.now());
    let named = |name: &str| {
        let found = engine.routines(now)?.into_iter().find(|routine| routine.plan.name == name.trim());
        found.ok_or_else(|| Failure::from(Problem::UnknownRoutine { name: name.to_owned() }))
    };
    let pause =
        |name: &str, is_paused| engine.pause_routine(&named(name)?.id, is_paused, now).and_then(|()| named(name));
    let (chosen, occasion) = match command {
        Command::Add(args) => (add(&engine, *args, now).await.map(|added| vec![added]), None),
        Command::List => (engine.routines(now), None),
        Command::Run { name } => (named(&name).map(|routine| vec![routine]), Some(Occasion::Asked)),
        Command::Due => (engine.routines(now), Some(Occasion::Due)),
        Command::Pause { name } => (pause(&name, true).map(|routine| vec![routine]), None),
        Command::Resume { name } => (pause(&name, false).map(|routine| vec![routine]), None),
        Command::Remove { name } => {
            (named(&name).and_then(|routine| engine.remove_routine(&routine.id)).map(|()| Vec::new()), None)
        }
    };
    match (chosen, occasion) {
        (Ok(routines), Some(occasion)) => run_each(&engine, &mut follower, routines, (occasion, now), json).await,
        (Ok(routines), None) => {
            routines.iter().for_each(if json { print_json } else { print_readable });
            Ok(ExitCode::SUCCESS)
        }
        (Err(failure), Some(Occasion::Asked)) => Ok(Receipt::unstarted(Status::Failed, Some(failure)).print(json)),
        (Err(failure), _) => Ok(report(&failure, json)),
    }
}

async fn add(
    engine: &Engine,
    AddArgs { name, cron, when_new, script, task }: AddArgs,
    now: Timestamp,
) -> Result<RoutineView, Failure> {
    let (terms, equipment) = (run::terms(engine, &task, None).await?, task.equipment());
    let (plan, folder) =
        (RoutinePlan { name, task: task.text, cron, when_new, script }, task.folder.unwrap_or_else(|| ".".into()));
    engine.add_routine(NewRoutine { plan, folder, terms, hosts: task.allow_host, equipment }, now)
}

/// The exit code is that of the last run that didn't end well.
async fn run_each(
    engine: &Arc<Engine>,
    follower: &mut Follower,
    routines: Vec<RoutineView>,
    (occasion, now): (Occasion, Timestamp),
    json: bool,
) -> io::Result<ExitCode> {
    let (mut code, mut news) = (ExitCode::SUCCESS, engine.routine_news.subscribe());
    for routine in routines {
        let starting = engine.run_routine(&routine.id, occasion, now, io::stdin().is_terminal());
        let receipt = match follower.unless_stopped(starting).await {
            Some(Ok(Some(running))) => Some(follower.follow(engine, running, json).await?),
            Some(Ok(None)) => None,
            Some(Err(failure)) => Some(Receipt::unstarted(Status::Failed, Some(failure))),
            None => Some(Receipt::unstarted(Status::Stopped, None)),
        };
        while let Ok((name, news)) = news.try_recv() {
            terminal::remark(&format!("{name}: {}\n", news_in_words(news)));
        }
        if let Some(mut receipt) = receipt {
            receipt.routine = Some(routine.plan.name);
            code = Some(receipt.print(json)).filter(|own| *own != ExitCode::SUCCESS).unwrap_or(code);
        }
        if follower.was_stopped {
            break;
        }
    }
    Ok(code)
}

fn news_in_words(news: RoutineNews) -> &'static str {
    match news {
        RoutineNews::Failed => "a run failed or was interrupted.",
        RoutineNews::Paused => "three runs in a row failed, so it is paused. `kalfa-cli routine resume` lets it go on.",
        RoutineNews::NeededModel => "its script failed, so the model stepped in.",
        RoutineNews::Waiting => "it waits for an answer.",
        RoutineNews::Blind => "its folder can't be looked at for new files.",
    }
}

fn report(failure: &Failure, json: bool) -> ExitCode {
    terminal::report(failure);
    if json {
        terminal::print_json(&json!({"type": "error", "error": failure.to_string()}));
    }
    ExitCode::FAILURE
}

fn print_json(RoutineView { plan, folder, terms, next, is_paused, trouble, runs, cost, .. }: &RoutineView) {
    let runs = runs.iter().map(|run| {
        let (at, error) = (Timestamp::from_millisecond(run.at).ok().map(|at| at.to_string()), run.failure.as_ref().map(Failure::to_string));
        json!({"at": at, "conversation": run.conversation, "status": run.status, "error": error, "cost_usd": run.cost.usd()})
    });
    terminal::print_json(&json!({
        "name": plan.name,
        "folder": folder,
        "next": next,
        "paused": is_paused,
        "task": plan.task,
        "cron": plan.cron,
        "when_new": plan.when_new,
        "has_script": plan.script.is_some(),
        "model": terms.model.id,
        "mode": terms.mode,
        "cost_usd": cost.usd(),
        "error": trouble.as_ref().map(Failure::to_string),
        "runs": runs.collect::<Vec<_>>(),
    }));
}

fn print_readable(RoutineView { plan, folder, next, is_paused, runs, cost, .. }: &RoutineView) {
    let facts = [
        is_paused.then(|| "Paused".to_owned()),
        next.as_ref().map(|next| format!("Next: {next}")),
        plan.when_new.as_ref().map(|pattern| format!("For each new {pattern}")),
        runs.first().map(|run| format!("Last: {}", run.status.map_or("Working", words::status))),
        Some(format!("${:.4} so far", cost.usd())),
        Some(folder.clone()),
    ];
    terminal::print(&format!("{}\n    {}\n", plan.name, facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")));
}

fn cron(text: &str) -> Result<String, Failure> {
    Timetable::parse(text).map(|_| text.to_owned())
}

fn pattern(text: &str) -> Result<String, Problem> {
    check_file_pattern(text).map(|_| text.to_owned())
}

fn script(path: &str) -> io::Result<String> {
    if std::fs::metadata(path)?.len() > LARGEST_SCRIPT {
        return Err(io::Error::other(format!("a script has at most {LARGEST_SCRIPT} bytes")));
    }
    std::fs::read_to_string(path)
}
