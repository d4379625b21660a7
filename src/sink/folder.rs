//! Builds the output beside its place and swaps it in, and never replaces a file that it did not write.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::error::Error;

pub(super) const PACKAGE: &str = "datapackage.json";
pub(super) const WRAPPERS: &str = "wrappers.json";
pub(super) const REPORT: &str = "report.html";
/// What file managers leave in any folder that they show.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

pub(super) struct Staging {
    target: PathBuf,
    scratch: TempDir,
    new: PathBuf,
}

impl Staging {
    pub fn new(folder: &Path) -> Result<Self, Error> {
        check_replaceable(folder)?;
        let target = folder.canonicalize().or_else(|_| std::path::absolute(folder)).map_err(Error::io(folder))?;
        let parent = target.parent().unwrap_or(&target);
        fs::create_dir_all(parent).map_err(Error::io(parent))?;
        let scratch = tempfile::Builder::new()
            .prefix(crate::source::SCRATCH_PREFIX)
            .tempdir_in(parent)
            .map_err(Error::io(parent))?;
        let new = scratch.path().join("new");
        fs::create_dir(&new).map_err(Error::io(&new))?;
        Ok(Self { target, scratch, new })
    }

    pub fn path(&self) -> &Path {
        &self.new
    }

    /// The folder that holds the output folder.
    pub fn parent(&self) -> &Path {
        self.scratch.path().parent().unwrap_or(&self.target)
    }

    pub fn publish(self) -> Result<(), Error> {
        check_replaceable(&self.target)?;
        let old = self.scratch.path().join("old");
        if self.target.exists() {
            fs::rename(&self.target, &old).map_err(Error::io(&self.target))?;
        }
        fs::rename(&self.new, &self.target)
            .or_else(|error| fs::rename(&old, &self.target).and(Err(error)))
            .map_err(Error::io(&self.target))
    }
}

fn check_replaceable(folder: &Path) -> Result<(), Error> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        other => other.map_err(Error::io(folder))?,
    };
    let written = written_files(folder);
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(Error::io(folder))?;
        let file = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if !written.contains(file) && !LITTER.iter().any(|litter| entry.file_name() == *litter) {
            return Err(Error::ForeignFile { folder: folder.to_owned(), file: file.to_owned() });
        }
    }
    Ok(())
}

/// What the run that made `folder` wrote, by its own data package.
fn written_files(folder: &Path) -> FxHashSet<PathBuf> {
    let package = fs::read(folder.join(PACKAGE)).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let Some(package) = package.filter(|package| package["unrender"].is_object()) else { return FxHashSet::default() };
    let tables = package["resources"].as_array().into_iter().flatten().filter_map(|resource| resource["path"].as_str());
    tables.chain([PACKAGE, WRAPPERS, REPORT, "tables"]).map(PathBuf::from).collect()
}
