//! `unrender distance`: distances of listed pairs, a similarity join, or a matrix of pages.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use clap::{ArgGroup, ValueEnum};
use unrender::distance::{Error, Kernel, Labels, Options, Tree};

use super::Failure;

/// A matrix of this many pages takes 800 MB, and hours to fill.
const MAX_MATRIX_PAGES: usize = 10_000;
/// Buffers start at one size: each further size takes fresh pages from the allocator, which a short run feels.
const BUFFER_BYTES: usize = 64 << 10;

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
        let kernel = match kernel {
            KernelName::Textbook => Kernel::Textbook,
            KernelName::Portable => Kernel::Portable,
            KernelName::Vector => Kernel::Vector,
            KernelName::TopDown => Kernel::TopDown,
        };
        Options::new().kernel(kernel).memory_limit(u64::from(self.memory_limit.get()) << 20)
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

pub fn run(args: Args) -> Result<(), Failure> {
    let options = args.settings.options(args.kernel);
    let output = match (&args.pairs, &args.join, args.within) {
        (Some(path), _, _) => pairs(&TreeFile::open(path, &args.settings)?, args.threads, &options),
        (_, Some(path), Some(limit)) => {
            thread_pool(args.threads)?.install(|| join(&TreeFile::open(path, &args.settings)?, limit, &options))
        }
        _ => thread_pool(args.threads)?.install(|| matrix(&args.pages, if args.tsv { b'\t' } else { b',' }, &options)),
    }?;
    print(&output)
}

pub(super) fn thread_pool(threads: Option<NonZeroUsize>) -> Result<rayon::ThreadPool, Failure> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
    Ok(builder.build().map_err(|error| format!("cannot start the threads: {error}"))?)
}

pub(super) fn print(output: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush());
    let failure = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    failure.map_or(Ok(()), |error| Err(format!("cannot write the output: {error}").into()))
}

pub(super) fn explain(error: &Error) -> String {
    match error {
        Error::TooLarge { needed, .. } => format!("{error}; raise it with --memory-limit {}", needed.div_ceil(1 << 20)),
        _ => error.to_string(),
    }
}

/// Also names the two trees, out of many, that the error is about.
fn explain_among(error: &Error, names: &[String]) -> String {
    match *error {
        Error::TooLarge { places: Some((a, b)), .. } => format!("{} and {}: {}", names[a], names[b], explain(error)),
        _ => explain(error),
    }
}

fn pairs(file: &TreeFile, threads: Option<NonZeroUsize>, options: &Options) -> Result<String, Failure> {
    // Threads draw lines in order and finish what they drew, so the first bad line is always the one reported.
    let has_failed = AtomicBool::new(false);
    let work = || {
        let (mut labels, mut line) = (Labels::new(), Line::default());
        let mut distances = Vec::with_capacity(BUFFER_BYTES / size_of::<(usize, u64)>());
        let mut next = |line: &mut Line| {
            let Some((a, b)) = file.next_pair(line, &mut labels)? else { return Ok(None) };
            options.distance(&a, &b).map(Some).map_err(|error| file.fault(line, 0, &error))
        };
        while !has_failed.load(Ordering::Relaxed) {
            match next(&mut line) {
                Ok(Some(distance)) => distances.push((line.number, distance)),
                Ok(None) => break,
                Err(failure) => {
                    has_failed.store(true, Ordering::Relaxed);
                    return Err((line.number, failure));
                }
            }
        }
        Ok(distances)
    };
    // Starting a thread takes as long as hundreds of small pairs.
    let mut by_thread = match threads {
        Some(NonZeroUsize::MIN) => vec![work()],
        _ => thread_pool(threads)?.broadcast(|_| work()),
    };
    by_thread.sort_by_key(|outcome| outcome.as_ref().err().map(|&(line, _)| line));
    let mut distances = Vec::new();
    for outcome in by_thread {
        let mut more = outcome.map_err(|(_, failure)| failure)?;
        more.append(&mut distances);
        distances = more;
    }
    if !distances.is_sorted() {
        distances.sort();
    }
    let mut output = String::with_capacity(BUFFER_BYTES);
    for (_, distance) in distances {
        writeln!(output, "{distance}")?;
    }
    Ok(output)
}

