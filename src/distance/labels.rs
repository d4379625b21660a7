//! Turns label names into the small integers that the kernels compare.

use std::ops::Range;

use rustc_hash::FxHashMap;

const PACKED_BYTES: usize = 32;
/// No UTF-8 text holds this byte, so a name that is padded with it needs no length.
const PADDING: u8 = 0xFF;
/// The table is kept this sparse because a second probe is a mispredicted branch.
const SLOTS_A_NAME: usize = 4;
const VACANT: u32 = u32::MAX;

/// What the hash multiplies each two bytes of a name by: primes, so that two changes seldom cancel.
pub(super) const FACTORS: [i16; PACKED_BYTES / 2] =
    [32749, 17389, 29021, 21269, 19471, 31193, 23833, 27449, 25307, 18433, 30241, 22307, 20341, 28151, 24671, 26513];

/// The bytes that, joined to a name of this length with `|`, pad it.
#[inline(always)]
pub(super) fn padding(len: usize) -> &'static [u8; PACKED_BYTES] {
    static MASKS: [[u8; PACKED_BYTES]; 2] = [[0; PACKED_BYTES], [PADDING; PACKED_BYTES]];
    &MASKS.as_flattened()[PACKED_BYTES - len..].as_chunks().0[0]
}

/// A short name, padded. Comparing two takes no loop over a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub(super) struct Packed(pub [u8; PACKED_BYTES]);

impl Packed {
    /// Equals no name, since it is not UTF-8.
    const NONE: Self = Self([PADDING - 1; PACKED_BYTES]);

    #[inline(always)]
    fn new(bytes: &[u8; PACKED_BYTES], len: usize) -> Self {
        let (mut packed, mask) = (*bytes, padding(len));
        for at in 0..PACKED_BYTES {
            packed[at] |= mask[at];
        }
        Self(packed)
    }

    /// Two sums of products, which the AVX2 reader gets in five instructions.
    #[inline(always)]
    fn hash(&self) -> u32 {
        let mut sums = [0i32; 2];
        for (at, &two) in self.0.as_chunks().0.iter().enumerate() {
            let product = i32::from(i16::from_le_bytes(two)) * i32::from(FACTORS[at]);
            sums[at / 2 % 2] = sums[at / 2 % 2].wrapping_add(product);
        }
        mix(u64::from(sums[0] as u32) | u64::from(sums[1] as u32) << 32)
    }
}

/// The hash of a name with these two sums.
#[inline(always)]
pub(super) fn mix(sums: u64) -> u32 {
    // The high bytes of a product are the well mixed ones.
    sums.wrapping_mul(0x9E37_79B9_7F4A_7C15).swap_bytes() as u32
}

#[inline(always)]
fn first_slot(slots: &[u32], hash: u32) -> usize {
    hash as usize & slots.len().wrapping_sub(1)
}

/// The names that one probe finds.
#[derive(Clone, Copy)]
pub(super) struct Guesses<'a> {
    short: &'a [Packed],
    slots: &'a [u32],
}

impl<'a> Guesses<'a> {
    /// The name that most likely has this hash, with its number.
    #[inline(always)]
    pub fn get(self, hash: u32) -> Option<(u32, &'a Packed)> {
        let number = *self.slots.get(first_slot(self.slots, hash))?;
        Some((number, self.short.get(number as usize)?))
    }
}

/// Gives each distinct label name a number. Trees are comparable only if their labels come from one `Labels`.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// By number; `NONE` for a long name.
    short: Vec<Packed>,
    /// The numbers of the short names by hash, with linear probing.
    slots: Vec<u32>,
    long: FxHashMap<Box<[u8]>, u32>,
}

impl Labels {
    /// Starts with no names.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of `name`. New names count up from 0.
    pub fn intern(&mut self, name: &str) -> u32 {
        let mut padded = [0; PACKED_BYTES];
        let Some(start) = padded.get_mut(..name.len()) else { return self.intern_long(name.as_bytes()) };
        start.copy_from_slice(name.as_bytes());
        self.intern_part(&padded, 0..name.len())
    }

    /// The number of `text[name]`, which is UTF-8. `text` has at least `PACKED_BYTES` from the start of the name.
    #[inline(always)]
    pub(super) fn intern_part(&mut self, text: &[u8], name: Range<usize>) -> u32 {
        if name.len() > PACKED_BYTES {
            return self.intern_long(&text[name]);
        }
        let name = Packed::new(text[name.start..].first_chunk().expect("the text is padded"), name.len());
        let hash = name.hash();
        match self.guesses().get(hash) {
            Some((number, guess)) if *guess == name => number,
            _ => self.intern_short(&name, hash),
        }
    }

    #[inline(always)]
    pub(super) fn guesses(&self) -> Guesses<'_> {
        Guesses { short: &self.short, slots: &self.slots }
    }

    /// The slot that holds `name`, or the vacant one for it.
    fn slot(&self, name: &Packed, hash: u32) -> usize {
        let mut slot = first_slot(&self.slots, hash);
        while self.short.get(self.slots[slot] as usize).is_some_and(|known| known != name) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[cold]
    pub(super) fn intern_short(&mut self, name: &Packed, hash: u32) -> u32 {
        if self.slots.len() <= SLOTS_A_NAME * self.short.len() {
            self.grow();
        }
        let (first, slot) = (first_slot(&self.slots, hash), self.slot(name, hash));
        if self.slots[slot] == VACANT {
            self.slots[slot] = self.short.len() as u32;
            self.short.push(*name);
        }
        // A name tends to recur soon, so it becomes the guess. No vacancy lies between the two, so both stay in reach.
        self.slots.swap(first, slot);
        self.slots[first]
    }

    #[cold]
    fn intern_long(&mut self, name: &[u8]) -> u32 {
        self.long.get(name).copied().unwrap_or_else(|| {
            let next = self.short.len() as u32;
            self.long.insert(name.into(), next);
            self.short.push(Packed::NONE);
            next
        })
    }

    fn grow(&mut self) {
        self.slots = vec![VACANT; (2 * SLOTS_A_NAME * self.short.len()).next_power_of_two().max(64)];
        for (number, name) in (0..).zip(&self.short).filter(|&(_, name)| *name != Packed::NONE) {
            let slot = self.slot(name, name.hash());
            self.slots[slot] = number;
        }
    }
}
