//! Rows without a folder.

use std::fs;

use serde_json::{Map, Value};
use unrender::{Error, Format, Options, Page, Pages, Table, Wrappers};

const SAMPLE: &str = "datasets/seed-shop";

fn held_pages() -> Vec<Page> {
    let mut pages = Vec::new();
    let keep = |id: &str, _: Option<&str>, html: Result<&str, &str>| {
        pages.push(Page::from_text("", html?).with_id(id));
        Ok::<_, String>(())
    };
    unrender::read_pages(&[SAMPLE], &Options::default(), keep).unwrap();
    pages
}

#[test]
fn tables_in_memory_are_those_in_the_folder() {
    let (mut options, folder) = (Options::default(), tempfile::tempdir().unwrap());
    options.format = Format::Jsonl;
    unrender::run(&[SAMPLE], folder.path(), &options).unwrap();
    let tables = unrender::extract(Pages::new(held_pages()), &options).unwrap();
    assert_eq!(tables.iter().count(), 6);
    for table in tables.iter() {
        let place = if table.name() == "pages" { "" } else { "tables" };
        let written = fs::read_to_string(folder.path().join(place).join(format!("{}.jsonl", table.name()))).unwrap();
        let rows: Vec<Map<String, Value>> = written.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(table.records().collect::<Vec<_>>(), rows);
    }
    assert_eq!(tables.wrappers().to_json(), fs::read_to_string(folder.path().join("wrappers.json")).unwrap());
}

#[test]
fn many_threads_get_the_rows_of_a_job_page_by_page() {
    let (pages, options) = (held_pages(), &Options::default());
    let wrappers =
        &Wrappers::from_json(&unrender::learn(Pages::new(pages.clone()), options).unwrap().to_json()).unwrap();
    let found: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            pages.iter().map(|page| scope.spawn(|| wrappers.rows(page.clone(), options).unwrap())).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let together = wrappers.extract(Pages::new(pages), options).unwrap();
    for name in ["product", "guide_comments", "category_products"] {
        let mut wanted: Vec<_> = together.get(name).unwrap().records().collect();
        wanted.iter_mut().for_each(|row| drop(row.shift_remove("_url_page")));
        assert!(wanted.len() >= 18);
        assert_eq!(found.iter().filter_map(|page| page.get(name)).flat_map(Table::records).collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn a_stranger_has_no_tables_and_a_bad_page_is_an_error() {
    let options = Options::default();
    let wrappers = unrender::learn(&[SAMPLE], &options).unwrap();
    let stranger = wrappers.rows(Page::from_text("https://other.example/", "<h1>Elsewhere</h1>"), &options).unwrap();
    assert!(stranger.template.is_none() && stranger.tables.is_empty());
    let error =
        wrappers.rows(Page::from_text("https://other.example/deep", "<div>".repeat(600)), &options).unwrap_err();
    assert!(matches!(error, Error::BadPage { .. }));
    assert_eq!(error.to_string(), "https://other.example/deep: elements nest deeper than 512; raise --max-depth");
}
