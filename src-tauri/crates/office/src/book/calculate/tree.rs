//! Helps to read and rebuild IronCalc's tree of a formula.

use std::collections::HashMap;

use ironcalc_base::expressions::parser::static_analysis::add_implicit_intersection;
use ironcalc_base::expressions::parser::{Node, new_parser_english};
use ironcalc_base::expressions::types::CellReferenceRC;
use ironcalc_base::language::get_default_language;

use crate::book::formula::is_in;
use crate::book::{Area, At};

pub(super) fn parts(node: &mut Node) -> Vec<&mut Node> {
    match node {
        Node::OpRangeKind { left, right }
        | Node::OpConcatenateKind { left, right }
        | Node::OpSumKind { left, right, .. }
        | Node::OpProductKind { left, right, .. }
        | Node::OpPowerKind { left, right }
        | Node::CompareKind { left, right, .. } => vec![left, right],
        Node::FunctionKind { args, .. } | Node::NamedFunctionKind { args, .. } => args.iter_mut().collect(),
        Node::LambdaCallKind { lambda, args } => args.iter_mut().chain([&mut **lambda]).collect(),
        Node::LambdaDefKind { body: only, .. }
        | Node::ImplicitIntersection { child: only, .. }
        | Node::SpillRangeOperator { child: only }
        | Node::UnaryKind { right: only, .. } => vec![only],
        _ => Vec::new(),
    }
}

pub(super) fn take(node: &mut Node) -> Node {
    std::mem::replace(node, Node::EmptyArgKind)
}

/// Empty unless it calls a function.
pub(super) fn function_name(node: &Node) -> String {
    match node {
        Node::FunctionKind { kind, .. } => kind.to_localized_name(get_default_language()),
        _ => String::new(),
    }
}

/// The sheet's position and the cells, if it is a plain reference in a formula at `at`.
pub(super) fn cells(node: &Node, at: At) -> Option<(usize, Area)> {
    let row = |number: i32, is_fixed: bool| if is_fixed { number as u32 } else { at.row.wrapping_add_signed(number) };
    let column =
        |number: i32, is_fixed: bool| if is_fixed { number as u32 } else { at.column.wrapping_add_signed(number) };
    match *node {
        Node::ReferenceKind { sheet_index, absolute_row, absolute_column, row: y, column: x, .. } => {
            Some((sheet_index as usize, At { row: row(y, absolute_row), column: column(x, absolute_column) }.into()))
        }
        Node::RangeKind {
            sheet_index,
            absolute_row1,
            absolute_column1,
            row1,
            column1,
            absolute_row2,
            absolute_column2,
            row2,
            column2,
            ..
        } => {
            let first = At { row: row(row1, absolute_row1), column: column(column1, absolute_column1) };
            let last = At { row: row(row2, absolute_row2), column: column(column2, absolute_column2) };
            Some((sheet_index as usize, Area::from(first).joined(last.into())))
        }
        _ => None,
    }
}

/// For each argument of a call, whether the function wants a single value there.
pub(super) fn single_arguments(call: &Node) -> Vec<bool> {
    let (Node::FunctionKind { kind, args }, name) = (call, function_name(call)) else { return Vec::new() };
    // The engine shows what it knows of a function only by where it would narrow a range down.
    let range = Node::OpRangeKind { left: Box::new(Node::EmptyArgKind), right: Box::new(Node::EmptyArgKind) };
    let mut probe = Node::FunctionKind { kind: kind.clone(), args: vec![range; args.len()] };
    add_implicit_intersection(&mut probe, false);
    let is = |names| is_in(names, &name);
    let is_single = |(index, argument): (usize, &mut Node)| {
        matches!(argument, Node::ImplicitIntersection { .. })
            || is("VLOOKUP HLOOKUP LOOKUP MATCH XMATCH XLOOKUP") && index == 0
            || is("SUMIF AVERAGEIF COUNTIF COUNTIFS") && index % 2 == 1
            || is("SUMIFS AVERAGEIFS MAXIFS MINIFS") && index > 0 && index % 2 == 0
    };
    parts(&mut probe).into_iter().enumerate().map(is_single).collect()
}

/// Makes trees from formulas with holes.
#[derive(Default)]
pub(super) struct Patterns {
    parsed: HashMap<String, Node>,
}

impl Patterns {
    /// `_0` stands for the first filling, and so on. Each is used once. Variables end in `_`, as people's own don't.
    pub fn filled(&mut self, pattern: &str, mut fillings: Vec<Node>) -> Node {
        let parse = |pattern: &String| {
            let place = CellReferenceRC { sheet: String::new(), row: 1, column: 1 };
            new_parser_english(vec![String::new()], Vec::new(), HashMap::new()).parse(pattern, &place)
        };
        let mut tree = self.parsed.entry(pattern.to_owned()).or_insert_with_key(parse).clone();
        fill(&mut tree, &mut fillings);
        tree
    }
}

fn fill(node: &mut Node, fillings: &mut [Node]) {
    let hole = match node {
        Node::NamedVariableKind { name, .. } => name.strip_prefix('_').and_then(|number| number.parse::<usize>().ok()),
        _ => None,
    };
    match hole {
        Some(hole) => *node = fillings.get_mut(hole).map_or(Node::EmptyArgKind, take),
        None => parts(node).into_iter().for_each(|part| fill(part, fillings)),
    }
}
