//! Groups JSON responses by their shape and address. Keys say what a value is, so no distance is needed.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::learn::stats::ratio;
use crate::page::content::{Content, NodeId, RESPONSE};
use crate::text::words::is_envelope_key;

/// The share of its paths that a response must have in common with a group: under the same route, and under another.
const LEAST_SHARED: [f32; 2] = [0.5, 0.75];
/// Fewer paths than this may be the same by chance, as `id` and `name` are.
const TELLING_PATHS: usize = 5;
const TELLING_KEYS: usize = 3;
const FEW_ROUTES: usize = 4;

pub(crate) struct Shape {
    /// Its host, and what its address calls it.
    route: (String, String),
    /// The keys down to each value.
    paths: FxHashSet<u64>,
    /// A digest of the keys at its top, if those are enough to tell what it is.
    top: Option<u64>,
}

impl Shape {
    pub fn of(content: &Content) -> Self {
        let (mut paths, mut stack): (_, Vec<(NodeId, u64)>) =
            (FxHashSet::default(), content.embedded(RESPONSE).map(|node| (node, 0)).collect());
        while let Some((node, above)) = stack.pop() {
            let path = xxh3_64_with_seed(content.label(node).as_bytes(), above);
            paths.extend(content[node].children.is_empty().then_some(path));
            stack.extend(content[node].children.iter().map(|&child| (child, path)));
        }
        let top = content.embedded(RESPONSE).map(|node| content.label(node)).filter(|key| !is_envelope_key(key));
        let top: BTreeSet<&str> = top.collect();
        let top =
            (top.len() >= TELLING_KEYS).then(|| top.iter().fold(0, |all, key| xxh3_64_with_seed(key.as_bytes(), all)));
        let host = content.base.as_ref().and_then(|url| url.host_str()).unwrap_or_default();
        Self { route: (host.to_owned(), content.route().unwrap_or_default().to_owned()), paths, top }
    }
}

#[derive(Default)]
struct Group<'a> {
    paths: FxHashSet<u64>,
    /// Those of its richest response.
    first_paths: usize,
    top: Option<u64>,
    by_route: BTreeMap<&'a (String, String), Vec<usize>>,
}

impl Group<'_> {
    fn affinity(&self, shape: &Shape) -> Option<f32> {
        let shared = shape.paths.intersection(&self.paths).count();
        let own = if shape.paths.is_empty() { 1.0 } else { ratio(shared, shape.paths.len()) };
        match self.by_route.contains_key(&shape.route) {
            // Keys further down may be data, as the names of a package's dependencies are.
            true => (own > LEAST_SHARED[0] || (self.top.is_some() && self.top == shape.top)).then_some(1.0 + own),
            false => (own.min(ratio(shared, self.first_paths)) >= LEAST_SHARED[1]).then_some(own),
        }
    }

    /// Routes that each have one response are the names of things, and not of their kinds.
    fn parted(self) -> Vec<Vec<usize>> {
        let (routes, pages) = (self.by_route.len(), self.by_route.values().map(Vec::len).sum::<usize>());
        let are_kinds = pages >= 2 * routes || (self.paths.len() < TELLING_PATHS && routes <= FEW_ROUTES);
        let parts = self.by_route.into_values();
        if are_kinds { parts.collect() } else { vec![parts.flatten().collect()] }
    }
}

/// The richest responses found the groups, so that one with an empty list joins a group and bridges no two.
pub(crate) fn cluster_responses(mut shapes: Vec<(usize, &Shape)>) -> Vec<Vec<usize>> {
    shapes.sort_by_key(|(_, shape)| std::cmp::Reverse(shape.paths.len()));
    let mut groups: Vec<Group<'_>> = Vec::new();
    for (page, shape) in shapes {
        let rated = groups.iter().enumerate().filter_map(|(place, group)| Some((place, group.affinity(shape)?)));
        let place = rated.min_by(|a, b| b.1.total_cmp(&a.1)).map_or(groups.len(), |(place, _)| place);
        groups.extend((place == groups.len()).then(|| Group {
            first_paths: shape.paths.len(),
            top: shape.top,
            ..Group::default()
        }));
        groups[place].paths.extend(&shape.paths);
        groups[place].by_route.entry(&shape.route).or_default().push(page);
    }
    let mut clusters: Vec<Vec<usize>> = groups.into_iter().flat_map(Group::parted).collect();
    clusters.iter_mut().for_each(|cluster| cluster.sort_unstable());
    clusters
}
