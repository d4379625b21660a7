//! Finds the siblings that are told apart by a caption or key, and not by their position.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::level::{Item, Level, profiles};
use crate::page::content::{Caption, Group, Kind, NodeId, caption_key};
use crate::wrapper::{Profile, Role, Slot, captioned_length};

const MAX_CAPTIONS: usize = 200;
/// A captioned item with more texts is a section and not a fact.
const MAX_FACT_TEXTS: u32 = 12;

#[derive(Default)]
struct Candidate<'a> {
    spelling: &'a str,
    family: &'a str,
    /// The row and place of each item that opens with it.
    places: Vec<(usize, usize)>,
    rows: usize,
    with_colon: usize,
    is_key: bool,
}

/// Takes the captioned items out of `level`, and returns their slots.
pub(super) fn take(level: &mut Level<'_>, used: Option<&str>) -> Vec<Slot> {
    let mut candidates: BTreeMap<String, Candidate<'_>> = BTreeMap::new();
    for (row, items) in level.rows.iter().enumerate() {
        for (place, item) in items.iter().enumerate() {
            let Some(caption) = caption_of(item, items.get(place + 1)) else { continue };
            let is_key = item.node().kind == Kind::Data;
            let key = if is_key { format!("\0{}", caption.text) } else { caption_key(caption.text) };
            let candidate = candidates.entry(key).or_insert_with(|| Candidate {
                spelling: caption.text,
                family: family_of(item),
                is_key,
                ..Candidate::default()
            });
            candidate.rows += usize::from(candidate.places.last().is_none_or(|last| last.0 != row));
            candidate.places.push((row, place));
            candidate.with_colon += usize::from(caption.has_colon);
        }
    }
    let shuffled = shuffled_families(level, candidates.values());
    let numbered = |key: &str| key.ends_with(|c: char| c.is_ascii_digit()) && key.contains(' ');
    let steps = candidates.keys().filter(|key| numbered(key)).count();
    candidates.retain(|key, candidate| {
        if !candidate.is_key
            && ((steps > 2 && numbered(key)) || (candidate.with_colon == 0 && shuffled.contains(candidate.family)))
        {
            return false;
        }
        candidate.is_key || (Some(key.as_str()) != used && candidate.places.len() * 10 <= candidate.rows * 12)
    });
    let mut chosen = confirmed(level, candidates.into_values().collect());
    chosen.sort_by_key(|candidate| std::cmp::Reverse(candidate.rows));
    chosen.truncate(MAX_CAPTIONS);
    chosen.sort_by_key(|candidate| {
        (candidate.places.iter().map(|place| place.1).sum::<usize>() * 16 / candidate.places.len(), candidate.places[0])
    });

    let slot = |candidate: &Candidate<'_>| Slot {
        role: Role::Captioned,
        caption: Some(candidate.spelling.to_owned()),
        share: level.share(candidate.rows),
        like: profiles(candidate.places.iter().map(|&(row, place)| &level.rows[row][place]), |_| 0),
        ..Slot::default()
    };
    let slots = chosen.iter().map(slot).collect();
    let known: FxHashSet<String> = chosen.iter().map(|candidate| caption_key(candidate.spelling)).collect();
    let starts: FxHashSet<(usize, usize)> = chosen.into_iter().flat_map(|candidate| candidate.places).collect();
    for (row, items) in level.rows.iter_mut().enumerate() {
        let ids: Vec<NodeId> = items.iter().map(|item| item.id).collect();
        let (mut place, mut taken_until) = (0, 0);
        items.retain(|item| {
            if starts.contains(&(row, place)) {
                taken_until =
                    place + captioned_length(item.content, &ids[place..], |next| known.contains(&caption_key(next)));
            }
            place += 1;
            place > taken_until && item.node().kind != Kind::Data
        });
    }
    slots
}

/// Items of one family may be facts of one box. A large part of the page with an id of its own has no like.
fn family_of<'a>(item: &Item<'a>) -> &'a str {
    let id = item.content.attributes(item.id).next().filter(|first| first.starts_with('#'));
    id.filter(|_| item.node().texts > MAX_FACT_TEXTS).unwrap_or(item.label())
}

/// The caption that opens `item`, if it has the form of one.
fn caption_of<'a>(item: &Item<'a>, next: Option<&Item<'a>>) -> Option<Caption<'a>> {
    let (content, node) = (item.content, item.node());
    let caption = content.caption(item.id)?;
    if node.kind == Kind::Data {
        return Some(caption);
    }
    let is_cell_of_column =
        node.children.first().is_some_and(|&cell| !content.header(cell).is_empty()) && node.children.len() > 2;
    let is_link = content.opens_with_link(item.id) && !(caption.has_colon && content.opens_with_bare_caption(item.id));
    let is_title = content.path_to_text(item.id).any(|step| &*content[step].tag == "h1");
    let opens_list = |step: NodeId| matches!(&*content[step].tag, "ul" | "ol") && content[step].children.len() != 2;
    let is_item = !caption.has_colon && content.path_to_text(item.id).any(opens_list);
    if is_link || is_item || is_title || is_cell_of_column || !content.header(item.id).is_empty() {
        return None;
    }
    // A box of facts opens with the caption of its first fact, which is not the box's own.
    let opens_fact = |node: &NodeId| content.caption(*node).is_some_and(|caption| caption.has_colon);
    let is_box = |step: NodeId| {
        let parts = content.inside(&step, true);
        &*content[step].tag != "tr"
            && parts.len() > 1
            && opens_fact(&parts[0])
            && parts[1..].iter().take(4).filter(|part| opens_fact(part)).count() * 2 >= parts.len().min(5)
    };
    if content.path_to_text(item.id).any(is_box) {
        return None;
    }
    let has_value = match caption.stands_alone {
        true => next.is_some_and(|next| caption.has_colon || next.label() != item.label()),
        false => caption.has_colon || (node.texts > 1 && (&*node.tag != "tr" || node.children.len() <= 3)),
    };
    has_value.then_some(caption)
}

