//! Finds the example rows among a template's pages and records, and offers the columns that hold their values.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::super::candidates::{self, Candidate};
use super::super::judge::Judged;
use super::super::{Sample, Weighed, columns};
use super::likeness::{self, Found, Sought, gist};
use super::offer::{Offer, own_parts};
use super::{Answer, Offers, Scene, cuts};
use crate::learn::decide::Origin;
use crate::learn::fitted::{LIKE, features};
use crate::learn::stats::{ratio, share};
use crate::page::content::Kind;
use crate::value::{Cut, Derived};
use crate::wrapper::request::{Ground, Portion};
use crate::wrapper::{Role, SlotId, Take};

/// Of the ways to cut a column, and of the columns for one value, so many are weighed.
const WAYS: usize = 4;
const COLUMNS: usize = 12;
const SEPARATORS: [&str; 7] = ["\n", ",", ";", "|", "·", "•", "/"];

/// The page or record that an example is.
struct Anchor {
    example: usize,
    page: usize,
    record: usize,
    /// For each wish that the example has a value for.
    sought: Vec<Option<Sought>>,
    /// For each wish, the places among all candidates of those that hold it.
    holding: Vec<Vec<usize>>,
}

/// Where the examples stand on one template.
pub(super) struct Shown {
    /// The list whose records they are, or 0.
    pub list: SlotId,
    anchors: Vec<Anchor>,
}

pub(super) fn sought(scene: Scene<'_, '_>, example: usize) -> Vec<Option<Sought>> {
    let cells = scene.asking.inquiry.examples[example].iter();
    cells.map(|cell| (!cell.values.is_empty()).then(|| Sought::new(&cell.values, scene.language))).collect()
}

fn is_address(candidate: &Candidate<'_>) -> bool {
    matches!(candidate.locator.take, Take::Href | Take::Src)
}

/// All the text of each slot that has a value which none of its parts has.
pub(super) fn wholes<'a>(scene: Scene<'_, 'a>, candidates: &[Candidate<'a>]) -> Vec<Candidate<'a>> {
    let (sample, mut slots) = (scene.sample, BTreeSet::new());
    for &(example, page) in scene.asking.holders {
        let (content, matched) = (sample.pages[page], &sample.matches[page]);
        for sought in sought(scene, example).iter().flatten() {
            let bytes: usize = sought.values.iter().map(String::len).sum();
            let holds = |slot: SlotId| {
                let shown = matched.hits[slot].iter().filter(|hit| content[hit.first].kind != Kind::Data);
                let mut texts = shown.map(|hit| content.text_between(hit.first, hit.last));
                texts.any(|text| {
                    (bytes / 2..3 * bytes + 200).contains(&text.len()) && sought.find(&[text], false).is_some()
                })
            };
            let parents = sample.pattern.slots[1..].iter().filter(|slot| !slot.children.is_empty());
            let is_whole_list = |slot: &&crate::wrapper::Slot| {
                let texts = matched.hits[slot.id].iter().map(|hit| content.text_between(hit.first, hit.last));
                slot.role == Role::List
                    && sought.values.len() > 1
                    && sought.find(&Vec::from_iter(texts), false).is_some()
            };
            let is_least =
                |slot: &&crate::wrapper::Slot| holds(slot.id) && !slot.children.iter().any(|&child| holds(child));
            slots.extend(parents.filter(|slot| is_least(slot) || is_whole_list(slot)).map(|slot| slot.id));
        }
    }
    candidates.iter().filter(|candidate| candidate.is_whole).for_each(|candidate| _ = slots.remove(&candidate.slot.id));
    slots.into_iter().filter_map(|slot| candidates::whole(sample, slot)).collect()
}

/// For each list, or 0, and each of its records on the page: the best weight of each wish, and what holds it.
type Sightings = BTreeMap<(SlotId, usize), Vec<(f32, Vec<usize>)>>;

