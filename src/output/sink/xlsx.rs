//! All tables in one Excel workbook. Every text is a string cell, so none is run as a formula.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet};
use serde_json::Value;

use super::text::as_text;
use super::{Failure, Limits, Notes, View};

pub(super) const LIMITS: Limits = Limits {
    format: "xlsx",
    columns: 16_384,
    rows: 1_048_575,
    table_name_bytes: 31,
    is_reserved_table: |name| name == "history",
    ..Limits::NONE
};
/// In UTF-16 units.
const MAX_CELL_LENGTH: usize = 32_767;
/// Excel keeps fifteen digits of a number.
const MAX_EXACT_INTEGER: u64 = 999_999_999_999_999;
/// A larger sheet is built on disk. That takes an open file, which thousands of small sheets cannot have.
const IN_MEMORY_CELLS: usize = 2000;
const COLUMN_WIDTH: u8 = 22;

pub(super) fn write(views: &[View<'_>], path: &Path, notes: &mut Notes) -> Result<(), Failure> {
    // The crate panics where it cannot write a sheet.
    let outcome = catch_unwind(AssertUnwindSafe(|| write_workbook(views, path, notes)));
    outcome
        .unwrap_or_else(|panic| Err(panic.downcast_ref::<String>().map_or("cannot be written", String::as_str).into()))
}

fn write_workbook(views: &[View<'_>], path: &Path, notes: &mut Notes) -> Result<(), Failure> {
    let mut workbook = Workbook::new();
    // A fixed time, so that the same input gives the same bytes.
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    workbook.set_tempdir(path.parent().unwrap_or(path))?;
    let cells = |view: &View<'_>| view.table.row_count * view.columns.len();
    workbook.use_zip_large_file(views.iter().any(|view| view.table.bytes() + 64 * cells(view) > 2 << 30));
    let shown_as = |pattern: &str| Format::new().set_num_format(pattern);
    let styles = Styles { date: shown_as("yyyy-mm-dd"), datetime: shown_as("yyyy-mm-dd hh:mm:ss") };
    for view in views {
        let is_small = cells(view) <= IN_MEMORY_CELLS;
        let sheet = if is_small { workbook.add_worksheet() } else { workbook.add_worksheet_with_constant_memory()? };
        write_sheet(sheet, view, &styles, notes)?;
    }
    Ok(workbook.save(path)?)
}

struct Styles {
    date: Format,
    datetime: Format,
}

fn write_sheet(sheet: &mut Worksheet, view: &View<'_>, styles: &Styles, notes: &mut Notes) -> Result<(), Failure> {
    sheet.set_name(&view.name)?.set_freeze_panes(1, 0)?;
    let bold = Format::new().set_bold();
    for (place, column) in (0..).zip(&view.columns) {
        sheet.set_column_width(place, COLUMN_WIDTH)?.write_string_with_format(0, place, &column.name, &bold)?;
    }
    let mut cut = vec![0; view.columns.len()];
    for (line, row) in (1..).zip(view.rows()) {
        for ((place, column), cell) in (0..).zip(&view.columns).zip(row?) {
            let style = match column.kind {
                "date" => Some(&styles.date),
                "datetime" => Some(&styles.datetime),
                _ => None,
            };
            let is_whole = write_cell(sheet, (line, place), &cell, style)?;
            cut[usize::from(place)] += usize::from(!is_whole);
        }
    }
    for (column, cells) in view.columns.iter().zip(cut).filter(|(_, cells)| *cells > 0) {
        let what = format!("{}.{} is cut at {MAX_CELL_LENGTH} characters", view.name, column.name);
        notes.push(format!("xlsx: {what} in {cells} of its cells; the other formats keep them whole"));
    }
    Ok(())
}

/// Returns whether the whole value fitted. What Excel has no number or date for stays text.
fn write_cell(sheet: &mut Worksheet, at: (u32, u16), cell: &Value, style: Option<&Format>) -> Result<bool, Failure> {
    let (line, place) = at;
    let is_exact = cell.as_i64().is_none_or(|integer| integer.unsigned_abs() <= MAX_EXACT_INTEGER);
    let text = as_text(cell);
    if let Some(number) = cell.as_f64().filter(|_| is_exact) {
        sheet.write_number(line, place, number)?;
    } else if let Some(truth) = cell.as_bool() {
        sheet.write_boolean(line, place, truth)?;
    } else if let Some((style, Ok(time))) = style.map(|style| (style, ExcelDateTime::parse_from_str(&text))) {
        sheet.write_datetime_with_format(line, place, time, style)?;
    } else if !cell.is_null() {
        let end = fitting_bytes(&text);
        sheet.write_string(line, place, &text[..end])?;
        return Ok(end == text.len());
    }
    Ok(true)
}

fn fitting_bytes(text: &str) -> usize {
    let mut units = 0;
    let overflows = |c: char| {
        units += c.len_utf16();
        units > MAX_CELL_LENGTH
    };
    if text.len() <= MAX_CELL_LENGTH { text.len() } else { text.find(overflows).unwrap_or(text.len()) }
}
