//! Which columns are data, and in what order. Every weight of that judgement stands in [`importance`].

use super::candidates::{Candidate, Origin};
use super::columns::Column;
use super::hints::Source;
use crate::wrapper::{TableRole, Take};

const MAX_PAGE_COLUMNS: usize = 40;
/// A page of many captioned facts may have more, since dropping those would lose data.
const MAX_PAGE_FACTS: usize = 120;
const FACT_IMPORTANCE: f32 = 1.0;
const MIN_FACT_PAGES: usize = 8;
const MAX_RECORD_COLUMNS: usize = 30;
const MIN_IMPORTANCE: f32 = 0.12;
const MIN_RECORD_IMPORTANCE: f32 = 0.2;
/// A longer text that is always the same is a notice, whatever caption stands before it.
const MAX_CONSTANT_WORDS: usize = 8;
/// Classes that any heading or box may have, so that they do not make a constant a field.
const VAGUE_NAMES: [&str; 12] = [
    "title",
    "heading",
    "headline",
    "content",
    "body",
    "summary",
    "message",
    "description",
    "comment",
    "review",
    "product",
    "overview",
];

/// Keys that describe the data's own format, or the site and not the page.
pub(super) fn is_plumbing(candidate: &Candidate<'_>) -> bool {
    let keys = &candidate.hints.keys;
    let is_about_site = || {
        keys.get(1).is_some_and(|kind| matches!(kind.as_str(), "BreadcrumbList" | "WebSite" | "SiteNavigationElement"))
    };
    keys.last()
        .is_some_and(|key| (key.starts_with('@') && key != "@value") || key.starts_with("__") || key == "position")
        || is_about_site()
}

/// Whether the column holds the template's own words. A constant is data only where the page calls it a field.
pub(super) fn is_template_text(column: &Column<'_>, role: TableRole) -> bool {
    let source = column.first();
    let is_caption = column.share(|value| value.ends_with([':', '：'])) > 0.8
        && !(role == TableRole::Records && source.linked > 0.9);
    let is_constant =
        column.is_constant() || (source.is_constant && role == TableRole::Page && column.sources.len() == 1);
    let names_itself = || {
        source
            .hints
            .names
            .iter()
            .any(|(_, name)| column.share(|value| crate::text::words::identifier(value) == *name) > 0.8)
    };
    // A button or a heading has its class from what it says.
    let is_plain_value = |name: &str| {
        let words = crate::text::words::words(column.values().next().unwrap_or_default());
        let echoes = |word: &String| name.split('_').any(|part| word.starts_with(part));
        let is_vague = VAGUE_NAMES.iter().any(|vague| name.trim_end_matches('s').ends_with(vague));
        (!is_vague || role == TableRole::Records) && words.len() <= 4 && !words.iter().any(echoes)
    };
    let is_field = match source.origin {
        Origin::Visible if source.hints.in_masthead && role == TableRole::Page => false,
        Origin::Visible if column.take() != Take::Text || source.in_frame || column.mean_length() < 2 => false,
        Origin::Visible => {
            let is_sentence = column.values().next().is_some_and(|value| value.split(' ').count() > MAX_CONSTANT_WORDS);
            ((source.hints.is_declared() && !is_sentence)
                || source.hints.from(Source::FieldClass).is_some_and(is_plain_value)
                || source.hints.heading == Some(1))
                && !names_itself()
        }
        Origin::LinkedData => source.hints.keys.len() <= 4,
        Origin::Meta => source.hints.from(Source::Key).is_some_and(|key| key == "author"),
        Origin::Script => role == TableRole::Records,
    };
    is_plumbing(source) || is_caption || (is_constant && !is_field)
}

