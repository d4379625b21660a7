//! Resolves a `<table>`: a cell that spans rows stands in each of them, and every cell knows its
//! column and header. Header rows name the others and are no records themselves.

use super::build::{Bare, Builder, Siblings};
use super::{Content, Kind, NodeId, Span, TextClass};
use crate::page::dom::{self, Dom, Element, Flag};

/// Spans past these are sloppy ways to say "all", and must not make a small page large.
const MAX_COLUMNS: usize = 256;
/// So many columns of a page as it is seen get their headers.
const MAX_HEADED_COLUMNS: usize = 1024;
const MAX_HEADER_BYTES: usize = 60;
/// How far down a header row without `th` cells may stand.
const HEADER_SEARCH_ROWS: usize = 3;

#[derive(Clone, Copy)]
struct Cell {
    node: NodeId,
    column: usize,
    width: usize,
    rows_left: usize,
}

struct Row {
    node: NodeId,
    cells: Vec<Cell>,
    in_head: bool,
}

fn seen_elements(dom: &Dom, parent: dom::NodeId) -> impl Iterator<Item = (dom::NodeId, Element<'_>)> {
    dom.children(parent)
        .filter(|&child| !dom.is(child, Flag::Unseen))
        .filter_map(|child| Some((child, dom.element(child)?)))
}

impl Builder<'_> {
    pub fn table_rows(&mut self, table: dom::NodeId) -> Siblings {
        let dom = self.dom;
        let mut siblings = Siblings::default();
        let mut rows: Vec<Row> = Vec::new();
        for (section, element) in seen_elements(dom, table) {
            if &**element.tag() == "caption" {
                let (caption, inner) = (self.bare(Bare::Caption), self.children(section));
                self.fill(caption, &inner.nodes);
                siblings.nodes.push(caption);
                continue;
            }
            let mut above = Vec::new();
            for (row, row_element) in seen_elements(dom, section) {
                if &**row_element.tag() == "tr" {
                    let first_extra = self.unowned.len();
                    self.note_extras(row, row_element);
                    let cells = self.cells(row, &above);
                    above = cells.iter().filter(|cell| cell.rows_left > 0).copied().collect();
                    let node = self.add_element(Kind::Block, row_element);
                    self.hand_extras_to(node, first_extra);
                    rows.push(Row { node, cells, in_head: &**element.tag() == "thead" });
                }
            }
        }
        let mut headers = Vec::new();
        let widest = if self.is_as_seen { MAX_HEADED_COLUMNS } else { MAX_COLUMNS };
        let titles_are_headers = self.content.sets_titles_as_headers(&rows);
        for (index, row) in rows.iter().enumerate() {
            let below = (index < HEADER_SEARCH_ROWS && headers.is_empty()).then(|| &rows[index + 1..]);
            let is_title = titles_are_headers
                && !row.in_head
                && self.content[row.cells.first().map_or(row.node, |cell| cell.node)].linked > 0;
            if !is_title && self.content.is_header(row, below) {
                headers = self.content.headers(row, if row.in_head { headers } else { Vec::new() }, widest);
            } else {
                siblings.nodes.push(self.finish_row(row, &headers));
            }
        }
        siblings
    }

    /// The cells of a row, among those that reach down into it from `above`.
    fn cells(&mut self, row: dom::NodeId, above: &[Cell]) -> Vec<Cell> {
        let dom = self.dom;
        let mut above = above.iter().map(|cell| Cell { rows_left: cell.rows_left - 1, ..*cell }).peekable();
        let elements = seen_elements(dom, row).map(|(_, element)| element);
        let elements = elements.filter(|element| matches!(&**element.tag(), "td" | "th"));
        let mut nodes = self.children(row).nodes;
        nodes.retain(|&mut node| matches!(&*self.content[node].tag, "td" | "th"));

        let (mut cells, mut column) = (Vec::new(), 0);
        for (node, element) in nodes.into_iter().zip(elements) {
            while let Some(cell) = above.next_if(|cell| cell.column <= column) {
                column = cell.column + cell.width;
                cells.push(cell);
            }
            let span =
                |name| element.attribute(name).and_then(|span| span.trim().parse().ok()).unwrap_or(1usize).max(1);
            // A cell that holds a whole side bar is layout, and is no value of the rows beside it.
            let is_value = self.content[node].texts <= 4 && column < MAX_COLUMNS;
            let rows_left = if is_value { span("rowspan") - 1 } else { 0 };
            let width = span("colspan").min(MAX_COLUMNS);
            cells.push(Cell { node, column, width, rows_left });
            column += width;
        }
        cells.extend(above);
        cells
    }

    fn finish_row(&mut self, row: &Row, headers: &[Span]) -> NodeId {
        for cell in &row.cells {
            let node = &mut self.content.nodes[cell.node as usize];
            node.column = (cell.column + 1).min(MAX_COLUMNS) as u16;
            if cell.width == 1 || (row.cells.len() > 1 && headers.get(cell.column) == headers.get(cell.column + 1)) {
                node.header = headers.get(cell.column).copied().unwrap_or_default();
            }
        }
        self.content.adopt(row.node, row.cells.iter().map(|cell| cell.node).collect());
        let node = &self.content[row.node];
        if node.texts + node.links + node.images == 0 { self.bare(Bare::Gap) } else { row.node }
    }
}

