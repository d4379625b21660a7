//! A band of a table whose rows and columns are two trees' preorder positions, the end included.

use std::ops::Range;

#[derive(Clone, Copy)]
struct Window {
    start: u32,
    end: u32,
    /// The number of cells in the rows above.
    offset: usize,
}

/// A window of columns for each row. Neither edge ever moves left from one row to the next.
pub(super) struct Corridor {
    windows: Vec<Window>,
    area: usize,
}

impl Corridor {
    pub fn new(rows: usize, windows: impl Iterator<Item = Range<u32>>) -> Self {
        let (mut placed, mut area) = (Vec::with_capacity(rows), 0);
        placed.extend(windows.map(|columns| {
            area += columns.len();
            Window { start: columns.start, end: columns.end, offset: area - columns.len() }
        }));
        Self { windows: placed, area }
    }

    pub fn whole(a_len: usize, b_len: usize) -> Self {
        Self::new(a_len + 1, std::iter::repeat_n(0..b_len as u32 + 1, a_len + 1))
    }

    pub fn area(&self) -> usize {
        self.area
    }

    #[inline(always)]
    pub fn columns(&self, row: usize) -> Range<usize> {
        self.windows[row].start as usize..self.windows[row].end as usize
    }

    /// The columns of `row` that lie in `bounds`, and where the first of them is stored.
    #[inline(always)]
    pub fn clip(&self, row: usize, bounds: &Range<usize>) -> (Range<usize>, usize) {
        let window = self.windows[row];
        let start = bounds.start.clamp(window.start as usize, window.end as usize);
        (start..bounds.end.min(window.end as usize).max(start), window.offset + start - window.start as usize)
    }

    /// Where a cell is stored, if it is in the corridor.
    #[inline(always)]
    pub fn index(&self, row: usize, column: usize) -> Option<usize> {
        let window = self.windows[row];
        self.columns(row).contains(&column).then(|| window.offset + column - window.start as usize)
    }
}
