//! The choices of learning that are made by rule. Each file has the named features of one choice, and its weights.
//!
//! Nothing here sees a page: `induce` and `schema` measure the features. A share runs from 0 to 1.

pub(super) mod caption;
pub(super) mod junk;
pub(super) mod list;
pub(super) mod prose;
pub(super) mod state;
pub(super) mod table;

/// Where on a page a value stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    #[default]
    Visible,
    LinkedData,
    Meta,
    Script,
}

/// Where a name comes from, most trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Header,
    Caption,
    Schema,
    Heading,
    FieldClass,
    Lead,
    Key,
    Section,
    Class,
}