fn join(file: &TreeFile, limit: u64, options: &Options) -> Result<String, Failure> {
    let (names, trees): (Vec<_>, Vec<_>) = file.trees()?.into_iter().unzip();
    let matches =
        options.join(&trees, limit).map_err(|error| format!("{}: {}", file.name, explain_among(&error, &names)))?;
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
    let distances = options.matrix(&trees).map_err(|error| explain_among(&error, &names))?;
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    writer.write_field("page")?;
    writer.write_record(&names)?;
    for (name, row) in names.iter().zip(distances.rows()) {
        writer.write_field(name)?;
        writer.write_record(row.iter().map(u64::to_string))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A text file of trees in bracket notation, from which threads draw one line at a time.
pub(super) struct TreeFile {
    name: String,
    weighted: bool,
    /// The rest of the file as UTF-8, and the number of lines before it.
    rest: Mutex<(Reader, usize)>,
}

type Reader = BufReader<Box<dyn Read + Send>>;

#[derive(Default)]
pub(super) struct Line {
    pub(super) number: usize,
    text: String,
}

/// Skips a byte order mark, and converts the text if the mark says that it is UTF-16.
fn as_utf8(source: Box<dyn Read + Send>) -> io::Result<Reader> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, source);
    let Some((encoding, mark)) = encoding_rs::Encoding::for_bom(reader.fill_buf()?) else { return Ok(reader) };
    reader.consume(mark);
    if encoding == encoding_rs::UTF_8 {
        return Ok(reader);
    }
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    // Replacement characters would make different labels equal.
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
    let text = text.ok_or_else(|| io::Error::other("not valid UTF-16"))?;
    Ok(BufReader::new(Box::new(Cursor::new(text.into_owned()))))
}

/// As `read_until`, whose search is not vectorised.
fn read_line(reader: &mut Reader, line: &mut Vec<u8>) -> io::Result<()> {
    loop {
        let buffered = match reader.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            buffered => buffered?,
        };
        let newline = memchr::memchr(b'\n', buffered);
        let taken = newline.map_or(buffered.len(), |at| at + 1);
        line.extend_from_slice(&buffered[..taken]);
        reader.consume(taken);
        if newline.is_some() || taken == 0 {
            return Ok(());
        }
    }
}

impl TreeFile {
    pub(super) fn open(path: &Path, settings: &Settings) -> Result<Self, Failure> {
        let (name, reader) = if path == Path::new("-") {
            ("standard input".to_owned(), as_utf8(Box::new(io::stdin())))
        } else {
            (path.display().to_string(), File::open(path).and_then(|file| as_utf8(Box::new(file))))
        };
        let reader = reader.map_err(|error| format!("cannot read {name}: {error}"))?;
        Ok(Self { name, weighted: settings.weighted, rest: Mutex::new((reader, 0)) })
    }

    /// Reads the next line that is not blank, if there is one.
    fn advance(&self, line: &mut Line) -> Result<bool, Failure> {
        loop {
            let mut bytes = std::mem::take(&mut line.text).into_bytes();
            bytes.clear();
            let read = {
                let (reader, lines) = &mut *self.rest.lock().unwrap_or_else(PoisonError::into_inner);
                *lines += 1;
                line.number = *lines;
                let read = read_line(reader, &mut bytes);
                if !bytes.ends_with(b"\n") {
                    // A terminal signals its end once, not once for each thread.
                    *reader.get_mut() = Box::new(io::empty());
                }
                read
            };
            read.map_err(|error| format!("cannot read {}: {error}", self.name))?;
            if bytes.is_empty() {
                return Ok(false);
            }
            line.text = String::from_utf8(bytes).map_err(|error| {
                let before = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
                self.fault_at(line, before.chars().count() + 1, "not valid UTF-8")
            })?;
            line.text.truncate(line.text.trim_end().len());
            if !line.text.is_empty() {
                return Ok(true);
            }
        }
    }

    pub(super) fn next_pair(&self, line: &mut Line, labels: &mut Labels) -> Result<Option<(Tree, Tree)>, Failure> {
        if !self.advance(line)? {
            return Ok(None);
        }
        let mut tabs = memchr::memchr_iter(b'\t', line.text.as_bytes());
        let Some(tab) = tabs.next() else {
            return Err(self.fault_at(line, line.text.chars().count() + 1, "expected a tab and a second tree"));
        };
        let end = tabs.next().unwrap_or(line.text.len());
        Ok(Some((self.tree(line, 0, tab, labels)?, self.tree(line, tab + 1, end, labels)?)))
    }

    /// One tree for each line, with the line's name.
    pub(super) fn trees(&self) -> Result<Vec<(String, Tree)>, Failure> {
        let (mut labels, mut line, mut trees) = (Labels::new(), Line::default(), Vec::new());
        while self.advance(&mut line)? {
            trees.push((format!("line {}", line.number), self.tree(&line, 0, line.text.len(), &mut labels)?));
        }
        Ok(trees)
    }

    fn tree(&self, line: &Line, start: usize, end: usize, labels: &mut Labels) -> Result<Tree, Failure> {
        let parse = if self.weighted { Tree::parse_weighted } else { Tree::parse };
        parse(&line.text[start..end], labels).map_err(|error| self.fault(line, start, &error))
    }

    /// Describes an error in the tree that starts at byte `start` of `line`.
    fn fault(&self, line: &Line, start: usize, error: &Error) -> Failure {
        let Error::Syntax { column, cause, .. } = error else {
            return format!("{}: line {}: {}", self.name, line.number, explain(error)).into();
        };
        self.fault_at(line, line.text[..start].chars().count() + column, cause)
    }

    fn fault_at(&self, line: &Line, column: usize, cause: &str) -> Failure {
        format!("{}: line {}, column {column}: {cause}", self.name, line.number).into()
    }
}
