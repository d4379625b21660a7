//! `unrender tree`, and the flags that say how pages are compared.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use unrender::distance::Tree;
use unrender::{Options, PageTree, Structure};

use super::Failure;

#[derive(Clone, Copy, ValueEnum)]
enum Parts {
    Both,
    Dom,
    Scripts,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Comparing pages")]
pub struct Comparing {
    /// What a page's tree is built from
    #[arg(long, value_enum, default_value = "both")]
    structure: Parts,
    /// Weigh all nodes alike, also those that every page shows
    #[arg(long)]
    no_zipf: bool,
}

impl Comparing {
    pub fn set(&self, options: &mut Options) {
        options.zipf_weights = !self.no_zipf;
        options.structure = match self.structure {
            Parts::Both => Structure::Both,
            Parts::Dom => Structure::Dom,
            Parts::Scripts => Structure::Scripts,
        };
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The page to print, one node a line after its weight
    page: PathBuf,
    /// Other pages of the site. What they show too weighs less
    others: Vec<PathBuf>,
    #[command(flatten)]
    comparing: Comparing,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if args.page.is_dir() {
        return Err(format!("{} is a folder; name one page first, and then the folder", args.page.display()).into());
    }
    let mut options = Options::default();
    args.comparing.set(&mut options);
    let inputs: Vec<&PathBuf> = [&args.page].into_iter().chain(&args.others).collect();
    let tree = unrender::page_trees(&inputs, &options)?.into_iter().next().ok_or("no page")??;
    Ok(write!(std::io::stdout().lock(), "{tree}")?)
}

/// The name and tree of each page. Files that are no pages are named on standard error.
pub fn page_trees(inputs: &[PathBuf]) -> Result<Vec<(String, Tree)>, Failure> {
    let named = |tree: PageTree| (tree.page().to_owned(), tree.to_tree());
    let readable = |tree: Result<PageTree, String>| tree.inspect_err(|reason| tell!("skipped {reason}")).ok();
    let trees: Vec<_> =
        unrender::page_trees(inputs, &Options::default())?.into_iter().filter_map(readable).map(named).collect();
    if trees.is_empty() {
        let inputs: Vec<String> = inputs.iter().map(|input| input.display().to_string()).collect();
        return Err(format!("no HTML pages in {}", inputs.join(", ")).into());
    }
    Ok(trees)
}
