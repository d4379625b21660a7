//! What a job did, in numbers and in words.

use std::collections::BTreeMap;
use std::fmt;

use crate::repair::{Finding, Status};
use crate::wrapper::request::WANTED;
use crate::wrapper::{Table, Template};

const LISTED_TEMPLATES: usize = 20;
const LISTED_REASONS: usize = 8;

/// What a job read and wrote. It displays as the command's closing summary.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// How many files were read as pages.
    pub pages: usize,
    /// How many files were skipped. The `pages` table gives the reason for each.
    pub skipped: usize,
    /// How many pages fit no template.
    pub unmatched: usize,
    /// How many pages copy an earlier one.
    pub duplicates: usize,
    /// How many pages gave no rows because they are not about the topic.
    pub off_topic: usize,
    /// How many fields `apply` had to find in a new way.
    pub repaired: usize,
    /// How many repairs failed their test, and were not made.
    pub refused: usize,
    /// How many values and lists are in doubt. The table `doubts` has a row for each.
    pub doubts: usize,
    /// How many cells the tables have, without bookkeeping and derived columns.
    pub cells: usize,
    /// The fields that `apply` no longer finds on some pages, as `table.field`.
    pub lost: Vec<String>,
    /// The fields that the pages newly show and the tables lack, as `table.field`.
    pub new_fields: Vec<String>,
    /// The templates, in the order of `wrappers.json`.
    pub templates: Vec<TemplateSummary>,
    /// The pages of a broad crawl that are like no other, and the tables that they share. They have no wrappers.
    pub one_offs: Option<TemplateSummary>,
    /// Which column serves each field of the request, template by template.
    pub served: Vec<Served>,
    /// The fields of the request that are null in every row.
    pub not_found: Vec<String>,
    /// The caps that were hit, and what the output format could not hold as it was.
    pub notes: Vec<String>,
    /// For each reason to skip a file, how often it applied and the first such file.
    pub(crate) reasons: BTreeMap<String, (usize, String)>,
    pub(crate) columns_left_out: usize,
    /// Another than usual if a table of the wrappers has that name.
    pub(crate) doubts_table: String,
    /// The names in the request, and how many rows answer it.
    pub(crate) wanted: Option<(Vec<String>, usize)>,
}

/// The column of one template that serves a field of the request.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Served {
    /// The field's name in the request.
    pub field: String,
    /// The template's name.
    pub template: String,
    /// `table.column`, or words for a value that no table has.
    pub column: String,
    /// What it was found by: `name`, `example` or `selector`.
    pub by: &'static str,
    /// How likely it is the right one, from 0 to 1.
    pub sureness: f32,
    /// The next best column, with its sureness.
    pub runner_up: Option<(String, f32)>,
}

/// One template of a [`Summary`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TemplateSummary {
    /// Its name.
    pub name: String,
    /// How many pages have it.
    pub pages: usize,
    /// Its tables.
    pub tables: Vec<TableSummary>,
}

/// One table of a [`TemplateSummary`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableSummary {
    /// Its name.
    pub name: String,
    /// How many rows it has.
    pub rows: usize,
    /// The names of its fields, without bookkeeping and derived columns.
    pub fields: Vec<String>,
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl TemplateSummary {
    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "  {} ({})", self.name, count(self.pages, "page"))?;
        for TableSummary { name, rows, fields } in &self.tables {
            let more = fields.len().checked_sub(6).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
            let listed = fields[..fields.len().min(6)].join(", ");
            writeln!(out, "    {name}: {} of {listed}{}", count(*rows, "row"), more.unwrap_or_default())?;
        }
        Ok(())
    }
}

impl Summary {
    /// The places of the templates with the most pages, largest first.
    pub(crate) fn largest_templates(&self, most: usize) -> Vec<usize> {
        let mut places: Vec<usize> = (0..self.templates.len()).collect();
        places.sort_by_key(|&place| std::cmp::Reverse(self.templates[place].pages));
        places.truncate(most);
        places
    }

    pub(crate) fn add_template(&mut self, template: &Template) {
        let describe = |table: &Table| {
            let fields = table.fields.iter().filter(|field| !field.hidden).map(|field| field.name.clone()).collect();
            TableSummary { name: table.name.clone(), rows: 0, fields }
        };
        let tables = template.own_tables().iter().map(describe).collect();
        self.templates.push(TemplateSummary { name: template.name.clone(), pages: 0, tables });
    }

    pub(crate) fn add_one_offs(&mut self, shared: TemplateSummary) {
        let names = Vec::from_iter(shared.tables.iter().map(|table| &*table.name)).join(" and ");
        self.note(format!(
            "the rows of {} like no other are in {names}; such pages get no wrappers",
            count(shared.pages, "page")
        ));
        self.one_offs = Some(shared);
    }

    /// Those of all templates, and those that one-off pages share.
    pub(crate) fn tables(&self) -> impl Iterator<Item = &TableSummary> {
        self.templates.iter().chain(&self.one_offs).flat_map(|template| &template.tables)
    }

