//! A JSON response as a page. Its keys become the nodes that data embedded in HTML has, so wrappers serve it too.

mod arrays;
mod machinery;

use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;
use url::Url;

use super::script::Value;
use super::script::state::{MAX_DEPTH, MAX_VALUES, decode_response};
use crate::error::Skip;
use crate::source::secrets;
pub(crate) use arrays::HOLE;

/// The key of a list that has none.
pub(crate) const ITEMS: &str = "items";
static QUOTED_FIGURE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""-?[1-9][0-9]{0,2}\.[0-9]{3}""#).expect("it is valid"));

pub(super) struct Response {
    pub data: Value,
    /// What its address calls it, such as `reviews`.
    pub route: Option<String>,
    pub is_machinery: bool,
    pub had_secrets: bool,
    pub has_quoted_figures: bool,
}

impl Response {
    /// `file` is its path in its container, and `known` are the secrets of its request.
    pub fn read(json: &str, url: Option<&Url>, file: &str, known: &[String]) -> Result<Self, Skip> {
        let mut values = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
        let mut texts = Vec::new();
        while let (start, Some(value)) = (values.byte_offset(), values.next()) {
            value.map_err(|error| match error.is_eof() {
                true => Skip::unreadable("its JSON is cut off"),
                false => Skip::unreadable(format!("bad JSON in line {}, column {}", error.line(), error.column())),
            })?;
            texts.push(&json[start..values.byte_offset()]);
        }
        let joined = (texts.len() > 1).then(|| format!("[{}]", texts.join(",")));
        let json = joined.as_deref().unwrap_or(json);
        let (depth, has_empty_list) = survey(json);
        if depth >= MAX_DEPTH {
            return Err(Skip::JsonTooLarge(MAX_VALUES, MAX_DEPTH));
        }
        // A file's own name is the id of its thing, so only its folder says of what kind that is.
        let folder = file.rsplit('/').nth(1).unwrap_or_default();
        let (data, route) = decode_response(json, url.map_or(folder, |url| url.path().trim_end_matches(".json")))?;
        let mut data = if let Value::Array(_) = data { Value::Object(vec![(ITEMS.to_owned(), data)]) } else { data };
        let near = &file[file.rmatch_indices('/').nth(1).map_or(0, |(slash, _)| slash)..];
        let is_machinery = machinery::is_machinery(&data, url, url.map_or(near, Url::path), has_empty_list);
        let had_secrets = drop_secrets("", &mut data, known);
        arrays::mark_places(&mut data);
        Ok(Self { data, route, is_machinery, had_secrets, has_quoted_figures: QUOTED_FIGURE.is_match(json) })
    }
}

/// How deep valid JSON nests, and whether it has an empty array near its top.
fn survey(json: &str) -> (usize, bool) {
    let (mut bytes, mut depth, mut deepest, mut last, mut has_empty) = (json.bytes(), 0, 0, 0, false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => while bytes.next().is_some_and(|byte| byte != b'"' && (byte != b'\\' || bytes.next().is_some())) {},
            b'[' | b'{' => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' => (depth, has_empty) = (depth - 1, has_empty || (last == b'[' && depth <= 4)),
            _ => {}
        }
        last = if byte.is_ascii_whitespace() { last } else { byte };
    }
    (deepest, has_empty)
}

/// Says whether there were any.
fn drop_secrets(key: &str, value: &mut Value, known: &[String]) -> bool {
    match value {
        Value::Unknown => false,
        Value::Scalar(text) => {
            let open = if secrets::is_secret(key, text) { "".into() } else { secrets::without_tokens(text, known) };
            let open = (open != *text).then(|| open.into_owned());
            open.map(|open| *text = open).is_some()
        }
        Value::Array(items) => items.iter_mut().fold(false, |had, item| drop_secrets(key, item, known) | had),
        Value::Object(entries) => {
            // A header or cookie is often a pair of `name` and `value`, and a token a thing with an `id`.
            let name = entries.iter().find_map(|(key, value)| match value {
                Value::Scalar(name) if key == "name" || key == "key" => Some(name.clone()),
                _ => None,
            });
            entries.iter_mut().fold(false, |had, (own, value)| {
                let had_as = |outer: &str, value: &mut Value| drop_secrets(outer, value, known);
                let is_held = matches!(&**own, "value" | "id" | "key") && matches!(value, Value::Scalar(_));
                let as_pair = is_held
                    && (had_as(key, value)
                        || (own == "value" && name.as_ref().is_some_and(|name| had_as(name, value))));
                had_as(own, value) | as_pair | had
            })
        }
    }
}
