mod bench;
mod distance;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use unrender::distance::Tree;

#[derive(Parser)]
enum Command {
    /// Tree edit distances between pages, or between trees in bracket notation
    Distance(distance::Args),
    /// Race the distance kernels on your own pages or trees
    Bench(bench::Args),
}

pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Distance(args) => distance::run(args),
        Command::Bench(args) => bench::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn page_trees(_inputs: &[PathBuf]) -> Result<Vec<(String, Tree)>, Box<dyn Error + Send + Sync>> {
    Err("this build cannot read pages".into())
}
