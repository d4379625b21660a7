//! Writes the library's files, which appear whole or not at all.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::items::{Item, is_address};
use super::package::fault;
use super::shelves::{self, Shelf};
use super::{markdown, search};
use crate::error::Error;
use crate::output::sink::Staging;
use crate::text::words::{Names, identifier};

const MANIFEST: &str = "library.json";
const FOLDERS: [&str; 4] = ["browse", "items", "markdown", "search"];
const ITEMS_A_PAGE: usize = 100;
const TEMPLATES: [(&str, &str); 4] = [
    ("frame.html", include_str!("frame.html")),
    ("index.html", include_str!("index.html")),
    ("shelf.html", include_str!("shelf.html")),
    ("item.html", include_str!("item.html")),
];

/// Says which files a later publication may replace.
#[derive(Serialize, Deserialize)]
struct Manifest {
    unrender_library_version: u32,
    files: BTreeSet<String>,
}

/// A shelf as other pages link to it.
#[derive(Clone, Serialize)]
struct Sign<'a> {
    name: &'a str,
    slug: String,
    count: usize,
}

struct Site<'a> {
    staging: Staging,
    files: BTreeSet<String>,
    pages: Environment<'static>,
    slugs: Names,
    items: &'a [Item],
}

fn written_files(folder: &Path) -> FxHashSet<PathBuf> {
    let bytes = fs::read(folder.join(MANIFEST)).unwrap_or_default();
    let Ok(Manifest { files, .. }) = serde_json::from_slice(&bytes) else { return FxHashSet::default() };
    files.iter().map(String::as_str).chain(FOLDERS).chain([MANIFEST]).map(PathBuf::from).collect()
}

pub(super) fn write(folder: &Path, title: &str, items: &[Item], topics: &[Shelf]) -> Result<(), Error> {
    let mut site = Site::new(folder, title, items)?;
    let templates = shelves::templates(items);
    let all = Shelf { name: "All items".to_owned(), items: (0..items.len()).collect() };
    let all = site.shelf("all", &all)?;
    let template_signs = templates.iter().map(|shelf| site.shelf("template", shelf)).collect::<Result<Vec<_>, _>>()?;
    let topic_signs = topics.iter().map(|shelf| site.shelf("topic", shelf)).collect::<Result<Vec<_>, _>>()?;
    let front =
        context! { root => "", all => Serde(&all), templates => Serde(&template_signs), topics => Serde(&topic_signs) };
    site.page("index.html", "index.html".to_owned(), front)?;

    let (templates_of, topics_of) = (by_item(items, &templates, &template_signs), by_item(items, topics, &topic_signs));
    for ((item, templates), topics) in items.iter().zip(templates_of).zip(topics_of) {
        let values =
            context! { root => "../", item => Serde(item), templates => Serde(&templates), topics => Serde(&topics) };
        site.page("item.html", format!("items/{}.html", item.slug), values)?;
        let topics: Vec<_> = topics.iter().map(|sign| sign.name).collect();
        site.file(format!("markdown/{}.md", item.slug), &markdown::write(item, &topics))?;
    }
    search::files(items).try_for_each(|(path, script)| site.file(path, &script))?;
    site.file("search.js".to_owned(), include_str!("search.js"))?;
    site.file("style.css".to_owned(), include_str!("style.css"))?;
    let manifest = Manifest { unrender_library_version: 1, files: std::mem::take(&mut site.files) };
    site.file(MANIFEST.to_owned(), &format!("{:#}\n", serde_json::json!(manifest)))?;
    site.staging.publish()
}

/// The signs of the shelves that each item stands on.
fn by_item<'a>(items: &[Item], shelves: &[Shelf], signs: &'a [Sign<'a>]) -> Vec<Vec<&'a Sign<'a>>> {
    let mut by_item = vec![Vec::new(); items.len()];
    for (shelf, sign) in shelves.iter().zip(signs) {
        shelf.items.iter().for_each(|&place| by_item[place].push(sign));
    }
    by_item
}

impl<'a> Site<'a> {
    fn new(folder: &Path, title: &str, items: &'a [Item]) -> Result<Self, Error> {
        let staging = Staging::with_inventory(folder, written_files)?;
        for folder in FOLDERS.map(|name| staging.path().join(name)) {
            fs::create_dir(&folder).map_err(Error::io(&folder))?;
        }
        // Templates whose names end in .html escape all that they print.
        let mut pages = Environment::new();
        TEMPLATES.into_iter().for_each(|(name, text)| pages.add_template(name, text).expect("the templates are valid"));
        pages.add_test("address", |text: &str| is_address(text));
        pages.add_global("library", title.to_owned());
        Ok(Self { staging, files: BTreeSet::new(), pages, slugs: Names::default(), items })
    }

    fn shelf<'s>(&mut self, kind: &str, shelf: &'s Shelf) -> Result<Sign<'s>, Error> {
        let slug = self.slugs.claim(&format!("{kind}-{}", identifier(&shelf.name)));
        let sign = Sign { name: &shelf.name, slug, count: shelf.items.len() };
        let last = shelf.items.len().div_ceil(ITEMS_A_PAGE).max(1);
        for number in 1..=last {
            let places = shelf.items.iter().skip((number - 1) * ITEMS_A_PAGE).take(ITEMS_A_PAGE);
            let items = places.map(|&place| &self.items[place]);
            let cards: Vec<_> = items.map(|item| [&item.slug, &item.title, &item.summary]).collect();
            let values = context! { root => "../", shelf => Serde(&sign), cards => Serde(&cards), number, last };
            self.page("shelf.html", format!("browse/{}-{number}.html", sign.slug), values)?;
        }
        Ok(sign)
    }

    fn page(&mut self, template: &str, path: String, values: Value) -> Result<(), Error> {
        let html = self.pages.get_template(template).and_then(|template| template.render(values));
        let html = html.map_err(|error| fault(Path::new(&path), error))?;
        self.file(path, &html)
    }

    fn file(&mut self, path: String, content: &str) -> Result<(), Error> {
        let place = self.staging.path().join(&path);
        self.files.insert(path);
        fs::write(&place, content).map_err(Error::io(&place))
    }
}
