//! Hashes of a page's address and bytes, by which its exact copies are found.

use url::{Position, Url};
use xxhash_rust::xxh3::{Xxh3, xxh3_128, xxh3_128_with_seed};

use crate::source::address;

/// What a page is known by. Pages that share any of these are copies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Digests {
    pub address: Option<u128>,
    /// Of the HTML as it is.
    pub content: u128,
    /// Of the HTML without its own origin, which a mirror rewrites in its links.
    pub portable: Option<u128>,
}

impl Digests {
    /// `fetched_from` is the container's word. What a page says of itself may be true of a whole series.
    pub fn new(html: &str, fetched_from: Option<&Url>) -> Self {
        let without_origin = |url: &Url| {
            let origin = &url[..Position::BeforePath];
            let (mut hasher, mut start) = (Xxh3::new(), 0);
            for at in memchr::memmem::find_iter(html.as_bytes(), origin) {
                hasher.update(&html.as_bytes()[start..at]);
                start = at + origin.len();
            }
            (start > 0).then(|| {
                hasher.update(&html.as_bytes()[start..]);
                hasher.digest128()
            })
        };
        let address = |url: &Url| {
            // A script routes by such a fragment, so it names the page.
            let route = url.fragment().filter(|fragment| fragment.starts_with(['!', '/'])).unwrap_or_default();
            xxh3_128_with_seed(format!("{}#{route}", address::canonical(url)).as_bytes(), 1)
        };
        Self {
            address: fetched_from.map(address),
            content: xxh3_128(html.as_bytes()),
            portable: fetched_from.and_then(without_origin),
        }
    }
}
