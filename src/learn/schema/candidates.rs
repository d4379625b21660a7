//! Every value that the pattern can read, with what the sample says about it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sample;
use super::hints::{self, Hints};
use super::state_lists::Listed;
use crate::learn::decide::Origin;
use crate::learn::stats::{commonest, share, shared_edge, spread};
use crate::page::content::{Content, LINKED_DATA, META, Node, SCRIPT, caption_key, split_caption};
use crate::text::words::names_machinery;
use crate::wrapper::{Hit, Locator, Pattern, Role, Slot, SlotId, Take};

/// Beyond this length, a longer value is not more of a value.
const FULL_VALUE_BYTES: usize = 400;
/// Of one slot: the extras that are tried, and the hits that their names are taken from.
const MAX_EXTRAS: usize = 32;
const SAMPLED_HITS: usize = 60;

#[derive(Clone)]
pub(super) struct Candidate<'a> {
    pub locator: Locator,
    pub slot: &'a Slot,
    /// The list that it stands in, or 0.
    pub owner: SlotId,
    pub origin: Origin,
    pub hints: Hints,
    pub values: usize,
    pub pages: usize,
    /// Whether it has one value only, seen more than once.
    pub is_constant: bool,
    /// Bytes of its distinct values, summed over the pages.
    pub mass: f32,
    /// The part of that which other pages do not show.
    pub novel_mass: f32,
    /// The share of its text that stands in links.
    pub linked: f32,
    pub in_frame: bool,
    /// Whether it is all the text of a slot whose parts are candidates too.
    pub is_whole: bool,
    /// The mean number of texts and of bytes in its nodes.
    pub texts: f32,
    pub bytes: f32,
    /// The shown list that its own is an embedded copy of.
    pub copies: Option<SlotId>,
    /// Whether its nodes always read the same, as a link to an action does.
    pub has_fixed_text: bool,
    /// If it stands in a list of a framework's state.
    pub listed: Option<Listed>,
    /// The median of the bytes of text that are read before it, if it has text.
    pub offset: Option<f32>,
}

impl Candidate<'_> {
    /// Whether it says what other candidates say too, and so must not be counted with them.
    pub fn is_extra(&self) -> bool {
        self.is_whole || self.locator.by.is_some()
    }
}

pub(super) fn find<'a>(sample: &Sample<'a>) -> Vec<Candidate<'a>> {
    let mut candidates = sample.pattern.slots[1..].par_iter().flat_map_iter(|slot| of_slot(sample, slot)).collect();
    super::copies::pair(sample, &mut candidates);
    candidates
}

/// Whether the parts of a slot may be one value: a line, a passage, a captioned section or an item of a list.
fn may_be_whole(pattern: &Pattern, slot: &Slot, hits: &[(usize, &Content, Hit)]) -> bool {
    let has_parts = slot.children.len() > 1
        || (slot.role == Role::List && slot.children.iter().any(|&only| !pattern.slots[only].children.is_empty()));
    let is_item = slot
        .parent
        .map(|parent| &pattern.slots[parent])
        .is_some_and(|parent| matches!(parent.role, Role::List | Role::Captioned) && parent.children.len() == 1);
    let sizes = spread(hits.iter().collect(), SAMPLED_HITS).into_iter().map(|(_, content, hit)| {
        let ends = || [hit.first, hit.last].into_iter().take(1 + usize::from(hit.first != hit.last));
        let sum = |count: fn(&Node) -> u32| ends().map(|node| count(&content[node]) as usize).sum::<usize>();
        (sum(|node| node.texts), content.span_of(hit.first, hit.last).len(), sum(|node| node.linked))
    });
    let sizes: Vec<_> =
        sizes.filter(|_| has_parts && !(is_item && slot.role == Role::One && pattern.owner(slot.id) != 0)).collect();
    let fits = |&(texts, bytes, linked): &(usize, usize, usize)| {
        let is_passage = bytes >= 25 * texts && linked * 3 < bytes;
        match slot.role {
            Role::List => texts <= 12 && bytes <= 2000,
            Role::Captioned => texts <= 60 || is_passage,
            _ => (texts <= 8 && bytes <= 200) || is_passage,
        }
    };
    let is_page = slot.like.first().is_some_and(|like| &*like.tag == "body");
    share(&sizes, fits) >= 0.7
        && sizes.iter().any(|size| size.0 > 1)
        && !is_page
        && !hits[0].1[hits[0].2.first].in_frame
}

fn hits_of<'a>(sample: &Sample<'a>, slot: SlotId) -> Vec<(usize, &'a Content, Hit)> {
    (sample.pages.iter().zip(&sample.matches).enumerate())
        .flat_map(|(page, (&content, matched))| matched.hits[slot].iter().map(move |&hit| (page, content, hit)))
        .collect()
}

