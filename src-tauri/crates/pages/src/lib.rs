//! Lays Office files out as PDF, and draws a PDF's pages, with no other program installed.
//!
//! The layout is close to Office's own, not the same. It works from bytes to bytes, in the calling process.

use std::collections::BTreeSet;

use hayro::hayro_interpret::InterpreterSettings;
use hayro::hayro_syntax::Pdf;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{RenderCache, RenderSettings};
use kalfa_office::book::Book;
use kalfa_office::xml::{Node, all, below, is_within, name};
use kalfa_office::{Fault, Package};
use office2pdf::config::{ConvertOptions, Format, XlsxUiScript};
use office2pdf::error::ConvertWarning;

/// Of each sheet. Laying out takes about 30 KB of memory a cell.
pub const MOST_CELLS: usize = 15_000;
const MOST_WARNINGS: usize = 8;
const KINDS: &str = "a docx, xlsx or pptx";

pub struct LaidOut {
    pub pdf: Vec<u8>,
    /// What looks otherwise than in Office.
    pub notes: Vec<String>,
    /// What the person would miss.
    pub gaps: Vec<String>,
    /// The words that a Word file's body and notes show.
    pub words: BTreeSet<String>,
}

/// `fonts` must have Carlito, which stands in for any unknown font. Of a workbook, it can take one sheet.
pub fn lay_out(
    file: &[u8],
    sheet: Option<&str>,
    fonts: &[&[u8]],
    include_hidden_slides: bool,
) -> Result<LaidOut, Fault> {
    if Package::is_encrypted(file) {
        return Err(Fault::Password);
    }
    let package =
        Package::open(file).map_err(|fault| if file.starts_with(b"PK") { fault } else { Fault::OtherKind(KINDS) })?;
    let main = package.main()?.ok_or(Fault::OtherKind(KINDS))?;
    let mut options = ConvertOptions {
        xlsx_ui_script: XlsxUiScript::Latin,
        include_hidden_slides,
        font_bytes: fonts.iter().map(|font| font.to_vec()).collect(),
        last_resort_font_family: Some("Carlito".to_owned()),
        ..ConvertOptions::default()
    };
    let mut gaps: Vec<_> = missing_letters(&package, fonts)?.into_iter().collect();
    let (mut words, mut left_out) = (BTreeSet::new(), Vec::new());
    let (format, file) = match &*package.root_name(&main)? {
        "document" => {
            (words, left_out) = (shown_words(&package, &main)?, not_drawn(&package, &main)?);
            (Format::Docx, kalfa_office::document_for_printing(file)?)
        }
        "presentation" => (Format::Pptx, kalfa_office::deck_for_printing(file)?),
        "workbook" => (Format::Xlsx, printable(file, sheet, &mut options, &mut gaps)?),
        _ => return Err(Fault::OtherKind(KINDS)),
    };
    let converted = std::panic::catch_unwind(|| {
        office2pdf::convert_bytes(&file, format, &options).map_err(|error| error.to_string())
    });
    let converted = converted.unwrap_or(Err("the layout gave up".to_owned()));
    let converted = converted.map_err(|why| {
        Fault::Refused(format!("it could not be laid out ({})", &why[..why.floor_char_boundary(200)]))
    })?;
    Ok(LaidOut { pdf: converted.pdf, notes: [left_out, notes(&converted.warnings)].concat(), gaps, words })
}

fn shown_words(package: &Package, main: &str) -> Result<BTreeSet<String>, Fault> {
    let mut words = BTreeSet::new();
    let is_shown = |text: &Node<'_, '_>| {
        let is_hidden = text.parent().is_some_and(|run| below(run, &["rPr", "vanish"]).is_some());
        !is_hidden && !is_within(*text, &["Fallback", "moveFrom", "oMath"])
    };
    for part in
        [vec![main.to_owned()], package.related(main, "footnotes")?, package.related(main, "endnotes")?].concat()
    {
        package.read(&part, |root| {
            let texts = all(root, "t").filter(is_shown).filter_map(|text| text.text());
            words.extend(texts.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric())).map(String::from));
        })?;
    }
    Ok(words)
}

