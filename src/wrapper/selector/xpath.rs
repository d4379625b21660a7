//! An XPath that finds a field by its caption, which CSS cannot read.

use super::Targets;
use crate::page::dom::{Data, Dom, NodeId};

/// Longer than any caption.
const OPENING_BYTES: usize = 200;

/// The start of what XPath's `normalize-space()` gives.
fn opening(dom: &Dom, node: NodeId) -> String {
    fn collect(dom: &Dom, node: NodeId, into: &mut String) {
        match dom.data(node) {
            Data::Text(text) if text.trim_ascii().is_empty() => into.push(' '),
            Data::Text(text) => into.push_str(text),
            _ => {
                for child in dom.children(node) {
                    if into.len() < OPENING_BYTES {
                        collect(dom, child, into);
                    }
                }
            }
        }
    }
    let mut text = String::new();
    collect(dom, node, &mut text);
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn find(pages: &[Targets<'_>], own_caption: Option<&str>) -> Option<String> {
    let (page, first) = pages.iter().find_map(|page| Some((page, *page.elements.first()?)))?;
    let tag = &**page.element(first).tag();
    let selects = |test: &dyn Fn(&Targets<'_>, NodeId) -> bool| {
        let is_exact = |page: &Targets<'_>| {
            page.with_tag(tag).into_iter().filter(|&node| test(page, node)).eq(page.elements.iter().copied())
        };
        pages.iter().all(is_exact)
    };
    let can_quote = |text: &str| (1..=60).contains(&text.len()) && !text.contains('"');
    let is_name = |tag: &str| tag.chars().all(|c| c.is_ascii_alphanumeric());
    let before = |page: &Targets<'_>, node: NodeId| {
        let sibling = page.dom.elements_before(node).next()?;
        Some((page.element(sibling).tag().to_string(), opening(page.dom, sibling)))
    };
    let is_confirmed = own_caption.is_some() || pages.iter().map(|page| page.elements.len()).sum::<usize>() > 1;
    if let Some(lead) =
        before(page, first).filter(|(lead, text)| is_confirmed && is_name(lead) && is_name(tag) && can_quote(text))
        && selects(&|page, node| before(page, node).as_ref() == Some(&lead))
    {
        return Some(format!("//{}[normalize-space()=\"{}\"]/following-sibling::*[1][self::{tag}]", lead.0, lead.1));
    }
    let caption = own_caption.filter(|caption| can_quote(caption) && is_name(tag))?;
    selects(&|page, node| opening(page.dom, node).starts_with(caption))
        .then(|| format!("//{tag}[starts-with(normalize-space(), \"{caption}\")]"))
}
