//! What the user asked for, and how each template serves it.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::page::Selector;
use crate::value::Derived;

/// The name of the table that answers a request.
pub(crate) const WANTED: &str = "wanted";

/// One column of the table [`WANTED`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wish {
    pub name: String,
    /// That of each value.
    #[serde(default, rename = "type", skip_serializing_if = "is_default")]
    pub kind: Kind,
    /// Whether a row holds a list of values. If the user has not said, the pages decide.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub multiple: Option<bool>,
    /// The only texts that it may hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<Selector>,
    /// This and the rest only tell a new template which of its columns is meant.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known_as: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    #[default]
    String,
    Integer,
    Number,
    Date,
    Datetime,
    /// The phrases that say so, in lower case. One for no outweighs one for yes.
    Boolean {
        yes: Vec<String>,
        no: Vec<String>,
    },
}

impl Kind {
    /// Its name in a Frictionless table schema.
    pub fn name(&self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Date => "date",
            Self::Datetime => "datetime",
            Self::Boolean { .. } => "boolean",
        }
    }
}

/// What a wish was matched by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ground {
    #[default]
    Name,
    Example,
    Selector,
}

impl Ground {
    pub fn name(self) -> &'static str {
        ["name", "example", "selector"][self as usize]
    }
}

/// How a field's values become those of the wish that it is named after.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Serving {
    /// These four are for people. Extraction reads none of them.
    pub column: String,
    pub by: Ground,
    pub sureness: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner_up: Option<(String, f32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub portion: Portion,
    /// Reads a value as the wish's type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<Derived>,
}

/// What is taken of a cell, in this order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Portion {
    /// Only the value in this place, from 0, or from -1 at the end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<isize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Derived>,
    /// The mark between the values in one text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
}

impl Portion {
    pub fn of<'a>(&self, cell: &[&'a str]) -> Vec<&'a str> {
        let place =
            |item: isize| if item < 0 { cell.len().checked_add_signed(item) } else { Some(item.unsigned_abs()) };
        let items = self.item.map_or(cell, |item| place(item).and_then(|at| cell.get(at..=at)).unwrap_or_default());
        let mut values: Vec<&str> =
            items.iter().map(|&text| self.part.as_ref().map_or(text, |part| part.cut(text))).collect();
        if let Some(mark) = self.split.as_deref().filter(|mark| !mark.is_empty()) {
            values = values.into_iter().flat_map(|text| text.split(mark)).map(str::trim).collect();
        }
        values.retain(|value| !value.is_empty());
        values
    }
}
