//! A state as its framework holds it: values that refer to each other, also in circles.

use std::cell::Cell;

use crate::page::script::Value;

pub(super) type Id = u32;
/// Null, undefined, and whatever could not be read.
pub(super) const NOTHING: Id = 0;

pub(crate) const MAX_VALUES: usize = 2_000_000;
const MAX_TEXT_BYTES: usize = 128 << 20;
/// One long text or large object may be referred to from everywhere, so looking at texts has a bound too.
const MAX_LOOKS: usize = 250_000_000;
const BYTES_A_LOOK: usize = 4;
const MAX_ALIASES: usize = 32;

/// A piece of the graph's one text buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span(u32, u32);

#[derive(Clone, Debug, Default)]
pub(super) enum Item {
    #[default]
    Nothing,
    Text(Span),
    /// A number or a truth value, as it was spelt.
    Bare(Span),
    Array(Vec<Id>),
    Object(Vec<(Span, Id)>),
    /// A reference that has been resolved.
    Alias(Id),
    /// One of React's. It is markup, and so no data, but its props may be.
    Element {
        kind: Id,
        props: Id,
    },
}

pub(super) struct Graph {
    items: Vec<Item>,
    text: String,
    members: usize,
    looks: Cell<usize>,
    /// Whether something was left out for its size.
    overflowed: bool,
    /// A response may lose no key, and no place in an array.
    pub is_response: bool,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            items: vec![Item::Nothing],
            text: String::new(),
            members: 0,
            looks: Cell::new(0),
            overflowed: false,
            is_response: false,
        }
    }
}

impl Graph {
    /// The id that the next item will get.
    pub fn end(&self) -> Id {
        self.items.len() as Id
    }

    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    pub fn overflow(&mut self) {
        self.overflowed = true;
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflowed || self.looks.get() > MAX_LOOKS
    }

    pub fn add(&mut self, item: Item) -> Id {
        self.count_members(&item);
        if self.items.len() > MAX_VALUES || self.overflowed {
            self.overflow();
            return NOTHING;
        }
        self.items.push(item);
        self.end() - 1
    }

    /// Copies of a large collection are few items, so their members have a bound of their own.
    fn count_members(&mut self, item: &Item) {
        self.members += match item {
            Item::Array(items) => items.len(),
            Item::Object(entries) => entries.len(),
            _ => 0,
        };
        self.overflowed |= self.members > 4 * MAX_VALUES;
    }

    pub fn store(&mut self, text: &str) -> Span {
        let start = self.text.len();
        if start + text.len() > MAX_TEXT_BYTES {
            self.overflow();
        } else {
            self.text.push_str(text);
        }
        Span(start as u32, self.text.len() as u32)
    }

    pub fn add_text(&mut self, text: &str) -> Id {
        let span = self.store(text);
        self.add(Item::Text(span))
    }

    pub fn add_bare(&mut self, text: &str) -> Id {
        let span = self.store(text);
        self.add(Item::Bare(span))
    }

    /// From milliseconds since 1970, which is how encoders write a `Date`.
    pub fn add_time(&mut self, milliseconds: Id) -> Id {
        let number = self.scalar(milliseconds).and_then(|number| number.parse::<f64>().ok());
        match number.map(|number| jiff::Timestamp::from_millisecond(number as i64)) {
            Some(time) => time.map_or(NOTHING, |time| self.add_text(&format!("{time:.3}"))),
            None => milliseconds,
        }
    }

    pub fn add_object<K: AsRef<str>>(&mut self, entries: impl IntoIterator<Item = (K, Id)>) -> Id {
        let entries = entries.into_iter().map(|(key, value)| (self.store(key.as_ref()), value)).collect();
        self.add(Item::Object(entries))
    }

    pub fn add_literal(&mut self, value: &Value) -> Id {
        let item = match value {
            Value::Unknown => return NOTHING,
            Value::Scalar(text) => return self.add_text(text),
            Value::Array(items) => Item::Array(items.iter().map(|item| self.add_literal(item)).collect()),
            Value::Object(entries) => {
                Item::Object(entries.iter().map(|(key, value)| (self.store(key), self.add_literal(value))).collect())
            }
        };
        self.add(item)
    }

