//! The ways in which times of day and their zones are spelt.

use jiff::civil::Time;
use jiff::tz::Offset;

use super::chars::is_letter;
use super::cursor::Cursor;
use super::locale::Kind;

/// A part of the day: its first hour, and the hour after its last.
#[derive(Clone, Copy)]
pub(super) struct Period([i32; 2]);

impl Period {
    /// Of the two hours that a clock face means, the one in this part of the day or nearer to it.
    fn hour(self, face: i8) -> i8 {
        let [first, end] = self.0;
        let distance = |hour: &i8| match i32::from(*hour) {
            hour if (hour - first).rem_euclid(24) < (end - first).rem_euclid(24) => 0,
            hour => (first - hour).rem_euclid(24).min((hour - end).rem_euclid(24) + 1),
        };
        match (face, first, end) {
            (13.., ..) => face,
            // Writers stretch the morning and the afternoon, but not across noon.
            (..=11, 4..12, 5..=12) => face,
            (_, 12..18, 13..=21) => face % 12 + 12,
            _ => std::cmp::min_by_key(face % 12, face % 12 + 12, distance),
        }
    }
}

impl Cursor<'_> {
    pub fn period(&mut self) -> Option<Period> {
        self.attempt(|cursor| {
            let (rest, word) = (cursor.rest(), cursor.word(Kind::Period)?);
            // German has `am` for "on".
            let glue = cursor.language.word(Kind::Glue, rest).filter(|_| rest.starts_with(char::is_lowercase));
            let span = word.number().filter(|_| glue.is_none_or(|glue| glue.length < word.length))?;
            if rest[..word.length].contains('.') || !cursor.language.is_version_1() {
                cursor.sign(".");
            }
            Some(Period([span / 100, span % 100]))
        })
    }

    /// It may follow a dot or a word such as `Uhr`, or be one letter as in `8:10p`.
    fn period_behind(&mut self) -> Option<Period> {
        let after_glue = |cursor: &mut Self| {
            cursor.word(Kind::Glue).map(drop).or_else(|| cursor.letters(|run| run.chars().count() == 1).map(drop));
            cursor.sign(".");
            if cursor.clings() { None } else { cursor.period() }
        };
        let letter = |cursor: &mut Self| {
            let clings = cursor.clings();
            let half = cursor.letters(|run| clings && matches!(run, "a" | "p"))?;
            Some(Period(if half == "a" { [0, 12] } else { [12, 24] }))
        };
        self.period().or_else(|| self.attempt(after_glue)).or_else(|| letter(self))
    }

    fn minutes_and_seconds(&mut self, sign: &str) -> Option<[i8; 2]> {
        let shortest = if sign == "." { 2 } else { 1 };
        let part = |cursor: &mut Self| Some(cursor.sign(sign).and_then(|_| cursor.digits(shortest..=2))?.value as i8);
        let (minute, second) = (part(self)?, self.attempt(part));
        self.attempt(|cursor| second.and(cursor.sign(".")).filter(|_| sign == ":").and_then(|_| cursor.digits(1..=12)));
        Some([minute, second.unwrap_or(0)])
    }

    /// What follows the hour in `20 h 10 min 05 s` and `8時10分`.
    fn spelt_minutes(&mut self) -> Option<[i8; 2]> {
        let is_eastern = self.sign("h時时시点點")? != 'h';
        if self.language.is_version_1() {
            return self.small().filter(|_| !is_eastern).map(|minute| [minute, 0]);
        }
        let unit = |cursor: &mut Self, seconds| {
            cursor.attempt(|cursor| cursor.word(Kind::Unit).filter(|word| word.number() == Some(seconds)))
        };
        let Some(minute) = self.small() else {
            return is_eastern.then(|| [self.sign("半반").map_or(0, |_| 30), 0]);
        };
        let second = unit(self, 60).and_then(|_| self.attempt(|cursor| cursor.small().zip(unit(cursor, 1))));
        Some([minute, second.map_or(0, |(second, _)| second)])
    }

    pub fn time(&mut self) -> Option<Time> {
        let is_recent = !self.language.is_version_1();
        // One Arabic letter is both "p.m." and, after a year, "AD".
        let start = self.rest();
        let ahead = self.period().filter(|_| start.chars().nth(1).is_some_and(is_letter) || !start.starts_with('م'));
        let hour = self.small()?;
        // `12.50` could be a price.
        let dotted = |cursor: &mut Self| {
            let rest = cursor.minutes_and_seconds(".").filter(|_| is_recent)?;
            let is_marked = cursor.sees(Self::period) || cursor.sees(|cursor| cursor.word(Kind::Glue));
            (cursor.language.has_dotted_times() || ahead.is_some() || is_marked).then_some(rest)
        };
        let [minute, second] = (self.attempt(|cursor| cursor.minutes_and_seconds(":")))
            .or_else(|| self.attempt(Self::spelt_minutes))
            .or_else(|| self.attempt(dotted))
            .or_else(|| (is_recent && (1..=12).contains(&hour) && self.sees(Self::period)).then_some([0, 0]))?;
        let period = ahead.or_else(|| self.period_behind());
        // In `8:10–9:30 pm` the first time may be in either half of the day.
        let shared = |cursor: &mut Self| {
            cursor.sign("-–—~").map(drop).or_else(|| cursor.word(Kind::To).map(drop))?;
            cursor.small()?;
            cursor.attempt(|cursor| cursor.minutes_and_seconds(":"));
            cursor.period()
        };
        if period.is_none() && hour <= 12 && self.sees(shared) {
            return None;
        }
        if period.is_none() && self.clings() {
            self.sign(".");
        }
        Time::new(period.map_or(hour, |period| period.hour(hour)), minute, second, 0).ok()
    }

    /// The zone after a time.
    pub fn zone(&mut self) -> Option<Offset> {
        let time = &self.text[..self.at];
        let named = self.letters(|run| matches!(run, "Z" | "UTC" | "GMT")).map(|_| Offset::UTC);
        let clock = time.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, ':' | '.'));
        // `10:00-11:30` is a span of time. An offset follows a zone's name, or a time as machines write it.
        let is_machines = clock.ends_with('T') || time[clock.len()..].matches(':').count() == 2;
        let clings = self.clings();
        let shift = |cursor: &mut Self| {
            let sign = cursor.sign("+-").filter(|_| cursor.clings())?;
            let minutes = match cursor.digits(4..=4) {
                Some(joined) => joined.value / 100 * 60 + joined.value % 100,
                None => {
                    let (hours, colon) = (cursor.small()?, cursor.sign(":"));
                    let is_offset =
                        named.is_some() || if clings { is_machines || sign == '+' } else { colon.is_some() };
                    i32::from(hours) * 60 + i32::from(colon.map_or(Some(0), |_| cursor.small()).filter(|_| is_offset)?)
                }
            };
            let goes_on = cursor.clings() && cursor.rest().starts_with(|c| c == ':' || is_letter(c));
            let seconds = if sign == '+' { 60 * minutes } else { -60 * minutes };
            Offset::from_seconds(seconds).ok().filter(|_| minutes <= 14 * 60 && !goes_on)
        };
        self.attempt(shift).or(named)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Language;

    fn time(tag: &str, text: &str) -> String {
        let mut cursor = Cursor::new(text, 0, Language::of(tag).unwrap());
        let time = cursor.time().map(|time| time.to_string()).unwrap_or_default();
        time + &cursor.zone().map(|zone| zone.to_string()).unwrap_or_default()
    }

    #[test]
    fn only_a_word_moves_the_hour() {
        for text in ["08:10", "08:10.", "8:10 a. m.", "8:10a", "8:10 π.μ.", "午前8時10分", "8.10 Uhr", "8 h 10"] {
            assert_eq!(time("und", text), "08:10:00", "{text}");
        }
        for text in ["8:10 P.M.", "8:10 μ.μ.", "오후 8:10", "晚上8:10", "8:10 م", "8.10pm", "８：１０ ＰＭ", "20:10 pm"]
        {
            assert_eq!(time("und", text), "20:10:00", "{text}");
        }
        assert_eq!([time("en", "12:10 am"), time("de", "12:10 am")], ["00:10:00", "12:10:00"]);
        assert_eq!([time("zh", "凌晨12:10"), time("zh", "中午12:10")], ["00:10:00", "12:10:00"]);
    }

    #[test]
    fn the_end_of_a_span_is_no_zone() {
        assert_eq!(["10:00-11:30", "10:00:00-11:30:00"].map(|text| time("en", text)), ["10:00:00"; 2]);
        assert_eq!(["10:00:00-05:00", "10:00 GMT -5", "10:00 -0500"].map(|text| time("en", text)), ["10:00:00-05"; 3]);
        assert_eq!(time("en", "8:10 - 9:30 pm"), "");
    }
}
