//! `unrender crawl` against servers that each test starts on loopback.
#![cfg(feature = "crawl")]

mod manners;
mod reach;
mod resume;
#[cfg(feature = "postgres")]
#[path = "../support/postgres.rs"]
mod server;
#[cfg(feature = "postgres")]
mod shared;
mod topic;
mod traps;
mod web;
