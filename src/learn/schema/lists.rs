//! Decides what becomes of each list: the main table, a table of its own, an array or nothing.

use std::collections::BTreeMap;

use super::Sample;
use super::candidates::{Candidate, Origin};
use super::hints::Source;
use crate::text::words::{identifier, names_record, telling_words};
use crate::wrapper::{Match, Role, SlotId, Take};

/// The pages exist to show a list that has this share of what is new on them.
const MAIN_SHARE: f32 = 0.15;
const TABLE_SHARE: f32 = 0.02;
const SHELL_BYTES: f32 = 120.0;
const MAX_SIDE_TABLES: usize = 8;
const MENU_ITEM_BYTES: f32 = 26.0;

/// One table to be made.
pub(super) struct Plan<'a> {
    pub name: String,
    /// The page's table has the page's slot here.
    pub list: SlotId,
    pub main: bool,
    pub candidates: Vec<&'a Candidate<'a>>,
}

#[derive(Default)]
struct List {
    records: usize,
    pages: usize,
    /// Text columns that most records fill.
    fields: usize,
    has_links: bool,
    /// Of its own columns, and of those in lists inside it.
    worth: f32,
    inner_worth: f32,
}

impl List {
    fn is_simple(&self) -> bool {
        self.fields <= 1
    }

    /// A few plain values on each of many pages are an array in the page's row.
    fn is_few_words(&self) -> bool {
        self.fields == 1 && !self.has_links && self.pages >= 3 && self.records < 8 * self.pages
    }
}

/// How much data a column holds. Menus are all links, and repeat from page to page.
fn worth(candidate: &Candidate<'_>, is_shell: bool) -> f32 {
    let origin = match candidate.origin {
        Origin::Visible => 1.0,
        Origin::LinkedData => 0.3,
        Origin::Script if is_shell => 0.5,
        Origin::Meta | Origin::Script => 0.02,
    };
    let origin = origin * if candidate.hints.from(Source::Header).is_some() { 2.0 } else { 1.0 };
    let frame = if candidate.in_frame { 0.12 } else { 1.0 };
    let mean_length = candidate.mass / candidate.values as f32;
    let is_menu_item = candidate.linked > 0.9 && mean_length < MENU_ITEM_BYTES;
    let menu = if is_menu_item { 0.5 } else { 1.0 };
    (candidate.novel_mass + 0.01 * candidate.mass) * origin * frame * menu
}

/// Whether the pages show next to nothing of their own, and leave it to a script.
fn is_shell(sample: &Sample<'_>, candidates: &[Candidate<'_>]) -> bool {
    let shown = candidates.iter().filter(|candidate| candidate.origin == Origin::Visible);
    shown.map(|candidate| candidate.novel_mass).sum::<f32>() < SHELL_BYTES * sample.pages.len() as f32
}

fn survey(sample: &Sample<'_>, candidates: &[Candidate<'_>], is_shell: bool) -> BTreeMap<SlotId, List> {
    let mut lists: BTreeMap<SlotId, List> = BTreeMap::new();
    for slot in sample.pattern.slots.iter().filter(|slot| slot.role == Role::List) {
        let counts = || sample.matches.iter().map(|matched| matched.hits[slot.id].len());
        lists.insert(
            slot.id,
            List { records: counts().sum(), pages: counts().filter(|&count| count > 0).count(), ..List::default() },
        );
    }
    for candidate in candidates {
        let Some(list) = lists.get_mut(&candidate.owner) else { continue };
        let is_usual = candidate.values * 10 >= list.records * 4 && candidate.values > 1 && !candidate.is_constant;
        let is_echo = candidate.origin != Origin::Visible && super::rank::is_plumbing(candidate);
        list.fields += usize::from(is_usual && candidate.locator.take == Take::Text && !is_echo);
        list.has_links |= is_usual && candidate.locator.take == Take::Href;
        // What few records have is not what the list is about.
        list.worth += worth(candidate, is_shell) * (2.5 * candidate.values as f32 / list.records as f32).min(1.0);
    }
    for slot in lists.keys().rev().copied().collect::<Vec<_>>() {
        let inner = &lists[&slot];
        let (is_simple, worth, inner_worth) = (inner.is_simple(), inner.worth, inner.inner_worth);
        if let Some(around) = sample.pattern.lists_around(slot).next()
            && let Some(outer) = lists.get_mut(&around)
        {
            // What one record a page holds is not a field of the records.
            let is_field = is_simple && records_holding(sample, around, slot) > outer.pages;
            outer.inner_worth += inner_worth + worth * if is_field { 1.0 } else { 0.3 };
        }
    }
    lists
}

fn main_score(list: &List) -> f32 {
    let length = list.records as f32 / list.pages.max(1) as f32;
    let breadth = match list.fields {
        0 => 0.15,
        1 if list.has_links => 0.25,
        1 => 0.25,
        2 => 0.85,
        _ => 1.0,
    };
    (list.worth + list.inner_worth) * breadth * length / (length + 3.0)
}

