//! Pictures whose address is not in an image's `src`.

use super::conventions::split_words;
use super::{Scene, style};
use crate::page::content::image_address;
use crate::page::dom::{Element, GIVEN_SOURCE, Names, NodeId};

/// The background of more text than this is decoration.
const MAX_COVERED_BYTES: u32 = 300;

fn is_address(text: &str) -> bool {
    text.contains(['/', '.']) && !text.starts_with("data:") && !text.starts_with(['{', '[', '#'])
}

fn is_blank(address: &str) -> bool {
    let path = &address[..memchr::memchr(b'?', address.as_bytes()).unwrap_or(address.len())];
    let file = &path[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1)..];
    let is_name = |word: &str| {
        let names = [
            "blank",
            "spacer",
            "placeholder",
            "transparent",
            "pixel",
            "lazy",
            "lazyload",
            "loading",
            "loader",
            "empty",
        ];
        names.iter().any(|name| name.eq_ignore_ascii_case(word))
    };
    file.starts_with("1x1") || (file.len() < 28 && split_words(file).any(is_name))
}

/// Whether the image has an address that is no stand-in for a late one.
pub(super) fn has_address(image: Element<'_>) -> bool {
    image_address(image).is_some_and(|address| !is_blank(address))
}

/// An address may hold commas, so only one at its end parts it from the next.
fn first_of_set(set: &str) -> Option<&str> {
    Some(set.split_whitespace().next()?.trim_end_matches(',')).filter(|address| is_address(address))
}

fn late_address(element: Element<'_>) -> Option<&str> {
    element.attributes().find_map(|(name, value)| {
        match name {
            _ if name.ends_with("srcset") => first_of_set(value),
            "data-url" | "data-image" | "data-img" | "data-echo" | "data-thumb" | "data-lazyload" => Some(value.trim()),
            _ if name != "src" && name.contains("src") => Some(value.trim()),
            _ => None,
        }
        .filter(|address| is_address(address) && !is_blank(address))
    })
}

impl Scene<'_> {
    pub(super) fn find_picture(&mut self, node: NodeId) {
        let Some(element) = self.dom.element(node) else { return };
        if *element.tag() == html5ever::local_name!("img") {
            if image_address(element).is_some_and(|address| !is_blank(address) && !address.ends_with(',')) {
                return;
            }
            let picture = self.dom.parent(node).filter(|&parent| self.dom.tag(parent) == "picture");
            let sources = picture.into_iter().flat_map(|picture| self.dom.children(picture).take(16));
            let late = [element]
                .into_iter()
                .chain(sources.filter_map(|source| self.dom.element(source)))
                .find_map(late_address);
            if let Some(address) = late.map(str::to_owned) {
                self.dom.set_attribute(node, GIVEN_SOURCE, &address);
            }
            return;
        }
        let size = self.size(node);
        const SOURCES: Names = Names::of(&["style", "poster", "data-bg"]);
        if !element.may_have(SOURCES) || size.bytes > MAX_COVERED_BYTES || size.images > 0 {
            return;
        }
        let background = element.attributes_among(SOURCES).filter_map(|(name, value)| match name {
            "style" if value.contains('(') => style::background(value),
            "data-bg" | "data-background" | "data-background-image" | "data-bg-src" | "data-bg-image" | "poster" => {
                style::background(&format!("background:{value}")).or_else(|| Some(value.trim().to_owned()))
            }
            "data-bgset" => first_of_set(value).map(str::to_owned),
            _ => None,
        });
        let Some(address) = background.into_iter().find(|address| is_address(address) && !is_blank(address)) else {
            return;
        };
        if matches!(self.dom.tag(node), "table" | "tbody" | "tr" | "html" | "body") {
            return;
        }
        let image = self.dom.make_element("img");
        self.dom.set_attribute(image, GIVEN_SOURCE, &address);
        match self.dom.tag(node) {
            "video" => self.dom.place_before(image, node),
            _ => {
                let first = self.dom.children(node).next();
                self.dom.place(image, node, first);
            }
        }
        self.sum_up(image);
        self.sum_up(node);
    }
}
