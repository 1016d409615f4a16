//! Adds and removes whole paragraphs and rows of tables, in the body.

use super::markup::{Markup, look};
use super::{Author, Word, shown};
use crate::patch::Patch;
use crate::phrase::{Paragraph, no_match};
use crate::xml::{Node, all, attribute, below, children, is_within, name, source, value};
use crate::{Result, refuse};

/// What a paragraph or a row may hold that its removal would leave without a counterpart.
const ANCHORS: [(&str, &str); 5] = [
    ("sectPr", "the end of a section"),
    ("footnoteReference", "a footnote"),
    ("endnoteReference", "an endnote"),
    ("commentReference", "a comment"),
    ("commentRangeStart", "a comment"),
];

#[derive(Clone, Copy)]
pub enum Side {
    Before,
    After,
}

impl Word {
    /// A paragraph for each line, beside the one that holds `anchor`. They look like that one, or the one with `like`.
    pub fn insert_paragraphs(
        &mut self,
        (side, anchor): (Side, &str),
        like: Option<&str>,
        text: &str,
        author: Option<&Author>,
    ) -> Result<()> {
        self.edit(&self.main.clone(), author, |root, patch, markup| {
            let (beside, model) = (only_paragraph(root, anchor)?, only_paragraph(root, like.unwrap_or(anchor))?);
            let lines = text.lines().chain(text.is_empty().then_some(""));
            let new: String = lines.map(|line| paragraph_like(Some(model), line, markup)).collect();
            match side {
                Side::Before => patch.before(beside, new),
                Side::After => patch.after(beside, new),
            }
            Ok(())
        })
    }

    pub fn remove_paragraph(&mut self, phrase: &str, author: Option<&Author>) -> Result<()> {
        self.edit(&self.main.clone(), author, |root, patch, markup| {
            let paragraph = only_paragraph(root, phrase)?;
            check_removal(paragraph, markup)?;
            check_holds_only_text(paragraph, markup)?;
            let next = paragraph.next_siblings().skip(1).find(|next| matches!(name(*next), "p" | "tbl" | "sdt"));
            let is_after_paragraph = paragraph.prev_sibling_element().is_some_and(|before| name(before) == "p");
            // A cell and the body end in a paragraph, and two tables need one between them.
            let is_needed = next.is_none_or(|next| name(next) == "tbl") && !is_after_paragraph;
            match (markup.is_tracked(), is_needed) {
                (true, _) => strike_out(paragraph, !is_needed, patch, markup),
                (false, true) => patch.splice(paragraph.range(), paragraph_like(Some(paragraph), "", markup)),
                (false, false) => patch.remove(paragraph),
            }
            Ok(())
        })
    }

    /// The text of each cell.
    pub fn tables(&self) -> Result<Vec<Vec<Vec<String>>>> {
        self.package.read(&self.main, |root| {
            let cells = |row| own(row, "tc").into_iter().map(cell_text).collect();
            shown(root, "tbl").map(|table| own(table, "tr").into_iter().map(cells).collect()).collect()
        })
    }

    /// Tables and rows count from 1. Without `at`, the rows go at the end.
    pub fn insert_rows(
        &mut self,
        table: usize,
        at: Option<usize>,
        new: &[Vec<String>],
        author: Option<&Author>,
    ) -> Result<()> {
        self.edit(&self.main.clone(), author, |root, patch, markup| {
            let rows = rows_of(root, table)?;
            let at = at.unwrap_or(rows.len() + 1);
            if !(1..=rows.len() + 1).contains(&at) || rows.is_empty() {
                refuse!("the table has {} rows, which count from 1", rows.len());
            }
            if rows.get(at - 1).is_some_and(|row| own(*row, "tc").into_iter().any(goes_on_from_above)) {
                refuse!("a merged cell spans that place. Add the row above or below it");
            }
            // The row above is the model, unless it is the heading.
            let model = rows[if at > 2 { at - 2 } else { 1.min(rows.len() - 1) }];
            let markup = new.iter().map(|texts| row_like(model, texts, markup)).collect::<Result<String>>()?;
            match rows.get(at - 1) {
                Some(next) => patch.before(*next, markup),
                None => patch.after(rows[rows.len() - 1], markup),
            }
            Ok(())
        })
    }

    pub fn delete_rows(&mut self, table: usize, at: usize, count: usize, author: Option<&Author>) -> Result<()> {
        self.edit(&self.main.clone(), author, |root, patch, markup| {
            let rows = rows_of(root, table)?;
            let Some(gone) = at.checked_sub(1).and_then(|first| rows.get(first..first.checked_add(count)?)) else {
                refuse!("the table has {} rows, which count from 1", rows.len());
            };
            if rows.get(at - 1 + count).is_some_and(|row| own(*row, "tc").into_iter().any(goes_on_from_above)) {
                refuse!("a merged cell goes on below those rows. Delete all the rows that it spans");
            } else if gone.len() == rows.len() {
                refuse!("a table must keep one row");
            }
            for row in gone {
                check_removal(*row, markup)?;
                if !markup.is_tracked() {
                    patch.remove(*row);
                    continue;
                }
                match (below(*row, &["trPr"]), markup.mark("del")) {
                    (Some(settings), mark) => patch.append(settings, &mark),
                    (None, mark) => match below(*row, &["tblPrEx"]) {
                        Some(first) => patch.after(first, format!("<w:trPr>{mark}</w:trPr>")),
                        None => patch.prepend(*row, &format!("<w:trPr>{mark}</w:trPr>")),
                    },
                }
                all(*row, "p").for_each(|paragraph| strike_out(paragraph, true, patch, markup));
            }
            Ok(())
        })
    }

