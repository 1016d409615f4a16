//! Rewrites a formula where IronCalc would give another result than Excel, or gives it up.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ironcalc_base::expressions::parser::Node;
use ironcalc_base::expressions::parser::static_analysis::add_implicit_intersection;
use ironcalc_base::expressions::token::Error;

use super::tree::{Patterns, cells, function_name, parts, single_arguments, take};
use crate::book::formula::{SPILLING, is_in, takes_count};
use crate::book::{Area, At, Content, Value};

/// Even in a plain formula, what stands in these is calculated for each cell of a range.
const OVER_ARRAYS: &str = "SUMPRODUCT LOOKUP MMULT FREQUENCY";
/// The engine applies these to arrays by itself.
const BRANCHING: &str = "IF IFERROR IFNA CHOOSE ROW COLUMN LET";
/// These are known to treat a calculated array as Excel does. Others are trusted only with ranges.
const TAKING_ARRAYS: &str = "SUM SUMPRODUCT MAX MIN COUNT COUNTA AND OR INDEX MATCH XMATCH LOOKUP VLOOKUP HLOOKUP XLOOKUP \
    ROWS COLUMNS TEXTJOIN CONCAT REDUCE";
/// And these, once it holds only numbers.
const TAKING_NUMBERS: &str = "AVERAGE LARGE SMALL STDEV STDEV.S";
const ON_TEXT: &str = "CONCATENATE CONCAT TEXTJOIN LEFT RIGHT MID LEN SUBSTITUTE REPLACE TRIM UPPER LOWER";

/// As a text, a number has 15 digits.
const AS_SHOWN: &str = "LET(n_,_0,IF(ISNUMBER(n_),IF(n_=0,0,ROUND(n_,14-INT(LOG10(ABS(n_))))),n_))";
/// 2.675 and 08:00 are stored as slightly less, and would be rounded down.
const NUDGED: &str = "LET(n_,_0,IF(ISNUMBER(n_),n_*(1+1E-15),n_))";
const TO_THE_SECOND: &str = "LET(n_,_0,IF(ISNUMBER(n_),(ROUND(n_*86400,0)+0.01)/86400,n_))";
const ONLY_NUMBERS: &str = "LET(all_,TOCOL(_0),FILTER(all_,MAP(all_,LAMBDA(v_,OR(ISNUMBER(v_),ISERROR(v_))))))";
const COUNTED: &str = "SUM(MAP(_0,LAMBDA(v_,IF(ISNUMBER(v_),1,0))))";
/// The engine's own failures have types above 100, and must not pass for a result.
const HANDLED: &str = "LET(t_,_0,IF(ISERROR(t_),IF(ERROR.TYPE(t_)>100,t_,_1),t_))";
/// The place of the last key that is of the same kind as `x_`, and not above it.
const NOT_ABOVE: &str = "MAX(MAP(k_,SEQUENCE(ROWS(k_),COLUMNS(k_)),\
    LAMBDA(v_,i_,IF(IF(ISTEXT(x_),ISTEXT(v_),ISNUMBER(v_)),IF(v_<=x_,i_,0),0))))";
/// The engine's XLOOKUP takes only single rows and columns of cells.
const ARRAY_XLOOKUP: &str = "LET(k_,_1,r_,_2,p_,XMATCH(_0,k_,_4,_5),\
    IF(ISNA(p_),_3,IF(COLUMNS(k_)=1,CHOOSEROWS(r_,p_),CHOOSECOLS(r_,p_))))";

pub(super) struct Mender<'a> {
    content: &'a Content,
    at: At,
    patterns: Patterns,
    /// The formula's variables that hold arrays.
    arrays: HashSet<String>,
    /// What was found out about a range's values.
    known: HashMap<(Trait, usize, Area), bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trait {
    Unsorted,
    DottedI,
    Accents,
}

impl<'a> Mender<'a> {
    pub fn new(content: &'a Content) -> Self {
        let (patterns, arrays, known) = Default::default();
        Self { content, at: At { row: 1, column: 1 }, patterns, arrays, known }
    }

    /// Gives nothing where the engine's result could not be trusted.
    pub fn checked(&mut self, mut tree: Node, at: At) -> Option<Node> {
        self.at = at;
        self.check(&mut tree).map(|()| tree)
    }

