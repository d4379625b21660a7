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

/// `cells` one place further on, after a zero.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn shift<const BYTES: usize>(cells: __m256i) -> __m256i {
    if BYTES == 1 { _mm256_bslli_epi128::<1>(cells) } else { _mm256_bslli_epi128::<2>(cells) }
}

/// In both halves, the bits that are set in either.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn merge(cells: __m256i) -> __m256i {
    _mm256_or_si256(cells, _mm256_permute2x128_si256::<1>(cells, cells))
}

/// The labels of two chunks, one in each half.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load_labels(chunks: [[u32; CHUNK]; 2]) -> [__m256i; 4] {
    // SAFETY: both types are 128 bytes, and all bit patterns are valid in each.
    let [[a, b, c, d], [e, f, g, h]] = unsafe { std::mem::transmute::<[[u32; CHUNK]; 2], [[__m128i; 4]; 2]>(chunks) };
    [_mm256_setr_m128i(a, e), _mm256_setr_m128i(b, f), _mm256_setr_m128i(c, g), _mm256_setr_m128i(d, h)]
}

/// A byte of ones for each of `labels` that is `label`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn are_equal([a, b, c, d]: [__m256i; 4], label: u32) -> __m256i {
    let is_equal = |eight: __m256i| _mm256_cmpeq_epi32(eight, _mm256_set1_epi32(label as i32));
    _mm256_packs_epi16(_mm256_packs_epi32(is_equal(a), is_equal(b)), _mm256_packs_epi32(is_equal(c), is_equal(d)))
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
pub(super) fn load_all<const CHUNKS: usize>(chunks: &[[u8; CHUNK]; CHUNKS]) -> [__m256i; CHUNKS] {
    let mut loaded = [_mm256_setzero_si256(); CHUNKS];
    for (loaded, chunk) in loaded.iter_mut().zip(chunks) {
        *loaded = load(chunk);
    }
    loaded
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn split(vector: __m256i) -> [[u8; CHUNK]; 2] {
    // SAFETY: both types are 32 bytes, and all bit patterns are valid in each.
    unsafe { std::mem::transmute(vector) }
}

/// Takes the running maximum of the two levels in `row`. Neighbouring lanes are in neighbouring chunks, so only the
/// last chunk is scanned sideways.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn settle<const BYTES: usize, const CHUNKS: usize>(row: &mut [__m256i; CHUNKS]) {
    for chunk in 1..CHUNKS {
        row[chunk] = max::<BYTES>(row[chunk], row[chunk - 1]);
    }
    let mut before = if CHUNKS == 1 { row[0] } else { shift::<BYTES>(row[CHUNKS - 1]) };
    if BYTES == 1 {
        before = max::<BYTES>(before, _mm256_bslli_epi128::<1>(before));
    }
    before = max::<BYTES>(before, _mm256_bslli_epi128::<2>(before));
    before = max::<BYTES>(before, _mm256_bslli_epi128::<4>(before));
    before = max::<BYTES>(before, _mm256_bslli_epi128::<8>(before));
    for cells in row {
        *cells = max::<BYTES>(*cells, before);
    }
}

/// Picks each lane's base from `row`. `shuffles` is by chunk, then by the chunk that is picked from.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn pick<const CHUNKS: usize>(
    row: &[__m256i; CHUNKS],
    shuffles: &[[__m256i; CHUNKS]; CHUNKS],
) -> [__m256i; CHUNKS] {
    let mut picked = [_mm256_setzero_si256(); CHUNKS];
    for chunk in 0..CHUNKS {
        for from in 0..CHUNKS {
            picked[chunk] = _mm256_or_si256(picked[chunk], _mm256_shuffle_epi8(row[from], shuffles[chunk][from]));
        }
    }
    picked
}

/// Raises `row` to `bases + scores`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn raise<const BYTES: usize, const CHUNKS: usize>(
    row: &mut [__m256i; CHUNKS],
    bases: &[__m256i; CHUNKS],
    scores: &[__m256i; CHUNKS],
) {
    for chunk in 0..CHUNKS {
        row[chunk] = max::<BYTES>(row[chunk], add::<BYTES>(bases[chunk], scores[chunk]));
    }
}
