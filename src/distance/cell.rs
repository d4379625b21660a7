//! The integer types that tables hold. The narrow one is used whenever the greatest possible score fits it.

use std::cell::RefCell;
use std::ops::{Add, Sub};

use super::buffer::Recycled;

/// A thread keeps a buffer of up to this many bytes for its next pair, since fresh pages cost more than the work.
const KEPT_BYTES: usize = 16 << 20;
/// A buffer that outgrows this many bytes gets all its room at once.
const MOVED_BYTES: usize = 256 << 10;

/// Rows are padded to a multiple of this many cells.
pub(super) const LANES: usize = 16;

pub(super) trait Cell: Recycled + Ord + Add<Output = Self> + Sub<Output = Self> + Into<u32> {
    const ZERO: Self;
    const MAX: u32;

    fn new(score: u32) -> Self;

    /// Lends `len` cells of arbitrary content that start on a cache line.
    fn with_scratch<R>(len: usize, work: impl FnOnce(&mut [Self]) -> R) -> R;
}

macro_rules! impl_cell {
    ($cell:ty) => {
        impl Cell for $cell {
            const ZERO: Self = 0;
            const MAX: u32 = <$cell>::MAX as u32;

            #[inline(always)]
            fn new(score: u32) -> Self {
                debug_assert!(Self::try_from(u64::from(score)).is_ok());
                score as Self
            }

            fn with_scratch<R>(len: usize, work: impl FnOnce(&mut [Self]) -> R) -> R {
                thread_local!(static KEPT: RefCell<Vec<$cell>> = const { RefCell::new(Vec::new()) });
                let padded = len + 64;
                let aligned = |buffer: &mut [Self]| {
                    let start = buffer.as_ptr().align_offset(64).min(64);
                    work(&mut buffer[start..start + len])
                };
                if padded * size_of::<Self>() > KEPT_BYTES {
                    return aligned(&mut vec![0; padded]);
                }
                KEPT.with_borrow_mut(|kept| {
                    if kept.len() < padded {
                        // Pages cost nothing until they are touched, and each move to a larger block touches more.
                        if padded * size_of::<Self>() > MOVED_BYTES {
                            kept.reserve_exact(KEPT_BYTES / size_of::<Self>() - kept.len());
                        }
                        kept.resize(padded, 0);
                    }
                    aligned(kept)
                })
            }
        }
    };
}

impl_cell!(u16);
impl_cell!(u32);

/// Whether 16 bits hold every score between trees of these weights: no node scores more than twice its weight.
pub(super) fn is_narrow(a_weight: u32, b_weight: u32) -> bool {
    2 * a_weight.min(b_weight) <= u16::MAX.into()
}

pub(super) fn bytes(a_weight: u32, b_weight: u32) -> u64 {
    if is_narrow(a_weight, b_weight) { 2 } else { 4 }
}
