//! A copy of a deck for the layout, which is never saved.

use crate::xml::{all, below, source};
use crate::{Package, Result};

/// The layout draws a chart's value labels in white, unless the chart as a whole names a colour for its text.
pub fn for_printing(file: &[u8]) -> Result<Vec<u8>> {
    let mut package = Package::open(file)?;
    for part in package.parts().iter().filter(|part| part.starts_with("ppt/charts/chart")) {
        package.patch(part, |root, patch| {
            let style = all(root, "dLbls")
                .filter_map(|labels| below(labels, &["txPr"]))
                .find(|style| all(*style, "solidFill").count() > 0);
            if let (Some(style), Some(chart), None) = (style, below(root, &["chart"]), below(root, &["txPr"])) {
                patch.after(chart, source(style));
            }
        })?;
    }
    package.packed()
}