pub(super) fn plan<'a>(sample: &Sample<'_>, candidates: &'a [Candidate<'a>], all_columns: bool) -> Vec<Plan<'a>> {
    let is_shell = is_shell(sample, candidates);
    let (pattern, lists) = (sample.pattern, survey(sample, candidates, is_shell));
    let total: f32 = candidates.iter().map(|candidate| worth(candidate, is_shell)).sum();
    // The quotes in posts are no rivals of the posts.
    let score = |&(&slot, list): &(&SlotId, &List)| {
        let is_record = |outer: SlotId| lists[&outer].fields >= 4 && lists[&outer].records >= 3 * lists[&outer].pages;
        main_score(list) * if pattern.lists_around(slot).any(is_record) { 0.3 } else { 1.0 }
    };
    let best = lists.iter().filter(|(_, list)| list.records > list.pages).max_by(|a, b| score(a).total_cmp(&score(b)));
    let is_main = |(_, list): &(&SlotId, &List)| {
        list.worth + list.inner_worth >= total * if sample.pages.len() <= 2 { 0.02 } else { MAIN_SHARE }
            && list.worth > 0.0
            && !list.is_few_words()
    };
    let main = best.filter(is_main).map(|(&slot, _)| slot);
    let groups_main = |slot: SlotId| main.is_some_and(|main| pattern.lists_around(main).any(|outer| outer == slot));

    let mut sides: Vec<(&SlotId, &List)> =
        lists.iter().filter(|&(&slot, list)| !list.is_simple() && Some(slot) != main && !groups_main(slot)).collect();
    if !all_columns {
        sides.retain(|(_, list)| list.worth >= TABLE_SHARE * total);
        sides.sort_by(|a, b| b.1.worth.total_cmp(&a.1.worth));
        sides.truncate(MAX_SIDE_TABLES);
    }
    let plan = |slot: SlotId| Plan {
        name: table_name(sample, slot, Some(slot) == main),
        list: slot,
        main: Some(slot) == main,
        candidates: Vec::new(),
    };
    let mut plans: Vec<Plan<'a>> =
        [0].into_iter().chain(main).chain(sides.into_iter().map(|(&slot, _)| slot)).map(plan).collect();

    for candidate in candidates {
        let place_of = |plans: &[Plan<'_>], slot: SlotId| plans.iter().position(|plan| plan.list == slot);
        // A caption that each page has once is a fact of the page, whatever it stands in.
        let is_fact = candidate.values == candidate.pages
            && candidate.pages > 2
            && candidate.hints.from(Source::Caption).is_some();
        let mut around = std::iter::once(candidate.owner).chain(pattern.lists_around(candidate.owner)).chain([0]);
        let home =
            around.find(|slot| *slot == 0 || Some(*slot) == main || groups_main(*slot) || !lists[slot].is_simple());
        let place = match home.unwrap_or(0) {
            home if is_fact && Some(home) != main => Some(0),
            home if groups_main(home) => main
                .and_then(|main| place_of(&plans, main))
                .filter(|_| candidate.owner == home && main.is_some_and(|main| is_grouping(sample, home, main))),
            // The items of a list of embedded data have a name or a text, and their other keys are extras.
            home => place_of(&plans, home),
        };
        let is_gist = candidate.origin == Origin::LinkedData
            && candidate.hints.keys.last().is_some_and(|key| key == "text" || key == "name");
        for place in place.into_iter().chain((is_gist && place != Some(0) && home != main).then_some(0)) {
            plans[place].candidates.push(candidate);
        }
    }
    plans
}

/// Whether the records of `outer` part those of `inner` into groups, and are not just the layout around them.
fn is_grouping(sample: &Sample<'_>, outer: SlotId, inner: SlotId) -> bool {
    let groups: usize = sample.matches.iter().map(|matched| matched.hits[outer].len()).sum();
    let holding = records_holding(sample, outer, inner);
    holding > sample.pages.len() && holding * 2 > groups
}

fn records_holding(sample: &Sample<'_>, outer: SlotId, inner: SlotId) -> usize {
    let count = |matched: &Match| {
        matched.hits[outer].iter().filter(|hit| !matched.hits_for(sample.pattern, inner, hit.record).is_empty()).count()
    };
    sample.matches.iter().map(count).sum()
}

fn table_name(sample: &Sample<'_>, list: SlotId, is_main: bool) -> String {
    if list == 0 {
        return String::new();
    }
    let names = sample.pattern.lineage(list).take(4).filter_map(|slot| {
        let classes =
            slot.like.first().map(|like| like.usual(crate::page::content::Group::Attribute)).unwrap_or_default();
        let class = classes
            .into_iter()
            .filter(|class| class.starts_with(['.', '#']))
            .map(telling_words)
            .find(|words| !words.is_empty());
        slot.caption
            .as_deref()
            .map(identifier)
            .or_else(|| class.map(|words| identifier(&words[..words.len().min(2)].join("_"))))
    });
    let names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
    let known = names.iter().flat_map(|name| name.split('_')).find(|word| names_record(word));
    // A main list is better called by no name than by one such as `col_inner`.
    let other = names.first().filter(|_| !is_main).map_or(if is_main { "records" } else { "list" }, String::as_str);
    match known {
        Some(word) if word.ends_with('y') => format!("{}ies", word.trim_end_matches('y')),
        Some(word) => format!("{}s", word.trim_end_matches('s')),
        None => other.to_owned(),
    }
}
