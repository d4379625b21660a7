//! The tables of a job while it runs. All their rows share one [`Store`], however many they are.

use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::source::store::{Extent, Store};
use crate::wrapper::{Column, Row, TableRole, Template};

pub(crate) const PAGES: &str = "pages";
pub(crate) const REPAIRS: &str = "repairs";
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

pub(crate) struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    /// The template and table that it comes from, by their places in the wrappers.
    pub source: Option<(usize, usize)>,
    /// How many of the first columns are its primary key.
    pub key_columns: usize,
    pub foreign_keys: Vec<ForeignKey>,
    pub row_count: usize,
    /// For each column, how many of its cells are not null.
    pub filled: Vec<usize>,
    store: Arc<Store>,
    stored: Vec<Extent>,
    buffer: Vec<u8>,
}

impl Table {
    pub fn add(&mut self, rows: &Rows) -> Result<(), Error> {
        self.row_count += rows.count;
        self.filled.iter_mut().zip(&rows.filled).for_each(|(all, these)| *all += these);
        self.buffer.extend(&rows.lines);
        if self.buffer.len() > TABLE_BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// Takes in further columns at the end. Earlier rows are null in them.
    pub fn widen(&mut self, columns: Vec<Column>) {
        self.filled.resize(columns.len(), 0);
        self.columns = columns;
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        if !self.buffer.is_empty() {
            self.stored.push(self.store.add(&std::mem::take(&mut self.buffer))?);
        }
        Ok(())
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row, Error>> {
        let stored = self.stored.iter().map(|&extent| self.store.get(extent));
        const PACKED: &str = "these rows were packed by `Rows::pack`";
        stored.chain([Ok(self.buffer.clone())]).flat_map(|lines| match lines {
            Ok(lines) => {
                let widened = |mut row: Row| {
                    row.resize(self.columns.len(), Default::default());
                    Ok(row)
                };
                serde_json::Deserializer::from_slice(&lines)
                    .into_iter()
                    .map(|row| widened(row.expect(PACKED)))
                    .collect()
            }
            Err(error) => vec![Err(error)],
        })
    }

    #[cfg(feature = "xlsx")]
    pub fn bytes(&self) -> usize {
        self.stored.iter().map(|extent| extent.len).sum()
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }
}

pub(crate) struct Database {
    pub tables: Vec<Table>,
    store: Arc<Store>,
    added_bytes: usize,
}

impl Database {
    pub fn new(scratch: &Path) -> Self {
        Self { tables: Vec::new(), store: Arc::new(Store::new(scratch)), added_bytes: 0 }
    }

    /// An empty table, which is no part of the output until it is put in [`Database::tables`].
    /// Without a source, it is written beside `pages`.
    pub fn new_table(&self, name: &str, columns: Vec<Column>) -> Table {
        Table {
            name: name.to_owned(),
            filled: vec![0; columns.len()],
            columns,
            source: None,
            key_columns: 0,
            foreign_keys: Vec::new(),
            row_count: 0,
            store: Arc::clone(&self.store),
            stored: Vec::new(),
            buffer: Vec::new(),
        }
    }

    /// Adds the empty tables of the template at `index`, with the keys that their bookkeeping columns make.
    pub fn add_tables_of(&mut self, template: &Template, index: usize) {
        let key = |columns: &[&str], table: &str| ForeignKey {
            columns: columns.iter().map(ToString::to_string).collect(),
            table: table.to_owned(),
        };
        let details = template.tables.iter().find(|table| table.role == TableRole::Page);
        for (place, table) in template.tables.iter().enumerate() {
            let is_list = table.role == TableRole::Records;
            let mut foreign_keys = vec![key(&["_page"], PAGES)];
            foreign_keys.extend(details.filter(|_| is_list).map(|details| key(&["_page"], &details.name)));
            let around = template.table_around(table).map(|around| &template.tables[around]);
            foreign_keys.extend(around.map(|around| key(&["_page", "_owner"], &around.name)));
            foreign_keys.extend(table.replies.then(|| key(&["_page", "_parent"], &table.name)));
            self.tables.push(Table {
                source: Some((index, place)),
                key_columns: 1 + usize::from(is_list),
                foreign_keys,
                ..self.new_table(&table.name, template.columns(table))
            });
        }
    }

    pub fn add(&mut self, table: usize, rows: &Rows) -> Result<(), Error> {
        self.added_bytes += rows.lines.len();
        if self.added_bytes > ALL_BUFFERS_BYTES {
            self.added_bytes = 0;
            self.tables.iter_mut().try_for_each(Table::flush)?;
        }
        self.tables[table].add(rows)
    }
}
