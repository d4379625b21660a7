//! Gives locators a CSS selector or an XPath, for use in other tools. One is given only if it
//! selects exactly the field's elements on the pages that it was tried on.

mod css;
mod xpath;

use rayon::prelude::*;

use crate::page::Page;
use crate::page::content::{Content, Kind, Span};
use crate::page::dom::{Dom, Element, Flag, NodeId};
use crate::wrapper::{Hit, Locator, Match, Take, Template};

/// The elements that hold a field on one page, sorted.
struct Targets<'a> {
    dom: &'a Dom,
    elements: Vec<NodeId>,
}

impl Targets<'_> {
    fn element(&self, node: NodeId) -> Element<'_> {
        self.dom.element(node).expect("only elements are selected")
    }

    fn with_tag(&self, tag: &str) -> Vec<NodeId> {
        self.dom.elements().filter(|(_, element)| &**element.tag() == tag).map(|(node, _)| node).collect()
    }
}

pub(crate) fn annotate(template: &mut Template, design: usize, pages: &[&Page]) {
    let matches: Vec<Match> =
        pages.par_iter().map(|page| Match::new(&template.designs[design].pattern, &page.content)).collect();
    let fields = template.tables.iter_mut().flat_map(|table| &mut table.fields);
    let locators = fields.flat_map(|field| &mut field.locators).filter(|locator| locator.design == design);
    Vec::from_iter(locators).into_par_iter().for_each(|locator| {
        let targets = |((dom, content), matched): (_, &Match)| {
            let hits = matched.hits[locator.slot].iter().filter(|hit| !locator.read(content, hit).is_empty());
            let mut elements = hits.map(|hit| holder(dom, content, locator, hit)).collect::<Option<Vec<_>>>()?;
            elements.sort_unstable();
            elements.dedup();
            Some(Targets { dom, elements })
        };
        let pages = pages.iter().map(|page| (&page.markup, &page.content)).zip(&matches);
        let Some(pages) = pages.map(targets).collect::<Option<Vec<_>>>() else { return };
        // A caption outlasts a position.
        locator.css = css::find(&pages, false);
        locator.xpath = locator.css.is_none().then(|| xpath::find(&pages, locator.after.as_deref())).flatten();
        if locator.css.is_none() && locator.xpath.is_none() {
            locator.css = css::find(&pages, true);
        }
    });
}

/// The element that holds the value and no other text than its caption.
fn holder(dom: &Dom, content: &Content, locator: &Locator, hit: &Hit) -> Option<NodeId> {
    let value = locator.read(content, hit);
    let having = |addressed: usize, tag: &'static str| {
        let has_value = |element: Element<'_>| element.attributes().any(|(_, own)| own.trim() == value);
        let mut elements = [hit.first, hit.last].into_iter().filter_map(|node| content.link_and_image(node)[addressed]);
        elements.find(|&node| dom.tag(node) == tag && dom.element(node).is_some_and(has_value))
    };
    let whole = content.span_of(hit.first, hit.last);
    let around = |tag: &'static str| {
        let text = content.origins_in(whole).first()?.0;
        dom.ancestors(text).find(|&node| dom.element(node).is_some_and(|element| &**element.tag() == tag))
    };
    let holder = match locator.take {
        _ if content[hit.first].kind == Kind::Data => None,
        Take::Attribute => None,
        Take::Href => around("a").or_else(|| having(0, "a")),
        Take::Src | Take::Alt => having(1, "img"),
        Take::Datetime => around("time"),
        Take::Text => text_holder(dom, content, content.span_of_slice(value), whole),
    }?;
    // Other tools see the file, and not the page as it was arranged.
    [holder].into_iter().chain(dom.ancestors(holder)).all(|node| !dom.is(node, Flag::Made)).then_some(holder)
}

fn text_holder(dom: &Dom, content: &Content, value: Span, whole: Span) -> Option<NodeId> {
    let texts = content.origins_in(value);
    let (first, last) = (texts.first()?.0, texts.last()?.0);
    let around_last: Vec<NodeId> = dom.ancestors(last).collect();
    let holder = dom.ancestors(first).find(|node| around_last.contains(node))?;
    let is_inside = |&(text, _): &(NodeId, Span)| dom.ancestors(text).any(|above| above == holder);
    (!content.origins_beside(whole).any(is_inside)).then_some(holder)
}

#[cfg(test)]
mod tests;
