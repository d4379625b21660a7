//! Finds the fields inside one text: the parts between the marks and words that all its values share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::learn::stats::{commonest, share, shared_edge};
use crate::page::content::TextClass;
use crate::text::words::joins_fields;
use crate::value::{Cut, Language, SpeltDate};

/// The strongest first.
const SEPARATORS: [&str; 14] = ["\n", "|", "｜", "·", "•", "»", " — ", " – ", " - ", "; ", ": ", " / ", ", ", "，"];
const MAX_PARTS: usize = 5;
/// Longer values are prose, whose commas part nothing.
const MAX_MEAN_BYTES: usize = 160;

pub(super) struct Part<'a> {
    pub cuts: Vec<Cut>,
    pub values: Vec<&'a str>,
    /// The template's word before it.
    pub label: Option<String>,
    language: Language,
}

/// In the order of the text. A column that is one field has none.
pub(super) fn parts<'a>(values: &[&'a str], language: Language) -> Vec<Part<'a>> {
    let mut parts = vec![Part { cuts: Vec::new(), values: values.to_vec(), label: None, language }];
    let mut settled = FxHashSet::default();
    // Breadth first, so that the limit costs the finest parts.
    let key = |part: &Part<'_>| format!("{:?}", part.cuts);
    while let Some(place) = (0..parts.len())
        .filter(|&place| !settled.contains(&key(&parts[place])))
        .min_by_key(|&place| parts[place].cuts.len())
    {
        settled.insert(key(&parts[place]));
        let pieces = parts[place].divide();
        if !pieces.is_empty() && parts.len() + pieces.len() <= MAX_PARTS + 1 && pieces[0].cuts.len() <= 2 * MAX_PARTS {
            parts.splice(place..=place, pieces);
        }
    }
    parts.retain(|part| !part.cuts.is_empty());
    parts
}

fn distinct(values: &[&str]) -> usize {
    values.iter().collect::<FxHashSet<_>>().len()
}

impl<'a> Part<'a> {
    fn share(&self, test: impl Fn(&str) -> bool) -> f32 {
        share(self.values.iter().copied(), test)
    }

    fn mean_bytes(&self) -> usize {
        self.values.iter().map(|value| value.len()).sum::<usize>() / self.values.len().max(1)
    }

    fn cut(&self, cut: Cut, label: Option<String>) -> Self {
        let values =
            self.values.iter().map(|value| cut.of(value, self.language)).filter(|value| !value.is_empty()).collect();
        Self { cuts: self.cuts.iter().cloned().chain([cut]).collect(), values, label, language: self.language }
    }

    fn divide(&self) -> Vec<Self> {
        if distinct(&self.values) < 2 || self.cuts.last() == Some(&Cut::Date) {
            return Vec::new();
        }
        let is_short = self.mean_bytes() <= MAX_MEAN_BYTES;
        let lines = || self.at_separator(&SEPARATORS[..1]).filter(|_| self.mean_bytes() <= 3 * MAX_MEAN_BYTES);
        let short = || {
            (self.at_separator(&SEPARATORS[1..6]).or_else(|| self.at_opening_words()))
                .or_else(|| self.at_bracket())
                .or_else(|| self.at_separator(&SEPARATORS[6..]))
                .or_else(|| self.at_joint())
                .or_else(|| self.at_closing_words())
                .or_else(|| self.at_optional_joint())
        };
        let pieces = lines().or_else(|| self.at_date(is_short)).or_else(|| is_short.then(short)?);
        let mut pieces = pieces.unwrap_or_default();
        // What is always the same is the template's, unless it is a date or a part of an address.
        let is_data = |piece: &Self| {
            distinct(&piece.values) > 1
                || piece.cuts.last().is_some_and(|cut| {
                    matches!(cut, Cut::Date) || matches!(cut, Cut::After(mark) | Cut::AfterLast(mark) if mark == ", ")
                })
        };
        pieces.retain(|piece| is_data(piece) && piece.values.len() * 5 >= self.values.len());
        pieces
    }

    fn at_date(&self, is_short: bool) -> Option<Vec<Self>> {
        let has_date = |value: &str| {
            SpeltDate::find(value, self.language)
                .is_some_and(|date| is_short || date.range.start < 16 || date.range.end + 16 > value.len())
        };
        let is_mixed =
            self.share(has_date) >= 0.7 && self.share(|value| SpeltDate::whole(value, self.language).is_some()) < 0.9;
        let date = (Cut::Date, Some("date".to_owned()));
        let cuts = [(Cut::BeforeDate, self.label.clone()), date, (Cut::AfterDate, None)];
        is_mixed.then(|| cuts.map(|(cut, label)| self.cut(cut, label)).into())
    }

    fn around(&self, mark: &str, is_last: bool, label: Option<String>) -> Vec<Self> {
        let [before, after] = if is_last { [Cut::BeforeLast, Cut::AfterLast] } else { [Cut::Before, Cut::After] };
        vec![self.cut(before(mark.to_owned()), self.label.clone()), self.cut(after(mark.to_owned()), label)]
    }

