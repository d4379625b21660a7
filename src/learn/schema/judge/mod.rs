//! Which lists and columns hold facts, in what order they stand and what they are called.
//! The files beside this one measure, and the fitted models weigh.

mod evidence;
pub(super) mod lists;
mod naming;
#[cfg(feature = "fitting")]
mod record;
mod sameness;
mod wording;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::Column;
use super::{Keep, Sample};
use crate::learn::decide::{Origin, Source};
use crate::learn::fitted::{FACT, Features, LEAD, Reading, SAME, WORDS};
use crate::wrapper::{Role, SlotId, Take};
use naming::Naming;
use sameness::Said;
pub(super) use wording::words_of_values;

/// A column stays if it is this likely a fact, or this likely one that people come for.
const LEAST_FACT: f32 = 0.45;
const LEAST_LEAD: f32 = 0.15;
/// It goes if it is this likely a better one said again, and that one fills this share of its rows.
const LEAST_SAME: f32 = 0.5;
const LEAST_COVER: f32 = 0.8;
/// A record has few columns, so one too many costs less there.
const IN_RECORDS: f32 = 0.5;
/// Who captions a value that changes from page to page means it as a fact.
const WITH_CAPTION: f32 = 0.12;
/// The models learnt on crowded pages. Where fewer columns than this vary, fewer of them are junk.
const CROWD: f32 = 40.0;
const SENTENCE_WORDS: f32 = 3.0;
/// A longer text that is shown says more than the value that is embedded.
const SHOWN_VALUE_BYTES: usize = 40;
/// Two spellings both stay if people are this likely to come for the lesser one.
const LEAST_SPELLING: f32 = 0.5;
/// A column of a page that has only another's name must be this likely a fact.
const LEAST_NAMESAKE: f32 = 0.75;
/// The columns of a record that rank this high keep the page's order.
const LEADS_RECORD: f32 = 0.3;

/// The table that columns are judged for.
pub(super) struct Setting<'s, 'a> {
    pub sample: &'s Sample<'a>,
    /// The page and record of each row.
    pub rows: &'s [(usize, usize)],
    /// The page's table has the page's slot here.
    pub list: SlotId,
    pub is_main: bool,
    pub has_main_list: bool,
}

#[derive(Clone)]
pub(super) struct Judged<'a> {
    pub column: Column<'a>,
    /// Sorted.
    pub words: Vec<String>,
    pub reading: Reading,
    pub features: Features,
    pub fact: f32,
    pub lead: f32,
    /// Its name in the table, once that is made and has it.
    pub kept_as: Option<String>,
}

impl Judged<'_> {
    /// The models judge a cell that is filled, so a rare fact is kept, and stands further back.
    fn rank(&self) -> f32 {
        (self.lead + 0.15 * self.fact) * self.column.fill().sqrt()
    }

    /// The header of the table cell whose text it is.
    fn header(&self) -> Option<&str> {
        let first = self.column.first();
        first.hints.from(Source::Header).filter(|_| first.hints.fills_cell && !first.in_frame)
    }

    /// Whether it is the site's own words: a constant, a command, or a sentence around other columns.
    fn is_of_template(&self, setting: &Setting<'_, '_>) -> bool {
        let is_constant =
            setting.list == 0 && setting.rows.len() > 2 && self.column.is_constant() && self.column.fill() > 0.9;
        let is_site = || {
            self.column.first().in_frame
                || WORDS.names(&self.reading).first().is_some_and(|(name, _)| ["site_name", "title"].contains(name))
        };
        let is_sentence =
            self.features.get("fixed_words") >= SENTENCE_WORDS && self.features.get("holds_heading") > 0.5;
        !self.is_captioned()
            && (is_sentence
                || (is_constant && (self.lead < LEAST_LEAD || self.features.get("commands") > 0.5 || is_site())))
    }

    fn is_captioned(&self) -> bool {
        self.column.first().hints.from(Source::Caption).is_some()
            && !matches!(self.column.take(), Take::Href | Take::Src)
    }

    /// `crowd` is how many columns of its table vary.
    fn is_likely(&self, setting: &Setting<'_, '_>, crowd: usize) -> bool {
        let first = self.column.first();
        let varies = self.column.distinct() > 1 && !first.is_whole && !first.in_frame;
        let leniencies = [
            (setting.list != 0, IN_RECORDS),
            (
                varies && self.is_captioned() && self.column.distinct() > 2 && self.column.mean_length() < 80,
                WITH_CAPTION,
            ),
            (
                (varies || (self.is_captioned() && !first.in_frame))
                    && first.origin != Origin::Meta
                    && self.column.take() != Take::Href,
                (crowd as f32 / CROWD).powi(2),
            ),
        ];
        let leniency =
            leniencies.into_iter().filter(|(applies, _)| *applies).fold(1.0f32, |least, (_, own)| least.min(own));
        let is_fact = self.fact >= leniency * LEAST_FACT || self.lead >= leniency.max(IN_RECORDS) * LEAST_LEAD;
        (is_fact && !self.is_of_template(setting)) || self.header().is_some()
    }
}

