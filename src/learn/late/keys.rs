//! Finds the values of a JSON response that no field reads, and gives them columns.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::free_name;
use crate::learn::schema::{is_envelope, is_plumbing, is_wrapper_key};
use crate::page::content::{Content, NodeId};
use crate::text::words::identifier;
use crate::wrapper::{Field, Locator, Pattern, Profile, Reader, Role, Slot, SlotId, TableRole, Template};

pub(crate) struct Key {
    /// The table whose records are nearest around it, or else the first.
    pub table: usize,
    pub title: String,
    pub value: String,
    /// From the response down.
    steps: Vec<Step>,
    like: Profile,
}

struct Step {
    key: String,
    is_item: bool,
}

/// What a design knows of one path of keys.
#[derive(Clone, Copy, Default)]
struct Known {
    is_read: bool,
    has_keys: bool,
    takes_many: bool,
    /// The table whose records it holds.
    table: Option<usize>,
}

fn below(path: u64, key: &str) -> u64 {
    xxh3_64_with_seed(key.as_bytes(), path)
}

fn known_paths(template: &Template, design: usize) -> FxHashMap<u64, Known> {
    let (mut known, mut paths) = (FxHashMap::<u64, Known>::default(), Vec::new());
    for slot in &template.designs[design].pattern.slots {
        let above = slot.parent.map_or(0, |parent| paths[parent]);
        paths.push(slot.caption.as_deref().map_or(above, |key| below(above, key)));
        known.entry(above).or_default().has_keys |= slot.caption.is_some();
        known.entry(paths[slot.id]).or_default().takes_many |= slot.role == Role::List;
    }
    for (place, table) in template.own_tables().iter().enumerate() {
        for list in table.lists.iter().filter(|list| list.design == design) {
            known.entry(paths[list.slot]).or_default().table = Some(place);
        }
        for locator in table.fields.iter().flat_map(|field| &field.locators).filter(|own| own.design == design) {
            known.entry(paths[locator.slot]).or_default().is_read = true;
        }
    }
    known
}

struct Walk<'a> {
    content: &'a Content,
    known: FxHashMap<u64, Known>,
    is_fresh: bool,
    has_main_list: bool,
    /// The nodes down to the present one, each with its path.
    trail: Vec<(NodeId, u64)>,
    told: FxHashSet<u64>,
    found: Vec<Key>,
}

impl Walk<'_> {
    /// A node `is_surplus` if it stands in an array where the design reads one value.
    fn visit(&mut self, node: NodeId, above: u64, is_surplus: bool) {
        let (content, path) = (self.content, below(above, self.content.label(node)));
        let known = self.known.get(&path).copied();
        // A user may have dropped its field.
        if !self.is_fresh && known.is_some_and(|known| !known.is_read && !known.has_keys) {
            return;
        }
        self.trail.push((node, path));
        let children = &content[node].children;
        if children.is_empty() && (is_surplus || !known.is_some_and(|known| known.is_read)) && self.told.insert(path) {
            self.found.extend(self.key(known.is_some(), is_surplus));
        }
        for (place, &child) in children.iter().enumerate() {
            let key = content.label(child);
            let takes_one = || self.known.get(&below(path, key)).is_some_and(|own| own.has_keys && !own.takes_many);
            let is_further = place > 0 && content.label(children[place - 1]) == key;
            self.visit(child, path, is_surplus || (is_further && takes_one()));
        }
        self.trail.pop();
    }

    /// That of the present node, unless it speaks of the request.
    fn key(&self, has_slot: bool, is_surplus: bool) -> Option<Key> {
        let (content, &(leaf, _)) = (self.content, self.trail.last()?);
        let table_at = |place: usize| Some((place, self.known.get(&self.trail[place].1)?.table?));
        let list = (0..self.trail.len()).rev().find_map(table_at);
        let own = self.trail[list.map_or(0, |(place, _)| place) + 1..].iter();
        let mut keys: Vec<String> = own.map(|&(node, _)| identifier(content.label(node))).collect();
        let is_outside = list.is_none() && (self.has_main_list || has_slot) && is_envelope(&keys);
        if is_outside || is_plumbing(content.label(leaf)) || keys.last().is_some_and(|key| key == "cursor") {
            return None;
        }
        let last = keys.pop().filter(|last| !last.is_empty()).unwrap_or_else(|| "value".to_owned());
        keys.retain(|key| !is_wrapper_key(key));
        let words = is_surplus.then_some("further").into_iter().chain(keys.last().map(String::as_str));
        let step =
            |&(node, _): &(NodeId, u64)| Step { key: content.label(node).to_owned(), is_item: content[node].is_item };
        Some(Key {
            table: list.map_or(0, |(_, table)| table),
            title: Vec::from_iter(words.chain([&*last])).join(" "),
            value: content.text(leaf).to_owned(),
            steps: self.trail.iter().map(step).collect(),
            like: Profile::new(&content.marks(leaf)).settled(),
        })
    }
}

