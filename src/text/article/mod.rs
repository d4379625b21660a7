//! A page's title and main text.
//!
//! The text is the element in which running text outweighs links and furniture most, without the
//! furniture inside it. Where a page has siblings, the lines that they share are furniture too.

mod title;
mod weigh;

use crate::page::content::{Content, Kind, NodeId, is_heading};
use crate::wrapper::RepeatedLines;
use weigh::Scales;

/// Siblings that share more of a page's text than this are copies of it, and tell nothing of the template.
const MAX_REPEATED_SHARE: f32 = 0.7;

/// Either is empty if the page has none. `repeated` is empty for a page without a template.
pub(crate) fn title_and_text(content: &Content, repeated: &RepeatedLines) -> (String, String) {
    let title = title::find(content);
    let read = |repeated: &RepeatedLines| {
        let scales = Scales::new(content, title.node, repeated);
        let mut lines = Vec::new();
        collect(&scales, scales.heaviest(), &mut lines);
        let is_loose = |&(block, line): &(NodeId, NodeId)| is_heading(&content[block].tag) || scales.is_scrap(line);
        while lines.len() > 1 && lines.last().is_some_and(is_loose) {
            lines.pop();
        }
        lines.iter().map(|&(_, line)| content.text(line)).collect::<Vec<_>>().join("\n")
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

/// Each line with the block that holds it.
fn collect(scales: &Scales<'_>, block: NodeId, lines: &mut Vec<(NodeId, NodeId)>) {
    for part in parts(scales.content, block).filter(|&part| scales.is_read(part)) {
        match scales.content[part].kind {
            Kind::Line => lines.push((block, part)),
            _ => collect(scales, part, lines),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORY: &str =
        "The first frost came early this year, and the dahlias along the north wall did not survive it.";

    fn page(body: &str) -> Content {
        let html = format!("<title>Frost | The Plot</title><h1><a href=/>The Plot</a></h1>{body}");
        Content::new(&crate::page::dom::parse(&html, Default::default()).unwrap(), None)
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
