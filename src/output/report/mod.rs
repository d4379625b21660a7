//! `report.html`: one offline file, whose size does not grow with the number of pages.
//!
//! All that comes from a page reaches it as JSON, and the script beside this file sets it as text.

mod frame;
mod gaps;
mod map;
mod places;
mod sources;
pub(crate) mod spares;
mod specimen;
mod tables;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::error::Error;
use crate::options::Options;
use crate::output::summary::Served;
use crate::output::tables::{REPAIRS, Table, Tables};
use crate::wrapper::request::Wish;
pub(crate) use gaps::Files;
pub(crate) use specimen::Specimen;

/// The largest ones. The data package lists all.
pub(crate) const SHOWN_TEMPLATES: usize = 100;

const SHOWN_WANTED_ROWS: usize = 5;
const SHOWN_REPAIRS: usize = 500;
const SCRIPTS: [&str; 11] = [
    include_str!("web/base.js"),
    include_str!("web/model.js"),
    include_str!("web/edits.js"),
    include_str!("web/save.js"),
    include_str!("web/pictures.js"),
    include_str!("web/viewer.js"),
    include_str!("web/columns.js"),
    include_str!("web/template.js"),
    include_str!("web/wanted.js"),
    include_str!("web/findings.js"),
    include_str!("web/main.js"),
];

pub(crate) struct Report<'a> {
    pub tables: &'a Tables,
    pub options: &'a Options,
    pub specimens: &'a [Specimen],
    /// By template: see [`spares::describe`].
    pub spares: BTreeMap<usize, Box<RawValue>>,
    /// The pages that have a template, and gave none of its tables a row.
    pub barren: &'a Files,
    /// For each row of the table `repairs`, the first pages that it is about.
    pub repaired_pages: Vec<Vec<String>>,
}

/// The report before the notes are known, which come from writing the tables.
pub(crate) struct Draft {
    /// A JSON object.
    data: String,
    spares: String,
}

/// With no `<` in it, the data cannot end its element.
fn embeddable(data: &impl serde::Serialize) -> String {
    serde_json::to_string(data).expect("all keys are texts or numbers").replace('<', "\\u003c")
}

impl Draft {
    pub fn html(&self, notes: &[String]) -> String {
        format!(
            include_str!("web/page.html"),
            style = include_str!("web/style.css"),
            data = format_args!("{{\"notes\":{},{}", embeddable(&notes), &self.data[1..]),
            spares = self.spares,
            script = SCRIPTS.concat(),
        )
    }
}

impl Report<'_> {
    /// `wrappers` is the text of their file, unless that is too long, and `checksum` its CRC-32.
    pub fn draft(&self, wrappers: Option<String>, checksum: u32) -> Result<Draft, Error> {
        let (summary, repairs) = (self.tables.summary(), self.tables.get(REPAIRS));
        let shown_repairs = repairs.iter().flat_map(|table| table.stored_rows()).take(SHOWN_REPAIRS);
        let doubts =
            self.tables.get(&summary.doubts_table).into_iter().flat_map(Table::stored_rows).take(SHOWN_REPAIRS);
        let shown_doubts = doubts.map(|row| row.map(|row| Vec::from_iter(row.iter().map(tables::shortened))));
        let templates = summary.largest_templates(SHOWN_TEMPLATES).into_par_iter().map(|index| self.template(index));
        let data = json!({
            "release": env!("CARGO_PKG_VERSION"),
            "counts": {
                "pages": summary.pages,
                "templates": summary.templates.len(),
                "tables": summary.tables().count(),
                "skipped": summary.skipped,
                "unmatched": summary.unmatched,
                "duplicates": summary.duplicates,
                "findings": repairs.map_or(0, |table| table.row_count),
                "repairs": summary.repaired,
                "losses": summary.lost.len(),
                "doubts": summary.doubts,
                "oneOffs": summary.one_offs.as_ref().map(|shared| (&shared.name, shared.pages)),
            },
            "templates": templates.collect::<Result<Vec<_>, _>>()?,
            "specimens": self.specimens,
            "map": map::distances(self.specimens, self.options),
            "gaps": gaps::describe(self.tables, self.barren)?,
            "checksum": checksum,
            "repairedPages": &self.repaired_pages[..self.repaired_pages.len().min(SHOWN_REPAIRS)],
            "repairs": shown_repairs.collect::<Result<Vec<_>, _>>()?,
            "doubts": shown_doubts.collect::<Result<Vec<_>, _>>()?,
            "wanted": self.wanted()?,
            "wrappers": wrappers,
        });
        let (data, spares) = rayon::join(|| embeddable(&data), || embeddable(&self.spares));
        Ok(Draft { data, spares })
    }

    fn template(&self, index: usize) -> Result<Value, Error> {
        let template = &self.tables.wrappers.templates[index];
        let own = self.tables.iter().filter_map(|table| {
            let (_, place) = table.source.filter(|(template, _)| *template == index)?;
            Some(tables::describe(table, (index, template), place, self.specimens))
        });
        let tables: Vec<Value> = own.collect::<Result<_, _>>()?;
        Ok(json!({
            "index": index,
            "name": template.name,
            "pages": self.tables.summary.templates[index].pages,
            "tables": tables,
            "servedLists": Vec::from_iter(template.tables.iter().filter(|table| table.wanted).flat_map(|table| &table.lists)),
        }))
    }

    /// The first rows that each template gives to the request, and the columns that serve it.
    fn wanted(&self) -> Result<Value, Error> {
        let Some(table) = self.tables.iter().find(|table| table.is_wanted) else { return Ok(Value::Null) };
        let served = self.tables.summary.served.chunk_by(|a, b| a.template == b.template).take(SHOWN_TEMPLATES);
        let mut shown: BTreeMap<&str, (usize, Vec<Value>)> =
            served.clone().map(|served| (&*served[0].template, Default::default())).collect();
        for row in table.stored_rows() {
            let row = row?;
            if let Some((count, rows)) = row[2].as_str().and_then(|template| shown.get_mut(template)) {
                *count += 1;
                rows.extend(
                    (*count <= SHOWN_WANTED_ROWS)
                        .then(|| row[..1].iter().chain(&row[3..]).map(tables::shortened).collect()),
                );
            }
        }
        let describe = |served: &[Served]| {
            let (count, rows) = &shown[&*served[0].template];
            json!({ "name": served[0].template, "served": served, "count": count, "rows": rows })
        };
        let wish = |wish: &Wish| json!({ "name": wish.name, "type": wish.kind.name(), "hasSelector": wish.selector.is_some() });
        let wishes = Vec::from_iter(self.tables.wrappers.request.iter().map(wish));
        Ok(json!({ "wishes": wishes, "count": table.row_count, "templates": Vec::from_iter(served.map(describe)) }))
    }
}
