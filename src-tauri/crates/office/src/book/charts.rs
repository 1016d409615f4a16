//! Excel's own charts, which follow their cells.

use rust_xlsxwriter::{self as writer, ChartFormat, ChartLegendPosition, ChartLine, ChartSolidFill, ChartType};
use serde::Deserialize;

use super::formula::{Kind, tokens};
use super::sheet::put_child;
use super::{Area, At, Book, Cell, Sheet, Value};
use crate::package::DECLARATION;
use crate::xml::{Node, all, below, escaped, is_within, name, number, prefix, prefixed, source};
use crate::{Package, Result, damaged, refuse};

const COLOURS: [u32; 8] = [0x2F5D8A, 0xE08E3C, 0x5B9F6B, 0xB5484D, 0x7D6BAF, 0x4AA3B5, 0xC9A227, 0x7F7F7F];
const DRAWING: &str = "application/vnd.openxmlformats-officedocument.drawing+xml";
const SPACES: &str = r#"xmlns:xdr="http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main""#;
const CHART_SPACE: &str = "http://schemas.openxmlformats.org/drawingml/2006/chart";
/// In columns and rows of the usual size.
const SIZE: (u32, u32) = (9, 18);
const MOST_POINTS: u32 = 32_000;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    Column,
    Bar,
    Line,
    Pie,
    Scatter,
}

pub struct Chart {
    pub kind: ChartKind,
    /// The sheet's position, and cells with headings in their first row and categories in their first column.
    pub data: (usize, Area),
    /// Its top left cell.
    pub at: At,
    pub title: Option<String>,
}

/// What a chart draws.
pub(super) fn ranges(chart: Node<'_, '_>) -> Vec<String> {
    all(chart, "f").filter_map(|range| range.text()).map(Into::into).collect()
}

impl Book {
    /// The parts of those on one sheet.
    pub fn charts_on(&self, sheet_part: &str) -> Result<Vec<String>> {
        let mut charts = Vec::new();
        for drawing in self.package.related(sheet_part, "drawing")? {
            charts.extend(
                [self.package.related(&drawing, "chart")?, self.package.related(&drawing, "chartEx")?].concat(),
            );
        }
        Ok(charts)
    }

