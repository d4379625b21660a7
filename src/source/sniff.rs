//! Tells what a file is by its first bytes, since names lie.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use memchr::memmem;

use super::stream::Stream;
use crate::error::Skip;

/// How much of a file decides what it is, so that a film is not read whole to be refused.
const HEAD_BYTES: usize = 16 * 1024;
/// Templates leave white space where their instructions stood.
const MAX_BLANK_BYTES: usize = 32 << 20;
const OPENING_BYTES: usize = 512;
/// So many lines of titles, comments or damage may stand above JSON Lines.
const LEADING_LINES: usize = 16;
pub(super) const GZIP: &[u8] = &[0x1f, 0x8b, 0x08];
/// With its place in the header.
pub(super) const TAR_MAGIC: (usize, &[u8]) = (257, b"ustar");
pub(super) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const UNREAD_ARCHIVES: [(&[u8], &str); 4] =
    [(b"\xfd7zXZ\0", "xz"), (b"BZh9", "bzip2"), (b"7z\xbc\xaf", "7z"), (b"Rar!\x1a", "RAR")];
/// What some servers put before JSON, so that it cannot be loaded as a script.
const JSON_GUARDS: [&str; 5] = [")]}',", ")]}'", "while(1);", "for(;;);", "for (;;);"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Container {
    Gzip,
    Zstd,
    Zip,
    Tar,
    Warc,
    Arc,
    Har,
    /// Pages in JSON or JSON Lines, or else data.
    Json,
    /// One of the last two, as PowerShell saves it.
    Utf16,
    Mhtml,
}

/// The first bytes of a stream, with as much as is needed after its white space.
pub(super) fn head<'s>(stream: &'s mut Stream<'_>) -> &'s [u8] {
    let mut wanted = HEAD_BYTES;
    loop {
        let ahead = stream.peek(wanted);
        if ahead.len() < wanted || text_of(ahead).len() >= HEAD_BYTES / 2 || wanted > MAX_BLANK_BYTES {
            return stream.peek(wanted);
        }
        wanted *= 2;
    }
}

fn text_of(head: &[u8]) -> &[u8] {
    let text = head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(head).trim_ascii_start();
    &text[..text.len().min(HEAD_BYTES)]
}

pub(super) fn is_zstd(head: &[u8]) -> bool {
    matches!(head, [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..0x60, 0x2a, 0x4d, 0x18, ..])
}

/// `name` only vouches for JSON whose beginning is lost.
pub(super) fn container(head: &[u8], name: &str) -> Option<Container> {
    let text = text_of(head);
    Some(match text {
        _ if head.starts_with(GZIP) => Container::Gzip,
        _ if is_zstd(head) => Container::Zstd,
        _ if head.starts_with(b"PK\x03\x04") => Container::Zip,
        _ if is_tar_header(head) => Container::Tar,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            let inner = container(UTF_8.decode(text).0.as_bytes(), name);
            return matches!(inner, Some(Container::Har | Container::Json)).then_some(Container::Utf16);
        }
        _ if text.starts_with(b"WARC/") => Container::Warc,
        _ if text.starts_with(b"filedesc://") => Container::Arc,
        _ if is_har(text) => Container::Har,
        _ if opens_json(text) => Container::Json,
        [first, ..] if first.is_ascii_alphabetic() && is_mime(text) => Container::Mhtml,
        _ if has_json_lines(text) || (is_named_json(name) && !text.is_empty() && !opens_document(text)) => {
            Container::Json
        }
        _ => return None,
    })
}

fn is_har(text: &[u8]) -> bool {
    let after = |text: &'_ [u8], opening: &str| -> Option<usize> {
        text.strip_prefix(opening.as_bytes()).map(|rest| text.len() - rest.trim_ascii_start().len())
    };
    let inside = ["{", "\"log\"", ":", "{"].into_iter().try_fold(text, |text, part| Some(&text[after(text, part)?..]));
    let has_key =
        |rest: &[u8]| ["\"creator\"", "\"entries\""].iter().any(|key| memmem::find(rest, key.as_bytes()).is_some());
    inside.is_some_and(has_key)
}

fn opens_json(text: &[u8]) -> bool {
    match text {
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [b'"' | b'}', ..]),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [b'{' | b'[' | b']' | b'"' | b'-' | b'0'..=b'9', ..]),
        _ => false,
    }
}

