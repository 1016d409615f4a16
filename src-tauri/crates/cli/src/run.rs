//! `kalfa-cli run`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use kalfa_engine::{Engine, Running, TaskRequest, Words, is_vast};
use kalfa_protocol::{Failure, Provider, Status, Terms, Update};
use tokio::sync::mpsc::{self, UnboundedSender};

use crate::args::RunArgs;
use crate::questions::Questions;
use crate::receipt::Receipt;
use crate::signals::Signals;
use crate::transcript::Transcript;
use crate::{folder, terminal, words};

pub async fn run(args: RunArgs) -> io::Result<ExitCode> {
    let mut signals = Signals::listen()?;
    let (sender, mut updates) = mpsc::unbounded_channel();
    let (json, mut receipt) = (args.json, Receipt::default());

    let started = tokio::select! {
        started = start(args, sender) => started.map_err(|failure| (Status::Failed, Some(failure))),
        () = signals.next() => Err((Status::Stopped, None)),
    };
    let (engine, mut running) = match started {
        Ok(started) => started,
        Err((status, failure)) => {
            receipt.end(status, failure);
            return Ok(receipt.print(json));
        }
    };

    let mut transcript = Transcript::new(json);
    let mut questions = Questions::new(engine.clone());
    let ended = loop {
        tokio::select! {
            biased;
            () = signals.next() => drop(engine.stop_all()),
            Some(update) = updates.recv() => {
                transcript.show(&update);
                receipt.note(&update);
                questions.follow(update);
            }
            ended = &mut running.ended => break ended?,
        }
    };
    while let Ok(update) = updates.try_recv() {
        transcript.show(&update);
        receipt.note(&update);
    }
    if let Err(failure) = ended {
        receipt.end(Status::Failed, Some(failure));
    }
    engine.close_tool_servers();
    receipt.find_changes(&engine).await;
    Ok(receipt.print(json))
}

async fn start(args: RunArgs, updates: UnboundedSender<Update>) -> Result<(Arc<Engine>, Running), Failure> {
    let (ceiling, equipment) = (args.ceiling(), args.equipment());
    let engine = Engine::open(Box::new(move |update| drop(updates.send(update))))?;
    let folder = match &args.resume {
        Some(conversation) => folder::of(&engine, conversation, args.folder.as_deref(), args.same_folder)?,
        None => args.folder.unwrap_or_else(|| ".".into()),
    };
    let model = engine.choose_model(args.provider, args.model, args.resume.as_deref()).await?;
    if args.protocol.is_some() && model.provider != Provider::OpenAi {
        terminal::remark("--protocol is only for the provider openai, so it is ignored.\n");
    }
    terminal::remark(&words::sandbox(&engine.sandbox_state().await?));

    if is_vast(&folder) {
        terminal::remark("This is a home folder or a whole drive, so preparing undo for a command may take long.\n");
    }

    for caution in words::cautions(&engine.describe_model(&model).await?, ceiling.tokens, args.effort) {
        terminal::remark(&format!("{caution}\n"));
    }

    let attachments = engine.attach(folder.clone(), args.attach).await?;
    let terms =
        Terms { model, mode: args.mode, max_steps: args.max_steps, ceiling, effort: args.effort, schema: args.schema };
    let request = TaskRequest {
        folder,
        conversation: args.resume,
        words: Some(Words { text: args.task, attachments }),
        terms,
        attended: io::stdin().is_terminal(),
        hosts: args.allow_host,
        keeps_jobs: false,
    };
    let running = engine.start_with(request, equipment).await?;
    engine.watch(&running.conversation, running.after)?;
    Ok((engine, running))
}
