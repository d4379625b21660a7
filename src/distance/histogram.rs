//! A lower bound from the weight that each label carries.
//!
//! A mapped pair scores the lesser of its weights once, and once more if its labels are equal. The first parts sum
//! to at most the lighter tree's weight, and the second to at most the overlap of the two histograms. Labels that
//! share a bucket only raise the overlap, so the bound holds for any hash.

use super::buffer::Buffer;
use super::tree::{Node, Tree};

const MIN_BUCKETS: usize = 16;
const MAX_BUCKETS: usize = 1024;

/// Weight by hashed label. The length is a power of two, so a longer histogram folds onto a shorter one.
#[derive(Clone, Debug)]
pub(super) struct Histogram(Box<[u32]>);

impl Histogram {
    pub fn of(nodes: &[Node]) -> Self {
        let len = (2 * nodes.len()).next_power_of_two().clamp(MIN_BUCKETS, MAX_BUCKETS);
        let mut buckets = vec![0; len];
        for node in nodes {
            buckets[bucket(node.label, len)] += u32::from(node.weight);
        }
        Self(buckets.into())
    }

    /// True only if no node has this label.
    #[inline]
    pub fn lacks(&self, label: u32) -> bool {
        self.0[bucket(label, self.0.len())] == 0
    }

    fn overlap(&self, other: &Self) -> u32 {
        let (short, long) = if self.0.len() <= other.0.len() { (&self.0, &other.0) } else { (&other.0, &self.0) };
        let overlap_with = |buckets: &[u32]| short.iter().zip(buckets).map(|(a, b)| *a.min(b)).sum();
        if short.len() == long.len() {
            return overlap_with(long);
        }
        let mut folded = [0; MAX_BUCKETS / 2];
        for part in long.chunks_exact(short.len()) {
            folded.iter_mut().zip(part).for_each(|(sum, weight)| *sum += weight);
        }
        overlap_with(&folded)
    }
}

#[inline]
fn bucket(label: u32, buckets: usize) -> usize {
    (label.wrapping_mul(0x9E37_79B1) >> (32 - MAX_BUCKETS.ilog2())) as usize & (buckets - 1)
}

pub(super) fn lower_bound(a: &Tree, b: &Tree) -> u64 {
    a.weight().max(b.weight()) - u64::from(a.histogram().overlap(b.histogram()))
}

/// Gives one label to all the nodes whose label `other` lacks. They equal no node of `other` before or after, so no
/// score changes, but more subtrees become equal.
pub(super) fn merge_foreign_labels(nodes: &[Node], other: &Histogram) -> Buffer<Node> {
    let foreign = nodes.iter().map(|node| node.label).find(|&label| other.lacks(label)).unwrap_or(0);
    let merged = |label: u32| std::hint::select_unpredictable(other.lacks(label), foreign, label);
    nodes.iter().map(|&node| Node { label: merged(node.label), ..node }).collect()
}
