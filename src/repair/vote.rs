//! Decides which alarms mean that the site has changed, and which are the usual variety of its pages.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::wrapper::{Alarm, Observation, Symptom, Template};

/// How unlikely by chance a count of alarms must be, as a negative natural logarithm. A page has many checks.
const SURPRISE: f32 = 8.0;
/// The same for a difference between the teachers and the new pages, both taken as samples.
const DIFFERENCE: f32 = 6.5;
pub(super) const MIN_PAGES: usize = 3;
/// How far a change must outdo what the unchanged site showed.
const HABIT_MARGIN: f32 = 1.5;

type Key = (usize, usize, Alarm);

#[derive(Default)]
pub(crate) struct Votes {
    pages: FxHashMap<(usize, usize), usize>,
    alarms: FxHashMap<Key, usize>,
}

/// The alarms that pages agree on.
#[derive(Default)]
pub(crate) struct Drift {
    pub alarms: FxHashSet<Key>,
    /// Those about values that nearly all pages raise, and that hardly any did.
    pub sweeping: FxHashSet<Key>,
}

fn divergence(share: f32, expected: f32) -> f32 {
    let term = |seen: f32, expected: f32| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
    term(share, expected) + term(1.0 - share, 1.0 - expected)
}

/// The G-test of two samples, each a count among a total.
fn difference(samples: [(usize, usize); 2]) -> f32 {
    let pooled = (samples[0].0 + samples[1].0) as f32 / (samples[0].1 + samples[1].1) as f32;
    samples.iter().map(|&(count, total)| total as f32 * divergence(count as f32 / total as f32, pooled)).sum()
}

impl Votes {
    pub fn add(&mut self, page: &Observation) {
        *self.pages.entry((page.template, page.design)).or_default() += 1;
        page.keys().for_each(|key| *self.alarms.entry(key).or_default() += 1);
    }

    pub fn pages(&self, template: usize, design: usize) -> usize {
        self.pages.get(&(template, design)).copied().unwrap_or(0)
    }

    pub fn raised(&self, key: Key) -> usize {
        self.alarms.get(&key).copied().unwrap_or(0)
    }

    /// The share of the pages that raised the alarm, the usual share, and Chernoff's bound on the chance of so many.
    fn weigh(&self, key @ (template, design, alarm): Key, templates: &[Template]) -> (f32, f32, f32) {
        let (usual, pages) = (templates[template].designs[design].baseline.rate(alarm), self.pages(template, design));
        let share = self.raised(key) as f32 / pages as f32;
        let is_raised = self.raised(key) >= MIN_PAGES && share > usual;
        (share, usual, if is_raised { pages as f32 * divergence(share, usual) } else { 0.0 })
    }

    pub fn drift(&self, templates: &[Template]) -> Drift {
        let is_drift = |&key @ (template, design, alarm): &Key| {
            let (share, usual, surprise) = self.weigh(key, templates);
            let baseline = &templates[template].designs[design].baseline;
            let habit = baseline.habit(alarm).unwrap_or(0);
            // Where pages vary much, the teachers may have missed a common kind by chance.
            let samples = [(baseline.count(alarm), baseline.pages), (self.raised(key), self.pages(template, design))];
            let is_chance = baseline.odd_pages > 0 && difference(samples) < DIFFERENCE;
            let least = if alarm.0 == Symptom::Shape { 0.3 } else { 0.08 };
            (share >= 2.0 * usual + least || share == 1.0)
                && surprise >= SURPRISE.max(HABIT_MARGIN * habit as f32)
                && !is_chance
        };
        let alarms: FxHashSet<Key> = self.alarms.keys().copied().filter(is_drift).collect();
        let is_sweeping = |key: &Key| {
            let (share, usual, _) = self.weigh(*key, templates);
            key.2.0 != Symptom::Surplus
                && share >= if key.2.0 == Symptom::Missing { 0.9 } else { 0.5 }
                && share >= 4.0 * usual
        };
        Drift { sweeping: alarms.iter().copied().filter(is_sweeping).collect(), alarms }
    }

    /// Takes these pages as unchanged, so that the like of them starts no repair later.
    pub fn teach(self, templates: &mut [Template]) {
        for &key @ (template, design, alarm) in self.alarms.keys() {
            let surprise = Some(self.weigh(key, templates).2).filter(|surprise| HABIT_MARGIN * surprise >= SURPRISE);
            templates[template].designs[design]
                .baseline
                .note_habit(alarm, surprise.map_or(0, |value| value.ceil() as u32));
        }
    }
}
