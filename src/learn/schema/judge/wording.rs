//! The words in and around a column or a list. A prefix before each says where it stands.

use super::super::Sample;
use super::super::candidates::Candidate;
use super::super::columns::Column;
use super::Setting;
use crate::learn::decide::{Origin, Source};
use crate::learn::derive::kind_of_values;
use crate::learn::stats::{commonest, spread};
use crate::page::content::{Group, outline};
use crate::text::vocabulary::meaning;
use crate::text::words::words as split;
use crate::value::Language;
use crate::wrapper::{SlotId, Take};

const SOURCES: usize = 6;
const NEAR_LEVELS: usize = 2;
const FAR_LEVELS: usize = 8;
const SAMPLED_VALUES: usize = 5;
const WORDS_OF_VALUE: usize = 5;
/// A longer text is a neighbour's value, and says nothing of this one.
const BESIDE_BYTES: usize = 40;

struct Bag(Vec<String>);

impl Bag {
    fn add(&mut self, place: &str, text: &str, most: usize) {
        let trimmed = split(text).into_iter().map(|word| word.trim_end_matches(char::is_numeric).to_owned());
        let words = trimmed.filter(|word| word.len() > 1 && !word.contains(char::is_numeric)).take(most);
        self.0.extend(words.map(|word| [place, "/", &word].concat()));
    }

    fn add_whole(&mut self, place: &str, text: &str) {
        self.0.push([place, "/", &text.replace(char::is_whitespace, "_")].concat());
    }
}

/// The common name of a column of phone numbers or mail addresses.
pub(super) fn contact_kind(column: &Column<'_>) -> Option<&'static str> {
    let values: Vec<&str> = column.values().take(SAMPLED_VALUES).collect();
    let may_be = |value: &&str| {
        value.len() < 50 && (value.contains('@') || value.bytes().filter(u8::is_ascii_digit).count() >= 10)
    };
    match values.iter().any(may_be).then(|| kind_of_values(&values, Language::unknown()))?? {
        "phone" => Some("telephone"),
        "email" => Some("email"),
        _ => values.iter().all(|value| value.starts_with("tel:")).then_some("telephone"),
    }
}

pub(super) fn of_list(sample: &Sample<'_>, list: SlotId, columns: &[&Candidate<'_>]) -> Vec<String> {
    let mut bag = Bag(Vec::new());
    for slot in sample.pattern.lineage(list).take(6) {
        slot.caption.iter().for_each(|caption| bag.add("around", caption, 4));
        let Some(like) = slot.like.first().filter(|like| &*like.tag != "body") else { continue };
        like.usual(Group::Attribute).into_iter().take(4).for_each(|attribute| bag.add("around", attribute, 4));
    }
    let mut firsts =
        sample.pages.iter().zip(&sample.matches).filter_map(|(page, found)| Some((page, found.hits[list].first()?)));
    if let Some((page, hit)) = firsts.next() {
        page.heading_above(hit.first).into_iter().for_each(|heading| bag.add("around", page.text(heading), 5));
    }
    columns
        .iter()
        .take(30)
        .filter_map(|column| column.hints.best(Source::Key))
        .for_each(|name| bag.add("field", name, 3));
    bag.0.sort_unstable();
    bag.0.dedup();
    bag.0
}

