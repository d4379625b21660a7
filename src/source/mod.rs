//! Finds the pages under the input paths and reads each one as text.

mod decode;
mod walk;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;

use crate::error::Skip;
pub(crate) use walk::find_files;

/// Opens the name of the folder in which an output is built. It is never an input.
pub(crate) const SCRATCH_PREFIX: &str = ".unrender-";
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// How much of a file decides whether it is HTML, so that a film is not read whole to be refused.
const HEAD_BYTES: u64 = 16 * 1024;

/// A file that may be a page.
#[derive(Clone, Debug)]
pub(crate) struct PageFile {
    /// The path below its input folder, unique in the job.
    pub id: String,
    /// Where to read it, or why the walk could not reach it.
    pub path: Result<PathBuf, Skip>,
}

impl PageFile {
    pub fn read(&self, max_bytes: u64, forced: Option<&'static Encoding>) -> Result<String, Skip> {
        let unreadable = |error: io::Error| Skip::Unreadable(error.to_string());
        let mut file = BufReader::new(File::open(self.path.as_ref().map_err(Skip::clone)?).map_err(unreadable)?);
        let gzipped = file.fill_buf().map_err(unreadable)?.starts_with(&GZIP_MAGIC);
        let reader: Box<dyn Read> = if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let mut reader = reader.take(max_bytes.saturating_add(1));

        let mut bytes = Vec::new();
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.is_empty() {
            return Err(Skip::Empty);
        }
        if !is_html(&forced.unwrap_or(encoding_rs::UTF_8).decode(&bytes).0, &self.id) {
            return Err(Skip::NotHtml);
        }
        reader.read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() as u64 > max_bytes {
            return Err(Skip::TooLarge(max_bytes));
        }
        Ok(decode::decode(&bytes, forced))
    }
}

/// The text of a page that was served with `charset`.
#[cfg(feature = "crawl")]
pub(crate) fn decode_response(body: &[u8], charset: Option<&str>) -> String {
    decode::decode(body, charset.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes())))
}

/// Content decides, since names lie. The name only vouches for a page that opens with stray text.
fn is_html(head: &str, name: &str) -> bool {
    let head = head.trim_start().to_ascii_lowercase();
    let opening = &head[..head.floor_char_boundary(512)];
    if opening.contains('\0') || ["{", "[", "warc/"].iter().any(|other| head.starts_with(other)) {
        return false;
    }
    let declares_html = |text: &str| ["<!doctype html", "<html", "<body"].iter().any(|tag| text.contains(tag));
    if ["<?xml", "<svg", "<rss", "<feed", "<urlset"].iter().any(|xml| head.starts_with(xml)) {
        return declares_html(opening);
    }
    let name = name.to_ascii_lowercase();
    let named_html = [".html", ".htm"].iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending));
    head.starts_with('<') || declares_html(opening) || (named_html && head.contains("</"))
}

#[cfg(test)]
mod tests {
    use super::is_html;

    #[test]
    fn content_decides_what_is_html() {
        assert!(is_html("\n<P>fragment", "item.php?id=3"));
        assert!(is_html("Warning: headers already sent\n<HTML><body>", "page"));
        assert!(is_html("<?xml version='1.0'?><html xmlns='x'>", "page.xhtml"));
        assert!(!is_html("<?xml version='1.0'?><rss><channel>", "feed.html"));
        assert!(!is_html("{\"html\": \"<html></html>\"}", "api.html"));
        assert!(!is_html("node.innerHTML = '<b>x</b>'", "app.js"));
        assert!(!is_html("\u{fffd}PNG\r\n\u{1a}\n\0\0", "photo.html"));
    }
}
