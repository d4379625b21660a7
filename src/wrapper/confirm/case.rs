//! One field on one page: what each witness says of a value, and where it finds one by itself.

use std::borrow::Cow;

use memchr::memmem::Finder;

use super::witnesses::{Label, Witnesses, is_telling};
use super::{Reason, Ruling, Scene, Search, Spot};
use crate::page::content::{Kind, NodeId, Span, TextClass, are_same_caption, label_hash, split_caption};
use crate::wrapper::matching::Stray;
use crate::wrapper::{Alarm, Baseline, Cues, Field, Hit, Locator, SlotId, Symptom, Take, shape};

const CANDIDATE_BYTES: usize = 200;
const MOST_CANDIDATES: usize = 5;
/// How many times longer or shorter than the usual one a value may be.
const LENGTH_RANGE: f32 = 8.0;

/// The words that a value stands under.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading<'a> {
    pub text: &'a str,
    /// Their own node, if they stand before the value's.
    pub leaf: Option<NodeId>,
    /// Whether a colon or a table says that they are a caption.
    pub is_marked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Standing<'a> {
    /// The field has no caption, or the value's place shows none.
    Unknown,
    Own,
    Other(&'a str),
}

pub(crate) struct Case<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) field: &'a Field,
    pub locator: &'a Locator,
    pub(super) cues: &'a Cues,
    pub witnesses: Cow<'a, Witnesses>,
    pub(super) baseline: &'a Baseline,
    pub(super) echo: Option<&'a str>,
}

impl<'a> Case<'a> {
    /// There is none for a field that the design lacks, or that the records of `list` share with others.
    pub fn new(scene: &'a Scene<'a>, field: &'a Field, list: SlotId, baseline: &'a Baseline) -> Option<Self> {
        let (design, pattern) = (scene.reader.design, scene.reader.pattern);
        let (locator, cues) = (field.locator(design)?, field.cues(design)?);
        if locator.by.is_some() || !pattern.is_inside(locator.slot, list) {
            return None;
        }
        let implied = || Cow::Owned(Witnesses::implied(cues, locator, pattern, baseline));
        let witnesses = cues.witnesses.as_ref().map_or_else(implied, Cow::Borrowed);
        Some(Self { scene, field, locator, cues, echo: witnesses.echo_on(scene.content), witnesses, baseline })
    }

