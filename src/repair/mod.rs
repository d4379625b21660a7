//! Finds a template's fields again on pages that have changed.
//!
//! Pages vote on whether anything has changed at all. Those that have are learnt afresh, and each
//! old field is looked for among all the new columns by its cues. What is found becomes a further
//! design of the template, if it passes a trial, so that old and new pages can be mixed.

mod evidence;
mod finding;
mod pairing;
mod past;
mod trial;
mod variety;
mod vote;

use std::sync::Arc;

use rayon::prelude::*;

use crate::learn::{Keep, Layout, Lesson, prune};
use crate::page::Page;
use crate::text::words::Names;
use crate::wrapper::{Field, Locator, Observation, Pattern, Place, Table, Template, Wrappers, short_hash};
pub(crate) use finding::{Finding, Scope, Status, lost_in_design};
use pairing::{Pairing, TablePairing};
use past::Past;
pub(crate) use vote::{Drift, Votes};

/// With more templates than this, only those with the most clues in common are tried.
const MAX_TEMPLATES: usize = 24;

/// Pages that look alike, and that their wrappers no longer fit.
pub(crate) struct Suspects<'a> {
    pub lesson: &'a Lesson,
    /// How many there are. The lesson has only some.
    pub size: usize,
    /// What each page of the lesson was taken for.
    pub observed: Vec<Option<Observation>>,
    pub drift: &'a Drift,
    /// For each template, how many pages it has read without trouble.
    pub unchanged: &'a [usize],
}

impl Suspects<'_> {
    /// Whether most pages of the template are as they were, so that these may just be of another kind.
    fn are_minority(&self, template: usize) -> bool {
        self.unchanged.get(template).is_some_and(|&unchanged| unchanged > self.size)
    }

    /// Whether the wrappers fail on them: alarms alone are also raised by pages that merely differ.
    fn are_misread(&self, template: usize) -> bool {
        let is_misread = |page: &&Option<Observation>| page.as_ref().is_none_or(|page| page.trouble > 0);
        let is_sweeping = self.unchanged.get(template).is_none_or(|&unchanged| unchanged * 10 <= self.size);
        self.observed.iter().filter(is_misread).count() * 2 >= self.observed.len()
            || (is_sweeping && self.drift.sweeping.iter().any(|key| key.0 == template))
    }
}

pub(crate) enum Verdict {
    /// The pages have a template that the wrappers lack.
    Stranger,
    /// They have one of the wrappers' templates, which may have got a new design for them.
    Known { is_mended: bool, findings: Vec<Finding> },
}

/// `unchanged_pages` gives some pages of a template that raised no suspicion.
pub(crate) fn mend(
    wrappers: &mut Wrappers,
    suspects: &Suspects<'_>,
    unchanged_pages: &dyn Fn(usize) -> Vec<Arc<Page>>,
    add_fields: bool,
) -> Verdict {
    if variety::adopt(wrappers, suspects) {
        return Verdict::Known { is_mended: true, findings: Vec::new() };
    }
    let (lesson, round) = (suspects.lesson, wrappers.next_round());
    let layout = lesson.lay_out(Keep::Candidates);
    let Some((index, mut pairing, past)) = best_pairing(&wrappers.templates, suspects, &layout) else {
        let is_known = suspects.observed.iter().all(Option::is_some);
        return if is_known { Verdict::Known { is_mended: false, findings: Vec::new() } } else { Verdict::Stranger };
    };
    let template = &wrappers.templates[index];
    // What only a page or two show is their own variety.
    let newcomers =
        if lesson.pages.len() >= vote::MIN_PAGES { newcomers(template, &pairing, &layout) } else { Vec::new() };
    let added = if add_fields { newcomers.clone() } else { Vec::new() };
    let is_needed = (suspects.are_misread(index) && pairing.changes_output(&past, &layout)) || !added.is_empty();
    let mut mended = None;
    if is_needed {
        let make = |pairing: &Pairing| with_design(template, lesson, (pairing, &past, &layout), added.clone(), round);
        let tried = trial::run((index, template), suspects, &mut pairing, make);
        let tried = tried.and_then(|new| trial::settles((index, template), new, suspects));
        let tried = tried.and_then(|new| trial::spares(wrappers, index, new, &unchanged_pages(index)));
        match tried {
            Ok(old) => mended = Some(old),
            Err(_) if suspects.are_minority(index) && past.recognised == 0.0 => return Verdict::Stranger,
            Err(failed) => {
                let refusal = Finding::of_refusal(&wrappers.templates[index].name, failed, suspects.size);
                return Verdict::Known { is_mended: false, findings: vec![refusal] };
            }
        }
    }
    let template = mended.as_ref().unwrap_or(&wrappers.templates[index]);
    let mut findings = finding::of_fields(index, template, (&pairing, &past, &layout), is_needed, suspects);
    let scope = if is_needed { Scope::Design(index, template.designs.len()) } else { Scope::Fixed(lesson.pages.len()) };
    for (table, field) in &newcomers {
        findings.push(Finding::of_newcomer(&template.name, &template.tables[*table].name, field, add_fields, scope));
    }
    Verdict::Known { is_mended: is_needed, findings }
}

