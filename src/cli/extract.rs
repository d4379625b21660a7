//! `unrender run` and `unrender apply`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use unrender::{Format, Options, Summary, Wrappers};

use super::Failure;
use super::request::{Edits, Request};
use super::tree::Comparing;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  unrender run pages/ -o out/
  unrender run shop/ blog/ -o out/ --format jsonl --text
  unrender run shops/ -o out/ --want title,price,stock
  unrender run https://shop.example/ -o out/ --max-pages 200
  unrender run crawl.warc.gz -o out/ --format sqlite
  unrender run crawl.wacz -o out/ --postgres postgresql://me@localhost/shop
  xzcat pages.jsonl.xz | unrender run - -o out/ --format parquet

Exit status: 0 written, 1 failed, 2 wrong call, 3 written but not clean under --strict")]
pub struct Run {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    comparing: Comparing,
    #[cfg(feature = "crawl")]
    #[command(flatten)]
    fetching: super::crawl::Fetching,
}

#[derive(clap::Args)]
#[command(after_help = "Example:
  unrender apply out/wrappers.json new-pages/ -o new-out/ --strict")]
pub struct Apply {
    /// The wrappers.json of an earlier run
    wrappers: PathBuf,
    #[command(flatten)]
    common: Common,
    /// Also learn the templates that the wrappers lack
    #[arg(long, help_heading = "Repair")]
    learn_new: bool,
    /// Add a column for each field that the site newly shows
    #[arg(long, help_heading = "Repair")]
    add_fields: bool,
    /// Leave the wrappers as they are, also where the site has changed
    #[arg(long, help_heading = "Repair", conflicts_with = "add_fields")]
    no_repair: bool,
    #[command(flatten)]
    edits: Edits,
}

#[derive(clap::Args)]
#[command(after_help = "Example:
  unrender diff out/wrappers.json new-out/wrappers.json")]
pub struct Diff {
    /// The earlier wrappers.json
    old: PathBuf,
    /// The later one
    new: PathBuf,
}

#[derive(clap::Args)]
struct Common {
    /// Pages in HTML or JSON, folders, or archives (WARC, ARC, WACZ, zip, tar, HAR, MHTML, JSON Lines); - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The output folder: new, empty, or an earlier output, which is replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The file format of the tables
    #[arg(long, default_value = "csv", ignore_case = true, value_parser = format_parser())]
    format: Format,
    /// Also load the tables into this PostgreSQL database, in place of an earlier load
    #[arg(long, value_name = "URL")]
    postgres: Option<String>,
    /// The schema to load them into, created if it is missing [default: the current one]
    #[arg(long, value_name = "NAME", requires = "postgres")]
    postgres_schema: Option<String>,
    /// Keep the rows of earlier loads; a page that was seen before replaces its own
    #[arg(long, requires = "postgres")]
    postgres_append: bool,
    /// Add each page's title and main text to the pages table
    #[arg(long)]
    text: bool,
    /// Keep the columns that are left out as menus, template text or noise
    #[arg(long)]
    all_columns: bool,
    /// Take rows only from pages about these words; a crawl fetches such pages first
    #[arg(long, value_name = "WORDS")]
    topic: Option<String>,
    /// Also count nearly the same main text in another template as a copy
    #[arg(long)]
    reposts: bool,
    /// Do not run the scripts that write or decode a page's data
    #[arg(long)]
    no_scripts: bool,
    /// Take no rows from a page that copies an earlier one
    #[arg(long)]
    drop_duplicates: bool,
    /// Do not put an apostrophe before CSV text that a spreadsheet would run
    #[arg(long)]
    raw_csv: bool,
    /// Read all pages in this encoding, whatever they declare
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// The address of the input folder, for pages that were saved without theirs
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Exit with status 3 if a file was skipped, a page has no template, a field was lost or a value is in doubt
    #[arg(long)]
    strict: bool,
    /// How many doubts --strict allows: a count, or a share of the cells such as 0.1% [default: 0]
    #[arg(long, value_name = "N|P%", requires = "strict")]
    max_doubts: Option<Tolerance>,
    /// Take what the locators find, and confirm no value
    #[arg(long)]
    no_check: bool,
    /// Print no progress and no summary
    #[arg(short, long)]
    quiet: bool,
    /// Skip pages that are larger, after decompression
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = Options::default().max_page_bytes)]
    max_page_bytes: u64,
    /// Skip pages whose elements nest deeper
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = Options::default().max_depth)]
    max_depth: usize,
    /// Skip pages with more attributes on one element
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = Options::default().max_attributes)]
    max_attributes: usize,
    /// Skip pages whose nodes outnumber their bytes by more
    #[arg(long, value_name = "N", help_heading = "Limits", default_value_t = Options::default().max_extra_nodes)]
    max_extra_nodes: usize,
}

