//! Writes the library's files, which appear whole or not at all.

mod view;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;
use serde_json::json;

use super::addresses::{self, Former};
use super::items::{Item, is_address, label};
use super::manifest::{FOLDERS, MANIFEST, Manifest, VERSION};
use super::package::fault;
use super::shelves::{self, Shelf};
use super::{facets, markdown, search, tables, topics};
use crate::error::Error;
use crate::output::sink::Staging;
use crate::text::topic::fold::{IGNORED, LETTERS};
use crate::text::topic::terms::UNSPACED;
use crate::text::words::{Names, identifier};
use view::{Targets, View};

const ITEMS_A_PAGE: usize = 100;
const TEMPLATES: [(&str, &str); 7] = [
    ("frame.html", include_str!("frame.html")),
    ("index.html", include_str!("index.html")),
    ("shelf.html", include_str!("shelf.html")),
    ("item.html", include_str!("item.html")),
    ("table.html", include_str!("table.html")),
    ("moved.html", include_str!("moved.html")),
    ("gone.html", include_str!("gone.html")),
];
const TOP_FILES: [&str; 4] = ["index.html", "style.css", "search.js", "table.js"];

pub(super) struct Library<'a> {
    pub title: &'a str,
    pub items: &'a [Item],
    pub topics: &'a [Shelf],
    pub former: &'a [Former],
}

/// A shelf or table as other pages link to it.
#[derive(Clone, Serialize)]
struct Sign<'a> {
    name: &'a str,
    group: &'a str,
    slug: String,
    count: usize,
    /// A template's.
    tables: Vec<Sign<'a>>,
}

struct Site<'a> {
    staging: Staging,
    files: BTreeSet<String>,
    pages: Environment<'static>,
    slugs: Names,
    items: &'a [Item],
    targets: Targets<'a>,
}

