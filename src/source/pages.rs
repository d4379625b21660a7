//! What a job reads: paths, or pages that the caller has at hand.

use std::path::{Path, PathBuf};

use rayon::ThreadPool;

use super::file::Charset;
use super::{Flow, Outlet, PageFile, Reading, walk};
use crate::error::{Error, Skip};

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A page that the caller has at hand. Its address is also its id in the output, unless it is given one.
#[derive(Clone, Debug)]
pub struct Page {
    id: Option<String>,
    url: String,
    bytes: Vec<u8>,
    charset: Charset,
}

impl Page {
    /// A page that is text already, whatever its meta tag says.
    pub fn from_text(url: impl Into<String>, html: impl Into<String>) -> Self {
        Self { id: None, url: url.into(), bytes: html.into().into_bytes(), charset: Charset::Decoded }
    }

    /// A page as the server sent it, after decompression. It is decoded as a file would be.
    pub fn from_bytes(url: impl Into<String>, html: impl Into<Vec<u8>>) -> Self {
        Self { id: None, url: url.into(), bytes: html.into(), charset: Charset::Unknown }
    }

    /// Sets what the `page` and `_page` columns call it.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    pub(crate) fn into_file(self, reading: Reading) -> PageFile {
        let mut file = PageFile::skipped(String::new(), Skip::Empty).at(&self.url);
        file.id = self.id.or_else(|| file.url.clone()).unwrap_or_else(|| "page".to_owned());
        // An address is no path, and names a template only once.
        file.container_len = if file.url.is_some() { usize::MAX } else { 0 };
        (file.charset, file.is_declared_html) = (self.charset, true);
        file.holding(self.bytes, reading)
    }
}

/// The input of a job. A slice, array or vector of paths converts into it.
pub struct Pages<'a> {
    origin: Origin<'a>,
    check: Box<dyn FnMut() -> Result<(), Failure> + 'a>,
}

enum Origin<'a> {
    Paths(Vec<PathBuf>),
    Caller(Box<dyn Iterator<Item = Result<Page, Failure>> + 'a>),
}

impl<'a> Pages<'a> {
    /// Pages that are taken one by one, on the thread that calls the job.
    pub fn new(pages: impl IntoIterator<Item = Page> + 'a) -> Self {
        Self::try_new(pages.into_iter().map(Ok::<_, Failure>))
    }

    /// As [`Pages::new`]. An error ends the job as [`Error::Stopped`], and nothing is written.
    pub fn try_new<E: Into<Failure>>(pages: impl IntoIterator<Item = Result<Page, E>> + 'a) -> Self {
        Self::of(Origin::Caller(Box::new(pages.into_iter().map(|page| page.map_err(Into::into)))))
    }

    /// Calls `check` before each page, on the thread that calls the job. An error ends it as [`Error::Stopped`].
    #[must_use]
    pub fn checked<E: Into<Failure>>(self, mut check: impl FnMut() -> Result<(), E> + 'a) -> Self {
        Self { check: Box::new(move || check().map_err(Into::into)), ..self }
    }

    fn of(origin: Origin<'a>) -> Self {
        Self { origin, check: Box::new(|| Ok(())) }
    }

    /// Fails at once for a path that is not there.
    pub(crate) fn can_be_read_twice(&self) -> Result<bool, Error> {
        let Origin::Paths(paths) = &self.origin else { return Ok(false) };
        paths.iter().try_fold(true, |all, path| Ok(!walk::is_pipe(path)? && all))
    }

    pub(crate) fn are_callers(&self) -> bool {
        matches!(self.origin, Origin::Caller(_))
    }

    pub(crate) fn describe(&self) -> String {
        match &self.origin {
            Origin::Paths(paths) => paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", "),
            Origin::Caller(_) => "the input".to_owned(),
        }
    }

    /// Gives `receiver` every file in order, except those in `output`, which may lie inside an input.
    pub(crate) fn read(
        &mut self,
        reading: Reading,
        output: Option<&Path>,
        pool: &ThreadPool,
        mut receiver: impl FnMut(PageFile) -> Flow,
    ) -> Flow {
        let mut receiver = |file| (self.check)().map_err(Error::Stopped).and_then(|()| receiver(file));
        let (taken, archives, held) = Default::default();
        let mut outlet = Outlet { reading, receiver: &mut receiver, taken, archives, held };
        match &mut self.origin {
            Origin::Paths(paths) => paths.iter().try_for_each(|path| walk::read(path, output, pool, &mut outlet)),
            Origin::Caller(pages) => {
                pages.try_for_each(|page| outlet.send(page.map_err(Error::Stopped)?.into_file(reading)))
            }
        }
    }
}

impl<P: AsRef<Path>> From<&[P]> for Pages<'_> {
    fn from(paths: &[P]) -> Self {
        Self::of(Origin::Paths(paths.iter().map(|path| path.as_ref().to_owned()).collect()))
    }
}

impl<P: AsRef<Path>, const N: usize> From<&[P; N]> for Pages<'_> {
    fn from(paths: &[P; N]) -> Self {
        paths[..].into()
    }
}

impl<P: AsRef<Path>> From<&Vec<P>> for Pages<'_> {
    fn from(paths: &Vec<P>) -> Self {
        paths[..].into()
    }
}
