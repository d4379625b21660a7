//! The page model.

pub(crate) mod ccm;
pub(crate) mod content;
mod decode;
pub(crate) mod dom;
mod label;
pub(crate) mod script;

pub(crate) use decode::decode;
