//! Parses a style sheet into the rules that bear on reading.

use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState, QualifiedRuleParser,
    RuleBodyItemParser, RuleBodyParser, StyleSheetParser, match_ignore_ascii_case,
};
use selectors::parser::{Component, Selector};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::declarations::{Block, Declared};
use super::element::Css;
use super::media::{self, Holds};

pub(super) struct Rule {
    pub selector: Selector<Css>,
    pub key: u64,
    /// Whether it stands outside all layers, and its specificity.
    pub weight: (bool, u32),
    pub declared: [Declared; 2],
}

/// Something that an element must have to match a selector. The first kinds are the rarest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key<'a> {
    Id(&'a str),
    Class(&'a str),
    Attribute(&'a str),
    Tag(&'a str),
    Any,
}

impl<'a> Key<'a> {
    fn of(selector: &'a Selector<Css>) -> Self {
        let key = |component: &'a Component<Css>| match component {
            Component::ID(id) => Self::Id(&id.0),
            Component::Class(class) => Self::Class(&class.0),
            Component::AttributeInNoNamespaceExists { local_name_lower: name, .. }
            | Component::AttributeInNoNamespace { local_name: name, .. } => Self::Attribute(&name.0),
            Component::LocalName(name) => Self::Tag(&name.lower_name.0),
            _ => Self::Any,
        };
        selector.iter().map(key).min().unwrap_or(Self::Any)
    }

    #[inline]
    pub fn hash(self) -> u64 {
        let (name, kind) = match self {
            Self::Id(name) => (name, 0),
            Self::Class(name) => (name, 1),
            Self::Attribute(name) => (name, 2),
            Self::Tag(name) => (name, 3),
            Self::Any => return 0,
        };
        xxh3_64_with_seed(name.as_bytes(), kind)
    }
}

/// Where in a sheet the parser is.
#[derive(Clone, Copy)]
struct Scope<'i> {
    media: Holds,
    in_layer: bool,
    /// Of the rule around, not yet parsed: most rules declare nothing that matters here.
    selectors: Option<&'i str>,
}

struct Reader<'a, 'i> {
    scope: Scope<'i>,
    block: Block,
    rules: &'a mut Vec<Rc<Rule>>,
}

pub(super) fn parse(css: &str, media: &str) -> Vec<Rc<Rule>> {
    let scope = Scope { media: media::holds(&mut Parser::new(media)), in_layer: false, selectors: None };
    let mut rules = Vec::new();
    let mut reader = Reader { scope, block: Block::default(), rules: &mut rules };
    StyleSheetParser::new(&mut Parser::new(css), &mut reader).for_each(drop);
    rules
}

impl<'i> Reader<'_, 'i> {
    fn read_block(&mut self, scope: Scope<'i>, input: &mut Parser<'i>) -> Result<(), ParseError<()>> {
        let first_nested = self.rules.len();
        let mut inner = Reader { scope, block: Block::default(), rules: self.rules };
        RuleBodyParser::new(input, &mut inner).for_each(drop);
        let on_its_screens = |declared: Declared| Declared {
            narrow: declared.narrow.filter(|_| scope.media[1]),
            ..if scope.media[0] { declared } else { Declared::default() }
        };
        let declared = inner.block.finish().map(on_its_screens);
        if let Some(selectors) = scope.selectors.filter(|_| declared != [Declared::default(); 2]) {
            let selectors =
                Parser::new(selectors).parse_comma_separated_ignoring_errors(|input| Selector::parse(&Css, input));
            let rule = |selector: Selector<Css>| {
                let (key, weight) = (Key::of(&selector).hash(), (!scope.in_layer, selector.specificity()));
                Rc::new(Rule { selector, key, weight, declared })
            };
            self.rules.splice(first_nested..first_nested, selectors.into_iter().map(rule));
        }
        Ok(())
    }
}

impl<'i> QualifiedRuleParser<'i> for Reader<'_, 'i> {
    type Prelude = Scope<'i>;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Result<Scope<'i>, ParseError<()>> {
        let start = input.position();
        while input.next().is_ok() {}
        // A selector inside a rule is left out, and so matches nothing.
        let selectors = if self.scope.selectors.is_some() { "" } else { input.slice_from(start) };
        Ok(Scope { selectors: Some(selectors), ..self.scope })
    }

    fn parse_block(&mut self, scope: Scope<'i>, _: &ParserState, input: &mut Parser<'i>) -> Result<(), ParseError<()>> {
        self.read_block(scope, input)
    }
}

impl<'i> AtRuleParser<'i> for Reader<'_, 'i> {
    type Prelude = Scope<'i>;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Result<Scope<'i>, ParseError<()>> {
        let scope = match_ignore_ascii_case! { &name,
            "media" => Scope { media: media::both(self.scope.media, media::holds(input)), ..self.scope },
            "layer" => Scope { in_layer: true, ..self.scope },
            "supports" if input.try_parse(|input| input.expect_ident_matching("not")).is_err() => self.scope,
            _ => return Err(ParseError::custom(())),
        };
        while input.next().is_ok() {}
        Ok(scope)
    }

    fn parse_block(&mut self, scope: Scope<'i>, _: &ParserState, input: &mut Parser<'i>) -> Result<(), ParseError<()>> {
        self.read_block(scope, input)
    }
}

impl<'i> DeclarationParser<'i> for Reader<'_, 'i> {
    type Declaration = ();
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<(), ParseError<()>> {
        self.block.read(&name, input);
        Ok(())
    }
}

impl<'i> RuleBodyItemParser<'i, (), ()> for Reader<'_, 'i> {
    fn parse_declarations(&self) -> bool {
        self.scope.selectors.is_some()
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}
