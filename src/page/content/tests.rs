use super::*;
use crate::page::testing::page_at;

fn content(html: &str) -> Content {
    page_at("https://yard.example/", html).content
}

fn all<'a>(content: &'a Content, label: &'a str) -> impl Iterator<Item = NodeId> {
    content.ids().filter(move |&node| content.label(node) == label)
}

fn texts(html: &str, label: &str) -> Vec<String> {
    let content = content(html);
    all(&content, label).map(|node| content.text(node).to_owned()).collect()
}

#[test]
fn white_space_collapses_and_blocks_part_lines() {
    assert_eq!(texts("<div> Oak \u{200b}\n stool<p>Oiled</p></div>", "div"), ["Oak stool\nOiled"]);
}

#[test]
fn scripts_and_styles_are_no_text() {
    assert_eq!(texts("<div>Oak<script>go()</script><style>b{}</style></div>", "div"), ["Oak"]);
}

#[test]
fn a_label_loses_the_numbers_of_its_class() {
    assert_eq!(texts("<p class='post-1234 wide'>Oak</p>", "p.post-"), ["Oak"]);
}

#[test]
fn emphasis_in_a_sentence_is_no_node() {
    let html = "<p>This stool was made by hand from <b>oak</b> and then oiled twice.<p><b>Weight</b> 4 kg";
    assert_eq!(texts(html, "b"), ["Weight"]);
}

#[test]
fn a_cell_knows_its_header_and_stands_in_each_row_that_it_spans() {
    let content = content("<table><tr><th>Town<th>Piece<tr><td rowspan=2>Ghent<td>Stool<tr><td>Bench</table>");
    let last = all(&content, "tr").last().unwrap();
    let cells: Vec<_> = content[last].children.iter().map(|&cell| (content.header(cell), content.text(cell))).collect();
    assert_eq!(cells, [("Town", "Ghent"), ("Piece", "Bench")]);
}

#[test]
fn a_reply_becomes_the_sibling_of_what_it_answers() {
    let post = |inner: &str| {
        format!("<div class=post><b class=by>Ann</b><i class=on>May</i><p class=said>Yes</p>{inner}</div>")
    };
    let content = content(&format!("<main>{}</main>", post(&post(""))));
    let posts = &content[all(&content, "main").next().unwrap()].children;
    assert_eq!(posts.iter().map(|&post| content[post].reply_to).collect::<Vec<_>>(), [None, Some(posts[0])]);
}

#[test]
fn a_lazy_image_has_its_real_address_and_a_tracking_pixel_is_none() {
    let content = content("<p><img src=/blank.gif data-src=/oak.jpg><img src=/seen.gif width=1>");
    assert_eq!(all(&content, "img").map(|image| content.src(image)).collect::<Vec<_>>(), ["/oak.jpg"]);
}

#[test]
fn linked_data_has_its_references_resolved_and_its_markup_removed() {
    let data =
        r##"[{"@type": "Book", "author": {"@id": "#a"}}, {"@type": "Person", "@id": "#a", "name": "A &amp; B"}]"##;
    assert_eq!(texts(&format!("<script type=application/ld+json>{data}</script>"), "name"), ["A & B", "A & B"]);
}

#[test]
fn the_colons_of_addresses_and_times_part_no_caption() {
    assert_eq!(split_caption("ISBN: 123"), Some(("ISBN", "123")));
    assert_eq!(["https://yard.example", "Opens 12:30"].map(split_caption), [None, None]);
}
