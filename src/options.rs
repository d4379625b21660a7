//! The settings of a job. The defaults need no tuning.

use crate::error::Error;

/// How to read, learn and write. Start from [`Options::default`] and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The file format of the tables.
    pub format: Format,
    /// Also load the tables into the PostgreSQL database at this address, in place of an earlier load.
    pub postgres: Option<String>,
    /// The schema to load them into. It is created if it is missing.
    pub postgres_schema: Option<String>,
    /// Keep the rows of earlier loads, but for those of the pages that this one has again.
    pub postgres_append: bool,
    /// Names of fields. This and the next three make a request, which the table `wanted` answers.
    pub want: Vec<String>,
    /// A JSON Schema of one row.
    pub schema: Option<serde_json::Value>,
    /// Example rows, whose values stand on some of the pages.
    pub like: Vec<serde_json::Map<String, serde_json::Value>>,
    /// Names with their CSS selectors, in Scrapy's spelling. `::re(REGEX)` at the end takes a part of the value.
    pub fields: Vec<(String, String)>,
    /// Add each page's title and main text to `pages`.
    pub text: bool,
    /// Keep the template's own words, its menus and every other column that is left out as noise.
    pub all_columns: bool,
    /// Take rows only from pages that are about these words, and add each page's relevance to `pages`.
    pub topic: Option<String>,
    /// Also count as a copy a page that has nearly the main text of an earlier one, in another template.
    pub reposts: bool,
    /// Take no rows from a page that copies an earlier one.
    pub drop_duplicates: bool,
    /// Write CSV cells as they are, also those that a spreadsheet would run as formulas.
    pub raw_csv: bool,
    /// A WHATWG encoding label that overrules what the pages declare.
    pub encoding: Option<String>,
    /// The address of the input folder. A page that has no address gets this one, followed by its path.
    pub base_url: Option<String>,
    /// How many threads to use; 0 is one for each core. The output does not depend on it.
    pub threads: usize,
    /// Draw a progress bar on standard error, if that is a terminal.
    pub progress: bool,
    /// A larger page is skipped. It counts after decompression.
    pub max_page_bytes: u64,
    /// A page whose elements nest deeper is skipped.
    pub max_depth: usize,
    /// A page with more attributes on one element is skipped.
    pub max_attributes: usize,
    /// A page is skipped if its nodes outnumber its bytes by more.
    pub max_extra_nodes: usize,
    /// A program and its arguments, which is started to run a page's script apart from this process.
    /// `["unrender", "serve-script"]` does that, as does any program that calls `serve_script`.
    /// Without one, only the data that stands in scripts as literals is found.
    pub script_command: Vec<std::ffi::OsString>,
    /// Confirm each value on its own page. One that is in doubt is null, and has a row in the table `doubts`.
    pub check: bool,
    /// Let `apply` repair the wrappers where the site has changed.
    pub repair: bool,
    /// Let `apply` learn templates that the wrappers lack.
    pub learn_new: bool,
    /// Let `apply` add the fields that a changed site newly shows.
    pub add_fields: bool,
    /// What pages are compared by.
    pub structure: Structure,
    /// Let the parts of a page that many pages show count less when pages are compared.
    pub zipf_weights: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            format: Format::default(),
            postgres: None,
            postgres_schema: None,
            postgres_append: false,
            want: Vec::new(),
            schema: None,
            like: Vec::new(),
            fields: Vec::new(),
            text: false,
            all_columns: false,
            topic: None,
            reposts: false,
            drop_duplicates: false,
            raw_csv: false,
            encoding: None,
            base_url: None,
            threads: 0,
            progress: false,
            max_page_bytes: 32 << 20,
            max_depth: 512,
            max_attributes: 256,
            max_extra_nodes: 1000,
            script_command: Vec::new(),
            check: true,
            repair: true,
            learn_new: false,
            add_fields: false,
            structure: Structure::default(),
            zipf_weights: true,
        }
    }
}

/// The file format of the tables. Each of the last three needs the cargo feature of its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated values in UTF-8.
    #[default]
    Csv,
    /// One JSON object a line.
    Jsonl,
    /// Apache Parquet, a file for each table.
    Parquet,
    /// One SQLite database.
    Sqlite,
    /// One Excel workbook, with a sheet for each table.
    Xlsx,
}

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Jsonl => "jsonl",
            Self::Parquet => "parquet",
            Self::Sqlite => "sqlite",
            Self::Xlsx => "xlsx",
        }
    }
}

impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Csv, Self::Jsonl, Self::Parquet, Self::Sqlite, Self::Xlsx];
        let unknown = || Error::BadOption(format!("\"{name}\" is no format; try csv, jsonl, parquet, sqlite or xlsx"));
        all.into_iter().find(|format| format.extension().eq_ignore_ascii_case(name)).ok_or_else(unknown)
    }
}

/// What a page's tree is built from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Structure {
    /// Elements and scripts.
    #[default]
    Both,
    /// Elements only.
    Dom,
    /// Scripts and event handlers only.
    Scripts,
}
