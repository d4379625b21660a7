//! A sample page of the report, and where each field's values stand in it.

use serde::Serialize;

use super::frame;
use super::places::{self, PLACED_ROWS, Place};
use crate::options::Structure;
use crate::page::Page;
use crate::page::ccm::Folded;
use crate::wrapper::{Reader, Table, Template};

#[derive(Serialize)]
pub(crate) struct Specimen {
    pub page: String,
    url: Option<String>,
    pub template: usize,
    #[serde(skip)]
    pub design: usize,
    /// `None` for a page that is too large to show.
    html: Option<String>,
    #[serde(skip)]
    pub(super) folded: Folded,
    /// By table, field and row.
    #[serde(skip)]
    pub(super) places: Vec<Vec<Vec<Vec<Place>>>>,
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
        let of_table = |table: &Table| {
            let records = reader.row_records(table);
            let of_field = |field| {
                records.iter().take(PLACED_ROWS).map(|&record| places::of_cell(reader, field, record)).collect()
            };
            table.fields.iter().map(of_field).collect()
        };
        Self {
            page: id.to_owned(),
            url: page.url.clone().map(String::from),
            template: index,
            design: reader.design,
            html: frame::inert_copy(&page.markup, &page.content),
            folded: page.folded(structure),
            places: template.own_tables().iter().map(of_table).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.html.as_ref().map_or(0, String::len)
    }
}
