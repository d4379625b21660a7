//! What each language calls months, scales, units and currencies, and how it writes numbers and dates.
//!
//! `cldr.txt` is generated, and `usage.txt` adds what pages write and CLDR lacks. `version_1.txt` has the words of
//! columns that name no language. Saved wrappers read by all three, so a test pins them.
//!
//! Their lines have tabs between the fields. `@tag` opens a locale. It may go on with the decimal mark, the order of a
//! numeric date, the sign in a time of day, and the currency as `code|sign`; a `?` says that the language's regions
//! differ. Any other line has a [`Kind`], and then groups of `meaning=word|word`. `@und` holds for every language.

mod words;

use std::fmt;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(super) use words::Kind;
use words::{AMBIGUOUS, Entry, Words, entries};

const FILES: [&str; 3] = [include_str!("cldr.txt"), include_str!("usage.txt"), include_str!("version_1.txt")];

/// The web's main languages. Their words are understood on any page, as far as they agree.
const MAIN: &str = "en de fr es pt it nl ca pl cs sk hr sl bs hu ro bg ru uk be sr mk el tr sv da nb fi is et lv lt sq \
                    id ms vi th hi bn ta te mr ur he ar fa ka hy az kk zh ja ko";
const ALIASES: [(&str, &str); 6] =
    [("iw", "he"), ("in", "id"), ("tl", "fil"), ("jp", "ja"), ("kr", "ko"), ("cz", "cs")];

#[derive(Default)]
struct Locale {
    tag: &'static str,
    habits: [&'static str; 4],
    /// Its lines in each file.
    sections: Vec<&'static str>,
    words: OnceLock<Words>,
}

static LOCALES: LazyLock<FxHashMap<&str, Locale>> = LazyLock::new(|| {
    let mut locales = FxHashMap::<&str, Locale>::default();
    for section in FILES.iter().flat_map(|file| file.split("\n@").skip(1)) {
        let (head, lines) = section.split_once('\n').unwrap_or((section, ""));
        let mut fields = head.split('\t');
        let tag = fields.next().unwrap_or_default();
        let locale = locales.entry(tag).or_insert_with(|| Locale { tag, ..Locale::default() });
        locale.habits.iter_mut().zip(fields).for_each(|(habit, field)| *habit = field);
        locale.sections.push(lines);
    }
    locales
});

fn entries_of(tag: &str) -> impl Iterator<Item = Entry> + use<> {
    LOCALES.get(tag).into_iter().flat_map(|locale| &locale.sections).flat_map(|lines| entries(lines))
}

static COMMON: LazyLock<Words> = LazyLock::new(|| {
    // A short word in Latin letters is too likely to be another word elsewhere.
    let travels = |&(kind, word, _): &Entry| match kind {
        Kind::Month => true,
        Kind::Sign | Kind::Glue => false,
        _ => word.chars().count() >= 5 || word.chars().all(|c| c > '\u{24f}' && (word.len() > 2 || kind == Kind::And)),
    };
    let mut words = Words::default();
    MAIN.split(' ').flat_map(entries_of).filter(travels).for_each(|entry| words.join(entry));
    let first = entries_of("version-1").filter(|(kind, ..)| matches!(kind, Kind::Weekday | Kind::Period));
    let english = entries_of("en").filter(|(kind, word, _)| *kind != Kind::Period || word.len() != 3);
    first.chain(english).chain(entries_of("und")).for_each(|entry| words.set(entry));
    words
});

/// A language, perhaps with its region.
#[derive(Clone, Copy)]
pub(crate) struct Language(&'static Locale);

/// A word at the start of a text.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub length: usize,
    /// None if it has several.
    pub meaning: Option<&'static str>,
    /// Whether it is the language's own, and not only common on the web.
    pub is_own: bool,
}

impl Word {
    pub fn number(self) -> Option<i32> {
        self.meaning?.parse().ok()
    }
}

impl Language {
    /// The nearest to a tag such as `pt-BR`, `zh-Hant-TW` or `en_us`.
    pub fn of(tag: &str) -> Option<Self> {
        let lower = tag.trim().to_ascii_lowercase();
        let mut subtags = lower.split(['-', '_']);
        let base =
            subtags.next().map(|base| ALIASES.iter().find(|alias| alias.0 == base).map_or(base, |alias| alias.1))?;
        let variant = |subtag: &str| {
            let capitals = subtag.split_at_checked(if subtag.len() == 4 { 1 } else { subtag.len() })?;
            LOCALES.get(&*format!("{base}-{}{}", capitals.0.to_ascii_uppercase(), capitals.1))
        };
        let base = LOCALES.get(base)?;
        Some(Self(subtags.rev().find_map(variant).unwrap_or(base)))
    }

