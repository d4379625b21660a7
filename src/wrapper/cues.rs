//! What a field can be told by when its locators fail. Each cue is independent of the others, so a
//! change to the site rarely breaks them all.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::confirm::Witnesses;
use super::is_default;
use crate::page::content::{TextClass, outline};

const KNOWN_VALUES: usize = 24;
const EXAMPLES: usize = 3;
const EXAMPLE_BYTES: usize = 60;
const COMMON_WORDS: usize = 8;
/// Enough of a text to tell it from another, also where a new design cuts it short.
const HASHED_CHARS: usize = 60;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Cues {
    #[serde(skip_serializing_if = "is_default")]
    pub design: usize,
    pub examples: Vec<String>,
    /// Its caption, header or key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub captions: Vec<String>,
    /// The template's text that is always read just before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
    /// The words in the classes and ids on and around it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    /// The tags above it.
    pub path: String,
    /// Higher for what the page shows later.
    pub position: usize,
    pub fill: f32,
    /// The share of its values that are distinct.
    pub variety: f32,
    /// The geometric mean of its values' bytes.
    pub length: f32,
    pub shapes: BTreeMap<String, f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// Hashes of the markup around each of its locators.
    pub places: BTreeSet<u32>,
    /// The lowest hashes of its values, alone and together with their page.
    known: Vec<u32>,
    known_by_page: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witnesses: Option<Witnesses>,
    /// Only while a repair compares columns.
    #[serde(skip)]
    pub values: Values,
    /// Whether a user would want to hear of it as a new field.
    #[serde(skip)]
    pub is_notable: bool,
}

/// Hashes of all the values of a column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values {
    plain: FxHashSet<u32>,
    by_page: FxHashSet<u32>,
    exact: FxHashSet<u32>,
    pages: FxHashSet<u64>,
}

pub(crate) fn short_hash(text: &str, seed: u64) -> u32 {
    (xxh3_64_with_seed(text.as_bytes(), seed) >> 36) as u32
}

/// Such as `words`, or `$9.9` for a short text with digits.
pub(crate) fn shape(value: &str) -> Cow<'static, str> {
    match TextClass::of(value) {
        _ if value.starts_with('/') => TextClass::Address.name().into(),
        TextClass::Number | TextClass::Mixed if value.len() <= 30 => outline(value).into(),
        class => class.name().into(),
    }
}

fn rounded(number: f32) -> f32 {
    (100.0 * number).round() / 100.0
}

fn share_within(part: &[u32], whole: &FxHashSet<u32>) -> f32 {
    part.iter().filter(|hash| whole.contains(hash)).count() as f32 / part.len().max(1) as f32
}

impl Values {
    /// Each cell comes with the key of its page.
    pub fn of(cells: &[(u64, String)]) -> Self {
        let mut values = Self::default();
        for (page, cell) in cells {
            // A link is absolute only where the page's address is known.
            let path = cell.split_once("://").and_then(|(_, rest)| rest.find('/').map(|at| &rest[at..]));
            let is_link = cell.starts_with('/') || (path.is_some() && cell.starts_with("http"));
            let letters = path
                .filter(|path| is_link && path.len() > 1)
                .unwrap_or(cell)
                .chars()
                .filter(|c| c.is_alphanumeric())
                .flat_map(char::to_lowercase);
            let gist: String = if is_link { letters.collect() } else { letters.take(HASHED_CHARS).collect() };
            values.plain.insert(short_hash(&gist, 0));
            values.by_page.insert(short_hash(&gist, *page));
            values.exact.insert(short_hash(cell, *page));
            values.pages.insert(*page);
        }
        values
    }

    pub fn count(&self) -> usize {
        self.exact.len()
    }

    /// Whether no page has a value of both.
    pub fn never_meet(&self, other: &Self) -> bool {
        self.pages.is_disjoint(&other.pages)
    }

    /// How many values of `self` are those of `other` on the same page.
    pub fn shared(&self, other: &Self) -> usize {
        self.exact.intersection(&other.exact).count()
    }
}

impl Cues {
    /// The cues that the filled `cells` of a column of so many `rows` give by themselves.
    pub fn of_values(cells: &[(u64, String)], rows: usize) -> Self {
        let (values, count) = (Values::of(cells), cells.len().max(1) as f32);
        let lowest =
            |hashes: &FxHashSet<u32>| BTreeSet::from_iter(hashes).into_iter().take(KNOWN_VALUES).copied().collect();
        let (mut shapes, mut words) = (BTreeMap::<String, f32>::new(), FxHashMap::<&str, f32>::default());
        for (_, cell) in cells {
            *shapes.entry(shape(cell).into()).or_default() += 1.0 / count;
            let own = cell.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1).take(12);
            own.collect::<FxHashSet<_>>().into_iter().for_each(|word| *words.entry(word).or_default() += 1.0);
        }
        shapes.values_mut().for_each(|share| *share = rounded(*share));
        shapes.retain(|_, share| *share >= 0.02);
        let mut words: Vec<_> = words.into_iter().filter(|(_, seen)| *seen >= (0.1 * count).max(2.0)).collect();
        words.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        Self {
            examples: examples(cells),
            fill: rounded(cells.len() as f32 / rows.max(1) as f32),
            variety: rounded(values.plain.len() as f32 / count),
            length: (cells.iter().map(|(_, cell)| (cell.len() as f32).ln()).sum::<f32>() / count).exp().round(),
            shapes,
            words: words.into_iter().take(COMMON_WORDS).map(|(word, _)| word.to_owned()).collect(),
            known: lowest(&values.plain),
            known_by_page: lowest(&values.by_page),
            values,
            ..Self::default()
        }
    }

    /// As they are saved.
    pub fn for_design(self, design: usize) -> Self {
        Self { design, values: Values::default(), ..self }
    }

    /// The shares of its known values that `values` has: anywhere, and on the same page.
    pub fn known_in(&self, values: &Values) -> (f32, f32) {
        (share_within(&self.known, &values.plain), share_within(&self.known_by_page, &values.by_page))
    }
}

/// The first few distinct cells, shortened.
pub(crate) fn examples(cells: &[(u64, String)]) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let shortened = cells.iter().map(|(_, cell)| cell[..cell.floor_char_boundary(EXAMPLE_BYTES)].replace('\n', " "));
    shortened.filter(|example| seen.insert(example.clone())).take(EXAMPLES).collect()
}
