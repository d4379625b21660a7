//! Races the kernels and the `apted` crate on generated trees. An element of throughput is a pair.

mod trees;

use std::hint::black_box;
use std::time::Duration;

use apted::{APTED, BracketStringInputParser, StringUnitCostModel};
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use trees::{Random, comb, page, weighted};
use unrender::distance::{Kernel, Labels, Options, Tree, is_within, join};

const PAGE_DEPTH: u32 = 7;
const RECORD_DEPTH: u32 = 3;

fn parse<const N: usize>(texts: &[[String; N]]) -> Vec<[Tree; N]> {
    let mut labels = Labels::new();
    let mut parse = |text: &String| Tree::parse_weighted(text, &mut labels).unwrap();
    texts.iter().map(|texts| texts.each_ref().map(&mut parse)).collect()
}

fn weigh(texts: &[[String; 2]]) -> Vec<[String; 2]> {
    texts.iter().map(|pair| pair.each_ref().map(|text| weighted(text))).collect()
}

/// Pairs of pages whose templates' numbers differ by `apart`.
fn pages(count: u64, apart: u64, depth: u32) -> Vec<[String; 2]> {
    (0..count).map(|at| [page(at, 2 * at, depth), page(at + apart, 2 * at + 1, depth)]).collect()
}

fn race(criterion: &mut Criterion, workload: &str, texts: &[[String; 2]]) {
    let (pairs, weighted_pairs) = (parse(texts), parse(&weigh(texts)));
    let distances = |kernel: Kernel, pairs: &[[Tree; 2]]| -> Vec<u64> {
        pairs.iter().map(|[a, b]| Options::new().kernel(kernel).distance(a, b).unwrap()).collect()
    };
    let parser = BracketStringInputParser::new();
    let peer_pairs: Vec<_> = texts.iter().map(|pair| pair.each_ref().map(|text| parser.from_string(text))).collect();
    let peer = || -> Vec<u64> {
        peer_pairs.iter().map(|[a, b]| APTED::new(StringUnitCostModel).compute_edit_distance(a, b) as u64).collect()
    };
    assert_eq!(distances(Kernel::Vector, &pairs), peer(), "{workload}");

    let mut group = criterion.benchmark_group(workload);
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(pairs.len() as u64));
    group.bench_function("apted", |bencher| bencher.iter(peer));
    for (name, kernel, pairs) in [
        ("textbook", Kernel::Textbook, &pairs),
        ("portable", Kernel::Portable, &pairs),
        ("vector", Kernel::Vector, &pairs),
        ("vector-weighted", Kernel::Vector, &weighted_pairs),
        ("top-down", Kernel::TopDown, &pairs),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| distances(kernel, black_box(pairs))));
    }
    group.finish();
}

fn kernels(criterion: &mut Criterion) {
    race(criterion, "similar", &pages(4, 0, PAGE_DEPTH));
    race(criterion, "different", &pages(4, 1, PAGE_DEPTH));
    race(criterion, "small", &pages(500, 1, RECORD_DEPTH));
    let sides: [fn(usize) -> bool; 3] = [|_| false, |_| true, |step| step % 2 == 0];
    race(criterion, "shapes", &sides.map(|side| [1, 2].map(|seed| comb(&mut Random(seed), 80, side))));
}

fn bounded(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("bounded");
    group.sampling_mode(SamplingMode::Flat);
    for (name, apart) in [("is-within-near", 0), ("is-within-far", 1)] {
        let pairs = parse(&weigh(&pages(40, apart, PAGE_DEPTH)));
        let is_near = |[a, b]: &&[Tree; 2]| is_within(a, b, (a.weight() + b.weight()) * 3 / 10).unwrap();
        group.throughput(Throughput::Elements(pairs.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| pairs.iter().filter(is_near).count()));
    }
    let site = parse(&(0..200).map(|number| [page(number % 20, number, PAGE_DEPTH)]).collect::<Vec<_>>());
    let site = site.as_flattened();
    group.throughput(Throughput::Elements((site.len() * (site.len() - 1) / 2) as u64));
    group.bench_function("join-within-50", |bencher| bencher.iter(|| join(site, 50).unwrap()));
    group.finish();
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = kernels, bounded
}
criterion_main!(benches);
