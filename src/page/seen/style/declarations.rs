//! The few properties that hide, strike, raise or lay out text.

use cssparser::{Delimiter, ParseError, Parser, Token, match_ignore_ascii_case};
use smallvec::SmallVec;

/// Pixels. What stands this far out is not meant to be seen.
const FAR: f32 = 900.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Display {
    None,
    Block,
    Other,
}

/// `None` is what was not declared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Declared {
    /// On a desk and on a phone. All else is as on a desk.
    pub wide: Option<Display>,
    pub narrow: Option<Display>,
    pub is_invisible: Option<bool>,
    pub is_transparent: Option<bool>,
    /// Off the screen or clipped to nothing, where a screen reader still finds it.
    pub is_away: Option<bool>,
    pub is_struck: Option<bool>,
    pub is_raised: Option<bool>,
    pub columns: Option<u8>,
}

impl Declared {
    pub fn then(self, later: Self) -> Self {
        Self {
            wide: later.wide.or(self.wide),
            narrow: later.narrow.or(self.narrow),
            is_invisible: later.is_invisible.or(self.is_invisible),
            is_transparent: later.is_transparent.or(self.is_transparent),
            is_away: later.is_away.or(self.is_away),
            is_struck: later.is_struck.or(self.is_struck),
            is_raised: later.is_raised.or(self.is_raised),
            columns: later.columns.or(self.columns),
        }
    }

    /// Whether it makes an element other than it is without any style.
    pub fn is_notable(&self, is_inline: bool) -> bool {
        [self.is_invisible, self.is_transparent, self.is_away, self.is_struck, self.is_raised].contains(&Some(true))
            || self.wide == Some(Display::None)
            || self.columns.is_some()
            || (is_inline && self.wide == Some(Display::Block))
    }
}

/// One block of declarations.
#[derive(Default)]
pub(super) struct Block {
    /// The plain ones, and those that are `!important`.
    declared: [Declared; 2],
    is_tiny: bool,
    is_cut_off: bool,
}

pub(super) fn pixels(token: &Token<'_>) -> Option<f32> {
    match token {
        Token::Number { value, .. } => Some(*value),
        Token::Dimension { value, unit, .. } => match_ignore_ascii_case! { unit,
            "px" => Some(*value),
            "em" | "rem" => Some(value * 16.0),
            "vw" | "vh" => Some(value * 10.0),
            _ => None,
        },
        _ => None,
    }
}

impl Block {
    pub fn read(&mut self, property: &str, input: &mut Parser<'_>) {
        let read: fn(&mut Self, &mut Declared, &Value<'_>) = match_ignore_ascii_case! { property,
            "display" => |_, into, value| {
                let named = [("none", Display::None), ("block", Display::Block)].into_iter();
                into.wide = Some(named.into_iter().find(|(word, _)| value.has(word)).map_or(Display::Other, |named| named.1));
                into.narrow = into.wide;
            },
            "visibility" => |_, into, value| into.is_invisible = Some(value.has("hidden") || value.has("collapse")),
            "opacity" => |_, into, value| into.is_transparent = Some(value.length() == Some(0.0)),
            "left" | "top" | "right" | "margin-left" | "text-indent" => |_, into, value| {
                into.is_away = value.length().is_some_and(|length| length <= -FAR).then_some(true).or(into.is_away);
            },
            "position" => |_, into, value| into.is_away = into.is_away.or(value.has("static").then_some(false)),
            "clip" => |_, into, value| into.is_away = Some(value.arguments.iter().fold(0.0, |a, &b| b.max(a)) <= 1.0 && !value.arguments.is_empty()),
            "clip-path" => |_, into, value| {
                into.is_away = matches!(value.arguments[..], [50.0 | 100.0] if value.has("inset")).then_some(true).or(into.is_away);
            },
            "width" | "height" => |block, _, value| block.is_tiny |= value.length() == Some(1.0),
            "overflow" => |block, _, value| block.is_cut_off = value.has("hidden"),
            "text-decoration" | "text-decoration-line" => |_, into, value| into.is_struck = Some(value.has("line-through")),
            "vertical-align" => |_, into, value| into.is_raised = value.has("super").then_some(true),
            "grid-template-columns" => |_, into, value| into.columns = value.tracks,
            _ => return while input.next().is_ok() {},
        };
        let value = Value::read(input);
        let importance = usize::from(value.has("important"));
        let mut declared = self.declared[importance];
        read(self, &mut declared, &value);
        self.declared[importance] = declared;
    }

