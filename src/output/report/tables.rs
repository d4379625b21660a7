//! A table's columns and first rows, as the report shows them.

use serde_json::{Value, json};

use super::{Specimen, sources};
use crate::error::Error;
use crate::output::tables::Table;
use crate::wrapper::{Row, TableRole, Template};

const PAGE_ROWS: usize = 8;
const RECORD_ROWS: usize = 20;
const SHOWN_CHARACTERS: usize = 200;
const SHOWN_ITEMS: usize = 12;

pub(super) fn describe(
    table: &Table,
    template: &Template,
    place: usize,
    specimens: &[Specimen],
) -> Result<Value, Error> {
    let learnt = &template.tables[place];
    let field_of = |name: &str| learnt.fields.iter().position(|field| field.name == name);
    let fields: Vec<Option<usize>> = table.columns.iter().map(|column| field_of(&column.name)).collect();
    let columns = table.columns.iter().zip(&fields).zip(&table.filled).map(|((column, field), filled)| {
        let field = field.map(|field| &learnt.fields[field]);
        let locators = field.iter().flat_map(|field| &field.locators);
        let key = table.foreign_keys.iter().rfind(|key| key.columns.last() == Some(&column.name));
        json!({
            "name": column.name,
            "type": column.kind,
            "filled": filled,
            "isField": field.is_some(),
            "derivedFrom": column.derived_from,
            "sources": locators.map(|locator| sources::describe(template, locator)).collect::<Vec<_>>(),
            "leadsTo": field.and_then(|field| field.leads_to.as_ref()),
            "keyTo": key.map(|key| &key.table),
        })
    });
    let shown = if learnt.role == TableRole::Page { PAGE_ROWS } else { RECORD_ROWS };
    let first_rows: Vec<Row> = table.stored_rows().take(shown).collect::<Result<_, _>>()?;
    let mut rows = Vec::new();
    for of_page in first_rows.chunk_by(|a, b| a[0] == b[0]) {
        let specimen = specimens.iter().position(|specimen| of_page[0][0] == specimen.page);
        let mut next = vec![0; fields.len()];
        for row in of_page {
            let places = row
                .iter()
                .zip(&fields)
                .zip(&mut next)
                .map(|((cell, field), next)| Some(specimens[specimen?].places(place, (*field)?, cell, next)));
            let places: Vec<_> = places.collect();
            rows.push(json!({ "cells": row.iter().map(shortened).collect::<Vec<_>>(), "specimen": specimen, "places": places }));
        }
    }
    Ok(json!({
        "name": table.name,
        "role": learnt.role,
        "main": learnt.main,
        "count": table.row_count,
        "columns": columns.collect::<Vec<_>>(),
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
