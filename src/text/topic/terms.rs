//! Cuts text into terms: words where a script has spaces, and overlapping pairs of characters where it has none.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;

static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| include_str!("stop.txt").split_whitespace().collect());

/// Thai, Lao, Burmese, Khmer, kana, Han, and Hangul, whose words carry their particles.
pub(crate) const UNSPACED: [(char, char); 7] = [
    ('\u{e00}', '\u{eff}'),
    ('\u{1000}', '\u{109f}'),
    ('\u{1780}', '\u{17ff}'),
    ('\u{3040}', '\u{9fff}'),
    ('\u{ac00}', '\u{d7af}'),
    ('\u{f900}', '\u{faff}'),
    ('\u{20000}', '\u{323af}'),
];

pub(crate) fn is_unspaced(c: char) -> bool {
    !c.is_ascii() && UNSPACED.iter().any(|&(first, last)| (first..=last).contains(&c))
}

/// The words of a text, and its stretches without spaces, each with whether it is such a stretch.
pub(crate) fn runs(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split(|c: char| !c.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let unspaced = is_unspaced(rest.chars().next()?);
            let run;
            (run, rest) = rest.split_at(rest.find(|c| is_unspaced(c) != unspaced).unwrap_or(rest.len()));
            Some((run, unspaced))
        })
    })
}

/// Each character of a run together with the next.
pub(crate) fn pairs(run: &str) -> impl Iterator<Item = &str> {
    let ends = run.char_indices().skip(1).map(|(at, c)| at + c.len_utf8());
    run.char_indices().zip(ends).map(|((start, _), end)| &run[start..end])
}

/// Visits the terms in order, in lower case.
pub(crate) fn terms(text: &str, mut visit: impl FnMut(&str)) {
    for (run, unspaced) in runs(&text.to_lowercase()) {
        if unspaced && run.chars().nth(1).is_some() {
            pairs(run).for_each(&mut visit);
        } else {
            visit(run);
        }
    }
}

pub(crate) fn stem(term: &str) -> Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(term)
}

pub(crate) fn is_stop_word(term: &str) -> bool {
    STOP_WORDS.contains(term)
}

#[cfg(test)]
mod tests {
    #[test]
    fn scripts_may_meet_inside_a_word() {
        let mut found = Vec::new();
        super::terms("Rust语言圣经, 2nd Édition 茶", |term| found.push(term.to_owned()));
        assert_eq!(found, ["rust", "语言", "言圣", "圣经", "2nd", "édition", "茶"]);
    }
}
