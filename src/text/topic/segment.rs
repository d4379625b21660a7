//! Cuts text into whole words, with ICU's dictionaries where a script has no spaces.

use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;

use super::terms::is_unspaced;

/// Visits the words in order, in lower case.
pub(crate) fn words(text: &str, mut visit: impl FnMut(&str)) {
    let text = text.to_lowercase();
    let segmenter = WordSegmenter::new_dictionary(WordBreakInvariantOptions::default());
    // The tone marks of Thai are no letters, and yet belong to their words.
    for part in text.split(|c: char| !c.is_alphanumeric() && !is_unspaced(c)).filter(|part| !part.is_empty()) {
        if part.contains(is_unspaced) {
            let ends: Vec<usize> = segmenter.segment_str(part).collect();
            ends.windows(2).for_each(|ends| visit(&part[ends[0]..ends[1]]));
        } else {
            visit(part);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_word_spans_two() {
        let mut found = Vec::new();
        super::words("用望远镜观测彗星, Twice", |word| found.push(word.to_owned()));
        assert_eq!(found, ["用", "望远镜", "观测", "彗星", "twice"]);
    }
}
