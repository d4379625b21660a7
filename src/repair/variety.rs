//! Takes in pages whose markup is not recognised, but which a design reads without trouble. They need no repair.

use super::Suspects;
use crate::wrapper::confirm::REQUIRED;
use crate::wrapper::{Field, Table, TableRole, Template, Wrappers};

const TRIED_DESIGNS: usize = 3;
const TRIED_PAGES: usize = 12;
/// As a share of the fit by which a design recognises a page.
const LEAST_CLOSENESS: f32 = 0.6;
/// The share of the expected fields that the pages must have.
const LEAST_FOUND: f32 = 0.75;
const MAX_VARIANTS: usize = 8;

/// Says whether a design now recognises the pages.
pub(super) fn adopt(wrappers: &mut Wrappers, suspects: &Suspects<'_>) -> bool {
    if suspects.observed.iter().any(Option::is_some) {
        return false;
    }
    let nearest = wrappers.nearest_designs(&suspects.lesson.pages[0].content, TRIED_DESIGNS).into_iter();
    let near =
        nearest.filter(|&((template, _), closeness)| closeness >= LEAST_CLOSENESS && suspects.are_minority(template));
    let mut near = near.map(|(place, _)| place);
    let Some((template, design)) =
        near.find(|&(template, design)| reads_well(&wrappers.templates[template], design, suspects))
    else {
        return false;
    };
    let variants = &mut wrappers.templates[template].designs[design].variants;
    variants.push(suspects.lesson.signature.clone());
    variants.drain(..variants.len().saturating_sub(MAX_VARIANTS));
    wrappers.index_anew();
    true
}

fn reads_well(template: &Template, design: usize, suspects: &Suspects<'_>) -> bool {
    let is_expected = |field: &&Field| field.cues(design).is_some_and(|cues| cues.fill >= REQUIRED);
    let tables = template.tables.iter().filter(|table| table.main || table.role == TableRole::Page);
    let expected: Vec<(&Table, &Field)> =
        tables.flat_map(|table| table.fields.iter().filter(is_expected).map(move |field| (table, field))).collect();
    let pages = suspects.lesson.pages.iter().take(TRIED_PAGES);
    let is_read = |page: &&std::sync::Arc<crate::page::Page>| {
        let reader = template.confirmed(design, &page.content);
        let found = expected.iter().filter(|(table, field)| !reader.cells(table, field).is_empty()).count();
        reader.trouble() == 0 && found > 0 && found as f32 >= LEAST_FOUND * expected.len() as f32
    };
    pages.clone().filter(is_read).count() * 4 >= pages.count() * 3
}
