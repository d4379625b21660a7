//! Finds running text: siblings whose number and markup are the author's choice and not the template's.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::kinds::Families;
use super::level::{Count, Item, Level, profiles};
use crate::learn::decide::prose::{KindEvidence, ProseEvidence};
use crate::learn::stats::{commonest, ratio};
use crate::page::content::{Group, Kind, TextClass, caption_key, is_emphasis};
use crate::wrapper::{Role, Slot};

const SENTENCE_BYTES: usize = 60;
/// A block with so many classes inside is the template's work.
const BUILT_CLASSES: usize = 3;

/// Whether the item could be a paragraph, or a piece of one.
fn is_running(item: &Item<'_>) -> bool {
    let (node, tag) = (item.node(), &**item.marks.tag);
    let is_bare = || {
        !item.content.has_class(item.id) && (is_emphasis(tag) || matches!(tag, "div" | "span" | "blockquote" | "pre"))
    };
    let holds_layout = node.children.iter().any(|&child| {
        item.content[child].kind == Kind::Block
            && (item.content.has_class(child) || &*item.content[child].tag == "table")
    });
    let held = || {
        item.marks
            .marks
            .iter()
            .filter(|mark| matches!(mark.group, Group::Holds | Group::HoldsGenerated))
            .map(|mark| &*mark.text)
    };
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

pub(super) fn take(level: &mut Level<'_>, family_of: &Families, caption: Option<&str>, runs: &mut Vec<Slot>) {
    let is_fixture = fixtures(level, family_of);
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
    if !measure(&texts().collect::<Vec<_>>()).is_prose() {
        return;
    }
    let like = profiles(texts().flatten(), |item| family_of[item.kind]);
    runs.push(Slot { role: Role::Prose, share: level.share(texts().count()), like, ..Slot::default() });
    for (row, region) in level.rows.iter_mut().zip(regions) {
        row[region].iter_mut().for_each(|item| item.run = Some(runs.len() - 1));
    }
}

/// For each kind, whether the template puts it there.
fn fixtures(level: &Level<'_>, family_of: &Families) -> Vec<bool> {
    let is_distinctive = |item @ Item { content, id, .. }: &Item<'_>| {
        let is_classed = |step| content.has_class(step) && content[step].texts == item.node().texts;
        !is_running(item)
            || content.path_to_text(*id).any(is_classed)
            || TextClass::of(item.text()) != TextClass::Words
            || content.links_early(*id)
    };
    let tally = |group_of: &dyn Fn(usize) -> usize| {
        let mut tallies = vec![(Count::default(), 0, FxHashMap::<&str, usize>::default()); family_of.len()];
        for (row, item) in level.items_by_row() {
            let (count, distinctive, texts) = &mut tallies[group_of(item.kind)];
            count.add(row);
            if !item.is_gap() {
                *distinctive += usize::from(is_distinctive(item));
                *texts.entry(item.content.caption(item.id).map_or(item.text(), |caption| caption.text)).or_default() +=
                    1;
            }
        }
        let measure = |(count, distinctive, texts): (Count, usize, FxHashMap<&str, usize>)| KindEvidence {
            all_rows: level.rows.len(),
            presence: ratio(count.rows, level.rows.len()),
            per_row: count.per_row(),
            sameness: ratio(texts.into_values().max().unwrap_or(0), count.items),
            distinctive: ratio(distinctive, count.items),
        };
        tallies.into_iter().map(|tally| measure(tally).is_fixture()).collect::<Vec<bool>>()
    };
    let (by_kind, by_family) = (tally(&|kind| kind), tally(&|kind| family_of[kind]));
    family_of.iter().enumerate().map(|(kind, &family)| by_kind[kind] || by_family[family]).collect()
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

fn measure(texts: &[&[Item<'_>]]) -> ProseEvidence {
    let pieces = texts.iter().map(|text| text.iter().filter(|item| item.node().texts > 0).count());
    let (usual_pieces, _, steadiness) = commonest(pieces.clone()).unwrap_or_default();
    let items = || texts.iter().copied().flatten();
    let running: Vec<usize> = items().filter(|item| is_running(item)).map(|item| item.text().len()).collect();
    ProseEvidence {
        rows: texts.len(),
        most_pieces: pieces.max().unwrap_or(0),
        usual_pieces,
        steadiness,
        running: ratio(running.iter().sum(), items().map(|item| item.text().len()).sum()),
        sentences: ratio(running.iter().filter(|&&bytes| bytes >= SENTENCE_BYTES).sum(), running.iter().sum()),
        is_phrase: items().any(|item| item.marks.tag == "text" || TextClass::of(item.text()) == TextClass::Words)
            && items().all(|item| item.marks.tag == "text" || (is_running(item) && item.node().kind == Kind::Inline)),
    }
}
