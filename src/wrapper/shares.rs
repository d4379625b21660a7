//! The shares of a settled profile's marks, in a table that is read without a branch.
//!
//! Matching asks for marks that are there about as often as for marks that are not, which no processor predicts.

/// A bit field of the hash gives each mark a place of its own.
#[derive(Clone, Debug)]
pub(super) struct Shares {
    rotation: u32,
    /// As many as a power of two.
    places: Box<[u8]>,
    marks: Box<[(u64, f32)]>,
}

const MAX_PLACES: usize = 1 << 13;

fn place(hash: u64, rotation: u32, places: usize) -> usize {
    hash.rotate_right(rotation) as usize & (places - 1)
}

impl Shares {
    /// `None` if there are no marks or too many, or if no bit field tells them apart.
    pub fn new(marks: Box<[(u64, f32)]>) -> Option<Self> {
        u8::try_from(marks.len()).ok().filter(|&count| count > 0)?;
        let least = (marks.len() * marks.len() / 6).max(2 * marks.len()).next_power_of_two();
        let sizes = std::iter::successors(Some(least), |size| Some(2 * size)).take_while(|&size| size <= MAX_PLACES);
        for size in sizes {
            let mut places: Box<[u8]> = vec![0; size].into();
            for rotation in 0..u64::BITS {
                let own = || (0..=u8::MAX).zip(&marks).map(|(index, &(hash, _))| (index, place(hash, rotation, size)));
                own().for_each(|(index, place)| places[place] = index);
                if own().all(|(index, place)| places[place] == index) {
                    return Some(Self { rotation, places, marks });
                }
            }
        }
        None
    }

    /// 0 for another mark.
    #[inline(always)]
    pub fn of(&self, hash: u64) -> f32 {
        let (own, share) = self.marks[usize::from(self.places[place(hash, self.rotation, self.places.len())])];
        f32::from_bits(std::hint::select_unpredictable(own == hash, share.to_bits(), 0))
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::Shares;

    #[test]
    fn each_mark_has_its_share_and_no_other_has_any() {
        let hash = |number: usize| xxh3_64(&number.to_le_bytes());
        for count in 1..150 {
            let shares = Shares::new((0..count).map(|mark| (hash(mark), 1.0 + mark as f32)).collect()).unwrap();
            assert!((0..count).all(|mark| shares.of(hash(mark)) == 1.0 + mark as f32), "{count}");
            assert!((count..2000).all(|other| shares.of(hash(other)) == 0.0), "{count}");
        }
        assert!(Shares::new((0..300).map(|mark| (hash(mark), 1.0)).collect()).is_none());
    }
}
