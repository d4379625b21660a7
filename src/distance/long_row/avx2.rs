//! The row operations in AVX2, for 16-bit and 32-bit cells.
//!
//! They compute what the portable ones do. The running maximum is taken inside each 128-bit half by shifts, and
//! carried across halves by one permutation a vector. Most subtrees are small, so most columns find their base in
//! their own half or the one before: two byte shuffles fetch those, and the rest are copied one by one.

use std::arch::x86_64::*;

use super::Sweep;
use super::strip::Strip;
use crate::distance::buffer::{Buffer, recycle};
use crate::distance::cell::{Cell, LANES};

/// A shuffle index that yields zero.
const NONE: u8 = 0x80;

/// A value of this type proves that the processor has AVX2.
#[derive(Clone, Copy)]
pub(in crate::distance) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    /// Runs `work`, which must be inlined to gain anything, compiled for AVX2.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` proves AVX2.
        unsafe { with_avx2(work) }
    }
}

recycle!([[u8; 32]; 2]);

/// Picks cells by a fixed list of indices, whose bounds are checked once for the whole list.
struct Gather {
    indices: Buffer<u32>,
    /// No index is above this.
    greatest: usize,
}

impl Gather {
    #[inline(always)]
    fn new(indices: &[u32]) -> Self {
        let greatest = indices.iter().fold(0, |greatest, &index| index.max(greatest)) as usize;
        Self { indices: indices.iter().copied().collect(), greatest }
    }

    /// Fills whole blocks of `into`.
    #[inline(always)]
    fn pick<C: Cell>(&self, from: &[C], into: &mut [C]) {
        assert!(self.greatest < from.len());
        for (block, indices) in into.as_chunks_mut::<LANES>().0.iter_mut().zip(self.indices.as_chunks::<LANES>().0) {
            for (cell, &index) in block.iter_mut().zip(indices) {
                // SAFETY: `index` is at most `greatest`, which was checked above.
                *cell = unsafe { *from.get_unchecked(index as usize) };
            }
        }
    }
}

/// The gathers of one strip.
pub(super) struct Shuffles {
    _proof: Avx2,
    /// For each vector, the shuffle of its own halves and the shuffle of the halves before them.
    shuffles: Buffer<[[u8; 32]; 2]>,
    /// The columns that the shuffles do not reach, with their bases.
    far: Buffer<(u32, u32)>,
    children: Gather,
    ranks: Gather,
}

