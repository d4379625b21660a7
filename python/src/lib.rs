//! `unrender._native`. The typed interface that users see is the Python beside it.

mod distance;
mod errors;
mod input;
mod options;
mod tables;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use errors::raise;
use input::Input;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyclass(frozen, module = "unrender._native")]
struct Wrappers(unrender::Wrappers);

impl Wrappers {
    fn edited(&self, edit: impl FnOnce(&mut unrender::Wrappers) -> Result<(), unrender::Error>) -> PyResult<Self> {
        let mut wrappers = self.0.clone();
        edit(&mut wrappers).map(|()| Self(wrappers)).map_err(raise)
    }
}

#[pymethods]
impl Wrappers {
    #[new]
    fn new(py: Python<'_>, json: &str) -> PyResult<Self> {
        py.detach(|| unrender::Wrappers::from_json(json)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| unrender::Wrappers::load(path)).map(Self).map_err(raise)
    }

    fn to_json(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_json())
    }

    fn select(&self, names: Vec<String>) -> PyResult<Self> {
        self.edited(|wrappers| wrappers.select(&names))
    }

    fn drop(&self, names: Vec<String>) -> PyResult<Self> {
        self.edited(|wrappers| wrappers.remove(&names))
    }

    fn rename(&self, names: Vec<(String, String)>) -> PyResult<Self> {
        self.edited(|wrappers| names.iter().try_for_each(|(old, new)| wrappers.rename(old, new)))
    }

    /// Hands each table to `visit`, and returns the page's template, title and text.
    fn rows(
        &self,
        page: Bound<'_, PyAny>,
        options: &Bound<'_, PyDict>,
        visit: &Bound<'_, PyAny>,
    ) -> PyResult<[Option<String>; 3]> {
        let (page, options) = (input::page(Ok(page))?, options::from(options)?);
        let found = visit.py().detach(|| self.0.rows(page, &options)).map_err(raise)?;
        found.tables.iter().try_for_each(|table| tables::hand_over(table, visit))?;
        found.doubts.iter().try_for_each(|table| tables::hand_over_as("", table, visit))?;
        let (title, text) = found.title_and_text.unzip();
        Ok([found.template, title, text])
    }
}

#[pyfunction]
fn learn(py: Python<'_>, input: Input, options: &Bound<'_, PyDict>) -> PyResult<Wrappers> {
    let options = options::from(options)?;
    py.detach(|| unrender::learn(input.into_pages(), &options)).map(Wrappers).map_err(raise)
}

/// Returns the fields of a `Summary`. Without wrappers, it learns them.
#[pyfunction]
fn write<'py>(
    py: Python<'py>,
    wrappers: Option<&Wrappers>,
    input: Input,
    output: PathBuf,
    options: &Bound<'_, PyDict>,
) -> PyResult<Bound<'py, PyTuple>> {
    let options = options::from(options)?;
    let job = || match wrappers {
        Some(wrappers) => wrappers.0.apply(input.into_pages(), output, &options),
        None => unrender::run(input.into_pages(), output, &options),
    };
    fields(py, py.detach(job).map_err(raise)?)
}

/// Hands each table to `visit`, and returns the wrappers and the fields of a `Summary`.
#[pyfunction]
fn extract<'py>(
    wrappers: Option<&Wrappers>,
    input: Input,
    options: &Bound<'_, PyDict>,
    visit: &Bound<'py, PyAny>,
) -> PyResult<(Wrappers, Bound<'py, PyTuple>)> {
    let options = options::from(options)?;
    let job = || match wrappers {
        Some(wrappers) => wrappers.0.extract(input.into_pages(), &options),
        None => unrender::extract(input.into_pages(), &options),
    };
    let found = visit.py().detach(job).map_err(raise)?;
    found.iter().try_for_each(|table| tables::hand_over(table, visit))?;
    Ok((Wrappers(found.wrappers().clone()), fields(visit.py(), found.summary().clone())?))
}

fn fields(py: Python<'_>, summary: unrender::Summary) -> PyResult<Bound<'_, PyTuple>> {
    let (text, not_found) = (summary.to_string(), summary.not_found.clone());
    let served = serde_json::to_string(&summary.served).expect("all keys are strings");
    let checks = (summary.doubts, summary.cells, summary.refused);
    let unrender::Summary { pages, skipped, unmatched, duplicates, repaired, lost, new_fields, notes, .. } = summary;
    (pages, skipped, unmatched, duplicates, repaired, lost, new_fields, notes, text, not_found, served, checks)
        .into_pyobject(py)
}

/// Calls `visit` with each file's id and address, and then its text or the reason why it has none.
#[pyfunction]
fn read(py: Python<'_>, input: Input, options: &Bound<'_, PyDict>, visit: Py<PyAny>) -> PyResult<()> {
    let options = options::from(options)?;
    let visit = |id: &str, url: Option<&str>, html: Result<&str, &str>| {
        Python::attach(|py| visit.call1(py, (id, url, html.ok(), html.err())).map(drop))
    };
    py.detach(|| unrender::read_pages(input.into_pages(), &options, visit)).map_err(raise)
}

/// The same options as JSON, with their files read. It fails if they make a wrong request.
#[pyfunction]
fn read_request(options: &Bound<'_, PyDict>) -> PyResult<String> {
    let options = options::from(options)?;
    if let Err(error @ unrender::Error::BadOption(_)) = unrender::learn(unrender::Pages::new([]), &options) {
        return Err(raise(error));
    }
    let like = serde_json::Value::from(options.like).to_string();
    let mut request = serde_json::json!({ "want": options.want, "fields": options.fields, "like": like });
    options.schema.into_iter().for_each(|schema| request["schema"] = schema.to_string().into());
    Ok(request.to_string())
}

#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>, itself: Vec<OsString>) -> u8 {
    let status = py.detach(|| unrender::cli::main(arguments, itself));
    // A Rust program does this at its end, and Python does not know of the buffer.
    let _ = std::io::stdout().flush();
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(1)
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::distance::{distance, distance_matrix, page_distances};
    #[pymodule_export]
    use super::errors::Error;
    #[pymodule_export]
    use super::{Wrappers, command, extract, learn, read, read_request, write};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
