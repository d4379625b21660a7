//! A value that was not found: the page may have none, or have it elsewhere.

use super::case::Standing;
use super::witnesses::{agree, echoes, is_telling};
use super::{Case, Reason, Ruling, Search, Spot};
use crate::page::content::{Kind, NodeId, are_same_caption};
use crate::wrapper::{Hit, Locator, Role, Slot, Take, shape};

/// A field that this share of the records had is expected in all.
pub(crate) const REQUIRED: f32 = 0.9;
/// Below this share, a field is often whatever else stands in its place.
pub(crate) const SELDOM: f32 = 0.35;
/// How well a node must fit the field's slot to be taken for it where the field is often absent.
const CLOSE_FIT: f32 = 0.7;
const SPOTS_A_STRAY: usize = 200;

impl<'a> Case<'a> {
    pub(super) fn look_for(&self, record: usize) -> Option<Ruling> {
        let is_own = |(hit, value): &(Hit, &str)| {
            !matches!(self.standing(record, hit), Standing::Other(_)) && !self.has_own_caption(value)
        };
        let mut named = self.sightings(Search::Label, record);
        named.retain(is_own);
        named.extend(self.sightings(Search::Caption, record));
        named.extend(self.echoed(record));
        if let Some(value) = self.attested(&named) {
            return Some(Ruling::Take(self.locator.finish(self.scene.content, value)));
        }
        named.retain(|(_, value)| self.cues.fill >= REQUIRED || (self.cues.fill >= SELDOM && self.is_plausible(value)));
        if !named.is_empty() {
            return Some(self.doubt(Reason::Unread, named.iter().map(|(_, value)| *value), None));
        }
        let is_required = self.cues.fill >= REQUIRED;
        let mut own = self.field.locators.iter().filter(|locator| locator.design == self.scene.reader.design);
        if let Some((caption, value)) = own.find_map(|locator| self.successor(locator, record)) {
            return Some(self.doubt(Reason::OtherCaption, [value], Some(caption)));
        }
        // A value that has moved has taken its caption along, and one whose caption is in place is near it.
        let captioned = self.captioned(self.locator).filter(|_| self.locator.take == Take::Text);
        let has_caption = captioned.is_some_and(|slot| self.scene.hit(slot.id, record).is_some());
        if captioned.is_some() && !has_caption {
            return None;
        }
        if let Some(slot) = captioned {
            let pattern = self.scene.reader.pattern;
            let strays = self.scene.strays(record).iter().filter(|stray| pattern.is_inside(stray.slot, slot.id));
            let texts = strays
                .filter(|stray| self.is_around(stray) && self.is_novel(stray))
                .map(|stray| self.scene.content.text(stray.node));
            return texts.clone().next().map(|_| self.doubt(Reason::Unread, texts, None));
        }
        let mut signs = self.in_strays(record, is_required);
        if is_required && signs.is_empty() {
            signs.extend(self.sightings(Search::Shape, record).into_iter().map(|(_, value)| value).chain(self.echo));
        }
        (!signs.is_empty()).then(|| self.doubt(Reason::Unread, signs, None))
    }

