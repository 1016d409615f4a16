//! Decides whether a plan may be carried out. It knows no tool, and has no arm for "anything else".

use kalfa_protocol::{Mode, Question};

use super::plan::{OnWeb, Reach, UnconfinedProgram, Writes};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Allow,
    Ask(Question),
    Forbid,
}

/// `has_web` is whether the person has allowed the web for this task.
pub(super) fn judge(writes: &Writes, reach: Reach, mode: Mode, has_web: bool) -> Verdict {
    match reach {
        Reach::Confined | Reach::Hosts => inside(writes, mode),
        Reach::Web(target) => on_web(target, inside(writes, mode), has_web),
        Reach::Unconfined(program) => outside(program, mode),
    }
}

/// The question about an address shows the whole call, so it covers the write too.
fn on_web(target: OnWeb, about_writes: Verdict, has_web: bool) -> Verdict {
    match (about_writes, target) {
        (Verdict::Forbid, _) => Verdict::Forbid,
        (Verdict::Allow | Verdict::Ask(_), _) if !has_web => Verdict::Ask(Question::Web),
        (Verdict::Allow | Verdict::Ask(_), OnWeb::Unknown { is_private }) => {
            Verdict::Ask(Question::Address { is_private })
        }
        (verdict, OnWeb::Search | OnWeb::Named | OnWeb::Linked) => verdict,
    }
}

fn inside(writes: &Writes, mode: Mode) -> Verdict {
    match writes {
        Writes::Nothing => Verdict::Allow,
        Writes::Paths(_) | Writes::Batch { .. } | Writes::Folder { .. } => match mode {
            Mode::Auto => Verdict::Allow,
            Mode::Ask => Verdict::Ask(Question::AskFirst),
            Mode::ReadOnly => Verdict::Forbid,
        },
        Writes::FolderAndGit => match mode {
            Mode::Auto | Mode::Ask => Verdict::Ask(Question::Git),
            Mode::ReadOnly => Verdict::Forbid,
        },
    }
}

/// Nothing keeps it from writing, so what its plan says of that doesn't count.
fn outside(program: UnconfinedProgram, mode: Mode) -> Verdict {
    match mode {
        Mode::ReadOnly => Verdict::Forbid,
        Mode::Auto | Mode::Ask => match program {
            UnconfinedProgram::Command => Verdict::Ask(Question::Unsandboxed),
            UnconfinedProgram::OwnTool { is_always_allowed: false } => Verdict::Ask(Question::OwnTool),
            UnconfinedProgram::OwnTool { is_always_allowed: true } => Verdict::Allow,
        },
    }
}
