//! The names of Excel's functions.

use ironcalc_base::language::get_default_language;

/// Those that the engine may lack: from before 2007, which are stored as they are typed, and later ones.
const OTHER_OLD: &str = "ASC BAHTTEXT CUBEKPIMEMBER CUBEMEMBER CUBEMEMBERPROPERTY CUBERANKEDMEMBER CUBESET CUBESETCOUNT \
    CUBEVALUE DBCS FINDB GETPIVOTDATA HYPERLINK JIS LEFTB LENB MIDB PHONETIC REPLACEB RIGHTB RTD SEARCHB";
const OTHER_NEW: &str = "AGGREGATE ANCHORARRAY DETECTLANGUAGE ENCODEURL FIELDVALUE FILTERXML FORECAST.ETS \
    FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT GROUPBY IMAGE PERCENTOF PIVOTBY REGEXEXTRACT \
    REGEXREPLACE REGEXTEST SINGLE STOCKHISTORY TRANSLATE TRIMRANGE WEBSERVICE";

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
        Some(known) => Some(known.to_xlsx_string()),
        None => is_in(OTHER_OLD, &name).then_some(name),
    }
}

pub(in crate::book) fn is_known_to_excel(function: &str) -> bool {
    stored(function).is_some()
}
