//! The words of dates and amounts in the web's main languages, from the GNU C Library's locale data.
//!
//! Saved wrappers read their numbers and dates by these words, so the data's version is pinned.

use std::sync::LazyLock;

use pure_rust_locales as locales;
use rustc_hash::{FxHashMap, FxHashSet};

struct Locale {
    months: [Option<&'static [&'static str]>; 4],
    weekdays: [&'static [&'static str]; 2],
    meridiems: &'static [&'static str],
    symbol: &'static str,
    code: &'static str,
    decimal: &'static str,
}

macro_rules! locales {
    ($($name:ident)*) => {
        &[$({
            use locales::$name::{LC_MONETARY as money, LC_TIME as time};
            Locale {
                months: [Some(time::MON), Some(time::ABMON), time::ALT_MON, time::AB_ALT_MON],
                weekdays: [time::DAY, time::ABDAY],
                meridiems: time::AM_PM,
                symbol: money::CURRENCY_SYMBOL,
                code: money::INT_CURR_SYMBOL,
                decimal: money::MON_DECIMAL_POINT,
            }
        }),*]
    };
}

const LOCALES: &[Locale] = locales!(
    en_US en_GB en_IE en_CA en_AU en_NZ en_IN en_SG en_PH en_NG de_DE de_AT de_CH fr_FR es_ES es_MX pt_BR pt_PT it_IT
    nl_NL ca_ES pl_PL cs_CZ sk_SK hu_HU ro_RO bg_BG ru_RU uk_UA sr_RS el_GR tr_TR sv_SE da_DK nb_NO fi_FI id_ID ms_MY
    vi_VN th_TH hi_IN he_IL ar_EG zh_CN zh_TW zh_HK ja_JP ko_KR
);

fn key(word: &str) -> String {
    word.trim().trim_end_matches('.').to_lowercase()
}

/// A word that means two different months means none.
static MONTHS: LazyLock<FxHashMap<String, Option<i8>>> = LazyLock::new(|| {
    let mut months = FxHashMap::default();
    let lists = LOCALES.iter().flat_map(|locale| locale.months).flatten();
    for (name, month) in lists.flat_map(|names| names.iter().zip(1..)) {
        let known = months.entry(key(name)).or_insert(Some(month));
        *known = known.filter(|&known| known == month);
    }
    months
});

static WEEKDAYS: LazyLock<FxHashSet<String>> =
    LazyLock::new(|| LOCALES.iter().flat_map(|locale| locale.weekdays).flatten().map(|day| key(day)).collect());

static MERIDIEMS: LazyLock<FxHashMap<String, bool>> = LazyLock::new(|| {
    let words = LOCALES.iter().flat_map(|locale| locale.meridiems.iter().zip([false, true]));
    words.map(|(word, is_afternoon)| (key(word), is_afternoon)).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Currency {
    /// The ISO 4217 code, or the sign where several currencies share it.
    pub name: &'static str,
    /// The decimal mark, if all who use the sign agree on it.
    pub decimal: Option<char>,
}

static CURRENCIES: LazyLock<FxHashMap<String, Currency>> = LazyLock::new(|| {
    let mut currencies = FxHashMap::default();
    for locale in LOCALES {
        let own = Currency { name: locale.code.trim(), decimal: locale.decimal.chars().next() };
        let sign = locale.symbol.trim_end_matches('.');
        // The yen sign has a narrow form too, and `US$` is a dollar spelt out.
        let known = currencies.entry(sign.replace('￥', "¥")).or_insert(own);
        known.decimal = known.decimal.filter(|_| known.decimal == own.decimal);
        if known.name != own.name {
            known.name = if sign == "￥" { "¥" } else { sign };
        }
        if sign == "$" {
            currencies.insert(format!("{}$", &own.name[..2]), own);
        }
        currencies.entry(own.name.to_owned()).or_insert(Currency { decimal: None, ..own });
    }
    currencies
});

pub(super) fn month(word: &str) -> Option<i8> {
    let word = key(word);
    // `Sept` is neither the name nor its usual short form.
    let shortened = || MONTHS.get(word.get(..3).filter(|_| word.len() == 4)?).filter(|_| is_month_stem(&word));
    *MONTHS.get(&word).or_else(shortened)?
}

fn is_month_stem(word: &str) -> bool {
    locales::en_US::LC_TIME::MON.iter().any(|name| key(name).starts_with(word))
}

pub(super) fn is_weekday(word: &str) -> bool {
    // Swedish shortens Wednesday to "on".
    Some(key(word)).is_some_and(|word| word != "on" && WEEKDAYS.contains(&word))
}

/// Whether the word puts an hour after noon, if it speaks of that at all.
pub(super) fn is_afternoon(word: &str) -> Option<bool> {
    MERIDIEMS.get(&key(word)).copied()
}

pub(super) fn currency(sign: &str) -> Option<Currency> {
    CURRENCIES.get(&sign.trim_end_matches('.').replace('￥', "¥")).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_are_those_of_version_1() {
        let mut entries: Vec<String> = WEEKDAYS.iter().cloned().collect();
        entries.extend(MONTHS.iter().map(|entry| format!("{entry:?}")));
        entries.extend(MERIDIEMS.iter().map(|entry| format!("{entry:?}")));
        entries.extend(CURRENCIES.iter().map(|entry| format!("{entry:?}")));
        entries.sort();
        assert_eq!(xxhash_rust::xxh3::xxh3_64(entries.concat().as_bytes()), 14_951_165_128_586_959_861);
    }

    #[test]
    fn a_word_that_joins_fields_is_no_weekday() {
        assert!(
            is_weekday("Mon") && !"by On at in from von am um vom par por em da door op".split(' ').any(is_weekday)
        );
    }
}
