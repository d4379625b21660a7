//! `report.html`: one offline file, whose size does not grow with the number of pages.
//!
//! All that comes from a page reaches it as JSON, and the script beside this file sets it as text.

mod frame;
mod map;
mod sources;
mod specimen;
mod tables;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::error::Error;
use crate::options::Options;
use crate::output::summary::Served;
use crate::output::tables::{PAGES, REPAIRS, Table, Tables};
pub(crate) use specimen::Specimen;

/// The largest ones. The data package lists all.
pub(crate) const SHOWN_TEMPLATES: usize = 100;
const SHOWN_REASONS: usize = 40;
const PAGES_A_REASON: usize = 20;
const SHOWN_WANTED_ROWS: usize = 5;
const SHOWN_REPAIRS: usize = 500;
const SCRIPTS: [&str; 5] = [
    include_str!("web/base.js"),
    include_str!("web/pictures.js"),
    include_str!("web/edits.js"),
    include_str!("web/template.js"),
    include_str!("web/main.js"),
];

pub(crate) struct Report<'a> {
    pub tables: &'a Tables,
    pub options: &'a Options,
    pub specimens: &'a [Specimen],
}

impl Report<'_> {
    /// `wrappers` is the text of their file, unless that is too long.
    pub fn html(&self, wrappers: Option<String>, notes: &[String]) -> Result<String, Error> {
        let (summary, repairs) = (self.tables.summary(), self.tables.get(REPAIRS));
        let shown_repairs = repairs.iter().flat_map(|table| table.stored_rows()).take(SHOWN_REPAIRS);
        let doubts =
            self.tables.get(&summary.doubts_table).into_iter().flat_map(Table::stored_rows).take(SHOWN_REPAIRS);
        let shown_doubts = doubts.map(|row| row.map(|row| Vec::from_iter(row.iter().map(tables::shortened))));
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
            },
            "notes": notes,
            "templates": summary.largest_templates(SHOWN_TEMPLATES).into_iter().map(|index| self.template(index)).collect::<Result<Vec<_>, _>>()?,
            "specimens": self.specimens,
            "map": map::distances(self.specimens, self.options),
            "skipped": self.pages_without_rows()?,
            "repairs": shown_repairs.collect::<Result<Vec<_>, _>>()?,
            "doubts": shown_doubts.collect::<Result<Vec<_>, _>>()?,
            "wanted": self.wanted()?,
            "wrappers": wrappers,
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
        let template = &self.tables.wrappers.templates[index];
        let own = self.tables.iter().filter_map(|table| {
            let (_, place) = table.source.filter(|(template, _)| *template == index)?;
            Some(tables::describe(table, template, place, self.specimens))
        });
        let tables: Vec<Value> = own.collect::<Result<_, _>>()?;
        Ok(
            json!({ "index": index, "name": template.name, "pages": self.tables.summary.templates[index].pages, "tables": tables }),
        )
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
        let names = Vec::from_iter(self.tables.wrappers.request.iter().map(|wish| &wish.name));
        Ok(json!({ "names": names, "count": table.row_count, "templates": Vec::from_iter(served.map(describe)) }))
    }

    /// By reason, the commonest first.
    fn pages_without_rows(&self) -> Result<Vec<Value>, Error> {
        let mut reasons: BTreeMap<String, (usize, Vec<Value>)> = BTreeMap::new();
        let has_any = self.tables.summary.skipped + self.tables.summary.unmatched > 0;
        for row in self.tables.get(PAGES).filter(|_| has_any).into_iter().flat_map(Table::stored_rows) {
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
