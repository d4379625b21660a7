//! Tells the keys that a framework or an application keeps for itself.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::graph::{Graph, Id, Item};

const MAX_KEY_BYTES: usize = 32;
/// How many values of a dictionary are looked at.
const LOOKED_AT: usize = 60;

struct Keys(FxHashSet<&'static [u8]>);

impl Keys {
    fn of(place: &str) -> Self {
        let lines = include_str!("plumbing.txt").lines().filter_map(|line| line.strip_prefix(place)?.strip_prefix(':'));
        Self(lines.flat_map(str::split_whitespace).map(str::as_bytes).collect())
    }

    fn has(&self, key: &str) -> bool {
        let (mut plain, mut length) = ([0; MAX_KEY_BYTES], 0);
        for (place, byte) in plain.iter_mut().zip(key.bytes().filter(|byte| !b"-_$".contains(byte))) {
            (*place, length) = (byte.to_ascii_lowercase(), length + 1);
        }
        self.0.contains(&plain[..length])
    }
}

static ANYWHERE: LazyLock<Keys> = LazyLock::new(|| Keys::of("anywhere"));
static OUTSIDE: LazyLock<Keys> = LazyLock::new(|| Keys::of("outside"));
static DICTIONARY: LazyLock<Keys> = LazyLock::new(|| Keys::of("dictionary"));
static NUXT: LazyLock<Keys> = LazyLock::new(|| Keys::of("nuxt"));
static ROUTER: LazyLock<Keys> = LazyLock::new(|| Keys::of("router"));
static WIDGET: LazyLock<Keys> = LazyLock::new(|| Keys::of("widget"));
static UNUSED: LazyLock<Keys> = LazyLock::new(|| Keys::of("unused"));

pub(super) fn is_plumbing(graph: &Graph, holder: Id, key: &str, value: Id) -> bool {
    let is_entity = || ["id", "name", "title"].iter().any(|key| graph.find(holder, key).is_some());
    // A library may keep the page's data under a private key.
    (is_private(key) && !graph.is_collection(value))
        || ANYWHERE.has(key)
        || (OUTSIDE.has(key) && !is_entity())
        || (DICTIONARY.has(key) && is_dictionary(graph, value))
}

pub(super) fn is_private(key: &str) -> bool {
    key.starts_with("__")
}

pub(super) fn is_nuxts_own(key: &str) -> bool {
    NUXT.has(key)
}

pub(super) fn is_routers_prop(key: &str) -> bool {
    ROUTER.has(key)
}

pub(super) fn is_widgets_prop(graph: &Graph, key: &str, value: Id) -> bool {
    WIDGET.has(key) || key.starts_with("aria-") || (key == "style" && graph.is_object(value))
}

pub(super) fn is_unused_branch(key: &str) -> bool {
    UNUSED.has(key)
}

/// Records have been made a list by now, so an object with only texts in it is a table of translations.
fn is_dictionary(graph: &Graph, value: Id) -> bool {
    let (mut queue, mut at) = (vec![value], 0);
    while let Some(&id) = queue.get(at) {
        if matches!(graph.item(id), Item::Bare(_)) || graph.find(id, "id").is_some() {
            return false;
        }
        queue.extend(graph.object(id).iter().map(|&(_, value)| value).take(LOOKED_AT - queue.len()));
        at += 1;
    }
    graph.is_object(value)
}
