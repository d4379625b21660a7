//! Holds each kernel, forced on seeded trees, to the textbook kernel, and that to the definition.

mod random;
mod reading;

use random::Random;
use rustc_hash::FxHashMap;

use super::corridor::Corridor;
use super::heavy_path::HeavyPath;
use super::long_row::LongRow;
use super::near::{Outcome, Search};
use super::subtrees::{Side, Subtrees};
use super::tree::{Node, children, end};
use super::wavefront::Wavefront;
use super::*;

fn textbook(a: &Tree, b: &Tree) -> u64 {
    textbook::distance(&a.nodes, &b.nodes, &mut 0)
}

/// Many small pairs, some that span several vectors, and the seed of each for the failure message.
fn pairs() -> impl Iterator<Item = (u64, Tree, Tree, u64)> {
    let rounds = std::env::var("DISTANCE_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    (0..600 * rounds).map(|seed| {
        let (a, b) = Random::new(seed).pair([8, 8, 20, 20, 40, 90][seed as usize % 6]);
        let distance = textbook(&a, &b);
        (seed, a, b, distance)
    })
}

fn rename_cost(a: Node, b: Node) -> u64 {
    u64::from(if a.label == b.label { a.weight.abs_diff(b.weight) } else { a.weight.max(b.weight) })
}

fn weight(nodes: &[Node]) -> u64 {
    tree::total_weight(nodes).into()
}

/// The recursive definition on forests, in costs.
fn by_definition<'a>(a: &'a [Node], b: &'a [Node], known: &mut FxHashMap<[&'a [Node]; 2], u64>) -> u64 {
    if a.is_empty() || b.is_empty() {
        return weight(a) + weight(b);
    } else if let Some(&distance) = known.get(&[a, b]) {
        return distance;
    }
    let (a_end, b_end) = (end(a, 0), end(b, 0));
    let delete = weight(&a[..1]) + by_definition(&a[1..], b, known);
    let insert = weight(&b[..1]) + by_definition(a, &b[1..], known);
    let inside = by_definition(&a[1..a_end], &b[1..b_end], known);
    let distance =
        delete.min(insert).min(rename_cost(a[0], b[0]) + inside + by_definition(&a[a_end..], &b[b_end..], known));
    known.insert([a, b], distance);
    distance
}

fn top_down_by_definition(a: &[Node], b: &[Node]) -> u64 {
    let b_children: Vec<_> = children(b, 0).map(|child| &b[child..end(b, child)]).collect();
    let mut row = vec![0];
    b_children.iter().for_each(|child| row.push(row[row.len() - 1] + weight(child)));
    for a_child in children(a, 0).map(|child| &a[child..end(a, child)]) {
        let above = row.clone();
        row[0] += weight(a_child);
        for (j, b_child) in b_children.iter().enumerate() {
            let unmapped = (above[j + 1] + weight(a_child)).min(row[j] + weight(b_child));
            row[j + 1] = unmapped.min(above[j] + top_down_by_definition(a_child, b_child));
        }
    }
    rename_cost(a[0], b[0]) + row[b_children.len()]
}

/// The best score of an alignment of two sequences of nodes.
fn aligned(a: &[Node], b: &[Node]) -> u32 {
    let mut row = vec![0; b.len() + 1];
    for node in a {
        let above = row.clone();
        for (j, &other) in b.iter().enumerate() {
            row[j + 1] = row[j].max(above[j + 1]).max(above[j] + node.score(other));
        }
    }
    row[b.len()]
}

/// The cost of a mapping, which must keep order and ancestry.
fn cost_of(a: &Tree, b: &Tree, mapping: &[(usize, usize)]) -> u64 {
    for (at, &(i, j)) in mapping.iter().enumerate() {
        for &(later_i, later_j) in &mapping[at + 1..] {
            assert!(i < later_i && j < later_j, "order is lost");
            assert_eq!(later_i < end(&a.nodes, i), later_j < end(&b.nodes, j), "ancestry is lost");
        }
    }
    mapping.iter().fold(a.weight() + b.weight(), |cost, &(i, j)| {
        cost - weight(&[a.nodes[i], b.nodes[j]]) + rename_cost(a.nodes[i], b.nodes[j])
    })
}

fn check_scores(a: &Tree, b: &Tree, scores: &dyn Fn(usize, usize) -> u32, best: u32) -> [u64; 2] {
    let mapping = mapping::trace(&a.nodes, &b.nodes, &Corridor::whole(a.len(), b.len()), scores);
    [a.weight() + b.weight() - u64::from(best), cost_of(a, b, &mapping)]
}

fn check_long_row(seed: u64, a: &Tree, b: &Tree, expected: u64) {
    let (rows, columns) = (&Subtrees::of(&a.nodes), &Subtrees::of(&b.nodes));
    for (side, strip_width) in [(Side::First, 1), (Side::Last, 40), (Side::First, 4096), (Side::Last, 4096)] {
        for use_avx2 in [false, true] {
            let kernel = LongRow { rows, columns, side, strip_width, use_avx2 };
            let found = kernel.solve(&mut 0, |scores, best| check_scores(a, b, scores, best));
            assert_eq!(found, [expected; 2], "seed {seed}, {side:?}, width {strip_width}, AVX2 {use_avx2}");
        }
    }
}

