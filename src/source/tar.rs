//! Tar files.

use std::io::{self, ErrorKind, Read};

use super::archive::{self, Place};
use super::sniff::{TAR_MAGIC, is_tar_header};
use super::stream::{Exactly, Stream, malformed};
use super::{Flow, Outlet};
use crate::error::{Error, Skip};

const BLOCK_BYTES: usize = 512;
/// The `tar` crate holds a long name or an extended header whole, whatever size it claims.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(super) fn read(stream: &mut Stream<'_>, place: &Place, outlet: &mut Outlet<'_>) -> Flow {
    loop {
        if let Err(error) = read_members(stream, place, outlet)? {
            outlet.send_damage(&place.id, format_args!("{} bytes into its contents", stream.position()), &error)?;
        }
        // Another header may follow damage, or the end of a first archive.
        if !stream.skip_to(BLOCK_BYTES, TAR_MAGIC, is_tar_header) {
            return Ok(());
        }
    }
}

fn read_members(stream: &mut Stream<'_>, place: &Place, outlet: &mut Outlet<'_>) -> Result<io::Result<()>, Error> {
    loop {
        let (name, size, kind) = match next_header(stream) {
            Ok(Some(header)) => header,
            Ok(None) => return Ok(Ok(())),
            Err(_) if stream.is_over() => return Ok(Err(ErrorKind::UnexpectedEof.into())),
            Err(error) => return Ok(Err(error)),
        };
        let mut body = Exactly(stream.take(size));
        if kind.is_file() || kind.is_contiguous() {
            archive::read_member(Stream::new(&mut body), place.member(&name), outlet)?;
        } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
            outlet.send(place.member(&name).file(Skip::unreadable("not a regular file")))?;
        }
        let rest = body.0.limit().saturating_add(size.wrapping_neg() % BLOCK_BYTES as u64);
        if let Err(error) = stream.skip(rest) {
            return Ok(Err(error));
        }
    }
}

/// Leaves the stream at the member's first byte.
fn next_header(stream: &mut Stream<'_>) -> io::Result<Option<(Vec<u8>, u64, tar::EntryType)>> {
    if stream.is_over() {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    let mut archive = tar::Archive::new(stream.take(MAX_HEADER_BYTES));
    // The crate's message would quote the damaged bytes.
    let entry = archive.entries()?.next().transpose().map_err(|_| malformed("a member has no valid header"))?;
    Ok(entry.map(|entry| (entry.path_bytes().into_owned(), entry.size(), entry.header().entry_type())))
}
