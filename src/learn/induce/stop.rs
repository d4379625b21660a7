//! Where to stop going down, and how to look at a node's children if not.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Instance;
use crate::page::content::{Content, Kind, NodeId, is_emphasis, is_heading};
use crate::wrapper::{Role, Slot};

const PARAGRAPH_BYTES: usize = 100;

fn share(instances: &[Instance<'_>], test: impl Fn(&Instance<'_>) -> bool) -> f32 {
    instances.iter().filter(|instance| test(instance)).count() as f32 / instances.len() as f32
}

/// Whether what fills the slot is one value, with at most a link and an image beside it.
pub(super) fn is_one_value(slot: &Slot, instances: &[Instance<'_>]) -> bool {
    let is_data = |instance: &Instance<'_>| instance.content[instance.nodes[0]].kind == Kind::Data;
    if is_data(&instances[0]) {
        let is_scalar = |instance: &Instance<'_>| {
            instance.nodes.len() == 1 && instance.content[instance.nodes[0]].children.is_empty()
        };
        return instances.iter().all(is_scalar);
    }
    let is_single = |Instance { content, nodes }: &Instance<'_>| {
        let sum = |count: fn(&crate::page::content::Node) -> u32| {
            nodes.iter().map(|&node| count(&content[node])).sum::<u32>()
        };
        let own_caption = slot.role == Role::Captioned && content.opens_with_bare_caption(nodes[0]);
        let holds_data = content[nodes[0]].children.last().is_some_and(|&last| content[last].kind == Kind::Data);
        !holds_data
            && sum(|node| node.texts) <= 1 + u32::from(own_caption)
            && sum(|node| node.links) <= 1
            && sum(|node| node.images) <= 1
    };
    let is_phrase = |Instance { content, nodes }: &Instance<'_>| matches!(nodes[..], [node] if is_title(content, node) || is_glued(content, node) || is_cut_date(content, node));
    share(instances, |instance| is_single(instance) || is_phrase(instance)) >= 0.97
}

