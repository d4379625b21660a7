//! The page's own title, without the site's name.

use crate::page::content::{Content, Kind, META, NodeId, is_heading};
use crate::wrapper::RepeatedLines;

/// What stands between a page's name and its site's.
pub(crate) const JOINTS: [&str; 7] = [" | ", " / ", " - ", " – ", " — ", " · ", " :: "];

/// Whether `title` is `name`, and then its section or site.
pub(crate) fn extends(title: &str, name: &str) -> bool {
    title.strip_prefix(name).is_some_and(|rest| JOINTS.iter().any(|joint| rest.starts_with(joint)))
}

pub(super) struct Title<'a> {
    pub text: &'a str,
    /// Where the page shows it.
    pub node: Option<NodeId>,
}

pub(super) fn find<'a>(content: &'a Content, repeated: &RepeatedLines) -> Title<'a> {
    let declared = |key: &str| Some(content.text(content.embedded(META).find(|&entry| content.label(entry) == key)?));
    let claims: Vec<&str> = ["og:title", "title"].into_iter().filter_map(declared).collect();

    let blocks = content.ids().filter(|&node| content[node].kind == Kind::Block && content[node].texts > 0);
    let is_claimed = |&node: &NodeId| {
        let text = content.text(node);
        let least = |claim: &str| if is_heading(&content[node].tag) { claim.len() / 5 } else { claim.len() / 2 };
        // Some sites put their own name first, which only siblings or a heading rule out.
        let may_open = is_heading(&content[node].tag) || !repeated.is_empty();
        claims
            .iter()
            .any(|claim| (text.len() >= least(claim) && claim.contains(text)) || (may_open && extends(claim, text)))
    };
    // A logo is a link, and stands before the title. The site's name is on the page's siblings too.
    let rank = |&node: &NodeId| {
        let shown = &content[node];
        let is_own = (shown.linked == 0, !repeated.has(content.text(node)));
        (
            is_own,
            is_heading(&shown.tag),
            !shown.in_frame,
            shown.text.len(),
            &*shown.tag == "h1",
            std::cmp::Reverse(node),
        )
    };
    let only_heading =
        || blocks.clone().filter(|&node| &*content[node].tag == "h1" && content[node].linked == 0).max_by_key(rank);
    let node = blocks.clone().filter(is_claimed).max_by_key(rank).or_else(only_heading);
    Title { text: node.map(|node| content.text(node)).or(claims.first().copied()).unwrap_or_default(), node }
}
