//! Takes in pages whose markup is not recognised, but which a design reads without trouble. They need no repair.

use std::sync::Arc;

use super::Suspects;
use crate::page::Page;
use crate::wrapper::confirm::REQUIRED;
use crate::wrapper::{Table, TableRole, Wrappers};

const TRIED_DESIGNS: usize = 3;
const TRIED_PAGES: usize = 12;
/// As a share of the fit by which a design recognises a page.
const LEAST_CLOSENESS: f32 = 0.55;
/// The share of the expected fields that the pages must have.
const LEAST_FOUND: f32 = 0.75;
/// How much a page may say in place of its list.
const MESSAGE_TEXTS: u32 = 6;
const MAX_VARIANTS: usize = 8;

/// Says whether a design now recognises the pages.
pub(super) fn adopt(wrappers: &mut Wrappers, suspects: &Suspects<'_>) -> bool {
    if suspects.observed.iter().any(Option::is_some) {
        return false;
    }
    let nearest = wrappers.nearest_designs(&suspects.lesson.pages[0].content, TRIED_DESIGNS).into_iter();
    let mut near = nearest.filter(|(_, closeness)| *closeness >= LEAST_CLOSENESS).map(|(place, _)| place);
    let Some((template, design)) = near.find(|&place| reads_well(wrappers, place, suspects)) else {
        return false;
    };
    let variants = &mut wrappers.templates[template].designs[design].variants;
    variants.push(suspects.lesson.signature.clone());
    variants.drain(..variants.len().saturating_sub(MAX_VARIANTS));
    wrappers.index_anew();
    true
}

/// Where most of a template's pages are not recognised, it has changed, unless their lists are merely empty.
fn reads_well(wrappers: &Wrappers, (index, design): (usize, usize), suspects: &Suspects<'_>) -> bool {
    let template = &wrappers.templates[index];
    let is_read = |page: &&Arc<Page>| {
        let reader = template.confirmed(design, &page.content);
        let is_empty_list = |table: &Table| table.main && reader.records(table).is_empty();
        let tables = template
            .tables
            .iter()
            .filter(|table| (table.main || table.role == TableRole::Page) && !is_empty_list(table));
        let fields = tables.flat_map(|table| table.fields.iter().map(move |field| (table, field)));
        let expected = fields.filter(|(_, field)| field.cues(design).is_some_and(|cues| cues.fill >= REQUIRED));
        let found = expected.clone().filter(|(table, field)| !reader.cells(table, field).is_empty()).count();
        let is_like = match template.tables.iter().any(is_empty_list) {
            true => {
                reader.matched.strays.iter().map(|stray| page.content[stray.node].texts).sum::<u32>() <= MESSAGE_TEXTS
            }
            false => found > 0 && suspects.are_minority(index),
        };
        is_like && reader.trouble() == 0 && found as f32 >= LEAST_FOUND * expected.count() as f32
    };
    let pages = suspects.lesson.pages.iter().take(TRIED_PAGES);
    pages.clone().filter(is_read).count() * 4 >= pages.count() * 3
}
