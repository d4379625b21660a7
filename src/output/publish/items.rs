//! Gathers all that the tables say of a page into one item, and folds copies into their originals.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::PublishSummary;
use super::package::{Package, Resource, fault};
use super::rows::{self, Cell};
use crate::error::Error;
use crate::text::duplicates::{Frame, Originals, Sketch};
use crate::text::words::{Names, identifier};

const TITLE_CHARS: usize = 200;
const SUMMARY_CHARS: usize = 180;
/// How many sketches are in memory at a time.
const BATCH_ITEMS: usize = 1024;

#[derive(Default, Serialize)]
pub(super) struct Item {
    /// Its files' name, which stays the same from one publication to the next.
    pub slug: String,
    pub title: String,
    pub summary: String,
    /// The page's address, or else its id.
    pub source: String,
    pub template: Option<String>,
    pub text: String,
    pub fields: Vec<(String, Cell)>,
    pub lists: Vec<List>,
    /// The sources of its copies.
    pub copies: Vec<String>,
    #[serde(skip)]
    original: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct List {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

/// Only such a text is ever made a link.
pub(super) fn is_address(text: &str) -> bool {
    (text.starts_with("http://") || text.starts_with("https://")) && !text.contains(char::is_whitespace)
}

fn opening(text: &str, chars: usize) -> String {
    let end = text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
    let words: Vec<_> = text[..end].split_whitespace().collect();
    words.join(" ") + if end < text.len() { "…" } else { "" }
}

impl Item {
    fn field_texts(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().flat_map(|(_, cell)| cell).map(String::as_str).filter(|text| !is_address(text))
    }

    /// The main text, or else the longest field.
    pub fn prose(&self) -> &str {
        let longest = || self.field_texts().max_by_key(|text| text.len()).unwrap_or_default();
        if self.text.is_empty() { longest() } else { &self.text }
    }

    /// All its words but the title's, each passage once.
    pub fn passages(&self) -> impl Iterator<Item = &str> {
        let cells = self.lists.iter().flat_map(|list| &list.rows).flatten().flatten().map(String::as_str);
        let others = self.field_texts().chain(cells.filter(|text| !is_address(text)));
        others.filter(|text| text.len() < SUMMARY_CHARS || !self.text.contains(text)).chain([self.text.as_str()])
    }

    fn is_blank(&self) -> bool {
        self.title.is_empty() && self.text.is_empty() && self.fields.is_empty() && self.lists.is_empty()
    }

    fn complete(&mut self, names: &mut Names) {
        let stand_in = self.field_texts().next().unwrap_or(&self.source);
        self.title = opening(if self.title.is_empty() { stand_in } else { &self.title }, TITLE_CHARS);
        self.summary = opening(self.prose(), SUMMARY_CHARS);
        self.slug = names.claim(&format!("{}-{:06x}", identifier(&self.title), xxh3_64(self.source.as_bytes()) >> 40));
        // The text is shown anyway.
        self.fields
            .retain(|(_, cell)| !matches!(&cell[..], [text] if text.len() > SUMMARY_CHARS && self.text.contains(text)));
    }
}

/// Each page's place among the items.
type Places = FxHashMap<String, usize>;

pub(super) fn read(package: &Package) -> Result<(Vec<Item>, PublishSummary), Error> {
    let pages = package.resources.iter().find(|resource| resource.name() == "pages" && resource.role.is_none());
    let pages = pages.ok_or_else(|| fault(&package.folder, "has no table of pages"))?;
    let rows = rows::read(package, pages)?;
    let (page_count, mut items, mut places) = (rows.len(), Vec::<Item>::new(), Places::default());
    for mut row in rows {
        let mut take = |name| pages.column(name).and_then(|column| row[column].pop());
        let (Some(page), Some("ok" | "unmatched" | "duplicate")) = (take("page"), take("status").as_deref()) else {
            continue;
        };
        items.push(Item {
            original: take("duplicate_of").and_then(|original| places.get(&original).copied()),
            source: take("url").unwrap_or_else(|| page.clone()),
            template: take("template"),
            title: take("title").unwrap_or_default(),
            text: take("text").unwrap_or_default(),
            ..Item::default()
        });
        places.insert(page, items.len() - 1);
    }
    for resource in
        package.resources.iter().filter(|resource| package.role(resource).is_some_and(|role| role != "wanted"))
    {
        add_table(package, resource, &mut items, &places)?;
    }
    find_reposts(&mut items)?;
    // From the end, so that the copies of a copy reach the first original.
    for place in (0..items.len()).rev() {
        if let Some(original) = items[place].original {
            let Item { source, copies, .. } = std::mem::take(&mut items[place]);
            items[original].copies.splice(0..0, [source].into_iter().chain(copies));
        }
    }
    items.retain(|item| !item.is_blank());
    let mut names = Names::default();
    items.iter_mut().for_each(|item| item.complete(&mut names));
    let copies = items.iter().map(|item| item.copies.len()).sum();
    let (left_out, has_text) = (page_count - items.len() - copies, pages.column("text").is_some());
    let summary = PublishSummary { items: items.len(), copies, left_out, has_text };
    Ok((items, summary))
}

fn add_table(package: &Package, table: &Resource, items: &mut [Item], places: &Places) -> Result<(), Error> {
    let page = table.column("_page").ok_or_else(|| fault(&package.folder.join(&table.path), "has no column _page"))?;
    let shown = || table.schema.fields.iter().enumerate().filter(|(_, column)| column.is_shown());
    for rows in rows::read(package, table)?.chunk_by(|a, b| a[page] == b[page]) {
        let Some(&place) = rows[0][page].first().and_then(|page| places.get(page)) else { continue };
        let filled: Vec<_> = shown().filter(|&(at, _)| rows.iter().any(|row| !row[at].is_empty())).collect();
        if package.role(table) == Some("page") {
            items[place].fields.extend(filled.iter().map(|&(at, column)| (column.name.clone(), rows[0][at].clone())));
        } else if !filled.is_empty() {
            items[place].lists.push(List {
                name: table.name().to_owned(),
                columns: filled.iter().map(|(_, column)| column.name.clone()).collect(),
                rows: rows.iter().map(|row| filled.iter().map(|&(at, _)| row[at].clone()).collect()).collect(),
            });
        }
    }
    Ok(())
}

fn find_reposts(items: &mut [Item]) -> Result<(), Error> {
    let sketch = |item: &Item| {
        let frame = Frame::named(item.template.as_ref().unwrap_or(&item.source));
        let whole = item.passages().collect::<Vec<_>>().join("\n");
        Sketch::new(item.prose(), &whole, &frame, Url::parse(&item.source).ok().as_ref())
    };
    let mut originals = Originals::default();
    for (start, batch) in (0..).step_by(BATCH_ITEMS).zip(items.chunks_mut(BATCH_ITEMS)) {
        let sketches: Vec<_> = batch.par_iter().map(|item| item.original.is_none().then(|| sketch(item))?).collect();
        for ((place, item), sketch) in (start..).zip(batch).zip(sketches) {
            if let Some(sketch) = sketch {
                item.original = originals.find_repost(place, &sketch)?.map(|original| original as usize);
            }
        }
    }
    Ok(())
}
