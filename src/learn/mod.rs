//! From sample pages to wrappers.

pub(crate) mod cluster;
mod derive;
pub(crate) mod induce;
pub(crate) mod schema;
