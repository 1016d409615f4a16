//! Keeps stored results right or absent.
//!
//! Only formulas that a change reaches are calculated. Each must first give its stored result from the old values.
//! One that doesn't, or that the engine can't do, loses its result, and so do those that read it.

mod engine;
mod mend;
mod readers;
mod resolve;
mod tree;

use std::collections::HashMap;
use std::rc::Rc;

use self::engine::Outcome;
use self::readers::Readers;
use self::resolve::{Obstacle, Resolved, Resolver};
use super::sheet::Form;
use super::{Area, At, Book, Content, Formula, Value};
use crate::{Result, refuse};

const UNVERIFIED: &str = "Kalfa could not calculate or verify these, so they have no result until Excel opens the file";
/// A spill that changes its size reaches further formulas, which may spill too.
const MOST_ROUNDS: usize = 8;
/// A larger array is no formula that anyone meant.
const LARGEST_ARRAY: u64 = 2_000_000;

struct Listed {
    sheet: usize,
    /// The cells that get its result.
    area: Area,
    form: Form,
    resolved: Resolved,
    /// The sheet's position and the cell at the last calculation.
    origin: Option<(usize, At)>,
    is_edited: bool,
    has_result: bool,
    is_left_to_excel: bool,
}

impl Listed {
    fn new(resolver: &Resolver<'_>, sheet: usize, at: At, formula: &Formula) -> Self {
        let mut resolved = resolver.resolve(sheet, at, &formula.text);
        let mut area = formula.area().filter(|area| area.first() == at).unwrap_or(at.into());
        if u64::from(area.width()) * u64::from(area.height()) > LARGEST_ARRAY {
            (area, resolved.obstacle) = (at.into(), Some(Obstacle::Other));
        }
        let (form, is_left_to_excel) = (formula.form.clone(), formula.is_left_to_excel);
        Self { sheet, area, form, resolved, origin: None, is_edited: false, has_result: true, is_left_to_excel }
    }
}

/// The formulas of a workbook, and which of them read what.
struct Graph {
    formulas: Vec<Listed>,
    readers: Readers,
}

impl Graph {
    /// Marks those in `pending`, and all that read one of them.
    fn spread(&self, readers: &mut Readers, marks: &mut [bool], mut pending: Vec<usize>) {
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut marks[index], true) {
                let formula = &self.formulas[index];
                formula.area.cells().for_each(|at| readers.take(formula.sheet, at, &mut pending));
            }
        }
    }

    fn chosen(&self, is_chosen: impl Fn(usize, &Listed) -> bool) -> Vec<usize> {
        (0..self.formulas.len()).filter(|index| is_chosen(*index, &self.formulas[*index])).collect()
    }
}

impl Book {
    /// Before the cells are read, so that no result is stale or needlessly absent.
    pub fn bring_up_to_date(&mut self, sheet: usize, area: Area) -> Result<()> {
        let own = &self.content.sheets[sheet];
        let formulas: Vec<_> =
            own.cells_in(area).filter_map(|(_, cell)| Some((cell, cell.formula.as_ref()?))).collect();
        let is_calculated = !formulas.is_empty() || own.arrays.iter().any(|array| array.meets(area));
        self.needs_calculation |=
            formulas.iter().any(|(cell, formula)| cell.value == Value::Empty && !formula.is_left_to_excel);
        if is_calculated { self.calculate() } else { Ok(()) }
    }

    /// It refuses a new formula that Excel would not take.
    pub fn calculate(&mut self) -> Result<()> {
        if !self.needs_calculation {
            return Ok(());
        }
        for _ in 0..MOST_ROUNDS {
            if !self.calculate_once()? {
                break;
            }
        }
        self.note_pivot_tables();
        for row in self.content.sheets.iter_mut().flat_map(|sheet| &mut sheet.rows) {
            let number = row.number;
            let is_settled = |cell: &super::Cell| {
                !cell.is_edited && cell.formula.as_ref().is_none_or(|own| own.old_row == Some(number))
            };
            row.is_disturbed = false;
            if !row.cells.iter().all(is_settled) {
                for cell in Rc::make_mut(&mut row.cells) {
                    cell.is_edited = false;
                    cell.formula.iter_mut().for_each(|formula| formula.old_row = Some(number));
                }
            }
        }
        (self.calculated, self.needs_calculation) = (self.content.clone(), false);
        Ok(())
    }