    pub fn mended(&mut self, mut tree: Node, is_array: bool) -> Node {
        self.arrays.clear();
        if !is_array {
            add_implicit_intersection(&mut tree, true);
            keep_arrays_whole(&mut tree, false);
        }
        self.mend(&mut tree).map_or(Node::ErrorKind(Error::NIMPL), |()| tree)
    }

    fn check(&mut self, node: &mut Node) -> Option<()> {
        let name = function_name(node);
        let is_doubtful = match node {
            // The engine's INDEX gives values, so a range can't end in one.
            Node::ParseErrorKind { .. } | Node::OpRangeKind { .. } => true,
            Node::FunctionKind { args, .. } if !takes_count(&name, args.len()) => true,
            Node::FunctionKind { args, .. } => match (&*name, &args[..]) {
                ("TEXT", [_, Node::StringKind(format)]) => {
                    format.contains('@') || format.contains("[$") || !format.is_ascii()
                }
                // Excel's search by halves ends anywhere in such keys, unless it is meant to find the last.
                (_, [sought, keys, ..]) if is_approximate(&name, args) => {
                    !matches!(sought, Node::NumberKind(1e15..)) && self.has_unsorted_keys(&name, keys)
                }
                ("OFFSET" | "ROW" | "COLUMN", [start, ..]) => function_name(start) == "INDEX",
                // İ becomes two letters in the engine's lower case, and its order is not a dictionary's.
                ("LOWER" | "PROPER" | "SEARCH", _) => args.iter_mut().any(|own| self.reads(own, Trait::DottedI)),
                ("SORT" | "SORTBY", _) => args.iter_mut().any(|own| self.reads(own, Trait::Accents)),
                _ => false,
            },
            _ => false,
        };
        (!is_doubtful).then_some(())?;
        parts(node).into_iter().try_for_each(|part| self.check(part))
    }

    fn has_unsorted_keys(&mut self, function: &str, keys: &Node) -> bool {
        cells(keys, self.at).is_some_and(|(sheet, area)| {
            let is_across = function == "HLOOKUP" || function != "VLOOKUP" && area.width() > area.height();
            let line = if is_across { Area { bottom: area.top, ..area } } else { Area { right: area.left, ..area } };
            self.has(Trait::Unsorted, sheet, line)
        })
    }

    fn reads(&mut self, node: &mut Node, wanted: Trait) -> bool {
        match cells(node, self.at) {
            Some((sheet, area)) => self.has(wanted, sheet, area),
            None if matches!(node, Node::StringKind(text) if text.contains('İ')) => true,
            None => parts(node).into_iter().any(|part| self.reads(part, wanted)),
        }
    }

    fn has(&mut self, wanted: Trait, sheet: usize, area: Area) -> bool {
        let values = || self.content.sheets[sheet].cells_in(area).map(|(_, cell)| &cell.value);
        let mut texts = values().filter_map(Value::text);
        *self.known.entry((wanted, sheet, area)).or_insert_with(|| match wanted {
            Trait::DottedI => texts.any(|text| text.contains('İ')),
            Trait::Accents => texts.any(|text| !text.is_ascii()),
            Trait::Unsorted => {
                let numbers =
                    values().filter_map(|value| if let Value::Number(own) = value { Some(own) } else { None });
                !numbers.is_sorted() || !texts.map(str::to_uppercase).is_sorted()
            }
        })
    }

