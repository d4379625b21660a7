//! `report.html`: one offline file, whose size does not grow with the number of pages.
//!
//! All that comes from a page reaches it as JSON, and the script beside this file sets it as text.

mod frame;
mod map;
mod sources;
mod specimen;
mod tables;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::error::Error;
use crate::options::Options;
use crate::output::summary::Summary;
use crate::output::tables::{Database, PAGES};
use crate::wrapper::Wrappers;
pub(crate) use specimen::Specimen;

/// The largest ones. The data package lists all.
pub(crate) const SHOWN_TEMPLATES: usize = 100;
const SHOWN_REASONS: usize = 40;
const PAGES_A_REASON: usize = 20;
const SHOWN_REPAIRS: usize = 500;
/// For larger wrappers, the report asks for the file when the user saves a change.
const EMBEDDED_WRAPPER_BYTES: usize = 4 << 20;
const SCRIPTS: [&str; 5] = [
    include_str!("web/base.js"),
    include_str!("web/pictures.js"),
    include_str!("web/edits.js"),
    include_str!("web/template.js"),
    include_str!("web/main.js"),
];

/// A field that `apply` had to find in a new way.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Repair {
    pub table: String,
    pub field: String,
    pub failed: String,
    /// `None` if nothing did, and the field stays empty.
    pub took_over: Option<String>,
    pub pages: usize,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

pub(crate) struct Report<'a> {
    pub wrappers: &'a Wrappers,
    pub database: &'a Database,
    pub summary: &'a Summary,
    pub options: &'a Options,
    pub specimens: &'a [Specimen],
    pub repairs: &'a [Repair],
}

impl Report<'_> {
    pub fn html(&self, notes: &[String]) -> Result<String, Error> {
        let summary = self.summary;
        let embed =
            |json: String, piece: String| Some(json + &piece).filter(|json| json.len() <= EMBEDDED_WRAPPER_BYTES);
        let data = json!({
            "release": env!("CARGO_PKG_VERSION"),
            "counts": {
                "pages": summary.pages,
                "templates": summary.templates.len(),
                "tables": summary.templates.iter().map(|template| template.tables.len()).sum::<usize>(),
                "skipped": summary.skipped,
                "unmatched": summary.unmatched,
                "duplicates": summary.duplicates,
                "repairs": self.repairs.len(),
            },
            "notes": notes,
            "templates": summary.largest_templates(SHOWN_TEMPLATES).into_iter().map(|index| self.template(index)).collect::<Result<Vec<_>, _>>()?,
            "specimens": self.specimens,
            "map": map::distances(self.specimens, self.options),
            "skipped": self.pages_without_rows()?,
            "repairs": &self.repairs[..self.repairs.len().min(SHOWN_REPAIRS)],
            "wrappers": self.wrappers.json_pieces().try_fold(String::new(), embed),
        });
        Ok(format!(
            include_str!("web/page.html"),
            style = include_str!("web/style.css"),
            // With no `<` in it, the data cannot end its element.
            data = data.to_string().replace('<', "\\u003c"),
            script = SCRIPTS.concat(),
        ))
    }

    fn template(&self, index: usize) -> Result<Value, Error> {
        let template = &self.wrappers.templates[index];
        let own = self.database.tables.iter().filter_map(|table| {
            let (_, place) = table.source.filter(|(template, _)| *template == index)?;
            Some(tables::describe(table, template, place, self.specimens))
        });
        let tables: Vec<Value> = own.collect::<Result<_, _>>()?;
        Ok(
            json!({ "index": index, "name": template.name, "pages": self.summary.templates[index].pages, "tables": tables }),
        )
    }

    /// By reason, the commonest first.
    fn pages_without_rows(&self) -> Result<Vec<Value>, Error> {
        let mut reasons: BTreeMap<String, (usize, Vec<Value>)> = BTreeMap::new();
        let has_any = self.summary.skipped + self.summary.unmatched > 0;
        for row in
            self.database.tables.iter().filter(|table| has_any && table.name == PAGES).flat_map(|table| table.rows())
        {
            let [page, url, _, status, reason, ..] = &row?[..] else { continue };
            if status == "skipped" || status == "unmatched" {
                let (count, pages) = reasons.entry(reason.as_str().unwrap_or_default().to_owned()).or_default();
                *count += 1;
                pages.extend(
                    (*count <= PAGES_A_REASON).then(|| json!([tables::shortened(page), tables::shortened(url)])),
                );
            }
        }
        let mut reasons: Vec<_> = reasons.into_iter().collect();
        reasons.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        let describe = |(reason, (count, pages))| json!({ "reason": reason, "count": count, "pages": pages });
        Ok(reasons.into_iter().take(SHOWN_REASONS).map(describe).collect())
    }
}
