//! The text that an escaped string stands for, byte for byte: flight data counts its bytes.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// The inside of a string of JavaScript or JSON.
pub(super) fn unescape(mut escaped: &str) -> Cow<'_, str> {
    let mut text = String::new();
    while let Some(at) = memchr::memchr(b'\\', escaped.as_bytes()) {
        text.reserve(escaped.len());
        text.push_str(&escaped[..at]);
        let (meant, rest) = escape(&escaped[at + 1..]);
        text.extend(meant);
        escaped = rest;
    }
    if text.is_empty() { escaped.into() } else { (text + escaped).into() }
}

/// What follows a backslash, and the rest.
fn escape(text: &str) -> (Option<char>, &str) {
    let mut chars = text.chars();
    let (first, rest) = (chars.next(), chars.as_str());
    let meant = match first {
        Some('u') => return code_point(rest).unwrap_or((Some(char::REPLACEMENT_CHARACTER), rest)),
        Some('x') => return hex(rest, 2).map_or((None, rest), |(code, rest)| (char::from_u32(code), rest)),
        Some('\n') => return (None, rest),
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        Some('b') => '\x08',
        Some('f') => '\x0c',
        Some('v') => '\x0b',
        Some('0') => '\0',
        other => return (other, rest),
    };
    (Some(meant), rest)
}

fn hex(text: &str, digits: usize) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at_checked(digits)?;
    Some((u32::from_str_radix(digits, 16).ok()?, rest))
}

fn code_point(text: &str) -> Option<(Option<char>, &str)> {
    let (mut code, mut rest) = match text.strip_prefix('{') {
        Some(inner) => hex(inner, inner.bytes().take(7).position(|byte| byte == b'}')?).map(|(c, r)| (c, &r[1..]))?,
        None => hex(text, 4)?,
    };
    if let (0xd800..0xdc00, Some((low @ 0xdc00..0xe000, after))) =
        (code, rest.strip_prefix("\\u").and_then(|next| hex(next, 4)))
    {
        (code, rest) = (0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00), after);
    }
    Some((Some(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)), rest))
}

/// Angular before version 16 escaped its state with entities of its own.
pub(super) fn without_angular_entities(json: &str) -> Cow<'_, str> {
    if !json.trim_start().strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with("&q;")) {
        return json.into();
    }
    // The ampersand comes last, so that what it gives opens no entity.
    let entities = [("&q;", "\""), ("&s;", "'"), ("&l;", "<"), ("&g;", ">"), ("&a;", "&")];
    entities.iter().fold(json.to_owned(), |json, (entity, meant)| json.replace(entity, meant)).into()
}

pub(super) fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_escape_gives_its_own_character() {
        assert_eq!(unescape(r#"\t\r\n\"\\\x3c\u00e9\ud83d\ude00\u{1F600}\/"#), "\t\r\n\"\\<é😀😀/");
    }

    #[test]
    fn a_broken_escape_costs_only_itself() {
        assert_eq!(unescape(r"a\ud83db\u1é\"), "a\u{fffd}b\u{fffd}1é");
    }

    #[test]
    fn an_escaped_ampersand_opens_no_entity() {
        assert_eq!(without_angular_entities("{&q;a&q;:&q;&a;q;&l;&q;}"), r#"{"a":"&q;<"}"#);
    }
}
