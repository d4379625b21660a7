//! The full-text index. It is cut into scripts, since a page opened from disk may load those and nothing else.
//!
//! `site/query.js` reads it, and must cut queries into terms and choose shards the same way.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::items::{Field, Item};
use crate::text::topic::fold::fold;
use crate::text::topic::terms::{pairs, runs};

const NUMBERS_A_SHARD: usize = 60_000;
const MAX_SHARDS: usize = 1024;
/// The items' texts are loaded for the results that are shown, to quote from them.
const CARD_BYTES_A_FILE: usize = 48 << 10;
const BATCH_ITEMS: usize = 256;
/// The positions below this are the title's.
const TITLE_POSITIONS: u32 = 256;
const TITLE_WEIGHT: f32 = 4.0;
/// A list tells of other things than the item, most of all one at its side.
const MAIN_LIST_WEIGHT: f32 = 0.5;
const SIDE_LIST_WEIGHT: f32 = 0.1;
/// An index has the words of all that it lists, and should not stand before them.
const LISTING_SHARE: f32 = 0.5;
/// BM25's usual constants.
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;

/// Terms with one opening share a shard, so a query word finds all that it begins.
fn shard(term: &str, shards: usize) -> usize {
    term.chars().take(2).fold(0, |hash, c| hash * 31 + c as usize) % shards
}

/// All that an item says below its title, each line once, with its weight.
fn lines(item: &Item) -> Vec<(&str, f32)> {
    let body = [(item.body(), if item.is_listing { MAIN_LIST_WEIGHT } else { 1.0 })];
    let fields = item.other_fields().flat_map(Field::words).map(|text| (text, 1.0));
    let lists = item.lists.iter().flat_map(|list| {
        list.words().map(|text| (text, if list.is_main { MAIN_LIST_WEIGHT } else { SIDE_LIST_WEIGHT }))
    });
    let texts = body.into_iter().chain(fields).chain(lists);
    let mut seen = FxHashSet::from_iter([item.title.as_str()]);
    let lines = texts.flat_map(|(text, weight)| text.lines().map(move |line| (line, weight)));
    lines.filter(|(line, _)| seen.insert(line)).collect()
}

/// A term's weighted count in an item, and its positions.
#[derive(Default)]
struct Occurrences(f32, Vec<u32>);

/// A word takes one position. So does a character without spaces, alone and paired with the next.
fn occurrences(item: &Item) -> FxHashMap<String, Occurrences> {
    let (mut found, mut position) = (FxHashMap::<String, Occurrences>::default(), 0);
    for (line, weight) in [(item.title.as_str(), TITLE_WEIGHT)].into_iter().chain(lines(item)) {
        for (run, unspaced) in runs(&fold(line)) {
            let mut add = |(position, term): (u32, &str)| {
                let Occurrences(count, positions) = found.entry(term.to_owned()).or_default();
                *count += weight;
                positions.push(position);
            };
            if unspaced {
                (position..).zip(run.matches(|_| true)).chain((position..).zip(pairs(run))).for_each(add);
                position += run.chars().count() as u32;
            } else {
                add((position, run));
                position += 1;
            }
        }
        // No phrase goes on in the next line.
        position = TITLE_POSITIONS.max(position + 1);
    }
    found
}

/// For each term and item with it: the item, the count, how many positions there are, and the steps between them.
fn postings(items: &[Item]) -> (FxHashMap<String, Vec<u32>>, Vec<f32>) {
    let (mut postings, mut lengths) = (FxHashMap::<String, Vec<u32>>::default(), Vec::new());
    for batch in items.chunks(BATCH_ITEMS) {
        for found in batch.par_iter().map(occurrences).collect::<Vec<_>>() {
            let place = lengths.len() as u32;
            lengths.push(found.values().map(|found| found.0).sum());
            for (term, Occurrences(count, positions)) in found {
                let numbers = postings.entry(term).or_default();
                numbers.extend([place, count.to_bits(), positions.len() as u32, positions[0]]);
                numbers.extend(positions.windows(2).map(|pair| pair[1] - pair[0]));
            }
        }
    }
    (postings, lengths)
}

/// Turns each count into BM25's weight, from 1 to 99.
fn weigh(mut numbers: &mut [u32], items: &[Item], lengths: &[f32], mean_length: f32) {
    while let [place, count, positions, rest @ ..] = numbers {
        let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * lengths[*place as usize] / mean_length);
        let counted = f32::from_bits(*count);
        let share = if items[*place as usize].is_listing { LISTING_SHARE } else { 1.0 };
        *count = (99.0 * share * counted / (counted + damping)).ceil() as u32;
        numbers = &mut rest[*positions as usize..];
    }
}

/// Gives `write` each file's name and data.
pub(super) fn files<E>(items: &[Item], mut write: impl FnMut(&str, Value) -> Result<(), E>) -> Result<(), E> {
    let (postings, lengths) = postings(items);
    let mean_length = lengths.iter().sum::<f32>() / lengths.len() as f32;
    let shard_count = (postings.values().map(Vec::len).sum::<usize>() / NUMBERS_A_SHARD).clamp(1, MAX_SHARDS);
    let mut shards = vec![BTreeMap::new(); shard_count];
    for (term, mut numbers) in postings {
        weigh(&mut numbers, items, &lengths, mean_length);
        shards[shard(&term, shard_count)].insert(term, numbers);
    }
    for (number, terms) in shards.into_iter().enumerate() {
        write(&format!("terms-{number}"), terms.into_iter().map(|entry| json!(entry)).collect())?;
    }
    let (mut starts, mut cards, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (place, item) in items.iter().enumerate() {
        let text = lines(item).into_iter().map(|(line, _)| line).collect::<Vec<_>>().join("\n");
        bytes += text.len() + item.title.len() + item.summary.len();
        cards.push(json!([item.slug, item.title, item.source, item.summary, text]));
        if bytes >= CARD_BYTES_A_FILE || place + 1 == items.len() {
            let start = place + 1 - cards.len();
            write(&format!("items-{}", starts.len()), std::mem::take(&mut cards).into())?;
            starts.push(start);
            bytes = 0;
        }
    }
    let layout =
        json!({ "items": items.len(), "starts": starts, "shards": shard_count, "titlePositions": TITLE_POSITIONS });
    write("layout", layout)
}
