//! Offers the columns that a wish's names may mean. The fitted model weighs them.

use rayon::prelude::*;

use super::super::Weighed;
use super::super::judge::{Judged, words_of_values};
use super::offer::{Offer, own_parts, part};
use super::{Asked, Offers, Scene, Taught, likeness};
use crate::learn::fitted::{Features, WANT, WORDS, features};
use crate::learn::stats::share;
use crate::value::Cut;
use crate::wrapper::Take;
use crate::wrapper::request::{Ground, Portion, Wish};

/// So many columns of a table are weighed for each name.
const SHORTLIST: usize = 8;
const LEAST_CLUE: f32 = 0.03;
/// A column that shares this much of its words with a taught one is the same column in a like template.
const LEAST_TWIN: f32 = 0.5;
const BY_FORM: f32 = 0.4;
const CLUES: [(&str, f32); 13] = [
    ("like_caption", 1.0),
    ("like_key", 0.8),
    ("like_class", 0.8),
    ("like_section", 0.4),
    ("like_kept", 0.6),
    ("in_names", 0.2),
    ("in_near", 0.2),
    ("in_before", 0.4),
    ("in_value", 0.3),
    ("named_as_kin", 0.2),
    ("concept", 1.0),
    ("kin", 0.4),
    ("has_form", BY_FORM),
];

pub(super) fn offers<'t, 'a>(scene: Scene<'_, '_>, table: &'t Weighed<'a>) -> Offers<'t, 'a> {
    let inquiry = scene.asking.inquiry;
    let of_wish = |place: usize| {
        let wish = &inquiry.wishes[place];
        let names = inquiry.asked[place].iter().filter(|_| wish.selector.is_none());
        let mut offers: Vec<_> = names.flat_map(|asked| for_name(scene, table, wish, asked)).collect();
        offers.extend(inquiry.taught[place].iter().filter_map(|taught| twin(table, taught)));
        for offer in offers.iter_mut().filter(|_| !wish.examples.is_empty()) {
            let is_example = |value: &str| {
                wish.examples.iter().any(|example| example.len() > 3 && example.eq_ignore_ascii_case(value))
            };
            offer.sureness *= (0.3 + likeness::of_form(offer.values(), &wish.examples)).min(1.0);
            let has_example = offer.values().any(is_example);
            offer.sureness = offer.sureness.max(0.5 * f32::from(has_example));
        }
        offers.extend(table.judged.iter().filter_map(|judged| with_choices(wish, judged)));
        offers
    };
    (0..inquiry.wishes.len()).into_par_iter().map(of_wish).collect()
}

/// Gives the page, as an array, each column of a side table that is named as a wish is.
pub(super) fn complete<'a>(scene: Scene<'_, 'a>, weighed: &mut [Weighed<'a>]) {
    let is_named = |judged: &&Judged<'a>| {
        let names = || judged.column.first().hints.names.iter().map(|(_, name)| name);
        let mut asked = scene.asking.inquiry.asked.iter().flatten().filter(|asked| !asked.is_commonplace());
        judged.kept_as.is_some()
            && judged.column.take() == Take::Text
            && asked.any(|asked| names().any(|name| asked.likeness(name) >= 0.6))
    };
    let sides = weighed[1..].iter().filter(|table| !table.is_main).flat_map(|table| &table.judged);
    let named = sides.filter(is_named).map(|judged| judged.column.first()).collect();
    weighed[0].add(scene.sample, named);
}

/// The column whose values are the wish's choices, or one of its examples.
fn with_choices<'t, 'a>(wish: &Wish, judged: &'t Judged<'a>) -> Option<Offer<'t, 'a>> {
    let is_among =
        |texts: &[String], value: &str| texts.iter().any(|text| text.len() > 3 && text.eq_ignore_ascii_case(value));
    let values = || judged.column.values().take(200);
    let is_possible =
        wish.selector.is_none() && judged.fact > 0.3 && !judged.column.is_constant() && !judged.column.is_multiple();
    let fits = is_possible
        && (share(values(), |value| is_among(&wish.choices, value)) > 0.7
            || values().any(|value| is_among(&wish.examples, value)));
    fits.then(|| Offer { sureness: 0.45 * judged.fact + 0.1, ..Offer::new(judged, Portion::default(), Ground::Name) })
}

