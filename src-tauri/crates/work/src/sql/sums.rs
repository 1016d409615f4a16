//! `sum`, `total` and `avg` that never take a part of a text for a number, as SQLite's own do with "1.250,5 kg".

use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

#[derive(Clone, Copy)]
enum Function {
    Sum,
    Total,
    Average,
}

#[derive(Default)]
struct Tally {
    count: i64,
    /// While only integers have come.
    exact: Option<i64>,
    sum: f64,
    /// What rounding has dropped from `sum` (Neumaier's method).
    lost: f64,
}

pub(super) fn register(db: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    let all = [("sum", Function::Sum), ("total", Function::Total), ("avg", Function::Average)];
    all.into_iter().try_for_each(|(name, function)| db.create_window_function(name, 1, flags, function))
}

impl Tally {
    /// A text without a digit, such as "pending", counts as no value.
    fn add(&mut self, value: ValueRef<'_>, sign: i64) -> Result<()> {
        let (number, integer) = match value {
            ValueRef::Null => return Ok(()),
            ValueRef::Integer(integer) => (integer as f64, Some(integer)),
            ValueRef::Real(number) => (number, None),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) if !bytes.iter().any(u8::is_ascii_digit) => return Ok(()),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => (plain_number(&String::from_utf8_lossy(bytes))?, None),
        };
        self.count += sign;
        self.exact = self.exact.zip(integer).and_then(|(sum, own)| sum.checked_add(own.checked_mul(sign)?));
        let (number, sum) = (number * sign as f64, self.sum);
        self.sum += number;
        self.lost += if sum.abs() >= number.abs() { sum - self.sum + number } else { number - self.sum + sum };
        Ok(())
    }
}

/// With three digits after its point, a text could be a thousand times more.
fn plain_number(text: &str) -> Result<f64> {
    let is_clear = text.split_once('.').is_none_or(|(_, fraction)| fraction.len() != 3);
    text.trim().parse().ok().filter(|_| is_clear).ok_or_else(|| {
        let text = serde_json::json!(&text[..text.floor_char_boundary(60)]);
        Error::UserFunctionError(format!("{text} is a text, and can't be added up. Make it a number first, or leave it out with WHERE typeof(x) = 'real'").into())
    })
}

impl Aggregate<Tally, Value> for Function {
    fn init(&self, _: &mut Context<'_>) -> Result<Tally> {
        Ok(Tally { exact: Some(0), ..Tally::default() })
    }

    fn step(&self, call: &mut Context<'_>, tally: &mut Tally) -> Result<()> {
        tally.add(call.get_raw(0), 1)
    }

    fn finalize(&self, _: &mut Context<'_>, mut tally: Option<Tally>) -> Result<Value> {
        self.value(tally.as_mut())
    }
}

impl WindowAggregate<Tally, Value> for Function {
    fn value(&self, tally: Option<&mut Tally>) -> Result<Value> {
        Ok(match (self, tally.filter(|tally| tally.count > 0)) {
            (Self::Total, None) => Value::Real(0.0),
            (_, None) => Value::Null,
            (Self::Sum, Some(Tally { exact: Some(sum), .. })) => Value::Integer(*sum),
            (Self::Sum | Self::Total, Some(tally)) => Value::Real(tally.sum + tally.lost),
            (Self::Average, Some(tally)) => Value::Real((tally.sum + tally.lost) / tally.count as f64),
        })
    }

    fn inverse(&self, call: &mut Context<'_>, tally: &mut Tally) -> Result<()> {
        tally.add(call.get_raw(0), -1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_add_up_as_in_sqlite_and_half_numbers_are_refused() {
        let [own, plain] = [(); 2].map(|()| Connection::open_in_memory().unwrap());
        register(&own).unwrap();
        let answer = |db: &Connection, values: &str, function: &str| {
            let sql = format!(
                "SELECT json_group_array(y) FROM (SELECT {function} AS y FROM (SELECT column1 AS x FROM (VALUES {values})))"
            );
            db.query_row(&sql, [], |row| row.get::<_, String>(0))
        };
        for values in ["(1), (2), (NULL)", "(0.1), (0.2), (1e16), (-1e16)", "(NULL)", "(2), (2), (0.5)"] {
            for function in ["sum(x)", "total(x)", "avg(x)", "sum(DISTINCT x)", "sum(x) OVER (ROWS 1 PRECEDING)"] {
                assert_eq!(answer(&own, values, function), answer(&plain, values, function), "{function} of {values}");
            }
        }
        assert_eq!(answer(&own, "(1), ('pending'), ('3')", "avg(x)").unwrap(), "[2.0]");
        for text in ["('1.250,5 kg')", "('1,5')", "('$5')", "('1.250')"] {
            assert!(answer(&own, text, "sum(x)").unwrap_err().to_string().contains("can't be added up"), "{text}");
        }
    }
}
