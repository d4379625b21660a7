//! What the nodes in one place of a template look like, and how well another node fits.
//! The least fit that counts as a match is in `matching`.

use std::collections::BTreeMap;

use html5ever::LocalName;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::shares::Shares;
use crate::page::content::{GROUPS, Group, Hashed, Marks, family, mark_hash};

/// A mark that fewer nodes have is their data and not the template's.
const MIN_SHARE: f32 = 0.1;
const NAME_SHARE: f32 = 0.8;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedProfile", into = "SavedProfile")]
pub(crate) struct Profile {
    pub tag: LocalName,
    family: u8,
    /// The counts below are out of this many nodes.
    seen: f32,
    marks: FxHashMap<u64, Tally>,
    totals: [f32; GROUPS.len()],
    /// The counts once more, if it is settled.
    shares: Option<Shares>,
}

#[derive(Clone, Debug)]
struct Tally {
    group: Group,
    text: String,
    count: f32,
}

/// The tag, and the share of the nodes that have each mark.
#[derive(Serialize, Deserialize)]
struct SavedProfile {
    tag: String,
    #[serde(flatten)]
    marks: BTreeMap<String, f32>,
}

/// How alike two tags are: 1 if equal, 0 if neither can stand for the other.
#[inline(always)]
fn kinship((a, a_family): (&LocalName, u8), (b, b_family): (&LocalName, u8)) -> f32 {
    match () {
        () if a == b => 1.0,
        () if a_family == b_family && a_family != 0 => 0.5,
        () => 0.0,
    }
}

/// What two things have in common in one group of marks, and how much each has.
#[derive(Clone, Copy, Default)]
struct Overlap {
    shared: f32,
    ours: f32,
    theirs: f32,
}

impl Overlap {
    fn dice(self) -> f32 {
        2.0 * self.shared / (self.ours + self.theirs)
    }

    fn conflicts(self) -> bool {
        self.ours >= 0.5 && self.theirs >= 0.5 && self.shared < 0.05
    }
}

impl Profile {
    pub fn new(node: &Marks<'_>) -> Self {
        let mut profile = Self::empty(node.tag.clone(), 0.0);
        profile.add(node);
        profile
    }

    fn empty(tag: LocalName, seen: f32) -> Self {
        let (marks, totals, shares) = Default::default();
        Self { family: family(&tag), tag, seen, marks, totals, shares }
    }

    pub fn add(&mut self, node: &Marks<'_>) {
        (self.seen, self.shares) = (self.seen + 1.0, None);
        node.marks.iter().for_each(|mark| self.count(mark.hash, mark.group, &mark.text, 1.0));
    }

    fn count(&mut self, hash: u64, group: Group, text: &str, count: f32) {
        self.marks.entry(hash).or_insert_with(|| Tally { group, text: text.to_owned(), count: 0.0 }).count += count;
        self.totals[group as usize] += count;
    }

    /// The profile as it is saved, so that a fresh wrapper and a loaded one match alike.
    pub fn settled(&self) -> Self {
        SavedProfile::from(self.clone()).into()
    }

    /// The marks of a group that most nodes have, in the order of their spelling.
    pub fn usual(&self, group: Group) -> Vec<&str> {
        let usual = self.marks.values().filter(|tally| tally.group == group && tally.count > self.seen / 2.0);
        let mut usual: Vec<&str> = usual.map(|tally| tally.text.as_str()).collect();
        usual.sort_unstable();
        usual
    }

    /// From 0 to 1.
    pub fn fit(&self, node: &Marks<'_>) -> f32 {
        let marks = node.marks.iter().map(|mark| (mark.group, mark.hash));
        self.fit_of(self.kinship(node.tag, node.family), marks)
    }

    /// How far a node with this tag can stand for those of the profile. At 0 its marks do not matter.
    #[inline]
    pub(super) fn kinship(&self, tag: &LocalName, family: u8) -> f32 {
        kinship((&self.tag, self.family), (tag, family))
    }

    #[inline]
    pub(super) fn fit_of(&self, kinship: f32, marks: impl Iterator<Item = Hashed>) -> f32 {
        if kinship == 0.0 { 0.0 } else { Self::similarity(kinship, &self.overlaps(marks)) }
    }

    #[inline]
    fn overlaps(&self, marks: impl Iterator<Item = Hashed>) -> [Overlap; GROUPS.len()] {
        fn add_up(
            ours: [f32; GROUPS.len()],
            marks: impl Iterator<Item = Hashed>,
            share: impl Fn(u64) -> f32,
        ) -> [Overlap; GROUPS.len()] {
            let mut overlaps = ours.map(|ours| Overlap { ours, ..Overlap::default() });
            for (group, hash) in marks {
                let overlap = &mut overlaps[group as usize];
                overlap.theirs += 1.0;
                overlap.shared += share(hash);
            }
            overlaps
        }
        match &self.shares {
            Some(shares) => add_up(self.totals, marks, |hash| shares.of(hash)),
            None => {
                let share = |hash| self.marks.get(&hash).map_or(0.0, |tally| tally.count / self.seen);
                add_up(self.totals.map(|total| total / self.seen), marks, share)
            }
        }
    }

