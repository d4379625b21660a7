//! Turns label names into the small integers that the kernels compare.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;

const PACKED_BYTES: usize = 32;

/// A short name padded with zeros, with its length in the last byte. Comparing two takes no loop over a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Packed([u64; PACKED_BYTES / 8]);

impl Packed {
    #[inline(always)]
    fn new(bytes: &[u8; PACKED_BYTES], len: usize) -> Self {
        static MASKS: [[u8; PACKED_BYTES]; 2] = [[0xFF; PACKED_BYTES], [0; PACKED_BYTES]];
        let mask = MASKS.as_flattened()[PACKED_BYTES - len..][..PACKED_BYTES].as_chunks().0;
        let word = |at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]) & u64::from_le_bytes(mask[at]);
        Self([word(0), word(1), word(2), word(3) | (len as u64) << 56])
    }
}

impl Hash for Packed {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let fold = |a: u64, b: u64| {
            let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xBF58_476D_1CE4_E5B9);
            (product >> 64) as u64 ^ product as u64
        };
        state.write_u64(fold(self.0[0], self.0[1]) ^ fold(self.0[2], self.0[3]).rotate_left(32));
    }
}

/// Gives each distinct label name a number. Trees are comparable only if their labels come from one `Labels`.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    short: FxHashMap<Packed, u32>,
    long: FxHashMap<Box<[u8]>, u32>,
}

impl Labels {
    /// Starts with no names.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of `name`. New names count up from 0.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.intern_part(name.as_bytes(), 0..name.len())
    }

    /// The number of `text[name]`. Seeing the text after the name allows a read of fixed length.
    #[inline(always)]
    pub(super) fn intern_part(&mut self, text: &[u8], name: Range<usize>) -> u32 {
        let known = match text[name.start..].first_chunk() {
            Some(bytes) if name.len() < PACKED_BYTES => self.short.get(&Packed::new(bytes, name.len())).copied(),
            _ => None,
        };
        known.unwrap_or_else(|| self.intern_slowly(&text[name]))
    }

    #[cold]
    fn intern_slowly(&mut self, name: &[u8]) -> u32 {
        let next = (self.short.len() + self.long.len()) as u32;
        if name.len() < PACKED_BYTES {
            let mut padded = [0; PACKED_BYTES];
            padded[..name.len()].copy_from_slice(name);
            return *self.short.entry(Packed::new(&padded, name.len())).or_insert(next);
        }
        self.long.get(name).copied().unwrap_or_else(|| *self.long.entry(name.into()).or_insert(next))
    }
}
