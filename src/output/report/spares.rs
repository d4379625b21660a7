//! The columns that a user can add, each with its values on the sample pages and with what `wrappers.json` would need.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::places::{self, PLACED_ROWS, Place};
use super::sources;
use super::tables::{RECORD_ROWS, shortened};
use crate::learn::Spares;
use crate::page::content::Content;
use crate::wrapper::{Field, Reader, Slot, Table, Template};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Offer<'a> {
    design: usize,
    slots: &'a [Slot],
    /// Those of the saved slots whose children match lines.
    by_line: Vec<usize>,
    tables: Vec<OfferedTable<'a>>,
}

#[derive(Serialize)]
struct OfferedTable<'a> {
    /// Its place among the template's, unless it is new.
    home: Option<usize>,
    /// Without its fields.
    saved: Table,
    /// By sample page.
    counts: BTreeMap<usize, usize>,
    fields: Vec<OfferedField<'a>>,
}

#[derive(Serialize)]
struct OfferedField<'a> {
    saved: &'a Field,
    types: Vec<&'static str>,
    sources: Vec<String>,
    /// By sample page and row. Each cell is followed by those derived from it.
    values: BTreeMap<usize, Vec<Value>>,
    places: BTreeMap<usize, Vec<Vec<Place>>>,
}

/// `pages` have their places among the specimens.
pub(crate) fn describe(template: &Template, spares: &Spares, pages: &[(usize, &Content)]) -> Box<RawValue> {
    let Spares { design, pattern, tables } = spares;
    let readers: Vec<_> = pages.iter().map(|&(place, page)| (place, Reader::new(*design, pattern, page))).collect();
    let offer = |(home, table): &'_ (Option<usize>, Table)| {
        let rows = home.map_or(table, |home| &template.tables[home]);
        readers.iter().map(|(place, reader)| (*place, reader, reader.row_records(rows))).collect::<Vec<_>>()
    };
    let tables = tables.iter().map(|spare @ (home, table)| {
        let rows = offer(spare);
        let fields = table.fields.iter().map(|field| {
            let (mut values, mut places) = (BTreeMap::new(), BTreeMap::new());
            for (page, reader, records) in &rows {
                values.insert(
                    *page,
                    records.iter().take(RECORD_ROWS).map(|&record| cells(reader, field, record)).collect(),
                );
                let placed = records.iter().take(PLACED_ROWS).map(|&record| places::of_cell(reader, field, record));
                places.insert(*page, placed.collect());
            }
            let own = if field.multiple { "array" } else { "string" };
            let types = [own].into_iter().chain(field.derived.iter().map(|derived| derived.kind())).collect();
            let sources = field.locators.iter().take(2).map(|locator| sources::describe(pattern, locator)).collect();
            OfferedField { saved: field, types, sources, values, places }
        });
        let (name, lists) = (table.name.clone(), table.lists.clone());
        OfferedTable {
            home: *home,
            saved: Table { name, lists, fields: Vec::new(), ..*table },
            counts: rows.iter().map(|(page, _, records)| (*page, records.len())).collect(),
            fields: fields.collect(),
        }
    });
    let (saved, slots) = pattern.slots.split_at(template.designs[*design].pattern.slots.len());
    let by_line = saved.iter().filter(|slot| slot.by_line).map(|slot| slot.id).collect();
    to_raw_value(&Offer { design: *design, slots, by_line, tables: tables.collect() })
        .expect("all keys are texts or numbers")
}

fn cells(reader: &Reader<'_>, field: &Field, record: usize) -> Value {
    let Some((_, values)) = reader.values(field, record) else { return json!([]) };
    let text = values.join(if field.multiple { " · " } else { "\n" });
    let derived = field.derived.iter().map(|derived| derived.read(&text));
    [json!(text)].into_iter().chain(derived).map(|cell| shortened(&cell)).collect()
}
