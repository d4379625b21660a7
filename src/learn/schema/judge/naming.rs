//! Offers names for each column, from the page's own words and from a common vocabulary, and shares them out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::hints::Hints;
use super::wording::contact_kind;
use super::{Judged, Setting};
use crate::learn::decide::{Origin, Source};
use crate::learn::fitted::{Features, NAME, WORDS, features};
use crate::learn::stats::share;
use crate::text::vocabulary::meaning;
use crate::text::words::{identifier, is_field_word, is_vague};
use crate::wrapper::Take;

const SOURCES: usize = 6;
const CONCEPTS: usize = 3;
const LEAST_CONCEPT: f32 = 0.04;
/// A column whose best name is taken gets its next one if that is this likely to fit.
const LEAST_FIT: f32 = 0.4;
/// A name that nothing on the page gives must be this likely to fit.
const LEAST_GUESS: f32 = 0.3;

#[derive(Default)]
struct Offer {
    name: String,
    /// The best place on the page that gives it, and how many do.
    by: Option<(Source, Origin)>,
    votes: usize,
    is_plain: bool,
    /// Whether a name on the page, or the form of the values, means this one.
    is_meant: bool,
}

/// Whether a name of the vocabulary can be that of what is taken from a node.
fn suits(name: &str, take: Take) -> bool {
    match take {
        Take::Href => name.ends_with("url") || ["website", "email", "telephone", "image", "images"].contains(&name),
        Take::Src => name.contains("image") && !name.starts_with("image_") || name == "logo",
        _ => true,
    }
}

fn offers(one: &Judged<'_>, concepts: &[(&str, f32)]) -> Vec<Offer> {
    let column = &one.column;
    let ending = match column.take() {
        Take::Href => "url",
        Take::Src => "image",
        Take::Alt => "alt",
        _ => "",
    };
    let mut offers: Vec<Offer> = Vec::new();
    let mut offer = |name: &str, by: Option<(Source, Origin)>, is_plain: bool| {
        let name = identifier(name);
        match offers.iter_mut().find(|known| known.name == name) {
            Some(known) => (known.votes, known.by) = (known.votes + 1, known.by.into_iter().chain(by).min()),
            None if name.is_empty() => {}
            None => offers.push(Offer { name, by, votes: 1, is_plain, is_meant: false }),
        }
    };
    for source in column.sources.iter().take(SOURCES) {
        for (by, name) in source.hints.names.iter().take(5) {
            let needs_ending = source.origin == Origin::Visible && !name.contains(ending);
            offer(&format!("{name} {}", if needs_ending { ending } else { "" }), Some((*by, source.origin)), false);
        }
    }
    let own = column.sources.iter().take(SOURCES).flat_map(|source| source.hints.names.iter().take(3));
    let meant = own.filter(|(by, _)| *by <= Source::Key).filter_map(|(_, name)| Some(meaning(name)?.name));
    let meant: Vec<&str> = meant.chain(contact_kind(column)).filter(|name| suits(name, column.take())).collect();
    let likely =
        concepts.iter().filter(|(name, likelihood)| *likelihood >= LEAST_CONCEPT && suits(name, column.take()));
    for name in likely.take(CONCEPTS).map(|(name, _)| name).chain(&meant) {
        offer(name, None, false);
    }
    offer(if ending.is_empty() { "text" } else { ending }, None, true);
    offers.iter_mut().for_each(|offer| offer.is_meant = meant.contains(&offer.name.as_str()));
    offers
}

