//! What a page is about, by which its own entity is told from the others in its state.

use super::graph::{Graph, Id};

/// How many of an entity's values are looked at.
const LOOKED_AT: usize = 96;
const MAX_NAME_BYTES: usize = 300;

#[derive(Debug, Default)]
pub(crate) struct Subject {
    names: Vec<String>,
    /// The last step of the page's path, without a file's ending.
    slug: String,
}

/// `Oak Stool` and `oak-stool` have the same.
pub(super) fn letters(text: &str) -> impl Iterator<Item = char> + Clone {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

impl Subject {
    pub fn new(heading: &str, title: &str, path: &str) -> Self {
        let parts = [" | ", " - ", " – ", " — ", " · "].map(|joint| title.split(joint).next().unwrap_or(title));
        // A title may open with the site's name, so it counts only where there is no heading.
        let names = if heading.is_empty() { &parts[..] } else { &[heading] };
        let step = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        Self {
            names: names.iter().map(|name| letters(name).collect()).filter(|name: &String| name.len() >= 3).collect(),
            slug: step.split('.').next().unwrap_or_default().to_owned(),
        }
    }

    fn is_called(&self, text: &str) -> bool {
        text.len() <= MAX_NAME_BYTES && self.names.iter().any(|name| letters(text).eq(name.chars()))
    }

    /// Whether `key` is the page's name, or the id in its address. A short number there is a page of a list.
    pub(super) fn has_key(&self, key: &str) -> bool {
        let is_end = |end: Option<&str>| end == Some(key) && key.contains(|c: char| c.is_ascii_digit());
        let parts = self.slug.split(['-', '_']);
        let is_in_path = self.slug == key || is_end(parts.clone().next()) || is_end(parts.clone().next_back());
        (key.len() >= 3 && is_in_path) || self.is_called(key)
    }

    /// Whether the page's name stands in `entity`, at most `levels` keys down. One among the items of a list does not.
    pub(super) fn is_named_in(&self, graph: &Graph, entity: Id, levels: usize) -> bool {
        let (mut level, mut left) = (vec![entity], LOOKED_AT);
        for _ in 0..levels {
            let sole = |id: Id| if let &[item] = graph.array(id) { item } else { id };
            level = level.iter().flat_map(|&id| graph.object(sole(id))).map(|&(_, value)| value).take(left).collect();
            left -= level.len();
            if level.iter().any(|&value| graph.text(value).is_some_and(|text| self.is_called(text))) {
                return true;
            }
        }
        false
    }

    /// The place of the only one among `entities` that is the page's own.
    pub(super) fn own(&self, graph: &Graph, entities: &[(String, Id)]) -> Option<usize> {
        let only = |test: &dyn Fn(&(String, Id)) -> bool| {
            let mut places = (0..entities.len()).filter(|&place| test(&entities[place]));
            places.next().filter(|_| places.next().is_none())
        };
        only(&|(key, _)| self.has_key(key))
            .or_else(|| (1..=3).find_map(|levels| only(&|&(_, entity)| self.is_named_in(graph, entity, levels))))
    }
}
