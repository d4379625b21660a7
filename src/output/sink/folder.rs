//! Builds the output beside its place and swaps it in, and never replaces a file that it did not write.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::error::Error;
use crate::source::SCRATCH_PREFIX;

pub(crate) const PACKAGE: &str = "datapackage.json";
pub(super) const WRAPPERS: &str = "wrappers.json";
pub(super) const REPORT: &str = "report.html";
/// What file managers leave in any folder that they show.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];
const OLD: &str = "old";
/// A running job holds this file of its scratch folder locked.
const LOCK: &str = "lock";

/// Lists what an earlier run wrote into a folder, which is all that may be replaced.
type Inventory = fn(&Path) -> FxHashSet<PathBuf>;

pub(crate) struct Staging {
    inventory: Inventory,
    /// The user's files and folders at the top of the target, which stay beside the new output.
    kept: Vec<OsString>,
    target: PathBuf,
    scratch: TempDir,
    new: PathBuf,
    _lock: File,
}

impl Staging {
    pub fn new(folder: &Path) -> Result<Self, Error> {
        Self::with_inventory(folder, written_files, Vec::new())
    }

    pub fn with_inventory(folder: &Path, inventory: Inventory, kept: Vec<OsString>) -> Result<Self, Error> {
        check_replaceable(folder, inventory, &kept)?;
        let target = folder.canonicalize().or_else(|_| std::path::absolute(folder)).map_err(Error::io(folder))?;
        let parent = target.parent().filter(|parent| can_move(&target, parent)).unwrap_or(&target);
        fs::create_dir_all(parent).map_err(Error::io(parent))?;
        remove_abandoned(parent);
        let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(parent).map_err(Error::io(parent))?;
        let (new, unlocked) = (scratch.path().join("new"), scratch.path().join("unlocked"));
        let lock = File::create(&unlocked).map_err(Error::io(&unlocked))?;
        // On a file system without locks, the folder is just never taken for abandoned.
        if lock.lock().is_ok() {
            fs::rename(&unlocked, scratch.path().join(LOCK)).map_err(Error::io(&unlocked))?;
        }
        fs::create_dir(&new).map_err(Error::io(&new))?;
        Ok(Self { inventory, kept, target, scratch, new, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.new
    }

    /// The folder that holds the scratch folder.
    pub fn parent(&self) -> &Path {
        self.scratch.path().parent().unwrap_or(&self.target)
    }

    pub fn publish(self) -> Result<(), Error> {
        check_replaceable(&self.target, self.inventory, &self.kept)?;
        let old = self.scratch.path().join(OLD);
        let outcome = if self.parent() == self.target {
            fs::create_dir(&old)
                .and_then(|()| move_files(&self.target, &old, &self.kept))
                .and_then(|()| move_files(&self.new, &self.target, &[]))
        } else if self.target.exists() {
            let link = |name| link_tree(&self.target.join(name), &self.new.join(name));
            self.kept.iter().try_for_each(link).and_then(|()| swap(&self.new, &self.target, &old))
        } else {
            fs::rename(&self.new, &self.target)
        };
        outcome.map_err(Error::io(&self.target))
    }
}

/// The working folder, a mounted one and one in a read-only parent must stay where they are.
fn can_move(target: &Path, parent: &Path) -> bool {
    let Ok(metadata) = target.metadata() else { return true };
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if parent.metadata().is_ok_and(|parent| parent.dev() != metadata.dev()) {
            return false;
        }
    }
    let is_working_folder = Path::new(".").canonicalize().is_ok_and(|working| working == target);
    metadata.is_dir() && !is_working_folder && tempfile::tempfile_in(parent).is_ok()
}

/// In one step where the system can, so that a kill finds one output or the other.
fn swap(new: &Path, target: &Path, old: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    fs::rename(target, old)?;
    fs::rename(new, target).or_else(|error| fs::rename(old, target).and(Err(error)))
}

/// Gives a file or folder a second name. Were it moved, a kill could leave its only copy among the scratch files.
fn link_tree(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = from.symlink_metadata()?;
    if metadata.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            link_tree(&from.join(&name), &to.join(&name))?;
        }
        return fs::set_permissions(to, metadata.permissions());
    }
    fs::hard_link(from, to).or_else(|error| if metadata.is_file() { fs::copy(from, to).map(drop) } else { Err(error) })
}

fn move_files(from: &Path, to: &Path, kept: &[OsString]) -> io::Result<()> {
    let names: Vec<_> = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
    names
        .iter()
        .filter(|name| !is_litter(name) && !kept.contains(name))
        .try_for_each(|name| fs::rename(from.join(name), to.join(name)))
}

fn is_litter(name: &OsStr) -> bool {
    LITTER.iter().any(|litter| name == *litter) || name.to_string_lossy().starts_with(SCRATCH_PREFIX)
}

/// Removes the scratch folders of killed jobs, unless one holds an earlier output.
fn remove_abandoned(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for folder in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX)) {
        let is_free = File::open(folder.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
        if is_free && !folder.path().join(OLD).exists() {
            // What cannot be removed does no harm.
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}

fn check_replaceable(folder: &Path, inventory: Inventory, kept: &[OsString]) -> Result<(), Error> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        other => other.map_err(Error::io(folder))?,
    };
    let written = inventory(folder);
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let is_kept = |entry: &DirEntry| entry.depth() == 1 && kept.iter().any(|name| name == entry.file_name());
    for entry in entries.filter_entry(|entry| !is_litter(entry.file_name()) && !is_kept(entry)) {
        let entry = entry.map_err(Error::io(folder))?;
        let file = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if !written.contains(file) {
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
