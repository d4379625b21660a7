//! Finds an example's value in a cell, whatever its case, its spacing and the way that numbers and dates are written.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::learn::stats::{ratio, share};
use crate::value::{Language, Order, SpeltDate};

/// A text of so many words may differ in a few of them.
const LONG_WORDS: usize = 8;
const LEAST_OVERLAP: f32 = 0.7;
const ORDERS: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

static NUMERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]{1,3}(?:[ \x{a0}\x{202f}'’][0-9]{3})+(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*").expect("it is fixed")
});

/// One cell of an example, ready to be looked for.
pub(super) struct Sought {
    pub values: Vec<String>,
    gist: String,
    gists: Vec<String>,
    words: FxHashMap<String, usize>,
    numbers: Vec<f64>,
    date: Option<SpeltDate>,
    language: Language,
}

/// Where a cell has the value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Found {
    /// 1 where it is spelt the same.
    pub closeness: f32,
    pub item: Option<usize>,
    /// Within the item, unless it is all of it.
    pub range: Option<Range<usize>>,
}

pub(super) fn gist(text: &str) -> String {
    let letters: String = text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    if letters.is_empty() { text.split_whitespace().collect() } else { letters }
}

fn word_counts<'a>(texts: impl Iterator<Item = &'a str>) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty());
    words.for_each(|word| *counts.entry(word.to_lowercase()).or_default() += 1);
    counts
}

/// What a numeral is under each convention that can have written it.
fn readings(numeral: &str) -> Vec<f64> {
    let read = |decimal: char| {
        let (whole, fraction) = numeral.split_once(decimal).unwrap_or((numeral, "0"));
        let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
        let is_grouped =
            groups.len() == 1 || (groups.last()?.len() == 3 && groups[1..].iter().all(|group| group.len() > 1));
        format!("{}.{fraction}", groups.concat()).parse().ok().filter(|_| is_grouped)
    };
    ['.', ','].into_iter().filter_map(read).collect()
}

impl Sought {
    pub fn new(values: &[String], language: Language) -> Self {
        let whole = values.join(" ");
        let date = (whole.len() <= 60).then(|| SpeltDate::whole(&whole, language)).flatten();
        let bare = whole.trim_matches(|c: char| !c.is_alphanumeric());
        let is_number = values.len() == 1
            && date.is_none()
            && bare.len() < 16
            && NUMERAL.find(bare).is_some_and(|found| found.len() == bare.len());
        Self {
            values: values.to_vec(),
            gist: gist(&whole),
            gists: values.iter().map(|value| gist(value)).collect(),
            words: word_counts(values.iter().map(String::as_str)),
            numbers: if is_number { readings(bare) } else { Vec::new() },
            date,
            language,
        }
    }

    /// Whether a text with this gist may be the value, one of the values or a good part of it. It is quick.
    pub fn may_be_in(&self, text: &str, own: &str) -> bool {
        let is_piece = self.gist.len() > 20 && own.len() > 3 && self.gist.contains(&own[..own.floor_char_boundary(24)]);
        let is_long = self.gist.len() > 40 && own.len() * 2 > self.gist.len() && own.len() < 2 * self.gist.len();
        let has_digits =
            (!self.numbers.is_empty() || self.date.is_some()) && text.len() < 300 && text.contains(char::is_numeric);
        let has_signs = !self.gist.contains(char::is_alphanumeric) && text.contains(&self.values[0]);
        has_signs || is_piece || is_long || has_digits || self.gists.iter().take(3).any(|gist| own.contains(gist))
    }

