//! Notices a model that repeats itself and gets the same results.

use kalfa_protocol::{CallResult, Remark, ToolCall};
use serde_json::Value;

const ROUNDS: usize = 4;
const LONGEST_ROUND: usize = 3;

#[derive(Default)]
pub(super) struct LoopDetector {
    steps: Vec<blake3::Hash>,
    current: blake3::Hasher,
}

impl LoopDetector {
    pub fn note(&mut self, call: &ToolCall, result: &CallResult) {
        // Waiting for a job is no circle.
        if call.name == "job" && result.remark == Some(Remark::Running) {
            return;
        }
        // The same arguments can be spelled and ordered in many ways.
        let mut arguments = serde_json::from_str(&call.arguments).unwrap_or_else(|_| Value::from(&*call.arguments));
        arguments.sort_all_objects();
        for part in [&call.name, &arguments.to_string(), &result.text] {
            self.current.update(part.as_bytes()).update(&[0xff]);
        }
    }

    /// Ends a step, and returns whether the last few have now gone round often enough.
    pub fn end_step(&mut self) -> bool {
        if self.current.count() == 0 {
            return false;
        }
        self.steps.push(std::mem::take(&mut self.current).finalize());
        (1..=LONGEST_ROUND).any(|length| {
            let recent = self.steps.len().checked_sub(length * ROUNDS).map(|start| &self.steps[start..]);
            recent.is_some_and(|recent| recent[length..] == recent[..recent.len() - length])
        })
    }
}
