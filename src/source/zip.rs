//! Zip files, read from front to back by the header before each member.
//!
//! The `zip` crate needs the directory at the end for members of unstated size. That rules out
//! pipes, nested and cut files, and it refuses HTTrack's cache for the text in its extra fields.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::Crc;
use flate2::bufread::DeflateDecoder;

use super::archive::{self, Place};
use super::stream::{Exactly, Stream, malformed};
use super::{Flow, Outlet};
use crate::error::Skip;

const MEMBER: &[u8] = b"PK\x03\x04";
const DIRECTORY: &[u8] = b"PK\x01\x02";
/// Stands after a member whose header has no size: the checksum, then both sizes.
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const MAX_DESCRIPTOR_BYTES: usize = 24;
const ENCRYPTED: u64 = 1;
const SIZE_FOLLOWS: u64 = 8;

pub(super) struct Header {
    pub name: Vec<u8>,
    pub extra: Vec<u8>,
    flags: u64,
    method: u64,
    checksum: u32,
    packed_size: Option<u64>,
}

pub(super) fn read(stream: &mut Stream<'_>, place: &Place, outlet: &mut Outlet<'_>) -> Flow {
    each_member(stream, &place.id, outlet, |header, body, outlet| match body {
        _ if header.name.ends_with(b"/") => Ok(()),
        Ok(body) => archive::read_member(body, place.member(&header.name), outlet),
        Err(reason) => outlet.send(place.member(&header.name).file(reason)),
    })
}

pub(super) fn each_member(
    stream: &mut Stream<'_>,
    id: &str,
    outlet: &mut Outlet<'_>,
    mut visit: impl FnMut(&Header, Result<Stream<'_>, Skip>, &mut Outlet<'_>) -> Flow,
) -> Flow {
    while !stream.peek(4).starts_with(DIRECTORY) {
        let place = format!("after its first {} bytes", stream.position());
        stream.set_mark();
        let mut is_sound = false;
        if let Ok(header) = read_header(stream) {
            let start = stream.position();
            let mut member = Member::new(&header, stream);
            let body = match header.method {
                _ if header.flags & ENCRYPTED != 0 => Err(Skip::unreadable("the member is encrypted")),
                0 | 8 => Ok(Stream::new(&mut member)),
                method => Err(Skip::unreadable(format!("zip method {method}; pack it again with deflate"))),
            };
            visit(&header, body, outlet)?;
            // All that matters of these is where they leave the stream.
            let _ = match header.packed_size {
                Some(size) => stream.skip(start.saturating_add(size).saturating_sub(stream.position())),
                None => io::copy(&mut member, &mut io::sink()).map(drop),
            };
            is_sound = pass_descriptor(stream);
        }
        if !is_sound {
            stream.rewind();
            if stream.skip(1).is_err() || !stream.skip_to(4, (0, b"PK"), is_signature) {
                return outlet.send_damage(id, place, &ErrorKind::UnexpectedEof.into());
            }
            outlet.send_damage(id, place, &malformed("a member does not end where it should"))?;
        }
    }
    Ok(())
}

fn is_signature(bytes: &[u8]) -> bool {
    bytes == MEMBER || bytes == DIRECTORY
}

/// Goes to the next header, if that follows at once or after a descriptor.
fn pass_descriptor(stream: &mut Stream<'_>) -> bool {
    let ahead = stream.peek(MAX_DESCRIPTOR_BYTES + 4);
    let found = ahead.windows(4).take(MAX_DESCRIPTOR_BYTES + 1).position(is_signature);
    found.map(|at| stream.consume(at)).is_some()
}

fn number(little_endian: &[u8]) -> u64 {
    little_endian.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn read_header(stream: &mut Stream<'_>) -> io::Result<Header> {
    let mut take = |length: u64| {
        let mut bytes = vec![0; length as usize];
        stream.read_exact(&mut bytes).map(|()| bytes)
    };
    let fixed = take(30)?;
    let (name, extra) = (take(number(&fixed[26..28]))?, take(number(&fixed[28..30]))?);
    let (flags, method, checksum) = (number(&fixed[6..8]), number(&fixed[8..10]), number(&fixed[14..18]) as u32);
    let packed_size = match number(&fixed[18..22]) {
        _ if flags & SIZE_FOLLOWS != 0 => None,
        0xffff_ffff => zip64_size(&extra),
        size => Some(size),
    };
    Ok(Header { name, extra, flags, method, checksum, packed_size })
}

fn zip64_size(mut extra: &[u8]) -> Option<u64> {
    while number(extra.get(..2)?) != 1 {
        extra = extra.get(4 + number(extra.get(2..4)?) as usize..)?;
    }
    extra.get(12..20).map(number)
}

enum Packing<'s, 'a> {
    Deflated(DeflateDecoder<&'s mut Stream<'a>>),
    Stored(Exactly<&'s mut Stream<'a>>),
    /// With the position at which it started.
    UpToDescriptor(&'s mut Stream<'a>, u64),
}

/// A member's bytes. It fails at their end if the checksum does not hold.
struct Member<'s, 'a> {
    packing: Packing<'s, 'a>,
    expected: Option<u32>,
    found: Crc,
}

impl<'s, 'a> Member<'s, 'a> {
    fn new(header: &Header, stream: &'s mut Stream<'a>) -> Self {
        let start = stream.position();
        let packing = match header.packed_size {
            _ if header.method == 8 && header.flags & ENCRYPTED == 0 => Packing::Deflated(DeflateDecoder::new(stream)),
            Some(size) => Packing::Stored(Exactly(stream.take(size))),
            None => Packing::UpToDescriptor(stream, start),
        };
        Self { packing, expected: (header.flags & SIZE_FOLLOWS == 0).then_some(header.checksum), found: Crc::new() }
    }

    fn checksum_holds(&mut self) -> bool {
        let next = match &mut self.packing {
            Packing::Deflated(decoder) => decoder.get_mut().peek(8),
            Packing::Stored(body) => body.0.get_mut().peek(8),
            Packing::UpToDescriptor(stream, _) => stream.peek(8),
        };
        let described = next.strip_prefix(DESCRIPTOR).unwrap_or(next).get(..4).map(|bytes| number(bytes) as u32);
        self.expected.or(described) == Some(self.found.sum())
    }
}

impl Read for Member<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = match &mut self.packing {
            Packing::Deflated(decoder) => decoder.read(into)?,
            Packing::Stored(body) => body.read(into)?,
            Packing::UpToDescriptor(stream, start) => read_up_to_descriptor(stream, *start, into)?,
        };
        self.found.update(&into[..count]);
        if count == 0 && !self.checksum_holds() { Err(malformed("its checksum is wrong")) } else { Ok(count) }
    }
}

/// The member's own descriptor is the one that gives the distance from its start as the size.
fn read_up_to_descriptor(stream: &mut Stream<'_>, start: u64, into: &mut [u8]) -> io::Result<usize> {
    const WIDTH: usize = 12;
    let passed = stream.position() - start;
    let ahead = stream.peek(WIDTH);
    let searched = ahead.len().checked_sub(WIDTH - 1).filter(|&count| count > 0).ok_or(ErrorKind::UnexpectedEof)?;
    let is_own =
        |&at: &usize| at < searched && number(&ahead[at + 8..at + WIDTH]) as u32 == (passed + at as u64) as u32;
    let end = memchr::memmem::find_iter(ahead, DESCRIPTOR).find(is_own).unwrap_or(searched);
    let count = (&ahead[..end]).read(into)?;
    stream.consume(count);
    Ok(count)
}
