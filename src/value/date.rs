//! Finds a date, and the time beside it, in a text.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::calendar::Day;
use super::chars::{is_blank, is_digit, is_letter};
use super::cursor::Cursor;
use super::date_grammar::Days;
use super::locale::{Kind, Language};

/// A date further into a text than so many words, numbers and signs is a part of its story.
const MAX_STEPS: usize = 120;
/// No date has more characters before its first number, or between that and its second.
const MAX_LEAD: usize = 32;
/// Of a date with its weekday and time, in a script of three bytes a letter.
const MAX_BYTES: usize = 200;

/// How a column reads `03/04/20`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
    YearFirst,
    /// No date of the column has told, so one that needs the order has no value.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct SpeltDate {
    pub range: Range<usize>,
    days: Days,
    pub time: Option<Time>,
    pub zone: Option<Offset>,
    /// Whether it has a word that is not its language's own.
    pub is_foreign: bool,
    /// Whether a word such as `p.m.` stands with its time.
    pub has_period: bool,
}

/// Where the words and numbers start that are not the tail of a code such as `v2.1` or `A-3`.
fn starts(text: &str) -> impl Iterator<Item = usize> {
    let class = |c: char| if is_digit(c) { 1 } else { 2 * u8::from(is_letter(c)) };
    let mut last = (' ', 0);
    let steps = text.char_indices().filter_map(move |(at, c)| {
        let own = class(c);
        let (before, earlier) = std::mem::replace(&mut last, (c, own));
        let is_free = !before.is_ascii_graphic() || "([:,|".contains(before);
        (!is_blank(c) && (own == 0 || own != earlier)).then_some((at, own != 0 && is_free))
    });
    steps.take(MAX_STEPS).filter_map(|(at, is_start)| is_start.then_some(at))
}

/// The first number that another one follows soon, as in every date. Most texts have none, and so cost little.
fn close_numbers(text: &str) -> Option<usize> {
    let (mut number, mut gap) = (None, usize::MAX);
    for (at, c) in text.char_indices() {
        match (is_digit(c), gap) {
            (false, _) => gap = gap.saturating_add(1),
            (true, 0) => {}
            (true, ..=MAX_LEAD) => return number,
            (true, _) => (number, gap) = (Some(at), 0),
        }
    }
    None
}

impl SpeltDate {
    /// The first date of the text, with the weekday and the time beside it.
    pub fn find(text: &str, language: Language) -> Option<Self> {
        let mut digit = close_numbers(text)?;
        let near_digits = starts(text).map_while(|start| {
            if digit < start {
                digit = start + close_numbers(&text[start..])?;
            }
            Some(text[start..digit].chars().nth(MAX_LEAD).is_none().then_some(start))
        });
        near_digits.flatten().find_map(|start| Self::at(Cursor::new(text, start, language)))
    }

    fn at(mut cursor: Cursor<'_>) -> Option<Self> {
        let (start, language) = (cursor.at, cursor.language);
        // The date has the first claim on `13.12.2028`, which opens like a time.
        let (ahead, days) = cursor.attempt(Cursor::weekday_and_date).map(|days| (None, days)).or_else(|| {
            let time = cursor.time()?;
            Some((
                Some(time),
                cursor.attempt(Cursor::weekday_and_date).or_else(|| cursor.glued(Cursor::weekday_and_date))?,
            ))
        })?;
        if !language.is_version_1() {
            cursor.attempt(Cursor::weekday_behind);
        }
        let time = ahead.or_else(|| cursor.attempt(Cursor::time)).or_else(|| cursor.glued(Cursor::time));
        let zone = time.and_then(|_| cursor.zone());
        let orders = if language.date_order().starts_with("ymd") { 3 } else { 2 };
        let is_date = days.by_order[..orders].iter().any(|&day| day != Day::Impossible);
        is_date.then_some(Self {
            range: start..cursor.at,
            days,
            time,
            zone,
            is_foreign: cursor.has_borrowed,
            has_period: cursor.has_period,
        })
    }

    /// The date, if the text says little else. A zone's name or `o'clock` may follow it.
    pub fn whole(text: &str, language: Language) -> Option<Self> {
        let date = Some(text).filter(|text| text.len() <= MAX_BYTES).and_then(|text| Self::find(text, language))?;
        let is_slight = |rest: &str| {
            let mut cursor = Cursor::new(rest, 0, language);
            let rest = cursor.word(Kind::Glue).map_or(rest, |_| cursor.rest());
            rest.chars().count() <= 6 && !rest.contains(is_digit)
        };
        (is_slight(&text[..date.range.start]) && is_slight(&text[date.range.end..])).then_some(date)
    }

    /// The sign between its numbers, if their order is the column's to decide.
    pub fn open_sign(&self) -> Option<char> {
        self.days.open_sign
    }

    fn in_order(&self, order: Order) -> Day {
        let [day_first, month_first, year_first] = self.days.by_order;
        match order {
            Order::DayFirst => day_first,
            Order::MonthFirst => month_first,
            Order::YearFirst => year_first,
            Order::Unknown if day_first == month_first && [day_first, Day::Impossible].contains(&year_first) => {
                day_first
            }
            Order::Unknown => Day::Impossible,
        }
    }

    /// Whether it is a date in this order, even if one in doubt.
    pub fn fits(&self, order: Order) -> bool {
        self.in_order(order) != Day::Impossible
    }

    pub fn day(&self, order: Order) -> Option<Date> {
        self.in_order(order).known()
    }

    pub fn local(&self, order: Order) -> Option<DateTime> {
        Some(self.day(order)?.to_datetime(self.time?))
    }

    pub fn instant(&self, order: Order) -> Option<Timestamp> {
        self.zone?.to_timestamp(self.local(order)?).ok()
    }
}
