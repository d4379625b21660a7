//! The object in which a crawler saves one page: its text under `html`, `body` or `content`, and its `url`.

use serde_json::Value;

use crate::error::Skip;
use crate::source::file::Charset;
use crate::source::sniff::{json_in, opens_document};
use crate::source::{PageFile, Reading};

const TEXT_KEYS: [&str; 3] = ["html", "body", "content"];
const OTHER_KEYS: [&str; 8] = ["url", "status", "headers", "method", "content_type", "encoding", "timestamp", "depth"];

/// A record of an API may have a `body` too, so an object that stands alone or in an array needs more evidence.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Among {
    Lines,
    Anything,
}

fn entry<'a>(object: &'a Value, wanted: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
}

/// The page's text, or a response that the crawler has parsed.
fn body(object: &Value) -> Option<&Value> {
    let bodies = || TEXT_KEYS.into_iter().filter_map(|key| entry(object, key));
    let is_parsed = |body: &&Value| (body.is_object() || body.is_array()) && entry(object, "url").is_some();
    bodies().find(|body| body.is_string()).or_else(|| bodies().find(is_parsed))
}

pub(super) fn is_page(object: &Value, among: Among) -> bool {
    let (Some(body), Some(entries)) = (body(object), object.as_object()) else { return false };
    let is_known = |key: &String| TEXT_KEYS.iter().chain(&OTHER_KEYS).any(|known| key.eq_ignore_ascii_case(known));
    let (text, has_url) = (body.as_str().unwrap_or_default(), entry(object, "url").is_some());
    let is_markup = text.trim_start().starts_with('<') || entry(object, "html") == Some(body);
    let may_be_page = among == Among::Lines || entries.len() > 2 || text.is_empty() || text.contains('<');
    opens_document(text.as_bytes())
        || (entries.keys().all(is_known) && ((has_url && may_be_page) || is_markup))
        || (has_url && json_in(text).is_some())
        || (among == Among::Lines && is_markup)
}

pub(super) fn page(file: PageFile, object: Value, reading: Reading) -> PageFile {
    let mut file = file.at(entry(&object, "url").and_then(Value::as_str).unwrap_or_default());
    let status = entry(&object, "status").and_then(|status| status.as_u64().or_else(|| status.as_str()?.parse().ok()));
    let status = status.filter(|status| (100..600).contains(status));
    match (file.served(status.unwrap_or(200) as u16, "text/html"), body(&object)) {
        (Err(reason), _) => file.without(reason),
        (Ok(()), None) => file.without(Skip::unreadable("it has no text under html, body or content")),
        (Ok(()), Some(body)) => {
            file.charset = Charset::Decoded;
            file.holding(body.as_str().map_or_else(|| body.to_string(), str::to_owned).into_bytes(), reading)
        }
    }
}
