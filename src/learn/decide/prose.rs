//! What is one text: which siblings are prose, and which nodes are read whole.

use crate::learn::stats::ratio;

/// Of the stretch of running text in each row. A row is one occurrence of the siblings' parent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProseEvidence {
    /// The rows that have a stretch.
    pub rows: usize,
    /// Pieces of text in a stretch: the most, the commonest number, and the share of the rows that have that.
    pub most_pieces: usize,
    pub usual_pieces: usize,
    pub steadiness: f32,
    /// The share of the bytes that run on, and the share of those that are in pieces as long as a sentence.
    pub running: f32,
    pub sentences: f32,
    /// Whether it is words with inline markup, and nothing else.
    pub is_phrase: bool,
}

impl ProseEvidence {
    pub fn is_prose(&self) -> bool {
        let are_fields = self.usual_pieces > 1 && self.rows >= 3 && self.steadiness >= 0.75;
        let is_written = (self.is_phrase && self.rows >= 3) || (self.running >= 0.3 && self.sentences >= 0.5);
        self.most_pieces > 1 && !are_fields && is_written
    }
}

/// Of the siblings of one kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct KindEvidence {
    pub all_rows: usize,
    pub presence: f32,
    pub per_row: f32,
    /// The share that say the commonest words, and the share that are unlike a paragraph.
    pub sameness: f32,
    pub distinctive: f32,
}

impl KindEvidence {
    /// Whether the template puts it there, so that it is no part of the prose beside it.
    pub fn is_fixture(&self) -> bool {
        let is_constant = self.all_rows > 2 && self.sameness >= 0.7;
        self.presence >= 0.6 && self.per_row <= 1.4 && (is_constant || self.distinctive >= 0.7)
    }
}

/// Of the nodes that fill one slot. Shares are of those nodes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NodeEvidence {
    /// Those that are one value, with at most a link and an image beside it.
    pub single: f32,
    /// Those whose children line breaks part, and not only elements.
    pub broken: f32,
    pub writing: WritingEvidence,
}

/// Of the blocks inside those nodes. Each count is of the nodes that have such a block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WritingEvidence {
    pub nodes: usize,
    /// In how many orders the kinds of block come.
    pub orders: usize,
    /// Much text in long paragraphs; any line of an author's.
    pub in_paragraphs: usize,
    pub with_lines: usize,
    /// A heading, list, table or quote; one that its class calls a quote.
    pub with_insets: usize,
    pub with_quotes: usize,
    /// A block that no editor makes; the commonest of those.
    pub with_boxes: usize,
    pub with_commonest_box: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    Whole,
    ByLine,
    ByChild,
}

impl NodeEvidence {
    pub fn reading(&self) -> Reading {
        match () {
            () if self.single >= 0.97 || self.writing.is_one_text() => Reading::Whole,
            () if self.broken >= 0.15 => Reading::ByLine,
            () => Reading::ByChild,
        }
    }
}

impl WritingEvidence {
    /// Whether authors fill the nodes: they write, the template adds no box, and what parts the text varies.
    fn is_one_text(&self) -> bool {
        let share = |count| ratio(count, self.nodes);
        let is_written = share(self.in_paragraphs) >= 0.6 || (share(self.with_lines) >= 0.8 && self.with_quotes >= 2);
        let is_shuffled = self.orders >= 3 && ratio(self.orders, self.nodes.min(30)) >= 0.7;
        let is_interrupted = self.with_insets >= 2 && share(self.with_insets) <= 0.8 && share(self.with_boxes) <= 0.25;
        is_written && share(self.with_commonest_box) <= 0.5 && (is_shuffled || is_interrupted)
    }
}
