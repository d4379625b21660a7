//! The order of a focused crawl.

use crate::web::*;

fn html(body: String) -> Reply {
    Reply::new(200, "text/html; charset=utf-8", body)
}

#[test]
fn anchor_address_and_context_each_put_a_link_forward() {
    for (topic, word, escaped) in [("comets", "Comet", "comet"), ("彗星", "观测彗星", "%E5%BD%97%E6%98%9F")] {
        let site = Site::new(move |path, _| match path {
            "/" => html(format!(
                "<p><a href=/plain>more</a><p>{word} <a href=/context>more</a>\
                 <p><a href=/{escaped}>more</a><p><a href=/anchor>{word}</a>"
            )),
            _ => leaf(path),
        });
        crawl(&site.url("/"), &["--topic", topic, "--threads", "1"], 0);
        assert_eq!(site.paths(), ["/", "/anchor", &format!("/{escaped}"), "/context", "/plain"]);
    }
}

#[test]
fn a_relevant_page_vouches_for_its_neutral_links() {
    let site = Site::new(|path, _| match path {
        "/" => page("Front", ["/cakes", "/sky", "/boats"]),
        "/sky" => page("<h1>Comets</h1><p>A comet grows a tail near the sun, and this comet has two.", ["/tail"]),
        _ => page(path, ["/other"]),
    });
    crawl(&site.url("/"), &["--topic", "comet", "--threads", "1", "--max-pages", "4"], 0);
    assert_eq!(site.paths(), ["/", "/cakes", "/sky", "/tail"]);
}
