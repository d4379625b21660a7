//! The topics of a library: the user's, or the site's own categories and tags, or the words that set items apart.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{Field, Item, named};
use super::shelves::{Shelf, shelve};
use crate::text::topic::fold::fold;
use crate::text::topic::segment::Segmenter;
use crate::text::topic::terms::{is_stop_word, is_unspaced, stem};
use crate::text::topic::{RELEVANT, Topic};

/// The headings in their order, each with the fields in which a site names an item's topics itself.
pub(super) const GROUPS: [(&str, &[&str]); 4] = [
    ("Topics", &[]),
    ("Categories", &["category", "categories", "section", "topic", "genre", "genres", "cuisine", TRAIL]),
    ("Tags", &["tag", "tags", "topics", "keywords"]),
    ("Keywords", &[]),
];
const TRAIL: &str = "breadcrumb";
const MAX_NAME_CHARS: usize = 40;
const MAX_KEYWORDS: usize = 40;
const KEYWORDS_AN_ITEM: usize = 5;
/// A word of the title counts as this many of the text.
const TITLE_WEIGHT: u32 = 4;

pub(super) fn given(items: &[Item], topics: &[(&str, Topic)]) -> Vec<Shelf> {
    let shelf = |(name, topic): &(&str, Topic)| {
        let scores: Vec<f32> = items.par_iter().map(|item| topic.relevance(&item.title, item.prose())).collect();
        let mut items: Vec<usize> = (0..items.len()).filter(|&place| scores[place] >= RELEVANT).collect();
        items.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        Shelf { name: (*name).to_owned(), group: GROUPS[0].0, items }
    };
    topics.iter().map(shelf).collect()
}

pub(super) fn found(items: &[Item]) -> Vec<Shelf> {
    let mut shelves = own(items);
    // An index has its posts' words, and no topic of its own.
    let pages: Vec<_> = (0..items.len()).filter(|&place| !items[place].is_listing).collect();
    let shelved: FxHashSet<_> = shelves.iter().flat_map(|shelf| &shelf.items).collect();
    if pages.iter().filter(|place| shelved.contains(place)).count() * 2 < pages.len() {
        let taken: FxHashSet<_> = shelves.iter().map(|shelf| key(&shelf.name)).collect();
        let keywords = keywords(&pages.iter().map(|&place| &items[place]).collect::<Vec<_>>());
        let labels = pages.iter().zip(&keywords);
        let labels = labels.flat_map(|(&place, words)| words.iter().map(move |word| (place, GROUPS[3].0, &**word)));
        let is_new = |shelf: &Shelf| shelf.items.len() > 1 && !taken.contains(&key(&shelf.name));
        shelves.extend(shelve(labels, key).into_iter().filter(is_new).take(MAX_KEYWORDS));
    }
    shelves
}

fn key(name: &str) -> String {
    stem(&fold(name)).into_owned()
}

/// The heading for the topics that a field names, if it names any.
fn group_of(field: &str) -> Option<&'static str> {
    GROUPS.iter().find(|(_, fields)| fields.contains(&field)).map(|(group, _)| *group)
}

fn names(field: &Field) -> impl Iterator<Item = &str> {
    let parts = field.words().flat_map(|text| text.split([',', ';', '\n', '|', '>', '›', '»', '，', '、', '；']));
    let is_name = |name: &&str| name.chars().count() <= MAX_NAME_CHARS && name.contains(char::is_alphabetic);
    parts.map(|name| name.trim().trim_start_matches('#')).filter(is_name)
}

fn own(items: &[Item]) -> Vec<Shelf> {
    // A trail starts at the front page, and may end in the page itself.
    let trails = items.iter().filter_map(|item| named(&item.fields, TRAIL));
    let roots: FxHashSet<_> =
        trails.filter(|trail| names(trail).nth(1).is_some()).flat_map(|trail| names(trail).next()).collect();
    // By template and field: how many items fill it, and which of them have each name.
    let mut fields = BTreeMap::<_, (usize, Vec<(usize, &str)>)>::new();
    for (place, item) in items.iter().enumerate() {
        for field in &item.fields {
            let Some(group) = group_of(&field.name) else { continue };
            let (filled, labels) = fields.entry((group, &item.template, &*field.name)).or_default();
            *filled += 1;
            let names =
                names(field).filter(|name| &*field.name != TRAIL || (*name != item.title && !roots.contains(name)));
            labels.extend(names.map(|name| (place, name)));
        }
    }
    let labels = fields.into_iter().flat_map(|((group, ..), (filled, labels))| {
        let mut counts = FxHashMap::<&str, usize>::default();
        labels.iter().for_each(|(_, name)| *counts.entry(name).or_default() += 1);
        // Where most names are used again, one that is used once is a category too, and no stray value.
        let least = if counts.values().filter(|&&count| count > 1).count() * 2 > counts.len() { 1 } else { 2 };
        // What every item of a library has sorts nothing.
        let most = if filled == items.len() { filled - 1 } else { usize::MAX };
        let telling = labels.into_iter().filter(move |(_, name)| (least..=most).contains(&counts[name]));
        telling.map(move |(place, name)| (place, group, name))
    });
    shelve(labels, key)
}

fn counts(item: &Item, segmenter: &Segmenter) -> FxHashMap<String, u32> {
    let mut counts = FxHashMap::default();
    for (text, weight) in [(item.title.as_str(), TITLE_WEIGHT), (item.prose(), 1)] {
        segmenter.words(text, |word| {
            let least_chars = if word.starts_with(is_unspaced) { 2 } else { 4 };
            if word.chars().count() >= least_chars && !word.contains(char::is_numeric) && !is_stop_word(word) {
                *counts.entry(word.to_owned()).or_default() += weight;
            }
        });
    }
    counts
}

/// By tf-idf, among the words that an item dwells on and that other items have too, but not most.
fn keywords(items: &[&Item]) -> Vec<Vec<String>> {
    let segmenter = Segmenter::learn(items.iter().flat_map(|item| [&item.title, item.prose()]));
    let counts = |item: &Item| counts(item, &segmenter);
    let mut spread = FxHashMap::<String, usize>::default();
    items.iter().flat_map(|item| counts(item).into_keys()).for_each(|term| *spread.entry(term).or_default() += 1);
    let of_item = |item: &&Item| {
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
