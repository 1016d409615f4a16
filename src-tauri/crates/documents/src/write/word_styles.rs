//! How a new Word document looks. Its headings and lists are real ones, so Word's outline and numbering work.

use docx_rs::{
    AbstractNumbering, Docx, Level, LevelJc, LevelText, LineSpacing, NumberFormat, PageMargin, RunFonts,
    SpecialIndentType, Start, Style, StyleType,
};

/// In twentieths of a point: an inch, and what that leaves of A4.
const MARGIN: i32 = 1440;
pub(super) const TEXT_WIDTH: usize = 11_906 - 2 * MARGIN as usize;
pub(super) const INDENT: i32 = 420;
pub(super) const DEEPEST_LIST: usize = 8;

pub(super) fn font(name: &str) -> RunFonts {
    RunFonts::new().ascii(name).hi_ansi(name).cs(name)
}

pub(super) fn blank() -> Docx {
    let style = |id: &str, name: &str, before, after| {
        let spacing = LineSpacing::new().before(before).after(after);
        Style::new(id, StyleType::Paragraph).name(name).based_on("Normal").line_spacing(spacing)
    };
    let headings = [36, 28, 24, 22, 22, 22].into_iter().zip(1..).map(|(size, level)| {
        style(&format!("Heading{level}"), &format!("heading {level}"), 280, 120)
            .bold()
            .size(size)
            .outline_lvl(level - 1)
    });
    let others = [
        style("BodyText", "Body Text", 80, 140),
        style("Compact", "Compact", 40, 40),
        style("Quote", "Quote", 80, 140).italic().indent(Some(INDENT), None, None, None),
        style("Code", "Code", 80, 140).fonts(font("Courier New")).size(20),
    ];
    let margins = PageMargin::new().top(MARGIN).bottom(MARGIN).left(MARGIN).right(MARGIN);
    let document = Docx::new().default_fonts(font("Calibri")).default_size(22).page_margin(margins);
    headings.chain(others).fold(document, Docx::add_style)
}

/// `first` is `None` for bullets.
pub(super) fn list_rules(id: usize, first: Option<u64>) -> AbstractNumbering {
    let level = |depth: usize| {
        let (format, marker) = first.map_or(("bullet", "•".to_owned()), |_| ("decimal", format!("%{}.", depth + 1)));
        let start = Start::new(first.unwrap_or(1) as usize);
        Level::new(depth, start, NumberFormat::new(format), LevelText::new(marker), LevelJc::new("left")).indent(
            Some(INDENT * (depth as i32 + 1)),
            Some(SpecialIndentType::Hanging(INDENT)),
            None,
            None,
        )
    };
    (0..=DEEPEST_LIST).map(level).fold(AbstractNumbering::new(id), AbstractNumbering::add_level)
}
