//! How a page's columns stand to its title and to each other. A page is about one thing: it names
//! that thing in its `<title>`, and gives its facts close to the heading, each under its own name.

use rustc_hash::FxHashMap;

use super::candidates::Origin;
use super::columns::Column;
use crate::wrapper::Take;

/// At this distance from the heading, in bytes of text, a column has lost half of what nearness gives.
const NEAR_BYTES: f32 = 1200.0;
const MENTIONED: f32 = 1.5;
/// What each further column of one name keeps.
const NAMESAKE: f32 = 0.8;

/// Scales the importance of each column.
pub(super) fn weigh(ranked: &mut [(f32, Column<'_>)]) {
    let summaries: Vec<&Column<'_>> =
        ranked.iter().map(|(_, column)| column).filter(|column| is_summary(column)).collect();
    let mentioned: Vec<bool> = ranked.iter().map(|(_, column)| is_mentioned(column, &summaries)).collect();
    let headings = ranked.iter().zip(&mentioned).filter(|((_, column), is_mentioned)| {
        !column.is_constant() && (**is_mentioned || column.sources.iter().any(|source| source.hints.heading == Some(1)))
    });
    let heading = headings.filter_map(|((importance, column), _)| Some((*importance, offset(column)?)));
    let heading = heading.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, offset)| offset);

    for ((importance, column), is_mentioned) in ranked.iter_mut().zip(mentioned) {
        if let Some(gap) = offset(column).zip(heading).map(|(own, heading)| own - heading) {
            *importance *= 0.75 + 0.6 / (1.0 + gap.max(-3.0 * gap) / NEAR_BYTES);
        }
        *importance *= if is_mentioned { MENTIONED } else { 1.0 };
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut shares: FxHashMap<(&str, Take), f32> = FxHashMap::default();
    for (importance, column) in ranked {
        if let Some((_, name)) = column.first().hints.names.first() {
            let share = shares.entry((name, column.take())).or_insert(1.0);
            *importance *= *share;
            *share = (*share * NAMESAKE).max(0.4);
        }
    }
}

fn offset(column: &Column<'_>) -> Option<f32> {
    column.sources.iter().find(|source| source.origin == Origin::Visible).and_then(|source| source.offset)
}

fn is_summary(column: &Column<'_>) -> bool {
    let sums_up =
        |key: &String| ["title", "description", "keywords"].iter().any(|name| key.to_lowercase().ends_with(name));
    column.sources.iter().any(|source| source.origin == Origin::Meta && source.hints.keys.last().is_some_and(sums_up))
}

fn is_mentioned(column: &Column<'_>, summaries: &[&Column<'_>]) -> bool {
    let mentions = |summary: &&Column<'_>| {
        let pairs =
            column.cells.iter().zip(&summary.cells).filter_map(|(own, theirs)| Some((*own.first()?, *theirs.first()?)));
        let found = pairs.clone().take(24).filter(|(own, theirs)| own.len() >= 3 && theirs.contains(own)).count();
        found > 0 && found * 10 >= pairs.take(24).count() * 7
    };
    let is_shown = column.take() == Take::Text && column.sources.iter().any(|source| source.origin == Origin::Visible);
    is_shown && summaries.iter().any(mentions)
}
