//! Finds the pages that a table's rows stand for, by link, id or name, and makes foreign keys of that.
//!
//! A link itself can be no key: it may lead to a page that was not crawled, or spell its address in
//! another way. So the table gets one more column, with the id of the page that the link leads to.

mod evidence;
mod targets;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::ledger::Ledger;
use crate::error::Error;
use crate::output::tables::{ForeignKey, PAGES, Rows, Table, Tables};
use crate::text::words::{Names, names_code};
use crate::wrapper::{Column, Field, Row, TableRole, Take, Wrappers};
use evidence::{by_link, by_name};
use targets::Target;
pub(super) use targets::Targets;

/// Fewer names may be equal by chance.
const LEAST_NAMES: usize = 3;
/// Only the largest templates are looked up by value.
const MAX_NAMING_FIELDS: usize = 64;

/// A field that tells the pages of a template apart.
struct Naming {
    template: usize,
    field: String,
    pages: usize,
}

/// How a column's cells find their pages.
#[derive(Clone, Copy)]
struct Join {
    column: usize,
    /// None if the wrappers name a template that they do not have, and no page shows which is meant.
    template: Option<usize>,
    /// The number of the naming field that has their text. Without one they are links.
    by: Option<usize>,
}

impl Join {
    fn target(&self, targets: &Targets, row: &Row) -> Option<Target> {
        let text = row[self.column].as_str()?;
        let target =
            self.by.map_or_else(|| targets.of_link(row[0].as_str()?, text), |field| targets.of_value(field, text));
        target.filter(|target| self.template.is_none_or(|template| template == target.template as usize))
    }
}

fn is_link(field: &Field) -> bool {
    !field.multiple && field.locators.iter().any(|locator| locator.take == Take::Href)
}

fn is_name(field: &Field) -> bool {
    let is_named = ["title", "name"].iter().any(|word| field.name.ends_with(word)) || names_code(&field.name);
    !field.multiple && !is_link(field) && is_named
}

pub(super) fn may_join(wrappers: &Wrappers) -> bool {
    let mut fields = wrappers.templates.iter().flat_map(|template| &template.tables).flat_map(|table| &table.fields);
    wrappers.templates.len() > 1 || fields.any(|field| field.leads_to.is_some())
}

/// Learns where the rows of the templates from `first_new` on lead, and adds the keys of all.
pub(super) fn connect(
    tables: &mut Tables,
    first_new: usize,
    mut targets: Targets,
    ledger: &Ledger,
) -> Result<(), Error> {
    targets.sort();
    let namings = index_names(tables, first_new, &mut targets)?;
    let names: Vec<String> = tables.wrappers.templates.iter().map(|template| template.name.clone()).collect();
    let places: FxHashMap<&String, usize> = names.iter().enumerate().rev().map(|(place, name)| (name, place)).collect();
    for index in 0..tables.tables.len() {
        let table = &tables.tables[index];
        let Some((own, place)) = table.source else { continue };
        let was_parked = tables.parking.wake(&mut tables.wrappers.templates, own)?;
        let (wrapper, mut joins) = (&mut tables.wrappers.templates[own].tables[place], Vec::<Join>::new());
        let mut fields: Vec<&mut Field> = wrapper.fields.iter_mut().collect();
        fields.sort_by_key(|field| !is_link(field));
        let saved = |field: &Field, column: usize| {
            let template = field.leads_to.as_ref().and_then(|name| places.get(name)).copied();
            let is_saved =
                |naming: &Naming| Some(naming.template) == template && Some(&naming.field) == field.known_by.as_ref();
            let by = namings.iter().position(is_saved);
            let saved = Join { column, template, by: field.known_by.as_ref().map(|_| by.unwrap_or(namings.len())) };
            // A user may have renamed the template or field that it leads to.
            let is_stale =
                field.leads_to.is_some() && (template.is_none() || (field.known_by.is_some() && by.is_none()));
            (saved, is_stale)
        };
        let is_open = |field: &Field, column: usize| own >= first_new || saved(field, column).1;
        let links = fields.iter().filter(|field| is_link(field));
        let links = links.filter_map(|field| table.column(&field.name).filter(|&column| is_open(field, column)));
        let by_link = by_link(table, links.collect(), own, &targets)?;
        for field in fields {
            let Some(column) = table.column(&field.name) else { continue };
            let (saved, is_stale) = saved(field, column);
            let may_be_name = is_stale || (wrapper.role == TableRole::Records && joins.is_empty() && is_name(field));
            let learnt = match () {
                () if !is_open(field, column) => None,
                () if is_link(field) => by_link.iter().find(|join| join.column == column).copied(),
                () if may_be_name => by_name(table, column, own, &namings, &targets)?,
                () => None,
            };
            if let Some(Join { template: Some(template), by, .. }) = learnt {
                (field.leads_to, field.known_by) =
                    (Some(names[template].clone()), by.map(|by| namings[by].field.clone()));
            }
            joins.extend(learnt.or(field.leads_to.as_ref().map(|_| saved)));
        }
        joins.sort_by_key(|join| join.column);
        if !joins.is_empty() {
            tables.tables[index] = with_keys(tables, table, &joins, &targets, ledger)?;
        }
        if was_parked {
            tables.parking.park(&mut tables.wrappers.templates, own)?;
        }
    }
    Ok(())
}

