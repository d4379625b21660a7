//! The ways in which dates are spelt.

use super::calendar::{self, Day};
use super::chars::{is_letter, is_unspaced};
use super::cursor::{Cursor, Digits};
use super::locale::{Kind, Language};

/// The months of Iran's calendar are numbered on from this.
const SOLAR_MONTHS: i8 = 100;

/// What a spelling means with the day first, the month first and the year first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Days {
    pub by_order: [Day; 3],
    /// The sign between three numbers whose order the column decides.
    pub open_sign: Option<char>,
}

impl From<Day> for Days {
    fn from(day: Day) -> Self {
        Self { by_order: [day; 3], open_sign: None }
    }
}

#[derive(Clone, Copy)]
struct Month {
    number: Option<i8>,
    is_thai: bool,
}

impl Cursor<'_> {
    fn year(&mut self) -> Option<Digits> {
        self.digits(4..=4).or_else(|| self.attempt(Self::year_of_era))
    }

    /// `令和6`, `พ.ศ. 2567`.
    fn year_of_era(&mut self) -> Option<Digits> {
        let before_first = self.word(Kind::Era)?.number()?;
        self.sign(".");
        let year = self.sign("元").map(|_| 1).or_else(|| Some(self.digits(1..=4)?.value))?;
        Some(Digits { value: before_first + year, length: 4 })
    }

    fn year_after_apostrophe(&mut self) -> Option<Digits> {
        self.sign(",");
        self.sign("'").filter(|_| !self.language.is_version_1())?;
        self.digits(2..=2)
    }

    /// The year of `3-Jan-24` and `3 Jan '24`. With no sign before it, it has to end the date.
    fn short_year(&mut self, month: Month) -> Option<Digits> {
        let sign = self.sign("-/");
        let year = self.attempt(Self::year_after_apostrophe).map(|year| (year, true)).or_else(|| {
            self.sign(".");
            Some((self.digits(2..=2)?, sign.is_some() || month.is_thai))
        });
        let is_last = self.rest().is_empty() || self.sees(|cursor| cursor.glued(Self::time));
        let may_be_bare = is_last && !self.language.is_version_1() && !self.language.date_order().starts_with('y');
        year.filter(|&(_, is_marked)| (is_marked || may_be_bare) && !self.rest().starts_with(':')).map(|(year, _)| year)
    }

    fn month(&mut self) -> Option<Month> {
        let is_thai = self.rest().starts_with(|c| ('ก'..='ไ').contains(&c));
        Some(Month { number: self.word(Kind::Month)?.number().map(|number| number as i8), is_thai })
    }

    fn day(&self, year: Digits, month: Month, day: i8) -> Days {
        let in_month = |number| Day::new(year, [number, day], self.language, month.is_thai);
        // Beside a Gregorian month's name, a year of the Hijra's range is a historical one.
        let is_old = year.length == 4 && (1300..1500).contains(&year.value);
        Days::from(match month.number {
            Some(number @ SOLAR_MONTHS..) if is_old => calendar::solar_hijri(year.value, number - SOLAR_MONTHS, day),
            Some(number) if is_old => Day::new(year, [number, day], Language::version_1(), false),
            Some(number) => in_month(number),
            None if in_month(1) == Day::Impossible => Day::Impossible,
            None => Day::Vague,
        })
    }

    /// `2024-01-03`, `2024年1月3日`.
    fn numbers_from_year(&mut self) -> Option<Days> {
        let korean = |cursor: &mut Self| cursor.digits(2..=2).filter(|_| cursor.text[cursor.at..].starts_with('년'));
        let year = self.year().or_else(|| korean(self))?;
        let sign = self.sign("-/.年년")?;
        let month = self.small()?;
        let has_units = !sign.is_ascii();
        self.sign("-/.月월").filter(|&second| if has_units { !second.is_ascii() } else { second == sign })?;
        let day = self.small()?;
        if has_units {
            self.sign("日일号號");
        }
        let in_order = |pair| Day::new(year, pair, self.language, false);
        // A few languages have the day between the year and the month.
        let is_doubtful = self.language.date_order() == "ydm" && day <= 12 && day != month;
        Some(if is_doubtful { Day::Vague } else { in_order([month, day]) }.into())
    }

    /// `03/01/2024`, `24. 1. 3.`
    fn numbers_in_any_order(&mut self) -> Option<Days> {
        let is_recent = !self.language.is_version_1();
        let (first, sign) = (self.digits(1..=2)?, self.sign("-/.")?);
        let is_spaced = !self.clings();
        let second = self.digits(1..=2)?;
        let third = self.sign("-/.").filter(|&again| again == sign).and_then(|_| self.digits(1..=4))?;
        let is_short = third.length < 4 && first.length + second.length + third.length < 6;
        let is_marked = || {
            is_spaced
                || (second.length == 2 && second.value < 10)
                || self.sees(|cursor| cursor.glued(Self::time))
                || self.sees(|cursor| cursor.word(Kind::Glue))
        };
        let is_version = sign != '/' && is_short && !(is_recent && is_marked());
        let day = |year, month: Digits, day: Digits| match day.length {
            ..=2 => Day::new(year, [month.value as i8, day.value as i8], self.language, false),
            _ => Day::Impossible,
        };
        let by_order = [day(third, second, first), day(third, first, second), day(first, second, third)];
        match () {
            () if is_version => None,
            () if is_recent => Some(Days { by_order, open_sign: Some(sign) }),
            // Version 1 took dots to mean that the day is first, whatever the column's order.
            () if sign == '.' => Some(by_order[0].into()),
            () => Some(Days { by_order: [by_order[0], by_order[1], Day::Impossible], open_sign: Some(sign) }),
        }
    }

    fn day_first(&mut self) -> Option<Days> {
        let (day, month) = (self.small()?, self.glued(Self::month)?);
        let of_era = |cursor: &mut Self| {
            cursor.sign(".");
            cursor.year_of_era()
        };
        let year = self.attempt(of_era).or_else(|| self.glued(Self::year)).or_else(|| self.short_year(month))?;
        Some(self.day(year, month, day))
    }

    fn month_first(&mut self) -> Option<Days> {
        let is_english = || {
            Language::main()
                .take(1)
                .any(|english| english.word(Kind::Month, self.rest()).is_some_and(|word| word.is_own))
        };
        let is_plain = self.language.word(Kind::Month, self.rest())?.is_own || is_english();
        let (month, day) = (self.month()?, self.glued(Self::small)?);
        // `Pro 11 2021` is a tablet, though `pro` is a month in Prague.
        let has_comma = self.rest().starts_with(',');
        let year = self.glued(Self::year).or_else(|| self.year_after_apostrophe()).filter(|_| is_plain || has_comma)?;
        Some(self.day(year, month, day))
    }

    fn year_first(&mut self) -> Option<Days> {
        let year = self.year()?;
        let month_and_day = |cursor: &mut Self| Some((cursor.glued(Self::month)?, cursor.glued(Self::small)?));
        let day_and_month = |cursor: &mut Self| {
            let day =
                cursor.glued(Self::small).filter(|_| matches!(cursor.language.base(), "lv" | "kk" | "ky" | "ug"))?;
            Some((cursor.glued(Self::month)?, day))
        };
        let (month, day) = self.attempt(month_and_day).or_else(|| day_and_month(self))?;
        Some(self.day(year, month, day))
    }

    fn date(&mut self) -> Option<Days> {
        let forms =
            [Self::numbers_from_year, Self::numbers_in_any_order, Self::day_first, Self::month_first, Self::year_first];
        forms.into_iter().find_map(|form| self.attempt(form))
    }

    /// A date, with the weekday that may lead it.
    pub fn weekday_and_date(&mut self) -> Option<Days> {
        self.date().or_else(|| {
            self.word(Kind::Weekday)?;
            (0..2).map_while(|_| self.sign(".,၊")).count();
            self.date().or_else(|| self.language.word(Kind::Glue, self.rest()).and_then(|_| self.glued(Self::date)))
        })
    }

    /// `, Thursday`, `(木)`, `星期四`.
    pub fn weekday_behind(&mut self) -> Option<()> {
        for _ in 0..4 {
            if self.sees(|cursor| cursor.word(Kind::Weekday)) {
                break;
            }
            self.sign(".,(၊").map(drop).or_else(|| self.word(Kind::Glue).map(drop))?;
        }
        let (is_bracketed, rest) = (self.text[..self.at].ends_with(['(', '（']), self.rest());
        let name = &rest[..self.word(Kind::Weekday)?.length];
        // `Sam` and `金子` are people.
        let is_long = name.chars().count() > if name.starts_with(is_unspaced) { 1 } else { 3 };
        match is_bracketed {
            true => self.sign(")").map(drop),
            false => (is_long && (!self.clings() || !self.rest().starts_with(is_letter) || self.sees(Self::time)))
                .then_some(()),
        }
    }
}