/// Each path once. If the template `is_fresh`, no user has dropped a field from it.
pub(crate) fn unread(template: &Template, reader: &Reader<'_>, is_fresh: bool) -> Vec<Key> {
    let content = reader.content;
    if !content.is_response || template.own_tables().is_empty() {
        return Vec::new();
    }
    let (known, has_main_list) = (known_paths(template, reader.design), template.tables.iter().any(|table| table.main));
    let (trail, told, found) = Default::default();
    let mut walk = Walk { content, known, is_fresh, has_main_list, trail, told, found };
    let data = content[content.root].children.iter().filter(|&&node| content[node].texts > 0);
    data.for_each(|&node| walk.visit(node, 0, false));
    walk.found
}

/// The slot that holds the value or the keys of the last of `steps`. Slots that are missing are made.
fn slot_of(pattern: &mut Pattern, steps: &[Step], like: &Profile) -> SlotId {
    let mut child = |parent: SlotId, role: Role, key: Option<&str>| {
        let fits = |slot: &&Slot| slot.caption.as_deref() == key;
        let known = pattern.slots[parent].children.iter().map(|&child| &pattern.slots[child]).find(fits);
        let new = || Slot { role, caption: key.map(str::to_owned), like: vec![like.clone()], ..Slot::default() };
        known.map(|slot| (slot.id, slot.role)).unwrap_or_else(|| (pattern.push(Some(parent), new()), role))
    };
    steps.iter().enumerate().fold(0, |parent, (place, Step { key, is_item })| {
        let (keyed, _) = child(parent, Role::Captioned, Some(key));
        match child(keyed, if *is_item { Role::List } else { Role::One }, None) {
            (list, Role::List) if place + 1 < steps.len() => child(list, Role::One, None).0,
            (slot, _) => slot,
        }
    })
}

pub(super) fn adopt(template: &mut Template, Key { table, title, steps, like, .. }: Key) -> Result<(), String> {
    let known = known_paths(template, 0);
    let paths = steps.iter().scan(0, |path, step| {
        *path = below(*path, &step.key);
        Some(known.get(path).copied().unwrap_or_default())
    });
    let mut paths: Vec<Known> = paths.collect();
    let is_read = paths.pop().is_some_and(|own| own.is_read);
    // Arrays of its values would not stay in step with each other.
    let is_tableless = |(step, known): &(&Step, &Known)| (step.is_item || known.takes_many) && known.table.is_none();
    let is_in_list = paths.iter().any(|known| known.table.is_some());
    let homeless = steps.get(1).filter(|_| !is_in_list && template.tables[table].role != TableRole::Page);
    if let Some(step) = steps.iter().zip(&paths).find(is_tableless).map(|(step, _)| step).or(homeless) {
        let (name, key) = (&template.name, &step.key);
        return Err(format!(
            "in the template {name}, too few responses have what is under \"{key}\" to give it a table; some of it is not read"
        ));
    }
    if is_read {
        return Ok(());
    }
    let name = free_name(template, table, &identifier(&title)).map_err(|cap| cap.note(&template.name))?;
    let pattern = &mut template.designs[0].pattern;
    let slot = slot_of(pattern, &steps, &like);
    let (multiple, locators) = (pattern.slots[slot].role == Role::List, vec![Locator { slot, ..Locator::default() }]);
    template.tables[table].fields.push(Field { name, multiple, locators, ..Field::default() });
    Ok(())
}
