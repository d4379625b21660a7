//! Measures what speaks for each column, and puts those that are kept in order.

use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::columns::Column;
use crate::learn::decide::column::{ColumnEvidence, PlaceEvidence, Rank, StandingEvidence, namesake_share};
use crate::learn::decide::{Origin, Source};
use crate::learn::stats::share;
use crate::text::words::{is_field_word, names_action, words};
use crate::wrapper::{TableRole, Take};

const ASIDE_KEYS: [&str; 9] =
    ["WebPage", "ImageObject", "potentialAction", "logo", "width", "height", "isPartOf", "video", "VideoObject"];
/// Prefixes of the meta tags that speak of content.
const VOCABULARIES: [&str; 8] = ["og", "article", "product", "book", "dc", "dcterms", "citation", "geo"];

/// The columns to keep, best first. The main columns of a record keep the order that the page gives them.
pub(super) fn select(columns: Vec<Column<'_>>, role: TableRole, all_columns: bool) -> Vec<Column<'_>> {
    let rank = |column: &Column<'_>| Rank {
        importance: measure(column, role).importance(),
        has_header: column.first().hints.from(Source::Header).is_some(),
        filled: column.filled(),
    };
    let mut ranked: Vec<(Rank, Column<'_>)> = columns.into_iter().map(|column| (rank(&column), column)).collect();
    if role == TableRole::Page {
        weigh_standing(&mut ranked);
        super::state::weigh(&mut ranked);
    }
    ranked.sort_by(|a, b| b.0.importance.total_cmp(&a.0.importance).then(a.1.position().cmp(&b.1.position())));
    if !all_columns {
        let best = ranked.first().map_or(0.0, |(best, _)| best.importance);
        ranked.retain(|(rank, _)| rank.is_kept(best, role));
        let mut echoes = super::junk::echoes(&Vec::from_iter(ranked.iter().map(|(_, column)| column))).into_iter();
        ranked.retain(|(_, column)| echoes.next().is_some_and(|echo| !echo.is_junk(&measure(column, role))));
        ranked.truncate(Rank::width(ranked.iter().map(|(rank, _)| *rank), role));
    }
    if role == TableRole::Records {
        ranked.sort_by_key(|(rank, column)| rank.leads_record().then(|| column.position()).ok_or(()));
    }
    ranked.into_iter().map(|(_, column)| column).collect()
}

fn measure_place(Candidate { origin, locator, hints, in_frame, linked, .. }: &Candidate<'_>) -> PlaceEvidence {
    let key = hints.keys.last().map_or("", String::as_str);
    let key_words = words(key);
    PlaceEvidence {
        origin: *origin,
        take: locator.take,
        named_by: hints.named_by(),
        names_field: hints.names_field(),
        is_main_heading: hints.heading == Some(1),
        in_frame: *in_frame,
        linked: *linked,
        keys: hints.keys.len(),
        in_state: hints.in_state(),
        is_aside: hints.keys.iter().any(|key| ASIDE_KEYS.contains(&key.as_str())),
        is_gist: matches!(key, "name" | "text"),
        is_name: matches!(key, "name" | "author"),
        is_about_content: key_words.first().is_some_and(|word| VOCABULARIES.contains(&word.as_str()))
            || key_words.iter().any(|word| is_field_word(word)),
    }
}

pub(super) fn measure(column: &Column<'_>, role: TableRole) -> ColumnEvidence {
    let is_fixed_link = column.take() == Take::Href && column.first().has_fixed_text;
    ColumnEvidence {
        of_page: role == TableRole::Page,
        places: column.sources.iter().map(|source| measure_place(source)).collect(),
        filled: column.filled(),
        distinct: column.distinct(),
        rows: column.cells.len(),
        mean_length: column.mean_length(),
        substance: column.share(|value| value.contains(char::is_alphanumeric)),
        leads_away: column.leads_away(),
        actions: if is_fixed_link { column.share(names_action) } else { 0.0 },
    }
}

fn weigh_standing(ranked: &mut [(Rank, Column<'_>)]) {
    let sums_up = |source: &&Candidate<'_>| {
        let key = source.hints.keys.last().filter(|_| source.origin == Origin::Meta).map(|key| key.to_lowercase());
        key.is_some_and(|key| ["title", "description", "keywords"].iter().any(|name| key.ends_with(name)))
    };
    let summaries: Vec<_> =
        ranked.iter().map(|(_, column)| column).filter(|column| column.sources.iter().any(sums_up)).collect();
    let measure = |(_, column): &(Rank, Column<'_>)| {
        let mentions = |summary: &&Column<'_>| {
            let pairs = column.beside(summary).filter_map(|(own, theirs)| Some((own, theirs?)));
            share(pairs.take(super::columns::COMPARED_ROWS), |(own, theirs)| own.len() >= 3 && theirs.contains(own))
        };
        let is_shown = column.take() == Take::Text && column.shown().is_some();
        StandingEvidence {
            gap: None,
            mentions: summaries.iter().filter(|_| is_shown).map(mentions).fold(0.0, f32::max),
        }
    };
    let standings: Vec<StandingEvidence> = ranked.iter().map(measure).collect();
    let headings = ranked.iter().zip(&standings).filter(|((_, column), standing)| {
        !column.is_constant()
            && (standing.is_mentioned() || column.sources.iter().any(|source| source.hints.heading == Some(1)))
    });
    let heading = headings.filter_map(|((rank, column), _)| Some((rank.importance, column.shown()?.offset?)));
    let heading = heading.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, offset)| offset);
    for ((rank, column), standing) in ranked.iter_mut().zip(standings) {
        let gap = column.shown().and_then(|source| Some(source.offset? - heading?));
        rank.importance = StandingEvidence { gap, ..standing }.scale(rank.importance);
    }

    ranked.sort_by(|a, b| b.0.importance.total_cmp(&a.0.importance));
    let mut namesakes: FxHashMap<(&str, Take), usize> = FxHashMap::default();
    for (rank, column) in ranked {
        if let Some((_, name)) = column.first().hints.names.first() {
            let better = namesakes.entry((name, column.take())).or_default();
            rank.importance *= namesake_share(std::mem::replace(better, *better + 1));
        }
    }
}
