//! A workbook: its cells, and the changes to them that keep all else in step.

mod address;
mod calculate;
mod cells;
mod charts;
mod formula;
mod layout;
mod look;
mod paint;
mod pointers;
mod rows;
mod sheet;
mod sheet_xml;
mod sheets;
mod shown;
mod styles;
mod tables;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use address::{Area, At, LAST_COLUMN, LAST_ROW, column_name};
pub use cells::Entry;
pub use charts::{Chart, ChartKind};
pub use formula::taken_apart;
pub use look::Look;
pub use paint::Paint;
pub use sheet::{Cell, Formula, Row, Sheet, Value};
pub use shown::{date_text, number_text};
pub use tables::Table;

use self::styles::Styles;
use crate::xml::{Node, all, attribute, below, children, is_set, number, relation_ids};
use crate::{MOST_CELLS, Package, Result, damaged, refuse};

const WORKBOOK_ORDER: &str = "sheets functionGroups externalReferences definedNames calcPr oleSize customWorkbookViews \
    pivotCaches smartTagPr smartTagTypes webPublishing fileRecoveryPr webPublishObjects extLst";

pub struct Book {
    package: Package,
    main: String,
    styles: Styles,
    content: Content,
    /// As it was at the last calculation. The engine must get these results right before it is trusted with new ones.
    calculated: Content,
    needs_calculation: bool,
    /// The parts of the charts that were added or moved, whose stored numbers are renewed on saving.
    changed_charts: Vec<String>,
    /// The local time as a day's number, for `TODAY` and `NOW`. Without it, their results are left to Excel.
    pub now: Option<f64>,
    /// Cells by what befell them.
    findings: BTreeMap<String, Vec<String>>,
}

/// All that a calculation reads. A clone shares its rows.
#[derive(Clone, Default)]
struct Content {
    sheets: Vec<Sheet>,
    names: Vec<Name>,
    is_1904: bool,
    /// Excel then calculates with numbers as their formats round them.
    rounds_as_shown: bool,
}

#[derive(Clone)]
pub struct Name {
    pub name: String,
    /// The position of the only sheet that knows it.
    scope: Option<usize>,
    pub formula: String,
}

impl Book {
    pub fn open(file: &[u8]) -> Result<Self> {
        let (package, main) = Package::open_as(file, "workbook", "an xlsx or xlsm")?;
        Self::of(package, main)
    }

    /// Only about the first `bytes` of each sheet, for a first look. Nothing if no sheet is longer, or that fails.
    pub fn open_start(file: &[u8], bytes: u64) -> Option<Self> {
        let (mut package, main) = Package::open_as(file, "workbook", "a workbook").ok()?;
        let sheets = package.related(&main, "worksheet").ok()?;
        // Texts are listed in the order of their first use.
        let lists = sheets.into_iter().map(|part| (part, bytes, "</row>", "</sheetData></worksheet>"));
        let texts =
            package.related(&main, "sharedStrings").ok()?.into_iter().map(|part| (part, 4 * bytes, "</si>", "</sst>"));
        for (part, most, item_end, end) in lists.chain(texts) {
            let mut start = package.start_of(&part, most).ok()?;
            if start.len() as u64 == most {
                start.truncate(memchr::memmem::rfind(&start, item_end.as_bytes())? + item_end.len());
                package.set(&part, [&start, end.as_bytes()].concat());
            }
        }
        package.is_changed().then(|| Self::of(package, main).ok())?
    }

