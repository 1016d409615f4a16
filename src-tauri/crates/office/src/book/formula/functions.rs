//! The names of Excel's functions, and what they take.

use std::cell::RefCell;
use std::collections::HashMap;

use ironcalc_base::Model;
use ironcalc_base::language::get_default_language;
use ironcalc_base::types::{Cell, FormulaValue};

/// Those that the engine lacks or misspells: from before 2007, which are stored as they are typed, and later ones.
const OTHER_OLD: &str = "ASC BAHTTEXT CEILING CUBEKPIMEMBER CUBEMEMBER CUBEMEMBERPROPERTY CUBERANKEDMEMBER CUBESET \
    CUBESETCOUNT CUBEVALUE DBCS ECMA.CEILING FINDB GAMMALN GETPIVOTDATA HYPERLINK ISO.CEILING JIS LEFTB LENB MIDB PHONETIC \
    REPLACEB RIGHTB RTD SEARCHB";
const OTHER_NEW: &str = "AGGREGATE ANCHORARRAY DAYS DETECTLANGUAGE ENCODEURL FIELDVALUE FILTERXML FORECAST.ETS \
    FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT FORECAST.LINEAR GAUSS GROUPBY IMAGE IMSECH PERCENTOF \
    PIVOTBY REGEXEXTRACT REGEXREPLACE REGEXTEST SINGLE STOCKHISTORY TRANSLATE TRIMRANGE WEBSERVICE";
/// Their results are arrays.
pub(in crate::book) const SPILLING: &str = "FILTER SORT SORTBY UNIQUE SEQUENCE RANDARRAY TRANSPOSE MMULT MINVERSE MUNIT \
    FREQUENCY TEXTSPLIT VSTACK HSTACK TAKE DROP EXPAND TOCOL TOROW WRAPCOLS WRAPROWS CHOOSECOLS CHOOSEROWS BYROW BYCOL MAP \
    SCAN MAKEARRAY LINEST LOGEST TREND GROWTH MODE.MULT GROUPBY PIVOTBY ANCHORARRAY";

pub(in crate::book) fn is_in(names: &str, function: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name.eq_ignore_ascii_case(function))
}

pub(super) fn bare(name: &str) -> &str {
    ["_xlfn.", "_xlws.", "_xlpm."].iter().fold(name, |name, prefix| name.strip_prefix(prefix).unwrap_or(name))
}

/// As a file must spell it.
pub(super) fn stored(function: &str) -> Option<String> {
    let name = function.to_ascii_uppercase();
    match get_default_language().functions.lookup(&name) {
        _ if is_in(OTHER_NEW, &name) => Some(format!("_xlfn.{name}")),
        _ if is_in(OTHER_OLD, &name) => Some(name),
        known => known.map(|known| known.to_xlsx_string()),
    }
}

pub(in crate::book) fn is_known_to_excel(function: &str) -> bool {
    stored(function).is_some()
}

/// Whether the function takes so many arguments. The engine says that only when it is called.
pub(in crate::book) fn takes_count(function: &str, count: usize) -> bool {
    thread_local!(static ANSWERS: RefCell<HashMap<String, bool>> = RefCell::default());
    let is_refused = |call: &String| {
        let mut model = Model::new_empty("book", "en", "UTC", "en").ok()?;
        model.set_user_input(0, 1, 1, call.clone()).ok()?;
        model.evaluate();
        let (Cell::CellFormula { v, .. } | Cell::ArrayFormula { v, .. }) = &*model.workbook.worksheets[0].cell(1, 1)?
        else {
            return None;
        };
        Some(matches!(v, FormulaValue::Error { d, .. } if d.m.contains("number of arguments")))
    };
    let call = format!("={}({})", function.to_ascii_uppercase(), vec!["1"; count].join(","));
    ANSWERS.with_borrow_mut(|known| *known.entry(call).or_insert_with_key(|call| is_refused(call) != Some(true)))
}