fn twin<'t, 'a>(table: &'t Weighed<'a>, taught: &Taught) -> Option<Offer<'t, 'a>> {
    let likeness = |judged: &Judged<'_>| {
        let shared = judged.words.iter().filter(|word| taught.words.binary_search(word).is_ok()).count();
        shared as f32 / (judged.words.len() + taught.words.len() - shared) as f32
    };
    let (sureness, judged) =
        table.judged.iter().rev().map(|judged| (likeness(judged), judged)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let offer = (sureness >= LEAST_TWIN).then(|| Offer::new(judged, taught.portion.clone(), Ground::Name))?;
    let has_values = offer.values().next().is_some();
    has_values.then_some(Offer { sureness: (sureness + 0.25).min(0.95), ..offer })
}

fn leads_away(judged: &Judged<'_>) -> bool {
    let mut hosts = judged.column.values().filter_map(|value| value.split('/').nth(2));
    hosts.next().is_some_and(|first| share(hosts, |host| host != first) > 0.5)
}

fn clue(features: &Features) -> f32 {
    CLUES.iter().map(|(name, weight)| weight * features.get(name).max(0.0)).sum()
}

fn for_name<'t, 'a>(scene: Scene<'_, '_>, table: &'t Weighed<'a>, wish: &Wish, asked: &Asked) -> Vec<Offer<'t, 'a>> {
    let (own, kin) = (
        asked.concept.and_then(|concept| WORDS.place(concept)),
        Vec::from_iter(asked.kin.iter().filter_map(|kin| WORDS.place(kin))),
    );
    let of_column = |judged: &'t Judged<'a>| {
        let has_form = |form: &crate::value::Expression| {
            // The page's own address is no home page of what it is about.
            let is_own_site = asked.concept == Some("website")
                && judged.column.values().all(|value| value.contains("://"))
                && !leads_away(judged);
            share(judged.column.values().take(6), |value| !is_own_site && value.len() < 300 && form.0.is_match(value))
        };
        let concept = own.map(|own| judged.reading.of(own));
        let features = asked.measure(judged).and(features! {
            concept: concept.unwrap_or(-1.0),
            kin: kin.iter().map(|&kin| judged.reading.of(kin)).sum::<f32>(),
            other_concepts: judged.reading.known() - concept.unwrap_or(0.0),
            has_form: asked.form.as_ref().map_or(-1.0, has_form),
        });
        let clue = clue(&features);
        let is_by_form = asked.is_shy && clue - BY_FORM * features.get("has_form").max(0.0) < 4.0 * LEAST_CLUE;
        let promise =
            || clue * (0.4 + judged.fact + judged.lead) * (1.0 - 0.8 * asked.unexpected(judged.column.values()));
        let first = judged.column.first();
        let is_site = judged.column.is_constant()
            && (first.hints.in_masthead || first.in_frame)
            && !matches!(asked.concept, Some("site_name" | "author"));
        (clue >= LEAST_CLUE && !is_by_form && !is_site).then(|| (promise(), judged, features))
    };
    let mut shortlist: Vec<_> = table.judged.iter().filter_map(of_column).collect();
    shortlist.sort_by(|a, b| b.0.total_cmp(&a.0));
    shortlist.truncate(SHORTLIST);
    let most = |name: &str| shortlist.iter().map(|(_, _, features)| features.get(name)).fold(0.0, f32::max);
    let most_lead = shortlist.iter().map(|(_, judged, _)| judged.lead).fold(0.0, f32::max);

    let mut offers = Vec::new();
    for (place, (promise, judged, of_column)) in shortlist.iter().enumerate() {
        let names = table.names(scene.sample, judged);
        let of_column = of_column.clone().and(features! {
            place: place,
            promise: *promise,
            behind: shortlist[0].0 - promise,
            ahead: promise - shortlist.get(place + 1).map_or(0.0, |next| next.0),
            behind_concept: most("concept") - of_column.get("concept").max(0.0),
            behind_caption: most("like_caption") - of_column.get("like_caption"),
            behind_lead: most_lead - judged.lead,
            like_best_name: names.first().map_or(0.0, |(_, name)| asked.likeness(name)),
            name_fit: names.iter().map(|(fit, name)| fit.min(1.0) * asked.likeness(name)).fold(0.0, f32::max),
            best_fit: names.first().map_or(0.0, |(fit, _)| fit.min(1.0)),
        });
        let variants = variants(scene, judged, wish, asked);
        for (offer, label) in &variants {
            let values: Vec<&str> = offer.values().take(5).collect();
            let by_values = own.map(|own| WORDS.read(&words_of_values(&values, judged.column.take())).of(own));
            let is_form = |form: &crate::value::Expression| {
                share(&values, |value| form.0.find(value).is_some_and(|found| found.len() * 10 >= value.len() * 8))
            };
            let mut features = of_column.clone().and(offer.measure()).and(features! {
                like_label: asked.likeness(label),
                concept_of_values: by_values.unwrap_or(-1.0),
                is_form: if of_column.get("has_form") == 0.0 { 0.0 } else if label == FORM { 1.0 } else { asked.form.as_ref().map_or(-1.0, is_form) },
                by_form: label == FORM,
                unexpected: asked.unexpected(offer.values()),
                variants: variants.len(),
            });
            features.0.extend(asked.concept.filter(|concept| COMMON.contains(concept)).map(|concept| (concept, 1.0)));
            #[cfg(feature = "fitting")]
            super::record::offer(scene, table, (&wish.name, asked.name()), offer, &features);
            offers.push(Offer { sureness: asked.trust * WANT.likelihood(&features), ..offer.clone() });
        }
    }
    offers
}

