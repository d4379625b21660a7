//! `datapackage.json`: the Frictionless description of every table.

use serde_json::{Value, json};

use super::{Format, Output};
use crate::wrapper::{Column, TableRole, Wrappers};

/// The version of the output folder's layout.
const VERSION: u64 = 1;

pub(super) fn describe(outputs: &[Output], format: Format, wrappers: &Wrappers) -> String {
    let mut outputs: Vec<&Output> = outputs.iter().collect();
    outputs.sort_by_key(|output| output.resource.source);
    let resources: Vec<Value> = outputs.into_iter().map(|output| resource(output, format, wrappers)).collect();
    format!("{:#}\n", json!({ "name": "unrender-output", "unrender": { "version": VERSION }, "resources": resources }))
}

fn field(column: &Column) -> Value {
    let mut field = json!({ "name": column.name, "type": column.kind });
    if let Some(source) = &column.derived_from {
        field["derivedFrom"] = source.as_str().into();
    }
    field
}

fn resource(Output { resource, path, .. }: &Output, format: Format, wrappers: &Wrappers) -> Value {
    let fields: Vec<Value> = resource.columns.iter().map(field).collect();
    let mut described = json!({ "name": resource.name, "path": path, "format": format.extension(), "encoding": "utf-8" });
    let mut schema = json!({ "fields": fields });
    if let Some((template, table)) = resource.source {
        let template = &wrappers.templates[template];
        let table = &template.tables[table];
        described["template"] = template.name.as_str().into();
        described["role"] = json!(table.role);
        if table.main {
            described["main"] = true.into();
        }
        let key = |fields: &[&str], resource: &str, to: &[&str]| json!({ "fields": fields, "reference": { "resource": resource, "fields": to } });
        let mut keys = vec![key(&["_page"], "pages", &["page"])];
        keys.extend(template.table_around(table).map(|around| key(&["_page", "_owner"], &template.tables[around].name, &["_page", "_row"])));
        schema["primaryKey"] = if table.role == TableRole::Page { json!(["_page"]) } else { json!(["_page", "_row"]) };
        schema["foreignKeys"] = keys.into();
    }
    described["schema"] = schema;
    described
}
