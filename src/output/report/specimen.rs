//! A sample page of the report, and where each field's values stand in it.

use serde::Serialize;
use serde_json::{Value, json};

use super::{frame, sources};
use crate::options::Structure;
use crate::page::Page;
use crate::page::ccm::Folded;
use crate::page::content::Kind;
use crate::wrapper::{Field, Reader, Take, Template};

#[derive(Serialize)]
pub(crate) struct Specimen {
    pub(super) page: String,
    url: Option<String>,
    pub(super) template: usize,
    /// `None` for a page that is too large to show.
    html: Option<String>,
    #[serde(skip)]
    pub(super) folded: Folded,
    /// By table and field, in page order for each locator.
    #[serde(skip)]
    sightings: Vec<Vec<Vec<Sighting>>>,
}

struct Sighting {
    value: String,
    is_shown: bool,
    /// A range of the page's text, the address of an image or link, or a key of embedded data.
    place: Value,
}

impl Specimen {
    /// `reader` has matched the page against the template in place `index`.
    pub fn new(
        id: &str,
        page: &Page,
        (index, template): (usize, &Template),
        reader: &Reader<'_>,
        structure: Structure,
    ) -> Self {
        let of_field = |field| sightings(field, template, reader);
        Self {
            page: id.to_owned(),
            url: page.url.clone().map(String::from),
            template: index,
            html: frame::inert_copy(&page.markup, &page.content),
            folded: page.folded(structure),
            sightings: template.tables.iter().map(|table| table.fields.iter().map(of_field).collect()).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.html.as_ref().map_or(0, String::len)
    }

    /// The places of the values in one cell. `next` moves on through the rows of a page, so that
    /// equal values in several records each find their own.
    pub(super) fn places(&self, table: usize, field: usize, cell: &Value, next: &mut usize) -> Vec<Value> {
        let sightings = &self.sightings[table][field];
        let mut find = |value: &str| {
            let order = (*next..sightings.len()).chain((0..*next).rev());
            let equal = order.filter(|&at| sightings[at].value == value);
            let at = equal.min_by_key(|&at| !sightings[at].is_shown)?;
            *next = at + 1;
            Some(sightings[at].place.clone())
        };
        match cell {
            Value::Array(items) => items.iter().filter_map(|item| find(item.as_str()?)).collect(),
            Value::String(text) => {
                find(text).map_or_else(|| text.lines().filter_map(find).collect(), |place| vec![place])
            }
            _ => Vec::new(),
        }
    }
}

fn sightings(
    field: &Field,
    template: &Template,
    Reader { design, matched, content, .. }: &Reader<'_>,
) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for locator in field.locators.iter().filter(|locator| locator.design == *design) {
        for hit in &matched.hits[locator.slot] {
            let (value, first, last) = (locator.read(content, hit), &content[hit.first], &content[hit.last]);
            let text = content.span_of(hit.first, hit.last);
            let place = match locator.take {
                _ if value.is_empty() => continue,
                _ if first.kind == Kind::Data && !content.is_response => {
                    json!({ "key": sources::describe(template, locator) })
                }
                Take::Src | Take::Alt => json!({ "address": value }),
                Take::Href if first.texts + last.texts == 0 => json!({ "address": value }),
                _ => json!({ "start": text.start, "end": text.end }),
            };
            sightings.push(Sighting {
                value: locator.finish(content, value),
                is_shown: first.kind != Kind::Data,
                place,
            });
        }
    }
    sightings
}
