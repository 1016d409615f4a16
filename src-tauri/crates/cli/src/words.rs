//! Facts as sentences.

use kalfa_protocol::{
    Action, Activity, CallResult, Change, ChangeKind, DiffLine, Doubt, Effect, Effort, LineKind, ModelOption, Outcome,
    Proposal, ProposedFile, Question, Reached, Remark, RestoreStep, SandboxKind, SandboxState, Spend, Status,
};

pub fn action(action: &Action) -> String {
    let folder = |path: &str| if path.is_empty() { "the folder".to_owned() } else { path.to_owned() };
    match action {
        Action::List { path } => format!("Look through {}", folder(path)),
        Action::Read { path } => format!("Read {path}"),
        Action::Search { pattern, path } => format!("Search {} for {pattern}", folder(path)),
        Action::Write { path, replaces, .. } => format!("{} {path}", if *replaces { "Replace" } else { "Create" }),
        Action::Edit { path, .. } => format!("Change {path}"),
        Action::Run { command } => format!("Run: {command}"),
        Action::Script { .. } => "Run a script".to_owned(),
        Action::Job { stops } => if *stops { "Stop a job" } else { "Check on a job" }.to_owned(),
        Action::Use { server, tool, .. } => format!("Use {tool} of {server}"),
        Action::WebSearch { query } => format!("Search the web for {query}"),
        Action::ReadPage { url, save_as: None } => format!("Read {url}"),
        Action::ReadPage { url, save_as: Some(path) } => format!("Download {url} as {path}"),
        Action::ProposeRoutine { plan } => format!("Propose the routine {}", plan.name),
        Action::ProposeSkill { skill } => format!("Propose the skill {}", skill.name),
        Action::Submit => "Hand in the result".to_owned(),
        Action::Invalid { tool } => format!("Use {tool}"),
    }
}

/// `None` when it simply worked.
pub fn trouble(result: &CallResult) -> Option<String> {
    Some(match (result.outcome, result.exit_code) {
        _ if result.remark == Some(Remark::Running) => "It goes on as a job.".to_owned(),
        (Outcome::Done, _) if result.remark == Some(Remark::NotSeen) => {
            "This model can't see its scanned pages.".to_owned()
        }
        (Outcome::Done, None | Some(0)) => return None,
        (Outcome::Done, Some(code)) => format!("It ended with exit code {code}."),
        (Outcome::Failed, _) => result.text.lines().next().unwrap_or_default().to_owned(),
        (Outcome::Declined, _) => "Not allowed.".to_owned(),
        (Outcome::Forbidden, _) => "Not allowed in read-only mode.".to_owned(),
        (Outcome::Interrupted, _) => "Interrupted.".to_owned(),
    })
}

/// `proposal` is what a script would change.
pub fn question(question: &Question, about: &Action, proposal: Option<&Proposal>) -> String {
    let marked = |mark: char, text: &str| text.lines().map(|line| format!("  {mark} {line}\n")).collect::<String>();
    let change = match about {
        Action::Write { content, .. } => marked('+', content),
        Action::Use { arguments, .. } => marked(' ', arguments),
        Action::Edit { old_text, new_text, .. } => marked('-', old_text) + &marked('+', new_text),
        _ => proposal.map(proposed).unwrap_or_default(),
    };
    let warning = match question {
        Question::AskFirst => String::new(),
        Question::Unsandboxed => {
            "There is no sandbox, so this can reach all of your files and the network.\n".to_owned()
        }
        Question::Web => "Searches go to the model's provider, and sites see what is fetched.\n".to_owned(),
        Question::Address { is_private: true } => "This address is on this computer or its own network.\n".to_owned(),
        Question::Address { is_private: false } => {
            "The model made this address up, and it could carry the folder's content.\n".to_owned()
        }
        Question::Git => "This can commit, and change the project's history. Undo takes that back.\n".to_owned(),
        Question::FileOpen { path, program } => {
            let program = program.as_deref().unwrap_or("the program that has it open");
            format!("Close this in {program} first:\n{}", marked('!', path))
        }
        Question::OwnTool => "This tool acts outside the sandbox, and beyond undo.\n".to_owned(),
        Question::Irreversible { files } => {
            let names: String = files.first.iter().map(|file| marked('!', &file.path)).collect();
            format!("This can change {} that undo can't bring back:\n{names}", counted(files.count, "file"))
        }
    };
    format!("{}\n{change}{warning}Allow this? [y/N] ", action(about))
}

