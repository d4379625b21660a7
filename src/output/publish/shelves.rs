//! Groups of items to browse and filter by.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::items::Item;

pub(super) struct Shelf {
    pub name: String,
    /// The heading that it stands under.
    pub group: &'static str,
    /// By their places in the library.
    pub items: Vec<usize>,
}

/// An item's place, a group and a name. Names with one `key` share a shelf. The fullest stands first.
pub(super) fn shelve<'a>(
    labels: impl Iterator<Item = (usize, &'static str, &'a str)>,
    key: fn(&str) -> String,
) -> Vec<Shelf> {
    let mut shelves = BTreeMap::<String, Shelf>::new();
    for (place, group, name) in labels {
        let new = || Shelf { name: name.to_owned(), group, items: Vec::new() };
        shelves.entry(key(name)).or_insert_with(new).items.push(place);
    }
    let mut shelves: Vec<_> = shelves.into_values().collect();
    for shelf in &mut shelves {
        shelf.items.sort_unstable();
        shelf.items.dedup();
    }
    shelves.sort_by_key(|shelf| Reverse(shelf.items.len()));
    shelves
}

pub(super) fn templates(items: &[Item]) -> Vec<Shelf> {
    let names = items.iter().map(|item| item.template.as_deref().unwrap_or("no template"));
    shelve(names.enumerate().map(|(place, name)| (place, "Templates", name)), str::to_owned)
}
