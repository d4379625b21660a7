//! Answers that are kept under the address, hash or arguments of their request. Such a key differs from page to
//! page, so each answer gets a name that does not.

use std::collections::BTreeMap;

use super::graph::{Graph, Id, Item, NOTHING};
use super::plumbing::is_plumbing;
use super::subject::{Subject, letters};

/// Steps of an address that say nothing of what it asks for.
const EMPTY_STEPS: [&str; 9] = ["api", "apis", "rest", "public", "graphql", "json", "wp-json", "wp", "_api"];
/// How many keys of an answer make its shape.
const SHAPE_KEYS: usize = 64;

/// An object with each answer under its name.
pub(super) fn by_request(graph: &mut Graph, answers: Vec<(String, Id)>, subject: &Subject) -> Id {
    let name = |(key, answer): (String, Id)| match graph.item(answer) {
        Item::Array(_) => (name(graph, &key, answer, subject).unwrap_or("items").to_owned(), answer),
        Item::Object(_) => (name(graph, &key, answer, subject).unwrap_or("data").to_owned(), answer),
        _ => (key, answer),
    };
    let named =
        answers.into_iter().filter(|(key, answer)| !is_plumbing(graph, NOTHING, key, *answer)).map(name).collect();
    gather(graph, named, subject)
}

/// `product` for `product-12`, and `reviews` for `/api/v2/products/12/reviews`.
pub(super) fn name<'a>(graph: &Graph, key: &'a str, answer: Id, subject: &Subject) -> Option<&'a str> {
    let path = key.split_once("://").map_or(key, |(_, rest)| rest.find('/').map_or("", |slash| &rest[slash..]));
    let is_version = |step: &str| step.strip_prefix('v').is_some_and(|rest| rest.parse::<f32>().is_ok());
    let steps = path.split(['?', '(', '{']).next().unwrap_or_default().split('/');
    let steps: Vec<&str> =
        steps.filter(|step| step.len() > 2 && !EMPTY_STEPS.contains(step) && !is_version(step)).collect();
    let is_own = |step: &str| {
        let is_value = |(_, value)| graph.text(value).is_some_and(|text| letters(text).eq(letters(step)));
        subject.has_key(step) || graph.entries(answer).take(SHAPE_KEYS).any(is_value)
    };
    // What follows an id is a part of that thing.
    let before_last = path.trim_end_matches('/').rsplit('/').nth(1).filter(|step| !is_version(step));
    let follows_id = before_last.is_some_and(|step| step.contains(|c: char| c.is_ascii_digit()) || is_own(step));
    let part = steps.last().filter(|step| follows_id && step.split('_').all(is_words) && !is_own(step));
    let step = *part.or(steps.first()).filter(|step| !is_own(step))?;
    if step.split('_').all(is_words) {
        return Some(step);
    }
    let word = step.split(|c: char| !c.is_ascii_alphanumeric()).next()?.trim_end_matches(|c: char| c.is_ascii_digit());
    is_words(word).then_some(word)
}

/// Whether it is a word or several in camel case, as a hash seldom is.
pub(super) fn is_words(text: &str) -> bool {
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c);
    let is_word = |word: &str| word.len() >= 2 && word.split(is_vowel).all(|run| run.len() < word.len().min(5));
    let starts = || text.match_indices(char::is_uppercase).map(|(at, _)| at).filter(|&at| at > 0);
    let mut words = [0].into_iter().chain(starts()).zip(starts().chain([text.len()])).map(|(from, to)| &text[from..to]);
    text.len() >= 3
        && text.bytes().all(|byte| byte.is_ascii_alphabetic())
        && starts().count() * 4 < text.len()
        && words.all(is_word)
}

