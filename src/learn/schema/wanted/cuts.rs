//! The ways to cut one part out of a text that would do the same to the other texts of its column.

use std::ops::Range;

use super::likeness::gist;
use super::offer::part;
use crate::value::{Cut, Derived, Expression, Language};

/// Counting further marks than these is too frail.
const MOST_MARKS: usize = 4;
/// Longer words before a value are no caption.
const MAX_LEAD_BYTES: usize = 60;
const MAX_SHAPE_BYTES: usize = 40;

/// The signs and the word next to a value, as marks: from the least to the most particular.
fn marks(side: &str, is_before: bool) -> Vec<String> {
    let mut chars: Vec<char> = if is_before {
        side.chars().rev().take(MAX_LEAD_BYTES).collect()
    } else {
        side.chars().take(MAX_LEAD_BYTES).collect()
    };
    let signs = chars.iter().take_while(|c| !c.is_alphanumeric()).count();
    let word = signs + chars[signs..].iter().take_while(|c| c.is_alphabetic()).count();
    let first_sign = chars.iter().position(|c| *c != ' ').filter(|&at| at < signs).map_or(0, |at| at + 1);
    chars.truncate(word);
    let spell = |length: usize| -> String {
        if is_before { chars[..length].iter().rev().collect() } else { chars[..length].iter().collect() }
    };
    let mut marks: Vec<String> =
        [signs, first_sign, word].into_iter().filter(|&length| length > 0).map(spell).collect();
    marks.dedup();
    marks
}

/// An expression for values that differ from this one only in their numbers.
fn shape(value: &str) -> Option<String> {
    let is_numeral = |c: char| c.is_ascii_digit();
    let (mut shape, mut rest) = (String::new(), value);
    while let Some(at) = rest.find(is_numeral) {
        shape += &regex::escape(&rest[..at]).replace(' ', r"\s*");
        shape += r"[0-9]+(?:[.,][0-9]+)*";
        let numeral =
            rest[at..].split(|c: char| !is_numeral(c) && c != '.' && c != ',').next()?.trim_end_matches(['.', ',']);
        rest = &rest[at + numeral.len()..];
    }
    (!shape.is_empty() && value.len() <= MAX_SHAPE_BYTES).then(|| shape + &regex::escape(rest).replace(' ', r"\s*"))
}

fn matching(expression: String) -> Option<Vec<Cut>> {
    Some(vec![Cut::Matching(Expression::try_from(expression).ok()?)])
}

/// Each gives `range` of `text`.
pub(super) fn for_range(text: &str, range: Range<usize>, language: Language) -> Vec<Derived> {
    let (before, value, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let (opening, closing) = (marks(before, true), marks(after, false));
    let mut lefts = vec![Vec::new(), vec![Cut::AfterDate]];
    for mark in opening.iter().filter(|_| before.contains(char::is_alphanumeric)) {
        lefts.extend([
            vec![Cut::After(mark.clone()); before.matches(mark).count().min(MOST_MARKS)],
            vec![Cut::AfterLast(mark.clone())],
        ]);
    }
    if (1..=MAX_LEAD_BYTES).contains(&before.len()) {
        lefts.push(vec![Cut::Without(before.to_owned())]);
    }
    let mut rights = vec![Vec::new(), vec![Cut::Date], vec![Cut::BeforeDate]];
    for mark in closing.iter().filter(|_| after.contains(char::is_alphanumeric)) {
        let from_end = vec![Cut::BeforeLast(mark.clone()); after.matches(mark).count().min(MOST_MARKS)];
        rights.extend([vec![Cut::Before(mark.clone())], from_end]);
    }
    let mut ways: Vec<Vec<Cut>> = Vec::new();
    if let Some(shape) = shape(value) {
        // A unit may be in the singular elsewhere.
        let unit =
            closing.last().map(|mark| regex::escape(mark.trim().trim_end_matches('s'))).filter(|unit| !unit.is_empty());
        ways.extend(unit.and_then(|unit| matching(format!(r"({shape})\s*(?i:{unit})"))));
        rights.extend(matching(shape));
    }
    for (left, right) in lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right))) {
        ways.extend([[&left[..], right].concat(), [&right[..], left].concat()]);
    }
    ways.sort_by_key(Vec::len);
    let wanted = gist(value);
    let mut parts: Vec<Derived> = Vec::new();
    for way in ways.into_iter().filter_map(|cuts| part(cuts, language)) {
        let cut = way.cut(text);
        if cut.len() <= value.len() + 4 && gist(cut) == wanted && !parts.contains(&way) {
            parts.push(way);
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn some_way_cuts_the_same_part_of_another_text() {
        for (text, value, other, wanted) in [
            ("Ann Lee, Leeds, UK", "Leeds", "Bo, Old York, US", "Old York"),
            ("3 beds · 2 baths", "2", "1 bath", "1"),
            ("Posted by Ann on 5 May 2024", "Ann", "Posted by Bo Li on 6 June 2023", "Bo Li"),
        ] {
            let start = text.find(value).unwrap();
            let ways = for_range(text, start..start + value.len(), Language::unknown());
            assert!(
                ways.iter().all(|way| way.cut(text) == value) && ways.iter().any(|way| way.cut(other) == wanted),
                "{text}"
            );
        }
    }
}
