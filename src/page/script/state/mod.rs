//! Decodes the state that a framework hands to the browser into plain values, whose keys are the same on all pages.
//!
//! Each format is read into one `graph`. `frameworks` and `components` take the page's data out of it, `caches`,
//! `requests` and `keyed` take ids and hashes out of the keys, and `unfold` makes a tree of what is left.

mod caches;
mod components;
mod escapes;
mod flat;
mod flight;
mod frameworks;
mod graph;
mod keyed;
mod plumbing;
mod reader;
mod recognise;
mod requests;
mod subject;
mod unfold;

use super::Value;
use crate::error::Skip;
pub(crate) use graph::MAX_VALUES;
use graph::{Graph, Id};
use recognise::Format;
pub(super) use recognise::is_encoded;
pub(crate) use recognise::{Script, names_state};
pub(crate) use subject::Subject;
pub(crate) use unfold::MAX_DEPTH;
use unfold::Root;

/// A page may hold several of Nuxt's applications.
const MAX_APPS: usize = 16;

/// The parts of a page's state, as they are found.
#[derive(Default)]
pub(crate) struct State<'a> {
    scripts: Vec<(Format, Script<'a>)>,
    literals: Vec<(&'a str, &'a Value)>,
}

impl<'a> State<'a> {
    /// Whether the script is a framework's. Its literals then mean nothing by themselves.
    pub fn takes_script(&mut self, script: Script<'a>) -> bool {
        recognise::format(&script).map(|format| self.scripts.push((format, script))).is_some()
    }

    /// Whether another script's literal is a state, or may have ids for keys.
    pub fn takes_literal(&mut self, name: &'a str, value: &'a Value) -> bool {
        let is_taken = names_state(name) || keyed::may_be_in(value);
        self.literals.extend(is_taken.then_some((name, value)));
        is_taken
    }

    /// Each part's data under its name. `subject` is asked only if there is any.
    pub fn decode(&self, subject: impl FnOnce() -> Subject) -> Result<Vec<(String, Value)>, Skip> {
        if self.scripts.is_empty() && self.literals.is_empty() {
            return Ok(Vec::new());
        }
        let (mut graph, subject) = (Graph::default(), subject());
        let mut roots = self.read_scripts(&mut graph, &subject);
        roots.extend(self.literals.iter().map(|&(name, value)| (name.to_owned(), read_literal(&mut graph, value))));
        caches::open_texts(&mut graph);
        caches::open(&mut graph, &subject);
        keyed::open(&mut graph, &subject);
        let root = |(name, value): (String, Id)| Root { is_state: names_state(&name), name, value };
        let values = unfold::unfold(&graph, &Vec::from_iter(roots.into_iter().map(root)));
        let mut values = values.filter(|_| !graph.has_overflowed()).ok_or(Skip::StateTooLarge)?;
        values.retain(|(_, value)| *value != Value::Unknown);
        Ok(values)
    }

    fn read_scripts(&self, graph: &mut Graph, subject: &Subject) -> Vec<(String, Id)> {
        let of = |wanted: Format| self.scripts.iter().filter(move |(own, _)| *own == wanted).map(|(_, script)| script);
        let codes = |format: Format| Vec::from_iter(of(format).map(|script| script.code));
        let (mut states, mut roots) = (Vec::new(), Vec::new());

        let flight = flight::decode(graph, &codes(Format::Flight));
        states.push(("flight", components::props(graph, &flight, subject)));
        states.extend(of(Format::NextData).map(|script| ("next", frameworks::next_data(graph, script.code))));
        let mut payloads: Vec<Id> = of(Format::NuxtData).map(|script| flat::devalue(graph, script.code)).collect();
        for script in of(Format::Function) {
            for (name, value) in reader::read_script(graph, script.code).globals {
                if name == recognise::NUXT { payloads.push(value) } else { roots.push((name.into_owned(), value)) }
            }
        }
        states.extend(
            payloads.into_iter().take(MAX_APPS).map(|payload| ("nuxt", frameworks::nuxt(graph, payload, subject))),
        );
        states.push(("sveltekit", frameworks::sveltekit(graph, &codes(Format::SvelteKit))));
        let fetched =
            of(Format::Fetched).map(|script| (script.url.to_owned(), frameworks::fetched_body(graph, script.code)));
        let fetched = fetched.collect();
        states.push(("fetched", requests::by_request(graph, fetched, subject)));
        states.push(("loader", frameworks::router(graph, &codes(Format::Router))));
        roots
            .extend(of(Format::Transfer).map(|own| (own.id.to_owned(), frameworks::angular(graph, own.code, subject))));

        states.into_iter().map(|(name, state)| (format!("{name}-state"), state)).chain(roots).collect()
    }
}

/// The data of a JSON response, and what its address calls it. `json` is valid.
pub(crate) fn decode_response(json: &str, path: &str) -> Result<(Value, Option<String>), Skip> {
    let (mut graph, subject) = (Graph::default(), Subject::new("", "", path));
    graph.is_response = true;
    let value = reader::read_json(&mut graph, json);
    let route = requests::name(&graph, path, value, &subject).map(str::to_owned);
    caches::open_texts(&mut graph);
    keyed::box_values(&mut graph);
    keyed::open(&mut graph, &subject);
    let values = unfold::unfold(&graph, &[Root { name: String::new(), value, is_state: false }]);
    let value = values.filter(|_| !graph.has_overflowed()).and_then(|mut values| values.pop());
    Ok((value.ok_or(Skip::JsonTooLarge(MAX_VALUES, MAX_DEPTH))?.1, route))
}

/// A whole state may be one text: JSON in Base64, or with percent signs.
fn read_literal(graph: &mut Graph, value: &Value) -> Id {
    let json = match value {
        Value::Scalar(text) if text.starts_with("eyJ") => escapes::from_base64(text),
        Value::Scalar(text) if text.starts_with("%7B") => Some(percent_encoding::percent_decode_str(text).collect()),
        _ => None,
    };
    match json {
        Some(json) => reader::read_json(graph, &String::from_utf8_lossy(&json)),
        None => graph.add_literal(value),
    }
}

#[cfg(test)]
mod tests;
