//! Vectors that return to their thread when dropped. A small pair needs some thirty, and allocating them would take
//! a third of its time. A buffer always starts empty, so nothing passes from one pair to the next.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

/// A larger buffer is freed: its allocation is nothing beside the work that fills it.
const KEPT_BYTES: usize = 64 << 10;

pub(super) trait Recycled: Copy + 'static {
    fn spares() -> &'static std::thread::LocalKey<RefCell<Vec<Vec<Self>>>>;
}

/// Lets each of these types be the item of a [`Buffer`].
macro_rules! recycle {
    ($($item:ty),+) => {$(
        impl $crate::distance::buffer::Recycled for $item {
            #[inline(always)]
            fn spares() -> &'static std::thread::LocalKey<std::cell::RefCell<Vec<Vec<Self>>>> {
                thread_local!(static SPARES: std::cell::RefCell<Vec<Vec<$item>>> = const {
                    std::cell::RefCell::new(Vec::new())
                });
                &SPARES
            }
        }
    )+};
}
pub(super) use recycle;

recycle!(bool, u8, u16, u32, u64, usize, (u32, u32));

pub(super) struct Buffer<T: Recycled>(Vec<T>);

impl<T: Recycled> Buffer<T> {
    #[inline]
    pub fn new() -> Self {
        Self(T::spares().try_with(|spares| spares.borrow_mut().pop()).ok().flatten().unwrap_or_default())
    }

    #[inline]
    pub fn filled(item: T, len: usize) -> Self {
        let mut buffer = Self::new();
        buffer.resize(len, item);
        buffer
    }
}

impl<T: Recycled> FromIterator<T> for Buffer<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut buffer = Self::new();
        buffer.extend(items);
        buffer
    }
}

impl<T: Recycled> Drop for Buffer<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.capacity() * size_of::<T>() <= KEPT_BYTES {
            self.0.clear();
            // A thread that is ending has no spares left, and the buffer is simply freed.
            _ = T::spares().try_with(|spares| spares.borrow_mut().push(std::mem::take(&mut self.0)));
        }
    }
}

impl<T: Recycled> Deref for Buffer<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Recycled> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}