    pub fn find(&self, cell: &[&str], is_address: bool) -> Option<Found> {
        let whole = |closeness| Found { closeness, ..Found::default() };
        if let ([address], true) = (cell, is_address) {
            let [own, theirs] =
                [address, &*self.values[0]].map(|text| gist(&percent_decode_str(text).decode_utf8_lossy()));
            let is_path = |text: &str| text.contains(['/', '?', '.', '#']) && !text.contains(' ');
            let is_end = (is_path(&self.values[0]) && own.ends_with(&theirs))
                || (self.values[0].contains("://") && own.len() > 4 && theirs.ends_with(&own));
            let is_contact = ["tel:", "mailto:"].iter().any(|scheme| address.starts_with(scheme));
            if own == theirs || is_end || !is_contact {
                return (own == theirs || is_end).then(|| whole(if own == theirs { 1.0 } else { 0.95 }));
            }
        }
        if cell.len() > 1 && self.numbers.is_empty() && gist(&cell.concat()) == self.gist {
            return Some(whole(1.0));
        }
        let in_item = |(item, text): (usize, &&str)| {
            Some(Found { item: (cell.len() > 1).then_some(item), ..self.find_in(text, is_address)? })
        };
        let items = cell.iter().take(400).enumerate().rev().filter(|_| self.values.len() == 1 || cell.len() == 1);
        let best = items.filter_map(in_item).max_by(|a, b| a.weight().total_cmp(&b.weight()));
        let rough = self.overlap(cell).filter(|_| !is_address).map(whole);
        best.into_iter().chain(rough).max_by(|a, b| a.weight().total_cmp(&b.weight()))
    }

    fn overlap(&self, cell: &[&str]) -> Option<f32> {
        let (own, bytes) = (self.words.values().sum::<usize>(), cell.iter().map(|text| text.len()).sum::<usize>());
        if (own < LONG_WORDS && self.values.len() < 2) || bytes > 4 * self.gist.len() || bytes * 2 < self.gist.len() {
            return None;
        }
        let theirs = word_counts(cell.iter().copied());
        let shared =
            theirs.iter().map(|(word, count)| self.words.get(word).map_or(0, |own| *own.min(count))).sum::<usize>();
        Some(ratio(2 * shared, own + theirs.values().sum::<usize>()))
            .filter(|overlap| *overlap >= LEAST_OVERLAP)
            .map(|overlap| 0.97 * overlap * overlap)
    }

    fn find_in(&self, text: &str, is_address: bool) -> Option<Found> {
        let found = |closeness: f32, range: Range<usize>| {
            let is_all = !text[..range.start].contains(char::is_alphanumeric)
                && !text[range.end..].contains(char::is_alphanumeric);
            Found { closeness, item: None, range: (!is_all).then_some(range) }
        };
        if !self.numbers.is_empty() {
            let is_equal = |numeral: &regex::Match<'_>| {
                readings(numeral.as_str()).iter().any(|number| self.numbers.contains(number))
            };
            let numerals = NUMERAL.find_iter(text).filter(|_| text.len() < 300).find(is_equal);
            let closeness = |numeral: &str| if self.values[0].contains(numeral) { 1.0 } else { 0.95 };
            if numerals.is_some() || self.gist.len() < 7 {
                return numerals
                    .map(|numeral| found(closeness(numeral.as_str()), self.with_signs(text, numeral.range())));
            }
        }
        let by_day = || {
            let (own, theirs) = (self.date.as_ref()?, SpeltDate::find(text, self.language).filter(|_| !is_address)?);
            let is_same = ORDERS.iter().any(|&order| {
                own.day(order).is_some() && ORDERS.iter().any(|&other| own.day(order) == theirs.day(other))
            });
            is_same.then(|| found(0.85, theirs.range))
        };
        self.locate(text)
            .map(|range| found(1.0, self.with_signs(text, range)))
            .or_else(|| (text.len() < 300).then(by_day)?)
    }

    /// The value's letters and digits, from the start of a word to the end of one.
    fn locate(&self, text: &str) -> Option<Range<usize>> {
        if !self.gist.contains(char::is_alphanumeric) {
            let at = text
                .split_inclusive(char::is_whitespace)
                .scan(0, |at, word| Some((std::mem::replace(at, *at + word.len()), word)));
            let word =
                at.into_iter().find(|(_, word)| word.trim() == self.gist).map(|(at, _)| at..at + self.gist.len());
            return word.or_else(|| (gist(text) == self.gist).then_some(0..text.len()));
        }
        let (mut own, mut places) = (String::new(), Vec::new());
        for (at, c) in text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
            own.extend(c.to_lowercase());
            places.resize(own.len(), (at, at + c.len_utf8()));
        }
        let is_glued = |at: usize| match (text[..at].chars().next_back(), text[at..].chars().next()) {
            (Some(a), Some(b)) => {
                (a.is_numeric() && b.is_numeric())
                    || (a.is_alphabetic()
                        && b.is_alphabetic()
                        && a.max(b) < '\u{e00}'
                        && !(a.is_lowercase() && b.is_uppercase()))
            }
            _ => false,
        };
        let mut ranges = own.match_indices(&self.gist).map(|(at, _)| places[at].0..places[at + self.gist.len() - 1].1);
        ranges.find(|range| !is_glued(range.start) && !is_glued(range.end))
    }

    /// With the currency sign, bracket or stop that the example has too.
    fn with_signs(&self, text: &str, range: Range<usize>) -> Range<usize> {
        let (first, last) = (&self.values[0], &self.values[self.values.len() - 1]);
        if !first.contains(char::is_alphanumeric) {
            return range;
        }
        let lead = &first[..first.find(char::is_alphanumeric).unwrap_or(0)];
        let tail = &last[last.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..];
        let start = text[..range.start]
            .trim_end()
            .strip_suffix(lead.trim())
            .filter(|_| !lead.is_empty())
            .map_or(range.start, str::len);
        let rest = text[range.end..].trim_start().strip_prefix(tail.trim()).filter(|_| !tail.is_empty());
        start..rest.map_or(range.end, |rest| text.len() - rest.len())
    }
}

