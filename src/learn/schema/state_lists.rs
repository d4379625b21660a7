//! Measures the lists in a framework's state: how large they are, and whether the page or the state has them already.

use std::collections::BTreeMap;

use memchr::memmem;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Sample;
use super::candidates::Candidate;
use crate::learn::decide::Origin;
use crate::learn::decide::state::StateListEvidence;
use crate::learn::stats::{share, spread};
use crate::page::content::{Content, Kind};
use crate::wrapper::{Hit, Pattern, SlotId};

const LOOKED_UP: usize = 8;
/// A shorter text may stand on a page by chance.
const TELLING_BYTES: usize = 8;

/// Of the values in one place of a list in a state.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    /// Whether most stand in their page's visible text, and whether that says that it shows their list.
    is_shown: bool,
    shows_list: bool,
    digest: u64,
}

impl Listed {
    /// `distinct` counts a value once on each page.
    pub fn measure(hits: &[(&Content, Hit)], distinct: usize) -> Self {
        let looked_up = spread(hits.to_vec(), LOOKED_UP);
        let is_on_page = |(content, hit): &(&Content, Hit)| {
            let mut shown = content[content.root].children.iter().filter(|&&node| content[node].kind != Kind::Data);
            shown.any(|&node| memmem::find(content.text(node).as_bytes(), content.text(hit.first).as_bytes()).is_some())
        };
        let is_shown = share(&looked_up, is_on_page) > 0.6;
        // A town may stand in a menu, and a short number anywhere.
        let is_long = share(&looked_up, |(content, hit)| content.text(hit.first).len() >= TELLING_BYTES) > 0.6;
        let texts = hits.iter().map(|(content, hit)| content.text(hit.first).as_bytes());
        Self {
            is_shown,
            shows_list: is_shown && is_long && distinct * 5 >= hits.len() * 4,
            digest: texts.fold(0, |digest, text| xxh3_64_with_seed(text, digest)),
        }
    }
}

#[derive(Default)]
struct List {
    novel_mass: f32,
    is_shown: bool,
    digest: u64,
    is_copy: bool,
}

/// The lists in a template's state, and the novel mass of those that a page shows.
pub(super) struct Lists<'a> {
    pattern: &'a Pattern,
    in_state: BTreeMap<SlotId, List>,
    listed_by_page: f32,
}

impl<'a> Lists<'a> {
    pub fn new(sample: &Sample<'a>, candidates: &[&Candidate<'_>]) -> Self {
        let mut lists = Self { pattern: sample.pattern, in_state: BTreeMap::new(), listed_by_page: 0.0 };
        for candidate in candidates.iter().filter(|candidate| candidate.owner != 0) {
            let by_page = candidate.novel_mass / sample.pages.len() as f32;
            if let Some(listed) = candidate.listed {
                let list = lists.in_state.entry(candidate.owner).or_default();
                list.novel_mass += by_page;
                list.is_shown |= listed.shows_list && !candidate.is_constant;
                list.digest = list.digest.wrapping_add(listed.digest);
            } else if candidate.origin == Origin::Visible {
                lists.listed_by_page += by_page;
            }
        }
        let mut seen = FxHashSet::default();
        lists.in_state.values_mut().for_each(|list| list.is_copy = !seen.insert(list.digest));
        lists
    }

    pub fn measure(&self, candidate: &Candidate<'_>) -> Option<StateListEvidence> {
        let (listed, list) = (candidate.listed?, self.in_state.get(&candidate.owner)?);
        let mut around = self.pattern.lists_around(candidate.owner).filter_map(|list| self.in_state.get(&list));
        Some(StateListEvidence {
            is_shown: listed.is_shown,
            is_list_shown: list.is_shown || around.any(|outer| outer.is_shown),
            is_copy: list.is_copy,
            list_by_page: list.novel_mass,
            listed_by_page: self.listed_by_page,
        })
    }
}
