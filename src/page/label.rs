//! Labels that stay the same from one page of a template to the next.

use crate::page::dom::Element;

const MAX_NAME_CHARS: usize = 48;

/// A class, id or file name without its numbers and hashes: `post-1234` and `post-9f3ab2` are `post-`.
pub(crate) fn stable_name(name: &str) -> String {
    let mut stable = String::new();
    push_stable_name(&mut stable, name);
    stable
}

pub(crate) fn push_stable_name(stable: &mut String, name: &str) {
    let name = &name[..name.floor_char_boundary(MAX_NAME_CHARS)];
    if !name.bytes().any(|byte| byte.is_ascii_digit()) {
        return stable.push_str(name);
    }
    for part in name.split_inclusive(['-', '_', '.', ':']) {
        let word = part.trim_end_matches(['-', '_', '.', ':']);
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
        if !stem.contains(|c: char| c.is_ascii_digit()) {
            stable.push_str(stem);
        }
        stable.push_str(&part[word.len()..]);
    }
}

/// The tag with its first class, or else with its id.
pub(super) fn element_label(element: Element<'_>) -> String {
    let mut label = String::with_capacity(32) + element.tag();
    let class = element.classes().next().map(|class| ('.', class));
    if let Some((sign, name)) = class.or_else(|| Some(('#', element.attribute("id")?))) {
        label.push(sign);
        push_stable_name(&mut label, super::generated::without_hash(name, name).unwrap_or(name));
    }
    label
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
