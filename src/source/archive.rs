//! Opens a stream as whatever it turns out to be. Archives call this for each of their members.

use std::io::BufRead;
use std::path::PathBuf;

use encoding_rs_io::DecodeReaderBytes;

use super::sniff::{self, Container};
use super::stream::Stream;
use super::unzstd::Unzstd;
use super::{Flow, Outlet, PageFile, har, httrack, json, mhtml, tar, warc, zip};
use crate::error::Skip;

/// Enough for a gzipped WARC file in a WACZ file in a gzipped tar file. An archive can hold itself.
const MAX_DEPTH: usize = 6;

/// Where a stream stands among the inputs.
pub(super) struct Place {
    pub id: String,
    /// If it is a file on disk.
    pub path: Option<PathBuf>,
    container_len: usize,
    depth: usize,
}

impl Place {
    pub fn new(id: String, path: Option<PathBuf>) -> Self {
        Self { id, path, container_len: 0, depth: 0 }
    }

    pub fn member(&self, name: &[u8]) -> Self {
        let name = String::from_utf8_lossy(name).replace('\\', "/");
        let id = format!("{}/{}", self.id, name.trim_start_matches("./").trim_start_matches('/'));
        Self { container_len: self.id.len() + 1, id, path: None, depth: self.depth + 1 }
    }

    pub fn file(&self, reason: Skip) -> PageFile {
        let mut file = PageFile::skipped(self.id.clone(), reason);
        file.container_len = self.container_len;
        file
    }
}

/// Reads an input, with all that had to wait for its end.
pub(super) fn read(stream: Stream<'_>, place: Place, outlet: &mut Outlet<'_>) -> Flow {
    open(stream, place, outlet)?;
    outlet.release()
}

pub(super) fn read_member(mut stream: Stream<'_>, place: Place, outlet: &mut Outlet<'_>) -> Flow {
    let is_plain = |head: &[u8]| matches!(sniff::container(head, ""), None | Some(Container::Json));
    if outlet.should_hold(&place.id) && is_plain(sniff::head(&mut stream)) {
        return outlet.hold(&mut stream, place);
    }
    open(stream, place, outlet)
}

pub(super) fn open(mut stream: Stream<'_>, place: Place, outlet: &mut Outlet<'_>) -> Flow {
    if httrack::is_cache_file(&place.id) {
        return outlet.send(place.file(Skip::CrawlerFile));
    } else if outlet.belongs_to_saved_page(&place.id) {
        return outlet.send(place.file(Skip::PartOfPage));
    }
    while let Err(error) = stream.fill_buf() {
        outlet.send_damage(&place.id, "at its start", &error)?;
        if stream.is_over() {
            return Ok(());
        }
    }
    let (stream, depth) = (&mut stream, place.depth + 1);
    match sniff::container(sniff::head(stream), &place.id) {
        None => outlet.send(page(stream, &place, outlet)),
        Some(_) if depth > MAX_DEPTH => outlet.send(place.file(Skip::NestedTooDeep(MAX_DEPTH))),
        Some(Container::Gzip) => open(Stream::new(stream).gunzipped(), Place { depth, ..place }, outlet),
        Some(Container::Zstd) => open(Stream::new(Unzstd::new(stream)), Place { depth, ..place }, outlet),
        Some(Container::Utf16) => open(Stream::new(DecodeReaderBytes::new(stream)), Place { depth, ..place }, outlet),
        Some(Container::Zip) => zip::read(stream, &place, outlet),
        Some(Container::Tar) => tar::read(stream, &place, outlet),
        Some(Container::Warc) => warc::read(stream, warc::Dialect::Warc, &place.id, outlet),
        Some(Container::Arc) => warc::read(stream, warc::Dialect::Arc, &place.id, outlet),
        Some(Container::Har) => har::read(stream, &place, outlet),
        Some(Container::Json) => json::read(stream, &place, outlet),
        Some(Container::Mhtml) => outlet.send(mhtml::page(stream, place.file(Skip::NotHtml), outlet.reading)),
    }
}

fn page(stream: &mut Stream<'_>, place: &Place, outlet: &Outlet<'_>) -> PageFile {
    let file = place.file(Skip::Empty);
    match file.judge_head(sniff::head(stream), outlet.reading) {
        Ok(()) => file.filled_from(stream, outlet.reading).unwrap_or_else(|error| place.file(Skip::unreadable(error))),
        Err(reason) => file.without(reason),
    }
}
