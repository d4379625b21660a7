//! What is known of a page besides its main text. All of it can be read back from an output folder.

use serde_json::Value;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::sketch::{Set, set, shared};
use crate::page::dom::{Dom, Element};
use crate::wrapper::{Row, TableRole, Template};

/// The fields that say which thing or offer a page is about. A repost may well have another title, author and date.
const KEY_FIELDS: [&str; 7] = ["price", "gtin", "isbn", "sku", "mpn", "address", "telephone"];

/// A page's template, or what stands in for it until one is learnt.
#[derive(Clone, Debug)]
pub(crate) struct Frame(pub(super) Set);

impl Frame {
    /// The pairs of a parent and a child, each by tag, id and class.
    pub fn of(dom: &Dom) -> Self {
        let label = |element: Element<'_>| {
            let names = [Some(&**element.tag()), element.attribute("id"), element.attribute("class")];
            let bytes = names.into_iter().flatten().flat_map(str::bytes).filter(|byte| !byte.is_ascii_digit());
            xxh3_64(&bytes.collect::<Vec<_>>())
        };
        let parents = dom.elements().filter(|(_, element)| !matches!(&**element.tag(), "html" | "head" | "p"));
        Self(set(parents.flat_map(|(node, parent)| {
            let parent = label(parent);
            dom.children(node)
                .filter_map(|child| dom.element(child))
                .map(move |child| parent.rotate_left(7) ^ label(child))
        })))
    }

    pub fn named(template: &str) -> Self {
        Self(vec![xxh3_64(template.as_bytes()) as u32])
    }

    pub(super) fn likeness(&self, other: &Self) -> f32 {
        if self.0 == other.0 { 1.0 } else { shared(&self.0, &other.0) / self.0.len().max(other.0.len()) as f32 }
    }
}

pub(crate) struct Evidence<'a> {
    pub(super) frame: Frame,
    /// Empty if it is not known.
    pub(super) host: String,
    /// The hash of the title, then that of each key field; 0 for one that the page lacks.
    pub(super) keys: Vec<u32>,
    /// Stands in for a main text that was not found.
    pub(super) longest_field: &'a str,
    /// What the records of its lists show: teasers, reviews and comments, which other pages of the site show too.
    pub(super) listed: Vec<&'a str>,
}

fn key(text: &str, counts: fn(&char) -> bool) -> u32 {
    let plain: String = text.chars().filter(counts).flat_map(char::to_lowercase).collect();
    if plain.is_empty() { 0 } else { xxh3_64(plain.as_bytes()) as u32 | 1 }
}

fn texts(cell: &Value) -> impl Iterator<Item = &str> {
    cell.as_array().map_or(std::slice::from_ref(cell), Vec::as_slice).iter().filter_map(Value::as_str)
}

impl<'a> Evidence<'a> {
    pub fn new(title: &str, frame: Frame, url: Option<&Url>) -> Self {
        let host = url.and_then(Url::host_str).unwrap_or_default().trim_start_matches("www.").to_owned();
        let mut keys = vec![0; 1 + KEY_FIELDS.len()];
        keys[0] = key(title, |c| c.is_alphanumeric());
        Self { frame, host, keys, longest_field: "", listed: Vec::new() }
    }

    pub fn add_field(&mut self, name: &str, text: &'a str) {
        if let Some(place) = KEY_FIELDS.iter().position(|key| *key == name) {
            // Sites spell the words around a number differently.
            self.keys[1 + place] = key(text, |c| c.is_numeric());
        }
        if text.len() > self.longest_field.len() {
            self.longest_field = text;
        }
    }

    pub fn add_record(&mut self, texts: impl Iterator<Item = &'a str>) {
        let texts: Vec<_> = texts.collect();
        // With one value, it is just a paragraph.
        if texts.len() > 1 {
            self.listed.extend(texts);
        }
    }

    /// `tables` has the page's rows for each of the template's own tables.
    pub fn add_rows(&mut self, template: &Template, tables: &'a [Vec<Row>]) {
        for (table, rows) in template.own_tables().iter().zip(tables) {
            let columns = template.columns(table);
            for row in rows {
                let cells = columns.iter().zip(row);
                let shown = cells.filter(|(column, _)| !column.name.starts_with('_') && column.derived_from.is_none());
                let values = shown.flat_map(|(column, cell)| texts(cell).map(move |text| (&column.name, text)));
                if table.role == TableRole::Page {
                    values.for_each(|(name, text)| self.add_field(name, text));
                } else {
                    self.add_record(values.map(|(_, text)| text));
                }
            }
        }
    }
}
