//! `unrender distance`: distances of listed pairs, a similarity join, or a matrix of pages.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Read, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{ArgGroup, ValueEnum};
use unrender::distance::{Error, Kernel, Labels, Options, Tree};

pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A matrix of this many pages takes 800 MB, and hours to fill.
const MAX_MATRIX_PAGES: usize = 10_000;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("input").required(true).args(["pages", "pairs", "join"])))]
pub struct Args {
    /// Pages, or folders of pages: prints the matrix of their weighted distances
    #[arg(value_name = "PAGE")]
    pages: Vec<PathBuf>,
    /// Print one distance for each line of FILE: two trees such as {a{b}{c}} and a tab between ("-" is standard input)
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// Print "i<TAB>j<TAB>distance" for the close pairs of FILE, which has one tree a line; trees count from 0
    #[arg(long, value_name = "FILE", requires = "within")]
    join: Option<PathBuf>,
    /// The greatest distance that --join prints
    #[arg(long, value_name = "T", conflicts_with_all = ["pages", "pairs"])]
    within: Option<u64>,
    /// How to compute distances
    #[arg(long, value_enum, default_value_t = KernelName::Vector)]
    kernel: KernelName,
    /// Separate the matrix's columns with tabs, not commas
    #[arg(long, conflicts_with_all = ["pairs", "join"])]
    tsv: bool,
    #[command(flatten)]
    settings: Settings,
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

/// The flags that `bench` has too.
#[derive(clap::Args)]
pub(super) struct Settings {
    /// Read a label that ends in a colon and a number from 1 to 255 as having that weight: {ul:3{li}}
    #[arg(long, conflicts_with = "pages")]
    weighted: bool,
    /// Refuse a pair whose tables need more than this many MiB; each thread works on one pair
    #[arg(long, value_name = "MIB", default_value = "1024")]
    memory_limit: NonZeroU32,
}

impl Settings {
    pub(super) fn options(&self, kernel: KernelName) -> Options {
        Options::new().kernel(kernel.into()).memory_limit(u64::from(self.memory_limit.get()) << 20)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum KernelName {
    /// Zhang and Shasha's algorithm with no shortcuts; exact and slow
    Textbook,
    /// The fast method without AVX2; exact
    Portable,
    /// The fast method with AVX2 where the processor has it; exact
    Vector,
    /// Maps a node only if its parent is mapped; an upper bound
    TopDown,
}

impl From<KernelName> for Kernel {
    fn from(name: KernelName) -> Self {
        match name {
            KernelName::Textbook => Self::Textbook,
            KernelName::Portable => Self::Portable,
            KernelName::Vector => Self::Vector,
            KernelName::TopDown => Self::TopDown,
        }
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    let options = args.settings.options(args.kernel);
    let output = thread_pool(args.threads)?.install(|| match (&args.pairs, &args.join, args.within) {
        (Some(path), _, _) => pairs(&TreeFile::read(path, &args.settings)?, &options),
        (_, Some(path), Some(limit)) => join(&TreeFile::read(path, &args.settings)?, limit, &options),
        _ => matrix(&args.pages, if args.tsv { b'\t' } else { b',' }, &options),
    })?;
    print(&output)
}

pub(super) fn thread_pool(threads: Option<NonZeroUsize>) -> Result<rayon::ThreadPool, Failure> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
    Ok(builder.build().map_err(|error| format!("cannot start the threads: {error}"))?)
}

pub(super) fn print(output: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

pub(super) fn explain(error: &Error) -> String {
    match error {
        Error::TooLarge { needed, .. } => format!("{error}; raise it with --memory-limit {}", needed.div_ceil(1 << 20)),
        _ => error.to_string(),
    }
}

/// Also names the two trees, out of many, that the error is about.
fn explain_among(error: &Error, name: impl Fn(usize) -> String) -> String {
    match *error {
        Error::TooLarge { places: Some((a, b)), .. } => format!("{} and {}: {}", name(a), name(b), explain(error)),
        _ => explain(error),
    }
}

fn pairs(file: &TreeFile, options: &Options) -> Result<String, Failure> {
    let lines: Vec<_> = file.lines().collect();
    // Threads draw lines in order and finish what they drew, so the first bad line is always the one reported.
    let next = AtomicUsize::new(0);
    let batch = (lines.len() / 256).clamp(1, 64);
    let by_thread = rayon::broadcast(|_| {
        let (mut labels, mut outcomes) = (Labels::new(), Vec::new());
        loop {
            let start = next.fetch_add(batch, Ordering::Relaxed);
            let Some(drawn) = lines.get(start..) else { return outcomes };
            for &line in drawn.iter().take(batch) {
                let outcome = file
                    .pair(line, &mut labels)
                    .and_then(|(a, b)| options.distance(&a, &b).map_err(|error| file.fault(line, 0, &error)));
                if outcome.is_err() {
                    next.fetch_max(lines.len(), Ordering::Relaxed);
                }
                outcomes.push((line.number, outcome));
            }
        }
    });
    let mut outcomes: Vec<_> = by_thread.into_iter().flatten().collect();
    outcomes.sort_by_key(|&(line, _)| line);
    let mut output = String::new();
    for (_, outcome) in outcomes {
        writeln!(output, "{}", outcome?)?;
    }
    Ok(output)
}

fn join(file: &TreeFile, limit: u64, options: &Options) -> Result<String, Failure> {
    let matches = options.join(&file.trees()?, limit).map_err(|error| {
        let lines: Vec<_> = file.lines().map(|line| line.number).collect();
        format!("{}: {}", file.name, explain_among(&error, |place| format!("line {}", lines[place])))
    })?;
    let mut output = String::new();
    for found in matches {
        writeln!(output, "{}\t{}\t{}", found.first, found.second, found.distance)?;
    }
    Ok(output)
}

fn matrix(pages: &[PathBuf], delimiter: u8, options: &Options) -> Result<String, Failure> {
    let (names, trees): (Vec<_>, Vec<_>) = super::page_trees(pages)?.into_iter().unzip();
    if trees.len() > MAX_MATRIX_PAGES {
        return Err(format!("a matrix takes at most {MAX_MATRIX_PAGES} pages, and there are {}", trees.len()).into());
    }
    let distances = options.matrix(&trees).map_err(|error| explain_among(&error, |place| names[place].clone()))?;
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    writer.write_field("page")?;
    writer.write_record(&names)?;
    for (name, row) in names.iter().zip(distances.rows()) {
        writer.write_field(name)?;
        writer.write_record(row.iter().map(u64::to_string))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A text file of trees in bracket notation.
pub(super) struct TreeFile {
    name: String,
    text: String,
    weighted: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl TreeFile {
    pub(super) fn read(path: &Path, settings: &Settings) -> Result<Self, Failure> {
        let (name, bytes) = if path == Path::new("-") {
            let mut bytes = Vec::new();
            ("standard input".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (path.display().to_string(), std::fs::read(path))
        };
        let bytes = bytes.map_err(|error| format!("cannot read {name}: {error}"))?;
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        // Replacement characters would make different labels equal.
        if is_malformed {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let (line, column) =
                (before.split('\n').count(), before.chars().rev().take_while(|&c| c != '\n').count() + 1);
            return Err(format!("{name}: line {line}, column {column}: not valid {}", encoding.name()).into());
        }
        // Most files are plain UTF-8, and a copy of one costs more than a second look at it.
        let text = match text {
            Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes)?,
            text => text.into_owned(),
        };
        Ok(Self { text, name, weighted: settings.weighted })
    }

    /// The lines that are not blank.
    pub(super) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', self.text.as_bytes()).chain([self.text.len()]);
        let lines = ends.map(move |end| self.text[std::mem::replace(&mut start, end + 1)..end].trim_end());
        (1..).zip(lines).filter(|(_, text)| !text.is_empty()).map(|(number, text)| Line { number, text })
    }

    pub(super) fn pair(&self, line: Line, labels: &mut Labels) -> Result<(Tree, Tree), Failure> {
        let column_end = |start: usize| {
            memchr::memchr(b'\t', &line.text.as_bytes()[start..]).map_or(line.text.len(), |len| start + len)
        };
        let tab = column_end(0);
        if tab == line.text.len() {
            let place = format!("{}: line {}, column {}", self.name, line.number, line.text.chars().count() + 1);
            return Err(format!("{place}: expected a tab and a second tree").into());
        }
        Ok((self.tree(line, 0, tab, labels)?, self.tree(line, tab + 1, column_end(tab + 1), labels)?))
    }

    pub(super) fn trees(&self) -> Result<Vec<Tree>, Failure> {
        let mut labels = Labels::new();
        self.lines().map(|line| self.tree(line, 0, line.text.len(), &mut labels)).collect()
    }

    fn tree(&self, line: Line, start: usize, end: usize, labels: &mut Labels) -> Result<Tree, Failure> {
        let parse = if self.weighted { Tree::parse_weighted } else { Tree::parse };
        parse(&line.text[start..end], labels).map_err(|error| self.fault(line, start, &error))
    }

    /// Describes an error in the tree that starts at byte `start` of `line`.
    fn fault(&self, line: Line, start: usize, error: &Error) -> Failure {
        let place = format!("{}: line {}", self.name, line.number);
        match error {
            Error::Syntax { column, cause, .. } => {
                format!("{place}, column {}: {cause}", line.text[..start].chars().count() + column).into()
            }
            _ => format!("{place}: {}", explain(error)).into(),
        }
    }
}
