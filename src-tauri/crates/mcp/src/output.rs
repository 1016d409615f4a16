//! What a tool gave, as the model is to get it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Output {
    pub text: String,
    pub pictures: Vec<Vec<u8>>,
    pub is_error: bool,
}

impl Output {
    pub(crate) fn of(result: CallToolResult) -> Self {
        let (mut texts, mut pictures) = (Vec::new(), Vec::new());
        for block in result.content {
            match block {
                ContentBlock::Text(block) => texts.push(block.text),
                ContentBlock::Image(block) => pictures.push(BASE64_STANDARD.decode(block.data).unwrap_or_default()),
                ContentBlock::ResourceLink(link) => texts.push(format!("{}: {}", link.name, link.uri)),
                ContentBlock::Resource(block) => texts.push(match block.resource {
                    ResourceContents::TextResourceContents { text, .. } => text,
                    _ => "[A binary file was left out.]".to_owned(),
                }),
                _ => texts.push("[Sound or other content was left out.]".to_owned()),
            }
        }
        let data = result.structured_content.filter(|data| !texts.iter().any(|text| repeats(text, data)));
        texts.extend(data.map(|data| data.to_string()));
        Self { text: texts.join("\n"), pictures, is_error: result.is_error == Some(true) }
    }
}

/// Most servers send their data as text too, and some wrap a plain text as data.
fn repeats(text: &str, data: &Value) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|parsed| parsed == *data) || *data == json!({"result": text})
}
