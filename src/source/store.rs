//! Bytes that a job sets aside: in memory while they are few, then in a file that has no name.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::error::Error;

pub(crate) const MEMORY_BYTES: usize = 4 << 20;

/// Where a store keeps its bytes once they are more than `memory_bytes`.
#[derive(Clone, Debug)]
pub(crate) struct Scratch {
    pub folder: PathBuf,
    pub memory_bytes: usize,
}

impl Scratch {
    pub const NONE: Self = Self { folder: PathBuf::new(), memory_bytes: usize::MAX };
}

/// Where a [`Store`] holds some bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub start: u64,
    pub len: usize,
}

#[derive(Debug)]
pub(crate) struct Store {
    scratch: Scratch,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    file: Option<File>,
    written: u64,
    tail: Vec<u8>,
}

impl Store {
    pub fn new(scratch: &Scratch) -> Arc<Self> {
        Arc::new(Self { scratch: scratch.clone(), state: Mutex::default() })
    }

    pub fn add(&self, bytes: &[u8]) -> Result<Extent, Error> {
        self.with_state(|state| {
            if state.tail.len() + bytes.len() > self.scratch.memory_bytes {
                let mut file = state.file.take().map_or_else(|| tempfile::tempfile_in(&self.scratch.folder), Ok)?;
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
        work(&mut self.state.lock().expect("no holder of the lock panics")).map_err(Error::io(&self.scratch.folder))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_back_what_went_to_disk_and_what_did_not() {
        let store = Store::new(&Scratch { folder: std::env::temp_dir(), memory_bytes: MEMORY_BYTES });
        let parts: Vec<Vec<u8>> = (0..7).map(|part| vec![part; MEMORY_BYTES / 3 + usize::from(part)]).collect();
        let extents: Vec<Extent> = parts.iter().map(|part| store.add(part).unwrap()).collect();
        assert!(extents.into_iter().map(|extent| store.get(extent).unwrap()).eq(parts));
    }
}
