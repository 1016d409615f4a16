//! Reads a text whose cells have separators between them, whichever those are.

use std::collections::BTreeMap;
use std::io::Read;

use csv::{ReaderBuilder, StringRecord};

use super::grid::{Cell, Grid};
use super::number::Number;

/// The likeliest comes last, and wins a tie: a comma is also found inside values.
const SEPARATORS: [u8; 4] = *b",|;\t";
const SAMPLE_ROWS: usize = 200;
/// A line after the file's own. If it is not read as a row, a quote was left open.
const END: &str = "\n\u{1}";
const NO_SEPARATOR: u8 = 0;

pub(super) fn read(text: &str, separator: Option<u8>) -> Result<Grid, String> {
    let (first_line, rest) = text.split_at(text.find('\n').map_or(text.len(), |end| end + 1));
    let (text, separator) = match first_line.trim_end_matches(['\r', '\n']).trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', named] => (rest, separator.unwrap_or(*named)),
        _ => (text, separator.unwrap_or_else(|| likeliest_separator(text))),
    };
    let mut reader = reader(text.as_bytes().chain(END.as_bytes()), separator);
    let (mut grid, mut record, mut row) = (Grid::default(), StringRecord::new(), 0);
    grid.separator = Some(separator);
    while reader.read_record(&mut record).map_err(|error| error.to_string())? {
        // The parser passes over empty lines, which a spreadsheet counts.
        let start = record.position().map_or(0, |position| position.byte() as usize).min(text.len());
        row += 1 + empty_lines_at(text.as_bytes(), start);
        if record.len() == 1 && record[0] == END[1..] {
            return Ok(grid);
        }
        record.iter().zip(0..).for_each(|(field, column)| grid.push(row, column, Cell::Text(unwrapped(field))));
        if let Some(last) = grid.rows.last_mut().filter(|last| last.number == row) {
            last.fields = record.len() as u32;
        }
    }
    Err(format!("a quote that opens in row {row} is never closed, so the rows after it can't be told apart"))
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn empty_lines_at(text: &[u8], start: usize) -> u32 {
    let ends = text[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).filter(|byte| **byte == b'\n');
    let finishes_last_line = start > 0 && text[start - 1] == b'\r' && text.get(start) == Some(&b'\n');
    ends.count() as u32 - u32::from(finishes_last_line)
}

/// Exports write `="007"` to keep a spreadsheet from taking a code for a number, and `, "a"` leaves its quotes on.
fn unwrapped(field: &str) -> &str {
    let inner = field.strip_prefix("=\"").or_else(|| field.strip_prefix(' ')?.trim_start().strip_prefix('"'));
    inner.and_then(|inner| inner.trim_end().strip_suffix('"')).unwrap_or(field)
}

/// The one that gives the most rows the same number of fields.
fn likeliest_separator(text: &str) -> u8 {
    let agreement = |separator: u8| {
        let mut by_width = BTreeMap::<usize, (usize, StringRecord)>::new();
        for record in reader(text.as_bytes(), separator).into_records().take(SAMPLE_ROWS).flatten() {
            by_width.entry(record.len()).or_insert((0, record)).0 += 1;
        }
        let unsplit = by_width.remove(&1).map_or(0, |(count, _)| count);
        let (count, first) = by_width.into_values().max_by_key(|(count, _)| *count)?;
        // One column of amounts or sentences splits at its commas, and its header doesn't.
        let splits_a_value =
            || first.len() == 2 && Number::parse(&first.iter().collect::<Vec<_>>().join(",")).is_some();
        let is_one_column = unsplit > 0 && (unsplit >= 2 * count + 2 || (separator == b',' && splits_a_value()));
        (!is_one_column).then_some(count)
    };
    let scored = SEPARATORS.into_iter().filter_map(|separator| Some((separator, agreement(separator)?)));
    scored.max_by_key(|(_, count)| *count).map_or(NO_SEPARATOR, |(separator, _)| separator)
}
