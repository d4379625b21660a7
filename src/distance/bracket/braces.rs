//! Finds braces 32 bytes at a time, with AVX2.

use std::arch::x86_64::*;
use std::mem::transmute;

pub(super) const BLOCK: usize = 32;

/// By byte, the places of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let (mut places, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut bits, mut found) = (byte, 0);
        while bits != 0 {
            places[byte][found] = bits.trailing_zeros() as u16;
            (bits, found) = (bits & (bits - 1), found + 1);
        }
        byte += 1;
    }
    places
};

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load(block: &[u8; BLOCK]) -> __m256i {
    // SAFETY: the block is 32 bytes long, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(block.as_ptr().cast()) }
}

/// A bit for each byte of `block` that is `byte`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn bits(block: __m256i, byte: u8) -> u32 {
    _mm256_movemask_epi8(_mm256_cmpeq_epi8(block, _mm256_set1_epi8(byte as i8))) as u32
}

/// Writes down the place after each opening brace and counts them, if only braces follow a closing one and there is
/// no backslash.
#[target_feature(enable = "avx2,popcnt")]
pub(super) fn find_starts(padded: &[u8], starts: &mut [u16]) -> Option<usize> {
    let (mut count, mut faults, mut last_closes, mut offset) = (0, 0, 0, _mm_set1_epi16(1));
    for block in padded.as_chunks::<BLOCK>().0 {
        let block = load(block);
        let (opens, closes) = (bits(block, b'{'), bits(block, b'}'));
        faults |= bits(block, b'\\') | (closes << 1 | last_closes) & !(opens | closes);
        last_closes = closes >> 31;
        let (room, mut found) = (&mut starts[count..][..BLOCK], 0);
        // Writing eight and keeping some is cheaper than a loop of unpredictable length.
        for byte in opens.to_le_bytes() {
            // SAFETY: both types are 16 bytes, and all bit patterns are valid in each.
            let places = unsafe {
                let places = transmute::<[u16; 8], __m128i>(SET_BITS[usize::from(byte)]);
                transmute::<__m128i, [u16; 8]>(_mm_add_epi16(places, offset))
            };
            room[found..][..8].copy_from_slice(&places);
            found += byte.count_ones() as usize;
            offset = _mm_add_epi16(offset, _mm_set1_epi16(8));
        }
        count += found;
    }
    (faults == 0).then_some(count)
}
