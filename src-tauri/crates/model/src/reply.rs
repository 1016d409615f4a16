use kalfa_protocol::{Block, Live, Money, Tokens};
use serde_json::Value;

use crate::search::Searching;

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    /// Calls are left out unless the reply is whole, so a cut one can't run.
    pub blocks: Vec<Block>,
    pub stop: Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The model finished, or waits for its calls' results.
    Whole,
    /// The provider paused a long turn, and goes on when asked again.
    Paused,
    /// The output limit cut it.
    Cut,
}

/// How a stream said that it ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Finish {
    Reply(Stop),
    Refused(Option<String>),
    WindowFull,
    /// The provider gave up on this reply, for the reason named. Another attempt may work.
    Void(String),
}

/// What a stream has said apart from its content.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    pub finish: Option<Finish>,
    /// The stream's last event has come.
    pub closed: bool,
    /// Bytes of content. Keep-alives don't count, so this tells a slow model from a stalled one.
    pub received: u64,
    /// The last content was text for the person, where long silences aren't normal.
    pub writing: bool,
    pub tokens: Option<Tokens>,
    /// `tokens` includes all of the output.
    pub tokens_final: bool,
    /// The provider's own figure.
    pub cost: Option<Money>,
    /// What a router charged on top of the model's cost.
    pub fee: Money,
    pub searching: Searching,
}

impl Progress {
    pub fn count(&mut self, content: &str, writing: bool) {
        if !content.is_empty() {
            self.received += content.len() as u64;
            self.writing = writing;
        }
    }
}

pub(crate) type Show<'a> = &'a mut (dyn FnMut(Live) + Send);

/// Builds a reply from one protocol's events.
pub(crate) trait Decoder: Send {
    fn event(&mut self, event: &Value, progress: &mut Progress, show: Show<'_>);
    fn blocks(self: Box<Self>) -> Vec<Block>;
}

/// A missing or null string is an empty one: servers differ on which they send.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn append(target: &mut Value, fragment: &str) {
    match target {
        Value::String(so_far) => so_far.push_str(fragment),
        other => *other = fragment.into(),
    }
}

/// A call without arguments streams nothing, or `null`.
pub(crate) fn whole_arguments(streamed: String) -> String {
    if matches!(streamed.trim(), "" | "null") { "{}".to_owned() } else { streamed }
}
