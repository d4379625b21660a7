//! WARC 1.1 records, each a gzip member of its own.

use std::io::Write;

use data_encoding::BASE32;
use flate2::Compression;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use sha1::{Digest, Sha1};
use ureq::http::response::Parts;
use url::Url;
use uuid::Uuid;

use super::fetch::USER_AGENT;

/// The body is stored whole and decompressed, so the first three would be untrue; a cookie is a secret.
const DROPPED_HEADERS: [&str; 4] = ["content-encoding", "content-length", "transfer-encoding", "set-cookie"];

pub(super) fn new_id() -> String {
    format!("<{}>", Uuid::new_v4().urn())
}

/// The record that opens an archive. The crawl's state knows the archive by its `id`.
pub(super) fn info(id: &str) -> Vec<u8> {
    let software = concat!("software: unrender/", env!("CARGO_PKG_VERSION"), "\r\nformat: WARC File Format 1.1\r\n");
    let fields = format!("{software}robots: obey\r\nhttp-header-user-agent: {USER_AGENT}\r\n");
    record("warcinfo", id, "Content-Type: application/warc-fields\r\n", &[fields.as_bytes()])
}

pub(super) fn response(url: &Url, head: &Parts, body: &[u8]) -> Vec<u8> {
    let reason = head.status.canonical_reason().unwrap_or("Unknown");
    let mut message = format!("{:?} {} {reason}\r\n", head.version, head.status.as_u16()).into_bytes();
    for (name, value) in head.headers.iter().filter(|(name, _)| !DROPPED_HEADERS.contains(&name.as_str())) {
        message.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    message.extend(format!("content-length: {}\r\n\r\n", body.len()).bytes());
    let target = format!("WARC-Target-URI: {url}\r\nWARC-Payload-Digest: {}\r\n", digest(&[body]));
    let fields = target + "Content-Type: application/http; msgtype=response\r\n";
    record("response", &new_id(), &fields, &[&message, body])
}

fn digest(parts: &[&[u8]]) -> String {
    format!("sha1:{}", BASE32.encode(&parts.iter().fold(Sha1::new(), Sha1::chain_update).finalize()))
}

fn record(kind: &str, id: &str, fields: &str, block: &[&[u8]]) -> Vec<u8> {
    let (now, digest, length) = (Timestamp::now(), digest(block), block.iter().map(|part| part.len()).sum::<usize>());
    let head = format!(
        "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {id}\r\nWARC-Date: {now:.3}\r\n{fields}\
         WARC-Block-Digest: {digest}\r\nContent-Length: {length}\r\n\r\n"
    );
    let mut packed = GzEncoder::new(Vec::new(), Compression::new(3));
    let written =
        [&[head.as_bytes()], block, &[b"\r\n\r\n"]].concat().iter().try_for_each(|part| packed.write_all(part));
    written.and_then(|()| packed.finish()).expect("writing to memory cannot fail")
}
