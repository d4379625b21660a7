//! Linear models over words.
//!
//! The first line names the outputs: `fact`, `lead`, `other`, and then the vocabulary of names. Each further line is a
//! word with `output:weight` pairs. The word `*` is in every column.

use rustc_hash::FxHashMap;

/// The outputs before this one are log-odds by themselves. The others are rivals.
const FIRST_CONCEPT: usize = 2;

pub(crate) struct Lexicon {
    outputs: Vec<String>,
    weights: FxHashMap<String, Vec<(usize, f32)>>,
}

#[derive(Clone)]
pub(crate) struct Reading {
    pub fact: f32,
    pub lead: f32,
    /// The likelihood of none of the vocabulary's names, and then that of each.
    concepts: Vec<f32>,
}

impl Lexicon {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split(' '));
        let outputs: Vec<String> = lines.next().expect("it names its outputs").map(str::to_owned).collect();
        let places: FxHashMap<&str, usize> = outputs.iter().map(String::as_str).zip(0..).collect();
        let weight = |pair: &str| {
            let (output, weight) = pair.split_once(':').expect("a weight follows its output");
            (places[output], weight.parse().expect("weights are numbers"))
        };
        let weights =
            lines.filter_map(|mut line| Some((line.next()?.to_owned(), line.map(weight).collect()))).collect();
        Self { outputs, weights }
    }

    pub fn read(&self, words: &[String]) -> Reading {
        let mut sums = vec![0.0f32; self.outputs.len()];
        let known = words.iter().map(String::as_str).chain(["*"]).filter_map(|word| self.weights.get(word));
        known.flatten().for_each(|&(output, weight)| sums[output] += weight);
        let mut concepts = sums.split_off(FIRST_CONCEPT);
        let most = concepts.iter().copied().fold(f32::MIN, f32::max);
        concepts.iter_mut().for_each(|concept| *concept = (*concept - most).exp());
        let total: f32 = concepts.iter().sum();
        concepts.iter_mut().for_each(|concept| *concept /= total);
        Reading { fact: sums[0], lead: sums[1], concepts }
    }

    /// Where a name of the vocabulary stands in a [`Reading`], if enough sites have it.
    pub fn place(&self, name: &str) -> Option<usize> {
        self.outputs[FIRST_CONCEPT..].iter().position(|output| output == name)
    }

    /// Whether several sites have this word.
    pub fn knows(&self, word: &str) -> bool {
        self.weights.contains_key(word)
    }

    /// The names of the vocabulary with their likelihoods, the likeliest first.
    pub fn names(&self, reading: &Reading) -> Vec<(&str, f32)> {
        let names = self.outputs[FIRST_CONCEPT..].iter().map(String::as_str);
        let mut names: Vec<_> = names.zip(reading.concepts.iter().copied()).skip(1).collect();
        names.sort_by(|a, b| b.1.total_cmp(&a.1));
        names
    }
}

impl Reading {
    pub fn of(&self, place: usize) -> f32 {
        self.concepts[place]
    }

    /// How likely it is that any name of the vocabulary fits.
    pub fn known(&self) -> f32 {
        1.0 - self.concepts[0]
    }

    /// The place of the name that is likelier than all others together.
    pub fn likeliest(&self) -> Option<usize> {
        self.concepts.iter().skip(1).position(|&likelihood| likelihood > 0.5)
    }

    /// How likely it is that the same one fits both.
    pub fn agreement(&self, other: &Self) -> f32 {
        self.concepts.iter().zip(&other.concepts).skip(1).map(|(a, b)| a * b).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_add_up_and_names_share_one_likelihood() {
        let lexicon = Lexicon::parse("fact lead other price title\n* fact:-1 other:1\ncost fact:3 price:4");
        let reading = lexicon.read(&["cost".to_owned(), "unknown".to_owned()]);
        let names = lexicon.names(&reading);
        assert_eq!((reading.fact, names[0].0), (2.0, "price"));
        assert!((names[0].1 + names[1].1 - reading.known()).abs() < 1e-6 && names[0].1 > 0.9);
    }
}
