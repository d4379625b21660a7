//! How much a text has to do with a few words that name a topic.

pub(crate) mod fold;
pub(crate) mod segment;
pub(crate) mod terms;

use rustc_hash::FxHashMap;

use crate::error::Error;
use terms::{is_stop_word, is_unspaced, stem, terms};

/// A page of at least this relevance is on the topic: a word in its title will do, a passing mention will not.
pub(crate) const RELEVANT: f32 = 0.2;
const TITLE_SHARE: f32 = 0.35;
/// A text in which this share of the words is the topic's scores a half.
const HALF_DENSITY: f32 = 0.01;
/// Added to a text's length, so that one word in a stub is not a high density.
const PRIOR_WORDS: f32 = 50.0;
/// A long topic is a list of alternatives, so this many of its words are as good as all.
const ENOUGH_WORDS: f32 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Topic {
    /// Each stem's place in `weights`.
    places: FxHashMap<String, usize>,
    /// The terms of one word weigh 1 together.
    weights: Vec<f32>,
}

struct Tally {
    terms: f32,
    hits: f32,
    /// The weight of the topic's terms that occur at all.
    distinct: f32,
}

impl Topic {
    pub fn new(words: &str) -> Result<Self, Error> {
        let mut topic = Self { places: FxHashMap::default(), weights: Vec::new() };
        for word in words.split(|c: char| !c.is_alphanumeric()) {
            let mut parts = Vec::new();
            terms(word, |term| parts.extend((!is_stop_word(term)).then(|| stem(term).into_owned())));
            let weight = 1.0 / parts.len() as f32;
            for part in parts {
                topic.places.entry(part).or_insert_with(|| {
                    topic.weights.push(weight);
                    topic.weights.len() - 1
                });
            }
        }
        if topic.weights.is_empty() {
            return Err(Error::BadOption(format!("the topic \"{words}\" has no word to look for")));
        }
        Ok(topic)
    }

    /// From 0 to 1.
    pub fn relevance(&self, title: &str, text: &str) -> f32 {
        let tally = self.tally(text);
        let density = tally.hits / (tally.terms + PRIOR_WORDS);
        let of_text = density / (density + HALF_DENSITY) * self.breadth(&tally);
        TITLE_SHARE * self.mention(title) + (1.0 - TITLE_SHARE) * of_text
    }

    /// From 0 to 1, for a short text such as a title, an anchor or an address.
    pub fn mention(&self, text: &str) -> f32 {
        self.breadth(&self.tally(text))
    }

    /// One whole word gives more than a half; part of a Chinese word gives little, since it is often another word.
    fn breadth(&self, tally: &Tally) -> f32 {
        let wanted = self.weights.iter().sum::<f32>().min(ENOUGH_WORDS);
        (tally.distinct.min(1.0).powi(2) + (tally.distinct / wanted).min(1.0)) / 2.0
    }

    fn tally(&self, text: &str) -> Tally {
        let mut tally = Tally { terms: 0.0, hits: 0.0, distinct: 0.0 };
        let mut is_seen = vec![false; self.weights.len()];
        let mut count = |place: usize| {
            tally.hits += self.weights[place];
            if !std::mem::replace(&mut is_seen[place], true) {
                tally.distinct += self.weights[place];
            }
        };
        terms(text, |term| {
            if term.starts_with(is_unspaced) {
                // A word of these scripts is about two characters long, and may be only one.
                tally.terms += 0.5;
                self.places.get(term).into_iter().for_each(|&place| count(place));
            } else {
                tally.terms += 1.0;
                // Stemming is slow, and keeps a word's opening.
                let opening = &term.as_bytes()[..term.len().min(2)];
                if self.places.keys().any(|stem| stem.as_bytes().starts_with(opening)) {
                    self.places.get(&*stem(term)).into_iter().for_each(|&place| count(place));
                }
            }
        });
        for (stem, &place) in &self.places {
            if stem.starts_with(is_unspaced) && stem.chars().count() == 1 {
                text.matches(stem.as_str()).for_each(|_| count(place));
            }
        }
        tally
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_counts_and_a_passing_mention_does_not() {
        let topic = Topic::new("the telescopes of astronomy").unwrap();
        let filler = "The ferry leaves the harbour at noon and is back by six. ".repeat(25);
        assert!(topic.relevance("Choosing a Telescope", &filler) >= RELEVANT);
        assert!(topic.relevance("Notes", &format!("{filler} {}", "A telescope helps. ".repeat(6))) >= RELEVANT);
        assert!(topic.relevance("Ferries", &format!("{filler} Bring a telescope.")) < RELEVANT);
        assert_eq!(topic.relevance("The ferry", &filler), 0.0);
    }

    #[test]
    fn chinese_needs_no_spaces() {
        let topic = Topic::new("机器学习，茶").unwrap();
        assert!(topic.relevance("入门", "本文介绍机器学习的方法，机器学习需要数据。") >= RELEVANT);
        assert!(topic.relevance("绿茶的泡法", "水不要太热。") >= RELEVANT);
        assert!(topic.relevance("学习游泳", "每天学习一点，先练换气，再练打腿。") < RELEVANT);
    }

    #[test]
    fn a_topic_needs_a_word() {
        assert!(Topic::new(" the, of ").is_err());
    }
}
