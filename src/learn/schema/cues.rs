//! Notes the cues of each column, for the day when its locators fail.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::candidates::Candidate;
use super::columns::Column;
use super::judge::Fact;
use super::{Keep, Sample};
use crate::learn::decide::{Origin, Source};
use crate::page::content::Group;
use crate::text::words::words;
use crate::wrapper::{Cues, Pattern, Role, Slot, Take, Values, short_hash};

/// How many elements above a value belong to its place.
const NEAR_LEVELS: usize = 3;
const MAX_LEAD_BYTES: usize = 60;

fn elements<'a>(pattern: &'a Pattern, candidate: &Candidate<'_>) -> impl Iterator<Item = &'a Slot> {
    pattern
        .lineage(candidate.slot.id)
        .filter(|slot| (slot.role == Role::One || slot.children.is_empty()) && !slot.like.is_empty())
}

fn captions<'a>(candidate: &'a Candidate<'_>) -> impl Iterator<Item = &'a str> {
    let names =
        candidate.hints.names.iter().filter(|(source, _)| *source <= Source::Key && *source != Source::FieldClass);
    names.map(|(_, name)| name.as_str())
}

fn place(pattern: &Pattern, candidate: &Candidate<'_>) -> u32 {
    let spell = |slot: &Slot| format!("{}{}", slot.like[0].tag, slot.like[0].usual(Group::Attribute).concat());
    let markup: String = elements(pattern, candidate).take(NEAR_LEVELS).map(spell).collect();
    let caption = captions(candidate).next().unwrap_or_default();
    short_hash(&format!("{markup} {caption} {}", candidate.hints.keys.concat()), candidate.locator.take as u64)
}

/// What a design remembers of a value, so that it is taken neither for new nor for another field.
pub(super) fn marks(pattern: &Pattern, candidate: &Candidate<'_>) -> Vec<u32> {
    captions(candidate).take(1).map(|caption| short_hash(caption, 0)).chain([place(pattern, candidate)]).collect()
}

/// The template's own words near the data, which no field must be filled with.
pub(super) fn constant(sample: &Sample<'_>, candidate: &Candidate<'_>) -> Option<u32> {
    let is_near = candidate.is_constant
        && candidate.origin == Origin::Visible
        && candidate.linked < 0.5
        && candidate.locator.take == Take::Text;
    let mut hits = sample.pages.iter().zip(&sample.matches).filter(|_| is_near);
    let value = hits.find_map(|(content, matched)| {
        Some(candidate.locator.read(content, matched.hits[candidate.slot.id].first()?))
    })?;
    Some(short_hash(value, 1))
}

pub(super) fn of(sample: &Sample<'_>, facts: &[Fact<'_>], rows: &[(usize, usize)], keep: Keep) -> Vec<Cues> {
    let cues = |column: &Column<'_>| {
        let (first, pattern) = (column.first(), sample.pattern);
        let cell = |(&(page, _), cell): (&(usize, usize), &Vec<&str>)| {
            let content = sample.pages[page];
            let values: Vec<String> = cell.iter().map(|value| first.locator.finish(content, value)).collect();
            (!cell.is_empty()).then(|| (content.page_key, values.join("\n")))
        };
        let mut cues =
            Cues::of_values(&rows.iter().zip(&column.cells).filter_map(cell).collect::<Vec<_>>(), rows.len());
        let shown = column.shown().unwrap_or(first);
        let attributes =
            elements(pattern, shown).take(NEAR_LEVELS).flat_map(|slot| slot.like[0].usual(Group::Attribute));
        cues.classes =
            attributes.flat_map(words).filter(|word| word.len() > 2).collect::<BTreeSet<_>>().into_iter().collect();
        cues.captions = column.sources.iter().flat_map(|source| captions(source).take(2)).map(str::to_owned).collect();
        cues.captions.dedup();
        let mut tags: Vec<&str> = elements(pattern, shown).take(10).map(|slot| slot.like[0].tag.as_str()).collect();
        tags.reverse();
        cues.path = tags.join(" ");
        cues.places = column.sources.iter().map(|source| place(pattern, source)).collect();
        cues.position = shown.slot.id;
        cues.lead = lead(sample, first, rows);
        let is_named = first.hints.names.first().is_some_and(|(source, _)| *source <= Source::FieldClass);
        cues.is_notable = is_named
            && !first.is_whole
            && first.origin == Origin::Visible
            && !first.in_frame
            && !column.is_constant()
            && cues.fill >= 0.3;
        if keep != Keep::Candidates {
            cues.values = Values::default();
        }
        cues
    };
    facts.par_iter().map(|fact| cues(&fact.column)).collect()
}

fn lead(sample: &Sample<'_>, source: &Candidate<'_>, rows: &[(usize, usize)]) -> Option<String> {
    let before = |&(page, record): &(usize, usize)| {
        let (content, hit) =
            (sample.pages[page], sample.matches[page].hits_for(sample.pattern, source.slot.id, record).first()?);
        (content[hit.first].texts > 0).then(|| content.text_before(hit.first).map_or("", |leaf| content.text(leaf)))
    };
    let leads: Vec<&str> = rows.iter().filter_map(before).collect();
    let is_constant = leads.len() >= 3
        && leads.iter().all(|lead| *lead == leads[0])
        && (1..=MAX_LEAD_BYTES).contains(&leads[0].len());
    (is_constant && source.origin == Origin::Visible).then(|| leads[0].to_owned())
}