    /// The one value that the witnesses find, if it is whole and looks right.
    fn attested(&self, named: &[(Hit, &'a str)]) -> Option<&'a str> {
        let content = self.scene.content;
        let is_whole = |hit: &Hit, value: &str| match self.witnesses.has_parts {
            true => content[hit.first].kind == Kind::Block,
            false => !self.has_parts(hit, value),
        };
        let fitting = named.iter().filter(|(_, value)| self.is_plausible(value));
        let mut fitting = fitting.filter(|(_, value)| self.echo.is_none_or(|echo| echoes(echo, value)));
        let (hit, value) = fitting.next().filter(|_| !self.field.multiple)?;
        let is_alone = fitting.all(|(_, other)| agree(value, other));
        (is_alone && is_whole(hit, value) && !self.witnesses.habits.contains(&Reason::Unread)).then_some(*value)
    }

    /// The texts in nodes that no slot took, which the embedded data repeats.
    fn echoed(&self, record: usize) -> Vec<(Hit, &'a str)> {
        let Some(echo) = self.echo else { return Vec::new() };
        let spots = self.scene.strays(record).iter().flat_map(|stray| self.spots_of(stray.node));
        let read = spots.filter(|spot| spot.is_leaf).map(|spot| (spot.hit(record), self.scene.content.text(spot.node)));
        read.filter(|(_, value)| echoes(echo, value) && self.is_plausible(value)).take(4).collect()
    }

    fn spots_of(&self, node: NodeId) -> impl Iterator<Item = &'a Spot> + use<'a> {
        self.scene.spots_in(self.scene.content[node].text).take(SPOTS_A_STRAY)
    }

    /// The slot of the field's own caption, if that governs the locator's.
    fn captioned(&self, locator: &Locator) -> Option<&'a Slot> {
        let slot = self.scene.reader.pattern.lineage(locator.slot).take(4).find(|slot| slot.role == Role::Captioned)?;
        let is_own = |caption: &String| locator.after.as_ref() == Some(caption) || self.witnesses.accepts(caption);
        slot.caption.as_ref().is_some_and(is_own).then_some(slot)
    }

    /// An unknown caption and its value, where the field's own caption is expected and missing.
    fn successor(&self, locator: &Locator, record: usize) -> Option<(&'a str, &'a str)> {
        let (scene, content, pattern) = (self.scene, self.scene.content, self.scene.reader.pattern);
        let slot = self.captioned(locator).filter(|slot| scene.hit(slot.id, record).is_none())?;
        let is_expected = self.cues.fill >= REQUIRED || (slot.share >= REQUIRED && self.cues.fill >= SELDOM);
        let parent = &pattern.slots[slot.parent.filter(|_| is_expected)?];
        let is_known = |caption: &str| {
            let mut known = parent.children.iter().filter_map(|&child| pattern.slots[child].caption.as_deref());
            known.any(|known| are_same_caption(known, caption))
        };
        let strays = scene.strays(record).iter().filter(|stray| stray.slot == parent.id).map(|stray| stray.node);
        // A slot without a caption may have taken it.
        let holder = scene.hit(parent.id, record).filter(|_| parent.role == Role::One);
        let inside = holder.into_iter().flat_map(|hit| content.inside(&hit.first, parent.by_line)).copied();
        let marked = inside.filter(|&node| content.caption(node).is_some_and(|caption| caption.has_colon));
        let mut alike =
            strays.chain(marked).filter(|&node| slot.like.iter().any(|like| like.tag == *content[node].tag));
        alike.find_map(|node| {
            let caption = content.caption(node).filter(|caption| !is_known(caption.text))?;
            let rest = if caption.stands_alone {
                content.rest_after(node)
            } else {
                content.text(node).strip_prefix(caption.text)?
            };
            let value = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ':' | '：'));
            Some((caption.text, value.lines().next()?))
        })
    }

    /// The values of the field's kind in nodes that no slot took.
    fn in_strays(&self, record: usize, is_required: bool) -> Vec<&'a str> {
        let (scene, content, slot) =
            (self.scene, self.scene.content, &self.scene.reader.pattern.slots[self.locator.slot]);
        let mut signs = Vec::new();
        for stray in scene.strays(record) {
            let (is_around, is_novel) = (self.is_around(stray), self.is_novel(stray));
            if !(is_required || (is_around && is_novel)) {
                continue;
            }
            let is_sign = |spot: &Spot, value: &str| match is_required {
                _ if value.is_empty() || self.has_own_caption(value) => false,
                true if is_around && is_novel && self.locator.take == Take::Text && !self.is_plausible(value) => {
                    value.contains(char::is_numeric)
                        && self.cues.shapes.keys().filter(|known| known.contains('9')).count() > 1
                }
                _ if !self.is_plausible(value) => false,
                true => is_around || is_novel || (self.locator.take == Take::Text && is_telling(&shape(value))),
                false => {
                    let has_tag = slot.like.iter().any(|like| like.tag == *content[spot.node].tag);
                    slot.role == Role::One
                        && self.witnesses.captions.is_empty()
                        && has_tag
                        && content.has_class(spot.node)
                        && scene.fit(slot.id, spot.node) >= CLOSE_FIT
                }
            };
            let read = self.spots_of(stray.node).map(|spot| (spot, self.locator.read(content, &spot.hit(record))));
            signs.extend(read.filter(|(spot, value)| is_sign(spot, value)).map(|(_, value)| value).take(4));
        }
        signs
    }
}
