//! What a page offers a reader without scripts, where it does not show the same anyway.

use super::pictures::has_address;
use crate::error::Skip;
use crate::page::content::image_address;
use crate::page::dom::{self, Data, Dom, Flag, GIVEN_SOURCE, Limits, Nature, NodeId};

/// A shorter text that speaks of scripts asks the reader to turn them on.
const NOTICE_BYTES: usize = 600;
const NOTICE_WORDS: [&str; 6] = ["javascript", "java script", "browser", "scripts", "scripting", " js"];

/// Whether anything was added to the page.
pub(super) fn open(dom: &mut Dom, limits: Limits) -> Result<bool, Skip> {
    let is_in_body = |node: NodeId| dom.parent(node).is_some_and(|parent| dom.tag(parent) != "head");
    let closed = dom.metadata().filter(|&(node, element)| &**element.tag() == "noscript" && is_in_body(node));
    let (mut shown, mut has_opened) = (None, false);
    for node in closed.map(|(node, _)| node).collect::<Vec<_>>() {
        let inner = dom::parse(&format!("<body>{}", dom.raw_text(node)), limits)?;
        let own: Vec<&str> = texts(&inner).collect();
        let is_new = match own.iter().max_by_key(|text| text.len()) {
            None => lends_picture(dom, node, &inner) == Some(false),
            Some(_) if is_notice(&own) => false,
            Some(longest) => {
                let shown: &rustc_hash::FxHashSet<u64> = shown.get_or_insert_with(|| texts(dom).map(digest).collect());
                let repeated = own.iter().filter(|text| shown.contains(&digest(text))).map(|text| text.len());
                !shown.contains(&digest(longest)) || repeated.sum::<usize>() * 2 < own.concat().len()
            }
        };
        if is_new {
            let (first_new, after) = (dom.node_count() as NodeId, dom.next(node));
            dom.graft(node, inner);
            let grafted = std::iter::successors(dom.next(node), |&node| dom.next(node));
            for new in grafted.take_while(|&new| Some(new) != after && new >= first_new).collect::<Vec<_>>() {
                dom.flag(new, Flag::Made);
            }
            has_opened = true;
        }
    }
    Ok(has_opened)
}

fn digest(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

fn texts(dom: &Dom) -> impl Iterator<Item = &str> {
    let is_read = |node: NodeId| dom.parent(node).is_some_and(|parent| dom.nature(parent) != Nature::Unread);
    (0..dom.node_count() as NodeId).filter_map(move |node| match dom.data(node) {
        Data::Text(text) if !dom.is(node, Flag::Blank) && is_read(node) => {
            Some(text.trim()).filter(|text| !text.is_empty())
        }
        _ => None,
    })
}

fn is_notice(texts: &[&str]) -> bool {
    let text = texts.join(" ").to_lowercase();
    text.len() < NOTICE_BYTES && texts.len() <= 8 && NOTICE_WORDS.iter().any(|word| text.contains(word))
}

/// Whether an image beside the `noscript` stands for the one inside, and gets its address if it lacks one. `None` if
/// there is no picture inside.
fn lends_picture(dom: &mut Dom, noscript: NodeId, inner: &Dom) -> Option<bool> {
    let (_, image) = inner.elements().find(|(_, element)| &**element.tag() == "img")?;
    // What stands right in the body counts visits.
    let address =
        image_address(image).filter(|_| dom.parent(noscript).is_some_and(|above| dom.tag(above) != "body"))?;
    let blank = [Dom::previous, Dom::next].into_iter().find_map(|step| {
        let mut beside = std::iter::successors(step(dom, noscript), |&node| step(dom, node));
        let neighbour = beside.find(|&node| dom.element(node).is_some())?;
        dom.subtree(neighbour).take(8).find(|&node| dom.tag(node) == "img")
    });
    if let Some(blank) = blank.filter(|&blank| !dom.element(blank).is_some_and(has_address)) {
        dom.set_attribute(blank, GIVEN_SOURCE, address);
    }
    Some(blank.is_some())
}
