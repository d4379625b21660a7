//! A user's CSS selector in Scrapy's spelling: `div.buy::attr(data-sku)`, `h1::text`, `p ::text`.

use std::cell::Cell;

use cssparser::{ParseError, Parser};
use regex::Regex;
use selectors::context::SelectorCaches;
use selectors::matching::matches_selector;
use selectors::parser::{Selector as Parsed, SelectorParseErrorKind};
use serde::{Deserialize, Serialize};
use url::Url;

use super::element::{CONTAINS, Css, Name, Subject, Tree};
use crate::page::content::is_block;
use crate::page::dom::{Data, Dom, Flag, NodeId};

const EXPRESSION: &str = "::re(";

/// What a selector takes of an element.
#[derive(Clone, Debug, PartialEq)]
enum Part {
    OwnText,
    AllText,
    Attribute(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Selector {
    source: String,
    choices: Vec<(Parsed<Css>, Part)>,
    expression: Option<Regex>,
}

/// Unlike a page's sheet, a user is told of a pseudo-class that cannot match.
struct Strict;

impl<'i> selectors::Parser<'i> for Strict {
    type Impl = Css;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: &str,
        input: &mut Parser<'i>,
        _: bool,
    ) -> Result<Name, ParseError<Self::Error>> {
        if name != "contains" {
            return Err(ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement));
        }
        Ok(format!("{CONTAINS}{}", &**input.expect_ident_or_string()?).as_str().into())
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let (css, expression) = source.split_once(EXPRESSION).map_or((&*source, None), |(css, rest)| (css, Some(rest)));
        let compile = |rest: &str| {
            let pattern = rest.trim_end().strip_suffix(')').ok_or("::re( lacks its closing bracket")?;
            Regex::new(pattern).map_err(|error| error.to_string())
        };
        let expression = expression.map(compile).transpose()?;
        let choices = alternatives(css).into_iter().map(choice).collect::<Result<_, _>>()?;
        Ok(Self { source, choices, expression })
    }
}

impl From<Selector> for String {
    fn from(selector: Selector) -> Self {
        selector.source
    }
}

