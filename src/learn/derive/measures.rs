//! Decides whether a column holds ratings or durations.

use super::{Typed, is_most};
use crate::learn::stats::commonest;
use crate::value::{Duration, Language, Rating, Reading, TimeUnit};

/// What things are rated out of. `3/4` is likelier a size, and `3 of 12` a place in a list.
const BESTS: [i64; 4] = [5, 10, 20, 100];

/// `values` are plain.
pub(super) fn ratings(values: &[&str], language: Language) -> Option<Typed> {
    let bests = values.iter().filter_map(|value| Some(Rating::parse(value, language)?.best));
    let (best, count, share) = commonest(bests)?;
    let is_rated = is_most(count, values) && share > 0.95 && BESTS.contains(&best);
    is_rated.then(|| vec![("number".to_owned(), Reading::OutOf(best))])
}

/// `values` are plain. A column that is all in hours, days or seconds is better a number in that unit.
pub(super) fn durations(values: &[&str], language: Language) -> Option<Typed> {
    let durations: Vec<Duration> = values.iter().filter_map(|value| Duration::parse(value, language)).collect();
    let finest = durations.iter().map(|duration| duration.finest).min()?;
    let is_mixed = durations.iter().any(|duration| duration.finest != finest || duration.is_compound);
    let is_timed = (is_mixed || finest == 60) && durations.iter().any(|duration| duration.is_certain);
    // `1,440 min` is no small number, so only a column of numbers reads it.
    let has_groups = !is_mixed && values.iter().any(|value| value.contains(','));
    let are_minutes = finest > 1 || durations.iter().all(|duration| duration.count(TimeUnit::Minutes).is_some());
    let (suffix, unit) = if are_minutes { ("minutes", TimeUnit::Minutes) } else { ("seconds", TimeUnit::Seconds) };
    let read = durations.iter().filter(|duration| duration.count(unit).is_some()).count();
    (is_timed && !has_groups && is_most(read, values)).then(|| vec![(suffix.to_owned(), Reading::Duration(unit))])
}