pub(super) fn of_column(&Setting { sample, rows, list, .. }: &Setting<'_, '_>, column: &Column<'_>) -> Vec<String> {
    let (mut bag, first) = (Bag(Vec::new()), column.first());
    // The same link or length means one thing in a record, and another on a page.
    let of = if list == 0 { "page" } else { "record" };
    bag.add_whole(of, &format!("{:?}{}", column.take(), if column.is_multiple() { "s" } else { "" }));
    bag.add_whole(
        of,
        &format!("{}{}", if first.linked > 0.5 { "link" } else { "plain" }, column.mean_length().max(1).ilog2()),
    );
    bag.add_whole(of, if column.distinct() * 10 >= column.filled() * 9 { "unique" } else { "repeated" });
    first.is_whole.then(|| bag.add_whole(of, "whole"));
    first
        .hints
        .heading
        .into_iter()
        .for_each(|level| bag.add_whole(of, &format!("{:?}h{}", column.take(), level.min(2))));
    for source in column.sources.iter().take(SOURCES) {
        let hints = &source.hints;
        let before = bag.0.len();
        for (by, name) in hints.names.iter().take(6) {
            let is_own = !matches!(by, Source::Section | Source::Class);
            bag.add(if is_own { "name" } else { "around" }, name, 5);
            if is_own {
                bag.add_whole("whole", name);
                if let Some(meaning) = meaning(name) {
                    bag.add_whole("means", meaning.name);
                    bag.add_whole("meant", &format!("{by:?}"));
                }
                bag.add("last", name.rsplit('_').next().unwrap_or_default(), 1);
            }
        }
        bag.add_whole("origin", &format!("{:?}", source.origin));
        if let [_, above @ .., key] = &hints.keys[..] {
            bag.add_whole("key", &split(key).join("_"));
            above.iter().rev().take(2).for_each(|key| bag.add("above", key, 3));
        }
        let slots = sample.pattern.lineage(source.slot.id).filter(|_| source.origin == Origin::Visible);
        let slots = slots.take_while(|slot| slot.id >= list);
        for (level, slot) in slots.take(FAR_LEVELS).enumerate() {
            let place = if level < NEAR_LEVELS { "near" } else { "far" };
            let Some(like) = slot.like.first() else { continue };
            bag.add_whole(place, &format!("<{}", like.tag));
            like.usual(Group::Attribute).into_iter().take(4).for_each(|attribute| bag.add(place, attribute, 4));
            slot.caption.iter().for_each(|caption| bag.add("around", caption, 4));
        }
        // The words around a link name its text, and say something else of its address.
        if matches!(source.locator.take, Take::Href | Take::Src | Take::Alt) {
            bag.0[before..].iter_mut().for_each(|word| word.insert_str(0, &format!("{:?}.", source.locator.take)));
        }
    }

    let values = spread(column.values().collect(), SAMPLED_VALUES);
    bag.0.extend(words_of_values(&values, column.take()));
    contact_kind(column).into_iter().for_each(|kind| bag.add_whole("means", kind));
    bag.add_whole("length", &column.mean_length().max(1).ilog2().to_string());

    let hit = |&(page, record): &(usize, usize)| {
        let hits = sample.matches[page].hits_for(sample.pattern, first.slot.id, record);
        Some((sample.pages[page], *hits.first()?)).filter(|(content, hit)| content[hit.first].texts > 0)
    };
    if let Some((content, hit)) = rows.iter().filter(|_| first.origin == Origin::Visible).find_map(hit) {
        let before = content.text_before(hit.first).map_or("", |leaf| content.text(leaf));
        let after = content.rest_after(hit.last).trim_start();
        let after = after[..after.floor_char_boundary(2 * BESIDE_BYTES)].lines().next().unwrap_or_default();
        for (place, text) in [("before", before), ("after", after)] {
            bag.add(place, if text.len() <= BESIDE_BYTES { text } else { "" }, 3);
        }
    }
    bag.0.sort_unstable();
    bag.0.dedup();
    bag.0
}

/// The shape and the words that most of `values` have.
pub fn words_of_values(values: &[&str], take: Take) -> Vec<String> {
    let mut bag = Bag(Vec::new());
    let shape = |value: &&str| outline(&value[..value.floor_char_boundary(40)]).chars().take(10).collect::<String>();
    commonest(values.iter().map(shape)).into_iter().for_each(|(shape, ..)| bag.add_whole("shape", &shape));
    let mut own = Bag(Vec::new());
    for value in values {
        let is_address = matches!(take, Take::Href | Take::Src) || value.starts_with("http");
        let mut one = Bag(Vec::new());
        match value.rsplit_once('.').filter(|_| is_address) {
            Some((_, ending)) => {
                one.add("ending", ending, 1);
                one.add(
                    "path",
                    value.splitn(4, '/').nth(if value.contains("//") { 3 } else { 1 }).unwrap_or(value),
                    WORDS_OF_VALUE,
                );
            }
            None => one.add(if is_address { "path" } else { "value" }, value, WORDS_OF_VALUE),
        }
        one.0.sort_unstable();
        one.0.dedup();
        own.0.append(&mut one.0);
    }
    // Only what most values share is the column's.
    own.0.sort_unstable();
    let shared = own.0.chunk_by(|a, b| a == b).filter(|same| same.len() * 2 > values.len());
    bag.0.extend(shared.map(|same| same[0].clone()));
    bag.0
}
