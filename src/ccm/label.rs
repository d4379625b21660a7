//! Labels that stay the same from one page of a template to the next.

use crate::dom::Element;

const MAX_NAME_CHARS: usize = 48;

/// A class, id or file name without its numbers and hashes: `post-1234` and `post-9f3ab2` are `post-`.
pub(crate) fn stable_name(name: &str) -> String {
    let mut stable = String::new();
    for part in name[..name.floor_char_boundary(MAX_NAME_CHARS)].split_inclusive(['-', '_', '.', ':']) {
        let word = part.trim_end_matches(['-', '_', '.', ':']);
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        if !stem.contains(|c: char| c.is_ascii_digit()) {
            stable.push_str(stem);
        }
        stable.push_str(&part[word.len()..]);
    }
    stable
}

/// The tag with its first class, or else with its id.
pub(super) fn element_label(element: &Element) -> String {
    let tag = element.tag();
    match (element.classes().next(), element.attribute("id")) {
        (Some(class), _) => format!("{tag}.{}", stable_name(class)),
        (None, Some(id)) => format!("{tag}#{}", stable_name(id)),
        (None, None) => tag.to_string(),
    }
}

/// The file that a script loads, without its folder, version or query.
pub(super) fn script_file(src: &str) -> String {
    let path = src.split(['?', '#']).next().unwrap_or_default();
    stable_name(path.rsplit('/').next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_hashes_come_off() {
        assert_eq!(stable_name("post-1234"), stable_name("post-9f3ab2"));
        assert_eq!(stable_name("row2"), "row");
        assert_eq!(script_file("https://cdn.example/v3/app.4c1d9e.js?v=7"), "app..js");
    }
}
