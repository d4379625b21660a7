//! Tables as Python's lists.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::Value;
use unrender::Table;

/// Only so many cells are Python objects at once.
const BATCH_CELLS: usize = 1 << 18;

/// Calls `visit` with the table's name, its columns and a batch of its rows, at least once.
pub fn hand_over(table: &Table, visit: &Bound<'_, PyAny>) -> PyResult<()> {
    hand_over_as(table.name(), table, visit)
}

pub fn hand_over_as(name: &str, table: &Table, visit: &Bound<'_, PyAny>) -> PyResult<()> {
    let columns: Vec<_> =
        table.columns().iter().map(|column| (&column.name, column.kind, column.item_kind, column.is_utc)).collect();
    let mut rows = table.rows().peekable();
    loop {
        let batch = rows.by_ref().take(BATCH_CELLS / columns.len() + 1).map(|row| object(visit.py(), row.into()));
        visit.call1((name, &columns, batch.collect::<PyResult<Vec<_>>>()?))?;
        if rows.peek().is_none() {
            return Ok(());
        }
    }
}

fn object(py: Python<'_>, cell: Value) -> PyResult<Bound<'_, PyAny>> {
    match cell {
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            Ok(PyList::new(py, items.into_iter().map(|item| object(py, item)).collect::<PyResult<Vec<_>>>()?)?
                .into_any())
        }
        Value::Bool(truth) => truth.into_bound_py_any(py),
        number if number.is_i64() => number.as_i64().into_bound_py_any(py),
        other => other.as_f64().into_bound_py_any(py),
    }
}
