//! Adds, renames and removes sheets.

use super::formula::{self, sheet_prefix};
use super::pointers::Holder;
use super::{Book, Sheet, names, sheet_xml};
use crate::package::DECLARATION;
use crate::xml::{all, attribute, below, escaped, number, prefix, prefixed, relation_ids};
use crate::{Result, damaged, refuse};

const CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml";
/// It prints on A4, one page wide.
const EMPTY_SHEET: &str = r#"<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="A1"/><sheetData/><pageMargins left="0.7" right="0.7" top="0.75" bottom="0.75" header="0.3" footer="0.3"/><pageSetup paperSize="9" fitToHeight="0"/>"#;

impl Book {
    /// Letter case doesn't matter, as in Excel.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.content.position(name)
    }

    fn check_name(&self, name: &str, own: Option<usize>) -> Result<()> {
        let has_bad_letter = name.contains(|letter: char| letter.is_control() || r":\/?*[]".contains(letter));
        if !(1..=31).contains(&name.encode_utf16().count())
            || has_bad_letter
            || name.starts_with('\'')
            || name.ends_with('\'')
        {
            refuse!(
                r"{name:?} can't be a sheet's name. It has 1 to 31 letters, none of : \ / ? * [ ], and no ' at its ends"
            );
        } else if name.eq_ignore_ascii_case("History") {
            refuse!("Excel keeps the name History for itself. Give the sheet another");
        } else if self.position(name).is_some_and(|other| Some(other) != own) {
            refuse!("there already is a sheet {name}");
        }
        Ok(())
    }

    /// After the others. Gives its position.
    pub fn add_sheet(&mut self, name: &str) -> Result<usize> {
        self.check_name(name, None)?;
        let space = self.package.read(&self.main, |root| root.tag_name().namespace().map(escaped))?.unwrap_or_default();
        let markup = format!(r#"{DECLARATION}<worksheet xmlns="{space}">{EMPTY_SHEET}</worksheet>"#);
        let part = self.package.add("xl/worksheets/sheet1.xml", CONTENT_TYPE, markup.clone())?;
        let link = self.package.relate(&self.main, "worksheet", &part)?;
        let id = self.content.sheets.iter().chain(&self.calculated.sheets).map(|sheet| sheet.id).max().unwrap_or(0) + 1;
        self.package.edit(&self.main, |root, patch| {
            let list = below(root, &["sheets"]).ok_or_else(|| damaged("it lists no sheets"))?;
            let entry = format!(r#"<sheet name="{}" sheetId="{id}" {link}/>"#, escaped(name));
            patch.append(list, &prefixed(prefix(list), &entry));
            Ok(())
        })?;
        let mut sheet = Sheet { id, name: name.to_owned(), part, is_grid: true, is_new: true, ..Sheet::default() };
        sheet_xml::read(&mut sheet, markup, &[], false, &mut 0)?;
        self.content.sheets.push(sheet);
        Ok(self.content.sheets.len() - 1)
    }

    pub fn rename_sheet(&mut self, sheet: usize, new: &str) -> Result<()> {
        self.check_name(new, Some(sheet))?;
        let old = self.content.sheets[sheet].name.clone();
        let is_old = |name: &str| name.to_lowercase() == old.to_lowercase();
        self.rewrite_formulas(&mut |_, _, text| {
            Ok(formula::rewritten(text, |token| {
                let (first, last) = token.sheets().filter(|(first, last)| is_old(first) || is_old(last))?;
                let [first, last] = [&first, &last].map(|name| if is_old(name) { new } else { name });
                let names = if first == last { first.to_owned() } else { format!("{first}:{last}") };
                Some(sheet_prefix(&names) + &token.text[token.prefix.len()..])
            }))
        })?;
        for cache in self.package.related(&self.main, "pivotCacheDefinition")? {
            self.package.patch(&cache, |root, patch| {
                let sources = root.descendants().filter(|node| attribute(*node, "sheet").is_some_and(is_old));
                sources.for_each(|source| patch.set(source, "sheet", new));
            })?;
        }
        self.package.patch(&self.main, |root, patch| {
            all(root, "sheet").nth(sheet).into_iter().for_each(|own| patch.set(own, "name", new))
        })?;
        self.content.sheets[sheet].name = new.to_owned();
        self.needs_calculation = true;
        Ok(())
    }

    /// It refuses while anything else reads the sheet.
    pub fn remove_sheet(&mut self, sheet: usize) -> Result<()> {
        let content = self.content.clone();
        let gone = &content.sheets[sheet];
        let reads_it = |text: &str| {
            formula::tokens(text).iter().any(|token| {
                let span =
                    token.sheets().and_then(|(first, last)| content.position(&first).zip(content.position(&last)));
                let names_table = |table: &super::Table| token.text.split('[').next() == Some(&table.name);
                span.is_some_and(|(first, last)| (first..=last).contains(&sheet)) || gone.tables.iter().any(names_table)
            })
        };
        let own_charts = self.charts_on(&gone.part)?;
        let mut readers = Vec::new();
        for chart in self.charts()?.iter().filter(|chart| !own_charts.contains(chart)) {
            readers.extend(
                self.package
                    .read(chart, super::charts::ranges)?
                    .iter()
                    .any(|range| reads_it(range))
                    .then(|| "a chart".to_owned()),
            );
        }
        readers.extend(
            content
                .names
                .iter()
                .filter(|name| name.scope != Some(sheet) && reads_it(&name.formula))
                .map(|name| format!("the name {}", name.name)),
        );
        self.rewrite_formulas(&mut |own, holder, text| {
            match (own.filter(|own| *own != sheet && reads_it(text)), holder) {
                (Some(own), Holder::Cell(at)) => readers.push(content.place(own, at)),
                (Some(own), _) => readers.push(format!("a rule or link on {}", content.sheets[own].name)),
                (None, _) => {}
            }
            Ok(text.to_owned())
        })?;
        for cache in self.package.related(&self.main, "pivotCacheDefinition")? {
            let is_source = |own: &str| own == gone.name || gone.tables.iter().any(|table| table.name == own);
            let reads = |root: crate::xml::Node<'_, '_>| {
                all(root, "worksheetSource").flat_map(|own| own.attributes()).any(|own| is_source(own.value()))
            };
            readers.extend(self.package.read(&cache, reads)?.then(|| "a pivot table".to_owned()));
        }
        if let Some(reader) = readers.first() {
            refuse!("{reader} reads the sheet {}, so it can't be removed", gone.name);
        } else if !gone.pivots.is_empty() || gone.frame.contains("slicerList") || self.package.has_macros() {
            refuse!(
                "a pivot table, a slicer or a macro may need the sheet {}. The person can remove it in Excel",
                gone.name
            );
        }
        self.drop_sheet(sheet)
    }

    pub(super) fn drop_sheet(&mut self, sheet: usize) -> Result<()> {
        self.content.sheets.remove(sheet);
        let first_shown = self.content.sheets.iter().position(|own| !own.is_hidden).unwrap_or(0);
        let link = self.package.edit(&self.main, |root, patch| {
            let entry = all(root, "sheet").nth(sheet).ok_or_else(|| damaged("it lacks a sheet"))?;
            patch.remove(entry);
            let scope = |name| number(name, "localSheetId").map(|position| position as usize);
            for name in all(root, "definedName") {
                match scope(name) {
                    Some(own) if own == sheet => patch.remove(name),
                    Some(own) if own > sheet => patch.set(name, "localSheetId", own - 1),
                    _ => {}
                }
            }
            all(root, "definedNames")
                .filter(|list| all(*list, "definedName").all(|name| scope(name) == Some(sheet)))
                .for_each(|list| patch.remove(list));
            for view in all(root, "workbookView") {
                let active = number(view, "activeTab").unwrap_or(0) as usize;
                patch.set(
                    view,
                    "activeTab",
                    if active == sheet { first_shown } else { active - usize::from(active > sheet) },
                );
                patch.set(view, "firstSheet", 0);
            }
            Ok(relation_ids(entry).next().unwrap_or_default().to_owned())
        })?;
        self.package.unrelate(&self.main, &link)?;
        self.changed_charts.retain(|chart| self.package.has(chart));
        self.content.names = self.package.read(&self.main, names)?;
        self.needs_calculation = true;
        Ok(())
    }
}
