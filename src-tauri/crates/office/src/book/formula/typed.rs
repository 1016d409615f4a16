//! Turns a formula as it is typed into what a file stores, and refuses one for which Excel would offer a repair.

use super::functions::{SPILLING, bare, is_in, stored, takes_count};
use super::{Kind, Token, sheet_prefix, tokens};

const LONGEST: usize = 8192;
const DEEPEST: usize = 64;
/// Their result can be a range.
const POINTING: &str = "INDEX OFFSET INDIRECT IF IFS CHOOSE SWITCH XLOOKUP LET TAKE DROP TRIMRANGE ANCHORARRAY";
/// They take a range as a whole, in any place.
const GATHERING: &str = "SUM SUMSQ SUMPRODUCT PRODUCT AVERAGE AVERAGEA COUNT COUNTA COUNTBLANK MIN MAX MINA MAXA MEDIAN \
    MODE MODE.SNGL STDEV STDEV.S STDEV.P STDEVP VAR VAR.S VAR.P VARP SUBTOTAL AGGREGATE AND OR XOR CONCAT TEXTJOIN ROWS \
    COLUMNS NPV IRR XNPV XIRR CORREL SLOPE INTERCEPT GEOMEAN";

/// Also gives whether it must be stored as an array formula. `table` is the one that the cell is in, and `is_range`
/// tells the names that stand for several cells.
pub(in crate::book) fn typed(
    formula: &str,
    table: Option<&str>,
    is_range: impl Fn(&str) -> bool,
) -> Result<(String, bool), String> {
    let formula = formula.trim();
    let all = tokens(formula.strip_prefix('=').unwrap_or(formula));
    let solid: Vec<_> = all.iter().filter(|token| token.kind != Kind::Space).copied().collect();
    check_grammar(&solid)?;
    check_arguments(&solid)?;
    let variables = variables(&solid);
    let is_variable = |name: &str| variables.iter().any(|own| own.eq_ignore_ascii_case(bare(name)));
    let mut text = String::new();
    for (index, token) in all.iter().enumerate() {
        let sheet = token.sheets().filter(|(first, last)| first == last && !token.prefix.starts_with('\''));
        let prefix = sheet.map_or(token.prefix.to_owned(), |(name, _)| sheet_prefix(&name));
        text += &match token.kind {
            Kind::Reference(reference) if all.get(index + 1).is_some_and(|next| next.text == "#") => {
                format!("_xlfn.ANCHORARRAY({prefix}{reference})")
            }
            Kind::Operator if token.text == "#" => String::new(),
            Kind::Reference(reference) => format!("{prefix}{reference}"),
            Kind::Function(name) if is_variable(name) => format!("_xlpm.{name}("),
            Kind::Function(name) => stored(name).map_or(token.text.to_owned(), |name| name + "("),
            Kind::Name(name) if is_variable(name) => format!("_xlpm.{}", bare(name)),
            Kind::Table { name, selection } => {
                let name = Some(name).filter(|name| !name.is_empty()).or(table);
                format!("{}{}", name.ok_or(format!("{selection} needs its table's name here"))?, this_row(selection))
            }
            _ => token.text.to_owned(),
        };
    }
    if text.chars().count() > LONGEST {
        return Err(format!("it is over {LONGEST} letters long"));
    }
    Ok((text, needs_array(&solid, is_range)))
}

