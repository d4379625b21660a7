//! The common names of fields, and the other words that pages and users have for them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::words::{identifier, words};
use crate::value::Expression;
use crate::wrapper::request::Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Meaning {
    /// The common name.
    pub name: &'static str,
    pub is_english: bool,
}

/// A word that stands on several lines has the meaning of the first.
static MEANINGS: LazyLock<FxHashMap<&str, Meaning>> = LazyLock::new(|| {
    let lines = include_str!("words/vocabulary.txt").lines().filter(|line| !line.starts_with('#'));
    let mut meanings = FxHashMap::default();
    for (name, others) in lines.rev().filter_map(|line| line.split_once(':')) {
        let (english, foreign) = others.split_once('|').unwrap_or((others, ""));
        meanings.extend(foreign.split_whitespace().map(|word| (word, Meaning { name, is_english: false })));
        meanings
            .extend(english.split_whitespace().chain([name]).map(|word| (word, Meaning { name, is_english: true })));
    }
    meanings
});

/// Of a name in snake case.
pub(crate) fn meaning(name: &str) -> Option<Meaning> {
    MEANINGS.get(name).copied()
}

/// What follows the colon on the line of `file` that has `name` before it.
fn entry(file: &'static str, name: &str) -> Option<&'static str> {
    let mut lines = file.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "));
    lines.find(|(names, _)| names.split(' ').any(|own| own == name)).map(|(_, entry)| entry)
}

/// The common names of other fields that may answer a request for this one.
pub(crate) fn kin(name: &str) -> Vec<&'static str> {
    entry(include_str!("words/kin.txt"), name).unwrap_or_default().split_whitespace().collect()
}

/// Whether two captions name the same fact, or `None` if one of them is unknown.
pub(crate) fn same_meaning(a: &str, b: &str) -> Option<bool> {
    let [a, b] = [a, b].map(|caption| meaning(&identifier(caption)).map(|found| found.name));
    a.zip(b).map(|(a, b)| a == b || kin(a).contains(&b) || kin(b).contains(&a))
}

/// Whether two captions have the same meaning or share the stem of a word, as `Director` and `Directed by` do.
pub(crate) fn are_kin(a: &str, b: &str) -> bool {
    const STEM_CHARS: usize = 5;
    let stems = |caption: &str| -> Vec<String> {
        let long = words(caption).into_iter().filter(|word| word.chars().count() >= STEM_CHARS - 1);
        long.map(|word| word.chars().take(STEM_CHARS).collect()).collect()
    };
    same_meaning(a, b).unwrap_or_else(|| stems(a).iter().any(|stem| stems(b).contains(stem)))
}

/// How the values of the field with this common name are written.
pub(crate) fn form(name: &str) -> Option<Expression> {
    entry(include_str!("words/forms.txt"), name).map(|form| form.to_owned().try_into().expect("a test compiles each"))
}

/// Whether the field with this common name is among `words`, `digits`, `addresses` or `shy`.
pub(crate) fn has_makeup(name: &str, makeup: &str) -> bool {
    entry(include_str!("words/makeup.txt"), makeup).unwrap_or_default().split(' ').any(|own| own == name)
}

pub(crate) fn truths() -> Kind {
    let phrases = |name| {
        entry(include_str!("words/truths.txt"), name).unwrap_or_default().split(", ").map(str::to_owned).collect()
    };
    Kind::Boolean { yes: phrases("yes"), no: phrases("no") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_compiles_for_a_common_name() {
        for (names, _) in include_str!("words/forms.txt").lines().skip(1).filter_map(|line| line.split_once(':')) {
            assert!(
                names.split(' ').all(|name| form(name).is_some() && meaning(name).unwrap().name == name),
                "{names}"
            );
        }
    }

    #[test]
    fn a_caption_in_any_language_has_its_common_name() {
        let found = ["cost", "цена", "costly"].map(|word| meaning(word).map(|found| (found.name, found.is_english)));
        assert_eq!(found, [Some(("price", true)), Some(("price", false)), None]);
    }
}
