//! What a name in a request means, and how much of that the words around a column say.

use super::super::judge::Judged;
use crate::learn::decide::Source;
use crate::learn::fitted::{Features, features};
use crate::learn::stats::share;
use crate::text::things;
use crate::text::vocabulary::{form, has_makeup, kin, meaning};
use crate::text::words::words;
use crate::value::Expression;
use crate::wrapper::request::Wish;

/// Fields that pages of any subject have.
const COMMONPLACE: [&str; 14] = [
    "title",
    "description",
    "url",
    "image",
    "images",
    "category",
    "tags",
    "text",
    "date_published",
    "date_modified",
    "type",
    "id",
    "site_name",
    "language",
];
const FILLERS: [&str; 22] = [
    "the", "a", "an", "of", "is", "has", "its", "this", "list", "num", "number", "no", "main", "full", "value",
    "current", "item", "page", "info", "and", "or", "for",
];
/// How far a name that only the description gives is believed.
const DESCRIBED: f32 = 0.8;

/// One name of a wish.
pub(crate) struct Asked {
    name: String,
    /// Without those that any name may have.
    words: Vec<String>,
    /// The common name that it or its head means.
    pub(super) concept: Option<&'static str>,
    /// The words that narrow that, as `shipping` does in `shipping_weight`.
    qualifiers: Vec<String>,
    pub(super) kin: Vec<&'static str>,
    pub(super) form: Option<Expression>,
    /// Whether a value of its form may well be something else.
    pub(super) is_shy: bool,
    makeup: Option<&'static str>,
    pub(super) trust: f32,
}

fn concept_of(words: &[String]) -> Option<&'static str> {
    let name = words.join("_");
    let spellings = || [name.clone(), format!("{name}s"), name.trim_end_matches('s').to_owned(), words.concat()];
    spellings().iter().find_map(|name| meaning(name)).map(|meaning| meaning.name)
}

fn is_same_word(a: &str, b: &str) -> bool {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    a.trim_end_matches('s') == b.trim_end_matches('s') || (shared >= 5 && shared + 3 >= a.len().max(b.len()))
}

impl Asked {
    pub fn all(wish: &Wish) -> Vec<Self> {
        let mut all: Vec<Self> =
            [&wish.name].into_iter().chain(&wish.known_as).map(|name| Self::new(name, 1.0)).collect();
        // What a description is about stands in its first words.
        let sentence = wish.description.split(['.', ',', ';', '(', ':']).next().unwrap_or_default();
        let told: Vec<String> =
            words(sentence).into_iter().filter(|word| !FILLERS.contains(&&**word)).take(8).collect();
        let phrase = words(sentence).windows(2).take(8).find_map(concept_of);
        let known = (0..told.len()).find_map(|at| {
            let spans = [3, 2, 1].into_iter().filter_map(|length| told.get(at..at + length));
            spans.filter(|span| span.len() > 1 || span[0].len() > 2).find_map(concept_of)
        });
        let trust = if all[0].concept.is_some() { DESCRIBED / 2.0 } else { DESCRIBED };
        all.extend(phrase.or(known).filter(|known| all[0].concept != Some(known)).map(|known| Self::new(known, trust)));
        let others =
            told.iter().filter(|word| word.len() > 3 && things::named(word).is_none() && meaning(word).is_none());
        all.extend(others.take(3).map(|word| Self::new(word, trust)));
        all
    }

    fn new(name: &str, trust: f32) -> Self {
        let all = words(name);
        let is_telling = |word: &&String| !FILLERS.contains(&word.as_str()) && word.contains(char::is_alphabetic);
        let mut own: Vec<String> = all.iter().filter(is_telling).cloned().collect();
        // `job_title` asks for no more than `title`, where `company_name` asks for the company.
        if own.len() > 1
            && things::named(&own[0]).is_some()
            && concept_of(&own[..1]).is_none_or(|concept| concept == "article_body")
        {
            own.remove(0);
        }
        if own.len() > 1 && own.last().is_some_and(|last| last == "name") && concept_of(&own).is_none() {
            own.pop();
        }
        let head = (0..own.len()).find_map(|from| Some((concept_of(&own[from..])?, own[..from].to_vec())));
        let opening = || (1..own.len()).rev().find_map(|to| Some((concept_of(&own[..to])?, own[to..].to_vec())));
        let (concept, qualifiers) =
            concept_of(&all).map(|concept| (concept, Vec::new())).or(head).or_else(opening).unzip();
        Self {
            name: all.join("_"),
            words: if own.is_empty() { all } else { own },
            qualifiers: qualifiers.unwrap_or_default(),
            kin: concept.map(kin).unwrap_or_default(),
            form: concept.and_then(form),
            is_shy: concept.is_some_and(|concept| has_makeup(concept, "shy")),
            makeup: ["words", "digits", "addresses"]
                .into_iter()
                .find(|makeup| concept.is_some_and(|concept| has_makeup(concept, makeup))),
            concept,
            trust,
        }
    }

