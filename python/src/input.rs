//! Paths or a Python iterator, as the pages of a job that runs without the GIL.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyString};
use unrender::{Page, Pages};

/// Taking the GIL back from a busy thread costs milliseconds, so it is taken seldom.
const PAGES_AT_ONCE: usize = 32;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(FromPyObject)]
pub enum Input {
    /// Gives `(url, html, id)`, where the id may be `None`.
    Iterator(Py<PyIterator>),
    Paths(Vec<PathBuf>),
}

impl Input {
    pub fn into_pages(self) -> Pages<'static> {
        let pages = match self {
            Self::Paths(paths) => Pages::from(&paths),
            Self::Iterator(iterator) => {
                let take = move || {
                    let some: Vec<_> =
                        Python::attach(|py| iterator.bind(py).clone().take(PAGES_AT_ONCE).map(page).collect());
                    Some(some).filter(|some| !some.is_empty())
                };
                Pages::try_new(std::iter::from_fn(take).flatten())
            }
        };
        let mut last_check = Instant::now();
        pages.checked(move || {
            if last_check.elapsed() < SIGNAL_INTERVAL {
                return Ok(());
            }
            last_check = Instant::now();
            Python::attach(|py| py.check_signals())
        })
    }
}

pub fn page(item: PyResult<Bound<'_, PyAny>>) -> PyResult<Page> {
    let (url, html, id): (String, Bound<'_, PyAny>, Option<String>) = item?.extract()?;
    let page = match html.cast::<PyString>() {
        Ok(text) => Page::from_text(url, text.to_string_lossy()),
        Err(_) => Page::from_bytes(url, html.extract::<&[u8]>()?),
    };
    Ok(id.into_iter().fold(page, Page::with_id))
}
