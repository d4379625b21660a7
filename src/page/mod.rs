//! The page model. It is built from a file in one place, and every later layer takes views of it.

pub(crate) mod ccm;
pub(crate) mod content;
mod decode;
mod digests;
pub(crate) mod dom;
mod generated;
mod label;
mod response;
pub(crate) mod script;
mod seen;

use std::borrow::Cow;

use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Skip};
use crate::options::{Options, Structure};
use crate::source::{PageFile, Reading, json_in, mirrored_from, secrets};
use content::Content;
pub(crate) use decode::{decode, decode_with_encoding};
pub(crate) use digests::Digests;
use dom::{Dom, Limits};
use response::Response;
pub(crate) use response::{HOLE, ITEMS};
pub(crate) use seen::{Selector, is_currency_sign};

const SECRETS_LEFT_OUT: &str = "what looks like a token or cookie was left out";

/// How a page is read. Wrappers name the model that they were learnt on, and are matched against no other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Model {
    /// All text in the markup, in the markup's order.
    AsParsed = 1,
    #[default]
    AsSeen = 2,
}

pub(crate) struct Page {
    /// Its path inside the innermost container.
    pub path: String,
    pub url: Option<Url>,
    pub html_bytes: usize,
    /// The elements as a browser would have them, with what the page's scripts wrote.
    pub markup: Dom,
    /// What they show and embed. Wrappers see only this.
    pub content: Content,
    pub digests: Digests,
    /// Why a part of it was not read.
    pub cap: Option<String>,
}

impl Page {
    /// The view that pages are compared by.
    pub fn folded(&self, structure: Structure) -> ccm::Folded {
        ccm::fold(&self.markup, structure)
    }

    /// Roughly.
    pub fn bytes_in_memory(&self) -> usize {
        self.markup.bytes_in_memory() + self.content.bytes_in_memory()
    }
}

/// Builds pages within a job's limits.
pub(crate) struct PageReader<'a> {
    pub reading: Reading,
    model: Model,
    base_url: Option<Url>,
    options: &'a Options,
}

impl<'a> PageReader<'a> {
    pub fn new(options: &'a Options, model: Model) -> Result<Self, Error> {
        let parse = |text: &String| {
            let url = Url::parse(&format!("{}/", text.trim_end_matches('/'))).ok();
            let problem = format!("the base address \"{text}\" must be like https://shop.example/catalog/");
            url.filter(|url| url.has_host() && url.query().is_none()).ok_or(Error::BadOption(problem))
        };
        let base_url = options.base_url.as_ref().map(parse).transpose()?;
        Ok(Self { reading: Reading::new(options)?, model, base_url, options })
    }

    fn address_below_base(&self, path: &str) -> Option<Url> {
        let folder = path.strip_suffix("index.html").filter(|rest| rest.is_empty() || rest.ends_with('/'));
        self.base_url.as_ref()?.join(&format!("./{}", folder.unwrap_or(path).replace('#', "%23"))).ok()
    }

    /// The address that its container or the user gives.
    fn known_address(&self, file: &PageFile, text: &str) -> Option<Url> {
        // A browser that saves a local file gives it an address that says nothing of the site.
        let known = file.url.as_deref().and_then(|url| Url::parse(url).ok()).filter(|url| url.scheme() != "file");
        let known = known.filter(|url| !url.cannot_be_a_base()).or_else(|| mirrored_from(text));
        known.or_else(|| self.address_below_base(file.path()))
    }

    pub fn read(&self, file: &PageFile) -> Result<Page, Skip> {
        let raw = file.read(self.reading)?;
        let text = decode_with_encoding(&raw).0;
        let mut page = json_in(&text).map_or_else(|| self.read_html(file, &text), |json| self.read_json(file, json))?;
        let Page { path, url, content, .. } = &mut page;
        let name = url.as_ref().map_or(path.rsplit('/').next().unwrap_or_default(), |url| &url[Position::BeforePath..]);
        content.page_key = xxh3_64(name.as_bytes());
        #[cfg(feature = "fitting")]
        content.path.clone_from(path);
        Ok(page)
    }

    fn read_json(&self, file: &PageFile, json: &str) -> Result<Page, Skip> {
        let (url, path) = (self.known_address(file, ""), file.path().to_owned());
        let response = Response::read(json, url.as_ref(), &path, &file.secrets)?;
        if response.is_machinery && !self.options.all_columns {
            return Err(Skip::Machinery);
        }
        let (mut content, markup) =
            Content::of_response(&response.data, response.route.as_deref(), url.clone(), self.model);
        content.has_quoted_figures = response.has_quoted_figures;
        let cap = response.had_secrets.then(|| SECRETS_LEFT_OUT.to_owned());
        // One address may answer many requests, so it makes no copies.
        Ok(Page { path, url, html_bytes: json.len(), markup, content, digests: Digests::new(json, None), cap })
    }

    fn read_html(&self, file: &PageFile, html: &str) -> Result<Page, Skip> {
        let (limits, html) = (Limits::of(self.options), secrets::without_logins(html, &file.secrets));
        let (had_secrets, html) = (matches!(html, Cow::Owned(_)), &*html);
        let mut markup = dom::parse(html, limits)?;
        let (scripts, codes) = markup.inline_scripts();
        let (outputs, cap) = script::outputs(&self.options.script_command, &codes, self.model == Model::AsSeen);
        for (place, written) in outputs {
            dom::parse(&written, limits).into_iter().for_each(|written| markup.graft(scripts[place], written));
        }
        if self.model == Model::AsSeen {
            seen::arrange(&mut markup, limits)?;
        }
        let known = self.known_address(file, html);
        let digests = Digests::new(html, known.as_ref());
        let (url, base) = markup.addresses(known);
        let (mut content, path) = (Content::new(&markup, base, self.model), file.path().to_owned());
        content.skip.take().map_or(Ok(()), Err)?;
        let cap = cap.or(had_secrets.then(|| SECRETS_LEFT_OUT.to_owned()));
        Ok(Page { path, url, html_bytes: html.len(), markup, content, digests, cap })
    }
}

#[cfg(test)]
pub(crate) mod testing;
