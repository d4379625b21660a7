//! Decides which columns a field's values give, and by which convention they are read.

mod split;
#[cfg(test)]
mod tests;

use crate::text::words::{identifier, names_code};
use crate::value::{Derived, Numerals, Order, Quantity, Reading, SpeltDate};

/// The rest may be `n/a` or `sold out`.
const TYPED_SHARE: f32 = 0.75;

/// The derived columns of the field `name`: its parts, and then what is typed.
pub(crate) fn derive(name: &str, values: &[&str]) -> Vec<Derived> {
    let whole = typed(name, values);
    if !whole.is_empty() || matches!(kind_of_values(values), Some("phone" | "url" | "email")) {
        return whole;
    }
    let (mut texts, mut types) = (Vec::new(), Vec::new());
    let parts = split::parts(values);
    let fallback = |place: usize| if parts.len() == 1 { "part".to_owned() } else { format!("part_{}", place + 1) };
    for (place, part) in parts.iter().enumerate() {
        let label = kind_of_values(&part.values).map(str::to_owned).or(part.label.clone());
        let name =
            format!("{name}_{}", label.filter(|label| !name.ends_with(label)).unwrap_or_else(|| fallback(place)));
        let cuts = || part.cuts.clone();
        match &typed(&name, &part.values)[..] {
            // Bare digits say nothing that their number does not.
            [number] if part.values.iter().all(|value| value.bytes().all(|byte| byte.is_ascii_digit())) => {
                texts.push(Derived { name, cuts: cuts(), ..number.clone() });
            }
            typed => {
                types.extend(typed.iter().map(|typed| Derived { cuts: cuts(), ..typed.clone() }));
                texts.push(Derived { name, cuts: cuts(), reading: Reading::Text });
            }
        }
    }
    texts.into_iter().chain(types).collect()
}

/// Whether the text is a date, perhaps with its time, and nothing else.
pub(crate) fn is_date(text: &str) -> bool {
    text.len() <= 60 && SpeltDate::whole(text).is_some()
}

/// A name for a column, where its values alone give one.
pub(crate) fn kind_of_values(values: &[&str]) -> Option<&'static str> {
    let mostly = |test: &dyn Fn(&str) -> bool| {
        let misses = values.iter().filter(|value| !test(value)).take(values.len() / 4 + 1).count();
        is_most(values.len() - misses, values)
    };
    let is_phone = |value: &str| {
        let digits = value.bytes().filter(u8::is_ascii_digit).count();
        (10..=13).contains(&digits)
            && (value.starts_with(['+', '(']) || value.split(['-', '.', ' ']).map(str::len).eq([3, 3, 4]))
            && !value.contains(char::is_alphabetic)
    };
    type Test<'a> = &'a dyn Fn(&str) -> bool;
    let tests: [(&str, Test<'_>); 5] = [
        ("url", &|value| {
            ["http://", "https://", "www."].iter().any(|scheme| value.starts_with(scheme)) && !value.contains(' ')
        }),
        ("email", &|value| value.contains('@') && value.contains('.') && !value.contains(' ')),
        ("price", &|value| Quantity::parse(value).is_some_and(|quantity| quantity.currency.is_some())),
        ("date", &|value| SpeltDate::whole(value).is_some()),
        ("phone", &is_phone),
    ];
    tests.into_iter().find(|(_, test)| mostly(test)).map(|(kind, _)| kind)
}

fn is_most(count: usize, values: &[&str]) -> bool {
    count > 0 && count as f32 >= TYPED_SHARE * values.len() as f32
}

fn typed(name: &str, values: &[&str]) -> Vec<Derived> {
    let column =
        |(suffix, reading): (String, Reading)| Derived { name: format!("{name}_{suffix}"), cuts: Vec::new(), reading };
    match dates(values) {
        Some(reading) => vec![column(("iso".to_owned(), reading))],
        None if names_code(name) => Vec::new(),
        None => numbers(name, values).unwrap_or_default().into_iter().map(column).collect(),
    }
}

