//! Rows to bytes.

use std::borrow::Cow;

use serde::Serializer;
use serde_json::Value;

use super::Format;
use crate::wrapper::{Column, Row};

const IN_MEMORY: &str = "writing to memory cannot fail";

#[derive(Clone, Copy)]
pub(crate) struct Encoder {
    pub format: Format,
    pub raw_csv: bool,
}

impl Encoder {
    pub fn header(self, columns: &[Column]) -> Vec<u8> {
        match self.format {
            Format::Csv => self.rows(columns, &[columns.iter().map(|column| column.name.as_str().into()).collect()]),
            Format::Jsonl => Vec::new(),
        }
    }

    pub fn rows(self, columns: &[Column], rows: &[Row]) -> Vec<u8> {
        let mut bytes = Vec::new();
        match self.format {
            _ if rows.is_empty() => {}
            Format::Csv => {
                let mut writer = csv::Writer::from_writer(&mut bytes);
                for row in rows {
                    row.iter().for_each(|cell| writer.write_field(&*self.csv_cell(cell)).expect(IN_MEMORY));
                    writer.write_record(None::<&[u8]>).expect(IN_MEMORY);
                }
            }
            Format::Jsonl => {
                for row in rows {
                    let names = columns.iter().map(|column| &column.name);
                    serde_json::Serializer::new(&mut bytes).collect_map(names.zip(row)).expect(IN_MEMORY);
                    bytes.push(b'\n');
                }
            }
        }
        bytes
    }

    fn csv_cell(self, cell: &Value) -> Cow<'_, str> {
        match cell {
            Value::Null => "".into(),
            Value::String(text) if !self.raw_csv && would_run(text) => format!("'{text}").into(),
            Value::String(text) => text.into(),
            other => other.to_string().into(),
        }
    }
}

/// Whether a spreadsheet would take the text for a formula.
fn would_run(text: &str) -> bool {
    let is_number = |digits: &str| digits.contains(|c: char| c.is_ascii_digit()) && digits.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','));
    text.starts_with(['=', '+', '-', '@', '\t', '\r']) && !text.strip_prefix(['+', '-']).is_some_and(is_number)
}
