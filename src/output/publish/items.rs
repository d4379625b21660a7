//! An item: all that the tables say of one page.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::rows::Cell;

const SUMMARY_CHARS: usize = 180;
/// From this length on, a value is a passage to read, and no longer a fact to look up.
pub(super) const PASSAGE_BYTES: usize = 160;
/// The fields that name a page or record, the best first.
pub(super) const TITLE_FIELDS: [&str; 2] = ["title", "name"];

#[derive(Default)]
pub(super) struct Item {
    /// Its files' name, which stays the same from one publication to the next.
    pub slug: String,
    pub title: String,
    pub summary: String,
    /// Its id in the tables.
    pub page: String,
    /// The page's address, or else its id.
    pub source: String,
    pub template: Option<String>,
    /// Whether its template is only the name for all pages that are like no other.
    pub is_one_off: bool,
    pub text: String,
    /// Whether its text only repeats its main list.
    pub is_listing: bool,
    pub fields: Vec<Field>,
    pub lists: Vec<List>,
    /// The ids of its copies, and those of their sources that differ from its own, each once.
    pub other_pages: Vec<String>,
    pub copies: Vec<String>,
    /// The place of the earlier item that it copies.
    pub original: Option<usize>,
}

/// A cell that is not null.
pub(super) struct Field {
    pub name: Arc<str>,
    /// Columns stand in order of importance.
    pub rank: usize,
    pub texts: Cell,
    pub order: Option<Order>,
}

/// What a value is sorted by, if not by its text.
#[derive(Clone, Copy)]
pub(super) enum Order {
    Number(f64),
    /// The digits from the year to the second.
    Date(u64),
}

pub(super) struct List {
    pub name: String,
    pub is_main: bool,
    pub records: Vec<Record>,
}

pub(super) struct Record {
    pub fields: Vec<Field>,
    /// The pages that it links to, by their ids.
    pub targets: Vec<String>,
    /// How many records it is a reply to.
    pub depth: usize,
}

/// Only such a text is ever made a link.
pub(super) fn is_address(text: &str) -> bool {
    (text.starts_with("http://") || text.starts_with("https://")) && !text.contains(char::is_whitespace)
}

pub(super) fn opening(text: &str, chars: usize) -> String {
    let end = text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
    let words: Vec<_> = text[..end].split_whitespace().collect();
    words.join(" ") + if end < text.len() { "…" } else { "" }
}

/// A column's or table's name as a reader sees it.
pub(super) fn label(name: &str) -> String {
    name.replace('_', " ")
}

pub(super) fn named<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    fields.iter().find(|field| &*field.name == name)
}

/// The names of the columns that some row fills, in order.
pub(super) fn columns<'a>(rows: impl Iterator<Item = &'a [Field]>) -> Vec<&'a str> {
    let mut ranked = BTreeMap::new();
    ranked.extend(rows.flatten().map(|field| ((field.rank, &*field.name), ())));
    let mut seen = FxHashSet::default();
    ranked.into_keys().map(|(_, name)| name).filter(|name| seen.insert(*name)).collect()
}

/// The lines of a text, and the cells of its tables.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\t']).map(str::trim).filter(|piece| !piece.is_empty())
}

impl Field {
    /// Whether it holds the targets of links or images. They are relative where the page's address is not known.
    pub fn is_link(&self) -> bool {
        let is_named_so = ["url", "image", "link"].iter().any(|word| self.name.ends_with(word));
        let is_path = |text: &str| (is_named_so || text.starts_with('/')) && !text.contains(char::is_whitespace);
        self.texts.iter().all(|text| is_address(text) || (is_path(text) && text.contains(['/', '.', '#', '?'])))
    }

    pub fn is_passage(&self) -> bool {
        !self.is_link() && self.texts.iter().map(String::len).sum::<usize>() >= PASSAGE_BYTES
    }

    /// The same words, or the same day.
    pub fn says_the_same(&self, other: &Self) -> bool {
        let day = |field: &Self| match field.order {
            Some(Order::Date(digits)) => Some(digits / 1_000_000),
            _ => None,
        };
        self.texts == other.texts || day(self).is_some_and(|own| day(other) == Some(own))
    }

