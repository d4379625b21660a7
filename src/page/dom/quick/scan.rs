//! Cuts a page into tokens that are stretches of it. `None` leaves the page to the plain parser.

use html5gum::State;
use wide::u8x16;

use super::references;
use crate::page::dom::arena::Arena;
use crate::page::dom::reader::find;
use crate::page::dom::{Run, Stretch};

#[derive(Clone, Copy)]
pub(super) enum Token {
    Text { text: Stretch, is_blank: bool },
    StartTag { name: Stretch, attributes: Run, closes_itself: bool },
    EndTag { name: Stretch },
    Comment { opening: Stretch },
    Doctype { whole: Stretch },
    End,
}

const SPACE: u8 = 1;
const ENDS_NAME: u8 = 2;
const EQUALS: u8 = 4;
const CAPITAL: u8 = 8;
static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | 0x0c => SPACE | ENDS_NAME,
            b'/' | b'>' => ENDS_NAME,
            b'=' => EQUALS,
            b'A'..=b'Z' => CAPITAL,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// How long the white space is that `text` opens with.
#[inline(always)]
fn indent(text: &[u8]) -> usize {
    let (blocks, rest) = text.as_chunks::<16>();
    for (index, &block) in blocks.iter().enumerate() {
        let is = |byte| u8x16::from_array(block).simd_eq(u8x16::splat(byte));
        let spaces = (is(b' ') | is(b'\n') | is(b'\t')).to_bitmask().trailing_ones() as usize;
        if spaces < 16 {
            return index * 16 + spaces;
        }
    }
    blocks.len() * 16 + rest.iter().take_while(|byte| b" \n\t".contains(byte)).count()
}

pub(super) struct Scanner<'p> {
    page: &'p str,
    at: usize,
}

impl<'p> Scanner<'p> {
    pub fn new(page: &'p str) -> Self {
        Self { page, at: 0 }
    }

