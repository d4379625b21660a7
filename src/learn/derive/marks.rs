//! Decides which of `.` and `,` is a column's decimal mark.

use crate::learn::stats::share;
use crate::value::{Language, Quantity};

/// Three decimals of these are a whole number of a smaller unit, and so are common.
const METRIC_UNITS: [&str; 6] = ["kg", "km", "l", "m", "t", "g"];

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// The one mark by which the whole column is well formed, or else the one that the evidence favours.
pub(super) fn decimal_mark(quantities: &[Quantity<'_>], language: Language) -> Option<char> {
    let reads = |quantity: &Quantity<'_>, mark| quantity.value(mark).is_some();
    let is_needed = |mark| quantities.iter().any(|quantity| reads(quantity, mark) && !reads(quantity, other(mark)));
    let has = |mark| quantities.iter().any(|quantity| quantity.numeral.contains(mark) && reads(quantity, mark));
    match [is_needed('.'), is_needed(','), has('.'), has(',')] {
        [true, false, ..] => Some('.'),
        [false, true, ..] => Some(','),
        [true, true, ..] | [.., true, true] => None,
        [.., false, false] => {
            let home = quantities.iter().find_map(|quantity| quantity.currency?.decimal());
            language.decimal().or(home).or(Some('.'))
        }
        [.., has_point, _] => {
            let mark = if has_point { '.' } else { ',' };
            is_grouping(mark, quantities, language).map(|is_grouping| if is_grouping { other(mark) } else { mark })
        }
    }
}

/// For a column in which `mark` has three digits after it wherever it stands.
fn is_grouping(mark: char, quantities: &[Quantity<'_>], language: Language) -> Option<bool> {
    let numerals = || quantities.iter().map(|quantity| quantity.numeral);
    let marked = || numerals().filter(|numeral| numeral.contains(mark));
    let longest_bare = numerals().filter(|numeral| !numeral.contains(mark)).map(str::len).max().unwrap_or(0);
    // Whoever drops the decimals of `950.000` also drops the zero of `1.250`.
    if (2..=3).contains(&longest_bare) && marked().any(|numeral| numeral.ends_with('0')) {
        return Some(true);
    }
    let by_language =
        language.decimal().map(|decimal| decimal != mark).filter(|&groups| groups || language.has_one_decimal());
    let Some(currency) = quantities.iter().find_map(|quantity| quantity.currency) else {
        let is_metric = METRIC_UNITS.contains(&&*quantities[0].unit());
        return match (by_language, longest_bare) {
            (Some(false), 3) => None,
            (Some(is_grouping), _) => Some(is_grouping),
            (None, 3) => Some(true),
            (None, _) => (mark == ',' && !is_metric && language.decimal().is_none()).then_some(true),
        };
    };
    let by_currency = currency.decimal().map(|decimal| decimal != mark);
    let is_round = share(marked(), |numeral| numeral.ends_with('0')) >= 0.75;
    let is_like_fuel = !is_round && longest_bare < 2 && marked().all(|numeral| numeral.len() == 5);
    let is_at_home = language.pays_in(currency.name);
    match (currency.places(), by_language) {
        (0, _) => Some(true),
        (3, _) => by_language.or(by_currency),
        (_, Some(true)) => Some(true),
        (_, Some(false)) if is_like_fuel && is_at_home => Some(false),
        _ if quantities.iter().any(|quantity| quantity.scale.is_some()) => {
            by_language.or((mark == ',').then_some(true))
        }
        _ if by_currency == Some(true) || is_round || longest_bare == 3 => Some(true),
        // Euros are written both ways, and fuel is priced in thousandths of one.
        _ => (mark == ',' && !is_at_home && !(is_like_fuel && currency.name == "EUR")).then_some(true),
    }
}
