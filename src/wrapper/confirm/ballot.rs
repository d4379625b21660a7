//! A value that was found: it stands if no witness objects, and otherwise all of them vote.

use super::case::Standing;
use super::witnesses::{agree, echoes};
use super::{Case, Label, Reason, Ruling, Search, Spot};
use crate::wrapper::{Hit, Locator, MIN_FIT, Role};

// The votes. What the page says about a value counts for more than where it stands.
const PLACE: f32 = 1.0;
const SHAPE: f32 = 1.0;
const LABEL: f32 = 2.0;
const CAPTION: f32 = 2.0;
const REPEAT: f32 = 2.0;
const OTHER_CAPTION: f32 = -2.0;
const MARGIN: f32 = 1.0;
/// A node that fits a slot so much less than the one in it is no rival, and one that is this close is its equal.
const RIVAL_GAP: f32 = 0.2;
const EQUAL_GAP: f32 = 0.04;

/// A value and the witnesses that speak for it.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    value: &'a str,
    locator: &'a Locator,
    has_place: bool,
    has_label: bool,
    has_caption: bool,
    is_under_other: bool,
}

impl<'a> Case<'a> {
    pub(super) fn weigh(
        &self,
        record: usize,
        hit: Hit,
        value: &'a str,
        others: impl Iterator<Item = (&'a Locator, Hit, &'a str)> + Clone,
    ) -> Option<Ruling> {
        let standing = self.standing(record, &hit);
        let other_caption = if let Standing::Other(caption) = standing { Some(caption) } else { None };
        let under_other = || self.doubt(Reason::OtherCaption, [value], other_caption.filter(|text| !text.is_empty()));
        if self.field.multiple {
            return other_caption.map(|_| under_other());
        }
        let twins = others.take(if self.witnesses.twins { usize::MAX } else { 0 });
        let is_swollen = !self.witnesses.has_parts && self.has_parts(&hit, value);
        let repeats = |value: &str| {
            let by_twins = twins.clone().map(|(.., twin)| echoes(twin, value) || (!is_swollen && echoes(value, twin)));
            let all = by_twins.chain(self.echo.map(|echo| echoes(echo, value)));
            all.fold((0, 0), |(yes, no), agrees| (yes + usize::from(agrees), no + usize::from(!agrees)))
        };
        let (confirming, objecting) = repeats(value);
        if confirming > 0 && objecting == 0 {
            return None;
        }
        let (has_label, rivals) = (self.is_labelled(record), self.rivals(record, &hit, standing));
        let content = self.scene.content;
        let is_displaced = || {
            let lead = || content.text_before(hit.first).map(|leaf| content.text(leaf));
            self.cues.lead.as_deref().is_some_and(|usual| lead() != Some(usual))
                || self.scene.strays(record).iter().any(|stray| self.is_novel(stray) && self.is_around(stray))
        };
        let is_shaken = is_swollen || objecting > 0 || (standing != Standing::Own && (!has_label || is_displaced()));
        let is_unlike = is_shaken && (self.is_alien(value) || self.has_own_caption(value));
        let is_split = is_swollen && (is_unlike || objecting > 0 || value.contains('\n'));
        if other_caption.is_none() && has_label && objecting == 0 && rivals.is_empty() && !is_unlike && !is_split {
            return None;
        }

        let (has_caption, is_under_other) = (standing == Standing::Own, other_caption.is_some());
        let has_label = has_label && self.witnesses.label.is_some();
        let first = Candidate { value, locator: self.locator, has_place: true, has_label, has_caption, is_under_other };
        let mut candidates = [vec![first], rivals].concat();
        candidates.extend(twins.clone().map(|(locator, _, value)| Candidate { locator, ..self.candidate(value) }));
        candidates.extend(self.searched(record, &hit, is_swollen));
        if is_split {
            candidates.extend(self.parts(first));
        }
        let mut tally = tally(candidates, |one| {
            let votes = [
                (PLACE, one.has_place),
                (LABEL, one.has_label),
                (CAPTION, one.has_caption),
                (SHAPE, self.is_plausible(one.value)),
                (OTHER_CAPTION, one.is_under_other || self.has_own_caption(one.value)),
            ];
            votes.iter().map(|&(weight, is_cast)| weight * f32::from(is_cast)).sum::<f32>()
                + REPEAT * repeats(one.value).0 as f32
        });
        tally.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (winner, is_clear) = (tally[0].0, tally.get(1).is_none_or(|next| tally[0].1 - next.1 >= MARGIN));
        let is_attested = winner.has_caption || repeats(winner.value).0 > 0;
        let may_win = self.is_plausible(winner.value) && !winner.is_under_other && !self.has_own_caption(winner.value);
        let values = || tally.iter().map(|(one, _)| one.value);
        match () {
            () if is_clear
                && !agree(winner.value, value)
                && may_win
                && (is_attested || winner.has_label || winner.has_place) =>
            {
                let is_trusted = is_attested || !self.witnesses.habits.contains(&Reason::Disputed);
                is_trusted.then(|| Ruling::Take(winner.locator.finish(content, winner.value)))
            }
            () if is_under_other && confirming == 0 => Some(under_other()),
            () if !is_clear || !agree(winner.value, value) => Some(self.doubt(Reason::Disputed, values(), None)),
            () => (is_unlike && confirming == 0).then(|| self.doubt(Reason::Unlike, values(), None)),
        }
    }

