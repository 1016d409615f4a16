use std::io::Cursor;
use std::mem::take;

use docx_rs::{
    AlignmentType, BreakType, Docx, Hyperlink, HyperlinkType, IndentLevel, Numbering, NumberingId, Paragraph, Run,
    Table, TableCell, TableCellMargins, TableRow, WidthType,
};
use pulldown_cmark::{Alignment, Event, Options, Parser, Tag};

use super::word_styles::{DEEPEST_LIST, INDENT, TEXT_WIDTH, blank, font, list_rules};

/// Lists, quotes and emphasis inside each other. A list in a list takes two levels.
const DEEPEST_NESTING: usize = 100;

#[derive(Default)]
struct Draft<'a> {
    document: Option<Docx>,
    /// The elements that the text is inside of, outermost first.
    open: Vec<Tag<'a>>,
    paragraph: Paragraph,
    /// The ids of the open lists, and how many lists there have been.
    lists: Vec<usize>,
    list_count: usize,
    /// The next paragraph is the first of its item.
    needs_marker: bool,
    cells: Vec<TableCell>,
    rows: Vec<TableRow>,
}

/// HTML in the Markdown stays text. A picture becomes its description.
pub fn word_document(markdown: &str) -> Result<Vec<u8>, String> {
    let mut draft = Draft { document: Some(blank()), ..Draft::default() };
    for event in Parser::new_ext(
        markdown.trim_start_matches('\u{feff}'),
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
    ) {
        match event {
            Event::Start(_) if draft.open.len() >= DEEPEST_NESTING => {
                return Err(format!("lists or quotes are nested beyond the limit of {} levels", DEEPEST_NESTING / 2));
            }
            Event::Start(tag) => draft.start(tag),
            Event::End(_) => draft.end(),
            Event::Code(text) => draft.write(&text, Run::new().fonts(font("Courier New"))),
            // People end a line where they want it to end, as in an address.
            Event::SoftBreak | Event::HardBreak => draft.write("\n", Run::new()),
            Event::InlineHtml(tag) if tag.starts_with("<br") => draft.write("\n", Run::new()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => draft.write(&text, Run::new()),
            Event::TaskListMarker(is_done) => draft.write(if is_done { "☑ " } else { "☐ " }, Run::new()),
            _ => {}
        }
    }
    let mut file = Cursor::new(Vec::new());
    draft.document.unwrap_or_default().build().pack(&mut file).map_err(|error| error.to_string())?;
    kalfa_office::mend(file.get_ref()).map_err(|fault| fault.to_string())
}

impl<'a> Draft<'a> {
    fn change(&mut self, change: impl FnOnce(Docx) -> Docx) {
        self.document = self.document.take().map(change);
    }

    fn start(&mut self, tag: Tag<'a>) {
        if is_block(&tag) {
            self.end_paragraph();
        }
        match tag {
            Tag::List(first) => {
                // The library keeps the id 1 for itself.
                self.list_count += 1;
                let id = self.list_count + 1;
                self.change(|document| {
                    document.add_abstract_numbering(list_rules(id, first)).add_numbering(Numbering::new(id, id))
                });
                self.lists.push(id);
            }
            Tag::Item => self.needs_marker = true,
            _ => {}
        }
        self.open.push(tag);
    }

    fn end(&mut self) {
        match self.open.last() {
            Some(Tag::TableCell) => self.end_cell(),
            Some(Tag::TableHead | Tag::TableRow) => self.rows.push(TableRow::new(take(&mut self.cells))),
            Some(Tag::Table(columns)) => {
                let table = Table::new(take(&mut self.rows))
                    .set_grid(vec![TEXT_WIDTH / columns.len().max(1); columns.len()])
                    .width(TEXT_WIDTH, WidthType::Dxa)
                    .margins(TableCellMargins::new().margin(20, 100, 20, 100));
                self.change(|document| document.add_table(table));
            }
            Some(Tag::List(_)) => drop(self.lists.pop()),
            Some(tag) if is_block(tag) => self.end_paragraph(),
            _ => {}
        }
        self.open.pop();
    }

    fn write(&mut self, text: &str, mut run: Run) {
        let mut link = None;
        for tag in &self.open {
            run = match tag {
                Tag::Strong | Tag::TableHead => run.bold(),
                Tag::Emphasis => run.italic(),
                Tag::Strikethrough => run.strike(),
                Tag::Link { dest_url, .. } if is_web_or_mail(dest_url) => {
                    link = Some(Hyperlink::new(&**dest_url, HyperlinkType::External));
                    run.underline("single").color("0B5CAD")
                }
                _ => run,
            };
        }
        for (number, line) in text.split('\n').enumerate() {
            run = if number > 0 { run.add_break(BreakType::TextWrapping) } else { run };
            run = run.add_text(line.chars().filter(is_writable).collect::<String>());
        }
        self.paragraph = match link {
            Some(link) => take(&mut self.paragraph).add_hyperlink(link.add_run(run)),
            None => take(&mut self.paragraph).add_run(run),
        };
    }

    fn end_cell(&mut self) {
        let alignment = self.open.iter().find_map(|tag| match tag {
            Tag::Table(columns) => columns.get(self.cells.len()),
            _ => None,
        });
        let alignment = match alignment {
            Some(Alignment::Right) => AlignmentType::Right,
            Some(Alignment::Center) => AlignmentType::Center,
            _ => AlignmentType::Left,
        };
        self.cells.push(TableCell::new().add_paragraph(take(&mut self.paragraph).style("Compact").align(alignment)));
    }

    fn end_paragraph(&mut self) {
        if self.paragraph.children.is_empty() {
            return;
        }
        let style = self.open.iter().rev().find_map(|tag| match tag {
            Tag::Heading { level, .. } => Some(format!("Heading{}", *level as u8)),
            Tag::CodeBlock(_) => Some("Code".into()),
            Tag::BlockQuote(_) => Some("Quote".into()),
            Tag::Item => Some("Compact".into()),
            _ => None,
        });
        let mut paragraph = take(&mut self.paragraph).style(style.as_deref().unwrap_or("BodyText"));
        if let Some(list) = self.lists.last() {
            let depth = (self.lists.len() - 1).min(DEEPEST_LIST);
            paragraph = match take(&mut self.needs_marker) {
                true => paragraph.numbering(NumberingId::new(*list), IndentLevel::new(depth)),
                false => paragraph.indent(Some(INDENT * (depth as i32 + 1)), None, None, None),
            };
        }
        self.change(|document| document.add_paragraph(paragraph));
    }
}

fn is_block(tag: &Tag<'_>) -> bool {
    !matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. })
}

fn is_web_or_mail(url: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| url.starts_with(scheme))
}

/// XML can't hold the others at all.
fn is_writable(letter: &char) -> bool {
    !matches!(letter, '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}
