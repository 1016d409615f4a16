//! The ledger as a report and as a spreadsheet.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use kalfa_protocol::{Charge, Failure, Money, Problem, SpendReport, Tokens, Total};

use crate::log::{LedgerRow, Log};

pub(crate) fn report(log: &Log, months_ago: u16) -> Result<SpendReport, Failure> {
    let today = jiff::ZonedDateTime::now().date();
    let count = i32::from(today.year()) * 12 + i32::from(today.month()) - 1 - i32::from(months_ago);
    let month = format!("{:04}-{:02}", count.div_euclid(12), count.rem_euclid(12) + 1);
    let rows = log.ledger(&month)?;

    let dearest_first = |mut totals: Vec<Total>| {
        totals.sort_by_key(|total| std::cmp::Reverse((total.cost, total.tokens)));
        totals
    };
    let titles = titles(log, &rows)?;
    let titled = |total: Total| Total { name: titles.get(&total.name).cloned().unwrap_or_default(), ..total };
    let charges = || rows.iter().map(|row| &row.charge);
    let estimated = charges().filter(|charge| charge.estimated).filter_map(|charge| charge.cost);
    Ok(SpendReport {
        month,
        days: totals(&rows, |row| &row.day),
        folders: dearest_first(totals(&rows, |row| &row.folder)),
        models: dearest_first(totals(&rows, |row| &row.model)),
        tasks: dearest_first(totals(&rows, |row| &row.task)).into_iter().map(titled).collect(),
        saved: Money(charges().filter_map(saving).sum::<i128>().try_into().unwrap_or(0)),
        estimated: Money(estimated.fold(0, |sum, cost| cost.0.saturating_add(sum))),
    })
}

/// By the task's id.
fn titles(log: &Log, rows: &[LedgerRow]) -> Result<HashMap<String, String>, Failure> {
    let conversations: HashSet<_> = rows.iter().map(|row| &row.conversation).collect();
    let all = conversations.into_iter().map(|conversation| log.task_titles(conversation));
    Ok(all.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn totals(rows: &[LedgerRow], name: fn(&LedgerRow) -> &String) -> Vec<Total> {
    let mut by_name = BTreeMap::new();
    for row @ LedgerRow { charge, .. } in rows {
        let empty = || Total { name: name(row).clone(), cost: Money(0), tokens: 0, unknown_tokens: 0 };
        let total = by_name.entry(name(row)).or_insert_with(empty);
        let unknown = if charge.cost.is_none() && !charge.local { charge.tokens.total() } else { 0 };
        total.cost.0 = total.cost.0.saturating_add(charge.cost.unwrap_or_default().0);
        total.tokens = total.tokens.saturating_add(charge.tokens.total());
        total.unknown_tokens = total.unknown_tokens.saturating_add(unknown);
    }
    by_name.into_values().collect()
}

/// Against the same request without a cache. Writing to the cache makes it negative.
fn saving(Charge { tokens, rates, .. }: &Charge) -> Option<i128> {
    let uncached = Tokens { input: tokens.prompt(), output: tokens.output, ..Tokens::default() };
    rates.map(|rates| i128::from(rates.cost(&uncached).0) - i128::from(rates.cost(tokens).0))
}

/// An empty `month` stands for all.
pub(crate) fn export(log: &Log, month: &str, path: &std::path::Path) -> Result<(), Failure> {
    let rows = log.ledger(month)?;
    let written = csv(&rows, &titles(log, &rows)?).and_then(|bytes| std::fs::write(path, bytes));
    written.map_err(|error| Problem::NotSaved { path: path.display().to_string() }.because(error))
}

fn csv(rows: &[LedgerRow], titles: &HashMap<String, String>) -> io::Result<Vec<u8>> {
    // Excel needs the byte order mark to read UTF-8. Quotes keep a semicolon from starting a cell of its own.
    let mut table =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer("\u{feff}".as_bytes().to_vec());
    let counts = ["input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens"];
    table.write_record(["time", "folder", "title", "model"].iter().chain(&counts).chain(&[
        "cost_usd",
        "estimated",
        "conversation",
        "task",
    ]))?;
    for LedgerRow { at, conversation, task, folder, model, charge, .. } in rows {
        let time = jiff::Timestamp::from_millisecond(*at)
            .map_err(io::Error::other)?
            .to_zoned_datetime(jiff::tz::TimeZone::system());
        let Tokens { input, cache_read, cache_write, output } = charge.tokens;
        let texts = [time.strftime("%Y-%m-%d %H:%M:%S").to_string()]
            .into_iter()
            .chain([folder.as_str(), titles.get(task).map_or("", String::as_str), model].map(inert));
        let cost = charge.cost.map(|cost| format!("{:.6}", cost.usd())).unwrap_or_default();
        let estimated = if charge.estimated { "yes" } else { "no" }.to_owned();
        table.write_record(
            texts.chain([input, cache_read, cache_write, output].map(|count| count.to_string())).chain([
                cost,
                estimated,
                inert(conversation),
                inert(task),
            ]),
        )?;
    }
    table.into_inner().map_err(|error| error.into_error())
}

/// A spreadsheet runs a cell as a formula by its first sign, also after spaces and in full width. Where the
/// separator is another, a cell can start inside this one, so signs after those are disarmed too.
fn inert(text: &str) -> String {
    let (mut cell, mut at_start) = (String::new(), true);
    for letter in text.chars() {
        if at_start && "=+-@＝＋－＠".contains(letter) {
            cell.push('\'');
        }
        at_start = ";,\t\r\n".contains(letter)
            || (at_start && (letter.is_whitespace() || letter.is_control() || letter == '"'));
        cell.push(letter);
    }
    cell
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn no_cell_can_start_a_formula() {
        let texts = ["=1+1", " @SUM(A1)", "/a;-2", "/a\n\"+2", "claude-haiku-5-5"];
        assert_eq!(texts.map(inert), ["'=1+1", " '@SUM(A1)", "/a;'-2", "/a\n\"'+2", "claude-haiku-5-5"]);
    }
}
