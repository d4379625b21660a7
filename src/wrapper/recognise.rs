//! Which template a page belongs to. This is the only definition: learning sorts its sample by it, and
//! extraction every page.
//!
//! A page is compared with the signatures through an index, so the cost does not grow with their number.

use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::{Compiled, SURPLUS_WEIGHT};
use super::{Observation, Reader, Signature, Wrappers, pairs_of};
use crate::page::content::Content;

/// A pair that this many designs have is too common to nominate them.
const MAX_NOMINEES: usize = 64;
const VARIANT_ROUND: usize = usize::MAX;

/// What is done with a page besides matching it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checks {
    pub alarms: bool,
    pub confirms: bool,
}

impl Checks {
    pub const ALL: Self = Self { alarms: true, confirms: true };
}

#[derive(Clone, Debug)]
struct Entry {
    template: usize,
    design: usize,
    round: usize,
    least_fit: f32,
    compiled: Compiled,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Recogniser {
    entries: Vec<Entry>,
    by_pair: FxHashMap<u64, Vec<usize>>,
}

impl Recogniser {
    pub fn add(&mut self, (template, design): (usize, usize), round: usize, signature: &Signature) {
        let compiled = Compiled::new(signature);
        compiled.pairs.keys().for_each(|&pair| self.by_pair.entry(pair).or_default().push(self.entries.len()));
        self.entries.push(Entry { template, design, round, least_fit: signature.least_fit, compiled });
    }

    /// The template of the page that has these pairs.
    pub fn recognise(&self, pairs: &[u64]) -> Option<usize> {
        Some(self.candidates(pairs).first()?.0)
    }

    /// The likeliest template and design, and then those that only a look at the page's values can rule out.
    fn candidates(&self, pairs: &[u64]) -> Vec<(usize, usize)> {
        let holders: Vec<&Vec<usize>> = pairs.iter().filter_map(|pair| self.by_pair.get(pair)).collect();
        let (telling, common): (Vec<&Vec<usize>>, Vec<_>) =
            holders.into_iter().partition(|holders| holders.len() <= MAX_NOMINEES);
        let rarest = common.iter().filter(|_| telling.is_empty()).min_by_key(|holders| holders.len());
        let mut nominees: FxHashMap<usize, usize> = FxHashMap::default();
        telling.into_iter().flatten().for_each(|&entry| *nominees.entry(entry).or_insert(common.len()) += 1);
        // A design that lacks most of the page's pairs cannot fit, whatever they weigh.
        let may_fit = |&(entry, shared): &(usize, usize)| {
            let surplus = SURPLUS_WEIGHT * pairs.len().saturating_sub(shared) as f32;
            shared as f32 >= self.entries[entry].least_fit * (shared as f32 + surplus) - 0.5
        };
        // These may be all designs of a broad crawl, which are too many to count in a map for each page.
        let others = rarest.map_or(&[][..], |holders| &holders[..]).iter().map(|&entry| (entry, common.len() + 1));
        let mut nominees: Vec<usize> =
            nominees.into_iter().chain(others).filter(may_fit).map(|(entry, _)| entry).collect();
        nominees.sort_unstable();
        let fits =
            nominees.into_iter().map(|entry| &self.entries[entry]).map(|entry| (entry, entry.compiled.fit(pairs)));
        let mut accepted: Vec<(&Entry, f32)> = fits.filter(|(entry, fit)| *fit >= entry.least_fit).collect();
        accepted.sort_by(|(a, fit_a), (b, fit_b)| a.round.cmp(&b.round).then(fit_b.total_cmp(fit_a)));
        let Some(&(best, best_fit)) = accepted.first() else { return Vec::new() };
        accepted.retain(|(entry, fit)| entry.template == best.template || (entry.design > 0 && *fit > best_fit));
        accepted.into_iter().map(|(entry, _)| (entry.template, entry.design)).collect()
    }
}

impl Wrappers {
    /// Makes the designs that were added since the last call recognisable.
    pub(crate) fn index(&mut self) {
        let known: FxHashSet<_> = self.recogniser.entries.iter().map(|entry| (entry.template, entry.design)).collect();
        for (template, designs) in self.templates.iter().map(|template| &template.designs).enumerate() {
            for (design, new) in designs.iter().enumerate().filter(|(design, _)| !known.contains(&(template, *design)))
            {
                self.recogniser.add((template, design), new.round, &new.signature);
                // A variant takes no page from a design that was learnt from such pages.
                new.variants.iter().for_each(|variant| self.recogniser.add((template, design), VARIANT_ROUND, variant));
            }
        }
    }

    /// After a design was changed or removed.
    pub(crate) fn index_anew(&mut self) {
        self.recogniser = Recogniser::default();
        self.index();
    }

    /// The designs whose markup is nearest to the page's, each with its fit as a share of the least that it takes.
    pub(crate) fn nearest_designs(&self, content: &Content, most: usize) -> Vec<((usize, usize), f32)> {
        let (pairs, entries) = (pairs_of(content), self.recogniser.entries.iter());
        let fit = |entry: &Entry| ((entry.template, entry.design), entry.compiled.fit(&pairs) / entry.least_fit);
        let mut fits: Vec<_> = entries.filter(|entry| entry.round != VARIANT_ROUND).map(fit).collect();
        fits.sort_by(|a, b| b.1.total_cmp(&a.1));
        fits.truncate(most);
        fits
    }

    /// The template that the page's markup is likeliest to have.
    pub(crate) fn recognise(&self, content: &Content) -> Option<usize> {
        self.recogniser.recognise(&pairs_of(content))
    }

    /// The round of the designs that are learnt next.
    pub(crate) fn next_round(&self) -> usize {
        self.recogniser.entries.iter().filter_map(|entry| entry.round.checked_add(1)).max().unwrap_or(0)
    }

    /// The page, matched against the design that reads it best among those that its markup allows.
    pub(crate) fn read<'a>(&'a self, content: &'a Content, checks: Checks) -> Option<(Observation, Reader<'a>)> {
        let (templates, candidates) = (&self.templates, self.recogniser.candidates(&pairs_of(content)));
        let has_alarms = checks.alarms || candidates.len() > 1;
        let observe = |(template, design): (usize, usize)| {
            let own = &templates[template];
            let reader = if checks.confirms { own.confirmed(design, content) } else { own.reader(design, content) };
            let alarms = if has_alarms { reader.alarms(&own.tables) } else { Vec::new() };
            (Observation { template, design, alarms, trouble: reader.trouble() }, reader)
        };
        let mut observed: Vec<_> = candidates.into_iter().map(observe).collect();
        if observed.len() < 2 {
            return observed.pop();
        }
        let is_at_home =
            |page: &Observation| !page.is_tentative(templates) && page.novelties(templates).next().is_none();
        if observed.iter().any(|(page, _)| is_at_home(page)) {
            observed.retain(|(page, _)| !page.is_tentative(templates));
        }
        // Among the designs of one template, one that lacks a field must not win by having less to miss.
        let is_one_template = observed.iter().all(|(page, _)| page.template == observed[0].0.template);
        observed.into_iter().min_by_key(|(page, reader)| {
            let empty =
                if is_one_template { reader.empty_fields(&templates[page.template].tables, &page.alarms) } else { 0 };
            let trouble = if is_one_template { page.trouble.min(4) } else { 0 };
            (page.surprises(templates).count() + empty + trouble, page.alarms.len())
        })
    }
}
