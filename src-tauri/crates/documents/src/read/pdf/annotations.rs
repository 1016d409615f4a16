//! What lies over a page and isn't drawn with it: form fields and comments.

use hayro_interpret::hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use kurbo::Rect;

use super::glyphs::{Glyph, to_page};
use crate::read::Contents;
use crate::read::contents::COMMENTS;

/// A field's parents can form a circle.
const DEEPEST_FIELD: usize = 16;
const PUSH_BUTTON: u32 = 1 << 16;
const FIELD_TEXT_SIZE: f64 = 10.0;

pub(super) fn describe_document(root: &Dict<'_>, contents: &mut Contents) {
    if root.get::<Dict<'_>>("AcroForm").is_some_and(|form| form.contains_key("XFA")) {
        contents.remark("It has an XFA form, whose own values are not read.");
    }
    let files = root.get::<Dict<'_>>("Names").and_then(|names| names.get::<Dict<'_>>("EmbeddedFiles"));
    let listed = files.as_ref().and_then(|files| files.get::<Array<'_>>("Names"));
    let names: Vec<_> = listed
        .iter()
        .flat_map(|list| list.iter::<Object<'_>>())
        .filter_map(|entry| file_name(&entry.into_dict()?))
        .collect();
    if !names.is_empty() || files.is_some_and(|files| files.contains_key("Kids")) {
        contents.remark(format!("It has attached files, which are not read: {}.", names.join(", ")));
    }
}

fn file_name(file: &Dict<'_>) -> Option<String> {
    text_at(file, "UF").or_else(|| text_at(file, "F"))
}

/// The fields as glyphs in their places, and a line for each comment.
pub(super) fn of_page(page: &Page<'_>, contents: &mut Contents) -> (Vec<Glyph>, Vec<String>) {
    let (mut fields, mut comments) = (Vec::new(), Vec::new());
    let all = page.raw().get::<Array<'_>>("Annots");
    for note in all.iter().flat_map(|all| all.iter::<Object<'_>>()).filter_map(Object::into_dict) {
        let kind = text_at(&note, "Subtype").unwrap_or_default();
        let words = text_at(&note, "Contents").filter(|words| !words.trim().is_empty());
        match &*kind {
            "Widget" => fields.extend(field(&note).map(|text| placed(page, &note, text))),
            "Link" | "Popup" => {}
            _ => {
                let author = text_at(&note, "T").map(|name| format!(", by {name}")).unwrap_or_default();
                let words = words.or_else(|| file_name(&note.get::<Dict<'_>>("FS")?));
                let is_telling = matches!(&*kind, "StrikeOut" | "Redact" | "Stamp" | "Highlight" | "Ink");
                let words = words.or(is_telling.then(|| "(as_pictures shows where)".to_owned()));
                comments.extend(words.map(|words| format!("[comment: {kind}{author}] {words}")));
            }
        }
    }
    contents.count("form field|form fields", fields.len());
    contents.count(COMMENTS, comments.len());
    if !fields.is_empty() {
        contents.remark("A form field reads {name: value}.");
    }
    (fields, comments)
}

fn placed(page: &Page<'_>, note: &Dict<'_>, text: String) -> Glyph {
    let [left, bottom, right, top] = note.get::<[f64; 4]>("Rect").unwrap_or_default();
    let place = to_page(page).transform_rect_bbox(Rect::new(left, bottom, right, top));
    let baseline = (place.center().y + FIELD_TEXT_SIZE / 3.0).min(place.y0 + 1.5 * FIELD_TEXT_SIZE);
    Glyph { text, angle: 0, start: place.x0, end: place.x1, baseline, size: FIELD_TEXT_SIZE }
}

fn field(widget: &Dict<'_>) -> Option<String> {
    let family: Vec<_> =
        std::iter::successors(Some(widget.clone()), |own| own.get::<Dict<'_>>("Parent")).take(DEEPEST_FIELD).collect();
    let inherited = |key| family.iter().find_map(|own| text_at(own, key));
    let name = family.iter().rev().filter_map(|own| text_at(own, "T")).collect::<Vec<_>>().join(".");
    let value = match inherited("FT").as_deref() {
        Some("Btn") if family.iter().find_map(|own| own.get::<u32>("Ff")).unwrap_or(0) & PUSH_BUTTON != 0 => {
            return None;
        }
        Some("Btn") => {
            match text_at(widget, "AS").or_else(|| inherited("V")).filter(|state| !matches!(&**state, "Off" | "")) {
                Some(state) => format!("☒ {state}"),
                None => {
                    let looks = widget.get::<Dict<'_>>("AP").and_then(|looks| looks.get::<Dict<'_>>("N"));
                    let states = looks
                        .iter()
                        .flat_map(Dict::keys)
                        .map(|state| String::from_utf8_lossy(state.as_ref()).into_owned());
                    format!(
                        "☐{}",
                        states
                            .filter(|state| state != "Off")
                            .take(1)
                            .map(|state| format!(" {state}"))
                            .collect::<String>()
                    )
                }
            }
        }
        Some("Sig") if family.iter().any(|own| own.contains_key("V")) => "digitally signed".to_owned(),
        Some("Ch") => {
            let choices = inherited("Opt").map(|all| format!(" (of: {})", &all[..all.floor_char_boundary(300)]));
            inherited("V").unwrap_or_default() + &choices.unwrap_or_default()
        }
        _ => inherited("V").unwrap_or_default(),
    };
    Some(format!("{{{name}: {}}}", value.replace(['\r', '\n'], " ")))
}

fn text_at(dictionary: &Dict<'_>, key: &str) -> Option<String> {
    text(dictionary.get::<Object<'_>>(key)?, 2)
}

/// `depth` is how far it looks into lists.
fn text(object: Object<'_>, depth: u8) -> Option<String> {
    let decoded = |bytes: &[u8]| lopdf::decode_text_string(&lopdf::Object::string_literal(bytes)).ok();
    match object {
        Object::String(string) => decoded(string.as_bytes()),
        Object::Stream(stream) => decoded(&Stream::decoded(&stream).ok()?),
        Object::Name(name) => Some(String::from_utf8_lossy(Name::as_ref(&name)).into_owned()),
        Object::Number(number) => Some(number.as_f64().to_string()),
        Object::Array(list) if depth > 0 => {
            let items: Vec<_> = list.iter::<Object<'_>>().filter_map(|item| text(item, depth - 1)).collect();
            Some(items.join(if depth == 1 { " = " } else { ", " }))
        }
        _ => None,
    }
}
