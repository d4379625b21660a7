//! The common names of fields, and the other words that pages and users have for them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caption_in_any_language_has_its_common_name() {
        let found = ["cost", "цена", "costly"].map(|word| meaning(word).map(|found| (found.name, found.is_english)));
        assert_eq!(found, [Some(("price", true)), Some(("price", false)), None]);
    }
}