fn sightings(sample: &Sample<'_>, all: &[&Candidate<'_>], page: usize, sought: &[Option<Sought>]) -> Sightings {
    let (content, matched) = (sample.pages[page], &sample.matches[page]);
    let of_candidate = |(place, candidate): (usize, &&Candidate<'_>)| {
        let mut records = BTreeSet::new();
        for hit in matched.hits[candidate.slot.id].iter().filter(|_| candidate.locator.by.is_none()) {
            let text = candidate.locator.read(content, hit);
            let own = gist(text);
            let may_be = |sought: &Sought| !own.is_empty() && (is_address(candidate) || sought.may_be_in(text, &own));
            for wish in (0..sought.len()).filter(|&wish| sought[wish].as_ref().is_some_and(may_be)) {
                let around = std::iter::successors(Some(hit.record), |&record| {
                    (record > 0).then(|| matched.records[record].parent)
                });
                records.extend(around.map(|record| (record, wish)));
            }
        }
        let weigh = |(record, wish): (usize, usize)| {
            let (list, sought) = (matched.records[record].list, sought[wish].as_ref()?);
            let found = sought.find(&columns::cell(sample, candidate, (page, record)), is_address(candidate))?;
            // The only item of a list is still an item.
            let is_item = candidate.owner != list
                && sought.values.len() == 1
                && found.item.is_none()
                && candidate.values * 2 > candidate.pages * 3;
            Some(((list, record), wish, found.weight() * if is_item { 0.8 } else { 1.0 }, place))
        };
        records.into_iter().filter_map(weigh).collect::<Vec<_>>()
    };
    let mut sightings = Sightings::new();
    for (record, wish, weight, place) in all.par_iter().enumerate().flat_map_iter(of_candidate).collect::<Vec<_>>() {
        let (best, holding) =
            &mut sightings.entry(record).or_insert_with(|| vec![(0.0, Vec::new()); sought.len()])[wish];
        *best = best.max(weight);
        holding.push(place);
    }
    sightings
}

