//! Bytes to text: HTML's rule for which encoding applies, then one `encoding_rs` call.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::dom;
use crate::source::Raw;

/// Browsers honour a meta tag anywhere in the head; this covers the heads that real pages have.
const META_SEARCH_BYTES: usize = 32 * 1024;
const ESCAPE: u8 = 0x1b;

pub(crate) fn decode(raw: &Raw<'_>) -> String {
    decode_with_encoding(raw).0.into_owned()
}

pub(crate) fn decode_with_encoding<'a>(
    Raw { bytes, forced, declared }: &'a Raw<'_>,
) -> (Cow<'a, str>, &'static Encoding) {
    let by_mark = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let encoding = forced.or(by_mark).or(*declared).unwrap_or_else(|| encoding_of(bytes));
    (encoding.decode_with_bom_removal(bytes).0, encoding)
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    // Scripts often save a page as UTF-8 under its old meta tag. ISO-2022-JP is ASCII with escapes.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len()
        && !(memchr::memchr(ESCAPE, bytes).is_some() && bytes.is_ascii())
    {
        return UTF_8;
    }
    let text = bytes.trim_ascii_start();
    let head = WINDOWS_1252.decode_without_bom_handling(&text[..text.len().min(META_SEARCH_BYTES)]).0;
    let declared = dom::declared_encoding(&head).or_else(|| in_xml_declaration(&head));
    declared.map_or_else(|| detected(bytes), Encoding::output_encoding)
}

fn in_xml_declaration(head: &str) -> Option<&'static Encoding> {
    let declaration = head.strip_prefix("<?xml")?.split('>').next()?;
    let value = declaration.split_once("encoding")?.1.trim_start().strip_prefix('=')?.trim_start();
    Encoding::for_label_no_replacement(value.split(['"', '\'']).nth(1)?.as_bytes())
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    // Not the last buffer: crawlers cut pages at a size limit, also in mid-character.
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}
