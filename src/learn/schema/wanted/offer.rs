//! A column, or a part of one, that may serve a wish.

use super::super::judge::Judged;
use super::super::{Sample, Weighed};
use super::{Scene, Taught};
use crate::learn::decide::Source;
use crate::learn::derive::{Writing, derive, is_date, kind_of_values};
use crate::learn::fitted::{Features, features};
use crate::learn::stats::{commonest, ratio, share, spread};
use crate::page::is_currency_sign;
use crate::value::{Cut, Derived, Language, Reading};
use crate::wrapper::Take;
use crate::wrapper::request::{Ground, Portion};

/// The rows of a table that offers are tried on.
const TRIED_ROWS: usize = 40;
/// What is measured of a column anyway, and tells whether it is the one that is meant.
const OF_COLUMN: &str = "pages of_record is_shown in_linked_data in_meta in_script places is_link is_image is_alt is_attribute \
    has_header has_caption has_microdata has_field_class heading_level in_title in_frame linked is_whole texts in_list in_group \
    is_constant length leads_away better_rivals in_page_title holds_heading part_of_heading steps_from_heading cut_short \
    share_of_record offset parts commands";

#[derive(Clone)]
pub(super) struct Offer<'t, 'a> {
    /// A selector may find what no column has.
    pub judged: Option<&'t Judged<'a>>,
    pub portion: Portion,
    /// In the [`tried_rows`].
    pub cells: Vec<Vec<String>>,
    pub by: Ground,
    pub sureness: f32,
    pub typed: Option<Derived>,
}

pub(super) fn tried_rows(count: usize) -> Vec<usize> {
    if cfg!(feature = "fitting") && std::env::var_os("UNRENDER_EVIDENCE").is_some() {
        return (0..count.min(TRIED_ROWS)).collect();
    }
    spread((0..count).collect(), TRIED_ROWS)
}

pub(super) fn part(cuts: Vec<Cut>, language: Language) -> Option<Derived> {
    let language = cuts.iter().any(Cut::needs_language).then_some(language);
    (!cuts.is_empty()).then(|| Derived { name: String::new(), cuts, reading: Reading::Text, language })
}

/// The parts that the template itself sets apart in a text, each with its label.
pub(super) fn own_parts(values: &[&str], language: Language) -> Vec<Derived> {
    let mut parts = derive("", &values[..values.len().min(TRIED_ROWS)], Writing { language, is_shown: true });
    parts.retain(|part| !part.cuts.is_empty());
    parts.iter_mut().for_each(|part| part.reading = Reading::Text);
    (0..parts.len())
        .filter(|&at| parts[..at].iter().all(|earlier| earlier.cuts != parts[at].cuts))
        .map(|at| parts[at].clone())
        .collect()
}

