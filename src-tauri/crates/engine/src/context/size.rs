//! How many tokens a request comes to, before the provider has counted it.

use kalfa_model::{Message, ToolSpec};
use kalfa_protocol::{Block, Media};

use super::History;

/// English runs at about four, and code and most other languages at about three.
pub(super) const BYTES_PER_TOKEN: u64 = 3;
/// For the role, ids and punctuation around each piece of a message.
const PIECE_OVERHEAD: u64 = 64;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    /// For deciding when to compact.
    pub likely: u64,
    /// For ceilings.
    pub most: u64,
}

impl Size {
    pub fn of(system: &str, tools: &[ToolSpec], messages: &[Message]) -> Self {
        let tools = tools.iter().map(|tool| Self::plain(&format!("{}{}{}", tool.name, tool.description, tool.schema)));
        tools.fold(Self::plain(system), Self::and).and(Self::messages(messages))
    }

    pub(super) fn messages(messages: &[Message]) -> Self {
        let of_block = |block: &Block| match block {
            Block::Text { text } => Self::text(text),
            Block::Call(call) => {
                Self::text(&call.arguments).and(Self::text(&call.id)).and(Self::json(call.replay.as_ref()))
            }
            Block::Thinking { replay, .. } => Self::json(replay.as_ref()),
            Block::Opaque { replay } => Self::json(Some(replay)),
        };
        let of_message = |message: &Message| match message {
            Message::User(parts) => parts.iter().map(|part| Self::text(part)).fold(Self::default(), Self::and),
            Message::Assistant(blocks) => blocks.iter().map(of_block).fold(Self::default(), Self::and),
            Message::Result(result) => {
                Self::text(&result.text).and(Self::plain(&result.call)).and(Self::media(&result.media))
            }
            Message::Media(all) => Self::media(all),
        };
        messages.iter().map(of_message).fold(Self::default(), Self::and)
    }

    /// Any text. Digits, signs, capitals and other scripts can each take a token a byte; words take half at most.
    pub(super) fn text(text: &str) -> Self {
        let halves = text.bytes().map(|byte| match byte {
            b'a'..=b'z' | b' ' => 1,
            b'\n' | b'\t' | b'\r' => 2,
            // JSON spells it in six.
            ..0x20 => 6,
            _ => 2,
        });
        Self { most: (halves.sum::<u64>() + PIECE_OVERHEAD).div_ceil(2), ..Self::plain(text) }
    }

    /// Kalfa's own English.
    fn plain(text: &str) -> Self {
        let bytes = text.len() as u64;
        Self {
            likely: (bytes + PIECE_OVERHEAD / 4).div_ceil(BYTES_PER_TOKEN),
            most: (bytes + 2 * PIECE_OVERHEAD).div_ceil(2),
        }
    }

    /// Claude takes a token for 750 pixels, and others pay for whole tiles. A PDF's page comes as picture and text.
    fn media(all: &[Media]) -> Self {
        let of_one = |media: &Media| match (media.pixels.map(u64::from), u64::from(media.pages)) {
            (Some(pixels), _) => Self { likely: pixels / 750 + 50, most: pixels / 500 + 1000 },
            (None, pages) => Self { likely: pages * 2500, most: pages * 8000 },
        };
        all.iter().map(of_one).fold(Self::default(), Self::and)
    }

    fn json(value: Option<&serde_json::Value>) -> Self {
        value.map(|value| Self::text(&value.to_string())).unwrap_or_default()
    }

    fn and(self, other: Self) -> Self {
        Self { likely: self.likely.saturating_add(other.likely), most: self.most.saturating_add(other.most) }
    }
}

impl History {
    /// Only what is new since the provider's last count has to be guessed.
    pub fn size(&self, system: &str, tools: &[ToolSpec]) -> Size {
        let guessed = Size::of(system, tools, &self.messages);
        let Some((known, tokens)) = self.counted else { return guessed };
        // The last reply is counted twice at most, as it may grow when it is sent back.
        let reply = Size { likely: 0, ..Size::messages(&self.messages[known.saturating_sub(1)..known]) };
        let size = Size { likely: tokens, most: tokens }.and(reply).and(Size::messages(&self.messages[known..]));
        // A server that silently drops old messages counts only what it kept.
        Size { likely: size.likely.max(guessed.likely / 2), most: size.most.max(guessed.likely / 2) }
    }
}
