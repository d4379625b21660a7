//! The rows that a page gives to the table `wanted`.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::request::{Kind, Wish};
use super::{Column, Field, Match, Reader, Row, Table, TableRole, Template, Wrappers};
use crate::page::content::Content;
use crate::page::dom::{Dom, NodeId};
use crate::value::Derived;

/// The columns before those of the wishes.
const BOOKKEEPING: [(&str, &str); 3] = [("_page", "string"), ("_row", "integer"), ("_template", "string")];
/// Shorter values are joined on one line.
const PHRASE_BYTES: usize = 60;

impl Template {
    /// The tables that are written as they are. Those that serve a request stand after them.
    pub fn own_tables(&self) -> &[Table] {
        &self.tables[..self.tables.partition_point(|table| !table.wanted)]
    }

    /// The fields that serve the request, each with its table.
    pub fn servings(&self) -> impl Iterator<Item = (&Table, &Field)> + Clone {
        self.tables[self.own_tables().len()..]
            .iter()
            .flat_map(|table| table.fields.iter().map(move |field| (table, field)))
    }

    /// Each row with its record. A cell is a list of values, until [`Column::fit`] knows its column.
    pub fn wanted_rows(&self, request: &[Wish], reader: &Reader<'_>, markup: &Dom, page: &str) -> Vec<(usize, Row)> {
        let tables = &self.tables[self.own_tables().len()..];
        let Some(last) = tables.iter().find(|table| table.role == TableRole::Records).or(tables.first()) else {
            return Vec::new();
        };
        let records = reader.records(last);
        let mut rows: Vec<(bool, Row)> = vec![(last.role == TableRole::Page, Row::new()); records.len()];
        for wish in request {
            let Some((table, field)) = self.servings().find(|(_, field)| field.name == wish.name) else {
                rows.iter_mut().for_each(|(_, row)| row.push(Value::Null));
                continue;
            };
            let is_own = table.role == TableRole::Records;
            let cells = reader.served(wish, field, if is_own { &records } else { &[0] }, markup);
            for ((is_filled, row), cell) in rows.iter_mut().zip(cells.into_iter().cycle()) {
                *is_filled |= is_own && cell.is_some();
                row.push(cell.into());
            }
        }
        let rows = records.into_iter().zip(rows).filter(|(_, (is_filled, _))| *is_filled).zip(1..);
        let books = |number: usize| vec![page.into(), number.into(), self.name.as_str().into()];
        rows.map(|((record, (_, cells)), number)| (record, [books(number), cells].concat())).collect()
    }
}

impl Reader<'_> {
    /// The cell of each record, if the page has a text for it.
    fn served(&self, wish: &Wish, field: &Field, records: &[usize], markup: &Dom) -> Vec<Option<Vec<Value>>> {
        let serving = field.serves.clone().unwrap_or_default();
        let picked = wish.selector.iter().flat_map(|selector| selector.pick(markup, self.content.base.as_ref()));
        let mut cells = by_record(picked.collect(), (markup, self.content, &self.matched), records);
        // The locators take over only where the selector finds nothing at all.
        if cells.iter().all(Vec::is_empty) {
            for (cell, &record) in cells.iter_mut().zip(records) {
                let values = self.values(field, record).map(|(_, values)| values).unwrap_or_default();
                let values = values.iter().map(String::as_str).filter(|value| !(field.multiple && self.is_hole(value)));
                let values = serving.portion.of(&Vec::from_iter(values));
                cell.extend(values.into_iter().map(str::to_owned));
            }
        }
        let read = |texts: Vec<String>| {
            (!texts.is_empty())
                .then(|| texts.iter().filter_map(|text| wish.read(text, serving.typed.as_ref())).collect())
        };
        cells.into_iter().map(read).collect()
    }
}

/// Gives each picked element to the record whose text is nearest in the markup, unless several are as near.
pub(crate) fn by_record(
    picked: Vec<(NodeId, String)>,
    (dom, content, matched): (&Dom, &Content, &Match),
    records: &[usize],
) -> Vec<Vec<String>> {
    if records == [0] {
        return vec![picked.into_iter().map(|(_, value)| value).collect()];
    }
    let (mut cells, mut owners) = (vec![Vec::new(); records.len()], FxHashMap::<NodeId, Option<usize>>::default());
    let mut inside = rustc_hash::FxHashSet::default();
    for (place, &record) in records.iter().enumerate().filter(|_| !picked.is_empty()) {
        let hits = &matched.hits[matched.records[record].list];
        let hit = hits[hits.partition_point(|hit| hit.record < record)];
        for &(text, _) in content.origins_in(content.span_of(hit.first, hit.last)) {
            inside.insert(text);
            for above in dom.ancestors(text) {
                match owners.insert(above, Some(place)) {
                    None => {}
                    Some(Some(owner)) if owner == place => break,
                    Some(earlier) => {
                        owners.insert(above, None);
                        if earlier.is_none() {
                            break;
                        }
                    }
                }
            }
        }
    }
    // The only record of a page does not own all the page.
    for (text, _) in content.origins.iter().filter(|(text, _)| !picked.is_empty() && !inside.contains(text)) {
        dom.ancestors(*text).take_while(|&above| owners.insert(above, None) != Some(None)).for_each(drop);
    }
    for (node, value) in picked {
        let owner = [node].into_iter().chain(dom.ancestors(node)).find_map(|above| owners.get(&above).copied());
        cells.get_mut(owner.flatten().unwrap_or(usize::MAX)).into_iter().for_each(|cell| cell.push(value.clone()));
    }
    cells
}

