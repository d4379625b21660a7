//! Keyword arguments as the library's options.

use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::Value;
use unrender::Options;

use crate::errors::raise;

pub fn from(keywords: &Bound<'_, PyDict>) -> PyResult<Options> {
    let mut options = Options::default();
    for (name, value) in keywords {
        match name.extract()? {
            "format" => options.format = value.extract::<&str>()?.parse().map_err(raise)?,
            "postgres" => options.postgres = value.extract()?,
            "postgres_schema" => options.postgres_schema = value.extract()?,
            "postgres_append" => options.postgres_append = value.extract()?,
            "want" => options.want = value.extract()?,
            "fields" => options.fields = value.extract::<Vec<[String; 2]>>()?.into_iter().map(Into::into).collect(),
            "schema" => options.schema = Some(from_json(&value)?),
            "like" => {
                options.like =
                    from_json(&value)?.as_array().into_iter().flatten().filter_map(Value::as_object).cloned().collect()
            }
            "schema_file" => options.read_schema(value.extract::<PathBuf>()?).map_err(raise)?,
            "like_file" => options.read_examples(value.extract::<PathBuf>()?).map_err(raise)?,
            "text" => options.text = value.extract()?,
            "all_columns" => options.all_columns = value.extract()?,
            "drop_duplicates" => options.drop_duplicates = value.extract()?,
            "raw_csv" => options.raw_csv = value.extract()?,
            "script_command" => options.script_command = value.extract()?,
            "check" => options.check = value.extract()?,
            "repair" => options.repair = value.extract()?,
            "learn_new" => options.learn_new = value.extract()?,
            "add_fields" => options.add_fields = value.extract()?,
            "encoding" => options.encoding = value.extract()?,
            "base_url" => options.base_url = value.extract()?,
            "threads" => options.threads = value.extract()?,
            "progress" => options.progress = value.extract()?,
            "max_page_bytes" => options.max_page_bytes = value.extract()?,
            "max_depth" => options.max_depth = value.extract()?,
            "max_attributes" => options.max_attributes = value.extract()?,
            "max_extra_nodes" => options.max_extra_nodes = value.extract()?,
            other => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{other}'"))),
        }
    }
    Ok(options)
}

fn from_json(text: &Bound<'_, PyAny>) -> PyResult<Value> {
    serde_json::from_str(text.extract()?).map_err(|error| PyValueError::new_err(error.to_string()))
}
