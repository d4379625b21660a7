//! Reads the addresses of a sitemap: XML, an index of further sitemaps, RSS, Atom or plain text, each perhaps gzipped.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::task::Kind;

/// The limit of the sitemaps protocol.
pub(super) const MAX_BYTES: u64 = 50 << 20;

/// The addresses, and the fault that ended the reading early if there was one.
pub(super) fn read(body: &[u8]) -> (Vec<(String, Kind)>, Option<String>) {
    let (mut unpacked, mut fault) = (Vec::new(), None);
    let is_gzipped = body.starts_with(&[0x1f, 0x8b]);
    if is_gzipped {
        fault =
            MultiGzDecoder::new(body).take(MAX_BYTES).read_to_end(&mut unpacked).err().map(|error| error.to_string());
    }
    let text = encoding_rs::UTF_8.decode(if is_gzipped { &unpacked } else { body }).0;
    let mut found = Vec::new();
    if text.trim_start().starts_with('<') {
        fault = fault.or(read_xml(&text, &mut found).err().map(|error| error.to_string()));
    } else {
        let lines = text.lines().map(str::trim).filter(|line| line.starts_with("http"));
        found.extend(lines.map(|line| (line.to_owned(), Kind::Page)));
    }
    (found, fault)
}

fn read_xml(text: &str, found: &mut Vec<(String, Kind)>) -> Result<(), quick_xml::Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    let mut open: Vec<String> = Vec::new();
    loop {
        let (tag, is_empty) = match reader.read_event()? {
            Event::Start(tag) => (tag, false),
            Event::Empty(tag) => (tag, true),
            Event::End(_) => {
                open.pop();
                continue;
            }
            Event::Eof => return Ok(()),
            _ => continue,
        };
        let name = tag.local_name().as_ref().to_owned();
        let attribute = |name| tag.try_get_attribute(name).ok().flatten().map(|found| plain(&found.value));
        // Other places hold the addresses of images, comments and the feed itself.
        match (open.last().map_or("", String::as_str), &*name) {
            ("entry", "link") if attribute("rel").is_none_or(|rel| rel == "alternate") => {
                found.extend(attribute("href").map(|address| (address, Kind::Page)));
            }
            (parent @ ("url" | "sitemap"), "loc") | (parent @ "item", "link") if !is_empty => {
                let kind = if parent == "sitemap" { Kind::Sitemap } else { Kind::Page };
                found.push((plain(&reader.read_text(tag.name())?.into_inner()), kind));
                continue;
            }
            _ => {}
        }
        open.extend((!is_empty).then_some(name));
    }
}

fn plain(raw: &str) -> String {
    let text = match raw.trim().strip_prefix("<![CDATA[") {
        Some(literal) => literal.trim_end_matches("]]>").into(),
        None => unescape(raw).unwrap_or(raw.into()),
    };
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_before_a_fault_are_kept() {
        let (found, fault) = read(
            b"<urlset><url><loc> /a?b&amp;c </loc><image:image><image:loc>/x</image:loc></image:image></url>\
              <url><loc><![CDATA[/d&e]]></loc></url><url><loc>/f?g&h</loc></url></wrong>",
        );
        assert_eq!(found, ["/a?b&c", "/d&e", "/f?g&h"].map(|address| (address.to_owned(), Kind::Page)));
        assert!(fault.is_some());
    }
}
