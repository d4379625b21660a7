//! Where each framework keeps the page's data, among all else that it hands to the browser.

use rustc_hash::FxHashMap;

use super::escapes::{from_base64, without_angular_entities};
use super::graph::{Graph, Id, Item, NOTHING};
use super::reader::{Call, read_json, read_script};
use super::requests::{by_request, merge};
use super::subject::Subject;
use super::{caches, flat, plumbing};

pub(super) fn next_data(graph: &mut Graph, json: &str) -> Id {
    let data = read_json(graph, json);
    graph.get(data, "props")
}

pub(super) fn nuxt(graph: &mut Graph, payload: Id, subject: &Subject) -> Id {
    let mut entries = graph.owned_entries(payload);
    entries.retain(|(key, _)| !plumbing::is_nuxts_own(key));
    for (key, value) in &mut entries {
        *value = match (key.as_str(), graph.item(*value)) {
            // Nuxt 2 has an item for each nested page.
            ("data", Item::Array(pages)) => merge(graph, pages.clone()),
            ("fetch", Item::Array(answers)) => {
                by_request(graph, answers.iter().map(|&answer| (String::new(), answer)).collect(), subject)
            }
            ("data" | "fetch", _) => by_request(graph, graph.owned_entries(*value), subject),
            // `useState` marks its keys.
            ("state", _) if graph.entries(*value).all(|(key, _)| key.starts_with("$s")) => {
                let states = graph.entries(*value).map(|(key, state)| (key.get(2..).unwrap_or(key).to_owned(), state));
                by_request(graph, states.collect(), subject)
            }
            _ => *value,
        };
    }
    graph.add_object(entries)
}

pub(super) fn angular(graph: &mut Graph, json: &str, subject: &Subject) -> Id {
    let state = read_json(graph, &without_angular_entities(json));
    // Other libraries give their scripts such ids too.
    if caches::is_normalised(graph, state) {
        return state;
    }
    let answer = |(key, value): (&str, Id)| {
        let has = |key: &str| graph.find(value, key);
        // Version 17 shortened the keys of a cached response.
        let short = has("b").filter(|_| has("s").or(has("h")).or(has("u")).is_some()).map(|body| (body, "u"));
        let long = has("body").filter(|_| has("headers").or(has("statusText")).is_some()).map(|body| (body, "url"));
        match short.or(long) {
            Some((body, url)) => (graph.text(graph.get(value, url)).unwrap_or(key).to_owned(), body),
            None => (key.to_owned(), value),
        }
    };
    let answers = graph.entries(state).filter(|(key, _)| !key.starts_with("__ngh")).map(answer).collect();
    by_request(graph, answers, subject)
}

/// What the server's `load` functions returned.
pub(super) fn sveltekit(graph: &mut Graph, scripts: &[&str]) -> Id {
    let calls: Vec<Call<'_>> = scripts.iter().flat_map(|code| read_script(graph, code).calls).collect();
    let (mut nodes, mut deferred) = (NOTHING, FxHashMap::default());
    for Call { name, arguments, result } in calls {
        let number = |graph: &Graph, id: Id| graph.scalar(id).map(str::to_owned);
        let (promise, value) = match (name, &arguments[..]) {
            ("start", &[.., options]) => {
                nodes = graph.get(graph.find(options, "hydrate").unwrap_or(options), "data");
                continue;
            }
            ("defer", &[id]) => {
                deferred.insert(number(graph, id), result);
                continue;
            }
            // A type of the application's own.
            ("decode", &[_, value]) => (Some(result), value),
            ("resolve", &[id, settled]) => {
                (deferred.get(&number(graph, id)).copied(), graph.array(settled).first().copied().unwrap_or(NOTHING))
            }
            ("resolve", &[settled]) => {
                (deferred.get(&number(graph, graph.get(settled, "id"))).copied(), graph.get(settled, "data"))
            }
            _ => continue,
        };
        graph.replace(promise.unwrap_or(NOTHING), Item::Alias(value));
    }
    merge(graph, graph.array(nodes).iter().map(|&node| graph.get(node, "data")).collect())
}

/// The body of a response that SvelteKit fetched while it rendered the page, if that is JSON.
pub(super) fn fetched_body(graph: &mut Graph, json: &str) -> Id {
    let response = read_json(graph, json);
    let body = graph.text(graph.get(response, "body")).unwrap_or_default();
    let body = from_base64(body).and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_else(|| body.to_owned());
    if body.trim_start().starts_with(['{', '[']) { read_json(graph, &body) } else { NOTHING }
}

/// What the loaders of React Router or Remix returned: as a stream, or in older versions as a literal.
pub(super) fn router(graph: &mut Graph, scripts: &[&str]) -> Id {
    let (mut state, mut stream, mut settled) = (NOTHING, String::new(), Vec::new());
    for code in scripts {
        let effects = read_script(graph, code);
        for (_, context) in effects.globals {
            let own = graph.find(context, "state").unwrap_or(context);
            state = graph.find(own, "loaderData").map_or(state, |_| own);
        }
        for Call { name, arguments, result } in effects.calls {
            match (name, &arguments[..]) {
                ("enqueue", &[chunk]) => stream.push_str(graph.text(chunk).unwrap_or_default()),
                // Remix's deferred values: those that were ready with the page, and those that came later.
                ("p", &[value]) => graph.replace(result, Item::Alias(value)),
                ("assign", &[_, values]) => settled.push(values),
                ("r", &[_, key, value]) => settled.push(graph.add(graph.map([(key, value)].into_iter()))),
                _ => {}
            }
        }
    }
    if !stream.is_empty() {
        state = flat::turbo_stream(graph, &stream);
    }
    let mut routes: Vec<Id> = graph.children(graph.get(state, "loaderData")).collect();
    let is_settled = |&(_, value): &(_, Id)| !matches!(graph.item(value), Item::Nothing);
    let late = settled.iter().take(64).flat_map(|&values| graph.object(values)).copied().filter(is_settled).collect();
    routes.push(graph.add(Item::Object(late)));
    merge(graph, routes)
}
