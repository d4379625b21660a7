//! One member of an input: what its container says of it, and where its bytes are.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::coding::{self, Coding};
use super::{Reading, httrack, secrets, sniff};
use crate::error::{Error, Skip};
use crate::source::store::{Extent, Store};

#[derive(Clone, Copy, Debug)]
pub(super) enum Charset {
    Unknown,
    /// By an HTTP header.
    Declared(&'static Encoding),
    /// The container holds text, so the bytes are UTF-8.
    Decoded,
}

#[derive(Clone, Debug)]
enum Body {
    File(PathBuf),
    Memory(Vec<u8>),
    Stored(Arc<Store>, Extent),
}

/// A page's bytes, with the encoding that is known for sure and the one that its server named.
pub(crate) struct Raw<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub forced: Option<&'static Encoding>,
    pub declared: Option<&'static Encoding>,
}

/// A file or record that may be a page.
#[derive(Clone, Debug)]
pub(crate) struct PageFile {
    /// Unique in the job. For a file, the path below its input folder.
    pub id: String,
    /// The address that its container gives.
    pub url: Option<String>,
    /// Whether the crawler kept only its beginning.
    pub is_cut: bool,
    /// The tokens and cookies that its request or response carried.
    pub secrets: Vec<String>,
    /// How much of the id names the archives around it.
    pub(super) container_len: usize,
    pub(super) charset: Charset,
    /// In the order in which they were applied.
    pub(super) codings: Vec<Coding>,
    pub(super) is_declared_html: bool,
    body: Result<Body, Skip>,
}

impl PageFile {
    pub(super) fn skipped(id: String, reason: Skip) -> Self {
        Self {
            is_declared_html: sniff::is_named_html(&id),
            id,
            url: None,
            is_cut: false,
            secrets: Vec::new(),
            container_len: 0,
            charset: Charset::Unknown,
            codings: Vec::new(),
            body: Err(reason),
        }
    }

    /// The record with this number in an archive. It is empty until it is given bytes.
    pub(super) fn record(archive: &str, number: usize) -> Self {
        let id = format!("{archive}#{number}");
        Self { container_len: id.len(), ..Self::skipped(id, Skip::Empty) }
    }

    pub(super) fn named(self, id: String) -> Self {
        Self { id, ..self }
    }

    /// A password or token in the address reaches no output.
    pub(super) fn at(self, address: &str) -> Self {
        let without_login = |mut url: Url| {
            // These fail only for an address that cannot have a login.
            let _ = (url.set_username(""), url.set_password(None));
            String::from(url)
        };
        let url = Url::parse(address).map_or_else(|_| address.to_owned(), without_login);
        let url = secrets::without_parameters(&url, &self.secrets).into_owned();
        Self { url: Some(url).filter(|url| !url.is_empty()), ..self }
    }

    pub(super) fn on_disk(self, path: PathBuf) -> Self {
        Self { body: Ok(Body::File(path)), ..self }
    }

    pub(super) fn holding(self, bytes: Vec<u8>, reading: Reading) -> Self {
        match if self.codings.is_empty() { self.judge(&bytes, reading) } else { Ok(()) } {
            Ok(()) => Self { body: Ok(Body::Memory(bytes)), ..self },
            Err(reason) => self.without(reason),
        }
    }

    /// Takes as much of `body` as a page may have.
    pub(super) fn filled_from(self, body: impl Read, reading: Reading) -> io::Result<Self> {
        let mut bytes = Vec::new();
        body.take(reading.max_bytes + 1).read_to_end(&mut bytes)?;
        Ok(self.holding(bytes, reading))
    }

    pub(super) fn without(mut self, reason: Skip) -> Self {
        // The query of a tracking pixel holds its cookies.
        if let Some(url) = self.url.as_mut().filter(|_| reason == Skip::NotHtml) {
            url.truncate(url.find('?').unwrap_or(url.len()));
        }
        Self { body: Err(reason), ..self }
    }

    /// The path inside the innermost container, which does not depend on how the pages were packed.
    pub fn path(&self) -> &str {
        self.id.get(self.container_len..).unwrap_or_default()
    }

    /// False if its container already shows that it is no page.
    pub fn may_be_page(&self) -> bool {
        self.body.is_ok()
    }

    pub(super) fn is_skipped_as(&self, reason: &Skip) -> bool {
        self.body.as_ref().is_err_and(|own| own == reason)
    }

    pub fn bytes_in_memory(&self) -> usize {
        if let Ok(Body::Memory(bytes)) = &self.body { bytes.len() } else { 0 }
    }

    /// Its size as it is stored, wherever that is.
    pub fn bytes(&self) -> usize {
        match &self.body {
            Ok(Body::File(path)) => path.metadata().map_or(0, |metadata| metadata.len() as usize),
            Ok(Body::Stored(_, extent)) => extent.len,
            _ => self.bytes_in_memory(),
        }
    }

    /// The same file with its bytes in `store`, unless they are on disk anyway.
    pub fn set_aside(self, store: &Arc<Store>) -> Result<Self, Error> {
        let extent = match &self.body {
            Ok(Body::Memory(bytes)) => store.add(bytes)?,
            Ok(Body::Stored(other, extent)) => store.add(&other.get(*extent)?)?,
            _ => return Ok(self),
        };
        Ok(Self { body: Ok(Body::Stored(Arc::clone(store), extent)), ..self })
    }

    pub fn read(&self, reading: Reading) -> Result<Raw<'_>, Skip> {
        let mut bytes: Cow<'_, [u8]> = match self.body.as_ref().map_err(Skip::clone)? {
            Body::File(path) => read_file(path, reading.max_bytes + 1).map_err(Skip::unreadable)?.into(),
            Body::Memory(bytes) => bytes.into(),
            Body::Stored(store, extent) => store.get(*extent).map_err(Skip::unreadable)?.into(),
        };
        for &coding in self.codings.iter().rev() {
            if bytes.len() as u64 > reading.max_bytes {
                return Err(Skip::TooLarge(reading.max_bytes));
            }
            bytes = coding::undo(coding, bytes, reading.max_bytes + 1, self.is_cut).map_err(Skip::unreadable)?;
        }
        self.judge(&bytes, reading)?;
        let [forced, declared] = self.encodings(reading);
        Ok(Raw { bytes, forced, declared })
    }

    fn encodings(&self, reading: Reading) -> [Option<&'static Encoding>; 2] {
        match self.charset {
            Charset::Unknown => [reading.encoding, None],
            Charset::Declared(declared) => [reading.encoding, Some(declared)],
            Charset::Decoded => [Some(UTF_8), None],
        }
    }

    fn judge(&self, bytes: &[u8], reading: Reading) -> Result<(), Skip> {
        self.judge_head(bytes, reading)?;
        if bytes.len() as u64 > reading.max_bytes { Err(Skip::TooLarge(reading.max_bytes)) } else { Ok(()) }
    }

    pub(super) fn judge_head(&self, head: &[u8], reading: Reading) -> Result<(), Skip> {
        let encoding = self.encodings(reading).into_iter().flatten().next();
        sniff::check_page(head, encoding, self.is_declared_html)?;
        if httrack::is_own_index(head) { Err(Skip::CrawlerFile) } else { Ok(()) }
    }
}

pub(super) fn read_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
