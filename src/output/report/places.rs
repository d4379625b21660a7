//! Where a cell's values stand in its page.

use serde::Serialize;

use crate::page::content::{Kind, Span};
use crate::wrapper::{Field, Hit, Locator, Reader, Take};

/// Of a page.
pub(super) const PLACED_ROWS: usize = 300;
const PLACES_A_CELL: usize = 60;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub(super) enum Place {
    Text(u32, u32),
    /// A link or an image.
    Element(u32),
    /// Embedded data, which is `null`.
    Unshown,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self::Text(span.start, span.end)
    }
}

pub(super) fn of_cell(reader: &Reader<'_>, field: &Field, record: usize) -> Vec<Place> {
    let (Reader { content, pattern, matched, .. }, Some((giver, values))) = (reader, reader.values(field, record))
    else {
        return Vec::new();
    };
    let list = matched.records[record].list;
    let of_locator = |locator: &Locator| {
        let is_value = |hit: &&Hit| {
            let mut read = locator.values(content, std::slice::from_ref(hit));
            read.next().is_some_and(|value| values.contains(&locator.finish(content, value)))
        };
        let hits = locator.hits(pattern, content, matched, record).iter().take(PLACES_A_CELL);
        hits.filter(is_value).map(|hit| of_hit(reader, locator, hit)).collect::<Vec<_>>()
    };
    let own = field.locators.iter().filter(|own| own.design == reader.design && pattern.reaches(list, own.anchor()));
    let found = [giver].into_iter().chain(own).map(of_locator).filter(|places| !places.is_empty());
    // A value that its witnesses found elsewhere has no hit.
    found.min_by_key(|places| places[0] == Place::Unshown).unwrap_or_else(|| {
        let (text, from) = (content.buffers()[0], content[matched.records[record].first].text.start as usize);
        let at = text[from..].find(&values[0]).map(|at| from + at);
        Vec::from_iter(at.map(|at| content.span_of_slice(&text[at..at + values[0].len()]).into()))
    })
}

fn of_hit(Reader { content, matched, .. }: &Reader<'_>, locator: &Locator, hit: &Hit) -> Place {
    let element = |which: usize| {
        [hit.first, hit.last].into_iter().find_map(|node| content.link_and_image(node)[which]).map(Place::Element)
    };
    let text = |span: Span| (!span.is_empty()).then_some(span.into());
    let place = match locator.take {
        _ if content[hit.first].kind == Kind::Data && !content.is_response => None,
        Take::Text => text(content.span_of_slice(locator.read(content, hit))),
        Take::Href => element(0),
        Take::Src | Take::Alt => element(1),
        Take::Datetime | Take::Attribute => {
            let record = || text(content[matched.records[hit.record].first].text).filter(|_| hit.record > 0);
            text(content.span_of(hit.first, hit.last)).or_else(|| element(1)).or_else(|| element(0)).or_else(record)
        }
    };
    place.unwrap_or(Place::Unshown)
}