    fn at_separator(&self, marks: &[&str]) -> Option<Vec<Self>> {
        marks.iter().filter(|mark| self.share(|value| value.contains(**mark)) >= 0.8).find_map(|mark| {
            let (_, _, steadiness) = commonest(self.values.iter().map(|value| value.matches(mark).count()))?;
            let (first, last) = (self.around(mark, false, None), self.around(mark, true, None));
            let (head, tail) = (first[0].apartness(&first[1], mark), last[1].apartness(&last[0], mark));
            let is_told = distinct(&self.values) >= 3 || head.max(tail) > 0.9;
            match () {
                () if !is_told || self.is_enumeration(mark) => None,
                () if steadiness >= 0.9 => Some(if tail > head { last } else { first }),
                () => (head.max(tail) >= 0.5).then_some(if tail > head { last } else { first }),
            }
        })
    }

    /// From 0 to 1: how much this end of the text differs from the pieces of the `rest`, in its kind or by recurring.
    fn apartness(&self, rest: &Self, mark: &str) -> f32 {
        let Some((class, _, usual)) = commonest(self.values.iter().map(|value| TextClass::of(value) as u8)) else {
            return 0.0;
        };
        let others = rest.share(|value| value.split(mark).any(|piece| TextClass::of(piece.trim()) as u8 == class));
        let by_class = usual - others / 2.0 - if class == TextClass::Words as u8 { others / 2.0 } else { 0.0 };
        let variety = |part: &Self| distinct(&part.values) as f32 / part.values.len() as f32;
        by_class.max(1.0 - variety(self) / variety(rest))
    }

    /// Whether the same items turn up in different places, as genres or authors do.
    fn is_enumeration(&self, mark: &str) -> bool {
        let mut places: FxHashMap<&str, (usize, usize, usize, bool)> = FxHashMap::default();
        for value in self.values.iter().collect::<FxHashSet<_>>() {
            let count = value.matches(mark).count();
            for (place, item) in value.split(mark).enumerate().filter(|(_, item)| item.contains(char::is_alphabetic)) {
                let (first, last, seen, moves) = places.entry(item.trim()).or_insert((place, count - place, 0, false));
                *seen += 1;
                *moves |= *first != place && *last != count - place;
            }
        }
        let recurring = |moved: bool| {
            places.values().filter(|item| item.2 > 1 && item.3 == moved).map(|item| item.2).sum::<usize>()
        };
        recurring(true) * 2 > recurring(false)
    }

    fn at_bracket(&self) -> Option<Vec<Self>> {
        let (mark, _) = [(" (", ')'), (" [", ']')].into_iter().find(|(open, close)| {
            self.share(|value| value.ends_with(*close) && value.contains(open)) >= 0.5 && self.values.len() >= 3
        })?;
        Some(self.around(mark, true, None))
    }

    /// A brand opens many names too, but the template's words end in a joint or a sign, or lead to a number.
    fn at_opening_words(&self) -> Option<Vec<Self>> {
        let words = shared_edge(&self.values, false)?;
        let last = words.split_whitespace().next_back()?;
        let rest = self.cut(Cut::After(words.to_owned()), joins_fields(last).then(|| last.to_lowercase()));
        let is_lead = joins_fields(last) || last.ends_with(['.', ':', '#']);
        let leads_to_number = self.cuts.is_empty()
            && rest.share(|value| !value.contains(' ')) > 0.9
            && rest.share(|value| TextClass::of(value) != TextClass::Words) > 0.9;
        ((is_lead || leads_to_number) && !last.contains(char::is_numeric)).then(|| vec![rest])
    }

    /// A name does not open with a joint in lower case, so `on` in `on HBO` is the template's.
    fn at_optional_joint(&self) -> Option<Vec<Self>> {
        let (word, count, _) = commonest(self.values.iter().filter_map(|value| Some(value.split_once(' ')?.0)))?;
        let is_joint =
            joins_fields(word) && word.starts_with(char::is_lowercase) && count * 3 >= self.values.len().max(6);
        is_joint.then(|| vec![self.cut(Cut::Without(format!("{word} ")), self.label.clone())])
    }

    fn at_closing_words(&self) -> Option<Vec<Self>> {
        let words = shared_edge(&self.values, true)?;
        let is_templates = joins_fields(words.trim()) || words.trim_start().starts_with(['(', '-', '|']);
        is_templates.then(|| vec![self.cut(Cut::BeforeLast(words.to_owned()), self.label.clone())])
    }

    fn at_joint(&self) -> Option<Vec<Self>> {
        let mut marks = self.values[0].split(' ').filter(|word| joins_fields(word)).map(|word| format!(" {word} "));
        let mark = marks.find(|mark| self.share(|value| value.contains(mark)) >= 0.95)?;
        (distinct(&self.values) >= 4).then(|| self.around(&mark, true, Some(mark.trim().to_lowercase())))
    }
}
