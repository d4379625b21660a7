//! Fills the tables, with the row in registers.

use std::arch::x86_64::*;

use super::halves::{add, are_equal, load, load_all, load_labels, max, merge, pick, raise, settle, shift, split, sub};
use super::lanes::Lanes;
use super::steps::{LEVELS, Steps};
use super::{CHUNK, MAX_PAIRS, ROW};
use crate::distance::tree::Node;

/// Memory that passes from pair to pair. Each entry is written before it is read.
pub(super) struct Tables {
    /// By node of the first tree, a best score of its subtree with each lane's.
    scores: [[u8; CHUNK]; 256 * ROW / CHUNK],
    /// By the level of a step, each lane's base in the row before its subtree.
    bases: [__m256i; LEVELS * MAX_PAIRS * ROW / CHUNK],
}

impl Tables {
    #[cold]
    #[target_feature(enable = "avx2")]
    pub fn new() -> Box<Self> {
        Box::new(Self { scores: [[0; CHUNK]; _], bases: [_mm256_setzero_si256(); _] })
    }
}

/// The start of `items` as rows. A fixed number of them spares each index its check.
#[inline(always)]
fn as_rows<T, const WIDTH: usize, const ROWS: usize>(items: &mut [T]) -> &mut [[T; WIDTH]; ROWS] {
    items.as_chunks_mut().0.first_chunk_mut().expect("the tables hold the widest rows")
}

/// Runs the tables of `a` over `CHUNKS` times 16 bytes at `PAIRS` times 2 levels. Returns the best score and the
/// number of rows.
#[target_feature(enable = "avx2")]
pub(super) fn sweep<const BYTES: usize, const CHUNKS: usize, const PAIRS: usize>(
    a: &[Node],
    steps: &Steps,
    b: &Lanes,
    tables: &mut Tables,
) -> (u32, usize) {
    let zero = _mm256_setzero_si256();
    let scores = as_rows::<_, CHUNKS, 256>(&mut tables.scores);
    let bases = as_rows::<_, PAIRS, LEVELS>(tables.bases.as_chunks_mut::<CHUNKS>().0);
    score_nodes::<BYTES, CHUNKS>(a, b, scores);

    let chunk_of = |lanes: &[u8; ROW], chunk: usize| load(&lanes.as_chunks().0[chunk]);
    // An index outside the chunk that is picked from gets its top bit set.
    let mut shuffles = [[zero; CHUNKS]; CHUNKS];
    for (chunk, shuffles) in shuffles.iter_mut().enumerate() {
        for (from, shuffle) in shuffles.iter_mut().enumerate() {
            let index = _mm256_sub_epi8(chunk_of(&b.bases, chunk), _mm256_set1_epi8((from * CHUNK) as i8));
            *shuffle = _mm256_adds_epu8(index, _mm256_set1_epi8(0x70));
        }
    }
    let [mut floors, mut path_bases, mut is_children] = [[[zero; CHUNKS]; PAIRS]; 3];
    for pair in 0..PAIRS {
        let role = |role: usize| _mm256_setr_m128i(_mm_set1_epi8(role as i8), _mm_set1_epi8(role as i8 + 2));
        for chunk in 0..CHUNKS {
            let is_wall = _mm256_cmpeq_epi8(chunk_of(&b.roles, chunk), role(4 * pair + 1));
            floors[pair][chunk] = _mm256_and_si256(is_wall, chunk_of(&b.ceilings, chunk));
            is_children[pair][chunk] = _mm256_cmpeq_epi8(chunk_of(&b.roles, chunk), role(4 * pair));
        }
        settle::<BYTES, CHUNKS>(&mut floors[pair]);
        path_bases[pair] = pick(&floors[pair], &shuffles);
    }
    let children_floors = children::<BYTES, CHUNKS, PAIRS>(&floors, &is_children);

    let (mut row, mut rows) = (floors, 0);
    for &leaf in steps.leaves() {
        row = floors;
        let (mut child, mut of_child) = (leaf, load_all(&scores[usize::from(leaf)]));
        loop {
            for pair in 0..PAIRS {
                raise::<BYTES, CHUNKS>(&mut row[pair], &path_bases[pair], &of_child);
            }
            rows += 1;
            let Some(parent) = steps.above(child) else { break };
            let (beside, mut first_added) = (steps.beside(parent, child), child);
            for step in beside.iter().rev() {
                let (bases, scores) =
                    (&mut bases[usize::from(step.level) % LEVELS], &load_all(&scores[usize::from(step.node)]));
                if step.end == first_added {
                    // Nothing of this subtree is in the row yet, so the row is its base.
                    for pair in 0..PAIRS {
                        settle::<BYTES, CHUNKS>(&mut row[pair]);
                        bases[pair] = pick(&row[pair], &shuffles);
                        raise::<BYTES, CHUNKS>(&mut row[pair], &bases[pair], scores);
                    }
                } else {
                    for pair in 0..PAIRS {
                        raise::<BYTES, CHUNKS>(&mut row[pair], &bases[pair], scores);
                    }
                }
                first_added = step.node;
            }
            rows += beside.len();
            for row in &mut row {
                settle::<BYTES, CHUNKS>(row);
            }
            let below = children::<BYTES, CHUNKS, PAIRS>(&row, &is_children);
            for chunk in 0..CHUNKS {
                let own = sub::<BYTES>(load(&scores[usize::from(parent)][chunk]), children_floors[chunk]);
                // Any child's score is that of a real mapping, and an only child needs its parent to cover it.
                of_child[chunk] = max::<BYTES>(add::<BYTES>(own, below[chunk]), of_child[chunk]);
                scores[usize::from(parent)][chunk] = split(of_child[chunk])[0];
            }
            child = parent;
        }
    }
    settle::<BYTES, CHUNKS>(&mut row[0]);
    (_mm256_extract_epi32::<3>(row[0][CHUNKS - 1]) as u32 >> (32 - 8 * BYTES), rows)
}