/// Lets `targets` know the pages by their names and ids, where some list may need that.
fn index_names(tables: &Tables, first_new: usize, targets: &mut Targets) -> Result<Vec<Naming>, Error> {
    let templates = &tables.wrappers.templates;
    let lists = templates
        .iter()
        .enumerate()
        .flat_map(|(index, template)| template.own_tables().iter().map(move |table| (index, table)));
    let fields = lists
        .filter(|(_, table)| table.role == TableRole::Records)
        .flat_map(|(index, table)| table.fields.iter().map(move |field| (index, field)));
    let saved: Vec<&String> = fields.clone().flat_map(|(_, field)| &field.known_by).collect();
    let is_needed = !saved.is_empty()
        || tables.parking.is_in_use()
        || fields.clone().any(|(index, field)| index >= first_new && is_name(field));
    let mut namings = Vec::new();
    for table in tables.tables.iter().filter(|_| is_needed && templates.len() > 1) {
        let Some((template, place)) = table.source else { continue };
        if templates[template].tables[place].role != TableRole::Page
            || (saved.is_empty() && table.row_count < LEAST_NAMES)
        {
            continue;
        }
        let mut columns = Vec::new();
        for field in &tables.parking.whole(templates, template)?.tables[place].fields {
            let is_saved = saved.contains(&&field.name);
            let is_unique = field.cues.first().is_some_and(|cues| cues.variety > 0.7 && cues.fill > 0.7);
            let may_name =
                is_name(field) && is_unique && table.row_count >= LEAST_NAMES && namings.len() < MAX_NAMING_FIELDS;
            if !is_saved && !may_name {
                continue;
            }
            let Some(column) = table.column(&field.name) else { continue };
            columns.push((namings.len(), column));
            namings.push(Naming { template, field: field.name.clone(), pages: table.row_count });
        }
        if !columns.is_empty() {
            let values =
                (0..table.pieces()).into_par_iter().map(|piece| Ok(targets.values(&table.rows_of(piece)?, &columns)));
            let values: Vec<Targets> = values.collect::<Result<_, Error>>()?;
            targets.take_in(values);
        }
    }
    Ok(namings)
}

fn with_keys(
    tables: &Tables,
    table: &Table,
    joins: &[Join],
    targets: &Targets,
    ledger: &Ledger,
) -> Result<Table, Error> {
    let (mut columns, mut keys) = (table.columns.clone(), table.foreign_keys.clone());
    let mut names = Names::taken(columns.iter().map(|column| &*column.name));
    for join in joins {
        let name = names.claim(&format!("_{}_page", columns[join.column].name));
        let mut theirs = join.template.iter().flat_map(|&template| &tables.wrappers.templates[template].tables);
        let details = theirs.find(|table| table.role == TableRole::Page);
        keys.push(ForeignKey {
            columns: vec![name.clone()],
            table: details.map_or(PAGES, |table| &table.name).to_owned(),
        });
        columns.push(Column::new(&name, "string"));
    }
    let mut linked = tables.new_table(&table.name, columns);
    (linked.source, linked.key_columns, linked.foreign_keys) = (table.source, table.key_columns, keys);
    for row in table.stored_rows() {
        let mut row = row?;
        for join in joins {
            let target = join.target(targets, &row);
            row.push(Value::from(target.map(|target| ledger.id(target.page as usize)).transpose()?));
        }
        linked.add(&Rows::pack(&[row]))?;
    }
    linked.flush()?;
    Ok(linked)
}
