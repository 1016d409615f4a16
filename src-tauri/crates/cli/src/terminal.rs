//! Writes text so that it stays text, and a closed pipe doesn't end the task.

use std::io::{self, Write};

use kalfa_protocol::Failure;
use serde::Serialize;

/// Control characters could redraw the terminal, for example over the command in a question.
fn inert(text: &str) -> String {
    let reorders = |letter: char| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_shown = |letter: char| matches!(letter, '\n' | '\t') || !(letter.is_control() || reorders(letter));
    text.replace("\r\n", "\n").chars().map(|letter| if is_shown(letter) { letter } else { '\u{fffd}' }).collect()
}

pub fn print(text: &str) {
    let mut out = io::stdout().lock();
    out.write_all(inert(text).as_bytes()).and_then(|()| out.flush()).ok();
}

pub fn print_json(value: &impl Serialize) {
    if let Ok(line) = serde_json::to_string(value) {
        writeln!(io::stdout().lock(), "{line}").ok();
    }
}

/// To standard error.
pub fn remark(text: &str) {
    io::stderr().write_all(inert(text).as_bytes()).ok();
}

/// Waits for a line, and returns whether it is a yes.
pub fn ask(question: &str) -> bool {
    remark(question);
    let mut line = String::new();
    io::stdin().read_line(&mut line).is_ok() && matches!(&*line.trim().to_lowercase(), "y" | "yes")
}

pub fn report(failure: &Failure) {
    remark(&format!("{failure}\n"));
    if let Some(details) = &failure.details {
        remark(&format!("Details: {details}\n"));
    }
}
