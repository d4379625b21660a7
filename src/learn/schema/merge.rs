//! Joins the columns that are one field: those that agree, and those that take turns.

use std::cmp::Reverse;

use super::columns::Column;
use crate::learn::decide::{Origin, Source};
use crate::page::content::TextClass;
use crate::wrapper::Take;

const MIN_LIKENESS_IN_TURNS: f32 = 0.85;

pub(super) fn merge(mut columns: Vec<Column<'_>>) -> Vec<Column<'_>> {
    // What the page shows leads, then what is filled most.
    let origin = |column: &Column<'_>| column.first().origin;
    columns.sort_by_key(|one| {
        (
            origin(one) == Origin::Script || one.first().locator.by.is_some(),
            one.first().is_whole,
            matches!(one.take(), Take::Alt | Take::Attribute),
            Reverse(one.filled()),
            origin(one),
        )
    });
    let columns = join(columns, |a, b| f32::from(take_turns_under_one_name(a, b)));
    let columns = join(columns, |a, b| f32::from(agree(a, b)));
    join(columns, likeness_in_turns)
}

/// Joins the constants that take turns in one place, as "In stock" and "Sold out" do, each in markup of its own.
pub(super) fn join_states(mut columns: Vec<Column<'_>>) -> Vec<Column<'_>> {
    let is_state = |column: &mut Column<'_>| {
        let is_text = column.take() == Take::Text && column.first().origin == Origin::Visible;
        is_text && column.is_constant() && column.first().linked < 0.5 && column.fill() < 0.95
    };
    let states: Vec<_> = columns.extract_if(.., is_state).collect();
    let is_other_state = |a: &Column<'_>, b: &Column<'_>| {
        let (first, second) = (a.first().slot, b.first().slot);
        let is_beside =
            first.parent == second.parent && first.caption == second.caption && first.id.abs_diff(second.id) <= 2;
        f32::from(is_beside && never_meet(a, b) && a.fill() + b.fill() >= 0.8)
    };
    columns.extend(join(states, is_other_state));
    columns.sort_by_key(Column::position);
    columns
}

/// Gives each column to the earlier one that `affinity` rates highest, if any is above 0.
fn join<'a>(columns: Vec<Column<'a>>, affinity: impl Fn(&Column<'a>, &Column<'a>) -> f32) -> Vec<Column<'a>> {
    let mut joined: Vec<Column<'a>> = Vec::new();
    for column in columns {
        let rated = joined.iter().enumerate().map(|(place, earlier)| (affinity(earlier, &column), place));
        match rated.filter(|(affinity, _)| *affinity > 0.0).min_by(|a, b| b.0.total_cmp(&a.0)) {
            Some((_, place)) => joined[place].absorb(column),
            None => joined.push(column),
        }
    }
    joined
}

fn both_filled<'a>(a: &'a Column<'_>, b: &'a Column<'_>) -> impl Iterator<Item = (u64, u64)> + 'a {
    a.digests.iter().copied().zip(b.digests.iter().copied()).filter(|&(a, b)| a != 0 && b != 0)
}

/// One row that differs keeps two columns apart: a price is not the list price because it mostly equals it.
fn agree(a: &Column<'_>, b: &Column<'_>) -> bool {
    if both_filled(a, b).any(|(a, b)| a != b) {
        return false;
    }
    let shared = both_filled(a, b).count();
    let differ_in_name =
        |source| matches!((a.first().hints.from(source), b.first().hints.from(source)), (Some(a), Some(b)) if a != b);
    let first = both_filled(a, b).next();
    let could_be_chance = both_filled(a, b).all(|pair| Some(pair) == first) || a.mean_length() < 4;
    let same_key = || a.first().hints.best(Source::Class) == b.first().hints.best(Source::Class);
    let are_named_apart = differ_in_name(Source::Header)
        || (could_be_chance && (differ_in_name(Source::Caption) || (a.mean_length() < 12 && !same_key())));
    shared > 0 && shared * 2 >= a.filled().min(b.filled()) && !are_named_apart
}

fn never_meet(a: &Column<'_>, b: &Column<'_>) -> bool {
    a.take() == b.take() && both_filled(a, b).next().is_none()
}

/// The same caption, header or key in two places that no row has both of.
fn take_turns_under_one_name(a: &Column<'_>, b: &Column<'_>) -> bool {
    let name = |column: &Column<'_>| Some(column.first().hints.best(Source::Lead)?.trim_end_matches('s').to_owned());
    never_meet(a, b) && a.first().is_whole == b.first().is_whole && name(a).is_some() && name(a) == name(b)
}

/// Above 0 where two columns look like one field that is marked up in two ways.
fn likeness_in_turns(a: &Column<'_>, b: &Column<'_>) -> f32 {
    let (first, second) = (a.first(), b.first());
    if !never_meet(a, b) || [first, second].iter().any(|one| one.origin != Origin::Visible || one.is_whole) {
        return 0.0;
    }
    let declared = [first, second].map(|source| source.hints.best(Source::Schema));
    let is_by_chance = (a.fill() * b.filled() as f32) < 1.5 && a.fill() + b.fill() < 0.99;
    if is_by_chance || (declared[1].is_some() && declared[0] != declared[1]) {
        return 0.0;
    }
    let classes = [TextClass::Address, TextClass::Number, TextClass::Mixed, TextClass::Words];
    let share = |column: &Column<'_>, class| column.share(|value| TextClass::of(value) == class);
    let same_class: f32 = classes.into_iter().map(|class| share(a, class).min(share(b, class))).sum();
    let (short, long) = (a.mean_length().min(b.mean_length()) as f32, a.mean_length().max(b.mean_length()) as f32);
    let same_length = (short + 5.0) / (long + 5.0);
    let known: rustc_hash::FxHashSet<u64> = a.digests.iter().copied().collect();
    let same_values =
        b.digests.iter().filter(|&digest| *digest != 0 && known.contains(digest)).count() as f32 / b.filled() as f32;
    let same_name =
        first.hints.names.iter().take(2).any(|name| second.hints.names.iter().take(2).any(|other| other.1 == name.1));
    let is_near = first.slot.id.abs_diff(second.slot.id) <= 3;
    let likeness = same_class * (0.5 + 0.5 * same_length)
        + 0.3 * same_values
        + 0.2 * f32::from(same_name)
        + 0.15 * f32::from(is_near)
        - 0.15 * (first.linked - second.linked).abs();
    likeness - MIN_LIKENESS_IN_TURNS
}
