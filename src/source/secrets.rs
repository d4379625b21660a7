//! Tells tokens and cookies, which must reach no output.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// A shorter value is no code that anyone logs in with.
const CODE_BYTES: usize = 8;
/// A name such as `key` or `code` often chooses a page, so its value must be longer.
const PARAMETER_BYTES: usize = 24;
/// So many are also looked for where nothing shows what they are.
const MAX_PAGE_TOKENS: usize = 16;

fn listed(kind: &str) -> Vec<&'static str> {
    let lines = include_str!("secrets.txt").lines();
    lines.filter_map(|line| line.strip_prefix(kind)).flat_map(str::split_whitespace).collect()
}

static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| listed("ending:"));
static IF_CODED: LazyLock<Vec<&str>> = LazyLock::new(|| listed("if-coded:"));
static PARAMETERS: LazyLock<Vec<&str>> = LazyLock::new(|| listed("parameter:"));
/// A JSON Web Token, or the value of an `Authorization` header.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|Bearer [\w.~+/-]*\d[\w.~+/-]{8,}=*").expect("it is valid")
});

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

fn is_code(value: &str) -> bool {
    let is_word = value.bytes().all(|byte| byte.is_ascii_alphabetic()) && value.len() < 2 * CODE_BYTES;
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit()) && value.len() < 2 * CODE_BYTES;
    let is_phrase = value.contains(' ') && !value.contains('=');
    value.len() >= CODE_BYTES && value.is_ascii() && !is_word && !is_number && !is_phrase
}

/// Whether a value under this key is a secret.
pub(crate) fn is_secret(key: &str, value: &str) -> bool {
    let key = plain(key);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| key.ends_with(ending));
    (ends_in(&ENDINGS) && !matches!(value, "true" | "false")) || (is_code(value) && ends_in(&IF_CODED))
}

fn is_secret_parameter(name: &str, value: &str) -> bool {
    let is_long_code = value.len() >= PARAMETER_BYTES && value.contains(|c: char| c.is_ascii_digit());
    is_secret(name, value) || TOKEN.is_match(value) || (is_long_code && PARAMETERS.contains(&&*plain(name)))
}

/// The values in a header that log someone in.
pub(super) fn in_header(name: &str, value: &str) -> Vec<String> {
    let name = name.to_ascii_lowercase();
    let values: Vec<&str> = match &*name {
        "cookie" | "set-cookie" => {
            // A cookie that no script may read is no data of the page.
            let is_hidden = name == "set-cookie" && value.to_ascii_lowercase().contains("httponly");
            let pairs = value.split(';').take(if name == "cookie" { usize::MAX } else { 1 });
            let is_login = |&(name, value): &(&str, &str)| {
                is_hidden
                    || is_secret_parameter(name, value)
                    || ["sess", "sid", "auth"].iter().any(|part| plain(name).contains(part))
            };
            pairs.filter_map(|pair| pair.split_once('=')).filter(is_login).map(|(_, value)| value.trim()).collect()
        }
        _ => value.rsplit(' ').take(1).filter(|value| is_secret(&name, value)).collect(),
    };
    values.into_iter().filter(|value| is_code(value)).map(str::to_owned).collect()
}

/// An address without the parameters that hold a secret. `known` are those of its request.
pub(crate) fn without_parameters<'a>(address: &'a str, known: &[String]) -> Cow<'a, str> {
    let Some(start) = address.find(['?', '#']) else { return address.into() };
    let is_open = |part: &&str| {
        let (name, value) = part.split_once('=').unwrap_or(("", part));
        !is_secret_parameter(name, value) && !known.iter().any(|secret| value.contains(secret))
    };
    let mut kept = address[..start].to_owned();
    let (query, fragment) = address[start..].split_at(address[start..].find('#').unwrap_or(address.len() - start));
    for (sign, parts) in [query, fragment].into_iter().filter_map(|part| part.split_at_checked(1)) {
        let open: Vec<&str> = parts.split('&').filter(is_open).collect();
        if !open.is_empty() {
            kept.extend([sign, &open.join("&")]);
        }
    }
    kept.into()
}

/// A text without the tokens in it, also those in its query if it is an address.
pub(crate) fn without_tokens<'a>(text: &'a str, known: &[String]) -> Cow<'a, str> {
    if text.len() < CODE_BYTES {
        return text.into();
    }
    let is_address = (text.starts_with(['/', '?']) || text.contains("://")) && !text.contains(' ');
    let mut text = if is_address { without_parameters(text, known) } else { text.into() };
    if TOKEN.is_match(&text) {
        text = TOKEN.replace_all(&text, "").into_owned().into();
    }
    known.iter().fold(text, |text, secret| if text.contains(secret) { text.replace(secret, "").into() } else { text })
}

/// A page that was fetched with the `known` secrets, without those and without the tokens that it hands its scripts.
pub(crate) fn without_logins<'a>(html: &'a str, known: &[String]) -> Cow<'a, str> {
    let tokens = TOKEN.find_iter(if known.is_empty() { "" } else { html }).take(MAX_PAGE_TOKENS);
    let tokens = tokens.map(|token| token.as_str().trim_start_matches("Bearer "));
    let without =
        |text: Cow<'a, str>, secret: &str| if text.contains(secret) { text.replace(secret, "").into() } else { text };
    match known.iter().map(String::as_str).chain(tokens).fold(html.into(), without) {
        Cow::Owned(text) => TOKEN.replace_all(&text, "").into_owned().into(),
        whole => whole,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_may_be_data_is_secret_only_with_a_code() {
        assert!(is_secret("access_token", "abc") && is_secret("X-Api-Key", "k") && is_secret("token", "f3a9-77c1"));
        for (key, value) in
            [("token", "ETH"), ("session", "Opening talk"), ("sessionId", "20417"), ("hasPassword", "true")]
        {
            assert!(!is_secret(key, value), "{key}");
        }
    }

    #[test]
    fn an_address_keeps_what_chooses_its_page() {
        let known = in_header("Cookie", "theme=dark-green; app_session=9f8e7d6c");
        assert_eq!(known, ["9f8e7d6c"]);
        let kept = |address| without_parameters(address, &known);
        assert_eq!(kept("/a?page=2&api_key=k&s=9f8e7d6c&code=B-12#id_token=x"), "/a?page=2&code=B-12");
        assert_eq!(kept("/a?#/route?x=1"), "/a?#/route?x=1");
    }
}
