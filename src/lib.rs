//! Undoes a website's templates: crawled pages in, tables out.

pub mod distance;
