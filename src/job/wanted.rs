//! Brings the rows of the table `wanted` into page order. A page whose template is learnt late comes out of turn.

use crate::error::Error;
use crate::output::tables::{Rows, Table, Tables};
use crate::wrapper::request::WANTED;

/// Rows in page order, and for each of their pages its number and how many it has.
struct Run {
    rows: Table,
    pages: Vec<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct Wanted {
    runs: Vec<Run>,
}

impl Wanted {
    pub fn add(&mut self, tables: &Tables, page: usize, rows: &Rows) -> Result<(), Error> {
        if rows.count == 0 {
            return Ok(());
        }
        let goes_on = |run: &Run| run.pages.last().is_some_and(|&(last, _)| (last as usize) < page);
        let place = self.runs.iter().position(goes_on).unwrap_or_else(|| {
            self.runs.push(Run { rows: tables.new_table(WANTED, tables.wrappers.wanted_columns()), pages: Vec::new() });
            self.runs.len() - 1
        });
        self.runs[place].pages.push((page as u32, rows.count as u32));
        self.runs[place].rows.add(rows)
    }

    pub fn finish(&self, tables: &Tables) -> Result<Table, Error> {
        let numbered = self.runs.iter().map(|Run { rows, pages }| {
            let numbers = pages.iter().flat_map(|&(page, count)| std::iter::repeat_n(page, count as usize));
            numbers.zip(rows.stored_rows()).peekable()
        });
        let mut runs: Vec<_> = numbered.collect();
        let next = || {
            let (_, first) =
                runs.iter_mut().filter_map(|run| Some((run.peek()?.0, run))).min_by_key(|(page, _)| *page)?;
            first.next().map(|(_, row)| row)
        };
        tables.wanted(&tables.wrappers, std::iter::from_fn(next))
    }
}
