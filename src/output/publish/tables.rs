//! The data of the tables that a reader can sort and filter: one for a template's pages, and one for each of its lists.

use serde_json::{Value, json};

use super::items::{Field, Item, Order, Record, columns, is_address, label, named, opening};
use super::shelves::Shelf;

const CELL_CHARS: usize = 300;
/// How many columns are shown at first, with the one that names a row.
const FIRST_COLUMNS: usize = 6;
/// Of more, a broad crawl's table would be mostly empty.
const MAX_COLUMNS: usize = 100;

pub(super) struct Table<'a> {
    pub name: &'a str,
    pub is_list: bool,
    pub rows: Vec<Row<'a>>,
}

pub(super) struct Row<'a> {
    /// The item that it is, or that it is a record of.
    item: &'a Item,
    record: Option<&'a Record>,
}

impl<'a> Row<'a> {
    fn fields(&self) -> &'a [Field] {
        self.record.map_or(&self.item.fields, |record| &record.fields)
    }
}

pub(super) fn of_template<'a>(template: &'a Shelf, items: &'a [Item]) -> Vec<Table<'a>> {
    let items = || template.items.iter().map(|&place| &items[place]);
    let rows = items().map(|item| Row { item, record: None }).collect();
    let mut tables = vec![Table { name: &template.name, is_list: false, rows }];
    // The lists of one-off pages have nothing in common.
    for item in items().filter(|item| !item.is_one_off) {
        for list in &item.lists {
            let place = tables.iter().position(|table| table.is_list && table.name == list.name).unwrap_or_else(|| {
                tables.push(Table { name: &list.name, is_list: true, rows: Vec::new() });
                tables.len() - 1
            });
            tables[place].rows.extend(list.records.iter().map(|record| Row { item, record: Some(record) }));
        }
    }
    tables
}

/// A text, or that with what it is sorted by and where it leads.
fn cell(field: &Field, target: Option<&Item>) -> Value {
    let text = opening(&field.texts.join(", "), CELL_CHARS);
    let order = field.order.map(|order| match order {
        Order::Number(number) => json!(number),
        Order::Date(digits) => json!(digits),
    });
    let address = Some(&field.texts[0]).filter(|text| field.texts.len() == 1 && is_address(text));
    let link = target.map(link).or(address.cloned());
    if order.is_none() && link.is_none() { text.into() } else { json!([text, order, link]) }
}

fn link(item: &Item) -> String {
    format!("../items/{}.html", item.slug)
}

impl<'a> Table<'a> {
    /// Whether a column says in most rows what one of the `others` says.
    fn repeats(&self, name: &str, others: &[&str]) -> bool {
        others.iter().any(|other| {
            let is_same = |row: &&Row| {
                named(row.fields(), name).zip(named(row.fields(), other)).is_some_and(|(a, b)| a.says_the_same(b))
            };
            self.rows.iter().filter(is_same).count() * 2 > self.rows.len()
        })
    }

    /// `target` gives the item that a record stands for.
    pub fn data(&self, target: impl Fn(&Record) -> Option<&'a Item>) -> Value {
        let filled = |name: &'a str| self.rows.iter().filter_map(move |row| named(row.fields(), name));
        let is_title =
            |name: &str, row: &Row| named(row.fields(), name).is_none_or(|it| it.texts[0].starts_with(&row.item.title));
        let mut names = columns(self.rows.iter().map(Row::fields));
        names.truncate(MAX_COLUMNS);
        names.retain(|name| self.is_list || !self.rows.iter().all(|row| is_title(name, row)));
        if let Some(heading) = self.rows[0].record.and_then(Record::heading) {
            names.sort_by_key(|name| *name != &*heading.name);
        }
        let mut shown = Vec::new();
        let mut columns = Vec::new();
        for &name in &names {
            let facts = filled(name).filter(|field| !field.is_link() && !field.is_passage()).count();
            let is_shown = shown.len() < FIRST_COLUMNS - 1
                && !self.repeats(name, &shown)
                && (facts * 2 >= self.rows.len() || names.len() < FIRST_COLUMNS);
            shown.extend(is_shown.then_some(name));
            let kind = match filled(name).find_map(|field| field.order) {
                Some(Order::Number(_)) => "number",
                Some(Order::Date(_)) => "date",
                None => "text",
            };
            columns.push(json!({ "name": name, "label": label(name), "kind": kind, "shown": is_shown }));
        }
        let (own, place) = if self.is_list { ("page", names.len()) } else { ("item", 0) };
        columns.insert(place, json!({ "name": format!("_{own}"), "label": own, "kind": "text", "shown": true }));
        let row = |row: &Row<'a>| {
            // Only a list's first column names its records.
            let target = |name: &str| row.record.filter(|_| name == names[0]).and_then(&target);
            let cell = |name: &&str| named(row.fields(), name).map_or("".into(), |field| cell(field, target(name)));
            let mut cells: Vec<Value> = names.iter().map(cell).collect();
            cells.insert(place, json!([row.item.title, null, link(row.item)]));
            cells
        };
        json!({ "columns": columns, "rows": self.rows.iter().map(row).collect::<Vec<_>>() })
    }
}
