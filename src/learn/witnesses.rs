//! Finds the witnesses of each field and list on the pages that taught a design, and keeps those that held there.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::stats::{commonest, ratio, spread};
use crate::page::content::{Content, Kind, LINKED_DATA, META, NodeId, are_same_caption, first_step, split_caption};
use crate::text::vocabulary::are_kin;
use crate::wrapper::confirm::{
    Case, Heading, Label, ListSigns, REQUIRED, Reason, SELDOM, Scene, Search, Sign, Trace, Witnesses, echoes,
    is_telling,
};
use crate::wrapper::{Baseline, Cues, Field, Hit, Reader, Role, Table, TableRole, Take, shape};

const ROWS_A_PAGE: usize = 6;
const LEAST_VALUES: usize = 3;
/// The share of the values that a witness must hold for.
const USUAL_CAPTION: f32 = 0.8;
const RELIABLE: f32 = 0.95;
/// A reason that more of the teaching pages give is the site's way.
const HABIT: f32 = 0.025;
const MOST_ELSEWHERE: usize = 16;
const ECHO_PAGES: usize = 4;
const MOST_ECHOES: usize = 300;

/// Gives each field of the readers' design its witnesses, and returns the signs of its lists.
pub(super) fn learn(tables: &mut [Table], readers: &mut [Reader<'_>], baseline: &Baseline) -> Vec<ListSigns> {
    let Some(design) = readers.first().map(|reader| reader.design) else { return Vec::new() };
    let (scenes, mut lists): (Vec<Scene<'_>>, Vec<ListSigns>) = (readers.iter().map(Scene::new).collect(), Vec::new());
    let embedded: Vec<_> =
        spread(Vec::from_iter(&scenes), ECHO_PAGES).iter().map(|scene| embedded_texts(scene.content)).collect();
    for table in tables.iter_mut() {
        let rows: Vec<Vec<usize>> = readers.iter().map(|reader| reader.records(table)).collect();
        let list = table.lists.iter().find(|place| place.design == design).map_or(0, |place| place.slot);
        if list > 0 && lists.iter().all(|known| known.slot != list) {
            lists.extend(signs(&scenes, &rows, list));
        }
        let sampled: Vec<Vec<usize>> = rows.into_iter().map(|rows| spread(rows, ROWS_A_PAGE)).collect();
        let embedded = if table.role == TableRole::Page { &embedded[..] } else { &[] };
        table.fields.iter_mut().for_each(|field| set(field, design, Witnesses::default()));
        table.fields.par_iter_mut().for_each(|field| {
            let cases: Vec<_> = scenes.iter().filter_map(|scene| Case::new(scene, field, list, baseline)).collect();
            let witnesses = Hearing { scenes: &scenes, cases, rows: &sampled, field }.witnesses(embedded);
            set(field, design, witnesses);
        });
    }
    drop(scenes);
    readers.par_iter_mut().for_each(|reader| reader.confirm(tables, &[], baseline));
    note_habits(tables, readers, design);
    lists
}

fn set(field: &mut Field, design: usize, witnesses: Witnesses) {
    if let Some(cues) = field.cues.iter_mut().find(|cues| cues.design == design) {
        cues.witnesses = Some(witnesses);
    }
}

fn note_habits(tables: &mut [Table], readers: &[Reader<'_>], design: usize) {
    let mut pages: BTreeMap<(usize, usize, Reason), usize> = BTreeMap::new();
    for reader in readers {
        let raised = reader.doubts.iter().filter_map(|doubt| Some((doubt.table, doubt.field?.0, doubt.reason)));
        raised.collect::<BTreeSet<_>>().into_iter().for_each(|key| *pages.entry(key).or_default() += 1);
    }
    for ((table, field, reason), _) in pages.into_iter().filter(|(_, count)| ratio(*count, readers.len()) > HABIT) {
        let cues = tables[table].fields[field].cues.iter_mut().filter(|cues| cues.design == design);
        cues.filter_map(|cues| cues.witnesses.as_mut()).for_each(|witnesses| witnesses.habits.push(reason));
    }
}

/// One field on all the teaching pages.
struct Hearing<'a> {
    scenes: &'a [Scene<'a>],
    /// For each page, or none at all.
    cases: Vec<Case<'a>>,
    rows: &'a [Vec<usize>],
    field: &'a Field,
}

/// A value that the field's first locator found.
#[derive(Clone, Copy)]
struct Shown<'a> {
    page: usize,
    record: usize,
    hit: Hit,
    value: &'a str,
}

