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

mod alignment;
mod banded;
mod bracket;
mod buffer;
mod cell;
mod corridor;
mod dense;
mod error;
mod greedy;
mod heavy_path;
mod histogram;
mod join;
mod labels;
mod long_row;
mod mapping;
mod near;
mod options;
#[cfg(target_arch = "x86_64")]
mod small;
mod solve;
mod subtrees;
#[cfg(test)]
mod tests;
mod textbook;
mod top_down;
mod tree;
mod trim;
mod wavefront;

pub use error::Error;
pub use join::Match;
pub use labels::Labels;
use ndarray::Array2;
pub use options::{Kernel, Measurement, Options};
pub use tree::{Tree, TreeBuilder};

/// The least cost of turning `a` into `b`.
///
/// # Errors
/// [`Error::TooLarge`] if the pair needs more than the [memory limit](Options::memory_limit). The same holds for
/// every function here.
pub fn distance(a: &Tree, b: &Tree) -> Result<u64, Error> {
    Options::new().distance(a, b)
}

/// The distance if it is at most `limit`. The lower the limit, the quicker the answer.
pub fn bounded_distance(a: &Tree, b: &Tree, limit: u64) -> Result<Option<u64>, Error> {
    Options::new().bounded_distance(a, b, limit)
}

/// Whether the distance is at most `limit`. Quicker than [`bounded_distance`], since any mapping within it will do.
pub fn is_within(a: &Tree, b: &Tree, limit: u64) -> Result<bool, Error> {
    Options::new().is_within(a, b, limit)
}

/// The least cost when the roots are mapped and any other node only if its parent is: an upper bound of [`distance`].
pub fn top_down_distance(a: &Tree, b: &Tree) -> Result<u64, Error> {
    Options::new().kernel(Kernel::TopDown).distance(a, b)
}

/// A mapping of least cost, as pairs of a node of `a` and a node of `b`, in preorder.
///
/// The nodes of `a` that it leaves out are deleted, and those of `b` are inserted.
///
/// ```
/// use unrender::distance::{Labels, Tree, mapping};
///
/// let mut labels = Labels::new();
/// let (a, b) = (Tree::parse("{p{b{a}}}", &mut labels)?, Tree::parse("{p{a}}", &mut labels)?);
/// assert_eq!(mapping(&a, &b)?, [(0, 0), (2, 1)]);
/// # Ok::<(), unrender::distance::Error>(())
/// ```
pub fn mapping(a: &Tree, b: &Tree) -> Result<Vec<(usize, usize)>, Error> {
    Options::new().mapping(a, b)
}

/// All pairs of `trees` whose distance is at most `limit`, in order. Runs on the current rayon pool.
pub fn join(trees: &[Tree], limit: u64) -> Result<Vec<Match>, Error> {
    Options::new().join(trees, limit)
}

/// The symmetric matrix of all distances among `trees`. Runs on the current rayon pool.
pub fn matrix(trees: &[Tree]) -> Result<Array2<u64>, Error> {
    Options::new().matrix(trees)
}