pub(super) fn write(folder: &Path, library: &Library<'_>, earlier: &Manifest) -> Result<(), Error> {
    let Library { items, topics, former, .. } = *library;
    let staging = Staging::with_inventory(folder, Manifest::written_files, earlier.kept_files(folder, &TOP_FILES))?;
    let mut site = Site::new(staging, library)?;
    let templates = shelves::templates(items);
    let all = Shelf { name: "All items".to_owned(), group: "", items: (0..items.len()).collect() };
    let all = site.shelf("all", &all)?;
    let template_signs = templates.iter().map(|shelf| site.shelf("template", shelf)).collect::<Result<Vec<_>, _>>()?;
    let topic_signs = topics.iter().map(|shelf| site.shelf("topic", shelf)).collect::<Result<Vec<_>, _>>()?;
    let in_group = |group| topic_signs.iter().filter(|sign| sign.group == group).collect::<Vec<_>>();
    let groups = topics::GROUPS.map(|(group, _)| (group, in_group(group)));
    let front =
        context! { root => "", all => Serde(&all), templates => Serde(&template_signs), groups => Serde(&groups) };
    site.page("index.html", "index.html".to_owned(), front)?;

    let (templates_of, topics_of) = (by_item(items, &templates, &template_signs), by_item(items, topics, &topic_signs));
    let topic_names = |place: usize| topics_of[place].iter().map(|sign| sign.name).collect::<Vec<_>>();
    let markdown = |place: usize| markdown::write(&items[place], &topic_names(place));
    for (place, item) in items.iter().enumerate() {
        let (view, signs) = (
            View::new(item, &topic_names(place), &site.targets),
            [&topics_of[place][..], &templates_of[place]].concat(),
        );
        let values = context! { root => "../", item => Serde(&view), signs => Serde(&signs) };
        site.page("item.html", format!("items/{}.html", item.slug), values)?;
        site.file(format!("markdown/{}.md", item.slug), &markdown(place))?;
    }
    for name in former {
        let (path, source) = (format!("items/{}.html", name.slug), name.entry.sources.first().cloned());
        match name.item {
            Some(place) => site.moved(path, &format!("{}.html", items[place].slug))?,
            None => site.page("gone.html", path, context! { root => "../", source })?,
        }
        let text = name.item.map_or_else(|| markdown::write_gone(name), markdown);
        site.file(format!("markdown/{}.md", name.slug), &text)?;
    }
    site.lead_old_shelves_home(earlier)?;
    search::files(items, |name, data| site.data(name, &data))?;
    site.data("facets", &facets::all(items, topics, &templates))?;
    site.assets()?;
    let manifest = Manifest {
        unrender_library_version: VERSION,
        files: std::mem::take(&mut site.files),
        items: items.iter().map(|item| (item.slug.clone(), addresses::entry(item))).collect(),
        former: former.iter().map(|name| (name.slug.clone(), name.entry.clone())).collect(),
    };
    site.file(MANIFEST.to_owned(), &format!("{:#}\n", json!(manifest)))?;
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
    fn new(staging: Staging, &Library { title, items, .. }: &Library<'a>) -> Result<Self, Error> {
        for folder in FOLDERS.map(|name| staging.path().join(name)) {
            fs::create_dir(&folder).map_err(Error::io(&folder))?;
        }
        // Templates whose names end in .html escape all that they print.
        let mut pages = Environment::new();
        TEMPLATES.into_iter().for_each(|(name, text)| pages.add_template(name, text).expect("the templates are valid"));
        pages.add_test("address", |text: &str| is_address(text));
        pages.add_filter("label", |name: &str| label(name));
        pages.add_filter("query", |text: &str| {
            url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
        });
        pages.add_global("library", title.to_owned());
        Ok(Self {
            staging,
            files: BTreeSet::new(),
            pages,
            slugs: Names::default(),
            items,
            targets: Targets::new(items),
        })
    }

    fn shelf<'s>(&mut self, kind: &str, shelf: &'s Shelf) -> Result<Sign<'s>, Error>
    where
        'a: 's,
    {
        let slug = self.slugs.claim(&format!("{kind}-{}", identifier(&shelf.name)));
        let tables = if kind == "template" { self.tables(shelf)? } else { Vec::new() };
        let sign = Sign { name: &shelf.name, group: shelf.group, slug, count: shelf.items.len(), tables };
        let last = shelf.items.len().div_ceil(ITEMS_A_PAGE).max(1);
        for number in 1..=last {
            let places = shelf.items.iter().skip((number - 1) * ITEMS_A_PAGE).take(ITEMS_A_PAGE);
            let items = places.map(|&place| &self.items[place]);
            let cards: Vec<_> = items.map(|item| [&item.slug, &item.title, &item.source, &item.summary]).collect();
            let values = context! { root => "../", kind, shelf => Serde(&sign), cards => Serde(&cards), number, last };
            self.page("shelf.html", format!("browse/{}-{number}.html", sign.slug), values)?;
        }
        Ok(sign)
    }

    fn tables<'s>(&mut self, template: &'s Shelf) -> Result<Vec<Sign<'s>>, Error>
    where
        'a: 's,
    {
        let tables = tables::of_template(template, self.items);
        let signs = tables.iter().map(|table| {
            let (slug, group) = (self.slugs.claim(&identifier(table.name)), if table.is_list { "list" } else { "" });
            Sign { name: table.name, group, slug, count: table.rows.len(), tables: Vec::new() }
        });
        let signs: Vec<_> = signs.collect();
        for (table, sign) in tables.iter().zip(&signs) {
            let data = table.data(|record| self.targets.of(record));
            self.file(format!("tables/{}.js", sign.slug), &format!("showTable({data});\n"))?;
            let values = context! { root => "../", table => Serde(sign), tables => Serde(&signs) };
            self.page("table.html", format!("tables/{}.html", sign.slug), values)?;
        }
        Ok(signs)
    }

    fn lead_old_shelves_home(&mut self, earlier: &Manifest) -> Result<(), Error> {
        for folder in ["browse", "tables"] {
            for path in earlier.pages_in(folder).map(|name| format!("{folder}/{name}.html")) {
                if !self.files.contains(&path) {
                    self.moved(path, "../index.html")?;
                }
            }
        }
        Ok(())
    }

    fn assets(&mut self) -> Result<(), Error> {
        // The scripts spell a query by the tables that the index was made with.
        let spelling = json!({ "letters": LETTERS, "ignored": IGNORED, "unspaced": UNSPACED });
        let common = format!("\"use strict\";\nconst SPELLING = {spelling};\n{}", include_str!("common.js"));
        let search = [include_str!("query.js"), include_str!("excerpt.js"), include_str!("search.js")];
        self.file("search.js".to_owned(), &format!("{common}\n{}", search.join("\n")))?;
        self.file("table.js".to_owned(), &format!("{common}\n{}", include_str!("table.js")))?;
        self.file("style.css".to_owned(), include_str!("style.css"))
    }

    fn moved(&mut self, path: String, target: &str) -> Result<(), Error> {
        self.page("moved.html", path, context! { root => "../", target })
    }

    fn data(&mut self, name: &str, data: &serde_json::Value) -> Result<(), Error> {
        self.file(format!("search/{name}.js"), &format!("receive(\"{name}\", {data});\n"))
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
