//! What a crawl fetches, and what it leaves alone.

use std::io::Write;

use crate::web::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

#[test]
fn an_address_is_fetched_once_in_any_spelling() {
    let spellings =
        ["/a?x=1&y=2#top", "/b/../a?y=2&x=1", "/%61?x=1&y=2&utm_source=z", "/a;jsessionid=9?x=1&y=2", "/#z"];
    let site = Site::new(move |path, _| page(path, spellings));
    crawl(&site.url("/"), &[], 0);
    assert_eq!(site.paths(), ["/", "/a?x=1&y=2"]);
}

#[test]
fn a_site_may_insist_on_a_session() {
    let site = Site::new(|path, _| if path.contains("PHPSESSID") { leaf("in") } else { redirect("?PHPSESSID=1") });
    assert!(crawl(&site.url("/"), &[], 0).starts_with("1 page crawled"));
}

#[test]
fn patterns_filter_links_and_spare_the_seed() {
    let site = Site::new(|path, _| page(path, ["/item/1", "/item/2/print", "/cart", "/item/photo.JPG", "mailto:a@b"]));
    let summary = crawl(&site.url("/"), &["--include", "/item/", "--exclude", "print$"], 0);
    assert_eq!(site.paths(), ["/", "/item/1"]);
    for reason in ["1 left out by --exclude", "1 not matched by --include", "1 not HTML"] {
        assert!(summary.contains(reason), "{summary}");
    }
}

#[test]
fn other_sites_are_entered_only_on_request() {
    let other = Site::new(|_, _| leaf("other"));
    let (linked, moved) = (other.url("/linked"), other.url("/moved"));
    let site =
        Site::new(move |path, _| if path == "/out" { redirect(&moved) } else { page("home", [&linked, "/out"]) });
    assert!(crawl(&site.url("/"), &[], 0).contains("2 on another site"));
    assert!(other.requests().is_empty());
    crawl(&site.url("/"), &["--any-site"], 0);
    assert_eq!(other.sorted_paths(), ["/linked", "/moved"]);
}

#[test]
fn a_private_host_is_entered_only_if_a_seed_names_it() {
    let inner = Site::new(|_, _| leaf("inner"));
    let unnamed = format!("http://localhost:{}/", inner.port);
    let target = unnamed.clone();
    let site = Site::new(move |path, _| match path {
        "/" => page("home", [&format!("{target}linked"), "/out"]),
        _ => redirect(&format!("{target}moved")),
    });
    // The site's robots.txt redirects there too.
    assert!(crawl(&site.url("/"), &["--any-site"], 1).contains("private address"));
    let target = unnamed.clone();
    let site = Site::new(move |path, _| match path {
        "/" => page("home", [&format!("{target}linked"), "/out"]),
        "/out" => redirect(&format!("{target}moved")),
        _ => status(404),
    });
    let summary = crawl(&site.url("/"), &["--any-site"], 0);
    assert!(summary.contains("2 at a private address") && !summary.contains("queue"), "{summary}");
    assert!(inner.requests().is_empty());
    crawl(&site.url("/"), &[&unnamed], 0);
    assert_eq!(inner.sorted_paths(), ["/", "/linked", "/moved"]);
}

#[test]
fn sitemaps_lead_to_pages_without_links() {
    let site = Site::new(|path, _| match path {
        "/robots.txt" => Reply::new(200, "text/plain", "Sitemap: /index.xml"),
        "/index.xml" => Reply::new(200, "text/xml", "<sitemapindex><sitemap><loc>/1.gz</loc></sitemap></sitemapindex>"),
        "/1.gz" => Reply::new(200, "application/gzip", gzip(b"<urlset><url><loc>/far?a&amp;b</loc></url></urlset>")),
        _ => leaf(path),
    });
    crawl(&site.url("/"), &["--include", "far"], 0);
    assert_eq!(site.sorted_paths(), ["/", "/1.gz", "/far?a&b", "/index.xml"]);

    let unlisted = Site::new(|path, _| match path {
        "/sitemap.xml" => Reply::new(200, "text/xml", "<urlset><url><loc>/far</loc></url></urlset>"),
        _ => leaf(path),
    });
    crawl(&unlisted.url("/"), &[], 0);
    assert_eq!(unlisted.sorted_paths(), ["/", "/far"]);
}

#[test]
fn links_are_read_as_a_browser_reads_them() {
    let html = "<base href=/deep/><meta http-equiv=refresh content='0; url=fresh'><a href=茶>tea</a>\
                <iframe src=frame></iframe><a rel=nofollow href=vote>+</a><script>'<a href=code>'</script>";
    let site = Site::new(move |path, _| match path {
        "/" => Reply::new(200, "text/html; charset=gbk", gzip(&encoding_rs::GBK.encode(html).0))
            .with("Content-Encoding: gzip"),
        _ => page("<meta name=robots content='noindex,nofollow'>", ["/beyond"]),
    });
    crawl(&site.url("/"), &[], 0);
    assert_eq!(site.sorted_paths(), ["/", "/deep/%E8%8C%B6", "/deep/frame", "/deep/fresh"]);
}

