//! Turns label names into the small integers that the kernels compare.

use rustc_hash::FxHashMap;

/// Gives each distinct label name a number. Trees are comparable only if their labels come from one `Labels`.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    numbers: FxHashMap<Box<[u8]>, u32>,
}

impl Labels {
    /// Starts with no names.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of `name`. New names count up from 0.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.intern_bytes(name.as_bytes())
    }

    #[inline]
    pub(super) fn intern_bytes(&mut self, name: &[u8]) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let number = self.numbers.len() as u32;
        self.numbers.insert(name.into(), number);
        number
    }
}
