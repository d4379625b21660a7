//! Finds where two examples stand in a page's text, so that a list can be cut anew with them as its records.

use super::Scene;
use super::by_example::sought;
use super::likeness::Sought;
use crate::learn::induce::Hint;
use crate::page::content::{Content, Kind, Span};

/// A value that stands further from an example's longest one is another record's.
const RECORD_BYTES: u32 = 400;

/// None if the rows that the template has `are_right`.
pub(super) fn hint(scene: Scene<'_, '_>, are_right: bool) -> Option<Hint> {
    let holders = scene.asking.holders.iter().filter(|_| !are_right);
    let mut pairs = holders.clone().flat_map(|first| holders.clone().map(move |second| (first, second)));
    pairs.find_map(|(&(first, page), &(second, other))| {
        let content = (page == other && first < second).then(|| scene.sample.pages[page])?;
        let mut spans = [span_of(content, &sought(scene, first))?, span_of(content, &sought(scene, second))?];
        spans.sort_by_key(|span| span.start);
        (spans[0].end <= spans[1].start).then_some(Hint { page, records: spans })
    })
}

fn span_of(content: &Content, example: &[Option<Sought>]) -> Option<Span> {
    let places = |sought: &Sought| {
        let shown = content.ids().filter(|&node| content[node].kind != Kind::Data && !content[node].text.is_empty());
        let bytes: usize = sought.values.iter().map(String::len).sum();
        let holds = |&node: &u32| {
            content[node].text.len() <= 2 * bytes + 80 && sought.find(&[content.text(node)], false).is_some()
        };
        let holding: Vec<u32> = shown.filter(holds).collect();
        let least = holding
            .iter()
            .filter(|&&node| !content[node].children.iter().any(|child| holding.binary_search(child).is_ok()));
        Vec::from_iter(least.map(|&node| content[node].text))
    };
    let mut places: Vec<Vec<Span>> = example.iter().flatten().map(places).filter(|places| !places.is_empty()).collect();
    places.sort_by_key(|places| (places.len(), std::cmp::Reverse(places[0].len())));
    let anchor = places.first()?[0];
    let gap = |span: &Span| span.start.saturating_sub(anchor.end).max(anchor.start.saturating_sub(span.end));
    let near = places
        .iter()
        .filter_map(|places| places.iter().copied().min_by_key(gap))
        .filter(|span| gap(span) <= RECORD_BYTES);
    Some(near.fold(anchor, |all, span| Span { start: all.start.min(span.start), end: all.end.max(span.end) }))
}