    /// Gives whether a spill changed its size.
    fn calculate_once(&mut self) -> Result<bool> {
        let graph = self.graph()?;
        let due = self.due(&graph);
        let mut doubted =
            graph.chosen(|index, own| own.is_left_to_excel || due[index] && own.resolved.obstacle.is_some());
        doubted.extend(self.failing_their_check(&graph, &due));

        let live = graph.chosen(|index, own| due[index] && own.resolved.obstacle.is_none() && !own.is_left_to_excel);
        let outcomes =
            engine::evaluate(&self.content, &live.iter().map(|index| &graph.formulas[*index]).collect::<Vec<_>>());
        let mut results = HashMap::new();
        for (index, outcome) in live.into_iter().zip(outcomes) {
            let formula = &graph.formulas[index];
            match outcome {
                Outcome::Values(area, values) => drop(results.insert(index, (area, values))),
                Outcome::Mistake(why) if formula.origin.is_none() => {
                    refuse!(
                        "the formula in {} can't be used: {why}",
                        self.content.place(formula.sheet, formula.area.first())
                    )
                }
                _ => doubted.push(index),
            }
        }
        if !doubted.is_empty() {
            doubted.extend(graph.chosen(|_, own| own.resolved.reads_anywhere));
        }
        let mut is_doubted = vec![false; due.len()];
        graph.spread(&mut graph.readers.clone(), &mut is_doubted, doubted);

        let mut has_resized = false;
        for index in graph.chosen(|index, _| due[index]) {
            match results.remove(&index).filter(|_| !is_doubted[index]) {
                Some((area, values)) => has_resized |= self.store(&graph.formulas[index], area, values),
                None => self.leave_to_excel(&graph.formulas[index]),
            }
        }
        Ok(has_resized)
    }

    fn graph(&self) -> Result<Graph> {
        let resolver = Resolver::new(&self.content, self.now);
        let old_position = |sheet: &super::Sheet| {
            self.calculated.sheets.iter().position(|old| old.part == sheet.part && old.id == sheet.id)
        };
        let old_positions: Vec<_> = self.content.sheets.iter().map(old_position).collect();
        let mut graph = Graph { formulas: Vec::new(), readers: Readers::default() };
        for (sheet, at, cell, formula) in self.content.formulas() {
            let listed = Listed {
                origin: old_positions[sheet].zip(formula.old_row.map(|row| At { row, ..at })),
                is_edited: cell.is_edited,
                has_result: cell.value != Value::Empty,
                ..Listed::new(&resolver, sheet, at, formula)
            };
            if let (None, Some(Obstacle::Unknown(why))) = (listed.origin, &listed.resolved.obstacle)
                && !self.may_have_own_functions(&formula.text)
            {
                refuse!("the formula in {} can't be used: {why}", self.content.place(sheet, at));
            }
            listed
                .resolved
                .reads
                .iter()
                .for_each(|(sheet, area)| graph.readers.add(graph.formulas.len(), *sheet, *area));
            graph.formulas.push(listed);
        }
        Ok(graph)
    }

    /// Whether each function in the formula that Excel lacks may be a macro's, or is one that the workbook already uses.
    fn may_have_own_functions(&self, formula: &str) -> bool {
        use super::formula::{Kind, is_known_to_excel, tokens};
        let is_own =
            |token: &super::formula::Token<'_>| matches!(token.kind, Kind::Function(name) if !is_known_to_excel(name));
        let is_used = |call: &str| self.calculated.formulas().any(|(.., old)| old.text.contains(call));
        let own: Vec<_> = tokens(formula).into_iter().filter(is_own).collect();
        !own.is_empty() && own.iter().all(|token| self.package.has_macros() || is_used(token.text))
    }

    /// Which formulas the changes reach.
    fn due(&self, graph: &Graph) -> Vec<bool> {
        let sheets = &self.content.sheets;
        let disturbed =
            |sheet: &super::Sheet| sheet.rows.iter().filter(|row| row.is_disturbed).map(|row| row.number).collect();
        let disturbed: Vec<Vec<u32>> = sheets.iter().map(disturbed).collect();
        let has_moved = disturbed.iter().any(|rows| !rows.is_empty()) || sheets.len() != self.calculated.sheets.len();
        let is_disturbed = |(sheet, area): &(usize, Area)| {
            let rows = &disturbed[*sheet];
            rows.get(rows.partition_point(|row| *row < area.top)).is_some_and(|row| *row <= area.bottom)
        };
        let mut pending = graph.chosen(|_, Listed { resolved, is_edited, has_result, is_left_to_excel, .. }| {
            *is_edited
                || !has_result && !is_left_to_excel
                || resolved.reads_anywhere
                || resolved.reads_clock && self.now.is_some()
                || has_moved
                    && (resolved.minds_position
                        || resolved.text.contains("#REF!")
                        || resolved.reads.iter().any(is_disturbed))
        });
        let (mut readers, mut due) = (graph.readers.clone(), vec![false; graph.formulas.len()]);
        for (index, sheet) in sheets.iter().enumerate().filter(|_| !due.is_empty()) {
            sheet.cells().filter(|(_, cell)| cell.is_edited).for_each(|(at, _)| readers.take(index, at, &mut pending));
        }
        graph.spread(&mut readers, &mut due, pending);
        if !graph.chosen(|index, own| due[index] && own.resolved.minds_formulas).is_empty() {
            let minded = graph.chosen(|_, own| {
                own.resolved.minds_formulas || matches!(own.form, Form::Array { metadata: Some(_), .. })
            });
            graph.spread(&mut readers, &mut due, minded);
        }
        due
    }