fn check_heavy_path(seed: u64, a: &Tree, b: &Tree, expected: u64) {
    for use_avx2 in [false, true] {
        let found = HeavyPath::new(&a.nodes, &b.nodes).solve(use_avx2, |scores, best| check_scores(a, b, scores, best));
        assert_eq!(found, [expected; 2], "seed {seed}, AVX2 {use_avx2}");
    }
}

#[test]
fn textbook_follows_the_definition() {
    for (seed, a, b, distance) in pairs().filter(|(_, a, b, _)| a.len() + b.len() < 50) {
        assert_eq!(distance, by_definition(&a.nodes, &b.nodes, &mut FxHashMap::default()), "seed {seed}");
    }
}

#[test]
fn long_row_is_exact() {
    pairs().for_each(|(seed, a, b, expected)| check_long_row(seed, &a, &b, expected));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_small_kernel_is_exact_at_every_width() {
    let sized = (0..600).map(|seed| {
        let mut random = Random::new(seed);
        let a = random.tree(1 + seed as usize % 130);
        let b = if seed % 3 == 0 { random.tree(250 + seed as usize % 5) } else { random.edited(&a, 5) };
        let distance = textbook(&a, &b);
        (seed, a, b, distance)
    });
    let mut widths = [[0; 8]; 2];
    for (seed, a, b, expected) in pairs().chain(sized) {
        let Some(best) = small::score((&a.nodes, a.weight() as u32), (&b.nodes, b.weight() as u32), &mut 0) else {
            continue;
        };
        assert_eq!(a.weight() + b.weight() - u64::from(best), expected, "seed {seed}");
        let lanes = std::cmp::min_by_key(&a, &b, |tree| tree.len());
        let is_wide = usize::from(lanes.weight() > 127);
        widths[is_wide][((lanes.len() << is_wide) - 1) / 16] += 1;
    }
    assert!(!long_row::has_avx2() || widths.as_flattened().iter().all(|&pairs| pairs >= 3), "{widths:?}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_small_kernel_declines_paths_that_nest_too_deep() {
    // Each level is the first child of the one above, with a leaf on its right.
    let comb = |levels: usize| format!("{}{{b}}{}", "{a".repeat(levels), "{c}}".repeat(levels));
    let mut labels = Labels::new();
    for (rows, lanes) in (1..60).flat_map(|rows| [1, 2, 5, 6, 7, 16, 17, 40].map(|lanes| (rows, lanes))) {
        let a = Tree::parse(&format!("{{r{}{}}}", "{d}".repeat(90), comb(rows)), &mut labels).unwrap();
        let b = Tree::parse(&comb(lanes), &mut labels).unwrap();
        let best = small::score((&a.nodes, a.weight() as u32), (&b.nodes, b.weight() as u32), &mut 0);
        assert_eq!(best.is_some(), long_row::has_avx2() && rows < 16 && lanes <= 6, "{rows}, {lanes}");
        if let Some(best) = best {
            assert_eq!(a.weight() + b.weight() - u64::from(best), textbook(&a, &b), "{rows}, {lanes}");
        }
    }
}

#[test]
fn heavy_path_is_exact() {
    pairs().for_each(|(seed, a, b, expected)| check_heavy_path(seed, &a, &b, expected));
}

#[test]
fn scores_on_both_sides_of_sixteen_bits_are_exact() {
    let mut widths = [0; 2];
    for seed in 0..12 {
        let heavy = |tree: &Tree| {
            let nodes = tree.nodes.iter().map(|&node| Node { weight: 255 - node.weight % 2, ..node });
            Tree::from_preorder(nodes.collect()).unwrap()
        };
        let mut random = Random::new(seed);
        let a = random.tree(120 + 2 * seed as usize);
        let (a, b) = (heavy(&a), heavy(&random.edited(&a, 6)));
        widths[usize::from(cell::is_narrow(a.weight() as u32, b.weight() as u32))] += 1;
        check_long_row(seed, &a, &b, textbook(&a, &b));
        check_heavy_path(seed, &a, &b, textbook(&a, &b));
        assert_eq!(alignment::score(&a.nodes, &b.nodes, true), aligned(&a.nodes, &b.nodes), "seed {seed}");
    }
    assert!(widths.iter().all(|&pairs| pairs >= 3), "{widths:?}");
}

#[test]
fn the_banded_search_is_exact_and_keeps_its_limit() {
    for (seed, a, b, expected) in pairs().filter(|pair| pair.3 < 600) {
        let search = |limit: u64| {
            let search = Search { lower: 0, limit: limit as u32, decide_only: false, cycles: u64::MAX, bytes: 1 << 30 };
            search.run(&a.nodes, &b.nodes, &mut 0)
        };
        for limit in [expected, u32::MAX.into()] {
            let Outcome::Exact(distance, tables) = search(limit) else { panic!("seed {seed}") };
            let (banded, corridor) = &*tables;
            let mapping = mapping::trace(&a.nodes, &b.nodes, corridor, &|i, j| banded.score(corridor, i, j));
            assert_eq!([distance.into(), cost_of(&a, &b, &mapping)], [expected; 2], "seed {seed}");
        }
        assert!(expected == 0 || matches!(search(expected - 1), Outcome::Beyond), "seed {seed}");
    }
}

#[test]
fn trimming_keeps_the_distance() {
    let mut removed = 0;
    for (seed, a, b, expected) in pairs() {
        let Some((a_rest, b_rest)) = trim::trim(&a.nodes, &b.nodes) else { continue };
        assert_eq!(a.weight() - weight(&a_rest), b.weight() - weight(&b_rest), "seed {seed}");
        assert_eq!(textbook::distance(&a_rest, &b_rest, &mut 0), expected, "seed {seed}");
        removed += a.len() - a_rest.len();
    }
    assert!(removed > 1000, "{removed}");
}

#[test]
fn mirroring_keeps_the_distance() {
    for (seed, a, b, expected) in pairs() {
        let turned = [&a, &b].map(|tree| tree::mirrored(&tree.nodes));
        assert_eq!(textbook::distance(&turned[0], &turned[1], &mut 0), expected, "seed {seed}");
        assert_eq!(turned[0].get(1), children(&a.nodes, 0).last().map(|child| &a.nodes[child]), "seed {seed}");
    }
}

#[test]
fn bounds_enclose_the_distance() {
    for (seed, a, b, expected) in pairs() {
        assert!(histogram::lower_bound(&a, &b) <= expected, "seed {seed}");
        assert!(
            expected > 600 || Wavefront::new(&a.nodes, &b.nodes, expected as u32).distance().is_some(),
            "seed {seed}"
        );
        let cost = |score: u32| a.weight() + b.weight() - u64::from(score);
        for use_avx2 in [false, true] {
            assert_eq!(alignment::score(&a.nodes, &b.nodes, use_avx2), aligned(&a.nodes, &b.nodes), "seed {seed}");
        }
        assert!(cost(aligned(&a.nodes, &b.nodes)) <= expected, "seed {seed}");
        assert!(cost(greedy::score(&a.nodes, &b.nodes)) >= expected, "seed {seed}");
        assert_eq!(u64::from(greedy::score(&a.nodes, &a.nodes)), 2 * a.weight(), "seed {seed}");
        let upper = top_down_distance(&a, &b).unwrap();
        assert_eq!(upper, top_down_by_definition(&a.nodes, &b.nodes), "seed {seed}");
        assert!(upper >= expected, "seed {seed}");
    }
}

#[test]
fn every_public_question_is_answered_exactly() {
    let larger = (0..12).map(|seed| {
        let mut random = Random::new(seed);
        let a = random.tree(300);
        let b = random.edited(&a, 2 + 2 * seed as usize);
        let distance = textbook(&a, &b);
        (seed, a, b, distance)
    });
    for (seed, a, b, expected) in pairs().chain(larger) {
        for options in [Kernel::Portable, Kernel::Vector].map(|kernel| Options::new().kernel(kernel)) {
            assert_eq!(
                [options.distance(&a, &b), options.distance(&b, &a)],
                [Ok(expected), Ok(expected)],
                "seed {seed}"
            );
            assert_eq!(cost_of(&a, &b, &options.mapping(&a, &b).unwrap()), expected, "seed {seed}");
            for limit in [0, expected / 2, expected.saturating_sub(1), expected, expected + 1, u64::MAX] {
                let within = (expected <= limit).then_some(expected);
                assert_eq!(options.bounded_distance(&a, &b, limit), Ok(within), "seed {seed}, limit {limit}");
                assert_eq!(options.is_within(&a, &b, limit), Ok(within.is_some()), "seed {seed}, limit {limit}");
            }
        }
    }
}

#[test]
fn join_and_matrix_agree_with_all_pairs() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let originals = [random.tree(5), random.tree(25), random.tree(30)];
        let trees: Vec<_> = (0..18).map(|copy| random.edited(&originals[copy % 3], copy % 5)).collect();
        let all = Array2::from_shape_fn((trees.len(), trees.len()), |(i, j)| textbook(&trees[i], &trees[j]));
        assert_eq!(matrix(&trees).unwrap(), all, "seed {seed}");
        for limit in [0, all[(0, 3)], all[(1, 2)]] {
            let within = all.indexed_iter().filter(|&((i, j), &distance)| i < j && distance <= limit);
            let expected: Vec<_> =
                within.map(|((first, second), &distance)| Match { first, second, distance }).collect();
            assert_eq!(join(&trees, limit).unwrap(), expected, "seed {seed}, limit {limit}");
        }
    }
}
