//! Makes a form's values visible. The renderer draws only a field that has exactly one look stored.

use lopdf::{Dictionary, Document, Object, Stream, decode_text_string, dictionary};

const TEXT_SIZE: f32 = 10.0;
/// Where Windows-1254 differs from the standard encoding.
const TURKISH: [(i64, &str); 6] =
    [(208, "Gbreve"), (221, "Idotaccent"), (222, "Scedilla"), (240, "gbreve"), (253, "dotlessi"), (254, "scedilla")];

/// Nothing if it can't be done, or there is no need.
pub(super) fn with_looks(file: &[u8]) -> Option<Vec<u8>> {
    let (mut document, mut has_changed) = (Document::load_mem(file).ok()?, false);
    for id in document.objects.keys().copied().collect::<Vec<_>>() {
        let is_widget =
            |own: &&Dictionary| own.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Widget");
        let Some(widget) = document.get_dictionary(id).ok().filter(is_widget) else { continue };
        let look = match widget.get_deref(b"AP", &document).and_then(Object::as_dict) {
            Ok(looks) => chosen_look(&document, widget, looks),
            Err(_) => typed_look(&document, widget).map(|look| document.add_object(look).into()),
        };
        if let Some(look) = look {
            document.get_dictionary_mut(id).ok()?.set("AP", dictionary! { "N" => look });
            has_changed = true;
        }
    }
    let mut bytes = Vec::new();
    has_changed.then(|| document.save_to(&mut bytes).ok())??;
    Some(bytes)
}

/// A tick box has a look for each of its states.
fn chosen_look(document: &Document, widget: &Dictionary, looks: &Dictionary) -> Option<Object> {
    let states = looks.get_deref(b"N", document).and_then(Object::as_dict).ok()?;
    states.get(widget.get(b"AS").and_then(Object::as_name).ok()?).ok().cloned()
}

fn typed_look(document: &Document, widget: &Dictionary) -> Option<Stream> {
    let parent = widget.get_deref(b"Parent", document).and_then(Object::as_dict).ok();
    let value = [widget]
        .into_iter()
        .chain(parent)
        .find_map(|own| decode_text_string(own.get_deref(b"V", document).ok()?).ok())?;
    let corners: Vec<_> = widget
        .get_deref(b"Rect", document)
        .ok()?
        .as_array()
        .ok()?
        .iter()
        .filter_map(|own| own.as_float().ok())
        .collect();
    let [left, bottom, right, top] = corners[..] else { return None };
    let (width, height) = ((right - left).abs(), (top - bottom).abs());
    let line = |text: &str| {
        format!(
            "<{}> Tj T* ",
            encoding_rs::WINDOWS_1254.encode(text).0.iter().map(|byte| format!("{byte:02x}")).collect::<String>()
        )
    };
    let (lines, start) =
        (value.split(['\r', '\n']).map(line).collect::<String>(), (height / 2.0 - 3.0).max(height - 1.5 * TEXT_SIZE));
    let differences: Vec<Object> = TURKISH.into_iter().flat_map(|(code, name)| [code.into(), name.into()]).collect();
    let encoding = dictionary! { "BaseEncoding" => "WinAnsiEncoding", "Differences" => differences };
    let font =
        dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica", "Encoding" => encoding };
    let settings = dictionary! {
        "Subtype" => "Form",
        "BBox" => [0.0, 0.0, width, height].map(Object::from).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
    };
    Some(Stream::new(settings, format!("BT /F {TEXT_SIZE} Tf {TEXT_SIZE} TL 2 {start} Td {lines}ET").into()))
}