    /// A copy of an object with one more entry. Others may refer to the object, so it stays as it is.
    pub fn extended(&mut self, object: Id, key: &str, value: Id) -> Id {
        let key = self.store(key);
        self.add(Item::Object(self.object(object).iter().copied().chain([(key, value)]).collect()))
    }

    /// The object that a `Map` of these pairs stands for.
    pub fn map(&self, pairs: impl Iterator<Item = (Id, Id)>) -> Item {
        Item::Object(pairs.filter_map(|(key, value)| Some((self.span(key)?, value))).collect())
    }

    /// The same, from an array of arrays of two.
    pub fn map_of_pairs(&self, pairs: Id) -> Item {
        self.map(self.array(pairs).iter().filter_map(|&pair| self.array(pair).first_chunk().map(|&[a, b]| (a, b))))
    }

    /// Puts `item` in the place of `id`, for all that refer to it.
    pub fn replace(&mut self, id: Id, item: Item) {
        if id != NOTHING {
            self.items[id as usize] = item;
        }
    }

    /// The item itself, also if it is an alias.
    pub fn own(&self, id: Id) -> &Item {
        &self.items[id as usize]
    }

    pub fn resolve(&self, mut id: Id) -> Id {
        for _ in 0..MAX_ALIASES {
            let Item::Alias(target) = self.own(id) else { return id };
            id = *target;
        }
        NOTHING
    }

    pub fn item(&self, id: Id) -> &Item {
        self.own(self.resolve(id))
    }

    /// Gives an object one more entry, or an array one more item.
    pub fn push(&mut self, id: Id, key: Span, value: Id) {
        let id = self.resolve(id);
        match &mut self.items[id as usize] {
            Item::Object(entries) => entries.push((key, value)),
            Item::Array(items) => items.push(value),
            _ => {}
        }
    }

    pub fn str(&self, span: Span) -> &str {
        let text = &self.text[span.0 as usize..span.1 as usize];
        self.looks.set(self.looks.get().saturating_add(1 + text.len() / BYTES_A_LOOK));
        if self.has_overflowed() { "" } else { text }
    }

    pub fn span(&self, id: Id) -> Option<Span> {
        if let Item::Text(span) | Item::Bare(span) = self.item(id) { Some(*span) } else { None }
    }

    pub fn scalar(&self, id: Id) -> Option<&str> {
        self.span(id).map(|span| self.str(span))
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        if let Item::Text(span) = self.item(id) { Some(self.str(*span)) } else { None }
    }

    pub fn array(&self, id: Id) -> &[Id] {
        match self.item(id) {
            Item::Array(items) if !self.has_overflowed() => items,
            _ => &[],
        }
    }

    pub fn object(&self, id: Id) -> &[(Span, Id)] {
        match self.item(id) {
            Item::Object(entries) if !self.has_overflowed() => entries,
            _ => &[],
        }
    }

    pub fn entries(&self, id: Id) -> impl DoubleEndedIterator<Item = (&str, Id)> + Clone {
        self.object(id).iter().map(|&(key, value)| (self.str(key), value))
    }

    pub fn owned_entries(&self, id: Id) -> Vec<(String, Id)> {
        self.entries(id).map(|(key, value)| (key.to_owned(), value)).collect()
    }

    pub fn is_object(&self, id: Id) -> bool {
        matches!(self.item(id), Item::Object(_))
    }

    pub fn is_collection(&self, id: Id) -> bool {
        matches!(self.item(id), Item::Object(_) | Item::Array(_))
    }

    /// The items of an array, or the values of an object.
    pub fn children(&self, id: Id) -> impl DoubleEndedIterator<Item = Id> {
        self.array(id).iter().copied().chain(self.object(id).iter().map(|&(_, value)| value))
    }

    pub fn find(&self, id: Id, key: &str) -> Option<Id> {
        self.entries(id).rev().find(|&(own, _)| own == key).map(|entry| entry.1)
    }

    pub fn get(&self, id: Id, key: &str) -> Id {
        self.find(id, key).unwrap_or(NOTHING)
    }
}
