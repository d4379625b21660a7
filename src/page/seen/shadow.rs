//! Declarative shadow roots, flattened as a browser shows them.

use rustc_hash::FxHashMap;

use crate::page::dom::{Dom, Element, Flag, NodeId};

/// The second name is an early draft's, and the third is Chromium's in MHTML.
pub(super) fn is_root(element: Element<'_>) -> bool {
    *element.tag() == html5ever::local_name!("template")
        && ["shadowrootmode", "shadowroot", "shadowmode"].iter().any(|name| element.attribute(name).is_some())
}

/// Whether the page had any.
pub(super) fn flatten(dom: &mut Dom) -> bool {
    let roots = dom.metadata().filter(|&(_, element)| is_root(element));
    let roots: Vec<(NodeId, NodeId)> = roots.filter_map(|(node, _)| Some((node, dom.parent(node)?))).collect();
    for &(template, host) in &roots {
        let shadow = dom.holder(template);
        let mut slots = FxHashMap::default();
        for slot in dom.subtree(shadow).filter(|&node| dom.tag(node) == "slot").collect::<Vec<_>>() {
            dom.flag(slot, Flag::Dissolved);
            slots.entry(dom.attribute(slot, "name").unwrap_or_default().to_owned()).or_insert((slot, false));
        }
        for child in dom.children(host).filter(|&child| child != template).collect::<Vec<_>>() {
            match slots.get_mut(dom.attribute(child, "slot").unwrap_or_default()) {
                Some((slot, is_filled)) => {
                    if !std::mem::replace(is_filled, true) {
                        dom.children(*slot).collect::<Vec<_>>().into_iter().for_each(|own| dom.flag(own, Flag::Unseen));
                    }
                    dom.place(child, *slot, None);
                }
                None => dom.flag(child, Flag::Unseen),
            }
        }
        dom.move_children(shadow, host, None);
    }
    !roots.is_empty()
}
