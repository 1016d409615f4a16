//! Decides whether a plan may be carried out. It knows no tool, and has no arm for "anything else".

use kalfa_protocol::{Mode, Question};

use super::plan::{Reach, UnconfinedProgram, Writes};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Allow,
    Ask(Question),
    Forbid,
}

pub(super) fn judge(writes: &Writes, reach: Reach, mode: Mode) -> Verdict {
    match reach {
        Reach::Confined | Reach::Hosts => inside(writes, mode),
        Reach::Unconfined(program) => outside(program, mode),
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
