//! Which pages of an appended load were seen before. An id such as `crawl.warc.gz#12` means another page each night,
//! so a page is known by its address, and by its id only if it has none.

use std::collections::VecDeque;

use postgres::Client;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::output::sink::{Failure, View};
use crate::wrapper::Row;

#[derive(Default)]
pub(super) struct Ids {
    /// The id in the database, where that is another. A page that is left out has none.
    changed: FxHashMap<String, Option<String>>,
    /// The ids of the pages in the database whose rows are replaced.
    pub replaced: Vec<String>,
    /// How many pages keep their earlier rows, since this load has none for them.
    pub kept: usize,
}

impl Ids {
    pub fn new(client: &mut Client, pages: &View<'_>) -> Result<Self, Failure> {
        let mut new: Vec<(String, Option<String>, bool)> = Vec::new();
        for row in pages.rows() {
            let row = row?;
            let text = |place: usize| row[place].as_str().map(|text| text.replace('\0', "\u{fffd}"));
            new.push((text(0).unwrap_or_default(), text(1), matches!(row[3].as_str(), Some("skipped" | "unmatched"))));
        }
        let (ids, urls): (Vec<&str>, Vec<_>) = new.iter().map(|(id, url, _)| (&**id, url.as_deref())).unzip();
        let earlier = client.query(
            "SELECT page, url, status <> 'ok' FROM pages WHERE page IN (SELECT unnest($1::text[]))
             UNION SELECT page, url, status <> 'ok' FROM pages WHERE url IN (SELECT unnest($2::text[])) ORDER BY 3, 1",
            &[&ids, &urls],
        )?;
        let name = |id: &str, url: Option<&str>| url.map_or_else(|| format!("id {id}"), |url| format!("url {url}"));
        let (mut known, mut taken) = (FxHashMap::<String, VecDeque<String>>::default(), FxHashSet::<String>::default());
        for row in &earlier {
            known.entry(name(row.get(0), row.get(1))).or_default().push_back(row.get(0));
            taken.insert(row.get(0));
        }
        let (mut found, mut renewed) = (Self::default(), FxHashSet::default());
        for (id, url, is_unread) in &new {
            let name = name(id, url.as_deref());
            let own = match known.get_mut(&name) {
                Some(_) if *is_unread => None,
                same => {
                    let earlier = same.and_then(VecDeque::pop_front);
                    found.replaced.extend(earlier.clone());
                    let apart = |_| format!("{id}@{:08x}", xxh3_64(name.as_bytes()) as u32);
                    let own = earlier.or_else(|| taken.get(id).map(apart));
                    renewed.insert(name);
                    Some(own.unwrap_or_else(|| id.clone()))
                }
            };
            found.kept += usize::from(own.is_none());
            if own.as_ref() != Some(id) {
                found.changed.insert(id.clone(), own);
            }
        }
        found.replaced.extend(known.into_iter().filter(|(name, _)| renewed.contains(name)).flat_map(|(_, rest)| rest));
        Ok(found)
    }

    /// A row with the ids that the database has, unless its page is left out.
    pub fn translate(&self, view: &View<'_>, mut row: Row) -> Option<Row> {
        let is_data = view.table.is_extracted();
        for (place, column) in view.columns.iter().enumerate().filter(|_| !self.changed.is_empty()) {
            let name = &*column.name;
            let is_id = if is_data {
                name.starts_with('_') && name.ends_with("_page")
            } else {
                name == "page" || name == "duplicate_of"
            };
            match row[place].as_str().filter(|_| is_id).and_then(|id| self.changed.get(&id.replace('\0', "\u{fffd}"))) {
                Some(None) if place == 0 => return None,
                Some(id) => row[place] = Value::from(id.clone()),
                None => {}
            }
        }
        Some(row)
    }
}
