use std::time::Duration;

use kalfa_protocol::{Measure, Unreadable};

pub(crate) struct Limit(Measure, u64);

pub const LARGEST_FILE: u64 = 250_000_000;
/// In bytes.
pub const MOST_READING_MEMORY: u64 = 2_000_000_000;
pub const LONGEST_READING: Duration = Duration::from_secs(120);
pub(crate) const SIZE: Limit = Limit(Measure::Megabytes, LARGEST_FILE / 1_000_000);
pub(crate) const UNPACKED: Limit = Limit(Measure::UnpackedMegabytes, kalfa_office::MOST_UNPACKED / 1_000_000);
pub(crate) const PAGES: Limit = Limit(Measure::Pages, 10_000);
pub(crate) const CELLS: Limit = Limit(Measure::Cells, kalfa_office::MOST_CELLS);
pub(crate) const MEMORY: Limit = Limit(Measure::MegabytesOfMemory, MOST_READING_MEMORY / 1_000_000);
pub(crate) const PIXELS: Limit = Limit(Measure::Megapixels, 250);

impl Limit {
    pub fn check(&self, amount: u64) -> Result<(), Unreadable> {
        if amount > self.1 { Err(self.passed()) } else { Ok(()) }
    }

    pub fn passed(&self) -> Unreadable {
        Unreadable::TooLarge { measure: self.0, most: self.1 }
    }

    /// For a limit in millions.
    pub fn check_units(&self, units: u64) -> Result<(), Unreadable> {
        self.check(units.div_ceil(1_000_000))
    }
}