/// All the text that a slot shows, however many parts it has.
pub(super) fn whole<'a>(sample: &Sample<'a>, id: SlotId) -> Option<Candidate<'a>> {
    let (slot, hits) = (&sample.pattern.slots[id], hits_of(sample, id));
    let locator = Locator { slot: id, after: opening_caption(sample, slot, &hits), ..Locator::default() };
    measure(sample, slot, locator, Origin::Visible, &hits)
}

fn of_slot<'a>(sample: &Sample<'a>, slot: &'a Slot) -> Vec<Candidate<'a>> {
    let hits = hits_of(sample, slot.id);
    let top = sample.pattern.lineage(slot.id).find(|above| above.parent == Some(0));
    let origin = match top.and_then(|top| top.caption.as_deref()) {
        Some(LINKED_DATA) => Origin::LinkedData,
        Some(META) => Origin::Meta,
        Some(SCRIPT) => Origin::Script,
        _ if sample.is_response() => Origin::Script,
        _ => Origin::Visible,
    };
    let is_link = slot.role == Role::One && slot.like.first().is_some_and(|like| &*like.tag == "a");
    let is_whole = origin == Origin::Visible && may_be_whole(sample.pattern, slot, &hits);
    let takes: &[Take] = match () {
        () if hits.is_empty() => &[],
        () if slot.role == Role::Prose => &[Take::Text],
        () if origin != Origin::Visible && (slot.role != Role::Captioned || slot.children.is_empty()) => &[Take::Text],
        () if is_whole && is_link => &[Take::Text, Take::Href],
        () if is_whole => &[Take::Text],
        () if !slot.children.is_empty() && is_link => &[Take::Href],
        () if !slot.children.is_empty() => &[],
        () if share(&hits, |(_, content, hit)| content[hit.first].texts > 3) > 0.1 => &[Take::Text],
        () => &[Take::Text, Take::Href, Take::Src, Take::Alt, Take::Datetime],
    };
    let candidate = |&take: &Take| {
        let after = match take {
            Take::Text if origin == Origin::Visible => opening_caption(sample, slot, &hits),
            Take::Alt => opening_phrase(hits.iter().map(|(_, content, hit)| content.alt(hit.first))),
            _ => None,
        };
        measure(sample, slot, Locator { slot: slot.id, take, after, ..Locator::default() }, origin, &hits)
    };
    let has_nodes = slot.role == Role::One || (slot.children.is_empty() && slot.role != Role::Prose);
    let extras = if has_nodes && origin == Origin::Visible { extra_names(&hits) } else { BTreeSet::new() };
    let extra = |name: &str| {
        let locator =
            Locator { slot: slot.id, take: Take::Attribute, attribute: Some(name.to_owned()), ..Locator::default() };
        measure(sample, slot, locator, origin, &hits)
    };
    takes.iter().filter_map(candidate).chain(extras.into_iter().take(MAX_EXTRAS).filter_map(extra)).collect()
}

/// The names of the extras that say something, and say more than the text of their nodes.
fn extra_names<'a>(hits: &[(usize, &'a Content, Hit)]) -> BTreeSet<&'a str> {
    let (sample, mut counts) = (spread(hits.to_vec(), SAMPLED_HITS), BTreeMap::<&str, (usize, usize)>::new());
    let gist = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).take(FULL_VALUE_BYTES).flat_map(char::to_lowercase).collect()
    };
    for (_, content, hit) in sample {
        let mut extras = content.extras(hit.first).filter(|(name, _)| !names_machinery(name)).peekable();
        let shown = extras.peek().map(|_| gist(content.text_between(hit.first, hit.last))).unwrap_or_default();
        for (name, value) in extras {
            let (all, repeated) = counts.entry(name).or_default();
            *all += 1;
            *repeated += usize::from(name.starts_with("data-") && shown.contains(gist(value).trim_end_matches('0')));
        }
    }
    counts.into_iter().filter(|(_, (all, repeated))| repeated * 10 < all * 8).map(|(name, _)| name).collect()
}

