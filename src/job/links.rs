//! Turns links between templates into foreign keys.
//!
//! A link itself can be no key: it may lead to a page that was not crawled, or spell its address in
//! another way. So the table gets one more column, with the id of the page that the link leads to.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::ledger::Ledger;
use crate::error::Error;
use crate::output::tables::{ForeignKey, PAGES, Rows, Table, Tables};
use crate::text::words::Names;
use crate::wrapper::{Column, Field, Row, TableRole, Take, Wrappers};

/// Of the links that lead to any page, so many must lead to one template.
const MIN_SHARE: f64 = 0.8;
/// How many links of a column decide that.
const DECIDING_LINKS: usize = 2000;

/// The pages that gave rows, by the hashes of their addresses and paths.
#[derive(Default)]
pub(super) struct Targets(Vec<(u64, Target)>);

#[derive(Clone, Copy)]
struct Target {
    page: u32,
    template: u32,
}

/// What an address shares with its other spellings, and with its file in a mirror.
fn key(address: &str) -> u64 {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    let address =
        percent_encoding::percent_decode_str(address.split('#').next().unwrap_or_default()).decode_utf8_lossy();
    let address = address.trim_start_matches('/');
    xxh3_64(address.strip_suffix("index.html").unwrap_or(address).trim_end_matches('/').as_bytes())
}

impl Targets {
    pub fn add(&mut self, page: usize, id: &str, url: Option<&str>, template: usize) {
        let target = Target { page: page as u32, template: template as u32 };
        let path = Some(id).filter(|id| !id.contains('#') && Some(*id) != url);
        self.0.extend(url.into_iter().chain(path).map(|address| (key(address), target)));
    }

    fn get(&self, address: &str) -> Option<Target> {
        let wanted = key(address);
        self.0
            .get(self.0.partition_point(|(key, _)| *key < wanted))
            .filter(|(key, _)| *key == wanted)
            .map(|found| found.1)
    }

    /// A link stays relative where its page has no address. It then leads from file to file.
    fn of_link(&self, row: &Row, column: usize) -> Option<Target> {
        let (page, link) = (row[0].as_str()?, row[column].as_str()?);
        if link.starts_with("http://") || link.starts_with("https://") || link.starts_with("//") {
            return self.get(link);
        }
        if link.starts_with('/') {
            let mut folders = page.match_indices('/').map(|(end, _)| &page[..end]).chain([""]);
            return folders.find_map(|root| self.get(&format!("{root}{link}")));
        }
        self.get(Url::parse("file:///").ok()?.join(&page.replace('#', "%23")).ok()?.join(link).ok()?.as_str())
    }

    /// The other template that the links in a column lead to. One page alone makes a menu, not a key.
    fn usual_template(&self, table: &Table, column: usize, own: usize) -> Result<Option<usize>, Error> {
        let (mut pages, mut links) = (FxHashMap::<u32, (usize, FxHashSet<u32>)>::default(), 0);
        for row in table.stored_rows() {
            let Some(target) = self.of_link(&row?, column) else { continue };
            let (count, distinct) = pages.entry(target.template).or_default();
            (*count, links) = (*count + 1, links + 1);
            distinct.insert(target.page);
            if links >= DECIDING_LINKS && distinct.len() > 1 {
                break;
            }
        }
        let usual =
            pages.into_iter().find(|(_, (count, pages))| *count as f64 >= MIN_SHARE * links as f64 && pages.len() > 1);
        Ok(usual.map(|(template, _)| template as usize).filter(|&template| template != own))
    }
}

fn is_link(field: &Field) -> bool {
    !field.multiple && field.locators.iter().any(|locator| locator.take == Take::Href)
}

pub(super) fn has_links(wrappers: &Wrappers) -> bool {
    wrappers.templates.iter().flat_map(|template| &template.tables).flat_map(|table| &table.fields).any(is_link)
}

/// Learns where the links of the templates from `first_new` on lead, and adds the keys of all.
pub(super) fn connect(
    tables: &mut Tables,
    first_new: usize,
    mut targets: Targets,
    ledger: &Ledger,
) -> Result<(), Error> {
    targets.0.sort_unstable_by_key(|(key, target)| (*key, target.page));
    let names: Vec<String> = tables.wrappers.templates.iter().map(|template| template.name.clone()).collect();
    for index in 0..tables.tables.len() {
        let table = &tables.tables[index];
        let Some((template, place)) = table.source else { continue };
        let mut links = Vec::new();
        for field in tables.wrappers.templates[template].tables[place].fields.iter_mut().filter(|field| is_link(field))
        {
            let Some(column) = table.column(&field.name) else { continue };
            if template >= first_new {
                field.leads_to = targets.usual_template(table, column, template)?.map(|usual| names[usual].clone());
            }
            let target = field.leads_to.as_ref().and_then(|wanted| names.iter().position(|name| name == wanted));
            links.extend(target.map(|target| (column, target)));
        }
        if !links.is_empty() {
            tables.tables[index] = with_keys(tables, table, &links, &targets, ledger)?;
        }
    }
    Ok(())
}

/// Each of `links` is a column, and the template that it leads to.
fn with_keys(
    tables: &Tables,
    table: &Table,
    links: &[(usize, usize)],
    targets: &Targets,
    ledger: &Ledger,
) -> Result<Table, Error> {
    let (mut columns, mut keys) = (table.columns.clone(), table.foreign_keys.clone());
    let mut names = Names::taken(columns.iter().map(|column| &*column.name));
    for &(column, template) in links {
        let name = names.claim(&format!("_{}_page", columns[column].name));
        let details = tables.wrappers.templates[template].tables.iter().find(|table| table.role == TableRole::Page);
        keys.push(ForeignKey {
            columns: vec![name.clone()],
            table: details.map_or(PAGES, |table| &table.name).to_owned(),
        });
        columns.push(Column::new(&name, "string"));
    }
    let mut linked = tables.new_table(&table.name, columns);
    (linked.source, linked.key_columns, linked.foreign_keys) = (table.source, table.key_columns, keys);
    for row in table.stored_rows() {
        let mut row = row?;
        for &(column, template) in links {
            let target = targets.of_link(&row, column).filter(|target| target.template as usize == template);
            row.push(Value::from(target.map(|target| ledger.id(target.page as usize)).transpose()?));
        }
        linked.add(&Rows::pack(&[row]))?;
    }
    linked.flush()?;
    Ok(linked)
}