/// The parts between the commas that stand outside brackets and quotes.
fn alternatives(css: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let is_comma = |c: char| {
        match c {
            _ if std::mem::take(&mut is_escaped) => return false,
            '\\' => is_escaped = true,
            _ if quote.is_some() => quote = quote.filter(|&open| open != c),
            '"' | '\'' => quote = Some(c),
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && quote.is_none()
    };
    css.split(is_comma).collect()
}

fn choice(text: &str) -> Result<(Parsed<Css>, Part), String> {
    let text = text.trim();
    let (css, part) = match (text.strip_suffix("::text"), text.rsplit_once("::attr(")) {
        (Some(css), _) if css.ends_with([' ', '*']) => (css.trim_end_matches('*').to_owned(), Part::AllText),
        (Some(css), _) => (css.to_owned(), Part::OwnText),
        (_, Some((css, rest))) => {
            let name = rest.strip_suffix(')').map(|name| name.trim().trim_matches(['"', '\'']));
            let name = name.filter(|name| !name.is_empty() && !name.contains([' ', ')']));
            let name = name.ok_or("::attr needs the name of one attribute in its brackets")?.to_ascii_lowercase();
            match css.strip_suffix(' ') {
                Some(around) => (format!(":is({around}, {around} *)"), Part::Attribute(name)),
                None => (css.to_owned(), Part::Attribute(name)),
            }
        }
        _ => (text.to_owned(), Part::AllText),
    };
    // CSS closes what is open at the end of a file, which would hide a slip.
    let is_closed = Parser::new(&format!("{css},a")).parse_comma_separated(|input| Parsed::parse(&Strict, input));
    match is_closed {
        Ok(mut parsed) if parsed.len() == 2 => Ok((parsed.swap_remove(0), part)),
        _ => {
            Err(format!("\"{text}\" is no CSS selector; after one may stand ::text or ::attr(NAME), then ::re(REGEX)"))
        }
    }
}

impl Selector {
    /// Each element that has a value, with that value, in page order. `base` makes addresses absolute.
    pub fn pick(&self, dom: &Dom, base: Option<&Url>) -> Vec<(NodeId, String)> {
        let (tree, mut caches) = (Tree { dom, steps_left: Cell::new(usize::MAX) }, SelectorCaches::default());
        let mut context = super::context(&mut caches);
        let value = |node: NodeId| {
            let subject = Subject { tree: &tree, node, element: dom.element(node)? };
            let mut fitting =
                self.choices.iter().filter(|(css, _)| matches_selector(css, 0, None, subject, &mut context));
            let whole =
                fitting.find_map(|(_, part)| Some(part.of(dom, node, base)).filter(|value| !value.is_empty()))?;
            let value = match &self.expression {
                Some(expression) => {
                    let found = expression.captures(&whole)?;
                    found.iter().skip(1).flatten().next().or(found.get(0))?.as_str().to_owned()
                }
                None => whole,
            };
            (!value.is_empty()).then_some((node, value))
        };
        dom.subtree(dom.root()).filter_map(value).collect()
    }
}

impl Part {
    fn of(&self, dom: &Dom, node: NodeId, base: Option<&Url>) -> String {
        let own_text = |child| if let Data::Text(text) = dom.data(child) { Some(text) } else { None };
        let text = match self {
            Self::OwnText => dom.children(node).filter_map(own_text).collect::<Vec<_>>().join(" "),
            Self::AllText => text_of(dom, node),
            Self::Attribute(name) => {
                let value = dom.attribute(node, name).unwrap_or_default().trim();
                let base = base.filter(|_| !value.is_empty() && matches!(&**name, "href" | "src"));
                return base.and_then(|base| base.join(value).ok()).map_or_else(|| value.to_owned(), String::from);
            }
        };
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// What a reader sees of an element, were it shown.
pub(super) fn text_of(dom: &Dom, node: NodeId) -> String {
    let (mut text, mut waiting) = (String::new(), vec![Some(node)]);
    while let Some(next) = waiting.pop() {
        match next.map(|next| (next, dom.data(next))) {
            None => text.push(' '),
            Some((_, Data::Text(own))) => text.push_str(own),
            Some((next, Data::Element(element))) => {
                let is_unseen = dom.is(next, Flag::Unseen) || matches!(&**element.tag(), "script" | "style");
                if next != node && is_unseen && !dom.is(node, Flag::Unseen) {
                    continue;
                }
                if is_block(element.tag()) || &**element.tag() == "br" || dom.is(next, Flag::Apart) {
                    text.push(' ');
                    waiting.push(None);
                }
                let first = waiting.len();
                waiting.extend(dom.children(next).map(Some));
                waiting[first..].reverse();
            }
            Some(_) => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::testing::site;

    #[test]
    fn scrapy_spellings_take_text_attributes_and_matches() {
        let html = "<div class=buy data-sku=A-1><p>Only <b>3</b> left</p><p>Ships, soon</p><a href=/a>Go</a></div>";
        let page = site(1, |_| html.to_owned()).remove(0);
        let base = Url::parse("https://shop.example/x").unwrap();
        let pick = |css: &str| {
            let picked = Selector::try_from(css.to_owned()).unwrap().pick(&page.markup, Some(&base));
            picked.into_iter().map(|(_, value)| value).collect::<Vec<_>>().join("|")
        };
        assert_eq!(pick("div.buy::attr(data-sku), b::text"), "A-1|3");
        assert_eq!(pick("p:first-child::text"), "Only left");
        assert_eq!(pick("p:has(b) ::text"), "Only 3 left");
        assert_eq!(pick("p:contains('Ships, s')"), "Ships, soon");
        assert_eq!(pick(r"p::re((\d+) left)"), "3");
        assert_eq!(pick(".buy ::attr(href)"), "https://shop.example/a");
    }

    #[test]
    fn a_slip_is_refused() {
        for css in ["", "div[", "a:hover", "p::before", "a::attr(", "a::attr()", "p::re(()", "//h1", "a,", "p >"] {
            assert!(Selector::try_from(css.to_owned()).is_err(), "{css}");
        }
    }
}
