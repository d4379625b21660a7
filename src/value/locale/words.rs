//! A table of words and phrases, looked up straight from a text without copying it.

use rustc_hash::FxHashMap;

use crate::value::chars::{is_blank, is_boundary, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::value) enum Kind {
    /// Means its number.
    Month,
    Weekday,
    /// A part of the day. It means 100 times its first hour, plus the hour after its last.
    Period,
    /// Stands between the parts of a date and says nothing.
    Glue,
    /// Means the year before its first.
    Era,
    /// Means a power of ten.
    Scale,
    /// Means a number of seconds.
    Unit,
    And,
    /// Joins the ends of a range.
    To,
    /// Joins a rating to its best value. It means 1 if the best comes first.
    Of,
    /// Means a currency. Only these tell capitals from small letters.
    Sign,
    /// A currency. It means the digits of its minor unit, and its decimal mark at home.
    Places,
}

const KINDS: [(&str, Kind); 12] = [
    ("month", Kind::Month),
    ("weekday", Kind::Weekday),
    ("period", Kind::Period),
    ("glue", Kind::Glue),
    ("era", Kind::Era),
    ("scale", Kind::Scale),
    ("unit", Kind::Unit),
    ("and", Kind::And),
    ("to", Kind::To),
    ("of", Kind::Of),
    ("sign", Kind::Sign),
    ("places", Kind::Places),
];

/// The meaning of a word that has several.
pub(super) const AMBIGUOUS: &str = "?";

pub(super) type Entry = (Kind, &'static str, &'static str);

/// The kind, word and meaning of everything in these lines of a data file.
pub(super) fn entries(lines: &'static str) -> impl Iterator<Item = Entry> {
    let of_line = |line: &'static str| {
        let (name, groups) = line.split_once('\t')?;
        let (_, kind) = KINDS.into_iter().find(|(known, _)| *known == name)?;
        Some(groups.split('\t').flat_map(move |group| {
            let (meaning, words) = group.split_once('=').map_or((None, group), |(own, words)| (Some(own), words));
            words.split('|').map(move |word| (kind, word, meaning.unwrap_or(word)))
        }))
    };
    lines.lines().filter_map(of_line).flatten()
}

/// By the hash of a kind and a word. The start of a longer phrase is there too, with no meaning.
#[derive(Default)]
pub(super) struct Words(FxHashMap<u64, Option<&'static str>>);

/// Each place where a phrase that opens `text` could end, with the hash so far.
///
/// Spaces and the marks of abbreviation do not count, so `p. m.` is `pm`. `is_key` makes every letter such a place.
fn prefixes(kind: Kind, text: &str, is_key: bool) -> impl Iterator<Item = (usize, u64)> {
    let is_skipped = |c: char| is_blank(c) || matches!(c, '.' | '\'' | '׳' | '॰' | '\u{307}');
    let mut hash = 0xcbf2_9ce4_8422_2325 ^ ((kind as u64) << 32);
    text.char_indices().filter_map(move |(at, c)| {
        let (end, c) = (at + c.len_utf8(), Some(plain(c)).filter(|&c| !is_skipped(c))?);
        let folded = match c {
            _ if kind == Kind::Sign => c,
            'ς' => 'σ',
            'ı' => 'i',
            _ if c.is_ascii() => c.to_ascii_lowercase(),
            _ => c.to_lowercase().next().unwrap_or(c),
        };
        hash = (hash ^ u64::from(folded)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        (is_key || text[end..].chars().next().is_none_or(|next| is_boundary(c, next))).then_some((end, hash))
    })
}

impl Words {
    fn slot(&mut self, kind: Kind, word: &str) -> &mut Option<&'static str> {
        let mut last = 0;
        for (_, hash) in prefixes(kind, word, true) {
            self.0.entry(hash).or_default();
            last = hash;
        }
        self.0.entry(last).or_default()
    }

    /// Replaces what the word meant.
    pub fn set(&mut self, (kind, word, meaning): Entry) {
        *self.slot(kind, word) = Some(meaning);
    }

    /// Makes the word ambiguous if it meant something else.
    pub fn join(&mut self, (kind, word, meaning): Entry) {
        let known = self.slot(kind, word);
        *known = Some(if known.is_none_or(|known| known == meaning) { meaning } else { AMBIGUOUS });
    }

    /// The length and meaning of the longest phrase that opens `text`.
    pub fn longest(&self, kind: Kind, text: &str) -> Option<(usize, &'static str)> {
        if text.starts_with(['.', '\'']) {
            return None;
        }
        let known = prefixes(kind, text, false).map_while(|(end, hash)| Some((end, *self.0.get(&hash)?)));
        known.filter_map(|(end, meaning)| Some((end, meaning?))).last()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_whole_phrase_is_found() {
        let mut words = Words::default();
        entries("scale\t3=mil|千\t9=milmillones\nperiod\t1224=pm").for_each(|entry| words.set(entry));
        assert_eq!(words.longest(Kind::Scale, "Mil millones de"), Some((12, "9")));
        assert_eq!(words.longest(Kind::Scale, "mil euros"), Some((3, "3")));
        assert_eq!(words.longest(Kind::Scale, "千円"), Some((3, "3")));
        assert_eq!(words.longest(Kind::Period, "p. m. EST"), Some((4, "1224")));
        assert_eq!(["miles", "pm", ". mil", ""].map(|text| words.longest(Kind::Scale, text)), [None; 4]);
    }
}