    pub fn set_cell(
        &mut self,
        table: usize,
        (row, column): (usize, usize),
        text: &str,
        author: Option<&Author>,
    ) -> Result<()> {
        self.edit(&self.main.clone(), author, |root, patch, markup| {
            let cells = rows_of(root, table)?.get(row.wrapping_sub(1)).map(|row| own(*row, "tc")).unwrap_or_default();
            let Some(cell) = cells.get(column.wrapping_sub(1)).filter(|cell| !goes_on_from_above(**cell)) else {
                refuse!("the table has no cell of its own in row {row}, column {column}. Both count from 1");
            };
            check_removal(*cell, markup)?;
            check_holds_only_text(*cell, markup)?;
            let paragraphs: Vec<_> = children(*cell, "p").collect();
            let (Some(last), None) = (paragraphs.last(), below(*cell, &["tbl"]).or(below(*cell, &["sdt"]))) else {
                refuse!("that cell holds a table or a form field. Use replace for its text");
            };
            for paragraph in &paragraphs {
                match (markup.is_tracked(), paragraph == last) {
                    (true, is_last) => strike_out(*paragraph, !is_last, patch, markup),
                    (false, false) => patch.remove(*paragraph),
                    (false, true) => {
                        let content = paragraph.children().filter(|child| all(*child, "r").next().is_some());
                        content.for_each(|child| patch.remove(child));
                    }
                }
            }
            patch.append(*last, &markup.new_run(&text_look(paragraphs[0]), text));
            Ok(())
        })
    }
}

fn cell_text(cell: Node<'_, '_>) -> String {
    shown(cell, "p").map(|node| Paragraph::of(node).text()).collect::<Vec<_>>().join("\n")
}

/// A paragraph that is just the phrase is preferred to those that hold it.
fn only_paragraph<'a, 'b>(root: Node<'a, 'b>, phrase: &str) -> Result<Node<'a, 'b>> {
    let mut found: Vec<_> = shown(root, "p").filter(|node| !Paragraph::of(*node).matches(phrase).is_empty()).collect();
    let is_whole = |node: &Node<'_, '_>| Paragraph::of(*node).text().trim().chars().count() == phrase.chars().count();
    if found.iter().any(is_whole) {
        found.retain(is_whole);
    }
    match found[..] {
        [only] => Ok(only),
        [] => refuse!(
            "{}",
            no_match(phrase, &shown(root, "p").map(|node| Paragraph::of(node).text()).collect::<Vec<_>>())
        ),
        _ => refuse!("{phrase:?} is in {} paragraphs. Give more of the one that you mean", found.len()),
    }
}

/// The rows of a table or the cells of a row, whatever wraps them, but not those of a table inside.
fn own<'a, 'b>(parent: Node<'a, 'b>, tag: &'static str) -> Vec<Node<'a, 'b>> {
    all(parent, tag)
        .filter(|node| node.ancestors().find(|outer| name(*outer) == name(parent)) == Some(parent))
        .collect()
}

fn rows_of<'a, 'b>(root: Node<'a, 'b>, table: usize) -> Result<Vec<Node<'a, 'b>>> {
    match shown(root, "tbl").nth(table.wrapping_sub(1)) {
        Some(table) => Ok(own(table, "tr")),
        None => refuse!("there is no table {table}"),
    }
}

fn goes_on_from_above(cell: Node<'_, '_>) -> bool {
    below(cell, &["tcPr", "vMerge"]).is_some() && value(cell, &["tcPr", "vMerge"]) != Some("restart")
}

/// That of its longest run, since the first is often a bold lead-in.
fn text_look(paragraph: Node<'_, '_>) -> String {
    let length = |run: &Node<'_, '_>| children(*run, "t").filter_map(|text| text.text()).map(str::len).sum::<usize>();
    let longest =
        all(paragraph, "r").filter(|run| length(run) > 0 && !is_within(*run, &["hyperlink"])).max_by_key(length);
    longest.or(below(paragraph, &["pPr"])).map(|holder| look(holder, "rPr")).unwrap_or_default()
}

