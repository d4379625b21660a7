//! Confirms each value on its own page, by witnesses that do not depend on its place. It needs no other page, so
//! `run`, `apply` and a single page all get the same cells and the same doubts.

mod ballot;
mod case;
mod missing;
mod rows;
mod scene;
mod witnesses;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::request::Ground;
use super::{Baseline, Field, Locator, Reader, SlotId, Table, Take, short_hash};
pub(crate) use case::{Case, Heading};
pub(crate) use missing::{REQUIRED, SELDOM};
pub(crate) use rows::{ListSigns, Sign, Trace};
pub(crate) use scene::{Scene, Search, Spot};
pub(crate) use witnesses::{Label, Witnesses, echoes, is_telling};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    /// The witnesses point to several values, and none has a clear lead.
    Disputed,
    /// The value looks like none of the known ones, and its surroundings have changed too.
    Unlike,
    /// The field's place is under another caption.
    OtherCaption,
    /// The field's place is empty, but the page shows its caption or its kind of value.
    Unread,
    /// The page shows more records than were read.
    UnreadRows,
}

impl Reason {
    pub fn name(self) -> &'static str {
        ["disputed", "unlike", "other_caption", "unread", "unread_rows"][self as usize]
    }
}

/// Why a cell is null, or a list may be short.
#[derive(Clone, Debug)]
pub(crate) struct Doubt {
    pub table: usize,
    /// With its record.
    pub field: Option<(usize, usize)>,
    pub reason: Reason,
    pub candidates: Vec<String>,
    /// The caption that stands in place of the field's.
    pub caption: Option<String>,
}

/// What becomes of a cell that is not simply what its locators found.
pub(super) enum Ruling {
    Take(String),
    Doubt(Reason, Vec<String>, Option<String>),
}

/// By a field's first locator and the record. `None` makes the cell null.
pub(super) type Corrections = FxHashMap<(SlotId, Take, u32, usize), Option<String>>;

impl Locator {
    pub(super) fn cell_key(&self, record: usize) -> (SlotId, Take, u32, usize) {
        (self.slot, self.take, self.attribute.as_deref().map_or(0, |name| short_hash(name, 0)), record)
    }
}

impl Field {
    /// A user's selector is not second-guessed.
    fn is_selected(&self) -> bool {
        self.serves.as_ref().is_some_and(|serving| serving.by == Ground::Selector)
    }
}

impl Reader<'_> {
    /// Corrects the cells that the witnesses are clear about, and takes out those that are in doubt.
    pub fn confirm(&mut self, tables: &[Table], lists: &[ListSigns], baseline: &Baseline) {
        let (mut corrections, mut doubts, scene) = (Corrections::default(), Vec::new(), Scene::new(self));
        for (index, table) in tables.iter().enumerate() {
            let records = self.records(table);
            let list = table.lists.iter().find(|place| place.design == self.design).map(|place| place.slot);
            if let Some(signs) = lists.iter().find(|signs| Some(signs.slot) == list) {
                doubts.extend(signs.unread(&scene, &records, table.main, baseline).map(|candidates| Doubt {
                    table: index,
                    field: None,
                    reason: Reason::UnreadRows,
                    candidates,
                    caption: None,
                }));
            }
            for (place, field) in table.fields.iter().enumerate().filter(|(_, field)| !field.is_selected()) {
                let Some(case) = Case::new(&scene, field, list.unwrap_or(0), baseline) else { continue };
                for &record in &records {
                    let value = match case.rule(record) {
                        None => continue,
                        Some(Ruling::Take(value)) => Some(value),
                        Some(Ruling::Doubt(reason, candidates, caption)) => {
                            doubts.push(Doubt {
                                table: index,
                                field: Some((place, record)),
                                reason,
                                candidates,
                                caption,
                            });
                            None
                        }
                    };
                    corrections.insert(case.locator.cell_key(record), value);
                }
            }
        }
        (self.corrections, self.doubts) = (corrections, doubts);
    }

    /// How many cells and lists were not simply what the locators found.
    pub fn trouble(&self) -> usize {
        self.doubts.len() + self.corrections.values().flatten().count()
    }
}
