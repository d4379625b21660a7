//! The AVX2 kernel for small trees, where numbering subtrees would cost more than it saves: a row of all the tables
//! is a few registers.
//!
//! The recursion is that of [`long_row`](super::long_row), on preorder suffixes. Lanes hold the second tree's nodes,
//! last node first. A path's level is the number of paths above it, and the tables of one level cover different
//! lanes, so one row serves a whole level. No lane ever passes its ceiling, twice the weight up to it. The lane just
//! before a table is never needed, so it starts at its ceiling: that walls the table off and is the floor of its
//! scores. The two halves of a register hold the same lanes at two levels, so no shuffle crosses them.

mod halves;
mod lanes;

use std::arch::x86_64::*;

use halves::{add, are_equal, load, lower_half, max, settle, shift_in, sub};
use lanes::Lanes;

use super::buffer::{Buffer, recycle};
use super::long_row::Avx2;
use super::tree::{Node, end, total_weight};

/// The bytes in half a register, and the most in a row. A lane is one byte, or two if the weights need it.
const CHUNK: usize = 16;
const ROW: usize = 6 * CHUNK;
const MAX_NODES: usize = 160;
/// Up to this many bytes a row waits on the row before, not on its own width, so the larger tree should be the lanes.
const FREE_ROW: usize = 2 * CHUNK;

recycle!(__m256i, [u8; CHUNK]);

/// The best score, if the trees are small enough and the processor has AVX2. Adds the cells filled to `cells`.
pub(super) fn score(a: &[Node], b: &[Node], cells: &mut u64) -> Option<u32> {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if longer.len() > MAX_NODES {
        return None;
    }
    let lane_bytes = |weight: u32| if 2 * weight <= u8::MAX.into() { 1 } else { 2 };
    let is_free = longer.len() <= FREE_ROW && longer.len() * lane_bytes(total_weight(longer)) <= FREE_ROW;
    let (a, b) = if is_free { (shorter, longer) } else { (longer, shorter) };
    let weight = total_weight(b);
    if lane_bytes(weight) == 1 { score_in::<1>(a, b, weight, cells) } else { score_in::<2>(a, b, weight, cells) }
}

fn score_in<const BYTES: usize>(a: &[Node], b: &[Node], b_weight: u32, cells: &mut u64) -> Option<u32> {
    macro_rules! by_chunks_and_pairs {
        ($($chunks:literal)+) => {
            [$([sweep::<BYTES, $chunks, 1>, sweep::<BYTES, $chunks, 2>, sweep::<BYTES, $chunks, 3>]),+]
        };
    }
    type Sweep = unsafe fn(&[Node], &Lanes, &mut u64) -> u32;
    let sweeps: &[[Sweep; 3]; ROW / CHUNK] = &const { by_chunks_and_pairs!(1 2 3 4 5 6) };
    let (_proof, sweeps) = (Avx2::detect()?, sweeps.get((b.len() * BYTES - 1) / CHUNK)?);
    let lanes = Lanes::new::<BYTES>(b, b_weight);
    let sweep = sweeps.get((lanes.levels - 1) / 2)?;
    // SAFETY: `_proof` shows that the processor has AVX2.
    Some(unsafe { sweep(a, &lanes, cells) })
}

