//! Reads what is under one input path, in an order that does not depend on the file system.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::archive::{self, Place};
use super::coding::Coding;
use super::httrack::{self, Saved};
use super::sniff::{self, Container, HEAD_BYTES};
use super::stream::Stream;
use super::{Flow, Outlet, PageFile, Reading, SCRATCH_PREFIX, scrapy};
use crate::error::{Error, Skip};

const STANDARD_INPUT: &str = "-";
/// How many files are looked into at once, on all threads.
const GROUP_FILES: usize = 1024;

enum Found {
    File,
    ScrapyResponse,
    Mirror,
    Problem(String),
}

enum Opened {
    Page(PageFile),
    Archive,
    Mirror,
}

pub(super) fn is_pipe(input: &Path) -> Result<bool, Error> {
    let is_other = |kind: fs::Metadata| !kind.is_file() && !kind.is_dir();
    Ok(input == Path::new(STANDARD_INPUT) || is_other(fs::metadata(input).map_err(Error::io(input))?))
}

pub(super) fn read(input: &Path, output: Option<&Path>, pool: &ThreadPool, outlet: &mut Outlet<'_>) -> Flow {
    if input == Path::new(STANDARD_INPUT) {
        return archive::read(Stream::new(io::stdin()), Place::new("stdin".to_owned()), outlet);
    }
    // Where two inputs share the path below them, the later one has the whole path as its id.
    let id_of = |path: &Path, outlet: &Outlet<'_>| {
        let id = spell(below(input, path));
        if outlet.is_taken(&id) || outlet.archives.contains(&id) { spell(path) } else { id }
    };
    if is_pipe(input)? {
        return read_archive(input, id_of(input, outlet), outlet);
    }
    let (mut all, mut saved, reading) = (find(input, output), FxHashMap::default(), outlet.reading);
    loop {
        let group: Vec<_> = all.by_ref().take(GROUP_FILES).collect();
        if group.is_empty() {
            return Ok(());
        }
        let opened = group.into_par_iter().map(|(path, found)| (open(&path, found, reading), path));
        for (opened, path) in pool.install(|| opened.collect::<Vec<_>>()) {
            let id = id_of(&path, outlet);
            match (opened, saved.remove(&path)) {
                (_, Some(Saved::Done)) => {}
                (Opened::Mirror, _) => httrack::read(&path, id_of, &mut saved, outlet)?,
                (Opened::Archive, _) => read_archive(&path, id, outlet)?,
                (Opened::Page(file), Some(Saved::From(url))) => outlet.send(file.named(id).at(&url))?,
                (Opened::Page(file), None) => outlet.send(file.named(id))?,
            }
        }
    }
}

fn read_archive(path: &Path, id: String, outlet: &mut Outlet<'_>) -> Flow {
    outlet.archives.insert(id.clone());
    match File::open(path) {
        Ok(file) => archive::read(Stream::new(file), Place::new(id), outlet),
        Err(error) => outlet.send(PageFile::skipped(id, Skip::unreadable(error))),
    }
}

fn find(input: &Path, output: Option<&Path>) -> impl Iterator<Item = (PathBuf, Found)> {
    let output = output.and_then(|folder| folder.canonicalize().ok());
    let mut walk = WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter();
    std::iter::from_fn(move || {
        loop {
            let entry = match walk.next()? {
                Ok(entry) => entry,
                Err(error) => {
                    let cause = error.io_error().map_or("a loop of symbolic links".to_owned(), ToString::to_string);
                    return Some((error.path().unwrap_or(input).to_owned(), Found::Problem(cause)));
                }
            };
            let is_ours = || {
                entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX)
                    || output.is_some() && entry.path().canonicalize().ok() == output
            };
            if entry.file_type().is_file() {
                return Some((entry.into_path(), Found::File));
            } else if !entry.file_type().is_dir() {
                return Some((entry.into_path(), Found::Problem("not a regular file".to_owned())));
            } else if entry.depth() > 0 && is_ours() {
                walk.skip_current_dir();
            } else if scrapy::is_response(entry.path()) {
                walk.skip_current_dir();
                return Some((entry.into_path(), Found::ScrapyResponse));
            } else if httrack::is_mirror(entry.path()) {
                return Some((entry.into_path(), Found::Mirror));
            }
        }
    })
}

fn open(path: &Path, found: Found, reading: Reading) -> Opened {
    let skipped = |cause: String| Opened::Page(PageFile::skipped(String::new(), Skip::Unreadable(cause)));
    match found {
        Found::Mirror => Opened::Mirror,
        Found::Problem(cause) => skipped(cause),
        Found::ScrapyResponse => Opened::Page(scrapy::page(path)),
        Found::File => look_into(path, reading).unwrap_or_else(|error| skipped(error.to_string())),
    }
}

fn look_into(path: &Path, reading: Reading) -> io::Result<Opened> {
    let mut file = PageFile::skipped(spell(path), Skip::CrawlerFile);
    if httrack::is_cache_file(&file.id) {
        return Ok(Opened::Page(file));
    }
    let mut head = Vec::with_capacity(HEAD_BYTES);
    File::open(path)?.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    if sniff::container(&head) == Some(Container::Gzip) {
        file.codings.push(Coding::GzipFile);
        head = Stream::new(File::open(path)?).gunzipped().peek(HEAD_BYTES).to_vec();
        if head.is_empty() {
            return Ok(Opened::Archive);
        }
    }
    if sniff::container(&head).is_some() {
        return Ok(Opened::Archive);
    }
    Ok(Opened::Page(match file.judge_head(&head, reading) {
        Ok(()) => file.on_disk(path.to_owned()),
        Err(reason) => file.without(reason),
    }))
}

fn below<'a>(input: &Path, path: &'a Path) -> &'a Path {
    match path.strip_prefix(input) {
        Ok(below) if !below.as_os_str().is_empty() => below,
        _ => path.file_name().map_or(path, Path::new),
    }
}

fn spell(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
