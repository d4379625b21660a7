//! Reads gzip members one after another, and goes on at the next one when one is damaged.

use std::io::{self, ErrorKind, Read};

use flate2::bufread::GzDecoder;

use super::sniff::GZIP;
use super::stream::Stream;

/// The kind of an error that puts the bytes before it in doubt. Any other concerns only what follows.
pub(super) const SPOILT: ErrorKind = ErrorKind::InvalidData;

pub(super) struct Gunzip<'a> {
    member: Option<GzDecoder<Stream<'a>>>,
    member_gave_bytes: bool,
    /// After an error, chance look-alikes of a member fail too. They are the same damage.
    is_searching: bool,
}

impl<'a> Gunzip<'a> {
    pub fn new(stream: Stream<'a>) -> Self {
        Self { member: Some(open(stream)), member_gave_bytes: false, is_searching: false }
    }

    fn advance(&mut self, has_failed: bool) {
        let Some(mut stream) = self.member.take().map(GzDecoder::into_inner) else { return };
        self.member_gave_bytes = false;
        let has_more = if has_failed {
            // The decoder may have run into the next member before it noticed.
            stream.rewind();
            stream.skip(1).is_ok() && stream.skip_to(GZIP.len(), (0, GZIP), |_| true)
        } else {
            // Tape drives and some tar programs pad with zeros.
            stream.skip_while(|byte| byte == 0);
            !stream.is_over()
        };
        self.member = has_more.then(|| open(stream));
    }
}

fn open(mut stream: Stream<'_>) -> GzDecoder<Stream<'_>> {
    stream.set_mark();
    GzDecoder::new(stream)
}

impl Read for Gunzip<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            match member.read(into) {
                Ok(0) => self.advance(false),
                Ok(count) => {
                    (self.member_gave_bytes, self.is_searching) = (true, false);
                    return Ok(count);
                }
                Err(error) => {
                    let kind = match error.kind() {
                        ErrorKind::UnexpectedEof => ErrorKind::UnexpectedEof,
                        _ if self.member_gave_bytes => SPOILT,
                        _ => ErrorKind::InvalidInput,
                    };
                    self.advance(true);
                    if !std::mem::replace(&mut self.is_searching, true) {
                        return Err(io::Error::new(kind, error));
                    }
                }
            }
        }
        Ok(0)
    }
}
