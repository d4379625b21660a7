//! What results can be filtered by: topic, template, and the fields whose values recur.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::items::{Item, TITLE_FIELDS, label};
use super::shelves::{Shelf, shelve};

const MAX_FIELDS: usize = 24;
const MAX_VALUES: usize = 300;
const MAX_VALUE_CHARS: usize = 60;

/// `key` is its parameter in a search's address.
fn facet(key: &str, label: &str, shelves: &[Shelf]) -> Value {
    let values: Vec<_> = shelves.iter().map(|shelf| json!([shelf.name, shelf.items])).collect();
    json!({ "key": key, "label": label, "values": values })
}

pub(super) fn all(items: &[Item], topics: &[Shelf], templates: &[Shelf]) -> Value {
    let mut fields = BTreeMap::<&str, (usize, Vec<(usize, &str)>)>::new();
    for (place, item) in items.iter().enumerate() {
        for (at, field) in item.fields.iter().enumerate().filter(|(_, field)| !TITLE_FIELDS.contains(&&*field.name)) {
            let (rank, values) = fields.entry(&field.name).or_insert((at, Vec::new()));
            *rank = at.min(*rank);
            let is_short = |text: &&str| text.chars().count() <= MAX_VALUE_CHARS && !text.contains('\n');
            values.extend(field.words().filter(is_short).map(|text| (place, text)));
        }
    }
    let recurring = fields.into_iter().filter_map(|(name, (rank, values))| {
        let shelves = shelve(values.iter().map(|&(place, text)| (place, "", text)), str::to_owned);
        let recurs = (2..=MAX_VALUES).contains(&shelves.len()) && shelves.len() * 3 <= values.len() * 2;
        recurs.then_some((name, rank, shelves, values.len().min(items.len())))
    });
    let mut recurring: Vec<_> = recurring.collect();
    // A field of most items before one of few, and then the more important.
    recurring.sort_by_key(|&(_, rank, _, filled)| (Reverse(filled * 3 > items.len()), rank));
    let fields = recurring.iter().take(MAX_FIELDS);
    let fields = fields.map(|(name, _, shelves, _)| facet(&format!("field.{name}"), &label(name), shelves));
    [facet("topic", "Topic", topics), facet("template", "Template", templates)].into_iter().chain(fields).collect()
}