/// Runs the tables of `a` over `CHUNKS` times 16 bytes at `PAIRS` times 2 levels.
#[target_feature(enable = "avx2")]
fn sweep<const BYTES: usize, const CHUNKS: usize, const PAIRS: usize>(a: &[Node], b: &Lanes, cells: &mut u64) -> u32 {
    let zero = _mm256_setzero_si256();
    let chunk_of = |lanes: &[u8; ROW], chunk: usize| load(&lanes.as_chunks().0[chunk]);
    let (mut floors, mut is_children) = ([[zero; CHUNKS]; PAIRS], [[zero; CHUNKS]; PAIRS]);
    for pair in 0..PAIRS {
        let levels = _mm256_setr_m128i(_mm_set1_epi8(2 * pair as i8), _mm_set1_epi8(2 * pair as i8 + 1));
        for chunk in 0..CHUNKS {
            let is_wall = _mm256_cmpeq_epi8(chunk_of(&b.walls, chunk), levels);
            floors[pair][chunk] = _mm256_and_si256(is_wall, chunk_of(&b.ceilings, chunk));
            is_children[pair][chunk] = _mm256_cmpeq_epi8(chunk_of(&b.children, chunk), levels);
        }
        settle::<BYTES, CHUNKS>(&mut floors[pair]);
    }
    // By chunk, then by the chunk that its bases are picked from. An index outside that chunk gets its top bit set.
    let mut shuffles = [[zero; CHUNKS]; CHUNKS];
    for (chunk, shuffles) in shuffles.iter_mut().enumerate() {
        for (from, shuffle) in shuffles.iter_mut().enumerate().take(chunk + 1) {
            let index = _mm256_sub_epi8(chunk_of(&b.bases, chunk), _mm256_set1_epi8((from * CHUNK) as i8));
            *shuffle = _mm256_adds_epu8(index, _mm256_set1_epi8(0x70));
        }
    }

    // By node of `a`, the best score with it mapped to each lane's node. Its children's part is added on its path.
    let mut scores = Buffer::filled([0; CHUNK], a.len() * CHUNKS);
    let scores = &mut scores.as_chunks_mut::<CHUNKS>().0[..a.len()];
    for (scores, node) in scores.iter_mut().zip(a) {
        for (chunk, (scores, labels)) in scores.iter_mut().zip(b.labels.as_chunks().0).enumerate() {
            // A weight fits the low byte of its lane.
            let lesser = _mm256_min_epu8(chunk_of(&b.weights, chunk), _mm256_set1_epi8(node.weight as i8));
            *scores = lower_half(add::<BYTES>(lesser, _mm256_and_si256(lesser, are_equal(labels, node.label))));
        }
    }
    // By leaf of `a`, each lane's base in the row before that leaf.
    let mut bases = Buffer::filled(zero, a.len() * CHUNKS * PAIRS);
    let bases = &mut bases.as_chunks_mut::<CHUNKS>().0.as_chunks_mut::<PAIRS>().0[..a.len()];

    let (mut row, mut rows_filled) = (floors, 0);
    for &top in inner_tops(a).iter().rev() {
        let (top, table_end) = (top as usize, end(a, top as usize));
        row = floors;
        for i in (top..table_end).rev() {
            if a[i].size == 1 {
                for pair in 0..PAIRS {
                    settle::<BYTES, CHUNKS>(&mut row[pair]);
                    for chunk in 0..CHUNKS {
                        let mut picked = zero;
                        for from in 0..chunk + 1 {
                            picked =
                                _mm256_or_si256(picked, _mm256_shuffle_epi8(row[pair][from], shuffles[chunk][from]));
                        }
                        bases[i][pair][chunk] = picked;
                    }
                }
            } else if end(a, i) == table_end {
                let mut children = [zero; CHUNKS];
                for pair in 0..PAIRS {
                    settle::<BYTES, CHUNKS>(&mut row[pair]);
                    for chunk in 0..CHUNKS {
                        let above_floor = sub::<BYTES>(row[pair][chunk], floors[pair][chunk]);
                        let own_level = _mm256_and_si256(above_floor, is_children[pair][chunk]);
                        children[chunk] = _mm256_or_si256(children[chunk], own_level);
                    }
                }
                let mut before = zero;
                for (scores, children) in scores[i].iter_mut().zip(children) {
                    let children = _mm256_or_si256(children, _mm256_permute2x128_si256::<1>(children, children));
                    *scores = lower_half(add::<BYTES>(load(scores), shift_in::<BYTES>(before, children)));
                    before = children;
                }
            }
            for (row, bases) in row.iter_mut().zip(&bases[end(a, i) - 1]) {
                for ((cells, &base), scores) in row.iter_mut().zip(bases).zip(&scores[i]) {
                    *cells = max::<BYTES>(*cells, add::<BYTES>(base, load(scores)));
                }
            }
        }
        rows_filled += table_end - top;
    }
    *cells += (rows_filled * CHUNKS * CHUNK / BYTES * 2 * PAIRS) as u64;
    settle::<BYTES, CHUNKS>(&mut row[0]);
    _mm256_extract_epi32::<3>(row[0][CHUNKS - 1]) as u32 >> (32 - 8 * BYTES)
}

/// The root, and the other inner nodes at which a path of last children starts, in preorder.
fn inner_tops(nodes: &[Node]) -> Buffer<u32> {
    let (mut tops, mut is_end) = (Buffer::filled(0, nodes.len()), [false; MAX_NODES + 1]);
    let mut count = 0;
    for (index, node) in nodes.iter().enumerate() {
        tops[count] = index as u32;
        count += usize::from(!std::mem::replace(&mut is_end[index + node.size as usize], true) & (node.size > 1));
    }
    tops.truncate(count.max(1));
    tops
}
