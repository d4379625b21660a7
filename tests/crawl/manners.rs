//! Politeness. These tests assert only that pauses are long enough, which a slow machine cannot upset.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use crate::web::*;

fn rules(text: &str) -> Reply {
    Reply::new(200, "text/plain", text)
}

#[test]
fn robots_txt_binds_links_and_redirects() {
    let site = Site::new(|path, _| match path {
        "/robots.txt" => redirect("/rules"),
        "/rules" => rules("\u{feff}User-agent: unrender\nDisallow: /closed\nAllow: /closed/but\n"),
        "/out" => redirect("/closed/2"),
        _ => page(path, ["/closed/1", "/closed/but", "/out"]),
    });
    assert!(crawl(&site.url("/"), &[], 0).contains("2 forbidden by robots.txt"));
    assert_eq!(site.sorted_paths(), ["/", "/closed/but", "/out", "/rules"]);
    assert!(site.requests().iter().all(|request| request.head.contains("user-agent: unrender/")));
}

#[test]
fn an_unavailable_robots_txt_allows_everything() {
    let site = Site::new(|path, _| if path == "/" { leaf("home") } else { status(403) });
    assert!(crawl(&site.url("/"), &["--strict"], 0).starts_with("1 page crawled"));
}

#[test]
fn an_unreachable_robots_txt_closes_the_site_until_a_later_run() {
    let site = Site::new(|path, before| if path == "/robots.txt" && before < 3 { status(500) } else { leaf("home") });
    let folder = tempfile::tempdir().unwrap();
    let archive = folder.path().join("site.warc.gz");
    assert!(crawl_to(&site.url("/"), &archive, &[], 1).contains("robots.txt"));
    assert!(site.paths().is_empty());
    crawl_to(&site.url("/"), &archive, &[], 0);
    assert_eq!(archived(&archive), [site.url("/")]);
}

#[test]
fn requests_keep_the_delay() {
    let site = Site::new(|path, _| tree(path, 7));
    crawl(&site.url("/0"), &["--delay", "0.1", "--connections", "1"], 0);
    assert!(site.least_gap() >= Duration::from_millis(100));
}

#[test]
fn a_site_may_ask_for_a_longer_delay() {
    let site = Site::new(
        |path, _| if path == "/robots.txt" { rules("User-agent: *\nCrawl-delay: 0.2") } else { tree(path, 3) },
    );
    crawl(&site.url("/0"), &["--connections", "1"], 0);
    assert!(site.least_gap() >= Duration::from_millis(200));
}

#[test]
fn a_host_gets_no_more_connections_than_the_limit() {
    let (open, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let site = Site::new(move |path, _| {
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(50));
        open.fetch_sub(1, SeqCst);
        tree(path, 40)
    });
    crawl(&site.url("/0"), &["--connections", "3"], 0);
    assert_eq!(most.load(SeqCst), 3);
}

#[test]
fn retry_after_pauses_the_whole_host() {
    let site = Site::new(
        |path, before| if (path, before) == ("/1", 0) { status(429).with("Retry-After: 2") } else { tree(path, 5) },
    );
    assert!(crawl(&site.url("/0"), &["--connections", "1"], 0).starts_with("5 pages crawled"));
    let requests = site.requests();
    let refused = requests.iter().position(|request| request.path == "/1").unwrap();
    assert!(requests[refused + 1].at - requests[refused].at >= Duration::from_secs(2));
}

#[test]
fn a_very_long_pause_is_left_to_a_later_run() {
    let site = Site::new(|path, _| if path == "/1" { status(503).with("Retry-After: 86400") } else { tree(path, 3) });
    let summary = crawl(&site.url("/0"), &["--connections", "1"], 0);
    assert!(summary.contains("2 on a host that asks for a long pause") && summary.contains("2 still in"), "{summary}");
    assert_eq!(site.paths(), ["/0", "/1"]);
}