/// The template that the pages most likely have, with its fields among their columns.
fn best_pairing(templates: &[Template], suspects: &Suspects<'_>, layout: &Layout) -> Option<(usize, Pairing, Past)> {
    let mut tried: Vec<usize> = (0..templates.len()).collect();
    tried.sort_by_cached_key(|&index| {
        let is_taken = suspects.observed.iter().flatten().any(|page| page.template == index);
        let shared = templates[index].clues.iter().filter(|clue| suspects.lesson.clues.contains(clue));
        (!is_taken, std::cmp::Reverse(shared.count()))
    });
    tried.truncate(MAX_TEMPLATES);
    let pair = |index: usize| {
        let past = Past::new(index, &templates[index], suspects);
        (index, Pairing::new(&templates[index], &past, layout, suspects.lesson), past)
    };
    let pairings: Vec<_> = tried.into_par_iter().map(pair).collect();
    let convincing = pairings.into_iter().filter(|(_, pairing, past)| pairing.is_convincing(past));
    convincing.min_by(|a, b| b.1.likeness.total_cmp(&a.1.likeness))
}

/// The template with a further design.
fn with_design(
    template: &Template,
    lesson: &Lesson,
    (pairing, past, layout): (&Pairing, &Past, &Layout),
    newcomers: Vec<(usize, Field)>,
    round: usize,
) -> Template {
    let mut mended = template.clone();
    let pattern = relocate(&mut mended, (pairing, past), layout, newcomers);
    lesson.add_design(&mut mended, pattern, layout.seen.clone(), round);
    mended
}

/// The named columns that no design of the template has shown, each with its table and a free name.
fn newcomers(template: &Template, pairing: &Pairing, layout: &Layout) -> Vec<(usize, Field)> {
    let seen = template.seen();
    let mut found = Vec::new();
    for (table, paired) in pairing.tables[..template.own_tables().len()]
        .iter()
        .enumerate()
        .filter_map(|(table, paired)| Some((table, paired.as_ref()?)))
    {
        let mut names = Names::taken(template.columns(&template.tables[table]).iter().map(|column| &*column.name));
        for (column, field) in layout.tables[paired.table].fields.iter().enumerate() {
            let cues = &field.cues[0];
            let was_seen = !cues.places.is_disjoint(&seen)
                || cues.captions.iter().any(|caption| seen.contains(&short_hash(caption, 0)));
            if cues.is_notable
                && !was_seen
                && paired.fields.iter().flatten().all(|pair| pair.column != column && !pair.others.contains(&column))
            {
                let mut field = Field { name: names.claim(&field.name), ..field.clone() };
                field.derived.iter_mut().for_each(|derived| derived.name = names.claim(&derived.name));
                found.push((table, field));
            }
        }
    }
    found
}

/// Gives the template's tables their places in a further design, and returns its pattern.
fn relocate(
    template: &mut Template,
    (pairing, past): (&Pairing, &Past),
    layout: &Layout,
    newcomers: Vec<(usize, Field)>,
) -> Pattern {
    let design = template.designs.len();
    // Each old table as the new design has it, field for field.
    let mirror = |(old, paired): (&Table, &Option<TablePairing>)| {
        let found = |place: usize| {
            let (paired, pair) = paired.as_ref().and_then(|paired| Some((paired, paired.fields[place].as_ref()?)))?;
            let columns = &layout.tables[paired.table].fields;
            let mut field = columns[pair.column].clone();
            field.locators.extend(pair.others.iter().flat_map(|&other| columns[other].locators.clone()));
            Some(field)
        };
        let fields = (0..old.fields.len()).map(|place| found(place).unwrap_or_default()).collect();
        let lists = paired.as_ref().map(|paired| layout.tables[paired.table].lists.clone()).unwrap_or_default();
        Table { name: String::new(), lists, fields, ..*old }
    };
    let mut mirrors: Vec<Table> = template.tables.iter().zip(&pairing.tables).map(mirror).collect();
    for (table, field) in newcomers {
        template.tables[table].fields.push(Field { locators: Vec::new(), cues: Vec::new(), ..field.clone() });
        mirrors[table].fields.push(field);
    }
    let mut pattern = prune(&layout.pattern, &mut mirrors);
    for ((table, paired), mirror) in template.tables.iter().zip(&pairing.tables).zip(&mut mirrors) {
        if let Some((paired, old)) = paired.as_ref().filter(|paired| !paired.intact.is_empty()).zip(past.design) {
            inherit((&template.designs[old].pattern, old), table, &paired.intact, (&mut pattern, mirror));
        }
    }
    for (table, mirror) in template.tables.iter_mut().zip(mirrors) {
        table.lists.extend(mirror.lists.into_iter().map(|place| Place { design, ..place }));
        for (field, found) in table.fields.iter_mut().zip(mirror.fields) {
            field.locators.extend(found.locators.into_iter().map(|locator| Locator { design, ..locator }));
            field.cues.extend(found.cues.into_iter().map(|cues| cues.for_design(design)));
        }
    }
    pattern
}

/// Gives the new design the `intact` fields of `table` as an old design finds them.
fn inherit(
    (old, design): (&Pattern, usize),
    table: &Table,
    intact: &[usize],
    (new, mirror): (&mut Pattern, &mut Table),
) {
    let locators = |field: usize| table.fields[field].locators.iter().filter(|locator| locator.design == design);
    let (pruned, new_ids) = old.pruned(intact.iter().flat_map(|&field| locators(field)).flat_map(Locator::slots));
    let offset = new.append(&pruned);
    for &field in intact {
        let moved = |locator: &Locator| {
            let mut moved = locator.clone();
            moved.slots_mut().try_for_each(|slot| new_ids[*slot].map(|new| *slot = new + offset))?;
            Some(moved)
        };
        mirror.fields[field].locators = locators(field).filter_map(moved).collect();
        mirror.fields[field].cues = table.fields[field].cues(design).cloned().into_iter().collect();
    }
}

#[cfg(test)]
mod tests;
