//! Brings the rows of a table that all templates share into page order. A page whose template is learnt late comes
//! out of turn.

use crate::error::Error;
use crate::output::tables::{Rows, Table};
use crate::wrapper::Row;

/// Rows in page order, and for each of their pages its number and how many it has.
struct Run {
    rows: Table,
    pages: Vec<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct Ordered {
    runs: Vec<Run>,
}

impl Ordered {
    pub fn add(&mut self, page: usize, rows: &[Row], empty: impl FnOnce() -> Table) -> Result<(), Error> {
        if rows.is_empty() {
            return Ok(());
        }
        let goes_on = |run: &Run| run.pages.last().is_some_and(|&(last, _)| (last as usize) < page);
        let place = self.runs.iter().position(goes_on).unwrap_or_else(|| {
            self.runs.push(Run { rows: empty(), pages: Vec::new() });
            self.runs.len() - 1
        });
        self.runs[place].pages.push((page as u32, rows.len() as u32));
        self.runs[place].rows.add(&Rows::pack(rows))
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row, Error>> {
        let numbered = self.runs.iter().map(|Run { rows, pages }| {
            let numbers = pages.iter().flat_map(|&(page, count)| std::iter::repeat_n(page, count as usize));
            numbers.zip(rows.stored_rows()).peekable()
        });
        let mut runs: Vec<_> = numbered.collect();
        std::iter::from_fn(move || {
            let (_, first) =
                runs.iter_mut().filter_map(|run| Some((run.peek()?.0, run))).min_by_key(|(page, _)| *page)?;
            first.next().map(|(_, row)| row)
        })
    }
}
