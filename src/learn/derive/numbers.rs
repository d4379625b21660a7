//! Decides whether a column holds amounts, quantities or ranges of them, and by which convention.

use super::marks::decimal_mark;
use super::{Typed, is_most};
use crate::learn::stats::commonest;
use crate::text::words::{identifier, words};
use crate::value::{Brackets, Counts, End, Language, Numerals, Quantity, Reading};

/// Screens and gold.
const GRADES_IN_K: [&str; 8] = ["4", "8", "9", "10", "14", "18", "22", "24"];
/// A price in brackets is a remark, and no loss.
const PRICE_WORDS: [&str; 9] = ["price", "was", "save", "cost", "rrp", "msrp", "fee", "shipping", "part"];

/// The two ends of a value, and whether they are those of a range.
type Ends<'a> = ([Quantity<'a>; 2], bool);

/// `values` are plain. `habits` is the language whose marks they are likely to have.
pub(super) fn readings(name: &str, values: &[&str], language: Language, habits: Language) -> Option<Typed> {
    let alike = |counts| in_commonest_unit(values, counts, language);
    let (_, lenient) = alike(Some(Counts::Money))?;
    let mut counts = counts(&lenient);
    let (unit, mut cells) = alike(counts).filter(|(unit, _)| unit.split(' ').count() <= 2)?;
    let has_ranges = !is_most(cells.iter().filter(|(_, is_range)| !is_range).count(), values);
    cells.retain(|(_, is_range)| has_ranges || !is_range);
    let quantities: Vec<Quantity<'_>> = cells.iter().flat_map(|(ends, _)| *ends).collect();
    let is_money = counts == Some(Counts::Money);
    if !is_money && (are_codes(&quantities, &unit) || (has_ranges && are_pairs(&cells, values))) {
        return None;
    }
    let decimal = decimal_mark(&quantities, habits)?;
    let numbers = || quantities.iter().filter_map(|quantity| quantity.value(decimal));
    if is_money && numbers().any(|number| number.exponent == -3) {
        counts = Some(Counts::Mills);
    }
    let is_whole = |quantity: &Quantity<'_>| quantity.value(decimal).is_none_or(|number| number.exponent >= 0);
    let typed = if !is_money && quantities.iter().all(is_whole) { Reading::Integer } else { Reading::Number };
    let brackets = brackets(name, &quantities, is_money);
    let numerals = |end| Numerals { decimal, unit: unit.clone(), counts, brackets, end };
    let first = numerals(has_ranges.then_some(End::Min));
    let read = values.iter().filter(|value| first.read(value, language).is_some()).count();
    // Scores such as `3–1` fall as often as they rise.
    if !is_most(read, values) || (has_ranges && read < cells.len()) {
        return None;
    }
    let word = if is_money { None } else { unit_word(name, &quantities) };
    let mut columns = Vec::new();
    if has_ranges {
        for (suffix, end) in [("min", End::Min), ("max", End::Max)] {
            let word = word.as_deref().map(|word| if word == "min" { "minutes" } else { word });
            let suffix = word.map_or(suffix.to_owned(), |word| format!("{suffix}_{word}"));
            columns.push((suffix, typed(numerals(Some(end)))));
        }
    } else {
        columns.push((word.unwrap_or_else(|| if is_money { "amount" } else { "number" }.to_owned()), typed(first)));
    }
    columns.extend(is_money.then(|| ("currency".to_owned(), Reading::Currency)));
    Some(columns)
}

fn in_commonest_unit<'a>(
    values: &[&'a str],
    counts: Option<Counts>,
    language: Language,
) -> Option<(String, Vec<Ends<'a>>)> {
    let mut cells: Vec<Ends<'_>> = values.iter().filter_map(|value| Counts::ends(counts, value, language)).collect();
    let (unit, ..) =
        commonest(cells.iter().map(|([low, _], _)| low.unit())).filter(|_| is_most(cells.len(), values))?;
    cells.retain(|([low, _], _)| low.unit() == unit);
    Some((unit, cells))
}