#[derive(Clone, Copy)]
enum Tolerance {
    Count(usize),
    Percent(f64),
}

impl std::str::FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let tolerance = match text.strip_suffix('%') {
            Some(share) => share.trim().parse().ok().filter(|share| (0.0..=100.0).contains(share)).map(Self::Percent),
            None => text.parse().ok().map(Self::Count),
        };
        tolerance.ok_or("give a count such as 10, or a share such as 0.1%")
    }
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["csv", "jsonl", "parquet", "sqlite", "xlsx"]).try_map(|name| name.parse::<Format>())
}

impl Common {
    fn options(&self, itself: &[OsString]) -> Options {
        let Self { format, text, all_columns, reposts, drop_duplicates, raw_csv, .. } = *self;
        let Self { max_page_bytes, max_depth, max_attributes, max_extra_nodes, .. } = *self;
        let limits = Options { max_page_bytes, max_depth, max_attributes, max_extra_nodes, ..Options::default() };
        let mut options = Options { format, text, all_columns, reposts, drop_duplicates, raw_csv, ..limits };
        options.postgres.clone_from(&self.postgres);
        options.postgres_schema.clone_from(&self.postgres_schema);
        options.postgres_append = self.postgres_append;
        options.topic.clone_from(&self.topic);
        options.encoding.clone_from(&self.encoding);
        options.base_url.clone_from(&self.base_url);
        options.threads = self.threads.unwrap_or_default();
        options.progress = !self.quiet;
        options.check = !self.no_check;
        if cfg!(all(feature = "scripts", unix)) && !self.no_scripts && !itself.is_empty() {
            options.script_command = [itself, &["serve-script".into()]].concat();
        }
        options
    }

    fn close(&self, summary: &Summary) -> ExitCode {
        if !self.quiet {
            let report = self.output.join("report.html");
            tell!("{summary}written to {}; open {} to look through it", self.output.display(), report.display());
        }
        summary.notes.iter().for_each(|note| tell!("note: {note}"));
        let has_doubts = match self.max_doubts.unwrap_or(Tolerance::Count(0)) {
            Tolerance::Count(most) => summary.doubts > most,
            Tolerance::Percent(most) => 100.0 * summary.doubts as f64 > most * summary.cells as f64,
        };
        let has_gaps = summary.skipped + summary.unmatched + summary.lost.len() > 0;
        ExitCode::from(if self.strict && (has_gaps || has_doubts) { 3 } else { 0 })
    }
}

pub fn run(args: Run, itself: &[OsString]) -> Result<ExitCode, Failure> {
    let (common, mut options) = (&args.common, args.common.options(itself));
    args.comparing.set(&mut options);
    args.request.set(&mut options)?;
    #[cfg(feature = "crawl")]
    let summary = args.fetching.run(&common.inputs, &common.output, &options)?;
    #[cfg(not(feature = "crawl"))]
    let summary = unrender::run(&common.inputs, &common.output, &options)?;
    Ok(common.close(&summary))
}

pub fn apply(args: Apply, itself: &[OsString]) -> Result<ExitCode, Failure> {
    let Apply { wrappers, common, learn_new, add_fields, no_repair, edits } = args;
    let options = Options { learn_new, add_fields, repair: !no_repair, ..common.options(itself) };
    Ok(common.close(&edits.load(&wrappers)?.apply(&common.inputs, &common.output, &options)?))
}

pub fn diff(Diff { old, new }: Diff) -> Result<(), Failure> {
    let changes = Wrappers::load(old)?.diff(&Wrappers::load(new)?);
    let text = if changes.is_empty() { "no differences".to_owned() } else { changes.join("\n") };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}
