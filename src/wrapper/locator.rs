//! One way to find a field: a slot of the pattern, and what to take from the nodes that fill it.

use serde::{Deserialize, Serialize};

use super::{Hit, Match, Pattern, SlotId, is_default};
use crate::page::content::{Content, Kind, OPTIONS, are_same_caption, split_caption};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Take {
    #[default]
    Text,
    Href,
    Src,
    Alt,
    Datetime,
    /// The extra that [`Locator::attribute`] names.
    Attribute,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Locator {
    #[serde(default, skip_serializing_if = "is_default")]
    pub design: usize,
    pub slot: SlotId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub take: Take,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
    /// The template's words that open the text, and come off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// Where `slot` is in a copy of the record's list: a slot of the record, and the one of the copy with the same text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<[SlotId; 2]>,
    /// For other tools. Extraction reads neither.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub xpath: Option<String>,
}

impl Locator {
    /// The slot that ties it to a record.
    pub fn anchor(&self) -> SlotId {
        self.by.map_or(self.slot, |[own, _]| own)
    }

    pub fn slots_mut(&mut self) -> impl Iterator<Item = &mut SlotId> {
        self.by.iter_mut().flatten().chain([&mut self.slot])
    }

    pub fn slots(&self) -> impl Iterator<Item = SlotId> + use<> {
        self.by.into_iter().flatten().chain([self.slot])
    }

    /// Its hits that belong to a record.
    pub fn hits<'m>(&self, pattern: &Pattern, content: &Content, matched: &'m Match, record: usize) -> &'m [Hit] {
        let Some([own, copied]) = self.by else { return matched.hits_for(pattern, self.slot, record) };
        let Some(key) = matched.hits_for(pattern, own, record).first() else { return &[] };
        let is_key =
            |hit: &&Hit| content.text_between(hit.first, hit.last) == content.text_between(key.first, key.last);
        // Records with the same text are told apart by their place, and by nothing else.
        let place = matched.hits[own].partition_point(|hit| hit.record < key.record);
        let in_place = matched.hits[copied].get(place).filter(is_key);
        let only = || {
            let mut twins = matched.hits[copied].iter().filter(is_key);
            twins.next().filter(|_| twins.next().is_none() && matched.hits[own].iter().filter(is_key).count() == 1)
        };
        in_place.or_else(only).map_or(&[], |twin| matched.hits_for(pattern, self.slot, twin.record))
    }

    /// The value as the page spells it. It is empty if there is none.
    pub fn read<'a>(&self, content: &'a Content, hit: &Hit) -> &'a str {
        let node = &content[hit.first];
        let either = |read: fn(&'a Content, u32) -> &'a str| {
            [hit.first, hit.last].map(|node| read(content, node)).into_iter().find(|value| !value.is_empty())
        };
        match self.take {
            Take::Text if node.kind == Kind::Data && !node.children.is_empty() => "",
            Take::Text if node.kind == Kind::Data => content.text_between(hit.first, hit.last),
            Take::Text => {
                let text = without_separators(content.current_text_between(hit.first, hit.last));
                self.after.as_deref().map_or(text, |caption| without_separators(without_caption(text, caption)))
            }
            Take::Href => either(Content::href).unwrap_or_default(),
            Take::Src => either(Content::src).unwrap_or_default(),
            Take::Alt => {
                let alt = either(Content::alt).unwrap_or_default();
                let rest = self.after.as_deref().and_then(|phrase| alt.strip_prefix(phrase)?.strip_prefix(' '));
                rest.map_or(alt, |rest| rest.trim_end_matches("...").trim_end_matches('…'))
            }
            Take::Datetime => either(Content::datetime).unwrap_or_default(),
            Take::Attribute => {
                let mut extras = content.extras(hit.first).chain(content.extras(hit.last));
                extras.find(|(name, _)| Some(*name) == self.attribute.as_deref()).map_or("", |(_, value)| value)
            }
        }
    }

    /// The values of all `hits`. A `<select>` has one for each choice.
    pub fn values<'a>(&self, content: &'a Content, hits: &[Hit]) -> impl Iterator<Item = &'a str> {
        let are_choices = self.attribute.as_ref().is_some_and(|name| name.starts_with(OPTIONS));
        let values = hits.iter().map(move |hit| self.read(content, hit));
        let parted = values.flat_map(move |value| value.splitn(if are_choices { usize::MAX } else { 1 }, '\n'));
        parted.filter(|value| !value.is_empty())
    }

    /// The value as it is written out.
    pub fn finish(&self, content: &Content, value: &str) -> String {
        let base = content.base.as_ref().filter(|_| matches!(self.take, Take::Href | Take::Src));
        base.and_then(|base| base.join(value).ok()).map_or_else(|| value.to_owned(), String::from)
    }
}

fn without_caption<'a>(text: &'a str, caption: &str) -> &'a str {
    let parted = split_caption(text).or_else(|| text.split_once('\n'));
    match parted.filter(|(found, _)| *found == caption || are_same_caption(found, caption)) {
        Some((_, value)) => value,
        None => text.strip_prefix(caption).unwrap_or(text),
    }
}

/// Drops the signs that part a value from its neighbours. A minus stays with its number.
fn without_separators(text: &str) -> &str {
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return text;
    }
    let is_separator =
        |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|' | '·' | '•' | '，' | '、' | '｜' | '»');
    let mut text =
        text.trim_start_matches(|c| is_separator(c) || matches!(c, ':' | '：')).trim_end_matches(is_separator);
    for dash in ["-", "–", "—", "/"] {
        text = text.strip_prefix(dash).filter(|rest| rest.starts_with(' ')).unwrap_or(text).trim_start();
        text = text.strip_suffix(dash).filter(|rest| rest.ends_with(' ')).unwrap_or(text).trim_end();
    }
    match (text.contains('('), text.contains(')')) {
        (true, false) => text.trim_matches(['(', ' ']),
        (false, true) if text.starts_with(')') => text.trim_start_matches([')', ' ']),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn captions_and_separators_come_off_but_signs_stay() {
        assert_eq!(without_caption("Directors: A, B", "Director"), "A, B");
        assert_eq!(without_caption("Note: rare", "ISBN"), "Note: rare");
        assert_eq!(without_separators("- 3 May |"), "3 May");
        assert_eq!(without_separators("-3"), "-3");
    }
}
