//! Cuts text into whole words, with ICU's dictionaries where a script has no spaces.

use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;
use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::{is_stop_word, is_unspaced};

/// A word is part of a longer one if it stands beside the same character this often.
const COMPOUND_SHARE: f32 = 0.8;

/// The dictionaries lack names and many compounds, and leave a single character of them. The texts tell which.
#[derive(Default)]
pub(crate) struct Segmenter {
    compounds: FxHashSet<String>,
}

/// Visits each stretch between spaces and punctuation, in lower case, with the bounds of its words.
fn stretches(text: &str, mut visit: impl FnMut(&str, &[usize])) {
    let text = text.to_lowercase();
    let dictionary = WordSegmenter::new_dictionary(WordBreakInvariantOptions::default());
    // The tone marks of Thai are no letters, and yet belong to their words.
    for part in text.split(|c: char| !c.is_alphanumeric() && !is_unspaced(c)).filter(|part| !part.is_empty()) {
        if part.contains(is_unspaced) {
            visit(part, &dictionary.segment_str(part).collect::<Vec<_>>());
        } else {
            visit(part, &[0, part.len()]);
        }
    }
}

impl Segmenter {
    pub fn learn<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let is_single = |word: &str| word.chars().nth(1).is_none();
        let (mut words, mut pairs) =
            (FxHashMap::<String, f32>::default(), FxHashMap::<(String, usize), f32>::default());
        for text in texts.filter(|text| text.contains(is_unspaced)) {
            stretches(text, |part, ends| {
                ends.windows(2).for_each(|ends| *words.entry(part[ends[0]..ends[1]].to_owned()).or_default() += 1.0);
                for ends in ends.windows(3) {
                    let both = [&part[ends[0]..ends[1]], &part[ends[1]..ends[2]]];
                    let may_join = |word: &str| word.starts_with(is_unspaced) && !is_stop_word(word);
                    if both.into_iter().all(may_join) && both.into_iter().any(is_single) {
                        *pairs.entry((both.concat(), both[0].len())).or_default() += 1.0;
                    }
                }
            });
        }
        let is_compound = |((pair, cut), count): &((String, usize), f32)| {
            let (first, second) = pair.split_at(*cut);
            // A common character also joins other words, so the longer part decides, or else the rarer.
            let total = match (is_single(first), is_single(second)) {
                (true, true) => words[first].min(words[second]),
                (true, false) => words[second],
                (false, _) => words[first],
            };
            *count >= 2.0 && *count >= COMPOUND_SHARE * total
        };
        Self { compounds: pairs.into_iter().filter(is_compound).map(|((pair, _), _)| pair).collect() }
    }

    /// Visits the words in order, in lower case.
    pub fn words(&self, text: &str, mut visit: impl FnMut(&str)) {
        stretches(text, |part, mut ends| {
            while ends.len() > 1 {
                let is_joined = ends.get(2).is_some_and(|&end| self.compounds.contains(&part[ends[0]..end]));
                let step = 1 + usize::from(is_joined);
                visit(&part[ends[0]..ends[step]]);
                ends = &ends[step..];
            }
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_are_whole_and_none_spans_two() {
        let (mut found, segmenter) = (Vec::new(), super::Segmenter::learn(["图书馆", "去图书馆"].into_iter()));
        segmenter.words("图书馆的望远镜, Twice", |word| found.push(word.to_owned()));
        assert_eq!(found, ["图书馆", "的", "望远镜", "twice"]);
    }
}