    fn mend(&mut self, node: &mut Node) -> Option<()> {
        let name = function_name(node);
        let mut variable = None;
        for (index, part) in parts(node).into_iter().enumerate() {
            self.mend(part)?;
            if name == "LET" {
                let is_array = self.is_array(part);
                self.arrays.extend(variable.take().filter(|_| is_array));
                if let (Node::NamedVariableKind { name, .. }, 0) = (part, index % 2) {
                    variable = Some(name.to_lowercase());
                }
            }
        }
        let is_on_text = matches!(node, Node::OpConcatenateKind { .. }) || is_in(ON_TEXT, &name);
        let singles = single_arguments(node);
        for (index, part) in parts(node).into_iter().enumerate() {
            match (&*name, index, &mut *part) {
                (_, _, Node::StringKind(test)) if name.trim_end_matches('S').ends_with("IF") && name.len() > 3 => {
                    *test = without_percent(test).unwrap_or(std::mem::take(test));
                }
                (
                    _,
                    _,
                    Node::StringKind(_) | Node::NumberKind(_) | Node::EmptyArgKind | Node::OpConcatenateKind { .. },
                ) if name != "TEXT" => {}
                ("TEXT", 0, _) => self.apply(NUDGED, part),
                ("HOUR" | "MINUTE" | "SECOND", ..) => self.apply(TO_THE_SECOND, part),
                _ if is_on_text => self.apply(AS_SHOWN, part),
                _ => {}
            }
        }
        let mut arrays = Vec::new();
        for (part, is_single) in parts(node).into_iter().zip(singles) {
            if name.is_empty() || is_in(BRANCHING, &name) || is_in(SPILLING, &name) || !self.is_array(part) {
                continue;
            } else if is_single {
                let item = Node::NamedVariableKind { name: format!("item{}_", arrays.len()), id: None };
                arrays.push(std::mem::replace(part, item));
            } else if is_range(part) {
                continue;
            } else if is_in(TAKING_NUMBERS, &name) {
                *part = self.patterns.filled(ONLY_NUMBERS, vec![take(part)]);
            } else if !is_in(TAKING_ARRAYS, &name) {
                return None;
            }
        }
        self.replace_call(&name, node);
        if !arrays.is_empty() {
            let pattern = for_each(arrays.len());
            arrays.push(take(node));
            *node = self.patterns.filled(&pattern, arrays);
        }
        Some(())
    }

    /// To the value, or to each of an array's.
    fn apply(&mut self, pattern: &str, node: &mut Node) {
        let each = format!("MAP(_0,LAMBDA(each_,{}))", pattern.replace("_0", "each_"));
        let pattern = if self.is_array(node) { &each } else { pattern };
        *node = self.patterns.filled(pattern, vec![take(node)]);
    }