fn proposed(Proposal { deleted, changed, renamed, moved, created }: &Proposal) -> String {
    let mut text = String::new();
    for (verb, files) in
        [("Create", created), ("Change", changed), ("Rename", renamed), ("Move", moved), ("DELETE", deleted)]
    {
        for ProposedFile { path, from, lines, omitted } in &files.first {
            text += &format!("  {verb} {}{path}\n", from.as_ref().map(|from| format!("{from} → ")).unwrap_or_default());
            for DiffLine { kind, parts } in lines {
                let mark = match kind {
                    LineKind::Same => ' ',
                    LineKind::Removed => '-',
                    LineKind::Added => '+',
                    LineKind::Gap => '…',
                };
                text += &format!("    {mark} {}\n", parts.iter().map(|(_, part)| &**part).collect::<String>());
            }
            text.extend((*omitted > 0).then(|| format!("    and {}\n", counted(*omitted, "more line"))));
        }
        let unlisted = files.count - files.first.len() as u64;
        text.extend((unlisted > 0).then(|| format!("  {verb} {}\n", counted(unlisted, "more file"))));
    }
    text
}

pub fn change(change: &Change) -> String {
    let kind = match change.kind {
        ChangeKind::Created => "New",
        ChangeKind::Modified => "Changed",
        ChangeKind::Deleted => "Deleted",
        ChangeKind::Moved => "Moved",
    };
    let from = change.from.as_ref().map(|from| format!("{from} → ")).unwrap_or_default();
    let is_lost = !change.restorable;
    format!("{kind:8} {from}{}{}", change.path, if is_lost { " (can't be undone)" } else { "" })
}

pub fn restore_step(step: &RestoreStep) -> String {
    let effect = match step.effect {
        _ if step.conflict => match step.doubt {
            None => "Changed since",
            Some(Doubt::MayBeYours) => "May be yours",
            Some(Doubt::EarlierVersion) => "Has an earlier version",
            Some(Doubt::NoCopy) => "Can't be copied first",
        },
        Effect::BringBack => "Bring back",
        Effect::Replace => "Replace",
        Effect::Move => "Move to",
        Effect::Remove => "Remove",
        Effect::RemoveForGood => "Remove for good",
        Effect::Impossible => "No copy of",
    };
    format!("{effect}: {}", step.path)
}

pub fn activity(activity: Activity) -> &'static str {
    match activity {
        Activity::Working => "Working",
        Activity::Waiting => "Waiting for an answer",
        Activity::Ended { status } => self::status(status),
    }
}

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Done => "Done",
        Status::Failed => "Failed",
        Status::StepLimit => "Paused at the step limit",
        Status::Budget => "Paused at a ceiling",
        Status::Stuck => "Paused because the model was getting nowhere",
        Status::Stopped => "Stopped",
        Status::Interrupted => "Interrupted",
    }
}

pub fn cost(spend: &Spend) -> String {
    let about = if spend.estimated { "about " } else { "" };
    let unpriced = if spend.unknown { "cost unknown" } else { "on this computer" };
    spend.usd().map_or(unpriced.to_owned(), |usd| format!("{about}${usd:.4}"))
}

pub fn reached(reached: Reached) -> &'static str {
    match reached {
        Reached::TaskCost => "The next step could have passed this task's ceiling. Go on with a new --budget.",
        Reached::TaskTokens => "The next step could have passed this task's tokens. Go on with a new --token-budget.",
        Reached::Month => {
            "The next step could have passed the month's ceiling. Raise it in Settings, or with --month-budget."
        }
    }
}

/// What can't be promised of commands. It is empty where all can.
pub fn sandbox(state: &SandboxState) -> String {
    match state {
        SandboxState::Unavailable { details, .. } => {
            format!("There is no sandbox on this computer ({details}), so every command needs your approval.\n")
        }
        SandboxState::Working { kind: SandboxKind::Reduced } => {
            "Reduced protection: commands can change .git, and the modes and times of files outside the folder.\n"
                .into()
        }
        _ => String::new(),
    }
}

/// What can't be promised with this model.
pub fn cautions(model: &ModelOption, tokens: u64, effort: Option<Effort>) -> Vec<String> {
    let (name, context) = (&model.name, model.context.unwrap_or_default());
    let cautions = [
        (model.rates.is_none() && !model.is_local).then(|| {
            format!(
                "The price of {name} is unknown, so no ceiling in dollars can hold. The task may use {tokens} tokens."
            )
        }),
        model.is_too_small.then(|| format!("{name} has a context of only {context} tokens, too small for most tasks.")),
        effort
            .filter(|effort| !model.efforts.contains(effort))
            .map(|_| format!("{name} lacks that effort, so it gets the nearest, or none.")),
    ];
    cautions.into_iter().flatten().collect()
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
