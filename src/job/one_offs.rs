//! The tables that the one-off pages of a broad crawl share. Each page is read by a wrapper that is then forgotten.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::ordered::Ordered;
use crate::error::Error;
use crate::learn::{Inquiry, Omissions, lone};
use crate::options::Options;
use crate::output::summary::{TableSummary, TemplateSummary};
use crate::output::tables::{ForeignKey, PAGES, Rows, Table, Tables};
use crate::page::Page;
use crate::text::article::title_and_text;
use crate::text::words::Names;
use crate::wrapper::{Column, RepeatedLines, Row, TableRole, Template, Wrappers};

/// The columns that both tables have, each with the fields that may fill it, the best first.
const COMMON: [(&str, &[&str]); 6] = [
    ("title", &["title", "name"]),
    ("url", &["url"]),
    ("author", &["author"]),
    ("date", &["date_published", "date", "release_date", "start_date"]),
    ("price", &["price"]),
    ("text", &["article_body", "text", "description", "snippet"]),
];
/// The column with all other fields, as the text of a JSON object.
const OTHERS: &str = "fields";
const RECORD_BOOKS: [(&str, &str); 4] =
    [("_row", "integer"), ("_list", "string"), ("_parent", "integer"), ("_owner", "integer")];

/// What one such page gives.
pub(super) struct OneOff {
    /// Only its tables that serve the request are left.
    pub template: Template,
    pub omitted: Omissions,
    page: Row,
    records: Vec<Row>,
    pub wanted: Vec<Row>,
}

type Cells = Map<String, Value>;

fn named(columns: &[Column], row: Row) -> Cells {
    columns.iter().map(|column| column.name.clone()).zip(row).filter(|(_, cell)| !cell.is_null()).collect()
}

/// The cells of the common columns, and that of all others.
fn shared_cells(mut cells: Cells, role: TableRole) -> Row {
    cells.retain(|name, _| name != "_page" && RECORD_BOOKS.iter().all(|(book, _)| name != book));
    let take = |(column, fields): (&str, &[&str])| {
        // A page's main text says more than any of its short texts.
        let fields = if role == TableRole::Page && column == "text" { &fields[..1] } else { fields };
        let field = fields.iter().find(|&&field| cells.get(field).is_some_and(Value::is_string));
        field.and_then(|&field| cells.shift_remove(field)).unwrap_or_default()
    };
    let mut row = COMMON.map(take).to_vec();
    row.push((!cells.is_empty()).then(|| Value::Object(cells).to_string()).into());
    row
}

/// The records of all lists, numbered through.
fn records(template: &Template, tables: Vec<Vec<Row>>, id: &str) -> Vec<Row> {
    let mut before = vec![0];
    tables.iter().for_each(|rows| before.push(before[before.len() - 1] + rows.len() as u64));
    let (mut records, mut names) = (Vec::new(), Names::default());
    for (place, (table, rows)) in template.tables.iter().zip(tables).enumerate() {
        let (columns, list, around) = (template.columns(table), names.claim(&table.name), template.table_around(table));
        for cells in rows.into_iter().map(|row| named(&columns, row)) {
            let number = |column: &str, table: Option<usize>| Some(before[table?] + cells.get(column)?.as_u64()?);
            let [row, parent, owner] =
                [number("_row", Some(place)), number("_parent", Some(place)), number("_owner", around)]
                    .map(Value::from);
            records.push(
                [vec![id.into(), row, list.as_str().into(), parent, owner], shared_cells(cells, TableRole::Records)]
                    .concat(),
            );
        }
    }
    records
}

impl OneOff {
    pub fn read(id: &str, page: &Arc<Page>, options: &Options, inquiry: &Inquiry) -> Self {
        let (mut template, omitted) = lone::transient(page, options, inquiry);
        let reader = template.reader(0, &page.content);
        let wanted = template.wanted_rows(&inquiry.wishes, &reader, &page.markup, id);
        let mut tables = template.rows(&reader, id);
        let details = template.own_tables().iter().position(|table| table.role == TableRole::Page);
        let cells =
            details.and_then(|place| Some(named(&template.columns(&template.tables[place]), tables[place].pop()?)));
        let mut own = shared_cells(cells.unwrap_or_default(), TableRole::Page);
        if let [title, .., text, _] = &mut own[..]
            && (title.is_null() || text.is_null())
        {
            let (heading, main_text) = title_and_text(&page.content, &RepeatedLines::default());
            let lacking = [(title, heading), (text, main_text)].into_iter();
            lacking
                .filter(|(cell, text)| cell.is_null() && !text.is_empty())
                .for_each(|(cell, text)| *cell = text.into());
        }
        own.insert(0, id.into());
        let records = records(&template, tables, id);
        template.designs.clear();
        template.tables.retain(|table| table.wanted);
        Self { template, omitted, page: own, records, wanted: wanted.into_iter().map(|(_, row)| row).collect() }
    }
}

