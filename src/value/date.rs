//! Finds a date, and the time beside it, in a text.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::date_grammar::{Cursor, Token, tokens};
use super::locale;

/// How a column reads `03/04/2020`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
    /// No date of the column has told, so one that needs the order has no value.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct SpeltDate {
    pub range: Range<usize>,
    year: i16,
    /// The month and the day, or else two numbers whose order the column decides.
    pair: [i8; 2],
    is_ordered: bool,
    pub time: Option<Time>,
    pub zone: Option<Offset>,
}

impl SpeltDate {
    /// The first date of the text, with the weekday before it and the time beside it.
    pub fn find(text: &str) -> Option<Self> {
        if !text.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let tokens = tokens(text);
        (0..tokens.len()).find_map(|start| Self::at(&tokens, start))
    }

    fn at(tokens: &[Token<'_>], start: usize) -> Option<Self> {
        let end_of = |token: &Token<'_>| token.start + token.text.len();
        let is_inside_code = start.checked_sub(1).map(|before| &tokens[before]).is_some_and(|before| {
            end_of(before) == tokens[start].start && (before.text.is_ascii() && !"([:,|".contains(before.text))
        });
        let mut cursor = Some(Cursor { tokens, at: start }).filter(|_| !is_inside_code)?;
        let date = |cursor: &mut Cursor<'_>| {
            cursor.date().or_else(|| {
                cursor.take(|word| locale::is_weekday(word).then_some(()))?;
                (0..2).map_while(|_| cursor.one_of(&[".", ","])).count();
                cursor.date()
            })
        };
        let ahead = cursor.attempt(Cursor::time).inspect(|_| cursor.skip_glue());
        let (year, pair, is_ordered) = date(&mut cursor)?;
        let time = ahead.or_else(|| cursor.attempt(Cursor::time)).or_else(|| cursor.glued(Cursor::time));
        let zone = time.and_then(|_| cursor.zone());
        let range = tokens[start].start..end_of(&tokens[cursor.at - 1]);
        let found = Self { range, year, pair, is_ordered, time, zone };
        found.day(Order::DayFirst).or(found.day(Order::MonthFirst)).map(|_| found)
    }

    /// The date, if the text says little else. A zone's name or `o'clock` may follow it.
    pub fn whole(text: &str) -> Option<Self> {
        let date = Self::find(text)?;
        let is_slight = |rest: &str| rest.chars().count() <= 6 && !rest.contains(|c: char| c.is_ascii_digit());
        (is_slight(&text[..date.range.start]) && is_slight(&text[date.range.end..])).then_some(date)
    }

    pub fn day(&self, order: Order) -> Option<Date> {
        let [first, second] = self.pair;
        match order {
            Order::DayFirst if !self.is_ordered => Date::new(self.year, second, first).ok(),
            Order::Unknown if !self.is_ordered && first != second => None,
            _ => Date::new(self.year, first, second).ok(),
        }
    }

    pub fn local(&self, order: Order) -> Option<DateTime> {
        Some(self.day(order)?.to_datetime(self.time?))
    }

    pub fn instant(&self, order: Order) -> Option<Timestamp> {
        self.zone?.to_timestamp(self.local(order)?).ok()
    }
}
