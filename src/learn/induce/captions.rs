//! Finds the siblings that are told apart by a caption or key, and not by their position.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::level::{Count, Item, Level, profiles};
use crate::learn::caps::{Cap, MAX_CAPTIONS};
use crate::learn::decide::caption::{CompanyEvidence, MAX_FACT_TEXTS, OpeningEvidence};
use crate::learn::stats::ratio;
use crate::page::content::{Caption, Group, Kind, NodeId, caption_key};
use crate::wrapper::{Profile, Role, Slot, captioned_length};

#[derive(Default)]
struct Candidate<'a> {
    spelling: &'a str,
    family: &'a str,
    /// The row and place of each item that opens with it.
    places: Vec<(usize, usize)>,
    count: Count,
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
            candidate.count.add(row);
            candidate.places.push((row, place));
            candidate.with_colon += usize::from(caption.has_colon);
        }
    }
    let disorder = disorder(level, candidates.values());
    let is_numbered = |key: &str| key.ends_with(|c: char| c.is_ascii_digit()) && key.contains(' ');
    let numbered = candidates.keys().filter(|key| is_numbered(key)).count();
    let measure = |key: &str, Candidate { family, count, with_colon, is_key, .. }: &Candidate<'_>| OpeningEvidence {
        is_key: *is_key,
        is_in_response: level.items().next().is_some_and(|item| item.content.is_response),
        is_used: Some(key) == used,
        rows: count.rows,
        presence: ratio(count.rows, level.rows.len()),
        per_row: count.per_row(),
        colon: ratio(*with_colon, count.items),
        numbered: if is_numbered(key) { numbered } else { 0 },
        disorder: disorder.get(family).map_or(0.0, |&(against, all)| ratio(against, all)),
    };
    let measured = candidates.into_iter().map(|(key, candidate)| (measure(&key, &candidate), candidate));
    let mut chosen = confirmed(level, measured.filter(|(opening, _)| opening.is_possible()).collect());
    chosen.sort_by_key(|candidate| std::cmp::Reverse(candidate.count.rows));
    level.caps.extend((chosen.len() > MAX_CAPTIONS).then_some(Cap::Captions));
    chosen.truncate(MAX_CAPTIONS);
    chosen.sort_by_key(|candidate| {
        (candidate.places.iter().map(|place| place.1).sum::<usize>() * 16 / candidate.places.len(), candidate.places[0])
    });

    let slot = |candidate: &Candidate<'_>| Slot {
        role: Role::Captioned,
        caption: Some(candidate.spelling.to_owned()),
        share: level.share(candidate.count.rows),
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

/// For each family, how many meetings of its recurring openings go against their usual order, and how many there are.
fn disorder<'a: 'b, 'b>(
    level: &Level<'_>,
    candidates: impl Iterator<Item = &'b Candidate<'a>>,
) -> FxHashMap<&'a str, (usize, usize)> {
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
    votes
}

fn has_stand_ins(level: &Level<'_>, candidate: &Candidate<'_>) -> bool {
    let ((row, place), all) = (candidate.places[0], level.rows.len());
    let item = &level.rows[row][place];
    if item.node().texts < 6 || !(all / 2 + 1..all).contains(&candidate.count.rows) {
        return false;
    }
    let profile = Profile::new(&item.marks);
    let is_twin = |other: &&Item<'_>| profile.fit_on(&other.marks, &Group::MARKUP) > 0.8;
    let others = (0..all).filter(|row| candidate.places.binary_search_by_key(row, |place| place.0).is_err());
    [row].into_iter().chain(others).all(|row| level.rows[row].iter().filter(is_twin).take(2).count() == 1)
}

/// The candidates that their company shows to be captions.
fn confirmed<'a>(level: &Level<'a>, mut candidates: Vec<(OpeningEvidence, Candidate<'a>)>) -> Vec<Candidate<'a>> {
    let mut families: FxHashMap<&str, (Count, usize, CompanyEvidence)> = FxHashMap::default();
    level.items_by_row().for_each(|(row, item)| families.entry(family_of(item)).or_default().0.add(row));
    let is_pair = |&&(row, place): &&(usize, usize)| {
        let (item, next) = (&level.rows[row][place], level.rows[row].get(place + 1));
        next.is_some_and(|next| next.label() == item.label())
            && item.content.caption(item.id).is_some_and(|caption| caption.stands_alone)
    };
    for (opening, candidate) in candidates.iter().filter(|(opening, _)| opening.is_likely()) {
        let (_, captioned, company) = families.entry(candidate.family).or_default();
        *captioned += candidate.places.len() + candidate.places.iter().filter(is_pair).count();
        company.captions += 1;
        company.bare_presence = company.bare_presence.max(if opening.has_colon() { 0.0 } else { opening.presence });
    }
    candidates.retain(|(opening, candidate)| {
        let (count, captioned, company) = &families[candidate.family];
        let texts = candidate.places.iter().map(|&(row, place)| level.rows[row][place].node().texts);
        opening.is_caption(&CompanyEvidence {
            all_rows: level.rows.len(),
            fewest_texts: texts.min().unwrap_or(0),
            has_stand_ins: !opening.has_colon() && has_stand_ins(level, candidate),
            per_row: count.per_row(),
            captioned: ratio(*captioned, count.items),
            ..*company
        })
    });
    candidates.into_iter().map(|(_, candidate)| candidate).collect()
}
