//! One address in several spellings.

use std::fmt::Write as _;

use url::{Position, Url};

/// One kind of parameter a line, after the kind's name.
const PARAMETERS: &str = include_str!("parameters.txt");
/// A value of this length is no number that a site counts its pages by.
const TOKEN_CHARS: usize = 16;

fn is_listed(kind: &str, name: &str) -> bool {
    let matches = |listed: &str| listed.strip_suffix('*').map_or(listed == name, |opening| name.starts_with(opening));
    PARAMETERS.lines().filter_map(|line| line.strip_prefix(kind)).flat_map(str::split_whitespace).any(matches)
}

/// Whether `name=value` says who came or from where, and not which page is wanted.
fn is_incidental(parameter: &str) -> bool {
    let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
    let name = name.to_ascii_lowercase();
    is_listed("always:", &name) || (value.len() >= TOKEN_CHARS && is_listed("if-long:", &name))
}

/// `url` without its fragment, credentials, and tracking and session parameters.
pub(crate) fn cleaned(url: &Url) -> Url {
    let mut clean = url.clone();
    clean.set_fragment(None);
    if !url.username().is_empty() || url.password().is_some() {
        // These fail only for addresses without a host, which have no credentials.
        let _ = clean.set_password(None).and(clean.set_username(""));
    }
    if url.path().contains([';', '(']) {
        let without_session = |segment: &str| {
            let parts = segment.split(';').enumerate().filter(|&(at, part)| at == 0 || !is_incidental(part));
            parts.map(|(_, part)| part).collect::<Vec<_>>().join(";")
        };
        // ASP.NET's sessions without cookies stand in a segment of their own.
        let segments = url.path().split('/').filter(|segment| !(segment.starts_with("(S(") && segment.ends_with("))")));
        clean.set_path(&segments.map(without_session).collect::<Vec<_>>().join("/"));
    }
    if let Some(query) = url.query() {
        let kept: Vec<_> = query.split('&').filter(|part| !part.is_empty() && !is_incidental(part)).collect();
        clean.set_query((!kept.is_empty()).then(|| kept.join("&")).as_deref());
    }
    clean
}

/// Equal for all spellings of an address. The `url` crate has already settled case, ports and dot segments.
pub(crate) fn canonical(url: &Url) -> String {
    let clean = cleaned(url);
    let mut key = plainly_escaped(&clean[..Position::AfterPath]);
    if let Some(query) = clean.query() {
        let query = plainly_escaped(query).replace('+', "%20");
        let mut parameters: Vec<_> = query.split('&').collect();
        parameters.sort_by_key(|parameter| parameter.split('=').next());
        key = format!("{key}?{}", parameters.join("&"));
    }
    key
}

/// RFC 3986, 6.2.2: unreserved characters are not escaped, and escapes are in upper case.
fn plainly_escaped(text: &str) -> String {
    let mut parts = text.split('%');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let digits = part.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let is_unreserved = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
        let _ = match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if is_unreserved(byte) => write!(plain, "{}{}", char::from(byte), &part[2..]),
            Some(byte) => write!(plain, "%{byte:02X}{}", &part[2..]),
            None => write!(plain, "%{part}"),
        };
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(url: &str) -> String {
        canonical(&Url::parse(url).unwrap())
    }

    #[test]
    fn spellings_of_one_address_agree() {
        for spelling in [
            "HTTP://Shop.Example:80/x/../a/./~b%c3%a9?page=2&q=a+b#reviews",
            "http://shop.example/a/%7Ebé?q=a%20b&&page=2&utm_source=mail&fbclid=1",
            "http://me:secret@shop.example/a/~bé;jsessionid=17?PHPSESSID=1&page=2&q=a+b",
            "http://shop.example/(S(abc))/a/~bé?page=2&sid=0123456789abcdef0123&q=a+b",
        ] {
            assert_eq!(key(spelling), "http://shop.example/a/~b%C3%A9?page=2&q=a%20b", "{spelling}");
        }
    }

    #[test]
    fn what_may_choose_a_page_is_kept() {
        for (one, other) in [("?sid=1", "?sid=2"), ("a%2Fb", "a/b"), ("A", "a"), ("?t=1&t=2", "?t=2&t=1"), ("a", "a/")]
        {
            assert_ne!(key(&format!("http://shop.example/{one}")), key(&format!("http://shop.example/{other}")));
        }
    }
}
