//! Undoes HTTP's transfer and content codings.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

use super::sniff::{BYTE_ORDER_MARK, GZIP, is_zstd};
use super::stream::malformed;
use super::unzstd::Unzstd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    Chunked,
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.trim().to_ascii_lowercase().as_str() {
            "chunked" => Self::Chunked,
            "gzip" | "x-gzip" => Self::Gzip,
            "deflate" => Self::Deflate,
            "br" => Self::Brotli,
            "zstd" => Self::Zstd,
            _ => return None,
        })
    }

    /// Some crawlers decode a body and keep the header that says it is coded.
    fn shows_in(self, body: &[u8]) -> bool {
        match self {
            Self::Chunked => chunk_size(body).is_some(),
            Self::Gzip => body.starts_with(GZIP),
            Self::Zstd => is_zstd(body),
            Self::Deflate | Self::Brotli => {
                let text = body.strip_prefix(BYTE_ORDER_MARK).unwrap_or(body).trim_ascii_start();
                let is_text = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
                !(body.is_empty() || text.starts_with(b"<") && text.iter().take(64).all(is_text))
            }
        }
    }
}

/// At most `limit` bytes of the decoded body. If it is known to be cut, the part that decodes.
pub(crate) fn undo(coding: Coding, body: Cow<'_, [u8]>, limit: u64, is_cut: bool) -> io::Result<Cow<'_, [u8]>> {
    if !coding.shows_in(&body) {
        return Ok(body);
    }
    let (coded, mut plain) = (&*body, Vec::new());
    let mut drain = |decoder: &mut dyn Read| decoder.take(limit).read_to_end(&mut plain).map(drop);
    let outcome = match coding {
        Coding::Chunked => join_chunks(coded, &mut plain),
        Coding::Gzip => join_members(coded, limit, &mut plain),
        // The name stands for zlib's framing, which many servers leave out.
        Coding::Deflate if has_zlib_header(coded) => drain(&mut ZlibDecoder::new(coded)),
        Coding::Deflate => drain(&mut DeflateDecoder::new(coded)),
        Coding::Brotli => drain(&mut brotli_decompressor::Decompressor::new(coded, 4096)),
        Coding::Zstd => drain(&mut Unzstd::new(coded)),
    };
    match outcome {
        Err(error) if !is_cut || plain.is_empty() => Err(error),
        _ => Ok(plain.into()),
    }
}

/// What follows the last member is ignored, as it is by browsers.
fn join_members(mut body: &[u8], limit: u64, plain: &mut Vec<u8>) -> io::Result<()> {
    while body.starts_with(GZIP) && (plain.len() as u64) < limit {
        GzDecoder::new(&mut body).take(limit - plain.len() as u64).read_to_end(plain)?;
    }
    Ok(())
}

fn has_zlib_header(body: &[u8]) -> bool {
    matches!(*body, [method, check, ..] if method & 0x0f == 8 && u16::from_be_bytes([method, check]) % 31 == 0)
}

/// The size on the first line, and what follows that line.
fn chunk_size(body: &[u8]) -> Option<(usize, &[u8])> {
    let end = memchr::memchr(b'\n', body)?;
    let digits = body[..end].split(|&byte| byte == b';').next()?.trim_ascii();
    Some((usize::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?, &body[end + 1..]))
}

fn join_chunks(mut body: &[u8], plain: &mut Vec<u8>) -> io::Result<()> {
    while !body.is_empty() {
        let (size, rest) = chunk_size(body).ok_or_else(|| malformed("a chunk of the body has no size"))?;
        plain.extend(&rest[..size.min(rest.len())]);
        if size == 0 {
            break;
        }
        body = rest.get(size..).ok_or(ErrorKind::UnexpectedEof)?.trim_ascii_start();
    }
    Ok(())
}
