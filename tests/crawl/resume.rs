//! Crawls that stop and go on.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::web::*;

#[track_caller]
pub fn assert_holds_each_page_once(site: &Site, archives: &[impl AsRef<Path>], pages: usize) {
    let mut stored: Vec<_> = archives.iter().flat_map(|archive| archived(archive.as_ref())).collect();
    let mut wanted: Vec<_> = (0..pages).map(|number| site.url(&format!("/{number}"))).collect();
    stored.sort();
    wanted.sort();
    assert_eq!(stored, wanted);
}

#[test]
fn a_killed_crawl_loses_no_page() {
    let (site, folder) = (Site::new(|path, _| tree(path, 600)), tempfile::tempdir().unwrap());
    let (seed, archive) = (site.url("/0"), folder.path().join("site.warc.gz"));
    for pages in [1, 100, 300] {
        let mut crawler = command(&seed, &archive, &["--quiet", "--delay", "0.002"]).spawn().unwrap();
        site.wait_for(pages);
        crawler.kill().and_then(|()| crawler.wait()).unwrap();
    }
    fs::File::options().append(true).open(&archive).unwrap().write_all(b"\x1f\x8b\x08half a record").unwrap();
    crawl_to(&seed, &archive, &[], 0);
    assert_holds_each_page_once(&site, &[archive], 600);
    assert!(site.paths().len() <= 600 + 3 * 4);
}

#[test]
fn an_archive_that_lost_its_end_is_filled_up() {
    let (site, folder) = (Site::new(|path, _| tree(path, 50)), tempfile::tempdir().unwrap());
    let archive = folder.path().join("site.warc.gz");
    crawl_to(&site.url("/0"), &archive, &[], 0);
    let bytes = fs::read(&archive).unwrap();
    fs::write(&archive, &bytes[..bytes.len() / 2]).unwrap();
    assert!(crawl_to(&site.url("/0"), &archive, &[], 0).starts_with("50 pages crawled"));
    assert_holds_each_page_once(&site, &[archive], 50);
}

#[test]
fn a_page_limit_is_exact_and_can_be_raised() {
    let (site, folder) = (Site::new(|path, _| tree(path, 40)), tempfile::tempdir().unwrap());
    let archive = folder.path().join("site.warc.gz");
    assert!(crawl_to(&site.url("/0"), &archive, &["--max-pages", "15", "--threads", "1"], 0).contains("16 still in"));
    assert_holds_each_page_once(&site, &[&archive], 15);
    crawl_to(&site.url("/0"), &archive, &["--max-pages", "30"], 0);
    assert_eq!(site.paths().len(), 30);
    assert!(crawl_to(&site.url("/0"), &archive, &[], 0).starts_with("40 pages crawled, 10 of them"));
    fs::remove_file(&archive).unwrap();
    crawl_to(&site.url("/0"), &archive, &[], 0);
    assert_eq!(site.paths().len(), 80);
}

#[test]
fn the_files_of_others_are_not_touched() {
    let (site, folder) = (Site::new(|path, _| tree(path, 3)), tempfile::tempdir().unwrap());
    let (archive, state) = (folder.path().join("site.warc.gz"), folder.path().join("site.warc.gz.state"));
    for file in [&archive, &state] {
        fs::write(file, "mine").unwrap();
        assert!(crawl_to(&site.url("/0"), &archive, &[], 1).contains("site.warc.gz"));
        assert_eq!(fs::read(file).unwrap(), b"mine");
        fs::remove_file(file).unwrap();
    }
    crawl_to(&site.url("/0"), &archive, &[], 0);
    assert!(crawl_to(&site.url("/1"), &archive, &[], 1).contains("other settings"));
    rusqlite::Connection::open(&state).unwrap().execute("UPDATE crawl SET version = 2", []).unwrap();
    assert!(crawl_to(&site.url("/0"), &archive, &[], 1).contains("version 2"));
    assert_holds_each_page_once(&site, &[archive], 3);
}

#[test]
fn two_crawls_cannot_share_a_file() {
    let (site, folder) = (Site::new(|path, _| tree(path, 1000)), tempfile::tempdir().unwrap());
    let archive = folder.path().join("site.warc.gz");
    let mut first = command(&site.url("/0"), &archive, &["--delay", "0.2"]).spawn().unwrap();
    site.wait_for(1);
    let second = command(&site.url("/0"), &archive, &[]).output().unwrap();
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(ended(second, 1).contains("another crawl"));
}