    /// What each of the field's locators finds first.
    pub fn found(&self, record: usize) -> impl Iterator<Item = (&'a Locator, Hit, &'a str)> + Clone + use<'a> {
        let (reader, content) = (self.scene.reader, self.scene.content);
        let list = reader.matched.records[record].list;
        let (first, own) = (self.locator, self.field.locators.iter().filter(|locator| locator.design == reader.design));
        let own =
            own.filter(move |locator| std::ptr::eq(*locator, first) || reader.pattern.reaches(list, locator.anchor()));
        own.filter_map(move |locator| {
            let hits = locator.hits(reader.pattern, content, &reader.matched, record).iter();
            hits.map(|hit| (locator, *hit, locator.read(content, hit))).find(|(.., value)| !value.is_empty())
        })
    }

    pub(super) fn rule(&self, record: usize) -> Option<Ruling> {
        let mut found = self.found(record);
        let ruling = match found.next() {
            None => self.look_for(record),
            Some((locator, hit, value)) if std::ptr::eq(locator, self.locator) => self.weigh(record, hit, value, found),
            Some(_) => None,
        };
        ruling.filter(|ruling| !matches!(ruling, Ruling::Doubt(reason, ..) if self.witnesses.habits.contains(reason)))
    }

    pub(super) fn doubt<'v>(
        &self,
        reason: Reason,
        values: impl IntoIterator<Item = &'v str>,
        caption: Option<&str>,
    ) -> Ruling {
        Ruling::Doubt(reason, listed(values), caption.map(str::to_owned))
    }

    /// The node that fills the slot so far above the field's.
    pub fn holder(&self, record: usize, height: usize) -> Option<NodeId> {
        let slot = self.scene.reader.pattern.lineage(self.locator.slot).nth(height)?;
        Some(self.scene.hit(slot.id, record)?.first)
    }

    pub fn heading(&self, record: usize, hit: &Hit) -> Option<Heading<'a>> {
        let content = self.scene.content;
        let marked = |text| Some(Heading { text, leaf: None, is_marked: true });
        if let Some(height) = self.witnesses.header {
            return marked(content.header(self.holder(record, height)?)).filter(|heading| !heading.text.is_empty());
        }
        if content[hit.first].kind == Kind::Data || content[hit.first].texts == 0 {
            return None;
        }
        if let Some(after) = self.locator.after.as_deref().filter(|_| self.locator.take == Take::Text) {
            let text = content.text_between(hit.first, hit.last).trim_start_matches(|c: char| !c.is_alphanumeric());
            let own = after.trim_start_matches(|c: char| !c.is_alphanumeric());
            let first = || content.caption(hit.first).filter(|_| text.contains('\n')).map(|caption| caption.text);
            let other = || split_caption(text).map(|(caption, _)| caption).or_else(first).unwrap_or_default();
            return marked(if text.starts_with(own) { after } else { other() });
        }
        let (mut leaf, mut is_marked) =
            (content.text_before(hit.first)?, content.text(hit.first).starts_with([':', '：']));
        if matches!(content.text(leaf), ":" | "：") {
            (leaf, is_marked) = (content.text_before(leaf)?, true);
        }
        let text = content.text(leaf).trim_end_matches([':', '：', ' ']);
        Some(Heading { text, leaf: Some(leaf), is_marked: is_marked || text.len() < content.text(leaf).len() })
    }

    pub(super) fn standing(&self, record: usize, hit: &Hit) -> Standing<'a> {
        let heading = (!self.witnesses.captions.is_empty()).then(|| self.heading(record, hit)).flatten();
        let is_in_place = |leaf: NodeId| {
            let context = self.witnesses.caption_context;
            self.scene.content.caption(leaf).is_some()
                && context.is_none_or(|context| self.scene.spot(leaf).is_some_and(|spot| spot.context == context))
        };
        match heading {
            Some(Heading { text, .. }) if self.witnesses.accepts(text) => Standing::Own,
            Some(Heading { text, leaf, is_marked }) if is_marked || leaf.is_some_and(is_in_place) => {
                Standing::Other(text)
            }
            _ => Standing::Unknown,
        }
    }

    /// Whether the value that the first locator found is in an element with the usual label.
    pub(super) fn is_labelled(&self, record: usize) -> bool {
        let is_on =
            |label: &Label| self.holder(record, label.height).is_some_and(|node| label.is_on(self.scene.content, node));
        self.witnesses.label.as_ref().is_none_or(is_on)
    }

    pub(super) fn is_plausible(&self, value: &str) -> bool {
        if self.locator.take != Take::Text {
            return !value.is_empty();
        }
        let (own, ratio) = (shape(value), (value.len() as f32 + 3.0) / (self.cues.length + 3.0));
        let is_prose = |shape: &str| [TextClass::Words, TextClass::Mixed].iter().any(|class| class.name() == shape);
        let fits = self.cues.shapes.contains_key(&*own)
            || (is_prose(&own) && self.cues.shapes.keys().any(|known| is_prose(known)));
        !value.is_empty() && fits && ratio.max(1.0 / ratio) <= LENGTH_RANGE
    }

    /// Whether it is not even the sort of thing that the field holds. Where the known shapes are many, so are the unknown.
    pub(super) fn is_alien(&self, value: &str) -> bool {
        let sort = |shape: &str| (shape.contains(|c: char| c.is_alphabetic()), shape == TextClass::Address.name());
        let (own, shapes) = (shape(value), &self.cues.shapes);
        let is_open =
            shapes.len() > 2 || shapes.keys().any(|known| known.matches('a').count() > 1 || !known.contains('9'));
        let is_swamped = self.cues.length < 80.0 && value.len() as f32 > LENGTH_RANGE * (self.cues.length + 3.0);
        !self.is_plausible(value) && (is_swamped || !is_open || shapes.keys().all(|known| sort(known) != sort(&own)))
    }

    /// Whether the value is made of several texts.
    pub fn has_parts(&self, hit: &Hit, value: &str) -> bool {
        let content = self.scene.content;
        self.locator.take == Take::Text
            && (hit.first != hit.last || content[hit.first].texts > 1)
            && content[hit.first].kind != Kind::Data
            && content.count_texts(content.span_of_slice(value)) > 1
    }

    /// Whether it opens with a caption, as none of the field's values did.
    pub(super) fn has_own_caption(&self, value: &str) -> bool {
        self.locator.take == Take::Text && !self.witnesses.has_colons && split_caption(value).is_some()
    }

    /// Whether no teacher had a node that fit none of this slot's children.
    pub(super) fn is_novel(&self, stray: &Stray) -> bool {
        self.baseline.count(Alarm(Symptom::Surplus, stray.slot, Take::Text)) == 0
    }

    pub(super) fn is_around(&self, stray: &Stray) -> bool {
        self.scene.reader.pattern.is_inside(self.locator.slot, stray.slot)
    }

    /// All spots in the record that a search finds, also those that stand for something else.
    pub fn search(&self, search: Search, record: usize) -> Vec<Spot> {
        let (scene, span) = (self.scene, self.scene.span(record));
        match (search, &self.witnesses.label, self.witnesses.captions.first()) {
            (Search::Label, Some(label), _) => {
                let label = label_hash(&label.text);
                if !scene.may_have_label(label) {
                    return Vec::new();
                }
                scene.spots_in(span).filter(|spot| spot.label == label).copied().collect()
            }
            (Search::Caption, _, Some(caption)) if self.witnesses.header.is_none() && !caption.is_empty() => {
                let opens = |spot: &&Spot| {
                    let rest = scene.content.text(spot.node).strip_prefix(&**caption);
                    rest.is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with([':', '：']))
                };
                let text = scene.content.buffers()[0].as_bytes();
                let (text, finder) = (&text[..text.len().min(span.end as usize)], Finder::new(caption));
                // Occurrences may overlap.
                let after = |from: usize| Some(from + finder.find(text.get(from..)?)?);
                let starts = std::iter::successors(after(span.start as usize), |at| after(at + 1));
                let spots = starts.flat_map(|at| scene.spots_from(Span { start: at as u32, end: at as u32 + 1 }));
                spots.filter(|spot| spot.is_leaf && spot.text.end <= span.end).filter(opens).copied().collect()
            }
            (Search::Shape, ..) if self.witnesses.by_shape => {
                let has_shape = |shape: &String| {
                    is_telling(shape) && self.cues.shapes.get(shape).is_some_and(|&share| share >= 0.1)
                };
                scene.figures_in(span).iter().filter(|(_, shape)| has_shape(shape)).map(|(spot, _)| *spot).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The values that a search finds in markup where it never found anything else, each with its nodes.
    pub(super) fn sightings(&self, search: Search, record: usize) -> Vec<(Hit, &'a str)> {
        let spots = self.search(search, record).into_iter();
        let unknown = spots.filter(|spot| !self.witnesses.elsewhere.contains(&spot.mark(search)));
        let read = |spot: Spot| match search {
            Search::Caption => self.after_caption(&spot, record),
            _ => Some((spot.hit(record), self.locator.read(self.scene.content, &spot.hit(record)))),
        };
        unknown.filter_map(read).filter(|(_, value)| !value.is_empty()).take(MOST_CANDIDATES).collect()
    }

    fn after_caption(&self, caption: &Spot, record: usize) -> Option<(Hit, &'a str)> {
        let content = self.scene.content;
        if let Some((_, value)) = split_caption(content.text(caption.node)).filter(|(_, value)| !value.is_empty()) {
            return (self.locator.take == Take::Text).then(|| (caption.hit(record), value));
        }
        let later = self.scene.spots_in(Span { start: caption.text.end, end: self.scene.span(record).end });
        let next = later.take(4).find(|spot| !matches!(content.text(spot.node), ":" | "："))?;
        let is_caption = content.caption(next.node).is_some_and(|next| next.has_colon && next.stands_alone);
        let is_repeat = self.witnesses.captions.iter().any(|own| are_same_caption(own, content.text(next.node)));
        (!is_caption && !is_repeat).then(|| (next.hit(record), self.locator.read(content, &next.hit(record))))
    }
}

/// The first few distinct values, shortened.
pub(super) fn listed<'v>(values: impl IntoIterator<Item = &'v str>) -> Vec<String> {
    let mut listed: Vec<String> = Vec::new();
    for value in values.into_iter().map(|value| &value[..value.floor_char_boundary(CANDIDATE_BYTES)]) {
        if listed.len() < MOST_CANDIDATES && !listed.iter().any(|known| known == value) {
            listed.push(value.to_owned());
        }
    }
    listed
}
