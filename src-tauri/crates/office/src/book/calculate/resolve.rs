//! Spells a formula out for the engine, with names, tables and spans of sheets as plain references.

use crate::book::formula::{Kind, Token, is_in, sheet_prefix, tokens};
use crate::book::{Area, At, Content, LAST_COLUMN, LAST_ROW, Name};

const DEEPEST_NAME: usize = 12;
const LONGEST_SPELLING: usize = 100_000;
/// Their results depend on more than the engine is given.
const UNKNOWABLE: &str = "CELL INFO FORMULATEXT ISFORMULA TABLE";
/// The engine counts days from 1900 only.
const OF_DATES: &str = "DATE DATEDIF DATEVALUE DAY DAYS360 EDATE EOMONTH ISOWEEKNUM MONTH NETWORKDAYS NETWORKDAYS.INTL \
    TEXT VALUE WEEKDAY WEEKNUM WORKDAY WORKDAY.INTL YEAR YEARFRAC";
/// Empty rows at the end of a range make no difference to these, and take the engine long.
const INDIFFERENT: &str = "VLOOKUP XLOOKUP MATCH XMATCH LOOKUP SUM SUMIF SUMIFS AVERAGE AVERAGEIF AVERAGEIFS COUNT COUNTA \
    MIN MAX MINIFS MAXIFS";

#[derive(Default)]
pub(super) struct Resolved {
    pub text: String,
    /// By the position of their sheet.
    pub reads: Vec<(usize, Area)>,
    /// What it reads is known only when it runs.
    pub reads_anywhere: bool,
    /// Its result may change when it, or what it points at, only moves.
    pub minds_position: bool,
    pub reads_clock: bool,
    pub is_random: bool,
    /// It treats the subtotals or the spills among what it reads in a way of their own.
    pub minds_formulas: bool,
    /// Why the engine can't calculate it.
    pub obstacle: Option<Obstacle>,
}

pub(super) enum Obstacle {
    /// Excel would have no result either.
    Unknown(String),
    Other,
}

pub(super) struct Resolver<'a> {
    content: &'a Content,
    now: Option<f64>,
    last_row: u32,
}

impl<'a> Resolver<'a> {
    pub fn new(content: &'a Content, now: Option<f64>) -> Self {
        let last_row = content.sheets.iter().filter_map(|sheet| sheet.rows.last()).map(|row| row.number).max();
        Self { content, now, last_row: last_row.unwrap_or(1) }
    }

    pub fn resolve(&self, sheet: usize, at: At, formula: &str) -> Resolved {
        let mut found =
            Resolved { obstacle: self.content.rounds_as_shown.then_some(Obstacle::Other), ..Resolved::default() };
        self.add(&mut found, (sheet, at), formula, 0);
        // These stretch a range that is too short to the size of their first.
        if ["SUMIF(", "AVERAGEIF("].iter().any(|function| found.text.contains(function)) {
            let largest = |size: fn(Area) -> u32| found.reads.iter().map(|(_, area)| size(*area)).max().unwrap_or(1);
            let (height, width) = (largest(Area::height), largest(Area::width));
            for (_, area) in found.reads.iter_mut().filter(|(_, area)| area.height() < height || area.width() < width) {
                (area.bottom, area.right) =
                    ((area.top + height - 1).min(LAST_ROW), (area.left + width - 1).min(LAST_COLUMN));
            }
        }
        found
    }

    /// `depth` counts the names that led here.
    fn add(&self, found: &mut Resolved, (sheet, at): (usize, At), formula: &str, depth: usize) {
        if depth > DEEPEST_NAME || found.text.len() > LONGEST_SPELLING {
            return found.obstacle = Some(Obstacle::Other);
        }
        let mut all = tokens(formula).into_iter().peekable();
        while let Some(token) = all.next() {
            match token.kind {
                _ if token.is_outside() || token.kind == Kind::Broken => found.obstacle = Some(Obstacle::Other),
                Kind::Reference(reference) => {
                    // A name's relative references are written as seen from A1.
                    let reference = if depth > 0 { reference.copied(At { row: 1, column: 1 }, at) } else { reference };
                    let mut written = reference.to_string();
                    let area = reference.area();
                    if area.height() == LAST_ROW && is_in(INDIFFERENT, token.call.0) {
                        written = Area { bottom: self.last_row.max(2), ..area }.to_string();
                    }
                    self.add_reference(found, sheet, &token, (area, &written));
                }
                Kind::Table { name, selection } => self.add_table(found, (sheet, at), name, selection),
                Kind::Name(name) if !name.starts_with("_xlpm.") => match self.name(sheet, &token, name) {
                    Some(name) => self.add_name(found, (sheet, at), name, depth),
                    None => self.add_table(found, (sheet, at), name, "[]"),
                },
                Kind::Function(name)
                    if is_in("TODAY NOW", name) && all.next_if(|next| next.kind == Kind::Close).is_some() =>
                {
                    let now = self.now.map(|now| if is_in("TODAY", name) { now.floor() } else { now });
                    (found.reads_clock, found.text) = (true, format!("{}{}", found.text, now.unwrap_or(0.0)));
                    found.obstacle = found.obstacle.take().or(now.is_none().then_some(Obstacle::Other));
                }
                Kind::Function(name) if !token.text.starts_with("_xlpm.") => match self.name(sheet, &token, name) {
                    Some(own) if own.formula.contains("LAMBDA(") => {
                        self.add(found, (sheet, at), &own.formula, depth + 1);
                        found.text.push('(');
                    }
                    _ => self.add_function(found, &token, name),
                },
                _ => {
                    found.reads_anywhere |= token.text == ":";
                    found.text += if token.text.contains("#REF!") && !token.text.starts_with(['"', '{']) {
                        "#REF!"
                    } else {
                        token.text
                    };
                }
            }
        }
    }

