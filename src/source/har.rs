//! HAR files, entry by entry. No header is ever read, so cookies and logins cannot reach an output.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use base64::Engine;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::file::Charset;
use super::sniff::BYTE_ORDER_MARK;
use super::stream::{Stream, malformed};
use super::{Flow, Outlet, PageFile, Reading};
use crate::error::Skip;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    request: Request,
    response: Option<Response>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    url: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: i64,
    content: Option<Content>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    mime_type: Option<String>,
    text: Option<String>,
    encoding: Option<String>,
}

pub(super) fn read(stream: &mut Stream<'_>, archive: &str, outlet: &mut Outlet<'_>) -> Flow {
    if stream.peek(3).starts_with(BYTE_ORDER_MARK) {
        stream.consume(BYTE_ORDER_MARK.len());
    }
    // Films and fonts are entries too, and are held whole.
    let entry_bytes = outlet.reading.max_json_bytes().max(256 << 20);
    let (allowance, mut number, mut flow) = (Cell::new(entry_bytes), 1, Ok(()));
    let mut take = |entry: Entry| {
        flow = outlet.send(page(PageFile::record(archive, number), entry, outlet.reading));
        number += 1;
        allowance.set(entry_bytes);
        flow.is_ok()
    };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Rationed { stream, allowance: &allowance }));
    let outcome = Descent { keys: &["log", "entries"], take: &mut take }.deserialize(&mut json);
    flow?;
    outcome.or_else(|error| {
        let id = PageFile::record(archive, number).id;
        outlet.send_damage(&id, format_args!("in entry {number}"), &error.into())
    })
}

fn page(file: PageFile, entry: Entry, reading: Reading) -> PageFile {
    let mut file = file.at(&entry.request.url);
    let Response { status, content } = entry.response.unwrap_or_default();
    let Content { mime_type, text, encoding } = content.unwrap_or_default();
    let text = text.filter(|text| !text.is_empty());
    let status = match status {
        // The browser filled in the body from its cache.
        304 if text.is_some() => 200,
        100..600 => status as u16,
        _ => return file.without(Skip::unreadable("the request got no answer")),
    };
    if let Err(reason) = file.served(status, &mime_type.unwrap_or_default()) {
        return file.without(reason);
    }
    let Some(text) = text else { return file.without(Skip::unreadable("the HAR file was saved without content")) };
    if encoding.as_deref() != Some("base64") {
        file.charset = Charset::Decoded;
        return file.holding(text.into_bytes(), reading);
    }
    match base64::engine::general_purpose::STANDARD.decode(text.replace(['\r', '\n'], "")) {
        Ok(bytes) => file.holding(bytes, reading),
        Err(_) => file.without(Skip::unreadable("its content is not base64")),
    }
}

/// Fails before one entry can fill the memory.
struct Rationed<'s, 'a> {
    stream: &'s mut Stream<'a>,
    allowance: &'s Cell<u64>,
}

impl Read for Rationed<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(into)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or_else(|| malformed("it is too large; raise --max-page-bytes"))?);
        Ok(count)
    }
}

/// Follows `keys` down to a list, and gives its entries to `take` for as long as that returns true.
struct Descent<'a> {
    keys: &'a [&'a str],
    take: &'a mut dyn FnMut(Entry) -> bool,
}

impl<'de> DeserializeSeed<'de> for Descent<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        if self.keys.is_empty() { json.deserialize_seq(self) } else { json.deserialize_map(self) }
    }
}

impl<'de> Visitor<'de> for Descent<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a HAR log with entries")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if key == self.keys[0] {
                map.next_value_seed(Descent { keys: &self.keys[1..], take: self.take })?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element()? {
            if !(self.take)(entry) {
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
