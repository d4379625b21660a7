//! Parquet, through the crate's column writers. Its Arrow layer is slow to build, and not needed.

use std::io::{self, Write};
use std::sync::Arc;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use serde_json::Value;

use super::View;
use crate::wrapper::Column;

/// What a row group takes in memory.
const GROUP_BYTES: usize = 16 << 20;
const MICROS_A_DAY: i64 = 86_400_000_000;

pub(super) fn write(view: &View<'_>, file: impl Write + Send) -> io::Result<()> {
    let fields = view.columns.iter().map(|column| field(column).map(Arc::new)).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties))?;
    let mut rows = view.rows().peekable();
    while rows.peek().is_some() {
        let mut chunks: Vec<Chunk> = view.columns.iter().map(|_| Chunk::default()).collect();
        let mut bytes = 0;
        while let Some(row) = rows.next_if(|_| bytes < GROUP_BYTES) {
            for ((chunk, column), cell) in chunks.iter_mut().zip(&view.columns).zip(row?) {
                bytes += chunk.add(column, cell);
            }
        }
        let mut group = writer.next_row_group()?;
        for chunk in chunks {
            let mut column = group.next_column()?.expect("the schema has a leaf for each column");
            chunk.write(column.untyped())?;
            column.close()?;
        }
        group.close()?;
    }
    writer.close()?;
    Ok(())
}

fn field(column: &Column) -> Result<Type> {
    let leaf = |name, physical, logical| {
        let builder = Type::primitive_type_builder(name, physical);
        builder.with_repetition(Repetition::OPTIONAL).with_logical_type(logical).build()
    };
    let group = |name, repetition, inner| {
        Type::group_type_builder(name).with_repetition(repetition).with_fields(vec![Arc::new(inner)])
    };
    let scalar = |name, kind| match kind {
        "integer" => leaf(name, Physical::INT64, None),
        "number" => leaf(name, Physical::DOUBLE, None),
        "boolean" => leaf(name, Physical::BOOLEAN, None),
        "date" => leaf(name, Physical::INT32, Some(LogicalType::Date)),
        "datetime" => leaf(name, Physical::INT64, Some(LogicalType::timestamp(column.is_utc, TimeUnit::MICROS))),
        _ => leaf(name, Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    if column.kind != "array" {
        return scalar(column.name.as_str(), column.kind);
    }
    let list = group("list", Repetition::REPEATED, scalar("element", column.item_kind)?).build()?;
    group(&column.name, Repetition::OPTIONAL, list).with_logical_type(Some(LogicalType::List)).build()
}

/// One column of a row group. Only the vector of its type is used.
#[derive(Default)]
struct Chunk {
    texts: Vec<ByteArray>,
    integers: Vec<i64>,
    days: Vec<i32>,
    numbers: Vec<f64>,
    truths: Vec<bool>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

impl Chunk {
    /// Returns about how much memory the cell takes.
    fn add(&mut self, column: &Column, cell: Value) -> usize {
        if column.kind == "array" {
            self.add_list(column.item_kind, cell)
        } else {
            self.add_value(column.kind, cell, 1)
        }
    }

    fn add_value(&mut self, kind: &str, cell: Value, depth: i16) -> usize {
        let micros = || {
            let clock: DateTime = cell.as_str()?.trim_end_matches('Z').parse().ok()?;
            Some(Offset::UTC.to_timestamp(clock).ok()?.as_microsecond())
        };
        let added = match kind {
            "boolean" => cell.as_bool().map(|truth| self.truths.push(truth)),
            "integer" => cell.as_i64().map(|integer| self.integers.push(integer)),
            "number" => cell.as_f64().map(|number| self.numbers.push(number)),
            "date" => micros().map(|micros| self.days.push((micros / MICROS_A_DAY) as i32)),
            "datetime" => micros().map(|micros| self.integers.push(micros)),
            _ => return self.add_text(cell, depth),
        };
        self.definitions.push(depth - i16::from(added.is_none()));
        size_of::<i64>()
    }

    fn add_text(&mut self, cell: Value, depth: i16) -> usize {
        let Value::String(text) = cell else {
            self.definitions.push(depth - 1);
            return size_of::<i16>();
        };
        let bytes = text.len() + 2 * size_of::<ByteArray>();
        self.definitions.push(depth);
        self.texts.push(text.into_bytes().into());
        bytes
    }

    fn add_list(&mut self, kind: &str, cell: Value) -> usize {
        self.repetitions.push(0);
        match cell {
            Value::Array(items) if !items.is_empty() => {
                self.repetitions.extend(std::iter::repeat_n(1, items.len() - 1));
                items.into_iter().map(|item| self.add_value(kind, item, 3)).sum()
            }
            other => {
                self.definitions.push(other.is_array().into());
                size_of::<i32>()
            }
        }
    }

    fn write(&self, writer: &mut ColumnWriter<'_>) -> Result<usize> {
        let definitions = Some(&self.definitions[..]);
        let repetitions = Some(&self.repetitions[..]).filter(|levels| !levels.is_empty());
        match writer {
            ColumnWriter::Int32ColumnWriter(writer) => writer.write_batch(&self.days, definitions, repetitions),
            ColumnWriter::Int64ColumnWriter(writer) => writer.write_batch(&self.integers, definitions, repetitions),
            ColumnWriter::BoolColumnWriter(writer) => writer.write_batch(&self.truths, definitions, repetitions),
            ColumnWriter::DoubleColumnWriter(writer) => writer.write_batch(&self.numbers, definitions, repetitions),
            ColumnWriter::ByteArrayColumnWriter(writer) => writer.write_batch(&self.texts, definitions, repetitions),
            _ => unreachable!("the schema has no other type"),
        }
    }
}
