use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, NodeData, RcDom};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::error::Skip;

fn spell_arena(dom: &Dom, node: NodeId) -> String {
    let children: String = dom.children(node).map(|child| spell_arena(dom, child)).collect();
    match dom.data(node) {
        Data::Element(element) => {
            let attributes: Vec<_> = element.attributes().collect();
            format!("({} {}{attributes:?}{children})", element.stored.namespace, element.tag())
        }
        Data::Text(text) => format!("{text:?}"),
        Data::Other => format!("({children})"),
    }
}

fn spell_oracle(node: &Handle) -> String {
    let children: String = node.children.borrow().iter().map(spell_oracle).collect();
    match &node.data {
        NodeData::Element { name, attrs, .. } => {
            let attrs = attrs.borrow();
            let attributes: Vec<_> =
                attrs.iter().map(|attribute| (&*attribute.name.local, &*attribute.value)).collect();
            format!("({} {}{attributes:?}{children})", name.ns, name.local)
        }
        NodeData::Text { contents } => format!("{:?}", &**contents.borrow()),
        NodeData::Doctype { .. } => String::new(),
        _ => format!("({children})"),
    }
}

const SOUP: &str = "<p>|</p>|<b>|</b>|<i class=x>|</i>|<a href=y>|</a>|<table>|</table>|<tr>|<td>|</td>|<div>|</div>|\
    <li>|<template>|</template>|<svg>|</svg>|<math><annotation-xml encoding=text/html>|<select>|<option>|<br>|\
    <body id=z>|<html lang=en>|<!--c-->|<script>1<2</script>|<frameset>|text| |&amp;|é|\
    <!DOCTYPE html>|<p a=1 A='2' b=\"x&lt;\r\ny\" c>|<pre>\n|\r\n|\0|&#x80;|&notit;|<textarea>|</textarea>|<title>é</tit|<|</|\
    <![CDATA[x]]>|<script><!--<script>|</script>|<style>|</style x=1>|<path/>|<img src=é />|<plaintext>|\
    <td id=c>|<tr id=r>|<a href=z id=é>|<image src=i>|<foreignobject id=f>|<input type=hidden>|<head id=h>|<form id=o>|\
    <font size=1>|<body class=w>|<col id=l>|<frame id=m>";

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_arena_equals_rcdom(pieces in prop::collection::vec(prop::sample::select(SOUP.split('|').collect::<Vec<_>>()), 0..50)) {
        let html = pieces.concat();
        let oracle = html5ever::parse_document(RcDom::default(), Default::default()).one(html.as_str());
        let dom = parse(&html, Limits::default()).unwrap();
        prop_assert_eq!(spell_arena(&dom, DOCUMENT), spell_oracle(&oracle.document));
    }
}

fn refusal(html: &str) -> Option<Skip> {
    parse(html, Limits::default()).err()
}

#[test]
fn depth_is_limited() {
    assert_eq!(refusal(&"<div>".repeat(510)), None);
    assert_eq!(refusal(&"<div>".repeat(511)), Some(Skip::TooDeep(512)));
    assert_eq!(refusal(&"<template>".repeat(100_000)), Some(Skip::TooDeep(512)));
}

#[test]
fn attributes_are_limited_but_their_length_is_not() {
    let tag = |count| format!("<p {}>", (0..count).map(|n| format!("a{n}='b c' ")).collect::<String>());
    assert_eq!(refusal(&tag(256)), None);
    assert_eq!(refusal(&tag(257)), Some(Skip::TooManyAttributes(256)));
    // A tag that is never closed is never built.
    assert_eq!(refusal(tag(50_000).trim_end_matches('>')), Some(Skip::TooManyAttributes(256)));
    assert_eq!(refusal(&format!("<path d=\"{}\">", "1 2 ".repeat(50_000))), None);
}

#[test]
fn reopened_formatting_tags_are_limited() {
    let open: String = (0..300).map(|n| format!("<b id={n}>")).collect();
    assert!(matches!(refusal(&format!("<p>{open}{}", "<p>x".repeat(3000))), Some(Skip::TooManyNodes(_))));
    let long = format!("<p><a href={}>{}", "y".repeat(50_000), "<p>x".repeat(3000));
    assert!(matches!(refusal(&long), Some(Skip::TooManyNodes(_))));
}

#[test]
fn a_folder_as_base_resolves_links_but_does_not_name_the_page() {
    let html = "<base href='https://a.example/shop/'><link rel=Canonical href='item/3'>";
    let (own, base) = parse(html, Limits::default()).unwrap().addresses(None);
    assert_eq!(own.unwrap().as_str(), "https://a.example/shop/item/3");
    assert_eq!(base.unwrap().as_str(), "https://a.example/shop/");
}

#[test]
fn elements_that_were_saved_as_empty_xml_swallow_nothing() {
    let spell = |html: &str| spell_arena(&parse(html, Limits::default()).unwrap(), DOCUMENT);
    assert_eq!(spell("<script src=a /><div class='b'/><p>c"), spell("<script src=a></script><div class=b></div><p>c"));
}
