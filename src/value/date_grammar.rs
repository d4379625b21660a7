//! The ways in which dates and times are spelt.

use jiff::civil::Time;
use jiff::tz::Offset;

use super::locale;

/// A date further into a text than this is a part of its story.
const MAX_TOKENS: usize = 120;
/// Two-digit years from here on are in the twentieth century, as POSIX has it.
const PIVOT_YEAR: i16 = 69;

/// A run of digits, a run of letters or one other sign.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let class = |c: char| if c.is_ascii_digit() { 1 } else { 2 * u8::from(c.is_alphabetic()) };
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next().filter(|_| tokens.len() < MAX_TOKENS) {
        let run = || rest.find(|c| class(c) != class(first)).unwrap_or(rest.len());
        let length = if class(first) == 0 { first.len_utf8() } else { run() };
        tokens.push(Token { text: &rest[..length], start: text.len() - rest.len() });
        rest = rest[length..].trim_start();
    }
    tokens
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub tokens: &'a [Token<'a>],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = read(self.tokens.get(self.at)?.text)?;
        self.at += 1;
        Some(value)
    }

    /// Moves on only if all of `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn one_of(&mut self, signs: &[&str]) -> Option<&'a str> {
        self.take(|text| signs.contains(&text).then_some(text))
    }

    fn small(&mut self) -> Option<i8> {
        self.take(|text| text.parse().ok().filter(|_| text.len() <= 2))
    }

    fn year(&mut self) -> Option<i16> {
        self.take(|text| text.parse().ok().filter(|year| (1000..2200).contains(year) && text.len() == 4))
    }

    fn any_year(&mut self) -> Option<i16> {
        let short = |text: &str| text.parse::<i16>().ok().filter(|_| text.len() == 2);
        self.year().or_else(|| self.take(short).map(|year| year + if year < PIVOT_YEAR { 2000 } else { 1900 }))
    }

    /// Skips the signs and little words between the parts of a date: `th`, `of`, `de`, `年`, `um`.
    pub fn skip_glue(&mut self) {
        let is_glue = |text: &str| match text.starts_with(char::is_alphabetic) {
            true => text.chars().count() <= 3 && locale::month(text).is_none() && locale::is_afternoon(text).is_none(),
            false => ".,-/@|–".contains(text),
        };
        (0..3).map_while(|_| self.take(|text| is_glue(text).then_some(()))).count();
    }

    pub fn glued<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.attempt(|cursor| {
            cursor.skip_glue();
            read(cursor)
        })
    }

    fn month(&mut self) -> Option<i8> {
        self.take(locale::month)
    }

    /// Three numbers with one sign between them, or with the characters for year and month.
    fn numeric(&mut self) -> Option<(i16, [i8; 2], bool)> {
        let is_unit = |text: &str| (text.chars().count() == 1 && text.len() > 2).then_some(());
        if let Some(year) = self.year() {
            let sign = self.one_of(&["-", "/", "."]);

            if sign.is_none() {
                self.take(is_unit)?;
            }
            let month = self.small()?;
            self.take(|text| sign.map_or(is_unit(text), |sign| (sign == text).then_some(())))?;
            let day = self.small()?;
            if sign.is_none() {
                self.take(is_unit);
            }
            return Some((year, [month, day], true));
        }
        let start = self.at;
        let (first, sign, second) = (self.small()?, self.one_of(&["-", "/", "."])?, self.small()?);
        let year = self.one_of(&[sign]).and_then(|_| self.any_year())?;
        let length = |place: usize| self.tokens[start + place].text.len();
        let is_version = sign != "/" && length(4) == 2 && length(0) + length(2) < 4;
        // Wherever dates are written with dots, the day comes first.
        (!is_version).then_some(if sign == "." {
            (year, [second, first], true)
        } else {
            (year, [first, second], false)
        })
    }

    pub fn date(&mut self) -> Option<(i16, [i8; 2], bool)> {
        let day_first = |cursor: &mut Self| {
            let (day, month) = (cursor.small()?, cursor.glued(Self::month)?);
            let year = cursor.glued(Self::year).or_else(|| cursor.one_of(&["-", "/"]).and_then(|_| cursor.any_year()));
            Some((year?, [month, day], true))
        };
        let month_first = |cursor: &mut Self| {
            let pair = [cursor.month()?, cursor.glued(Self::small)?];
            Some((cursor.glued(Self::year)?, pair, true))
        };
        let year_first =
            |cursor: &mut Self| Some((cursor.year()?, [cursor.glued(Self::month)?, cursor.glued(Self::small)?], true));
        (self.attempt(Self::numeric).or_else(|| self.attempt(day_first)))
            .or_else(|| self.attempt(month_first))
            .or_else(|| self.attempt(year_first))
    }

    fn meridiem(&mut self) -> Option<bool> {
        let dotted = |cursor: &mut Self| {
            let half = cursor.one_of(&["a", "p", "A", "P"])?;
            cursor.one_of(&["."]).and_then(|_| cursor.one_of(&["m", "M"]))?;
            cursor.one_of(&["."]);
            Some(half.eq_ignore_ascii_case("p"))
        };
        self.take(locale::is_afternoon).or_else(|| self.attempt(dotted))
    }

    pub fn time(&mut self) -> Option<Time> {
        let ahead = self.meridiem();
        let (hour, minute) = (self.small()?, self.one_of(&[":", "：", "h"]).and_then(|_| self.small())?);
        let second = self.attempt(|cursor| cursor.one_of(&[":"]).and_then(|_| cursor.small()));
        self.attempt(|cursor| {
            second.and(cursor.one_of(&["."])).and_then(|_| cursor.take(|text| text.parse::<u64>().ok()))
        });
        let hour = match ahead.or_else(|| self.meridiem()) {
            Some(is_afternoon) if hour <= 12 => hour % 12 + 12 * i8::from(is_afternoon),
            _ => hour,
        };
        Time::new(hour, minute, second.unwrap_or(0), 0).ok()
    }

    pub fn zone(&mut self) -> Option<Offset> {
        let named = self.one_of(&["Z", "UTC", "GMT"]).map(|_| Offset::UTC);
        let shift = |cursor: &mut Self| {
            let sign = if cursor.one_of(&["+", "-"])? == "+" { 60 } else { -60 };
            let joined = cursor.take(|text| text.parse::<i32>().ok().filter(|_| text.len() == 4));
            let minutes = match joined {
                Some(joined) => joined / 100 * 60 + joined % 100,
                None => {
                    let (hours, colon) = (cursor.small()?, cursor.one_of(&[":"]));
                    i32::from(hours) * 60 + i32::from(colon.map_or(Some(0), |_| cursor.small())?)
                }
            };
            Offset::from_seconds(sign * minutes).ok().filter(|_| minutes <= 14 * 60)
        };
        // `10:00 - 11:30` is a span of time, and an offset clings to what it follows.
        let [last, next] = [self.at - 1, self.at].map(|at| self.tokens.get(at).copied());
        let clings = last.zip(next).is_some_and(|(last, next)| last.start + last.text.len() == next.start);
        let is_long = self.tokens.get(self.at + 1).is_some_and(|digits| digits.text.len() == 4);
        if clings || is_long { self.attempt(shift).or(named) } else { named }
    }
}