/// The rows that hold the most of the examples: the pages, or the records of one list.
pub(super) fn find(
    scene: Scene<'_, '_>,
    all: &[&Candidate<'_>],
    weighed: &[Weighed<'_>],
    answer: &mut Answer,
) -> Option<Shown> {
    let (sample, inquiry) = (scene.sample, scene.asking.inquiry);
    let mut rows: BTreeMap<SlotId, Vec<(f32, Anchor)>> = BTreeMap::new();
    for &(example, page) in scene.asking.holders {
        let (values, matched) = (sought(scene, example), &sample.matches[page]);
        let sightings = sightings(sample, all, page, &values);
        let held = sightings.values().flat_map(|own| own.iter().enumerate().filter(|(_, (weight, _))| *weight > 0.0));
        answer.seen.extend(held.map(|(wish, _)| (example, wish)).collect::<BTreeSet<_>>());
        let mut best = BTreeMap::<SlotId, Vec<_>>::new();
        for (&(list, record), own) in &sightings {
            let table = weighed.iter().find(|table| table.list.slot == list);
            let lead = table.map_or(0.0, |table| table.lead);
            let (mut weight, mut carried, mut holding) = (0.0, 0.0, Vec::new());
            for (wish, (own, holders)) in own.iter().enumerate() {
                let around =
                    std::iter::successors(Some(record), |&record| (record > 0).then(|| matched.records[record].parent));
                let outer = around.skip(1).filter_map(|record| sightings.get(&(matched.records[record].list, record)));
                let outer = outer.flat_map(|outer| &outer[wish].1).copied();
                let outer: Vec<usize> = outer
                    .filter(|&place| holders.is_empty() && sample.pattern.is_inside(list, all[place].owner))
                    .collect();
                (weight, carried) = (weight + own, carried + f32::from(!outer.is_empty()));
                holding.push([&holders[..], &outer].concat());
            }
            // One value in a list is a field of the page, unless the page is there for the list.
            let is_lone = list != 0
                && lead < 0.5
                && inquiry.examples.len() == 1
                && own.iter().filter(|(own, _)| *own > 0.0).count() < 2
                && carried > 0.0;
            let is_shown =
                own.iter().flat_map(|(_, holders)| holders).any(|&place| all[place].origin == Origin::Visible);
            let prior = if list == 0 {
                0.06
            } else {
                0.1 * lead + 0.02 * f32::from(table.is_some()) + 0.03 * f32::from(is_shown)
            };
            let weight = (weight + carried * (0.7 + 0.3 * lead)) * (1.0 + prior);
            best.entry(list).or_default().extend((!is_lone).then_some((weight, record, holding)));
        }
        for (list, mut records) in best {
            records.sort_by(|a: &(f32, usize, _), b| b.0.total_cmp(&a.0));
            let anchor = |(weight, record, holding)| {
                (weight, Anchor { example, page, record, sought: sought(scene, example), holding })
            };
            rows.entry(list).or_default().extend(records.into_iter().take(inquiry.examples.len()).map(anchor));
        }
    }
    // No example is two rows, and no row two examples.
    let settle = |(list, mut anchors): (SlotId, Vec<(f32, Anchor)>)| {
        anchors.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut total, mut kept) = (0.0, Vec::<Anchor>::new());
        for (weight, anchor) in anchors {
            let values = anchor.sought.iter().flatten().count();
            let held = anchor.holding.iter().filter(|holding| !holding.is_empty()).count();
            // What another template has shown in full may stand here by chance.
            let is_chance = inquiry.is_found(anchor.example) && (held < 2 || weight < 0.6 * values as f32);
            let is_free = kept.iter().all(|other| {
                other.example != anchor.example && (other.page, other.record) != (anchor.page, anchor.record)
            });
            if is_free && !is_chance {
                total += weight;
                kept.push(anchor);
            }
        }
        (total, Shown { list, anchors: kept })
    };
    let best = rows.into_iter().rev().map(settle).filter(|(total, _)| *total > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
    answer.weight = best.as_ref().map_or(0.0, |(total, _)| *total);
    best.map(|(_, shown)| shown)
}

impl Shown {
    /// Whether each example is a row that has all its values.
    pub fn is_whole(&self, asking: super::Asking<'_>) -> bool {
        let is_whole = |anchor: &&Anchor| {
            anchor.sought.iter().zip(&anchor.holding).all(|(sought, holding)| sought.is_none() || !holding.is_empty())
        };
        asking
            .holders
            .iter()
            .all(|(example, _)| self.anchors.iter().filter(is_whole).any(|anchor| anchor.example == *example))
    }

    /// Gives the tables the columns that hold the examples, where they lack them.
    pub fn complete<'a>(&self, sample: &Sample<'a>, all: &[&'a Candidate<'a>], weighed: &mut Vec<Weighed<'a>>) {
        if weighed.iter().all(|table| table.list.slot != self.list) {
            let own =
                all.iter().copied().filter(|candidate| candidate.owner == self.list && candidate.locator.by.is_none());
            weighed.push(Weighed::new(sample, self.list, &Vec::from_iter(own)));
        }
        let holding: BTreeSet<usize> =
            self.anchors.iter().flat_map(|anchor| anchor.holding.iter().flatten().copied()).collect();
        let (of_page, own): (Vec<_>, Vec<_>) =
            holding.into_iter().map(|place| all[place]).partition(|candidate| candidate.owner == 0);
        weighed[0].add(sample, of_page);
        weighed
            .iter_mut()
            .filter(|table| table.list.slot == self.list)
            .for_each(|table| table.add(sample, own.clone()));
    }

    /// Puts the columns that hold a wish's examples in the place of those that its name gave.
    pub fn overrule<'t, 'a>(
        &self,
        scene: Scene<'_, '_>,
        weighed: &'t [Weighed<'a>],
        offers: &mut [Offers<'t, 'a>],
        answer: &mut Answer,
    ) {
        let own = weighed.iter().position(|table| table.list.slot == self.list).unwrap_or(0);
        let of_wish = |wish: usize| {
            let mut tables = [own, 0].into_iter().map(|table| (table, self.offers(scene, &weighed[table], wish)));
            tables.find(|(_, offers)| !offers.is_empty())
        };
        let found: Vec<_> = (0..offers[0].len()).into_par_iter().map(of_wish).collect();
        for (wish, (table, found)) in found.into_iter().enumerate().filter_map(|(wish, found)| Some((wish, found?))) {
            offers.iter_mut().for_each(|offers| offers[wish].clear());
            offers[table][wish] = found;
            let anchors = self.anchors.iter().filter(|anchor| !anchor.holding[wish].is_empty());
            answer.found.extend(anchors.map(|anchor| (anchor.example, wish)));
        }
    }

    fn offers<'t, 'a>(&self, scene: Scene<'_, '_>, table: &'t Weighed<'a>, place: usize) -> Vec<Offer<'t, 'a>> {
        let asked = &scene.asking.inquiry.asked[place][0];
        let anchors = self.anchors.iter().filter(|anchor| !anchor.holding[place].is_empty());
        let row = |anchor: &Anchor| (anchor.page, if table.list.slot == 0 { 0 } else { anchor.record });
        let cases: Vec<_> = anchors.filter_map(|anchor| Some((row(anchor), anchor.sought[place].as_ref()?))).collect();
        let examples: Vec<String> =
            cases.iter().flat_map(|(_, sought)| sought.values.iter().take(3).cloned()).collect();
        let mut tried = holding(scene, table, &cases);
        tried.iter_mut().for_each(|(offer, _)| offer.by = Ground::Example);
        let forms: Vec<f32> = tried.iter().map(|(offer, _)| likeness::of_form(offer.values(), &examples)).collect();
        let measured: Vec<_> = tried.iter().map(|(offer, _)| offer.measure()).collect();
        let most = |name: &str| measured.iter().map(|features| features.get(name)).fold(0.0, f32::max);
        let closest = tried.iter().map(|(_, closeness)| *closeness).fold(0.0, f32::max);
        let weigh = |(((offer, closeness), form), own): (
            (&(Offer<'t, 'a>, f32), &f32),
            &crate::learn::fitted::Features,
        )| {
            let others = || {
                tried.iter().map(|(other, _)| other).filter(|other| {
                    !std::ptr::eq(other.judged.unwrap_or(&table.judged[0]), offer.judged.unwrap_or(&table.judged[0]))
                })
            };
            let features = own.clone().and(features! {
                closeness: *closeness,
                behind_closeness: closest - closeness,
                examples: cases.len(),
                example_items: ratio(cases.iter().map(|(_, sought)| sought.values.len()).sum(), cases.len()),
                form: *form,
                behind_form: forms.iter().copied().fold(0.0, f32::max) - form,
                behind_fill: most("fill") - own.get("fill"),
                behind_variety: most("variety") - own.get("variety"),
                behind_fact: most("fact") - own.get("fact"),
                behind_lead: most("lead") - own.get("lead"),
                rivals: others().count(),
                support: others().map(|other| offer.agreement(other)).fold(0.0, f32::max),
                mean_support: others().map(|other| offer.agreement(other)).sum::<f32>() / others().count().max(1) as f32,
                by_word: offer.portion.part.as_ref().is_some_and(has_word),
            });
            #[cfg(feature = "fitting")]
            super::record::offer(scene, table, (&scene.asking.inquiry.wishes[place].name, ""), offer, &features);
            // Where two columns hold the example, a name that says which is meant decides.
            let named = offer.judged.map_or(0.0, |judged| {
                let words = asked.measure(judged);
                ["like_caption", "like_key", "like_class", "like_kept"]
                    .map(|name| words.get(name))
                    .into_iter()
                    .fold(0.0, f32::max)
            });
            let fit = LIKE.likelihood(&features) * (closeness / closest).powi(2);
            Offer { sureness: fit + 0.5 * named * fit * (1.0 - fit), ..offer.clone() }
        };
        tried.iter().zip(&forms).zip(&measured).map(weigh).collect()
    }
}