/// The label of the part that has the form of what is asked for.
const FORM: &str = "-";
/// Names that so many sites have that the model may learn what is particular to each.
const COMMON: [&str; 10] = [
    "title",
    "author",
    "date_published",
    "price",
    "description",
    "text",
    "url",
    "author_url",
    "ingredients",
    "instructions",
];

/// The whole column and its parts, each with a label.
fn variants<'t, 'a>(
    scene: Scene<'_, '_>,
    judged: &'t Judged<'a>,
    wish: &Wish,
    asked: &Asked,
) -> Vec<(Offer<'t, 'a>, String)> {
    let column = &judged.column;
    let mut portions = vec![(Portion::default(), String::new())];
    if matches!(column.take(), Take::Text | Take::Alt) && column.mean_length() < 300 {
        let values: Vec<&str> = column.values().collect();
        let form = asked.form.clone().map(Cut::Matching);
        let date = asked.concept.filter(|concept| concept.contains("date")).map(|_| Cut::Date);
        for cut in form.into_iter().chain(date) {
            portions.push((Portion { part: part(vec![cut], scene.language), ..Portion::default() }, FORM.to_owned()));
        }
        for mut own in if column.is_multiple() { Vec::new() } else { own_parts(&values, scene.language) } {
            let label = std::mem::take(&mut own.name).trim_start_matches('_').to_owned();
            portions.push((Portion { part: Some(own), ..Portion::default() }, label));
        }
    }
    if column.is_multiple() && wish.multiple != Some(true) {
        portions.extend([0, -1].map(|item| (Portion { item: Some(item), ..Portion::default() }, String::new())));
    }
    let mut variants: Vec<(Offer<'t, 'a>, String)> = Vec::new();
    for (portion, label) in portions {
        let offer = Offer::new(judged, portion, Ground::Name);
        if offer.values().next().is_some() && variants.iter().all(|(other, _)| !other.is_same(&offer)) {
            variants.push((offer, label));
        }
    }
    variants
}
