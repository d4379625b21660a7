//! What tells a field's value on a page, apart from its place.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Reason;
use crate::page::content::{Content, NodeId, are_same_caption};
use crate::wrapper::{Alarm, Baseline, Cues, Locator, Pattern, Symptom, Take, is_default, short_hash};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Witnesses {
    /// The caption that it stands under, and then those that mean the same. An empty one allows it to have none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub captions: Vec<String>,
    /// The hash of the markup around that caption, if it stands before the value's node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caption_context: Option<u32>,
    /// How many slots up a cell has the caption as its header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
    /// The keys under which the page's JSON-LD or meta tags repeat it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub echo: Vec<String>,
    /// Hashes of the markup in which its caption, label or shape stood for something else.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub elsewhere: BTreeSet<u32>,
    /// Whether a text of its shape, in markup that is not among those, is a sign of it.
    #[serde(skip_serializing_if = "is_default")]
    pub by_shape: bool,
    /// Whether its other locators find the same value.
    #[serde(skip_serializing_if = "is_default")]
    pub twins: bool,
    /// Whether its values are made of several texts, and whether they open with a caption of their own.
    #[serde(skip_serializing_if = "is_default")]
    pub has_parts: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub has_colons: bool,
    /// The reasons that unchanged pages give so often that they mean nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub habits: Vec<Reason>,
}

/// The element that holds just the value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Label {
    /// Its tag and first class.
    pub text: String,
    /// How many slots above the field's it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub height: usize,
    /// The hash of all its classes and telling attributes, if those never vary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attributes: Option<u32>,
}

impl Label {
    pub fn of(content: &Content, node: NodeId, height: usize) -> Self {
        let attributes = Some(short_hash(&String::from_iter(content.attributes(node)), 0));
        Self { text: content.shared_label(node).to_owned(), height, attributes }
    }

    /// Whether `node` or an element that opens it has the label.
    pub(super) fn is_on(&self, content: &Content, node: NodeId) -> bool {
        content.path_to_text(node).take(4).any(|step| content.shared_label(step) == self.text)
    }
}

impl Witnesses {
    /// For a field of which too few values are known to doubt any.
    pub fn silent() -> Self {
        let habits = vec![Reason::Disputed, Reason::Unlike, Reason::OtherCaption, Reason::Unread];
        Self { habits, has_parts: true, has_colons: true, ..Self::default() }
    }

    /// For a file that was saved without them: what its cues and alarms say.
    pub fn implied(cues: &Cues, locator: &Locator, pattern: &Pattern, baseline: &Baseline) -> Self {
        let is_usual = |symptom| !baseline.is_unheard_of(locator.alarm(symptom));
        let mut above = pattern.lineage(locator.slot);
        let has_strays = above.any(|slot| !baseline.is_unheard_of(Alarm(Symptom::Surplus, slot.id, Take::Text)));
        let habits = [
            (Reason::Disputed, has_strays),
            (Reason::Unlike, is_usual(Symptom::Shape) || is_usual(Symptom::Lead)),
            (Reason::OtherCaption, is_usual(Symptom::Lead)),
            (Reason::Unread, is_usual(Symptom::Missing) || cues.fill < 1.0),
        ];
        let is_caption = |lead: &&str| {
            lead.ends_with([':', '：']) || cues.captions.iter().any(|caption| are_same_caption(caption, lead))
        };
        let lead = cues.lead.as_deref().filter(is_caption).filter(|_| locator.after.is_none());
        Self {
            captions: lead.map(|lead| lead.trim_end_matches([':', '：', ' ']).to_owned()).into_iter().collect(),
            has_parts: true,
            has_colons: true,
            habits: habits.into_iter().filter(|(_, is_habit)| *is_habit).map(|(reason, _)| reason).collect(),
            ..Self::default()
        }
    }

    pub(super) fn accepts(&self, caption: &str) -> bool {
        self.captions.iter().any(|known| known == caption || are_same_caption(known, caption))
    }

    /// What the page's embedded data says.
    pub fn echo_on<'a>(&self, content: &'a Content) -> Option<&'a str> {
        let (source, keys) = self.echo.split_first()?;
        let (first, rest) = keys.split_first()?;
        let find = |nodes: &mut dyn Iterator<Item = NodeId>, key: &str| {
            let mut named = nodes.filter(|&node| content.label(node) == key);
            named.next().filter(|_| named.next().is_none())
        };
        let top = find(&mut content.embedded(source), first)?;
        let node = rest.iter().try_fold(top, |node, key| find(&mut content[node].children.iter().copied(), key))?;
        Some(content.text(node)).filter(|text| !text.is_empty() && content[node].children.is_empty())
    }
}

fn gist(text: &str) -> impl DoubleEndedIterator<Item = char> + Clone {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether two texts are one value, spelt in whatever way.
pub(crate) fn agree(a: &str, b: &str) -> bool {
    a == b || gist(a).eq(gist(b))
}

/// Whether a text from another source repeats `value`: it may add the site's name, drop a currency, or be cut short.
pub(crate) fn echoes(echo: &str, value: &str) -> bool {
    const LEAST_PART: usize = 4;
    const LEAST_OPENING: usize = 20;
    if agree(echo, value) {
        return true;
    }
    if echo.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        let digits = |text: &str| String::from_iter(text.chars().filter(char::is_ascii_digit));
        let (own, other) = (digits(echo), digits(value));
        return !other.is_empty() && own.trim_end_matches('0') == other.trim_end_matches('0');
    }
    let (echo, value): (String, String) = (gist(echo).take(400).collect(), gist(value).take(400).collect());
    (value.len() >= LEAST_PART && (echo.starts_with(&value) || echo.ends_with(&value)))
        || (echo.len() >= LEAST_OPENING && value.starts_with(&echo))
}

/// Whether a shape, such as `$9.9`, is seldom that of another thing.
pub(crate) fn is_telling(shape: &str) -> bool {
    shape.contains('9') && shape.chars().count() >= 3 || shape.contains(['$', '€', '£', '%'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_may_be_spelt_otherwise_but_not_be_another_value() {
        assert!(echoes("19.5", "$19.50") && echoes("Oak stool | Shop", "Oak Stool"));
        assert!(!echoes("19.5", "$4.50") && !echoes("Oak stool | Shop", "stool") && !echoes("0", "free"));
    }
}
