//! Reads scripts without running them.

mod lexer;
mod literal;
mod structure;

pub(crate) use literal::{Value, literals};
pub(crate) use structure::{Step, outline};
