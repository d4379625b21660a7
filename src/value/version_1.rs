//! Numbers in columns that name no language, as the first release saved them.
//!
//! It knew few currencies and no scales, so its saved units have both in them: `244k` is 244 in a column of `k`. Its
//! columns keep that meaning. Only the sign and the scale of money, which it got wrong, are read anew.

use super::chars::{is_blank, plain_text};
use super::locale::{Kind, Language};
use super::number::Numerals;
use super::numeral::{self, Exact};
use super::quantity::Quantity;

const MAX_BYTES: usize = 48;

struct Parts<'a> {
    numeral: &'a str,
    is_negative: bool,
    currency: Option<&'static str>,
    words: [&'a str; 2],
}

fn parts<'a>(text: &'a str) -> Option<Parts<'a>> {
    let [before, numeral, after] = numeral::split(text).filter(|_| text.len() <= MAX_BYTES)?;
    let minus = ['-', '−'];
    let is_negative = before.starts_with(minus)
        || before.strip_suffix(minus).is_some_and(|lead| !lead.ends_with(char::is_alphanumeric));
    let trim = |words: &'a str| words.trim_matches(|c: char| c.is_whitespace() || "()[]#*+-−.,:".contains(c));
    let named =
        |sign: &str| Language::version_1().whole_word(Kind::Sign, sign).filter(|_| !sign.contains(is_blank))?.meaning;
    let mut words = [trim(before), trim(after)];
    let (lead, sign) = words[0].rsplit_once(' ').unwrap_or(("", words[0]));
    let mut currency = named(sign).inspect(|_| words[0] = lead);
    let (sign, rest) = words[1].split_once([' ', '/']).unwrap_or((words[1], ""));
    currency = named(sign).inspect(|_| words[1] = rest).or(currency);
    let is_code = currency.is_none() && before.trim_end_matches('-').ends_with(|c: char| c.is_ascii_alphabetic());
    let is_alone = !before.contains(char::is_numeric) && !after.contains(char::is_numeric);
    (is_alone && !is_code).then_some(Parts { numeral, is_negative, currency, words })
}

pub(super) fn currency(text: &str) -> Option<&'static str> {
    parts(text)?.currency
}

pub(super) fn number(text: &str, numerals: &Numerals, is_integer: bool) -> Option<Exact> {
    let parts = parts(text)?;
    let stem = |word: &str| word.chars().take(3).collect::<String>().to_lowercase();
    let stems = parts.words.iter().flat_map(|words| words.split_whitespace()).map(stem);
    let value = Exact::parse(parts.numeral, numerals.decimal).filter(|value| !is_integer || value.exponent == 0);
    let value = value.filter(|_| stems.eq(numerals.unit.split_whitespace()))?;
    let text = plain_text(text);
    let now = Quantity::parse(&text, Language::unknown(), false);
    let is_loss = now.is_some_and(|now| now.is_negative || (now.is_bracketed && parts.currency.is_some()));
    let scale = now.filter(|_| parts.currency.is_some()).and_then(|now| now.scale?.exponent);
    value.shifted(scale.unwrap_or(0)).times(if parts.is_negative || is_loss { -1 } else { 1 })
}