#[test]
fn a_page_past_a_limit_costs_no_other_page() {
    let site = Site::new(|path, _| match path {
        "/" => page("home", ["/large", "/slow", "/loop", "/hop/0", "/data", "/gone", "/fine"]),
        "/large" => Reply::new(200, "text/html", gzip(&vec![b' '; 1 << 20])).with("Content-Encoding: gzip"),
        "/slow" => {
            std::thread::sleep(std::time::Duration::from_secs(5));
            leaf("late")
        }
        "/loop" => redirect("/loop"),
        "/data" => Reply::new(200, "application/json", "{}"),
        "/fine" => leaf("fine"),
        _ => path.strip_prefix("/hop/").map_or(status(404), |hop| redirect(&format!("/hop/{hop}0"))),
    });
    let summary = crawl(&site.url("/"), &["--max-page-bytes", "9999", "--timeout", "1", "--strict"], 3);
    let reasons = [
        "2 pages crawled",
        "1 larger than 9999",
        "1 timed out",
        "2 behind more than 10",
        "1 not HTML",
        "1 answered 404",
    ];
    for reason in reasons {
        assert!(summary.contains(reason), "{summary}");
    }
    assert_eq!((site.count("/slow"), site.count("/gone")), (3, 1));
}

#[test]
fn a_wrong_call_writes_nothing() {
    let (site, folder) = (Site::new(|_, _| leaf("home")), tempfile::tempdir().unwrap());
    let archive = folder.path().join("site.warc.gz");
    assert!(crawl_to("pages/", &archive, &[], 2).contains("http://"));
    assert!(crawl_to(&site.url("/"), &archive, &["--include", "("], 2).contains("--include"));
    assert!(crawl_to(&site.url("/"), &archive, &["--delay", "NaN"], 2).contains("seconds"));
    assert!(!crawl_to(&site.url("/").replace("//", "//me:secret@"), &archive, &[], 2).contains("secret"));
    assert!(!archive.exists() && site.requests().is_empty());
}

#[test]
fn a_sitemap_may_be_a_feed_on_another_host() {
    let home = std::sync::Arc::new(std::sync::OnceLock::<String>::new());
    let known = home.clone();
    let other = Site::new(move |path, _| {
        let home = known.get().unwrap();
        let feed = match path {
            "/rss" => format!("<rss><channel><link>{home}/no</link><item><link>{home}/a</link></item></channel></rss>"),
            "/atom" => format!(
                "<feed><entry><link rel='edit' href='{home}/no'/><link href='{home}/b?x&amp;y'/></entry>\
                 <entry><link href='/elsewhere'/></entry></feed>"
            ),
            _ => return status(404),
        };
        Reply::new(200, "application/xml", feed)
    });
    let rules = format!("Sitemap: {}\nSitemap: {}", other.url("/rss"), other.url("/atom"));
    let site = Site::new(
        move |path, _| if path == "/robots.txt" { Reply::new(200, "text/plain", &*rules) } else { leaf(path) },
    );
    home.set(site.url("")).unwrap();
    crawl(&site.url("/"), &[], 0);
    assert_eq!(site.sorted_paths(), ["/", "/a", "/b?x&y"]);
    assert_eq!(other.sorted_paths(), ["/atom", "/rss"]);
}

#[test]
fn a_query_is_sent_in_the_encoding_of_its_page() {
    let html = encoding_rs::GBK.encode("<meta charset=gbk><a href='/茶?q=茶'>茶</a>").0;
    let site = Site::new(move |path, _| if path == "/" { Reply::new(200, "text/html", &*html) } else { leaf("tea") });
    crawl(&site.url("/"), &[], 0);
    assert_eq!(site.paths(), ["/", "/%E8%8C%B6?q=%B2%E8"]);
}

#[test]
fn folded_headers_and_directives_for_others_stop_nothing() {
    let site = Site::new(|path, _| {
        let reply =
            tree(path, 3).with("X-Robots-Tag: otherbot: nofollow").with("X-Robots-Tag: max-image-preview: none");
        reply.with("Content-Security-Policy: default-src 'self';\r\n\timg-src *")
    });
    assert!(crawl(&site.url("/0"), &["--strict"], 0).starts_with("3 pages crawled"));
}

#[test]
fn a_body_that_a_reset_ends_is_fetched_again() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let seed = format!("http://{}/page", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut is_first = true;
        for mut stream in listener.incoming().flatten() {
            let mut request = [0; 2048];
            let length = stream.peek(&mut request).unwrap();
            let is_page = request.starts_with(b"GET /page");
            let status = if is_page { "200 OK" } else { "404 Not Found" };
            write!(stream, "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n<p>one half")
                .unwrap();
            // To close a socket with unread bytes resets it.
            if is_page && std::mem::take(&mut is_first) {
                std::thread::sleep(std::time::Duration::from_millis(200));
            } else {
                std::io::Read::read_exact(&mut stream, &mut request[..length]).unwrap();
                write!(stream, " and the other").unwrap();
            }
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let archive = folder.path().join("site.warc.gz");
    crawl_to(&seed, &archive, &[], 0);
    let mut texts = Vec::new();
    let keep = |_: &str, _: Option<&str>, text: Result<&str, &str>| {
        text.map(|text| texts.push(text.to_owned())).map_err(str::to_owned)
    };
    unrender::read_pages(&[&archive], &unrender::Options::default(), keep).unwrap();
    assert_eq!(texts, ["<p>one half and the other"]);
}