/// What the layout passes over without a warning.
fn not_drawn(package: &Package, main: &str) -> Result<Vec<String>, Fault> {
    const KINDS: [(&[&str], &str); 3] = [
        (&["ins", "del", "moveTo"], "tracked changes look accepted"),
        (&["commentReference"], "comments are not drawn"),
        (&["checkBox"], "old tick boxes are not drawn"),
    ];
    package.read(main, |root| {
        let found = KINDS.iter().filter(|(tags, _)| root.descendants().any(|node| tags.contains(&name(node))));
        found.map(|(_, note)| (*note).to_owned()).collect()
    })
}

fn printable(
    file: &[u8],
    sheet: Option<&str>,
    options: &mut ConvertOptions,
    gaps: &mut Vec<String>,
) -> Result<Vec<u8>, Fault> {
    let book = Book::open(file)?;
    if let Some(name) = sheet {
        let position = book.position(name).ok_or_else(|| Fault::Refused(format!("it has no sheet {name}")))?;
        options.sheet_names = Some(vec![book.sheets()[position].name.clone()]);
    }
    let is_shown = |name: &String| match &options.sheet_names {
        Some(chosen) => chosen.contains(name),
        None => book.sheets().iter().any(|own| own.name == *name && !own.is_hidden),
    };
    let shown: Vec<_> = book.sheets().iter().map(|own| own.name.clone()).filter(is_shown).collect();
    let (copy, cut) = book.for_printing(MOST_CELLS)?;
    let cut = cut.into_iter().filter(|(name, _)| shown.contains(name));
    gaps.extend(cut.map(|(name, row)| {
        format!("the sheet {name} is over the limit of {MOST_CELLS} cells for pages, and ends after row {row}")
    }));
    Ok(copy)
}

fn notes(warnings: &[ConvertWarning]) -> Vec<String> {
    let note = |warning: &ConvertWarning| match warning {
        ConvertWarning::FallbackUsed { from, to, .. } => format!("{to} stands in for {from}"),
        ConvertWarning::UnsupportedElement { element, .. } => format!("{element} is not drawn"),
        ConvertWarning::PartialElement { element, .. } => format!("{element} is drawn only in part"),
        ConvertWarning::ParseSkipped { reason, .. } => format!("something was left out ({reason})"),
    };
    let mut warnings: Vec<_> = warnings.iter().collect();
    warnings.sort_by_key(|warning| matches!(warning, ConvertWarning::FallbackUsed { .. }));
    warnings.into_iter().take(MOST_WARNINGS).map(note).collect()
}

/// Only on Windows can the layout also reach the computer's own fonts.
fn missing_letters(package: &Package, fonts: &[&[u8]]) -> Result<Option<String>, Fault> {
    let mut letters = BTreeSet::new();
    let has_text = |part: &String| {
        ["/document", "/header", "/footer", "notes.xml", "slides/slide", "sharedStrings"]
            .iter()
            .any(|own| part.contains(own))
    };
    for part in package.parts().iter().filter(|part| part.ends_with(".xml") && has_text(part) && !cfg!(windows)) {
        package.read(part, |root| {
            letters.extend(
                all(root, "t").filter_map(|text| text.text()).flat_map(str::chars).filter(|own| own.is_alphanumeric()),
            )
        })?;
    }
    let faces: Vec<_> = fonts.iter().filter_map(|font| ttf_parser::Face::parse(font, 0).ok()).collect();
    let missing: String = letters
        .into_iter()
        .filter(|letter| faces.iter().all(|face| face.glyph_index(*letter).is_none()))
        .take(12)
        .collect();
    Ok((!missing.is_empty()).then(|| format!("Kalfa's fonts lack letters such as {missing}")))
}

/// Gives each page's width and RGBA. Pages count from 1.
pub fn draw(pdf: &Pdf, numbers: &[u32], longest_side: u32) -> Vec<(u32, Vec<u8>)> {
    let (cache, settings) = (RenderCache::new(), InterpreterSettings::default());
    let draw = |number: &u32| {
        let page = pdf.pages().get((*number as usize).checked_sub(1)?)?;
        let (width, height) = page.render_dimensions();
        let scale = longest_side as f32 / width.max(height);
        let [width, height] = [width, height].map(|side| Some(((side * scale) as u16).max(1)));
        let pixels = hayro::render(
            page,
            &cache,
            &settings,
            &RenderSettings { x_scale: scale, y_scale: scale, width, height, bg_color: WHITE },
        );
        Some((pixels.width().into(), pixels.data_as_u8_slice().to_vec()))
    };
    numbers.iter().map_while(draw).collect()
}