/// For each column, the names on offer with their features.
pub(super) fn measure(setting: &Setting<'_, '_>, judged: &[Judged<'_>]) -> Vec<Vec<(String, Features)>> {
    let concepts: Vec<_> = judged.iter().map(|one| WORDS.names(&one.reading)).collect();
    let offers: Vec<_> = judged.iter().zip(&concepts).map(|(one, concepts)| offers(one, concepts)).collect();
    let of_column = |one: &Judged<'_>, concepts: &[(&str, f32)], offers: &[Offer]| {
        let (column, (top, top_likelihood)) = (&one.column, concepts.first().copied().unwrap_or_default());
        let value = super::sameness::gist(column.values().next().unwrap_or_default(), 80);
        let best_source = offers.iter().filter_map(|offer| offer.by).min().map_or(9, |(source, _)| source as usize);
        let measure = |(place, offer): (usize, &Offer)| {
            let (name, words) = (&offer.name, || offer.name.split('_'));
            let has_all_of = |other: &str| other.split('_').all(|word| words().any(|own| own == word));
            let others = || offers.iter().filter(|other| other.name != *name && other.by.is_some());
            let features = features! {
                source: offer.by.map_or(9, |(source, _)| source as usize),
                origin: offer.by.map_or(9, |(_, origin)| origin as usize),
                best_source: best_source,
                place: place,
                votes: offer.votes,
                is_plain: offer.is_plain,
                is_meant: offer.is_meant,
                is_guess: offer.by.is_none() && !offer.is_meant && !offer.is_plain,
                others_meant: offers.iter().filter(|other| other.is_meant && other.name != *name).count(),
                in_vocabulary: meaning(name).is_some_and(|meaning| meaning.is_english),
                means: meaning(name).and_then(|meaning| concepts.iter().find(|(known, _)| *known == meaning.name)).map_or(-1.0, |concept| concept.1),
                known_words: share(words(), is_known_word),
                concept: concepts.iter().find(|(known, _)| known == name).map_or(-1.0, |concept| concept.1),
                holds_concept: concepts.iter().take(CONCEPTS).filter(|(known, _)| has_all_of(known)).map(|concept| concept.1).sum::<f32>(),
                shares_top: share(top.split('_'), |word| words().any(|own| own == word)),
                top_concept: top_likelihood,
                known: one.reading.known(),
                support: share(words(), |word| others().any(|other| other.name.split('_').any(|own| own == word))),
                words: words().count(),
                bytes: name.len(),
                has_digit: name.contains(char::is_numeric),
                is_ascii: name.is_ascii(),
                field_words: share(words(), is_field_word),
                ends_in_field: words().next_back().is_some_and(is_field_word),
                in_value: share(words(), |word| value.contains(word)),
                is_text: column.take() == Take::Text,
                length: column.mean_length(),
                is_array: column.is_multiple(),
                in_title: column.sources.iter().any(|source| source.hints.in_title),
                of_record: setting.list != 0,
                is_constant: column.is_constant(),
            };
            (name.clone(), features)
        };
        offers.iter().enumerate().map(measure).collect()
    };
    judged
        .iter()
        .zip(&concepts)
        .zip(&offers)
        .map(|((one, concepts), offers)| of_column(one, concepts, offers))
        .collect()
}

fn is_known_word(word: &str) -> bool {
    is_field_word(word) || meaning(word).is_some() || WORDS.knows(&format!("name/{word}"))
}

/// A column's names, the most fitting first.
pub(super) fn weigh(one: &Judged<'_>, offers: Vec<(String, Features)>) -> Vec<(f32, String)> {
    let caption = one
        .column
        .shown()
        .filter(|shown| shown.locator.take == Take::Text)
        .and_then(|shown| shown.hints.from(Source::Caption));
    let first = one.column.first();
    let key = first.hints.from(Source::Key).filter(|_| one.column.shown().is_none() && first.origin == Origin::Script);
    let is_plain_word =
        |key: &&str| key.len() >= 4 && key.split('_').count() <= 2 && !key.contains(char::is_numeric) && !is_vague(key);
    let has_plain_key = key.filter(is_plain_word).is_some();
    let fit = |(name, features): (String, Features)| {
        let (fit, is_guess) = (NAME.likelihood(&features), features.get("is_guess") > 0.0);
        let translates =
            |title: &str| meaning(title).is_some_and(|meaning| !meaning.is_english && meaning.name == name);
        let fit = match () {
            // A table's header is the name that its readers know.
            () if one.header() == Some(&name) => 2.0,
            () if caption.is_some_and(translates) => fit.max(0.5) + 0.5,
            // A name that misleads is worse than the page's own, or a plain one.
            () if is_guess && (fit < LEAST_GUESS || has_plain_key) => 0.0,
            () => fit,
        };
        (fit, name)
    };
    let mut fits: Vec<(f32, String)> = offers.into_iter().map(fit).collect();
    fits.sort_by(|a, b| b.0.total_cmp(&a.0));
    fits
}

/// `name` after each few words on the page that tell this column from another of that name.
fn qualified<'a>(hints: &'a Hints, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let keys = hints.keys.iter().skip(1).rev().map(|key| (Source::Key, identifier(key)));
    keys.chain(hints.names.iter().cloned()).filter_map(move |(by, owner)| {
        let is_telling = |word: &&str| word.len() > 2 && !name.split('_').any(|known| known == *word);
        let own: Vec<&str> = owner.split('_').filter(is_telling).collect();
        let is_sound = by <= Source::Schema || own.iter().all(|word| is_known_word(word));
        ((1..=2).contains(&own.len()) && is_sound).then(|| identifier(&format!("{} {name}", own.join(" "))))
    })
}

pub(super) struct Naming {
    /// Two may have the same, if nothing on the page tells them apart.
    pub name: String,
    /// How many surer columns wanted the name that fits it best, where it has no other that fits.
    pub namesakes: usize,
}