fn importance(column: &Column<'_>, role: TableRole) -> f32 {
    let leads_away = leads_away(column);
    let is_action = column.take() == Take::Href
        && column.first().has_fixed_text
        && column.share(crate::text::words::names_action) > 0.8;
    let weigh = |source: &&Candidate<'_>| {
        let origin = match source.origin {
            Origin::Script if role == TableRole::Records => 1.0,
            Origin::Visible => 1.0,
            // The deeper a key, the more it is about something else.
            Origin::LinkedData => {
                [1.0, 0.6, 0.3, 0.15][source.hints.keys.len().saturating_sub(3).min(3)] * linked_data_focus(source)
            }
            Origin::Meta if is_about_content(source) => 0.5,
            Origin::Meta => 0.1,
            Origin::Script => 0.11,
        };
        let take = match (source.locator.take, role) {
            (Take::Text, _) => 1.0,
            (Take::Href, _) if leads_away => 1.0,
            (Take::Href, _) if is_action => 0.05,
            (Take::Href, TableRole::Records) | (Take::Datetime, _) => 0.7,
            (Take::Src, _) => 0.55,
            (Take::Href, _) => 0.35,
            (Take::Alt, _) => 0.25,
        };
        let named = match source.hints.names.first().map(|(source, _)| *source) {
            _ if source.hints.heading == Some(1) => 3.0,
            Some(Source::Header | Source::Caption | Source::Schema) => 1.7,
            Some(Source::FieldClass) => 1.35,
            _ => 1.0,
        };
        let frame = if source.in_frame && role == TableRole::Page { 0.3 } else { 1.0 };
        origin * take * named * frame
    };
    let best = column.sources.iter().map(weigh).fold(0.0, f32::max);
    let confirmed = if column.sources.iter().any(|source| source.origin != column.first().origin) { 1.3 } else { 1.0 };
    let variety = match (column.distinct(), column.filled()) {
        (_, 1) => 0.8,
        (1, _) if column.sources.iter().any(|source| is_keyed_field(source)) => 0.7,
        (1, _)
            if role == TableRole::Page
                && column.first().origin == Origin::Visible
                && column.first().hints.names_field() =>
        {
            0.7
        }
        (1, _) => 0.35,
        (distinct, filled) => 0.5 + 0.5 * (distinct as f32 / filled as f32).sqrt(),
    };
    let has_substance = column.share(|value| value.contains(char::is_alphanumeric)) > 0.5;
    let is_known = column.sources.iter().any(|source| source.hints.names_field());
    let bulk = 1.0 + 0.15 * (column.mean_length().clamp(2, 300) as f32 / 16.0).ln();
    let bulk = if column.take() == Take::Text && column.first().origin == Origin::Visible { bulk } else { 1.0 };
    best * confirmed
        * bulk
        * (if is_known { 1.2 } else { 1.0 })
        * variety
        * column.fill().powf(0.75)
        * if has_substance { 1.0 } else { 0.3 }
}

/// Most meta tags speak to robots and advertisers.
fn is_about_content(source: &Candidate<'_>) -> bool {
    let words = source.hints.keys.last().map(|key| crate::text::words::words(key)).unwrap_or_default();
    let is_vocabulary = |word: &String| {
        ["og", "article", "product", "book", "dc", "dcterms", "citation", "geo"].contains(&word.as_str())
    };
    words.first().is_some_and(is_vocabulary) || words.iter().any(|word| crate::text::words::is_field_word(word))
}

fn is_keyed_field(source: &Candidate<'_>) -> bool {
    source.origin == Origin::LinkedData
        && source.hints.names_field()
        && source.hints.keys.last().is_some_and(|key| key == "name" || key == "author")
}

/// Whether the links lead to many sites, as a column of home pages does.
pub(super) fn leads_away(column: &Column<'_>) -> bool {
    let hosts = column.values().filter_map(|href| href.split_once("://")?.1.split('/').next());
    column.take() == Take::Href
        && hosts.collect::<rustc_hash::FxHashSet<_>>().len() * 2 > column.values().count().max(3)
}

/// What describes the page, its publisher or its pictures is beside the point.
fn linked_data_focus(source: &Candidate<'_>) -> f32 {
    let keys = &source.hints.keys;
    let is_aside = |key: &String| {
        matches!(
            key.as_str(),
            "WebPage"
                | "ImageObject"
                | "potentialAction"
                | "logo"
                | "width"
                | "height"
                | "isPartOf"
                | "video"
                | "VideoObject"
        )
    };
    let is_name_of_key = keys.len() == 4 && matches!(keys[3].as_str(), "name" | "text");
    if keys.iter().any(is_aside) {
        0.25
    } else if is_name_of_key {
        1.6
    } else {
        1.0
    }
}

/// The columns to keep, best first. The main columns of a record keep the order that the page gives them.
pub(super) fn select(columns: Vec<Column<'_>>, role: TableRole, all_columns: bool) -> Vec<Column<'_>> {
    let mut ranked: Vec<(f32, Column<'_>)> =
        columns.into_iter().map(|column| (importance(&column, role), column)).collect();
    if role == TableRole::Page {
        super::standing::weigh(&mut ranked);
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.position().cmp(&b.1.position())));
    if !all_columns {
        let least = (if role == TableRole::Page { MIN_IMPORTANCE } else { MIN_RECORD_IMPORTANCE })
            .min(ranked.first().map_or(0.0, |best| best.0 / 3.0));
        ranked
            .retain(|(importance, column)| *importance >= least || column.first().hints.from(Source::Header).is_some());
        super::junk::remove(&mut ranked, role);
        let headed = ranked.iter().filter(|(_, column)| column.first().hints.from(Source::Header).is_some()).count();
        let is_fact = |(importance, column): &&(f32, Column<'_>)| {
            *importance >= FACT_IMPORTANCE
                && column.filled() >= MIN_FACT_PAGES
                && column.first().hints.from(Source::Header).is_none()
        };
        let facts = ranked.iter().filter(is_fact).count();
        ranked.truncate(match role {
            TableRole::Page => facts.clamp(MAX_PAGE_COLUMNS, MAX_PAGE_FACTS),
            TableRole::Records => MAX_RECORD_COLUMNS + headed,
        });
    }
    if role == TableRole::Records {
        ranked.sort_by_key(|(importance, column)| {
            (*importance < 0.45).then_some(()).map_or((0, column.position()), |()| (1, Default::default()))
        });
    }
    ranked.into_iter().map(|(_, column)| column).collect()
}