pub(super) struct SharedTables {
    /// That of their template in `pages`, and of the table with a row for each.
    pub name: String,
    records_name: String,
    pages: Ordered,
    records: Ordered,
    /// For each field of the request, whether some page has several values for it.
    has_several: Vec<bool>,
}

impl SharedTables {
    pub fn new(names: &mut Names, inquiry: &Inquiry) -> Self {
        let name = names.claim("one_off");
        let (records_name, has_several) = (names.claim(&format!("{name}_records")), vec![false; inquiry.wishes.len()]);
        Self { name, records_name, pages: Ordered::default(), records: Ordered::default(), has_several }
    }

    fn empty(found: &Tables, [template, name]: [&str; 2], role: TableRole) -> Table {
        let books =
            [("_page", "string")].into_iter().chain(RECORD_BOOKS.into_iter().filter(|_| role == TableRole::Records));
        let own = COMMON.iter().map(|(name, _)| *name).chain([OTHERS]).map(|name| (name, "string"));
        let mut table = found.new_table(name, books.chain(own).map(|(name, kind)| Column::new(name, kind)).collect());
        table.foreign_keys.push(ForeignKey::new(&["_page"], PAGES));
        if role == TableRole::Records {
            table.foreign_keys.push(ForeignKey::new(&["_page"], template));
            table.foreign_keys.extend(["_parent", "_owner"].map(|column| ForeignKey::new(&["_page", column], name)));
        }
        (table.shared, table.key_columns) =
            (Some((template.to_owned(), role)), 1 + usize::from(role == TableRole::Records));
        table
    }

    /// Takes the page's own rows, and returns those that it gives to the request.
    pub fn add(&mut self, number: usize, one_off: OneOff, found: &Tables) -> Result<Vec<Row>, Error> {
        let (OneOff { template, page, records, mut wanted, .. }, name) = (one_off, self.name.as_str());
        self.pages.add(number, &[page], || Self::empty(found, [name, name], TableRole::Page))?;
        self.records.add(number, &records, || Self::empty(found, [name, &self.records_name], TableRole::Records))?;
        // It has lost them if the page is about something else.
        if template.tables.is_empty() {
            return Ok(Vec::new());
        }
        let mut alone = Wrappers::default();
        (alone.templates, alone.request) = (vec![template], found.wrappers.request.clone());
        let columns = alone.wanted_columns();
        let asked = self.has_several.iter_mut().rev().zip(columns.iter().rev());
        asked.for_each(|(has_several, column)| *has_several |= column.kind == "array");
        if let Some(place) = columns.iter().position(|column| column.name == "_template") {
            wanted.iter_mut().for_each(|row| row[place] = name.into());
        }
        Ok(wanted)
    }

    /// Adds the tables to `found`, and tells of them in its summary.
    pub fn finish(&self, found: &mut Tables) -> Result<(), Error> {
        let (mut tables, mut described) = (Vec::new(), Vec::new());
        for (name, role, rows) in
            [(&self.name, TableRole::Page, &self.pages), (&self.records_name, TableRole::Records, &self.records)]
        {
            let mut table = Self::empty(found, [&self.name, name], role);
            rows.rows().try_for_each(|row| table.add(&Rows::pack(&[row?])))?;
            if table.row_count > 0 {
                let fields =
                    table.columns.iter().map(|column| column.name.clone()).filter(|name| !name.starts_with('_'));
                described.push(TableSummary { name: name.clone(), rows: table.row_count, fields: fields.collect() });
                tables.push(table);
            }
        }
        let pages = tables.first().map_or(0, |table| table.row_count);
        found.summary.add_one_offs(TemplateSummary { name: self.name.clone(), pages, tables: described });
        found.tables.append(&mut tables);
        for (wish, _) in found.wrappers.request.iter_mut().zip(&self.has_several).filter(|(_, several)| **several) {
            wish.multiple = Some(true);
        }
        Ok(())
    }
}
