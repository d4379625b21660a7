use super::induce;
use crate::page::testing::{name, price, sentence, site};
use crate::wrapper::{Match, Role, Slot};

/// For each slot that passes `test`, its texts on the last of the pages.
fn found(count: usize, html: impl Fn(usize) -> String, test: impl Fn(&Slot) -> bool) -> Vec<Vec<String>> {
    let pages = site(count, html);
    let (pattern, last) =
        (induce(&Vec::from_iter(pages.iter().map(|page| &page.content))).0, &pages[count - 1].content);
    let hits = Match::new(&pattern, last).hits;
    let texts =
        |slot: &Slot| hits[slot.id].iter().map(|hit| last.text_between(hit.first, hit.last).to_owned()).collect();
    pattern.slots.iter().filter(|slot| test(slot)).map(texts).collect()
}

fn is(role: Role) -> impl Fn(&Slot) -> bool {
    move |slot| slot.role == role
}

fn is_whole(tag: &'static str) -> impl Fn(&Slot) -> bool {
    move |slot| slot.children.is_empty() && slot.like.first().is_some_and(|like| &*like.tag == tag)
}

fn each(numbers: std::ops::Range<usize>, html: impl Fn(usize) -> String) -> String {
    numbers.map(html).collect()
}

#[test]
fn a_record_takes_in_the_siblings_up_to_the_next() {
    let html = |_| each(0..5, |n| format!("<h3><a href=/{n}>{}</a></h3><div class=cost>{}</div>", name(n), price(n)));
    assert_eq!(found(1, html, is(Role::List)), [Vec::from_iter((0..5).map(|n| format!("{}\n{}", name(n), price(n))))]);
}

#[test]
fn the_plain_cells_of_a_row_are_no_list() {
    let html = |n: usize| format!("<table><tr>{}</table>", each(0..9, |cell| format!("<td>{}", name(n + cell))));
    assert_eq!(found(4, html, is(Role::List)).len(), 0);
}

#[test]
fn the_head_body_and_foot_of_a_page_are_no_list() {
    let part =
        |n, parts| format!("<div class=band>{}</div>", each(0..parts, |at| format!("<p>{}</p>", sentence(n + at))));
    assert_eq!(
        found(
            1,
            |n| part(n, 2) + &part(n + 2, 30) + &part(n + 40, 2),
            |slot| slot.role == Role::List && &*slot.like[0].tag == "div"
        )
        .len(),
        0
    );
}

#[test]
fn a_list_between_two_pagers_is_no_part_of_a_record() {
    let pager = format!(
        "<div class=pager><b class=at>Page 1</b><ul class=steps>{}</ul></div>",
        each(1..4, |n| format!("<li class=step><a class=to href=?{n}>{n}</a>"))
    );
    let posts = each(0..9, |n| format!("<li class=post><b>{}</b><i>{}</i><p>{}</p>", name(n), price(n), sentence(n)));
    let opens_with_pager = |slot: &Slot| slot.role == Role::List && &*slot.like[0].tag == "div";
    assert_eq!(found(1, |_| format!("{pager}<ol>{posts}</ol>{pager}"), opens_with_pager).len(), 0);
}

#[test]
fn captions_govern_their_values_in_any_order() {
    let html = |n: usize| {
        let facts = [format!("<p><b>Piece:</b> {}", name(n)), format!("<p><b>Price:</b> {}", price(n))];
        format!("<div>{}{}</div>", facts[n % 2], facts[1 - n % 2])
    };
    let is_price = |slot: &Slot| slot.caption.as_deref() == Some("Price");
    assert_eq!(found(6, html, is_price), [[format!("Price: {}", price(5))]]);
}

#[test]
fn names_that_recur_in_any_order_are_no_captions() {
    let post = |page: usize, n: usize| {
        let author = ["Ann", "Bo", "Cy"][(n * (1 + page % 2) + page / 2) % 3];
        format!("<div class=post><b>{author}</b><i>{}</i><p>{}</p></div>", price(n + page), sentence(n + 3 * page))
    };
    assert_eq!(found(12, |page| each(0..3, |n| post(page, n)), is(Role::Captioned)).len(), 0);
}

#[test]
fn numbered_steps_are_no_captions() {
    let html =
        |page: usize| each(1..5, |n| format!("<div class=step><b>Step {n}</b><p>{}</p></div>", sentence(5 * page + n)));
    assert_eq!(found(5, html, is(Role::Captioned)).len(), 0);
}

#[test]
fn paragraphs_are_one_text_without_the_fixture_below_them() {
    let html = |page: usize| {
        each(0..2 + page % 3, |n| format!("<p>{}", sentence(5 * page + n))) + &format!("<p class=cost>{}", price(page))
    };
    assert_eq!(found(7, html, is(Role::Prose)), [[format!("{}\n{}", sentence(30), sentence(31))]]);
}

#[test]
fn a_body_that_quotes_interrupt_is_read_whole() {
    let quote = |n| format!("<div class=quote><b>{}</b><p>{}</p></div>", name(n), sentence(n));
    let html = |n: usize| format!("<section>Agreed, {}.{}</section>", name(n), quote(n).repeat(n % 2));
    assert_eq!(found(8, html, is_whole("section")).len(), 1);
}

#[test]
fn a_price_in_pieces_is_one_value() {
    let html = |n| format!("<h1>{}</h1><p>${n}<sup>.{n}9</sup></p>", name(n));
    assert_eq!(found(5, html, is_whole("p")), [["$4.49"]]);
}
