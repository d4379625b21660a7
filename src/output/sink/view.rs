//! Fits tables into a format's limits. A table that is too wide or too long goes on in further
//! ones, and a name that does not fit is changed. Both are told.

use std::io;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Notes, Table, Tables};
use crate::text::words::Names;
use crate::wrapper::{Column, Row};

pub(super) struct Limits {
    pub format: &'static str,
    pub columns: usize,
    pub rows: usize,
    pub table_name_bytes: usize,
    pub column_name_bytes: usize,
    /// Each is given a name in lower case.
    pub is_reserved_table: fn(&str) -> bool,
    pub is_reserved_column: fn(&str) -> bool,
}

/// A table, or a part of one, under the names that it has in a format.
pub(super) struct View<'a> {
    pub table: &'a Table,
    pub name: String,
    pub columns: Vec<Column>,
    /// The name of the view that this one continues.
    pub continues: Option<String>,
    pub references: Vec<Reference>,
    /// Where each column is in the table.
    places: Vec<usize>,
    rows: Range<usize>,
}

pub(super) struct Reference {
    pub columns: Vec<String>,
    pub view: String,
    pub key: Vec<String>,
    /// Whether a row may have some of the columns and lack the others.
    pub is_partial: bool,
}

impl View<'_> {
    pub fn key(&self) -> Vec<String> {
        self.columns[..self.table.key_columns].iter().map(|column| column.name.clone()).collect()
    }

    #[cfg_attr(not(all(feature = "parquet", feature = "sqlite")), allow(dead_code, reason = "a format is left out"))]
    pub fn rows(&self) -> impl Iterator<Item = io::Result<Row>> {
        let pick = |mut row: Row| match self.places.len() == row.len() {
            true => row,
            false => self.places.iter().map(|&place| row[place].take()).collect(),
        };
        self.table
            .stored_rows()
            .skip(self.rows.start)
            .take(self.rows.len())
            .map(move |row| row.map(pick).map_err(io::Error::other))
    }
}

impl Limits {
    pub const NONE: Self = Self {
        format: "",
        columns: usize::MAX,
        rows: usize::MAX,
        table_name_bytes: usize::MAX,
        column_name_bytes: usize::MAX,
        is_reserved_table: |_| false,
        is_reserved_column: |_| false,
    };

    pub fn fit<'a>(&self, tables: &'a Tables, notes: &mut Notes) -> Vec<View<'a>> {
        let tables: Vec<&Table> = tables.iter().collect();
        let wanted: Vec<&str> = tables.iter().map(|table| &*table.name).collect();
        let (names, mut taken) = fit_names(&wanted, self.table_name_bytes, self.is_reserved_table);
        let mut views = Vec::new();
        for (table, name) in tables.into_iter().zip(names) {
            if name != table.name {
                notes.push(format!("{}: table {} is called {name}", self.format, table.name));
            }
            views.extend(self.split(table, &name, &mut taken, notes));
        }
        let is_whole = |view: &&View<'_>| view.continues.is_none() && view.rows.len() == view.table.row_count;
        let targets: FxHashMap<&str, (String, Vec<String>)> =
            views.iter().filter(is_whole).map(|view| (&*view.table.name, (view.name.clone(), view.key()))).collect();
        for view in &mut views {
            view.references = references(view, &targets);
        }
        views
    }

    fn split<'a>(&self, table: &'a Table, name: &str, taken: &mut Names, notes: &mut Notes) -> Vec<View<'a>> {
        let columns = self.fit_columns(table, notes);
        let (key, others): (Vec<usize>, Vec<usize>) = (0..columns.len()).partition(|&place| place < table.key_columns);
        let groups = others.chunks(self.columns - key.len()).chain(others.is_empty().then_some(&[][..]));
        let mut views = Vec::<View<'_>>::new();
        for places in groups.map(|group| [&key, group].concat()) {
            for start in (0..table.row_count.max(1)).step_by(self.rows) {
                let continues = views.first().map(|first| first.name.clone());
                views.push(View {
                    table,
                    name: continues.as_ref().map_or(name.to_owned(), |_| shorten(name, self.table_name_bytes, taken)),
                    columns: places.iter().map(|&place| columns[place].clone()).collect(),
                    continues,
                    references: Vec::new(),
                    places: places.clone(),
                    rows: start..table.row_count.min(start.saturating_add(self.rows)),
                });
            }
        }
        if let [_, rest @ ..] = &views[..]
            && !rest.is_empty()
        {
            let rest: Vec<&str> = rest.iter().map(|view| &*view.name).collect();
            let excess = if columns.len() > self.columns { "columns" } else { "rows" };
            notes.push(format!("{}: {name} has too many {excess}, and goes on in {}", self.format, rest.join(", ")));
        }
        views
    }

    fn fit_columns(&self, table: &Table, notes: &mut Notes) -> Vec<Column> {
        let wanted: Vec<&str> = table.columns.iter().map(|column| &*column.name).collect();
        let (names, _) = fit_names(&wanted, self.column_name_bytes, self.is_reserved_column);
        for (wanted, name) in wanted.iter().zip(&names).filter(|(wanted, name)| wanted != name) {
            notes.push(format!("{}: column {wanted} of {} is called {name}", self.format, table.name));
        }
        let renamed = |(column, name): (&Column, &String)| Column {
            name: name.clone(),
            derived_from: column.derived_from.as_ref().and_then(|source| Some(names[table.column(source)?].clone())),
            ..column.clone()
        };
        table.columns.iter().zip(&names).map(renamed).collect()
    }
}

