//! Finds the two ends of `$40–$55` and `10 to 15 kg`.

use super::chars::is_boundary;
use super::locale::{Kind, Language};
use super::numeral;
use super::quantity::Quantity;

const MAX_BYTES: usize = 96;

/// Each end has the currency and the words that only the other names.
pub(super) fn ends<'a>(
    text: &'a str,
    language: Language,
    parse: impl Fn(&'a str) -> Option<Quantity<'a>>,
) -> Option<[Quantity<'a>; 2]> {
    let [_, _, after] = numeral::split(text).filter(|_| text.len() <= MAX_BYTES)?;
    let ([between, ..], start) = (numeral::split(after)?, text.len() - after.len());
    let joint = |(at, c): (usize, char)| {
        let is_start = c != ' ' && between[..at].chars().next_back().is_none_or(|last| is_boundary(last, c));
        let length = match c {
            '-' | '–' | '—' | '~' | '〜' | '…' => c.len_utf8(),
            _ => language.word(Kind::To, &between[at..]).filter(|_| is_start)?.length,
        };
        let (low, high) = (parse(text[..start + at].trim_end())?, parse(text[start + at + length..].trim_start())?);
        let words = [low.words[0], high.words[1]];
        let whole = |end: Quantity<'a>| end.with(low.currency.or(high.currency), words);
        let has_one_unit = low.words[1].is_empty() || low.unit() == whole(low).unit();
        let has_one_currency = low.currency.zip(high.currency).is_none_or(|(low, high)| low.may_be(high));
        let is_plain = !low.is_bracketed && !high.is_bracketed && high.words[0].is_empty();
        (has_one_unit && has_one_currency && is_plain).then(|| [low, high].map(whole))
    };
    between.char_indices().find_map(joint)
}
