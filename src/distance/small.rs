//! The AVX2 kernel for small trees, where numbering subtrees would cost more than it saves: a row of all the tables
//! is a few registers of bytes.
//!
//! The recursion is that of [`long_row`](super::long_row), on preorder suffixes. Lanes hold the second tree's nodes,
//! last node first. A path's level is the number of paths above it, and the tables of one level cover different
//! lanes, so one row serves a whole level. No lane ever passes its ceiling, twice the weight up to it. The lane just
//! before a table is never needed, so it starts at its ceiling: that walls the table off and is the floor of its
//! scores. The two halves of a register hold the same lanes at two levels, so no shuffle crosses them.

use std::arch::x86_64::*;

use super::buffer::{Buffer, recycle};
use super::long_row::Avx2;
use super::tree::{Node, end, total_weight};

const CHUNK: usize = 16;
const MAX_COLUMNS: usize = 6 * CHUNK;
const MAX_ROWS: usize = 160;
/// Up to here a row waits on the row before, not on its own width, so the larger tree makes the better columns.
const FREE_COLUMNS: usize = 2 * CHUNK;
/// No lane and no level. As a shuffle index, it yields zero.
const NONE: u8 = 0xFF;

recycle!(__m256i, [u8; CHUNK]);

/// The second tree, by lane.
struct Columns {
    labels: [u32; MAX_COLUMNS],
    weights: [u8; MAX_COLUMNS],
    ceilings: [u8; MAX_COLUMNS],
    /// The lane before this node's subtree.
    bases: [u8; MAX_COLUMNS],
    /// The level of the table that starts in the next lane.
    walls: [u8; MAX_COLUMNS],
    /// The level at which this lane holds the children of the next lane's node.
    children: [u8; MAX_COLUMNS],
    levels: usize,
}

impl Columns {
    #[inline(always)]
    fn new(nodes: &[Node], weight: u32) -> Self {
        let (zeros, none) = ([0; MAX_COLUMNS], [NONE; MAX_COLUMNS]);
        let labels = [0; MAX_COLUMNS];
        let mut columns =
            Self { labels, weights: zeros, ceilings: zeros, bases: none, walls: none, children: none, levels: 1 };
        let (mut ceiling, mut path_ends, mut level, mut follows_leaf) = (2 * weight as u8, 1u128, 0, false);
        for (lane, node) in (0..nodes.len().min(MAX_COLUMNS)).rev().zip(nodes) {
            (columns.labels[lane], columns.weights[lane], columns.ceilings[lane]) = (node.label, node.weight, ceiling);
            columns.bases[lane] = (lane as u8).wrapping_sub(node.size as u8);
            columns.walls[lane] = if follows_leaf { level } else { NONE };
            columns.children[lane] = if follows_leaf { NONE } else { level };
            // A path closes at its leaf, and opens at the first node that ends where it does.
            let path_end = 1 << (lane + 1 - node.size as usize);
            level = level - u8::from(follows_leaf) + u8::from(path_ends & path_end == 0);
            (ceiling, path_ends, follows_leaf) = (ceiling - 2 * node.weight, path_ends | path_end, node.size == 1);
            columns.levels = columns.levels.max(usize::from(!follows_leaf) * (usize::from(level) + 1));
        }
        columns
    }
}

/// The best score, if the trees are small enough. Adds the cells that it fills to `cells`.
pub(super) fn score(a: &[Node], b: &[Node], cells: &mut u64) -> Option<u32> {
    let (shorter, longer) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let (rows, columns) = if longer.len() <= FREE_COLUMNS { (shorter, longer) } else { (longer, shorter) };
    if rows.len() > MAX_ROWS || columns.len() > MAX_COLUMNS {
        return None;
    }
    let weight = Some(total_weight(columns)).filter(|weight| 2 * weight <= u8::MAX.into())?;
    let _proof = Avx2::detect()?;
    let (chunks, columns) = (columns.len().div_ceil(CHUNK), Columns::new(columns, weight));
    macro_rules! sweeps {
        ($($chunks:literal)+) => {
            [$([sweep::<$chunks, 1>, sweep::<$chunks, 2>, sweep::<$chunks, 3>]),+]
        };
    }
    type Sweep = unsafe fn(&[Node], &Columns, &mut u64) -> u32;
    const SWEEPS: [[Sweep; 3]; MAX_COLUMNS / CHUNK] = sweeps!(1 2 3 4 5 6);
    let sweep = SWEEPS[chunks - 1].get((columns.levels - 1) / 2)?;
    // SAFETY: `_proof` shows that the processor has AVX2.
    Some(unsafe { sweep(rows, &columns, cells) })
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(chunk: &[u8; CHUNK]) -> __m256i {
    // SAFETY: the chunk is 16 bytes long, and the load needs no alignment.
    _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(chunk.as_ptr().cast()) })
}

