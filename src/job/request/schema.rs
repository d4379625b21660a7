//! The wishes in a JSON Schema of one row.

use serde_json::{Map, Value};

use crate::text::vocabulary::truths;
use crate::text::words::identifier;
use crate::wrapper::request::{Kind, Wish};

const MAX_REFERENCES: usize = 32;

pub(super) fn wishes(root: &Value) -> Result<Vec<Wish>, String> {
    let mut row = resolve(root, root, 0)?;
    if let Some(items) = row.get("items").filter(|_| !row.contains_key("properties")).cloned() {
        row = resolve(root, &items, 0)?;
    }
    let properties = row.get("properties").and_then(Value::as_object).filter(|properties| !properties.is_empty());
    let properties = properties.ok_or("the schema needs \"properties\", with an entry for each field")?;
    let wish = |(name, schema): (&String, _)| {
        wish(root, name, schema).map_err(|problem| format!("property \"{name}\": {problem}"))
    };
    properties.iter().map(wish).collect()
}

/// The schema's own keys, and then those of what it refers to, or of its first choice that is not null.
fn resolve(root: &Value, schema: &Value, depth: usize) -> Result<Map<String, Value>, String> {
    let mut own = match schema {
        Value::Bool(true) => Map::new(),
        Value::Object(own) if depth < MAX_REFERENCES => own.clone(),
        Value::Object(_) => return Err("its references go round in a circle".to_owned()),
        other => return Err(format!("{other} is no schema; write one as {{\"type\": \"string\"}}")),
    };
    let target = |path: &Value| {
        let found = path.as_str().and_then(|path| root.pointer(path.strip_prefix('#')?));
        found.ok_or_else(|| format!("the reference {path} leads to nothing in this schema"))
    };
    let choices = ["anyOf", "oneOf", "allOf"].iter().filter_map(|key| schema.get(key)?.as_array()).flatten();
    let inner =
        schema.get("$ref").map(target).transpose()?.or(choices.into_iter().find(|choice| choice["type"] != "null"));
    for (key, value) in inner.map(|inner| resolve(root, inner, depth + 1)).transpose()?.unwrap_or_default() {
        own.entry(key).or_insert(value);
    }
    Ok(own)
}

fn type_of(schema: &Map<String, Value>) -> Result<&str, String> {
    match schema.get("type") {
        None if schema.contains_key("properties") => Ok("object"),
        None => Ok("string"),
        Some(Value::String(name)) => Ok(name),
        Some(names) => {
            let first =
                names.as_array().and_then(|names| names.iter().filter_map(Value::as_str).find(|name| *name != "null"));
            first.ok_or_else(|| format!("{names} is no type"))
        }
    }
}

fn wish(root: &Value, name: &str, schema: &Value) -> Result<Wish, String> {
    let outer = resolve(root, schema, 0)?;
    let is_list = type_of(&outer)? == "array";
    let item =
        if is_list { resolve(root, outer.get("items").unwrap_or(&Value::Bool(true)), 0)? } else { outer.clone() };
    let text =
        |schema: &Map<String, Value>, key: &str| schema.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
    let format = text(&item, "format");
    let kind = match (type_of(&item)?, &*format) {
        ("string", "date") => Kind::Date,
        ("string", "date-time") => Kind::Datetime,
        ("string", _) => Kind::String,
        ("integer", _) => Kind::Integer,
        ("number", _) => Kind::Number,
        ("boolean", _) => truths(),
        ("object" | "array", _) => {
            return Err("a cell holds a value or a list of values; give each part a property".to_owned());
        }
        (other, _) => return Err(format!("\"{other}\" is no type; try string, number, integer, boolean or array")),
    };
    let texts = |schema: &Map<String, Value>, key: &str| -> Vec<String> {
        let listed = schema.get(key).and_then(Value::as_array).into_iter().flatten();
        listed.flat_map(|cell| super::examples::values(cell, name).unwrap_or_default()).collect()
    };
    let title = Some(text(&outer, "title")).filter(|title| !title.is_empty() && identifier(title) != identifier(name));
    Ok(Wish {
        name: name.to_owned(),
        multiple: Some(is_list),
        choices: if kind == Kind::String { texts(&item, "enum") } else { Vec::new() },
        description: text(&outer, "description"),
        known_as: title.into_iter().chain((format == "email").then_some(format)).collect(),
        examples: [texts(&outer, "examples"), if is_list { texts(&item, "examples") } else { Vec::new() }].concat(),
        selector: None,
        kind,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn optional_referred_and_listed_types_are_read() {
        let schema = json!({
            "$defs": { "State": { "enum": ["new", "used"], "type": "string" } },
            "properties": {
                "cost": { "anyOf": [{ "type": "null" }, { "type": "number" }], "description": "With tax" },
                "state": { "$ref": "#/$defs/State" },
                "days": { "type": ["array", "null"], "items": { "type": "string", "format": "date" } },
            },
        });
        let [cost, state, days] = &wishes(&schema).unwrap()[..] else { panic!("three wishes") };
        assert_eq!((&cost.kind, &*cost.description), (&Kind::Number, "With tax"));
        assert_eq!((state.choices.len(), &days.kind, days.multiple), (2, &Kind::Date, Some(true)));
    }

    #[test]
    fn a_broken_schema_names_its_property() {
        for property in
            [json!({ "type": "text" }), json!({ "$ref": "#/properties/a" }), json!({ "$ref": "#/b" }), json!("string")]
        {
            assert!(wishes(&json!({ "properties": { "a": property } })).unwrap_err().starts_with("property \"a\""));
        }
    }
}
