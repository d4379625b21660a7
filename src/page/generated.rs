//! Classes that a build tool makes up. They hold within a page, and may be others on the next.

/// What is left of a class without its hash: empty for `sc-bdVaJa`, and `Card_title` for `Card_title__x7Qp2`. `None`
/// for a class that a person wrote. `first` is the element's first class.
pub(crate) fn without_hash<'a>(class: &'a str, first: &str) -> Option<&'a str> {
    let is_code = |text: &str| (4..=10).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let Some(at) = class.bytes().rposition(|byte| byte == b'-' || byte == b'_').filter(|&at| at > 0) else {
        // styled-components gives each element a second class, with no prefix.
        let is_second = first.starts_with("sc-") && (5..=7).contains(&class.len()) && is_code(class);
        return (is_second || looks_random(class.trim_start_matches('_'))).then_some("");
    };
    let (stem, last) = (&class[..at], &class[at + 1..]);
    if matches!(stem, "sc" | "css" | "jsx" | "svelte" | "astro" | "emotion") {
        return is_code(last).then_some("");
    }
    // CSS modules, as Next.js spells them. Their hash may hold any sign.
    let module = class.len().checked_sub("__12345".len()).and_then(|at| class.split_at_checked(at));
    let is_module = |(stem, hash): &(&str, &str)| hash.starts_with("__") && stem.contains('_') && !stem.contains("__");
    module
        .filter(is_module)
        .map(|(stem, _)| stem)
        .or_else(|| looks_random(last).then(|| stem.trim_end_matches(['-', '_'])))
}

/// Letters and digits that make no words.
fn looks_random(text: &str) -> bool {
    let bytes = text.as_bytes();
    if !(5..=10).contains(&bytes.len())
        || bytes.iter().all(u8::is_ascii_lowercase)
        || !bytes.iter().all(u8::is_ascii_alphanumeric)
    {
        return false;
    }
    let goes_on = |a: &u8, b: &u8| match (a.is_ascii_digit(), b.is_ascii_digit()) {
        (false, false) => b.is_ascii_lowercase(),
        (first, second) => first == second,
    };
    let is_word = |word: &&[u8]| word.len() >= 3 && word.iter().any(|letter| b"aeiouyAEIOUY".contains(letter));
    let (words, all) = (bytes.chunk_by(goes_on).filter(is_word), bytes.chunk_by(goes_on).count());
    let is_shout = !bytes.iter().any(u8::is_ascii_lowercase) && !bytes.iter().any(u8::is_ascii_digit);
    all >= 3 && !is_shout && words.map(<[u8]>::len).sum::<usize>() * 3 < bytes.len() * 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_come_off_and_written_names_stay() {
        for class in ["sc-bdVaJa", "css-1x2y3z", "kXqPzR", "_2aB9c", "x1n2onr6"] {
            assert_eq!(without_hash(class, class), Some(""), "{class}");
        }
        assert_eq!(without_hash("nylrtv", "sc-SbmgNS"), Some(""));
        assert_eq!(
            ["Card_title__x-Qp2", "price--3fK9a"].map(|class| without_hash(class, class)),
            [Some("Card_title"), Some("price")]
        );
        for class in ["productTitle", "card__title", "col-md-4", "navBar", "h2title", "row10", "sc-product-title"] {
            assert_eq!(without_hash(class, class), None, "{class}");
        }
    }
}
