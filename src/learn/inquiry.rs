//! A request while its templates are learnt: where its examples stand, and what they have shown.

use std::collections::BTreeSet;

use memchr::memmem;
use rayon::prelude::*;

use super::groups::Fetch;
use super::schema::{Answer, Asked, Taught};
use crate::error::Error;
use crate::page::content::Content;
use crate::wrapper::Template;
use crate::wrapper::request::{Ground, Wish};

/// A value is looked for by so many of its words.
const PROBES: usize = 5;
const SHOWN_CHARS: usize = 80;
const SAVED_EXAMPLES: usize = 4;
/// A template gives rows if it serves this share of the fields that the best one does.
const LEAST_SERVED: f32 = 0.4;

/// One cell of an example row.
#[derive(Default)]
pub(crate) struct Cell {
    /// A null has none.
    pub values: Vec<String>,
    probes: Vec<String>,
    /// Whether a row of the table has it, and whether a page has.
    is_found: bool,
    is_seen: bool,
    /// A text that is like it: how much so, the text, and its page.
    nearest: Option<(f32, String, String)>,
}

#[derive(Default)]
pub(crate) struct Inquiry {
    pub wishes: Vec<Wish>,
    /// A cell for each wish.
    pub examples: Vec<Vec<Cell>>,
    /// For each wish, what its names mean and the columns that its examples were found in.
    pub(super) asked: Vec<Vec<Asked>>,
    pub(super) taught: Vec<Vec<Taught>>,
}

