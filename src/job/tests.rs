use serde_json::Value;

use super::*;
use crate::page::testing::{name, page_at, price};
use crate::source::Page;

fn lot(n: usize) -> Page {
    let html = format!("<div class=lot><h1>{} {n}</h1><p class=price>{}</p></div>", name(n), price(n));
    Page::from_text(format!("https://yard.example/lot/{n}"), html)
}

fn index(n: usize) -> Page {
    let rows: String =
        (4 * n..4 * n + 4).map(|n| format!("<tr><td><a href=/lot/{n}#top>{}</a><td>{n} bids", name(n))).collect();
    Page::from_text(format!("https://yard.example/index/{n}"), format!("<table class=lots>{rows}</table>"))
}

fn column(tables: &Tables, table: &str, column: &str) -> Vec<Value> {
    tables.get(table).unwrap().records().map(|row| row[column].clone()).collect()
}

#[test]
fn each_page_is_built_once_for_learning_extraction_and_the_report() {
    let (options, folder) = (Options::default(), tempfile::tempdir().unwrap());
    let builds = |wrappers: Option<&Wrappers>| {
        let (shelf, pages) = (
            Shelf::new(PageReader::new(&options, Default::default()).unwrap()),
            (0..30).map(lot).chain((0..5).map(index)),
        );
        let tables = execute_with(&shelf, wrappers, Pages::new(pages), Goal::Folder(folder.path()), &options).unwrap();
        (shelf.kept().misses, tables.wrappers)
    };
    let (in_run, wrappers) = builds(None);
    assert_eq!([in_run, builds(Some(&wrappers)).0], [35, 35]);
}

#[test]
fn the_shelf_keeps_no_more_than_it_may() {
    let options = Options::default();
    let reader = PageReader::new(&options, Default::default()).unwrap();
    let (files, shelf) = ([0, 1].map(|n| lot(n).into_file(reader.reading)), Shelf::new(reader));
    let page = std::sync::Arc::new(page_at("https://yard.example/", "<p>Oak"));
    files.iter().for_each(|file| shelf.keep(file, &page, page.bytes_in_memory()));
    assert_eq!(files.map(|file| std::sync::Arc::ptr_eq(&shelf.get(&file).unwrap(), &page)), [true, false]);
}

#[test]
fn a_template_that_the_sample_lacks_is_learnt_later() {
    let tables = extract(Pages::new((0..5200).map(lot).chain((0..3).map(index))), &Options::default()).unwrap();
    assert_eq!(tables.summary.templates.iter().map(|template| template.pages).collect::<Vec<_>>(), [5200, 3]);
    assert!(column(&tables, "pages", "status").iter().all(|status| status == "ok"));
}

#[test]
fn a_link_gets_the_key_of_its_page_if_that_was_crawled() {
    let tables = extract(Pages::new((0..11).map(lot).chain((0..3).map(index))), &Options::default()).unwrap();
    let list = tables.iter().find(|table| table.column("_url_page").is_some()).unwrap();
    assert_eq!(column(&tables, list.name(), "_url_page")[10..], ["https://yard.example/lot/10".into(), Value::Null]);
}

#[test]
fn a_dropped_copy_gives_no_row_and_names_its_original() {
    let options = Options { drop_duplicates: true, ..Options::default() };
    let tables = extract(Pages::new((0..5).map(lot).chain([lot(2).with_id("again")])), &options).unwrap();
    assert_eq!(column(&tables, "lot", "title").len(), 5);
    assert_eq!(column(&tables, "pages", "duplicate_of")[5], "https://yard.example/lot/2");
}

#[test]
fn a_page_at_the_depth_limit_needs_no_stack_of_the_caller() {
    let deep = |n| Page::from_text("", format!("{}<h1>{}</h1><p>{}", "<div><i>a</i>".repeat(500), name(n), price(n)));
    let wrappers = learn(Pages::new((0..3).map(deep)), &Options::default()).unwrap();
    let read = || wrappers.rows(deep(7), &Options::default()).unwrap().template.is_some();
    assert!(std::thread::scope(|scope| std::thread::Builder::new()
        .stack_size(64 << 10)
        .spawn_scoped(scope, read)
        .unwrap()
        .join()
        .unwrap()));
}