    pub fn finish(mut self) -> [Declared; 2] {
        if self.is_tiny && self.is_cut_off {
            self.declared[0].is_away = Some(true);
        }
        self.declared
    }
}

struct Value<'i> {
    tokens: SmallVec<[Token<'i>; 4]>,
    /// The lengths and percentages inside its functions.
    arguments: SmallVec<[f32; 4]>,
    /// How many columns it lists, if the width of the screen has no say.
    tracks: Option<u8>,
}

impl<'i> Value<'i> {
    fn read(input: &mut Parser<'i>) -> Self {
        let mut value = Self { tokens: SmallVec::new(), arguments: SmallVec::new(), tracks: Some(0) };
        while let Ok(token) = input.next().cloned() {
            let mut tracks = match &token {
                Token::Delim(_) | Token::SquareBracketBlock => Some(0),
                Token::Ident(word) if word.eq_ignore_ascii_case("important") => Some(0),
                _ => Some(1),
            };
            if let Token::Function(name) = &token {
                let _ = input.parse_nested_block(|inner| {
                    let arguments: Vec<Token<'_>> = std::iter::from_fn(|| inner.next().ok().cloned()).collect();
                    value.arguments.extend(arguments.iter().filter_map(|argument| match argument {
                        Token::Percentage { unit_value, .. } => Some(unit_value * 100.0),
                        _ => pixels(argument),
                    }));
                    if name.eq_ignore_ascii_case("repeat") {
                        let each = arguments.len().saturating_sub(2) as f32;
                        tracks = arguments.first().and_then(pixels).map(|times| (times * each) as u8);
                    }
                    Ok::<_, ParseError<()>>(())
                });
            }
            value.tracks = value.tracks.zip(tracks).map(|(sum, more)| sum.saturating_add(more));
            value.tokens.push(token);
        }
        value
    }

    fn has(&self, word: &str) -> bool {
        let is_word = |token: &Token<'_>| matches!(token, Token::Ident(own) | Token::Function(own) if own.eq_ignore_ascii_case(word));
        self.tokens.iter().any(is_word)
    }

    fn length(&self) -> Option<f32> {
        pixels(self.tokens.first()?)
    }
}

/// Gives `visit` each property of a `style` attribute, with the parser at its value.
fn visit_inline<'i>(style: &'i str, mut visit: impl FnMut(&str, &mut Parser<'i>)) {
    let mut input = Parser::new(style);
    while !input.is_exhausted() {
        let _ = input.parse_until_after(Delimiter::Semicolon, |input| {
            let property = input.expect_ident_cloned()?;
            input.expect_colon()?;
            visit(&property, input);
            Ok::<_, ParseError<()>>(())
        });
    }
}

pub(crate) fn inline(style: &str) -> [Declared; 2] {
    let mut block = Block::default();
    visit_inline(style, |property, input| block.read(property, input));
    block.finish()
}

/// The address of the picture that a `style` attribute sets, as a background or in a variable.
pub(crate) fn background(style: &str) -> Option<String> {
    fn first_url(input: &mut Parser<'_>) -> Option<String> {
        loop {
            if let Ok(url) = input.try_parse(Parser::expect_url) {
                return Some(url.trim().to_owned());
            }
            if matches!(input.next().ok()?, Token::Function(name) if name.ends_with("image-set")) {
                let mut found = None;
                let _ = input.parse_nested_block(|set| {
                    found = set.expect_url_or_string().ok().map(|url| url.trim().to_owned());
                    Ok::<_, ParseError<()>>(())
                });
                return found;
            }
        }
    }
    let mut found = None;
    visit_inline(style, |property, input| {
        if property.starts_with("--") || property.to_ascii_lowercase().starts_with("background") {
            found = first_url(input).or(found.take());
        }
    });
    found
}
