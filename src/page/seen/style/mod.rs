//! The page's own style rules, as far as they decide what a reader sees. Linked sheets are not in the file.

mod declarations;
mod element;
mod media;
mod selector;
mod sheet;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
};
use selectors::matching::matches_selector;
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::page::dom::{Dom, Element, NodeId};
pub(super) use declarations::{Declared, Display, background, inline};
use element::{Subject, Tree};
pub(crate) use selector::Selector;
use sheet::{Key, Rule, Sieve};

/// The pages of a site repeat their sheets. Each thread remembers this much of them.
const REMEMBERED_BYTES: usize = 2 << 20;
const REMEMBERED_STYLES: usize = 1 << 13;

/// The rules of one document or shadow root, by what an element must have for them to apply.
#[derive(Default)]
pub(super) struct Rules {
    /// In the page's order.
    all: Vec<Rc<Rule>>,
    by_key: FxHashMap<u64, SmallVec<[u32; 2]>>,
    has_attribute_keys: bool,
}

#[derive(Default)]
struct Memory {
    sheets: FxHashMap<u64, Vec<Rc<Rule>>>,
    rules: FxHashMap<u64, Rc<Rules>>,
    bytes: usize,
    inline: FxHashMap<u64, [Declared; 2]>,
}

thread_local! {
    static MEMORY: RefCell<Memory> = RefCell::default();
}

impl Rules {
    /// Of these `<style>` elements.
    pub fn of(dom: &Dom, styles: &[NodeId]) -> Rc<Self> {
        let sheet = |&node: &NodeId| {
            let (css, media) = (dom.raw_text(node), dom.attribute(node, "media").unwrap_or_default());
            (xxh3_64_with_seed(css.as_bytes(), xxh3_64(media.as_bytes())), css, media)
        };
        let sheets: Vec<_> = styles.iter().map(sheet).collect();
        let digest = sheets.iter().fold(0, |digest, (sheet, ..)| xxh3_64_with_seed(&sheet.to_le_bytes(), digest));
        MEMORY.with_borrow_mut(|memory| {
            if let Some(known) = memory.rules.get(&digest) {
                return known.clone();
            }
            if memory.bytes > REMEMBERED_BYTES {
                *memory = Memory::default();
            }
            let mut rules = Self::default();
            for (digest, css, media) in sheets {
                let parse = || {
                    memory.bytes += css.len() + 64;
                    sheet::parse(css, media)
                };
                for rule in memory.sheets.entry(digest).or_insert_with(parse) {
                    rules.by_key.entry(rule.key).or_default().push(rules.all.len() as u32);
                    rules.all.push(rule.clone());
                    rules.has_attribute_keys |= rule.is_by_attribute;
                }
            }
            memory.bytes += 32 * rules.all.len() + 64;
            memory.rules.entry(digest).or_insert(Rc::new(rules)).clone()
        })
    }

    /// With the element's own classes and id.
    fn candidates(&self, element: Element<'_>, found: &mut Vec<u32>) -> Sieve {
        let mut own = Sieve::default();
        let mut add = |key: Key<'_>| {
            own.add(key);
            self.by_key.get(&key.hash()).inspect(|rules| found.extend_from_slice(rules));
        };
        add(Key::Any);
        add(Key::Tag(element.tag()));
        element.classes().for_each(|class| add(Key::Class(class)));
        element.attribute("id").into_iter().for_each(|id| add(Key::Id(id)));
        if self.has_attribute_keys {
            element.attributes().for_each(|(name, _)| add(Key::Attribute(name)));
        }
        own
    }
}

fn context(caches: &mut SelectorCaches) -> MatchingContext<'_, element::Css> {
    let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
    MatchingContext::new(MatchingMode::Normal, None, caches, QuirksMode::NoQuirks, flags, invalidation)
}

/// Matches rules against one page, within a budget of steps.
pub(super) struct Cascade<'a> {
    tree: Tree<'a>,
    caches: SelectorCaches,
    /// The last element and those around it, each with the classes and ids down to it.
    path: Vec<(NodeId, Sieve)>,
    found: Vec<u32>,
}

impl<'a> Cascade<'a> {
    pub fn new(dom: &'a Dom, steps: usize) -> Self {
        Self {
            tree: Tree { dom, steps_left: Cell::new(steps) },
            caches: SelectorCaches::default(),
            path: Vec::new(),
            found: Vec::new(),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.tree.steps_left.get() == 0
    }

    /// What wins among `assumed`, the rules and the element's `style`. Elements come in the page's order.
    #[inline]
    pub fn style(&mut self, rules: &Rules, node: NodeId, element: Element<'_>, assumed: Declared) -> Declared {
        let own = element.attribute("style").map(remembered_inline);
        self.found.clear();
        if !rules.all.is_empty() {
            let is_notable = assumed.is_notable(false) || own.is_some_and(|own| own[0].is_notable(false));
            self.find_rules(rules, node, element, is_notable);
        }
        if own.is_none() && self.found.is_empty() {
            return assumed;
        }
        let layers = self.found.iter().map(|&rule| &rules.all[rule as usize].declared).chain(&own);
        let by_importance = [0, 1].into_iter().flat_map(|important| layers.clone().map(move |layer| layer[important]));
        by_importance.fold(assumed, Declared::then)
    }

    /// Those that match, weakest first, unless they can only show what is shown anyway.
    fn find_rules(&mut self, rules: &Rules, node: NodeId, element: Element<'_>, is_notable: bool) {
        let Self { tree, caches, path, found } = self;
        while path.pop_if(|(last, _)| Some(*last) != tree.dom.parent(node)).is_some() {}
        let around = path.last().map(|(_, around)| *around).unwrap_or_default();
        path.push((node, rules.candidates(element, found).with(around)));
        tree.spend(found.len());
        found.retain(|&rule| around.may_hold(rules.all[rule as usize].needs_around));
        let mut declared = found.iter().flat_map(|&rule| &rules.all[rule as usize].declared);
        if found.is_empty()
            || !(is_notable || declared.any(|declared| declared.is_notable(!element.nature().is_block())))
        {
            return found.clear();
        }
        let (mut context, subject) = (context(caches), Subject { tree, node, element });
        found.retain(|&rule| matches_selector(&rules.all[rule as usize].selector, 0, None, subject, &mut context));
        found.sort_unstable_by_key(|&rule| (rules.all[rule as usize].weight, rule));
    }
}

fn remembered_inline(style: &str) -> [Declared; 2] {
    MEMORY.with_borrow_mut(|Memory { inline: known, .. }| {
        if known.len() > REMEMBERED_STYLES {
            known.clear();
        }
        *known.entry(xxh3_64(style.as_bytes())).or_insert_with(|| inline(style))
    })
}