impl Content {
    /// Whether many rows open with a header cell that links somewhere else each time.
    fn sets_titles_as_headers(&self, rows: &[Row]) -> bool {
        let firsts = rows.iter().filter_map(|row| Some(row.cells.first()?.node));
        let titles = firsts.filter(|&cell| &*self[cell].tag == "th" && self[cell].linked > 0);
        titles.take(8).map(|cell| self.text(cell)).collect::<rustc_hash::FxHashSet<_>>().len() >= 3
    }

    /// `below` is given where a row may be a header by its looks alone.
    fn is_header(&self, row: &Row, below: Option<&[Row]>) -> bool {
        let filled =
            |row: &Row| row.cells.iter().map(|cell| cell.node).filter(|&node| self[node].texts > 0).collect::<Vec<_>>();
        let has_header_cell = || row.cells.iter().any(|cell| &*self[cell.node].tag == "th");
        if row.cells.len() < 2 || !(row.in_head || below.is_some_and(|rows| !rows.is_empty()) || has_header_cell()) {
            return false;
        }
        let cells = filled(row);
        if cells.len() < 2 {
            return false;
        }
        if row.in_head || cells.iter().all(|&cell| &*self[cell].tag == "th") {
            // Some lists set each record's title in header cells.
            let is_numbered = cells
                .iter()
                .any(|&cell| TextClass::of(self.text(cell)) == TextClass::Number && self[cell].text.len() > 1);
            let is_record = !row.in_head && is_numbered && cells.iter().any(|&cell| self[cell].linked > 0);
            return !is_record && cells.iter().all(|&cell| self[cell].text.len() <= 4 * MAX_HEADER_BYTES);
        }
        let has_digits = |cell: &NodeId| self.text(*cell).contains(|c: char| c.is_ascii_digit());
        let is_bold = |cell: &NodeId| self.path_to_text(*cell).any(|step| matches!(&*self[step].tag, "b" | "strong"));
        let is_title = |cell: &NodeId| self[*cell].text.len() <= MAX_HEADER_BYTES && !has_digits(cell);
        let peers: Vec<_> = below
            .unwrap_or_default()
            .iter()
            .filter(|other| other.cells.len() == row.cells.len())
            .take(8)
            .map(filled)
            .collect();
        let numbers = |cells: &[NodeId]| {
            cells.iter().filter(|&&cell| TextClass::of(self.text(cell)) == TextClass::Number).count()
        };
        let is_short = |cell: &NodeId| self[*cell].text.len() <= MAX_HEADER_BYTES / 2;
        let over_numbers = !peers.is_empty() && peers.iter().all(|peer| numbers(peer) * 2 > cells.len());
        if over_numbers && cells.len() >= 4 && numbers(&cells) * 8 <= cells.len() && cells.iter().all(is_short) {
            return true;
        }
        if peers.len() < 2 || !cells.iter().all(is_title) {
            return false;
        }
        let stands_out =
            cells.iter().all(is_bold) && !peers.iter().any(|peer| peer.len() > 1 && peer.iter().all(is_bold));
        let unlinked = cells.iter().all(|&cell| self[cell].links == 0);
        stands_out || (cells.len() >= 3 && unlinked && peers.iter().all(|peer| peer.iter().any(has_digits)))
    }

    /// The header of each column. A row of a head refines the one above it.
    fn headers(&mut self, row: &Row, mut headers: Vec<Span>, widest: usize) -> Vec<Span> {
        for cell in row.cells.iter().filter(|cell| cell.column < widest) {
            let text = self.text(cell.node);
            let text = text[..text.floor_char_boundary(MAX_HEADER_BYTES)].replace('\n', " ");
            headers.resize(headers.len().max(cell.column + cell.width), Span::default());
            let above = headers[cell.column].of(&self.strings).to_owned();
            let name = if above.is_empty() || above == text {
                self.store(&[&text])
            } else {
                self.store(&[&above, " ", &text])
            };
            headers[cell.column..cell.column + cell.width].fill(name);
        }
        headers
    }
}