#[inline]
#[target_feature(enable = "avx2")]
fn lower_half(vector: __m256i) -> [u8; CHUNK] {
    // SAFETY: both types are 16 bytes, and all bit patterns are valid in each.
    unsafe { std::mem::transmute(_mm256_castsi256_si128(vector)) }
}

/// Takes the running maximum of the two levels in `row`.
#[inline]
#[target_feature(enable = "avx2")]
fn settle<const CHUNKS: usize>(row: &mut [__m256i; CHUNKS]) {
    let mut carry = _mm256_setzero_si256();
    for cells in row {
        *cells = _mm256_max_epu8(*cells, _mm256_slli_epi64::<8>(*cells));
        *cells = _mm256_max_epu8(*cells, _mm256_slli_epi64::<16>(*cells));
        *cells = _mm256_max_epu8(*cells, _mm256_slli_epi64::<32>(*cells));
        let middle = 0x0707_0707_0707_0707;
        *cells = _mm256_max_epu8(*cells, _mm256_shuffle_epi8(*cells, _mm256_setr_epi64x(-1, middle, -1, middle)));
        let total = _mm256_shuffle_epi8(*cells, _mm256_set1_epi8(15));
        (*cells, carry) = (_mm256_max_epu8(*cells, carry), _mm256_max_epu8(total, carry));
    }
}

/// Runs the tables of `a` over `CHUNKS` times 16 lanes at `PAIRS` times 2 levels.
#[target_feature(enable = "avx2")]
fn sweep<const CHUNKS: usize, const PAIRS: usize>(a: &[Node], b: &Columns, cells: &mut u64) -> u32 {
    let zero = _mm256_setzero_si256();
    let chunk_of = |lanes: &[u8; MAX_COLUMNS], chunk: usize| load(&lanes.as_chunks().0[chunk]);
    let (mut floors, mut is_children) = ([[zero; CHUNKS]; PAIRS], [[zero; CHUNKS]; PAIRS]);
    for pair in 0..PAIRS {
        let levels = _mm256_setr_m128i(_mm_set1_epi8(2 * pair as i8), _mm_set1_epi8(2 * pair as i8 + 1));
        for chunk in 0..CHUNKS {
            let is_wall = _mm256_cmpeq_epi8(chunk_of(&b.walls, chunk), levels);
            floors[pair][chunk] = _mm256_and_si256(is_wall, chunk_of(&b.ceilings, chunk));
            is_children[pair][chunk] = _mm256_cmpeq_epi8(chunk_of(&b.children, chunk), levels);
        }
        settle(&mut floors[pair]);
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
        for (lane, score) in scores.as_flattened_mut().iter_mut().enumerate() {
            let lesser = node.weight.min(b.weights[lane]);
            *score = lesser + if node.label == b.labels[lane] { lesser } else { 0 };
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
                    settle(&mut row[pair]);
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
                    settle(&mut row[pair]);
                    for chunk in 0..CHUNKS {
                        let above_floor = _mm256_sub_epi8(row[pair][chunk], floors[pair][chunk]);
                        let own_level = _mm256_and_si256(above_floor, is_children[pair][chunk]);
                        children[chunk] = _mm256_or_si256(children[chunk], own_level);
                    }
                }
                let mut before = zero;
                for (scores, children) in scores[i].iter_mut().zip(children) {
                    let children = _mm256_or_si256(children, _mm256_permute2x128_si256::<1>(children, children));
                    *scores = lower_half(_mm256_add_epi8(load(scores), _mm256_alignr_epi8::<15>(children, before)));
                    before = children;
                }
            }
            for (row, bases) in row.iter_mut().zip(&bases[end(a, i) - 1]) {
                for ((cells, &base), scores) in row.iter_mut().zip(bases).zip(&scores[i]) {
                    *cells = _mm256_max_epu8(*cells, _mm256_add_epi8(base, load(scores)));
                }
            }
        }
        rows_filled += table_end - top;
    }
    *cells += (rows_filled * CHUNKS * CHUNK * 2 * PAIRS) as u64;
    settle(&mut row[0]);
    lower_half(row[0][CHUNKS - 1])[CHUNK - 1].into()
}

/// The root, and the other inner nodes at which a path of last children starts, in preorder.
fn inner_tops(nodes: &[Node]) -> Buffer<u32> {
    let (mut tops, mut is_end) = (Buffer::filled(0, nodes.len()), [false; MAX_ROWS + 1]);
    let mut count = 0;
    for (index, node) in nodes.iter().enumerate() {
        tops[count] = index as u32;
        count += usize::from(!std::mem::replace(&mut is_end[index + node.size as usize], true) & (node.size > 1));
    }
    tops.truncate(count.max(1));
    tops
}
