//! Which addresses belong to a crawl.

use regex::RegexSet;
use url::Url;

use super::task::Kind;
use super::{CrawlOptions, traps};
use crate::error::Error;

const NOT_PAGES: &str = include_str!("endings.txt");

pub(super) struct Scope {
    pub seeds: Vec<Url>,
    any_site: bool,
    include: RegexSet,
    exclude: RegexSet,
}

pub(super) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn seed(text: &str) -> Result<Url, Error> {
    let bad = |cause: &dyn std::fmt::Display| Error::BadOption(format!("cannot crawl \"{text}\": {cause}"));
    if !["http://", "https://"].iter().any(|scheme| text.trim_start().to_ascii_lowercase().starts_with(scheme)) {
        return Err(bad(&"a seed starts with http:// or https://"));
    }
    let mut url = Url::parse(text).map_err(|error| bad(&error))?;
    if !url.username().is_empty() || url.password().is_some() {
        let host = url.host_str().unwrap_or_default();
        return Err(Error::BadOption(format!("the seed on {host} holds credentials, and the crawler does not log in")));
    }
    url.set_fragment(None);
    Ok(url)
}

impl Scope {
    pub fn new(seeds: &[impl AsRef<str>], options: &CrawlOptions) -> Result<Self, Error> {
        if seeds.is_empty() {
            return Err(Error::BadOption("a crawl needs at least one seed".to_owned()));
        }
        let seeds = seeds.iter().map(|text| seed(text.as_ref())).collect::<Result<_, _>>()?;
        let set =
            |flag, patterns| RegexSet::new(patterns).map_err(|error| Error::BadOption(format!("{flag}: {error}")));
        let (include, exclude) = (set("--include", &options.include)?, set("--exclude", &options.exclude)?);
        Ok(Self { seeds, any_site: options.any_site, include, exclude })
    }

    /// A seed's site is its host, with or without `www.`, and the hosts below that.
    pub fn is_on_a_seeds_site(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        self.seeds.iter().any(|seed| {
            let site = seed.host_str().unwrap_or_default();
            let site = site.strip_prefix("www.").filter(|rest| rest.contains('.')).unwrap_or(site);
            url.port() == seed.port()
                && host.strip_suffix(site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        })
    }

    /// Why a link is not followed. The patterns do not stop a seed from redirecting, nor `--include` a sitemap.
    pub fn refusal(&self, url: &Url, kind: Kind, is_seed: bool) -> Option<&'static str> {
        let is_linked_page = kind == Kind::Page && !is_seed;
        // A site may keep its sitemaps elsewhere. The pages in them must still be its own.
        if !self.any_site && kind != Kind::Sitemap && !self.is_on_a_seeds_site(url) {
            Some("on another site; name it as a seed, or give --any-site")
        } else if !is_seed && self.exclude.is_match(url.as_str()) {
            Some("left out by --exclude")
        } else if is_linked_page && !self.include.is_empty() && !self.include.is_match(url.as_str()) {
            Some("not matched by --include")
        } else if is_linked_page && names_another_format(url) {
            Some("not HTML")
        } else {
            traps::is_overgrown(url).then_some(traps::OVERGROWN)
        }
    }
}

fn names_another_format(url: &Url) -> bool {
    let ending = url.path().rsplit_once('.').map(|(_, ending)| ending).filter(|ending| ending.len() <= 5);
    ending.is_some_and(|ending| NOT_PAGES.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(ending)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_a_host_and_those_below_it() {
        let scope = Scope::new(&["https://www.shop.example/start"], &CrawlOptions::default()).unwrap();
        let is_in = |url: &str| scope.is_on_a_seeds_site(&Url::parse(url).unwrap());
        assert!(["http://shop.example/", "https://blog.shop.example/a"].into_iter().all(is_in));
        let others = ["https://myshop.example/", "https://shop.example.test/", "https://shop.example:8443/"];
        assert!(!others.into_iter().any(is_in));
    }
}
