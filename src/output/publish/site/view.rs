//! An item as its page shows it: a few facts, the text, the other fields, and each list as a table or as cards.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::output::publish::blocks::{self, Block};
use crate::output::publish::items::{Field, Item, List, Record, columns, is_address, label, named};

/// How many facts stand above an item's text, and on a card before the reader asks for more.
const FIRST_FACTS: usize = 6;
const CARD_FACTS: usize = 4;
/// A list that is no wider fits a phone as a table.
const TABLE_COLUMNS: usize = 3;
const TABLE_CELL_BYTES: usize = 60;
/// On a card, a longer value gets a paragraph.
const LINE_BYTES: usize = 80;
const MAX_DEPTH: usize = 4;

type Fact<'a> = (String, &'a [String]);

#[derive(Serialize)]
pub(super) struct View<'a> {
    slug: &'a str,
    title: &'a str,
    source: &'a str,
    copies: &'a [String],
    language: Option<&'static str>,
    is_listing: bool,
    facts: Vec<Fact<'a>>,
    blocks: Vec<Block<'a>>,
    fields: Vec<Fact<'a>>,
    lists: Vec<ListView<'a>>,
}

#[derive(Serialize)]
struct ListView<'a> {
    name: String,
    is_main: bool,
    count: usize,
    /// It has either these two or cards.
    columns: Vec<String>,
    rows: Vec<Vec<&'a [String]>>,
    cards: Vec<Card<'a>>,
}

#[derive(Serialize)]
struct Card<'a> {
    heading: Option<&'a str>,
    link: Option<String>,
    depth: usize,
    facts: Vec<Fact<'a>>,
    blocks: Vec<Block<'a>>,
    more: Vec<Fact<'a>>,
}

/// The items by the ids of their pages and copies.
pub(super) struct Targets<'a>(FxHashMap<&'a str, &'a Item>);

impl<'a> Targets<'a> {
    pub fn new(items: &'a [Item]) -> Self {
        let pages = |item: &'a Item| item.other_pages.iter().chain([&item.page]).map(move |page| (&**page, item));
        Self(items.iter().flat_map(pages).collect())
    }

    /// The item that a record stands for. Its other links lead to authors and categories.
    pub fn of(&self, record: &Record) -> Option<&'a Item> {
        let heading = record.heading()?.texts[0].trim_end_matches(['.', '…', ' ']);
        let mut items = record.targets.iter().filter_map(|page| self.0.get(&**page).copied());
        items.find(|item| item.title.contains(heading) || heading.contains(&item.title))
    }
}

fn fact(field: &Field) -> Fact<'_> {
    (label(&field.name), &field.texts)
}

/// Only where the script tells it, which is also where the choice of glyphs depends on it.
fn language(text: &str) -> Option<&'static str> {
    let letters: Vec<char> = text.chars().filter(|c| c.is_alphabetic()).take(400).collect();
    let scripts = [("ja", '\u{3040}'..='\u{30ff}'), ("ko", '\u{ac00}'..='\u{d7af}'), ("zh", '\u{4e00}'..='\u{9fff}')];
    let mut scripts = scripts.into_iter();
    scripts
        .find(|(_, script)| letters.iter().filter(|&c| script.contains(c)).count() * 5 > letters.len())
        .map(|it| it.0)
}

/// Takes out the first short values that say something new. The reader sees `known` already.
fn take_facts<'a>(fields: &mut Vec<&'a Field>, known: &[&str], most: usize) -> Vec<Fact<'a>> {
    let mut taken = Vec::<&Field>::new();
    fields.retain(|&field| {
        let is_short = field.texts.iter().all(|text| text.len() <= LINE_BYTES && !text.contains('\n'));
        let is_known = field.texts.iter().all(|text| known.contains(&text.as_str()))
            || taken.iter().any(|other| other.says_the_same(field));
        let is_fact = taken.len() < most && is_short && !is_known && !field.is_link() && !field.is_passage();
        taken.extend(is_fact.then_some(field));
        !is_fact
    });
    taken.into_iter().map(fact).collect()
}

impl<'a> View<'a> {
    pub fn new(item: &'a Item, topics: &[&str], targets: &Targets<'_>) -> Self {
        let mut fields: Vec<_> = item.other_fields().filter(|field| field.texts != [&*item.title]).collect();
        let mut lists: Vec<_> = item.lists.iter().map(|list| ListView::new(list, targets)).collect();
        lists.sort_by_key(|list| !list.is_main);
        Self {
            slug: &item.slug,
            title: &item.title,
            source: &item.source,
            copies: &item.copies,
            language: language(if item.body().is_empty() { &item.title } else { item.body() }),
            is_listing: item.is_listing,
            facts: take_facts(&mut fields, topics, if item.is_listing { 0 } else { FIRST_FACTS }),
            blocks: blocks::of(item.body()),
            fields: fields.into_iter().map(fact).collect(),
            lists,
        }
    }
}

impl<'a> ListView<'a> {
    fn new(list: &'a List, targets: &Targets<'_>) -> Self {
        let names = columns(list.records.iter().map(|record| &record.fields[..]));
        let is_short = |field: &Field| !field.is_link() && field.texts.concat().len() <= TABLE_CELL_BYTES;
        let is_narrow = |record: &Record| record.depth == 0 && record.fields.iter().all(is_short);
        let (name, is_main, count) = (label(&list.name), list.is_main, list.records.len());
        let mut view = Self { name, is_main, count, columns: Vec::new(), rows: Vec::new(), cards: Vec::new() };
        if names.len() <= TABLE_COLUMNS && list.records.iter().all(is_narrow) {
            let cell = |record: &'a Record, name| named(&record.fields, name).map_or(&[][..], |field| &field.texts);
            let row = |record| names.iter().map(|name| cell(record, name)).collect();
            view.rows = list.records.iter().map(row).collect();
            view.columns = names.into_iter().map(label).collect();
        } else {
            view.cards = list.records.iter().map(|record| Card::new(record, targets)).collect();
        }
        view
    }
}

impl<'a> Card<'a> {
    fn new(record: &'a Record, targets: &Targets<'_>) -> Self {
        let heading = record.heading().map(|field| field.texts[0].as_str());
        let title = heading.unwrap_or_default();
        let is_cut_short = |text: &str| {
            text.strip_suffix('…').or(text.strip_suffix("...")).is_some_and(|start| title.starts_with(start.trim_end()))
        };
        let is_heading = |field: &Field| field.texts.iter().all(|text| text == title || is_cut_short(text));
        let mut fields: Vec<_> = record.fields.iter().filter(|field| !is_heading(field)).collect();
        // The most important of the long values is the record's text.
        let is_long = |field: &Field| field.texts[0].len() > LINE_BYTES || &*field.name == "text";
        let is_text = |field: &&Field| field.texts.len() == 1 && !field.is_link() && is_long(field);
        let text = fields.iter().position(is_text).map(|at| fields.remove(at).texts[0].as_str());
        let outside = || named(&record.fields, "url").map(|field| field.texts[0].clone()).filter(|url| is_address(url));
        Self {
            heading,
            link: targets.of(record).map(|item| format!("{}.html", item.slug)).or_else(outside),
            depth: record.depth.min(MAX_DEPTH),
            facts: take_facts(&mut fields, &[], CARD_FACTS),
            blocks: blocks::of(text.unwrap_or_default()),
            more: fields.into_iter().map(fact).collect(),
        }
    }
}
