use html5ever::ns;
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
            let namespace = [ns!(html), ns!(svg), ns!(mathml)][element.stored.space as usize].clone();
            format!("({namespace} {}{attributes:?}{children})", element.tag())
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

/// Pieces that the quick parser does not give up on at once.
const MARKUP: &str = "<div>|</div>|<div>|</div>|<p>|</p>|<span id=s>|</span>|<b>|</b>|<b>|<i a=1>|</i>|<a href=y>|</a>|<a name=n/ />|\
    <ul>|</ul>|<li>|</li>|<dl>|<dt>|<dd>|</dd>|<h1>|</h1>|<h2>|<table>|</table>|<table><tr><td>|</td></tr></table>|<tbody>|\
    </tbody>|<thead>|<tr>|</tr>|<td>|</td>|<TH>|<caption>|</caption>|<colgroup>|<col>|<form>|</form>|<button>|</button>|\
    <select>|</select>|<option>|</option>|<optgroup>|<input>|<input type=hidden>|<hr>|<br>|</br>|<img SRC='a&amp;b&copy=1&copy c'>|\
    <svg>|</svg>|<svg/>|<g>|</g>|<path d=1/>|<path />|<title>|</title>|<foreignObject>|<math>|<mi>|<object>|</object>|<nobr>|\
    <template>|</template>|<pre>|</pre>|<textarea>\na</textarea>|<textarea/>|<div/>|<script/>|<head>|</head>|<body a=b>|</body>|\
    </html>|<html>|<meta a = \"b\"c=d / e>|<style>a<b</style>|<script>a</b></SCRIPT >|<noscript><p></noscript>|\
    <script><!--<script></script>--></script>|<script><!--></script>|<script><!-- </script>|<iframe></iframe a=1>|\
    <title>&lt;é</title>|text|text| |\n|\r\n|\r|\x0c|é|a < b|&amp|&notit;|&notin;|&#10;|&#x9f|&#0;|&#xd800;|&#99999999999;|&#;|&|\
    &NotEqualTilde;|<!---->|<!-->|<!--->|<!--$-->|<!--/$--!>|<!---!>-->|<!--pl-1-->|<?x y?>|<?>|<![if a]>|</ x>|<!doctype html>|\
    <x-long-name =a>|</x-long-name>|<font size=1>|</font>|<ruby>|<rt>";

/// Later stages rely on the order of the nodes too.
fn spell_all(dom: &Dom) -> Vec<String> {
    let spell = |node: NodeId| {
        let flags = dom.nodes[node as usize].flags & !(Flag::Blank as u8);
        assert!(!dom.is(node, Flag::Blank) || matches!(dom.data(node), Data::Text(text) if text.trim().is_empty()));
        format!("{:?} {flags} {}", dom.parent(node), spell_arena(dom, node))
    };
    (0..dom.node_count() as NodeId).map(spell).chain([format!("{:?}", dom.metadata)]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_quick_parser_equals_the_plain_one(pieces in prop::collection::vec(prop::sample::select(MARKUP.split('|').collect::<Vec<_>>()), 0..40)) {
        let html = pieces.concat() + "--></title>";
        // The test fails if it gives up on more than one page in twenty.
        let quick = quick::parse(&html, Limits::default()).ok_or_else(|| TestCaseError::reject("it gave up"))?;
        prop_assert_eq!(spell_all(&quick), spell_all(&parse::parse_plainly(&html, Limits::default()).unwrap()), "{}", html);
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
