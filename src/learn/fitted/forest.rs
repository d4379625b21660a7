//! Boosted decision trees.
//!
//! A line is a tree in preorder. `feature>limit` is a split, followed by the branch that does not pass and the one
//! that does. A bare number is a leaf's log-odds.

use rustc_hash::FxHashMap;

use super::{Features, logistic};

enum Node {
    /// The other branch is the next node.
    Split {
        feature: usize,
        limit: f32,
        above: usize,
    },
    Leaf(f32),
}

#[derive(Default)]
pub(crate) struct Forest {
    features: FxHashMap<String, usize>,
    nodes: Vec<Node>,
    roots: Vec<usize>,
}

impl Forest {
    pub fn parse(text: &str) -> Self {
        let mut forest = Self::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            forest.roots.push(forest.nodes.len());
            forest.add_branch(&mut line.split(' '));
        }
        forest
    }

    fn add_branch<'a>(&mut self, items: &mut impl Iterator<Item = &'a str>) {
        let number = |text: &str| text.parse().expect("weights are numbers");
        let (item, place) = (items.next().expect("a split has two branches"), self.nodes.len());
        let Some((name, limit)) = item.split_once('>') else { return self.nodes.push(Node::Leaf(number(item))) };
        let count = self.features.len();
        let feature = *self.features.entry(name.to_owned()).or_insert(count);
        self.nodes.push(Node::Leaf(0.0));
        self.add_branch(items);
        self.nodes[place] = Node::Split { feature, limit: number(limit), above: self.nodes.len() };
        self.add_branch(items);
    }

    pub fn likelihood(&self, features: &Features) -> f32 {
        let mut values = vec![0.0; self.features.len()];
        for (name, value) in &features.0 {
            self.features.get(*name).into_iter().for_each(|&place| values[place] = *value);
        }
        let leaf = |&(mut at): &usize| loop {
            match self.nodes[at] {
                Node::Leaf(odds) => return odds,
                Node::Split { feature, limit, above } => at = if values[feature] > limit { above } else { at + 1 },
            }
        };
        logistic(self.roots.iter().map(leaf).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::fitted::features;

    #[test]
    fn the_leaves_of_all_trees_add_up() {
        let forest = Forest::parse("# two trees\nfill>0.5 linked>0 -1 -3 2\n1");
        let likelihoods = [features!(fill: 0.2), features!(linked: true), features!(fill: 0.9, other: 4usize)];
        assert_eq!(likelihoods.map(|features| forest.likelihood(&features)), [0.0, -2.0, 3.0].map(logistic));
    }
}
