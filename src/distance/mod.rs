//! Exact edit distance between ordered, labelled, weighted trees.
//!
//! Deleting or inserting a node costs its weight. Mapping two nodes costs the difference of their weights if their
//! labels are equal, and the greater weight if not. With all weights 1, this is the unit-cost distance.
//!
//! ```
//! use unrender::distance::{Labels, Tree, distance, is_within};
//!
//! let mut labels = Labels::new();
//! let a = Tree::parse("{ul{li{a}}{li{a}}}", &mut labels)?;
//! let b = Tree::parse("{ol{li{a}}{a}}", &mut labels)?;
//! assert_eq!(distance(&a, &b)?, 2);
//! assert!(!is_within(&a, &b, 1)?);
//! # Ok::<(), unrender::distance::Error>(())
//! ```

mod bracket;
mod error;
mod histogram;
mod textbook;
mod top_down;
mod tree;

pub use bracket::Labels;
pub use error::Error;
pub use tree::{Tree, TreeBuilder};

/// The least cost of turning `a` into `b`.
pub fn distance(a: &Tree, b: &Tree) -> Result<u64, Error> {
    let (needed, limit) = (8 * a.len() as u64 * b.len() as u64, 1 << 30);
    if needed > limit {
        return Err(Error::TooLarge { nodes: (a.len(), b.len()), needed, limit });
    }
    Ok(textbook::distance(&a.nodes, &b.nodes))
}

/// The distance if it is at most `limit`.
pub fn bounded_distance(a: &Tree, b: &Tree, limit: u64) -> Result<Option<u64>, Error> {
    if histogram::lower_bound(a, b) > limit {
        return Ok(None);
    }
    Ok(Some(distance(a, b)?).filter(|&distance| distance <= limit))
}

/// Whether the distance is at most `limit`.
pub fn is_within(a: &Tree, b: &Tree, limit: u64) -> Result<bool, Error> {
    Ok(histogram::lower_bound(a, b) <= limit && (top_down_distance(a, b)? <= limit || distance(a, b)? <= limit))
}

/// The least cost when the roots are mapped and any other node only if its parent is: an upper bound of [`distance`].
pub fn top_down_distance(a: &Tree, b: &Tree) -> Result<u64, Error> {
    Ok(a.weight() + b.weight() - top_down::score(&a.nodes, &b.nodes))
}
