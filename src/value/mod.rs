//! Columns that are computed from a field's text: its parts, and the numbers and dates that they spell.
//!
//! A column's convention is learnt once and saved, so that no cell is read by a guess of its own.

mod date;
mod date_grammar;
mod locale;
mod number;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use date::{Order, SpeltDate};
pub(crate) use number::Quantity;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Derived {
    pub name: String,
    /// Each narrows what the one before it left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Cut>,
    #[serde(rename = "as")]
    pub reading: Reading,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cut {
    Before(String),
    After(String),
    BeforeLast(String),
    AfterLast(String),
    /// The text less these opening words, which it need not have.
    Without(String),
    Date,
    BeforeDate,
    AfterDate,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reading {
    #[default]
    Text,
    Integer(Numerals),
    Number(Numerals),
    Currency,
    Date(Order),
    /// The time on the page's clock.
    Datetime(Order),
    Utc(Order),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Numerals {
    pub decimal: char,
    /// How the words beside the number begin. A cell in another unit has no value.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
}

impl Cut {
    /// A text that lacks the mark is all "before" it.
    pub fn of<'a>(&self, text: &'a str) -> &'a str {
        let date = || SpeltDate::find(text).map(|date| date.range);
        let part = match self {
            Self::Before(mark) => text.split_once(mark).map_or(text, |(before, _)| before),
            Self::After(mark) => text.split_once(mark).map_or("", |(_, after)| after),
            Self::BeforeLast(mark) => text.rsplit_once(mark).map_or(text, |(before, _)| before),
            Self::AfterLast(mark) => text.rsplit_once(mark).map_or("", |(_, after)| after),
            Self::Without(words) => text.strip_prefix(words).unwrap_or(text),
            Self::Date => date().map_or("", |date| &text[date]),
            Self::BeforeDate => date().map_or(text, |date| &text[..date.start]),
            Self::AfterDate => date().map_or("", |date| &text[date.end..]),
        };
        tidy(part)
    }
}

/// Drops the signs that a cut leaves at the ends of a part.
fn tidy(part: &str) -> &str {
    let is_separator = |c: char| c.is_whitespace() || ",;:|·•»，：｜–—".contains(c);
    let part = part.trim_matches(is_separator);
    let part = part.strip_prefix("- ").unwrap_or(part);
    let part = part.strip_suffix(" -").unwrap_or(part).trim_matches(is_separator);
    match (part.contains(['(', '[']), part.contains([')', ']'])) {
        (true, false) => part.trim_matches(['(', '[', ' ']),
        (false, true) => part.trim_matches([')', ']', ' ']),
        _ => part,
    }
}

impl Derived {
    /// The type's name in a Frictionless table schema.
    pub fn kind(&self) -> &'static str {
        match self.reading {
            Reading::Text | Reading::Currency => "string",
            Reading::Integer(_) => "integer",
            Reading::Number(_) => "number",
            Reading::Date(_) => "date",
            Reading::Datetime(_) | Reading::Utc(_) => "datetime",
        }
    }

    pub fn is_utc(&self) -> bool {
        matches!(self.reading, Reading::Utc(_))
    }

    pub fn is_part(&self) -> bool {
        self.reading == Reading::Text
    }

    /// Null where the text does not follow the column's convention.
    pub fn read(&self, text: &str) -> Value {
        self.reading.of(self.cuts.iter().fold(text, |text, cut| cut.of(text))).unwrap_or_default()
    }
}

impl Reading {
    fn of(&self, text: &str) -> Option<Value> {
        let digits = |numerals: &Numerals| {
            Quantity::parse(text).filter(|quantity| quantity.unit() == numerals.unit)?.digits(numerals.decimal)
        };
        Some(match self {
            Self::Text => Some(text).filter(|text| !text.is_empty())?.into(),
            Self::Integer(numerals) => digits(numerals)?.parse::<i64>().ok()?.into(),
            Self::Number(numerals) => digits(numerals)?.parse::<f64>().ok()?.into(),
            Self::Currency => Quantity::parse(text)?.currency?.name.into(),
            Self::Date(order) => SpeltDate::whole(text)?.day(*order)?.to_string().into(),
            Self::Datetime(order) => SpeltDate::whole(text)?.local(*order)?.to_string().into(),
            Self::Utc(order) => SpeltDate::whole(text)?.instant(*order)?.to_string().into(),
        })
    }
}