/// Words that a page has however it spells the value.
fn probes(values: &[String]) -> Vec<String> {
    let text = values.join(" ").to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut words: Vec<&str> = words.take(60).collect::<BTreeSet<_>>().into_iter().collect();
    if text.parse::<f64>().is_ok() && text.len() < 10 {
        let whole = text.split('.').next().unwrap_or_default();
        words = vec![&whole[whole.len().saturating_sub(3)..]];
    }
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.into_iter().take(PROBES).map(str::to_owned).collect()
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(SHOWN_CHARS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn letter_pairs(text: &str) -> BTreeSet<(char, char)> {
    let letters = || text.chars().take(2 * SHOWN_CHARS).flat_map(char::to_lowercase);
    [' '].into_iter().chain(letters()).zip(letters()).collect()
}

impl Inquiry {
    /// Each cell of `rows` has its values, and whether they were given as a list.
    pub fn new(mut wishes: Vec<Wish>, rows: Vec<Vec<(Vec<String>, bool)>>) -> Self {
        for (wish, (values, is_list)) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            let wish = &mut wishes[wish];
            wish.multiple = wish.multiple.or((*is_list && !values.is_empty()).then_some(true));
            wish.examples
                .extend(values.first().filter(|_| wish.examples.len() < SAVED_EXAMPLES).map(|value| shortened(value)));
        }
        let cell = |(values, _): (Vec<String>, bool)| Cell { probes: probes(&values), values, ..Cell::default() };
        Self {
            examples: rows.into_iter().map(|row| row.into_iter().map(cell).collect()).collect(),
            asked: wishes.iter().map(Asked::all).collect(),
            taught: wishes.iter().map(|_| Vec::new()).collect(),
            wishes,
        }
    }

    /// For each example, the share of its words that stand somewhere in `texts`.
    pub fn shares_in(&self, texts: &[&str]) -> Vec<f32> {
        if self.examples.is_empty() {
            return Vec::new();
        }
        let is_ascii = self.examples.iter().flatten().flat_map(|cell| &cell.probes).all(|probe| probe.is_ascii());
        let lower = |text: &&str| if is_ascii { text.to_ascii_lowercase() } else { text.to_lowercase() };
        let texts: Vec<String> = texts.iter().map(lower).collect();
        let stands =
            |probe: &&String| texts.iter().any(|text| memmem::find(text.as_bytes(), probe.as_bytes()).is_some());
        let share = |row: &Vec<Cell>| {
            let probes = row.iter().flat_map(|cell| &cell.probes);
            let weight = |probe: &String| probe.len().min(8) as f32;
            probes.clone().filter(stands).map(weight).sum::<f32>() / probes.map(weight).sum::<f32>().max(1.0)
        };
        self.examples.iter().map(share).collect()
    }

    /// The same for a page, with more for each value that is a text by itself, and the most for its heading.
    pub(super) fn held_by(&self, content: &Content) -> Vec<f32> {
        let more = |(share, row): (f32, &Vec<Cell>)| {
            let values = || row.iter().filter_map(|cell| cell.values.first());
            let is_text_of = |value: &str, node| content.text(node).eq_ignore_ascii_case(value);
            let alone =
                values().filter(|value| share > 0.3 && content.ids().any(|node| is_text_of(value, node))).count();
            let heading = (alone > 0).then(|| content.first_heading()).flatten();
            let is_heading = heading.is_some_and(|heading| values().any(|value| is_text_of(value, heading)));
            share + 0.5 * alone as f32 / values().count() as f32 + 0.1 * f32::from(is_heading)
        };
        self.shares_in(&content.buffers()).into_iter().zip(&self.examples).map(more).collect()
    }

    pub(super) fn is_found(&self, example: usize) -> bool {
        self.examples[example].iter().any(|cell| cell.is_found)
    }

    pub(super) fn lacks_part_of(&self, example: usize) -> bool {
        self.examples[example].iter().any(|cell| !cell.is_found && !cell.values.is_empty())
    }

    /// Lets later templates gain from what one has shown.
    pub(super) fn take_in(&mut self, answer: Answer) {
        answer.found.into_iter().for_each(|(example, wish)| self.examples[example][wish].is_found = true);
        answer.seen.into_iter().for_each(|(example, wish)| self.examples[example][wish].is_seen = true);
        for (place, taught) in answer.taught {
            let wish = &mut self.wishes[place];
            let new: Vec<String> = taught.names.iter().filter(|name| !wish.known_as.contains(name)).cloned().collect();
            wish.known_as.extend(new);
            self.asked[place] = Asked::all(wish);
            self.taught[place].push(taught);
        }
    }

    /// Takes the request from the `new` templates that are about something else: those that have only fields which
    /// any page has, or far fewer than the best.
    pub fn keep_to_subject(&self, known: &[Template], new: Vec<&mut Template>) {
        let served = |template: &Template| {
            let servings = template.servings().filter_map(|(_, field)| {
                let wish = self.wishes.iter().position(|wish| wish.name == field.name)?;
                Some((field.serves.as_ref()?.by != Ground::Name, self.asked[wish].iter().any(Asked::is_commonplace)))
            });
            let (is_shown, is_common): (Vec<bool>, Vec<bool>) = servings.unzip();
            (is_common.len() as f32, is_common.contains(&false), is_shown.contains(&true))
        };
        let all = known.iter().chain(new.iter().map(|template| &**template)).map(served);
        let (most, any_tells) =
            all.fold((0.0f32, false), |(most, any), (count, tells, _)| (most.max(count), any || tells));
        for template in new {
            let (count, tells, is_shown) = served(template);
            let is_enough = if tells { count >= LEAST_SERVED * most } else { !any_tells && count > most / 2.0 };
            if !is_enough && !is_shown && count < most {
                template.tables.retain(|table| !table.wanted);
            }
        }
    }

    /// Finds the nearest text among `count` pages for each value that is still missing.
    pub fn note_nearest(&mut self, count: usize, fetch: Fetch<'_>) {
        let cells = self.examples.iter_mut().flatten();
        let mut missing: Vec<&mut Cell> = cells.filter(|cell| !cell.is_seen && !cell.values.is_empty()).collect();
        let wanted: Vec<_> = missing.iter().map(|cell| (cell.values[0].len(), letter_pairs(&cell.values[0]))).collect();
        let on_page = |number: usize| {
            let page = fetch(number)?;
            let leaves = page
                .content
                .ids()
                .filter(|&node| page.content[node].texts == 1 && page.content[node].children.is_empty());
            let mut best = vec![(0.0, ""); wanted.len()];
            for text in leaves.map(|node| page.content.text(node)) {
                let own = std::cell::LazyCell::new(|| letter_pairs(text));
                let near = wanted
                    .iter()
                    .zip(&mut best)
                    .filter(|((bytes, _), _)| text.len() <= 3 * bytes + 8 && 3 * text.len() >= *bytes);
                for ((_, pairs), best) in near {
                    let likeness = 2.0 * pairs.intersection(&own).count() as f32 / (pairs.len() + own.len()) as f32;
                    *best = if likeness > best.0 { (likeness, text) } else { *best };
                }
            }
            Some(Vec::from_iter(
                best.into_iter().map(|(likeness, text)| (likeness, shortened(text), page.path.clone())),
            ))
        };
        let pages: Vec<_> =
            (0..if wanted.is_empty() { 0 } else { count }).into_par_iter().filter_map(on_page).collect();
        for (place, found) in pages.into_iter().flat_map(|page| page.into_iter().enumerate()) {
            if found.0 > missing[place].nearest.as_ref().map_or(0.0, |nearest| nearest.0) {
                missing[place].nearest = Some(found);
            }
        }
    }

    /// A note for each value that was not found. It is an error if that is all of an example.
    pub fn misses(&self) -> Result<Vec<String>, Error> {
        let mut notes = Vec::new();
        for (example, row) in self.examples.iter().enumerate() {
            let missing = row.iter().zip(&self.wishes).filter(|(cell, _)| !cell.is_found && !cell.values.is_empty());
            let lines = missing.map(|(cell, wish)| {
                let nearest =
                    cell.nearest.as_ref().map(|(_, text, page)| format!("; the nearest text is {text:?} in {page}"));
                let fate = if cell.is_seen {
                    "is on a page, but not in one row with the other values"
                } else {
                    "was not found"
                };
                format!("{} {:?} {fate}{}", wish.name, shortened(&cell.values.join(", ")), nearest.unwrap_or_default())
            });
            if !row.iter().any(|cell| cell.is_seen) {
                let detail = lines.fold(String::new(), |detail, line| detail + "\n  " + &line);
                return Err(Error::ExampleNotFound { number: example + 1, detail });
            }
            notes.extend(lines.map(|line| format!("example {}: {line}", example + 1)));
        }
        Ok(notes)
    }
}
