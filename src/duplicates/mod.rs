//! Finds the pages that copy an earlier one.

pub(crate) mod address;
