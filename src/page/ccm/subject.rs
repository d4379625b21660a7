//! What a page says it is about, in its JSON-LD.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::page::content::linked_entities;
use crate::page::dom::Dom;
use crate::page::script::Value;

/// Types that describe the site or a part of any page.
pub(crate) const SIDE_TYPES: [&str; 14] = [
    "WebSite",
    "WebPage",
    "Organization",
    "NewsMediaOrganization",
    "BreadcrumbList",
    "ImageObject",
    "VideoObject",
    "Person",
    "Thing",
    "Question",
    "FAQPage",
    "ItemList",
    "SiteNavigationElement",
    "website",
];

/// Equal for pages of one host whose fullest entities have one type.
pub(super) fn subject(dom: &Dom) -> Option<u64> {
    let size = |entity: &Value| if let Value::Object(entries) = entity { entries.len() } else { 0 };
    let entities = linked_entities(dom).into_iter().filter(|(kind, _)| !SIDE_TYPES.contains(&kind.as_str()));
    let (kind, _) = entities.max_by_key(|(_, entity)| size(entity))?;
    let url = dom.addresses(None).0?;
    Some(xxh3_64_with_seed(kind.as_bytes(), xxh3_64(url.host_str()?.as_bytes())))
}