    fn add_function(&self, found: &mut Resolved, token: &Token<'_>, name: &str) {
        found.reads_anywhere |= is_in("INDIRECT OFFSET", name);
        found.minds_position |= is_in("ROW CELL SHEET SHEETS", name);
        found.is_random |= is_in("RAND RANDBETWEEN RANDARRAY", name);
        found.minds_formulas |= is_in("SUBTOTAL AGGREGATE ANCHORARRAY", name);
        if !crate::book::formula::is_known_to_excel(name) && !is_in(UNKNOWABLE, name) {
            found.obstacle = Some(Obstacle::Unknown(format!("Excel has no function {name}. Use the English names")));
        } else if is_in(UNKNOWABLE, name)
            || !super::engine::knows(name)
            || self.content.is_1904 && is_in(OF_DATES, name)
        {
            found.obstacle.get_or_insert(Obstacle::Other);
        }
        found.text += token.text;
    }

    fn add_reference(&self, found: &mut Resolved, own: usize, token: &Token<'_>, (area, written): (Area, &str)) {
        let Some((first, last)) = token.sheets() else {
            found.reads.push((own, area));
            return found.text += written;
        };
        let Some((from, to)) = self.content.position(&first).zip(self.content.position(&last)) else {
            return found.obstacle =
                Some(Obstacle::Unknown(format!("there is no sheet {}", token.prefix.trim_end_matches('!'))));
        };
        let sheets = from.min(to)..=from.max(to);
        found.reads.extend(sheets.clone().map(|sheet| (sheet, area)));
        found.text += &sheets.map(|sheet| self.prefix(sheet) + written).collect::<Vec<_>>().join(",");
    }

    fn prefix(&self, sheet: usize) -> String {
        sheet_prefix(&self.content.sheets[sheet].name)
    }

    fn name(&self, sheet: usize, token: &Token<'_>, wanted: &str) -> Option<&'a Name> {
        let sheet = token.sheets().and_then(|(name, _)| self.content.position(&name)).unwrap_or(sheet);
        let is_it = |name: &&Name| name.name.len() == wanted.len() && name.name.to_lowercase() == wanted.to_lowercase();
        let named = self.content.names.iter().filter(|name| name.scope.is_none_or(|own| own == sheet)).filter(is_it);
        named.max_by_key(|name| name.scope)
    }

    fn add_name(&self, found: &mut Resolved, place: (usize, At), name: &Name, depth: usize) {
        let is_one_token = tokens(&name.formula).len() == 1;
        found.text += if is_one_token { "" } else { "(" };
        self.add(found, place, &name.formula, depth + 1);
        found.text += if is_one_token { "" } else { ")" };
    }

    fn add_table(&self, found: &mut Resolved, (own, at): (usize, At), name: &str, selection: &str) {
        let sheets = self.content.sheets.iter().enumerate();
        let mut tables = sheets.flat_map(|(index, sheet)| sheet.tables.iter().map(move |table| (index, table)));
        let table = tables.find(|(sheet, table)| match name {
            "" => *sheet == own && table.area.holds(at),
            _ => table.name.to_lowercase() == name.to_lowercase(),
        });
        match table.and_then(|(sheet, table)| Some((sheet, table.select(selection, at.row)?))) {
            Some((sheet, area)) => {
                found.reads.push((sheet, area));
                found.text += &format!("{}{area}", self.prefix(sheet));
            }
            None => {
                let written = format!("{name}{}", selection.trim_end_matches("[]"));
                found.obstacle = Some(Obstacle::Unknown(format!(
                    "{written} is no name, table or column here. A text needs double quotes"
                )));
            }
        }
    }
}
