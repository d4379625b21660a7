//! The files whose meaning depends on another, which may come later: the bodies that Playwright keeps beside a HAR
//! file, and the frames beside a saved page. They wait until their archive or folder has been read.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::{self, Place};
use super::store::{Extent, MEMORY_BYTES, Scratch, Store};
use super::stream::Stream;
use super::{Flow, Outlet, PageFile, har};
use crate::error::Skip;

const SHA1_DIGITS: usize = 40;

pub(super) fn is_attachment(name: &str) -> bool {
    let (stem, ending) = name.split_once('.').unwrap_or((name, ""));
    stem.len() == SHA1_DIGITS
        && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
        && ending.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The names that a page would have if `id` stood in the folder that was saved with it.
pub(super) fn pages_above(id: &str) -> impl Iterator<Item = String> {
    let folders = id.match_indices('/').map(|(slash, _)| &id[..slash]);
    let stems = folders.filter_map(|folder| {
        let lines = include_str!("companions.txt").lines().filter(|line| !line.starts_with('#'));
        lines.flat_map(|line| line.split(' ')).find_map(|ending| folder.strip_suffix(ending))
    });
    stems.flat_map(|stem| ["html", "htm", "HTML", "HTM", "xhtml"].map(|ending| format!("{stem}.{ending}")))
}

#[derive(Default)]
pub(super) struct Held {
    members: Vec<(Place, Extent)>,
    store: Option<Arc<Store>>,
    /// The entries of HAR files, each with the id of its body.
    awaiting: Vec<(PageFile, String)>,
    claimed: FxHashSet<String>,
    /// The files on disk that a HAR file in their folder may claim.
    pub files: Vec<(String, PathBuf)>,
}

impl Held {
    pub fn claim(&mut self, id: &str) {
        self.claimed.insert(id.to_owned());
    }

    pub fn is_claimed(&self, id: &str) -> bool {
        self.claimed.contains(id)
    }

    pub fn await_body(&mut self, entry: PageFile, id: String) {
        self.awaiting.push((entry, id));
    }
}

impl Outlet<'_> {
    pub(super) fn should_hold(&self, id: &str) -> bool {
        is_attachment(id.rsplit('/').next().unwrap_or_default())
            || (pages_above(id).next().is_some() && !self.belongs_to_saved_page(id))
    }

    pub(super) fn hold(&mut self, stream: &mut Stream<'_>, place: Place) -> Flow {
        let mut bytes = Vec::new();
        if let Err(error) = stream.take(self.reading.max_bytes + 1).read_to_end(&mut bytes) {
            return self.send(place.file(Skip::unreadable(error)));
        }
        let scratch = Scratch { folder: std::env::temp_dir(), memory_bytes: MEMORY_BYTES };
        let extent = self.held.store.get_or_insert_with(|| Store::new(&scratch)).add(&bytes)?;
        self.held.members.push((place, extent));
        Ok(())
    }

    /// Gives the entries their bodies, and reads the other members as what they are.
    pub(super) fn release(&mut self) -> Flow {
        let (members, store) = (std::mem::take(&mut self.held.members), self.held.store.take());
        let get =
            |extent: Option<Extent>| store.as_ref().zip(extent).map(|(store, extent)| store.get(extent)).transpose();
        let extents: FxHashMap<&str, Extent> = members.iter().map(|(place, extent)| (&*place.id, *extent)).collect();
        for (entry, id) in std::mem::take(&mut self.held.awaiting) {
            self.send(har::with_attachment(entry, get(extents.get(&*id).copied())?, self.reading))?;
        }
        for (place, extent) in members {
            if self.held.is_claimed(&place.id) {
                continue;
            } else if extent.len as u64 > self.reading.max_bytes {
                self.send(place.file(Skip::TooLarge(self.reading.max_bytes)))?;
            } else {
                archive::open(Stream::new(&*get(Some(extent))?.unwrap_or_default()), place, self)?;
            }
        }
        Ok(())
    }
}
