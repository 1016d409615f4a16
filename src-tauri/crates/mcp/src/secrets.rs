//! Which of a server's settings are secret. Servers repeat theirs in errors, and some tools list their environment.

use std::path::Path;

use serde_json::Value;
use url::Url;

use crate::Launch;

/// Shorter values are settings such as "true", and hiding them would garble every result.
const SHORTEST_SECRET: usize = 8;
/// A name that holds one of these, in any case, is that of a secret.
const SECRET_NAMES: [&str; 11] =
    ["key", "token", "secret", "pass", "pwd", "credential", "auth", "cookie", "session", "header", "connection"];

impl Launch {
    pub(crate) fn redact(&self, text: &str) -> String {
        let headers = self.headers.iter().map(|(name, value)| (&**name, value.rsplit(' ').next().unwrap_or(value)));
        let variables = self.env.iter().map(|(name, value)| (&**name, &**value));
        let arguments = self.args.as_deref().unwrap_or_default();
        let flags = arguments.iter().enumerate().map(|(at, argument)| {
            let flag = at.checked_sub(1).map(|before| &*arguments[before]).filter(|before| before.starts_with("--"));
            let joined = argument.split_once('=').filter(|(name, _)| name.starts_with("--"));
            joined.unwrap_or((flag.unwrap_or_default(), argument))
        });
        let all = headers.chain(variables).chain(flags).chain([("", &*self.url)]);
        let secrets = all.filter(|(name, value)| is_secret(name, value)).map(|(_, value)| value);
        hide(text, secrets.chain(self.client_secret().map(String::as_str)))
    }
}

/// As they are, and as JSON spells them.
pub(crate) fn hide<'a>(text: &str, secrets: impl Iterator<Item = &'a str>) -> String {
    let spellings = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).flat_map(|secret| {
        let quoted = Value::from(secret).to_string();
        [secret.to_owned(), quoted[1..quoted.len() - 1].to_owned()]
    });
    spellings.fold(text.to_owned(), |text, secret| text.replace(&secret, "[hidden]"))
}

fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let is_named_so = SECRET_NAMES.iter().any(|part| name.contains(part)) || name.ends_with("_pat");
    let in_address = |url: Url| {
        url.password().is_some() || url.query().is_some() || url.path().split('/').chain([url.username()]).any(is_token)
    };
    let is_file = Path::new(value).is_absolute() && Path::new(value).exists();
    !is_file && (is_named_so || is_token(value) || Url::parse(value).is_ok_and(in_address))
}

/// A long word with digits, which is no path and no mail address.
fn is_token(value: &str) -> bool {
    value.len() >= 20 && !value.contains(['/', '\\', '@', ' ']) && value.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use crate::parse;

    #[test]
    fn secrets_are_hidden_in_any_result() {
        let text = r#"{"a": {"command": "x", "args": ["db://me:pw@host", "--api-key", "open-sesame"],
            "env": {"KEY": "se\"cret-123", "ON": "true", "X": "a1b2c3d4e5f6a1b2c3d4e5"}, "headers": {"Authorization": "Bearer token-456"}}}"#;
        let said = r#"se"cret-123 "se\"cret-123" token-456 true db://me:pw@host open-sesame a1b2c3d4e5f6a1b2c3d4e5"#;
        assert_eq!(
            parse(text).unwrap()[0].1.redact(said),
            r#"[hidden] "[hidden]" [hidden] true [hidden] [hidden] [hidden]"#
        );
    }

    #[test]
    fn settings_are_not() {
        let text = r#"{"a": {"url": "https://mail.example/mcp", "env": {"FILES_PATH": "/home/me/Reports 2027",
            "TZ": "Europe/Istanbul", "ACCOUNT": "office@shop.example", "SITE": "https://shop.example/wiki"}}}"#;
        let said = "/home/me/Reports 2027/a.xlsx Europe/Istanbul office@shop.example https://shop.example/wiki https://mail.example/mcp";
        assert_eq!(parse(text).unwrap()[0].1.redact(said), said);
    }
}