impl<'a> Hearing<'a> {
    fn records(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows
            .iter()
            .take(self.cases.len())
            .enumerate()
            .flat_map(|(page, rows)| rows.iter().map(move |&row| (page, row)))
    }

    fn witnesses(mut self, embedded: &[Vec<(Vec<&str>, &str)>]) -> Witnesses {
        let first = |(page, record): (usize, usize)| {
            let (locator, hit, value) = self.cases[page].found(record).next()?;
            std::ptr::eq(locator, self.cases[page].locator).then_some(Shown { page, record, hit, value })
        };
        let shown: Vec<Shown<'a>> = self.records().filter_map(first).collect();
        let cues = self.scenes.first().and_then(|scene| self.field.cues(scene.reader.design));
        let Some(cues) = cues.filter(|_| shown.len() >= LEAST_VALUES) else {
            return Witnesses::silent();
        };
        let is_text = self.cases[0].locator.take == Take::Text;
        let node = |one: &Shown<'_>| &self.scenes[one.page].content[one.hit.first];
        let is_visible = node(&shown[0]).kind != Kind::Data;
        let mut witnesses = Witnesses {
            has_parts: shown.iter().any(|one| self.cases[one.page].has_parts(&one.hit, one.value)),
            has_colons: shown.iter().any(|one| split_caption(one.value).is_some()) || cues.length > 80.0,
            twins: self.do_twins_agree(&shown),
            by_shape: is_text
                && is_visible
                && cues.fill >= REQUIRED
                && cues.shapes.keys().any(|shape| is_telling(shape)),
            ..Witnesses::default()
        };
        if is_visible {
            witnesses.label = self.label(&shown, cues);
            self.add_captions(&shown, cues, &mut witnesses);
        }
        if is_visible && is_text && !self.field.multiple && cues.variety >= 0.2 {
            witnesses.echo = self.echo(&shown, embedded).unwrap_or_default();
        }
        if cues.fill < SELDOM && cues.shapes.len() > 2 && witnesses.echo.is_empty() {
            witnesses.habits.extend([Reason::Disputed, Reason::Unlike]);
        }
        self.cases.iter_mut().for_each(|case| *case.witnesses.to_mut() = witnesses.clone());
        self.add_elsewhere(&shown, cues, &mut witnesses);
        witnesses
    }