    pub(super) fn charts(&self) -> Result<Vec<String>> {
        let on_sheets =
            self.content.sheets.iter().filter(|sheet| !sheet.part.is_empty()).map(|sheet| self.charts_on(&sheet.part));
        Ok(on_sheets.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn add_chart(&mut self, sheet: usize, chart: &Chart) -> Result<()> {
        let (own, (source, data)) = (self.grid(sheet)?.part.clone(), chart.data);
        if !(2..=256).contains(&data.width())
            || !(2..=MOST_POINTS).contains(&data.height())
            || chart.kind == ChartKind::Pie && data.width() > 2
        {
            refuse!(
                "data needs a row of headings and a column of categories beside its numbers, as in \"A1:B13\". A pie takes one column of numbers"
            );
        }
        let sample = written(chart, &self.content.sheets[source].name).map_err(damaged)?;
        let part = self.package.add_from(&Package::open(&sample)?, "xl/charts/chart1.xml")?;
        let drawing = match self.package.related(&own, "drawing")?.pop() {
            Some(drawing) => drawing,
            None => {
                let drawing = self.package.add(
                    "xl/drawings/drawing1.xml",
                    DRAWING,
                    format!("{DECLARATION}<xdr:wsDr {SPACES}/>"),
                )?;
                let link = self.package.relate(&own, "drawing", &drawing)?;
                self.grid(sheet)?
                    .patch_frame(|root, patch| put_child(root, patch, "drawing", &format!("<drawing {link}/>")))?;
                drawing
            }
        };
        let link = self.package.relate(&drawing, "chart", &part)?;
        self.package.patch(&drawing, |root, patch| {
            let id = all(root, "cNvPr").filter_map(|shape| number(shape, "id")).max().unwrap_or(1).saturating_add(1);
            patch.append(root, &anchor(chart.at, id, &link));
        })?;
        let covered =
            Area { bottom: chart.at.row + SIZE.1 - 1, right: chart.at.column + SIZE.0 - 1, ..chart.at.into() };
        let hidden = self.content.sheets[sheet].cells_in(covered).find(|(_, cell)| cell.is_filled()).map(|(at, _)| at);
        hidden.into_iter().for_each(|at| self.find("A new chart hides cells, from", self.content.place(sheet, at)));
        self.changed_charts.push(part);
        Ok(())
    }

    /// Makes every chart show what its cells hold now.
    pub fn renew_charts(&mut self) -> Result<()> {
        self.charts()?.iter().try_for_each(|chart| self.renew_chart(chart))
    }

    /// A chart keeps a copy of its numbers, from which previews draw it.
    pub(super) fn renew_chart(&mut self, part: &str) -> Result<()> {
        let ((), new) = crate::patch::Patch::apply(&self.package.text(part)?, |root, patch| {
            for holder in root.descendants().filter(|node| matches!(name(*node), "numRef" | "strRef")) {
                let Some(range) = below(holder, &["f"]) else { continue };
                let old = range.next_sibling_element().filter(|next| name(*next).ends_with("Cache"));
                let format = old.and_then(|old| below(old, &["formatCode"])).and_then(|code| code.text());
                let Some((sheet, area)) = self.line_of(range.text().unwrap_or_default()) else { continue };
                let is_label = |(_, cell): (At, &Cell)| cell.value.text().is_some();
                let has_labels = is_within(holder, &["cat", "xVal"]) && sheet.cells_in(area).any(is_label);
                let is_of_numbers = name(holder) == "numRef" && !has_labels;
                let copy = prefixed(prefix(holder), &self.copy_of(sheet, area, is_of_numbers, format));
                let tag = format!("{}{}", prefix(holder), if is_of_numbers { "numRef" } else { "strRef" });
                patch.splice(holder.range(), format!("<{tag}>{}{copy}</{tag}>", source(range)));
            }
            Ok(())
        })?;
        new.into_iter().for_each(|new| self.package.set(part, new));
        Ok(())
    }

    /// The cells, if they are a part of one row or column.
    fn line_of(&self, range: &str) -> Option<(&Sheet, Area)> {
        let [token] = tokens(range)[..] else { return None };
        let Kind::Reference(reference) = token.kind else { return None };
        let (sheet, area) = (&self.content.sheets[self.position(&token.sheets()?.0)?], reference.area());
        (area.width().min(area.height()) == 1 && area.width().max(area.height()) <= MOST_POINTS)
            .then_some((sheet, area))
    }

    fn copy_of(&self, sheet: &Sheet, area: Area, is_of_numbers: bool, format: Option<&str>) -> String {
        let count = area.width().max(area.height());
        let points = sheet.cells_in(area).filter_map(|(at, cell)| {
            let value = match cell.value {
                Value::Number(number) if is_of_numbers => number.to_string(),
                _ if is_of_numbers || cell.value == Value::Empty => return None,
                _ => escaped(&self.shown(cell)),
            };
            Some(format!(r#"<pt idx="{}"><v>{value}</v></pt>"#, at.row - area.top + at.column - area.left))
        });
        let points = format!(r#"<ptCount val="{count}"/>{}"#, points.collect::<String>());
        let format = escaped(format.unwrap_or(&self.styles.format(sheet.style_at(area.first())).code));
        match is_of_numbers {
            true => format!("<numCache><formatCode>{format}</formatCode>{points}</numCache>"),
            false => format!("<strCache>{points}</strCache>"),
        }
    }
}

/// A workbook with nothing but the chart.
fn written(wanted: &Chart, sheet: &str) -> std::result::Result<Vec<u8>, writer::XlsxError> {
    let mut chart = writer::Chart::new(match wanted.kind {
        ChartKind::Column => ChartType::Column,
        ChartKind::Bar => ChartType::Bar,
        ChartKind::Line => ChartType::Line,
        ChartKind::Pie => ChartType::Pie,
        ChartKind::Scatter => ChartType::Scatter,
    });
    let data = wanted.data.1;
    let (top, bottom, left) = (data.top - 1, data.bottom - 1, data.left as u16 - 1);
    for (column, colour) in (left + 1..data.right as u16).zip(COLOURS.into_iter().cycle()) {
        let series = chart.add_series().set_name((sheet, top, column));
        series.set_categories((sheet, top + 1, left, bottom, left)).set_values((
            sheet,
            top + 1,
            column,
            bottom,
            column,
        ));
        match wanted.kind {
            ChartKind::Column | ChartKind::Bar => {
                series.set_gap(60).set_format(ChartSolidFill::new().set_color(colour))
            }
            ChartKind::Line => series.set_format(ChartLine::new().set_color(colour).set_width(2.25)),
            ChartKind::Pie => series.set_data_label(writer::ChartDataLabel::new().show_percentage()),
            ChartKind::Scatter => series,
        };
    }
    if let Some(title) = &wanted.title {
        // The writer would take a title that starts with = for a range.
        chart.title().set_name(title.trim_start_matches('=')).set_font(writer::ChartFont::new().set_size(14));
    }
    if data.width() == 2 && wanted.kind != ChartKind::Pie {
        chart.legend().set_hidden();
    } else {
        chart.legend().set_position(ChartLegendPosition::Bottom);
    }
    let values = if wanted.kind == ChartKind::Bar { chart.x_axis() } else { chart.y_axis() };
    values.set_major_gridlines_line(ChartLine::new().set_color(0xD9D9D9)).set_format(ChartFormat::new().set_no_line());
    let mut book = writer::Workbook::new();
    book.add_worksheet().set_name(sheet)?.insert_chart(0, 0, &chart)?;
    book.save_to_buffer()
}

fn anchor(at: At, id: u32, link: &str) -> String {
    let corner = |tag: &str, column: u32, row: u32| {
        format!(
            "<xdr:{tag}><xdr:col>{column}</xdr:col><xdr:colOff>0</xdr:colOff><xdr:row>{row}</xdr:row><xdr:rowOff>0</xdr:rowOff></xdr:{tag}>"
        )
    };
    let (from, to) =
        (corner("from", at.column - 1, at.row - 1), corner("to", at.column - 1 + SIZE.0, at.row - 1 + SIZE.1));
    [
        &format!(r#"<xdr:twoCellAnchor editAs="oneCell" {SPACES}>{from}{to}<xdr:graphicFrame macro="">"#),
        &format!(r#"<xdr:nvGraphicFramePr><xdr:cNvPr id="{id}" name="Chart {id}"/><xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>"#),
        r#"<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>"#,
        &format!(r#"<a:graphic><a:graphicData uri="{CHART_SPACE}"><c:chart xmlns:c="{CHART_SPACE}" {link}/></a:graphicData></a:graphic>"#),
        "</xdr:graphicFrame><xdr:clientData/></xdr:twoCellAnchor>",
    ]
    .concat()
}
