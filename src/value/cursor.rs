//! Steps through a text by digits, signs and known words. Spaces between them do not count.

use super::chars::{is_blank, is_digit, is_letter, plain};
use super::locale::{Kind, Language, Word};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    /// The end of what was last taken.
    pub at: usize,
    pub language: Language,
    /// Whether a month or a part of the day was a word that the language does not have.
    pub has_borrowed: bool,
    pub has_period: bool,
}

/// A run of digits.
#[derive(Clone, Copy)]
pub(super) struct Digits {
    pub value: i32,
    pub length: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize, language: Language) -> Self {
        Self { text, at, language, has_borrowed: false, has_period: false }
    }

    pub fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start_matches(is_blank)
    }

    /// Whether what comes next follows without a space.
    pub fn clings(&self) -> bool {
        self.text[self.at..].starts_with(|c: char| !c.is_whitespace())
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at = self.text.len() - self.rest().len() + bytes;
    }

    /// Moves on only if all of `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Whether `read` would succeed.
    pub fn sees<T>(mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> bool {
        read(&mut self).is_some()
    }

    /// One of these characters, in any of its forms.
    pub fn sign(&mut self, signs: &str) -> Option<char> {
        let next = self.rest().chars().next().filter(|&next| signs.contains(plain(next)))?;
        // Version 1 cut a text at these commas, and its parts stay as they were.
        if matches!(next, '،' | '，') && self.language.is_version_1() {
            return None;
        }
        self.advance(next.len_utf8());
        Some(plain(next))
    }

    /// A whole run of digits, if it has a fitting length.
    pub fn digits(&mut self, lengths: std::ops::RangeInclusive<usize>) -> Option<Digits> {
        let (mut digits, mut bytes) = (Digits { value: 0, length: 0 }, 0);
        for c in self.rest().chars().take_while(|&c| is_digit(c)) {
            digits.value = digits.value.saturating_mul(10).saturating_add(plain(c) as i32 - '0' as i32);
            (digits.length, bytes) = (digits.length + 1, bytes + c.len_utf8());
        }
        lengths.contains(&digits.length).then(|| self.advance(bytes)).map(|()| digits)
    }

    /// A number of one or two digits.
    pub fn small(&mut self) -> Option<i8> {
        self.digits(1..=2).map(|digits| digits.value as i8)
    }

    /// A whole run of letters, if it passes `test`.
    pub fn letters(&mut self, test: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        let rest = self.rest();
        let run = &rest[..rest.find(|c| !is_letter(c)).unwrap_or(rest.len())];
        (!run.is_empty() && test(run)).then(|| self.advance(run.len())).map(|()| run)
    }

    pub fn word(&mut self, kind: Kind) -> Option<Word> {
        let word = self.language.word(kind, self.rest())?;
        self.advance(word.length);
        self.has_borrowed |= !word.is_own && matches!(kind, Kind::Month | Kind::Period);
        self.has_period |= kind == Kind::Period;
        Some(word)
    }

    /// Skips the signs and little words between the parts of a date: `th`, `of`, `de`, `年`, `um`.
    pub fn skip_glue(&mut self) {
        let (signs, most) =
            if self.language.is_version_1() { (".,-/@|–", 3) } else { (".,-/@|–()'·•׳॰၊།", 7) };
        let step = |cursor: &mut Self| {
            if cursor.sign(signs).is_some() {
                return Some(());
            }
            let glue = cursor.language.word(Kind::Glue, cursor.rest());
            let is_longer = |word: Word| glue.is_none_or(|glue| glue.length < word.length);
            if cursor.sees(Self::period) || cursor.language.word(Kind::Month, cursor.rest()).is_some_and(is_longer) {
                return None;
            }
            let is_little = |run: &str| run.chars().count() <= 3;
            cursor.word(Kind::Glue).map(drop).or_else(|| cursor.letters(is_little).map(drop))
        };
        (0..most).map_while(|_| step(self)).count();
    }

    pub fn glued<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.attempt(|cursor| {
            cursor.skip_glue();
            read(cursor)
        })
    }
}
