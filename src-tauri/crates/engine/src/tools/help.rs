//! The pages that `read_file` gives for `help:TOPIC`. The tests run their examples.

use kalfa_protocol::{CallResult, Outcome};

pub(super) const PREFIX: &str = "help:";
const PAGES: [(&str, &str); 8] = [
    ("scripts", include_str!("../../help/scripts.md")),
    ("tables", include_str!("../../help/tables.md")),
    ("xlsx", include_str!("../../help/xlsx.md")),
    ("word", include_str!("../../help/word.md")),
    ("slides", include_str!("../../help/slides.md")),
    ("pdf", include_str!("../../help/pdf.md")),
    ("pictures", include_str!("../../help/pictures.md")),
    ("routines", include_str!("../../help/routines.md")),
];

pub(super) fn page(topic: &str) -> CallResult {
    match PAGES.iter().find(|(own, _)| own.eq_ignore_ascii_case(topic.trim())) {
        Some((_, page)) => CallResult::done(*page),
        None => {
            let topics = PAGES.map(|(topic, _)| format!("{PREFIX}{topic}")).join(", ");
            CallResult::error(Outcome::Failed, format!("there is no such page. Use one of: {topics}."))
        }
    }
}
