//! The ways in which several names can mean one file.

use std::ffi::OsStr;

use unicode_normalization::UnicodeNormalization;

const WINDOWS_DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];

/// macOS stores accents apart from their letters, and puts narrow spaces in the names of screenshots. Word curls quotes.
pub(crate) fn appearance(name: &OsStr) -> String {
    let plain = |letter: char| match letter {
        '‘' | '’' | 'ʼ' => '\'',
        '“' | '”' => '"',
        _ if letter.is_whitespace() => ' ',
        _ => letter,
    };
    name.to_string_lossy().nfc().map(plain).collect()
}

/// For drives that ignore case.
pub(crate) fn folded(name: &OsStr) -> String {
    appearance(name).to_uppercase()
}

/// Whether Windows takes it for a device, for a hidden stream of another file, or for the name without its end.
pub(crate) fn misleads_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    WINDOWS_DEVICES.contains(&&*stem)
        || number.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
        || name.ends_with(['.', ' '])
        || name.contains(|letter: char| letter.is_ascii_control() || r#"<>:"|?*"#.contains(letter))
}

#[cfg(test)]
mod tests {
    use super::misleads_windows;

    #[test]
    fn devices_streams_and_trailing_dots_mislead_windows() {
        for name in ["nul", "Con.txt", "aux .tar.gz", "COM1", "lpt²", "a.txt:hidden", ".git.", ".git ", "a?", "C:"] {
            assert!(misleads_windows(name), "{name}");
        }
        for name in ["console.txt", "com", "com12", ".git", "nul-list", "Ağaç 1.docx"] {
            assert!(!misleads_windows(name), "{name}");
        }
    }
}
