//! Turns a matched page into the rows of its template's tables.

use serde_json::Value;
use smallvec::{SmallVec, smallvec};

use super::confirm::{Corrections, Doubt};
use super::{Field, Locator, Match, Pattern, Table, TableRole, Template};
use crate::page::HOLE;
use crate::page::content::Content;

/// A cell for each of the table's [`Template::columns`].
pub(crate) type Row = Vec<Value>;

/// A column of a [`Table`](crate::Table).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Column {
    /// Those that only keep the books start with `_`.
    pub name: String,
    /// The type's name in a Frictionless table schema, such as `string`, `array`, `integer`, `number`, `boolean`,
    /// `date` or `datetime`. Dates and times are ISO 8601 texts.
    pub kind: &'static str,
    /// The type of an array's values.
    pub item_kind: &'static str,
    /// The column that it is computed from.
    pub derived_from: Option<String>,
    /// Whether its times are in UTC. Otherwise they have no zone.
    pub is_utc: bool,
    /// How likely a field is a fact of its page or record, from 0 to 1.
    pub likelihood: Option<f32>,
}

impl Column {
    pub(crate) fn new(name: &str, kind: &'static str) -> Self {
        Self { name: name.to_owned(), kind, item_kind: "string", derived_from: None, is_utc: false, likelihood: None }
    }
}

impl Template {
    /// The table whose records hold those of `table`.
    pub fn table_around(&self, table: &Table) -> Option<usize> {
        let place = table.lists.first()?;
        let holds =
            |other: &Table, list| other.lists.iter().any(|other| (other.design, other.slot) == (place.design, list));
        let mut around = self.designs[place.design].pattern.lists_around(place.slot);
        around.find_map(|list| self.own_tables().iter().position(|other| holds(other, list)))
    }

    pub fn columns(&self, table: &Table) -> Vec<Column> {
        let mut columns = vec![Column::new("_page", "string")];
        columns.extend((table.role == TableRole::Records).then(|| Column::new("_row", "integer")));
        columns.extend(table.replies.then(|| Column::new("_parent", "integer")));
        columns.extend(self.table_around(table).map(|_| Column::new("_owner", "integer")));
        for field in &table.fields {
            let kind = if field.multiple { "array" } else { "string" };
            columns.extend(
                (!field.hidden).then(|| Column { likelihood: field.likelihood, ..Column::new(&field.name, kind) }),
            );
            columns.extend(field.derived.iter().map(|derived| Column {
                derived_from: (!field.hidden).then(|| field.name.clone()),
                is_utc: derived.is_utc(),
                ..Column::new(&derived.name, derived.kind())
            }));
        }
        columns
    }

    /// See [`super::Design::seen`].
    pub fn seen(&self) -> std::collections::BTreeSet<u32> {
        self.designs.iter().flat_map(|design| design.seen.iter().copied()).collect()
    }

    /// The page, matched against one design.
    pub fn reader<'a>(&'a self, design: usize, content: &'a Content) -> Reader<'a> {
        Reader::new(design, &self.designs[design].pattern, content)
    }

    /// The same, with each value confirmed.
    pub fn confirmed<'a>(&'a self, design: usize, content: &'a Content) -> Reader<'a> {
        let (mut reader, own) = (self.reader(design, content), &self.designs[design]);
        reader.confirm(&self.tables, &self.list_signs(design), &own.baseline);
        reader
    }

    /// The rows that a page gives to each table.
    pub fn rows(&self, reader: &Reader<'_>, page: &str) -> Vec<Vec<Row>> {
        let content = reader.content;
        let (filled, mut rows): (Vec<Vec<usize>>, Vec<Vec<Row>>) =
            self.own_tables().iter().map(|table| reader.filled_records(table).into_iter().unzip()).unzip();
        let records = &reader.matched.records;
        for ((table, own), rows) in self.tables.iter().zip(&filled).zip(&mut rows) {
            let around = self.table_around(table).map(|around| &filled[around]);
            let firsts = own.iter().filter(|_| table.replies).map(|&record| records[record].first);
            let by_node: rustc_hash::FxHashMap<_, _> = firsts.zip(1usize..).collect();
            for (place, (&record, row)) in own.iter().zip(rows).enumerate() {
                let answered = || content[records[record].first].reply_to.and_then(|node| by_node.get(&node).copied());
                let mut above =
                    std::iter::successors(Some(record), |&record| (record > 0).then(|| records[record].parent));
                let owner = around.map(|around| above.find_map(|record| Some(around.binary_search(&record).ok()? + 1)));
                let numbers = [
                    (table.role == TableRole::Records).then_some(Some(place + 1)),
                    table.replies.then(answered),
                    owner,
                ];
                row.splice(..0, [page.into()].into_iter().chain(numbers.into_iter().flatten().map(Value::from)));
            }
        }
        rows
    }
}

