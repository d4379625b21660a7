//! Measures a column: its cells, its place on the page, and how it stands to the other columns.

use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::super::Sample;
use super::super::candidates::Candidate;
use super::super::columns::Column;
use super::Setting;
use super::sameness::gist;
use crate::learn::decide::{Origin, Source};
use crate::learn::derive::is_date;
use crate::learn::fitted::{Features, Reading, features};
use crate::learn::stats::{commonest, ratio, share, spread};
use crate::page::content::{Content, Kind, META, TextClass};
use crate::page::is_currency_sign;
use crate::text::vocabulary::meaning;
use crate::text::words::{names_action, opens_command, words};
use crate::wrapper::{Role, Slot, SlotId, Take};

const SAMPLED_VALUES: usize = 12;
/// The rows in which values are looked for elsewhere on their page.
const COMPARED_ROWS: usize = 4;
/// So many columns on either side in the page's order are a column's company.
const COMPANY: [usize; 2] = [2, 8];

/// So many columns on either side are looked for inside a text.
const NEIGHBOURS: usize = 10;
const MAX_SENTENCE_BYTES: usize = 300;

/// What all columns are measured against.
struct Table<'a> {
    sample: &'a Sample<'a>,
    rows: &'a [(usize, usize)],
    list: SlotId,
    /// The column of the heading of the page or record.
    heading: Option<&'a Column<'a>>,
    /// How many shown and how many embedded columns have a gist in a row.
    gists: FxHashMap<u64, [usize; 2]>,
    namesakes: FxHashMap<&'a str, usize>,
}

fn compared<'a>(column: &Column<'a>) -> impl Iterator<Item = (usize, &'a str)> {
    column.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, *cell.first()?))).take(COMPARED_ROWS)
}

fn gist_key((row, value): (usize, &str)) -> u64 {
    xxh3_64_with_seed(gist(value, 60).as_bytes(), row as u64)
}

fn shown_text(content: &Content) -> &str {
    let body = content[content.root].children.iter().find(|&&node| content[node].kind != Kind::Data);
    body.map_or("", |&body| content.text(body))
}

