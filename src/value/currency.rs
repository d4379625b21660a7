//! Finds the sign or code of a currency at either end of a text.

use super::chars::is_boundary;
use super::locale::{Kind, Language};

const MAX_SIGN_CHARS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Currency {
    /// The ISO 4217 code, or the sign where several currencies share it.
    pub name: &'static str,
    /// Whether the amount counts hundredths of it.
    pub(super) is_minor: bool,
}

impl Currency {
    fn named(name: &'static str) -> Self {
        if name == "¢" { Self { name: "$", is_minor: true } } else { Self { name, is_minor: false } }
    }

    /// The currency that opens `text`, and the rest.
    pub(super) fn opening(text: &str, language: Language) -> Option<(Self, &str)> {
        let word = language.word(Kind::Sign, text)?;
        Some((Self::named(word.meaning?), &text[word.length..]))
    }

    /// The currency that closes `text`, and the rest.
    pub(super) fn closing(text: &str, language: Language) -> Option<(Self, &str)> {
        let starts = text
            .char_indices()
            .rev()
            .take(MAX_SIGN_CHARS)
            .filter(|&(at, c)| c != ' ' && text[..at].chars().next_back().is_none_or(|last| is_boundary(last, c)));
        let sign = |(at, _)| Some((Self::named(language.whole_word(Kind::Sign, &text[at..])?.meaning?), &text[..at]));
        starts.filter_map(sign).last()
    }

    /// In `$12 USD` the code is the more exact.
    pub(super) fn or_better(self, other: Option<Self>) -> Self {
        other.filter(|other| other.is_code()).unwrap_or(self)
    }

    pub(super) fn may_be(self, other: Self) -> bool {
        self.name == other.name || self.is_code() != other.is_code()
    }

    /// `p` and `c` are money only beside what is.
    pub fn is_certain(self) -> bool {
        !self.is_minor || self.name == "$"
    }

    fn is_code(self) -> bool {
        self.name.len() == 3 && self.name.is_ascii()
    }

    fn facts(self) -> &'static str {
        Language::unknown().whole_word(Kind::Places, self.name).and_then(|word| word.meaning).unwrap_or("2")
    }

    /// How many decimals its prices have.
    pub fn places(self) -> u32 {
        self.facts().chars().next().and_then(|digit| digit.to_digit(10)).unwrap_or(2)
    }

    /// The decimal mark, if all who use it agree on one.
    pub fn decimal(self) -> Option<char> {
        self.facts().chars().nth(1)
    }
}
