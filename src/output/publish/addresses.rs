//! Names the items' files, so that every address that was once published keeps working.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::items::{Item, is_address};
use super::manifest::{Entry, Manifest};
use crate::text::words::{Names, identifier};

/// A published name that is not that of an item.
pub(super) struct Former {
    pub slug: String,
    pub entry: Entry,
    /// The item that it leads to, unless its page is gone.
    pub item: Option<usize>,
}

/// What a name ends in.
fn tag(source: &str) -> String {
    format!("{:06x}", xxh3_64(source.as_bytes()) >> 40)
}

pub(super) fn entry(item: &Item) -> Entry {
    let mut digest = Xxh3::new();
    let lists = item.lists.iter().flat_map(|list| list.words());
    [&*item.title, item.prose()].into_iter().chain(lists).for_each(|text| digest.update(text.as_bytes()));
    Entry { sources: item.sources().cloned().collect(), digest: Some(format!("{:016x}", digest.digest())) }
}

/// A key that several items have leads to none.
fn unique<K: Hash + Eq>(keys: impl Iterator<Item = (K, usize)>) -> FxHashMap<K, Option<usize>> {
    let mut places = FxHashMap::<K, Option<usize>>::default();
    for (key, place) in keys {
        places.entry(key).and_modify(|known| *known = known.filter(|&known| known == place)).or_insert(Some(place));
    }
    places
}

/// The item that each earlier name belongs to, those of items first.
fn recognise(items: &[Item], earlier: &Manifest) -> Vec<Former> {
    let sources = || items.iter().enumerate().flat_map(|(at, item)| item.sources().map(move |source| (source, at)));
    let (by_source, by_tag) = (unique(sources()), unique(sources().map(|(source, place)| (tag(source), place))));
    let by_digest = unique(items.iter().map(|item| entry(item).digest).zip(0..));
    let find = |slug: &str, entry: &Entry| {
        let Some(own) = entry.sources.first() else { return *by_tag.get(slug.rsplit('-').next()?.get(..6)?)? };
        let same_source = entry.sources.iter().find_map(|source| *by_source.get(source)?);
        let same_words = by_digest.get(&entry.digest).copied().flatten();
        // Another crawl may give a file's name to another page.
        if is_address(own) { same_source.or(same_words) } else { same_words.or(same_source) }
    };
    let names = earlier.items.iter().chain(&earlier.former);
    names.map(|(slug, entry)| Former { slug: slug.clone(), entry: entry.clone(), item: find(slug, entry) }).collect()
}

pub(super) fn assign(items: &mut [Item], earlier: &Manifest) -> Vec<Former> {
    let mut former = recognise(items, earlier);
    let mut names = Names::taken(former.iter().map(|former| former.slug.as_str()));
    // Of several names, an item keeps the one that its own page had.
    former.sort_by_key(|former| former.item.is_none_or(|at| former.entry.sources.first() != Some(&items[at].source)));
    former.retain(|former| match former.item.map(|place| &mut items[place].slug) {
        Some(slug) if slug.is_empty() => {
            slug.clone_from(&former.slug);
            false
        }
        _ => true,
    });
    for item in items.iter_mut().filter(|item| item.slug.is_empty()) {
        item.slug = names.claim(&format!("{}-{}", identifier(&item.title), tag(&item.source)));
    }
    former
}
