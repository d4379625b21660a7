//! The columns that a template could have besides its own, for a user to choose from.

use super::candidates::Candidate;
use super::{Keep, Sample, candidates, columns, lists, slots_of, table};
use crate::learn::decide::Source;
use crate::learn::induce::reopen;
use crate::page::content::Content;
use crate::text::words::{Names, identifier};
use crate::wrapper::confirm::Witnesses;
use crate::wrapper::{Field, Locator, Match, Pattern, Table, Take, Template};

/// Of the embedded values that one table leaves out. All that the pages show are offered.
const EMBEDDED_FIELDS: usize = 60;
const NAME_WORDS: usize = 3;

pub(crate) struct Spares {
    pub design: usize,
    /// The design's own slots, and after them those that only these fields need.
    pub pattern: Pattern,
    /// Each with the place of the template's table that has the same rows.
    pub tables: Vec<(Option<usize>, Table)>,
}

/// `pages` have that design.
pub(crate) fn spares(template: &Template, design: usize, pages: &[&Content]) -> Spares {
    let saved = &template.designs[design].pattern;
    let pattern = &reopen(saved, pages);
    let sample = Sample { pattern, pages, matches: pages.iter().map(|page| Match::new(pattern, page)).collect() };
    let own = template.own_tables();
    let read = || own.iter().flat_map(|table| &table.fields).flat_map(|field| &field.locators);
    let is_read = |new: &Locator| {
        read()
            .any(|old| (old.design, old.slot, old.take, &old.attribute) == (design, new.slot, new.take, &new.attribute))
    };
    let mut candidates = candidates::find(&sample);
    candidates.retain(|candidate| !is_read(&candidate.locator));
    let list_of = |table: &Table| match &table.lists[..] {
        [] => Some(0),
        lists => lists.iter().find(|place| place.design == design).map(|place| place.slot),
    };
    let known: Vec<_> = own.iter().filter_map(list_of).collect();
    let (mut homes, mut tables) = (Vec::new(), Vec::new());
    for mut plan in lists::plan_beside(&sample, &candidates, &known) {
        let constants: Vec<_> = plan.candidates.extract_if(.., |candidate| candidate.is_constant).collect();
        let home = own.iter().position(|table| list_of(table) == Some(plan.list));
        let (mut new, weighed) = table(&sample, &plan, own.iter().any(|table| table.main), Keep::All, false);
        new.fields.extend(constants.into_iter().filter_map(|candidate| unweighed(&sample, candidate, &weighed.rows)));
        let is_embedded = |locator: &Locator| {
            pattern.lineage(locator.slot).any(|slot| slot.like.iter().any(|like| &*like.tag == "data"))
        };
        let mut embedded = 0..;
        new.fields.retain(|field| {
            sample.is_response() || !field.locators.iter().all(is_embedded) || embedded.next() < Some(EMBEDDED_FIELDS)
        });
        let columns = home.map(|home| template.columns(&own[home])).unwrap_or_default();
        let hidden = home.into_iter().flat_map(|home| &own[home].fields).map(|field| &*field.name);
        let mut names = Names::taken(columns.iter().map(|column| &*column.name).chain(hidden));
        new.fields.iter_mut().for_each(|field| settle(field, design, &mut names));
        new.lists.iter_mut().for_each(|place| place.design = design);
        if !new.fields.is_empty() {
            homes.push(home);
            tables.push(Table { main: false, ..new });
        }
    }
    let slots = slots_of(&mut tables);
    let (pattern, new_ids) = pattern.pruned(slots.iter().map(|slot| **slot).chain(0..saved.slots.len()));
    slots.into_iter().for_each(|slot| *slot = new_ids[*slot].expect("pruning keeps what is needed"));
    Spares { design, pattern, tables: homes.into_iter().zip(tables).collect() }
}

/// Most of what is left out is the same on all pages, and not worth the models' time.
fn unweighed(sample: &Sample<'_>, candidate: &Candidate<'_>, rows: &[(usize, usize)]) -> Option<Field> {
    let column = columns::read(sample, candidate, rows)?;
    let caption = candidate.hints.names.first().filter(|(source, _)| *source <= Source::Key).map(|(_, name)| &**name);
    let words = caption.or(column.values().next().filter(|_| column.take() == Take::Text)).unwrap_or_default();
    let name = match identifier(&Vec::from_iter(words.split_whitespace().take(NAME_WORDS)).join(" ")) {
        name if !name.is_empty() => name,
        _ if column.take() == Take::Href => "link".to_owned(),
        _ => "value".to_owned(),
    };
    Some(Field { name, multiple: column.is_multiple(), locators: vec![candidate.locator.clone()], ..Field::default() })
}

fn settle(field: &mut Field, design: usize, names: &mut Names) {
    let old = std::mem::take(&mut field.name);
    field.name = names.claim(&old);
    field.derived.retain(|derived| derived.cuts.is_empty());
    for derived in &mut field.derived {
        derived.name = names.claim(&derived.name.replacen(&old, &field.name, 1));
    }
    field.locators.iter_mut().for_each(|locator| locator.design = design);
    // So few pages cannot tell which doubts are idle.
    field.cues.iter_mut().for_each(|cues| (cues.design, cues.witnesses) = (design, Some(Witnesses::silent())));
}
