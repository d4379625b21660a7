//! The language that a page says it is in.

use crate::page::dom::{Dom, Element};

/// The tag on `<html>`, or else that of a `content-language` or `og:locale` meta tag.
pub(super) fn declared(dom: &Dom) -> &str {
    let says =
        |meta: Element<'_>, key, value: &str| meta.attribute(key).is_some_and(|own| own.eq_ignore_ascii_case(value));
    let html = dom.elements().map(|(_, element)| element).find(|element| &**element.tag() == "html");
    let own = html.into_iter().flat_map(|html| ["lang", "xml:lang"].map(|key| html.attribute(key)));
    let metas = dom.metadata().map(|(_, meta)| meta);
    let metas =
        metas.filter(|&meta| says(meta, "http-equiv", "content-language") || says(meta, "property", "og:locale"));
    own.chain(metas.map(|meta| meta.attribute("content"))).flatten().find(|tag| !tag.is_empty()).unwrap_or_default()
}