fn references(view: &View<'_>, targets: &FxHashMap<&str, (String, Vec<String>)>) -> Vec<Reference> {
    let table = view.table;
    let keys = table.foreign_keys.iter().filter_map(|key| {
        let (target, target_key) = targets.get(&*key.table)?.clone();
        let places: Vec<usize> = key.columns.iter().map(|name| table.column(name)).collect::<Option<_>>()?;
        let name = |place: &usize| Some(view.columns[view.places.binary_search(place).ok()?].name.clone());
        let is_partial = places.len() > 1 && places.iter().any(|&place| table.filled[place] < table.row_count);
        Some(Reference {
            columns: places.iter().map(name).collect::<Option<_>>()?,
            view: target,
            key: target_key,
            is_partial,
        })
    });
    keys.collect()
}

/// The names that fit stay as they are, so they are claimed first.
fn fit_names(wanted: &[&str], max_bytes: usize, is_reserved: fn(&str) -> bool) -> (Vec<String>, Names) {
    let fits = |name: &str| name.len() <= max_bytes && !is_reserved(&name.to_lowercase());
    let mut taken = Names::default();
    wanted.iter().filter(|name| fits(name)).for_each(|name| drop(taken.claim(name)));
    let fit = |&name: &&str| match fits(name) {
        true => name.to_owned(),
        false if is_reserved(&name.to_lowercase()) => shorten(&format!("site_{name}"), max_bytes, &mut taken),
        false => shorten(name, max_bytes, &mut taken),
    };
    (wanted.iter().map(fit).collect(), taken)
}

fn shorten(name: &str, max_bytes: usize, taken: &mut Names) -> String {
    const SUFFIX_BYTES: usize = "_9999".len();
    let whole = &name[..name.floor_char_boundary(max_bytes)];
    taken.claim(if taken.has(whole) { &name[..name.floor_char_boundary(max_bytes - SUFFIX_BYTES)] } else { whole })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::output::tables::Rows;

    #[test]
    fn a_table_past_the_limits_keeps_every_cell_beside_its_key() {
        let mut tables = Tables::new(Default::default(), &crate::source::store::Scratch::NONE);
        let mut table =
            tables.new_table("catalogue", ["id", "a", "b", "c"].map(|name| Column::new(name, "integer")).into());
        table.key_columns = 1;
        table.add(&Rows::pack(&[0, 10, 20].map(|id| (id..id + 4).map(Into::into).collect()))).unwrap();
        tables.tables.push(table);
        let mut notes = Notes::new();
        let views = Limits { columns: 3, rows: 2, table_name_bytes: 8, ..Limits::NONE }.fit(&tables, &mut notes);
        let cells = |view: &View<'_>| json!([view.name, view.rows().map(Result::unwrap).collect::<Vec<_>>()]);
        assert_eq!(
            views.iter().map(cells).collect::<Vec<_>>(),
            [
                json!(["catalogu", [[0, 1, 2], [10, 11, 12]]]),
                json!(["cat", [[20, 21, 22]]]),
                json!(["cat_2", [[0, 3], [10, 13]]]),
                json!(["cat_3", [[20, 23]]]),
            ]
        );
        assert_eq!(notes.len(), 2);
    }
}
