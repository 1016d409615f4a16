//! Settles how each column of each file is read, or says why that can't be known.

use super::column::{Evidence, Kind, Reading, Survey};
use super::date::Order;
use super::grid::quote;
use super::layout::key;
use super::number::Decimal;
use super::{Options, Part, Table};
use crate::link::Result;

pub(super) fn settle(table: &mut Table, options: &Options) -> Result<()> {
    let Table { columns, parts, notes } = table;
    let (notes, first_path) = (notes.get_mut(), parts.first().map(|part| part.path.clone()).unwrap_or_default());
    if let Some(unknown) = options.text.iter().find(|name| !columns.iter().any(|column| key(&column.name) == key(name)))
    {
        let all: Vec<_> = columns.iter().map(|column| quote(&column.name)).collect();
        return Err(format!("there is no column {}, only {}", quote(unknown), all.join(", ")).into());
    }
    let mut kinds = Vec::new();
    for (place, column) in columns.iter_mut().enumerate() {
        let surveys =
            parts.iter().filter_map(|part| Some(&part.surveys[part.places.iter().position(|own| *own == place)?]));
        let stays_text = options.text.iter().any(|name| key(name) == key(&column.name));
        let (kind, remark) = if stays_text { (Kind::Text, None) } else { Survey::sum(surveys).kind() };
        notes.extend(remark.map(|remark| (first_path.clone(), format!("{} {remark}.", quote(&column.name)))));
        let lacking = parts.iter().filter(|part| !part.places.contains(&place));
        notes
            .extend(lacking.map(|part| {
                (part.path.clone(), format!("it has no column {}, so that is null.", quote(&column.name)))
            }));
        column.holds_numbers = kind == Kind::Numbers;
        kinds.push(kind);
    }

    for part in parts {
        let in_file = Habits::of(part, &kinds);
        for ((survey, place), (_, name)) in part.surveys.iter().zip(&part.places).zip(&part.layout.columns) {
            let mut note = |text: &str| notes.push((part.path.clone(), format!("{} {text}.", quote(name))));
            let reading = match kinds[*place] {
                Kind::Text => Ok(Reading::Text),
                Kind::Numbers => decimal(survey, options, &in_file.decimal, &mut note).map(Reading::Numbers),
                Kind::Dates => order(survey, options, &in_file.order, &mut note).map(Reading::Dates),
            };
            part.readings.push(reading.map_err(|cause| format!("{}: the column {} {cause}", part.path, quote(name)))?);
        }
    }
    Ok(())
}

/// How numbers and dates are written in all of a file's columns.
struct Habits {
    decimal: Evidence,
    order: Evidence,
}

impl Habits {
    fn of(part: &Part, kinds: &[Kind]) -> Self {
        let of_kind = |kind| part.surveys.iter().zip(&part.places).filter(move |(_, place)| kinds[**place] == kind);
        let mut decimal = Evidence::join(of_kind(Kind::Numbers).map(|(survey, _)| &survey.decimal));
        // Semicolons go with a decimal comma, so "120.01" beside them is more likely an account or a time.
        decimal.only_first.take_if(|example| part.grid.separator == Some(b';') && !example.contains(','));
        Self { decimal, order: Evidence::join(of_kind(Kind::Dates).map(|(survey, _)| &survey.order)) }
    }
}

fn decimal(
    survey: &Survey,
    options: &Options,
    in_file: &Evidence,
    note: &mut impl FnMut(&str),
) -> std::result::Result<Decimal, String> {
    const BOTH: [Decimal; 2] = [Decimal::Point, Decimal::Comma];
    const ADVICE: &str = "Look at the file or ask the person, then pass {decimal: \",\"} or {decimal: \".\"}";
    match choose(&survey.decimal, BOTH, options.decimal, in_file) {
        Choice::Sure(decimal) => Ok(decimal),
        Choice::AsElsewhere(decimal) => {
            let mark = if decimal == Decimal::Point { "point" } else { "comma" };
            note(&format!(
                "could be read two ways, and was read with a decimal {mark} as the file's other numbers are. {{decimal}} overrules that"
            ));
            Ok(decimal)
        }
        Choice::Open(example) => {
            Err(format!("can be read two ways: the mark in {example} may be for decimals or for thousands. {ADVICE}"))
        }
        Choice::Mixed(one, other) => {
            Err(format!("has both a decimal point ({one}) and a decimal comma ({other}). {ADVICE}"))
        }
    }
}

fn order(
    survey: &Survey,
    options: &Options,
    in_file: &Evidence,
    note: &mut impl FnMut(&str),
) -> std::result::Result<Order, String> {
    const ADVICE: &str = "Look at the file or ask the person, then pass {dates: \"dmy\"} or {dates: \"mdy\"}";
    if survey.has_short_years {
        note("has years of two digits, which were taken to come last and to lie between 1950 and 2049");
    }
    match choose(&survey.order, [Order::Dmy, Order::Mdy], options.dates, in_file) {
        Choice::Sure(order) => Ok(order),
        Choice::AsElsewhere(order) => {
            let first = if order == Order::Dmy { "day" } else { "month" };
            note(&format!(
                "could be read two ways, and was read with the {first} first as the file's other dates are. {{dates}} overrules that"
            ));
            Ok(order)
        }
        Choice::Open(_) if survey.has_dotted_dates => {
            note("was read as day.month.year, as dates with dots are");
            Ok(Order::Dmy)
        }
        Choice::Open(example) => {
            Err(format!("can be read two ways: {example} may have the day or the month first. {ADVICE}"))
        }
        Choice::Mixed(one, other) => {
            Err(format!("has dates with the day first ({one}) and with the month first ({other}). {ADVICE}"))
        }
    }
}

enum Choice<'a, T> {
    Sure(T),
    AsElsewhere(T),
    /// With a value that reads both ways.
    Open(&'a str),
    /// With a value for each way.
    Mixed(&'a str, &'a str),
}

/// The option only settles what the column's own values leave open, so that one option serves files that differ.
fn choose<'a, T: Copy>(own: &'a Evidence, both: [T; 2], option: Option<T>, in_file: &Evidence) -> Choice<'a, T> {
    if let Some(sure) = own.verdict(both).or(option) {
        return Choice::Sure(sure);
    }
    match own {
        Evidence { only_first: Some(one), only_second: Some(other), .. } => Choice::Mixed(one, other),
        Evidence { either: Some(example), .. } => {
            in_file.verdict(both).map_or(Choice::Open(example), Choice::AsElsewhere)
        }
        Evidence { .. } => Choice::Sure(both[0]),
    }
}