/// Whether a word of the page tells where the part is.
fn has_word(part: &Derived) -> bool {
    part.cuts.iter().any(|cut| match cut {
        Cut::After(mark) | Cut::AfterLast(mark) | Cut::Before(mark) | Cut::BeforeLast(mark) | Cut::Without(mark) => {
            mark.contains(char::is_alphabetic)
        }
        Cut::Matching(expression) => {
            expression.0.as_str().replace(r"\s", "").replace("(?i", "").contains(char::is_alphabetic)
        }
        _ => false,
    })
}

/// The columns and portions that give the values of `cases` in their rows, each with how closely.
pub(super) fn holding<'t, 'a>(
    scene: Scene<'_, '_>,
    table: &'t Weighed<'a>,
    cases: &[((usize, usize), &Sought)],
) -> Vec<(Offer<'t, 'a>, f32)> {
    let examples: Vec<String> = cases.iter().flat_map(|(_, sought)| sought.values.iter().take(3).cloned()).collect();
    let sight = |judged: &'t Judged<'a>| {
        let cell = |&(row, _): &((usize, usize), &Sought)| {
            judged
                .column
                .sources
                .iter()
                .map(|source| columns::cell(scene.sample, source, row))
                .find(|cell| !cell.is_empty())
                .unwrap_or_default()
        };
        let cells: Vec<Vec<&str>> = cases.iter().map(cell).collect();
        let found =
            cells.iter().zip(cases).map(|(cell, (_, sought))| sought.find(cell, is_address(judged.column.first())));
        let found: Vec<Option<Found>> = found.collect();
        let weight: f32 = found.iter().flatten().map(Found::weight).sum();
        (weight > 0.0).then_some((
            weight + 0.2 * (judged.fact + judged.lead + judged.column.fill()),
            judged,
            cells,
            found,
        ))
    };
    let mut sighted: Vec<_> = table.judged.iter().filter_map(sight).collect();
    sighted.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut offers = Vec::new();
    for (_, judged, cells, found) in sighted.into_iter().take(COLUMNS) {
        let closeness = |portion: &Portion| {
            let one = |(cell, (_, sought)): (&Vec<&str>, &(_, &Sought))| {
                let found = sought.find(&portion.of(cell), is_address(judged.column.first()));
                found.map_or(0.0, |found| {
                    found.closeness * if found.range.is_some() || found.item.is_some() { 0.4 } else { 1.0 }
                })
            };
            cells.iter().zip(cases).map(one).sum::<f32>() / cases.len() as f32
        };
        let seen = cells
            .iter()
            .zip(cases)
            .zip(&found)
            .filter_map(|((cell, (_, sought)), found)| Some((cell, *sought, found.as_ref()?)));
        let portions = seen.flat_map(|(cell, sought, found)| portions(scene, judged, cell, sought, found));
        let mut own: Vec<(Offer<'t, 'a>, f32)> = Vec::new();
        for portion in portions {
            let (closeness, offer) = (closeness(&portion), Offer::new(judged, portion, Ground::Name));
            match own.iter_mut().find(|(other, _)| other.is_same(&offer)) {
                Some(other) if other.1 < closeness => *other = (offer, closeness),
                Some(_) => {}
                None => own.extend((closeness > 0.0).then_some((offer, closeness))),
            }
        }
        let promise = |(offer, closeness): &(Offer<'_, '_>, f32)| {
            2.0 * closeness
                + likeness::of_form(offer.values(), &examples)
                + 0.5 * share(&offer.cells, |cell| !cell.is_empty())
        };
        own.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
        offers.extend(own.into_iter().take(WAYS));
    }
    offers
}