    fn of(package: Package, main: String) -> Result<Self> {
        let strings: Vec<Rc<str>> = match package.related(&main, "sharedStrings")?.first() {
            Some(part) => sheet_xml::shared_strings(&package.text(part)?)?,
            None => Vec::new(),
        };
        let relations = package.relations(&main)?;
        let listed = |entry: Node<'_, '_>| {
            let relation = relation_ids(entry).find_map(|id| relations.iter().find(|relation| relation.id == id));
            Sheet {
                id: number(entry, "sheetId").unwrap_or(0),
                name: attribute(entry, "name").unwrap_or_default().to_owned(),
                is_hidden: attribute(entry, "state").is_some_and(|state| state != "visible"),
                is_grid: relation.is_some_and(|relation| relation.kind == "worksheet"),
                part: relation.map(|relation| relation.target.clone()).unwrap_or_default(),
                ..Sheet::default()
            }
        };
        let (mut content, awaits_calculation) = package.read(&main, |root| {
            let settings = below(root, &["calcPr"]);
            let content = Content {
                sheets: all(root, "sheet").map(listed).collect(),
                names: names(root),
                is_1904: children(root, "workbookPr").any(|own| is_set(own, "date1904")),
                rounds_as_shown: settings
                    .is_some_and(|own| matches!(attribute(own, "fullPrecision"), Some("0" | "false"))),
            };
            (content, settings.is_some_and(|own| is_set(own, "fullCalcOnLoad")))
        })?;
        let mut room = MOST_CELLS;
        for sheet in content.sheets.iter_mut().filter(|sheet| sheet.is_grid) {
            sheet_xml::read(sheet, package.text(&sheet.part)?, &strings, content.is_1904, &mut room)?;
            tables::read(sheet, &package)?;
        }
        if awaits_calculation {
            content.forget_stand_in_results();
        }
        Ok(Self {
            styles: Styles::read(&package, &main)?,
            calculated: content.clone(),
            content,
            package,
            main,
            needs_calculation: false,
            changed_charts: Vec::new(),
            now: None,
            findings: BTreeMap::new(),
        })
    }

    /// It has no sheet yet.
    pub fn create() -> Result<Self> {
        let mut book = Self::open(&rust_xlsxwriter::Workbook::new().save_to_buffer().map_err(damaged)?)?;
        book.drop_sheet(0)?;
        // It lists the sheets, and would not follow them.
        for list in book.package.relations("")?.iter().filter(|relation| relation.kind == "extended-properties") {
            book.package.unrelate("", &list.id)?;
        }
        Ok(book)
    }

    pub fn package(&self) -> &Package {
        &self.package
    }

    pub fn sheets(&self) -> &[Sheet] {
        &self.content.sheets
    }

    pub fn names(&self) -> &[Name] {
        &self.content.names
    }

    /// The number of the day 1970-01-01.
    pub fn unix_epoch(&self) -> f64 {
        address::unix_epoch(self.content.is_1904)
    }

    fn grid(&mut self, sheet: usize) -> Result<&mut Sheet> {
        match self.content.sheets.get_mut(sheet) {
            Some(sheet) if sheet.is_grid => Ok(sheet),
            Some(sheet) => refuse!("the sheet {} has no cells", sheet.name),
            None => refuse!("that sheet is gone"),
        }
    }

    fn find(&mut self, what: &str, place: String) {
        self.findings.entry(what.to_owned()).or_default().push(place);
    }

    /// What the person should hear of the changes so far.
    pub fn take_notes(&mut self) -> Vec<String> {
        const MOST_NAMED: usize = 12;
        let note = |(what, mut places): (String, Vec<String>)| {
            let mut seen = std::collections::HashSet::new();
            places.retain(|place| seen.insert(place.clone()));
            let more = places.drain(MOST_NAMED.min(places.len())..).count();
            format!(
                "{what}: {}{}",
                places.join(", "),
                if more > 0 { format!(" and {more} more") } else { String::new() }
            )
        };
        std::mem::take(&mut self.findings).into_iter().map(note).collect()
    }

    /// `extension` is the new name's.
    pub fn save(&mut self, extension: &str) -> Result<Vec<u8>> {
        if self.content.sheets.iter().all(|sheet| sheet.is_hidden) {
            refuse!("a workbook needs a sheet that is shown. Call addWorksheet(name) first");
        }
        self.calculate()?;
        self.fit_new_columns()?;
        for chart in self.changed_charts.clone() {
            self.renew_chart(&chart)?;
        }
        self.write_parts()?;
        self.package.save_as(&self.main, extension)
    }

