//! The WARC file that one process appends to.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;

use super::record;
use crate::error::Error;

pub(super) struct Archive {
    pub path: PathBuf,
    file: File,
    pub length: u64,
}

impl Archive {
    /// Takes the file for this process, and changes nothing in it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::io(path))?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(Error::io(path))?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => super::fault(path.display(), "another crawl is writing to this file"),
            TryLockError::Error(error) => Error::io(path)(error),
        })?;
        match file.metadata().map_err(Error::io(path))? {
            metadata if metadata.is_file() => Ok(Self { path: path.to_owned(), file, length: metadata.len() }),
            _ => Err(super::fault(path.display(), "is no regular file, which a crawl needs in order to resume")),
        }
    }

    /// The id of the first record, if the file opens with one.
    pub fn id(&self) -> Option<String> {
        let lines = BufReader::new(GzDecoder::new(&self.file).take(4096)).lines();
        lines.map_while(Result::ok).find_map(|line| Some(line.strip_prefix("WARC-Record-ID: ")?.to_owned()))
    }

    /// Drops all after `length`, where the last record ends that the state knows of.
    pub fn cut(&mut self, length: u64) -> Result<(), Error> {
        self.length = length;
        self.file.set_len(length).map_err(Error::io(&self.path))?;
        self.file.seek(SeekFrom::Start(length)).map(drop).map_err(Error::io(&self.path))
    }

    pub fn start(&mut self, id: &str) -> Result<(), Error> {
        self.cut(0)?;
        self.append(&record::info(id))?;
        self.sync()
    }

    pub fn append(&mut self, record: &[u8]) -> Result<(), Error> {
        if let Err(error) = self.file.write_all(record).map_err(Error::io(&self.path)) {
            // A full disk leaves half a record.
            return self.cut(self.length).and(Err(error));
        }
        self.length += record.len() as u64;
        Ok(())
    }

    pub fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(Error::io(&self.path))
    }
}

impl Drop for Archive {
    /// A crawl that could not start leaves no file.
    fn drop(&mut self) {
        if self.length == 0 {
            let _ = fs::remove_file(&self.path);
        }
    }
}