    fn replace_call(&mut self, name: &str, node: &mut Node) {
        let Node::FunctionKind { args, .. } = node else { return };
        let lookup = |keys: &str, place: &str, result: &str| {
            format!("LET(x_,_0,t_,_1,k_,{keys},p_,{place},IF(ISERROR(x_),x_,IF(p_=0,NA(),{result})))")
        };
        let is_approximate = is_approximate(name, args);
        // The engine's VLOOKUP takes an empty cell for a 0.
        let place = if is_approximate { NOT_ABOVE } else { "IFNA(MATCH(x_,k_,0),0)" };
        let is_exact = || args.get(3).is_some_and(is_off);
        let pattern = match name {
            "VLOOKUP" if is_approximate || is_exact() => lookup("INDEX(t_,0,1)", place, "INDEX(t_,p_,_2)"),
            "HLOOKUP" if is_approximate || is_exact() => lookup("INDEX(t_,1,0)", place, "INDEX(t_,_2,p_)"),
            "MATCH" if is_approximate => lookup("t_", place, "p_"),
            "LOOKUP" if args.len() == 3 => lookup("t_", place, "INDEX(_2,p_)"),
            "LOOKUP" => lookup(
                "IF(COLUMNS(t_)>ROWS(t_),INDEX(t_,1,0),INDEX(t_,0,1))",
                place,
                "IF(COLUMNS(t_)>ROWS(t_),INDEX(t_,ROWS(t_),p_),INDEX(t_,p_,COLUMNS(t_)))",
            ),
            "XLOOKUP"
                if !args[1..3]
                    .iter()
                    .all(|own| cells(own, self.at).is_some_and(|(_, area)| area.width().min(area.height()) == 1)) =>
            {
                args.resize(6, Node::EmptyArgKind);
                for (index, default) in [(3, "NA()"), (4, "0"), (5, "1")] {
                    if args[index] == Node::EmptyArgKind {
                        args[index] = self.patterns.filled(default, Vec::new());
                    }
                }
                ARRAY_XLOOKUP.to_owned()
            }
            // The engine's own take no arrays.
            "TEXTJOIN" => joined("_0", "_1", 2..args.len()),
            "CONCAT" => joined(r#""""#, "FALSE", 0..args.len()),
            "COUNT" if !args.iter().all(is_range) && args.iter_mut().any(|own| self.is_array(own)) => {
                (0..args.len()).map(|n| COUNTED.replace("_0", &format!("_{n}"))).collect::<Vec<_>>().join("+")
            }
            "IFERROR" if !self.is_array(&mut args[0]) => HANDLED.to_owned(),
            _ => return,
        };
        *node = self.patterns.filled(&pattern, std::mem::take(args));
    }

    fn is_array(&self, node: &mut Node) -> bool {
        let name = function_name(node);
        match node {
            Node::RangeKind { .. } | Node::ArrayKind(_) | Node::SpillRangeOperator { .. } => true,
            Node::NamedVariableKind { name, .. } => self.arrays.contains(&name.to_lowercase()),
            Node::ImplicitIntersection { .. } | Node::LambdaDefKind { .. } => false,
            Node::FunctionKind { args, .. } => match &*name {
                "INDEX" => args[1..].iter().any(|own| matches!(own, Node::NumberKind(0.0) | Node::EmptyArgKind)),
                "OFFSET" => args.len() > 3 || self.is_array(&mut args[0]),
                "LET" => args.last_mut().is_some_and(|result| self.is_array(result)),
                _ => is_in(SPILLING, &name) || is_in(BRANCHING, &name) && args.iter_mut().any(|own| self.is_array(own)),
            },
            _ => parts(node).into_iter().any(|part| self.is_array(part)),
        }
    }
}

/// Takes back the engine's narrowing of ranges where Excel has none.
fn keep_arrays_whole(node: &mut Node, is_over_arrays: bool) {
    if let (Node::ImplicitIntersection { automatic: true, child }, true) = (&mut *node, is_over_arrays) {
        *node = take(child);
    }
    let name = function_name(node);
    for (index, part) in parts(node).into_iter().enumerate() {
        let begins = is_in(OVER_ARRAYS, &name) && (name != "LOOKUP" || index > 0) || name == "INDEX" && index == 0;
        keep_arrays_whole(part, begins || is_over_arrays && name != "IF");
    }
}

/// Calculates the last filling for each item of the others. A row and a column meet as a table.
fn for_each(count: usize) -> String {
    let list = |item: &dyn Fn(usize) -> String, separator| (0..count).map(item).collect::<Vec<_>>().join(separator);
    let function = format!("LAMBDA({},_{count})", list(&|n| format!("item{n}_"), ","));
    if count == 1 {
        return format!("MAP(_0,{function})");
    }
    format!(
        "LET({},shape_,{},MAP({},{function}))",
        list(&|n| format!("array{n}_,_{n}"), ","),
        list(&|n| format!("MAP(array{n}_,LAMBDA(any_,1))"), "*"),
        list(&|n| format!("IF(shape_,array{n}_)"), ","),
    )
}

fn joined(separator: &str, skips_empty: &str, texts: Range<usize>) -> String {
    let add = |n| format!(r#"REDUCE("",_{n},LAMBDA(s_,v_,IF(IF(skips_,v_&""="",FALSE),s_,s_&d_&v_)))"#);
    let all = texts.map(add).collect::<Vec<_>>().join("&");
    format!("LET(d_,{separator},skips_,{skips_empty},MID({all},LEN(d_)+1,32767))")
}

fn is_range(node: &Node) -> bool {
    matches!(node, Node::RangeKind { .. } | Node::SpillRangeOperator { .. })
        || is_in("OFFSET INDIRECT", &function_name(node))
}

fn is_off(switch: &Node) -> bool {
    matches!(switch, Node::BooleanKind(false) | Node::NumberKind(0.0) | Node::EmptyArgKind)
        || function_name(switch) == "FALSE"
}

fn is_approximate(function: &str, arguments: &[Node]) -> bool {
    let is_on = |switch: &Node| {
        matches!(switch, Node::BooleanKind(true) | Node::NumberKind(1.0)) || function_name(switch) == "TRUE"
    };
    match function {
        "VLOOKUP" | "HLOOKUP" => arguments.get(3).is_none_or(is_on),
        "MATCH" => arguments.get(2).is_none_or(is_on),
        other => other == "LOOKUP",
    }
}

/// `>10%` as `>10e-2`.
fn without_percent(test: &str) -> Option<String> {
    let rest = test.strip_suffix('%')?;
    rest.trim_start_matches(['<', '>', '=']).parse::<f64>().ok().map(|_| format!("{rest}e-2"))
}
