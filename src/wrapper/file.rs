//! Reads, checks and prints `wrappers.json`.

use std::borrow::Borrow;
use std::fs;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;

use super::request::{WANTED, Wish};
use super::{Role, TableRole, Take, Template, Wrappers};
use crate::error::Error;
use crate::page::Model;

const FORMAT: &str = "unrender-wrappers";
const VERSION: u64 = 2;
const MAX_NAME_BYTES: usize = 200;

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: String,
    #[serde(rename = "version")]
    _version: u64,
    /// Version 1 has none.
    page_model: Option<u64>,
    #[serde(default)]
    request: Vec<Wish>,
    templates: Vec<Template>,
}

impl Wrappers {
    /// Reads a `wrappers.json` that this or an earlier release wrote.
    ///
    /// # Errors
    /// If the file is unreadable, malformed or of a newer release. The error names the place.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(Error::io(path))?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
            .map_err(|problem| Error::BadWrappers { path: path.to_owned(), problem })
    }

    /// Reads the text of a `wrappers.json`.
    ///
    /// # Errors
    /// As for [`Wrappers::load`].
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Self::parse(json).map_err(|problem| Error::BadWrappers { path: "wrappers".into(), problem })
    }

    fn parse(json: &str) -> Result<Self, String> {
        let header: Header = serde_json::from_str(json).map_err(|error| error.to_string())?;
        match (header.format.as_deref(), header.version) {
            (Some(FORMAT), Some(1..=VERSION)) => {}
            (Some(FORMAT), Some(newer)) if newer > VERSION => {
                return Err(format!(
                    "format version {newer} is newer than this release reads ({VERSION}); upgrade unrender"
                ));
            }
            _ => return Err(format!("not a wrapper file: it needs \"format\": \"{FORMAT}\" and a \"version\"")),
        }
        let File { templates, page_model, request, .. } =
            serde_json::from_str(json).map_err(|error| error.to_string())?;
        let page_model = match (header.version, page_model) {
            (Some(1), None) | (_, Some(1)) => Model::AsParsed,
            (_, Some(2)) => Model::AsSeen,
            _ => return Err("\"page_model\" must be 1 or 2".to_owned()),
        };
        let mut wrappers = Self { templates, page_model, request, ..Self::default() };
        wrappers.check()?;
        wrappers.index();
        Ok(wrappers)
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let mut names = FxHashSet::default();
        for Wish { name, .. } in &self.request {
            match () {
                () if name.trim().is_empty() => return Err("a name in the request is empty".to_owned()),
                () if name.starts_with('_') => {
                    return Err(format!("\"{name}\" starts with _, as only bookkeeping does"));
                }
                () if !names.insert(name.to_lowercase()) => return Err(format!("\"{name}\" is asked for twice")),
                () => {}
            }
        }
        let mut table_names = FxHashSet::from_iter((!self.request.is_empty()).then(|| WANTED.to_owned()));
        self.templates.iter().try_for_each(|template| {
            check(template, &mut table_names).map_err(|problem| format!("template \"{}\", {problem}", template.name))
        })
    }

    /// The text of `wrappers.json`.
    pub fn to_json(&self) -> String {
        self.json_pieces(self.templates.iter()).collect()
    }

    /// One template at a time, since those of a broad crawl are too many to hold as JSON.
    pub(crate) fn json_pieces<T: Borrow<Template>>(
        &self,
        templates: impl Iterator<Item = T>,
    ) -> impl Iterator<Item = String> {
        let piece = |(place, template): (usize, T)| {
            format!("{}\n    {}", if place == 0 { "" } else { "," }, printed(template.borrow(), "templates", 2))
        };
        // A file of the first release is written back as it was, until it gains what that release cannot read.
        let mut fields = self.templates.iter().flat_map(|template| &template.tables).flat_map(|table| &table.fields);
        let has_later_keys = fields.any(|field| {
            field.likelihood.is_some()
                || field.hidden
                || field.cues.iter().any(|cues| cues.witnesses.is_some())
                || field.known_by.is_some()
                || field.locators.iter().any(|locator| locator.by.is_some())
                || field.derived.iter().any(|derived| derived.language.is_some())
        });
        let mut designs = self.templates.iter().flat_map(|template| &template.designs);
        let has_later_keys =
            has_later_keys || designs.any(|design| !design.variants.is_empty() || !design.lists.is_empty());
        let version = match self.page_model {
            Model::AsParsed if !has_later_keys && self.request.is_empty() => "1".to_owned(),
            model => format!("{VERSION},\n  \"page_model\": {}", model as u8),
        };
        let request =
            (!self.request.is_empty()).then(|| format!("\n  \"request\": {},", printed(&self.request, "request", 1)));
        let request = request.unwrap_or_default();
        let head = format!("{{\n  \"format\": \"{FORMAT}\",\n  \"version\": {version},{request}\n  \"templates\": [");
        [head].into_iter().chain(templates.enumerate().map(piece)).chain(["\n  ]\n}\n".to_owned()])
    }
}

