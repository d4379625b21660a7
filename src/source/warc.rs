//! WARC files, and the ARC files before them: a run of records, each a header and a block.

use std::io::{self, BufRead, ErrorKind, Read};

use super::gunzip::SPOILT;
use super::headers::Headers;
use super::stream::{Stream, malformed};
use super::{Flow, Outlet, PageFile, Reading, secrets};
use crate::error::Skip;

const MAX_ARC_LINE_BYTES: u64 = 64 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Warc,
    Arc,
}

enum Block {
    /// Requests, and notes on the crawl.
    Bookkeeping,
    Response,
    /// A document without an HTTP header, of this media type.
    Resource(String),
    NoPage(Skip),
}

struct Record {
    url: String,
    length: u64,
    block: Block,
    is_cut: bool,
}

pub(super) fn read(stream: &mut Stream<'_>, dialect: Dialect, archive: &str, outlet: &mut Outlet<'_>) -> Flow {
    for number in 1.. {
        skip_blank(stream);
        if stream.is_over() {
            break;
        }
        let start = stream.position();
        let file = PageFile::record(archive, number);
        let id = file.id.clone();
        let header = if dialect == Dialect::Warc { warc_header(stream) } else { arc_header(stream) };
        match header.and_then(|record| read_block(stream, record, file, outlet.reading)) {
            Ok(file) => file.map_or(Ok(()), |file| outlet.send(file))?,
            Err(error) => {
                outlet.send_damage(&id, format_args!("in record {number}, {start} bytes into its contents"), &error)?;
                find_record(stream, dialect);
            }
        }
    }
    Ok(())
}

fn skip_blank(stream: &mut Stream<'_>) {
    stream.skip_while(|byte| byte.is_ascii_whitespace() || byte == 0);
}

fn read_block(stream: &mut Stream, record: Record, file: PageFile, reading: Reading) -> io::Result<Option<PageFile>> {
    let Record { url, length, block, is_cut } = record;
    let mut file = file.at(&url);
    file.is_cut = is_cut;
    let is_http = stream.peek(5).starts_with(b"HTTP/");
    let mut body = stream.take(length);
    let verdict = match block {
        Block::Bookkeeping => None,
        Block::Response if is_http => {
            let headers = Headers::read_response(&mut body)?;
            file.codings = headers.codings().collect();
            file.secrets =
                headers.all("set-cookie").flat_map(|value| secrets::in_header("set-cookie", value)).collect();
            Some(file.served(headers.status().unwrap_or(200), headers.media_type()))
        }
        Block::Response => Some(Ok(())),
        Block::Resource(media_type) => Some(file.served(200, &media_type)),
        Block::NoPage(reason) => Some(Err(reason)),
    };
    let file = match verdict {
        Some(Ok(())) => Some(file.filled_from(&mut body, reading)?),
        Some(Err(reason)) => Some(file.without(reason)),
        None => None,
    };
    let unread = body.limit();
    stream.skip(unread)?;
    check_end(stream)?;
    Ok(file)
}

/// A record is good only if it ends where it said it would, and the checksum of its gzip member holds.
fn check_end(stream: &mut Stream<'_>) -> io::Result<()> {
    let next = stream.peek(5);
    if next.first().is_some_and(|byte| !byte.is_ascii_whitespace()) && !next.starts_with(b"WARC/") {
        return Err(malformed("the record does not have the length that it declares"));
    }
    skip_blank(stream);
    if stream.next_error() == Some(SPOILT) { stream.fill_buf().map(drop) } else { Ok(()) }
}

fn warc_header(stream: &mut Stream<'_>) -> io::Result<Record> {
    if !stream.peek(5).starts_with(b"WARC/") {
        let is_cut = stream.fill_buf()?.len() < 5;
        return Err(if is_cut { ErrorKind::UnexpectedEof.into() } else { malformed("no record starts here") });
    }
    let headers = Headers::read(&mut *stream)?;
    let Some(length) = headers.get("content-length").and_then(|length| length.parse().ok()) else {
        return Err(if stream.is_over() { ErrorKind::UnexpectedEof.into() } else { malformed("it has no length") });
    };
    // wget follows a misprint in the standard, and writes angle brackets.
    let url = headers.get("warc-target-uri").unwrap_or_default().trim_matches(['<', '>']).to_owned();
    let block = match headers.get("warc-type").unwrap_or_default() {
        _ if url.starts_with("metadata:") => Block::Bookkeeping,
        // Browsertrix keeps its notes on each page under such names.
        "resource" if url.starts_with("urn:") && !headers.media_type().contains("html") => Block::Bookkeeping,
        "response" | "resource" | "continuation" if headers.get("warc-segment-number").is_some() => {
            Block::NoPage(Skip::unreadable("the record is split into segments"))
        }
        "response" => Block::Response,
        "resource" | "conversion" => Block::Resource(headers.media_type().to_owned()),
        "revisit" => Block::NoPage(Skip::Revisit),
        "warcinfo" | "request" | "metadata" => Block::Bookkeeping,
        _ => Block::NoPage(Skip::unreadable("the record is of no known type")),
    };
    Ok(Record { url, length, block, is_cut: headers.get("warc-truncated").is_some() })
}

/// One line, which opens with the address and ends with the length in both versions of the format.
fn arc_header(stream: &mut Stream<'_>) -> io::Result<Record> {
    let mut line = Vec::new();
    stream.take(MAX_ARC_LINE_BYTES).read_until(b'\n', &mut line)?;
    let line = String::from_utf8_lossy(&line);
    let fields: Vec<&str> = line.split_ascii_whitespace().collect();
    let [url, _, _, _, .., length] = fields[..] else { return Err(malformed("no record starts here")) };
    let length = length.parse().map_err(|_| malformed("it has no length"))?;
    let block = if url.starts_with("filedesc:") { Block::Bookkeeping } else { Block::Response };
    Ok(Record { url: url.to_owned(), length, block, is_cut: false })
}

fn find_record(stream: &mut Stream<'_>, dialect: Dialect) {
    let is_address = |next: &[u8]| next.starts_with(b"http://") || next.starts_with(b"https://");
    match dialect {
        Dialect::Warc => stream.skip_to(9, (0, b"WARC/1."), |next| next[8].is_ascii_whitespace()),
        Dialect::Arc => is_address(stream.peek(8)) || stream.skip_to(9, (0, b"\nhttp"), |next| is_address(&next[1..])),
    };
}