fn portions(scene: Scene<'_, '_>, judged: &Judged<'_>, cell: &[&str], sought: &Sought, found: &Found) -> Vec<Portion> {
    let text = cell[found.item.unwrap_or(0)];
    let items = match found.item {
        Some(item) => vec![Some(item as isize), Some(item as isize - cell.len() as isize), None],
        None => vec![None],
    };
    let mut parts = vec![None];
    if let Some(range) = found.range.clone() {
        let own = own_parts(&Vec::from_iter(judged.column.values()), scene.language).into_iter();
        let own = own.filter(|part| gist(part.cut(text)) == gist(&text[range.clone()]));
        let own = own.map(|part| Derived { name: String::new(), ..part });
        parts = own.chain(cuts::for_range(text, range.clone(), scene.language)).map(Some).collect();
        // If nothing cuts it out, its whole text still shows where it is.
        parts.extend(parts.is_empty().then_some(None));
    }
    let within = found.range.clone().map_or(text, |range| &text[range]);
    let parts_well = |mark: &&str| {
        within.split(mark).filter(|item| !item.trim().is_empty()).count().abs_diff(sought.values.len()) * 4
            <= sought.values.len()
    };
    let split = SEPARATORS
        .into_iter()
        .filter(|mark| sought.values.len() > 1 && cell.len() == 1 && within.contains(mark))
        .find(parts_well);
    let portion = |(item, part): (&Option<isize>, &Option<_>)| Portion {
        item: *item,
        part: part.clone(),
        split: split.map(str::to_owned),
    };
    items.iter().flat_map(|item| parts.iter().map(move |part| (item, part))).map(portion).collect()
}
