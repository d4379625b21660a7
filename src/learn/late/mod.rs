//! Gives columns to the fields that only later pages show.

mod captions;
mod keys;

use super::caps::{Cap, MAX_FIELDS};
use crate::text::words::Names;
use crate::wrapper::{Reader, SlotId, Template};
pub(crate) use captions::boxes;
pub(crate) use keys::unread as unread_keys;

/// A field that a page shows and its template lacks.
pub(crate) enum Sighting {
    Fact(captions::Fact),
    Key(keys::Key),
}

impl Sighting {
    pub fn title(&self) -> &str {
        match self {
            Self::Fact(fact) => &fact.title,
            Self::Key(key) => &key.title,
        }
    }

    /// Adds the field at the end of its table, unless an earlier page has done so. The error is a note for the user.
    pub fn adopt(self, template: &mut Template) -> Result<(), String> {
        match self {
            Self::Fact(fact) => captions::adopt(template, fact).map_err(|cap| cap.note(&template.name)),
            Self::Key(key) => keys::adopt(template, key),
        }
    }
}

/// What a further field of the table is called, if that has room for one.
fn free_name(template: &Template, table: usize, name: &str) -> Result<String, Cap> {
    if template.tables[table].fields.len() >= MAX_FIELDS {
        return Err(Cap::Fields);
    }
    let columns = template.columns(&template.tables[table]);
    Ok(Names::taken(columns.iter().map(|column| &*column.name)).claim(name))
}

/// If the template `is_fresh`, no user has dropped a field from it.
pub(crate) fn sightings(
    template: &Template,
    boxes: &[(usize, SlotId)],
    reader: &Reader<'_>,
    is_fresh: bool,
) -> Vec<Sighting> {
    let facts = captions::unread(template, boxes, reader).into_iter().map(Sighting::Fact);
    facts.chain(keys::unread(template, reader, is_fresh).into_iter().map(Sighting::Key)).collect()
}
