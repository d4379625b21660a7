//! The lines that the pages of one template share.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::page::content::{Content, Kind};

const MAX_LINES: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RepeatedLines {
    /// How many pages were compared.
    pages: usize,
    /// The low half of each line's XXH3 hash.
    hashes: std::collections::BTreeSet<u32>,
}

fn hash(line: &str) -> u32 {
    xxh3_64(line.as_bytes()) as u32
}

impl RepeatedLines {
    pub fn learn(pages: &[&Content]) -> Self {
        let mut showing: FxHashMap<&str, usize> = FxHashMap::default();
        for content in pages {
            // Links are told from text without help.
            let lines = content.ids().filter(|&node| content[node].kind == Kind::Line && content[node].texts > 0);
            let plain = lines.filter(|&line| content[line].linked as usize * 2 < content[line].text.len());
            for line in plain.map(|line| content.text(line)).collect::<FxHashSet<_>>() {
                *showing.entry(line).or_default() += 1;
            }
        }
        let is_shared = |(_, count): &(&str, usize)| *count >= 2 && count * 5 >= pages.len() * 2;
        let mut shared: Vec<&str> = showing.into_iter().filter(is_shared).map(|(line, _)| line).collect();
        shared.sort_unstable_by_key(|line| (std::cmp::Reverse(line.len()), *line));
        let hashes: std::collections::BTreeSet<u32> = shared.into_iter().take(MAX_LINES).map(hash).collect();
        Self { pages: if hashes.is_empty() { 0 } else { pages.len() }, hashes }
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    pub fn pages(&self) -> usize {
        self.pages
    }

    pub fn has(&self, line: &str) -> bool {
        !self.is_empty() && self.hashes.contains(&hash(line))
    }
}