/// Lower-case words between spaces. `OutOfStock` has three.
fn phrase(text: &str) -> String {
    let (mut phrase, mut previous) = (String::from(" "), ' ');
    for c in text.chars().chain([' ']) {
        let is_part = c.is_alphanumeric() || matches!(c, '✓' | '✔' | '✗' | '✘');
        if (!is_part || (previous.is_lowercase() && c.is_uppercase())) && !phrase.ends_with(' ') {
            phrase.push(' ');
        }
        phrase.extend(c.to_lowercase().filter(|_| is_part));
        previous = c;
    }
    phrase
}

impl Wish {
    /// Nothing, where the text is no value of the type that was asked for.
    pub fn read(&self, text: &str, typed: Option<&Derived>) -> Option<Value> {
        let value = || Some(typed?.read(text)).filter(|value| !value.is_null());
        match &self.kind {
            Kind::String if self.choices.is_empty() => Some(text.into()),
            Kind::String => {
                let own = phrase(text);
                let fitting = self.choices.iter().filter(|choice| own.contains(&phrase(choice)));
                fitting.max_by_key(|choice| choice.len()).map(|choice| choice.as_str().into())
            }
            Kind::Boolean { yes, no } => {
                let own = phrase(text);
                let says = |word: &String| match word.chars().next() {
                    Some('0'..='9') => own == format!(" {word} ") || (word == "0" && own.starts_with(" 0 ")),
                    Some('\u{3000}'..) => own.contains(word),
                    _ => own.contains(&format!(" {word} ")),
                };
                if no.iter().any(says) { Some(false.into()) } else { yes.iter().any(says).then_some(true.into()) }
            }
            Kind::Integer => {
                let value = value()?;
                let whole = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 9e15);
                value.as_i64().or(whole.map(|whole| whole as i64)).map(Value::from)
            }
            Kind::Number => value()?.as_f64().map(Value::from),
            Kind::Date => value()?.as_str()?.get(..10).map(Value::from),
            Kind::Datetime => value()?
                .as_str()
                .map(|time| if time.len() == 10 { format!("{time}T00:00:00").into() } else { time.into() }),
        }
    }
}

impl Wrappers {
    /// A column is an array if it has several values on any template.
    pub(crate) fn wanted_columns(&self) -> Vec<Column> {
        let column = |wish: &Wish| {
            let mut fields = self.templates.iter().flat_map(Template::servings).map(|(_, field)| field);
            let is_list = |field: &Field| {
                let portion = field.serves.as_ref().map(|serving| &serving.portion);
                portion.is_some_and(|portion| portion.split.is_some() || (field.multiple && portion.item.is_none()))
            };
            let is_array =
                wish.multiple.unwrap_or_else(|| fields.any(|field| field.name == wish.name && is_list(field)));
            match is_array {
                true => Column { item_kind: wish.kind.name(), ..Column::new(&wish.name, "array") },
                false => Column::new(&wish.name, wish.kind.name()),
            }
        };
        BOOKKEEPING.iter().map(|(name, kind)| Column::new(name, kind)).chain(self.request.iter().map(column)).collect()
    }
}

impl Column {
    /// A list of values as a cell of this column. Texts are joined, and of several numbers none is chosen.
    pub(crate) fn fit(&self, cell: Value) -> Value {
        let Value::Array(mut values) = cell else { return cell };
        match self.kind {
            _ if values.is_empty() => Value::Null,
            "array" => values.into(),
            _ if values.iter().all(|value| *value == values[0]) => values.swap_remove(0),
            "string" => {
                let texts: Vec<&str> = values.iter().filter_map(Value::as_str).collect();
                let are_phrases = texts.iter().all(|text| text.len() < PHRASE_BYTES && !text.contains(','));
                texts.join(if are_phrases { ", " } else { "\n" }).into()
            }
            _ => Value::Null,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_text_is_a_choice_or_a_truth_only_if_it_says_so() {
        let wish = Wish { choices: vec!["new".into(), "like_new".into()], ..Wish::default() };
        assert_eq!(["Like new!", "Renewed"].map(|text| wish.read(text, None)), [Some(json!("like_new")), None]);
        let kind = Kind::Boolean { yes: vec!["in stock".into()], no: vec!["not".into(), "0".into()] };
        let read =
            |text| Wish { kind: kind.clone(), ..Wish::default() }.read(text, None).and_then(|cell| cell.as_bool());
        let texts = ["https://schema.org/InStock", "Not in stock", "0 in stock", "10 in stock", "Note"];
        assert_eq!(texts.map(read), [Some(true), Some(false), Some(false), Some(true), None]);
    }

    #[test]
    fn several_values_in_a_column_for_one_are_joined_or_null() {
        assert_eq!(Column::new("a", "string").fit(json!(["Ann", "Bo"])), "Ann, Bo");
        assert_eq!(
            [json!([2, 3]), json!([2, 2])].map(|cell| Column::new("a", "integer").fit(cell)),
            [Value::Null, json!(2)]
        );
    }
}
