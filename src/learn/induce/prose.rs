//! Finds running text: siblings whose number and markup are the author's choice and not the template's.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::kinds::Kinds;
use super::level::{Item, Level, mode, profiles};
use crate::page::content::{Group, Kind, TextClass, caption_key, is_emphasis};
use crate::wrapper::{Role, Slot};

const SENTENCE_BYTES: usize = 60;
/// A block with so many classes inside is the template's work.
const BUILT_CLASSES: usize = 3;
/// Where this share of the texts have the same number of pieces, the pieces are fields.
const STEADY_SHARE: f32 = 0.75;

/// Whether the item could be a paragraph, or a piece of one.
fn is_running(item: &Item<'_>) -> bool {
    let (node, tag) = (item.node(), item.marks.tag);
    let is_bare = || {
        !item.content.has_class(item.id) && (is_emphasis(tag) || matches!(tag, "div" | "span" | "blockquote" | "pre"))
    };
    let holds_layout = node.children.iter().any(|&child| {
        item.content[child].kind == Kind::Block
            && (item.content.has_class(child) || &*item.content[child].tag == "table")
    });
    let held = || item.marks.marks.iter().filter(|mark| mark.group == Group::Holds).map(|mark| &*mark.text);
    let is_built = || {
        node.kind == Kind::Block
            && (held().any(|label| label.starts_with("h1") || label.starts_with("table"))
                || (tag == "div" && held().filter(|label| label.contains('.')).count() >= BUILT_CLASSES))
    };
    (matches!(tag, "text" | "line" | "p") || (is_bare() && !is_built()))
        && node.texts > 0
        && (node.linked as usize) * 2 < node.text.len()
        && !holds_layout
}

pub(super) fn take(level: &mut Level<'_>, kinds: &Kinds, caption: Option<&str>, runs: &mut Vec<Slot>) {
    let is_fixture = fixtures(level, kinds);
    let is_caption = |item: &Item<'_>| {
        item.content
            .caption(item.id)
            .is_some_and(|own| own.stands_alone && Some(caption_key(own.text).as_str()) == caption)
    };
    let stands_apart =
        |item: &Item<'_>| item.run.is_some() || is_fixture[item.kind] || (caption.is_some() && is_caption(item));
    let regions: Vec<Range<usize>> = level.rows.iter().map(|row| region(row, stands_apart)).collect();
    let texts =
        || level.rows.iter().zip(&regions).map(|(row, region)| &row[region.clone()]).filter(|text| !text.is_empty());
    if !is_free_text(&texts().collect::<Vec<_>>()) {
        return;
    }
    let like = profiles(texts().flatten(), |item| kinds.family_of[item.kind]);
    runs.push(Slot { role: Role::Prose, share: level.share(texts().count()), like, ..Slot::default() });
    for (row, region) in level.rows.iter_mut().zip(regions) {
        row[region].iter_mut().for_each(|item| item.run = Some(runs.len() - 1));
    }
}

/// For each kind, whether the template puts it there: about once in most rows, and unlike a paragraph.
fn fixtures(level: &Level<'_>, kinds: &Kinds) -> Vec<bool> {
    #[derive(Clone, Default)]
    struct Tally<'a> {
        items: usize,
        rows: usize,
        last_row: Option<usize>,
        distinctive: usize,
        texts: FxHashMap<&'a str, usize>,
    }
    let tally = |group_of: &dyn Fn(usize) -> usize| {
        let mut tallies = vec![Tally::default(); kinds.family_of.len()];
        for (row, item) in
            level.rows.iter().enumerate().flat_map(|(row, items)| items.iter().map(move |item| (row, item)))
        {
            let tally = &mut tallies[group_of(item.kind)];
            tally.items += 1;
            tally.rows += usize::from(tally.last_row.replace(row) != Some(row));
            let is_classed = item
                .content
                .path_to_text(item.id)
                .any(|step| item.content.has_class(step) && item.content[step].texts == item.node().texts);
            tally.distinctive += usize::from(
                !item.is_gap()
                    && (!is_running(item)
                        || is_classed
                        || TextClass::of(item.text()) != TextClass::Words
                        || item.content.links_early(item.id)),
            );
            *tally
                .texts
                .entry(item.content.caption(item.id).map_or(item.text(), |caption| caption.text))
                .or_default() += usize::from(!item.is_gap());
        }
        let is_fixture = |tally: &Tally<'_>| {
            let is_constant = level.rows.len() > 2 && tally.texts.values().any(|&count| count * 10 >= tally.items * 7);
            tally.rows * 10 >= level.rows.len() * 6
                && tally.items * 10 <= tally.rows * 14
                && (is_constant || tally.distinctive * 10 >= tally.items * 7)
        };
        tallies.iter().map(is_fixture).collect::<Vec<bool>>()
    };
    let (by_kind, by_family) = (tally(&|kind| kind), tally(&|kind| kinds.family_of[kind]));
    kinds.family_of.iter().enumerate().map(|(kind, &family)| by_kind[kind] || by_family[family]).collect()
}

/// The stretch of a row with the most running text. It reaches across what is light beside that text.
fn region(row: &[Item<'_>], stands_apart: impl Fn(&Item<'_>) -> bool) -> Range<usize> {
    let worth = |item: &Item<'_>| match (stands_apart(item), item.text().len() as isize) {
        _ if item.run.is_some() => isize::MIN / 2,
        (true, length) => -(2 * SENTENCE_BYTES as isize + 3 * length),
        (false, length) if is_running(item) => length,
        (false, _) => isize::from(!item.is_gap()),
    };
    let (mut best, mut start, mut sum) = ((0, 0..0), 0, 0);
    for (place, item) in row.iter().enumerate() {
        if sum <= 0 {
            (start, sum) = (place, 0);
        }
        sum += worth(item);
        if sum > best.0 {
            best = (sum, start..place + 1);
        }
    }
    best.1
}

fn is_free_text(texts: &[&[Item<'_>]]) -> bool {
    let pieces = |text: &&[Item<'_>]| text.iter().filter(|item| item.node().texts > 0).count();
    let (count, steadiness) = mode(texts.iter().map(pieces));
    let several = texts.iter().filter(|text| pieces(text) > 1).count();
    if several == 0 || (count > 1 && texts.len() >= 3 && steadiness >= STEADY_SHARE) {
        return false;
    }
    let items = || texts.iter().copied().flatten();
    let all: usize = items().map(|item| item.text().len()).sum();
    let running: usize = items().filter(|item| is_running(item)).map(|item| item.text().len()).sum();
    let sentences: usize = items()
        .filter(|item| is_running(item) && item.text().len() >= SENTENCE_BYTES)
        .map(|item| item.text().len())
        .sum();
    let is_one_phrase = texts.len() >= 3
        && items().any(|item| item.marks.tag == "text" || TextClass::of(item.text()) == TextClass::Words)
        && items().all(|item| item.marks.tag == "text" || (is_running(item) && item.node().kind == Kind::Inline));
    is_one_phrase || (running * 10 >= all * 3 && sentences * 2 >= running)
}