impl Found {
    /// A whole cell is better evidence than a part.
    pub fn weight(&self) -> f32 {
        self.closeness * if self.range.is_some() { 0.8 } else { 1.0 } * if self.item.is_some() { 0.7 } else { 1.0 }
    }
}

/// From 0 to 1: how much `values` look like the examples, in their length and their kinds of character.
pub(super) fn of_form<'a>(values: impl Iterator<Item = &'a str>, examples: &[String]) -> f32 {
    let form = |text: &str| {
        let chars = || text.chars().take(80);
        (share(chars(), char::is_numeric), share(chars(), char::is_alphabetic), (4.0 + chars().count() as f32).ln())
    };
    let examples: Vec<_> = examples.iter().map(|example| form(example)).collect();
    let likeness = |value: &str| {
        let (digits, letters, length) = form(value);
        let gap =
            |own: &(f32, f32, f32)| (own.0 - digits).abs() + (own.1 - letters).abs() + 0.5 * (own.2 - length).abs();
        (-examples.iter().map(gap).fold(f32::MAX, f32::min)).exp()
    };
    let (sum, count) = values.take(40).fold((0.0, 0), |(sum, count), value| (sum + likeness(value), count + 1));
    sum / count.max(1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find<'a>(value: &str, text: &'a str) -> Option<&'a str> {
        let found = Sought::new(&[value.to_owned()], Language::unknown()).find(&[text], false)?;
        Some(found.range.map_or(text, |range| &text[range]))
    }

    #[test]
    fn case_spacing_and_formats_are_forgiven() {
        assert_eq!(find("red  KALE", "Seeds: Red Kale (50)"), Some("Red Kale"));
        assert_eq!(find("1299.5", "ab 1.299,50 € netto"), Some("1.299,50"));
        assert_eq!(find("$5", "now $5.00 each"), Some("$5.00"));
        assert_eq!(find("2024-03-05", "by Ann on 5 March 2024"), Some("5 March 2024"));
        assert_eq!(find("9780141182636", "ISBN 978-0-14-118263-6"), Some("978-0-14-118263-6"));
    }

    #[test]
    fn a_piece_of_another_word_or_number_is_not_the_value() {
        assert_eq!([find("ale", "Red Kale"), find("12.5", "125"), find("12", "12.50")], [None; 3]);
    }
}
