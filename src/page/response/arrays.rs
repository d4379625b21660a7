//! Keeps what only its place in an array says of a value: which row, column or part it belongs to.

use crate::page::script::Value;

/// The text of an empty place in an array of values. It becomes null in a row.
pub(crate) const HOLE: &str = "null";
/// Longer arrays in an array are lists, and not rows.
const MAX_ROW_CELLS: usize = 64;

fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Object(_))
}

fn is_empty(value: &Value) -> bool {
    matches!(value, Value::Unknown) || matches!(value, Value::Scalar(text) if text.trim().is_empty())
}

fn is_row(cells: &[Value]) -> bool {
    cells.len() <= MAX_ROW_CELLS && !cells.iter().find(|cell| !is_empty(cell)).is_some_and(is_collection)
}

pub(super) fn mark_places(value: &mut Value) {
    match value {
        Value::Array(items) => {
            let arrays =
                || items.iter().filter_map(|item| if let Value::Array(cells) = item { Some(cells) } else { None });
            if arrays().all(|cells| is_row(cells)) {
                items.iter_mut().for_each(name_cells);
                items.iter_mut().for_each(mark_places);
            } else {
                *items = (1..).zip(std::mem::take(items)).flat_map(|(number, part)| numbered(number, part)).collect();
            }
            if !items.iter().any(is_collection) && !items.iter().all(is_empty) {
                items.iter_mut().filter(|item| is_empty(item)).for_each(|item| *item = Value::Scalar(HOLE.to_owned()));
            }
        }
        Value::Object(entries) => entries.iter_mut().for_each(|(_, value)| mark_places(value)),
        _ => {}
    }
}

/// An array in an array has no key, and would run together with its neighbours.
fn name_cells(row: &mut Value) {
    if let Value::Array(cells) = row {
        let cells = (1..).zip(std::mem::take(cells));
        *row = Value::Object(cells.map(|(place, cell)| (format!("column {place}"), cell)).collect());
    }
}

/// The items of one list among several, such as the points of a polygon's ring, each with the number of that list.
fn numbered(number: usize, mut part: Value) -> Vec<Value> {
    mark_places(&mut part);
    let record = |item: Value| {
        let mut entries = match item {
            Value::Object(entries) => entries,
            Value::Scalar(text) if text == HOLE => Vec::new(),
            other => vec![("value".to_owned(), other)],
        };
        let mut keys = (0..).map(|depth| "outer ".repeat(depth) + "part");
        let key = keys.find(|key| entries.iter().all(|(taken, _)| taken != key)).unwrap_or_default();
        entries.insert(0, (key, Value::Scalar(number.to_string())));
        Value::Object(entries)
    };
    match part {
        Value::Array(items) => items.into_iter().map(record).collect(),
        Value::Unknown => Vec::new(),
        other => vec![record(other)],
    }
}
