//! The page's own title, without the site's name.

use crate::page::content::{Content, Kind, META, NodeId, is_heading};

pub(super) struct Title<'a> {
    pub text: &'a str,
    /// Where the page shows it.
    pub node: Option<NodeId>,
}

pub(super) fn find(content: &Content) -> Title<'_> {
    let declared = |key: &str| Some(content.text(content.embedded(META).find(|&entry| content.label(entry) == key)?));
    let claims: Vec<&str> = ["og:title", "title"].into_iter().filter_map(declared).collect();

    let blocks = content.ids().filter(|&node| content[node].kind == Kind::Block && content[node].texts > 0);
    let is_claimed = |&node: &NodeId| {
        let text = content.text(node);
        let least = |claim: &str| if is_heading(&content[node].tag) { claim.len() / 5 } else { claim.len() / 2 };
        claims.iter().any(|claim| text.len() >= least(claim) && claim.contains(text))
    };
    // A logo is a link, and stands before the title.
    let rank = |&node: &NodeId| {
        let shown = &content[node];
        (shown.linked == 0, is_heading(&shown.tag), shown.text.len(), &*shown.tag == "h1", std::cmp::Reverse(node))
    };
    let only_heading =
        || blocks.clone().filter(|&node| &*content[node].tag == "h1" && content[node].linked == 0).max_by_key(rank);
    let node = blocks.clone().filter(is_claimed).max_by_key(rank).or_else(only_heading);
    Title { text: node.map(|node| content.text(node)).or(claims.first().copied()).unwrap_or_default(), node }
}
