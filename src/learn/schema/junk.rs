//! Columns that vary and yet tell nothing new: the template's sentences around another field, links
//! to do something, and the frame of a page that has no siblings to show it up.

use super::candidates::Origin;
use super::columns::Column;
use super::hints::Source;
use super::rank::leads_away;
use crate::text::words::{opens_command, words};
use crate::wrapper::{TableRole, Take};

/// How many rows are looked at.
const SAMPLED_ROWS: usize = 24;
const MAX_SENTENCE_BYTES: usize = 300;
/// So much of a text is enough to find it in another.
const OPENING_BYTES: usize = 48;
/// Of the links that always read the same and stay on the site, only the best are kept.
const MAX_FIXED_LINKS: usize = 2;

/// `ranked` stands best first.
pub(super) fn remove(ranked: &mut Vec<(f32, Column<'_>)>, role: TableRole) {
    let columns: Vec<&Column<'_>> = ranked.iter().map(|(_, column)| column).collect();
    let mut fixed_links = 0;
    let mut is_junk = |(place, column): (usize, &&Column<'_>)| {
        let is_fixed_link = role == TableRole::Page && is_fixed_link(column);
        fixed_links += usize::from(is_fixed_link);
        (is_fixed_link && fixed_links > MAX_FIXED_LINKS)
            || is_command(column)
            || is_sentence_around_others(column, &columns)
            || (role == TableRole::Page && (is_lone_frame(column) || is_excerpt(column, &columns[..place])))
    };
    let mut verdicts = columns.iter().enumerate().map(&mut is_junk).collect::<Vec<_>>().into_iter();
    ranked.retain(|_| verdicts.next() == Some(false));
}

fn is_fixed_link(column: &Column<'_>) -> bool {
    let is_file = |href: &str| [".pdf", ".zip", ".mp3", ".doc", ".docx", ".csv"].iter().any(|end| href.ends_with(end));
    column.take() == Take::Href && column.first().has_fixed_text && !leads_away(column) && column.share(is_file) < 0.5
}

fn is_command(column: &Column<'_>) -> bool {
    let first = column.first();
    let is_shown = first.origin == Origin::Visible && matches!(column.take(), Take::Text | Take::Alt);
    let opening = column.values().next().and_then(|value| value.split(' ').next());
    is_shown
        && first.hints.heading != Some(1)
        && first.hints.from(Source::Header).is_none()
        && column.filled() > 1
        && (first.linked > 0.5 || column.is_constant())
        && column.mean_length() < 100
        && column.distinct() * 2 <= column.filled().max(4)
        && column.share(|value| opens_command(value) && value.split(' ').next() == opening) > 0.8
}

/// Such as `Read all reviews of <title>`: what is left without the other fields is the same words on each row.
fn is_sentence_around_others(column: &Column<'_>, columns: &[&Column<'_>]) -> bool {
    let is_named = |source: &&super::candidates::Candidate<'_>| {
        source.hints.heading == Some(1)
            || source.hints.from(Source::Schema).is_some()
            || source.hints.from(Source::Header).is_some()
    };
    let is_text = matches!(column.take(), Take::Text | Take::Alt);
    if !is_text
        || column.distinct() < 2
        || column.mean_length() > MAX_SENTENCE_BYTES
        || column.sources.iter().any(is_named)
    {
        return false;
    }
    let rows =
        || column.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, *cell.first()?))).take(SAMPLED_ROWS);
    let part = |other: &Column<'_>, row: usize, text: &str| match other.cells[row][..] {
        [part] if part.len() >= 3 && part.len() < text.len() => text.find(part).map(|at| at..at + part.len()),
        _ => None,
    };
    let is_part = |other: &&&Column<'_>| {
        other.take() == Take::Text
            && other.distinct() > 1
            && other.first().origin <= Origin::LinkedData
            && rows().filter(|&(row, text)| part(other, row, text).is_some()).count() * 10 >= rows().count() * 8
    };
    let mut parts: Vec<&Column<'_>> = columns.iter().filter(is_part).copied().collect();
    parts.sort_by_key(|other| std::cmp::Reverse(other.mean_length()));
    let rest = |(row, text): (usize, &str)| {
        let mut rest = text.to_owned();
        for other in &parts {
            while let Some(range) = part(other, row, &rest) {
                rest.replace_range(range, " ");
            }
        }
        words(&rest)
    };
    let mut rests: Vec<Vec<String>> = rows().map(rest).collect();
    rests.sort_unstable();
    let usual = rests.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).unwrap_or_default();
    // A unit or two beside the numbers is how the page spells a value.
    let least = match parts[..] {
        [only] if only.mean_length() >= 12 && !column.first().hints.names_field() => 1,
        _ if parts.len() > 1 || column.first().hints.is_declared() || column.first().hints.names_field() => 3,
        _ => 2,
    };
    !parts.is_empty() && usual.len() * 10 >= rests.len() * 8 && usual[0].len() >= least
}

/// A meta tag or a script that repeats the opening of a better column.
fn is_excerpt(column: &Column<'_>, better: &[&Column<'_>]) -> bool {
    let repeats = |other: &&Column<'_>| {
        let pairs = column.cells.iter().zip(&other.cells).filter_map(|(own, theirs)| Some((*own.first()?, theirs)));
        let (mut same, mut all) = (0, 0);
        for (own, theirs) in pairs.take(SAMPLED_ROWS) {
            let opening = &own[..own.floor_char_boundary(OPENING_BYTES)];
            same +=
                usize::from(theirs.first().is_some_and(|text| text.starts_with(opening) && text.len() >= own.len()));
            all += 1;
        }
        same * 10 >= all * 8
    };
    let is_hidden = column.sources.iter().all(|source| source.origin >= Origin::Meta);
    is_hidden && column.mean_length() >= OPENING_BYTES && better.iter().any(repeats)
}

/// With one page, nothing is known to be constant. Its menus and buttons are the links and images that nothing names.
fn is_lone_frame(column: &Column<'_>) -> bool {
    let mut names = column.sources.iter().flat_map(|source| &source.hints.names);
    let is_named = names.any(|(source, _)| *source <= Source::FieldClass);
    let first = column.first();
    column.cells.len() == 1
        && column.sources.iter().all(|source| source.origin == Origin::Visible)
        && !is_named
        && (first.in_frame || column.take() != Take::Text || first.linked > 0.9)
}
