//! Tells the responses that keep a site running from those that hold its data.

use url::Url;

use crate::page::script::Value;

/// An answer with fewer values only says that a request has arrived.
const LEAST_VALUES: usize = 2;
const RECORD_FIELDS: usize = 3;

fn is_listed(kind: &str, word: &str) -> bool {
    let plain: String = word.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let lines = include_str!("machinery.txt").lines().filter_map(|line| line.strip_prefix(kind));
    lines.flat_map(str::split_whitespace).any(|listed| listed == plain)
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::Unknown => 0,
        Value::Scalar(_) => 1,
        Value::Array(items) => items.iter().take(LEAST_VALUES).map(count_values).sum(),
        Value::Object(entries) => entries.iter().map(|(_, value)| count_values(value)).sum(),
    }
}

/// Whether there is a list of records in it, or a thing with a name.
fn has_things(value: &Value) -> bool {
    match value {
        Value::Array(items) => matches!(&items[..], [Value::Object(fields), ..] if fields.len() >= RECORD_FIELDS),
        Value::Object(entries) => entries.iter().any(|(key, value)| {
            (entries.len() >= RECORD_FIELDS && matches!(&**key, "title" | "name")) || has_things(value)
        }),
        _ => false,
    }
}

/// `path` is that of its address, or else of its file. `is_empty_list` says that it answers with no records.
pub(super) fn is_machinery(value: &Value, url: Option<&Url>, path: &str, is_empty_list: bool) -> bool {
    let has_step = |kind| {
        path.split('/')
            .filter_map(|step| step.split('.').find(|part| !part.is_empty()))
            .any(|step| is_listed(kind, step))
    };
    // The last label is the country's, and the first may be a site's own service.
    let service = url.and_then(Url::domain).and_then(|domain| domain.rsplit('.').nth(1));
    let keys = if let Value::Object(entries) = value { &entries[..] } else { &[] };
    let settings = keys.iter().filter(|(key, _)| is_listed("key:", key)).count();
    let names_one = path.rsplit('/').next().is_some_and(|last| last.contains(|c: char| c.is_ascii_digit()));
    service.is_some_and(|service| is_listed("host:", service))
        || (has_step("step:") && !(names_one && has_things(value)))
        || (has_step("weak-step:") && !has_things(value) && !names_one && !is_empty_list)
        || (settings >= 2 && settings * 2 >= keys.len())
        || (count_values(value) < LEAST_VALUES && !is_empty_list)
}
