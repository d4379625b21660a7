//! Columns of JSON's own fractions, whose convention needs no evidence.

use crate::text::words::names_code;
use crate::value::{Derived, Language, Numerals, Reading, json_fraction};

/// `may_be_grouped` says that one such as `1.250` may be a text in some other convention.
pub(crate) fn fractions(name: &str, values: &[&str], may_be_grouped: bool, language: Language) -> Option<Derived> {
    let is_integer = |value: &str| serde_json::from_str::<i64>(value).is_ok();
    let is_sure = |value: &str| !may_be_grouped || value.split_once('.').is_none_or(|(_, digits)| digits.len() != 3);
    let mut fractions = values.iter().filter(|value| !is_integer(value));
    let are_numbers = fractions.clone().all(|value| json_fraction(value).is_some());
    (are_numbers && fractions.any(|value| is_sure(value)) && !names_code(name)).then(|| Derived {
        name: format!("{name}_number"),
        cuts: Vec::new(),
        reading: Reading::Number(Numerals {
            decimal: '.',
            unit: String::new(),
            counts: None,
            brackets: None,
            end: None,
        }),
        language: Some(language),
    })
}
