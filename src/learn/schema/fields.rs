//! Makes the chosen columns into named fields, each with the columns that derive from it.

use rayon::prelude::*;

use super::Keep;
use super::columns::Column;
use super::judge::Fact;
use crate::learn::decide::Origin;
use crate::learn::derive::{Writing, derive, fractions, language_of};
use crate::page::content::Content;
use crate::text::words::Names;
use crate::value::{Derived, Language};
use crate::wrapper::{Cues, Field, SlotId, Take};

pub(super) fn language(pages: &[&Content]) -> Language {
    language_of(pages.iter().take(100).map(|page| (&*page.language, page.text(page.root))))
}

pub(super) fn make(pages: &[&Content], list: SlotId, facts: &[Fact<'_>], cues: Vec<Cues>, keep: Keep) -> Vec<Field> {
    let (mut taken, language) = (Names::default(), language(pages));
    let claim = |Fact { column, name, .. }: &Fact<'_>| {
        let with_owner = taken.has(name).then(|| column.first().hints.with_owner(name)).flatten();
        taken.claim(with_owner.as_ref().unwrap_or(name))
    };
    let names: Vec<String> = facts.iter().map(claim).collect();
    let field = |((Fact { column, likelihood, .. }, name), cues): ((&Fact<'_>, String), Cues)| {
        // A response says what is an array, however few items that has had.
        let multiple = column.is_multiple() || (pages[0].is_response && column.first().owner != list);
        let mut derived = if multiple || (keep == Keep::Candidates && !cues.is_notable) {
            Vec::new()
        } else {
            derive_from(pages, column, &name, language)
        };
        // An API has parted its values already.
        derived.retain(|derived| !pages[0].is_response || derived.cuts.is_empty());
        derived.retain(|derived| derived.kind() != "string" || !is_among(derived, column, facts));
        Field {
            likelihood: Some((100.0 * likelihood).round() / 100.0),
            name,
            cues: vec![cues],
            multiple,
            locators: column.sources.iter().map(|source| source.locator.clone()).collect(),
            derived,
            ..Field::default()
        }
    };
    let mut fields: Vec<Field> = facts.par_iter().zip(names).zip(cues).map(field).collect();
    for derived in fields.iter_mut().flat_map(|field| &mut field.derived) {
        derived.name = taken.claim(&derived.name);
    }
    fields
}

fn derive_from(pages: &[&Content], column: &Column<'_>, name: &str, language: Language) -> Vec<Derived> {
    if matches!(column.take(), Take::Href | Take::Src) {
        return Vec::new();
    }
    let is_shown = column.first().origin == Origin::Visible;
    let values: Vec<&str> = column.values().collect();
    let may_be_grouped = || pages.iter().any(|page| page.has_quoted_figures);
    match pages[0].is_response.then(|| fractions(name, &values, may_be_grouped(), language)).flatten() {
        Some(number) => vec![number],
        None => derive(name, &values, Writing { language, is_shown }),
    }
}

/// Whether another column holds what `part` would.
fn is_among(part: &Derived, source: &Column<'_>, facts: &[Fact<'_>]) -> bool {
    let holds = |other: &Column<'_>| {
        let agrees = |(own, theirs): (&Vec<&str>, &Vec<&str>)| {
            own.first().is_none_or(|text| part.read(text).as_str().is_none_or(|part| theirs[..] == [part]))
        };
        source.cells.iter().zip(&other.cells).all(agrees)
    };
    facts.iter().map(|fact| &fact.column).any(holds)
}
