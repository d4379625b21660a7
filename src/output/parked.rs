//! Moves the templates that no page has had for a while to disk, since a broad crawl has many thousands.
//!
//! A parked template keeps its place in the wrappers, its name, the names and roles of its tables, and the fields that
//! serve the request. It is still recognised, but must be woken before it reads a page.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Error;
use crate::source::store::{Extent, Scratch, Store};
use crate::wrapper::Template;

/// Beyond this, the templates that were used longest ago are parked.
const AWAKE_BYTES: usize = 12 << 20;
/// Roughly what these take in memory.
const SLOT_BYTES: usize = 1000;
const FIELD_BYTES: usize = 2000;

#[derive(Debug)]
struct Saved {
    extent: Extent,
    /// A template that is parked again unchanged is not written again.
    hash: u64,
    is_parked: bool,
}

#[derive(Debug)]
pub(crate) struct Parking {
    store: Arc<Store>,
    saved: FxHashMap<usize, Saved>,
    /// For each template in memory, the turn in which it was last used.
    awake: FxHashMap<usize, usize>,
    turn: usize,
}

fn bytes_in_memory(template: &Template) -> usize {
    let slots: usize = template.designs.iter().map(|design| design.pattern.slots.len()).sum();
    slots * SLOT_BYTES + template.tables.iter().map(|table| table.fields.len()).sum::<usize>() * FIELD_BYTES
}

impl Parking {
    pub fn new(scratch: &Scratch) -> Self {
        Self { store: Store::new(scratch), saved: FxHashMap::default(), awake: FxHashMap::default(), turn: 0 }
    }

    pub fn is_in_use(&self) -> bool {
        !self.saved.is_empty()
    }

    pub fn has(&self, index: usize) -> bool {
        self.saved.get(&index).is_some_and(|saved| saved.is_parked)
    }

    pub fn note_use(&mut self, index: usize) {
        self.awake.insert(index, self.turn);
    }

    /// Ends a turn, and spares the templates that were used in it. Returns those that it has parked.
    pub fn park_unused(&mut self, templates: &mut [Template]) -> Result<Vec<usize>, Error> {
        let mut awake = Vec::from_iter(self.awake.iter().map(|(&index, &turn)| (turn, index)));
        awake.sort_unstable();
        let (mut bytes, mut unused) = (0, Vec::new());
        for (turn, index) in awake.into_iter().rev() {
            bytes += bytes_in_memory(&templates[index]);
            if bytes > AWAKE_BYTES && turn < self.turn {
                self.park(templates, index)?;
                unused.push(index);
            }
        }
        self.turn += 1;
        Ok(unused)
    }

    pub fn park(&mut self, templates: &mut [Template], index: usize) -> Result<(), Error> {
        let template = &mut templates[index];
        let json = serde_json::to_vec(template).expect("all keys are strings");
        let hash = xxh3_64(&json);
        let unchanged = self.saved.get(&index).filter(|saved| saved.hash == hash);
        let extent = unchanged.map_or_else(|| self.store.add(&json), |saved| Ok(saved.extent))?;
        self.saved.insert(index, Saved { extent, hash, is_parked: true });
        self.awake.remove(&index);
        (template.designs, template.clues) = Default::default();
        for table in &mut template.tables {
            table.fields = std::mem::take(&mut table.fields).into_iter().filter(|_| table.wanted).collect();
            table.fields.iter_mut().for_each(|field| (field.cues, field.locators) = Default::default());
            table.fields.shrink_to_fit();
        }
        Ok(())
    }

    /// Says whether it was parked.
    pub fn wake(&mut self, templates: &mut [Template], index: usize) -> Result<bool, Error> {
        let Cow::Owned(whole) = self.whole(templates, index)? else { return Ok(false) };
        templates[index] = whole;
        self.saved.entry(index).and_modify(|saved| saved.is_parked = false);
        self.note_use(index);
        Ok(true)
    }

    /// All of a template, which stays where it is.
    pub fn whole<'t>(&self, templates: &'t [Template], index: usize) -> Result<Cow<'t, Template>, Error> {
        Ok(match self.saved.get(&index).filter(|saved| saved.is_parked) {
            Some(saved) => Cow::Owned(serde_json::from_slice(&self.store.get(saved.extent)?).expect("`park` wrote it")),
            None => Cow::Borrowed(&templates[index]),
        })
    }
}
