//! What pages and records are about, and which fields show it.

use std::sync::LazyLock;

/// A thing is known by this many of its fields.
const LEAST_FIELDS: usize = 2;

/// Each thing with the words of its telling fields. Kinds of page have a `-` in their place.
static THINGS: LazyLock<Vec<(&str, Vec<&str>)>> = LazyLock::new(|| {
    let lines = include_str!("words/things.txt").lines().filter(|line| !line.starts_with('#'));
    let entries = lines.filter_map(|line| line.split_once(':'));
    entries
        .flat_map(|(names, fields)| names.split(' ').map(|name| (name, fields.split_whitespace().collect())))
        .collect()
});

fn entry(word: &str) -> Option<&'static (&'static str, Vec<&'static str>)> {
    THINGS
        .iter()
        .find(|(thing, _)| word.starts_with(&thing[..thing.len() - 1]) && (*thing == word || plural(thing) == word))
}

/// The thing or kind of page that a word names, in the singular.
pub(crate) fn named(word: &str) -> Option<&'static str> {
    entry(word).map(|(thing, _)| *thing)
}

/// The same for what may stand in a list.
pub(crate) fn listed(word: &str) -> Option<&'static str> {
    entry(word).filter(|(_, fields)| fields[..] != ["-"]).map(|(thing, _)| *thing)
}

/// The thing that has most of these fields. Among equals it is the first.
pub(crate) fn with_fields<'a>(names: impl Iterator<Item = &'a str>) -> Option<&'static str> {
    let names: Vec<String> = names.map(|name| format!("_{name}_")).collect();
    let count = |fields: &[&str]| {
        let wanted = fields.iter().map(|field| format!("_{field}_"));
        wanted.filter(|field| names.iter().any(|name| name.contains(field))).count()
    };
    let rated = THINGS.iter().rev().map(|(thing, fields)| (count(fields), *thing));
    rated.filter(|(count, _)| *count >= LEAST_FIELDS).max_by_key(|(count, _)| *count).map(|(_, thing)| thing)
}

pub(crate) fn plural(thing: &str) -> String {
    match thing.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if thing == "person" => "people".to_owned(),
        None if thing.ends_with("ch") || thing.ends_with('s') => format!("{thing}es"),
        None => format!("{thing}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thing_is_known_by_its_word_or_by_two_of_its_fields() {
        assert_eq!([named("companies"), listed("search"), named("search")], [Some("company"), None, Some("search")]);
        assert_eq!(with_fields(["title", "base_salary", "company", "date"].into_iter()), Some("job"));
        assert_eq!(with_fields(["title", "base_salary"].into_iter()), None);
    }
}
