//! The library's errors as Python's exceptions.

use pyo3::exceptions::{PyException, PyOSError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(unrender, Error, PyException, "A job failed for a reason that is no OSError or ValueError.");

pub fn raise(error: unrender::Error) -> PyErr {
    match error {
        // Python picks the subclass, such as FileNotFoundError, by the number.
        unrender::Error::Io { path, source, .. } => {
            PyOSError::new_err((source.raw_os_error(), source.to_string(), path.into_os_string()))
        }
        unrender::Error::BadOption(_) | unrender::Error::BadWrappers { .. } => PyValueError::new_err(error.to_string()),
        unrender::Error::Stopped(cause) => {
            cause.downcast().map_or_else(|other| Error::new_err(other.to_string()), |exception| *exception)
        }
        _ => Error::new_err(error.to_string()),
    }
}
