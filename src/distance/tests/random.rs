//! Seeded trees of many shapes, and edited copies of them.

use crate::distance::tree::end;
use crate::distance::{Tree, TreeBuilder};

/// A node that opens with a label and a weight, or the open node closing.
type Token = Option<(u32, u8)>;

pub struct Random {
    state: u64,
    labels: usize,
    weights: Weights,
}

#[derive(Clone, Copy)]
enum Weights {
    Unit,
    ByLabel,
    UpTo(usize),
}

impl Random {
    /// The seed also picks the number of labels and the kind of weights.
    pub fn new(seed: u64) -> Self {
        let mut random = Self { state: seed, labels: 1, weights: Weights::Unit };
        random.labels = [1, 2, 4, 30][random.below(4)];
        random.weights =
            [Weights::Unit, Weights::Unit, Weights::ByLabel, Weights::UpTo(3), Weights::UpTo(255)][random.below(5)];
        random
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) as usize % bound
    }

    fn open(&mut self) -> Token {
        let label = self.below(self.labels);
        let weight = match self.weights {
            Weights::Unit => 1,
            Weights::ByLabel => 1 + label * 5 % 7,
            Weights::UpTo(most) => 1 + self.below(most),
        };
        Some((label as u32, weight as u8))
    }

    /// A tree of `size` nodes, anything from a chain to a star, often with repeated subtrees.
    pub fn tree(&mut self, size: usize) -> Tree {
        let (closing, repeating) = (self.below(10), self.below(3));
        let (mut tokens, mut open, mut nodes) = (vec![self.open()], vec![0], 1);
        while nodes < size {
            open.push(tokens.len());
            tokens.push(self.open());
            nodes += 1;
            while open.len() > 1 && self.below(10) < closing {
                tokens.push(None);
                let closed = open.pop().unwrap()..tokens.len();
                while self.below(4) < repeating && nodes + closed.len() / 2 <= size {
                    tokens.extend_from_within(closed.clone());
                    nodes += closed.len() / 2;
                }
            }
        }
        tokens.extend(open.iter().map(|_| None));
        build(&tokens)
    }

    /// `tree` after `edits` renamings, deletions and insertions.
    pub fn edited(&mut self, tree: &Tree, edits: usize) -> Tree {
        let (mut tokens, mut ends) = (Vec::new(), Vec::new());
        for (index, node) in tree.nodes.iter().enumerate() {
            tokens.push(Some((node.label, node.weight)));
            ends.push(end(&tree.nodes, index));
            while ends.pop_if(|end| *end == index + 1).is_some() {
                tokens.push(None);
            }
        }
        for _ in 0..edits {
            let at = self.below(tokens.len());
            match (self.below(3), tokens[at]) {
                (0, Some(_)) => tokens[at] = self.open(),
                (1, Some(_)) if at > 0 => {
                    tokens.remove(after_subtree(&tokens, at) - 1);
                    tokens.remove(at);
                }
                _ => {
                    let mut until = at;
                    while until == 0 || (tokens.get(until).is_some_and(Option::is_some) && self.below(3) > 0) {
                        until = after_subtree(&tokens, until);
                    }
                    tokens.insert(until, None);
                    tokens.insert(at, self.open());
                }
            }
        }
        build(&tokens)
    }

    /// Two trees of up to about `size` nodes: as often close as unrelated.
    pub fn pair(&mut self, size: usize) -> (Tree, Tree) {
        let [a_size, b_size, edits] = [size, size, size / 4 + 2].map(|bound| self.below(bound));
        let a = self.tree(a_size + 1);
        let b = if self.below(2) == 0 { self.edited(&a, edits) } else { self.tree(b_size + 1) };
        (a, b)
    }
}

fn after_subtree(tokens: &[Token], root: usize) -> usize {
    let mut depth = 0;
    let closes_root = |token: &Token| {
        depth += if token.is_some() { 1 } else { -1 };
        depth == 0
    };
    root + 1 + tokens[root..].iter().position(closes_root).unwrap()
}

fn build(tokens: &[Token]) -> Tree {
    let mut builder = TreeBuilder::new();
    for token in tokens {
        match *token {
            Some((label, weight)) => builder.open(label, weight),
            None => builder.close(),
        }
    }
    builder.finish().unwrap()
}
