//! JSON Lines: one object a page, with `url` and `html`, `body` or `content`.

use std::io::{BufRead, Read};

use serde_json::{Map, Value};

use super::file::Charset;
use super::sniff::BYTE_ORDER_MARK;
use super::stream::Stream;
use super::{Flow, Outlet, PageFile, Reading};
use crate::error::Skip;

impl Reading {
    /// The most JSON that a page within the limit can take: `<` is often written `\u003c`.
    pub(super) fn max_json_bytes(self) -> u64 {
        6 * self.max_bytes + (1 << 20)
    }
}

pub(super) fn read(stream: &mut Stream<'_>, archive: &str, outlet: &mut Outlet<'_>) -> Flow {
    let (limit, mut line) = (outlet.reading.max_json_bytes(), Vec::new());
    for number in 1.. {
        let file = PageFile::record(archive, number);
        line.clear();
        match stream.take(limit).read_until(b'\n', &mut line) {
            Ok(0) => break,
            Ok(length) if length as u64 == limit && !line.ends_with(b"\n") => {
                outlet.send(file.without(Skip::TooLarge(outlet.reading.max_bytes)))?;
                if let Err(error) = stream.skip_until(b'\n') {
                    outlet.send_damage(archive, format_args!("in line {number}"), &error)?;
                }
            }
            Ok(_) if line.trim_ascii().is_empty() => {}
            Ok(_) => outlet.send(page(file, line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line), outlet.reading))?,
            Err(error) => outlet.send_damage(&file.id, format_args!("in line {number}"), &error)?,
        }
    }
    Ok(())
}

fn page(file: PageFile, line: &[u8], reading: Reading) -> PageFile {
    let mut object: Map<String, Value> = match serde_json::from_slice(line) {
        Ok(object) => object,
        Err(error) if error.is_eof() => return file.without(Skip::unreadable("the line is cut off")),
        Err(error) => return file.without(Skip::unreadable(format!("bad JSON in column {}", error.column()))),
    };
    let mut file = file.at(object.get("url").and_then(Value::as_str).unwrap_or_default());
    let status = object.get("status").and_then(Value::as_u64).filter(|status| (100..600).contains(status));
    let html = ["html", "body", "content"].into_iter().find_map(|key| match object.get_mut(key)?.take() {
        Value::String(html) => Some(html),
        _ => None,
    });
    match (file.served(status.unwrap_or(200) as u16, "text/html"), html) {
        (Err(reason), _) => file.without(reason),
        (Ok(()), None) => file.without(Skip::unreadable("the line has no text under html, body or content")),
        (Ok(()), Some(html)) => {
            file.charset = Charset::Decoded;
            file.holding(html.into_bytes(), reading)
        }
    }
}
