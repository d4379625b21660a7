//! HAR files, entry by entry. Headers are read only for the tokens and cookies that must reach no output.

use std::path::Path;

use base64::Engine;
use serde::Deserialize;
use serde_json::Value;

use super::archive::Place;
use super::file::{Charset, read_file};
use super::held::is_attachment;
use super::stream::Stream;
use super::{Flow, Outlet, PageFile, Reading, json, secrets};
use crate::error::Skip;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    request: Request,
    response: Option<Response>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    url: String,
    headers: Value,
    #[serde(rename = "postData")]
    sent: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: i64,
    headers: Value,
    content: Option<Content>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Content {
    mime_type: Option<String>,
    size: Option<f64>,
    text: Option<String>,
    encoding: Option<String>,
    /// Playwright's name for the file beside the HAR file that has the body.
    #[serde(rename = "_file")]
    file: Option<String>,
}

pub(super) fn read(stream: &mut Stream<'_>, place: &Place, outlet: &mut Outlet<'_>) -> Flow {
    json::pass_byte_order_mark(stream);
    json::values::read(stream, &["log", "entries"], &place.id, outlet, |file, entry: Entry, outlet| {
        let beside = |name: &str| format!("{}{name}", &place.id[..place.id.rfind('/').map_or(0, |slash| slash + 1)]);
        // What the browser sent is no response, and may be a password.
        entry.request.sent["_file"]
            .as_str()
            .filter(|name| is_attachment(name))
            .into_iter()
            .for_each(|name| outlet.held.claim(&beside(name)));
        let (file, attachment) = page(file, entry, outlet.reading);
        let Some(name) = attachment else { return outlet.send(file) };
        let id = beside(&name);
        outlet.held.claim(&id);
        match place.path.as_deref().and_then(Path::parent) {
            _ if !file.is_skipped_as(&Skip::Empty) => outlet.send(file),
            Some(folder) => {
                let body = read_file(&folder.join(&name), outlet.reading.max_bytes + 1).ok();
                outlet.send(with_attachment(file, body, outlet.reading))
            }
            None => {
                outlet.held.await_body(file, id);
                Ok(())
            }
        }
    })
}

pub(super) fn with_attachment(mut file: PageFile, body: Option<Vec<u8>>, reading: Reading) -> PageFile {
    let Some(body) = body else { return file.without(Skip::unreadable("its body is not beside the HAR file")) };
    // The browser gives a text in UTF-8, whatever the server sent.
    if str::from_utf8(&body).is_ok() {
        file.charset = Charset::Decoded;
    }
    file.holding(body, reading)
}

/// With the name of the file that has its body, if it has none itself.
fn page(mut file: PageFile, Entry { request, response }: Entry, reading: Reading) -> (PageFile, Option<String>) {
    let Response { status, headers, content } = response.unwrap_or_default();
    let lines = [&request.headers, &headers].into_iter().filter_map(Value::as_array).flatten();
    let lines = lines.filter_map(|line| line["name"].as_str().zip(line["value"].as_str()));
    file.secrets = lines.flat_map(|(name, value)| secrets::in_header(name, value)).collect();
    let mut file = file.at(&request.url);
    let Content { mime_type, size, text, encoding, file: attachment } = content.unwrap_or_default();
    let (text, attachment) = (text.filter(|text| !text.is_empty()), attachment.filter(|name| is_attachment(name)));
    let served = match status {
        // The browser filled in the body from its cache.
        304 if text.is_some() || attachment.is_some() => file.served(200, &mime_type.unwrap_or_default()),
        100..600 => file.served(status as u16, &mime_type.unwrap_or_default()),
        _ => Err(Skip::unreadable("the request got no answer")),
    };
    let file = match (served, text) {
        (Err(reason), _) => file.without(reason),
        (Ok(()), None) if attachment.is_some() => file,
        (Ok(()), None) if status == 204 || size == Some(0.0) && status != 200 => file.without(Skip::NotHtml),
        (Ok(()), None) => file.without(Skip::unreadable("the HAR file was saved without content")),
        (Ok(()), Some(text)) if encoding.as_deref() == Some("base64") => {
            match base64::engine::general_purpose::STANDARD.decode(text.replace(['\r', '\n'], "")) {
                Ok(bytes) => file.holding(bytes, reading),
                Err(_) => file.without(Skip::unreadable("its content is not base64")),
            }
        }
        (Ok(()), Some(text)) => {
            file.charset = Charset::Decoded;
            file.holding(text.into_bytes(), reading)
        }
    };
    (file, attachment)
}