    /// It has only the common words, and no habits.
    pub fn unknown() -> Self {
        Self(&LOCALES["und"])
    }

    pub(super) fn version_1() -> Self {
        Self(&LOCALES["version-1"])
    }

    pub(super) fn is_version_1(self) -> bool {
        self.0.tag == "version-1"
    }

    /// English first.
    pub fn main() -> impl Iterator<Item = Self> {
        MAIN.split(' ').map(|tag| Self(&LOCALES[tag]))
    }

    /// The tag without its region.
    pub fn base(self) -> &'static str {
        self.0.tag.split('-').next().unwrap_or_default()
    }

    /// The mark that most of its writers use.
    pub fn decimal(self) -> Option<char> {
        self.0.habits[0].chars().next()
    }

    pub fn has_one_decimal(self) -> bool {
        self.0.habits[0].len() == 1
    }

    /// Such as `dmy`. A sign may follow, if the order holds only for that, or a `?`.
    pub fn date_order(self) -> &'static str {
        self.0.habits[1]
    }

    pub(super) fn has_dotted_times(self) -> bool {
        self.0.habits[2] == "."
    }

    /// Whether its country pays in the currency of this code or sign.
    pub fn pays_in(self, currency: &str) -> bool {
        self.0.habits[3].split('|').any(|own| own == currency)
    }

    /// The longest word of this kind that opens `text`.
    pub(super) fn word(self, kind: Kind, text: &str) -> Option<Word> {
        let own = self.0.words.get_or_init(|| {
            let mut words = Words::default();
            let tags = [self.base(), self.0.tag].into_iter().filter(|&tag| tag != "und");
            tags.flat_map(entries_of).for_each(|entry| words.set(entry));
            words
        });
        let word =
            |(length, meaning), is_own| Word { length, meaning: (meaning != AMBIGUOUS).then_some(meaning), is_own };
        let own = own.longest(kind, text).map(|found| word(found, true));
        if self.is_version_1() {
            return own;
        }
        let common = COMMON.longest(kind, text).map(|found| word(found, false));
        common.filter(|common| own.is_none_or(|own| own.length < common.length)).or(own)
    }

    /// The word that is all of `text`, but for a closing dot.
    pub(super) fn whole_word(self, kind: Kind, text: &str) -> Option<Word> {
        self.word(kind, text).filter(|word| matches!(&text[word.length..], "" | "."))
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.0.tag == other.0.tag
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.tag)
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.tag)
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tag = String::deserialize(deserializer)?;
        Self::of(&tag).ok_or_else(|| de::Error::custom(format!("no language has the tag \"{tag}\"")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn month(tag: &str, word: &str) -> Option<i32> {
        Language::of(tag)?.word(Kind::Month, word)?.number()
    }

    /// A change here changes what saved wrappers give. Words may be added, but none may change its meaning.
    #[test]
    fn the_words_are_those_that_wrappers_were_saved_with() {
        let lines: Vec<&str> =
            FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with('#')).collect();
        assert_eq!(xxhash_rust::xxh3::xxh3_64((lines.join("\n") + MAIN).as_bytes()), 6_868_338_074_461_330_324);
    }

    #[test]
    fn a_tag_finds_its_nearest_locale() {
        let found = ["DE_ch", "de-XX", "zh-Hant-HK", "iw", "x-default", "", "version-1", "en-é"].map(Language::of);
        let tags = found.map(|language| language.map_or("", |language| language.0.tag));
        assert_eq!(tags, ["de-CH", "de", "zh-HK", "he", "", "", "", "en"]);
    }

    #[test]
    fn every_saved_tag_is_read_back_as_itself() {
        for locale in LOCALES.values().filter(|locale| locale.tag != "version-1") {
            assert_eq!(Language::of(locale.tag), Some(Language(locale)));
        }
    }

    #[test]
    fn a_month_that_languages_disagree_on_needs_its_language() {
        assert_eq!(["hr", "pl", "und", "en"].map(|tag| month(tag, "listopada")), [Some(10), Some(11), None, None]);
        assert_eq!(month("ja", "März"), Some(3));
    }

    #[test]
    fn a_word_that_joins_fields_is_no_weekday() {
        let is_weekday = |word| Language::unknown().word(Kind::Weekday, word).is_some();
        assert!(
            is_weekday("Mon") && !"by On at in from von am um vom par por em da door op".split(' ').any(is_weekday)
        );
    }
}
