//! A buffered reader that can look ahead, search, and step back, which is what finding the next
//! record of a damaged archive takes.

use std::io::{self, BufRead, ErrorKind, Read};

use super::gunzip::Gunzip;

const READ_BYTES: usize = 32 * 1024;
const MAX_REWIND_BYTES: usize = 4 << 20;

pub(super) struct Stream<'a> {
    source: Box<dyn Read + 'a>,
    /// Whether the source has more to give after an error.
    recovers: bool,
    has_ended: bool,
    /// It is reported when the bytes before it have been taken.
    error: Option<io::Error>,
    buffer: Vec<u8>,
    at: usize,
    filled: usize,
    mark: Option<usize>,
    /// How many bytes came before the buffer.
    dropped: u64,
}

impl<'a> Stream<'a> {
    pub fn new(source: impl Read + 'a) -> Self {
        Self {
            source: Box::new(source),
            recovers: false,
            has_ended: false,
            error: None,
            buffer: Vec::new(),
            at: 0,
            filled: 0,
            mark: None,
            dropped: 0,
        }
    }

    pub fn gunzipped(self) -> Self {
        Self { recovers: true, ..Self::new(Gunzip::new(self)) }
    }

    pub fn position(&self) -> u64 {
        self.dropped + self.at as u64
    }

    /// At least `wanted` bytes, unless the end or an error comes sooner.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        while self.filled - self.at < wanted && self.error.is_none() && !self.has_ended {
            self.make_room();
            match self.source.read(&mut self.buffer[self.filled..][..READ_BYTES]) {
                Ok(0) => self.has_ended = true,
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => (self.error, self.has_ended) = (Some(error), !self.recovers),
            }
        }
        &self.buffer[self.at..self.filled]
    }

    fn make_room(&mut self) {
        self.mark = self.mark.filter(|mark| self.at - mark < MAX_REWIND_BYTES);
        let keep_from = self.mark.unwrap_or(self.at);
        if keep_from > 0 {
            self.buffer.copy_within(keep_from..self.filled, 0);
            self.dropped += keep_from as u64;
            (self.at, self.filled, self.mark) = (self.at - keep_from, self.filled - keep_from, self.mark.map(|_| 0));
        }
        self.buffer.resize(self.buffer.len().max(self.filled + READ_BYTES), 0);
    }

    /// Whether nothing is left, not even an error.
    pub fn is_over(&mut self) -> bool {
        self.peek(1).is_empty() && self.error.is_none()
    }

    /// The kind of the error that the next read gives.
    pub fn next_error(&mut self) -> Option<ErrorKind> {
        if self.peek(1).is_empty() { self.error.as_ref().map(io::Error::kind) } else { None }
    }

    pub fn set_mark(&mut self) {
        self.mark = Some(self.at);
    }

    /// Goes back to the mark, if that is still near.
    pub fn rewind(&mut self) {
        self.at = self.mark.take().unwrap_or(self.at);
    }

    /// Skips bytes and errors up to the first place where the next `width` bytes are `wanted`.
    /// Those must hold `clue` at `offset`, which is what makes the search quick.
    pub fn skip_to(&mut self, width: usize, (offset, clue): (usize, &[u8]), wanted: impl Fn(&[u8]) -> bool) -> bool {
        loop {
            let ahead = self.peek(width);
            let mut starts = memchr::memmem::find_iter(ahead, clue).filter_map(|at| at.checked_sub(offset));
            let (found, length) = (starts.find(|&at| ahead.get(at..at + width).is_some_and(&wanted)), ahead.len());
            if let Some(at) = found {
                self.at += at;
                return true;
            }
            self.at += if length >= width { length - width + 1 } else { length };
            if length < width && self.error.take().is_none() {
                return false;
            }
        }
    }

    pub fn skip_while(&mut self, is_padding: impl Fn(u8) -> bool) {
        while let count @ 1.. = self.peek(1).iter().take_while(|&&byte| is_padding(byte)).count() {
            self.at += count;
        }
    }

    pub fn skip(&mut self, mut count: u64) -> io::Result<()> {
        while count > 0 {
            let step = (self.fill_buf()?.len() as u64).min(count);
            if step == 0 {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            self.at += step as usize;
            count -= step;
        }
        Ok(())
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.at += count;
        Ok(count)
    }
}

impl BufRead for Stream<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.peek(1).is_empty()
            && let Some(error) = self.error.take()
        {
            return Err(error);
        }
        Ok(&self.buffer[self.at..self.filled])
    }

    fn consume(&mut self, count: usize) {
        self.at += count;
    }
}

/// A member whose length is declared. Where `Take` would just end early, this fails.
pub(super) struct Exactly<R>(pub io::Take<R>);

impl<R: Read> Read for Exactly<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.0.read(into)? {
            0 if !into.is_empty() && self.0.limit() > 0 => Err(ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}

pub(super) fn malformed(problem: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, problem)
}
