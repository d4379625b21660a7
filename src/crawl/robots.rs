//! robots.txt as RFC 9309 has it.

use std::time::Duration;

use texting_robots::Robot;
use url::{Position, Url};

use super::fetch::{Client, PRODUCT};
use super::task::Outcome;

/// Both are the least that the RFC lets a crawler handle.
const MAX_BYTES: usize = 500 << 10;
const MAX_REDIRECTS: usize = 5;
const CLOSED: &str = "User-agent: *\nDisallow: /";

pub(super) struct Rules(Option<Robot>);

impl Rules {
    /// Rules that cannot be read forbid everything.
    pub fn new(text: &str) -> Self {
        let read = |text: &str| Robot::new(PRODUCT, text.as_bytes()).ok();
        let lines: Vec<String> = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(plain_line).collect();
        Self(read(&lines.join("\n")).or_else(|| read(CLOSED)))
    }

    pub fn allow(&self, url: &Url) -> bool {
        let path = comparable(&url[Position::BeforePath..Position::AfterQuery], false);
        self.0.as_ref().is_some_and(|robot| robot.allowed(&path))
    }

    /// `Crawl-delay`, in milliseconds.
    pub fn delay(&self) -> i64 {
        let seconds = self.0.as_ref().and_then(|robot| robot.delay).unwrap_or_default();
        i64::from((seconds * 1000.0).ceil() as u32)
    }

    pub fn sitemaps(&self) -> &[String] {
        self.0.as_ref().map_or(&[], |robot| &robot.sitemaps)
    }
}

/// A line as the matcher must have it, to read it as the RFC does.
fn plain_line(line: &str) -> String {
    let Some((key, value)) = line.split('#').next().and_then(|line| line.split_once(':')) else {
        return line.to_owned();
    };
    match (&*key.trim().to_ascii_lowercase(), value.trim()) {
        // An empty rule matches nothing, and still ends the list of its group's crawlers.
        ("allow" | "disallow", "") => "Allow: /robots.txt$".to_owned(),
        ("allow" | "disallow", path) => format!("{key}: {}", comparable(path, true)),
        // A group may name the crawler with its version.
        ("user-agent", agent) => format!("{key}: {}", agent.split(['/', ' ']).next().unwrap_or_default()),
        _ => line.to_owned(),
    }
}

/// RFC 9309, 2.2.2: all but unreserved characters are escaped, on both sides. What parts a path stays as it is.
fn comparable(path: &str, is_pattern: bool) -> String {
    let (mut plain, mut rest, mut in_query) = (String::new(), path.as_bytes(), false);
    while let Some(&first) = rest.first() {
        let digits = rest.get(1..3).filter(|digits| first == b'%' && digits.iter().all(u8::is_ascii_hexdigit));
        let escaped = digits.and_then(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        let byte = escaped.unwrap_or(first);
        rest = &rest[if escaped.is_some() { 3 } else { 1 }..];
        in_query |= first == b'?';
        let is_special = is_pattern && (first == b'*' || (first == b'$' && rest.is_empty()));
        let is_delimiter = b"/?".contains(&byte) && (escaped.is_none() || in_query);
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || is_special || is_delimiter {
            plain.push(byte.into());
        } else {
            plain += percent_encoding::percent_encode_byte(byte);
        }
    }
    plain
}

/// The text of the rules. A file that is unavailable allows everything; one that is unreachable is an error.
pub(super) fn fetch(client: &Client, url: &Url, delay: Duration) -> Result<String, Outcome> {
    let mut url = url.clone();
    for hop in 0..=MAX_REDIRECTS {
        let mut response = match client.get(&url) {
            // The origin is out of bounds, and each of its pages will be refused with the reason.
            Err(Outcome::Skipped(_)) if hop == 0 => return Ok(String::new()),
            other => other?,
        };
        if let Some(retry) = response.retry() {
            return Err(retry);
        } else if let Some(target) = response.redirect(&url) {
            url = target;
            std::thread::sleep(delay);
        } else if response.head.status.is_success() {
            let mut bytes = response.read(MAX_BYTES as u64)?;
            if bytes.len() > MAX_BYTES {
                // Half a rule would say something else.
                bytes.truncate(memchr::memrchr(b'\n', &bytes).unwrap_or(0));
            }
            return Ok(encoding_rs::UTF_8.decode(&bytes).0.replace('\0', "\n"));
        } else {
            break;
        }
    }
    Ok(String::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_rule_of_our_own_group_decides() {
        let rules = Rules::new(
            "User-agent: *\rDisallow: /\r\rUser-agent: Unrender/1.0\nDisallow: /a\nAllow: /a/open\n\
             Disallow: /*.cgi$\nDisallow: /%7eme\nDisallow: /茶\nDisallow:\nCrawl-delay: 0.5",
        );
        let allows = |path: &str| rules.allow(&Url::parse(&format!("http://site.example{path}")).unwrap());
        assert!(["/", "/a/open/1", "/x.cgi?q"].into_iter().all(allows));
        assert!(!["/a/1", "/%61", "/x.cgi", "/~me", "/%e8%8c%b6"].into_iter().any(allows));
        assert_eq!(rules.delay(), 500);
    }

    #[test]
    fn escapes_match_either_way_and_an_empty_rule_says_nothing() {
        let rules = Rules::new(
            "User-agent: *\nDisallow:\nDisallow: /it%27s\nDisallow: /q?n=o'b # note\nDisallow: /go?to=https://a\n\
             Disallow: /star%2A\nDisallow: *.pdf\nDisallow: /a%2Fb\nUser-agent: other\nDisallow: /",
        );
        let allows = |path: &str| rules.allow(&Url::parse(&format!("http://site.example{path}")).unwrap());
        let closed = ["/it's", "/it%27s", "/q?n=o'b", "/go?to=https%3A%2F%2Fa", "/star*", "/x.pdf", "/a%2fb"];
        assert_eq!(closed.map(allows), [false; 7]);
        assert_eq!(["/", "/stars", "/a/b"].map(allows), [true; 3]);
        assert!(
            Rules::new("User-agent: unrender\nDisallow:\nUser-agent: *\nDisallow: /")
                .allow(&"http://a.example/b".parse().unwrap())
        );
    }
}
