//! Makes the chosen columns into named fields, each with the columns that derive from it.

use super::Keep;
use super::columns::Column;
use crate::learn::decide::name::{NameEvidence, names};
use crate::learn::decide::{Origin, Source};
use crate::learn::derive::{Writing, derive, kind_of_values, language_of};
use crate::page::content::{Content, TextClass};
use crate::text::words::Names;
use crate::value::{Derived, Language};
use crate::wrapper::{Cues, Field, TableRole, Take};

pub(super) fn make(
    pages: &[&Content],
    columns: &[Column<'_>],
    cues: Vec<Cues>,
    role: TableRole,
    keep: Keep,
) -> Vec<Field> {
    let language = language_of(pages.iter().take(100).map(|page| (&*page.language, page.text(page.root))));
    let evidence: Vec<_> = columns.iter().map(|column| measure_name(column, columns, role, language)).collect();
    let (mut taken, mut fields) = (Names::default(), Vec::new());
    for ((column, name), cues) in columns.iter().zip(names(&evidence, role)).zip(cues) {
        let with_owner = taken.has(&name).then(|| column.first().hints.with_owner(&name)).flatten();
        let name = taken.claim(&with_owner.unwrap_or(name));
        let mut derived = if keep == Keep::Candidates && !cues.is_notable {
            Vec::new()
        } else {
            derive_from(column, &name, language)
        };
        let parts = derived.iter().filter(|derived| derived.is_part()).count();
        let mut echoes = 0;
        derived.retain(|derived| {
            let is_echo = derived.kind() == "string" && is_among(derived, column, columns);
            echoes += usize::from(is_echo && derived.is_part());
            !is_echo
        });
        // Such as the `<title>`, which is the heading and the site's name.
        if keep == Keep::Best
            && parts > 0
            && echoes == parts
            && column.sources.iter().all(|source| source.origin == Origin::Meta)
        {
            continue;
        }
        fields.push(Field {
            leads_to: None,
            name,
            cues: vec![cues],
            multiple: column.is_multiple(),
            locators: column.sources.iter().map(|source| source.locator.clone()).collect(),
            derived,
        });
    }
    for derived in fields.iter_mut().flat_map(|field| &mut field.derived) {
        derived.name = taken.claim(&derived.name);
    }
    fields
}

fn measure_name<'a>(
    column: &Column<'a>,
    columns: &[Column<'_>],
    role: TableRole,
    language: Language,
) -> NameEvidence<'a> {
    let (sources, is_text) = (column.sources.iter().copied(), column.take() == Take::Text);
    let has_text = |&other: &usize| {
        let mut texts = columns[other].sources.iter().filter(|source| source.locator.take == Take::Text);
        columns[other].take() == Take::Text && texts.any(|text| sources.clone().any(|own| own.slot.id == text.slot.id))
    };
    let hint = sources.clone().filter_map(|source| source.hints.names.first()).min_by_key(|(source, _)| *source);
    let holds_one_text = is_text && !column.is_multiple();
    NameEvidence {
        cells: super::rank::measure(column, role),
        hint: hint.map(|(source, name)| (*source, name.as_str())),
        declared: sources.clone().filter_map(|source| source.hints.from(Source::Schema)).collect(),
        kind: is_text.then(|| kind_of_values(&column.values().take(300).collect::<Vec<_>>(), language)).flatten(),
        texts: (0..columns.len()).filter(|_| !is_text).filter(has_text).collect(),
        words: column.share(|value| holds_one_text && TextClass::of(value) == TextClass::Words),
        is_heading: column.first().hints.heading.is_some(),
        in_title: sources.clone().any(|source| source.hints.in_title && source.locator.after.is_none()),
    }
}

fn derive_from(column: &Column<'_>, name: &str, language: Language) -> Vec<Derived> {
    if column.is_multiple() || matches!(column.take(), Take::Href | Take::Src) {
        return Vec::new();
    }
    let is_shown = column.first().origin == Origin::Visible;
    derive(name, &column.values().collect::<Vec<_>>(), Writing { language, is_shown })
}

/// Whether another column holds what `part` would.
fn is_among(part: &Derived, source: &Column<'_>, columns: &[Column<'_>]) -> bool {
    let holds = |other: &Column<'_>| {
        let agrees = |(own, theirs): (&Vec<&str>, &Vec<&str>)| {
            own.first().is_none_or(|text| part.read(text).as_str().is_none_or(|part| theirs[..] == [part]))
        };
        source.cells.iter().zip(&other.cells).all(agrees)
    };
    columns.iter().any(holds)
}
