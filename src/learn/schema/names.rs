//! Names the columns of a table.

use super::columns::Column;
use super::hints::Source;
use crate::page::content::TextClass;
use crate::wrapper::{TableRole, Take};

const LONG_TEXT_BYTES: usize = 80;

pub(super) fn name(columns: &[Column<'_>], role: TableRole) -> Vec<String> {
    let title = (role == TableRole::Records).then(|| title(columns)).flatten();
    let subject = (role == TableRole::Page).then(|| subject(columns)).flatten();
    let text_name = |place: usize| match hinted(&columns[place]) {
        // What stands before a heading elsewhere on the page is a tab or a crumb, and no caption.
        Some((source, name)) if Some(place) == subject && source != Source::Header && !names_subject(name) => {
            let mut declared = columns[place].sources.iter().filter_map(|source| source.hints.from(Source::Schema));
            declared.find(|name| names_subject(name)).unwrap_or("title").to_owned()
        }
        Some((_, "by" | "posted_by" | "written_by")) => "author".to_owned(),
        Some((source, name))
            if source >= Source::FieldClass && !names_time(name) && by_values(&columns[place]) == Some("date") =>
        {
            "date".to_owned()
        }
        Some((source, name)) if source <= Source::FieldClass => name.to_owned(),
        _ if Some(place) == title => "title".to_owned(),
        hint => {
            let strong = hint.filter(|(source, _)| *source <= Source::Key).map(|(_, name)| name);
            let fallback = if columns[place].mean_length() >= LONG_TEXT_BYTES { "description" } else { "text" };
            strong.or_else(|| by_values(&columns[place])).or(hint.map(|(_, name)| name)).unwrap_or(fallback).to_owned()
        }
    };
    let name = |(place, column): (usize, &Column<'_>)| {
        let shares_slot = |other: &Column<'_>| {
            other.take() == Take::Text
                && other
                    .sources
                    .iter()
                    .any(|a| column.sources.iter().any(|b| a.slot.id == b.slot.id && a.locator.take == Take::Text))
        };
        let text = title.filter(|&title| shares_slot(&columns[title])).or_else(|| columns.iter().position(shares_slot));
        let stem = text.map(text_name).or_else(|| {
            hinted(column).filter(|(source, _)| *source <= Source::FieldClass).map(|(_, name)| name.to_owned())
        });
        let with = |ending: &str| match &stem {
            Some(stem) if stem.contains(ending) => stem.clone(),
            Some(stem) if ending.starts_with(stem) => ending.to_owned(),
            Some(stem) if stem != "text" && stem != "title" => format!("{stem}_{ending}"),
            _ => ending.to_owned(),
        };
        match column.take() {
            Take::Text => text_name(place),
            Take::Href if text.is_some() && text == title => "url".to_owned(),
            Take::Href if stem.is_none() && role == TableRole::Page && super::rank::leads_away(column) => {
                "website".to_owned()
            }
            Take::Href => with("url"),
            Take::Src => with("image"),
            Take::Alt => format!("{}_alt", with("image")),
            Take::Datetime => with("datetime"),
        }
    };
    columns.iter().enumerate().map(name).collect()
}

/// A class may name the line that a date stands in, and not the date.
fn names_time(name: &str) -> bool {
    name.contains("date") || name.contains("time") || name.ends_with("ed")
}

fn names_subject(name: &str) -> bool {
    name.rsplit('_').next().is_some_and(|word| ["title", "name", "headline"].contains(&word))
}

/// The column that the pages' main headings show.
fn subject(columns: &[Column<'_>]) -> Option<usize> {
    let is_subject = |column: &Column<'_>| {
        column.take() == Take::Text
            && !column.is_multiple()
            && column.sources.iter().any(|source| source.hints.in_title && source.locator.after.is_none())
            && column.share(|value| TextClass::of(value) == TextClass::Words) > 0.6
            && column.fill() >= 0.9
            && column.distinct() * 10 >= column.cells.len() * 8
    };
    let mut subjects = (0..columns.len()).filter(|&place| is_subject(&columns[place]));
    subjects.next().filter(|_| subjects.next().is_none())
}

fn hinted<'a>(column: &Column<'a>) -> Option<(Source, &'a str)> {
    let hints = column.sources.iter().filter_map(|source| source.hints.names.first());
    hints.min_by_key(|(source, _)| *source).map(|(source, name)| (*source, name.as_str()))
}

/// The heading or link that tells one record from another.
fn title(columns: &[Column<'_>]) -> Option<usize> {
    let score = |column: &Column<'_>| {
        let lead = column.first().linked + f32::from(column.first().hints.heading.is_some());
        let is_words = column.take() == Take::Text
            && !column.is_multiple()
            && column.share(|value| TextClass::of(value) == TextClass::Words) > 0.6;
        f32::from(is_words) * lead * column.distinct() as f32 / column.cells.len() as f32
            * (column.mean_length().min(40) as f32).sqrt()
    };
    let best = columns.iter().map(score).enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
    best.filter(|(_, score)| *score > 1.5).map(|(place, _)| place)
}

fn by_values(column: &Column<'_>) -> Option<&'static str> {
    crate::learn::derive::kind_of_values(&column.values().take(300).collect::<Vec<_>>())
}