fn dates(values: &[&str]) -> Option<Reading> {
    let dates: Vec<SpeltDate> = values.iter().filter_map(|value| SpeltDate::whole(value)).collect();
    let reads_all = |order: Order| dates.iter().all(|date| date.day(order).is_some());
    let order = match (reads_all(Order::DayFirst), reads_all(Order::MonthFirst)) {
        _ if !is_most(dates.len(), values) => return None,
        (true, false) => Order::DayFirst,
        (false, true) => Order::MonthFirst,
        _ => Some(Order::Unknown).filter(|&order| reads_all(order))?,
    };
    let zoned = dates.iter().filter(|date| date.zone.is_some()).count();
    Some(match dates.iter().all(|date| date.time.is_some()) {
        true if zoned == dates.len() => Reading::Utc(order),
        true if zoned == 0 => Reading::Datetime(order),
        _ => Reading::Date(order),
    })
}

fn numbers(name: &str, values: &[&str]) -> Option<Vec<(String, Reading)>> {
    let mut quantities: Vec<Quantity<'_>> = values.iter().filter_map(|value| Quantity::parse(value)).collect();
    quantities.sort_by_cached_key(Quantity::unit);
    let alike = quantities.chunk_by(|a, b| a.unit() == b.unit()).max_by_key(|alike| alike.len())?;
    let (unit, is_money) = (alike[0].unit(), alike.iter().any(|quantity| quantity.currency.is_some()));
    if !is_most(alike.len(), values) || unit.split(' ').count() > 2 || (!is_money && are_codes(alike, &unit)) {
        return None;
    }
    let decimal = decimal_mark(alike)?;
    let is_whole = alike.iter().all(|quantity| !quantity.numeral.contains(decimal));
    let numerals = Numerals { decimal, unit };
    if is_money {
        return Some(vec![
            ("amount".to_owned(), Reading::Number(numerals)),
            ("currency".to_owned(), Reading::Currency),
        ]);
    }
    let word = alike.iter().map(|quantity| identifier(quantity.words[1])).max_by_key(String::len)?;
    let suffix = if word.is_empty() || name.contains(&word) { "number".to_owned() } else { word };
    Some(vec![(suffix, if is_whole { Reading::Integer(numerals) } else { Reading::Number(numerals) })])
}

/// Postcodes, phone numbers and ISBNs have leading zeros, or many digits and all as many.
fn are_codes(quantities: &[Quantity<'_>], unit: &str) -> bool {
    let numerals = || quantities.iter().map(|quantity| quantity.numeral);
    let digits = |numeral: &str| numeral.bytes().filter(u8::is_ascii_digit).count();
    let is_padded = |numeral: &str| matches!(numeral.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let length = digits(quantities[0].numeral);
    let is_uniform = numerals().all(|numeral| digits(numeral) == length && !numeral.contains(['.', ',']));
    let is_long = numerals().all(|numeral| digits(numeral) >= 9 && !numeral.contains(['.', ',']));
    numerals().any(is_padded) || (unit.is_empty() && (is_long || (is_uniform && length >= 5)))
}

/// The one mark by which the whole column is well formed.
fn decimal_mark(quantities: &[Quantity<'_>]) -> Option<char> {
    let reads_all = |mark: char| quantities.iter().all(|quantity| quantity.digits(mark).is_some());
    let has = |mark: char| quantities.iter().any(|quantity| quantity.numeral.contains(mark));
    let home = quantities.iter().find_map(|quantity| quantity.currency?.decimal);
    match (reads_all('.'), reads_all(',')) {
        (true, false) => Some('.'),
        (false, true) => Some(','),
        (false, false) => None,
        (true, true) if !has('.') && !has(',') => home.or(Some('.')),
        // `950` would be `950.000` in a column of three decimals, so beside it `1.250` is grouped.
        (true, true)
            if quantities.iter().any(|quantity| (2..=3).contains(&quantity.numeral.len())) && has('.') != has(',') =>
        {
            Some(if has('.') { ',' } else { '.' })
        }
        (true, true) => home,
    }
}
