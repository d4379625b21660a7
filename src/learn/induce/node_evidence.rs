//! Measures the nodes that fill a slot, for the choice of reading them whole or going down into them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Instance;
use crate::learn::decide::prose::{NodeEvidence, WritingEvidence};
use crate::learn::stats::{ratio, share};
use crate::page::content::{Content, Kind, Node, NodeId, is_emphasis, is_heading};
use crate::wrapper::{Role, Slot};

const PARAGRAPH_BYTES: usize = 100;
const QUOTE_CLASSES: [&str; 5] = ["quote", "Quote", "code", "Code", "spoiler"];

pub(super) fn measure(slot: &Slot, instances: &[Instance<'_>]) -> NodeEvidence {
    if instances[0].content[instances[0].nodes[0]].kind == Kind::Data {
        let is_scalar = |Instance { content, nodes }: &Instance<'_>| {
            let is_list = slot.role == Role::Captioned && content[nodes[0]].is_item;
            nodes.len() == 1 && content[nodes[0]].children.is_empty() && !is_list
        };
        return NodeEvidence { single: f32::from(instances.iter().all(is_scalar)), ..NodeEvidence::default() };
    }
    // However few prices are reduced, the old one is a field of its own.
    let has_two_prices = |Instance { content, nodes }: &Instance<'_>| {
        let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
        content.current_text_between(first, last).len() < content.text_between(first, last).len()
    };
    let single =
        if instances.iter().any(has_two_prices) { 0.0 } else { share(instances, |instance| is_single(slot, instance)) };
    match slot.role {
        Role::One => NodeEvidence { single, broken: share(instances, is_broken), writing: writing(instances) },
        _ => NodeEvidence { single, ..NodeEvidence::default() },
    }
}

fn is_single(slot: &Slot, Instance { content, nodes }: &Instance<'_>) -> bool {
    let sum = |count: fn(&Node) -> u32| nodes.iter().map(|&node| count(&content[node])).sum::<u32>();
    let own_caption = slot.role == Role::Captioned && content.opens_with_bare_caption(nodes[0]);
    let holds_data = content[nodes[0]].children.last().is_some_and(|&last| content[last].kind == Kind::Data);
    let is_one = sum(|node| node.texts) <= 1 + u32::from(own_caption)
        && sum(|node| node.links) <= 1
        && sum(|node| node.images) <= 1;
    (is_one && !holds_data)
        || matches!(nodes[..], [node] if is_title(content, node) || is_glued(content, node) || is_cut_date(content, node))
}

/// What a block inside a text is.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Paragraph,
    /// A heading, list, table, picture or listing, as an editor makes them.
    Inset,
    /// An inset that its class calls a quote or code.
    Quote,
    /// What no editor makes.
    Box,
}

fn part(content: &Content, node: NodeId) -> Part {
    let (tag, label) = (&*content[node].tag, content.label(node));
    match tag {
        _ if content[node].kind == Kind::Block && QUOTE_CLASSES.iter().any(|word| label.contains(word)) => Part::Quote,
        "figure" => Part::Inset,
        _ if content.has_class(node) || tag == "h1" => Part::Box,
        "line" | "p" | "text" => Part::Paragraph,
        "ul" | "ol" | "table" | "pre" => Part::Inset,
        _ if is_heading(tag) => Part::Inset,
        _ => Part::Box,
    }
}

fn writing(instances: &[Instance<'_>]) -> WritingEvidence {
    let (mut orders, mut boxes) = (FxHashSet::default(), FxHashMap::<&str, usize>::default());
    let mut found = WritingEvidence { nodes: instances.len(), ..WritingEvidence::default() };
    for Instance { content, nodes } in instances {
        let all = content.inside(&nodes[0], true);
        let order = all.chunk_by(|&a, &b| content[a].label_hash == content[b].label_hash);
        orders.insert(order.map(|same| content[same[0]].label_hash).collect::<Vec<_>>());
        let of =
            |wanted| all.iter().copied().filter(move |&node| content[node].texts > 0 && part(content, node) == wanted);
        let labels: FxHashSet<&str> = of(Part::Box).map(|node| content.label(node)).collect();
        labels.iter().for_each(|label| *boxes.entry(label).or_default() += 1);
        let lengths = all.iter().filter(|&&node| content.label(node) == "p").map(|&node| content[node].text.len());
        let long = lengths.filter(|&bytes| bytes >= PARAGRAPH_BYTES).sum();
        found.in_paragraphs += usize::from(ratio(long, content[nodes[0]].text.len()) >= 0.3);
        found.with_lines += usize::from(of(Part::Paragraph).any(|node| content[node].linked == 0));
        found.with_insets += usize::from(of(Part::Inset).chain(of(Part::Quote)).next().is_some());
        found.with_quotes += usize::from(of(Part::Quote).next().is_some());
        found.with_boxes += usize::from(!labels.is_empty());
    }
    WritingEvidence { orders: orders.len(), with_commonest_box: boxes.into_values().max().unwrap_or(0), ..found }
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
    let is_priced = content.text(node).starts_with(crate::page::is_currency_sign);
    (tag == "a" || is_heading(tag)) && !is_priced && content[node].images <= 1 && only_looks(content, node)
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

fn is_broken(Instance { content, nodes }: &Instance<'_>) -> bool {
    let lines = || content[nodes[0]].lines.iter().map(|&line| &content[line]).filter(|line| line.kind != Kind::Gap);
    let has_break = lines().zip(lines().skip(1)).any(|(a, b)| a.kind == Kind::Line && b.kind == Kind::Line);
    let has_bare_text = |line: &Node| {
        line.kind == Kind::Line
            && line.children.len() > 1
            && line.children.iter().any(|&child| content[child].kind == Kind::Text)
    };
    has_break || (lines().count() > 1 && lines().any(has_bare_text))
}
