//! Finds the formulas that read a cell, in a time that doesn't grow with their number.

use std::collections::HashMap;

use crate::book::{Area, At};

/// How many bits of a row's and of a column's number a grid drops. Each area lies in a grid whose tiles are about its size.
type Grid = (u32, u32);
type Tile = (usize, Grid, u32, u32);

#[derive(Clone, Default)]
pub(super) struct Readers {
    grids: Vec<(usize, Grid)>,
    tiles: HashMap<Tile, Vec<(Area, usize)>>,
}

impl Readers {
    pub fn add(&mut self, reader: usize, sheet: usize, area: Area) {
        let bits = |size: u32| size.next_power_of_two().ilog2();
        let grid = (bits(area.height()), bits(area.width()));
        if !self.grids.contains(&(sheet, grid)) {
            self.grids.push((sheet, grid));
        }
        for row in area.top >> grid.0..=area.bottom >> grid.0 {
            for column in area.left >> grid.1..=area.right >> grid.1 {
                self.tiles.entry((sheet, grid, row, column)).or_default().push((area, reader));
            }
        }
    }

    /// What it has given, it forgets, though a reader may come again through another of its areas or tiles.
    pub fn take(&mut self, sheet: usize, at: At, found: &mut Vec<usize>) {
        for (_, grid) in self.grids.iter().filter(|(own, _)| *own == sheet) {
            if let Some(areas) = self.tiles.get_mut(&(sheet, *grid, at.row >> grid.0, at.column >> grid.1)) {
                found.extend(areas.extract_if(.., |(area, _)| area.holds(at)).map(|(_, reader)| reader));
            }
        }
    }
}
