//! Reads what is under one input path, in an order that does not depend on the file system.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::archive::{self, Place};
use super::coding::Coding;
use super::httrack::{self, Saved};
use super::sniff::{self, Container};
use super::stream::Stream;
use super::{Flow, Outlet, PageFile, Reading, SCRATCH_PREFIX, held, scrapy};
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
        return archive::read(Stream::new(io::stdin()), Place::new("stdin".to_owned(), None), outlet);
    }
    // Where two inputs share the path below them, the later one has the whole path as its id.
    let id_of = |path: &Path, outlet: &Outlet<'_>| {
        let id = spell(below(input, path));
        if outlet.is_taken(&id) || outlet.archives.contains(&xxh3_64(id.as_bytes())) { spell(path) } else { id }
    };
    if is_pipe(input)? {
        return read_archive(input, id_of(input, outlet), outlet);
    }
    let (mut all, mut saved, reading) = (find(input, output), FxHashMap::default(), outlet.reading);
    let mut har_folder = (PathBuf::new(), false);
    loop {
        let group: Vec<_> = all.by_ref().take(GROUP_FILES).collect();
        if group.is_empty() {
            break;
        }
        let opened = group.into_par_iter().map(|(path, found)| (open(input, &path, found, reading), path));
        for (opened, path) in pool.install(|| opened.collect::<Vec<_>>()) {
            let id = id_of(&path, outlet);
            match (opened, saved.remove(&path)) {
                (_, Some(Saved::Done)) => {}
                _ if is_beside_har(&path, &mut har_folder) => outlet.held.files.push((id, path)),
                (Opened::Mirror, _) => httrack::read(&path, id_of, &mut saved, outlet)?,
                (Opened::Archive, _) => read_archive(&path, id, outlet)?,
                (Opened::Page(file), Some(Saved::From(url))) => outlet.send(file.named(id).at(&url))?,
                (Opened::Page(file), None) => outlet.send(file.named(id))?,
            }
        }
    }
    let files = std::mem::take(&mut outlet.held.files);
    let unclaimed: Vec<_> = files.into_iter().filter(|(id, _)| !outlet.held.is_claimed(id)).collect();
    unclaimed.into_iter().try_for_each(|(id, path)| read_archive(&path, id, outlet))
}

/// `known` is the last folder that was looked into, and whether it has a HAR file.
fn is_beside_har(path: &Path, known: &mut (PathBuf, bool)) -> bool {
    let is_body = path.file_name().and_then(|name| name.to_str()).is_some_and(held::is_attachment);
    let Some(folder) = path.parent().filter(|_| is_body) else { return false };
    if known.0 != folder {
        let mut names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        *known =
            (folder.to_owned(), names.any(|name| name.extension().is_some_and(|end| end.eq_ignore_ascii_case("har"))));
    }
    known.1
}

fn read_archive(path: &Path, id: String, outlet: &mut Outlet<'_>) -> Flow {
    outlet.archives.insert(xxh3_64(id.as_bytes()));
    match File::open(path) {
        Ok(file) => archive::read(Stream::new(file), Place::new(id, Some(path.to_owned())), outlet),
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

fn open(input: &Path, path: &Path, found: Found, reading: Reading) -> Opened {
    let skipped = |cause: String| Opened::Page(PageFile::skipped(String::new(), Skip::Unreadable(cause)));
    match found {
        Found::Mirror => Opened::Mirror,
        Found::Problem(cause) => skipped(cause),
        Found::ScrapyResponse => Opened::Page(scrapy::page(path)),
        Found::File if held::pages_above(&spell(below(input, path))).any(|page| input.join(page).is_file()) => {
            Opened::Page(PageFile::skipped(String::new(), Skip::PartOfPage))
        }
        Found::File => look_into(path, reading).unwrap_or_else(|error| skipped(error.to_string())),
    }
}

fn look_into(path: &Path, reading: Reading) -> io::Result<Opened> {
    let mut file = PageFile::skipped(spell(path), Skip::CrawlerFile);
    if httrack::is_cache_file(&file.id) {
        return Ok(Opened::Page(file));
    }
    let mut stream = Stream::new(File::open(path)?);
    if sniff::container(sniff::head(&mut stream), &file.id) == Some(Container::Gzip) {
        file.codings.push(Coding::Gzip);
        stream = stream.gunzipped();
    }
    let is_damaged = stream.next_error().is_some() || (stream.is_over() && !file.codings.is_empty());
    let head = sniff::head(&mut stream);
    if is_damaged || sniff::container(head, &file.id).is_some() {
        return Ok(Opened::Archive);
    }
    Ok(Opened::Page(match file.judge_head(head, reading) {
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