    /// The texts that a value is made of, where the field's values had none. Each may be the value.
    fn parts(&self, whole: Candidate<'a>) -> Vec<Candidate<'a>> {
        let (content, label) = (self.scene.content, self.witnesses.label.as_ref());
        let spots =
            self.scene.spots_in(content.span_of_slice(whole.value)).filter(|spot| content[spot.node].texts == 1);
        let part = |leaf: &Spot| {
            let mut holders =
                spots.clone().filter(|spot| spot.text == leaf.text).map(|spot| Label::of(content, spot.node, 0));
            let own = holders.find(|own| label.is_some_and(|label| label.text == own.text));
            let is_altered = own
                .zip(label)
                .is_some_and(|(own, label)| label.attributes.is_some_and(|usual| own.attributes != Some(usual)));
            Candidate { value: content.text(leaf.node), has_place: !is_altered, ..whole }
        };
        spots.clone().filter(|spot| spot.is_leaf).take(4).map(part).collect()
    }

    fn candidate(&self, value: &'a str) -> Candidate<'a> {
        let locator = self.locator;
        Candidate { value, locator, has_place: false, has_label: false, has_caption: false, is_under_other: false }
    }

    /// The values of the nodes that could have filled a slot above the value, had another not done so.
    fn rivals(&self, record: usize, own: &Hit, standing: Standing<'_>) -> Vec<Candidate<'a>> {
        let (scene, content, pattern) = (self.scene, self.scene.content, self.scene.reader.pattern);
        let rival = |stray: &crate::wrapper::matching::Stray| {
            let slot = pattern.lineage(self.locator.slot).find(|slot| slot.parent == Some(stray.slot))?;
            let holder = scene.hit(slot.id, record).filter(|_| slot.role == Role::One)?.first;
            let gap = (content[holder].tag == content[stray.node].tag)
                .then(|| scene.fit(slot.id, holder) - scene.fit(slot.id, stray.node))
                .filter(|&gap| gap < RIVAL_GAP && scene.fit(slot.id, stray.node) > MIN_FIT)?;
            let graft = scene.graft(slot.id, stray.node);
            let hit = *graft.hits[self.locator.slot].first()?;
            let value = Some(self.locator.read(content, &hit)).filter(|value| !value.is_empty())?;
            let has_label = self.witnesses.label.as_ref().is_some_and(|label| {
                let above =
                    pattern.lineage(self.locator.slot).nth(label.height).and_then(|slot| graft.hits[slot.id].first());
                above.is_none_or(|above| label.is_on(content, above.first))
            });
            // What is slipped in between a caption and its value takes the caption from neither.
            let follows =
                content.text_before(hit.first).is_some_and(|leaf| content[leaf].text.end == content[own.last].text.end);
            let standing = if follows && self.locator.after.is_none() { standing } else { self.standing(record, &hit) };
            let (has_caption, is_under_other) = (standing == Standing::Own, matches!(standing, Standing::Other(_)));
            Some(Candidate {
                has_place: gap < EQUAL_GAP,
                has_label,
                has_caption,
                is_under_other,
                ..self.candidate(value)
            })
        };
        scene.strays(record).iter().filter_map(rival).collect()
    }

    /// The values that the label and the caption find apart from `own`.
    fn searched(&self, record: usize, own: &Hit, is_swollen: bool) -> Vec<Candidate<'a>> {
        let (content, mut found) = (self.scene.content, Vec::new());
        let span = content.span_of(own.first, own.last);
        let is_apart = |(hit, _): &(Hit, &str)| {
            let other = content[hit.first].text;
            other.end <= span.start || other.start >= span.end || (is_swollen && other.len() < span.len())
        };
        for search in [Search::Label, Search::Caption] {
            found.extend(self.sightings(search, record).into_iter().filter(is_apart).map(|(hit, value)| Candidate {
                has_label: search == Search::Label,
                has_caption: search == Search::Caption,
                is_under_other: search == Search::Label && matches!(self.standing(record, &hit), Standing::Other(_)),
                ..self.candidate(value)
            }));
        }
        found
    }
}

/// Each distinct value, with all that speaks for any of its places, and its votes.
fn tally<'a>(candidates: Vec<Candidate<'a>>, votes: impl Fn(&Candidate<'a>) -> f32) -> Vec<(Candidate<'a>, f32)> {
    let mut distinct: Vec<Candidate<'a>> = Vec::new();
    for one in candidates {
        match distinct.iter_mut().find(|known| agree(known.value, one.value)) {
            Some(known) => {
                known.has_place |= one.has_place;
                known.has_label |= one.has_label;
                known.has_caption |= one.has_caption;
                known.is_under_other &= !one.has_caption;
            }
            None => distinct.push(one),
        }
    }
    distinct.into_iter().map(|one| (one, votes(&one))).collect()
}
