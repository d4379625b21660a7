//! Weighs the evidence that a new column is an old field. How much of it is enough is for `pairing` to say.

use std::collections::BTreeSet;

use super::past::PastField;
use crate::page::content::are_same_caption;
use crate::text::vocabulary::{are_kin, same_meaning};
use crate::wrapper::{Cues, Field, short_hash};

/// What speaks for one pair of a field and a column.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    pub score: f32,
    /// The cues that agree, in words.
    pub reasons: Vec<&'static str>,
    /// Whether more agrees than the looks of the values.
    pub is_firm: bool,
    /// Whether the column shows the values that the field is known to have.
    pub is_known: bool,
}

/// What holds for all pairs between one old and one new table.
pub(super) struct Circumstances<'a> {
    /// The share of the known records that the new pages show again: anywhere, and on the same page.
    pub recurrence: (f32, f32),
    pub seen: &'a BTreeSet<u32>,
    /// Whether most of the site is unchanged. The looks of a value then prove nothing, and a new caption is a new fact.
    pub is_minority: bool,
    /// Whether the pages are JSON. Another key is then another fact, whatever its values look like.
    pub has_keys: bool,
}

fn jaccard(a: &[String], b: &[String]) -> f32 {
    let shared = a.iter().filter(|word| b.contains(word)).count();
    shared as f32 / (a.len() + b.len() - shared).max(1) as f32
}

/// From 0 to 1: how much of the two paths is the same, counted from their ends.
fn path_likeness(a: &str, b: &str) -> f32 {
    let (a, b): (Vec<&str>, Vec<&str>) = (a.rsplit(' ').collect(), b.rsplit(' ').collect());
    let aligned = crate::wrapper::align(a.len(), b.len(), |_| false, |i, j| if a[i] == b[j] { 1.0 } else { -1.0 });
    let shared = aligned.iter().flatten().count() as f32 / a.len().max(b.len()) as f32;
    0.7 * shared + 0.3 * f32::from(a[0] == b[0])
}

/// From 0 to 1: how alike the values look.
fn profile(old: &Cues, new: &Cues) -> f32 {
    let shared = |key: fn(&str) -> usize| {
        let sum = |cues: &Cues, class: usize| {
            cues.shapes.iter().filter(|(shape, _)| key(shape) == class).map(|(_, share)| share).sum::<f32>()
        };
        (0..3).map(|class| sum(old, class).min(sum(new, class))).sum::<f32>()
    };
    let same_class = shared(|shape| usize::from(shape.contains('9')) + 2 * usize::from(shape == "address"));
    let same_shape: f32 =
        old.shapes.iter().map(|(shape, share)| new.shapes.get(shape).map_or(0.0, |other| other.min(*share))).sum();
    let ratio = |a: f32, b: f32| a.min(b) / a.max(b).max(f32::EPSILON);
    let is_sample = new.values.count() >= 5;
    let spread = if is_sample {
        (1.0 - 0.5 * (old.variety - new.variety).abs()) * (1.0 - 0.6 * (old.fill - new.fill).abs())
    } else {
        0.9
    };
    (0.4 * same_class + 0.6 * same_shape).min(1.0) * ratio(old.length + 3.0, new.length + 3.0).powf(0.7) * spread
}

impl Circumstances<'_> {
    pub fn weigh(&self, field: &Field, past: &PastField, column: &Field) -> Evidence {
        let same_take = field.locators.iter().any(|own| column.locators.iter().any(|other| own.take == other.take));
        let each = field.cues.iter().map(|old| self.weigh_cues(old, past, &column.cues[0]));
        let mut best = each.max_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or_default();
        best.score -= 1.2 * f32::from(!same_take) + 0.4 * f32::from(field.multiple != column.multiple);
        if (!best.is_firm && self.is_minority) || (!best.is_known && self.means_otherwise(field, &column.cues[0])) {
            best.score = f32::NEG_INFINITY;
        }
        best
    }

    /// Whether the field has a caption, and the column one that stands for something else.
    fn means_otherwise(&self, field: &Field, new: &Cues) -> bool {
        let is_named = |cues: &&Cues| cues.witnesses.as_ref().is_none_or(|known| !known.captions.is_empty());
        let own = field.cues.iter().filter(|cues| self.has_keys || is_named(cues));
        let pairs = || {
            own.clone().flat_map(|cues| &cues.captions).flat_map(|old| new.captions.iter().map(move |new| (old, new)))
        };
        let is_contrary =
            |(old, new): (&String, &String)| self.is_minority || self.has_keys || same_meaning(old, new) == Some(false);
        !pairs().any(|(old, new)| are_same_caption(old, new) || are_kin(old, new))
            && pairs().next().is_some_and(is_contrary)
    }

    fn weigh_cues(&self, old: &Cues, past: &PastField, new: &Cues) -> Evidence {
        let (anywhere, by_page) = old.known_in(&new.values);
        let known = match self.recurrence {
            (_, recurs) if recurs > 0.0 => {
                0.7 * (by_page / recurs).min(1.0) + 0.3 * (anywhere / self.recurrence.0.max(recurs)).min(1.0)
            }
            // Small numbers recur in any column.
            (recurs, _) => (anywhere / recurs.max(0.5)).min(1.0) * if old.length <= 3.0 { 0.3 } else { 0.8 },
        };
        let should_recur = self.recurrence.1.max(self.recurrence.0 * old.variety) * old.fill >= 0.3;
        let agreement =
            past.values.shared(&new.values) as f32 / past.values.count().max(new.values.count()).max(1) as f32;
        let same_caption = old.captions.iter().any(|caption| new.captions.contains(caption))
            || (old.lead.is_some() && old.lead == new.lead);
        let kin_caption = old.captions.iter().any(|own| new.captions.iter().any(|new| are_kin(own, new)));
        let same_place = !old.places.is_disjoint(&new.places);
        let (classes, looks) = (jaccard(&old.classes, &new.classes), profile(old, new));
        let was_there =
            |cues: &Cues| cues.captions.first().is_some_and(|caption| self.seen.contains(&short_hash(caption, 0)));
        // What the old pages showed beside the field is not the field.
        let is_template_text = new
            .examples
            .first()
            .is_some_and(|text| !old.examples.contains(text) && self.seen.contains(&short_hash(text, 1)));
        let is_neighbour =
            is_template_text || (!same_place && !same_caption && (new.places.is_subset(self.seen) || was_there(new)));
        let cues = [
            ("known values", 3.2, known),
            ("its path", 2.6 * past.trust, agreement),
            ("its caption or key", 1.6, if same_caption { 1.0 } else { 0.7 * f32::from(kin_caption) }),
            ("its markup", 0.9, f32::from(same_place)),
            ("its classes", 0.9, classes),
            ("its tags", 0.7, path_likeness(&old.path, &new.path)),
            ("the words of its values", 0.6, jaccard(&old.words, &new.words)),
            ("the shape of its values", 2.6, looks),
        ];
        let against = 1.6
            + 2.0 * f32::from(is_neighbour)
            + 0.9 * f32::from(should_recur && known < 0.1)
            + f32::from(looks < 0.15);
        Evidence {
            score: cues.iter().map(|(_, weight, agreement)| weight * agreement).sum::<f32>() - against,
            reasons: cues
                .iter()
                .filter(|(_, weight, agreement)| *weight > 0.0 && *agreement >= 0.7)
                .map(|cue| cue.0)
                .collect(),
            is_known: known >= 0.7,
            is_firm: known >= 0.5 || same_caption || same_place || classes >= 0.5 || agreement * past.trust > 0.3,
        }
    }
}
