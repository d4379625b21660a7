//! Takes apart a text that holds one number, with its sign, scale, currency and unit.

use super::chars::{is_letter, is_unspaced};
use super::currency::Currency;
use super::locale::{Kind, Language};
use super::numeral::{self, Exact};
use super::scale::Scale;

const MAX_BYTES: usize = 80;
const DASHES: [char; 3] = ['-', '–', '—'];
/// Units that open with these differ only further on.
const METRIC_PREFIXES: [&str; 7] = ["kilo", "mill", "cent", "mega", "giga", "кило", "милл"];

#[derive(Clone, Copy)]
pub(crate) struct Quantity<'a> {
    pub numeral: &'a str,
    pub scale: Option<Scale<'a>>,
    /// What the larger terms of `1億2000万` add up to.
    pub(super) larger: Option<Exact>,
    pub(super) cents: Option<u8>,
    pub is_negative: bool,
    /// Whether brackets hold all of it, as accountants write a loss.
    pub is_bracketed: bool,
    /// Whether it is only a lower bound, as in `$40+`.
    pub is_open: bool,
    pub currency: Option<Currency>,
    /// The other words before and after the number.
    pub words: [&'a str; 2],
}

fn trim(words: &str) -> &str {
    words.trim_matches(|c: char| c.is_whitespace() || "()[]#*+-.,:/".contains(c))
}

impl<'a> Quantity<'a> {
    /// `text` is [plain](super::plain_text). Letters such as `K` scale money, and other numbers only if `has_letters`.
    pub fn parse(text: &'a str, language: Language, has_letters: bool) -> Option<Self> {
        let [before, numeral, after] = numeral::split(text).filter(|_| text.len() <= MAX_BYTES)?;
        let mut quantity = Self {
            numeral,
            scale: None,
            larger: None,
            cents: None,
            is_negative: false,
            is_bracketed: false,
            is_open: false,
            currency: None,
            words: [""; 2],
        };
        quantity.read_lead(before, language)?;
        let after = quantity.read_scales(after, language, has_letters)?;
        quantity.read_tail(after, language)?;
        let is_scale = |word: &str| {
            word.len() > 2 && language.whole_word(Kind::Scale, word).is_some_and(|word| word.meaning.is_some())
        };
        // A scale that stands apart from the number, as in `elfu 2` or `2 € Mio.`, would be lost.
        let is_lost = quantity.words.iter().flat_map(|words| words.split(' ')).any(is_scale);
        (!is_lost).then_some(quantity)
    }

