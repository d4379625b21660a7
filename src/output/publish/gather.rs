//! Gathers the rows of an output folder into one item for each page.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::items::{Field, Item, List, Order, Record};
use super::package::{Column, Package, Resource, fault};
use super::rows::{self, Cell};
use crate::error::Error;

/// The template of the pages that are like no other, and the column that has their further fields as a JSON object.
const ONE_OFF: (&str, &str) = ("one_off", "fields");

pub(super) struct Gathered {
    pub items: Vec<Item>,
    /// With those that give no item.
    pub page_count: usize,
    pub has_text: bool,
}

/// Each page's place among the items.
type Places = FxHashMap<String, usize>;

pub(super) fn read(package: &Package) -> Result<Gathered, Error> {
    let pages = package.resources.iter().find(|resource| resource.name() == "pages" && resource.role.is_none());
    let pages = pages.ok_or_else(|| fault(&package.folder, "has no table of pages"))?;
    let rows = rows::read(package, pages)?;
    let (page_count, mut items, mut places) = (rows.len(), Vec::<Item>::new(), Places::default());
    for mut row in rows {
        let mut take = |name| pages.column(name).and_then(|column| row[column].pop());
        let (Some(page), Some("ok" | "unmatched" | "duplicate")) = (take("page"), take("status").as_deref()) else {
            continue;
        };
        items.push(Item {
            original: take("duplicate_of").and_then(|original| places.get(&original).copied()),
            source: take("url").unwrap_or_else(|| page.clone()),
            page: page.clone(),
            template: take("template"),
            title: take("title").unwrap_or_default(),
            text: take("text").unwrap_or_default(),
            ..Item::default()
        });
        places.insert(page, items.len() - 1);
    }
    let mut first_rank = 0;
    for resource in
        package.resources.iter().filter(|resource| package.role(resource).is_some_and(|role| role != "wanted"))
    {
        add_table(package, &Layout::new(resource, first_rank), &mut items, &places)?;
        first_rank += resource.schema.fields.len();
    }
    Ok(Gathered { items, page_count, has_text: pages.column("text").is_some() })
}

/// What the columns of a table mean to an item.
struct Layout<'a> {
    table: &'a Resource,
    first_rank: usize,
    /// Each shown column's place and name, and the place of the column that it is sorted by.
    shown: Vec<(usize, Arc<str>, Option<usize>)>,
    /// The columns that name the page at the other end of a link.
    targets: Vec<usize>,
    /// The column of further fields, if the table is that of the one-off pages.
    others: Option<usize>,
}

fn order(column: &Column, cell: &Cell) -> Option<Order> {
    let text = cell.first()?;
    if column.is_date() {
        let digits: String = text.chars().filter(char::is_ascii_digit).chain(std::iter::repeat('0')).take(14).collect();
        return digits.parse().ok().map(Order::Date);
    }
    // The formats differ in the last digits that they print.
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
    format!("{number:.12e}").parse().ok().map(Order::Number)
}

impl<'a> Layout<'a> {
    fn new(table: &'a Resource, first_rank: usize) -> Self {
        let columns = || table.schema.fields.iter().enumerate();
        let others = table.column(ONE_OFF.1).filter(|_| table.name().starts_with(ONE_OFF.0));
        let shown = columns().filter(|&(at, column)| column.is_shown() && Some(at) != others).map(|(at, column)| {
            (at, column.name.as_str().into(), if column.is_ordered() { Some(at) } else { table.parsed(column) })
        });
        let is_target = |name: &str| name.strip_prefix('_').is_some_and(|name| name.ends_with("_page"));
        let targets = columns().filter(|(_, column)| is_target(&column.name)).map(|(at, _)| at).collect();
        Self { table, first_rank, shown: shown.collect(), targets, others }
    }

    fn fields(&self, row: &[Cell]) -> Vec<Field> {
        let filled = self.shown.iter().filter(|(at, ..)| !row[*at].is_empty()).map(|(at, name, parsed)| Field {
            name: name.clone(),
            rank: self.first_rank + at,
            texts: row[*at].clone(),
            order: parsed.and_then(|at| order(&self.table.schema.fields[at], &row[at])),
        });
        let others = self.others.and_then(|at| serde_json::from_str::<Map<_, _>>(row[at].first()?).ok());
        let others = others.into_iter().flatten().filter_map(|(name, value)| {
            let values = if let Value::Array(values) = value { values } else { vec![value] };
            let texts: Cell = values.iter().filter_map(Value::as_str).map(str::to_owned).collect();
            let rank = self.first_rank + row.len();
            (!texts.is_empty()).then(|| Field { name: name.into(), rank, texts, order: None })
        });
        filled.chain(others).collect()
    }

    fn list(&self, rows: &[Vec<Cell>]) -> List {
        let (number, parent) = (self.table.column("_row"), self.table.column("_parent"));
        let (mut records, mut depths) = (Vec::new(), FxHashMap::<&Cell, usize>::default());
        for row in rows {
            let depth = parent.and_then(|at| depths.get(&row[at])).map_or(0, |above| above + 1);
            depths.extend(number.map(|at| (&row[at], depth)));
            let targets = self.targets.iter().flat_map(|&at| &row[at]).cloned().collect();
            records.push(Record { fields: self.fields(row), targets, depth });
        }
        records.retain(|record| !record.fields.is_empty());
        let name = self.table.column("_list").and_then(|at| rows[0][at].first()).map(String::as_str);
        List { name: name.unwrap_or(self.table.name()).to_owned(), is_main: self.table.main, records }
    }
}

fn add_table(package: &Package, layout: &Layout<'_>, items: &mut [Item], places: &Places) -> Result<(), Error> {
    let table = layout.table;
    let page = table.column("_page").ok_or_else(|| fault(&package.folder.join(&table.path), "has no column _page"))?;
    let list = table.column("_list").unwrap_or(page);
    for rows in rows::read(package, table)?.chunk_by(|a, b| a[page] == b[page] && a[list] == b[list]) {
        let Some(&place) = rows[0][page].first().and_then(|page| places.get(page)) else { continue };
        let item = &mut items[place];
        item.is_one_off |= layout.others.is_some();
        if package.role(table) == Some("page") {
            item.fields.extend(layout.fields(&rows[0]));
        } else {
            item.lists.extend(Some(layout.list(rows)).filter(|list| !list.records.is_empty()));
        }
    }
    Ok(())
}
