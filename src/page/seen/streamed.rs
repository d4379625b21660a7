//! Parts that a server sends late and hidden, with a script that swaps them for a placeholder.

use rustc_hash::FxHashMap;

use crate::page::dom::{Data, Dom, Flag, NodeId};

/// The call that moves a part ends its script, after the function's own code at most.
const CALL_BYTES: usize = 300;
/// A placeholder says little more than "Loading".
const PLACEHOLDER_BYTES: usize = 60;
const PLACEHOLDER_NODES: usize = 200;

/// Whether any was moved.
pub(super) fn move_into_place(dom: &mut Dom) -> bool {
    let parts: Vec<NodeId> = dom.elements().map(|(node, _)| node).filter(|&node| may_be_part(dom, node)).collect();
    if parts.is_empty() {
        return false;
    }
    let ids = dom.elements().filter_map(|(node, element)| Some((element.attribute("id")?, node)));
    let by_id: FxHashMap<&str, NodeId> = ids.collect();
    let moves: Vec<_> = parts.into_iter().filter_map(|part| Some((part, target(dom, part, &by_id)?))).collect();
    for &(part, target) in &moves {
        let from = dom.holder(part);
        if std::iter::successors(Some(target), |&node| dom.parent(node)).any(|above| above == from || above == part) {
            continue;
        }
        match dom.parent(target) {
            Some(parent) if dom.tag(target) == "template" => {
                hide_fallback(dom, target);
                dom.move_children(from, parent, Some(target));
            }
            _ => {
                dom.children(target).collect::<Vec<_>>().into_iter().for_each(|old| dom.flag(old, Flag::Unseen));
                dom.move_children(from, target, None);
            }
        }
        dom.flag(part, Flag::Unseen);
    }
    !moves.is_empty()
}

fn may_be_part(dom: &Dom, node: NodeId) -> bool {
    let is_hidden = |node| dom.attribute(node, "hidden").is_some();
    dom.attribute(node, "id").is_some_and(|id| {
        // React wraps rows and cells in a hidden table.
        dom.tag(node) == "template"
            || is_hidden(node)
            || (id.contains("S:") && dom.ancestors(node).take(2).any(is_hidden))
            || (dom.attribute(node, "style").is_some_and(|style| style.contains("none"))
                && script_after(dom, node).is_some())
    })
}

fn script_after(dom: &Dom, node: NodeId) -> Option<&str> {
    let next = std::iter::successors(dom.next(node), |&node| dom.next(node)).find(|&node| dom.element(node).is_some());
    next.filter(|&next| dom.tag(next) == "script").map(|script| dom.raw_text(script))
}

fn target(dom: &Dom, part: NodeId, by_id: &FxHashMap<&str, NodeId>) -> Option<NodeId> {
    let id = dom.attribute(part, "id")?;
    // React's boundaries and placeholders, Solid's and Marko's are named after their parts.
    let react = id.rsplit_once("S:").map(|(prefix, number)| ["B:", "P:"].map(|kind| [prefix, kind, number].concat()));
    let marko = id.strip_prefix("af").map(|number| format!("afph{number}"));
    let mut names = react.into_iter().flatten().chain(marko).chain([format!("pl-{id}")]);
    names.find_map(|name| by_id.get(&*name).copied()).or_else(|| {
        let code = script_after(dom, part)?;
        let call = &code[code.ceil_char_boundary(code.len().saturating_sub(CALL_BYTES))..];
        let quoted: Vec<&str> = call.split(['"', '\'', '`']).map(|text| text.trim_start_matches('#')).collect();
        let mut others = quoted.iter().filter(|text| **text != id).filter_map(|text| by_id.get(text).copied());
        others.find(|&other| quoted.contains(&id) && other < part && is_placeholder(dom, other))
    })
}

fn is_placeholder(dom: &Dom, node: NodeId) -> bool {
    let bytes = |node| if let Data::Text(text) = dom.data(node) { text.trim().len() } else { 0 };
    !matches!(dom.tag(node), "a" | "button" | "input" | "select" | "textarea" | "img" | "script" | "label" | "iframe")
        && dom.subtree(node).nth(PLACEHOLDER_NODES).is_none()
        && dom.subtree(node).map(bytes).sum::<usize>() <= PLACEHOLDER_BYTES
}

/// A fallback runs from its marker to the comment that closes it. React's `P:` markers have none.
fn hide_fallback(dom: &mut Dom, marker: NodeId) {
    let is_opened = dom.previous(marker).is_some_and(|comment| dom.is(comment, Flag::OpensFallback))
        && dom.attribute(marker, "id").is_some_and(|id| !id.contains("P:"));
    if !is_opened && !dom.attribute(marker, "id").is_some_and(|id| id.starts_with("pl-")) {
        return;
    }
    let (mut open, mut next) = (1, dom.next(marker));
    while let Some(node) = next {
        open += i32::from(dom.is(node, Flag::OpensFallback)) - i32::from(dom.is(node, Flag::ClosesFallback));
        dom.flag(node, Flag::Unseen);
        next = dom.next(node).filter(|_| open > 0);
    }
}
