//! `datapackage.json`: the Frictionless description of every table.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::view::Reference;
use super::{Format, View};
use crate::wrapper::{Column, Wrappers};

/// The version of the output folder's layout.
pub(crate) const VERSION: u32 = 1;

#[derive(Serialize)]
struct Package<Resource> {
    name: &'static str,
    unrender: Value,
    resources: Vec<Resource>,
}

/// A value that exists only while it is written, since a broad crawl has many thousands of tables.
struct Lazy<F>(F);

impl<F: Fn() -> Value> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0().serialize(serializer)
    }
}

pub(super) fn write(
    views: &[View<'_>],
    format: Format,
    wrappers: &Wrappers,
    notes: &[String],
    mut file: impl Write,
) -> io::Result<()> {
    let resources = views.iter().map(|view| Lazy(move || resource(view, format, wrappers))).collect();
    let mut own = json!({ "version": VERSION });
    if !notes.is_empty() {
        own["notes"] = notes.into();
    }
    let package = Package { name: "unrender-output", unrender: own, resources };
    serde_json::to_writer_pretty(&mut file, &package)?;
    file.write_all(b"\n")
}

fn field(column: &Column) -> Value {
    let mut field = json!({ "name": column.name, "type": column.kind });
    if column.item_kind != "string" {
        field["arrayItem"] = json!({ "type": column.item_kind });
    }
    if let Some(source) = &column.derived_from {
        field["derivedFrom"] = source.as_str().into();
    }
    if let Some(likelihood) = column.likelihood {
        field["likelihood"] = ((f64::from(likelihood) * 100.0).round() / 100.0).into();
    }
    field
}

/// The standard allows only `a-z0-9._-` in a resource's name. The path and the title keep the table's own.
fn resource_name(name: &str) -> String {
    let spell = |c: char| match c {
        'a'..='z' | '0'..='9' | '_' | '-' => c.to_string(),
        'A'..='Z' => c.to_ascii_lowercase().to_string(),
        _ => format!(".{:x}", u32::from(c)),
    };
    name.chars().map(spell).collect()
}

fn resource(view: &View<'_>, format: Format, wrappers: &Wrappers) -> Value {
    let mut described =
        json!({ "name": resource_name(&view.name), "path": super::path(format, view), "format": format.extension() });
    if described["name"] != *view.name {
        described["title"] = view.name.as_str().into();
    }
    match format {
        Format::Csv => {
            described["encoding"] = "utf-8".into();
            described["dialect"] = json!({ "csv": { "delimiter": ",", "skipInitialSpace": false } });
        }
        Format::Jsonl => described["encoding"] = "utf-8".into(),
        Format::Parquet => {}
        Format::Sqlite => described["dialect"] = json!({ "sql": { "table": view.name } }),
        Format::Xlsx => described["dialect"] = json!({ "excel": { "sheet": view.name } }),
    }
    if let Some((template, table)) = view.table.source {
        let template = &wrappers.templates[template];
        described["template"] = template.name.as_str().into();
        if view.continues.is_none() {
            described["role"] = json!(template.tables[table].role);
        }
        if view.continues.is_none() && template.tables[table].main {
            described["main"] = true.into();
        }
    }
    if let Some((template, role)) = &view.table.shared {
        described["template"] = template.as_str().into();
        if view.continues.is_none() {
            described["role"] = json!(role);
        }
    }
    if view.table.is_wanted && view.continues.is_none() {
        described["role"] = "wanted".into();
    }
    if let Some(first) = &view.continues {
        described["continues"] = resource_name(first).into();
    }
    described["schema"] = schema(view);
    described
}

fn schema(view: &View<'_>) -> Value {
    let mut schema = json!({ "fields": view.columns.iter().map(field).collect::<Vec<_>>() });
    if view.table.key_columns > 0 {
        schema["primaryKey"] = view.key().into();
    }
    let describe = |Reference { columns, view: target, key, .. }: &Reference| json!({ "fields": columns, "reference": { "resource": resource_name(target), "fields": key } });
    // Unlike SQL, Frictionless takes a key with a null in it for a broken one.
    let keys: Vec<Value> = view.references.iter().filter(|key| !key.is_partial).map(describe).collect();
    if !keys.is_empty() {
        schema["foreignKeys"] = keys.into();
    }
    schema
}
