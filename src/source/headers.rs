//! The header lines of WARC records and HTTP responses, and what the latter say of a page.

use std::io::{self, BufRead};

use encoding_rs::Encoding;

use super::PageFile;
use super::coding::Coding;
use super::file::Charset;
use crate::error::Skip;

const MAX_HEADER_BYTES: u64 = 1 << 20;
/// Servers send pages under these too, so the content decides.
const VAGUE_TYPES: [&str; 6] =
    ["", "text/plain", "text/xml", "application/xml", "application/octet-stream", "unknown/unknown"];

/// Archives keep what servers really sent, so a line that is no header is passed over.
pub(super) struct Headers(String);

impl Headers {
    pub fn new(lines: &[u8]) -> Self {
        // A line that opens with white space goes on with the one before.
        Self(String::from_utf8_lossy(lines).replace("\r\n", "\n").replace("\n ", " ").replace("\n\t", " "))
    }

    /// Reads up to and including the blank line.
    pub fn read(source: impl BufRead) -> io::Result<Self> {
        let (mut source, mut lines) = (source.take(MAX_HEADER_BYTES), Vec::new());
        loop {
            let start = lines.len();
            source.read_until(b'\n', &mut lines)?;
            if lines[start..].trim_ascii().is_empty() {
                return Ok(Self::new(&lines));
            }
        }
    }

    /// Those of the final response, after any such as `103 Early Hints`.
    pub fn read_response(mut source: impl BufRead) -> io::Result<Self> {
        loop {
            let headers = Self::read(&mut source)?;
            if !matches!(headers.status(), Some(100 | 102..200)) || source.fill_buf()?.is_empty() {
                return Ok(headers);
            }
        }
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let fields = self.0.lines().filter_map(|line| line.split_once(':'));
        fields.filter(move |(key, _)| key.trim_end().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// The code in the first line of a response.
    pub fn status(&self) -> Option<u16> {
        self.0.strip_prefix("HTTP/")?.split_ascii_whitespace().nth(1)?.parse().ok()
    }

    pub fn media_type(&self) -> &str {
        self.get("content-type").unwrap_or_default()
    }

    pub fn codings(&self) -> impl Iterator<Item = Coding> {
        let names = self.all("content-encoding").chain(self.all("transfer-encoding"));
        names.flat_map(|names| names.split(',')).filter_map(Coding::named)
    }
}

impl PageFile {
    /// Takes in what the server said, and fails if that shows it to be no page.
    pub(super) fn served(&mut self, status: u16, media_type: &str) -> Result<(), Skip> {
        match status {
            200..300 => self.is_cut |= status == 206,
            300..400 => return Err(Skip::Redirect(status)),
            _ => return Err(Skip::ErrorPage(status)),
        }
        let media_type = media_type.to_ascii_lowercase();
        let (essence, parameters) = media_type.split_once(';').unwrap_or((&media_type, ""));
        let label = parameters.split_once("charset=").and_then(|(_, label)| label.split([';', ',']).next());
        let encoding = label.map(|label| label.trim_matches(['"', '\'', ' ']).as_bytes());
        self.charset =
            encoding.and_then(Encoding::for_label_no_replacement).map_or(Charset::Unknown, Charset::Declared);
        self.is_declared_html = essence.contains("html");
        let may_be_page = self.is_declared_html || essence.contains("json") || VAGUE_TYPES.contains(&essence.trim());
        if may_be_page { Ok(()) } else { Err(Skip::NotHtml) }
    }
}
