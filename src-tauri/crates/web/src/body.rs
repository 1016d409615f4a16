//! What came from an address, and what its server said of it.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::bytes::Regex;

use crate::Address;

/// Browsers look for `<meta charset>` in the first kilobyte, and then go on looking.
const HEAD: usize = 16 << 10;

pub struct Body {
    /// After all redirects.
    pub address: Address,
    pub bytes: Vec<u8>,
    /// In lower case.
    pub(crate) content_type: String,
}

impl Body {
    pub fn is_html(&self) -> bool {
        static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\xEF\xBB\xBF)?\s*<(!doctype html|html)"));
        self.content_type.contains("html") || START.is_match(self.head())
    }

    /// In the encoding that its byte order mark, its header or its `<meta>` names, if any does.
    pub fn declared_text(&self) -> Option<String> {
        static IN_HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"charset\s*=\s*["']?([\w:.-]+)"#));
        static IN_META: LazyLock<Regex> = LazyLock::new(|| pattern(r#"<meta[^>]+charset\s*=\s*["']?([\w:.-]+)"#));
        let named = |pattern: &Regex, text: &[u8]| Encoding::for_label_no_replacement(&pattern.captures(text)?[1]);
        // A page whose `<meta>` can be read so is not in UTF-16, whatever it says.
        let in_meta = || named(&IN_META, self.head()).filter(|_| self.is_html()).map(Encoding::output_encoding);
        let marked = Encoding::for_bom(&self.bytes).map(|(encoding, _)| encoding);
        let encoding = marked.or_else(|| named(&IN_HEADER, self.content_type.as_bytes())).or_else(in_meta)?;
        Some(encoding.decode(&self.bytes).0.into_owned())
    }

    fn head(&self) -> &[u8] {
        &self.bytes[..self.bytes.len().min(HEAD)]
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i-u){text}")).expect("the pattern is fixed")
}
