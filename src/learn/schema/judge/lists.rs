//! Which list is the one that the pages exist to show, and which others are worth a table.

use std::collections::{BTreeMap, BTreeSet};

use super::super::Sample;
use super::super::candidates::Candidate;
use super::wording;
use crate::learn::clues::is_about_one_thing;
use crate::learn::decide::table::TableEvidence;
use crate::learn::decide::{Origin, Source};
use crate::learn::fitted::{Features, LIST_WORDS, MAIN, TABLE, features};
use crate::learn::stats::{ratio, share};
use crate::wrapper::{SlotId, Take};

/// A list page without its main list is a greater loss than a detail page with one. That holds all the more for a page
/// or two, which give little else: the second is for those, and the third for those that declare no subject.
const LEAST_MAIN: [f32; 3] = [0.3, 0.12, 0.03];
/// A list with this share of the worth of all values leaves its pages little else to be about.
const MOST_OF_PAGE: f32 = 0.6;
const SHOWN_BYTES: f32 = 20.0;
const LEAST_TABLE: f32 = 0.3;

pub(super) struct Measured {
    pub slot: SlotId,
    #[cfg_attr(not(feature = "fitting"), expect(dead_code))]
    pub words: Vec<String>,
    pub features: Features,
}

/// `total` is the worth of all values.
pub fn choose(
    sample: &Sample<'_>,
    candidates: &[&Candidate<'_>],
    lists: &BTreeMap<SlotId, TableEvidence>,
    total: f32,
) -> (Option<(SlotId, f32)>, BTreeSet<SlotId>) {
    let mut columns: BTreeMap<SlotId, Vec<&Candidate<'_>>> = BTreeMap::new();
    candidates.iter().for_each(|candidate| columns.entry(candidate.owner).or_default().push(candidate));
    let best = lists.values().filter_map(TableEvidence::score).fold(f32::EPSILON, f32::max);
    let shown = || columns.get(&0).into_iter().flatten().filter(|one| one.origin == Origin::Visible && !one.in_frame);
    let passages = shown().filter(|one| one.locator.take == Take::Text && one.linked < 0.5 && !one.is_constant);
    let passage = passages.map(|one| one.bytes * one.values as f32).fold(0.0, f32::max);
    let has_subject = share(sample.pages.iter().take(8), |page| is_about_one_thing(page));
    let own_facts = shown().filter(|one| !one.is_constant && one.hints.best(Source::Schema).is_some()).count();

    let measure = |(&slot, list): (&SlotId, &TableEvidence)| {
        let columns =
            columns.get(&slot).filter(|_| list.worth > 0.0 && list.fields + usize::from(list.has_links) > 0)?;
        let texts = || columns.iter().filter(|one| one.locator.take == Take::Text);
        let bytes = |one: &Candidate<'_>| one.bytes * one.values as f32;
        let all_bytes = texts().map(|one| bytes(one)).sum::<f32>().max(1.0);
        let of_bytes = |weight: &dyn Fn(&Candidate<'_>) -> f32| {
            texts().map(|one| bytes(one) * weight(one)).sum::<f32>() / all_bytes
        };
        let usual = || columns.iter().filter(|one| one.values * 2 >= list.records);
        let words = wording::of_list(sample, slot, columns);
        let reading = LIST_WORDS.read(&words);
        let features = features! {
            lead: list.score().unwrap_or(0.0) / best,
            share: (list.worth + list.inner_worth) / total.max(1.0),
            own_share: list.worth / total.max(1.0),
            beside_passage: all_bytes / (all_bytes + passage),
            length: ratio(list.records, list.pages),
            presence: ratio(list.pages, sample.pages.len()),
            is_alone: sample.pages.len() <= 2,
            fields: list.fields,
            columns: columns.len(),
            regularity: ratio(columns.iter().map(|one| one.values).sum(), columns.len() * list.records),
            record_bytes: all_bytes / list.records as f32,
            longest: usual().map(|one| one.bytes).fold(0.0, f32::max),
            has_links: list.has_links,
            has_headers: list.has_headers,
            has_images: usual().any(|one| one.locator.take == Take::Src),
            has_headings: usual().any(|one| one.hints.heading.is_some()),
            is_in_record: list.is_in_record,
            is_embedded: columns[0].origin != Origin::Visible,
            in_frame: of_bytes(&|one| one.in_frame.into()),
            linked: of_bytes(&|one| one.linked),
            novelty: of_bytes(&|one| one.novel_mass / one.mass.max(1.0)),
            has_subject: has_subject,
            own_facts: own_facts,
            words_table: reading.fact,
            words_main: reading.lead,
        };
        Some(Measured { slot, words, features })
    };
    let measured: Vec<Measured> = lists.iter().filter_map(measure).collect();
    #[cfg(feature = "fitting")]
    super::record::lists(sample, &measured);

    let least = LEAST_MAIN[if sample.pages.len() > 2 { 0 } else { 1 + usize::from(has_subject == 0.0) }];
    let may_lead = |one: &&Measured| lists[&one.slot].score().is_some() && !lists[&one.slot].is_few_words();
    let in_state =
        columns.get(&0).into_iter().flatten().filter(|one| one.origin == Origin::Script && !one.is_constant).count();
    let is_all = |one: &Measured| {
        // What a script will show is not on the page yet, and so has a small share of it.
        let is_awaited = one.features.get("is_embedded") > 0.0
            && lists[&one.slot].fields >= 3
            && measured.len() == 1
            && in_state < 3;
        (is_awaited || one.features.get("own_share") >= MOST_OF_PAGE) && has_subject == 0.0 && own_facts == 0
    };
    let rated = measured.iter().filter(may_lead).map(|one| {
        let likelihood = MAIN.likelihood(&one.features);
        (one.slot, if is_all(one) && likelihood >= LEAST_MAIN[2] / 3.0 { likelihood.max(least) } else { likelihood })
    });
    let lead = |slot: SlotId| 0.15 * lists[&slot].score().unwrap_or(0.0) / best;
    let main = rated.filter(|one| one.1 >= least).max_by(|a, b| (a.1 + lead(a.0)).total_cmp(&(b.1 + lead(b.0))));
    let first_twin = |(main, likelihood)| {
        (lists.iter().find(|(_, list)| list.is_twin_of(&lists[&main])).map_or(main, |twin| *twin.0), likelihood)
    };

    let is_worthy = |one: &&Measured| {
        let is_headed = |column: &&&Candidate<'_>| column.hints.from(Source::Header).is_some() && !column.in_frame;
        // Whoever gives a table headers means it as data, unless it is the same on all pages.
        let varies =
            lists[&one.slot].worth > 0.02 * columns[&one.slot].iter().map(|column| column.mass).sum::<f32>() + 1.0;
        let is_data = columns[&one.slot].iter().filter(is_headed).count() >= 2 && varies;
        // Pages that show next to nothing have their lists only in a script.
        let is_awaited = columns[&one.slot][0].origin == Origin::Script
            && lists[&one.slot].fields >= 3
            && passage < SHOWN_BYTES * sample.pages.len() as f32;
        is_data
            || (is_awaited && varies)
            || TABLE.likelihood(&one.features) >= LEAST_TABLE
            || is_recorded(&lists[&one.slot], total)
    };
    (main.map(first_twin), measured.iter().filter(is_worthy).map(|one| one.slot).collect())
}

/// The columns of tables that the weights would drop are evidence too.
fn is_recorded(list: &TableEvidence, total: f32) -> bool {
    cfg!(feature = "fitting")
        && std::env::var_os("UNRENDER_EVIDENCE").is_some()
        && std::env::var_os("UNRENDER_OFFERS").is_none()
        && list.worth >= 0.01 * total
}
