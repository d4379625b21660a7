use super::*;
use crate::learn::testing::{lesson, template};
use crate::page::testing::{name, price, sentence, site};
use crate::wrapper::Checks;

fn original(n: usize) -> String {
    format!(
        "<div class=piece><h1>{}</h1><p class=price>{}</p><div class=description>{}</div></div>",
        name(n),
        price(n),
        sentence(n)
    )
}

fn new_theme(n: usize) -> String {
    format!("<main><section>{}</section><h2>{}</h2><strong>{}</strong></main>", sentence(n), name(n), price(n))
}

fn wrappers() -> Wrappers {
    let mut wrappers = Wrappers::default();
    wrappers.templates.push(template(site(20, original)));
    wrappers.index();
    wrappers
}

fn votes(wrappers: &Wrappers, count: usize, html: impl Fn(usize) -> String) -> Votes {
    let mut votes = Votes::default();
    site(count, html)
        .iter()
        .filter_map(|page| wrappers.read(&page.content, Checks::ALL))
        .for_each(|(page, _)| votes.add(&page));
    votes
}

/// The wrappers after a repair on twenty pages, and what it found. `None` if the pages are strangers.
fn mended(html: impl Fn(usize) -> String) -> Option<(Wrappers, Vec<(Status, String)>)> {
    let (mut wrappers, lesson) = (wrappers(), &lesson(site(20, &html)));
    let drift = &votes(&wrappers, 20, html).drift(&wrappers.templates);
    let observed = lesson.pages.iter().map(|page| Some(wrappers.read(&page.content, Checks::ALL)?.0)).collect();
    let suspects = Suspects { lesson, size: 20, observed, drift, unchanged: &[] };
    let Verdict::Known { findings, .. } = mend(&mut wrappers, &suspects, &|_| Vec::new(), false) else {
        return None;
    };
    Some((wrappers, findings.into_iter().map(|finding| (finding.status, finding.field.unwrap())).collect()))
}

fn without_price(n: usize) -> String {
    original(n).replace(&price(n), "")
}

#[test]
fn two_odd_pages_are_no_drift_and_many_are() {
    let wrappers = wrappers();
    let drift = |pages: usize| votes(&wrappers, pages, without_price).drift(&wrappers.templates).alarms.len();
    assert_eq!([drift(2), drift(10)], [0, 1]);
}

#[test]
fn what_the_unchanged_site_showed_is_no_drift() {
    let mut wrappers = wrappers();
    votes(&wrappers, 10, without_price).teach(&mut wrappers.templates);
    assert!(votes(&wrappers, 10, without_price).drift(&wrappers.templates).alarms.is_empty());
}

#[test]
fn a_new_theme_becomes_a_second_design_with_the_same_fields() {
    let (wrappers, _) = mended(new_theme).unwrap();
    let row = |html: fn(usize) -> String| {
        let page = &site(1, |_| html(50))[0];
        let (_, reader) = wrappers.read(&page.content, Checks::ALL).unwrap();
        (reader.design, wrappers.templates[0].rows(&reader, "page"))
    };
    assert_eq!(row(new_theme), (1, row(original).1));
}

#[test]
fn pages_about_something_else_are_strangers() {
    assert!(mended(|n| format!("<table><tr><th>Opens:<td>{n}:30<tr><th>Code:<td>AB-{n}</table>")).is_none());
}

#[test]
fn a_field_that_is_gone_is_lost_and_needs_no_design() {
    let (wrappers, findings) = mended(without_price).unwrap();
    assert_eq!((wrappers.templates[0].designs.len(), findings), (1, vec![(Status::Lost, "price".to_owned())]));
}

#[test]
fn a_caption_that_no_earlier_page_had_is_a_new_field() {
    let (_, findings) =
        mended(|n| original(n).replace("</h1>", &format!("</h1><dl><dt>Weight:<dd>{n} kg</dl>"))).unwrap();
    assert_eq!(findings, [(Status::NewField, "weight".to_owned())]);
}
