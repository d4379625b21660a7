//! The command line. It is in the library so that the Python package can offer it too.

/// Writes a line to standard error. Nobody may be listening, and `eprintln!` would panic then.
macro_rules! tell {
    ($($arguments:tt)*) => {{
        let _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", format_args!($($arguments)*)));
    }};
}

mod bench;
#[cfg(feature = "crawl")]
mod crawl;
mod distance;
mod extract;
mod publish;
mod request;
mod tree;

use std::error::Error;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tree::page_trees;

type Failure = Box<dyn Error + Send + Sync>;

/// Undoes a website's templates: crawled pages in, tables out
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  unrender run pages/ -o out/                        find the templates and write their tables
  unrender run shops/ -o out/ --want title,price     one table of these from every site
  unrender run crawl.warc.gz -o out/ --format xlsx   from an archive, into a workbook
  unrender apply out/wrappers.json new/ -o out2/     the same tables from new pages"
)]
enum Command {
    /// Find the templates of a set of pages, and write their data as tables
    Run(extract::Run),
    /// Write the tables of saved wrappers from new pages
    Apply(extract::Apply),
    /// Fetch a site, or the pages on a topic, into a WARC file
    #[cfg(feature = "crawl")]
    Crawl(crawl::Args),
    /// Turn an output folder into a static site with search, and Markdown files
    Publish(publish::Args),
    /// Select, drop and rename the tables and columns of saved wrappers
    Edit(request::Edit),
    /// Say how two wrapper files differ
    Diff(extract::Diff),
    /// Print the weighted tree that a page is compared by
    Tree(tree::Args),
    /// Tree edit distances between pages, or between trees in bracket notation
    Distance(distance::Args),
    /// Race the distance kernels on your own pages or trees
    Bench(bench::Args),
    #[cfg(all(feature = "scripts", unix))]
    #[command(hide = true)]
    ServeScript,
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Examples:
  unrender completions bash > ~/.local/share/bash-completion/completions/unrender
  unrender completions fish > ~/.config/fish/completions/unrender.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The first of `arguments` is the name of the program. `itself` starts it again, as a child process.
pub fn main(arguments: impl IntoIterator<Item = OsString>, itself: Vec<OsString>) -> ExitCode {
    // The xlsx crate panics where it cannot write. That is caught, and told as an error.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("rust_xlsxwriter")) {
            usual(panic);
        }
    }));
    let done = |()| ExitCode::SUCCESS;
    let outcome = match Command::parse_from(arguments) {
        Command::Run(args) => extract::run(args, &itself),
        Command::Apply(args) => extract::apply(args, &itself),
        #[cfg(feature = "crawl")]
        Command::Crawl(args) => crawl::run(args),
        Command::Publish(args) => publish::run(args).map(done),
        Command::Edit(args) => request::edit(args).map(done),
        Command::Diff(args) => extract::diff(args).map(done),
        Command::Tree(args) => tree::run(&args).map(done),
        Command::Distance(args) => distance::run(args).map(done),
        Command::Bench(args) => bench::run(args).map(done),
        #[cfg(all(feature = "scripts", unix))]
        Command::ServeScript => unrender::serve_script().map(done).map_err(Failure::from),
        Command::Completions { shell } => complete(shell).map(done),
    };
    outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        tell!("error: {error}");
        let is_wrong_call = matches!(error.downcast_ref(), Some(unrender::Error::BadOption(_)));
        ExitCode::from(if is_wrong_call { 2 } else { 1 })
    })
}

fn complete(shell: clap_complete::Shell) -> Result<(), Failure> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "unrender", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
