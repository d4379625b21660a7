//! The tables of an output folder, as its `datapackage.json` lists them.

use std::fmt::Display;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::error::Error;
use crate::output::sink::{LAYOUT_VERSION, PACKAGE};

#[derive(Deserialize)]
pub(super) struct Package {
    #[serde(skip)]
    pub folder: PathBuf,
    unrender: Stamp,
    pub resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Stamp {
    version: u32,
}

#[derive(Deserialize)]
pub(super) struct Resource {
    name: String,
    /// The table's own name, where the standard does not allow it as a resource's.
    title: Option<String>,
    pub path: PathBuf,
    pub format: String,
    pub role: Option<String>,
    #[serde(default)]
    pub main: bool,
    pub continues: Option<String>,
    pub schema: Schema,
}

#[derive(Deserialize)]
pub(super) struct Schema {
    pub fields: Vec<Column>,
}

#[derive(Deserialize)]
pub(super) struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(rename = "derivedFrom")]
    derived_from: Option<String>,
}

pub(super) fn fault(path: &Path, cause: impl Display) -> Error {
    Error::io(path)(io::Error::new(io::ErrorKind::InvalidData, cause.to_string()))
}

impl Package {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(PACKAGE);
        let foreign = |cause: &dyn Display| fault(&path, format!("{cause}; give a folder that `unrender run` wrote"));
        let bytes = std::fs::read(&path).map_err(|error| foreign(&error))?;
        let package: Self = serde_json::from_slice(&bytes).map_err(|error| foreign(&error))?;
        let version = package.unrender.version;
        if version > LAYOUT_VERSION {
            return Err(fault(&path, format!("has version {version}, and this release reads up to {LAYOUT_VERSION}")));
        }
        let leaves =
            |resource: &&Resource| !resource.path.components().all(|part| matches!(part, Component::Normal(_)));
        if let Some(resource) = package.resources.iter().find(leaves) {
            return Err(fault(&path, format!("{} is outside the folder", resource.path.display())));
        }
        Ok(Self { folder: folder.to_owned(), ..package })
    }

    /// A table that is too wide for its format goes on in further resources, which take its role.
    pub fn role<'a>(&'a self, resource: &'a Resource) -> Option<&'a str> {
        let first = self.resources.iter().find(|first| Some(&first.name) == resource.continues.as_ref());
        first.unwrap_or(resource).role.as_deref()
    }
}

impl Resource {
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.name)
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.schema.fields.iter().position(|column| column.name == name)
    }

    /// The column that gives the whole of `column` as a number or date.
    pub fn parsed(&self, column: &Column) -> Option<usize> {
        self.schema.fields.iter().position(|other| {
            other.derived_from.as_ref() == Some(&column.name)
                && other.is_ordered()
                && !other.name.strip_prefix(&column.name).is_some_and(|rest| rest.starts_with("_part"))
        })
    }
}

impl Column {
    pub fn is_date(&self) -> bool {
        matches!(&*self.kind, "date" | "datetime")
    }

    pub fn is_ordered(&self) -> bool {
        self.is_date() || matches!(&*self.kind, "integer" | "number")
    }

    /// Whether the page showed it, as opposed to bookkeeping and parsed copies.
    pub fn is_shown(&self) -> bool {
        !self.name.starts_with('_') && self.derived_from.is_none()
    }
}
