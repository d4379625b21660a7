//! The little that the frontier asks of a database, so that one set of statements serves SQLite and PostgreSQL.

use crate::error::Error;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Null,
    Number(i64),
    Text(String),
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Value {
    /// Null reads as 0.
    pub fn number(&self) -> i64 {
        if let Self::Number(number) = self { *number } else { 0 }
    }

    /// Null reads as empty.
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

pub(super) type Row = Vec<Value>;

pub(super) trait Database {
    /// What to call it in a message.
    fn name(&self) -> &str;
    /// Opens a transaction that excludes all others, and returns the time in milliseconds.
    fn begin(&mut self) -> Result<i64, Error>;
    fn has_tables(&mut self) -> Result<bool, Error>;
    fn batch(&mut self, statements: &str) -> Result<(), Error>;
    /// Parameters are written `$1`, `$2` and so on.
    fn query(&mut self, statement: &'static str, parameters: &[Value]) -> Result<Vec<Row>, Error>;
}

/// Runs a statement with bound values.
macro_rules! sql {
    ($database:expr, $statement:expr $(, $value:expr)* $(,)?) => {{
        let parameters: &[$crate::crawl::frontier::database::Value] = &[$($value.into()),*];
        $database.query($statement, parameters)
    }};
}
pub(super) use sql;