/// A kept column with its name, and how likely it is a fact.
pub(super) struct Fact<'a> {
    pub column: Column<'a>,
    pub name: String,
    pub likelihood: f32,
}

/// The best first.
pub(super) fn weigh<'a>(setting: &Setting<'_, 'a>, columns: Vec<Column<'a>>) -> Vec<Judged<'a>> {
    let words: Vec<_> = columns.par_iter().map(|column| wording::of_column(setting, column)).collect();
    let readings: Vec<_> = words.par_iter().map(|words| WORDS.read(words)).collect();
    let features = evidence::measure(setting, &columns, &readings);
    let judge = |(((column, words), reading), features)| {
        let (fact, lead) = (FACT.likelihood(&features), LEAD.likelihood(&features));
        Judged { column, words, reading, features, fact, lead, kept_as: None }
    };
    let mut judged: Vec<Judged<'_>> =
        columns.into_par_iter().zip(words).zip(readings).zip(features).map(judge).collect();
    judged.sort_by(|a, b| b.rank().total_cmp(&a.rank()).then(a.column.position().cmp(&b.column.position())));
    judged
}

/// The most fitting first.
pub(super) fn names(setting: &Setting<'_, '_>, one: &Judged<'_>) -> Vec<(f32, String)> {
    naming::weigh(one, naming::measure(setting, std::slice::from_ref(one)).remove(0))
}

pub(super) fn choose<'a>(setting: &Setting<'_, 'a>, mut judged: Vec<Judged<'a>>, keep: Keep) -> Vec<Fact<'a>> {
    #[cfg(feature = "fitting")]
    record::columns(setting, &judged);
    let crowd = judged.iter().filter(|one| one.column.distinct() > 1 && !one.column.first().is_whole).count();
    // On a page or two, what varies cannot be told.
    let crowd = if setting.rows.len() > 2 { crowd } else { judged.len() };
    if keep == Keep::Best {
        judged = without_repeats(setting, likely(setting, judged, crowd));
    } else {
        judged.retain(|one| !one.column.first().is_whole || one.is_likely(setting, crowd));
    }
    let names = naming::assign(setting, &judged);
    let mut named: Vec<_> = judged.into_iter().zip(names).collect();
    named.retain(|(one, naming)| {
        let is_told_apart =
            naming.namesakes == 0 || one.column.captioned(setting.sample.pattern).is_some() || one.header().is_some();
        let is_sure = naming.namesakes <= 2 && (one.fact >= LEAST_NAMESAKE || one.lead >= 2.0 * LEAST_LEAD);
        keep != Keep::Best || setting.list != 0 || is_told_apart || is_sure
    });
    let leads = |one: &Judged<'_>| setting.list != 0 && (one.rank() >= LEADS_RECORD || one.header().is_some());
    named.sort_by_key(|(one, _)| {
        leads(one).then(|| one.column.shown().map(|_| one.column.position()).ok_or(())).ok_or(())
    });
    named.sort_by_key(|(_, naming)| setting.list == 0 && naming.name != "title");
    let fact = |(one, Naming { name, .. }): (Judged<'a>, Naming)| Fact {
        likelihood: one.fact.max(one.lead),
        column: one.column,
        name,
    };
    named.into_iter().map(fact).collect()
}

