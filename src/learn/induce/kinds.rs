//! Sorts the items of a level into kinds: those that could play the same part in a record.

use rustc_hash::FxHashMap;

use super::level::Level;
use crate::page::content::Group;
use crate::wrapper::Profile;

const LOOKS: [Group; 6] =
    [Group::Attribute, Group::Generated, Group::HoldsGenerated, Group::Header, Group::Holds, Group::Shape];
const BUILD: [Group; 4] = [Group::Header, Group::HoldsGenerated, Group::Holds, Group::Shape];
const MAX_KINDS: usize = 96;
const SAME_KIND: f32 = 0.8;
const SAME_FAMILY: f32 = 0.55;
/// Kinds this alike are one family even where they alternate.
const SURELY_ONE_FAMILY: f32 = 0.8;

/// Items are first sorted into narrow kinds. Those that are variants of one another share a family.
pub(super) type Families = [usize];

struct Narrow {
    profile: Profile,
    count: usize,
    texts: usize,
}

pub(super) fn sort(level: &mut Level<'_>) -> Vec<usize> {
    let mut kinds: Vec<Narrow> = Vec::new();
    let mut known: FxHashMap<u64, usize> = FxHashMap::default();
    for item in level.rows.iter_mut().flatten() {
        item.kind = *known.entry(item.marks.digest(&LOOKS)).or_insert_with(|| {
            let same_tag = kinds.iter().enumerate().filter(|(_, kind)| kind.profile.tag == *item.marks.tag);
            let fits = same_tag.map(|(index, kind)| (kind.profile.fit_on(&item.marks, &LOOKS), index));
            match fits.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((fit, index)) if fit >= SAME_KIND || kinds.len() >= MAX_KINDS => index,
                None if kinds.len() >= 2 * MAX_KINDS => kinds.len() - 1,
                _ => kinds.len(),
            }
        });
        match kinds.get_mut(item.kind) {
            Some(kind) => kind.profile.add(&item.marks),
            None => kinds.push(Narrow { profile: Profile::new(&item.marks), count: 0, texts: 0 }),
        }
        kinds[item.kind].count += 1;
        kinds[item.kind].texts += item.node().texts as usize;
    }

    let mut pairs = Vec::new();
    for (a, first) in kinds.iter().enumerate() {
        for (b, second) in kinds.iter().enumerate().take(a) {
            let is_rich = |kind: &Narrow| kind.texts >= 2 * kind.count;
            // Stripes and states change a record's classes and leave its build.
            let build =
                if is_rich(first) && is_rich(second) { first.profile.likeness(&second.profile, &BUILD) } else { 0.0 };
            let likeness = first.profile.likeness(&second.profile, &LOOKS).max(build - 0.1);
            if likeness >= SAME_FAMILY {
                pairs.push((likeness, a, b));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut family_of: Vec<usize> = (0..kinds.len()).collect();
    let mut rivals = rustc_hash::FxHashSet::default();
    for (likeness, a, b) in pairs {
        let (a, b) = (family_of[a].min(family_of[b]), family_of[a].max(family_of[b]));
        if a == b || rivals.contains(&(a, b)) {
            continue;
        }
        if likeness < SURELY_ONE_FAMILY && take_turns(level, &family_of, a, b) {
            rivals.insert((a, b));
        } else {
            family_of.iter_mut().filter(|family| **family == b).for_each(|family| *family = a);
        }
    }
    family_of
}

/// Whether two families alternate, as the parts of a record do. Variants of one part follow each other at random.
fn take_turns(level: &Level<'_>, family_of: &Families, a: usize, b: usize) -> bool {
    let (mut counts, mut repeats, mut changes) = ([0usize; 2], [0usize; 2], 0);
    for row in &level.rows {
        let mut previous = None;
        for family in row.iter().map(|item| family_of[item.kind]).filter(|&family| family == a || family == b) {
            let side = usize::from(family == b);
            counts[side] += 1;
            repeats[side] += usize::from(previous == Some(side));
            changes += usize::from(previous.is_some_and(|previous| previous != side));
            previous = Some(side);
        }
    }
    let rarer = usize::from((counts[1], repeats[1]) < (counts[0], repeats[0]));
    changes >= 3 && counts[rarer] * 10 >= counts[1 - rarer] * 4 && repeats[rarer] * 10 <= counts[rarer]
}
