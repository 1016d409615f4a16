//! New formulas have no stored result to be checked against, so the engine's are checked here.

use kalfa_fuzz::fuzz;
use kalfa_office::Result;
use kalfa_office::book::{At, Book, Entry};
use rust_xlsxwriter::{Formula, Workbook};

const CASES: &str = include_str!("formulas.txt");
const CELLS: &str = "Item,Sum,Day,Rate,City,From,Tier
Tea,10,46000,1.1,İzmir,0,low
Rice,20,46030,3,Çorum,20,mid
Tea,30,46050,,,100,high
Flour,40,46060
Salt,50,46100";

fn sample() -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    for (row, line) in (0..).zip(CELLS.lines()) {
        for (column, text) in (0..).zip(line.split(',')) {
            match text.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number),
                Err(_) => sheet.write(row, column, text),
            }
            .unwrap();
        }
    }
    // Where every formula has 0, the results are taken for stand-ins.
    sheet.write_formula(0, 20, Formula::new("1+1").set_result("2")).unwrap();
    book.define_name("Sums", "=Sheet1!$B$2:$B$6").unwrap();
    book.save_to_buffer().unwrap()
}

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES.lines().filter_map(|line| line.split_once(" → "))
}

/// As it is after saving and opening again.
fn shown(file: &[u8], formula: &str) -> Result<String> {
    let (mut book, at) = (Book::open(file)?, At::parse("J1").unwrap());
    book.set(0, at, Entry::Formula { formula: formula.to_owned() })?;
    let book = Book::open(&book.save("xlsx")?).unwrap();
    Ok(book.shown(book.sheets()[0].cell(at).unwrap()))
}

#[test]
fn a_new_formula_gets_excels_result_or_none() {
    let file = sample();
    let wrong = cases().filter_map(|(formula, expected)| {
        let found = shown(&file, formula);
        let is_right = match &found {
            Ok(text) => text == if expected == "?" { "" } else { expected },
            Err(fault) => expected.strip_prefix('!').is_some_and(|cause| fault.to_string().contains(cause)),
        };
        (!is_right).then(|| format!("{formula} gives {found:?}, not {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty() && cases().count() > 100, "{wrong}");
}

#[test]
fn a_fuzzed_formula_is_refused_or_saved_in_a_file_that_opens() {
    let (file, formulas) = (sample(), cases().map(|(formula, _)| formula).collect::<Vec<_>>());
    fuzz(&formulas, |input| {
        let outcome = shown(&file, &String::from_utf8_lossy(input));
        assert!(matches!(outcome, Ok(_) | Err(kalfa_office::Fault::Refused(_))), "{outcome:?}");
    });
}

/// Whatever rows come and go, a total is the sum of the rows above it, and a formula elsewhere follows its cell.
#[test]
fn totals_follow_any_sequence_of_row_edits() {
    let formula = |text: &str| Entry::Formula { formula: text.to_owned() };
    for seed in 0..20 {
        let (mut random, mut book, mut amounts) =
            (fastrand::Rng::with_seed(seed), Book::create().unwrap(), vec![1, 2, 3]);
        let (data, summary) = (book.add_sheet("Data").unwrap(), book.add_sheet("Summary").unwrap());
        let rows = amounts.iter().map(|amount| vec![Entry::Number(f64::from(*amount))]);
        book.add_rows(data, rows.chain([vec![formula("SUM(A1:A3)/ROWS(A1:A3)*COUNT(A1:A3)")]]).collect(), false)
            .unwrap();
        book.add_rows(summary, vec![vec![formula("ROUND(Data!A4*2,0)")]], false).unwrap();
        for _ in 0..12 {
            let (at, amount) = (random.usize(1..=amounts.len()), random.u16(..));
            match random.u8(..3) {
                0 if amounts.len() > 2 => {
                    book.delete_rows(data, at as u32, 1).unwrap();
                    amounts.remove(at - 1);
                }
                1 => {
                    book.set(data, At { row: at as u32, column: 1 }, Entry::Number(amount.into())).unwrap();
                    amounts[at - 1] = amount;
                }
                _ => {
                    book.insert_rows(data, at as u32 + 1, vec![vec![Entry::Number(amount.into())]], false).unwrap();
                    amounts.insert(at, amount);
                }
            }
            if random.bool() {
                book = Book::open(&book.save("xlsx").unwrap()).unwrap();
                let total = book.shown(book.sheets()[summary].cell(At { row: 1, column: 1 }).unwrap());
                assert_eq!(
                    total,
                    amounts.iter().map(|own| 2 * u32::from(*own)).sum::<u32>().to_string(),
                    "seed {seed}"
                );
            }
        }
    }
}
