//! Hands formulas to IronCalc. All other cells go in as their stored values.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use ironcalc_base::Model;
use ironcalc_base::expressions::parser::static_analysis::StaticResult;
use ironcalc_base::expressions::parser::stringify::to_rc_format;
use ironcalc_base::expressions::parser::{Node, new_parser_english};
use ironcalc_base::expressions::token::{Error, get_error_by_english_name};
use ironcalc_base::expressions::types::CellReferenceRC;
use ironcalc_base::language::get_default_language;
use ironcalc_base::types::{self, ArrayKind, FormulaValue, SpillValue, Workbook};

use super::Listed;
use super::mend::Mender;
use crate::book::formula::is_in;
use crate::book::sheet::Form;
use crate::book::{Area, At, Content, Value};

/// After this the results are left to Excel, so that the edit itself can still be saved.
const PATIENCE: Duration = Duration::from_secs(25);
const STACK: usize = 64 << 20;
/// The errors that are results. The others are the engine's own, or stored in a way of their own.
const ERRORS: [(Error, &str); 6] = [
    (Error::DIV, "#DIV/0!"),
    (Error::NA, "#N/A"),
    (Error::NULL, "#NULL!"),
    (Error::NUM, "#NUM!"),
    (Error::REF, "#REF!"),
    (Error::VALUE, "#VALUE!"),
];

