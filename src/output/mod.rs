//! Rows as tables, and what is made of those: files, a database, the report and the static site.

pub(crate) mod parked;
pub(crate) mod publish;
pub(crate) mod report;
pub(crate) mod sink;
pub(crate) mod summary;
pub(crate) mod tables;
