//! Tables whose cells are all siblings, with no element for a row.

use super::conventions::Trait;
use super::{Scene, could_name, has_digit};
use crate::page::dom::NodeId;

pub(super) const MIN_CELLS: usize = 6;
const MAX_COLUMNS: usize = 16;
/// An element that holds more is a card, and a record by itself.
const MAX_CELL_TEXTS: u32 = 2;

impl Scene<'_> {
    pub(super) fn give_rows(&mut self, grid: NodeId) {
        let is_cell = |node: NodeId| match self.dom.tag(node) {
            "" => self.size(node).bytes == 0,
            "div" | "span" | "p" | "a" | "b" | "strong" | "time" => self.size(node).texts <= MAX_CELL_TEXTS,
            _ => false,
        };
        if !self.dom.children(grid).all(is_cell) || self.size(grid).texts < MIN_CELLS as u32 {
            return;
        }
        let cells = self.elements(grid);
        let Some((columns, has_head)) = self.layout(grid, &cells) else { return };
        let rows: Vec<Vec<NodeId>> = cells.chunks(columns).map(<[NodeId]>::to_vec).collect();
        let table = self.make_table(&rows, has_head, |scene, cell, into| scene.dom.place(cell, into, None));
        self.dom.place(table, grid, None);
        self.measure(table);
    }

    /// How many columns the cells stand in, and whether the first row names them.
    fn layout(&self, grid: NodeId, cells: &[NodeId]) -> Option<(usize, bool)> {
        let style = |cell: NodeId| {
            let inner = self.elements(cell).first().map(|&inner| self.dom.tag(inner));
            let is_bold = matches!(inner, Some("b" | "strong"));
            (self.dom.tag(cell), self.class(cell), self.has(cell, Trait::Caption), is_bold)
        };
        let texts: Vec<String> = cells.iter().take(12 * MAX_COLUMNS).map(|&cell| self.text(cell)).collect();
        let has_head = |columns: usize| {
            let is_title = |text: &String| text.is_empty() || text == "#" || could_name(text);
            let stands_out = |column: usize| {
                cells[columns + column..].iter().step_by(columns).all(|&cell| style(cell) != style(cells[column]))
            };
            texts[..columns].iter().all(is_title)
                && cells[..columns].iter().filter(|&&cell| self.size(cell).bytes > 0).count() * 4 >= columns * 3
                && (0..columns).all(stands_out)
        };
        // The columns of a table hold different things, where those of a gallery or a cloud of tags do not.
        let has_kinds = |columns: usize, skipped: usize| {
            let rows = || texts[skipped..].chunks_exact(columns);
            let numbers = |column: usize| rows().filter(|row| has_digit(&row[column])).count();
            let has_captions = rows().all(|row| row[0].ends_with(':'))
                || (0..columns).any(|at| rows().all(|row| row[at].ends_with(':')));
            let steady = (0..columns).filter(|&column| numbers(column) == 0 || numbers(column) == rows().count());
            steady.count() * 4 >= columns * 3
                && (0..columns).any(|column| numbers(column) == rows().count())
                && (0..columns).any(|column| numbers(column) == 0 && rows().any(|row| !row[column].is_empty()))
                && !has_captions
        };
        let fits = |columns: &usize| cells.len().is_multiple_of(*columns) && cells.len() >= 2 * columns;
        let declared = Some(usize::from(self.look(grid).columns)).filter(|columns| (2..=MAX_COLUMNS).contains(columns));
        if let Some(columns) = declared.filter(fits) {
            // A head may differ from its cells only in that it holds no numbers.
            let is_plain_head = texts[..columns].iter().all(|text| could_name(text)) && has_kinds(columns, columns);
            let has_head = has_head(columns) || (is_plain_head && columns > 2 && cells.len() >= 3 * columns);
            let is_odd_width = columns % 2 == 1 || !has_kinds(2, 0);
            let is_table = has_head
                || (columns > 2
                    && cells.len() >= 3 * columns
                    && has_kinds(columns, 0)
                    && (is_odd_width || !self.pairs_up(&texts)));
            return is_table.then_some((columns, has_head));
        }
        let is_headed = |&columns: &usize| has_head(columns) && has_kinds(columns, columns);
        (3..=MAX_COLUMNS).filter(fits).find(is_headed).map(|columns| (columns, true))
    }

    /// Whether the texts are captions and values in turn: values under distinct captions differ in kind.
    fn pairs_up(&self, texts: &[String]) -> bool {
        let shapes = |column: usize| {
            let shapes = texts.iter().skip(column).step_by(4).map(|text| crate::page::content::outline(text));
            shapes.collect::<rustc_hash::FxHashSet<_>>().len()
        };
        shapes(1) + shapes(3) > 4
    }

    /// `fill` moves what a cell holds into the new one.
    pub(super) fn make_table(
        &mut self,
        rows: &[Vec<NodeId>],
        has_head: bool,
        fill: fn(&mut Self, NodeId, NodeId),
    ) -> NodeId {
        let table = self.dom.make_element("table");
        let (head, body) = rows.split_at(usize::from(has_head));
        for (section, cell_tag, rows) in [("thead", "th", head), ("tbody", "td", body)] {
            let section = self.dom.make_element(section);
            self.dom.place(section, table, None);
            for cells in rows {
                let row = self.dom.make_element("tr");
                self.dom.place(row, section, None);
                for &cell in cells {
                    let new = self.dom.make_element(cell_tag);
                    self.dom.place(new, row, None);
                    fill(self, cell, new);
                }
            }
        }
        table
    }
}