fn check(template: &Template, table_names: &mut FxHashSet<String>) -> Result<(), String> {
    let slot = |design: usize, slot: usize| {
        let found = template.designs.get(design).and_then(|design| design.pattern.slots.get(slot));
        found.ok_or_else(|| format!("design {design} has no slot {slot}"))
    };
    if !template.tables.is_sorted_by_key(|table| table.wanted) {
        return Err("the tables that serve the request must stand last".to_owned());
    }
    for (design, own) in template.designs.iter().enumerate() {
        own.lists.iter().try_for_each(|list| slot(design, list.slot).map(drop))?;
    }
    for table in &template.tables {
        let at = |problem: String| format!("table \"{}\": {problem}", table.name);
        let is_file_name = table.name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | ' '));
        if !is_file_name || table.name.is_empty() || table.name.len() > MAX_NAME_BYTES {
            return Err(at(format!("a name is 1 to {MAX_NAME_BYTES} bytes of letters, digits, spaces, _ and -")));
        }
        let name = table.name.to_lowercase();
        if !table.wanted && (["pages", "repairs"].contains(&&*name) || !table_names.insert(name)) {
            return Err(at("another table has this name".to_owned()));
        }
        if table.lists.is_empty() != (table.role == TableRole::Page) {
            return Err(at("a table has lists if its role is \"records\", and only then".to_owned()));
        }
        for place in &table.lists {
            place.core.iter().flatten().try_for_each(|&core| slot(place.design, core).map(drop)).map_err(at)?;
            if slot(place.design, place.slot).map_err(at)?.role != Role::List {
                return Err(at(format!("slot {} is not a list", place.slot)));
            }
        }
        for field in &table.fields {
            for locator in &field.locators {
                if locator.attribute.is_some() != (locator.take == Take::Attribute) {
                    return Err(at(format!(
                        "field \"{}\": \"attribute\" goes with \"take\": \"attribute\"",
                        field.name
                    )));
                }
                (locator.slots().try_for_each(|used| slot(locator.design, used).map(drop)))
                    .map_err(|problem| at(format!("field \"{}\": {problem}", field.name)))?;
            }
        }
        let mut names = FxHashSet::default();
        if let Some(column) = template
            .columns(table)
            .iter()
            .find(|column| column.name.is_empty() || !names.insert(column.name.to_lowercase()))
        {
            return Err(at(format!("the column name \"{}\" is empty or taken", column.name)));
        }
    }
    Ok(())
}

fn printed(part: &impl serde::Serialize, key: &str, depth: usize) -> String {
    // Through text, since a `Value` would widen each share to seventeen digits.
    let (text, mut json) = (serde_json::to_string(part).expect("all keys are strings"), String::new());
    print(&serde_json::from_str(&text).expect("it was just written"), key, depth, &mut json);
    json
}

/// Indents what people edit, and keeps each locator and slot on one line.
fn print(value: &Value, key: &str, depth: usize, json: &mut String) {
    let (brackets, parts): (_, Vec<(Option<&String>, &Value)>) = match value {
        Value::Array(items) if !items.is_empty() && !matches!(key, "lists" | "clues" | "seen") => {
            (['[', ']'], items.iter().map(|item| (None, item)).collect())
        }
        Value::Object(entries)
            if !matches!(
                key,
                "request"
                    | "serves"
                    | "locators"
                    | "derived"
                    | "pattern"
                    | "data"
                    | "frame"
                    | "cues"
                    | "baseline"
                    | "repeated_lines"
            ) =>
        {
            (['{', '}'], entries.iter().map(|(key, value)| (Some(key), value)).collect())
        }
        _ => return json.push_str(&value.to_string()),
    };
    json.push(brackets[0]);
    for (place, (name, part)) in parts.into_iter().enumerate() {
        json.push_str(if place == 0 { "\n" } else { ",\n" });
        json.push_str(&"  ".repeat(depth + 1));
        json.extend(name.map(|name| format!("{}: ", Value::from(name.as_str()))));
        print(part, name.map_or(key, String::as_str), depth + 1, json);
    }
    json.push('\n');
    json.push_str(&"  ".repeat(depth));
    json.push(brackets[1]);
}
