use std::process::ExitCode;

use kalfa_engine::Engine;
use kalfa_protocol::Conversation;
use serde_json::json;

use crate::{terminal, words};

pub fn list(json: bool) -> ExitCode {
    match Engine::open(Box::new(drop)).and_then(|engine| engine.conversations(None)) {
        Ok(all) if all.is_empty() && !json => {
            terminal::print("No conversations yet. Start one with: kalfa-cli run \"your task\"\n")
        }
        Ok(all) => all.iter().for_each(if json { print_json } else { print_readable }),
        Err(failure) => {
            terminal::report(&failure);
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn print_json(conversation: &Conversation) {
    terminal::print_json(&json!({
        "conversation": conversation.id,
        "folder": conversation.folder,
        "title": conversation.title,
        "cost_usd": conversation.spend.usd(),
        "tasks": conversation.tasks.iter().map(|task| &task.id).collect::<Vec<_>>(),
    }));
}

fn print_readable(conversation: &Conversation) {
    let Conversation { id, title, folder, .. } = conversation;
    let (state, cost) = (words::activity(conversation.activity), words::cost(&conversation.spend));
    let tasks = words::counted(conversation.tasks.len() as u64, "task");
    terminal::print(&format!("{id}  {title}\n    {state} · {tasks} · {cost} · {folder}\n"));
}