    /// From the number backwards: a currency, a minus and a bracket, in any order.
    fn read_lead(&mut self, before: &'a str, language: Language) -> Option<()> {
        let mut lead = before;
        loop {
            let rest = lead.trim_end();
            let is_spaced = rest.len() < lead.len();
            lead = if let Some(rest) = rest.strip_suffix('(').filter(|_| !self.is_bracketed) {
                self.is_bracketed = true;
                rest
            } else if let Some(words) = rest.strip_suffix(DASHES).filter(|_| !self.is_negative) {
                let is_alone = matches!(words.trim(), "" | "(") || Currency::closing(words.trim(), language).is_some();
                if (is_spaced && !is_alone) || words.ends_with(DASHES) {
                    break;
                }
                // `A-3` is a code, and `– 3` may be an item of a list.
                let is_unclear = if is_spaced { !rest.ends_with('-') } else { !is_alone && words.ends_with(is_letter) };
                self.is_negative = (!is_unclear).then_some(true)?;
                words
            } else if let Some((currency, rest)) = Currency::closing(rest.trim_end_matches('+'), language) {
                self.currency = Some(currency.or_better(self.currency));
                rest
            } else {
                break;
            };
        }
        self.words[0] = trim(lead);
        let is_code =
            lead.len() == before.len() && lead.ends_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == '=');
        (!is_code && !lead.contains(|c: char| c.is_numeric()) && !lead.contains("://")).then_some(())
    }

    fn read_scales(&mut self, mut after: &'a str, language: Language, has_letters: bool) -> Option<&'a str> {
        let mut above = i32::MAX;
        while let Some((scale, rest)) = Scale::opening(self.numeral, after, language, self.currency) {
            let is_money = self.currency.is_some() || Currency::opening(rest.trim_start(), language).is_some();
            if !is_money && (scale.exponent.is_none() && self.larger.is_none() || scale.is_weak() && !has_letters) {
                break;
            }
            let exponent = scale.exponent.filter(|&exponent| exponent < above)?;
            let next = numeral::split(rest)
                .filter(|[between, ..]| between.trim().is_empty() && scale.word.starts_with(is_unspaced));
            let Some([_, numeral, further]) = next else {
                self.scale = Some(scale);
                return Some(rest);
            };
            let term = Exact::parse(self.numeral, '.')?.shifted(exponent);
            self.larger = self.larger.map_or(Some(term), |larger| larger.plus(term));
            (self.numeral, after, above) = (numeral, further, exponent);
        }
        // In speech `1万5` is 15,000.
        (self.larger.is_none() || self.numeral.len() >= 3).then_some(after)
    }

    fn read_tail(&mut self, after: &'a str, language: Language) -> Option<()> {
        // `12,–` has no cents.
        let mut tail = after
            .strip_prefix(['.', ','])
            .filter(|rest| rest.starts_with(DASHES))
            .map_or(after, |rest| rest.trim_start_matches(DASHES));
        let mut is_closed = false;
        loop {
            let rest = tail.trim_start();
            let after_dash = rest.strip_prefix(DASHES).filter(|rest| {
                rest.is_empty()
                    || Currency::opening(rest.trim_start(), language).is_some_and(|(_, rest)| rest.is_empty())
            });
            tail = if let Some(rest) = rest.strip_prefix(')') {
                is_closed = true;
                rest
            } else if let Some(rest) = rest.strip_prefix(['+', '~', '〜']) {
                self.is_open = true;
                rest
            } else if let Some(rest) = after_dash {
                // `84.90-` is a debit, `¥3,350-` a flourish, and `2019-` has no end yet.
                let has_cents = self.numeral.rsplit_once(['.', ',']).is_some_and(|(_, cents)| cents.len() < 3);
                let is_yen = self.currency.is_some_and(|currency| matches!(currency.name, "¥" | "JPY"));
                self.is_negative |= (has_cents || is_yen).then_some(has_cents)?;
                rest
            } else if let Some((currency, rest)) = Currency::opening(self.without_of(rest), language) {
                self.currency = Some(self.currency.map_or(currency, |known| known.or_better(Some(currency))));
                // France writes `12€50`.
                let is_whole = self.scale.is_none() && !self.numeral.contains(['.', ',']) && !after.starts_with(' ');
                self.cents = rest.parse().ok().filter(|_| is_whole && rest.len() == 2 && !rest.starts_with('+'));
                if self.cents.is_some() { "" } else { rest.strip_prefix('.').unwrap_or(rest) }
            } else {
                break;
            };
        }
        self.words[1] = trim(tail);
        self.is_bracketed &= (is_closed || tail.trim() == "%)") && matches!(self.words, ["", "" | "%"]);
        is_unit(tail).then_some(())
    }

    /// The currency of `2 millions d'euros` follows a preposition.
    fn without_of(&self, tail: &'a str) -> &'a str {
        ["de ", "d'", "di "]
            .iter()
            .find_map(|word| tail.strip_prefix(word))
            .filter(|_| self.scale.is_some())
            .unwrap_or(tail)
    }

    /// `99p` and `50c`, which are money only beside pounds and dollars.
    pub fn as_minor(mut self) -> Self {
        let (word, rest) = self.words[1].split_once([' ', '/']).unwrap_or((self.words[1], ""));
        if self.currency.is_none() && matches!(word, "p" | "c" | "ct" | "cent" | "cents" | "Cent") {
            self.currency = Some(Currency { name: if word == "p" { "GBP" } else { "" }, is_minor: true });
            self.words[1] = rest;
        }
        self
    }

    /// With these words, and with this currency if it has none.
    pub(super) fn with(self, currency: Option<Currency>, words: [&'a str; 2]) -> Self {
        Self { currency: self.currency.or(currency), words, ..self }
    }

    /// Equal for `reply` and `replies`.
    pub fn unit(&self) -> String {
        let mut unit = String::new();
        for word in self.words.iter().flat_map(|words| words.split_whitespace()) {
            unit.extend((!unit.is_empty()).then_some(' '));
            let is_metric = |prefix: &&str| word.get(..prefix.len()).is_some_and(|own| own.to_lowercase() == *prefix);
            let (kept, mut run) = (if word.len() > 6 && METRIC_PREFIXES.iter().any(is_metric) { 7 } else { 3 }, 0);
            for c in word.chars().filter(|&c| c != '.').take_while(|&c| c != '-') {
                run = if is_letter(c) { run + 1 } else { 0 };
                let c = if c == '²' {
                    '2'
                } else if c == '³' {
                    '3'
                } else {
                    c
                };
                unit.extend(c.to_lowercase().filter(|_| run <= kept));
            }
        }
        unit
    }

    /// The number, if the numeral is well formed with this decimal mark. Brackets are not heeded.
    pub fn value(&self, decimal: char) -> Option<Exact> {
        let minor = if self.currency.is_some_and(|currency| currency.is_minor) { -2 } else { 0 };
        let term = Exact::parse(self.numeral, decimal)?.shifted(self.scale.map_or(Some(0), |scale| scale.exponent)?);
        let sum = self.larger.map_or(Some(term), |larger| larger.plus(term))?;
        let sum = self.cents.map_or(Some(sum), |cents| sum.plus(Exact { digits: cents.into(), exponent: -2 }))?;
        sum.shifted(minor).times(if self.is_negative { -1 } else { 1 })
    }
}

/// Whether the only numbers in it are a power, as in `m²` and `m3`, or a base, as in `l/100 km`.
fn is_unit(tail: &str) -> bool {
    let (head, per) = tail.split_once('/').unwrap_or((tail, ""));
    let base = per.trim_start().strip_prefix("100").filter(|unit| unit.trim_start().starts_with(is_letter));
    [head, base.unwrap_or(per)].iter().all(|part| {
        part.char_indices().filter(|(_, c)| c.is_numeric()).all(|(at, c)| {
            let (before, after) = (&part[..at], &part[at + c.len_utf8()..]);
            let is_length = before.ends_with(['m', 'м']) || before.ends_with("ft");
            (matches!(c, '²' | '³') && before.ends_with(is_letter))
                || (matches!(c, '2' | '3') && is_length && !after.starts_with(char::is_alphanumeric))
        })
    })
}
