//! What tags and attributes say of an element's place in a template.

use crate::page::dom::{Element, GIVEN_SOURCE, Names, Nature};

pub(crate) fn is_unread(tag: &str) -> bool {
    Nature::of(tag) == Nature::Unread
}

pub(crate) fn is_block(tag: &str) -> bool {
    Nature::of(tag).is_block()
}

pub(crate) fn is_heading(tag: &str) -> bool {
    matches!(tag.as_bytes(), [b'h', b'1'..=b'6'])
}

pub(crate) fn is_emphasis(tag: &str) -> bool {
    Nature::of(tag) == Nature::Emphasis
}

/// Tags of one family can stand for one another. 0 is no family.
pub(crate) fn family(tag: &str) -> u8 {
    match tag {
        "text" | "a" | "span" => 2,
        "td" | "th" => 3,
        "ul" | "ol" => 4,
        "line" | "p" => 5,
        "gap" | "hr" => 6,
        _ if is_heading(tag) => 1,
        _ if is_emphasis(tag) => 2,
        _ => 0,
    }
}

/// Whether the markup declares the element part of the site's frame.
pub(super) fn is_frame(element: Element<'_>) -> bool {
    matches!(&**element.tag(), "nav" | "aside")
        || element.attribute("role").is_some_and(|role| {
            matches!(role, "navigation" | "banner" | "contentinfo" | "complementary" | "menu" | "menubar" | "dialog")
        })
}

pub(super) fn is_hiding(style: &str) -> bool {
    let hides =
        |colon: usize| style[..colon].ends_with("display") && style[colon + 1..].trim_start().starts_with("none");
    memchr::memchr_iter(b':', style.as_bytes()).any(hides)
}

/// Attributes that tell one place in a template from another, besides id and class.
pub(super) fn is_telling(attribute: &str) -> bool {
    matches!(attribute, "itemprop" | "property" | "rel" | "role" | "color" | "size" | "colspan")
        || matches!(attribute, "data-testid" | "data-test" | "data-qa")
}

/// Those that only the model of the seen page counts among them.
pub(super) fn is_test_hook(attribute: &str) -> bool {
    matches!(attribute, "data-hook" | "data-cy" | "data-test-id" | "data-qa-id" | "data-e2e" | "data-automation-id")
}

/// The address of an image, also where a script would load it late.
pub(crate) fn image_address(image: Element<'_>) -> Option<&str> {
    let is_lazy_source = |name: &str| {
        name.starts_with("data-") && ["src", "original", "lazy"].iter().any(|ending| name.ends_with(ending))
    };
    let lazy = image.attributes_among(Names::DATA).filter(|(name, _)| is_lazy_source(name));
    let first_of_set =
        ["data-srcset", "srcset"].into_iter().filter_map(|set| image.attribute(set)?.split_whitespace().next());
    let lazy = lazy.map(|(_, address)| address.trim()).filter(|address| address.contains(['/', '.']));
    image
        .attribute(GIVEN_SOURCE)
        .into_iter()
        .chain(lazy)
        .chain(image.attribute("src").map(str::trim))
        .chain(first_of_set)
        .find(|address| !address.is_empty() && !address.starts_with("data:"))
}
