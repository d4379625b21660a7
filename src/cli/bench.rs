//! `unrender bench`: races the kernels on the user's own pages or trees.

use std::fmt::Write as _;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{ArgGroup, ValueEnum};
use rayon::prelude::*;
use unrender::distance::{Kernel, Labels, Measurement, Options, Tree};

use super::Failure;
use super::distance::{KernelName, Line, Settings, TreeFile, explain, print, thread_pool};

/// A kernel that finishes sooner runs again, and its best round counts.
const LEAST_TIME: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
#[command(group(ArgGroup::new("input").required(true).args(["pages", "pairs", "trees"])))]
pub struct Args {
    /// Pages, or folders of pages, to compare with each other as weighted trees
    #[arg(value_name = "PAGE")]
    pages: Vec<PathBuf>,
    /// Race on FILE, each line of which is two trees such as {a{b}{c}} and a tab between
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// Race on pairs of the trees in FILE, which has one tree a line
    #[arg(long, value_name = "FILE")]
    trees: Option<PathBuf>,
    /// Race on at most this many pairs, spread evenly over the input
    #[arg(long, value_name = "N", default_value = "100")]
    max_pairs: NonZeroUsize,
    /// The kernels to race, with commas between
    #[arg(long, value_enum, value_delimiter = ',', default_value = "textbook,portable,vector,top-down")]
    kernel: Vec<KernelName>,
    #[command(flatten)]
    settings: Settings,
    /// Threads to use
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
}

struct Workload {
    trees: Vec<(String, Tree)>,
    pairs: Vec<(usize, usize)>,
}

struct Lap {
    kernel: KernelName,
    time: Duration,
    measurements: Vec<Measurement>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let workload = Workload::read(&args)?;
    if workload.pairs.is_empty() {
        return Err("there is no pair to race on: give at least two pages or trees".into());
    }
    let pool = thread_pool(Some(args.threads))?;
    let race = |&kernel: &KernelName| pool.install(|| workload.race(kernel, &args.settings.options(kernel)));
    let laps = args.kernel.iter().map(race).collect::<Result<Vec<_>, _>>()?;
    let exact: Vec<_> = laps.iter().filter(|lap| lap.kernel != KernelName::TopDown).collect();
    for lap in exact.iter().skip(1) {
        workload.check_agreement(exact[0], lap)?;
    }

    let nodes: usize = workload.pairs.iter().map(|&(a, b)| workload.trees[a].1.len() + workload.trees[b].1.len()).sum();
    let count = workload.pairs.len();
    let avx2 = if Kernel::Vector.is_accelerated() { "yes" } else { "no" };
    let mut output =
        format!("pairs: {count}, nodes a tree: {}, threads: {}, AVX2: {avx2}\n\n", nodes / (2 * count), args.threads);
    let [kernel, seconds, pair_rate, cells, cell_rate] = ["kernel", "seconds", "pairs/s", "cells", "cells/s"];
    writeln!(output, "{kernel:<9} {seconds:>10} {pair_rate:>12} {cells:>15} {cell_rate:>15} {:>9}", "speed")?;
    for lap in &laps {
        let seconds = lap.time.as_secs_f64();
        let cells: u64 = lap.measurements.iter().map(|measurement| measurement.cells).sum();
        let (pair_rate, cell_rate) = (count as f64 / seconds, cells as f64 / seconds);
        let (name, speed) = (name(lap.kernel), laps[0].time.as_secs_f64() / seconds);
        writeln!(output, "{name:<9} {seconds:>10.6} {pair_rate:>12.1} {cells:>15} {cell_rate:>15.0} {speed:>8.1}x")?;
    }
    if exact.len() > 1 {
        writeln!(output, "\nThe exact kernels agree on every pair.")?;
    }
    print(&output)
}

fn name(kernel: KernelName) -> String {
    kernel.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// At most `most` of the numbers below `count`, evenly spaced.
fn spread(count: usize, most: NonZeroUsize) -> impl Iterator<Item = usize> {
    let taken = count.min(most.get());
    (0..taken).map(move |at| (at as u128 * count as u128 / taken as u128) as usize)
}

impl Workload {
    fn read(args: &Args) -> Result<Self, Failure> {
        if let Some(path) = &args.pairs {
            let (file, mut labels) = (TreeFile::open(path, &args.settings)?, Labels::new());
            let (mut line, mut trees) = (Line::default(), Vec::new());
            while let Some((a, b)) = file.next_pair(&mut line, &mut labels)? {
                trees.extend([(format!("the first tree of line {}", line.number), a), ("the second".to_owned(), b)]);
            }
            let pairs = spread(trees.len() / 2, args.max_pairs).map(|pair| (2 * pair, 2 * pair + 1)).collect();
            return Ok(Self { trees, pairs });
        }
        let trees: Vec<_> = match &args.trees {
            Some(path) => TreeFile::open(path, &args.settings)?.trees()?,
            None => super::page_trees(&args.pages)?,
        };
        // Pairs are numbered (0, 1), (0, 2), (1, 2), (0, 3) and so on.
        let numbered = |number: usize| {
            let later = (8 * number + 1).isqrt().div_ceil(2);
            (number - later * (later - 1) / 2, later)
        };
        let pairs = spread(trees.len() * trees.len().saturating_sub(1) / 2, args.max_pairs).map(numbered).collect();
        Ok(Self { trees, pairs })
    }

    fn describe(&self, (a, b): (usize, usize)) -> String {
        format!("{} and {}", self.trees[a].0, self.trees[b].0)
    }

    fn race(&self, kernel: KernelName, options: &Options) -> Result<Lap, Failure> {
        let measure = |&(a, b): &(usize, usize)| {
            let fault = |error| format!("{} kernel, {}: {}", name(kernel), self.describe((a, b)), explain(&error));
            options.measure(&self.trees[a].1, &self.trees[b].1).map_err(fault)
        };
        let (start, mut best) = (Instant::now(), Duration::MAX);
        loop {
            let round = Instant::now();
            let measurements = self.pairs.par_iter().map(measure).collect::<Result<_, _>>()?;
            best = best.min(round.elapsed());
            if start.elapsed() >= LEAST_TIME {
                return Ok(Lap { kernel, time: best.max(Duration::from_nanos(1)), measurements });
            }
        }
    }

    fn check_agreement(&self, first: &Lap, second: &Lap) -> Result<(), Failure> {
        let differs = |&at: &usize| first.measurements[at].distance != second.measurements[at].distance;
        let Some(at) = (0..self.pairs.len()).find(differs) else { return Ok(()) };
        let answer = |lap: &Lap| format!("{} gives {}", name(lap.kernel), lap.measurements[at].distance);
        let pair = self.describe(self.pairs[at]);
        Err(format!("the kernels disagree on {pair}, which is a bug: {}, {}", answer(first), answer(second)).into())
    }
}