impl<'t, 'a> Offer<'t, 'a> {
    pub fn new(judged: &'t Judged<'a>, portion: Portion, by: Ground) -> Self {
        let cells = &judged.column.cells;
        // A rare column may have nothing in the rows that are tried.
        let mut rows = tried_rows(cells.len());
        if rows.iter().all(|&row| cells[row].is_empty()) {
            rows[0] = cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
        }
        let cell = |row: usize| portion.of(&cells[row]).into_iter().map(str::to_owned).collect();
        Self {
            judged: Some(judged),
            cells: rows.into_iter().map(cell).collect(),
            portion,
            by,
            sureness: 0.0,
            typed: None,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().flatten().map(String::as_str)
    }

    pub fn is_multiple(&self) -> bool {
        self.cells.iter().any(|cell| cell.len() > 1)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.cells == other.cells
    }

    /// The share of its filled rows in which `other` has the same.
    pub fn agreement(&self, other: &Self) -> f32 {
        share(self.cells.iter().zip(&other.cells).filter(|(own, _)| !own.is_empty()), |(own, theirs)| own == theirs)
    }

    pub fn measure(&self) -> Features {
        let Some(judged) = self.judged else { return Features::default() };
        let values = spread(self.values().collect::<Vec<_>>(), 10);
        let chars = || values.iter().flat_map(|value| value.chars().take(80));
        let filled = self.cells.iter().filter(|cell| !cell.is_empty()).count();
        let bytes = values.iter().map(|value| value.len()).sum::<usize>() / values.len().max(1);
        let is_used = |(name, _): &&(&str, f32)| OF_COLUMN.split(' ').any(|used| used == *name);
        Features(judged.features.0.iter().filter(is_used).copied().collect()).and(features! {
            fact: judged.fact,
            lead: judged.lead,
            is_kept: judged.kept_as.is_some(),
            fill: ratio(filled, self.cells.len()),
            lost: 1.0 - ratio(filled, self.cells.len()) / judged.column.fill(),
            variety: ratio(self.cells.iter().filter(|cell| !cell.is_empty()).collect::<rustc_hash::FxHashSet<_>>().len(), filled),
            items: ratio(self.values().count(), filled),
            is_item: self.portion.item.is_some(),
            steady_items: commonest(judged.column.cells.iter().map(Vec::len).filter(|&items| items > 0)).map_or(0.0, |items| items.2),
            repeats: share(self.cells.iter().filter(|cell| !cell.is_empty()), |cell| cell.len() > 1 && cell[1..].contains(&cell[0])),
            one_value: commonest(self.cells.iter().filter(|cell| !cell.is_empty())).map_or(0.0, |(_, count, share)| if count > 1 { share } else { 0.0 }),
            is_split: self.portion.split.is_some(),
            cuts: self.portion.part.as_ref().map_or(0, |part| part.cuts.len()),
            bytes: bytes,
            share_of_text: ratio(bytes, judged.column.mean_length()),
            digits: share(chars(), char::is_numeric),
            letters: share(chars(), char::is_alphabetic),
            spaces: share(chars(), char::is_whitespace),
            capitals: share(&values, |value| value.starts_with(char::is_uppercase)),
            money: share(&values, |value| value.len() < 30 && value.contains(is_currency_sign)),
            dates: share(values.iter().take(3), |value| value.contains(char::is_numeric) && is_date(value)),
            iso_dates: share(&values, |value| value.len() >= 10 && crate::page::content::outline(value).starts_with("9-9-9")),
            addresses: share(&values, |value| value.starts_with("http") || value.starts_with('/')),
            one_shape: commonest(values.iter().map(|value| crate::page::content::outline(value))).map_or(0.0, |shape| shape.2),
        })
    }

    /// For people. A `table` that the template has is named later, so its place stands for it.
    pub fn describe(&self, scene: Scene<'_, '_>, table: &Weighed<'_>) -> String {
        let Some(judged) = self.judged else { return "the selector alone".to_owned() };
        let column = match judged.kept_as.as_ref().zip(table.place) {
            Some((name, place)) => format!("\0{place}\0.{name}"),
            None => format!(
                "{}, which no table has",
                table.names(scene.sample, judged).first().map_or("text", |(_, name)| name)
            ),
        };
        match self.portion {
            Portion { part: Some(_), .. } => format!("a part of {column}"),
            Portion { item: Some(_), .. } => format!("one value of {column}"),
            _ => column,
        }
    }

    pub fn taught(&self, sample: &Sample<'_>, table: &Weighed<'_>) -> Option<Taught> {
        let judged = self.judged?;
        let caption = judged.column.shown().and_then(|shown| shown.hints.best(Source::Caption));
        let best = table.names(sample, judged).into_iter().next().filter(|(fit, _)| *fit > 0.2).map(|(_, name)| name);
        let own = best.into_iter().chain(caption.filter(|_| judged.column.take() == Take::Text).map(str::to_owned));
        let kind =
            kind_of_values(&Vec::from_iter(self.values()), Language::unknown()).filter(|_| self.portion.part.is_some());
        let mut names: Vec<String> = kind.map_or_else(|| own.collect(), |kind| vec![kind.to_owned()]);
        names.dedup();
        Some(Taught { names, words: judged.words.clone(), portion: self.portion.clone() })
    }
}