/// The JSON in a page's text, if it is that and not HTML.
pub(crate) fn json_in(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('\u{feff}').trim_ascii_start();
    let json = JSON_GUARDS.iter().find_map(|guard| text.strip_prefix(guard)).unwrap_or(text).trim_ascii_start();
    opens_json(json.as_bytes()).then_some(json)
}

/// Whether objects on lines of their own follow a title, a comment or the end of a broken line.
fn has_json_lines(text: &[u8]) -> bool {
    let mut lines = text.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    let is_markup = |line: &[u8]| line.starts_with(b"<") && !line.ends_with(b"\"}");
    let is_text = !text[..text.len().min(OPENING_BYTES)].contains(&0);
    let is_prose = |line: &&[u8]| !is_markup(line) && !line.ends_with(b"=") && !line.starts_with(b")]}'");
    is_text && lines.by_ref().take(LEADING_LINES).take_while(is_prose).any(|line| line.starts_with(b"{\""))
}

fn is_named_json(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    [".json", ".jsonl", ".ndjson", ".jl"].iter().any(|ending| name.ends_with(ending))
}

fn has_root_tag(lower: &[u8]) -> bool {
    ["<!doctype html", "<html", "<body"].iter().any(|tag| memmem::find(lower, tag.as_bytes()).is_some())
}

/// Whether it is a whole page, and not the piece of markup that a record may have as its text.
pub(super) fn opens_document(text: &[u8]) -> bool {
    let text = text_of(text);
    text.starts_with(b"<") && has_root_tag(&text.to_ascii_lowercase())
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

/// A page is HTML or JSON. A name or a media type only vouches for HTML that opens with stray text.
pub(super) fn check_page(bytes: &[u8], encoding: Option<&'static Encoding>, is_declared: bool) -> Result<(), Skip> {
    if let Some((_, name)) = UNREAD_ARCHIVES.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Skip::UnreadArchive(name));
    }
    let encoding = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(encoding).unwrap_or(UTF_8);
    let wide = (encoding == UTF_16LE || encoding == UTF_16BE).then(|| encoding.decode(bytes).0);
    let head = text_of(wide.as_ref().map_or(bytes, |text| text.as_bytes()));
    let opening = &head[..head.len().min(OPENING_BYTES)];
    match head {
        [] => Err(Skip::Empty),
        _ if is_html(head, is_declared) || json_in(&String::from_utf8_lossy(opening)).is_some() => Ok(()),
        [b'<' | b'{' | b'[', 0, _, 0, ..] | [0, b'<' | b'{' | b'[', 0, ..] => {
            Err(Skip::unreadable("it is UTF-16 without a byte order mark; save it as UTF-8"))
        }
        _ => Err(Skip::NotHtml),
    }
}

fn is_html(head: &[u8], is_declared: bool) -> bool {
    let head = head.trim_ascii_start();
    let opening = head[..head.len().min(OPENING_BYTES)].to_ascii_lowercase();
    let opens_with = |starts: &[&str]| starts.iter().any(|start| opening.starts_with(start.as_bytes()));
    if opening.contains(&0) || opens_with(&["{", "[", "warc/"]) {
        return false;
    }
    if opens_with(&["<?xml", "<svg", "<rss", "<feed", "<urlset"]) {
        // A long comment may stand between the declaration and the root.
        let after_comment = memmem::find(head, b"-->").map(|end| head[end + 3..].trim_ascii_start());
        let is_root = |rest: &[u8]| has_root_tag(&rest[..rest.len().min(16)].to_ascii_lowercase());
        return has_root_tag(&opening) || after_comment.is_some_and(is_root);
    }
    opens_with(&["<"]) || has_root_tag(&opening) || (is_declared && memmem::find(head, b"</").is_some())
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
    fn json_is_told_from_what_only_opens_with_a_bracket() {
        let kind = |text: &str| container(text.as_bytes(), "file");
        assert_eq!(kind("{\n  \"log\": {\"creator\": {"), Some(Container::Har));
        for json in ["{\"log\": [1]}", "[\n{\"url\"", "# night 3\n{\"url\": 1}", "<p>a</p>\"}\n{\"url\": 1}"] {
            assert_eq!(kind(json), Some(Container::Json), "{json}");
        }
        for other in ["[hidden]{display:none}", "{% extends %}", "<script>\n{\"a\": 1}", "var a =\n{\"a\": 1}"] {
            assert_eq!(kind(other), None, "{other}");
        }
    }
}
