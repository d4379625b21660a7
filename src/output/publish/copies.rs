//! Folds copies and reposts into their originals.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use url::Url;

use super::items::Item;
use super::manifest::Manifest;
use crate::error::Error;
use crate::text::duplicates::{Evidence, Frame, InMemory, Index, Sketch};

/// How many sketches are made at a time.
const BATCH_ITEMS: usize = 1024;

/// Each copy is left blank.
pub(super) fn fold(items: &mut [Item], earlier: &Manifest) -> Result<(), Error> {
    find_reposts(items)?;
    let mut groups = vec![Vec::new(); items.len()];
    for place in 0..items.len() {
        // An original stands before its copies, so its own first original is known by now.
        let first = items[place].original.map(|original| items[original].original.unwrap_or(original));
        items[place].original = first;
        groups[first.unwrap_or(place)].push(place);
    }
    let published: FxHashSet<&String> = earlier.items.values().filter_map(|entry| entry.sources.first()).collect();
    for group in groups.into_iter().filter(|group| group.len() > 1) {
        // What readers have linked to stays the original, unless the run dropped its rows.
        let has_rows = |place: usize| !items[place].fields.is_empty() || items[group[0]].fields.is_empty();
        let was_original = |&place: &usize| published.contains(&items[place].source) && has_rows(place);
        let original = group.iter().copied().find(was_original).unwrap_or(group[0]);
        let mut listed = FxHashSet::from_iter([items[original].source.clone()]);
        for place in group.into_iter().filter(|&place| place != original) {
            let Item { page, source, .. } = std::mem::take(&mut items[place]);
            items[original].other_pages.push(page);
            items[original].copies.extend(listed.insert(source.clone()).then_some(source));
        }
    }
    Ok(())
}

fn sketch(item: &Item) -> Option<Sketch> {
    let template = item.template.as_ref().filter(|_| !item.is_one_off);
    let frame = Frame::named(template.unwrap_or(&item.page));
    let mut evidence = Evidence::new(&item.title, frame, Url::parse(&item.source).ok().as_ref());
    for field in &item.fields {
        field.texts.iter().for_each(|text| evidence.add_field(&field.name, text));
    }
    for record in item.lists.iter().flat_map(|list| &list.records) {
        evidence.add_record(record.fields.iter().flat_map(|field| &field.texts).map(String::as_str));
    }
    Sketch::new(&item.text, &evidence)
}

fn find_reposts(items: &mut [Item]) -> Result<(), Error> {
    let mut index = InMemory::new()?;
    for (start, batch) in (0..).step_by(BATCH_ITEMS).zip(items.chunks_mut(BATCH_ITEMS)) {
        let sketches: Vec<_> = batch.par_iter().map(|item| item.original.is_none().then(|| sketch(item))?).collect();
        for ((place, item), sketch) in (start..).zip(batch).zip(sketches) {
            if let Some(sketch) = sketch {
                item.original = index.find_or_add(place, &sketch)?.map(|original| original as usize);
            }
        }
    }
    Ok(())
}
