//! Bytes to text: HTML's rule for which encoding applies, then one `encoding_rs` call.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::dom;
use crate::source::Raw;

/// Browsers honour a meta tag anywhere in the head; this covers the heads that real pages have.
const META_SEARCH_BYTES: usize = 32 * 1024;
const ESCAPE: u8 = 0x1b;

pub(crate) fn decode(Raw { bytes, forced, declared }: &Raw<'_>) -> String {
    let by_mark = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let encoding = forced.or(by_mark).or(*declared).unwrap_or_else(|| encoding_of(bytes));
    encoding.decode_with_bom_removal(bytes).0.into_owned()
}

fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    // Scripts often save a page as UTF-8 under its old meta tag. ISO-2022-JP is ASCII with escapes.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len()
        && !(memchr::memchr(ESCAPE, bytes).is_some() && bytes.is_ascii())
    {
        return UTF_8;
    }
    let head = WINDOWS_1252.decode_without_bom_handling(&bytes[..bytes.len().min(META_SEARCH_BYTES)]).0;
    dom::declared_encoding(&head).map_or_else(|| detected(bytes), Encoding::output_encoding)
}

fn detected(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    // Not the last buffer: crawlers cut pages at a size limit, also in mid-character.
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}
