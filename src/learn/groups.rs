//! Sorts a sample of pages into the groups that each teach one template.
//!
//! Edit distance only proposes them. Each proposal gets a signature, and its pages are then those that the
//! recogniser gives it, as it will when they are extracted.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::clues::subjects;
use super::cluster::{Shape, cluster, cluster_responses};
use super::inquiry::Inquiry;
use super::lone::Looks;
use super::stats::spread;
use crate::options::{Options, Structure};
use crate::page::Page;
use crate::page::ccm::{Folded, Weights};
use crate::progress;
use crate::wrapper::{Outline, Recogniser, Signature};

/// A wrapper is learnt from at most this many pages, and bytes of them.
pub(super) const TEACHING_PAGES: usize = 200;
const TEACHING_BYTES: usize = 40 << 20;
/// What the pages that teach at one time may take once they are built.
pub(super) const TEACHING_MEMORY: usize = 128 << 20;
const LEAST_TEACHERS: usize = 3;
/// An example is looked for on so many pages of a group, if they hold this share of what the best page of all does.
pub(super) const HOLDERS: usize = 3;
const LEAST_HELD: f32 = 0.55;

/// Gives a page of the sample by its number, unless it is unreadable. Not all of them fit in memory at once.
pub(crate) type Fetch<'a> = &'a (dyn Fn(usize) -> Option<Arc<Page>> + Sync);

pub(crate) struct Group {
    pub size: usize,
    pub signature: Signature,
    /// The numbers of some of its distinct pages.
    pub teachers: Vec<usize>,
    /// What they take in memory.
    pub(super) memory: usize,
    /// If it has only one page.
    pub(super) alone: Option<Looks>,
    /// Each example that one of its pages may hold, with that page's number and how much of the example it has.
    pub holders: Vec<(usize, usize, f32)>,
}

/// What is kept of each page while all are compared.
struct Survey {
    number: usize,
    bytes: usize,
    memory: usize,
    folded: Folded,
    /// If it is a JSON response.
    shape: Option<Shape>,
    outline: Outline,
    /// How much it has of each example.
    held: Vec<f32>,
}

/// The groups among `count` pages, largest first. `how_many` picks the largest proposals by their sizes.
pub(crate) fn groups(
    count: usize,
    fetch: Fetch<'_>,
    options: &Options,
    inquiry: &Inquiry,
    how_many: impl Fn(&[usize]) -> usize,
) -> Vec<Group> {
    let bar = progress::bar(options.progress, "comparing", count);
    let survey = |number: usize| {
        bar.inc(1);
        let page = fetch(number)?;
        let (mut folded, outline) = (page.folded(options.structure), Outline::of(&page.content));
        let host = page.url.as_ref().or(page.content.base.as_ref()).and_then(|url| url.host_str());
        let host = host.filter(|_| options.structure == Structure::Both);
        folded.subject = host.zip(subjects(&page.content).next()).map(|(host, kind)| format!("{host} {kind}"));
        folded.host = host.map(str::to_owned);
        let shape = page.content.is_response.then(|| Shape::of(&page.content));
        let (bytes, memory, held) = (page.html_bytes, page.bytes_in_memory(), inquiry.held_by(&page.content));
        Some(Survey { number, bytes, memory, folded, shape, outline, held })
    };
    let pages: Vec<Survey> = (0..count).into_par_iter().with_max_len(1).filter_map(survey).collect();
    let mut proposals = propose(&pages, options);
    proposals.truncate(how_many(&proposals.iter().map(Vec::len).collect::<Vec<_>>()));

    let sign = |members: &Vec<usize>| {
        Signature::learn(&teachers(&pages, members).iter().map(|page| &page.outline).collect::<Vec<_>>())
    };
    let signatures: Vec<Signature> = proposals.par_iter().map(sign).collect();
    let (mut recogniser, mut members) = (Recogniser::default(), vec![Vec::new(); signatures.len()]);
    signatures.iter().enumerate().for_each(|(group, signature)| recogniser.add((group, 0), 0, signature));
    let found: Vec<_> = pages.par_iter().map(|page| recogniser.recognise(&page.outline.pairs)).collect();
    for (page, group) in found.into_iter().enumerate() {
        group.into_iter().for_each(|group| members[group].push(page));
    }
    let most = |example: usize| pages.iter().map(|page| page.held[example]).fold(f32::EPSILON, f32::max);
    let most: Vec<f32> = (0..inquiry.examples.len()).map(most).collect();
    let holders = |members: &[usize], example: usize| {
        let mut own: Vec<_> = members
            .iter()
            .map(|&page| (example, pages[page].number, pages[page].held[example] / most[example]))
            .collect();
        own.sort_by(|a, b| b.2.total_cmp(&a.2));
        let least = own.first().map_or(0.0, |best| 0.9 * best.2).max(LEAST_HELD);
        own.into_iter().take(HOLDERS).filter(move |holder| holder.2 >= least)
    };
    let group = |(members, signature): (Vec<usize>, Signature)| {
        let teachers = within(teachers(&pages, &members), TEACHING_MEMORY, |page| page.memory);
        let memory = teachers.iter().map(|page| page.memory).sum();
        let teachers = teachers.iter().map(|page| page.number).collect();
        let alone = (members.len() == 1).then(|| Looks::of(&pages[members[0]].outline.pairs));
        let holders = (0..most.len()).flat_map(|example| holders(&members, example)).collect();
        (!members.is_empty()).then_some(Group { size: members.len(), signature, teachers, memory, alone, holders })
    };
    let mut groups: Vec<Group> = members.into_iter().zip(signatures).filter_map(group).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.size));
    groups
}

