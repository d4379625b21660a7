//! A page's title and main text.
//!
//! The text is the element in which running text outweighs links and furniture most, without the
//! furniture inside it. Where a page has siblings, the lines that they share are furniture too.

mod lines;
mod title;
mod weigh;

use crate::page::content::{Content, Kind, NodeId};
use crate::wrapper::RepeatedLines;
pub(crate) use title::{JOINTS, extends};
use weigh::Scales;

/// Siblings that share more of a page's text than this are copies of it, and tell nothing of the template.
const MAX_REPEATED_SHARE: f32 = 0.7;

/// Either is empty if the page has none. `repeated` is empty for a page without a template.
pub(crate) fn title_and_text(content: &Content, repeated: &RepeatedLines) -> (String, String) {
    let title = title::find(content, repeated);
    let read = |repeated: &RepeatedLines| {
        let scales = Scales::new(content, title.node, repeated);
        let text = lines::of_article(&scales);
        let list = scales.longest_list().filter(|&list| scales.outweighs(list, &text));
        list.map_or(text, |list| lines::of_list(&scales, list))
    };
    let text = read(repeated);
    let alone = (!repeated.is_empty() && text.len() < 400).then(|| read(&RepeatedLines::default()));
    let is_copy =
        |alone: &String| (text.len() as f32) < (1.0 - MAX_REPEATED_SHARE) * alone.len() as f32 && repeated.pages() <= 3;
    (title.text.to_owned(), alone.filter(is_copy).unwrap_or(text))
}

/// What a reader sees directly inside a block: its lines and the blocks between them.
fn parts(content: &Content, block: NodeId) -> impl Iterator<Item = NodeId> {
    let parts = if content[block].lines.is_empty() { &content[block].children } else { &content[block].lines };
    parts
        .iter()
        .copied()
        .filter(|&part| matches!(content[part].kind, Kind::Block | Kind::Line) && content[part].texts > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORY: &str =
        "The first frost came early this year, and the dahlias along the north wall did not survive it.";

    fn page(body: &str) -> Content {
        let html = format!("<title>Frost | The Plot</title><h1><a href=/>The Plot</a></h1>{body}");
        crate::page::testing::page_at("https://plot.example/", &html).content
    }

    #[test]
    fn a_lone_page_loses_its_menu_sharing_links_and_comments() {
        let body = format!(
            "<ul><li><a href=/a>Home</a><li><a href=/b>About</a></ul><div><h2>Frost</h2><p>{STORY}\
             <div class=share-bar>Tell your friends about this story</div><p>{STORY}</div>\
             <div id=comments><p>{STORY} {STORY} {STORY}</div>"
        );
        assert_eq!(
            title_and_text(&page(&body), &RepeatedLines::default()),
            ("Frost".into(), format!("{STORY}\n{STORY}"))
        );
    }

    #[test]
    fn the_name_of_the_site_is_no_title() {
        let title = |page: &Content, repeated: &RepeatedLines| title_and_text(page, repeated).0;
        let visit = |name: &str, body: String| {
            let html = format!("<title>{name} - Kelsall - a garden of the Northern Open Gates</title>{body}");
            crate::page::testing::page_at("https://gates.example/", &html).content
        };
        let lone = visit("Elms", "<h1>Elms</h1><footer><h2>Northern Open Gates</h2></footer>".into());
        assert_eq!(title(&lone, &RepeatedLines::default()), "Elms");
        let led = crate::page::testing::page_at(
            "https://gates.example/",
            "<title>Gates - The walled garden</title><div>Gates</div>",
        );
        assert_eq!(title(&led.content, &RepeatedLines::default()), "Gates - The walled garden");
        let pages = ["Elms", "Oaks", "Yews"].map(|name| visit(name, format!("<h1>Northern Open Gates</h1><p>{name}")));
        assert_eq!(title(&pages[1], &RepeatedLines::learn(&pages.each_ref())), "Oaks");
    }

    fn text(body: &str) -> String {
        title_and_text(&page(body), &RepeatedLines::default()).1
    }

    #[test]
    fn a_table_keeps_its_head_its_rows_and_its_empty_cells() {
        let table =
            "<table><tr><th>Bed<th>Low<th>Loss<tr><td><a href=/n>North</a><td>-4<td>all<tr><td>South<td><td>2</table>";
        assert_eq!(
            text(&format!("<div><p>{STORY}<p>{STORY}</p>{table}</div>")),
            format!("{STORY}\n{STORY}\nBed\tLow\tLoss\nNorth\t-4\tall\nSouth\t\t2")
        );
    }

    #[test]
    fn text_beside_a_picture_stays_and_a_caption_goes() {
        let body = format!(
            "<div><p>{STORY}<div><img src=a.jpg><p>{STORY}</div><div><img src=b.jpg><span>The wall</span></div><p>{STORY}</div>"
        );
        assert_eq!(text(&body), [STORY; 3].join("\n"));
    }

    #[test]
    fn a_list_page_gives_its_records_and_not_its_pager() {
        let items: String = (1..6).map(|n| format!("<li><a href=/{n}>Dahlia tuber number {n}</a><p>${n}.50")).collect();
        let text = text(&format!("<ul>{items}</ul><div>Page 1 of 12, showing five at a time</div>"));
        assert_eq!((text.lines().count(), text.lines().next()), (10, Some("Dahlia tuber number 1")));
    }

    #[test]
    fn lines_that_siblings_share_are_left_out() {
        let plea = "Our gardeners work for love, so please think about a yearly gift to keep the gates open.";
        let pages: Vec<Content> =
            (0..3).map(|n| page(&format!("<div><p>{n}. {STORY}<p>{plea}<p>{STORY} {n}.</div>"))).collect();
        assert!(title_and_text(&pages[0], &RepeatedLines::default()).1.contains(plea));
        assert_eq!(
            title_and_text(&pages[0], &RepeatedLines::learn(&Vec::from_iter(&pages))).1,
            format!("0. {STORY}\n{STORY} 0.")
        );
    }
}
