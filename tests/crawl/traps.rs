//! Sites without end, and long ones that only look like them.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::web::*;

/// Crawls a site whose front page leads to `start`, and returns how many requests it took.
fn requests_in(start: &'static str, trap: impl Fn(&str) -> Reply + Send + Sync + 'static) -> usize {
    let site = Site::new(move |path, _| match path {
        "/" => page("Front", [start]),
        "/robots.txt" | "/sitemap.xml" => status(404),
        _ => trap(path),
    });
    let summary = crawl(&site.url("/"), &["--max-pages", "5000"], 0);
    assert!(!summary.contains("still in the queue"), "{summary}");
    site.paths().len()
}

fn numbers(path: &str) -> Vec<i64> {
    path.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

#[test]
fn a_calendar_ends() {
    let requests = requests_in("/events/2026/3", |path| {
        let month = numbers(path)[0] * 12 + numbers(path)[1] - 1;
        let address = |month: i64| format!("/events/{}/{}", month / 12, month % 12 + 1);
        let name = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(' ').nth(month as usize % 12).unwrap();
        let days = (1..=4).map(|day| format!("{}/{day}", address(month)));
        page(&format!("No events in {name}: {path}"), [address(month - 1), address(month + 1)].into_iter().chain(days))
    });
    assert!(requests < 400, "{requests}");
}

#[test]
fn a_counter_ends() {
    let requests = requests_in("/list?page=1", |path| page(path, [format!("?page={}", numbers(path)[0] + 1)]));
    assert!(requests < 300, "{requests}");
}

#[test]
fn ever_deeper_paths_end() {
    assert!(requests_in("/a/", |_| page("Folder", ["again/", "more/"])) < 100);
    assert!(requests_in("/a/", |path| page(path, [format!("{}/", path.len()), format!("x{}/", path.len())])) < 100);
}

#[test]
fn session_ids_of_any_name_and_place_end() {
    for pattern in ["/NAME?visitor=ID", "/s/ID/NAME", "/s/UUID/NAME"] {
        let visits = AtomicU64::new(1);
        let requests = requests_in("/shop", move |path| {
            let id = format!("f{:x}", visits.fetch_add(1, SeqCst).wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let uuid = format!("{}-{}-4aaa-8bbb-{}", &id[..8], &id[8..12], &id[..12]);
            let names = ["shop", "about", "help"];
            let text = format!("{:?} for visitor {id}", names.iter().find(|name| path.contains(*name)));
            page(&text, names.map(|name| pattern.replace("NAME", name).replace("UUID", &uuid).replace("ID", &id)))
        });
        assert!(requests < 30, "{pattern}: {requests}");
    }
}

#[test]
fn a_long_list_of_numbered_items_is_no_trap() {
    let requests = requests_in("/list?page=1", |path| match numbers(path)[0] {
        number if path.starts_with("/item") => leaf(&format!("Item {number}")),
        number => page("Items", [format!("/item/{number}"), format!("?page={}", (number + 1).min(400))]),
    });
    assert_eq!(requests, 801);
}

#[test]
fn a_long_dated_archive_is_no_trap() {
    let requests = requests_in("/2000/1", |path| {
        let year = numbers(path)[0];
        let word: String = year.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
        page(&format!("The year of the {word}"), [format!("/{}/1", (year + 1).min(2099))])
    });
    assert_eq!(requests, 101);
}
