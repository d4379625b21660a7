//! Decides which columns a field's values give, and by which convention they are read.

mod dates;
mod language;
mod literals;
mod marks;
mod measures;
mod numbers;
mod split;
#[cfg(test)]
mod tests;

use crate::text::words::names_code;
use crate::value::{Cut, Derived, Language, Quantity, Reading, SpeltDate, plain_text};
pub(crate) use language::language_of;
pub(crate) use literals::fractions;

/// The rest may be `n/a` or `sold out`.
const TYPED_SHARE: f32 = 0.75;

/// The typed columns of some values, each with the ending of its name.
type Typed = Vec<(String, Reading)>;

/// What is known of how a column was written, apart from its values.
#[derive(Clone, Copy)]
pub(crate) struct Writing {
    pub language: Language,
    /// Embedded data has its numbers as machines write them, whatever the page's language.
    pub is_shown: bool,
}

/// The derived columns of the field `name`: its parts, and then what is typed.
pub(crate) fn derive(name: &str, values: &[&str], writing: Writing) -> Vec<Derived> {
    let dated = dates::language_of_words(values, writing.language);
    let whole = typed(name, values, writing, dated);
    if !whole.is_empty() || matches!(kind_of_values(values, dated), Some("phone" | "url" | "email")) {
        return whole;
    }
    let (mut texts, mut types) = (Vec::new(), Vec::new());
    let parts = split::parts(values, dated);
    let fallback = |place: usize| if parts.len() == 1 { "part".to_owned() } else { format!("part_{}", place + 1) };
    for (place, part) in parts.iter().enumerate() {
        let label = kind_of_values(&part.values, dated).map(str::to_owned).or(part.label.clone());
        let name =
            format!("{name}_{}", label.filter(|label| !name.ends_with(label)).unwrap_or_else(|| fallback(place)));
        let language = part.cuts.iter().any(Cut::needs_language).then_some(dated);
        let cuts = || part.cuts.clone();
        // A column has one language, for its cuts and its reading.
        let writing = Writing { language: language.unwrap_or(writing.language), ..writing };
        match &typed(&name, &part.values, writing, dated)[..] {
            // Bare digits say nothing that their number does not.
            [number] if part.values.iter().all(|value| value.bytes().all(|byte| byte.is_ascii_digit())) => {
                texts.push(Derived { name, cuts: cuts(), ..number.clone() });
            }
            typed => {
                types.extend(typed.iter().map(|typed| Derived { cuts: cuts(), ..typed.clone() }));
                texts.push(Derived { name, cuts: cuts(), reading: Reading::Text, language });
            }
        }
    }
    texts.into_iter().chain(types).collect()
}

/// Whether the text is a date, perhaps with its time, and nothing else.
pub(crate) fn is_date(text: &str) -> bool {
    text.len() <= 60 && SpeltDate::whole(text, Language::unknown()).is_some()
}

/// A name for a column, where its values alone give one.
pub(crate) fn kind_of_values(values: &[&str], language: Language) -> Option<&'static str> {
    let mostly = |test: &dyn Fn(&str) -> bool| {
        let misses = values.iter().filter(|value| !test(value)).take(values.len() / 4 + 1).count();
        is_most(values.len() - misses, values)
    };
    let is_phone = |value: &str| {
        let digits = value.bytes().filter(u8::is_ascii_digit).count();
        (10..=13).contains(&digits)
            && (value.starts_with(['+', '(']) || value.split(['-', '.', ' ']).map(str::len).eq([3, 3, 4]))
            && !value.contains(char::is_alphabetic)
    };
    type Test<'a> = &'a dyn Fn(&str) -> bool;
    let tests: [(&str, Test<'_>); 5] = [
        ("url", &|value| {
            ["http://", "https://", "www."].iter().any(|scheme| value.starts_with(scheme)) && !value.contains(' ')
        }),
        ("email", &|value| value.contains('@') && value.contains('.') && !value.contains(' ')),
        ("price", &|value| {
            Quantity::parse(&plain_text(value), language, false).is_some_and(|quantity| quantity.currency.is_some())
        }),
        ("date", &|value| SpeltDate::whole(value, language).is_some()),
        ("phone", &is_phone),
    ];
    tests.into_iter().find(|(_, test)| mostly(test)).map(|(kind, _)| kind)
}

fn is_most(count: usize, values: &[&str]) -> bool {
    count > 0 && count as f32 >= TYPED_SHARE * values.len() as f32
}

/// `dated` is the language of the column's dates.
fn typed(name: &str, values: &[&str], writing: Writing, dated: Language) -> Vec<Derived> {
    let columns = |typed: Typed, language| {
        let column = |(suffix, reading)| Derived {
            name: format!("{name}_{suffix}"),
            cuts: Vec::new(),
            reading,
            language: Some(language),
        };
        typed.into_iter().map(column).collect()
    };
    if !is_most(values.iter().filter(|value| value.contains(char::is_numeric)).count(), values) {
        return Vec::new();
    }
    if let Some(reading) = dates::reading(values, dated) {
        return columns(vec![("iso".to_owned(), reading)], dated);
    }
    if names_code(name) {
        return Vec::new();
    }
    let plain: Vec<_> = values.iter().map(|value| plain_text(value)).collect();
    let (values, language): (Vec<&str>, _) = (plain.iter().map(|value| &**value).collect(), writing.language);
    let habits = if writing.is_shown { language } else { Language::unknown() };
    let typed = measures::durations(&values, language)
        .or_else(|| measures::ratings(&values, language))
        .or_else(|| numbers::readings(name, &values, language, habits));
    columns(typed.unwrap_or_default(), language)
}
