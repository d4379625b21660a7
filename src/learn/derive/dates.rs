//! Decides in which language and order a column's dates are read.

use rustc_hash::FxHashSet;

use super::is_most;
use crate::learn::stats::spread;
use crate::value::{Language, Order, Reading, SpeltDate};

/// So many values are read in each language.
const COMPARED_VALUES: usize = 48;

/// How to read the column, if it is one of dates. `language` is from [`language_of_words`].
pub(super) fn reading(values: &[&str], language: Language) -> Option<Reading> {
    let dates: Vec<SpeltDate> = values.iter().filter_map(|value| SpeltDate::whole(value, language)).collect();
    let order = order(&dates, language)?;
    if !is_most(dates.iter().filter(|date| date.day(order).is_some()).count(), values) {
        return None;
    }
    let zoned = dates.iter().filter(|date| date.zone.is_some()).count();
    Some(match dates.iter().all(|date| date.time.is_some()) {
        true if zoned == dates.len() => Reading::Utc(order),
        true if zoned == 0 => Reading::Datetime(order),
        _ => Reading::Date(order),
    })
}

/// The page's language, unless the words in the column's dates are another's.
pub(super) fn language_of_words(values: &[&str], page: Language) -> Language {
    let mut values = spread(values.to_vec(), COMPARED_VALUES);
    let all = values.len();
    values.retain(|value| SpeltDate::find(value, page).is_some());
    let dates = |language| values.iter().filter_map(move |value| SpeltDate::find(value, language));
    // A word after the time may be a p.m. that the language does not know.
    let is_explained = |value: &&str| {
        SpeltDate::find(value, page).is_some_and(|date| {
            !date.is_foreign && (date.time.is_none() || !value[date.range.end..].contains(char::is_alphabetic))
        })
    };
    if values.len() * 2 < all || values.iter().all(is_explained) {
        return page;
    }
    let fit = |language| {
        let own = dates(language).filter(|date| !date.is_foreign);
        own.fold((0, 0), |(count, timed), date| (count + 1, timed + usize::from(date.has_period)))
    };
    let fits: Vec<_> = [page].into_iter().chain(Language::main()).map(|language| (fit(language), language)).collect();
    let best = fits.iter().map(|(fit, _)| *fit).max().filter(|(count, _)| *count == values.len());
    let able: Vec<Language> =
        fits.iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, language)| *language).collect();
    let cells = |language| dates(language).map(|date| (date.day(Order::DayFirst), date.time)).collect::<Vec<_>>();
    match able[..] {
        [first, ..] if first == page => page,
        [only] => only,
        // `listopada` alone is October or November. Where the choice changes nothing, none is made.
        [first, ..] if cells(first) != cells(page) && able.iter().all(|&other| cells(other) == cells(first)) => first,
        _ => page,
    }
}

/// The one order in which all are dates, or else the language's.
fn order(dates: &[SpeltDate], language: Language) -> Option<Order> {
    let Some(sign) = dates.iter().find_map(SpeltDate::open_sign) else { return Some(Order::Unknown) };
    let fits = |order: Order| dates.iter().all(|date| date.fits(order));
    let habit = language.date_order();
    if fits(Order::YearFirst) {
        match habit.strip_prefix("ymd") {
            Some(signs) if signs.is_empty() || signs.contains(sign) => return Some(Order::YearFirst),
            Some(_) => return None,
            None if !matches!(habit, "dmy" | "mdy") && opens_with_years(dates) => return None,
            None => {}
        }
    }
    match (fits(Order::DayFirst), fits(Order::MonthFirst), habit) {
        (false, false, _) => None,
        (true, false, _) | (true, true, "dmy") => Some(Order::DayFirst),
        (false, true, _) => Some(Order::MonthFirst),
        // Those who put the month first seldom write dots.
        (true, true, _) if sign == '.' => (habit != "mdy").then_some(Order::DayFirst),
        (true, true, "mdy") => Some(Order::MonthFirst),
        (true, true, _) => Some(Order::Unknown).filter(|&order| fits(order)),
    }
}

/// Days vary more than years do, so in `24.01.03` and `24.02.17` the day is not first.
fn opens_with_years(dates: &[SpeltDate]) -> bool {
    let days = || dates.iter().filter(|date| date.open_sign().is_some()).filter_map(|date| date.day(Order::YearFirst));
    let firsts: FxHashSet<i16> = days().map(|day| day.year()).collect();
    let lasts: FxHashSet<i8> = days().map(|day| day.day()).collect();
    firsts.len() < lasts.len()
        && firsts.iter().max().zip(firsts.iter().min()).is_some_and(|(max, min)| max - min < 8 && *max > 2012)
}