    /// The first id or class that nearly all its nodes have.
    pub fn usual_name(&self) -> Option<&str> {
        let usual = self
            .marks
            .values()
            .filter(|tally| tally.group == Group::Attribute && tally.count >= NAME_SHARE * self.seen);
        usual.map(|tally| tally.text.as_str()).filter(|mark| mark.starts_with(['.', '#'])).min()
    }

    /// From 0 to 1, looking only at `groups`.
    pub fn fit_on(&self, node: &Marks<'_>, groups: &[Group]) -> f32 {
        self.fits_on(node, [groups])[0]
    }

    /// For each of several choices of groups.
    pub fn fits_on<const N: usize>(&self, node: &Marks<'_>, choices: [&[Group]; N]) -> [f32; N] {
        let kinship = kinship((&self.tag, self.family), (node.tag, node.family));
        if kinship == 0.0 {
            return [0.0; N];
        }
        let overlaps = self.overlaps(node.marks.iter().map(|mark| (mark.group, mark.hash)));
        choices.map(|groups| {
            let mut chosen = [Overlap::default(); GROUPS.len()];
            groups.iter().for_each(|&group| chosen[group as usize] = overlaps[group as usize]);
            Self::similarity(kinship, &chosen)
        })
    }

    /// From 0 to 1, looking only at `groups`.
    pub fn likeness(&self, other: &Self, groups: &[Group]) -> f32 {
        let mut overlaps = [Overlap::default(); GROUPS.len()];
        for &group in groups {
            let total = |profile: &Self| profile.totals[group as usize] / profile.seen;
            overlaps[group as usize] = Overlap { shared: 0.0, ours: total(self), theirs: total(other) };
        }
        for (hash, ours) in self.marks.iter().filter(|(_, tally)| groups.contains(&tally.group)) {
            let theirs = other.marks.get(hash).map_or(0.0, |tally| tally.count / other.seen);
            overlaps[ours.group as usize].shared += theirs.min(ours.count / self.seen);
        }
        Self::similarity(kinship((&self.tag, self.family), (&other.tag, other.family)), &overlaps)
    }

    fn similarity(kinship: f32, overlaps: &[Overlap; GROUPS.len()]) -> f32 {
        let (mut score, mut weights, mut penalty) = (0.5, 0.5, 0.0);
        for (group, &overlap) in GROUPS.into_iter().zip(overlaps) {
            let presence = overlap.ours.max(overlap.theirs).min(1.0);
            if presence == 0.0 {
                continue;
            }
            let (weight, agreement) = match group {
                Group::Attribute | Group::Holds => (2.0 * presence, overlap.dice()),
                // In a table with headers, the header decides.
                Group::Header => (4.0 * presence, overlap.dice()),
                Group::Column | Group::Shape => (1.5 * presence, overlap.dice()),
                // Any text opens some node, so it counts only as far as the template has its own words here.
                Group::Opens | Group::Named => (2.0 * overlap.ours, overlap.shared / overlap.ours.max(f32::EPSILON)),
                // The same goes for classes that may be others on each page.
                Group::Generated | Group::HoldsGenerated => (2.0 * overlap.ours.min(1.0), overlap.dice()),
            };
            score += weight * agreement;
            weights += weight;
            // Other classes altogether are a stronger sign than no classes.
            if matches!(group, Group::Attribute | Group::Header) && overlap.conflicts() {
                penalty += 0.25;
            }
        }
        let kinship = if kinship < 1.0 { kinship * 1.5 } else { 1.0 };
        (kinship * score / weights - penalty).max(0.0)
    }
}

impl From<Profile> for SavedProfile {
    fn from(profile: Profile) -> Self {
        let share = |tally: &Tally| (100.0 * tally.count / profile.seen).round() / 100.0;
        let is_chance = |tally: &Tally| {
            matches!(tally.group, Group::Opens | Group::Named) && tally.count == 1.0 && profile.seen > 1.0
        };
        let common = profile.marks.values().filter(|tally| share(tally) >= MIN_SHARE && !is_chance(tally));
        let marks = common.map(|tally| (format!("{}{}", tally.group.prefix(), tally.text), share(tally))).collect();
        Self { tag: profile.tag.to_string(), marks }
    }
}

impl From<SavedProfile> for Profile {
    fn from(saved: SavedProfile) -> Self {
        let mut profile = Self::empty(saved.tag.into(), 1.0);
        for (mark, share) in &saved.marks {
            // The empty prefix of attributes comes last.
            let parted = GROUPS.into_iter().rev().find_map(|group| Some((group, mark.strip_prefix(group.prefix())?)));
            let (group, text) = parted.unwrap_or((Group::Attribute, mark));
            profile.count(mark_hash(group, text), group, text, *share);
        }
        profile.shares = Shares::new(profile.marks.iter().map(|(&hash, tally)| (hash, tally.count)).collect());
        profile
    }
}
