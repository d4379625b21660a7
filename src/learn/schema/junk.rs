//! Measures what shows a column to be the template's own words.

use super::candidates::Candidate;
use super::columns::Column;
use crate::learn::decide::Source;
use crate::learn::decide::junk::{ClassEvidence, WordsEvidence};
use crate::text::words::{identifier, is_vague, words};
use crate::wrapper::TableRole;

pub(super) fn measure_words(column: &Column<'_>, role: TableRole) -> WordsEvidence {
    let (source @ Candidate { hints, .. }, of_page) = (column.first(), role == TableRole::Page);
    let is_constant = column.is_constant() || (source.is_constant && of_page && column.sources.len() == 1);
    let value = column.values().next().unwrap_or_default();
    let class = |name: &str| {
        let words = words(value);
        let echoes_value = words.iter().any(|word| name.split('_').any(|part| word.starts_with(part)));
        ClassEvidence { is_vague: is_vague(name), echoes_value, words: words.len() }
    };
    WordsEvidence {
        of_page,
        is_constant,
        origin: source.origin,
        take: column.take(),
        keys: hints.keys.len(),
        is_declared: hints.best(Source::Schema).is_some(),
        is_main_heading: hints.heading == Some(1),
        in_frame: source.in_frame,
        linked: source.linked,
        mean_length: column.mean_length(),
        is_plumbing: hints.is_plumbing(),
        is_author: hints.from(Source::Key) == Some("author"),
        in_masthead: hints.in_masthead,
        words: value.split(' ').count(),
        colons: column.share(|value| value.ends_with([':', '：'])),
        spells_name: is_constant && hints.names.iter().any(|(_, name)| identifier(value) == *name),
        class: hints.from(Source::FieldClass).map(class),
    }
}