/// Whether an editor's elements fill the node, in an order that nearly each page has for itself.
pub(super) fn is_free_writing(instances: &[Instance<'_>]) -> bool {
    let (mut orders, mut written) = (FxHashSet::default(), 0);
    let mut boxes: FxHashMap<&str, usize> = FxHashMap::default();
    for Instance { content, nodes } in instances {
        let blocks = &content[nodes[0]].children;
        let is_plain = |node: NodeId| {
            let tag = &*content[node].tag;
            is_authors_tag(tag) && (tag == "figure" || !content.has_class(node))
        };
        if blocks.iter().any(|&node| {
            &*content[node].tag == "h1"
                || matches!(content[node].kind, Kind::Inline | Kind::Text if content[node].texts > 0)
        }) {
            return false;
        }
        let own: FxHashSet<&str> =
            blocks.iter().filter(|&&node| !is_plain(node)).map(|&node| content.label(node)).collect();
        own.into_iter().for_each(|label| *boxes.entry(label).or_default() += 1);
        let mut order: Vec<u64> = blocks.iter().map(|&node| content[node].label_hash).collect();
        order.dedup();
        orders.insert(order);
        let is_paragraph = |&&node: &&NodeId| content.label(node) == "p" && content[node].text.len() >= PARAGRAPH_BYTES;
        let paragraphs: usize = blocks.iter().filter(is_paragraph).map(|&node| content[node].text.len()).sum();
        written += usize::from(paragraphs * 10 >= content[nodes[0]].text.len() * 3);
    }
    // A box that most pages have is the template's.
    let has_fixture = boxes.values().any(|&count| count * 2 > instances.len());
    orders.len() >= 3
        && orders.len() * 10 >= instances.len().min(30) * 7
        && written * 10 >= instances.len() * 6
        && !has_fixture
}

/// Whether the node is a post's body: its author's lines, and on some pages a quote or a listing among them.
pub(super) fn is_post_with_insets(instances: &[Instance<'_>]) -> bool {
    let (mut with_insets, mut written, mut foreign) = (0, 0, 0);
    for Instance { content, nodes } in instances {
        let parts = || content.inside(&nodes[0], true).iter().copied().filter(|&part| content[part].texts > 0);
        let is_inset = |part: NodeId| {
            let names_inset =
                |name: &str| ["quote", "Quote", "code", "Code", "spoiler"].iter().any(|word| name.contains(word));
            content[part].kind == Kind::Block && names_inset(content.label(part))
        };
        let is_writing = |part: NodeId| {
            content[part].kind == Kind::Line || (is_authors_tag(&content[part].tag) && !content.has_class(part))
        };
        with_insets += usize::from(parts().any(is_inset));
        written += usize::from(parts().any(|part| is_writing(part) && !is_inset(part) && content[part].linked == 0));
        foreign += usize::from(parts().any(|part| !is_inset(part) && !is_writing(part)));
    }
    let all = instances.len();
    with_insets >= 2 && with_insets * 10 <= all * 8 && written * 10 >= all * 8 && foreign * 4 <= all
}

fn is_authors_tag(tag: &str) -> bool {
    is_heading(tag)
        || matches!(tag, "p" | "ul" | "ol" | "figure" | "table" | "pre" | "blockquote" | "gap" | "hr" | "img")
}

/// Whether the slots are running text, and what some authors put after it: a table, a quote, a listing.
pub(super) fn is_one_text(slots: &[Slot], filled: &[Vec<Instance<'_>>], rows: usize) -> bool {
    let bytes = |instances: &Vec<Instance<'_>>| -> usize {
        instances
            .iter()
            .flat_map(|Instance { content, nodes }| nodes.iter().map(|&node| content[node].text.len()))
            .sum()
    };
    let Some(prose) = slots.iter().position(|slot| slot.role == Role::Prose) else { return false };
    let is_authors = |slot: &Slot| {
        slot.role == Role::Prose || (slot.share < 0.6 && slot.like.iter().all(|like| is_authors_tag(&like.tag)))
    };
    rows >= 3
        && slots.iter().all(is_authors)
        && bytes(&filled[prose]) * 10 >= filled.iter().map(bytes).sum::<usize>() * 6
}

/// A link or heading whose parts differ only in looks, as where search terms are highlighted.
fn is_title(content: &Content, node: NodeId) -> bool {
    fn only_looks(content: &Content, node: NodeId) -> bool {
        content[node].children.iter().all(|&child| {
            let tag = &*content[child].tag;
            let is_look = (is_emphasis(tag) || tag == "span") && !content.has_class(child);
            tag == "text" || tag == "img" || (is_look && only_looks(content, child))
        })
    }
    let tag = &*content[node].tag;
    (tag == "a" || is_heading(tag)) && content[node].images <= 1 && only_looks(content, node)
}

/// A short word that markup cuts into pieces, such as a price with raised cents.
fn is_glued(content: &Content, node: NodeId) -> bool {
    let text = content.text(node);
    (1..=16).contains(&text.len())
        && !text.contains([' ', '\n', ':'])
        && content[node].links <= 1
        && content[node].images == 0
        && text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').filter(|run| !run.is_empty()).count() <= 1
}

/// A date whose day or time has an element of its own.
fn is_cut_date(content: &Content, node: NodeId) -> bool {
    let text = content.text(node);
    content[node].links <= 1 && content[node].images == 0 && !text.contains('#') && crate::learn::derive::is_date(text)
}

/// Whether line breaks, and not only elements, part the children.
pub(super) fn reads_by_line(instances: &[Instance<'_>]) -> bool {
    let has_lines = |Instance { content, nodes }: &Instance<'_>| {
        let lines = || content[nodes[0]].lines.iter().map(|&line| &content[line]).filter(|line| line.kind != Kind::Gap);
        let has_break = lines().zip(lines().skip(1)).any(|(a, b)| a.kind == Kind::Line && b.kind == Kind::Line);
        let has_bare_text = |line: &crate::page::content::Node| {
            line.kind == Kind::Line
                && line.children.len() > 1
                && line.children.iter().any(|&child| content[child].kind == Kind::Text)
        };
        has_break || (lines().count() > 1 && lines().any(has_bare_text))
    };
    share(instances, has_lines) >= 0.15
}
