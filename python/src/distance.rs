//! Tree edit distances. A matrix comes back as the bytes of its 64-bit cells, for NumPy to wrap.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};
use unrender::distance::{self as kernel, Labels, Tree};

use crate::errors::{Error, raise};
use crate::input::Input;
use crate::options;

fn parse(texts: &[String]) -> PyResult<Vec<Tree>> {
    let mut labels = Labels::new();
    let parse = |(place, text): (usize, &String)| {
        Tree::parse(text, &mut labels).map_err(|error| PyValueError::new_err(format!("tree {place}: {error}")))
    };
    texts.iter().enumerate().map(parse).collect()
}

fn matrix(trees: &[Tree]) -> PyResult<Vec<u8>> {
    let matrix = kernel::matrix(trees).map_err(|error| Error::new_err(error.to_string()))?;
    Ok(matrix.iter().flat_map(|cell| cell.to_ne_bytes()).collect())
}

#[pyfunction]
pub fn distance(py: Python<'_>, a: String, b: String) -> PyResult<u64> {
    py.detach(|| {
        let trees = parse(&[a, b])?;
        kernel::distance(&trees[0], &trees[1]).map_err(|error| Error::new_err(error.to_string()))
    })
}

#[pyfunction]
pub fn distance_matrix(py: Python<'_>, trees: Vec<String>) -> PyResult<Bound<'_, PyByteArray>> {
    Ok(PyByteArray::new(py, &py.detach(|| matrix(&parse(&trees)?))?))
}

/// Returns the ids of the pages, their matrix, and what was skipped.
#[pyfunction]
pub fn page_distances<'py>(
    py: Python<'py>,
    input: Input,
    options: &Bound<'_, PyDict>,
) -> PyResult<(Vec<String>, Bound<'py, PyByteArray>, Vec<String>)> {
    let options = options::from(options)?;
    let (mut ids, mut trees, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    let cells = py.detach(|| {
        for page in unrender::page_trees(input.into_pages(), &options).map_err(raise)? {
            match page {
                Ok(page) => {
                    ids.push(page.page().to_owned());
                    trees.push(page.to_tree());
                }
                Err(reason) => skipped.push(reason),
            }
        }
        matrix(&trees)
    })?;
    Ok((ids, PyByteArray::new(py, &cells), skipped))
}
