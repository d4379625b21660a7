//! A candidate read into the rows of one table.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Sample;
use super::candidates::Candidate;
use crate::learn::decide::{Origin, Source};
use crate::learn::stats::{share, spread};
use crate::wrapper::{Match, Pattern, Place, Role, Slot, SlotId, Take};

const MAX_ROWS: usize = 1500;

#[derive(Clone)]
pub(super) struct Column<'a> {
    /// The first that has a value gives the cell.
    pub sources: Vec<&'a Candidate<'a>>,
    pub cells: Vec<Vec<&'a str>>,
    /// Equal for cells that differ only in spacing. An empty cell has 0.
    pub digests: Vec<u64>,
}

/// The page and record of each sampled row.
pub(super) fn rows(sample: &Sample<'_>, list: &Place) -> Vec<(usize, usize)> {
    let of_page = |(page, matched): (usize, &Match)| {
        matched
            .rows(sample.pattern, sample.pages[page], list.slot, &list.core)
            .into_iter()
            .map(move |record| (page, record))
    };
    spread(sample.matches.iter().enumerate().flat_map(of_page).collect(), MAX_ROWS)
}

pub(super) fn cell<'a>(sample: &Sample<'a>, candidate: &Candidate<'_>, (page, record): (usize, usize)) -> Vec<&'a str> {
    let (matched, locator) = (&sample.matches[page], &candidate.locator);
    let applies = sample.pattern.reaches(matched.records[record].list, locator.anchor());
    let hits = if applies { locator.hits(sample.pattern, sample.pages[page], matched, record) } else { &[] };
    locator.values(sample.pages[page], hits).collect()
}

pub(super) fn read<'a>(
    sample: &Sample<'a>,
    candidate: &'a Candidate<'a>,
    rows: &[(usize, usize)],
) -> Option<Column<'a>> {
    let cells: Vec<Vec<&str>> = rows.iter().map(|&row| cell(sample, candidate, row)).collect();
    let digest = |cell: &Vec<&str>| {
        let unspaced: Vec<u8> =
            cell.iter().flat_map(|value| value.bytes()).filter(|byte| !byte.is_ascii_whitespace()).collect();
        if cell.is_empty() { 0 } else { xxh3_64_with_seed(&unspaced, 1) }
    };
    let column = Column { sources: vec![candidate], digests: cells.iter().map(digest).collect(), cells };
    (column.filled() > 0).then_some(column)
}

impl<'a> Column<'a> {
    pub fn first(&self) -> &'a Candidate<'a> {
        self.sources[0]
    }

    pub fn take(&self) -> Take {
        self.first().locator.take
    }

    /// Where it stands on the page.
    pub fn position(&self) -> (SlotId, Take) {
        self.sources.iter().map(|source| (source.locator.slot, source.locator.take)).min().unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.cells.iter().flatten().copied()
    }

    pub fn filled(&self) -> usize {
        self.digests.iter().filter(|&&digest| digest != 0).count()
    }

    pub fn fill(&self) -> f32 {
        self.filled() as f32 / self.cells.len() as f32
    }

    pub fn distinct(&self) -> usize {
        self.digests.iter().filter(|&&digest| digest != 0).collect::<FxHashSet<_>>().len()
    }

    pub fn is_constant(&self) -> bool {
        self.filled() > 1 && self.distinct() == 1
    }

    pub fn is_multiple(&self) -> bool {
        self.cells.iter().any(|cell| cell.len() > 1)
    }

    pub fn mean_length(&self) -> usize {
        self.values().map(str::len).sum::<usize>() / self.values().count().max(1)
    }

    /// The share of its values that pass `test`.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f32 {
        share(self.values().take(300), test)
    }

    /// The first of its sources that a reader sees.
    pub fn shown(&self) -> Option<&'a Candidate<'a>> {
        self.sources.iter().copied().find(|source| source.origin == Origin::Visible)
    }

    /// The captioned slot that it is a text of, if that caption names it.
    pub fn captioned(&self, pattern: &'a Pattern) -> Option<&'a Slot> {
        let shown = self.shown().filter(|shown| shown.locator.take == Take::Text)?;
        shown.hints.from(Source::Caption)?;
        pattern.lineage(shown.slot.id).take(5).find(|slot| slot.role == Role::Captioned)
    }

    /// The first value of each filled cell, with that of `other` in the same row.
    pub fn beside(&self, other: &Self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        self.cells.iter().zip(&other.cells).filter_map(|(own, theirs)| Some((*own.first()?, theirs.first().copied())))
    }

    /// Whether its links lead to many sites, as a column of home pages does.
    pub fn leads_away(&self) -> bool {
        let hosts = self.values().filter_map(|href| href.split_once("://")?.1.split('/').next());
        self.take() == Take::Href && hosts.collect::<FxHashSet<_>>().len() * 2 > self.values().count().max(3)
    }

    /// Lets `other` fill the cells that are empty.
    pub fn absorb(&mut self, other: Self) {
        self.sources.extend(other.sources);
        for (row, cell) in other.cells.into_iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            if self.digests[row] == 0 {
                (self.cells[row], self.digests[row]) = (cell, other.digests[row]);
            }
        }
    }
}
