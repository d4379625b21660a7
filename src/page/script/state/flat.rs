//! Flattened values: one array holds them all, and a collection gives the positions of its members.
//! devalue writes them for Nuxt, and turbo-stream for React Router and Remix.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Id, Item, NOTHING};
use super::reader::read_json;

/// devalue's mark of an array that lists its length and then pairs of index and value.
const SPARSE: &str = "-7";

struct Table(Vec<Id>);

impl Table {
    /// The value at the position that `id` spells. Negative ones stand for undefined, NaN and the like.
    fn at(&self, graph: &Graph, id: Id) -> Id {
        graph.scalar(id).map_or(NOTHING, |position| self.at_text(position))
    }

    fn at_text(&self, position: &str) -> Id {
        position.parse().ok().and_then(|position: usize| self.0.get(position).copied()).unwrap_or(NOTHING)
    }

    fn array<'a>(&self, graph: &Graph, positions: impl IntoIterator<Item = &'a Id>) -> Item {
        Item::Array(positions.into_iter().map(|&position| self.at(graph, position)).collect())
    }

    fn map(&self, graph: &Graph, pairs: &[Id]) -> Item {
        graph.map(pairs.chunks_exact(2).map(|pair| (self.at(graph, pair[0]), self.at(graph, pair[1]))))
    }
}

pub(super) fn devalue(graph: &mut Graph, json: &str) -> Id {
    let values = read_json(graph, json);
    let table = Table(graph.array(values).to_vec());
    for &id in &table.0 {
        let item = match graph.own(id) {
            Item::Object(entries) => {
                Item::Object(entries.iter().map(|&(key, at)| (key, table.at(graph, at))).collect())
            }
            Item::Array(items) => match (items.first().and_then(|&first| graph.scalar(first)), &items[..]) {
                (Some(SPARSE), _) => table.array(graph, items.iter().skip(3).step_by(2)),
                (Some(kind), [first, rest @ ..]) if graph.text(*first).is_some() => typed(graph, &table, kind, rest),
                _ => table.array(graph, items),
            },
            _ => continue,
        };
        graph.replace(id, item);
    }
    table.at_text("0")
}

fn typed(graph: &Graph, table: &Table, kind: &str, rest: &[Id]) -> Item {
    match (kind, rest) {
        ("Set", _) => table.array(graph, rest),
        ("Map", _) => table.map(graph, rest),
        ("null", _) => graph.map(rest.chunks_exact(2).map(|pair| (pair[0], table.at(graph, pair[1])))),
        // Nuxt's empty references hold the spelling of a value that is false, such as `0` or `null`.
        ("EmptyRef" | "EmptyShallowRef", &[spelling]) => match graph.text(table.at(graph, spelling)) {
            Some("0" | "false") => Item::Alias(table.at(graph, spelling)),
            _ => Item::Nothing,
        },
        ("RegExp" | "ArrayBuffer" | "DataView" | "NuxtError" | "Island", _) => Item::Nothing,
        _ if kind.ends_with("Array") => Item::Nothing,
        // A date, a big number or an address stands in place.
        (_, &[value]) if graph.text(value).is_some() => Item::Alias(value),
        // `Reactive`, `Ref`, and the application's own reducers.
        (_, &[position]) => Item::Alias(table.at(graph, position)),
        _ => Item::Nothing,
    }
}

/// Each line after the first settles a promise, with values that go on in the same table.
pub(super) fn turbo_stream(graph: &mut Graph, stream: &str) -> Id {
    let (mut table, mut settled) = (Table(Vec::new()), FxHashMap::default());
    for line in stream.lines() {
        let (promise, json) = line.split_once(':').filter(|_| line.starts_with(['P', 'E'])).unwrap_or(("", line));
        let (values, start) = (read_json(graph, json), table.0.len());
        table.0.extend(graph.array(values));
        if let Some(promise) = promise.strip_prefix('P') {
            settled.insert(promise, table.0.get(start).copied().unwrap_or_else(|| table.at(graph, values)));
        }
    }
    for &id in &table.0 {
        let items = graph.array(id);
        let keyed = |object: Id| {
            let key = |key: &str| table.at_text(key.trim_start_matches('_'));
            graph.map(graph.entries(object).map(|(own, at)| (key(own), table.at(graph, at))))
        };
        let item = match (items.first().and_then(|&first| graph.text(first)), items) {
            (None, _) if graph.is_object(id) => keyed(id),
            (None, []) => continue,
            (None, _) => table.array(graph, items),
            (Some("N"), &[_, object]) => keyed(object),
            (Some("S"), [_, rest @ ..]) => table.array(graph, rest),
            (Some("M"), [_, rest @ ..]) => table.map(graph, rest),
            (Some("B" | "U"), &[_, value]) => Item::Alias(value),
            (Some("D"), &[_, time]) => Item::Alias(graph.add_time(time)),
            (Some("P"), &[_, promise]) => {
                Item::Alias(graph.scalar(promise).and_then(|promise| settled.get(promise)).copied().unwrap_or(NOTHING))
            }
            (Some("Z" | "SingleFetchClassInstance"), &[_, position]) => Item::Alias(table.at(graph, position)),
            _ => Item::Nothing,
        };
        graph.replace(id, item);
    }
    table.at_text("0")
}
