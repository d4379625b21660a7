//! Pages of one site share most of their scripts, so each thread remembers the literals that it has read.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::{Value, literals};

type Literals = Rc<[(String, Value)]>;

/// Bounds on the scripts and on their literals that are remembered at once.
const MAX_SCRIPTS: usize = 4096;
const MAX_BYTES: usize = 4 << 20;
const VALUE_BYTES: usize = size_of::<(String, Value)>();

thread_local! {
    static KNOWN: RefCell<(FxHashMap<u128, Literals>, usize)> = RefCell::default();
}

fn bytes(value: &Value) -> usize {
    VALUE_BYTES
        + match value {
            Value::Unknown => 0,
            Value::Scalar(text) => text.len(),
            Value::Array(items) => items.iter().map(bytes).sum(),
            Value::Object(entries) => entries.iter().map(|(key, value)| key.len() + bytes(value)).sum(),
        }
}

pub(crate) fn shared_literals(code: &str) -> Literals {
    KNOWN.with_borrow_mut(|(known, held)| {
        let key = xxh3_128(code.as_bytes());
        if let Some(found) = known.get(&key) {
            return Rc::clone(found);
        }
        let found = Literals::from(literals(code));
        known.insert(key, Rc::clone(&found));
        *held += found.iter().map(|(name, value)| name.len() + bytes(value)).sum::<usize>();
        if *held > MAX_BYTES || known.len() > MAX_SCRIPTS {
            (*known, *held) = Default::default();
        }
        found
    })
}
