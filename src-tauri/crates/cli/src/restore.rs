//! `kalfa-cli undo` and `redo`.

use std::process::ExitCode;

use kalfa_engine::Engine;
use kalfa_protocol::{Direction, Failure, Resolution, RestoreOrder, Restored};
use serde_json::json;

use crate::args::RestoreArgs;
use crate::{folder, terminal, words};

pub async fn restore(args: RestoreArgs, direction: Direction) -> ExitCode {
    let outcome = match carry_out(&args, direction).await {
        Ok(Some(outcome)) => outcome,
        Ok(None) => return ExitCode::SUCCESS,
        Err(failure) => Restored { failure: Some(failure), ..Restored::default() },
    };
    let Restored { restored, conflicts, skipped, failed, failure } = &outcome;
    if args.json {
        terminal::print_json(&json!({
            "type": "restore", "restored": restored, "conflicts": conflicts, "skipped": skipped, "failed": failed,
            "error": failure.as_ref().map(ToString::to_string),
        }));
    } else {
        let lists = [
            ("Restored", restored),
            ("Left as it is (see --conflicts)", conflicts),
            ("No copy of", skipped),
            ("Not restored", failed),
        ];
        lists
            .iter()
            .for_each(|(what, paths)| paths.iter().for_each(|path| terminal::print(&format!("{what}: {path}\n"))));
        if outcome == Restored::default() {
            terminal::print("There was nothing to restore.\n");
        }
    }
    failure.iter().for_each(terminal::report);
    ExitCode::from(if failure.is_some() {
        1
    } else if conflicts.is_empty() {
        0
    } else {
        3
    })
}

/// `None` after a dry run.
async fn carry_out(args: &RestoreArgs, direction: Direction) -> Result<Option<Restored>, Failure> {
    let engine = Engine::open(Box::new(drop))?;
    let conversation = engine.conversation_of_task(&args.task)?.id;
    folder::of(&engine, &conversation, args.folder.as_deref(), args.same_folder)?;
    let order = RestoreOrder { conversation, task: args.task.clone(), direction, only: None };
    let needs_steps = args.dry_run || args.conflicts != Resolution::KeepMine;
    let steps = if needs_steps { engine.preview_restore(order.clone()).await? } else { Vec::new() };
    if !args.dry_run {
        return engine.restore(order, steps.iter().map(|step| (step.id, args.conflicts)).collect()).await.map(Some);
    }
    for step in steps {
        if args.json {
            terminal::print_json(
                &json!({"type": "step", "path": step.path, "effect": step.effect, "conflict": step.conflict, "doubt": step.doubt}),
            );
        } else {
            terminal::print(&format!("{}\n", words::restore_step(&step)));
        }
    }
    Ok(None)
}
