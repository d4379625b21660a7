//! Columns that are computed from a field's text: its parts, and the numbers and dates that they spell.
//!
//! A column's convention is learnt once and saved, so that no cell is read by a guess of its own.

mod calendar;
mod chars;
mod clock;
mod currency;
mod cursor;
mod date;
mod date_grammar;
mod duration;
mod locale;
mod number;
mod numeral;
mod quantity;
mod range;
mod rating;
mod scale;
mod version_1;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use chars::plain_text;
pub(crate) use date::{Order, SpeltDate};
pub(crate) use duration::{Duration, TimeUnit};
pub(crate) use locale::Language;
pub(crate) use number::{Brackets, Counts, End, Numerals, json_fraction};
pub(crate) use quantity::Quantity;
pub(crate) use rating::Rating;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Derived {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Each narrows what the one before it left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<Cut>,
    #[serde(rename = "as")]
    pub reading: Reading,
    /// Whose words it reads. Without one, they are those of the first release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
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
    /// The first group of the first match, or all of it.
    Matching(Expression),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Expression(pub regex::Regex);

impl TryFrom<String> for Expression {
    type Error = regex::Error;

    fn try_from(source: String) -> Result<Self, Self::Error> {
        regex::Regex::new(&source).map(Self)
    }
}

impl From<Expression> for String {
    fn from(expression: Expression) -> Self {
        expression.0.as_str().to_owned()
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reading {
    #[default]
    Text,
    Integer(Numerals),
    Number(Numerals),
    Currency,
    /// A rating out of so many.
    OutOf(i64),
    Duration(TimeUnit),
    Date(Order),
    /// The time on the page's clock.
    Datetime(Order),
    Utc(Order),
}

impl Cut {
    /// A text that lacks the mark is all "before" it.
    pub fn of<'a>(&self, text: &'a str, language: Language) -> &'a str {
        let date = || SpeltDate::find(text, language).map(|date| date.range);
        let part = match self {
            Self::Before(mark) => text.split_once(mark).map_or(text, |(before, _)| before),
            Self::After(mark) => text.split_once(mark).map_or("", |(_, after)| after),
            Self::BeforeLast(mark) => text.rsplit_once(mark).map_or(text, |(before, _)| before),
            Self::AfterLast(mark) => text.rsplit_once(mark).map_or("", |(_, after)| after),
            Self::Without(words) => text.strip_prefix(words).unwrap_or(text),
            Self::Date => date().map_or("", |date| &text[date]),
            Self::BeforeDate => date().map_or(text, |date| &text[..date.start]),
            Self::AfterDate => date().map_or("", |date| &text[date.end..]),
            Self::Matching(Expression(expression)) => expression
                .captures(text)
                .and_then(|found| found.iter().skip(1).flatten().next().or(found.get(0)))
                .map_or("", |found| found.as_str()),
        };
        tidy(part)
    }

    pub fn needs_language(&self) -> bool {
        matches!(self, Self::Date | Self::BeforeDate | Self::AfterDate)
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
            Reading::Integer(_) | Reading::Duration(_) => "integer",
            Reading::Number(_) | Reading::OutOf(_) => "number",
            Reading::Date(_) => "date",
            Reading::Datetime(_) | Reading::Utc(_) => "datetime",
        }
    }

    pub fn is_utc(&self) -> bool {
        matches!(self.reading, Reading::Utc(_))
    }

    /// Null where the text does not follow the column's convention.
    pub fn read(&self, text: &str) -> Value {
        if text.is_empty() {
            return Value::Null;
        }
        self.reading.of(self.cut(text), self.language.unwrap_or_else(Language::version_1)).unwrap_or_default()
    }

    pub fn cut<'a>(&self, text: &'a str) -> &'a str {
        self.cuts.iter().fold(text, |text, cut| cut.of(text, self.language.unwrap_or_else(Language::version_1)))
    }
}

impl Reading {
    pub fn of(&self, text: &str, language: Language) -> Option<Value> {
        let number = |numerals: &Numerals, is_integer| match language.is_version_1() {
            true => version_1::number(text, numerals, is_integer)?.cell(is_integer),
            false => numerals.read(&plain_text(text), language)?.cell(is_integer),
        };
        let date = || SpeltDate::whole(text, language);
        Some(match self {
            Self::Text => Some(text).filter(|text| !text.is_empty())?.into(),
            Self::Integer(numerals) => number(numerals, true)?,
            Self::Number(numerals) => number(numerals, false).or_else(|| Some(numerals.read_json(text)?.into()))?,
            Self::Currency if language.is_version_1() => version_1::currency(text)?.into(),
            Self::Currency => {
                let text = plain_text(text);
                let ([low, high], _) = Counts::ends(Some(Counts::Money), &text, language)?;
                Some(low.currency?.or_better(high.currency).name).filter(|name| !name.is_empty())?.into()
            }
            Self::OutOf(best) => {
                Rating::parse(&plain_text(text), language).filter(|rating| rating.best == *best)?.value.float().into()
            }
            Self::Duration(unit) => Duration::parse(&plain_text(text), language)?.count(*unit)?.into(),
            Self::Date(order) => date()?.day(*order)?.to_string().into(),
            Self::Datetime(order) => date()?.local(*order)?.to_string().into(),
            Self::Utc(order) => date()?.instant(*order)?.to_string().into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(description: &str, text: &str) -> String {
        let derived: Derived = serde_json::from_str(&format!(r#"{{"name": "x", "as": {description}}}"#)).unwrap();
        derived.read(text).to_string().replace('"', "")
    }

    #[test]
    fn a_column_of_the_first_release_keeps_its_meaning() {
        assert_eq!(read(r#"{"number": {"decimal": ".", "unit": "k"}}"#, "48.8k"), "48.8");
        assert_eq!(read(r#"{"integer": {"decimal": ".", "unit": "万円"}}"#, "3,350万円"), "3350");
        assert_eq!(read(r#"{"integer": {"decimal": "."}}"#, "(12)"), "12");
        assert_eq!(read(r#"{"date": "month_first"}"#, "03.04.55"), "2055-04-03");
        assert_eq!(read(r#"{"date": "unknown"}"#, "3 listopada 2024"), "2024-11-03");
    }

    #[test]
    fn what_the_first_release_got_wrong_is_put_right() {
        assert_eq!(read(r#"{"number": {"decimal": ".", "unit": "m"}}"#, "$2.1M"), "2100000.0");
        assert_eq!(["($84.90)", "CHF-84.90"].map(|text| read(r#"{"number": {"decimal": "."}}"#, text)), ["-84.9"; 2]);
        assert_eq!(read(r#"{"datetime": "unknown"}"#, "2024.01.03. 08:10"), "2024-01-03T08:10:00");
        assert_eq!(read(r#"{"datetime": "unknown"}"#, "3 Οκτ 2024 8:10 μ.μ."), "2024-10-03T20:10:00");
    }
}
