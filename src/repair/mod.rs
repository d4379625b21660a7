//! Finds a template's fields again on pages that have changed.
//!
//! Pages vote on whether anything has changed at all. Those that have are learnt afresh, and each
//! old field is looked for among all the new columns by its cues. What is found becomes a further
//! design of the template, so that old and new pages can be mixed.

mod evidence;
mod finding;
mod pairing;
mod vote;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::learn::induce::induce;
use crate::learn::schema::{Keep, Layout, lay_out, prune};
use crate::page::content::Content;
use crate::text::words::Names;
use crate::wrapper::{Design, Field, Locator, Pattern, Place, Table, Template, short_hash};
use evidence::Past;
pub(crate) use finding::{Finding, Scope, Status, lost_in_design};
use pairing::{Pairing, TablePairing};
pub(crate) use vote::{Drift, Observation, Votes};

/// With more templates than this, only those with the most clues in common are tried.
const MAX_TEMPLATES: usize = 24;

/// Pages that look alike, and that their wrappers no longer fit.
pub(crate) struct Suspects<'a> {
    pub pages: &'a [Content],
    pub clues: &'a [String],
    /// The template and design that each page was taken for.
    pub taken_for: Vec<Option<(usize, usize)>>,
    pub drift: &'a Drift,
}

pub(crate) enum Verdict {
    /// The pages have a template that the wrappers lack.
    Stranger,
    /// The wrappers find on these pages all that there is to find.
    Unchanged(Vec<Finding>),
    /// The template in this place has a new design.
    Mended(usize, Vec<Finding>),
}

pub(crate) fn mend(templates: &mut [Template], suspects: &Suspects<'_>, add_fields: bool) -> Verdict {
    let layout = lay_out(&induce(suspects.pages), suspects.pages, Keep::Candidates);
    let mut tried: Vec<usize> = (0..templates.len()).collect();
    tried.sort_by_cached_key(|&index| {
        let is_taken = suspects.taken_for.iter().flatten().any(|(template, _)| *template == index);
        (
            !is_taken,
            std::cmp::Reverse(templates[index].clues.iter().filter(|clue| suspects.clues.contains(clue)).count()),
        )
    });
    tried.truncate(MAX_TEMPLATES);
    let pair = |index: usize| {
        let past = Past::new(index, &templates[index], suspects);
        (index, Pairing::new(&templates[index], &past, &layout, suspects), past)
    };
    let pairings: Vec<_> = tried.into_par_iter().map(pair).collect();
    let best = pairings
        .into_iter()
        .filter(|(_, pairing, _)| pairing.is_convincing())
        .min_by(|a, b| b.1.likeness.total_cmp(&a.1.likeness));
    let Some((index, pairing, past)) = best else {
        return if suspects.taken_for.iter().all(Option::is_some) {
            Verdict::Unchanged(Vec::new())
        } else {
            Verdict::Stranger
        };
    };
    let round =
        templates.iter().flat_map(|template| &template.designs).map(|design| design.round + 1).max().unwrap_or(0);
    let template = &mut templates[index];
    // What only a page or two show is their own variety.
    let newcomers =
        if suspects.pages.len() >= vote::MIN_PAGES { newcomers(template, &pairing, &layout) } else { Vec::new() };
    let is_needed =
        pairing.changes_output(&past, &layout, suspects.drift.is_sure) || (add_fields && !newcomers.is_empty());
    let mut findings = finding::of_fields(index, template, (&pairing, &past, &layout), is_needed, suspects);
    let scope =
        if is_needed { Scope::Design(index, template.designs.len()) } else { Scope::Fixed(suspects.pages.len()) };
    for (table, field) in &newcomers {
        findings.push(Finding::of_newcomer(&template.name, &template.tables[*table].name, field, add_fields, scope));
    }
    if !is_needed {
        return Verdict::Unchanged(findings);
    }
    add_design(template, (&pairing, &past), layout, if add_fields { newcomers } else { Vec::new() }, suspects.pages);
    template.designs.last_mut().expect("it was just added").round = round;
    Verdict::Mended(index, findings)
}

/// The named columns that no design of the template has shown, each with its table and a free name.
fn newcomers(template: &Template, pairing: &Pairing, layout: &Layout) -> Vec<(usize, Field)> {
    let seen: BTreeSet<u32> = template.designs.iter().flat_map(|design| design.seen.iter().copied()).collect();
    let mut found = Vec::new();
    for (table, paired) in
        pairing.tables.iter().enumerate().filter_map(|(table, paired)| Some((table, paired.as_ref()?)))
    {
        let mut names = Names::default();
        template.columns(&template.tables[table]).iter().for_each(|column| drop(names.claim(&column.name)));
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

fn add_design(
    template: &mut Template,
    (pairing, past): (&Pairing, &Past),
    layout: Layout,
    newcomers: Vec<(usize, Field)>,
    pages: &[Content],
) {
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
    template.designs.push(Design::new(design, pattern, layout.seen, &template.tables, pages));
}

/// Gives the new design the `intact` fields of `table` as an old design finds them.
fn inherit(
    (old, design): (&Pattern, usize),
    table: &Table,
    intact: &[usize],
    (new, mirror): (&mut Pattern, &mut Table),
) {
    let locators = |field: usize| table.fields[field].locators.iter().filter(|locator| locator.design == design);
    let (pruned, new_ids) = old.pruned(intact.iter().flat_map(|&field| locators(field)).map(|locator| locator.slot));
    let offset = new.append(&pruned);
    for &field in intact {
        let moved = |locator: &Locator| Some(Locator { slot: new_ids[locator.slot]? + offset, ..locator.clone() });
        mirror.fields[field].locators = locators(field).filter_map(moved).collect();
        mirror.fields[field].cues = table.fields[field].cues(design).cloned().into_iter().collect();
    }
}
