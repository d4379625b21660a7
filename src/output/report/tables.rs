//! A table's columns and first rows, as the report shows them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Specimen, sources};
use crate::error::Error;
use crate::output::tables::Table;
use crate::wrapper::{TableRole, Template};

pub(super) const RECORD_ROWS: usize = 20;
/// The sample pages are among the first that gave rows.
const SEARCHED_ROWS: usize = 2000;
const SHOWN_CHARACTERS: usize = 200;
const SHOWN_ITEMS: usize = 12;

/// The table in place `place` of the template in place `index`. It shows only rows whose pages the report holds.
pub(super) fn describe(
    table: &Table,
    (index, template): (usize, &Template),
    place: usize,
    specimens: &[Specimen],
) -> Result<Value, Error> {
    let learnt = &template.tables[place];
    let own = || specimens.iter().enumerate().filter(|(_, specimen)| specimen.template == index);
    let column = |name: &str, kind: &str| {
        let cell = table.columns.iter().position(|column| column.name == name);
        json!({ "name": name, "type": kind, "cell": cell, "filled": cell.map(|cell| table.filled[cell]) })
    };
    let fields = learnt.fields.iter().enumerate().map(|(at, field)| {
        let places: BTreeMap<_, _> = own().map(|(page, specimen)| (page, &specimen.places[place][at])).collect();
        let source =
            |locator: &crate::wrapper::Locator| sources::describe(&template.designs[locator.design].pattern, locator);
        json!({
            "column": column(&field.name, if field.multiple { "array" } else { "string" }),
            "derived": Vec::from_iter(field.derived.iter().map(|derived| column(&derived.name, derived.kind()))),
            "sources": Vec::from_iter(field.locators.iter().map(source)),
            "leadsTo": field.leads_to,
            "places": places,
        })
    });
    let books = table.columns.iter().filter(|column| column.name.starts_with('_')).map(|book| {
        let key = table.foreign_keys.iter().rfind(|key| key.columns.last() == Some(&book.name));
        json!({ "column": column(&book.name, book.kind), "keyTo": key.map(|key| &key.table) })
    });
    let held = own().map(|(_, specimen)| specimen.places[place].first().map_or(0, Vec::len)).sum::<usize>();
    let mut rows = Vec::new();
    for row in table.stored_rows().take(SEARCHED_ROWS) {
        let row = row?;
        let number = row.get(1).and_then(Value::as_u64).filter(|_| learnt.role == TableRole::Records).unwrap_or(1);
        if let Some((specimen, _)) = own().find(|(_, specimen)| row[0] == specimen.page) {
            rows.push(json!({ "cells": Vec::from_iter(row.iter().map(shortened)), "specimen": specimen, "place": number - 1 }));
        }
        if rows.len() >= held.min(RECORD_ROWS) {
            break;
        }
    }
    Ok(json!({
        "name": table.name,
        "role": learnt.role,
        "main": learnt.main,
        "lists": learnt.lists,
        "count": table.row_count,
        "fields": Vec::from_iter(fields),
        "books": Vec::from_iter(books),
        "rows": rows,
    }))
}

pub(super) fn shortened(cell: &Value) -> Value {
    match cell {
        Value::String(text) => match text.char_indices().nth(SHOWN_CHARACTERS) {
            Some((end, _)) => format!("{}…", &text[..end]).into(),
            None => cell.clone(),
        },
        Value::Array(items) => {
            items.iter().take(SHOWN_ITEMS).map(shortened).chain(items.get(SHOWN_ITEMS).map(|_| "…".into())).collect()
        }
        // JavaScript would round a long integer.
        Value::Number(number) => number.to_string().into(),
        _ => cell.clone(),
    }
}
