//! Holds the label table to a map, and both readers of bracket notation to the trees that were written.

use rustc_hash::FxHashMap;

use super::random::Random;
use crate::distance::bracket::parse_any;
use crate::distance::tree::{Node, end};
use crate::distance::{Labels, Tree};

/// Distinct names that differ only at their ends, of every length on both sides of a block.
fn name(label: u32) -> String {
    if label == 0 {
        String::new()
    } else {
        format!("{}{label}", ["x", "é"][label as usize % 2].repeat(label as usize % 41))
    }
}

fn write(nodes: &[Node], weighted: bool) -> String {
    let (mut text, mut ends) = (String::new(), Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        text += &format!("{{{}", name(node.label));
        if weighted && (node.weight > 1 || index % 2 == 0) {
            text += &format!(":{}", node.weight);
        }
        ends.push(end(nodes, index));
        while ends.pop_if(|end| *end == index + 1).is_some() {
            text.push('}');
        }
    }
    text
}

fn check_readers<const WEIGHTED: bool>() {
    let parse = if WEIGHTED { Tree::parse_weighted } else { Tree::parse };
    let mut labels = Labels::new();
    for seed in 0..400 {
        let mut random = Random::new(seed);
        let mut nodes = random.tree([1, 5, 40, 300][seed as usize % 4] + 3000 * usize::from(seed % 100 == 99)).nodes;
        let first = random.below(2000) as u32 * u32::from(seed % 3 > 0);
        for node in &mut nodes {
            (node.label, node.weight) = (first + node.label, if WEIGHTED { node.weight } else { 1 });
        }
        let text = write(&nodes, WEIGHTED);
        let read = [parse(&text, &mut labels), parse_any::<WEIGHTED>(&text, &mut labels)];
        nodes.iter_mut().for_each(|node| node.label = labels.intern(&name(node.label)));
        let written = Tree::from_preorder(nodes).unwrap();
        for tree in read.map(Result::unwrap) {
            assert_eq!((&tree, tree.weight()), (&written, written.weight()), "seed {seed}");
        }
        #[cfg(target_arch = "x86_64")]
        if crate::distance::long_row::has_avx2() && text.len() < 60_000 {
            let tree = crate::distance::bracket::plain::read::<WEIGHTED>(text.as_bytes(), &mut labels);
            assert_eq!(tree, Some(written), "seed {seed}");
        }

        for _ in 0..8 {
            let mut spoilt: Vec<char> = text.chars().collect();
            for _ in 0..1 + random.below(2) {
                let at = random.below(spoilt.len());
                spoilt[at] = ['{', '}', '}', ' ', '\\', '0', ':'][random.below(7)];
            }
            let spoilt = String::from_iter(spoilt);
            assert_eq!(parse(&spoilt, &mut labels), parse_any::<WEIGHTED>(&spoilt, &mut labels), "{spoilt}");
        }
    }
}

#[test]
fn both_readers_give_the_same_trees_and_faults() {
    check_readers::<false>();
    check_readers::<true>();
}

#[test]
fn text_on_both_sides_of_sixteen_bits_is_read() {
    let mut labels = Labels::new();
    for len in 65_500..65_540 {
        let text = format!("{{{}{{a}}{{b}}}}", "x".repeat(len - 8));
        assert_eq!(Tree::parse(&text, &mut labels), parse_any::<false>(&text, &mut labels), "{len}");
    }
}

#[test]
fn names_count_up_as_they_first_appear() {
    let (mut random, mut labels, mut numbers) = (Random::new(0), Labels::new(), FxHashMap::default());
    for round in 0..30_000 {
        let name = name(random.below(6000) as u32);
        let number = match round % 2 {
            0 => labels.intern(&name),
            _ => Tree::parse(&format!("{{{name}}}"), &mut labels).unwrap().nodes[0].label,
        };
        let next = numbers.len() as u32;
        assert_eq!(number, *numbers.entry(name).or_insert(next), "round {round}");
    }
}