fn paragraph_like(model: Option<Node<'_, '_>>, text: &str, markup: &mut Markup<'_>) -> String {
    let (settings, letters) = model.map(|model| (look(model, "pPr"), text_look(model))).unwrap_or_default();
    let end = model.and_then(|model| below(model, &["pPr"])).map(|own| look(own, "rPr")).unwrap_or_default();
    let (mark, run) = (markup.mark("ins"), markup.new_run(&letters, text));
    format!("<w:p><w:pPr>{settings}<w:rPr>{mark}{end}</w:rPr></w:pPr>{run}</w:p>")
}

fn row_like(model: Node<'_, '_>, texts: &[String], markup: &mut Markup<'_>) -> Result<String> {
    let cells = own(model, "tc");
    if texts.len() > cells.len() {
        refuse!("a row has {} values, but the table has {} cells there", texts.len(), cells.len());
    }
    let settings = look(model, "trPr").replace("<w:tblHeader/>", "");
    let mut row = format!("<w:tr><w:trPr>{settings}{}</w:trPr>", markup.mark("ins"));
    for (cell, text) in cells.into_iter().zip(texts.iter().map(String::as_str).chain(std::iter::repeat(""))) {
        let paragraph = paragraph_like(all(cell, "p").next(), text, markup);
        row += &format!("<w:tc><w:tcPr>{}</w:tcPr>{paragraph}</w:tc>", look(cell, "tcPr"));
    }
    Ok(row + "</w:tr>")
}

fn check_removal(node: Node<'_, '_>, markup: &Markup<'_>) -> Result<()> {
    let marks = |kind| all(node, "fldChar").filter(|mark| source(*mark).contains(kind)).count();
    let held = ANCHORS.into_iter().find(|(tag, _)| all(node, tag).next().is_some()).map(|(_, what)| what);
    let held = held.or((marks("\"begin\"") != marks("\"end\"")).then_some("a part of a field"));
    match held.or(holds_used_bookmark(node).then_some("the target of a cross-reference")) {
        Some(what) if !markup.is_tracked() => refuse!("it holds {what}. Use {{track: true}}, or replace its words"),
        _ => Ok(()),
    }
}

/// Whoever names a paragraph by its words, or gives a cell new ones, doesn't mean to lose a picture.
fn check_holds_only_text(node: Node<'_, '_>, markup: &Markup<'_>) -> Result<()> {
    if !markup.is_tracked() && node.descendants().any(|own| matches!(name(own), "drawing" | "pict" | "object")) {
        refuse!("it holds a picture or a shape. Use {{track: true}}, or replace its words");
    }
    Ok(())
}

/// A table of contents doesn't count, since Word rebuilds it.
fn holds_used_bookmark(node: Node<'_, '_>) -> bool {
    let mut marks =
        all(node, "bookmarkStart").filter_map(|mark| attribute(mark, "name")).filter(|own| !own.starts_with("_Toc"));
    let points_at = |other: Node<'_, '_>, mark: &str| {
        let code = if name(other) == "instrText" {
            other.text()
        } else {
            attribute(other, "instr").or(attribute(other, "anchor"))
        };
        code.is_some_and(|code| code.split([' ', '"']).any(|word| word == mark))
            && !node.range().contains(&other.range().start)
    };
    marks.any(|mark| node.document().descendants().any(|other| points_at(other, mark)))
}

/// Marks its runs as deleted, and with `is_whole` its end too.
fn strike_out(paragraph: Node<'_, '_>, is_whole: bool, patch: &mut Patch, markup: &mut Markup<'_>) {
    let is_own = |run: &Node<'_, '_>| run.ancestors().find(|outer| name(*outer) == "p") == Some(paragraph);
    let end = is_whole.then(|| markup.mark("del"));
    match (end, below(paragraph, &["pPr"]), below(paragraph, &["pPr", "rPr"])) {
        (None, ..) => {}
        (Some(_), _, Some(letters)) if below(letters, &["del"]).is_some() => {}
        (Some(mark), _, Some(letters)) => match below(letters, &["ins"]) {
            Some(inserted) => patch.after(inserted, mark),
            None => patch.prepend(letters, &mark),
        },
        (Some(mark), Some(settings), None) => {
            match settings.children().find(|later| matches!(name(*later), "sectPr" | "pPrChange")) {
                Some(later) => patch.before(later, format!("<w:rPr>{mark}</w:rPr>")),
                None => patch.append(settings, &format!("<w:rPr>{mark}</w:rPr>")),
            }
        }
        (Some(mark), None, None) => patch.prepend(paragraph, &format!("<w:pPr><w:rPr>{mark}</w:rPr></w:pPr>")),
    }
    for run in all(paragraph, "r").filter(|run| is_own(run) && !is_within(*run, &["del", "moveFrom", "oMath"])) {
        patch.before(run, format!("<w:del {}>", markup.signature()));
        for piece in run.children() {
            let renamed = match name(piece) {
                "t" => source(piece).replacen("<w:t", "<w:delText", 1).replace("</w:t>", "</w:delText>"),
                "instrText" => source(piece).replace("w:instrText", "w:delInstrText"),
                _ => continue,
            };
            patch.splice(piece.range(), renamed);
        }
        patch.after(run, "</w:del>");
    }
}
