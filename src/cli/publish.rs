//! `unrender publish`.

use std::path::PathBuf;

use unrender::PublishOptions;

use super::Failure;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  unrender run pages/ -o out/ --text && unrender publish out/ -o site/
  unrender publish out/ -o site/ --title 'Night sky' --topic 'comet meteor' --topic telescope")]
pub struct Args {
    /// The output folder of a run, best made with --text
    #[arg(value_name = "OUT")]
    tables: PathBuf,
    /// The folder for the library: new, empty, or an earlier library, whose addresses keep working
    #[arg(short, long, value_name = "SITE")]
    output: PathBuf,
    /// The library's name
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// A topic to browse by; may be repeated [default: topics found in the items]
    #[arg(long, value_name = "WORDS")]
    topic: Vec<String>,
    /// Print no summary
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let options = PublishOptions { title: args.title, topics: args.topic };
    let summary = unrender::publish(&args.tables, &args.output, &options)?;
    if !args.quiet {
        tell!("{summary}\nopen {}", args.output.join("index.html").display());
    }
    Ok(())
}
