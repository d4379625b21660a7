//! The full-text index. It is cut into scripts, since a page opened from disk may load those and nothing else.
//!
//! `site/search.js` reads it, and must cut queries into terms and choose shards the same way.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::items::Item;
use super::shelves::TITLE_WEIGHT;
use crate::text::topic::terms::{UNSPACED, is_unspaced, terms};

const POSTINGS_A_SHARD: usize = 20_000;
const MAX_SHARDS: usize = 1024;
const ITEMS_A_FILE: usize = 200;
/// BM25's usual constants.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;

/// Terms with one opening share a shard, so a query word finds all that it begins.
fn shard(term: &str, shards: usize) -> usize {
    term.chars().take(2).fold(0, |hash, c| hash * 31 + c as usize) % shards
}

fn counts(item: &Item) -> FxHashMap<String, u32> {
    let mut counts = FxHashMap::<String, u32>::default();
    for (text, weight) in item.passages().map(|text| (text, 1)).chain([(item.title.as_str(), TITLE_WEIGHT)]) {
        let mut count = |term: &str| *counts.entry(term.to_owned()).or_default() += weight;
        terms(text, &mut count);
        // One character may be a whole word.
        text.matches(is_unspaced).for_each(count);
    }
    counts
}

/// Each file's path and content.
pub(super) fn files(items: &[Item]) -> impl Iterator<Item = (String, String)> {
    let (mut postings, mut lengths) = (FxHashMap::<String, Vec<(u32, u32)>>::default(), Vec::new());
    for (place, counts) in (0..).zip(items.iter().map(counts)) {
        lengths.push(counts.values().sum::<u32>() as f32);
        counts.into_iter().for_each(|(term, count)| postings.entry(term).or_default().push((place, count)));
    }
    let shard_count = (postings.values().map(Vec::len).sum::<usize>() / POSTINGS_A_SHARD).clamp(1, MAX_SHARDS);
    let mut shards = vec![BTreeMap::new(); shard_count];
    for (term, postings) in postings {
        shards[shard(&term, shard_count)].insert(term, postings);
    }
    let mean_length = lengths.iter().sum::<f32>() / lengths.len() as f32;
    let weighed = move |(place, count): (u32, u32)| {
        let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * lengths[place as usize] / mean_length);
        [place, (99.0 * count as f32 / (count as f32 + damping)).ceil() as u32]
    };
    let shards = shards.into_iter().enumerate().map(move |(number, terms)| {
        let entry = |(term, postings): (String, Vec<_>)| {
            json!([term, postings.into_iter().flat_map(&weighed).collect::<Vec<_>>()])
        };
        (format!("terms-{number}"), terms.into_iter().map(entry).collect())
    });
    let cards = items.chunks(ITEMS_A_FILE).enumerate().map(|(number, items)| {
        (format!("items-{number}"), items.iter().map(|item| json!([item.slug, item.title, item.summary])).collect())
    });
    let unspaced = UNSPACED.map(|(first, last)| [u32::from(first), u32::from(last)]);
    let layout =
        json!({ "items": items.len(), "itemsAFile": ITEMS_A_FILE, "shards": shard_count, "unspaced": unspaced });
    let script =
        |(name, data): (String, Value)| (format!("search/{name}.js"), format!("receive(\"{name}\", {data});\n"));
    shards.chain(cards).chain([("layout".to_owned(), layout)]).map(script)
}
