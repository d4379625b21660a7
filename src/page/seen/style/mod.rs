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
use sheet::{Key, Rule};

/// The pages of a site repeat their sheets. Each thread remembers this much of them.
const REMEMBERED_BYTES: usize = 2 << 20;

/// The rules of one document or shadow root, by what an element must have for them to apply.
#[derive(Default)]
pub(super) struct Rules {
    /// In the page's order.
    all: Vec<Rc<Rule>>,
    by_key: FxHashMap<u64, SmallVec<[u32; 2]>>,
}

#[derive(Default)]
struct Memory {
    sheets: FxHashMap<u64, Vec<Rc<Rule>>>,
    rules: FxHashMap<u64, Rc<Rules>>,
    bytes: usize,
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
                }
            }
            memory.bytes += 32 * rules.all.len() + 64;
            memory.rules.entry(digest).or_insert(Rc::new(rules)).clone()
        })
    }

    fn candidates(&self, element: Element<'_>) -> SmallVec<[u32; 16]> {
        let mut found = SmallVec::new();
        let mut add = |key: Key<'_>| found.extend(self.by_key.get(&key.hash()).into_iter().flatten().copied());
        add(Key::Any);
        add(Key::Tag(element.tag()));
        for (name, value) in element.attributes() {
            add(Key::Attribute(name));
            match name {
                "class" => value.split_ascii_whitespace().for_each(|class| add(Key::Class(class))),
                "id" => add(Key::Id(value)),
                _ => {}
            }
        }
        found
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
}

impl<'a> Cascade<'a> {
    pub fn new(dom: &'a Dom, steps: usize) -> Self {
        Self { tree: Tree { dom, steps_left: Cell::new(steps) }, caches: SelectorCaches::default() }
    }

    pub fn is_spent(&self) -> bool {
        self.tree.steps_left.get() == 0
    }

    /// What wins among `assumed`, the rules and the element's `style`.
    pub fn style(&mut self, rules: &Rules, node: NodeId, element: Element<'_>, assumed: Declared) -> Declared {
        let own = element.attribute("style").map(inline).unwrap_or_default();
        let mut layers = SmallVec::<[&[Declared; 2]; 8]>::new();
        if !rules.all.is_empty() {
            let mut found = rules.candidates(element);
            self.tree.spend(found.len());
            // Most rules only show what was shown anyway.
            let is_inline = !crate::page::content::is_block(element.tag());
            let mut declared = found.iter().flat_map(|&rule| &rules.all[rule as usize].declared);
            if [assumed, own[0]].iter().any(|other| other.is_notable(false))
                || declared.any(|declared| declared.is_notable(is_inline))
            {
                let mut context = context(&mut self.caches);
                let subject = Subject { tree: &self.tree, node, element };
                found.retain(|rule| {
                    matches_selector(&rules.all[*rule as usize].selector, 0, None, subject, &mut context)
                });
                found.sort_unstable_by_key(|&rule| (rules.all[rule as usize].weight, rule));
                layers.extend(found.iter().map(|&rule| &rules.all[rule as usize].declared));
            }
        }
        layers.push(&own);
        let by_importance = [0, 1].into_iter().flat_map(|important| layers.iter().map(move |layer| layer[important]));
        by_importance.fold(assumed, Declared::then)
    }
}
