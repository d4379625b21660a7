//! CSV and JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serializer;
use serde_json::Value;

use super::View;

pub(super) fn write_jsonl(view: &View<'_>, mut file: impl Write) -> io::Result<()> {
    for row in view.rows() {
        let names = view.columns.iter().map(|column| &column.name);
        serde_json::Serializer::new(&mut file).collect_map(names.zip(&row?))?;
        file.write_all(b"\n")?;
    }
    Ok(())
}

pub(super) fn write_csv(view: &View<'_>, is_raw: bool, file: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(file);
    let header = view.columns.iter().map(|column| column.name.as_str().into()).collect();
    for row in [Ok(header)].into_iter().chain(view.rows()) {
        row?.iter().try_for_each(|cell| writer.write_field(&*csv_cell(cell, is_raw)))?;
        writer.write_record(None::<&[u8]>)?;
    }
    writer.flush()
}

fn csv_cell(cell: &Value, is_raw: bool) -> Cow<'_, str> {
    match cell {
        Value::String(text) if !is_raw && would_run(text) => format!("'{text}").into(),
        other => as_text(other),
    }
}

/// A list is spelt as JSON where a format has no lists.
pub(super) fn as_text(cell: &Value) -> Cow<'_, str> {
    match cell {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

/// Whether a spreadsheet would take the text for a formula.
pub(crate) fn would_run(text: &str) -> bool {
    let is_number = |digits: &str| {
        digits.contains(|c: char| c.is_ascii_digit())
            && digits.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','))
    };
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.strip_prefix(['+', '-']).is_some_and(is_number)
}
