//! Parses a style sheet into the rules that bear on reading.

use std::hash::BuildHasher;
use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState, QualifiedRuleParser,
    RuleBodyItemParser, RuleBodyParser, StyleSheetParser, match_ignore_ascii_case,
};
use rustc_hash::FxBuildHasher;
use selectors::parser::{Combinator, Component, Selector};

use super::declarations::{Block, Declared};
use super::element::Css;
use super::media::{self, Holds};

pub(super) struct Rule {
    pub selector: Selector<Css>,
    pub key: u64,
    pub is_by_attribute: bool,
    pub needs_around: Sieve,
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
        selector.iter().map(Self::of_component).min().unwrap_or(Self::Any)
    }

    fn of_component(component: &'a Component<Css>) -> Self {
        match component {
            Component::ID(id) => Self::Id(&id.0),
            Component::Class(class) => Self::Class(&class.0),
            Component::AttributeInNoNamespaceExists { local_name_lower: name, .. }
            | Component::AttributeInNoNamespace { local_name: name, .. } => Self::Attribute(&name.0),
            Component::LocalName(name) => Self::Tag(&name.lower_name.0),
            _ => Self::Any,
        }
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
        FxBuildHasher.hash_one(name.as_bytes()) ^ kind
    }
}

/// A set of classes and ids that may seem to hold others too.
#[derive(Clone, Copy, Default)]
pub(super) struct Sieve(u128);

impl Sieve {
    /// Those that the elements around a matching one must have.
    fn around(selector: &Selector<Css>) -> Self {
        let (mut sieve, mut components) = (Self::default(), selector.iter());
        components.by_ref().for_each(drop);
        while let Some(combinator) = components.next_sequence() {
            let keys = components.by_ref().map(Key::of_component);
            keys.filter(|_| matches!(combinator, Combinator::Child | Combinator::Descendant))
                .for_each(|key| sieve.add(key));
        }
        sieve
    }

    #[inline]
    pub fn add(&mut self, key: Key<'_>) {
        if let Key::Class(_) | Key::Id(_) = key {
            self.0 |= 1 << (key.hash() % 128);
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn may_hold(self, other: Self) -> bool {
        other.0 & !self.0 == 0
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
                let (key, weight) = (Key::of(&selector), (!scope.in_layer, selector.specificity()));
                let (key, is_by_attribute) = (key.hash(), matches!(key, Key::Attribute(_)));
                Rc::new(Rule {
                    needs_around: Sieve::around(&selector),
                    selector,
                    key,
                    is_by_attribute,
                    weight,
                    declared,
                })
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