    pub(crate) fn add_wanted(&mut self, table: &super::tables::Table, templates: &[Template]) {
        let fields = || table.columns.iter().zip(&table.filled).filter(|(column, _)| !column.name.starts_with('_'));
        self.wanted = Some((fields().map(|(column, _)| column.name.clone()).collect(), table.row_count));
        self.not_found = fields().filter(|(_, filled)| **filled == 0).map(|(column, _)| column.name.clone()).collect();
        if !self.not_found.is_empty() {
            self.note(format!("not found on any page, and so null in {WANTED}: {}", self.not_found.join(", ")));
        }
        for (template, (column, _)) in
            templates.iter().flat_map(|template| fields().map(move |field| (template, field)))
        {
            let serving = template.servings().find(|(_, field)| field.name == column.name);
            self.served.extend(serving.and_then(|(_, field)| field.serves.as_ref()).map(|serving| Served {
                field: column.name.clone(),
                template: template.name.clone(),
                column: serving.column.clone(),
                by: serving.by.name(),
                sureness: serving.sureness,
                runner_up: serving.runner_up.clone(),
            }));
        }
    }

    fn write_wanted(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((names, rows)) = &self.wanted else { return Ok(()) };
        writeln!(out, "{WANTED}: {} of {}", count(*rows, "row"), names.join(", "))?;
        let templates: Vec<&[Served]> = self.served.chunk_by(|a, b| a.template == b.template).collect();
        for served in templates.iter().take(LISTED_TEMPLATES) {
            writeln!(out, "  from {}", served[0].template)?;
            for name in names {
                match served.iter().find(|served| served.field == *name) {
                    Some(Served { column, by, sureness, runner_up, .. }) => {
                        let next =
                            runner_up.as_ref().map(|(column, sureness)| format!("; next: {column}, {sureness:.2}"));
                        writeln!(out, "    {name} = {column} (by {by}, {sureness:.2}{})", next.unwrap_or_default())?;
                    }
                    None => writeln!(out, "    {name} is not found there, and so null")?,
                }
            }
        }
        if templates.len() > LISTED_TEMPLATES {
            writeln!(out, "  and from {} more, listed in wrappers.json", templates.len() - LISTED_TEMPLATES)?;
        }
        if let Some(shared) = &self.one_offs {
            writeln!(out, "  and from {}, where each page is searched by itself", shared.name)?;
        }
        match self.templates.len() - templates.len() {
            0 => Ok(()),
            others => writeln!(out, "  no rows from {} without such things", count(others, "template")),
        }
    }

    pub(crate) fn note_finding(&mut self, finding: &Finding) {
        let name = || [&finding.table, &finding.field].map(|part| part.as_deref().unwrap_or_default()).join(".");
        match finding.status {
            Status::Repaired => self.repaired += 1,
            Status::Refused => self.refused += 1,
            Status::Lost => self.lost.push(name()),
            Status::NewField => self.new_fields.push(name()),
            _ => {}
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn note_skipped(&mut self, page: &str, reason: String) {
        self.skipped += 1;
        self.reasons.entry(reason).or_insert_with(|| (0, page.to_owned())).0 += 1;
    }

    pub(crate) fn skip_reasons(&self) -> impl Iterator<Item = String> {
        self.reasons.iter().take(LISTED_REASONS).map(|(reason, (files, first))| match files {
            1 => format!("{}: {reason}", first.escape_debug()),
            _ => format!("{} and {} more: {reason}", first.escape_debug(), files - 1),
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables = self.tables().count();
        let counts = [count(self.pages, "page"), count(self.templates.len(), "template"), count(tables, "table")];
        writeln!(out, "{}", counts.join(", "))?;
        for template in self.largest_templates(LISTED_TEMPLATES).into_iter().map(|place| &self.templates[place]) {
            template.write(out)?;
        }
        if self.templates.len() > LISTED_TEMPLATES {
            writeln!(out, "  and {} more, listed in datapackage.json", self.templates.len() - LISTED_TEMPLATES)?;
        }
        self.one_offs.iter().try_for_each(|shared| shared.write(out))?;
        self.write_wanted(out)?;
        let tell = |out: &mut fmt::Formatter<'_>, number: usize, noun: &str, state: &str| match number {
            0 => Ok(()),
            _ => writeln!(out, "{} {state}", count(number, noun)),
        };
        tell(out, self.columns_left_out, "column", "left out as menus or noise; --all-columns keeps them")?;
        let advice = "repaired; see the repairs table, and use the new wrappers.json from now on";
        tell(out, self.repaired, "field", advice)?;
        tell(out, self.refused, "repair", "refused after a test; see the repairs table")?;
        tell(
            out,
            self.doubts,
            "doubt",
            &format!(
                "about values that are left null or rows that may be missing; see the {} table",
                self.doubts_table
            ),
        )?;
        for (names, state) in
            [(&self.lost, "lost, and so empty on some pages"), (&self.new_fields, "new; --add-fields adds such")]
        {
            let more = if names.len() > LISTED_REASONS { " and more" } else { "" };
            let listed = names[..names.len().min(LISTED_REASONS)].join(", ");
            tell(out, names.len(), "field", &format!("{state}: {listed}{more}"))?;
        }
        tell(out, self.duplicates, "page", "copied from earlier ones; see duplicate_of in the pages table")?;
        tell(out, self.off_topic, "page", "off the topic, and so without rows; see relevance in the pages table")?;
        let advice = "without a template, and so without rows; see the pages table, or add --learn-new";
        tell(out, self.unmatched, "page", advice)?;
        tell(out, self.skipped, "file", "skipped; the pages table lists them all")?;
        self.skip_reasons().try_for_each(|reason| writeln!(out, "  {reason}"))
    }
}
