//! Digits with their group and decimal marks, and the exact number that they spell.

use serde_json::Value;

/// More digits than a float keeps are an identifier.
const MAX_DIGITS: usize = 15;
/// It is never a group mark.
const ARABIC_DECIMAL: char = '٫';

fn is_mark(c: char) -> bool {
    matches!(c, '.' | ',' | ' ' | '\'' | '’' | ARABIC_DECIMAL)
}

/// What is before the first numeral of a text, the numeral, and what is after it.
pub(super) fn split(text: &str) -> Option<[&str; 3]> {
    let is_digit = |c: char| c.is_ascii_digit();
    let first = text.find(is_digit)?;
    // The dot belongs to `No.` and to Peru's `S/.`
    let is_abbreviated = |c: char| c.is_alphabetic() || c == '/';
    let is_fraction = text[..first].strip_suffix(['.', ',']).is_some_and(|lead| !lead.ends_with(is_abbreviated));
    let mut after = text[first..].trim_start_matches(is_digit);
    while let Some(group) = after.strip_prefix(is_mark).filter(|group| group.starts_with(is_digit)) {
        after = group.trim_start_matches(is_digit);
    }
    let start = first - usize::from(is_fraction);
    Some([&text[..start], &text[start..text.len() - after.len()], after])
}

/// `digits` times ten to the `exponent`, so that `2.1M` has no error of rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Exact {
    pub digits: i64,
    pub exponent: i32,
}

impl Exact {
    /// The number, if the numeral is well formed with this decimal mark.
    pub fn parse(numeral: &str, decimal: char) -> Option<Self> {
        let (whole, fraction) = numeral.split_once([decimal, ARABIC_DECIMAL]).unwrap_or((numeral, ""));
        let is_grouped = |mark: char| {
            let mut groups = whole.split(mark);
            let (first, last) = (groups.next()?, groups.next_back()?);
            // India groups by two above the thousands.
            let size = groups.clone().next().map_or(3, str::len);
            let is_even = groups.all(|group| group.len() == size) && (size == 3 || (size == 2 && mark == ','));
            let has_one_mark = whole.chars().all(|c| c == mark || c.is_ascii_digit());
            Some(
                (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3 && is_even && has_one_mark,
            )
        };
        let mut digits = numeral.bytes().filter(u8::is_ascii_digit);
        let is_number = whole.chars().find(|&c| is_mark(c)).map_or(Some(true), is_grouped)?
            && !fraction.contains(is_mark)
            && digits.clone().count() <= MAX_DIGITS;
        is_number.then(|| Self {
            digits: digits.by_ref().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')),
            exponent: -(fraction.len() as i32),
        })
    }

    /// For numbers that are too small to have groups, so that either mark is the decimal one.
    pub fn parse_small(numeral: &str) -> Option<Self> {
        let readings = ['.', ','].map(|decimal| Self::parse(numeral, decimal));
        match readings {
            [Some(one), Some(other)] => (one == other).then_some(one),
            [one, other] => one.or(other),
        }
    }

    pub fn shifted(self, places: i32) -> Self {
        Self { exponent: self.exponent + places, ..self }
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        Some(Self { digits: self.digits.checked_mul(factor)?, ..self })
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let digits = |term: Self| term.shifted(-exponent).whole();
        Some(Self { digits: digits(self)?.checked_add(digits(other)?)?, exponent })
    }

    pub fn whole(self) -> Option<i64> {
        let power = 10i64.checked_pow(self.exponent.unsigned_abs())?;
        if self.exponent < 0 {
            (self.digits % power == 0).then(|| self.digits / power)
        } else {
            self.digits.checked_mul(power)
        }
    }

    pub fn float(self) -> f64 {
        // Both factors are exact, so the result is rounded once.
        let power = 10i128.saturating_pow(self.exponent.unsigned_abs()) as f64;
        if self.exponent < 0 { self.digits as f64 / power } else { self.digits as f64 * power }
    }

    pub(super) fn cell(self, is_integer: bool) -> Option<Value> {
        if is_integer { self.whole().map(Value::from) } else { Some(self.float().into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numeral_ends_at_its_last_digit() {
        assert_eq!(split("ca. 1 250,50, net"), Some(["ca. ", "1 250,50", ", net"]));
        assert_eq!([split("$.99"), split("No.5")], [Some(["$", ".99", ""]), Some(["No.", "5", ""])]);
    }

    #[test]
    fn groups_are_regular() {
        let read = |numeral| Exact::parse(numeral, '.').map(Exact::float);
        assert_eq!(["1,234,567.5", "12,34,567.5", "1'234'567٫5"].map(read), [Some(1_234_567.5); 3]);
        assert_eq!(["1,23", "0,123", "1,234 567", "12 34 567", "1.2.3", "1234567890123456"].map(read), [None; 6]);
    }

    #[test]
    fn scaling_is_exact() {
        assert_eq!(Exact::parse("4.35", '.').map(|number| number.shifted(2).float()), Some(435.0));
    }
}