    pub fn text(&self, stretch: Stretch) -> &'p str {
        &self.page[stretch.range()]
    }

    pub fn bytes(&self, stretch: Stretch) -> &'p [u8] {
        &self.page.as_bytes()[stretch.range()]
    }

    /// The bytes of a short name as a number.
    #[inline(always)]
    pub fn key(&self, name: Stretch) -> Option<u64> {
        let bytes = self.from(name.start as usize).first_chunk().filter(|_| name.len() <= 8)?;
        Some(u64::from_le_bytes(*bytes) << (64 - 8 * name.len()))
    }

    #[inline(always)]
    fn from(&self, at: usize) -> &'p [u8] {
        &self.page.as_bytes()[at..]
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> Option<u8> {
        self.page.as_bytes().get(at).copied()
    }

    #[inline(always)]
    fn skip_space(&self, mut at: usize) -> Option<(usize, u8)> {
        while is(self.byte(at)?, SPACE) {
            at += 1;
        }
        Some((at, self.byte(at)?))
    }

    #[inline(always)]
    fn opens_markup(&self, at: usize) -> bool {
        matches!(self.from(at), [b'<', b'a'..=b'z' | b'A'..=b'Z' | b'/' | b'!' | b'?', ..])
    }

    #[inline(always)]
    pub fn next(&mut self, arena: &mut Arena<'_>) -> Option<Token> {
        let start = self.at;
        match self.from(start) {
            [b'<', b'a'..=b'z' | b'A'..=b'Z', ..] => {
                let name = self.name(start + 1)?;
                let (attributes, closes_itself) = self.attributes(arena)?;
                Some(Token::StartTag { name, attributes, closes_itself })
            }
            [b'<', b'/', b'a'..=b'z' | b'A'..=b'Z', ..] => Some(Token::EndTag { name: self.end_tag(arena, start)? }),
            [b'<', b'/' | b'!' | b'?', ..] => self.comment_or_doctype(),
            [] => Some(Token::End),
            _ => Some(self.characters(arena)),
        }
    }

    #[inline(always)]
    fn characters(&mut self, arena: &mut Arena<'_>) -> Token {
        let (start, mut has_references) = (self.at, false);
        let shown = start + indent(self.from(start));
        let mut end = shown;
        while end < self.page.len() && !self.opens_markup(end) {
            has_references |= self.byte(end) == Some(b'&');
            end += 1 + find(self.from(end + 1), b"<&");
        }
        self.at = end;
        Token::Text { text: self.resolved(arena, start, end, has_references, false), is_blank: end == shown }
    }

    #[inline(always)]
    fn resolved(
        &self,
        arena: &mut Arena<'_>,
        start: usize,
        end: usize,
        has_references: bool,
        is_value: bool,
    ) -> Stretch {
        if !has_references {
            return Stretch::new(start, end);
        }
        let first = arena.end();
        references::resolve(&self.page[start..end], is_value, &mut arena.added);
        Stretch::new(first, arena.end())
    }

    #[inline(always)]
    fn name(&mut self, start: usize) -> Option<Stretch> {
        self.at = start + self.from(start).iter().position(|&byte| is(byte, ENDS_NAME))?;
        Some(Stretch::new(start, self.at))
    }

    #[inline(always)]
    fn end_tag(&mut self, arena: &mut Arena<'_>, start: usize) -> Option<Stretch> {
        let name = self.name(start + 2)?;
        match self.byte(self.at)? {
            b'>' => self.at += 1,
            _ => drop(self.attributes(arena)?),
        }
        Some(name)
    }

    /// Up to the end of the tag. It also says whether the tag closes itself.
    fn attributes(&mut self, arena: &mut Arena<'_>) -> Option<(Run, bool)> {
        let (mut run, mut at) = (Run::default(), self.at);
        loop {
            let (start, first) = self.skip_space(at)?;
            at = start + 1;
            match first {
                b'>' => break self.at = at,
                b'/' if self.byte(at)? == b'>' => {
                    self.at = at + 1;
                    return Some((run, true));
                }
                b'/' => continue,
                _ => {}
            }
            let mut classes = CLASSES[usize::from(first)];
            while !is(self.byte(at)?, ENDS_NAME | EQUALS) {
                classes |= CLASSES[usize::from(self.byte(at)?)];
                at += 1;
            }
            let name = match classes & CAPITAL {
                0 => Stretch::new(start, at),
                _ => arena.add(&self.page[start..at].to_ascii_lowercase()),
            };
            let mut value = Stretch::default();
            if let (equals, b'=') = self.skip_space(at)? {
                (value, at) = self.value(arena, equals + 1)?;
            }
            arena.add_attribute(&mut run, name, value);
            arena.passed.is_none().then_some(())?;
        }
        Some((run, false))
    }

    /// With the place after it.
    #[inline(always)]
    fn value(&self, arena: &mut Arena<'_>, at: usize) -> Option<(Stretch, usize)> {
        let (start, first) = self.skip_space(at)?;
        if first != b'"' && first != b'\'' {
            let end = start + self.from(start).iter().position(|&byte| byte == b'>' || is(byte, SPACE))?;
            return Some((self.resolved(arena, start, end, self.page[start..end].contains('&'), true), end));
        }
        let mut end = start + 1 + find(self.from(start + 1), &[first, b'&']);
        let has_references = self.byte(end)? == b'&';
        if has_references {
            end += memchr::memchr(first, self.from(end))?;
        }
        Some((self.resolved(arena, start + 1, end, has_references, true), end + 1))
    }

    fn comment_or_doctype(&mut self) -> Option<Token> {
        let (start, rest) = (self.at, self.from(self.at));
        let mut ends = memchr::memchr_iter(b'>', rest);
        let (data, end) = match rest {
            [_, b'!', b'-', b'-', ..] => ends.find_map(|end| match &rest[2..end] {
                [.., b'-', b'-'] => Some((4..(end - 2).max(4), end)),
                [_, _, .., b'-', b'-', b'!'] => Some((4..end - 3, end)),
                _ => None,
            })?,
            _ if rest.starts_with(b"</>") || rest.starts_with(b"<![CDATA[") => return None,
            [_, b'?', ..] => (0..0, ends.next()?),
            _ => ends.next().map(|end| (2..end, end))?,
        };
        self.at = start + end + 1;
        if rest.get(..9).is_some_and(|opening| opening.eq_ignore_ascii_case(b"<!doctype")) {
            return Some(Token::Doctype { whole: Stretch::new(start, self.at) });
        }
        Some(Token::Comment { opening: Stretch::new(start + data.start, start + data.end.min(data.start + 3)) })
    }

    /// The text of an element that holds no markup. Its end tag is read too.
    pub fn raw_text(&mut self, arena: &mut Arena<'_>, tag: &str, state: State) -> Option<Stretch> {
        let (start, rest) = (self.at, self.from(self.at));
        let names_it = |after: &[u8]| {
            after.get(..=tag.len()).is_some_and(|name| {
                name[..tag.len()].eq_ignore_ascii_case(tag.as_bytes()) && is(name[tag.len()], ENDS_NAME)
            })
        };
        let closes = |at: usize| rest[at..].strip_prefix(b"</").is_some_and(names_it);
        let length = match state {
            State::ScriptData => script_length(rest, closes, |at| names_it(&rest[at + 1..]))?,
            State::RawText | State::RcData => memchr::memchr_iter(b'<', rest).find(|&at| closes(at))?,
            _ => return None,
        };
        let text = self.resolved(arena, start, start + length, state == State::RcData, false);
        self.end_tag(arena, start + length).map(|_| text)
    }
}

/// Inside `<!--`, a script may write another one, whose end tag is then not its own.
fn script_length(code: &[u8], closes: impl Fn(usize) -> bool, opens: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut at, mut is_escaped, mut is_in_another) = (0, false, false);
    loop {
        at += if is_escaped { memchr::memchr2(b'<', b'>', &code[at..]) } else { memchr::memchr(b'<', &code[at..]) }?;
        if code[at] == b'>' {
            is_escaped = !code[..at].ends_with(b"--");
            is_in_another &= is_escaped;
        } else if closes(at) {
            if !std::mem::take(&mut is_in_another) {
                return Some(at);
            }
        } else {
            is_in_another |= is_escaped && opens(at);
            is_escaped |= code[at..].starts_with(b"<!--");
        }
        at += 1;
    }
}
