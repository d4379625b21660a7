//! A column's convention for numbers, and the number that it gives a text.

use serde::{Deserialize, Serialize};

use super::locale::Language;
use super::numeral::Exact;
use super::quantity::Quantity;
use super::range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Numerals {
    pub decimal: char,
    /// How the words beside the number begin. A cell in another unit has no value.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// Without it, a number in brackets has no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub brackets: Option<Brackets>,
    /// Without it, a range has no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
}

/// What a column counts, where that changes how it is read. In all of these, `K` and `M` are scales.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Counts {
    Thousands,
    /// `99p` is 0.99. `$1.250` has no value, since it is likelier to be in another convention than to be so exact.
    Money,
    /// Money with three decimals, such as dinars or the price of fuel.
    Mills,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Brackets {
    Negative,
    Aside,
}

/// A single number is both ends of its range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum End {
    Min,
    Max,
}

impl Counts {
    /// The two ends of a [plain](super::plain_text) text, and whether it is a range.
    pub fn ends(counts: Option<Self>, text: &str, language: Language) -> Option<([Quantity<'_>; 2], bool)> {
        let parse = |text| {
            let quantity = Quantity::parse(text, language, counts.is_some())?;
            Some(if matches!(counts, Some(Self::Money | Self::Mills)) { quantity.as_minor() } else { quantity })
        };
        parse(text).map(|single| ([single; 2], false)).or_else(|| Some((range::ends(text, language, parse)?, true)))
    }
}

/// A number with a point or a signed exponent, as programs write it. `12E3` may be a code.
pub(crate) fn json_fraction(text: &str) -> Option<f64> {
    text.contains(['.', '-', '+'])
        .then(|| serde_json::from_str::<serde_json::Number>(text).ok())
        .flatten()
        .filter(serde_json::Number::is_f64)?
        .as_f64()
}

impl Numerals {
    /// For `1e-07`, and for more digits than a person writes.
    pub(super) fn read_json(&self, text: &str) -> Option<f64> {
        json_fraction(text).filter(|_| self.decimal == '.' && self.unit.is_empty() && self.counts.is_none())
    }

    /// `text` is [plain](super::plain_text).
    pub fn read(&self, text: &str, language: Language) -> Option<Exact> {
        let ([low, high], is_range) =
            Counts::ends(self.counts, text, language).filter(|([low, _], _)| low.unit() == self.unit)?;
        if !is_range {
            return self.value(&low).filter(|_| !(low.is_open && self.end == Some(End::Max)));
        }
        let (end, max) = (self.end?, self.value(&high)?);
        // `$40–55K` names its scale once, but `900–1.2K` starts below a thousand.
        let alike = Quantity { scale: low.scale.or(high.scale), ..low };
        let min = [alike, low].iter().filter_map(|low| self.value(low)).find(|min| min.float() <= max.float())?;
        Some(if end == End::Min { min } else { max })
    }

    fn value(&self, quantity: &Quantity<'_>) -> Option<Exact> {
        let value = quantity.value(self.decimal)?;
        let is_too_exact = self.counts == Some(Counts::Money) && value.exponent == -3 && value.digits.abs() >= 1000;
        match self.brackets {
            _ if is_too_exact => None,
            _ if !quantity.is_bracketed || quantity.is_negative => Some(value),
            Some(Brackets::Negative) => value.times(-1),
            Some(Brackets::Aside) => Some(value),
            None => None,
        }
    }
}