    fn do_twins_agree(&self, shown: &[Shown<'_>]) -> bool {
        let twins = shown.iter().flat_map(|one| {
            let others = self.cases[one.page].found(one.record).skip(1);
            others.map(|(.., twin)| echoes(twin, one.value) || echoes(one.value, twin))
        });
        let verdicts: Vec<bool> = twins.collect();
        verdicts.len() >= LEAST_VALUES
            && ratio(verdicts.iter().filter(|agrees| **agrees).count(), verdicts.len()) >= RELIABLE
    }

    /// Of the elements with a class that hold the value and nothing else, the innermost that tells it from other values.
    fn label(&mut self, shown: &[Shown<'_>], cues: &Cues) -> Option<Label> {
        let labels = |one: &Shown<'_>, height: usize| {
            let (content, case) = (self.scenes[one.page].content, &self.cases[one.page]);
            let holders = case.holder(one.record, height).into_iter().flat_map(|node| content.path_to_text(node));
            let holds =
                |&node: &NodeId| case.locator.read(content, &Hit { first: node, last: node, ..one.hit }) == one.value;
            let classed = holders.take(if height == 0 { 4 } else { 1 }).filter(|&node| content.has_class(node));
            Vec::from_iter(
                classed
                    .filter(|&node| content[node].texts > 0)
                    .filter(holds)
                    .map(|node| Label::of(content, node, height)),
            )
        };
        let mut usual: Vec<Label> = (0..3).flat_map(|height| labels(&shown[0], height).into_iter().rev()).collect();
        usual.retain_mut(|label| {
            let (text, height) = (label.text.clone(), label.height);
            shown.iter().all(|one| {
                let own = labels(one, height).into_iter().find(|own| own.text == text);
                own.inspect(|own| label.attributes = label.attributes.filter(|_| own.attributes == label.attributes))
                    .is_some()
            })
        });
        usual.into_iter().find(|label| {
            self.cases.iter_mut().for_each(|case| case.witnesses.to_mut().label = Some(label.clone()));
            let (own, others) = self.marks(Search::Label, shown, cues);
            others.len() <= MOST_ELSEWHERE && own.is_disjoint(&others)
        })
    }

    fn add_captions(&mut self, shown: &[Shown<'_>], cues: &Cues, witnesses: &mut Witnesses) {
        let (first, content) = (&shown[0], self.scenes[shown[0].page].content);
        let is_headed = |&height: &usize| {
            self.cases[first.page].holder(first.record, height).is_some_and(|node| !content.header(node).is_empty())
        };
        let header = (0..4).find(is_headed);
        self.cases.iter_mut().for_each(|case| case.witnesses.to_mut().header = header);
        let headings: Vec<(&Shown<'_>, Heading<'_>)> =
            shown.iter().filter_map(|one| Some((one, self.cases[one.page].heading(one.record, &one.hit)?))).collect();
        let Some((usual, count, _)) = commonest(headings.iter().map(|(_, heading)| heading.text)) else { return };
        let Some(&(example, heading)) = headings.iter().find(|(_, heading)| heading.text == usual) else { return };
        let pattern = self.scenes[0].reader.pattern;
        let is_named = cues.captions.iter().any(|caption| are_same_caption(caption, usual))
            || pattern.lineage(self.cases[0].locator.slot).take(4).any(|slot| {
                slot.role == Role::Captioned && slot.caption.as_deref().is_some_and(|own| are_same_caption(own, usual))
            });
        if ratio(count, shown.len()) < USUAL_CAPTION
            || !(heading.is_marked || is_named)
            || usual.is_empty()
            || usual.len() > 80
        {
            return;
        }
        // A figure that looks like the others is the same fact under other words, and a word need not be.
        let means_the_same = |(one, heading): &&(&Shown<'_>, Heading<'_>)| {
            let is_figure = shape(one.value) == shape(example.value) && is_telling(&shape(one.value));
            heading.text != usual && (heading.text.is_empty() || is_figure || are_kin(usual, heading.text))
        };
        let variants: BTreeSet<&str> =
            headings.iter().filter(means_the_same).map(|(_, heading)| heading.text).collect();
        witnesses.captions = [usual].into_iter().chain(variants).take(8).map(str::to_owned).collect();
        witnesses.header = header;
        witnesses.caption_context = heading.leaf.and_then(|leaf| Some(self.scenes[example.page].spot(leaf)?.context));
    }

    fn echo(&self, shown: &[Shown<'_>], embedded: &[Vec<(Vec<&str>, &str)>]) -> Option<Vec<String>> {
        let pages = spread((0..self.scenes.len()).collect(), ECHO_PAGES);
        let mut paths: Vec<&Vec<&str>> = Vec::new();
        for (page, texts) in pages.into_iter().zip(embedded) {
            let Some(one) = shown.iter().find(|one| one.page == page) else { continue };
            let found = texts.iter().filter(|(path, text)| !paths.contains(&path) && echoes(text, one.value));
            paths.extend(Vec::from_iter(found.map(|(path, _)| path)));
        }
        let holds = |echo: &Vec<String>| {
            let trial = Witnesses { echo: echo.clone(), ..Witnesses::default() };
            let said =
                shown.iter().filter_map(|one| Some(echoes(trial.echo_on(self.scenes[one.page].content)?, one.value)));
            let (agreeing, present) =
                said.fold((0, 0), |(agreeing, present), agrees| (agreeing + usize::from(agrees), present + 1));
            present * 2 >= shown.len() && ratio(agreeing, present) >= RELIABLE
        };
        paths.into_iter().take(4).map(|path| path.iter().map(ToString::to_string).collect()).find(holds)
    }

    /// Notes where each search finds something other than the value.
    fn add_elsewhere(&self, shown: &[Shown<'_>], cues: &Cues, witnesses: &mut Witnesses) {
        for search in [Search::Caption, Search::Label, Search::Shape] {
            match self.marks(search, shown, cues).1 {
                others if search == Search::Shape && others.len() > MOST_ELSEWHERE => witnesses.by_shape = false,
                others => witnesses.elsewhere.extend(others.into_iter().take(2 * MOST_ELSEWHERE)),
            }
        }
    }

    /// The markup in which a search finds the value, and that in which it finds other things.
    fn marks(&self, search: Search, shown: &[Shown<'_>], cues: &Cues) -> (BTreeSet<u32>, BTreeSet<u32>) {
        let (mut own, mut others) = (BTreeSet::new(), BTreeSet::new());
        for (page, record) in self.records() {
            let (content, case) = (self.scenes[page].content, &self.cases[page]);
            let found = shown.binary_search_by_key(&(page, record), |one| (one.page, one.record)).ok();
            // Where a field is expected and missing, what is found may well be it.
            if found.is_none() && cues.fill >= REQUIRED && search != Search::Shape {
                continue;
            }
            let hits =
                self.scenes[page].reader.matched.hits_for(self.scenes[page].reader.pattern, case.locator.slot, record);
            let span =
                found.and(hits.first().zip(hits.last())).map(|(first, last)| content.span_of(first.first, last.last));
            for spot in case.search(search, record) {
                let slack = if search == Search::Caption { 4 } else { 0 };
                let is_own = span.is_some_and(|span| spot.text.start < span.end && spot.text.end + slack > span.start);
                if is_own { &mut own } else { &mut others }.insert(spot.mark(search));
            }
        }
        (own, others)
    }
}

/// The texts of a page's JSON-LD and meta tags, each with its keys.
fn embedded_texts(content: &Content) -> Vec<(Vec<&str>, &str)> {
    let tops = [LINKED_DATA, META]
        .into_iter()
        .flat_map(|source| content.embedded(source).map(move |node| (vec![source], node)));
    let (mut queue, mut texts): (std::collections::VecDeque<(Vec<&str>, NodeId)>, _) = (tops.collect(), Vec::new());
    while let Some((mut path, node)) = queue.pop_front().filter(|_| texts.len() < MOST_ECHOES) {
        path.push(content.label(node));
        queue.extend(content[node].children.iter().take(MOST_ECHOES).map(|&child| (path.clone(), child)));
        texts.extend(content[node].children.is_empty().then(|| (path, content.text(node))));
    }
    texts
}

/// The link and the figure that nearly all records show, besides their texts.
fn signs(scenes: &[Scene<'_>], rows: &[Vec<usize>], slot: usize) -> Option<ListSigns> {
    let all = scenes.iter().zip(rows).flat_map(|(scene, rows)| rows.iter().map(move |&row| (scene, scene.span(row))));
    let records = spread(all.collect(), 60);
    let mut counts: BTreeMap<Trace, usize> = BTreeMap::new();
    for &(scene, span) in &records {
        let links = scene.spots_in(span).filter(|spot| &*scene.content[spot.node].tag == "a");
        let links = links.map(|spot| Trace::Link(first_step(scene.content.href(spot.node))));
        let figures = scene.figures_in(span).iter().filter(|(_, shape)| is_telling(shape));
        let own: BTreeSet<Trace> = links.chain(figures.map(|(_, shape)| Trace::Shape(shape.clone()))).collect();
        own.into_iter().for_each(|trace| *counts.entry(trace).or_default() += 1);
    }
    let best = |is_link: bool| {
        let usual = counts.iter().filter(|(_, count)| ratio(**count, records.len()) >= RELIABLE);
        usual
            .filter(|(trace, _)| matches!(trace, Trace::Link(_)) == is_link)
            .max_by_key(|(_, count)| **count)
            .map(|(trace, _)| trace.clone())
    };
    let sign = |trace: Trace| {
        let mut each: Vec<usize> = records.iter().map(|(scene, span)| scene.traces(&trace, *span).len()).collect();
        each.sort_unstable();
        let astray = scenes.iter().zip(rows).map(|(scene, rows)| scene.astray(&trace, slot, rows)).max()?;
        let outside = scenes
            .par_iter()
            .zip(rows)
            .filter(|_| trace != Trace::Text)
            .map(|(scene, rows)| scene.outside(&trace, rows));
        let outside = outside.max().unwrap_or(0);
        Some(Sign { each: *each.get(each.len() / 4)? as u32, astray, outside, trace })
    };
    let signs: Vec<Sign> =
        [Some(Trace::Text), best(true), best(false)].into_iter().flatten().map(sign).collect::<Option<_>>()?;
    Some(ListSigns { slot, signs })
}
