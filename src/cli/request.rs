//! The flags that say what is wanted of the tables, and `unrender edit`.

use std::io::Write;
use std::path::{Path, PathBuf};

use unrender::{Error, Options, Wrappers};

use super::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Request, which one more table answers: wanted")]
pub(super) struct Request {
    /// Ask for these fields by name
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    want: Vec<String>,
    /// Ask for the properties of this JSON Schema, in its types
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Ask for rows like those in this CSV or JSON Lines file, whose values stand on some page
    #[arg(long, value_name = "FILE")]
    like: Vec<PathBuf>,
    /// Ask for what a CSS selector finds; it may end in ::text or ::attr(NAME), and then in ::re(REGEX)
    #[arg(long, value_name = "NAME=SELECTOR", value_parser = pair)]
    field: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).ok_or("it lacks the =")
}

impl Request {
    /// A wrong request fails here, before a crawl starts.
    pub fn set(&self, options: &mut Options) -> Result<(), Error> {
        (options.want, options.fields) = (self.want.clone(), self.field.clone());
        self.schema.iter().try_for_each(|path| options.read_schema(path))?;
        self.like.iter().try_for_each(|path| options.read_examples(path))?;
        crate::job::request::of(options).map(drop)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Tables and columns; a NAME is TABLE, TABLE.COLUMN, or COLUMN in any table")]
pub(super) struct Edits {
    /// Keep only these, the columns in this order
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    select: Vec<String>,
    /// Drop these; a derived column stays when its source goes
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    drop: Vec<String>,
    /// Rename one, after the selecting and dropping
    #[arg(long, value_name = "NAME=NEW", value_parser = pair)]
    rename: Vec<(String, String)>,
}

impl Edits {
    pub fn load(&self, path: &Path) -> Result<Wrappers, Error> {
        let mut wrappers = Wrappers::load(path)?;
        if !self.select.is_empty() {
            wrappers.select(&self.select)?;
        }
        if !self.drop.is_empty() {
            wrappers.remove(&self.drop)?;
        }
        self.rename.iter().try_for_each(|(old, new)| wrappers.rename(old, new))?;
        Ok(wrappers)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:
  unrender edit out/wrappers.json --select product.title,product.price_amount --rename price_amount=price -o mine.json")]
pub struct Edit {
    /// The wrappers.json of an earlier run
    wrappers: PathBuf,
    /// The file to write, which may be the same
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    edits: Edits,
}

pub fn edit(Edit { wrappers, output, edits }: Edit) -> Result<(), Failure> {
    let json = edits.load(&wrappers)?.to_json();
    let write = || {
        let draft = tempfile::Builder::new()
            .make_in(output.parent().unwrap_or(&output), |path| std::fs::File::create_new(path));
        let mut draft = draft?;
        draft.write_all(json.as_bytes())?;
        draft.persist(&output).map(drop).map_err(|error| error.error)
    };
    Ok(write().map_err(Error::io(&output))?)
}
