//! Groups items for browsing: by template, by the user's topics, or by topics that the items suggest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::items::{Item, is_address};
use crate::text::topic::terms::{is_stop_word, is_unspaced, stem, terms};
use crate::text::topic::{RELEVANT, Topic};

const MAX_FOUND_TOPICS: usize = 40;
const KEYWORDS_AN_ITEM: usize = 5;
/// A word of the title counts as this many of the text.
pub(super) const TITLE_WEIGHT: u32 = 4;
/// The fields in which a site names an item's topics itself.
const TOPIC_FIELDS: [&str; 7] = ["category", "categories", "tag", "tags", "section", "topic", "genre"];

pub(super) struct Shelf {
    pub name: String,
    /// By their places in the library.
    pub items: Vec<usize>,
}

/// The fullest first.
fn shelve<'a>(labels: impl Iterator<Item = (usize, &'a str)>) -> Vec<Shelf> {
    let mut shelves = BTreeMap::<String, Shelf>::new();
    for (place, name) in labels {
        let new = || Shelf { name: name.to_owned(), items: Vec::new() };
        let items = &mut shelves.entry(stem(&name.to_lowercase()).into_owned()).or_insert_with(new).items;
        if items.last() != Some(&place) {
            items.push(place);
        }
    }
    let mut shelves: Vec<_> = shelves.into_values().collect();
    shelves.sort_by_key(|shelf| Reverse(shelf.items.len()));
    shelves
}

pub(super) fn templates(items: &[Item]) -> Vec<Shelf> {
    let mut shelves = BTreeMap::<_, Vec<_>>::new();
    for (place, item) in items.iter().enumerate() {
        shelves.entry(item.template.as_deref().unwrap_or("no template")).or_default().push(place);
    }
    shelves.into_iter().map(|(name, items)| Shelf { name: name.to_owned(), items }).collect()
}

pub(super) fn given_topics(items: &[Item], topics: &[(&str, Topic)]) -> Vec<Shelf> {
    let shelf = |(name, topic): &(&str, Topic)| {
        let scores: Vec<f32> = items.par_iter().map(|item| topic.relevance(&item.title, item.prose())).collect();
        let mut items: Vec<usize> = (0..items.len()).filter(|&place| scores[place] >= RELEVANT).collect();
        items.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        Shelf { name: (*name).to_owned(), items }
    };
    topics.iter().map(shelf).collect()
}

/// The site's own categories and tags, and the words that set several items apart from the rest.
pub(super) fn found_topics(items: &[Item]) -> Vec<Shelf> {
    let keywords = keywords(items);
    let labels = items.iter().zip(&keywords).enumerate().flat_map(|(place, (item, keywords))| {
        let own =
            item.fields.iter().filter(|(name, _)| TOPIC_FIELDS.contains(&name.as_str())).flat_map(|(_, cell)| cell);
        let own = own.flat_map(|text| text.split(',')).map(str::trim).filter(|name| (1..60).contains(&name.len()));
        own.filter(|name| !is_address(name) && name.contains(char::is_alphabetic))
            .chain(keywords.iter().map(String::as_str))
            .map(move |name| (place, name))
    });
    shelve(labels).into_iter().filter(|shelf| shelf.items.len() > 1).take(MAX_FOUND_TOPICS).collect()
}

fn counts(item: &Item) -> FxHashMap<String, u32> {
    let mut counts = FxHashMap::default();
    for (text, weight) in [(item.title.as_str(), TITLE_WEIGHT), (item.prose(), 1)] {
        terms(text, |term| {
            let least_chars = if term.starts_with(is_unspaced) { 2 } else { 4 };
            if term.chars().count() >= least_chars && !term.contains(char::is_numeric) && !is_stop_word(term) {
                *counts.entry(term.to_owned()).or_default() += weight;
            }
        });
    }
    counts
}

/// By tf-idf, among the words that an item dwells on and that other items have too, but not most.
fn keywords(items: &[Item]) -> Vec<Vec<String>> {
    let mut spread = FxHashMap::<String, usize>::default();
    items.iter().flat_map(|item| counts(item).into_keys()).for_each(|term| *spread.entry(term).or_default() += 1);
    let of_item = |item: &Item| {
        let is_telling =
            |(term, count): &(String, u32)| *count > 2 && (2..=(items.len() / 4).max(2)).contains(&spread[term]);
        let weigh =
            |(term, count): (String, u32)| (count as f32 * (items.len() as f32 / spread[&term] as f32).ln(), term);
        let mut weighed: Vec<_> = counts(item).into_iter().filter(is_telling).map(weigh).collect();
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        weighed.into_iter().take(KEYWORDS_AN_ITEM).map(|(_, term)| term).collect()
    };
    items.par_iter().map(of_item).collect()
}