pub(crate) struct Reader<'a> {
    pub design: usize,
    pub pattern: &'a Pattern,
    pub content: &'a Content,
    pub matched: Match,
    /// These two are empty until [`Reader::confirm`].
    pub(super) corrections: Corrections,
    pub doubts: Vec<Doubt>,
}

impl<'a> Reader<'a> {
    pub fn new(design: usize, pattern: &'a Pattern, content: &'a Content) -> Self {
        let (matched, corrections) = (Match::new(pattern, content), Corrections::default());
        Self { design, pattern, content, matched, corrections, doubts: Vec::new() }
    }

    pub fn records(&self, table: &Table) -> Vec<usize> {
        match table.lists.iter().find(|place| place.design == self.design) {
            Some(place) => self.matched.rows(self.pattern, self.content, place.slot, &place.core),
            None => Vec::from_iter((table.role == TableRole::Page).then_some(0)),
        }
    }

    /// The filled cells of one field as text, each with the key of the page.
    pub fn cells(&self, table: &Table, field: &Field) -> Vec<(u64, String)> {
        let values = self.records(table).into_iter().filter_map(|record| self.values(field, record));
        values.map(|(_, values)| (self.content.page_key, values.join("\n"))).collect()
    }

    /// The records that give the table a row.
    pub fn row_records(&self, table: &Table) -> Vec<usize> {
        self.filled_records(table).into_iter().map(|(record, _)| record).collect()
    }

    /// The table's records with their cells. A record that holds no value of its own is no row.
    fn filled_records(&self, table: &Table) -> Vec<(usize, Row)> {
        let mut rows = Vec::new();
        for (index, record) in self.records(table).into_iter().map(|index| (index, &self.matched.records[index])) {
            // The core stays when a user drops its columns, and so do the rows.
            let core = table
                .lists
                .iter()
                .filter(|place| place.design == self.design)
                .flat_map(|place| place.core.iter().flatten());
            let has_core = || {
                core.clone()
                    .flat_map(|&slot| self.matched.hits_for(self.pattern, slot, index))
                    .any(|hit| self.content[hit.first].texts > 0)
            };
            let (mut cells, mut has_own) = (Row::with_capacity(2 * table.fields.len() + 4), record.list == 0);
            for field in &table.fields {
                let found = self.values(field, index);
                has_own |= found.as_ref().is_some_and(|(locator, _)| self.pattern.is_inside(locator.slot, record.list));
                let cell = match found {
                    None => Value::Null,
                    Some((_, values)) if field.multiple => {
                        values.into_iter().map(|value| (!self.is_hole(&value)).then_some(value)).collect()
                    }
                    Some((_, mut values)) if values.len() == 1 => values.pop().into(),
                    Some((_, values)) => values.join("\n").into(),
                };
                let place = cells.len();
                cells.extend((!field.hidden).then_some(Value::Null));
                cells.extend(field.derived.iter().map(|derived| derived.read(cell.as_str().unwrap_or_default())));
                if !field.hidden {
                    cells[place] = cell;
                }
            }
            if has_own || has_core() {
                rows.push((index, cells));
            }
        }
        rows
    }

    pub(super) fn is_hole(&self, value: &str) -> bool {
        self.content.is_response && value == HOLE
    }

    pub fn values<'f>(&self, field: &'f Field, record: usize) -> Option<(&'f Locator, SmallVec<[String; 1]>)> {
        if let Some(first) = field.locator(self.design).filter(|_| !self.corrections.is_empty())
            && let Some(corrected) = self.corrections.get(&first.cell_key(record))
        {
            return Some((first, smallvec![corrected.clone()?]));
        }
        let list = self.matched.records[record].list;
        let applies =
            |locator: &&Locator| locator.design == self.design && self.pattern.reaches(list, locator.anchor());
        field.locators.iter().filter(applies).find_map(|locator| {
            let hits = locator.hits(self.pattern, self.content, &self.matched, record);
            let values = locator.values(self.content, hits);
            let values: SmallVec<_> = values.map(|value| locator.finish(self.content, value)).collect();
            (!values.is_empty()).then_some((locator, values))
        })
    }
}
