//! `kalfa-cli run`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use kalfa_engine::{Engine, Running, TaskRequest, Words, is_vast};
use kalfa_protocol::{Failure, Provider, Status, Terms};

use crate::args::{RunArgs, TaskArgs};
use crate::follow::Follower;
use crate::receipt::Receipt;
use crate::{folder, terminal, words};

pub async fn run(args: RunArgs) -> io::Result<ExitCode> {
    let (json, (mut follower, screen)) = (args.json, Follower::new()?);
    let starting = async { start(Engine::open(screen)?, args).await };
    let receipt = match follower.unless_stopped(starting).await {
        Some(Ok((engine, running))) => follower.follow(&engine, running, json).await?,
        Some(Err(failure)) => Receipt::unstarted(Status::Failed, Some(failure)),
        None => Receipt::unstarted(Status::Stopped, None),
    };
    Ok(receipt.print(json))
}

/// Says first what can't be promised with the model.
pub async fn terms(engine: &Engine, args: &TaskArgs, conversation: Option<&str>) -> Result<Terms, Failure> {
    let terms = args.terms(engine.choose_model(args.provider, args.model.clone(), conversation).await?);
    if args.protocol.is_some() && terms.model.provider != Provider::OpenAi {
        terminal::remark("--protocol is only for the provider openai, so it is ignored.\n");
    }
    // Without a key there is no task either, which its start will say. A routine's script needs none.
    if let Ok(model) = engine.describe_model(&terms.model).await {
        words::cautions(&model, terms.ceiling.tokens, args.effort)
            .iter()
            .for_each(|caution| terminal::remark(&format!("{caution}\n")));
    }
    Ok(terms)
}

async fn start(
    engine: Arc<Engine>,
    RunArgs { task, attach, resume, same_folder, .. }: RunArgs,
) -> Result<(Arc<Engine>, Running), Failure> {
    let folder = match &resume {
        Some(conversation) => folder::of(&engine, conversation, task.folder.as_deref(), same_folder)?,
        None => task.folder.clone().unwrap_or_else(|| ".".into()),
    };
    let (terms, equipment) = (terms(&engine, &task, resume.as_deref()).await?, task.equipment());
    terminal::remark(&words::sandbox(&engine.sandbox_state().await?));
    if is_vast(&folder) {
        terminal::remark("This is a home folder or a whole drive, so preparing undo for a command may take long.\n");
    }
    let attachments = engine.attach(folder.clone(), attach).await?;
    let request = TaskRequest {
        folder,
        conversation: resume,
        words: Some(Words { text: task.text, attachments }),
        terms,
        attended: io::stdin().is_terminal(),
        hosts: task.allow_host,
        keeps_jobs: false,
    };
    let running = engine.start_with(request, equipment).await?;
    Ok((engine, running))
}
