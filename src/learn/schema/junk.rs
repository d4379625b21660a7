//! Measures what speaks against a column: that it is the template's words, a button, or other columns said again.

use super::candidates::Candidate;
use super::columns::{COMPARED_ROWS, Column};
use crate::learn::decide::junk::{ClassEvidence, EchoEvidence, WordingEvidence, WordsEvidence};
use crate::learn::decide::{Origin, Source};
use crate::learn::stats::{commonest, share};
use crate::text::words::{identifier, is_vague, opens_command, words};
use crate::wrapper::{TableRole, Take};

const MAX_SENTENCE_BYTES: usize = 300;
/// So much of a text is enough to find it in another.
const OPENING_BYTES: usize = 48;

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
        is_constant,
        is_plumbing: hints.is_plumbing(),
        is_author: hints.from(Source::Key) == Some("author"),
        in_masthead: hints.in_masthead,
        words: value.split(' ').count(),
        colons: column.share(|value| value.ends_with([':', '：'])),
        spells_name: is_constant && hints.names.iter().any(|(_, name)| identifier(value) == *name),
        class: hints.from(Source::FieldClass).map(class),
    }
}

/// `columns` stand best first.
pub(super) fn echoes(columns: &[&Column<'_>]) -> Vec<EchoEvidence> {
    let is_file = |href: &str| [".pdf", ".zip", ".mp3", ".doc", ".docx", ".csv"].iter().any(|end| href.ends_with(end));
    let mut fixed_links = 0;
    let measure = |(place, column): (usize, &&Column<'_>)| {
        let (first, is_text) = (column.first(), matches!(column.take(), Take::Text | Take::Alt));
        let is_fixed_link =
            column.take() == Take::Href && first.has_fixed_text && !column.leads_away() && column.share(is_file) < 0.5;
        fixed_links += usize::from(is_fixed_link);
        let opening = column.values().next().and_then(|value| value.split(' ').next());
        EchoEvidence {
            fixed_link: if is_fixed_link { fixed_links } else { 0 },
            commands: column.share(|value| is_text && value.split(' ').next() == opening && opens_command(value)),
            excerpts: excerpts(column, &columns[..place]),
            wording: is_text.then(|| wording(column, columns)).flatten(),
        }
    };
    columns.iter().enumerate().map(measure).collect()
}

fn wording(column: &Column<'_>, columns: &[&Column<'_>]) -> Option<WordingEvidence> {
    let is_named = |Candidate { hints, .. }: &&Candidate<'_>| {
        hints.heading == Some(1) || hints.from(Source::Schema).or(hints.from(Source::Header)).is_some()
    };
    if column.distinct() < 2 || column.mean_length() > MAX_SENTENCE_BYTES || column.sources.iter().any(is_named) {
        return None;
    }
    let rows =
        || column.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, *cell.first()?))).take(COMPARED_ROWS);
    let part = |other: &Column<'_>, row: usize, text: &str| match other.cells[row][..] {
        [part] if part.len() >= 3 && part.len() < text.len() => text.find(part).map(|at| at..at + part.len()),
        _ => None,
    };
    let is_part = |other: &&&Column<'_>| {
        other.take() == Take::Text
            && other.first().origin <= Origin::LinkedData
            && share(rows(), |(row, text)| part(other, row, text).is_some()) >= 0.8
            && other.distinct() > 1
    };
    let mut parts: Vec<&Column<'_>> = columns.iter().filter(is_part).copied().collect();
    parts.sort_by_key(|other| std::cmp::Reverse(other.mean_length()));
    let part_length = parts.first()?.mean_length();
    let rest = |(row, text): (usize, &str)| {
        let mut rest = text.to_owned();
        for other in &parts {
            while let Some(range) = part(other, row, &rest) {
                rest.replace_range(range, " ");
            }
        }
        words(&rest)
    };
    let (usual, _, sameness) = commonest(rows().map(rest))?;
    Some(WordingEvidence { parts: parts.len(), part_length, words: usual.len(), sameness })
}

fn excerpts(column: &Column<'_>, better: &[&Column<'_>]) -> f32 {
    let is_excerpt = |(own, theirs): (&str, Option<&str>)| {
        theirs.is_some_and(|text| {
            text.len() >= own.len() && text.starts_with(&own[..own.floor_char_boundary(OPENING_BYTES)])
        })
    };
    let is_unseen = column.sources.iter().all(|source| source.origin >= Origin::Meta);
    let better = if is_unseen && column.mean_length() >= OPENING_BYTES { better } else { &[] };
    better.iter().map(|other| share(column.beside(other).take(COMPARED_ROWS), is_excerpt)).fold(0.0, f32::max)
}
