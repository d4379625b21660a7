use super::{Targets, css, holder, text_holder, xpath};
use crate::page::Page;
use crate::page::testing::site;
use crate::wrapper::{Hit, Locator, Take};

/// The elements that say `wanted`.
fn targets(pages: &[Page]) -> Vec<Targets<'_>> {
    let wanted = |page: &Page| {
        page.markup
            .elements()
            .map(|(node, _)| node)
            .filter(|&node| page.markup.raw_text(node).ends_with("wanted"))
            .collect()
    };
    pages.iter().map(|page| Targets { dom: &page.markup, elements: wanted(page) }).collect()
}

#[test]
fn a_chain_goes_up_until_it_selects_nothing_else() {
    let pages =
        site(2, |_| "<div class=main><b class=cost>wanted</b></div><div class=side><b class=cost>no</b></div>".into());
    assert_eq!(css::find(&targets(&pages), false).unwrap(), "div.main > b.cost");
}

#[test]
fn an_id_that_names_one_record_is_left_out() {
    let pages = site(1, |_| "<p id=post-1234 class=said>wanted</p>".into());
    assert_eq!(css::find(&targets(&pages), false).unwrap(), "p.said");
}

#[test]
fn twins_are_told_apart_only_by_position() {
    let pages = site(2, |_| "<p>no</p><p>wanted</p>".into());
    assert_eq!(
        [false, true].map(|by_position| css::find(&targets(&pages), by_position)),
        [None, Some("p:nth-of-type(2)".into())]
    );
}

#[test]
fn a_caption_gives_an_xpath_unless_it_stands_before_another_value_too() {
    let find = |facts: &str| xpath::find(&targets(&site(2, |_| format!("<dl><dt>Wood:<dd>wanted{facts}</dl>"))), None);
    assert_eq!(find("<dt>Town:<dd>no").unwrap(), "//dt[normalize-space()=\"Wood:\"]/following-sibling::*[1][self::dd]");
    assert_eq!(find("<dt>Wood:<dd>no"), None);
}

#[test]
fn a_text_that_shares_its_element_has_no_holder() {
    let page = &site(1, |_| "<p><b>Oak</b> stool</p>".into())[0];
    let has_holder = |&(_, span): &_| text_holder(&page.markup, &page.content, span, span).is_some();
    assert_eq!(page.content.origins.iter().map(has_holder).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_picture_that_two_records_show_has_a_holder_in_each() {
    let Page { markup, content, .. } = &site(1, |_| "<p><img src=none.png>Oak<p><img src=none.png>Elm".into())[0];
    let locator = Locator { take: Take::Src, ..Locator::default() };
    let pictures = content.ids().filter(|&node| &*content[node].tag == "img");
    let holders = pictures.map(|node| holder(markup, content, &locator, &Hit { record: 0, first: node, last: node }));
    let images = markup.elements().filter(|(_, element)| &**element.tag() == "img").map(|(node, _)| Some(node));
    assert_eq!(Vec::from_iter(holders), Vec::from_iter(images));
}