fn check_grammar(tokens: &[Token<'_>]) -> Result<(), String> {
    // For each open parenthesis, whether it is a function's.
    let (mut open, mut before) = (Vec::new(), None::<&Token<'_>>);
    let mut is_complete = false;
    for token in tokens {
        let is_after_argument =
            is_complete || before.is_some_and(|own| matches!(own.kind, Kind::Comma | Kind::Function(_)));
        let fits = match (token.kind, token.text) {
            (Kind::Broken, ";") => return Err("use commas between arguments, and a point in numbers".into()),
            (Kind::Broken, _) | (_, "@") => false,
            (Kind::Operator, "+" | "-") => true,
            (Kind::Operator, "#") => before.is_some_and(|own| matches!(own.kind, Kind::Reference(_))),
            (Kind::Operator, _) => is_complete,
            (Kind::Comma, _) => is_after_argument && open.last() == Some(&true),
            (Kind::Close, _) => open.pop().is_some_and(|is_call| is_complete || is_call && is_after_argument),
            (Kind::Open, _) => {
                // Right after its definition, a LAMBDA can be called.
                let is_call = before.is_some_and(|own| own.kind == Kind::Close && is_in("LAMBDA", own.call.0));
                open.push(is_call);
                is_call || !is_complete
            }
            (Kind::Function(_), _) => {
                open.push(true);
                !is_complete
            }
            (_, text) if text.starts_with('{') && !is_array_constant(text) => {
                return Err(format!("{text} may hold only numbers, texts and truth values, in rows of one length"));
            }
            (_, text) if text.starts_with('"') && text.chars().count() > 257 => {
                return Err("a text in it is over 255 letters long".into());
            }
            _ => !is_complete,
        };
        if !fits || open.len() > DEEPEST {
            let hint = if is_complete { ". A sheet's name with a space needs single quotes" } else { "" };
            return Err(format!("{} is out of place{hint}", token.text));
        }
        is_complete = match token.kind {
            Kind::Operator => matches!(token.text, "%" | "#"),
            kind => !matches!(kind, Kind::Comma | Kind::Open | Kind::Function(_)),
        };
        before = Some(token);
    }
    match (open.len(), is_complete) {
        (0, true) => Ok(()),
        (0, false) => Err("it ends too early".into()),
        _ => Err("a parenthesis is not closed".into()),
    }
}

fn is_array_constant(text: &str) -> bool {
    let items = tokens(&text[1..text.len() - 1]);
    let is_value = |item: &[Token<'_>]| {
        let solid: Vec<_> = item.iter().filter(|token| token.kind != Kind::Space).collect();
        matches!(solid[..], [value] | [Token { text: "-", .. }, value] if value.kind == Kind::Literal && !value.text.starts_with('{'))
    };
    let width =
        |row: &[Token<'_>]| row.split(|token| token.kind == Kind::Comma).map(|item| is_value(item).then_some(1)).sum();
    let widths: Vec<Option<usize>> = items.split(|token| token.text == ";").map(width).collect();
    widths.iter().all(|width| width.is_some() && *width == widths[0])
}

fn check_arguments(tokens: &[Token<'_>]) -> Result<(), String> {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (function, argument) = token.call;
        let is_calculated = match token.kind {
            Kind::Function(name) => {
                open.push(Some(index));
                stored(name).is_some() && !is_in(POINTING, name)
            }
            Kind::Open => {
                open.push(None);
                false
            }
            Kind::Close => {
                let count = open.pop().flatten().map(|start| if start + 1 == index { 0 } else { argument + 1 });
                if count.is_some_and(|count| !takes_count(function, count)) {
                    return Err(format!("{function} has too few or too many arguments"));
                }
                false
            }
            Kind::Operator => !matches!(token.text, ":" | "#"),
            kind => kind == Kind::Literal && !token.text.starts_with('#'),
        };
        if is_calculated && needs_cells(token.call) {
            return Err(format!(
                "argument {} of {function} must be a range of cells. SUMPRODUCT takes calculated ones",
                argument + 1
            ));
        }
    }
    Ok(())
}

fn needs_cells((function, argument): (&str, usize)) -> bool {
    let is = |names| is_in(names, function);
    is("SUMIF AVERAGEIF COUNTIF COUNTIFS") && argument % 2 == 0
        || is("SUMIFS AVERAGEIFS MAXIFS MINIFS") && (argument == 0 || argument % 2 == 1)
        || is("COUNTBLANK OFFSET ROW COLUMN") && argument == 0
        || is("RANK RANK.EQ RANK.AVG") && argument == 1
        || is("SUBTOTAL") && argument > 0
}

/// The names that LET and LAMBDA introduce.
fn variables<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let introduced = |around: &[Token<'a>]| {
        let (Kind::Comma | Kind::Function(_), Kind::Name(name), Kind::Comma) =
            (around[0].kind, around[1].kind, around[2].kind)
        else {
            return None;
        };
        let (function, argument) = around[1].call;
        (is_in("LAMBDA", function) || is_in("LET", function) && argument % 2 == 0).then(|| bare(name))
    };
    tokens.windows(3).filter_map(introduced).collect()
}

/// Files spell `[@Net]` out.
fn this_row(selection: &str) -> String {
    match selection.strip_prefix("[@") {
        Some("]") => "[#This Row]".to_owned(),
        Some(columns) if columns.starts_with('[') => format!("[[#This Row],{columns}"),
        Some(column) => format!("[[#This Row],[{column}]"),
        None => selection.to_owned(),
    }
}

/// In a plain formula, Excel takes only one cell of a range that stands where a single value is expected.
fn needs_array(tokens: &[Token<'_>], is_range: impl Fn(&str) -> bool) -> bool {
    let mut calls: Vec<&str> = Vec::new();
    tokens.iter().enumerate().any(|(index, token)| {
        let area = match token.kind {
            Kind::Function(name) => {
                calls.push(name);
                return is_in(SPILLING, name);
            }
            Kind::Open => {
                calls.push("");
                return false;
            }
            Kind::Close => return calls.pop().is_none(),
            Kind::Reference(reference) if !reference.area().is_one_cell() => Some(reference.area()),
            Kind::Table { selection, .. } if !selection.contains('@') && !selection.contains("#This Row") => None,
            Kind::Name(name) if is_range(name) => None,
            Kind::Literal if token.text.starts_with('{') && calls.iter().all(|name| !is_in(GATHERING, name)) => None,
            _ => return token.text == "#",
        };
        let mut beside = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| tokens.get(other));
        let is_operand = beside.any(|other| other.kind == Kind::Operator && other.text != ":");
        let is_block = area.is_some_and(|area| area.width() > 1 && area.height() > 1);
        let is_natural =
            calls.iter().any(|name| is_in("SUMPRODUCT", name)) && !calls.iter().any(|name| is_in("IF IFERROR", name));
        !is_natural && (is_operand || !takes_range(token.call) || is_block && is_in("XLOOKUP", token.call.0))
    })
}

fn takes_range((function, argument): (&str, usize)) -> bool {
    let is = |names| is_in(names, function);
    is(GATHERING)
        || is("VLOOKUP HLOOKUP LOOKUP MATCH XMATCH XLOOKUP RANK RANK.EQ RANK.AVG") && (1..=2).contains(&argument)
        || is("INDEX LARGE SMALL PERCENTILE PERCENTILE.INC QUARTILE QUARTILE.INC") && argument == 0
        || needs_cells((function, argument)) && !is("ROW COLUMN")
        || is("NETWORKDAYS WORKDAY") && argument == 2
}
