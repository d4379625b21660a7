//! Operations that treat the two halves of an AVX2 register alike, on lanes of one or two bytes.

use std::arch::x86_64::*;

use super::CHUNK;

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn max<const BYTES: usize>(a: __m256i, b: __m256i) -> __m256i {
    if BYTES == 1 { _mm256_max_epu8(a, b) } else { _mm256_max_epu16(a, b) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn add<const BYTES: usize>(a: __m256i, b: __m256i) -> __m256i {
    if BYTES == 1 { _mm256_add_epi8(a, b) } else { _mm256_add_epi16(a, b) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn sub<const BYTES: usize>(a: __m256i, b: __m256i) -> __m256i {
    if BYTES == 1 { _mm256_sub_epi8(a, b) } else { _mm256_sub_epi16(a, b) }
}

/// `cells` one lane further on, after the last lane of `before`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn shift_in<const BYTES: usize>(before: __m256i, cells: __m256i) -> __m256i {
    if BYTES == 1 { _mm256_alignr_epi8::<15>(cells, before) } else { _mm256_alignr_epi8::<14>(cells, before) }
}

/// In the lower half, a byte of ones for each of `labels` that is `label`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn are_equal(labels: &[u32; CHUNK], label: u32) -> __m256i {
    // SAFETY: both types are 64 bytes, and all bit patterns are valid in each.
    let [a, b, c, d] = unsafe { std::mem::transmute::<[u32; CHUNK], [__m128i; 4]>(*labels) };
    let is_equal = |four: __m128i| _mm_cmpeq_epi32(four, _mm_set1_epi32(label as i32));
    let (low, high) = (_mm_packs_epi32(is_equal(a), is_equal(b)), _mm_packs_epi32(is_equal(c), is_equal(d)));
    _mm256_zextsi128_si256(_mm_packs_epi16(low, high))
}

/// The chunk in both halves.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load(chunk: &[u8; CHUNK]) -> __m256i {
    // SAFETY: the chunk is 16 bytes long, and the load needs no alignment.
    _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(chunk.as_ptr().cast()) })
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn lower_half(vector: __m256i) -> [u8; CHUNK] {
    // SAFETY: both types are 16 bytes, and all bit patterns are valid in each.
    unsafe { std::mem::transmute(_mm256_castsi256_si128(vector)) }
}

/// Takes the running maximum of the two levels in `row`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn settle<const BYTES: usize, const CHUNKS: usize>(row: &mut [__m256i; CHUNKS]) {
    let (middle, last) = if BYTES == 1 { (0x0707_0707_0707_0707, 0x0F0F) } else { (0x0706_0706_0706_0706, 0x0F0E) };
    let mut carry = _mm256_setzero_si256();
    for cells in row {
        if BYTES == 1 {
            *cells = max::<BYTES>(*cells, _mm256_slli_epi64::<8>(*cells));
        }
        *cells = max::<BYTES>(*cells, _mm256_slli_epi64::<16>(*cells));
        *cells = max::<BYTES>(*cells, _mm256_slli_epi64::<32>(*cells));
        *cells = max::<BYTES>(*cells, _mm256_shuffle_epi8(*cells, _mm256_setr_epi64x(-1, middle, -1, middle)));
        let total = _mm256_shuffle_epi8(*cells, _mm256_set1_epi16(last));
        (*cells, carry) = (max::<BYTES>(*cells, carry), max::<BYTES>(total, carry));
    }
}
