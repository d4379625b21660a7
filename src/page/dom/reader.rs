//! Gives the tokenizer its text, and finds the next sign that it waits for 16 bytes at a time.

use std::convert::Infallible;

use wide::u8x16;

pub(super) struct Reader<'a>(pub &'a [u8]);

/// `signs` is a constant wherever this is inlined.
#[inline(always)]
pub(super) fn find(text: &[u8], signs: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks::<16>();
    for (index, &block) in blocks.iter().enumerate() {
        let block = u8x16::from_array(block);
        let found = signs.iter().fold(u8x16::splat(0), |found, &sign| found | block.simd_eq(u8x16::splat(sign)));
        if found.to_bitmask() != 0 {
            return index * 16 + found.to_bitmask().trailing_zeros() as usize;
        }
    }
    blocks.len() * 16 + rest.iter().take_while(|byte| !signs.contains(byte)).count()
}

impl html5gum::Reader for Reader<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        Ok(self.0.split_off_first().copied())
    }

    #[inline(always)]
    fn try_read_string(&mut self, wanted: &[u8], case_sensitive: bool) -> Result<bool, Infallible> {
        let is_same = |(a, b): (&u8, &u8)| a == b || (!case_sensitive && a.eq_ignore_ascii_case(b));
        let is_next = self.0.len() >= wanted.len() && self.0.iter().zip(wanted).all(is_same);
        self.0 = &self.0[if is_next { wanted.len() } else { 0 }..];
        Ok(is_next)
    }

    /// One sign, or all that stands before the next one.
    #[inline(always)]
    fn read_until<'b>(&'b mut self, signs: &[u8], _: &'b mut [u8; 4]) -> Result<Option<&'b [u8]>, Infallible> {
        let Some(&first) = self.0.first() else { return Ok(None) };
        let length =
            if signs.iter().fold(false, |is_sign, &sign| is_sign | (sign == first)) { 1 } else { find(self.0, signs) };
        Ok(self.0.split_off(..length))
    }
}
