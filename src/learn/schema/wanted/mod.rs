//! Chooses the columns of one template that serve a request, and whether its rows are pages or records.

mod asked;
mod by_example;
mod by_name;
mod by_selector;
mod cuts;
mod likeness;
mod offer;
#[cfg(feature = "fitting")]
mod record;
mod recut;
mod types;

use std::sync::Arc;

use super::candidates::Candidate;
use super::judge::Fact;
use super::{Keep, Sample, Weighed, cues, fields};
use crate::learn::Inquiry;
use crate::learn::induce::Hint;
use crate::learn::stats::share;
use crate::page::Page;
use crate::value::Language;
use crate::wrapper::request::{Ground, Portion, Serving, WANTED};
use crate::wrapper::{Field, Table, TableRole};
pub(crate) use asked::Asked;
use offer::Offer;

/// A column serves a name if it is this likely the one that is meant.
const LEAST_SURENESS: f32 = 0.15;
/// One that is this likely fills the rows where the best has nothing.
const LEAST_STAND_IN: f32 = 0.3;
const NEARLY: f32 = 0.8;
/// It may differ from the best in this share of the rows that both fill.
const MOST_DISCORD: f32 = 0.15;

/// A request, put to the pages of one template.
#[derive(Clone, Copy)]
pub(crate) struct Asking<'a> {
    pub inquiry: &'a Inquiry,
    pub pages: &'a [Arc<Page>],
    /// Each example that one of the pages may hold, with that page.
    pub holders: &'a [(usize, usize)],
}

/// What the examples have shown on one template.
#[derive(Default)]
pub(crate) struct Answer {
    /// By example and wish.
    pub found: Vec<(usize, usize)>,
    pub taught: Vec<(usize, Taught)>,
    /// How much of the examples its rows hold.
    pub weight: f32,
    /// Where two examples stand on one page, if its rows are not those.
    pub recut: Option<Hint>,
    /// The values that its pages have, in its rows or not.
    pub seen: Vec<(usize, usize)>,
}

/// The column that a wish's example was found in.
pub(crate) struct Taught {
    pub names: Vec<String>,
    words: Vec<String>,
    portion: Portion,
}

/// What all choices for one template are made in.
#[derive(Clone, Copy)]
struct Scene<'s, 'a> {
    sample: &'s Sample<'a>,
    asking: Asking<'s>,
    language: Language,
}

/// For each wish, what one table has for it, the best first.
type Offers<'t, 'a> = Vec<Vec<Offer<'t, 'a>>>;

/// `weighed` are the tables that the template has anyway, the page's first.
pub(super) fn answer<'a>(
    sample: &Sample<'a>,
    candidates: &[Candidate<'a>],
    weighed: Vec<Weighed<'_>>,
    asking: Asking<'_>,
) -> (Vec<Table>, Answer) {
    let scene = Scene { sample, asking, language: fields::language(sample.pages) };
    let selected = by_selector::pick(scene);
    let wholes = by_example::wholes(scene, candidates);
    let all: Vec<&Candidate<'_>> = candidates.iter().chain(&wholes).collect();
    let mut answer = Answer::default();
    let (shown, mut weighed) = (by_example::find(scene, &all, &weighed, &mut answer), weighed);
    answer.recut = recut::hint(scene, shown.as_ref().is_some_and(|shown| shown.is_whole(asking)));
    if let Some(shown) = &shown {
        shown.complete(sample, &all, &mut weighed);
    }
    by_name::complete(scene, &mut weighed);
    by_selector::complete(scene, &selected, &all, &mut weighed);

    let mut offers: Vec<Offers<'_, '_>> = weighed.iter().map(|table| by_name::offers(scene, table)).collect();
    if let Some(shown) = &shown {
        shown.overrule(scene, &weighed, &mut offers, &mut answer);
    }
    by_selector::overrule(scene, &selected, &weighed, &mut offers);
    for (offers, wish) in offers.iter_mut().flat_map(|offers| offers.iter_mut().zip(&asking.inquiry.wishes)) {
        types::weigh(wish, offers, scene.language);
        offers.sort_by(|a, b| b.sureness.total_cmp(&a.sureness));
        prefer_shown(offers);
    }
    let chosen: Vec<Vec<Option<usize>>> = offers.iter().map(|offers| share_out(offers)).collect();
    let sureness =
        |table: usize, wish: usize| chosen[table][wish].map_or(0.0, |offer| offers[table][wish][offer].sureness);
    let list = match &shown {
        Some(shown) => weighed.iter().position(|table| table.list.slot == shown.list).unwrap_or(0),
        None => choose_rows(&weighed, asking.inquiry.wishes.len(), &sureness),
    };

    let mut tables = Vec::from_iter([0, list][..1 + usize::from(list > 0)].iter().map(|&place| empty(&weighed[place])));
    for (place, wish) in asking.inquiry.wishes.iter().enumerate() {
        let is_own = list > 0 && is_of_record(sureness(list, place), sureness(0, place));
        let (table, from) = if is_own { (1, list) } else { (0, 0) };
        let Some(best) = chosen[from][place] else { continue };
        let field = field(scene, &weighed[from], &offers[from][place], best);
        tables[table].fields.push(Field { name: wish.name.clone(), ..field });
        let offer = &offers[from][place][best];
        answer.taught.extend(
            (offer.by != Ground::Name)
                .then(|| offer.taught(sample, &weighed[from]))
                .flatten()
                .map(|taught| (place, taught)),
        );
    }
    tables.retain(|table| !table.fields.is_empty());
    (tables, answer)
}