/// Scores each node of `a` alone with each lane's node, two chunks at a time.
#[inline]
#[target_feature(enable = "avx2")]
fn score_nodes<const BYTES: usize, const CHUNKS: usize>(a: &[Node], b: &Lanes, scores: &mut [[[u8; CHUNK]; CHUNKS]]) {
    let (labels, weights) = (b.labels.as_chunks().0, b.weights.as_chunks().0);
    for two in 0..CHUNKS.div_ceil(2) {
        let (first, second) = (2 * two, 2 * two + 1);
        let labels = load_labels([labels[first], labels[second]]);
        let weights = _mm256_blend_epi32::<0xF0>(load(&weights[first]), load(&weights[second]));
        for (scores, node) in scores.iter_mut().zip(a) {
            // A weight fits the low byte of its lane.
            let lesser = _mm256_min_epu8(weights, _mm256_set1_epi8(node.weight as i8));
            let both = split(add::<BYTES>(lesser, _mm256_and_si256(lesser, are_equal(labels, node.label))));
            scores[first] = both[0];
            if second < CHUNKS {
                scores[second] = both[1];
            }
        }
    }
}

/// For each lane, in both halves, the cell of `row` that holds its node's children, or 0 for a leaf.
#[inline]
#[target_feature(enable = "avx2")]
fn children<const BYTES: usize, const CHUNKS: usize, const PAIRS: usize>(
    row: &[[__m256i; CHUNKS]; PAIRS],
    is_children: &[[__m256i; CHUNKS]; PAIRS],
) -> [__m256i; CHUNKS] {
    let mut children = [_mm256_setzero_si256(); CHUNKS];
    for chunk in 0..CHUNKS {
        let next = &mut children[(chunk + 1) % CHUNKS];
        for pair in 0..PAIRS {
            *next = _mm256_or_si256(*next, _mm256_and_si256(row[pair][chunk], is_children[pair][chunk]));
        }
        *next = merge(*next);
    }
    children[0] = shift::<BYTES>(children[0]);
    children
}
