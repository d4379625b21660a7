//! What can go wrong while building or comparing trees.

/// Why a tree could not be built, or two trees could not be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The calls to a [`TreeBuilder`](super::TreeBuilder) did not describe one tree.
    #[error("not a tree: {cause}")]
    #[non_exhaustive]
    Malformed {
        /// What was wrong.
        cause: &'static str,
    },
    /// The text is not one tree in bracket notation.
    #[error("column {column}: {cause}")]
    #[non_exhaustive]
    Syntax {
        /// Where the fault is, in characters from 1.
        column: usize,
        /// What was wrong.
        cause: &'static str,
    },
    /// The tables for a pair would pass the memory limit.
    #[error(
        "trees of {} and {} nodes need {} MiB of tables, and the limit is {} MiB",
        nodes.0, nodes.1, needed.div_ceil(1 << 20), limit >> 20
    )]
    #[non_exhaustive]
    TooLarge {
        /// The sizes of the two trees.
        nodes: (usize, usize),
        /// In a join or a matrix, the places of the two trees in its input.
        places: Option<(usize, usize)>,
        /// The bytes that the tables would take.
        needed: u64,
        /// The limit in bytes.
        limit: u64,
    },
}

impl Error {
    pub(super) fn between(mut self, first: usize, second: usize) -> Self {
        if let Self::TooLarge { places, .. } = &mut self {
            *places = Some((first, second));
        }
        self
    }
}
