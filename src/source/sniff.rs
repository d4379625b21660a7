//! Tells what a file is by its first bytes, since names lie.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use memchr::memmem;

use crate::error::Skip;

/// How much of a file decides what it is, so that a film is not read whole to be refused.
pub(super) const HEAD_BYTES: usize = 16 * 1024;
const OPENING_BYTES: usize = 512;
pub(super) const GZIP: &[u8] = &[0x1f, 0x8b, 0x08];
pub(super) const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
/// With its place in the header.
pub(super) const TAR_MAGIC: (usize, &[u8]) = (257, b"ustar");
pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const UNREAD_ARCHIVES: [(&[u8], &str); 5] =
    [(ZSTD, "zstd"), (b"\xfd7zXZ\0", "xz"), (b"BZh9", "bzip2"), (b"7z\xbc\xaf", "7z"), (b"Rar!\x1a", "RAR")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    Gzip,
    Zip,
    Tar,
    Warc,
    Arc,
    Har,
    JsonLines,
    Mhtml,
}

pub(super) fn container(head: &[u8]) -> Option<Container> {
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii_start();
    let has_key = |key: &str| {
        let is_key = |at: usize| text[at + key.len()..].trim_ascii_start().starts_with(b":");
        memmem::find_iter(text, key).any(is_key)
    };
    Some(match text {
        _ if head.starts_with(GZIP) => Container::Gzip,
        _ if head.starts_with(b"PK\x03\x04") => Container::Zip,
        _ if is_tar_header(head) => Container::Tar,
        _ if text.starts_with(b"WARC/") => Container::Warc,
        _ if text.starts_with(b"filedesc://") => Container::Arc,
        [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"log\"") => Container::Har,
        // JSON that is spread over lines is not JSON Lines.
        [b'{', b'\r' | b'\n', ..] => return None,
        [b'{', ..] if ["\"html\"", "\"body\"", "\"content\""].into_iter().any(has_key) => Container::JsonLines,
        [first, ..] if first.is_ascii_alphabetic() && is_mime(text) => Container::Mhtml,
        _ => return None,
    })
}

pub(super) fn is_tar_header(block: &[u8]) -> bool {
    let (offset, magic) = TAR_MAGIC;
    // With the zero byte, so that no word in a page is taken for it.
    matches!(block.get(offset..).and_then(|rest| rest.strip_prefix(magic)), Some([0, ..] | [b' ', b' ', 0, ..]))
}

fn is_mime(text: &[u8]) -> bool {
    let lines = text.split(|&byte| byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    lines.map(<[u8]>::to_ascii_lowercase).any(|line| line.starts_with(b"mime-version:"))
}

pub(super) fn is_named_html(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".html", ".htm"].iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
}

/// A name or a media type only vouches for a page that opens with stray text.
pub(super) fn check_html(bytes: &[u8], encoding: Option<&'static Encoding>, is_declared: bool) -> Result<(), Skip> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    if head.is_empty() {
        return Err(Skip::Empty);
    }
    if let Some((_, name)) = UNREAD_ARCHIVES.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Skip::UnreadArchive(name));
    }
    let encoding = Encoding::for_bom(head).map(|(encoding, _)| encoding).or(encoding).unwrap_or(UTF_8);
    let is_html = if encoding == UTF_16LE || encoding == UTF_16BE {
        is_html(encoding.decode(head).0.as_bytes(), is_declared)
    } else {
        is_html(head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head), is_declared)
    };
    if is_html { Ok(()) } else { Err(Skip::NotHtml) }
}

fn is_html(head: &[u8], is_declared: bool) -> bool {
    let head = head.trim_ascii_start();
    let opening = head[..head.len().min(OPENING_BYTES)].to_ascii_lowercase();
    let opens_with = |starts: &[&str]| starts.iter().any(|start| opening.starts_with(start.as_bytes()));
    if opening.contains(&0) || opens_with(&["{", "[", "warc/"]) {
        return false;
    }
    let declares_html =
        || ["<!doctype html", "<html", "<body"].iter().any(|tag| memmem::find(&opening, tag.as_bytes()).is_some());
    if opens_with(&["<?xml", "<svg", "<rss", "<feed", "<urlset"]) {
        return declares_html();
    }
    opens_with(&["<"]) || declares_html() || (is_declared && memmem::find(head, b"</").is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_decides_what_is_html() {
        let is_html = |head: &str, name| is_html(head.as_bytes(), is_named_html(name));
        assert!(is_html("\n<P>fragment", "item.php?id=3"));
        assert!(is_html("Warning: headers already sent\n<HTML><body>", "page"));
        assert!(is_html("<?xml version='1.0'?><html xmlns='x'>", "page.xhtml"));
        assert!(!is_html("<?xml version='1.0'?><rss><channel>", "feed.html"));
        assert!(!is_html("{\"html\": \"<html></html>\"}", "api.html"));
        assert!(!is_html("node.innerHTML = '<b>x</b>'", "app.js"));
        assert!(!is_html("\u{fffd}PNG\r\n\u{1a}\n\0\0", "photo.html"));
    }

    #[test]
    fn only_json_with_pages_is_a_container() {
        assert_eq!(container(br#"{"url": "a", "body" : "<p>"}"#), Some(Container::JsonLines));
        assert_eq!(container(b"{\n  \"log\": {"), Some(Container::Har));
        assert_eq!(container(br#"{"format": "html", "url": "a"}"#), None);
        assert_eq!(container(b"{\n  \"content\": \"settings\"\n}"), None);
    }
}
