//! Turns folders, archives and a caller's own pages into one stream of [`PageFile`]s.
//!
//! This runs on one thread, so it only frames the pages. Reading a file and undoing a content coding
//! wait for [`PageFile::read`], which runs on all threads.

pub(crate) mod address;
mod archive;
pub(crate) mod coding;
mod file;
mod gunzip;
mod har;
mod headers;
mod held;
mod httrack;
mod json;
mod mhtml;
mod pages;
mod scrapy;
pub(crate) mod secrets;
mod sniff;
pub(crate) mod store;
mod stream;
mod tar;
mod unzstd;
mod walk;
mod warc;
mod zip;

use encoding_rs::Encoding;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Skip};
use crate::options::Options;
pub(crate) use file::{PageFile, Raw};
pub(crate) use httrack::mirrored_from;
pub use pages::{Page, Pages};
pub(crate) use sniff::json_in;

/// Opens the name of the folder in which an output is built. It is never an input.
pub(crate) const SCRATCH_PREFIX: &str = ".unrender-";

/// How a job wants its bytes read.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub max_bytes: u64,
    /// Overrules what the pages declare.
    pub encoding: Option<&'static Encoding>,
}

impl Reading {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let known = |label: &String| {
            let unknown = format!("\"{label}\" is no known encoding; try utf-8, windows-1252, gbk or shift_jis");
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or(Error::BadOption(unknown))
        };
        // Places in a page's text are 32-bit numbers, and decoding can triple its size.
        let max_bytes = options.max_page_bytes.min(1 << 30);
        Ok(Self { max_bytes, encoding: options.encoding.as_ref().map(known).transpose()? })
    }
}

/// An error ends the job. What is wrong with an input is no such error: it is passed on as a skipped file.
type Flow = Result<(), Error>;

/// Hands on what the containers hold, each under an id of its own.
struct Outlet<'a> {
    reading: Reading,
    receiver: &'a mut dyn FnMut(PageFile) -> Flow,
    /// The hashes of the ids so far.
    taken: FxHashSet<u64>,
    /// The same for the archives so far, whose ids open those of their members.
    archives: FxHashSet<u64>,
    held: held::Held,
}

impl Outlet<'_> {
    fn is_taken(&self, id: &str) -> bool {
        self.taken.contains(&xxh3_64(id.as_bytes()))
    }

    fn send(&mut self, mut file: PageFile) -> Flow {
        if self.belongs_to_saved_page(&file.id) {
            file = file.without(Skip::PartOfPage);
        }
        while !self.taken.insert(xxh3_64(file.id.as_bytes())) {
            file.id = format!("{}#{}", file.id, self.taken.len() + 1);
        }
        (self.receiver)(file)
    }

    /// "Save page as" puts a page's frames and images in a folder beside it.
    fn belongs_to_saved_page(&self, id: &str) -> bool {
        held::pages_above(id).any(|page| self.is_taken(&page))
    }

    fn send_damage(&mut self, id: &str, place: impl std::fmt::Display, cause: &std::io::Error) -> Flow {
        let problem = match cause.kind() {
            std::io::ErrorKind::UnexpectedEof => format!("cut off {place}"),
            _ => format!("damaged {place}: {cause}"),
        };
        self.send(PageFile::skipped(id.to_owned(), Skip::BrokenArchive(problem)))
    }
}
