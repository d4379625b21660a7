//! Tables whose rows are not their records: those that stand on their side, and those with several facts in a row.

use rustc_hash::FxHashSet;

use super::conventions::Trait;
use super::{Nodes, Scene, could_name, has_digit, is_currency_sign};
use crate::page::content::split_caption;
use crate::page::dom::NodeId;

/// A larger table is a list of records, and a larger cell is layout.
const MAX_ROWS: usize = 200;
const MAX_CELL_TEXTS: u32 = 12;

type Rows = [(NodeId, Nodes)];

/// What a value looks like, whatever its size: `$9`, `9 g`, `9 May 9` and `a`.
fn kind(text: &str) -> String {
    if !has_digit(text) {
        return if text.is_empty() { String::new() } else { "a".to_owned() };
    }
    let letters: String = text.chars().filter(|c| c.is_alphabetic()).collect();
    let numbers = text.split(|c: char| !c.is_numeric() && c != '.' && c != ',').filter(|run| has_digit(run)).count();
    let signs: String = text.chars().filter(|&c| is_currency_sign(c) || c == '%').collect();
    format!("{signs}{}{}", numbers.min(3), if letters.is_empty() { "" } else { "a" })
}

impl Scene<'_> {
    pub(super) fn reshape_table(&mut self, table: NodeId) {
        let rows = self.elements(table).into_iter().flat_map(|section| self.elements(section));
        let rows = rows.filter(|&row| self.dom.tag(row) == "tr").take(MAX_ROWS + 1);
        let cells =
            |row: NodeId| self.elements(row).into_iter().filter(|&cell| matches!(self.dom.tag(cell), "td" | "th"));
        let mut rows: Vec<(NodeId, Nodes)> = rows.map(|row| (row, cells(row).collect())).collect();
        let is_small = |(_, cells): &(NodeId, Nodes)| cells.iter().all(|&cell| self.size(cell).texts <= MAX_CELL_TEXTS);
        if rows.len() > MAX_ROWS || !rows.iter().all(is_small) {
            return;
        }
        // A row of one cell heads a section.
        rows.retain(|(_, cells)| cells.len() > 1);
        if rows.is_empty() {
            return;
        }
        if self.stands_on_its_side(&rows) {
            let columns = (0..rows[0].1.len()).map(|column| rows.iter().map(|(_, cells)| cells[column]).collect());
            let fill = |scene: &mut Self, cell, into| scene.dom.move_children(cell, into, None);
            let turned = self.make_table(&columns.collect::<Vec<_>>(), true, fill);
            self.dom.place_before(turned, table);
            self.measure(turned);
            self.hide(table);
        } else if let Some(width) = self.fact_width(&rows) {
            for (row, cells) in rows.iter().filter(|(_, cells)| cells.len() > width) {
                for fact in cells.chunks(width) {
                    let new = self.dom.make_element("tr");
                    self.dom.place_before(new, *row);
                    fact.iter().for_each(|&cell| self.dom.place(cell, new, None));
                }
                self.hide(*row);
            }
            self.measure(table);
        } else if self.has_group_column(&rows) {
            rows.iter().filter(|(_, cells)| cells.len() == 3).for_each(|(_, cells)| self.hide(cells[0]));
        }
    }

    /// Whether each column is a record: the cells of a row are alike, and those of a column are not.
    fn stands_on_its_side(&self, rows: &Rows) -> bool {
        let width = rows[0].1.len();
        if rows.len() < 3 || width < 3 || rows.iter().any(|(_, cells)| cells.len() != width) {
            return false;
        }
        let (head, body) = (&rows[0].1, &rows[1..]);
        let is_caption = |cell: NodeId| (1..=60).contains(&self.size(cell).bytes) && self.size(cell).links == 0;
        let has_titles = head[1..].iter().all(|&cell| self.size(cell).links + self.size(cell).images > 0);
        let has_corner = self.size(head[0]).bytes == 0;
        let is_headed = |(_, cells): &(NodeId, Nodes)| self.is_set_as_caption(cells[0], cells[1]);
        if !body.iter().all(|(_, cells)| is_caption(cells[0]))
            || !(has_corner || has_titles || body.iter().all(is_headed))
        {
            return false;
        }
        let captions: FxHashSet<String> = body.iter().map(|(_, cells)| self.text(cells[0])).collect();
        let names_things = |&cell: &NodeId| self.size(cell).images > 0 || self.text(cell).contains(char::is_alphabetic);
        if captions.len() < body.len()
            || captions.iter().filter(|text| has_digit(text)).count() * 3 > body.len()
            || !head[1..].iter().all(names_things)
        {
            return false;
        }
        let kinds: Vec<Vec<String>> =
            body.iter().map(|(_, cells)| cells[1..].iter().map(|&cell| kind(&self.text(cell))).collect()).collect();
        let share = |pairs: Vec<bool>| pairs.iter().filter(|&&is_alike| is_alike).count() as f32 / pairs.len() as f32;
        let along = share(kinds.iter().flat_map(|row| row.windows(2).map(|pair| pair[0] == pair[1])).collect());
        let down = share(kinds.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| a == b)).collect());
        let distinct = kinds.iter().map(|row| &row[0]).filter(|kind| !kind.is_empty()).collect::<FxHashSet<_>>().len();
        along >= 0.75 && along - down >= 0.2 && distinct >= if has_titles || has_corner { 2 } else { 3 }
    }

    fn is_set_as_caption(&self, cell: NodeId, value: NodeId) -> bool {
        let is_bold = |cell: NodeId| {
            let mut below = std::iter::successors(Some(cell), |&node| {
                Some(self.parts(node)).filter(|parts| parts.len() == 1).map(|parts| parts[0])
            });
            below.any(|node| {
                matches!(self.dom.tag(node), "th" | "b" | "strong" | "label") || self.has(node, Trait::Caption)
            })
        };
        let ends_in_colon = |cell: NodeId| self.size(cell).bytes <= 60 && self.ends_in_colon(cell);
        (1..=60).contains(&self.size(cell).bytes)
            && ((is_bold(cell) && !is_bold(value)) || (ends_in_colon(cell) && !ends_in_colon(value)))
    }

    fn ends_in_colon(&self, node: NodeId) -> bool {
        let mut last = None;
        self.visit_texts(node, &mut |text| last = text.trim_ascii_end().trim_end().chars().next_back().or(last));
        matches!(last, Some(':' | '：'))
    }

    /// How many cells a fact has, if rows hold several: a caption and a value, a colon between them, or all in one.
    fn fact_width(&self, rows: &Rows) -> Option<usize> {
        let is_fact = |cells: &[NodeId]| match *cells {
            _ if cells.iter().all(|&cell| self.size(cell).bytes == 0) => true,
            [cell] => {
                self.size(cell).bytes <= 200
                    && split_caption(&self.text(cell)).is_some_and(|(_, value)| !value.is_empty())
            }
            [caption, value] => self.is_set_as_caption(caption, value),
            [caption, colon, _] => {
                self.size(colon).bytes <= 3
                    && matches!(&*self.text(colon), ":" | "：")
                    && could_name(&self.text(caption))
            }
            _ => false,
        };
        [2, 3, 1].into_iter().find(|&width| {
            let holds_facts =
                |(_, cells): &(NodeId, Nodes)| cells.len() % width == 0 && cells.chunks(width).all(is_fact);
            let captions = || {
                let firsts =
                    rows.iter().flat_map(|(_, cells)| cells.iter().step_by(width)).map(|&cell| self.text(cell));
                firsts.filter(|text| !text.is_empty()).map(|text| text.split(':').next().unwrap_or_default().to_owned())
            };
            // Where captions come again, each row is a record.
            rows.iter().any(|(_, cells)| cells.len() > width)
                && rows.iter().all(holds_facts)
                && captions().collect::<FxHashSet<_>>().len() == captions().count()
                && captions().filter(|text| text.contains(char::is_alphabetic)).count() * 2 > captions().count().max(2)
        })
    }

    /// Whether the first of three cells names a group of facts, and reaches down along them.
    fn has_group_column(&self, rows: &Rows) -> bool {
        let spans = |cell: NodeId| self.dom.attribute(cell, "rowspan").is_some();
        let is_fact = |(_, cells): &(NodeId, Nodes)| match cells[..] {
            [caption, value] | [_, caption, value] => self.is_set_as_caption(caption, value),
            _ => false,
        };
        rows.iter().any(|(_, cells)| cells.len() == 3 && spans(cells[0])) && rows.iter().all(is_fact)
    }
}
