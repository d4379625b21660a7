//! Reads scripts, and runs the few that cannot be read.

#[cfg(all(feature = "scripts", unix))]
mod engine;
mod evaluate;
mod lexer;
mod literal;
mod structure;

#[cfg(all(feature = "scripts", unix))]
pub use engine::serve_script;
pub(crate) use evaluate::Evaluator;
pub(crate) use literal::{Value, literals};
pub(crate) use structure::{Step, outline};
