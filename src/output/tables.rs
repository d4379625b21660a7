//! The tables of a job, as its caller and the writers get them. All their rows share one [`Store`].

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::parked::Parking;
use super::summary::Summary;
use crate::error::Error;
use crate::source::store::{Extent, Scratch, Store};
use crate::wrapper::request::WANTED;
use crate::wrapper::{Column, Row, TableRole, Template, Wrappers};

pub(crate) const PAGES: &str = "pages";
pub(crate) const DOUBTS: &str = "doubts";
pub(crate) const REPAIRS: &str = "repairs";
const PACKED: &str = "these rows were packed by `Rows::pack`";
const TABLE_BUFFER_BYTES: usize = 256 << 10;
const ALL_BUFFERS_BYTES: usize = 8 << 20;

/// Some rows of one table, packed on the thread that found them.
#[derive(Default)]
pub(crate) struct Rows {
    pub count: usize,
    filled: Vec<usize>,
    /// A JSON array a line.
    lines: Vec<u8>,
}

impl Rows {
    pub fn pack(rows: &[Row]) -> Self {
        let mut packed =
            Self { count: rows.len(), filled: vec![0; rows.first().map_or(0, Vec::len)], lines: Vec::new() };
        for row in rows {
            packed.filled.iter_mut().zip(row).for_each(|(filled, cell)| *filled += usize::from(!cell.is_null()));
            serde_json::to_writer(&mut packed.lines, row).expect("writing to memory cannot fail");
            packed.lines.push(b'\n');
        }
        packed
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ForeignKey {
    pub columns: Vec<String>,
    /// The table whose primary key they hold.
    pub table: String,
}

impl ForeignKey {
    pub fn new(columns: &[&str], table: &str) -> Self {
        Self { columns: columns.iter().map(ToString::to_string).collect(), table: table.to_owned() }
    }
}

/// Rows under named columns. A missing value is null, and several values are an array.
#[derive(Debug)]
pub struct Table {
    pub(crate) name: String,
    pub(crate) columns: Vec<Column>,
    /// The template and table that it comes from, by their places in the wrappers.
    pub(crate) source: Option<(usize, usize)>,
    /// If one-off pages share it: the template that `pages` gives them, and its role.
    pub(crate) shared: Option<(String, TableRole)>,
    /// Whether it answers the request.
    pub(crate) is_wanted: bool,
    /// How many of the first columns are its primary key.
    pub(crate) key_columns: usize,
    pub(crate) foreign_keys: Vec<ForeignKey>,
    pub(crate) row_count: usize,
    /// For each column, how many of its cells are not null.
    pub(crate) filled: Vec<usize>,
    store: Arc<Store>,
    stored: Vec<Extent>,
    buffer: Vec<u8>,
}

impl Table {
    /// The name that its file would have.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its columns, in order of importance after those that keep the books.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Its rows in page order, each with a cell for every column.
    pub fn rows(&self) -> impl Iterator<Item = Vec<Value>> {
        self.stored_rows().map(|row| row.expect("the tables that a caller gets are in memory"))
    }

    /// Its rows with the names of their cells, as JSON Lines has them.
    pub fn records(&self) -> impl Iterator<Item = Map<String, Value>> {
        self.rows().map(|row| self.columns.iter().map(|column| column.name.clone()).zip(row).collect())
    }

    /// Whether it holds what pages show, and not what the job found out about them.
    pub(crate) fn is_extracted(&self) -> bool {
        self.source.is_some() || self.shared.is_some() || self.is_wanted
    }

    pub(crate) fn add(&mut self, rows: &Rows) -> Result<(), Error> {
        self.row_count += rows.count;
        self.filled.iter_mut().zip(&rows.filled).for_each(|(all, these)| *all += these);
        self.buffer.extend(&rows.lines);
        if self.buffer.len() > TABLE_BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// Takes in further columns at the end. Earlier rows are null in them.
    pub(crate) fn widen(&mut self, columns: Vec<Column>) {
        self.filled.resize(columns.len(), 0);
        self.columns = columns;
    }

    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        if !self.buffer.is_empty() {
            self.stored.push(self.store.add(&std::mem::take(&mut self.buffer))?);
        }
        Ok(())
    }

    /// Its rows are stored in so many pieces, which threads can read apart.
    pub(crate) fn pieces(&self) -> usize {
        self.stored.len() + 1
    }

    fn lines(&self, piece: usize) -> Result<Vec<u8>, Error> {
        self.stored.get(piece).map_or_else(|| Ok(self.buffer.clone()), |&extent| self.store.get(extent))
    }

    pub(crate) fn rows_of(&self, piece: usize) -> Result<Vec<Row>, Error> {
        let widened = |row: Result<Row, _>| {
            let mut row = row.expect(PACKED);
            row.resize(self.columns.len(), Value::Null);
            row
        };
        Ok(serde_json::Deserializer::from_slice(&self.lines(piece)?).into_iter().map(widened).collect())
    }

    /// Gives `visit` the same rows with each cell spelt as JSON, which takes no copy of a cell.
    pub(crate) fn visit_spelt(&self, piece: usize, mut visit: impl FnMut(&[&RawValue])) -> Result<(), Error> {
        let lines = String::from_utf8(self.lines(piece)?).expect(PACKED);
        for row in serde_json::Deserializer::from_str(&lines).into_iter() {
            let mut row: Vec<&RawValue> = row.expect(PACKED);
            row.resize(self.columns.len(), RawValue::NULL);
            visit(&row);
        }
        Ok(())
    }

    pub(crate) fn stored_rows(&self) -> impl Iterator<Item = Result<Row, Error>> {
        (0..self.pieces()).flat_map(|piece| match self.rows_of(piece) {
            Ok(rows) => rows.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    #[cfg(feature = "xlsx")]
    pub(crate) fn bytes(&self) -> usize {
        self.stored.iter().map(|extent| extent.len).sum()
    }

    pub(crate) fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }
}

/// What a job found: the table `pages`, with a row for every input page, and the tables of each template.
#[derive(Debug)]
pub struct Tables {
    pub(crate) wrappers: Wrappers,
    /// It is empty in the tables that a caller gets.
    pub(crate) parking: Parking,
    pub(crate) summary: Summary,
    pub(crate) tables: Vec<Table>,
    store: Arc<Store>,
    added_bytes: usize,
}

impl Tables {
    /// All tables, those about the job first.
    pub fn iter(&self) -> impl Iterator<Item = &Table> {
        let has_template = |table: &Table| table.source.is_some() || table.shared.is_some();
        let of = |is_data: bool| self.tables.iter().filter(move |table| has_template(table) == is_data);
        of(false).chain(of(true))
    }

    /// The table of this name.
    pub fn get(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// The wrappers that give these tables, with what the job learnt or repaired.
    pub fn wrappers(&self) -> &Wrappers {
        &self.wrappers
    }

    /// What the job read.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub(crate) fn new(wrappers: Wrappers, scratch: &Scratch) -> Self {
        let (parking, store) = (Parking::new(scratch), Store::new(scratch));
        Self { wrappers, parking, summary: Summary::default(), tables: Vec::new(), store, added_bytes: 0 }
    }

    /// An empty table, which is no part of the output until it is put in [`Tables::tables`].
    /// Without a source, it is written beside `pages`.
    pub(crate) fn new_table(&self, name: &str, columns: Vec<Column>) -> Table {
        Table {
            name: name.to_owned(),
            filled: vec![0; columns.len()],
            columns,
            source: None,
            shared: None,
            is_wanted: false,
            key_columns: 0,
            foreign_keys: Vec::new(),
            row_count: 0,
            store: Arc::clone(&self.store),
            stored: Vec::new(),
            buffer: Vec::new(),
        }
    }

    /// The empty tables of the template at `index`, with the keys that their bookkeeping columns make.
    pub(crate) fn tables_of(&self, template: &Template, index: usize) -> Vec<Table> {
        let key = ForeignKey::new;
        let details = template.own_tables().iter().find(|table| table.role == TableRole::Page);
        let empty = |(place, table): (usize, &crate::wrapper::Table)| {
            let is_list = table.role == TableRole::Records;
            let mut foreign_keys = vec![key(&["_page"], PAGES)];
            foreign_keys.extend(details.filter(|_| is_list).map(|details| key(&["_page"], &details.name)));
            let around = template.table_around(table).map(|around| &template.tables[around]);
            foreign_keys.extend(around.map(|around| key(&["_page", "_owner"], &around.name)));
            foreign_keys.extend(table.replies.then(|| key(&["_page", "_parent"], &table.name)));
            Table {
                source: Some((index, place)),
                key_columns: 1 + usize::from(is_list),
                foreign_keys,
                ..self.new_table(&table.name, template.columns(table))
            }
        };
        template.own_tables().iter().enumerate().map(empty).collect()
    }

    /// The table that answers the request of `wrappers`, from the rows that the templates gave.
    pub(crate) fn wanted(
        &self,
        wrappers: &Wrappers,
        rows: impl Iterator<Item = Result<Row, Error>>,
    ) -> Result<Table, Error> {
        let mut table = self.new_table(WANTED, wrappers.wanted_columns());
        table.foreign_keys.push(ForeignKey { columns: vec!["_page".to_owned()], table: PAGES.to_owned() });
        (table.is_wanted, table.key_columns) = (true, 2);
        for row in rows {
            let row = row?.into_iter().zip(&table.columns).map(|(cell, column)| column.fit(cell)).collect();
            table.add(&Rows::pack(&[row]))?;
        }
        Ok(table)
    }

    pub(crate) fn add(&mut self, table: usize, rows: &Rows) -> Result<(), Error> {
        self.added_bytes += rows.lines.len();
        if self.added_bytes > ALL_BUFFERS_BYTES {
            self.added_bytes = 0;
            self.tables.iter_mut().try_for_each(Table::flush)?;
        }
        self.tables[table].add(rows)
    }
}