impl Shuffles {
    #[inline(always)]
    pub fn new<C: Cell>(proof: Avx2, strip: &Strip<C>) -> Self {
        let (bytes, half) = (size_of::<C>(), 16 / size_of::<C>());
        let mut shuffles = Buffer::filled([[NONE; 32]; 2], strip.width / (2 * half));
        let mut far = Buffer::new();
        for (column, &base) in strip.bases[..strip.width].iter().enumerate() {
            assert!(base as usize <= column);
            let halves_back = column / half - base as usize / half;
            let Some(shuffle) = shuffles[column / (2 * half)].get_mut(halves_back) else {
                far.push((column as u32, base));
                continue;
            };
            let lane = &mut shuffle[column % (2 * half) * bytes..][..bytes];
            for (byte, index) in lane.iter_mut().enumerate() {
                *index = (base as usize % half * bytes + byte) as u8;
            }
        }
        let children =
            &strip.children_columns[strip.new_ranks.start..][..strip.new_ranks.len().next_multiple_of(LANES)];
        let (children, ranks) = (Gather::new(children), Gather::new(&strip.ranks[..strip.width]));
        Self { _proof: proof, shuffles, far, children, ranks }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn max<C>(a: __m256i, b: __m256i) -> __m256i {
    if size_of::<C>() == 2 { _mm256_max_epu16(a, b) } else { _mm256_max_epu32(a, b) }
}

#[inline]
#[target_feature(enable = "avx2")]
fn add<C>(a: __m256i, b: __m256i) -> __m256i {
    if size_of::<C>() == 2 { _mm256_add_epi16(a, b) } else { _mm256_add_epi32(a, b) }
}

/// What the running maximum takes from one vector to the next.
struct Carry {
    /// In each half, the greatest cell of that half, and the greatest cell up to its end.
    totals: __m256i,
    greatest: __m256i,
    /// The shuffle that copies the last cell of each half.
    last: __m256i,
}

impl Carry {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new<C>() -> Self {
        // The compiler would split a shuffle that it knows into two.
        let last = std::hint::black_box(if size_of::<C>() == 2 { 0x0F0E_0F0E } else { 0x0F0E_0D0C });
        Self { totals: _mm256_setzero_si256(), greatest: _mm256_setzero_si256(), last: _mm256_set1_epi32(last) }
    }
}

/// The running maximum of `cells`. The slow permutation reads only totals, so no vector waits for the one before.
#[inline]
#[target_feature(enable = "avx2")]
fn running_max<C>(mut cells: __m256i, carry: &mut Carry) -> __m256i {
    let middle = if size_of::<C>() == 2 { 0x0706_0706 } else { 0x0706_0504 };
    if size_of::<C>() == 2 {
        cells = max::<C>(cells, _mm256_slli_epi64::<16>(cells));
    }
    cells = max::<C>(cells, _mm256_slli_epi64::<32>(cells));
    cells =
        max::<C>(cells, _mm256_shuffle_epi8(cells, _mm256_setr_epi32(-1, -1, middle, middle, -1, -1, middle, middle)));
    let totals = _mm256_shuffle_epi8(cells, carry.last);
    let before = max::<C>(carry.greatest, _mm256_permute2x128_si256::<0x21>(carry.totals, totals));
    (carry.totals, carry.greatest) = (totals, max::<C>(before, totals));
    max::<C>(cells, before)
}

impl<C: Cell> Sweep<C> for Shuffles {
    #[inline(always)]
    fn settle(&mut self, row: &mut [C], base: &[C], scores: &[C]) {
        assert!(base.len() >= row.len() && scores.len() >= row.len());
        let vectors = size_of_val(row) / 32;
        let (row, base, scores) =
            (row.as_mut_ptr().cast::<__m256i>(), base.as_ptr().cast::<__m256i>(), scores.as_ptr().cast::<__m256i>());
        // SAFETY: `self` proves AVX2, and all three slices hold `vectors` vectors.
        unsafe {
            let mut carry = Carry::new::<C>();
            for at in 0..vectors {
                let mapped = add::<C>(base.add(at).read_unaligned(), scores.add(at).read_unaligned());
                row.add(at)
                    .write_unaligned(running_max::<C>(max::<C>(row.add(at).read_unaligned(), mapped), &mut carry));
            }
        }
    }

    #[inline(always)]
    fn settle_leaf(&mut self, _: &Strip<C>, row: &mut [C], bases: &mut [C], from: usize, to: usize, scores: &[C]) {
        assert!(size_of_val(row) == 32 * self.shuffles.len() && scores.len() >= row.len());
        assert!(from.max(to) <= bases.len() && bases.len() - from.max(to) >= row.len());
        let (row, bases, scores) = (row.as_mut_ptr(), bases.as_mut_ptr(), scores.as_ptr().cast::<__m256i>());
        // SAFETY: `self` proves AVX2. The row, the scores and both bases hold a vector for each shuffle, and `new`
        // keeps `far` inside that width.
        unsafe {
            let (from, to) = (bases.add(from).cast::<__m256i>(), bases.add(to));
            let (mut carry, mut previous) = (Carry::new::<C>(), _mm256_setzero_si256());
            for (at, [own, earlier]) in self.shuffles.iter().enumerate() {
                let cells = row.cast::<__m256i>().add(at);
                let mapped = add::<C>(from.add(at).read_unaligned(), scores.add(at).read_unaligned());
                let settled = running_max::<C>(max::<C>(cells.read_unaligned(), mapped), &mut carry);
                cells.write_unaligned(settled);
                let halves_before = _mm256_permute2x128_si256::<0x21>(previous, settled);
                let near = _mm256_or_si256(
                    _mm256_shuffle_epi8(settled, _mm256_loadu_si256(own.as_ptr().cast())),
                    _mm256_shuffle_epi8(halves_before, _mm256_loadu_si256(earlier.as_ptr().cast())),
                );
                to.cast::<__m256i>().add(at).write_unaligned(near);
                previous = settled;
            }
            for &(column, base) in self.far.iter() {
                *to.add(column as usize) = *row.add(base as usize);
            }
        }
    }

    #[inline(always)]
    fn children_scores(&self, _: &Strip<C>, row: &[C], by_new_rank: &mut [C]) {
        self.children.pick(row, by_new_rank);
    }

    #[inline(always)]
    fn spread(&self, _: &Strip<C>, by_rank: &[C], by_column: &mut [C]) {
        self.ranks.pick(by_rank, by_column);
    }
}
