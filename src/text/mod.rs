//! What can be told from a page's words: names, its main text, its topic, and whether it copies another.
//!
//! The word lists here may be edited, so this layer stands after `wrapper`, whose meaning is fixed.

pub(crate) mod article;
pub(crate) mod duplicates;
pub(crate) mod things;
pub(crate) mod topic;
pub(crate) mod vocabulary;
pub(crate) mod words;