/// The families whose opening words recur in any order, as the names of those who comment do.
/// A template keeps its captions in one order.
fn shuffled_families<'a: 'b, 'b>(
    level: &Level<'_>,
    candidates: impl Iterator<Item = &'b Candidate<'a>>,
) -> FxHashSet<&'a str> {
    let is_record = |&(row, place): &(usize, usize)| level.rows[row][place].node().texts >= 3;
    let could_be_name = |candidate: &&Candidate<'_>| {
        !candidate.is_key && candidate.places.len() > 1 && candidate.places.iter().all(is_record)
    };
    let recurring: Vec<_> = candidates.filter(could_be_name).take(60).collect();
    let mut votes: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    for (index, a) in recurring.iter().enumerate() {
        for b in recurring[..index].iter().filter(|b| b.family == a.family) {
            let meetings = a.places.iter().take(40).flat_map(|own| {
                let from = b.places.partition_point(|other| other.0 < own.0);
                b.places[from..].iter().take_while(|other| other.0 == own.0).take(4).map(|other| own.1 < other.1)
            });
            let (before, all) =
                meetings.fold((0, 0), |(before, all), is_before| (before + usize::from(is_before), all + 1));
            let (against, total) = votes.entry(a.family).or_default();
            *against += before.min(all - before);
            *total += all.max(1) - 1;
        }
    }
    votes.into_iter().filter(|(_, (against, total))| against * 5 > *total).map(|(family, _)| family).collect()
}

/// Whether the rows without these words have an item of the same build that opens with others, as with authors.
fn is_commonest_value(level: &Level<'_>, candidate: &Candidate<'_>) -> bool {
    let (row, place) = candidate.places[0];
    let (item, profile) = (&level.rows[row][place], Profile::new(&level.rows[row][place].marks));
    let twins = |items: &[Item<'_>]| {
        items.iter().filter(|other| profile.fit_on(&other.marks, &[Group::Attribute, Group::Holds]) > 0.8).count()
    };
    let has_words = |row: usize| candidate.places.binary_search_by_key(&row, |place| place.0).is_ok();
    let mut others = (0..level.rows.len()).filter(|&row| !has_words(row)).peekable();
    item.node().texts >= 6
        && others.peek().is_some()
        && twins(&level.rows[row]) == 1
        && others.all(|row| twins(&level.rows[row]) == 1)
}

/// The candidates that recur, or stand among other captions.
fn confirmed<'a>(level: &Level<'a>, mut candidates: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
    #[derive(Default)]
    struct Family {
        items: usize,
        rows: usize,
        last_row: Option<usize>,
        captioned: usize,
        captions: usize,
        /// The most rows that a caption without a colon has.
        bare_rows: usize,
    }
    let rows = level.rows.len();
    let mut families: FxHashMap<&str, Family> = FxHashMap::default();
    for (row, item) in level.rows.iter().enumerate().flat_map(|(row, items)| items.iter().map(move |item| (row, item)))
    {
        let family = families.entry(family_of(item)).or_default();
        family.items += 1;
        family.rows += usize::from(family.last_row.replace(row) != Some(row));
    }
    let has_colon = |candidate: &Candidate<'_>| candidate.with_colon * 2 > candidate.places.len();
    let recurs = |candidate: &Candidate<'_>| candidate.rows >= 2 && candidate.rows * 10 >= rows;
    for candidate in candidates.iter().filter(|candidate| recurs(candidate) || has_colon(candidate)) {
        let family = families.entry(candidate.family).or_default();
        let is_pair = |&&(row, place): &&(usize, usize)| {
            let (item, next) = (&level.rows[row][place], level.rows[row].get(place + 1));
            next.is_some_and(|next| next.label() == item.label())
                && item.content.caption(item.id).is_some_and(|caption| caption.stands_alone)
        };
        family.captioned += candidate.places.len() + candidate.places.iter().filter(is_pair).count();
        family.captions += 1;
        family.bare_rows = family.bare_rows.max(if has_colon(candidate) { 0 } else { candidate.rows });
    }
    candidates.retain(|candidate| {
        if candidate.is_key {
            return candidate.rows * 20 >= rows;
        }
        let family = &families[candidate.family];
        let repeats = family.items * 10 >= family.rows * 12;
        let among_facts = family.captions >= 2 && family.captioned * 10 >= family.items * 6;
        let is_small =
            candidate.places.iter().any(|&(row, place)| level.rows[row][place].node().texts <= MAX_FACT_TEXTS);
        let is_usual = candidate.rows >= 2 && candidate.rows * 10 >= rows * if has_colon(candidate) { 3 } else { 7 };
        match has_colon(candidate) {
            true => {
                (among_facts && (repeats || (recurs(candidate) && is_small)) && (candidate.rows > 1 || rows < 20))
                    || (is_usual && repeats)
            }
            // Titles that recur by chance do so in few rows.
            false => {
                repeats
                    && ((among_facts && candidate.rows >= 2 && family.bare_rows * 4 >= rows)
                        || (is_usual && rows >= 3 && !is_commonest_value(level, candidate)))
            }
        }
    });
    candidates
}
