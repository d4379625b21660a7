//! CSV and JSON Lines. Neither has limits, so a view is a whole table.

use std::borrow::Cow;
use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serializer;
use serde_json::value::RawValue;

use super::View;
use crate::error::Error;

const IN_MEMORY: &str = "writing to memory cannot fail";

/// Spells a few pieces of the table at a time, on all threads.
fn write_pieces(
    view: &View<'_>,
    mut file: impl Write,
    spell: impl Fn(usize) -> Result<Vec<u8>, Error> + Sync,
) -> io::Result<()> {
    for pieces in Vec::from_iter(0..view.table.pieces()).chunks(4 * rayon::current_num_threads()) {
        let texts: Result<Vec<_>, Error> = pieces.par_iter().map(|&piece| spell(piece)).collect();
        texts.map_err(io::Error::other)?.iter().try_for_each(|text| file.write_all(text))?;
    }
    Ok(())
}

pub(super) fn write_jsonl(view: &View<'_>, file: impl Write) -> io::Result<()> {
    write_pieces(view, file, |piece| {
        let mut text = Vec::new();
        view.table.visit_spelt(piece, |row| {
            let names = view.columns.iter().map(|column| &column.name);
            serde_json::Serializer::new(&mut text).collect_map(names.zip(row)).expect(IN_MEMORY);
            text.push(b'\n');
        })?;
        Ok(text)
    })
}

pub(super) fn write_csv(view: &View<'_>, is_raw: bool, mut file: impl Write) -> io::Result<()> {
    let mut header = csv::Writer::from_writer(Vec::new());
    view.columns.iter().try_for_each(|column| header.write_field(&*guarded(column.name.as_str().into(), is_raw)))?;
    header.write_record(None::<&[u8]>)?;
    file.write_all(&header.into_inner().expect(IN_MEMORY))?;
    write_pieces(view, file, |piece| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        view.table.visit_spelt(piece, |row| {
            row.iter().try_for_each(|cell| writer.write_field(&*csv_cell(cell, is_raw))).expect(IN_MEMORY);
            writer.write_record(None::<&[u8]>).expect(IN_MEMORY);
        })?;
        Ok(writer.into_inner().expect(IN_MEMORY))
    })
}

fn csv_cell(cell: &RawValue, is_raw: bool) -> Cow<'_, str> {
    let json = cell.get();
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if !text.contains('\\') => guarded(text.into(), is_raw),
        Some(_) => guarded(serde_json::from_str::<String>(json).expect("it is a JSON text").into(), is_raw),
        None if json == "null" => "".into(),
        None => json.into(),
    }
}

fn guarded(text: Cow<'_, str>, is_raw: bool) -> Cow<'_, str> {
    if !is_raw && would_run(&text) { format!("'{text}").into() } else { text }
}

/// A list is spelt as JSON where a format has no lists.
#[cfg(any(feature = "postgres", feature = "xlsx"))]
pub(super) fn as_text(cell: &serde_json::Value) -> Cow<'_, str> {
    use serde_json::Value;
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
