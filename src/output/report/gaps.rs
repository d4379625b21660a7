//! The files that gave no rows, or only some.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::tables::shortened;
use crate::error::Error;
use crate::output::tables::{PAGES, Table, Tables};

const SHOWN_REASONS: usize = 40;
const PAGES_A_REASON: usize = 20;

/// The files that share a reason.
#[derive(Clone, Default)]
pub(crate) struct Files {
    count: usize,
    first: Vec<Value>,
}

impl Files {
    pub fn add(&mut self, page: &Value, url: &Value) {
        self.count += 1;
        self.first.extend((self.count <= PAGES_A_REASON).then(|| json!([shortened(page), shortened(url)])));
    }
}

/// `barren` pages have a template, but none of its records.
pub(super) fn describe(tables: &Tables, barren: &Files) -> Result<Value, Error> {
    let (mut without, mut partial) = (BTreeMap::<String, Files>::new(), BTreeMap::<String, Files>::new());
    without.extend((barren.count > 0).then(|| ("its template fits, but it has no record".to_owned(), barren.clone())));
    for row in tables.get(PAGES).into_iter().flat_map(Table::stored_rows) {
        let [page, url, _, status, Value::String(reason), ..] = &row?[..] else { continue };
        let reasons = if status == "ok" { &mut partial } else { &mut without };
        reasons.entry(reason.clone()).or_default().add(page, url);
    }
    Ok(json!({ "without": by_reason(without), "partial": by_reason(partial) }))
}

/// The commonest first.
fn by_reason(reasons: BTreeMap<String, Files>) -> Value {
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|(_, files)| std::cmp::Reverse(files.count));
    let describe =
        |(reason, files): &(String, Files)| json!({ "reason": reason, "count": files.count, "pages": files.first });
    json!({
        "count": reasons.iter().map(|(_, files)| files.count).sum::<usize>(),
        "reasons": Vec::from_iter(reasons.iter().take(SHOWN_REASONS).map(describe)),
    })
}