/// From a reading that takes every letter for a scale, and `p` and `c` for money.
fn counts(cells: &[Ends<'_>]) -> Option<Counts> {
    let quantities = || cells.iter().flat_map(|(ends, _)| ends);
    if quantities().any(|quantity| quantity.currency.is_some_and(|currency| currency.is_certain())) {
        return Some(Counts::Money);
    }
    let scaled = || quantities().filter_map(|quantity| Some((quantity, quantity.scale?, quantity.scale?.exponent?)));
    let has_bare = quantities().any(|quantity| quantity.scale.is_none());
    let exponents = || scaled().map(|(_, _, exponent)| exponent);
    let is_varied = exponents().min() != exponents().max();
    // Colours of light have thousands of kelvins.
    let are_small = scaled().all(|(quantity, ..)| quantity.numeral.len() < 4 || quantity.numeral.contains(['.', ',']));
    let is_scale = scaled().any(|(quantity, scale, exponent)| {
        let is_telling = has_bare || quantity.numeral.contains(['.', ',']) || !quantity.words[1].is_empty();
        match scale.word {
            _ if !scale.is_weak() || (is_varied && matches!(exponent, 3 | 5 | 6)) => true,
            "k" | "K" => are_small && !GRADES_IN_K.contains(&quantity.numeral),
            "bn" | "Md" => true,
            "mn" | "mm" => false,
            word => is_telling && matches!(exponent, 3 | 6) && (word.len() > 1 || matches!(word, "M" | "B")),
        }
    });
    is_scale.then_some(Counts::Thousands)
}

fn brackets(name: &str, quantities: &[Quantity<'_>], is_money: bool) -> Option<Brackets> {
    let bracketed = || quantities.iter().filter(|quantity| quantity.is_bracketed);
    let is_measured = |quantity: &Quantity<'_>| quantity.numeral.contains(['.', ',']) || quantity.words[1] == "%";
    match bracketed().count() {
        all if all == quantities.len() && !is_money => Some(Brackets::Aside),
        all if all == quantities.len() && words(name).iter().any(|word| PRICE_WORDS.contains(&&**word)) => None,
        // A column has one way to write a loss.
        0 if quantities.iter().any(|quantity| quantity.is_negative) => None,
        some => (is_money || (some > 0 && quantities.iter().any(is_measured))).then_some(Brackets::Negative),
    }
}

/// The unit as a part of the column's name, unless the name has it.
fn unit_word(name: &str, quantities: &[Quantity<'_>]) -> Option<String> {
    let spelt = |quantity: &Quantity<'_>| identifier(&quantity.words[1].replace('²', "2").replace('³', "3"));
    let word = quantities.iter().map(spelt).max_by_key(String::len)?;
    let is_named = if word.len() > 2 { name.contains(&word) } else { name.split('_').any(|own| own == word) };
    (!word.is_empty() && !is_named).then_some(word)
}

fn digits(quantity: &Quantity<'_>) -> usize {
    quantity.numeral.bytes().filter(u8::is_ascii_digit).count()
}

/// Postcodes, phone numbers and ISBNs have leading zeros, or many digits and all as many.
fn are_codes(quantities: &[Quantity<'_>], unit: &str) -> bool {
    let is_padded = |quantity: &Quantity<'_>| matches!(quantity.numeral.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_bare = |quantity: &Quantity<'_>| {
        let groups = || quantity.numeral.split(' ');
        !quantity.numeral.contains(['.', ',', '\'', '٫'])
            && quantity.scale.is_none()
            && (groups().count() == 1 || digits(quantity) >= 9 || groups().all(|group| group.len() == 3))
    };
    let length = quantities.first().map_or(0, digits);
    let is_uniform = quantities.iter().all(|quantity| digits(quantity) == length && is_bare(quantity));
    let is_long = quantities.iter().all(|quantity| digits(quantity) >= 9 && is_bare(quantity));
    quantities.iter().any(is_padded) || (unit.is_empty() && (is_long || (is_uniform && length >= 5)))
}

/// `555-1234`, `12-3456` and `6-10` may be a phone, a docket and a height. Without a unit, a hyphen proves little.
fn are_pairs(cells: &[Ends<'_>], values: &[&str]) -> bool {
    let ranges = || cells.iter().filter(|(_, is_range)| *is_range).map(|(ends, _)| ends.each_ref().map(digits));
    let has_hyphens = values.iter().any(|value| value.contains('-') && !value.contains(" - "));
    let is_lopsided = ranges().all(|[low, high]| low < high) || ranges().any(|[low, high]| low + 1 < high);
    let are_heights = cells.iter().all(|([low, _], _)| matches!(low.numeral, "5" | "6" | "7"));
    let has_one_low = cells.iter().all(|([low, _], _)| low.numeral == cells[0].0[0].numeral);
    let is_bare = cells.iter().all(|([_, high], _)| high.scale.is_none() && high.words[1].is_empty());
    is_bare && (has_one_low || (has_hyphens && (is_lopsided || are_heights || ranges().count() < 3)))
}
