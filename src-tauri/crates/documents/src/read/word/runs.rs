//! All that can stand inside a paragraph.

use kalfa_office::xml::{Node, attribute, below, children, name, value};
use kalfa_protocol::Passage;

use super::Reader;
use crate::read::Read;
use crate::read::contents::{flattened, labelled};
use crate::read::drawings::{FIGURES, equation};
use crate::read::marks::{Marked, Marks, symbol};

const FIELDS: &str = "form field|form fields";

impl Reader<'_> {
    /// The paragraph's text, and the text boxes and figures that are anchored in it.
    pub(super) fn runs(&mut self, paragraph: Node<'_, '_>, marks: Marks) -> Read<(String, Vec<Passage>)> {
        let (mut text, mut ending, mut anchored) = (Marked::default(), String::new(), Vec::new());
        let mut pending: Vec<_> = paragraph.children().rev().map(|node| (node, marks)).collect();
        while let Some((node, mut marks)) = pending.pop() {
            let id = attribute(node, "id").unwrap_or_default();
            match name(node) {
                "pPr" | "rPr" | "sdtPr" | "Fallback" | "instrText" | "delInstrText" | "rt" => continue,
                "t" | "delText" => text.add(marks, node.text().unwrap_or_default()),
                "tab" | "ptab" => text.add(marks, "\t"),
                "br" | "cr" => text.add(marks, "\n"),
                "noBreakHyphen" => text.add(marks, "-"),
                "sym" => {
                    let code = attribute(node, "char").and_then(|code| u32::from_str_radix(code, 16).ok());
                    text.add(
                        marks,
                        &symbol(attribute(node, "font").unwrap_or_default(), code.unwrap_or(0)).to_string(),
                    );
                }
                note @ ("footnoteReference" | "endnoteReference") => {
                    text.add(
                        Marks { is_raised: false, ..marks },
                        &format!("[{} {id}]", note.trim_end_matches("Reference")),
                    );
                }
                "commentReference" => ending += &format!(" [comment {id}]"),
                "hyperlink" => {
                    let link = self.part.relation(node).filter(|link| link.is_outside);
                    ending.extend(link.map(|link| format!(" [link: {}]", link.target)));
                }
                "r" => marks = self.styles.marks(node, marks),
                change @ ("ins" | "moveTo" | "del" | "moveFrom") => {
                    *(if matches!(change, "ins" | "moveTo") {
                        &mut marks.is_inserted
                    } else {
                        &mut marks.is_deleted
                    }) = true;
                    self.contents.count("tracked change|tracked changes", 1);
                    self.authors.extend(attribute(node, "author").map(str::to_owned));
                }
                "sdt" => {
                    self.contents.count(FIELDS, 1);
                    if below(node, &["sdtPr", "showingPlcHdr"]).is_some() {
                        text.add(marks, "[not filled in] ");
                    }
                    if let Some(tick) = below(node, &["sdtPr", "checkbox"]) {
                        text.add(marks, tick_box(matches!(value(tick, &["checked"]), Some("1" | "true"))));
                        continue;
                    }
                }
                "ffData" => {
                    self.contents.count(FIELDS, 1);
                    text.add(marks, old_field(node).unwrap_or_default());
                    continue;
                }
                "oMath" => {
                    self.contents.count("equation|equations", 1);
                    text.add(marks, &equation(node));
                    continue;
                }
                "txbxContent" => {
                    self.contents.count("text box|text boxes", 1);
                    let label = if marks.is_deleted { "text box, proposed for deletion" } else { "text box" };
                    anchored.extend(labelled(label, &flattened(&self.blocks(node)?)));
                    continue;
                }
                "textpath" => {
                    anchored.extend(labelled("watermark or WordArt", attribute(node, "string").unwrap_or_default()))
                }
                figure if FIGURES.contains(&figure) => {
                    anchored.extend(self.part.figure(node, self.contents)?);
                    continue;
                }
                _ => {}
            }
            pending.extend(node.children().rev().filter(Node::is_element).map(|child| (child, marks)));
        }
        Ok(((text.finish(self.contents) + &ending).trim_start().to_owned(), anchored))
    }
}

fn tick_box(is_ticked: bool) -> &'static str {
    if is_ticked { "☒" } else { "☐" }
}

/// A tick box or a list keeps its state in its settings, not in the text.
fn old_field<'a>(settings: Node<'a, '_>) -> Option<&'a str> {
    if let Some(tick) = below(settings, &["checkBox"]) {
        let state = below(tick, &["checked"]).or(below(tick, &["default"]));
        return Some(tick_box(
            state.is_some_and(|state| !matches!(attribute(state, "val"), Some("0" | "false" | "off"))),
        ));
    }
    let list = below(settings, &["ddList"])?;
    let chosen = value(list, &["result"]).or(value(list, &["default"])).and_then(|index| index.parse().ok());
    attribute(children(list, "listEntry").nth(chosen.unwrap_or(0))?, "val")
}