/// Embedded data that no table has gives way to a column that is shown and nearly as likely, as it does in the tables.
fn prefer_shown(offers: &mut [Offer<'_, '_>]) {
    let [best, next, ..] = offers else { return };
    let is_hidden = best.judged.is_some_and(|one| one.kept_as.is_none() && one.column.shown().is_none());
    let is_shown = next.judged.is_some_and(|one| one.kept_as.is_some() && one.column.shown().is_some());
    if is_hidden && is_shown && best.by == Ground::Name && next.sureness >= NEARLY * best.sureness {
        std::mem::swap(&mut best.sureness, &mut next.sureness);
        std::mem::swap(best, next);
    }
}

/// A record's own value wins, unless the page's is far likelier to be meant.
fn is_of_record(own: f32, of_page: f32) -> bool {
    own > 0.0 && own >= 0.4 * of_page
}

/// The table whose rows the request is about: the page's, or a list whose records have more of what is wanted.
fn choose_rows(weighed: &[Weighed<'_>], wishes: usize, sureness: &dyn Fn(usize, usize) -> f32) -> usize {
    // That a field is there counts for more than how sure it is.
    let worth = |table, wish| sureness(table, wish).sqrt();
    let of_page: f32 = (0..wishes).map(|wish| worth(0, wish)).sum();
    let gain = |table: usize| {
        let is_own = |&wish: &usize| is_of_record(sureness(table, wish), sureness(0, wish));
        let own: f32 = (0..wishes).filter(is_own).map(|wish| worth(table, wish)).sum();
        let carried: f32 = (0..wishes).filter(|wish| !is_own(wish)).map(|wish| worth(0, wish)).sum();
        let only_here =
            (0..wishes).filter(|&wish| sureness(table, wish) >= LEAST_STAND_IN.max(1.5 * sureness(0, wish))).count();
        let is_meant = only_here >= 2 && only_here * 2 > wishes;
        let lead = weighed[table].lead.clamp(if is_meant { 0.5 } else { 0.3 }, 0.8);
        if own > 0.0 { lead * (own + carried.min(own)) - (1.0 - lead) * of_page } else { 0.0 }
    };
    let best = (1..weighed.len()).rev().max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
    best.filter(|&table| gain(table) > 0.0).unwrap_or(0)
}

/// Gives each wish one of its offers or none. The surest chooses first, and no value serves two names.
fn share_out(offers: &Offers<'_, '_>) -> Vec<Option<usize>> {
    let all = offers
        .iter()
        .enumerate()
        .flat_map(|(wish, own)| own.iter().enumerate().map(move |(place, offer)| (wish, place, offer)));
    let mut turns: Vec<_> =
        all.filter(|(_, _, offer)| offer.by != Ground::Name || offer.sureness >= LEAST_SURENESS).collect();
    turns.sort_by(|a, b| b.2.sureness.total_cmp(&a.2.sureness));
    let (mut chosen, mut taken) = (vec![None; offers.len()], Vec::<&Offer<'_, '_>>::new());
    for (wish, place, offer) in turns {
        let is_taken = |other: &&Offer<'_, '_>| other.is_same(offer) && offer.sureness < 0.8 * other.sureness;
        if chosen[wish].is_none() && (offer.by != Ground::Name || !taken.iter().any(is_taken)) {
            chosen[wish] = Some(place);
            taken.push(offer);
        }
    }
    chosen
}

fn empty(table: &Weighed<'_>) -> Table {
    let is_list = table.list.slot != 0;
    Table {
        name: WANTED.to_owned(),
        role: if is_list { TableRole::Records } else { TableRole::Page },
        main: table.is_main,
        wanted: true,
        replies: false,
        lists: Vec::from_iter(is_list.then(|| table.list.clone())),
        fields: Vec::new(),
    }
}

fn field(scene: Scene<'_, '_>, table: &Weighed<'_>, offers: &[Offer<'_, '_>], best: usize) -> Field {
    let offer = &offers[best];
    let rounded = |sureness: f32| (100.0 * sureness).round() / 100.0;
    let next = offers.iter().find(|other| !other.is_same(offer) && rounded(other.sureness) > 0.0);
    let serves = Some(Serving {
        column: offer.describe(scene, table),
        by: offer.by,
        sureness: rounded(offer.sureness),
        runner_up: next.map(|next| (next.describe(scene, table), rounded(next.sureness))),
        portion: offer.portion.clone(),
        typed: offer.typed.clone(),
    });
    let Some(mut column) = offer.judged.map(|judged| judged.column.clone()) else {
        return Field { serves, multiple: offer.is_multiple(), ..Field::default() };
    };
    let stand_ins = offers.iter().filter(|other| other.sureness >= LEAST_STAND_IN && other.portion == offer.portion);
    for other in stand_ins.filter(|other| other.typed == offer.typed).filter_map(|other| other.judged) {
        let pairs = || column.cells.iter().zip(&other.column.cells);
        let both = || pairs().filter(|(own, theirs)| !own.is_empty() && !theirs.is_empty());
        let differ = share(both(), |(own, theirs)| likeness::gist(&own.concat()) != likeness::gist(&theirs.concat()));
        let adds = pairs().any(|(own, theirs)| own.is_empty() && !theirs.is_empty());
        // A selector's column is empty where it finds nothing.
        if adds && differ <= MOST_DISCORD && !other.column.is_constant() && offer.by != Ground::Selector {
            column.absorb(other.column.clone());
        }
    }
    let locators = column.sources.iter().map(|source| source.locator.clone()).collect();
    let (multiple, fact) = (column.is_multiple(), Fact { column, name: String::new(), likelihood: 0.0 });
    Field {
        serves,
        multiple,
        locators,
        cues: cues::of(scene.sample, &[fact], &table.rows, Keep::Best),
        ..Field::default()
    }
}
