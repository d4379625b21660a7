//! Measures a run of like siblings.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::level::{Item, Level};
use crate::learn::decide::list::{Balance, Likeness, ListEvidence};
use crate::learn::stats::{commonest, ratio, share};
use crate::page::content::{Group, Kind, is_emphasis};
use crate::wrapper::{Profile, shape};

/// So many rows, and records in each, are compared with one another.
const COMPARED_ROWS: usize = 40;
const COMPARED_RECORDS: usize = 12;

const HOLDS: [Group; 2] = [Group::Holds, Group::HoldsGenerated];

type Record<'a> = &'a [Item<'a>];

/// `cut` has the records of each row of the level.
pub(super) fn measure(level: &Level<'_>, cut: &[Vec<Range<usize>>]) -> ListEvidence {
    let rows = level.rows.iter().zip(cut).filter(|(_, records)| !records.is_empty());
    let rows: Vec<Vec<Record<'_>>> =
        rows.map(|(items, records)| records.iter().map(|record| &items[record.clone()]).collect()).collect();
    let records = || rows.iter().flatten().copied();
    let (usual_length, _, steadiness) = commonest(rows.iter().map(Vec::len)).unwrap_or_default();
    let parts = records().flatten().map(|item| (item.node().texts + item.node().images) as usize).sum();
    let is_headed = |record: Record<'_>| {
        record[0].node().children.iter().filter(|&&cell| !record[0].content.header(cell).is_empty()).count() >= 4
    };
    let shapes_differ = |row: &Vec<Record<'_>>| {
        row.len() <= 3 && row.iter().map(|record| shape(record[0].text())).collect::<FxHashSet<_>>().len() == row.len()
    };
    let ends_alike = |place: usize| {
        let endings = rows.iter().filter_map(|row| row.get(place)?.last()?.text().rsplit('\n').next());
        commonest(endings).is_some_and(|(_, _, share)| share >= 0.9)
    };
    let bytes = |item: &Item<'_>| item.text().len();
    ListEvidence {
        rows: rows.len(),
        presence: ratio(rows.len(), level.rows.len()),
        coverage: ratio(records().flatten().map(bytes).sum::<usize>().max(1), level.items().map(bytes).sum()),
        mean_length: ratio(records().count(), rows.len()),
        usual_length,
        steadiness,
        mean_parts: ratio(parts, records().count()),
        built: share(records(), is_built),
        headed: share(records(), is_headed),
        other_headers: share(rows.iter().flat_map(|row| row.windows(2)).take(COMPARED_ROWS), have_other_headers),
        are_cells: records().all(|record| record[0].node().column > 0),
        are_items: records().all(|record| matches!(&*record[0].node().tag, "li" | "a" | "img")),
        shapes_differ: rows.iter().all(shapes_differ),
        fixed_endings: share(0..usual_length.min(COMPARED_RECORDS), ends_alike),
        likeness: likeness(&rows),
        balances: rows.iter().filter(|row| row.len() > 1).map(|row| balance(row)).collect(),
    }
}

fn have_other_headers(pair: &[Record<'_>]) -> bool {
    let [first, second] = [pair[0], pair[1]].map(|record| {
        let Item { content, id, .. } = record.iter().max_by_key(|item| item.node().texts).unwrap_or(&record[0]);
        let bulk = |node: &u32| content[*node].children.iter().copied().max_by_key(|&child| content[child].texts);
        let row = std::iter::successors(bulk(id), bulk).find(|&node| &*content[node].tag == "tr");
        let headers = row.into_iter().flat_map(|row| &content[row].children).map(|&cell| content.header(cell));
        // Dates and years head the same columns under other words.
        headers.filter(|header| !header.is_empty() && !header.contains(char::is_numeric)).collect::<FxHashSet<_>>()
    });
    first.len().min(second.len()) >= 2 && first.intersection(&second).count() * 2 < first.len().max(second.len())
}

fn likeness(rows: &[Vec<Record<'_>>]) -> [Likeness; 4] {
    const ALL: [Group; 7] = [
        Group::Attribute,
        Group::Generated,
        Group::Holds,
        Group::HoldsGenerated,
        Group::Shape,
        Group::Named,
        Group::Opens,
    ];
    let (mut beside, mut across) = (Vec::new(), Vec::new());
    for (index, row) in rows.iter().enumerate().take(COMPARED_ROWS) {
        for (place, record) in row.iter().enumerate().take(COMPARED_RECORDS) {
            let profile = Profile::new(&record[0].marks);
            let fits = |other: &Record<'_>| profile.fits_on(&other[0].marks, [&ALL, &ALL[2..], &ALL[..6], &ALL[2..6]]);
            beside.extend(row.get(place + 1).map(fits));
            across.extend(rows[(index + 1) % rows.len()].get(place).filter(|_| rows.len() > 1).map(fits));
        }
    }
    let mean =
        |fits: &[[f32; 4]], view: usize| fits.iter().map(|fits| fits[view]).sum::<f32>() / fits.len().max(1) as f32;
    std::array::from_fn(|view| Likeness { beside: mean(&beside, view), across: mean(&across, view) })
}

fn balance<'a>(row: &[Record<'a>]) -> Balance {
    let size = |record: &Record<'_>| record.iter().map(|item| item.node().texts).sum::<u32>();
    let mut others = row.to_vec();
    others.sort_by_cached_key(size);
    // What opens a record may be no more than a pager or a rule.
    let bulk = |record: &Record<'a>| record.iter().rev().max_by_key(|item| item.node().texts).unwrap_or(&record[0]);
    let Some(largest) = others.pop() else { return Balance::default() };
    let has_classes = |item: &&Item<'_>| {
        item.marks.marks.iter().filter(|mark| HOLDS.contains(&mark.group) && mark.text.contains('.')).count() >= 3
    };
    let (profile, second) = (Profile::new(&bulk(&largest).marks), others.last().map_or(0, size));
    let fits = others.iter().map(bulk).filter(has_classes).map(|item| profile.fit_on(&item.marks, &HOLDS));
    Balance { largest: size(&largest), second, rest: others.iter().map(size).sum(), twin_fit: fits.fold(0.0, f32::max) }
}

fn is_built(record: Record<'_>) -> bool {
    let (item, node, content) = (&record[0], record[0].node(), record[0].content);
    let opens_in = |test: fn(&str) -> bool| content.path_to_text(item.id).any(|step| test(&content[step].tag));
    let is_row = matches!(&*node.tag, "tr" | "li" | "table" | "dt" | "dl" | "td" | "article");
    if matches!(node.kind, Kind::Inline | Kind::Text) || (!is_row && node.links == 0 && opens_in(|tag| tag == "pre")) {
        return false;
    }
    let is_paragraph =
        matches!(&*node.tag, "p" | "line" | "text" | "img" | "blockquote") || !content.has_class(item.id);
    let classed = node.children.iter().filter(|&&child| content.has_class(child) && content[child].texts > 0);
    let texts: u32 = record.iter().map(|item| item.node().texts).sum();
    is_row
        || !is_paragraph
        || classed.count() >= 2
        || (texts >= 3 && record.len() + node.lines.len() > 3 && opens_in(is_emphasis))
        || record.iter().take(2).any(|item| content.links_early(item.id))
}
