//! Joins tool-call deltas, which no two servers number or repeat alike.

use kalfa_protocol::ToolCall;
use serde_json::Value;

use crate::reply::{text, whole_arguments};

#[derive(Default)]
pub(super) struct Calls {
    drafts: Vec<(Option<u64>, ToolCall)>,
}

impl Calls {
    /// Returns the call that the delta belongs to, and the part of its arguments that is new.
    pub fn extend(&mut self, delta: &Value) -> (&ToolCall, String) {
        let (index, id, name) = (delta["index"].as_u64(), text(&delta["id"]), text(&delta["function"]["name"]));
        let position = self.find(index, id, name).unwrap_or_else(|| {
            let (id, name, arguments) = Default::default();
            self.drafts.push((index, ToolCall { id, name, arguments, replay: None }));
            self.drafts.len() - 1
        });
        let call = &mut self.drafts[position].1;
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
            }
        }
        if delta["extra_content"].is_object() {
            call.replay = Some(delta["extra_content"].clone());
        }
        let fragment = match &delta["function"]["arguments"] {
            object @ Value::Object(_) => object.to_string(),
            other => text(other).to_owned(),
        };
        call.arguments.push_str(&fragment);
        (call, fragment)
    }

    fn find(&self, index: Option<u64>, id: &str, name: &str) -> Option<usize> {
        let position = self.drafts.iter().rposition(|(known_index, call)| match index {
            Some(_) => *known_index == index,
            None => id.is_empty() || call.id == id,
        })?;
        // Some servers give every call the same index, or none. A name after whole arguments then starts the next.
        let call = &self.drafts[position].1;
        let names_it_again = !id.is_empty() && call.id == id;
        let starts_another = !name.is_empty()
            && !call.name.is_empty()
            && !names_it_again
            && (serde_json::from_str::<Value>(&call.arguments).is_ok()
                || (!id.is_empty() && call.arguments.is_empty()));
        (!starts_another).then_some(position)
    }

    pub fn finish(self) -> impl Iterator<Item = ToolCall> {
        let named = self.drafts.into_iter().map(|(_, call)| call).filter(|call| !call.name.is_empty());
        named.map(|call| ToolCall { arguments: whole_arguments(call.arguments), ..call })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn joined(deltas: &[(Option<u64>, &str, &str, Value)]) -> Vec<String> {
        let mut calls = Calls::default();
        for (index, id, name, arguments) in deltas {
            calls.extend(&json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}}));
        }
        calls.finish().map(|call| format!("{} {} {}", call.id, call.name, call.arguments)).collect()
    }

    #[test]
    fn interleaved_calls_follow_their_index_wherever_it_starts() {
        let deltas = [
            (Some(3), "a", "read", json!("{\"n\"")),
            (Some(4), "b", "list", json!(null)),
            (Some(3), "", "", json!(":1}")),
        ];
        assert_eq!(joined(&deltas), ["a read {\"n\":1}", "b list {}"]);
    }

    #[test]
    fn a_repeated_id_and_name_are_set_once() {
        let deltas = [(Some(0), "a", "read", json!("{")), (Some(0), "a", "read", json!("}"))];
        assert_eq!(joined(&deltas), ["a read {}"]);
    }

    #[test]
    fn without_an_index_the_id_decides_and_else_the_last_call_goes_on() {
        let deltas = [(None, "a", "read", json!("{}")), (None, "b", "list", json!("{")), (None, "", "", json!("}"))];
        assert_eq!(joined(&deltas), ["a read {}", "b list {}"]);
    }

    #[test]
    fn whole_calls_stay_apart_without_ids_or_with_one_index() {
        for index in [None, Some(0)] {
            let deltas = [(index, "", "read", json!({"n": 1})), (index, "", "read", json!({"n": 2}))];
            assert_eq!(joined(&deltas), [" read {\"n\":1}", " read {\"n\":2}"]);
        }
    }
}
