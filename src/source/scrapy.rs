//! Scrapy's HTTP cache: a folder for each response. Its `pickled_meta` is code, and is never opened.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::PageFile;
use super::coding::Coding;
use super::headers::Headers;
use super::sniff::GZIP;
use super::stream::{Stream, malformed};
use crate::error::Skip;

const BODY: &str = "response_body";
const MAX_META_BYTES: u64 = 1 << 20;

pub(super) fn is_response(folder: &Path) -> bool {
    folder.join(BODY).is_file() && folder.join("meta").is_file()
}

pub(super) fn page(folder: &Path) -> PageFile {
    let mut file = PageFile::skipped(String::new(), Skip::Empty);
    // The folders are named by hashes, which say nothing about the page.
    file.container_len = usize::MAX;
    describe(folder, file.clone()).unwrap_or_else(|error| file.without(Skip::unreadable(error)))
}

fn describe(folder: &Path, file: PageFile) -> io::Result<PageFile> {
    let (meta, is_gzipped) = read(&folder.join("meta"))?;
    let meta = String::from_utf8_lossy(&meta);
    let url = entry(&meta, "response_url").or_else(|| entry(&meta, "url"));
    let status = entry(&meta, "status").and_then(|status| status.parse().ok());
    let (url, status) = url.zip(status).ok_or_else(|| malformed("its meta file has no url or no status"))?;
    let headers = Headers::new(&read(&folder.join("response_headers"))?.0);
    let mut file = file.at(&url.replace("\\\\", "\\"));
    file.codings = headers.codings().chain(is_gzipped.then_some(Coding::Gzip)).collect();
    Ok(match file.served(status, headers.media_type()) {
        Ok(()) => file.on_disk(folder.join(BODY)),
        Err(reason) => file.without(reason),
    })
}

/// With `HTTPCACHE_GZIP`, every file is gzipped under its usual name.
fn read(path: &Path) -> io::Result<(Vec<u8>, bool)> {
    let (mut stream, mut bytes) = (Stream::new(File::open(path)?), Vec::new());
    let is_gzipped = stream.peek(GZIP.len()).starts_with(GZIP);
    (if is_gzipped { stream.gunzipped() } else { stream }).take(MAX_META_BYTES).read_to_end(&mut bytes)?;
    Ok((bytes, is_gzipped))
}

/// A string or a number in the `repr` of a Python dictionary.
fn entry<'a>(meta: &'a str, key: &str) -> Option<&'a str> {
    let value = meta.split_once(&format!("'{key}': "))?.1;
    match value.chars().next()? {
        quote @ ('\'' | '"') => value[1..].split(quote).next(),
        _ => value.split([',', '}']).next(),
    }
}
