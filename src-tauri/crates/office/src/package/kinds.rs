//! Office refuses a file whose extension doesn't fit its content type.

use super::Package;
use crate::{Result, refuse};

/// Each extension with the content type of its main part, after `application/vnd.`.
const KINDS: [(&str, &str); 12] = [
    ("docx", "openxmlformats-officedocument.wordprocessingml.document.main+xml"),
    ("dotx", "openxmlformats-officedocument.wordprocessingml.template.main+xml"),
    ("docm", "ms-word.document.macroEnabled.main+xml"),
    ("dotm", "ms-word.template.macroEnabledTemplate.main+xml"),
    ("xlsx", "openxmlformats-officedocument.spreadsheetml.sheet.main+xml"),
    ("xltx", "openxmlformats-officedocument.spreadsheetml.template.main+xml"),
    ("xlsm", "ms-excel.sheet.macroEnabled.main+xml"),
    ("xltm", "ms-excel.template.macroEnabled.main+xml"),
    ("pptx", "openxmlformats-officedocument.presentationml.presentation.main+xml"),
    ("potx", "openxmlformats-officedocument.presentationml.template.main+xml"),
    ("ppsx", "openxmlformats-officedocument.presentationml.slideshow.main+xml"),
    ("pptm", "ms-powerpoint.presentation.macroEnabled.main+xml"),
];

impl Package {
    pub(crate) fn save_as(&mut self, main: &str, extension: &str) -> Result<Vec<u8>> {
        let family = match &*self.root_name(main)? {
            "document" => 'd',
            "workbook" => 'x',
            _ => 'p',
        };
        let kinds = KINDS.into_iter().filter(|(own, _)| own.starts_with(family));
        let mut kinds = kinds.filter(|(own, _)| own.ends_with('m') || !self.has_macros());
        let Some((_, kind)) = kinds.clone().find(|(own, _)| own.eq_ignore_ascii_case(extension)) else {
            let cause = if self.has_macros() { ", since it has macros" } else { "" };
            let usual = kinds.next().map_or("", |(own, _)| own);
            refuse!("its name must end in .{usual}{cause}. For a PDF, save it and then call convert(from, to)");
        };
        let kind = format!("application/vnd.{kind}");
        if self.content_type(main)?.is_none_or(|own| own != kind) {
            self.declare(main, Some(&kind))?;
        }
        self.save()
    }
}