/// An object of these values. Of those with one name, the page's own or else the richest keeps it, and the others
/// are told apart by their keys: hashes put them in another order on each page.
pub(super) fn gather(graph: &mut Graph, named: Vec<(String, Id)>, subject: &Subject) -> Id {
    let mut groups: BTreeMap<&str, Vec<(String, Id)>> = BTreeMap::new();
    named.iter().for_each(|(name, value)| groups.entry(name).or_default().push((String::new(), *value)));
    let mut entries = Vec::new();
    for (name, value) in &named {
        let Some(group) = groups.remove(name.as_str()) else { continue };
        if group.len() == 1 {
            entries.push((name.clone(), *value));
            continue;
        }
        let shapes: Vec<Vec<&str>> = group.iter().map(|&(_, value)| shape(graph, value)).collect();
        let own = subject.own(graph, &group);
        let richest = (0..group.len()).max_by_key(|&place| (shapes[place].len(), &shapes[place]));
        let first = own.or(richest).unwrap_or_default();
        for (place, (&(_, value), shape)) in group.iter().zip(&shapes).enumerate() {
            let novel: Vec<&str> = shape.iter().copied().filter(|key| !shapes[first].contains(key)).collect();
            let shared = shape.len() - novel.len();
            let is_alike = shared * 5 >= (shapes[first].len() + novel.len()) * 3;
            let name = match novel.first().or(shape.last()) {
                _ if place == first || (is_alike && own.is_none()) => name.clone(),
                Some(key) if !is_alike => format!("{name} {key}"),
                _ => format!("other {name}"),
            };
            entries.push((name, value));
        }
    }
    graph.add_object(entries)
}

/// The first keys in `value`, level by level.
fn shape(graph: &Graph, value: Id) -> Vec<&str> {
    let (mut keys, mut level) = (Vec::new(), vec![value]);
    for _ in 0..2 {
        let objects = level.iter().map(|&id| graph.array(id).first().copied().unwrap_or(id));
        let entries: Vec<_> = objects.flat_map(|id| graph.entries(id)).take(SHAPE_KEYS - keys.len()).collect();
        keys.extend(entries.iter().map(|&(key, _)| key));
        level = entries.into_iter().map(|(_, value)| value).collect();
    }
    keys
}

/// The data of a page's routes, outermost first, as one object. The innermost keeps a key that several have.
pub(super) fn merge(graph: &mut Graph, mut routes: Vec<Id>) -> Id {
    routes.dedup_by_key(|route| graph.resolve(*route));
    let mut entries: Vec<(String, Id)> = Vec::new();
    let mut taken = BTreeMap::new();
    for &route in routes.iter().rev().take(SHAPE_KEYS) {
        let whole = (!graph.array(route).is_empty()).then_some(("items", route));
        for (key, value) in graph.entries(route).chain(whole) {
            let inner: &mut usize = taken.entry(key).or_default();
            entries.push(("outer ".repeat(*inner.min(&mut 3)) + key, value));
            *inner += 1;
        }
    }
    graph.add_object(entries)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::script::state::reader::read_json;

    #[test]
    fn a_request_is_named_by_what_stays_from_page_to_page() {
        let (mut graph, subject) = (Graph::default(), Subject::new("Oak stool", "", ""));
        let answer = read_json(&mut graph, r#"{"handle": "mallet"}"#);
        for (key, expected) in [
            ("product-12", Some("product")),
            ("product-oak-stool", Some("product")),
            ("relatedItems", Some("relatedItems")),
            ("G.json.https://api.yard.example/v2/products/12?lang=en", Some("products")),
            ("/api/v2/products/12/reviews", Some("reviews")),
            ("/api/en/products/oak-stool/reviews", Some("reviews")),
            ("/api/products/mallet", Some("products")),
            ("/api/mallet", None),
            ("oak-stool", None),
            ("$fQx7Kp2", None),
            ("hxKqLmZpQa", None),
            ("3053157157", None),
        ] {
            assert_eq!(name(&graph, key, answer, &subject), expected, "{key}");
        }
    }
}
