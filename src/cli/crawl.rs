//! `unrender crawl`, and the crawl that `unrender run` starts with if it is given addresses.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::value_parser;
use unrender::{CrawlOptions, Error, Options, Summary};
use xxhash_rust::xxh3::xxh3_64;

use super::Failure;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  unrender crawl https://shop.example/ -o shop.warc.gz --exclude /cart
  unrender crawl https://news.example/ -o sky.warc.gz --topic 'telescope comet' --max-pages 1000

The same command resumes a crawl that was stopped.")]
pub struct Args {
    /// The addresses to start from: pages or sitemaps
    #[arg(required = true, value_name = "URL")]
    seeds: Vec<String>,
    /// The gzipped WARC file to write or resume; the crawl's state is kept beside it, in FILE.state
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Fetch first the links that promise most on these words
    #[arg(long, value_name = "WORDS")]
    topic: Option<String>,
    /// Share the crawl with other processes through this PostgreSQL database; each writes a file of its own
    #[arg(long, value_name = "postgres://...")]
    frontier: Option<String>,
    /// The most requests at a time, to all hosts together
    #[arg(long, value_name = "N", default_value_t = CrawlOptions::default().threads)]
    threads: usize,
    /// Leave out pages that are larger, after decompression
    #[arg(long, value_name = "N", default_value_t = CrawlOptions::default().max_page_bytes)]
    max_page_bytes: u64,
    /// Exit with status 3 if an address gave an error or no answer
    #[arg(long)]
    strict: bool,
    /// Print no progress and no summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten, next_help_heading = "Crawling")]
    crawling: Crawling,
}

/// The flags that `run` has too.
#[derive(clap::Args, Default, PartialEq)]
struct Crawling {
    /// Follow only links whose address matches; may be repeated
    #[arg(long, value_name = "REGEX")]
    include: Vec<String>,
    /// Follow no link whose address matches; may be repeated
    #[arg(long, value_name = "REGEX")]
    exclude: Vec<String>,
    /// Also follow links that leave the seeds' sites
    #[arg(long)]
    any_site: bool,
    /// Stop at this many HTML pages
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_pages: Option<u64>,
    /// The least pause between two requests to one host [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    delay: Option<Duration>,
    /// The most requests to one host at a time [default: 4]
    #[arg(long, value_name = "N")]
    connections: Option<usize>,
    /// The longest that one request may take [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds from 0 to 86400, such as 0.5")
}

impl Crawling {
    fn options(self) -> CrawlOptions {
        let Self { include, exclude, any_site, max_pages, .. } = self;
        let usual = CrawlOptions::default();
        let (delay, timeout) = (self.delay.unwrap_or(usual.delay), self.timeout.unwrap_or(usual.timeout));
        let connections = self.connections.unwrap_or(usual.connections);
        CrawlOptions { include, exclude, any_site, max_pages, delay, connections, timeout, ..usual }
    }
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let Args { topic, frontier, threads, max_page_bytes, crawling, .. } = args;
    let options =
        CrawlOptions { topic, frontier, threads, max_page_bytes, progress: !args.quiet, ..crawling.options() };
    let summary = unrender::crawl(&args.seeds, &args.output, &options)?;
    if !args.quiet {
        tell!("{summary}\nwritten to {}", args.output.display());
        if summary.new_pages == 0 && summary.queued == 0 && options.frontier.is_none() {
            tell!("that crawl was complete; delete the file to crawl anew");
        }
    }
    Ok(ExitCode::from(if args.strict && summary.failed > 0 { 3 } else { 0 }))
}

/// What `run` does about the addresses among its inputs.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Crawling, if an INPUT is a URL")]
pub(super) struct Fetching {
    /// Keep the crawled pages in this WARC file, or resume the crawl that it holds
    #[arg(long, value_name = "FILE")]
    archive: Option<PathBuf>,
    #[command(flatten)]
    crawling: Crawling,
}

fn as_seed(input: &Path) -> Option<&str> {
    let has_scheme = |text: &str, scheme| text.to_ascii_lowercase().starts_with(scheme);
    input.to_str().filter(|text| has_scheme(text, "http://") || has_scheme(text, "https://"))
}

impl Fetching {
    pub(super) fn run(self, inputs: &[PathBuf], output: &Path, options: &Options) -> Result<Summary, Failure> {
        let seeds: Vec<_> = inputs.iter().filter_map(|input| as_seed(input)).collect();
        let mut files: Vec<_> = inputs.iter().filter(|input| as_seed(input).is_none()).cloned().collect();
        if seeds.is_empty() && self != Self::default() {
            return Err(Error::BadOption("the flags for crawling need a URL among the inputs".to_owned()).into());
        } else if seeds.is_empty() {
            return Ok(unrender::run(&files, output, options)?);
        }
        let Options { max_page_bytes, progress, .. } = *options;
        let crawl = CrawlOptions { topic: options.topic.clone(), max_page_bytes, progress, ..self.crawling.options() };

        // The same command finds this folder again, so a run that was stopped does not fetch its pages twice.
        let output = std::path::absolute(output)?;
        let job = format!("{:?}", (&output, &seeds, &crawl.include, &crawl.exclude, crawl.any_site, &crawl.topic));
        let scratch = output.with_file_name(format!(".unrender-crawl-{:x}", xxh3_64(job.as_bytes())));
        let is_resumed = scratch.exists();
        let archive = self.archive.unwrap_or_else(|| scratch.join("crawl.warc.gz"));
        let crawled = unrender::crawl(&seeds, &archive, &crawl).inspect_err(|_| {
            if !is_resumed {
                let _ = fs::remove_dir_all(&scratch);
            }
        })?;
        if options.progress {
            tell!("{crawled}");
        }
        files.push(archive);
        let summary = unrender::run(&files, &output, options)?;
        let _ = fs::remove_dir_all(&scratch);
        Ok(summary)
    }
}
