//! Reads zstd frames one after another.

use std::io::{self, BufRead, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, Dictionary, FrameDecoder};

use super::sniff::is_zstd;
use super::stream::malformed;

/// A `.warc.zst` file may open with a skippable frame of this number, which holds its dictionary.
const DICTIONARY_FRAME: u32 = 0x184d_2a5d;
const MAX_DICTIONARY_BYTES: u64 = 16 << 20;

pub(super) struct Unzstd<R> {
    source: R,
    decoder: FrameDecoder,
    is_in_frame: bool,
    takes_dictionary: bool,
}

impl<R: BufRead> Unzstd<R> {
    pub fn new(source: R) -> Self {
        Self { source, decoder: FrameDecoder::new(), is_in_frame: false, takes_dictionary: true }
    }

    fn fault(&mut self, error: FrameDecoderError) -> io::Error {
        match self.source.fill_buf() {
            Ok([]) => ErrorKind::UnexpectedEof.into(),
            _ => malformed(&error.to_string()),
        }
    }

    fn open_frame(&mut self) -> io::Result<()> {
        match self.decoder.init(&mut self.source) {
            Ok(()) => self.is_in_frame = true,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { magic_number, length })) => {
                let mut frame = (&mut self.source).take(length.into());
                if magic_number == DICTIONARY_FRAME && self.takes_dictionary {
                    let mut bytes = Vec::new();
                    (&mut frame).take(MAX_DICTIONARY_BYTES).read_to_end(&mut bytes)?;
                    self.decoder.add_dict(dictionary(bytes)?).map_err(io::Error::other)?;
                }
                io::copy(&mut frame, &mut io::sink())?;
            }
            Err(error) => return Err(self.fault(error)),
        }
        self.takes_dictionary = false;
        Ok(())
    }
}

fn dictionary(stored: Vec<u8>) -> io::Result<Dictionary> {
    let mut plain = Vec::new();
    if is_zstd(&stored) {
        Unzstd { takes_dictionary: false, ..Unzstd::new(&*stored) }
            .take(MAX_DICTIONARY_BYTES)
            .read_to_end(&mut plain)?;
    }
    Dictionary::decode_dict(if plain.is_empty() { &stored } else { &plain }).map_err(io::Error::other)
}

impl<R: BufRead> Read for Unzstd<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.is_in_frame {
                if self.source.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.open_frame()?;
            } else if self.decoder.can_collect() > 0 {
                return self.decoder.read(into);
            } else if !self.decoder.is_finished() {
                let decoded = self.decoder.decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBlocks(1));
                decoded.map_err(|error| self.fault(error))?;
            } else {
                self.is_in_frame = false;
                let stated = self.decoder.get_checksum_from_data();
                if stated.is_some() && stated != self.decoder.get_calculated_checksum() {
                    return Err(malformed("its checksum is wrong"));
                }
            }
        }
    }
}
