//! The choice of kernel and the memory limit, and the questions about one pair under them.

use super::solve::Pair;
use super::{Error, Tree, long_row};

/// How distances are computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// Zhang and Shasha's algorithm with no shortcuts. Exact, and quartic on some shapes.
    Textbook,
    /// The fast method in safe Rust for any processor. Exact.
    Portable,
    /// The fast method with AVX2 where the processor has it, and [`Portable`](Self::Portable) elsewhere. Exact.
    #[default]
    Vector,
    /// Maps the roots, and any other node only if its parent is mapped. An upper bound of the exact distance.
    TopDown,
}

impl Kernel {
    /// Whether this kernel uses hand-written vector instructions on this processor.
    pub fn is_accelerated(self) -> bool {
        self == Self::Vector && long_row::has_avx2()
    }
}

/// A distance with the work that it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Measurement {
    /// The distance.
    pub distance: u64,
    /// The table cells that were filled. The count may change between versions.
    pub cells: u64,
}

/// Settings for the functions of this module, which it also has as methods.
///
/// ```
/// use unrender::distance::{Kernel, Labels, Options, Tree};
///
/// let mut labels = Labels::new();
/// let (a, b) = (Tree::parse("{a{b{c}}}", &mut labels)?, Tree::parse("{a{c}}", &mut labels)?);
/// let options = Options::new().kernel(Kernel::Portable).memory_limit(64 << 20);
/// assert_eq!(options.distance(&a, &b)?, 1);
/// # Ok::<(), unrender::distance::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub(super) kernel: Kernel,
    pub(super) memory_limit: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { kernel: Kernel::default(), memory_limit: Self::DEFAULT_MEMORY_LIMIT }
    }
}

impl Options {
    /// 1 GiB.
    pub const DEFAULT_MEMORY_LIMIT: u64 = 1 << 30;

    /// The vector kernel and the default memory limit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the kernel.
    #[must_use]
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Limits the bytes of tables for one pair. Each thread works on a pair of its own.
    #[must_use]
    pub fn memory_limit(self, bytes: u64) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// See [`distance`](super::distance()).
    pub fn distance(&self, a: &Tree, b: &Tree) -> Result<u64, Error> {
        Ok(self.measure(a, b)?.distance)
    }

    /// The distance, and the work that it took.
    pub fn measure(&self, a: &Tree, b: &Tree) -> Result<Measurement, Error> {
        let mut pair = Pair::new(self, a, b);
        let distance = pair.distance(u64::MAX, false)?.expect("no distance is above the greatest limit");
        Ok(Measurement { distance, cells: pair.cells })
    }

    /// See [`bounded_distance`](super::bounded_distance).
    pub fn bounded_distance(&self, a: &Tree, b: &Tree, limit: u64) -> Result<Option<u64>, Error> {
        Pair::new(self, a, b).distance(limit, false)
    }

    /// See [`is_within`](super::is_within).
    pub fn is_within(&self, a: &Tree, b: &Tree, limit: u64) -> Result<bool, Error> {
        Ok(Pair::new(self, a, b).distance(limit, true)?.is_some())
    }

    /// See [`mapping`](super::mapping()). The mapping is a best one whichever kernel is chosen.
    pub fn mapping(&self, a: &Tree, b: &Tree) -> Result<Vec<(usize, usize)>, Error> {
        Pair::new(self, a, b).mapping()
    }
}
