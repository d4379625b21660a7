//! Spells a text as a search compares it: without case, accents or the width of its letters.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// Letters that Unicode does not take apart, as people type them who lack the key.
pub(crate) const LETTERS: [(char, &str); 10] = [
    ('ß', "ss"),
    ('æ', "ae"),
    ('œ', "oe"),
    ('ø', "o"),
    ('ł', "l"),
    ('đ', "d"),
    ('ð', "d"),
    ('þ', "th"),
    ('ı', "i"),
    ('ς', "σ"),
];
/// Accents, the soft hyphen, and the vowel points of Hebrew and Arabic. The marks of other scripts make other words.
pub(crate) const IGNORED: [(char, char); 4] =
    [('\u{ad}', '\u{ad}'), ('\u{300}', '\u{36f}'), ('\u{591}', '\u{5bd}'), ('\u{64b}', '\u{655}')];

pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for c in DecomposingNormalizerBorrowed::new_nfkd().normalize(text).chars().flat_map(char::to_lowercase) {
        match LETTERS.iter().find(|(letter, _)| *letter == c) {
            Some((_, plain)) => folded.push_str(plain),
            None if IGNORED.iter().any(|&(first, last)| (first..=last).contains(&c)) => {}
            None => folded.push(c),
        }
    }
    // Hangul and kana were taken apart too.
    ComposingNormalizerBorrowed::new_nfc().normalize(&folded).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn accents_and_widths_go_and_syllables_stay() {
        assert_eq!(super::fold("Crème ＴＥＡ２ Größe Łódź ﬁn ｶﾞス 한글"), "creme tea2 grosse lodz fin ガス 한글");
    }
}
