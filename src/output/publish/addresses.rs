//! Names the items' files, so that every address that was once published keeps working.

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

/// Such as `pages/0012.html` and `crawl.warc.gz#12`.
fn is_numbered(source: &str) -> bool {
    let stem = source.rsplit(['/', '#']).next().and_then(|name| name.split('.').next()).unwrap_or_default();
    !is_address(source) && stem.parse::<u64>().is_ok()
}

fn group(keys: impl Iterator<Item = (String, usize)>) -> FxHashMap<String, Vec<usize>> {
    let mut places = FxHashMap::<String, Vec<usize>>::default();
    keys.for_each(|(key, place)| places.entry(key).or_default().push(place));
    places
}

/// The item that each earlier name belongs to, those of items first.
fn recognise(items: &[Item], earlier: &Manifest) -> Vec<Former> {
    let sources = || items.iter().enumerate().flat_map(|(at, item)| item.sources().map(move |source| (source, at)));
    let by_source = group(sources().map(|(source, place)| (source.clone(), place)));
    let by_tag = group(sources().map(|(source, place)| (tag(source), place)));
    let digests: Vec<_> = items.iter().map(|item| entry(item).digest).collect();
    let by_digest = group(digests.iter().flatten().cloned().zip(0..));
    let openings: Vec<_> = items.iter().map(|item| identifier(&item.title) + "-").collect();
    let mut is_named = vec![false; items.len()];
    let mut former = Vec::new();
    for (slug, entry) in earlier.items.iter().chain(&earlier.former) {
        let same_source = entry.sources.iter().find_map(|source| by_source.get(source));
        let same_words = entry.digest.as_ref().and_then(|digest| by_digest.get(digest)).filter(|all| all.len() == 1);
        let candidates = match entry.sources.first() {
            None => slug.rsplit('-').next().and_then(|ending| by_tag.get(ending.get(..6)?)),
            Some(own) if is_address(own) => same_source.or(same_words),
            // Another crawl may give a file's name to another page.
            Some(_) => same_words.or(same_source),
        };
        // A number alone names no page, so its title must have stayed. Version 1 chose its titles otherwise.
        let needs_title =
            same_words.is_none() && entry.digest.is_some() && entry.sources.first().is_some_and(|own| is_numbered(own));
        // Different pages may declare one address.
        let doubts = |&at: &usize| (digests[at] != entry.digest, !slug.starts_with(&openings[at]), is_named[at]);
        let item = candidates
            .into_iter()
            .flatten()
            .copied()
            .filter(|&at| !needs_title || slug.starts_with(&openings[at]))
            .min_by_key(doubts);
        if let Some(place) = item {
            is_named[place] = true;
        }
        former.push(Former { slug: slug.clone(), entry: entry.clone(), item });
    }
    former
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