pub(super) fn measure(setting: &Setting<'_, '_>, columns: &[Column<'_>], readings: &[Reading]) -> Vec<Features> {
    let &Setting { sample, rows, list, is_main, has_main_list } = setting;
    let headings =
        columns.iter().zip(readings).filter(|(column, _)| column.take() == Take::Text && column.shown().is_some());
    let as_heading = |(column, reading): &(&Column<'_>, &Reading)| {
        let is_main = column.sources.iter().any(|source| source.hints.in_title);
        reading.lead + 4.0 * f32::from(is_main) - 3.0 * f32::from(column.is_constant()) + 3.0 * column.fill()
    };
    let heading = headings.max_by(|a, b| as_heading(a).total_cmp(&as_heading(b))).map(|(column, _)| column);
    let mut table = Table { sample, rows, list, heading, gists: FxHashMap::default(), namesakes: FxHashMap::default() };
    for column in columns {
        for key in compared(column).map(gist_key) {
            let counts = table.gists.entry(key).or_default();
            column.sources.iter().for_each(|source| counts[usize::from(source.origin != Origin::Visible)] += 1);
        }
        *table.namesakes.entry(column.first().hints.best(Source::Class).unwrap_or_default()).or_default() += 1;
    }
    let count =
        |origin| columns.iter().filter(|column| column.first().origin == origin && !column.is_constant()).count();
    let is_shown_fact = |(column, reading): &(&Column<'_>, &Reading)| column.shown().is_some() && reading.fact > 0.0;
    let of_table = features! {
        pages: sample.pages.len().min(20),
        of_record: list != 0,
        is_main: is_main,
        has_main_list: has_main_list,
        shown_columns: count(Origin::Visible),
        linked_data_columns: count(Origin::LinkedData),
        shown_facts: columns.iter().zip(readings).filter(is_shown_fact).count(),
    };

    // A page has one title and one price, however many columns look like them.
    let mut by_concept: FxHashMap<usize, Vec<&Reading>> = FxHashMap::default();
    for reading in readings.iter().filter(|reading| reading.fact > -2.0) {
        reading.likeliest().into_iter().for_each(|concept| by_concept.entry(concept).or_default().push(reading));
    }
    let mut in_order: Vec<usize> = (0..columns.len()).collect();
    in_order.sort_by_key(|&column| columns[column].position());
    let mut places = vec![0; columns.len()];
    in_order.iter().enumerate().for_each(|(place, &column)| places[column] = place);
    let measure = |((column, reading), &place): ((&Column<'_>, &Reading), &usize)| {
        let [near, far] = COMPANY.map(|reach| {
            let others = &in_order[place.saturating_sub(reach)..columns.len().min(place + reach + 1)];
            (others.iter().map(|&other| readings[other].fact).sum::<f32>() - reading.fact)
                / (others.len().max(2) - 1) as f32
        });
        let rivals = reading.likeliest().and_then(|concept| by_concept.get(&concept)).into_iter().flatten();
        let rivals = rivals.filter(|&&other| !std::ptr::eq(other, reading));
        let of_words = features! {
            words_fact: reading.fact,
            words_lead: reading.lead,
            words_known: reading.known(),
            rivals: rivals.clone().count(),
            better_rivals: rivals.clone().filter(|other| other.lead > reading.lead).count(),
            behind_rival: rivals.map(|other| other.lead - reading.lead).fold(0.0, f32::max),
            near_company: near,
            far_company: far,
        };
        let neighbours = in_order[place.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS);
        let others = neighbours.map(|&other| &columns[other]).chain(heading);
        let own = of_cells(column).and(table.of_place(column)).and(table.of_echoes(column));
        own.and(of_parts(column, others)).and(of_words).and(of_table.clone())
    };
    columns.par_iter().zip(readings).zip(&places).map(measure).collect()
}

fn of_cells(column: &Column<'_>) -> Features {
    let values = spread(column.values().collect::<Vec<_>>(), SAMPLED_VALUES);
    let share_of = |test: fn(&str) -> bool| share(&values, |value| test(value));
    let chars = || values.iter().flat_map(|value| value.chars().take(80));
    let lengths = || values.iter().map(|value| value.len());
    features! {
        fill: column.fill(),
        filled: column.filled().min(20),
        variety: ratio(column.distinct(), column.filled()),
        is_constant: column.is_constant(),
        length: column.mean_length(),
        evenness: ratio(lengths().min().unwrap_or(0), lengths().max().unwrap_or(0)),
        items: ratio(column.values().count(), column.filled()),
        digits: share(chars(), char::is_numeric),
        letters: share(chars(), char::is_alphabetic),
        spaces: share(chars(), char::is_whitespace),
        capitals: share_of(|value| value.starts_with(char::is_uppercase)),
        sentences: share_of(|value| value.ends_with(['.', '!', '?', '。'])),
        cut_short: share_of(|value| value.ends_with('…') || value.ends_with("...")),
        colons: share_of(|value| value.ends_with([':', '：'])),
        lines: share_of(|value| value.contains('\n')),
        addresses: share_of(|value| TextClass::of(value) == TextClass::Address || value.starts_with('/')),
        queries: share_of(|value| value.contains('?') && value.contains('=')),
        money: share_of(|value| value.len() < 30 && value.contains(is_currency_sign)),
        dates: share(values.iter().take(3), |value| value.contains(char::is_numeric) && is_date(value)),
        flags: share_of(|value| matches!(value, "true" | "false" | "0" | "1")),
        commands: share(values.iter().take(3), |value| opens_command(&value[..value.floor_char_boundary(24)])),
        actions: share(values.iter().take(3), |value| column.take() == Take::Href && names_action(value)),
        leads_away: column.leads_away(),
    }
}

/// How much of a text is other columns, and whether the rest is the template's, as in `Read all reviews of <title>`.
fn of_parts<'a, 'b: 'a>(column: &Column<'_>, others: impl Iterator<Item = &'a Column<'b>>) -> Features {
    if !matches!(column.take(), Take::Text | Take::Alt) || column.mean_length() > MAX_SENTENCE_BYTES {
        return Features::default();
    }
    let part = |other: &Column<'b>, row: usize, text: &str| match other.cells[row][..] {
        [part] if part.len() >= 3 && part.len() < text.len() && text.contains(part) => Some(part),
        _ => None,
    };
    let is_part = |other: &&Column<'b>| {
        other.take() == Take::Text && share(compared(column), |(row, text)| part(other, row, text).is_some()) > 0.7
    };
    let mut parts: Vec<&Column<'b>> = others.filter(is_part).collect();
    parts.sort_by_key(|other| std::cmp::Reverse(other.mean_length()));
    let rest = |(row, text): (usize, &str)| {
        let cut = |rest: String, other: &&Column<'b>| {
            part(other, row, &rest).map_or(rest.clone(), |part| rest.replace(part, " "))
        };
        words(&parts.iter().fold(text.to_owned(), cut))
    };
    let (usual, count, sameness) =
        commonest(compared(column).filter(|_| !parts.is_empty()).map(rest)).unwrap_or_default();
    features! { parts: parts.len(), other_words: usual.len(), fixed_words: if count > 1 { sameness * usual.len() as f32 } else { 0.0 } }
}

