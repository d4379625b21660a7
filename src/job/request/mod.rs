//! Makes one request of the names, the schema, the examples and the selectors in the options.

mod examples;
mod schema;

use std::path::Path;

use serde_json::Value;

use crate::error::Error;
use crate::learn::Inquiry;
use crate::options::Options;
use crate::page::{Selector, decode};
use crate::source::Raw;
use crate::wrapper::Wrappers;
use crate::wrapper::request::Wish;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_EXAMPLES: usize = 100;
const MAX_WISHES: usize = 500;

fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let mut file =
        std::io::Read::take(std::fs::File::open(path).map_err(|error| error.to_string())?, MAX_FILE_BYTES + 1);
    match std::io::Read::read_to_end(&mut file, &mut bytes).map_err(|error| error.to_string())? as u64 {
        ..=MAX_FILE_BYTES => Ok(decode(&Raw { bytes: bytes.into(), forced: None, declared: None })),
        _ => Err(format!("larger than {MAX_FILE_BYTES} bytes")),
    }
}

fn fault_in(path: &Path) -> impl FnOnce(String) -> Error {
    move |problem| Error::BadOption(format!("{}: {problem}", path.display()))
}

impl Options {
    /// Sets [`Options::schema`] from a file.
    ///
    /// # Errors
    /// [`Error::BadOption`], which names the file and the cause.
    pub fn read_schema(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let parse = |text: String| serde_json::from_str(&text).map_err(|error| format!("not JSON: {error}"));
        let checked =
            read(path.as_ref()).and_then(parse).and_then(|found: Value| schema::wishes(&found).map(|_| found));
        self.schema = Some(checked.map_err(fault_in(path.as_ref()))?);
        Ok(())
    }

    /// Adds the rows of a CSV or JSON Lines file to [`Options::like`].
    ///
    /// # Errors
    /// As for [`Options::read_schema`].
    pub fn read_examples(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.like.extend(read(path.as_ref()).and_then(|text| examples::parse(&text)).map_err(fault_in(path.as_ref()))?);
        Ok(())
    }
}

/// The request of `options`, which is empty if they make none.
pub(crate) fn of(options: &Options) -> Result<Inquiry, Error> {
    gather(options).map_err(|problem| Error::BadOption(format!("wrong request: {problem}")))
}

fn gather(options: &Options) -> Result<Inquiry, String> {
    let named = |name: &String| Wish { name: name.trim().to_owned(), ..Wish::default() };
    let selected = |(name, css): &(String, String)| {
        let selector = Selector::try_from(css.clone()).map_err(|problem| format!("field \"{name}\": {problem}"))?;
        Ok::<_, String>(Wish { selector: Some(selector), ..named(name) })
    };
    let mut exemplified: Vec<Wish> = Vec::new();
    for name in options
        .like
        .iter()
        .flat_map(|row| row.keys())
        .filter(|name| !is_bookkeeping(name))
        .take(MAX_WISHES * MAX_EXAMPLES)
    {
        exemplified.extend(exemplified.iter().all(|wish| wish.name != name.trim()).then(|| named(name)));
    }
    let parts = [
        options.want.iter().map(named).collect(),
        options.schema.as_ref().map(schema::wishes).transpose()?.unwrap_or_default(),
        exemplified,
        options.fields.iter().map(selected).collect::<Result<_, _>>()?,
    ];
    // A name may stand once in each part, and the parts add to one another.
    let mut wishes: Vec<Wish> = Vec::new();
    for part in parts {
        if part.len() > MAX_WISHES || options.like.len() > MAX_EXAMPLES {
            return Err(format!("it may have {MAX_WISHES} fields and {MAX_EXAMPLES} examples"));
        }
        for wish in Wrappers::asking(part)?.request {
            match wishes.iter_mut().find(|known| known.name == wish.name) {
                Some(known) if wish.selector.is_some() => known.selector = wish.selector,
                Some(known) if wish.multiple.is_some() => *known = wish,
                Some(_) => {}
                None => wishes.push(wish),
            }
        }
    }
    let wishes = Wrappers::asking(wishes)?.request;
    let values = |(number, row): (usize, &serde_json::Map<String, Value>)| {
        let cell =
            |wish: &Wish| row.iter().find(|(name, _)| name.trim() == wish.name).map_or(&Value::Null, |(_, cell)| cell);
        let cells = wishes.iter().map(|wish| Ok((examples::values(cell(wish), &wish.name)?, cell(wish).is_array())));
        let cells =
            cells.collect::<Result<Vec<_>, String>>().map_err(|problem| format!("example {number}: {problem}"))?;
        if cells.iter().all(|(values, _)| values.is_empty()) {
            Err(format!("example {number} has no value"))
        } else {
            Ok(cells)
        }
    };
    let rows = (1..).zip(&options.like).map(values).collect::<Result<_, _>>()?;
    Ok(Inquiry::new(wishes, rows))
}

/// A row may be pasted from an earlier output.
fn is_bookkeeping(name: &str) -> bool {
    ["_page", "_row", "_template", "_parent", "_owner"].contains(&name)
}

impl Wrappers {
    fn asking(request: Vec<Wish>) -> Result<Self, String> {
        let mut wrappers = Self::default();
        wrappers.request = request;
        wrappers.check().map(|()| wrappers)
    }
}