/// An English caption that no common name means is its own name: a deposit is no price. A name is narrowed, as `price`
/// is to `old_price`, only to tell two columns apart. A record's text is no article.
fn prefer_plain_names(setting: &Setting<'_, '_>, judged: &[Judged<'_>], fits: &mut [Vec<(f32, String)>]) {
    let is_english = matches!(setting.sample.pages[0].language.get(..2), None | Some("en"));
    let has_link = judged.iter().any(|one| one.column.take() == Take::Href);
    for (column, one) in judged.iter().enumerate() {
        let caption = one.column.shown().filter(|_| is_english && one.column.take() == Take::Text);
        let is_own_word =
            |word: &&str| word.len() >= 4 && word.chars().all(|c| c.is_ascii_alphabetic()) && meaning(word).is_none();
        if let Some(word) = caption.and_then(|shown| shown.hints.from(Source::Caption)).filter(is_own_word) {
            let fit = fits[column][0].0;
            fits[column].insert(0, (fit, word.to_owned()));
            continue;
        }
        let best = &fits[column][0].1;
        let hints = &one.column.first().hints;
        let is_given =
            |name: &str| hints.names.iter().map(|(_, own)| own).chain(hints.keys.last()).any(|own| own == name);
        let last =
            best.rsplit_once('_').map(|(_, last)| last).filter(|_| !is_given(best) || one.column.shown().is_none());
        let plain = match last {
            _ if setting.list != 0
                && (best == "article_body" || (best == "snippet" && !has_link && !is_given(best))) =>
            {
                "text"
            }
            Some(last) if meaning(last).is_some_and(|found| found.name == last) && is_given(last) => last,
            _ => continue,
        };
        let (fit, plain) = (fits[column][0].0, plain.to_owned());
        if fits.iter().all(|others| others[0].1 != plain) && one.header().is_none() && !one.is_captioned() {
            fits[column].insert(0, (fit, plain));
        }
    }
}

/// The surest column chooses first, and links after their texts.
pub(super) fn assign(setting: &Setting<'_, '_>, judged: &[Judged<'_>]) -> Vec<Naming> {
    let mut fits: Vec<_> =
        judged.iter().zip(measure(setting, judged)).map(|(one, offers)| weigh(one, offers)).collect();
    prefer_plain_names(setting, judged, &mut fits);
    let claim = |column: usize| fits[column][0].0 + judged[column].rank();
    let is_link = |column: usize| judged[column].column.take() == Take::Href;
    let mut turns: Vec<usize> = (0..judged.len()).collect();
    turns.sort_by(|&a, &b| is_link(a).cmp(&is_link(b)).then(claim(b).total_cmp(&claim(a))));
    let slots = |column: usize| judged[column].column.sources.iter().map(|source| source.slot.id);
    let texts = (0..judged.len()).rev().filter(|&column| judged[column].column.take() == Take::Text);
    let text_in: FxHashMap<_, _> = texts.flat_map(|column| slots(column).map(move |slot| (slot, column))).collect();

    let (mut names, mut taken) = (FxHashMap::<usize, Naming>::default(), FxHashSet::default());
    let mut wanted: FxHashMap<&str, usize> = FxHashMap::default();
    for column in turns {
        let best = &fits[column][0].1;
        let text =
            slots(column).filter(|_| is_link(column)).find_map(|slot| Some(&names.get(text_in.get(&slot)?)?.name));
        let is_own = |text: &str| ["title", "name"].contains(&text) || (best == "url" && judged[column].lead > 0.5);
        let own_link = text.filter(|text| setting.list != 0 && is_own(text)).map(|_| "url".to_owned());
        let after_text = text.filter(|_| best != "website").map(|text| format!("{text}_url"));
        let fitting =
            fits[column].iter().filter(|(fit, name)| *fit >= LEAST_FIT || name == best).map(|(_, name)| name.clone());
        let free = own_link.into_iter().chain(after_text).chain(fitting).find(|name| !taken.contains(name));
        let rivals = wanted.entry(best).or_default();
        let namesakes = if free.is_some() { 0 } else { (*rivals).max(1) };
        *rivals += 1;
        let hints = &judged[column].column.first().hints;
        let is_word = |name: &&String| name.len() >= 4 && name.chars().all(char::is_alphabetic) && !is_vague(name);
        let own = hints
            .names
            .first()
            .map(|(_, name)| name)
            .filter(is_word)
            .filter(|_| judged[column].column.take() == Take::Text);
        let name =
            free.or_else(|| own.cloned().into_iter().chain(qualified(hints, best)).find(|name| !taken.contains(name)));
        let name = name.unwrap_or_else(|| best.clone());
        taken.insert(name.clone());
        names.insert(column, Naming { name, namesakes });
    }
    (0..judged.len()).filter_map(|column| names.remove(&column)).collect()
}