    /// Its texts, unless they are links.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let texts: &[String] = if self.is_link() { &[] } else { &self.texts };
        texts.iter().map(String::as_str)
    }
}

impl Record {
    /// The field that names it.
    pub fn heading(&self) -> Option<&Field> {
        let is_short = |field: &&Field| !field.is_link() && field.texts.len() == 1 && field.texts[0].len() < 400;
        let facts = || self.fields.iter().filter(is_short).filter(|field| !field.is_passage());
        let first = || facts().min_by_key(|field| !field.texts[0].contains(char::is_alphabetic));
        let title = TITLE_FIELDS.iter().find_map(|name| named(&self.fields, name).filter(is_short));
        // A comment is known by its author, and what is called its title may be that of a button.
        let author = named(&self.fields, "author").filter(is_short);
        let heading =
            author.filter(|author| title.is_none_or(|title| author.rank < title.rank)).or(title).or_else(first)?;
        // A list may cut a name short, and give the whole of it in an attribute.
        let start = heading.texts[0].strip_suffix('…').or(heading.texts[0].strip_suffix("...")).map(str::trim_end);
        let is_whole =
            |field: &&Field| field.rank != heading.rank && start.is_some_and(|start| field.texts[0].starts_with(start));
        self.fields.iter().filter(is_short).find(is_whole).or(Some(heading))
    }
}

impl List {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.records.iter().flat_map(|record| &record.fields).flat_map(Field::words)
    }
}

impl Item {
    fn longest_field(&self) -> &str {
        self.fields.iter().flat_map(Field::words).max_by_key(|text| text.len()).unwrap_or_default()
    }

    /// The main text, or else the longest field.
    pub fn prose(&self) -> &str {
        if self.text.is_empty() { self.longest_field() } else { &self.text }
    }

    /// What is set as its article.
    pub fn body(&self) -> &str {
        Some(self.prose()).filter(|prose| !self.text.is_empty() || prose.len() >= PASSAGE_BYTES).unwrap_or_default()
    }

    /// The fields that say more than its body does.
    pub fn other_fields(&self) -> impl Iterator<Item = &Field> {
        let body = self.body();
        let lines: FxHashSet<_> = pieces(body).collect();
        self.fields.iter().filter(move |field| {
            let [text] = &field.texts[..] else { return true };
            let new: usize = pieces(text).filter(|piece| !lines.contains(piece)).map(str::len).sum();
            let is_repeated = || new * 10 < text.len() || body.contains(text.as_str());
            text != body && !(field.is_passage() && is_repeated())
        })
    }

    /// Its own source, then those of its copies.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        [&self.source].into_iter().chain(&self.copies)
    }

    pub fn is_blank(&self) -> bool {
        self.title.is_empty() && self.text.is_empty() && self.fields.is_empty() && self.lists.is_empty()
    }

    pub fn complete(&mut self) {
        let main = self.lists.iter().find(|list| list.is_main);
        self.is_listing = main.is_some_and(|list| self.only_repeats(list));
        self.summary = match main.filter(|_| self.is_listing) {
            Some(list) => {
                let headings = list.records.iter().filter_map(Record::heading).map(|field| field.texts[0].as_str());
                opening(&headings.take(20).collect::<Vec<_>>().join(" · "), SUMMARY_CHARS)
            }
            None => opening(self.prose(), SUMMARY_CHARS),
        };
    }

    /// Whether the list has much of the body, and the rest is only captions and buttons.
    fn only_repeats(&self, list: &List) -> bool {
        let listed: FxHashSet<_> = list.words().flat_map(pieces).collect();
        let (inside, outside): (Vec<_>, Vec<_>) = pieces(self.body()).partition(|piece| listed.contains(piece));
        let is_own = |piece: &&str| piece.len() >= PASSAGE_BYTES && !list.words().any(|text| text.contains(piece));
        inside.iter().map(|piece| piece.len()).sum::<usize>() * 4 >= self.body().len() && !outside.iter().any(is_own)
    }
}