    /// The due formulas for which the engine, given the old values, doesn't get the stored result.
    fn failing_their_check(&self, graph: &Graph, due: &[bool]) -> Vec<usize> {
        let (old, resolver) = (&self.calculated, Resolver::new(&self.calculated, self.now));
        let as_it_was = |index: usize| {
            let (sheet, at) = graph.formulas[index].origin?;
            let listed = Listed::new(&resolver, sheet, at, old.sheets[sheet].cell(at)?.formula.as_ref()?);
            let is_repeatable = !listed.resolved.reads_clock && !listed.resolved.is_random;
            (is_repeatable && listed.resolved.obstacle.is_none()).then_some((index, listed))
        };
        let checked: Vec<_> = graph.chosen(|index, _| due[index]).into_iter().filter_map(as_it_was).collect();
        let has_result = |listed: &Listed| stored(old, listed.sheet, listed.area.first()) != &Value::Empty;
        if !checked.iter().any(|(_, listed)| has_result(listed)) {
            return Vec::new();
        }
        let outcomes = engine::evaluate(old, &checked.iter().map(|(_, listed)| listed).collect::<Vec<_>>());
        let agrees = |listed: &Listed, outcome: &Outcome| match outcome {
            Outcome::Values(area, values) if *area == listed.area => {
                area.cells().zip(values).all(|(at, value)| is_same(stored(old, listed.sheet, at), value))
            }
            _ => false,
        };
        let failing = checked
            .iter()
            .zip(&outcomes)
            .filter(|((_, listed), outcome)| has_result(listed) && !agrees(listed, outcome));
        failing.map(|((index, _), _)| *index).collect()
    }

    /// Gives whether it now fills other cells than before.
    fn store(&mut self, formula: &Listed, area: Area, values: Vec<Value>) -> bool {
        let has_resized = area != formula.area;
        if has_resized {
            self.clear_array(formula.sheet, formula.area);
            let sheet = &mut self.content.sheets[formula.sheet];
            if let Some(Form::Array { area: own, .. }) =
                sheet.cell_mut(area.first()).formula.as_mut().map(|own| &mut own.form)
            {
                *own = area;
            }
            sheet.arrays.extend(Some(area).filter(|area| !area.is_one_cell()));
        }
        for (at, value) in area.cells().zip(values) {
            let old = stored(&self.content, formula.sheet, at);
            if is_same(old, &value) && *old != Value::Empty {
                continue;
            }
            if let Value::Error(error) = &value
                && (*old != Value::Empty || formula.is_edited)
            {
                self.find(
                    "These cells now show an error",
                    format!("{} ({error})", self.content.place(formula.sheet, at)),
                );
            }
            let cell = self.content.sheets[formula.sheet].cell_mut(at);
            (cell.value, cell.is_edited) = (value, cell.is_edited || has_resized);
        }
        has_resized
    }

    fn leave_to_excel(&mut self, formula: &Listed) {
        self.find(UNVERIFIED, self.content.place(formula.sheet, formula.area));
        let sheet = &mut self.content.sheets[formula.sheet];
        for at in sheet.cells_in(formula.area).map(|(at, _)| at).collect::<Vec<_>>() {
            let cell = sheet.cell_mut(at);
            cell.value = Value::Empty;
            cell.formula.iter_mut().for_each(|formula| formula.is_left_to_excel = true);
        }
    }

    fn note_pivot_tables(&mut self) {
        let sheets = self.content.sheets.iter().enumerate();
        let pivots: Vec<_> =
            sheets.flat_map(|(index, sheet)| sheet.pivots.iter().map(move |area| (index, *area))).collect();
        for (sheet, area) in pivots {
            self.find(
                "These pivot tables keep their old numbers until they are refreshed in Excel",
                self.content.place(sheet, area),
            );
        }
    }
}

fn stored(content: &Content, sheet: usize, at: At) -> &Value {
    const EMPTY: &Value = &Value::Empty;
    content.sheets[sheet].cell(at).map_or(EMPTY, |cell| &cell.value)
}

fn is_same(stored: &Value, found: &Value) -> bool {
    match (stored, found) {
        (Value::Number(a), Value::Number(b)) => (a - b).abs() <= 1e-13 * a.abs().max(b.abs()) + 1e-11,
        // LibreOffice stores TRUE as 1.
        (Value::Number(a), Value::Truth(b)) => *a == f64::from(*b),
        (Value::Empty, Value::Text(text)) => text.is_empty(),
        _ => stored == found,
    }
}
