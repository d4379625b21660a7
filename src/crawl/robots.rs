//! robots.txt as RFC 9309 has it.

use std::time::Duration;

use texting_robots::Robot;
use url::Url;

use super::fetch::{Client, PRODUCT};
use super::task::Outcome;
use crate::source::address::plainly_escaped;

/// Both are the least that the RFC lets a crawler handle.
const MAX_BYTES: usize = 500 << 10;
const MAX_REDIRECTS: usize = 5;
const CLOSED: &str = "User-agent: *\nDisallow: /";

pub(super) struct Rules(Option<Robot>);

impl Rules {
    /// Rules that cannot be read forbid everything.
    pub fn new(text: &str) -> Self {
        let read = |text: &str| Robot::new(PRODUCT, text.as_bytes()).ok();
        let lines = text.split(['\r', '\n']).map(|line| match line.split_once(':') {
            Some((key, _)) if key.trim().eq_ignore_ascii_case("sitemap") => line.to_owned(),
            // A group may name the crawler with its version.
            Some((key, agent)) if key.trim().eq_ignore_ascii_case("user-agent") => {
                format!("{key}:{}", agent.split('/').next().unwrap_or_default())
            }
            _ => plainly_escaped(line),
        });
        Self(read(&lines.collect::<Vec<_>>().join("\n")).or_else(|| read(CLOSED)))
    }

    pub fn allow(&self, url: &Url) -> bool {
        self.0.as_ref().is_some_and(|robot| robot.allowed(&plainly_escaped(url.as_str())))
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
}
