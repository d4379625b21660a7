//! Appends evidence to the file that `UNRENDER_EVIDENCE` names, as lines of JSON for `scripts/fit`.

use std::io::Write;

use serde_json::{Map, Value, json};

use super::Features;

pub fn spell(features: &Features) -> Value {
    let present = features.0.iter().filter(|(_, value)| *value != 0.0);
    present.map(|(name, value)| ((*name).to_owned(), json!(value))).collect::<Map<_, _>>().into()
}

pub fn write(line: impl FnOnce() -> Value) {
    let Some(path) = std::env::var_os("UNRENDER_EVIDENCE") else { return };
    let mut file = std::fs::File::options().create(true).append(true).open(path).expect("the fit made its folder");
    file.write_all(format!("{}\n", line()).as_bytes()).expect("the fit needs all evidence");
}

/// A run with a request records only its offers.
pub fn write_unasked(line: impl FnOnce() -> Value) {
    if std::env::var_os("UNRENDER_OFFERS").is_none() {
        write(line);
    }
}
