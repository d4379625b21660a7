//! What is a column called, and a template that nothing names?

use super::Source;
use super::column::ColumnEvidence;
use crate::learn::stats::ratio;
use crate::wrapper::{TableRole, Take};

#[derive(Clone, Debug, Default)]
pub(crate) struct NameEvidence<'a> {
    pub cells: ColumnEvidence,
    /// The best name that the markup gives it, and all that schema.org's markup does.
    pub hint: Option<(Source, &'a str)>,
    pub declared: Vec<&'a str>,
    /// What its values look like, such as `date`.
    pub kind: Option<&'a str>,
    /// The columns of the table that hold the text of the same nodes.
    pub texts: Vec<usize>,
    /// The share of its values that are words. It is 0 unless it holds one text a row.
    pub words: f32,
    pub is_heading: bool,
    /// Whether it is a part of the page's main heading, with no caption.
    pub in_title: bool,
}

impl NameEvidence<'_> {
    /// Whether it may be what the pages are about.
    fn may_be_subject(&self) -> bool {
        let ColumnEvidence { rows, filled, distinct, .. } = self.cells;
        self.in_title && self.words > 0.6 && ratio(filled, rows) >= 0.9 && ratio(distinct, rows) >= 0.8
    }

    /// How much it is the heading or link that tells one record from another.
    fn title_score(&self) -> Option<f32> {
        let ColumnEvidence { rows, distinct, mean_length, ref places, .. } = self.cells;
        let lead = places[0].linked + f32::from(self.is_heading);
        let score = lead * ratio(distinct, rows) * (mean_length.min(40) as f32).sqrt();
        (self.words > 0.6 && score > 1.5).then_some(score)
    }

    fn of_text(&self, is_subject: bool, is_title: bool) -> &str {
        let names_subject = |name: &str| matches!(name.rsplit('_').next(), Some("title" | "name" | "headline"));
        // A class may name the line that a date stands in, and not the date.
        let names_time = |name: &str| name.contains("date") || name.contains("time") || name.ends_with("ed");
        match self.hint {
            // What stands before a heading elsewhere on the page is a tab or a crumb, and no caption.
            Some((source, name)) if is_subject && source != Source::Header && !names_subject(name) => {
                self.declared.iter().find(|name| names_subject(name)).unwrap_or(&"title")
            }
            Some((_, "by" | "posted_by" | "written_by")) => "author",
            Some((source, name)) if source >= Source::FieldClass && !names_time(name) && self.kind == Some("date") => {
                "date"
            }
            Some((source, name)) if source <= Source::FieldClass => name,
            _ if is_title => "title",
            Some((source, name)) if source <= Source::Key => name,
            hint => {
                let fallback = if self.cells.mean_length >= 80 { "description" } else { "text" };
                self.kind.or(hint.map(|(_, name)| name)).unwrap_or(fallback)
            }
        }
    }
}

/// For all columns of a table. Two may get the same.
pub(crate) fn names(columns: &[NameEvidence<'_>], role: TableRole) -> Vec<String> {
    let scores = columns.iter().enumerate().filter_map(|(place, column)| Some((place, column.title_score()?)));
    let title =
        scores.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(place, _)| place).filter(|_| role == TableRole::Records);
    let subjects: Vec<usize> =
        (0..columns.len()).filter(|&place| role == TableRole::Page && columns[place].may_be_subject()).collect();
    let of_text = |place: usize| columns[place].of_text(subjects == [place], title == Some(place));
    let name = |(place, column): (usize, &NameEvidence<'_>)| {
        let text = title.filter(|title| column.texts.contains(title)).or(column.texts.first().copied());
        let stem =
            text.map(of_text).or(column.hint.filter(|(source, _)| *source <= Source::FieldClass).map(|(_, name)| name));
        let with = |ending: &str| match stem {
            Some(stem) if stem.contains(ending) => stem.to_owned(),
            Some(stem) if !ending.starts_with(stem) && stem != "text" && stem != "title" => format!("{stem}_{ending}"),
            _ => ending.to_owned(),
        };
        match column.cells.places[0].take {
            Take::Text => of_text(place).to_owned(),
            Take::Attribute => column.hint.map_or("value", |(_, name)| name).to_owned(),
            Take::Href if text.is_some() && text == title => "url".to_owned(),
            Take::Href if stem.is_none() && role == TableRole::Page && column.cells.leads_away => "website".to_owned(),
            Take::Href => with("url"),
            Take::Src => with("image"),
            Take::Alt => format!("{}_alt", with("image")),
            Take::Datetime => with("datetime"),
        }
    };
    columns.iter().enumerate().map(name).collect()
}

pub(crate) struct TemplateEvidence {
    pub pages: usize,
    /// The fields of the page that most pages fill, each with a value of its own.
    pub full_fields: usize,
    pub has_main_list: bool,
}

impl TemplateEvidence {
    /// A page with many fields of its own is about one thing, whatever it lists.
    pub fn plain_name(&self) -> &'static str {
        if self.has_main_list && (self.full_fields < 8 || self.pages < 3) { "list" } else { "detail" }
    }
}
