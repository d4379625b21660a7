//! Joins the components that are variants of one template.
//!
//! A post without comments is far from a post with them, but it is a part of it. Pages of different
//! templates each show something that the other lacks. A component joins one other at most, so a
//! nearly empty page, which is a part of everything, bridges nothing.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use crate::distance::{Tree, bounded_distance};
use crate::page::ccm::Folded;

/// The share of a variant's weight that the fuller page may lack.
const PART_SLACK: f32 = 0.12;
/// How light a part may be beside the whole.
const MIN_PART: f32 = 0.3;
/// The same, where the bodies have one class.
const MIN_NAMED_PART: f32 = 0.15;
/// A few stray pages join a component at up to this share of their joint weight. One or two that
/// declare the same subject join it at any distance, since they give no table worth having alone.
const STRAY_THRESHOLD: f32 = 0.34;
const STRAY_RATIO: usize = 4;
const STRAY_PAGES: usize = 2;

struct Component<'a> {
    pages: usize,
    /// Light, middling and heavy members.
    shapes: Vec<usize>,
    /// The body's label, if it is the same on several pages.
    body: Option<&'a str>,
    subject: Option<&'a str>,
    host: Option<&'a str>,
}

pub(super) fn attach(trees: &[Tree], page_shapes: &[usize], pages: &[&Folded], sets: &mut UnionFind<usize>) {
    let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    page_shapes.iter().enumerate().for_each(|(page, &shape)| members.entry(sets.find(shape)).or_default().push(page));
    let describe = |mut members: Vec<usize>| {
        members.sort_by_key(|&page| trees[page_shapes[page]].weight());
        let mut shapes: Vec<usize> = [1, 3, 5].map(|sixths| page_shapes[members[members.len() * sixths / 6]]).into();
        shapes.dedup();
        let body = pages[members[members.len() / 2]].body();
        let sharing = members.iter().filter(|&&page| pages[page].body() == body).count();
        Component {
            pages: members.len(),
            shapes,
            subject: pages[members[members.len() / 2]].subject.as_deref(),
            host: pages[members[members.len() / 2]].host.as_deref(),
            body: (sharing >= 3 && sharing * 10 >= members.len() * 8).then_some(body),
        }
    };
    let components: Vec<Component<'_>> = members.into_values().map(describe).collect();
    let nearest = |variant: &Component<'_>| {
        let others = components.iter().filter(|other| other.shapes != variant.shapes);
        let rated = others.filter_map(|other| Some((remoteness(trees, variant, other)?, other.shapes[0])));
        Some((variant.shapes[0], rated.min_by(|a, b| a.0.total_cmp(&b.0))?.1))
    };
    for (variant, whole) in components.par_iter().filter_map(nearest).collect::<Vec<_>>() {
        sets.union(variant, whole);
    }
}

/// The distance as a share of the joint weight, if `variant` may join `other`.
fn remoteness(trees: &[Tree], variant: &Component<'_>, other: &Component<'_>) -> Option<f32> {
    // A plain site's pages are a part of almost any other's.
    let differ = |a: Option<&str>, b: Option<&str>| a.zip(b).is_some_and(|(a, b)| a != b);
    if differ(variant.body, other.body) || (variant.pages > STRAY_PAGES && differ(variant.host, other.host)) {
        return None;
    }
    let (part, is_stray) = (
        &trees[variant.shapes[variant.shapes.len() / 2]],
        variant.pages * STRAY_RATIO <= other.pages || variant.pages <= STRAY_PAGES,
    );
    let is_about_the_same =
        variant.pages <= STRAY_PAGES && variant.subject.is_some() && variant.subject == other.subject;
    let is_named_alike = variant.body == other.body && variant.body.is_some_and(|body| body.contains('.'));
    let rate = |whole: &Tree| {
        let (light, heavy) = (part.weight() as f32, whole.weight() as f32);
        let is_part = light < heavy && light >= if is_named_alike { MIN_NAMED_PART } else { MIN_PART } * heavy;
        let as_part = if is_part { heavy - light + 2.0 * PART_SLACK * light } else { 0.0 };
        let threshold = if is_about_the_same { 1.0 } else { STRAY_THRESHOLD };
        let as_stray = if is_stray { threshold * (light + heavy) } else { 0.0 };
        Some(bounded_distance(part, whole, as_part.max(as_stray) as u64).ok()?? as f32 / (light + heavy))
    };
    other.shapes.iter().filter_map(|&shape| rate(&trees[shape])).reduce(f32::min)
}
