//! Reads one page within the job's limits.

use encoding_rs::Encoding;
use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

use super::Options;
use crate::error::{Error, Skip};
use crate::page::content::Content;
use crate::page::dom::{self, Dom, Limits};
use crate::page::script::Evaluator;
use crate::source::{PageFile, Reading, mirrored_from};
use crate::text::duplicates::{Digests, Frame};
use crate::text::topic::Topic;

pub(super) struct Page {
    pub url: Option<Url>,
    pub content: Content,
    pub digests: Digests,
    /// Only if reposts are looked for.
    pub frame: Option<Frame>,
}

pub(super) struct Reader {
    pub reading: Reading,
    limits: Limits,
    pub topic: Option<Topic>,
    finds_reposts: bool,
    evaluator: Evaluator,
}

impl Reader {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let known = |label: &String| {
            let unknown = || {
                Error::BadOption(format!("\"{label}\" is no known encoding; try utf-8, windows-1252, gbk or shift_jis"))
            };
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)
        };
        Ok(Self {
            reading: Reading {
                encoding: options.encoding.as_ref().map(known).transpose()?,
                // Places in a page's text are 32-bit numbers, and decoding can triple its size.
                max_bytes: options.max_page_bytes.min(1 << 30),
            },
            evaluator: Evaluator::new(options.script_command.clone()),
            limits: Limits::of(options),
            topic: options.topic.as_deref().map(Topic::new).transpose()?,
            finds_reposts: options.reposts,
        })
    }

    /// The parsed page, and its text as decoded.
    pub fn dom(&self, file: &PageFile) -> Result<(Dom, String), Skip> {
        let html = crate::page::decode(&file.read(self.reading)?);
        Ok((dom::parse(&html, self.limits)?, html))
    }

    pub fn page(&self, file: &PageFile) -> Result<Page, Skip> {
        Ok(self.dom_and_page(file)?.1)
    }

    pub fn dom_and_page(&self, file: &PageFile) -> Result<(Dom, Page), Skip> {
        let (mut dom, html) = self.dom(file)?;
        let (scripts, codes) = dom.inline_scripts();
        for (place, written) in self.evaluator.outputs(&codes) {
            dom::parse(&written, self.limits).into_iter().for_each(|written| dom.graft(scripts[place], written));
        }
        // A browser that saves a local file gives it an address that says nothing of the site.
        let known = file.url.as_deref().and_then(|url| Url::parse(url).ok()).filter(|url| url.scheme() != "file");
        let known = known.filter(|url| !url.cannot_be_a_base()).or_else(|| mirrored_from(&html));
        let (digests, frame) = (Digests::new(&html, known.as_ref()), self.finds_reposts.then(|| Frame::of(&dom)));
        let (url, base) = dom.addresses(known);
        let mut content = Content::new(&dom, base);
        let name =
            url.as_ref().map_or(file.path().rsplit('/').next().unwrap_or_default(), |url| &url[Position::BeforePath..]);
        content.page_key = xxh3_64(name.as_bytes());
        let page = Page { url, content, digests, frame };
        Ok((dom, page))
    }
}
