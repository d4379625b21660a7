//! What the pages of a job can be known by: their addresses, the ends of those, and the values that name them.

use url::Url;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::wrapper::Row;

/// A shorter file name may be any page's number.
const TELLING_CHARS: usize = 4;

/// The pages that gave rows, by hashes.
#[derive(Default)]
pub(in crate::job) struct Targets(Vec<(u64, Target)>);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Target {
    pub page: u32,
    pub template: u32,
}

#[derive(Clone, Copy)]
enum Way {
    Address,
    Id,
    /// The address without its host, and its last step.
    Path,
    Stem,
    /// The first of the seeds for the fields of pages.
    Value,
}

fn without_scheme(address: &str) -> &str {
    address.split_once("://").map_or(address, |(_, rest)| rest)
}

/// What an address shares with its other spellings, and with its file in a mirror.
fn key(address: &str, way: Way) -> u64 {
    let address = without_scheme(address).split('#').next().unwrap_or_default();
    let address = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
    let address = address.trim_start_matches('/');
    xxh3_64_with_seed(
        address.strip_suffix("index.html").unwrap_or(address).trim_end_matches('/').as_bytes(),
        way as u64,
    )
}

fn stem_key(address: &str) -> Option<u64> {
    let path = address.split('#').next()?;
    let step = path.strip_suffix("/index.html").unwrap_or(path).trim_end_matches('/').rsplit('/').next()?;
    let stem = [".html", ".htm"].iter().find_map(|ending| step.strip_suffix(ending)).unwrap_or(step);
    (stem.len() >= TELLING_CHARS).then(|| key(stem, Way::Stem))
}

fn value_key(field: usize, value: &str) -> u64 {
    let letters: String = value.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    xxh3_64_with_seed(letters.as_bytes(), Way::Value as u64 + field as u64)
}

impl Targets {
    pub fn add(&mut self, page: usize, id: &str, url: Option<&str>, template: usize) {
        let target = Target { page: page as u32, template: template as u32 };
        let file = Some(id).filter(|id| !id.contains('#') && Some(*id) != url);
        let path = url.and_then(|url| without_scheme(url).split_once('/')).map(|(_, path)| key(path, Way::Path));
        let keys = url.into_iter().chain(file).map(|address| key(address, Way::Address));
        let keys =
            keys.chain(path).chain(file.and_then(stem_key)).chain([xxh3_64_with_seed(id.as_bytes(), Way::Id as u64)]);
        self.0.extend(keys.map(|key| (key, target)));
    }

    /// What the pages of `rows` are known by in `columns`, each after the number of its field.
    pub(super) fn values(&self, rows: &[Row], columns: &[(usize, usize)]) -> Self {
        let mut values = Vec::new();
        for (row, page) in rows.iter().filter_map(|row| Some((row, self.of_id(row[0].as_str()?)?))) {
            let keys = columns.iter().filter_map(|&(field, column)| Some(value_key(field, row[column].as_str()?)));
            values.extend(keys.map(|key| (key, page)));
        }
        Self(values)
    }

    pub(super) fn take_in(&mut self, others: Vec<Self>) {
        self.0.extend(others.into_iter().flat_map(|other| other.0));
        self.sort();
    }

    pub(super) fn sort(&mut self) {
        self.0.sort_unstable_by_key(|(key, target)| (*key, target.page));
    }

    fn all(&self, wanted: u64) -> impl Iterator<Item = Target> {
        let from = self.0.partition_point(|(key, _)| *key < wanted);
        self.0[from..].iter().take_while(move |(key, _)| *key == wanted).map(|found| found.1)
    }

    /// What several pages are known by names none of them.
    fn only(&self, wanted: u64) -> Option<Target> {
        let mut all = self.all(wanted);
        all.next().filter(|&first| all.all(|other| other == first))
    }

    pub(super) fn of_id(&self, id: &str) -> Option<Target> {
        self.all(xxh3_64_with_seed(id.as_bytes(), Way::Id as u64)).next()
    }

    pub(super) fn of_value(&self, field: usize, text: &str) -> Option<Target> {
        self.only(value_key(field, text))
    }

    /// A link stays relative where its page has no address. It then leads from file to file, or else to the page
    /// whose address or file name ends as it does.
    pub(super) fn of_link(&self, page: &str, link: &str) -> Option<Target> {
        let get = |address: &str| self.all(key(address, Way::Address)).next();
        let exact = if link.starts_with("http://") || link.starts_with("https://") || link.starts_with("//") {
            get(link)
        } else if link.starts_with('/') {
            let mut folders = page.match_indices('/').map(|(end, _)| &page[..end]).chain([""]);
            folders.find_map(|root| get(&format!("{root}{link}"))).or_else(|| self.only(key(link, Way::Path)))
        } else {
            get(Url::parse("file:///").ok()?.join(&page.replace('#', "%23")).ok()?.join(link).ok()?.as_str())
        };
        exact.or_else(|| [link, link.split('?').next()?].into_iter().find_map(|link| self.only(stem_key(link)?)))
    }
}
