//! Turns a year, month and day as a page counts them into a Gregorian date.

use jiff::Span;
use jiff::civil::Date;

use super::cursor::Digits;
use super::locale::Language;

/// Two-digit years from here on are in the twentieth century, as POSIX has it.
const PIVOT_YEAR: i32 = 69;
/// From here to the pivot, a birthday and a due date are as likely.
const FIRST_DOUBTFUL_YEAR: i32 = 45;
const BUDDHIST_SHIFT: i32 = 543;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Day {
    Known(Date),
    /// It is a date, but its century, calendar or month is in doubt.
    Vague,
    Impossible,
}

impl Day {
    /// `is_buddhist` says that the words of the date are Thai, whatever the language.
    pub fn new(year: Digits, [month, day]: [i8; 2], language: Language, is_buddhist: bool) -> Self {
        let is_buddhist = is_buddhist || matches!(language.base(), "th" | "lo" | "km");
        let gregorian = |year: i32| Date::new(year as i16, month, day).map_or(Self::Impossible, Self::Known);
        let vague = || {
            if gregorian(2000) == Self::Impossible && (month, day) != (2, 30) { Self::Impossible } else { Self::Vague }
        };
        let is_recent = !language.is_version_1();
        match (year.length, year.value) {
            (2, year @ 43..80) if is_buddhist => gregorian(2500 + year - BUDDHIST_SHIFT),
            (2, FIRST_DOUBTFUL_YEAR..PIVOT_YEAR) if is_recent => vague(),
            (2, year) => gregorian(year + if year < PIVOT_YEAR { 2000 } else { 1900 }),
            (4, year @ 2300..2700) if is_buddhist => gregorian(year - BUDDHIST_SHIFT),
            (4, year @ 1300..1500) if language.base() == "fa" => solar_hijri(year, month, day),
            (4, 1300..1500) if matches!(language.base(), "ar" | "ur" | "ps" | "ckb" | "und") => vague(),
            (4, 2050..) if language.base() == "ne" => vague(),
            (4, year @ 1000..2200) => gregorian(year),
            _ => Self::Impossible,
        }
    }

    pub fn known(self) -> Option<Date> {
        if let Self::Known(date) = self { Some(date) } else { None }
    }
}

/// Iran's calendar, by its cycle of 33 years.
pub(super) fn solar_hijri(year: i32, month: i8, day: i8) -> Day {
    let days_before = |year: i32| 365 * year + (8 * year + 21) / 33;
    let (month, day) = (i32::from(month), i32::from(day));
    let place = 30 * (month - 1) + (month - 1).min(6) + day - 1;
    let fits = (1..=12).contains(&month) && (1..=30 + i32::from(month <= 6)).contains(&day);
    if !fits || days_before(year) + place >= days_before(year + 1) {
        return Day::Impossible;
    }
    let since_1400 = Span::new().days(days_before(year) - days_before(1400) + place);
    Day::Known(jiff::civil::date(2021, 3, 21).saturating_add(since_1400))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(tag: &str, year: &str, pair: [i8; 2]) -> String {
        let year = Digits { value: year.parse().unwrap(), length: year.len() };
        Day::new(year, pair, Language::of(tag).unwrap(), false).known().map(|day| day.to_string()).unwrap_or_default()
    }

    #[test]
    fn other_calendars_are_converted_or_left_alone() {
        assert_eq!(["2567", "67", "2024", "24"].map(|year| day("th", year, [2, 29])), ["2024-02-29"; 4]);
        assert_eq!([day("fa", "1403", [12, 30]), day("fa", "1357", [11, 22])], ["2025-03-20", "1979-02-11"]);
        assert_eq!([day("fa", "1402", [12, 30]), day("ar", "1445", [6, 21]), day("en", "2567", [1, 3])], [""; 3]);
    }

    #[test]
    fn a_short_year_needs_a_likely_century() {
        assert_eq!(["24", "55", "85"].map(|year| day("en", year, [1, 3])), ["2024-01-03", "", "1985-01-03"]);
    }
}
