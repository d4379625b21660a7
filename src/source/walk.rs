//! Lists the files under the inputs, in an order that does not depend on the file system.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::PageFile;
use crate::error::{Error, Skip};

/// Every file under `inputs`, except those in `output`, which may lie inside an input.
pub(crate) fn find_files(inputs: &[PathBuf], output: Option<&Path>) -> Result<Vec<PageFile>, Error> {
    let output = output.and_then(|folder| folder.canonicalize().ok());
    let mut files = Vec::new();
    let mut taken = FxHashSet::default();
    for input in inputs {
        fs::metadata(input).map_err(Error::io(input))?;
        let walk = WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
            let is_scratch = entry.file_name().to_string_lossy().starts_with(super::SCRATCH_PREFIX);
            let is_output = || output.is_some() && entry.path().canonicalize().ok() == output;
            !(entry.depth() > 0 && entry.file_type().is_dir() && (is_scratch || is_output()))
        });
        for entry in walk {
            let (path, problem) = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) if entry.file_type().is_file() => (entry.into_path(), None),
                Ok(entry) => (entry.into_path(), Some("not a regular file".to_owned())),
                Err(error) => {
                    let cause = error.io_error().map_or("a loop of symbolic links".to_owned(), ToString::to_string);
                    (error.path().unwrap_or(input).to_owned(), Some(cause))
                }
            };
            let id = unique_id(input, &path, &mut taken);
            files.push(PageFile { id, path: problem.map_or(Ok(path), |cause| Err(Skip::Unreadable(cause))) });
        }
    }
    Ok(files)
}

/// The path below the input; where two inputs share that, the whole path; then a number.
fn unique_id(input: &Path, path: &Path, taken: &mut FxHashSet<String>) -> String {
    let spell = |path: &Path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let below = match path.strip_prefix(input) {
        Ok(below) if !below.as_os_str().is_empty() => below,
        _ => path.file_name().map_or(path, Path::new),
    };
    let mut id = spell(below);
    let mut attempt = 0;
    while !taken.insert(id.clone()) {
        attempt += 1;
        id = if attempt == 1 { spell(path) } else { format!("{}#{attempt}", spell(path)) };
    }
    id
}
