//! Makes the chosen columns into named fields, each with the columns that derive from it.

use super::candidates::Origin;
use super::columns::Column;
use super::{Keep, names};
use crate::learn::derive::derive;
use crate::text::words::Names;
use crate::value::Derived;
use crate::wrapper::{Cues, Field, TableRole, Take};

pub(super) fn make(columns: &[Column<'_>], cues: Vec<Cues>, role: TableRole, keep: Keep) -> Vec<Field> {
    let mut taken = Names::default();
    let mut fields = Vec::new();
    for ((column, name), cues) in columns.iter().zip(names::name(columns, role)).zip(cues) {
        let name = taken.claim(&name);
        let mut derived =
            if keep == Keep::Candidates && !cues.is_notable { Vec::new() } else { derive_from(column, &name) };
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

fn derive_from(column: &Column<'_>, name: &str) -> Vec<Derived> {
    if column.is_multiple() || matches!(column.take(), Take::Href | Take::Src) {
        return Vec::new();
    }
    derive(name, &column.values().collect::<Vec<_>>())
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