impl Table<'_> {
    fn of_place(&self, column: &Column<'_>) -> Features {
        let (first, pattern) = (column.first(), self.sample.pattern);
        let any = |test: &dyn Fn(&Candidate<'_>) -> bool| column.sources.iter().any(|source| test(source));
        let named_by = |wanted| any(&|source| source.origin == Origin::Visible && source.hints.from(wanted).is_some());
        let siblings = first.slot.parent.map_or(&[][..], |parent| &pattern.slots[parent].children);
        let (shown, heading) = (column.shown(), self.heading.and_then(Column::shown));
        let gap = shown.zip(heading).and_then(|(shown, heading)| Some(shown.offset? - heading.offset?));
        // How many steps lead up from it to what holds the heading too.
        let steps = shown.zip(heading).and_then(|(shown, heading)| {
            pattern.lineage(shown.slot.id).position(|above| pattern.is_inside(heading.slot.id, above.id))
        });
        let subjects = self.heading.iter().flat_map(|heading| &heading.sources);
        let subjects =
            || subjects.clone().filter_map(|source| source.hints.keys.split_last()).filter(|(_, keys)| keys.len() > 1);
        let below_subject = column.sources.iter().take(8).flat_map(|source| {
            subjects().filter_map(|(_, subject)| Some(source.hints.keys.strip_prefix(subject)?.len()))
        });
        let page_bytes = shown_text(self.sample.pages[self.rows[0].0]).len().max(1) as f32;
        let captioned = column.captioned(pattern);
        let is_twin = |a: &Slot, b: &Slot| {
            a.role == b.role
                && a.children.len() == b.children.len()
                && a.like.first().map(|like| &like.tag) == b.like.first().map(|like| &like.tag)
        };
        let twins = |slot: &Slot| {
            let others = slot.parent.map_or(&[][..], |parent| &pattern.slots[parent].children);
            others.iter().take(40).filter(|&&other| is_twin(&pattern.slots[other], slot)).count()
        };
        features! {
            is_shown: shown.is_some(),
            in_linked_data: any(&|source| source.origin == Origin::LinkedData),
            in_meta: any(&|source| source.origin == Origin::Meta),
            in_script: any(&|source| source.origin == Origin::Script),
            in_state: any(&|source| source.hints.in_state()),
            places: column.sources.len(),
            is_link: column.take() == Take::Href,
            is_image: column.take() == Take::Src,
            is_alt: column.take() == Take::Alt,
            is_attribute: matches!(column.take(), Take::Attribute | Take::Datetime),
            has_header: named_by(Source::Header),
            has_caption: named_by(Source::Caption),
            has_microdata: named_by(Source::Schema),
            has_field_class: named_by(Source::FieldClass),
            has_lead: named_by(Source::Lead),
            has_section: named_by(Source::Section),
            names_field: any(&|source| source.hints.names_field()),
            heading_level: usize::from(first.hints.heading.unwrap_or(9)),
            in_title: any(&|source| source.hints.in_title),
            is_heading: self.heading.is_some_and(|heading| std::ptr::eq(heading.first(), first)),
            in_frame: share(&column.sources, |source| source.in_frame),
            in_masthead: first.hints.in_masthead,
            is_plumbing: first.hints.is_plumbing(),
            linked: first.linked,
            has_fixed_text: first.has_fixed_text,
            novelty: first.novel_mass / first.mass.max(1.0),
            keys: first.hints.keys.len(),
            below_subject: below_subject.min().unwrap_or(9),
            in_list: first.owner != self.list,
            in_group: !pattern.is_inside(first.locator.anchor(), self.list),
            is_whole: first.is_whole,
            has_whole: any(&|source| source.is_whole),
            texts: first.texts,
            share_of_parent: first.slot.parent.map_or(0.0, |parent| first.bytes / self.mean_bytes(parent)),
            share_of_record: if self.list == 0 { 0.0 } else { first.bytes / self.mean_bytes(self.list) },
            captions_in_box: captioned.and_then(|slot| slot.parent).map_or(0, |parent| {
                pattern.slots[parent].children.iter().take(30).filter(|&&child| pattern.slots[child].role == Role::Captioned).count()
            }),
            share_of_caption: captioned.map_or(0.0, |slot| first.bytes * ratio(first.values, first.pages) / self.mean_bytes(slot.id)),
            in_vocabulary: any(&|source| source.hints.best(Source::Key).and_then(meaning).is_some()),
            twins_beside: twins(first.slot),
            twins_above: pattern.lineage(first.slot.id).skip(1).take(4).filter(|slot| slot.role == Role::One).map(twins).max().unwrap_or(0),
            fills_cell: first.hints.fills_cell,
            is_prose: first.slot.role == Role::Prose,
            is_captioned: pattern.lineage(first.slot.id).take(3).any(|slot| slot.role == Role::Captioned),
            depth: pattern.lineage(first.slot.id).take_while(|slot| slot.id != self.list).count(),
            siblings: siblings.len(),
            offset: shown.and_then(|shown| shown.offset).map_or(-1.0, |offset| offset / page_bytes),
            bytes_from_heading: gap.unwrap_or(1e6),
            slots_from_heading: shown.zip(heading).map_or(1e4, |(shown, heading)| shown.slot.id as f32 - heading.slot.id as f32),
            steps_from_heading: steps.unwrap_or(30),
            share_of_page: column.mean_length() as f32 / page_bytes,
            namesakes: self.namesakes[first.hints.best(Source::Class).unwrap_or_default()],
        }
    }

    fn mean_bytes(&self, slot: SlotId) -> f32 {
        let pages = self.sample.pages.iter().zip(&self.sample.matches);
        let spans =
            pages.flat_map(|(page, matched)| matched.hits[slot].iter().map(|hit| page.span_of(hit.first, hit.last)));
        let lengths: Vec<usize> = spans.take(SAMPLED_VALUES).map(|span| span.len()).collect();
        ratio(lengths.iter().sum(), lengths.len()).max(1.0)
    }

    /// Where else its page says its value.
    fn of_echoes(&self, column: &Column<'_>) -> Features {
        let page = |row: usize| self.sample.pages[self.rows[row].0];
        let in_meta = |ending: &'static str| {
            share(compared(column), |(row, value)| {
                let mut entries = page(row).embedded(META).filter(|&entry| page(row).label(entry).ends_with(ending));
                value.len() >= 3 && entries.any(|entry| page(row).text(entry).contains(value))
            })
        };
        let times_shown = compared(column).take(2).filter(|(_, value)| value.len() >= 3).map(|(row, value)| {
            let opening = &value.as_bytes()[..value.len().min(60)];
            memmem::find_iter(shown_text(page(row)).as_bytes(), opening).take(5).count()
        });
        let with_heading = |test: fn(&str, &str) -> bool| {
            share(compared(column), |(row, value)| {
                let heading = self.heading.and_then(|heading| heading.cells[row].first());
                heading.is_some_and(|heading| {
                    heading.len().min(value.len()) >= 3 && *heading != value && test(value, heading)
                })
            })
        };
        let twins = |side: usize| compared(column).map(|cell| self.gists[&gist_key(cell)][side]).min().unwrap_or(0);
        features! {
            in_page_title: in_meta("title"),
            in_description: in_meta("description"),
            times_shown: times_shown.min().unwrap_or(0),
            holds_heading: with_heading(|value, heading| value.contains(heading)),
            part_of_heading: with_heading(|value, heading| heading.contains(value)),
            shown_twins: twins(0),
            embedded_twins: twins(1),
        }
    }
}
