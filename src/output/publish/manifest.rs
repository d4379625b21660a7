//! `library.json`: the files that a later publication may replace, and the addresses that it must keep.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::package::fault;
use crate::error::Error;
use crate::source::SCRATCH_PREFIX;

pub(super) const MANIFEST: &str = "library.json";
pub(super) const VERSION: u32 = 2;
pub(super) const FOLDERS: [&str; 5] = ["browse", "items", "markdown", "search", "tables"];
/// What a static host or a new repository puts into a folder, besides hidden files. Any ending may follow.
const HOSTING: [&str; 8] = ["cname", "readme", "license", "robots", "favicon", "404", "_headers", "_redirects"];

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// 0 where there is no library yet.
    pub unrender_library_version: u32,
    pub files: BTreeSet<String>,
    /// By their files' name. Version 1 has neither these nor the next.
    #[serde(default)]
    pub items: BTreeMap<String, Entry>,
    /// The names that lead to another item, or whose item is gone.
    #[serde(default)]
    pub former: BTreeMap<String, Entry>,
}

/// What an item is known again by.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Entry {
    /// Its own, then those of its copies.
    pub sources: Vec<String>,
    /// Of what it says, for a page whose file was renamed.
    pub digest: Option<String>,
}

/// Whether it can be a file's name in one folder, and a link to it as it stands.
fn is_plain(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-".contains(c))
}

/// Version 1 names an item's sources only in the front matter of its Markdown.
fn front_matter(file: &Path) -> Option<Entry> {
    let text = fs::read_to_string(file).ok()?;
    let value = |key: &str| text.lines().take(7).find_map(|line| line.strip_prefix(key));
    let mut sources = vec![serde_json::from_str(value("source: ")?).ok()?];
    sources.extend(serde_json::from_str::<Vec<String>>(value("copies: ")?).ok()?);
    Some(Entry { sources, digest: None })
}

impl Manifest {
    fn parse(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()
    }

    pub fn read(folder: &Path) -> Result<Self, Error> {
        let mut manifest = Self::parse(folder).unwrap_or_default();
        let version = manifest.unrender_library_version;
        if version > VERSION {
            let cause = format!("has version {version}, and this release reads up to {VERSION}");
            return Err(fault(&folder.join(MANIFEST), cause));
        }
        if version == 1 {
            let entry = |slug| front_matter(&folder.join(format!("markdown/{slug}.md"))).unwrap_or_default();
            manifest.items = manifest.pages_in("items").map(|slug| (slug.to_owned(), entry(slug))).collect();
        }
        manifest.items.retain(|slug, _| is_plain(slug));
        manifest.former.retain(|slug, _| is_plain(slug));
        Ok(manifest)
    }

    /// The names of the HTML files in one of the library's folders, without their ending.
    pub fn pages_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let names = self.files.iter().filter_map(move |file| file.strip_prefix(folder)?.strip_prefix('/'));
        names.filter_map(|name| name.strip_suffix(".html")).filter(|name| is_plain(name))
    }

    /// What the publication that made `folder` wrote.
    pub fn written_files(folder: &Path) -> FxHashSet<PathBuf> {
        let Some(Self { files, .. }) = Self::parse(folder) else { return FxHashSet::default() };
        files.iter().map(String::as_str).chain(FOLDERS).chain([MANIFEST]).map(PathBuf::from).collect()
    }

    /// The user's files at the top of `folder`, which stay. `own` are the library's files there.
    ///
    /// A folder that is no library yet and holds more than a host's files was probably named by mistake.
    pub fn kept_files(&self, folder: &Path, own: &[&str]) -> Vec<OsString> {
        let is_kept = |name: &OsString| {
            let name = name.to_string_lossy().to_lowercase();
            let is_ours = own.iter().chain(&FOLDERS).chain([&MANIFEST]).any(|own| *own == name)
                || self.files.contains(&name)
                || name.starts_with(SCRATCH_PREFIX);
            let is_hosting = name.split('.').next().is_some_and(|stem| stem.is_empty() || HOSTING.contains(&stem));
            !is_ours && (is_hosting || self.unrender_library_version > 0)
        };
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).filter(is_kept).collect()
    }
}
