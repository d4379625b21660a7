//! A JSON file: pages in JSON Lines or in an array, records on a line each, or one response.

mod envelope;
mod lines;
pub(super) mod values;

use std::io::BufRead;

use serde_json::{Deserializer, Value};

use super::archive::Place;
use super::sniff::BYTE_ORDER_MARK;
use super::stream::Stream;
use super::{Flow, Outlet, PageFile, Reading};
use crate::error::Skip;

const FIRST_LOOK_BYTES: usize = 64 << 10;

impl Reading {
    /// The most JSON that a page within the limit can take: `<` is often written `\u003c`.
    pub(super) fn max_json_bytes(self) -> u64 {
        6 * self.max_bytes + (1 << 20)
    }
}

pub(super) fn pass_byte_order_mark(stream: &mut Stream<'_>) {
    if stream.peek(BYTE_ORDER_MARK.len()).starts_with(BYTE_ORDER_MARK) {
        stream.consume(BYTE_ORDER_MARK.len());
    }
}

/// Looks further and further ahead until `judge` has an answer. It is told whether that is all it will see.
fn look_ahead<T>(stream: &mut Stream<'_>, reading: Reading, judge: impl Fn(&[u8], bool) -> Option<T>) -> Option<T> {
    let mut wanted = FIRST_LOOK_BYTES;
    loop {
        let ahead = stream.peek(wanted);
        let is_all = ahead.len() < wanted || wanted as u64 > reading.max_json_bytes();
        match judge(ahead, is_all) {
            None if !is_all => wanted = (wanted * 2).min(reading.max_json_bytes() as usize + 1),
            answer => return answer,
        }
    }
}

/// Whether the first value, or the first item of an array, is a page.
fn opens_with_page(ahead: &[u8], _: bool) -> Option<bool> {
    let ahead = ahead.trim_ascii_start();
    let first = values::readable(ahead.strip_prefix(b"[").unwrap_or(ahead));
    match Deserializer::from_str(&first).into_iter::<Value>().next()? {
        Err(error) if error.is_eof() => None,
        value => Some(value.is_ok_and(|value| envelope::is_page(&value, envelope::Among::Anything))),
    }
}

pub(super) fn read(stream: &mut Stream<'_>, place: &Place, outlet: &mut Outlet<'_>) -> Flow {
    if ["datapackage.json", "datapackage-digest.json"].contains(&place.id.rsplit('/').next().unwrap_or_default()) {
        return outlet.send(place.file(Skip::CrawlerFile));
    }
    let reading = outlet.reading;
    pass_byte_order_mark(stream);
    match look_ahead(stream, reading, lines::kind).flatten() {
        Some(lines::Kind::WaczIndex) => outlet.send(place.file(Skip::CrawlerFile)),
        Some(kind) => lines::read(stream, kind, &place.id, outlet),
        None if look_ahead(stream, reading, opens_with_page) == Some(true) => {
            let page = |file: PageFile, value: Value| envelope::page(file, value, reading);
            values::read(stream, &[], &place.id, outlet, |file, value, outlet| outlet.send(page(file, value)))
        }
        None => {
            let file = place.file(Skip::Empty).filled_from(stream, reading);
            let file = file.unwrap_or_else(|error| place.file(Skip::unreadable(error)));
            let is_other = file.is_skipped_as(&Skip::NotHtml);
            outlet.send(if is_other {
                file.without(Skip::unreadable("it opens with no JSON object or array"))
            } else {
                file
            })
        }
    }
}