pub(super) enum Outcome {
    /// The area that it fills, and the values row by row.
    Values(Area, Vec<Value>),
    /// Excel would not take the formula either, for this reason.
    Mistake(&'static str),
    Unknown,
}

pub(super) fn knows(function: &str) -> bool {
    is_in("SINGLE ANCHORARRAY", function)
        || get_default_language().functions.lookup(&function.to_ascii_uppercase()).is_some()
}

/// An outcome for each formula.
pub(super) fn evaluate(content: &Content, formulas: &[&Listed]) -> Vec<Outcome> {
    let evaluated = workbook(content, formulas).filter(|_| !formulas.is_empty()).and_then(|mut workbook| {
        let trees = add_formulas(&mut workbook, content, formulas);
        let (sender, done) = mpsc::channel();
        let work = move || {
            let mut model = Model::from_workbook(workbook, "en").ok()?;
            // As trees, since the engine loses parentheses when it stores a formula as text.
            let parsed =
                |trees: Vec<Node>| trees.into_iter().map(|tree| (Arc::new(tree), StaticResult::Unknown)).collect();
            model.parsed_formulas = trees.into_iter().map(parsed).collect();
            model.evaluate();
            sender.send(model.workbook).ok()
        };
        std::thread::Builder::new().stack_size(STACK).spawn(work).ok()?;
        done.recv_timeout(PATIENCE).ok()
    });
    let outcome = |formula: &&Listed| evaluated.as_ref().and_then(|workbook| outcome(workbook, formula));
    formulas.iter().map(|formula| outcome(formula).unwrap_or(Outcome::Unknown)).collect()
}

fn workbook(content: &Content, formulas: &[&Listed]) -> Option<Workbook> {
    let mut workbook = Model::new_empty("book", "en", "UTC", "en").ok()?.workbook;
    let empty = workbook.worksheets.pop()?;
    let mut strings = HashMap::new();
    let calculated: HashSet<_> = formulas.iter().flat_map(|own| own.area.cells().map(|at| (own.sheet, at))).collect();
    for ((index, sheet), read) in content.sheets.iter().enumerate().zip(areas_read(content, formulas)) {
        let mut own = types::Worksheet { name: sheet.name.clone(), sheet_id: index as u32 + 1, ..empty.clone() };
        for (at, cell) in read.into_iter().flat_map(|area| sheet.cells_in(area)) {
            let stored = match &cell.value {
                _ if calculated.contains(&(index, at)) => continue,
                Value::Empty => continue,
                Value::Number(v) => types::Cell::NumberCell { v: *v, s: 0 },
                Value::Truth(v) => types::Cell::BooleanCell { v: *v, s: 0 },
                Value::Error(name) => {
                    types::Cell::ErrorCell { ei: get_error_by_english_name(name).unwrap_or(Error::ERROR), s: 0 }
                }
                Value::Text(text) => {
                    let si = *strings.entry(text).or_insert_with(|| {
                        workbook.shared_strings.push(text.to_string());
                        workbook.shared_strings.len() as i32 - 1
                    });
                    types::Cell::SharedString { si, s: 0 }
                }
            };
            own.sheet_data.set_cell(at.row as i32, at.column as i32, stored);
        }
        let hidden = |r| types::Row { r, height: 15.0, custom_format: false, custom_height: false, s: 0, hidden: true };
        own.rows = sheet.rows.iter().filter(|row| row.is_hidden).map(|row| hidden(row.number as i32)).collect();
        workbook.worksheets.push(own);
    }
    Some(workbook)
}

/// For each sheet, around all that the formulas read, and what could be in the way of a spill.
fn areas_read(content: &Content, formulas: &[&Listed]) -> Vec<Option<Area>> {
    let reads_anywhere = formulas.iter().any(|own| own.resolved.reads_anywhere);
    let mut areas = vec![reads_anywhere.then_some(Area::ALL); content.sheets.len()];
    for formula in formulas {
        let spill = matches!(formula.form, Form::Array { metadata: Some(_), .. }).then_some((formula.sheet, Area::ALL));
        for (sheet, area) in formula.resolved.reads.iter().copied().chain(spill) {
            areas[sheet] = Some(areas[sheet].map_or(area, |so_far| so_far.joined(area)));
        }
    }
    areas
}

/// Gives each sheet's trees, by the numbers that its cells have for them.
fn add_formulas(workbook: &mut Workbook, content: &Content, formulas: &[&Listed]) -> Vec<Vec<Node>> {
    let (mut mender, mut trees) = (Mender::new(content), vec![Vec::new(); content.sheets.len()]);
    let names = workbook.worksheets.iter().map(|sheet| sheet.name.clone()).collect();
    let (mut parser, mut known) = (new_parser_english(names, Vec::new(), HashMap::new()), HashMap::new());
    for formula in formulas {
        let (sheet, row, column) =
            (&mut workbook.worksheets[formula.sheet], formula.area.top as i32, formula.area.left as i32);
        let tree = parser.parse(&formula.resolved.text, &CellReferenceRC { sheet: sheet.name.clone(), row, column });
        let (at, is_array) = (formula.area.first(), matches!(formula.form, Form::Array { .. }));
        let (own, key) = (&mut trees[formula.sheet], (formula.sheet, is_array, to_rc_format(&tree)));
        // A formula that is copied down a column is mended once.
        let f = match (mender.checked(tree, at), known.get(&key)) {
            (Some(tree), Some((same, f))) if tree == *same => *f,
            (Some(tree), _) => {
                own.push(mender.mended(tree.clone(), is_array));
                known.insert(key, (tree, own.len() as i32 - 1));
                own.len() as i32 - 1
            }
            (None, _) => {
                own.push(Node::ErrorKind(Error::NIMPL));
                own.len() as i32 - 1
            }
        };
        let (r, v) = ((formula.area.width() as i32, formula.area.height() as i32), FormulaValue::Unevaluated);
        let cell = match formula.form {
            Form::Array { metadata: Some(_), .. } => {
                types::Cell::ArrayFormula { f, s: 0, r: (1, 1), kind: ArrayKind::Dynamic, v }
            }
            Form::Array { .. } => {
                for at in formula.area.cells() {
                    let filled = types::Cell::SpillCell { s: 0, a: (row, column), v: SpillValue::Number(0.0) };
                    sheet.sheet_data.set_cell(at.row as i32, at.column as i32, filled);
                }
                types::Cell::ArrayFormula { f, s: 0, r, kind: ArrayKind::Cse, v }
            }
            _ => types::Cell::CellFormula { f, s: 0, v },
        };
        sheet.sheet_data.set_cell(row, column, cell);
        // The engine passes over a sheet whose own list of formulas is empty.
        sheet.shared_formulas.resize(1, "0".to_owned());
    }
    trees
}

fn outcome(workbook: &Workbook, formula: &Listed) -> Option<Outcome> {
    use types::Cell::{ArrayFormula, CellFormula, SpillCell};
    let cell = |at: At| workbook.worksheets[formula.sheet].cell(at.row as i32, at.column as i32);
    let error =
        |own: &Error| ERRORS.iter().find(|(error, _)| error == own).map(|(_, name)| Value::Error((*name).into()));
    let mut area = formula.area;
    match &*cell(area.first())? {
        CellFormula { v: FormulaValue::Error { ei, .. }, .. }
        | ArrayFormula { v: FormulaValue::Error { ei, .. }, .. } => match ei {
            Error::CIRC => return Some(Outcome::Mistake("it reads its own result")),
            Error::SPILL => return Some(Outcome::Mistake("other cells are in the way of its results")),
            _ => {}
        },
        _ => {}
    }
    if let ArrayFormula { r: (width, height), .. } = *cell(area.first())? {
        (area.right, area.bottom) = (area.left + width.max(1) as u32 - 1, area.top + height.max(1) as u32 - 1);
    }
    let value = |at| match &*cell(at)? {
        CellFormula { v, .. } | ArrayFormula { v, .. } => match v {
            FormulaValue::Number(number) => number.is_finite().then_some(Value::Number(*number)),
            FormulaValue::Text(text) => Some(Value::Text(text.as_str().into())),
            FormulaValue::Boolean(truth) => Some(Value::Truth(*truth)),
            FormulaValue::Error { ei, .. } => error(ei),
            FormulaValue::Unevaluated => None,
        },
        SpillCell { v, .. } => match v {
            SpillValue::Number(number) => number.is_finite().then_some(Value::Number(*number)),
            SpillValue::Text(text) => Some(Value::Text(text.as_str().into())),
            SpillValue::Boolean(truth) => Some(Value::Truth(*truth)),
            SpillValue::Error(own) => error(own),
        },
        _ => None,
    };
    Some(Outcome::Values(area, area.cells().map(value).collect::<Option<_>>()?))
}
