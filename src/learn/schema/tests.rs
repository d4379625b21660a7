use crate::learn::testing::template;
use crate::page::testing::{name, price, sentence, site};
use crate::wrapper::Table;

fn tables(count: usize, html: impl Fn(usize) -> String) -> Vec<Table> {
    template(site(count, html)).tables
}

fn names(table: &Table) -> Vec<&str> {
    table.fields.iter().map(|field| field.name.as_str()).collect()
}

/// The table of ten pages that have a heading and `rest`.
fn beside_heading(rest: impl Fn(usize) -> String) -> Table {
    tables(10, |n| format!("<h1>{}</h1>{}", name(n), rest(n))).remove(0)
}

fn cards(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| format!("<li><a href=/item/{n}>{}</a><i>{}</i><p>{}</p>", name(n), price(n), sentence(n))).collect()
}

#[test]
fn a_constant_is_a_field_only_under_a_caption() {
    assert_eq!(
        names(&beside_heading(|_| "<p>Thank you for calling</p><div>Maker: Tam Joinery</div>".into())),
        ["title", "maker"]
    );
}

#[test]
fn columns_that_agree_are_one_field_with_two_locators() {
    let table = beside_heading(|n| format!("<meta property=og:title content='{}'>", name(n)));
    assert_eq!((table.fields.len(), table.fields[0].locators.len()), (1, 2));
}

#[test]
fn states_that_take_turns_are_one_field() {
    let table = beside_heading(|n| ["<p class=yes>In stock</p>", "<div class=no>Sold out</div>"][n % 2].into());
    assert_eq!(table.fields.iter().map(|field| field.locators.len()).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn the_templates_sentence_around_a_field_is_no_column() {
    assert_eq!(names(&beside_heading(|n| format!("<p>Tell a friend about {} today</p>", name(n)))), ["title"]);
}

#[test]
fn a_meta_tag_for_robots_is_no_column() {
    assert_eq!(names(&beside_heading(|n| format!("<meta name=csrf-token content=x{n}y>"))), ["title"]);
}

#[test]
fn a_caption_names_a_column_before_its_class_does() {
    assert_eq!(names(&beside_heading(|n| format!("<p class=price>Deposit: {}</p>", price(n)))), ["title", "deposit"]);
}

#[test]
fn a_record_is_named_by_its_link_and_the_looks_of_its_values() {
    let found = tables(1, |_| format!("<ul>{}</ul>", cards(0..9)));
    assert_eq!(names(found.last().unwrap()), ["title", "url", "price", "snippet"]);
}

#[test]
fn the_main_list_is_not_the_longer_one_in_the_side_bar() {
    let found = tables(1, |_| {
        format!(
            "<aside><ol>{}</ol></aside><main><ul>{}</ul></main>",
            cards(20..40).replace("li>", "dd>").replace("i>", "u>"),
            cards(0..9)
        )
    });
    assert_eq!(found.iter().find(|table| table.main).unwrap().fields[0].cues[0].examples[0], name(0));
}

#[test]
fn a_few_words_on_each_page_are_an_array_and_no_table() {
    let tags = |n: usize| (0..2 + n % 3).map(|tag| format!("<li>{}", name(3 * n + tag))).collect::<String>();
    let found = tables(10, |n| format!("<h1>Lot {n}</h1><ul class=tags>{}</ul>", tags(n)));
    assert!(found.len() == 1 && found[0].fields.iter().any(|field| field.multiple));
}
