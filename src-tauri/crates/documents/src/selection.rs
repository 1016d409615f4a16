//! The part of a document that is asked for.

use std::ops::RangeInclusive;

use kalfa_office::book::Area;
use serde::{Deserialize, Serialize};

/// The default is all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    sheet: Option<String>,
    range: Option<String>,
    /// Or slides.
    pages: Vec<RangeInclusive<u32>>,
}

impl Selection {
    /// Takes a range such as `A1:D20` or `Sales!B:C`, and pages such as `3` or `2-4,9`. The error says what to write.
    pub fn new(sheet: Option<&str>, range: Option<&str>, pages: Option<&str>) -> Result<Self, String> {
        let [sheet, range, pages] = [sheet, range, pages].map(|text| text.filter(|text| !text.trim().is_empty()));
        let (sheet, range) = match range.and_then(|range| range.rsplit_once('!')) {
            Some((own, cells)) => (Some(own.trim_matches('\'')), Some(cells.trim())),
            None => (sheet, range.map(str::trim)),
        };
        if range.is_some_and(|range| Area::parse(range).is_none()) {
            return Err("range must look like A1:D20, B:C or 5:40".to_owned());
        }
        let span = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            let last = if last.trim().is_empty() { u32::MAX } else { last.trim().parse().ok()? };
            Some(first.trim().parse().ok()?..=last).filter(|span| *span.start() > 0 && !span.is_empty())
        };
        let pages = pages.into_iter().flat_map(|list| list.split(',')).map(span).collect::<Option<_>>();
        let pages = pages.ok_or("pages must look like 3 or 2-4,9")?;
        Ok(Self { sheet: sheet.map(str::to_owned), range: range.map(str::to_owned), pages })
    }

    pub fn of_pages(numbers: &[u32]) -> Self {
        Self { pages: numbers.iter().map(|number| *number..=*number).collect(), ..Self::default() }
    }

    /// Without its range and pages.
    pub fn of_whole_sheet(&self) -> Self {
        Self { sheet: self.sheet.clone(), ..Self::default() }
    }

    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
    }

    pub(crate) fn area(&self) -> Option<Area> {
        Area::parse(self.range.as_ref()?)
    }

    pub fn names_pages(&self) -> bool {
        !self.pages.is_empty()
    }

    pub fn has_page(&self, number: u32) -> bool {
        self.pages.is_empty() || self.pages.iter().any(|span| span.contains(&number))
    }

    pub(crate) fn has_sheet(&self, name: &str) -> bool {
        self.sheet.as_ref().is_none_or(|wanted| wanted.trim().to_lowercase() == name.trim().to_lowercase())
    }
}
