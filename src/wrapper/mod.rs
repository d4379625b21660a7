//! What was learnt, as `wrappers.json` holds it, and how it gives a page's rows.
//!
//! A saved wrapper means the same in every release, so all that matching reads is in the wrapper or fixed by its
//! version: nothing here may import a word list, and no number here is a weight to be fitted.

mod align;
mod checks;
pub(crate) mod confirm;
mod corridor;
mod cues;
mod diff;
mod edit;
mod file;
mod locator;
mod matching;
mod pager;
mod pattern;
mod profile;
mod recognise;
mod repeated;
pub(crate) mod request;
mod retire;
mod rows;
pub(crate) mod selector;
mod shares;
mod signature;
mod wanted;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::value::Derived;
pub(crate) use align::align;
pub(crate) use checks::{Alarm, Baseline, Observation, Symptom};
pub(crate) use corridor::align_singles;
pub(crate) use cues::{Cues, Values, examples, shape, short_hash};
pub(crate) use locator::{Locator, Take};
pub(crate) use matching::{Hit, MIN_FIT, Match, USUAL_BONUS, captioned_length, fill_slots, is_out_of_reach};
use pattern::is_default;
pub(crate) use pattern::{Pattern, Role, Slot, SlotId};
pub(crate) use profile::Profile;
pub(crate) use recognise::{Checks, Recogniser};
pub(crate) use repeated::RepeatedLines;
pub use rows::Column;
pub(crate) use rows::{Reader, Row};
pub(crate) use signature::{Outline, Signature, pairs_of};
pub(crate) use wanted::by_record;

/// The templates of a site, each with the wrapper that turns its pages into rows.
#[derive(Clone, Debug, Default)]
pub struct Wrappers {
    pub(crate) templates: Vec<Template>,
    pub(crate) page_model: crate::page::Model,
    pub(crate) request: Vec<request::Wish>,
    recogniser: Recogniser,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Template {
    pub name: String,
    pub tables: Vec<Table>,
    /// The ways in which its pages have been marked up. Locators refer to them by place.
    pub designs: Vec<Design>,
    /// Words that its pages' addresses and markup share.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clues: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Design {
    /// Designs that were learnt in an earlier round have the first claim on a page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub round: usize,
    pub signature: Signature,
    /// Those of further kinds of page that the pattern reads well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Signature>,
    pub pattern: Pattern,
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeated_lines: RepeatedLines,
    #[serde(default)]
    pub baseline: Baseline,
    /// What the records of each list show, whatever their markup.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lists: Vec<confirm::ListSigns>,
    /// Hashes of the places and captions of all values that its pages showed, also of those that are no field.
    #[serde(default)]
    pub seen: BTreeSet<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TableRole {
    Page,
    Records,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    pub name: String,
    pub role: TableRole,
    #[serde(default, skip_serializing_if = "is_default")]
    pub main: bool,
    /// Whether its fields serve the request, and it is not written by itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wanted: bool,
    /// Whether records answer one another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replies: bool,
    /// The lists whose records are its rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lists: Vec<Place>,
    pub fields: Vec<Field>,
}

/// A list in the pattern of one design.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Place {
    #[serde(default, skip_serializing_if = "is_default")]
    pub design: usize,
    pub slot: SlotId,
    /// The slots of each field that most records have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub core: Vec<Vec<SlotId>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    pub name: String,
    /// Whether a row holds a list of values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub multiple: bool,
    /// Whether only its derived columns are written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub serves: Option<request::Serving>,
    /// How likely it is a fact of its page or record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub likelihood: Option<f32>,
    /// The first one that finds a value gives it.
    pub locators: Vec<Locator>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub derived: Vec<Derived>,
    /// The template whose pages its links lead to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leads_to: Option<String>,
    /// If it holds no links to them, the field of those pages that has the same text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_by: Option<String>,
    /// For each design that has the field.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cues: Vec<Cues>,
}

impl Field {
    pub fn cues(&self, design: usize) -> Option<&Cues> {
        self.cues.iter().find(|cues| cues.design == design)
    }

    pub fn locator(&self, design: usize) -> Option<&Locator> {
        self.locators.iter().find(|locator| locator.design == design)
    }
}
