//! Decides whether an action may happen. It looks only at facts, never at what a command says it does.

use kalfa_protocol::{Action, Mode, Question};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Allow,
    Ask(Question),
    Forbid,
}

pub(super) fn can_change(action: &Action) -> bool {
    match action {
        Action::Write { .. } | Action::Edit { .. } | Action::Run { .. } | Action::Use { .. } => true,
        Action::List { .. }
        | Action::Read { .. }
        | Action::Search { .. }
        | Action::Job { .. }
        | Action::Submit
        | Action::Invalid { .. } => false,
    }
}

pub(super) fn judge(action: &Action, mode: Mode, sandboxed: bool) -> Verdict {
    match (action, mode) {
        (
            Action::List { .. } | Action::Read { .. } | Action::Search { .. } | Action::Job { .. } | Action::Submit,
            _,
        ) => Verdict::Allow,
        (Action::Invalid { .. }, _)
        | (Action::Write { .. } | Action::Edit { .. } | Action::Use { .. }, Mode::ReadOnly) => Verdict::Forbid,
        (Action::Use { .. }, _) => Verdict::Ask(Question::OwnTool),
        // Only a sandbox can keep a command from writing.
        (Action::Run { .. }, Mode::ReadOnly) if !sandboxed => Verdict::Forbid,
        (Action::Run { .. }, _) if !sandboxed => Verdict::Ask(Question::Unsandboxed),
        (_, Mode::Ask) => Verdict::Ask(Question::AskFirst),
        (_, Mode::Auto | Mode::ReadOnly) => Verdict::Allow,
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Allow, Ask, Forbid};
    use super::*;

    #[test]
    fn each_mode_allows_asks_or_forbids() {
        let verdicts = |action: Action, sandboxed| {
            [Mode::Auto, Mode::Ask, Mode::ReadOnly].map(|mode| judge(&action, mode, sandboxed))
        };
        let write = Action::Write { path: "a".into(), content: String::new(), replaces: false };
        let run = Action::Run { command: "ls".into() };
        assert_eq!(verdicts(Action::Read { path: "a".into() }, false), [Allow, Allow, Allow]);
        assert_eq!(verdicts(write, false), [Allow, Ask(Question::AskFirst), Forbid]);
        let own = Action::Use { server: "a".into(), tool: "b".into(), arguments: "{}".into() };
        assert_eq!(verdicts(own, true), [Ask(Question::OwnTool), Ask(Question::OwnTool), Forbid]);
        assert_eq!(verdicts(run.clone(), true), [Allow, Ask(Question::AskFirst), Allow]);
        assert_eq!(verdicts(run, false), [Ask(Question::Unsandboxed), Ask(Question::Unsandboxed), Forbid]);
    }
}
