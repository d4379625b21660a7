//! Turns an output folder into a resource library: a static site with search, and the same items as Markdown.

mod addresses;
mod blocks;
mod copies;
mod facets;
mod gather;
mod items;
mod manifest;
mod markdown;
mod package;
mod rows;
mod search;
mod shelves;
mod site;
mod tables;
mod titles;
mod topics;

use std::fmt;
use std::path::Path;

use rayon::prelude::*;

use crate::error::Error;
use crate::text::topic::Topic;
use manifest::Manifest;
use package::Package;

/// How to present a library. Start from [`PublishOptions::default`] and set what you need.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PublishOptions {
    /// The library's name.
    pub title: Option<String>,
    /// The words of each topic to browse by. Without any, topics are found in the items.
    pub topics: Vec<String>,
}

/// What a library holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PublishSummary {
    /// The pages that became items.
    pub items: usize,
    /// The pages that are only listed under the item that they copy.
    pub copies: usize,
    /// The pages that the output folder marks as skipped or off topic, and those that show nothing.
    pub left_out: usize,
    /// Whether the output folder has the pages' main text.
    pub has_text: bool,
}

/// Writes the pages of the output folder `tables` into `site`, as a library that needs no server program.
/// If `site` is an earlier library, its addresses keep working, and files such as `CNAME` or `.git` stay.
///
/// # Errors
/// If `tables` is no readable output folder or has no item, or if `site` cannot be written or holds other files.
pub fn publish(
    tables: impl AsRef<Path>,
    site: impl AsRef<Path>,
    options: &PublishOptions,
) -> Result<PublishSummary, Error> {
    let topics = options.topics.iter().map(|words| Ok((words.as_str(), Topic::new(words)?)));
    let topics: Vec<_> = topics.collect::<Result<_, Error>>()?;
    let earlier = Manifest::read(site.as_ref())?;
    let gather::Gathered { mut items, page_count, has_text } = gather::read(&Package::open(tables.as_ref())?)?;
    copies::fold(&mut items, &earlier)?;
    items.retain(|item| !item.is_blank());
    if items.is_empty() {
        return Err(package::fault(tables.as_ref(), "no page in it has a text or a field to publish"));
    }
    titles::choose(&mut items);
    items.par_iter_mut().for_each(items::Item::complete);
    let former = addresses::assign(&mut items, &earlier);
    let topics = if topics.is_empty() { topics::found(&items) } else { topics::given(&items, &topics) };
    let title = options.title.as_deref().unwrap_or("Library");
    site::write(site.as_ref(), &site::Library { title, items: &items, topics: &topics, former: &former }, &earlier)?;
    let copies = items.iter().map(|item| item.other_pages.len()).sum();
    let summary = PublishSummary { items: items.len(), copies, left_out: page_count - items.len() - copies, has_text };
    Ok(summary)
}

impl fmt::Display for PublishSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { items, copies, left_out, .. } = self;
        write!(out, "items: {items}, copies listed under them: {copies}, pages left out: {left_out}")?;
        if !self.has_text {
            write!(out, "\nthe items have only their fields; `run --text` adds each page's title and main text")?;
        }
        Ok(())
    }
}