    fn write_parts(&mut self) -> Result<()> {
        self.styles.write(&mut self.package)?;
        if !self.content.sheets.iter().any(|sheet| sheet.is_changed) && !self.package.is_changed() {
            return Ok(());
        }
        for sheet in self.content.sheets.iter_mut().filter(|sheet| sheet.is_changed) {
            self.package.set(&sheet.part, sheet_xml::write(sheet)?);
            sheet.is_changed = false;
        }
        // Excel builds this list of formulas anew, and calls a file damaged in which it is out of date.
        for chain in self.package.relations(&self.main)?.iter().filter(|relation| relation.kind == "calcChain") {
            self.package.unrelate(&self.main, &chain.id)?;
        }
        self.package.patch(&self.main, |root, patch| match below(root, &["calcPr"]) {
            Some(settings) => patch.set(settings, "fullCalcOnLoad", 1),
            None => patch.insert(root, WORKBOOK_ORDER, "calcPr", r#"<calcPr fullCalcOnLoad="1"/>"#),
        })
    }

    /// A copy to draw pages from: with every result that can be had, charts that follow the cells, and of each sheet
    /// at most so many cells. Also gives each sheet that was cut, with its last row.
    pub fn for_printing(mut self, most_cells: usize) -> Result<(Vec<u8>, BTreeMap<String, u32>)> {
        let lacks_results = self.content.formulas().any(|(.., cell, _)| cell.value == Value::Empty);
        self.needs_calculation = lacks_results;
        self.calculate()?;
        self.renew_charts()?;
        let mut cut = BTreeMap::new();
        for sheet in &mut self.content.sheets {
            let mut count = 0;
            let has_room = |row: &&Row| {
                count += row.cells.len().max(1);
                count <= most_cells
            };
            let (kept, last) = (sheet.rows.iter().take_while(has_room).count(), sheet.extent().map(|area| area.bottom));
            if kept < sheet.rows.len() {
                let end = sheet.rows[kept].number - 1;
                cut.extend(last.filter(|last| *last > end).map(|_| (sheet.name.clone(), end)));
                sheet.rows.truncate(kept);
                sheet.is_changed = true;
            }
        }
        self.write_parts()?;
        Ok((self.package.packed()?, cut))
    }
}

impl Content {
    fn position(&self, name: &str) -> Option<usize> {
        let wanted = name.to_lowercase();
        self.sheets.iter().position(|sheet| sheet.name == name || sheet.name.to_lowercase() == wanted)
    }

    fn formulas(&self) -> impl Iterator<Item = (usize, At, &Cell, &Formula)> {
        self.sheets.iter().enumerate().flat_map(|(index, sheet)| {
            sheet.cells().filter_map(move |(at, cell)| Some((index, at, cell, cell.formula.as_deref()?)))
        })
    }

    /// Such as `Sales!B2`.
    fn place(&self, sheet: usize, at: impl std::fmt::Display) -> String {
        format!("{}!{at}", self.sheets[sheet].name)
    }

    /// Libraries that can't calculate store 0 for every formula.
    fn forget_stand_in_results(&mut self) {
        let is_stand_in =
            |value: &Value| matches!(value, Value::Empty | Value::Number(0.0)) || value.text() == Some("");
        let is_all = self.formulas().all(|(.., cell, formula)| is_stand_in(&cell.value) && !formula.is_left_to_excel);
        let places: Vec<_> = self.formulas().filter(|_| is_all).map(|(sheet, at, ..)| (sheet, at)).collect();
        for (sheet, at) in places {
            self.sheets[sheet].cell_in_memory(at).value = Value::Empty;
        }
    }
}

fn names(workbook: Node<'_, '_>) -> Vec<Name> {
    let name = |node: Node<'_, '_>| Name {
        name: attribute(node, "name").unwrap_or_default().to_owned(),
        scope: number(node, "localSheetId").map(|position| position as usize),
        formula: node.text().unwrap_or_default().to_owned(),
    };
    all(workbook, "definedName").map(name).collect()
}
