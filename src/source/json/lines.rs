//! JSON Lines, and arrays with an item on each line, as Scrapy writes them. A broken line costs only itself.

use std::io::{self, BufRead};

use serde_json::Value;

use super::envelope::{self, Among};
use super::values::{mend_surrogates, readable};
use crate::error::Skip;
use crate::source::file::Charset;
use crate::source::sniff::BYTE_ORDER_MARK;
use crate::source::stream::Stream;
use crate::source::{Flow, Outlet, PageFile, Reading};

/// How many lines tell what a file holds.
const LOOKED_AT: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Pages,
    /// Each line is a response of its own.
    Records,
    WaczIndex,
}

/// The object on a line, without the signs of an array around it.
fn bare(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
    // A record separator opens each text of an RFC 7464 sequence.
    let line = line.strip_prefix(b"\x1e").unwrap_or(line);
    if line.iter().all(|byte| b"[],;".contains(byte)) { &[] } else { line.strip_suffix(b",").unwrap_or(line) }
}

/// Nothing, if that takes more lines than `ahead` has.
pub(super) fn kind(ahead: &[u8], is_all: bool) -> Option<Option<Kind>> {
    let whole = if is_all { ahead } else { &ahead[..memchr::memrchr2(b'\n', b'\r', ahead)?] };
    let lines = || whole.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.trim_ascii().is_empty());
    let (is_array, is_single) = (ahead.trim_ascii_start().starts_with(b"["), is_all && lines().nth(1).is_none());
    let among = if is_array || is_single { Among::Anything } else { Among::Lines };
    let (mut records, mut count) = (0, 0);
    for line in lines().take(LOOKED_AT) {
        count += 1;
        // In a document that is spread over lines, the objects inside others are indented.
        let Ok(object @ Value::Object(_)) = serde_json::from_str(&readable(bare(line))) else { continue };
        let stands_alone = !line.starts_with(b" ") && !line.starts_with(b"\t");
        if object["format"].as_str().is_some_and(|format| format.starts_with("json-pages-")) {
            return Some(Some(Kind::WaczIndex));
        } else if envelope::is_page(&object, if stands_alone { among } else { Among::Anything }) {
            return Some(Some(Kind::Pages));
        }
        records += usize::from(stands_alone && !is_array && !line.trim_ascii_end().ends_with(b","));
    }
    // A line that is cut off still shows what it was.
    let has_text_key = |line: &[u8]| line.starts_with(b"{\"") && memchr::memmem::find(line, b"\"html\":").is_some();
    let kind = match records {
        0 if !is_single && lines().take(LOOKED_AT).filter(|line| has_text_key(line)).count() > 1 => Some(Kind::Pages),
        0 | 1 => None,
        _ => Some(Kind::Records),
    };
    (is_all || count == LOOKED_AT).then_some(kind)
}

/// Reads past the end of a line, and keeps `limit` bytes of it at most. Says whether there was one.
fn read_line(stream: &mut Stream<'_>, limit: usize, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    loop {
        let ahead = stream.fill_buf()?;
        let end = memchr::memchr2(b'\n', b'\r', ahead);
        let (length, is_return) = (end.unwrap_or(ahead.len()), end.is_some_and(|end| ahead[end] == b'\r'));
        line.extend(&ahead[..length.min(limit - line.len())]);
        stream.consume(length + usize::from(end.is_some()));
        if is_return && stream.peek(1).starts_with(b"\n") {
            stream.consume(1);
        }
        if end.is_some() || length == 0 {
            return Ok(end.is_some() || !line.is_empty());
        }
    }
}

pub(super) fn read(stream: &mut Stream<'_>, kind: Kind, archive: &str, outlet: &mut Outlet<'_>) -> Flow {
    let (limit, mut line) = (outlet.reading.max_json_bytes() as usize, Vec::new());
    for number in 1.. {
        let file = PageFile::record(archive, number);
        match read_line(stream, limit, &mut line) {
            Ok(false) => break,
            Ok(true) if line.len() == limit => outlet.send(file.without(Skip::TooLarge(outlet.reading.max_bytes)))?,
            Ok(true) if bare(&line).is_empty() => {}
            Ok(true) => {
                mend_surrogates(&mut line, true);
                outlet.send(page(file, bare(&line), kind, outlet.reading))?;
            }
            Err(error) => outlet.send_damage(&file.id, format_args!("in line {number}"), &error)?,
        }
    }
    Ok(())
}

fn page(mut file: PageFile, line: &[u8], kind: Kind, reading: Reading) -> PageFile {
    let problem = match str::from_utf8(line).map(serde_json::from_str::<Value>) {
        Ok(Ok(object @ Value::Object(_))) if kind == Kind::Pages => return envelope::page(file, object, reading),
        Ok(Ok(object @ Value::Object(_))) if envelope::is_page(&object, Among::Anything) => {
            return envelope::page(file, object, reading);
        }
        Ok(Ok(Value::Object(_))) => {
            file.charset = Charset::Decoded;
            return file.holding(line.to_vec(), reading);
        }
        _ if !line.starts_with(b"{") => "the line is no JSON object".to_owned(),
        Err(error) if error.error_len().is_some() => "the line is not in UTF-8, as JSON must be".to_owned(),
        Ok(Err(error)) if !error.is_eof() => format!("bad JSON in column {}", error.column()),
        _ => "the line is cut off".to_owned(),
    };
    file.without(Skip::Unreadable(problem))
}