/// `judged` stand best first. The best stays in any case, so that each page and record has its row.
fn likely<'a>(setting: &Setting<'_, 'a>, mut judged: Vec<Judged<'a>>, crowd: usize) -> Vec<Judged<'a>> {
    let captioned = |one: &Judged<'a>| one.column.captioned(setting.sample.pattern);
    let mut boxes: FxHashMap<Option<SlotId>, FxHashSet<SlotId>> = FxHashMap::default();
    for slot in judged.iter().filter(|one| one.is_likely(setting, crowd)).filter_map(captioned) {
        boxes.entry(slot.parent).or_default().insert(slot.id);
    }
    // Few labelled pages show a rare fact, or one of a rare subject, so it is known by the facts beside it.
    let mut is_among_facts = |one: &Judged<'a>| {
        let facts = captioned(one).and_then(|slot| Some((slot.id, boxes.get_mut(&slot.parent)?)));
        let is_possible = one.fact >= 0.1 || one.column.fill() < 0.1;
        facts.is_some_and(|(slot, facts)| is_possible && facts.len() >= 2 && facts.insert(slot))
    };
    // A box of captioned facts opens with the caption of the first, and is not that fact.
    let is_box = |one: &Judged<'a>| {
        let (first, slots) = (one.column.first(), &setting.sample.pattern.slots);
        let facts = first.slot.children.iter().filter_map(|&child| slots[child].caption.as_ref());
        first.origin == Origin::Visible
            && facts.clone().count() >= 2
            && facts.clone().any(|own| Some(own) == first.locator.after.as_ref())
    };
    // Nor is a list of records one text, unless the models are sure of it.
    let holds_records = |one: &Judged<'a>| {
        let (first, slots) = (one.column.first(), &setting.sample.pattern.slots);
        let below = |slot: SlotId| slots[slot].children.iter().copied();
        let mut near = below(first.slot.id)
            .flat_map(|child| below(child).chain([child]))
            .chain([first.slot.id])
            .chain(first.slot.parent);
        first.origin == Origin::Visible
            && one.column.take() == Take::Text
            && one.fact < LEAST_FACT
            && near.any(|slot| slots[slot].role == Role::List && below(slot).any(|record| below(record).count() >= 2))
    };
    judged.retain(|one| !is_box(one) && !holds_records(one));
    let mut place = 0..;
    judged.retain(|one| place.next() == Some(0) || one.is_likely(setting, crowd) || is_among_facts(one));
    judged
}

/// Whether it is an amount or a date as the page shows it, which `better` has only as embedded data.
fn is_shown_spelling(one: &Judged<'_>, better: &Judged<'_>) -> bool {
    let is_value = one.features.get("money") > 0.7 || one.features.get("dates") > 0.7;
    let is_shown =
        one.column.first().origin == Origin::Visible && one.column.take() == Take::Text && !one.column.is_multiple();
    let is_as_full = one.column.filled() >= better.column.filled() && one.column.mean_length() <= SHOWN_VALUE_BYTES;
    is_value && is_shown && is_as_full && better.column.shown().is_none() && one.fact >= LEAST_FACT
}

fn without_repeats<'a>(setting: &Setting<'_, '_>, judged: Vec<Judged<'a>>) -> Vec<Judged<'a>> {
    let said: Vec<Said> = judged.par_iter().map(|one| Said::by(&one.column)).collect();
    let mut kept: Vec<(Judged<'_>, Said)> = Vec::new();
    for (one, own) in judged.into_iter().zip(said) {
        let repeats = |(better, theirs): &(Judged<'_>, Said)| {
            let titles =
                [&one, better].map(|one| one.column.shown().and_then(|shown| shown.hints.best(Source::Caption)));
            let are_titled_apart = matches!(titles, [Some(own), Some(theirs)] if own != theirs);
            let is_headed = one.header().is_some() && titles[0] != titles[1];
            let features = (!is_headed).then(|| sameness::measure(setting, (&one, &own), (better, theirs))).flatten();
            features.is_some_and(|features| {
                let differs = features.get("equal") < 1.0;
                let is_wanted = one.lead >= LEAST_SPELLING
                    && features.get("is_nested") == 0.0
                    && !(features.get("in_meta") > 0.0 && features.get("around") > 0.8)
                    && !is_shown_spelling(&one, better)
                    && !is_shown_spelling(better, &one);
                let stays = differs && (are_titled_apart || is_wanted);
                // A script's bare number that the page shows with its unit.
                let is_bare = one.column.first().origin == Origin::Script
                    && better.column.shown().is_some()
                    && features.get("inside").min(features.get("least_numbers")) == 1.0
                    && features.get("distinct") >= 4.0;
                (is_bare || (!stays && SAME.likelihood(&features) >= LEAST_SAME))
                    && sameness::cover(&one.column, &better.column) >= LEAST_COVER
            })
        };
        match kept.iter().position(repeats) {
            Some(better) if is_shown_spelling(&one, &kept[better].0) => {
                (kept[better].0.column, kept[better].1) = (one.column, own)
            }
            Some(_) => {}
            None => kept.push((one, own)),
        }
    }
    kept.into_iter().map(|(one, _)| one).collect()
}