    pub fn is_commonplace(&self) -> bool {
        self.concept.is_some_and(|concept| COMMONPLACE.contains(&concept))
    }

    #[cfg(feature = "fitting")]
    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// The share of `values` that are not made of what this field is.
    pub(super) fn unexpected<'a>(&self, values: impl Iterator<Item = &'a str>) -> f32 {
        let is_address = |value: &str| {
            !value.contains(' ') && (value.contains('/') || value.contains('?') || value.starts_with('#'))
        };
        let is_odd = |value: &str| match self.makeup {
            Some("words") => {
                value.starts_with("http")
                    || !value.contains(char::is_alphabetic)
                    || (value.contains('_') && !value.contains(' '))
            }
            Some("digits") => value.starts_with("http") || !value.contains(char::is_numeric) || value.len() > 200,
            Some(_) => value.contains(' ') || !(is_address(value) || value.contains('.')),
            None => false,
        };
        share(values.take(8), is_odd)
    }

    fn means(&self, name: &str) -> bool {
        self.concept.is_some() && meaning(name).map(|meaning| meaning.name) == self.concept
    }

    /// From 0 to 1: how far a name in snake case is this one, by its words or by its meaning.
    pub(super) fn likeness(&self, name: &str) -> f32 {
        let is_own = |word: &&str| self.words.iter().any(|own| is_same_word(own, word));
        let theirs = || name.split('_').filter(|word| !FILLERS.contains(word) && word.contains(char::is_alphabetic));
        let by_words = 2.0 * theirs().filter(is_own).count().min(self.words.len()) as f32
            / (theirs().count() + self.words.len()).max(1) as f32;
        match () {
            () if name == self.name || name.replace('_', "") == self.words.concat() => 1.0,
            () if self.means(name) && self.qualifiers.is_empty() => (0.95 * by_words).max(0.8),
            () if self.means(name) || name.split('_').any(|word| self.means(word)) => (0.95 * by_words).max(0.4),
            () => 0.95 * by_words,
        }
    }

    /// What the column's own names and the words around it say.
    pub(super) fn measure(&self, judged: &Judged<'_>) -> Features {
        let names = || judged.column.sources.iter().take(6).flat_map(|source| source.hints.names.iter().take(6));
        let best = |sources: &[Source]| {
            names().filter(|(by, _)| sources.contains(by)).map(|(_, name)| self.likeness(name)).fold(0.0, f32::max)
        };
        let (mut near, mut met) = ([0.0f32; 5], vec![false; self.qualifiers.len()]);
        for (place, word) in judged.words.iter().filter_map(|word| word.split_once('/')) {
            let group = match place.rsplit('.').next() {
                Some("name" | "key" | "above") => 0,
                Some("near" | "around") => 1,
                Some("far" | "path") => 2,
                Some("before") => 3,
                Some("after" | "value") => 4,
                _ => continue,
            };
            if self.words.iter().any(|own| is_same_word(own, word)) || self.means(word) {
                near[group] = (near[group] + 1.0 / self.words.len() as f32).min(1.0);
            }
            let narrows = |own: &String| {
                is_same_word(own, word)
                    || meaning(own).is_some_and(|own| meaning(word).is_some_and(|it| it.name == own.name))
            };
            met.iter_mut().zip(&self.qualifiers).for_each(|(met, own)| *met |= narrows(own));
        }
        let title = judged.column.shown().and_then(|shown| shown.hints.best(Source::Caption));
        let is_kin = |name: &str| meaning(name).is_some_and(|meaning| self.kin.contains(&meaning.name));
        features! {
            like_caption: best(&[Source::Header, Source::Caption, Source::Heading]),
            like_key: best(&[Source::Schema, Source::Key]),
            like_class: best(&[Source::FieldClass, Source::Lead]),
            like_section: best(&[Source::Section, Source::Class]),
            like_kept: judged.kept_as.as_deref().map_or(0.0, |name| self.likeness(name)),
            in_names: near[0],
            in_near: near[1],
            in_far: near[2],
            in_before: near[3],
            in_value: near[4],
            named_as_kin: names().any(|(by, name)| *by <= Source::Key && is_kin(name)),
            captioned_otherwise: title.is_some_and(|title| self.likeness(title) == 0.0 && !is_kin(title)),
            unmet: share(&met, |met| !met),
            has_concept: self.concept.is_some(),
            is_common_name: self.concept == Some(&self.name),
            asked_words: self.words.len(),
            asks_link: self.words.last().is_some_and(|last| ["url", "link", "href"].contains(&&**last)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_its_head_in_any_spelling() {
        let names =
            ["Cost", "restaurantName", "seller name", "shipping_weight", "num_pages", "goalkeeper_name", "Preis"];
        let concepts =
            [Some("price"), Some("title"), Some("seller"), Some("weight"), Some("pages"), None, Some("price")];
        assert_eq!(names.map(|name| Asked::new(name, 1.0).concept), concepts);
        assert_eq!(Asked::new("shipping_weight", 1.0).qualifiers, ["shipping"]);
    }
}
