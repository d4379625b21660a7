//! Writes the chosen block out: a line for each paragraph, and for each row of a table, with tabs between its cells.

use super::parts;
use super::weigh::Scales;
use crate::page::content::{Content, Kind, NodeId, is_heading};

/// A cell that holds more is layout.
const MAX_CELL_BYTES: usize = 400;

struct Lines<'a> {
    scales: &'a Scales<'a>,
    is_read: &'a dyn Fn(NodeId) -> bool,
    /// Each with whether it is too slight to end a text.
    found: Vec<(String, bool)>,
    /// That of the last row.
    head: String,
}

pub(super) fn of_article(scales: &Scales<'_>) -> String {
    let mut lines = collect(scales, scales.heaviest(), &|part| scales.is_read(part));
    while lines.len() > 1 && lines.pop_if(|(_, is_loose)| *is_loose).is_some() {}
    lines.into_iter().map(|(line, _)| line).collect::<Vec<_>>().join("\n")
}

pub(super) fn of_list(scales: &Scales<'_>, list: NodeId) -> String {
    let lines = collect(scales, list, &|part| scales.is_listed(part));
    lines.into_iter().map(|(line, _)| line).collect::<Vec<_>>().join("\n")
}

fn collect(scales: &Scales<'_>, block: NodeId, is_read: &dyn Fn(NodeId) -> bool) -> Vec<(String, bool)> {
    let mut lines = Lines { scales, is_read, found: Vec::new(), head: String::new() };
    lines.add(block);
    lines.found
}

/// Whether it is a row of values, and no part of a layout.
pub(super) fn is_data_row(content: &Content, row: NodeId) -> bool {
    let cells = || content[row].children.iter().map(|&cell| &content[cell]);
    &*content[row].tag == "tr"
        && cells().filter(|cell| cell.texts > 0).count() >= 2
        && cells().all(|cell| cell.text.len() <= MAX_CELL_BYTES && cell.lines.len() <= 4)
}

impl Lines<'_> {
    fn add(&mut self, block: NodeId) {
        let content = self.scales.content;
        for part in parts(content, block) {
            match content[part].kind {
                _ if is_data_row(content, part) && self.scales.is_row_read(part) => self.add_row(part),
                _ if !(self.is_read)(part) => {}
                Kind::Line => {
                    let is_loose = is_heading(&content[block].tag) || self.scales.is_scrap(part);
                    self.found.push((content.text(part).to_owned(), is_loose));
                    self.head.clear();
                }
                _ => self.add(part),
            }
        }
    }

    fn add_row(&mut self, row: NodeId) {
        let content = self.scales.content;
        let line = |read: fn(&Content, NodeId) -> &str| {
            let cells = content[row].children.iter().map(|&cell| read(content, cell).replace('\n', " "));
            cells.collect::<Vec<_>>().join("\t")
        };
        let head = line(Content::header);
        if !head.trim().is_empty() && head != self.head {
            self.found.push((head.clone(), true));
            self.head = head;
        }
        self.found.push((line(Content::text), false));
    }
}
