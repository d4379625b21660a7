//! Bytes that a job sets aside: in memory while they are few, then in a file that has no name.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::error::Error;

const MEMORY_BYTES: usize = 4 << 20;

/// Where a [`Store`] holds some bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub start: u64,
    pub len: usize,
}

#[derive(Debug)]
pub(crate) struct Store {
    folder: PathBuf,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    file: Option<File>,
    written: u64,
    tail: Vec<u8>,
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), state: Mutex::default() }
    }

    pub fn add(&self, bytes: &[u8]) -> Result<Extent, Error> {
        self.with_state(|state| {
            if state.tail.len() + bytes.len() > MEMORY_BYTES {
                let mut file = state.file.take().map_or_else(|| tempfile::tempfile_in(&self.folder), Ok)?;
                file.seek(SeekFrom::End(0))?;
                file.write_all(&state.tail)?;
                state.written += state.tail.len() as u64;
                state.tail.clear();
                state.file = Some(file);
            }
            let start = state.written + state.tail.len() as u64;
            state.tail.extend(bytes);
            Ok(Extent { start, len: bytes.len() })
        })
    }

    /// All or part of what one call of [`Store::add`] stored.
    pub fn get(&self, Extent { start, len }: Extent) -> Result<Vec<u8>, Error> {
        self.with_state(|state| {
            if let Some(start) = start.checked_sub(state.written) {
                return Ok(state.tail[start as usize..][..len].to_vec());
            }
            let mut file = state.file.as_ref().ok_or(io::ErrorKind::NotFound)?;
            let mut bytes = vec![0; len];
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)?;
            Ok(bytes)
        })
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State) -> io::Result<T>) -> Result<T, Error> {
        work(&mut self.state.lock().expect("no holder of the lock panics")).map_err(Error::io(&self.folder))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_what_went_to_disk_and_what_did_not() {
        let store = Store::new(&std::env::temp_dir());
        let parts: Vec<Vec<u8>> = (0..7).map(|part| vec![part; MEMORY_BYTES / 3 + usize::from(part)]).collect();
        let extents: Vec<Extent> = parts.iter().map(|part| store.add(part).unwrap()).collect();
        assert!(extents.into_iter().map(|extent| store.get(extent).unwrap()).eq(parts));
    }
}
