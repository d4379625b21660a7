//! How each element looks: by its tag, its classes, the page's rules and its own style.

use html5ever::local_name;

use super::conventions::{Conventions, Trait, Traits};
use super::shadow;
use super::style::{Cascade, Declared, Display, Rules};
use crate::error::Skip;
use crate::page::dom::{Dom, Element, Limits, Names};

/// Real pages take a few steps a node.
const STEPS_A_NODE: usize = 500;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Sight {
    #[default]
    Shown,
    /// Only on a narrow screen.
    Narrow,
    /// Only to a screen reader.
    Spoken,
    Hidden,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    pub sight: Sight,
    /// Of its grid, or 0.
    pub columns: u8,
    pub traits: Traits,
}

/// By node.
pub(super) fn of(dom: &Dom, limits: Limits) -> Result<Vec<Look>, Skip> {
    let steps = STEPS_A_NODE.saturating_mul(dom.node_count().saturating_add(limits.extra_nodes));
    let (mut cascade, mut looks) = (Cascade::new(dom, steps), vec![Look::default(); dom.node_count()]);
    // The rules of the document and of each shadow root apply only inside it.
    let (mut roots, mut elements) = (vec![dom.root()], Vec::with_capacity(dom.node_count() / 2));
    while let Some(root) = roots.pop() {
        elements.clear();
        elements.extend(dom.subtree(root).filter_map(|node| Some((node, dom.element(node)?))));
        let styles = elements.iter().filter(|(_, element)| *element.tag() == local_name!("style"));
        let rules = Rules::of(dom, &styles.map(|&(node, _)| node).collect::<Vec<_>>());
        for &(node, element) in &elements {
            roots.extend(shadow::is_root(element).then(|| dom.holder(node)));
            looks[node as usize] = look(element, |assumed| cascade.style(&rules, node, element, assumed));
            if cascade.is_spent() {
                return Err(Skip::TooMuchStyle(steps));
            }
        }
    }
    Ok(looks)
}

fn look(element: Element<'_>, cascade: impl FnOnce(Declared) -> Declared) -> Look {
    let conventions = element.attribute("class").map(Conventions::of).unwrap_or_default();
    let Conventions { declared: mut assumed, mut traits, is_responsive } = conventions;
    for attribute in
        element.attributes_among(const { Names::of(&["hidden", "role", "aria-labelledby", "aria-hidden"]) })
    {
        match attribute {
            ("hidden", "until-found") | ("role", "tabpanel" | "region") | ("aria-labelledby", _) => {
                traits.set(Trait::Panel, true);
            }
            ("hidden", _) => (assumed.wide, assumed.narrow) = (Some(Display::None), Some(Display::None)),
            ("aria-hidden", "true") => traits.set(Trait::Unspoken, true),
            ("role", "button") => traits.set(Trait::Button, true),
            ("role", "columnheader" | "rowheader") => traits.set(Trait::Caption, true),
            _ => {}
        }
    }
    match *element.tag() {
        local_name!("a") | local_name!("div") | local_name!("span") | local_name!("li") | local_name!("td") => {}
        local_name!("s") | local_name!("del") | local_name!("strike") => assumed.is_struck = Some(true),
        local_name!("sup") | local_name!("small") => traits.set(Trait::Raised, true),
        local_name!("button") => traits.set(Trait::Button, true),
        local_name!("mark") => traits.set(Trait::Highlight, true),
        _ if matches!(&**element.tag(), "mat-icon" | "md-icon") => traits.set(Trait::Ligature, true),
        _ => {}
    }
    let mut style = cascade(assumed);
    if is_responsive {
        (style.wide, style.narrow) = (assumed.wide, assumed.narrow);
    }
    traits.set(Trait::Struck, style.is_struck == Some(true));
    traits.set(Trait::Raised, style.is_raised == Some(true));
    traits.set(Trait::Block, style.wide == Some(Display::Block));
    let sight = match (style.wide, style.narrow) {
        (Some(Display::None), Some(Display::None)) => Sight::Hidden,
        (Some(Display::None), _) => Sight::Narrow,
        _ if style.is_away == Some(true) => Sight::Spoken,
        _ if [style.is_invisible, style.is_transparent].contains(&Some(true)) => Sight::Hidden,
        _ => Sight::Shown,
    };
    Look { sight, columns: style.columns.unwrap_or(0), traits }
}
