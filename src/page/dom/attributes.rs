//! Attributes, as stretches of a page's buffer.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stretch {
    pub start: u32,
    pub end: u32,
}

impl Stretch {
    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline(always)]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn moved_by(self, places: usize) -> Self {
        Self::new(self.start as usize + places, self.end as usize + places)
    }
}

/// A set of attribute names that may seem to hold others too. Most questions are for an attribute that an element
/// lacks, and this answers them in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Names(u64);

impl Names {
    /// Every `data-*` name.
    pub const DATA: Self = Self(1 << 63);

    #[inline(always)]
    pub(super) const fn one(name: &[u8]) -> Self {
        match name {
            [b'd', b'a', b't', b'a', b'-', ..] => Self::DATA,
            // The commonest have their places to themselves.
            b"class" => Self(1 << 62),
            b"href" => Self(1 << 61),
            b"id" => Self(1 << 60),
            [first, .., last] => Self(1 << ((*first as usize * 7 + *last as usize * 3 + name.len() * 11) % 60)),
            _ => Self(1),
        }
    }

    pub const fn of(names: &[&str]) -> Self {
        match names {
            [] => Self(0),
            [first, rest @ ..] => Self(Self::one(first.as_bytes()).0 | Self::of(rest).0),
        }
    }

    #[inline(always)]
    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Attribute {
    pub name: Stretch,
    pub value: Stretch,
    /// Its name alone.
    pub key: Names,
}

/// The attributes of one element.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    pub places: Stretch,
    pub names: Names,
}

impl Run {
    pub fn len(self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    pub fn of(self, all: &[Attribute]) -> &[Attribute] {
        &all[self.places.range()]
    }

    /// A run that is not the last moves to the end first.
    #[inline(always)]
    pub fn push(&mut self, all: &mut Vec<Attribute>, attribute: Attribute) {
        if self.places.end as usize != all.len() {
            let start = all.len();
            if self.len() > 0 {
                all.extend_from_within(self.places.range());
            }
            self.places = Stretch::new(start, all.len());
        }
        all.push(attribute);
        self.places.end += 1;
        self.names.0 |= attribute.key.0;
    }
}