/// Largest first.
fn propose(pages: &[Survey], options: &Options) -> Vec<Vec<usize>> {
    let html = pages.iter().enumerate().filter(|(_, page)| page.shape.is_none());
    let (places, folded): (Vec<usize>, Vec<&Folded>) = html.map(|(place, page)| (place, &page.folded)).unzip();
    let mut proposals = cluster(&folded, &Weights::new(options, folded.iter().copied()));
    proposals.iter_mut().flatten().for_each(|member| *member = places[*member]);
    let shapes = pages.iter().enumerate().filter_map(|(place, page)| Some((place, page.shape.as_ref()?)));
    proposals.extend(cluster_responses(shapes.collect()));
    proposals.sort_by_key(|members| std::cmp::Reverse(members.len()));
    proposals
}

fn teachers<'a>(pages: &'a [Survey], members: &[usize]) -> Vec<&'a Survey> {
    // Copies of a page are no evidence that a value is constant.
    let mut seen = FxHashSet::default();
    let distinct: Vec<_> =
        members.iter().map(|&member| &pages[member]).filter(|page| seen.insert(page.folded.fingerprint)).collect();
    within(distinct, TEACHING_BYTES, |page| page.bytes)
}

/// As many of the pages as have about `most` bytes together.
fn within(pages: Vec<&Survey>, most: usize, bytes: fn(&Survey) -> usize) -> Vec<&Survey> {
    let mean = pages.iter().map(|page| bytes(page)).sum::<usize>() / pages.len().max(1);
    spread(pages, (most / mean.max(1)).clamp(LEAST_TEACHERS, TEACHING_PAGES))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::testing::{name, price, site};
    use crate::wrapper::pairs_of;

    #[test]
    fn a_page_teaches_the_template_that_will_extract_it() {
        // The handlers set the last pages apart in edit distance, and no wrapper sees them.
        let handlers = |n: usize| {
            (0..9)
                .map(|kind| format!("<u class={} onclick=go({n},{kind})></u>", "k".repeat(kind + 1)))
                .collect::<String>()
        };
        let html = |n: usize| format!("<h1>{}</h1><p>{}</p>{}", name(n), price(n), handlers(n).repeat(n / 6));
        let (pages, options) = (Vec::from_iter(site(10, html).into_iter().map(Arc::new)), Options::default());
        let folded: Vec<Folded> = pages.iter().map(|page| page.folded(options.structure)).collect();
        assert_eq!(cluster(&Vec::from_iter(&folded), &Weights::new(&options, folded.iter())).len(), 2);

        let found =
            groups(pages.len(), &|number| Some(Arc::clone(&pages[number])), &options, &Inquiry::default(), <[_]>::len);
        let mut recogniser = Recogniser::default();
        found.iter().enumerate().for_each(|(place, group)| recogniser.add((place, 0), 0, &group.signature));
        for (place, group) in found.iter().enumerate() {
            assert!(
                group.teachers.iter().all(|&page| recogniser.recognise(&pairs_of(&pages[page].content)) == Some(place))
            );
        }
    }
}
