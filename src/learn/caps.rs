//! The bounds on one level of a template. A user hears of each that is hit.

pub(super) const MAX_SLOTS: usize = 200;
pub(super) const MAX_CELLS: usize = 1024;
pub(super) const MAX_CAPTIONS: usize = 1000;
pub(super) const MAX_LISTS: usize = 24;
pub(super) const MAX_FIELDS: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cap {
    Slots,
    Cells,
    Captions,
    Lists,
    Fields,
}

impl Cap {
    pub fn note(self, template: &str) -> String {
        let what = match self {
            Self::Slots => format!("an element has more than {MAX_SLOTS} children that form no list or text"),
            Self::Cells => format!("a table has more than {MAX_CELLS} columns"),
            Self::Captions => format!("an element or object has more than {MAX_CAPTIONS} captions or keys"),
            Self::Lists => format!("an element has more than {MAX_LISTS} lists side by side"),
            Self::Fields => format!("the pages show more than {MAX_FIELDS} fields for one table"),
        };
        format!("in the template {template}, {what}; the others are not read")
    }
}