/// The caption that most of the slot's texts open with.
fn opening_caption(sample: &Sample<'_>, slot: &Slot, hits: &[(usize, &Content, Hit)]) -> Option<String> {
    let texts = hits.iter().take(200).map(|(_, content, hit)| content.text_between(hit.first, hit.last));
    let texts = || texts.clone().filter(|text| !text.is_empty());
    if let Some(caption) = sample.pattern.lineage(slot.id).find_map(|above| above.caption.as_deref()) {
        let key = caption_key(caption);
        if texts().filter(|text| text.to_lowercase().starts_with(&key)).count() * 2 > texts().count() {
            return Some(caption.to_owned());
        }
    }
    let (caption, count, _) = commonest(texts().filter_map(|text| Some(split_caption(text)?.0)))?;
    let is_title =
        hits.iter().all(|(_, content, hit)| content.opens_with_link(hit.first) || &*content[hit.first].tag == "h1");
    let is_confirmed = count > 1 || caption.split(' ').count() <= 2;
    (count * 10 >= texts().count() * 7 && is_confirmed && !is_title).then(|| caption.to_owned())
}

/// The words that lead up to the value in nearly all of `texts`, as in `Portrait of Ann`.
fn opening_phrase<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let texts = Vec::from_iter(texts.filter(|text| !text.is_empty()).take(200).collect::<BTreeSet<_>>());
    let words: Vec<&str> = shared_edge(&texts, false).filter(|_| texts.len() >= 4)?.split_whitespace().collect();
    // Capitalised words at the end may be a brand, and so a part of the value.
    let end = words.iter().rposition(|word| word.chars().all(char::is_lowercase)).filter(|&end| end > 0)?;
    Some(words[..=end].join(" "))
}

fn measure<'a>(
    sample: &Sample<'a>,
    slot: &'a Slot,
    locator: Locator,
    origin: Origin,
    hits: &[(usize, &Content, Hit)],
) -> Option<Candidate<'a>> {
    // For each value, how many pages show it and the last of them.
    let mut showing: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    let (mut pages, mut filled) = (FxHashSet::default(), Vec::new());
    let (mut bytes, mut linked, mut framed) = (0, 0, 0);
    for &(page, content, hit) in hits {
        let value = locator.read(content, &hit);
        if value.is_empty() {
            continue;
        }
        let (count, last) = showing.entry(value).or_insert((0, usize::MAX));
        *count += usize::from(std::mem::replace(last, page) != page);
        pages.insert(page);
        filled.push((content, hit));
        bytes += content.text_between(hit.first, hit.last).len();
        linked += content[hit.first].linked as usize;
        framed += usize::from(content[hit.first].in_frame);
    }
    filled.first()?;
    let is_whole = locator.take == Take::Text && origin == Origin::Visible && !slot.children.is_empty();
    let (mut mass, mut novel_mass) = (0, 0);
    for (value, &(count, _)) in &showing {
        // An address or a hash in a script counts no more than a link does.
        let is_code = origin == Origin::Script && value.len() > 24 && value.is_ascii() && !value.contains(' ');
        let length = match locator.take {
            Take::Text if !is_code => value.len().min(FULL_VALUE_BYTES) + 4,
            Take::Attribute => 0,
            _ => 8,
        };
        let rarity = 1.0 - (count - 1) as f32 / (pages.len().max(2) - 1) as f32;
        mass += length * count;
        novel_mass += ((length * count) as f32 * rarity * rarity) as usize;
    }
    let hints = hints::gather(sample.pattern, &locator, origin, &filled);
    let is_in_link =
        sample.pattern.lineage(slot.id).any(|above| above.like.first().is_some_and(|like| &*like.tag == "a"));
    let spans = filled.iter().map(|(content, hit)| content.span_of(hit.first, hit.last));
    let mut offsets: Vec<u32> = spans.filter(|span| !span.is_empty()).map(|span| span.start).collect();
    offsets.sort_unstable();
    let is_listed = hints.in_state() && sample.pattern.owner(slot.id) != 0;
    Some(Candidate {
        offset: offsets.get(offsets.len() / 2).map(|&offset| offset as f32),
        is_whole,
        texts: filled.iter().map(|(content, hit)| content[hit.first].texts as f32).sum::<f32>() / filled.len() as f32,
        bytes: bytes as f32 / filled.len() as f32,
        copies: None,
        listed: is_listed.then(|| Listed::measure(&filled, showing.values().map(|&(pages, _)| pages).sum())),
        slot,
        owner: sample.pattern.owner(slot.id),
        origin,
        values: filled.len(),
        pages: pages.len(),
        is_constant: showing.len() == 1 && filled.len() > 1,
        mass: mass as f32,
        novel_mass: novel_mass as f32,
        linked: if is_in_link { 1.0 } else { linked as f32 / bytes.max(1) as f32 },
        has_fixed_text: filled
            .iter()
            .all(|(content, hit)| content.text(hit.first) == filled[0].0.text(filled[0].1.first)),
        in_frame: framed * 2 > filled.len() || hints.in_frame,
        hints,
        locator,
    })
}
