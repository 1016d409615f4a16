//! A sheet's charts, as numbers for the window to draw.

use kalfa_office::book::{LAST_COLUMN, LAST_ROW, Sheet};
use kalfa_office::xml::{Node, all, below, children, name, relation_ids, value};
use kalfa_office::{Package, Result};
use kalfa_protocol::{ChartSeries, ChartShape, GridChart};

use crate::read::drawings::points;

/// In rows and columns, for a chart that isn't tied to cells at both corners.
const USUAL_SIZE: (u32, u32) = (18, 9);

pub(super) fn on(package: &Package, sheet: &Sheet) -> Result<Vec<GridChart>> {
    let mut charts = Vec::new();
    for drawing in if package.has(&sheet.part) { package.related(&sheet.part, "drawing")? } else { Vec::new() } {
        let relations = package.relations(&drawing)?;
        let placed = |link: Node<'_, '_>| {
            let part = relation_ids(link).find_map(|id| relations.iter().find(|relation| relation.id == id))?;
            let corner = |tag| {
                let corner = link.ancestors().find_map(|outer| below(outer, &[tag]))?;
                let line = |tag| below(corner, &[tag])?.text()?.parse::<u32>().ok();
                Some((line("row")?.min(LAST_ROW), line("col")?.min(LAST_COLUMN)))
            };
            let from = corner("from").unwrap_or_default();
            Some((part.target.clone(), from, corner("to").unwrap_or((from.0 + USUAL_SIZE.0, from.1 + USUAL_SIZE.1))))
        };
        for (part, from, to) in
            package.read(&drawing, |root| all(root, "chart").filter_map(placed).collect::<Vec<_>>())?
        {
            charts.extend(package.read(&part, |root| chart(root, from, to)).ok());
        }
    }
    Ok(charts)
}

fn chart(root: Node<'_, '_>, from: (u32, u32), to: (u32, u32)) -> GridChart {
    let of = |series: Node<'_, '_>, tags: &[&str]| {
        series.children().filter(|own| tags.contains(&name(*own))).flat_map(points).collect::<Vec<_>>()
    };
    let one = |series: Node<'_, '_>| {
        let fill =
            below(series, &["spPr"]).and_then(|look| all(look, "srgbClr").next()).and_then(|own| value(own, &[]));
        ChartSeries {
            name: of(series, &["tx"]).join(" "),
            shape: series.parent().and_then(shape),
            colour: fill.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(|rgb| format!("#{rgb:06x}")),
            values: of(series, &["val", "yVal"])
                .iter()
                .map(|text| text.parse().ok().filter(|own: &f64| own.is_finite()))
                .collect(),
        }
    };
    let title = children(root, "chart").filter_map(|chart| below(chart, &["title"]));
    GridChart {
        title: title.flat_map(|title| all(title, "t").chain(all(title, "v"))).filter_map(|text| text.text()).collect(),
        from,
        to,
        is_stacked: all(root, "grouping").any(|own| matches!(value(own, &[]), Some("stacked" | "percentStacked"))),
        categories: all(root, "ser").next().map(|first| of(first, &["cat", "xVal"])).unwrap_or_default(),
        series: all(root, "ser").map(one).collect(),
    }
}

fn shape(plot: Node<'_, '_>) -> Option<ChartShape> {
    Some(match name(plot).trim_end_matches("Chart").trim_end_matches("3D") {
        "bar" if value(plot, &["barDir"]) == Some("bar") => ChartShape::Bar,
        "bar" => ChartShape::Column,
        "line" => ChartShape::Line,
        "area" => ChartShape::Area,
        "pie" => ChartShape::Pie,
        "doughnut" => ChartShape::Doughnut,
        "scatter" => ChartShape::Scatter,
        _ => return None,
    })
}
